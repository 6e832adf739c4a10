local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local lock = require("spec.support.lock")
local Random = require("spec.support.random")
local shell = require("spec.support.shell")

local HEADER = "name\tscore\n"
local THREE = HEADER .. "ann\t30\nbob\t20\ncy\t10\n"

describe("a backup", function()
  local scratch = require("spec.support.scratch")()
  local path

  before_each(function()
    path = scratch.path .. "/scores.tsv"
  end)

  local function open(options)
    options = options or {}
    options.sync = false
    return (assert(hiscore.open(path, options)))
  end

  -- The content of each backup, by what follows the file's name.
  local function backups()
    local found = {}
    for _, name in ipairs(files.list(scratch.path)) do
      local suffix = name:match("%.bak.*")
      if suffix then
        found[suffix] = files.read(scratch.path .. "/" .. name)
      end
    end
    return found
  end

  local function replace(content)
    if content then
      files.write(path, content)
    else
      files.remove(path)
    end
  end

  describe("of rows that only memory holds", function()
    for fate, content in pairs({
      emptied = "",
      deleted = false,
      ["cut short"] = HEADER .. "ann\t30\n",
      ["replaced by a longer one"] = HEADER .. "w\t90\nx\t80\ny\t70\nz\t60\n",
    }) do
      for _, keep in ipairs({ "all", "best", "last", "sum", "first" }) do
        for _, refreshes in ipairs({ false, true }) do
          local title = "is made when the file is %s, with keep = %s%s"
          it(title:format(fate, keep, refreshes and ", after a refresh" or ""), function()
            files.write(path, THREE)
            local board = open({ keep = keep, capacity = keep ~= "sum" and 10 or nil })
            replace(content)
            assert.is_true(not refreshes or board:refresh())
            helpers.fill(board, { { "dee", 2 }, { "eve", 1 } })
            assert.same({ [".bak"] = THREE }, backups())
            assert.equal(
              ((content or "") == "" and HEADER or content) .. "dee\t2\neve\t1\n",
              files.read(path)
            )
          end)
        end
      end
    end

    for case, setup in pairs({
      ["a best score goes back"] = { { keep = "best" }, "a\t9\nb\t1\n", "a\t5\nb\t1\n" },
      ["one of two equal rows goes"] = { {}, "a\t9\na\t9\n", "a\t9\nb\t9\n" },
      ["a full board gets worse"] = { { capacity = 2 }, "a\t9\nb\t8\n", "a\t9\nc\t7\n" },
      ["a nameless row goes"] = { { id = false, columns = { "score" } }, "9\n8\n", "9\n7\n" },
      ["another column changes"] = {
        { columns = { "name", "score", "level" } },
        "a\t9\t2\n",
        "a\t9\t1\n",
      },
    }) do
      it("is made when " .. case, function()
        files.write(path, setup[2])
        local board = open(setup[1])
        files.write(path, setup[3])
        assert.is_true(board:refresh())
        assert.same({ [".bak"] = setup[2] }, backups())
      end)
    end

    it("is made for each loss in a row, and by a write that changes nothing", function()
      files.write(path, THREE)
      local board = open()
      files.write(path, "x\t1\n")
      board:refresh()
      files.write(path, "y\t1\n")
      assert.equal(0, board:remove("nobody"))
      assert.same({ [".bak"] = THREE, [".bak.1"] = "x\t1\n" }, backups())
    end)

    it("waits for the next write if a refresh cannot make it", function()
      files.write(path, THREE)
      local board = open({ timeout = 0 })
      files.write(path, "")
      lock.while_held(path, function()
        assert.is_true(board:refresh())
      end)
      assert.same({}, backups())
      assert(board:submit("dee", 1))
      assert.same({ [".bak"] = THREE }, backups())
    end)

    it("is private if the file is gone, and brings back a deleted folder", function()
      files.write(path, THREE)
      local board = open()
      files.remove(scratch.path)
      assert(board:submit("dee", 1))
      assert.same({ [".bak"] = THREE }, backups())
      assert.equal("600", shell.check("stat -c %a " .. shell.quote(path .. ".bak")))
    end)

    for fate, content in pairs({ emptied = "", deleted = false }) do
      for _, refreshes in ipairs({ false, true }) do
        it(
          "is made for a folder's board that is "
            .. fate
            .. (refreshes and ", after a refresh" or ""),
          function()
            files.write(path, THREE)
            local store = assert(hiscore.folder(scratch.path))
            local board = assert(store:board("scores"))
            replace(content)
            assert.is_true(not refreshes or board:refresh())
            for _ = 1, 2 do
              local rank, _, code = board:submit("dee", 1)
              assert.equal(content and "stored" or "not_found", rank and "stored" or code)
            end
            assert.same({ [".bak"] = THREE }, backups())
            assert.same({ content and "scores" or nil }, store:names())
          end
        )
      end
    end

    it("is not made when tied rows only change places", function()
      files.write(path, "a\t1\nb\t1\nc\t1\n")
      local board = open()
      files.write(path, "c\t1\nb\t1\nd\t1\na\t1\n")
      assert(board:submit("e", 1))
      assert.same({}, backups())
    end)

    for _, keep in ipairs({ "all", "best", "last", "sum", "first" }) do
      it("is never caused by another copy's submits, with keep = " .. keep, function()
        local random = Random.new(7)
        for _, capacity in ipairs(keep == "sum" and { false } or { 1, 3, 20, false }) do
          files.remove(path)
          local options =
            { keep = keep, capacity = capacity or nil, columns = { "name", "score", "level" } }
          local copies = { open(options), open(options), open(options) }
          for _ = 1, 150 do
            local row = { name = "p" .. random:integer(1, 30), score = random:integer(-5, 9) }
            row.level = random:one_in(2) and random:integer(1, 3) or nil
            assert.is_not_nil((random:pick(copies):submit_all({ row })))
            random:pick(copies):refresh()
          end
          assert.same({}, backups())
        end
      end)
    end
  end)

  describe("of a file's spelling", function()
    local TIMED = { columns = { "name", { "score", type = "duration" } } }

    for case, setup in pairs({
      ["runs of tabs"] = { "Mira\t\t\t9\n" },
      ["a duration"] = { "Mira 00:00:08\n", TIMED },
      ["leading zeros"] = { "Mira\t10\nOtto\t007\n" },
      ["a needless fraction"] = { "Mira,12.0\n" },
      ["grouped thousands"] = { "Mira\t1,234,567\n" },
      ["padding"] = { "Mira , 9\n" },
      ["needless quotes"] = { '"Mira",9\n' },
      ["a title"] = { "High scores\n-----\nMira\t9\n" },
      ["a blank line"] = { "Mira\t9\n\nOtto\t8\n" },
      ["a separator at the end"] = { "Mira,9,\n" },
      ["mixed line ends"] = { "Mira\t9\r\nOtto\t8\n" },
      ["CR line ends"] = { "Mira\t9\rOtto\t8\r" },
      ["another format"] = { "Mira\t9\n", { format = "csv" } },
      ["what a template skips"] = { "x Mira 9\n", { format = "{_} {name} {score}" } },
      ["zeros in two-line records"] = { "A\n7\nB\n07\n", { format = "{name}\n{score}" } },
    }) do
      it("is made if the first write changes " .. case, function()
        files.write(path, setup[1])
        local board = open(setup[2])
        assert.equal(0, board:remove("nobody"))
        assert.same({}, backups())
        helpers.fill(board, { { "Cy", 1 }, { "Dee", 2 } })
        assert.same({ [".bak"] = setup[1] }, backups())
      end)
    end

    for case, setup in pairs({
      ["rows out of order"] = { "name,score\nOtto,8\nMira,9\n" },
      ["no last line end"] = { "Otto\t8\nMira\t9" },
      ["CR LF, a BOM and both of those"] = { "\239\187\191Otto;8\r\nMira;9" },
      ["two-line records out of order"] = { "A\n7\nB\n9", { format = "{name}\n{score}" } },
    }) do
      it("is not made for " .. case, function()
        files.write(path, setup[1])
        assert(open(setup[2]):submit("Cy", 1))
        assert.same({}, backups())
      end)
    end

    it("is made again when another program has written the file", function()
      local board = open()
      assert(board:submit("Mira", 9))
      files.write(path, "Mira\t\t9\n")
      board:refresh()
      assert(board:submit("Cy", 1))
      assert.same({ [".bak"] = "Mira\t\t9\n" }, backups())
    end)
  end)

  describe("among many", function()
    local function version(number)
      return ("Mira\t\t%d\n"):format(number)
    end

    local function cause(first, last)
      for number = first, last do
        files.write(path, version(number))
        assert(open():submit("Cy", 1))
      end
    end

    it("is one of the first five or of the latest five", function()
      cause(1, 23)
      local expected = { [".bak"] = version(1) }
      for number = 1, 5 do
        expected[".bak." .. number] = number < 5 and version(number + 1) or nil
        expected[".bak.new" .. number] = version(24 - number)
      end
      assert.same(expected, backups())
      cause(21, 21)
      assert.same(expected, backups())
    end)

    it("is one of ten when two versions of a game alternate", function()
      local older, newer = open(), open({ columns = { "name", "score", "level" } })
      for round = 1, 40 do
        assert(newer:submit({ name = "new", score = round, level = round }))
        assert(older:submit("old", round))
      end
      assert.equal(80, #older)
      assert.equal(11, #files.list(scratch.path))
    end)

    it("leaves higher numbers alone, and steps over what is not a file", function()
      files.write(path .. ".bak.5", "from an earlier release")
      local quoted = shell.quote(path)
      shell.check(("mkdir %s.bak %s.bak.new2 && mkfifo %s.bak.1"):format(quoted, quoted, quoted))
      cause(1, 12)
      assert.equal("from an earlier release", files.read(path .. ".bak.5"))
      assert.equal(version(12), files.read(path .. ".bak.new1"))
      assert.equal(version(11), files.read(path .. ".bak.new3"))
    end)

    it("has a name even if the file's is as long as can be written", function()
      path = scratch.path .. "/" .. ("n"):rep(255 - #".lock.tmp")
      cause(1, 12)
      assert.equal(11, #files.list(scratch.path))
    end)
  end)
end)
