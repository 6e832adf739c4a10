local child = require("spec.support.child")
local faults = require("spec.c.faults")
local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local lock = require("spec.support.lock")
local process = require("spec.support.process")
local shell = require("spec.support.shell")

local ANN = "name\tscore\nann\t10\n"
local TWO = "name\tscore\nann\t30\nbob\t20\n"

describe("a board in a file", function()
  local scratch = require("spec.support.scratch")()
  local path

  before_each(function()
    path = scratch.path .. "/scores.tsv"
  end)

  local function open(options)
    return (assert(hiscore.open(path, options)))
  end

  local function names(board)
    return helpers.names(board:range())
  end

  local function in_scratch(command)
    return shell.check("cd " .. shell.quote(scratch.path) .. " && " .. command)
  end

  it("creates nothing until the first write, which makes the folders too", function()
    path = scratch.path .. "/a/b/scores.tsv"
    local board = open()
    assert.equal(0, #board)
    assert.is_false(board:refresh())
    assert.same({}, files.list(scratch.path))
    assert.equal(1, (board:submit("ann", 10)))
    assert.equal(ANN, files.read(path))
    assert.same({ "scores.tsv" }, files.list(scratch.path .. "/a/b"))
  end)

  it("refuses a folder, and a path through a file", function()
    files.write(path, ANN)
    assert.equal("io", select(3, hiscore.open(scratch.path)))
    assert.equal("io", select(3, hiscore.open(path .. "/inner.tsv")))
  end)

  it("keeps the file's layout and mode", function()
    files.write(path, "score,name\r\n10,ann\r\n")
    in_scratch("chmod 640 scores.tsv")
    assert(open():submit("bob", 5))
    assert.equal("score,name\r\n10,ann\r\n5,bob\r\n", files.read(path))
    assert.equal("640", in_scratch("stat -c %a scores.tsv"))
    assert.same({ "scores.tsv" }, files.list(scratch.path))
  end)

  it("writes through symlinks, also to a file that is not there yet", function()
    in_scratch("ln -s middle scores.tsv && ln -s real/kept.tsv middle")
    assert(open():submit("ann", 30))
    assert(open():submit("bob", 20))
    assert.equal(TWO, files.read(scratch.path .. "/real/kept.tsv"))
    assert.equal("middle\nreal/kept.tsv", in_scratch("readlink scores.tsv middle"))
  end)

  it("refuses a loop of symlinks", function()
    in_scratch("ln -s scores.tsv scores.tsv")
    assert.equal("io", select(3, hiscore.open(path)))
  end)

  it("reads a read-only file, and does not replace it", function()
    files.write(path, ANN)
    in_scratch("chmod 444 scores.tsv")
    local code =
      "local board = assert(hiscore.open(%q)) print(select(3, board:submit('b', 1)), #board)"
    local command = child.command(code:format(path))
    if shell.check("id -u") == "0" then -- root would be allowed to write anything
      table.insert(command, 1, "setpriv")
      table.insert(command, 2, "--bounding-set=-dac_override")
      table.insert(command, 3, "--inh-caps=-dac_override")
    end
    assert.same({ status = 0, stdout = "io\t1\n", stderr = "" }, process.run(command))
    assert.equal(ANN, files.read(path))
    assert.same({ "scores.tsv" }, files.list(scratch.path))
  end)

  it("leaves a bad file untouched, also one that goes bad later", function()
    local bad = ANN .. "bob\t1x\n"
    files.write(path, ANN)
    local board = open()
    files.write(path, bad)
    for _, results in ipairs({ { hiscore.open(path) }, { board:submit("cy", 1) } }) do
      assert.equal("parse", results[3])
      assert.matches(path .. ":3:", results[2], 1, true)
    end
    helpers.raises({ path .. ":3:" }, board.refresh, board)
    assert.equal("ann", names(board))
    assert.equal(bad, files.read(path))
    assert.same({ "scores.tsv" }, files.list(scratch.path))
    files.write(path, TWO)
    assert.equal(3, (board:submit("cy", 1)))
  end)

  for loss, case in pairs({
    ["dropped rows"] = { TWO, { capacity = 1 } },
    ["skipped lines"] = { ANN .. "bob\t1x\n", { on_error = "skip" } },
    ["shortened names"] = { "name\tscore\nannabel\t10\n", { name_length = 3 } },
    ["ignored columns"] = { "name\tscore\tlevel\nann\t10\t3\n" },
    ["transcoded text"] = { "name\tscore\nZo\235\t40\n", { encoding = "windows-1252" } },
  }) do
    it("keeps the original once, at the first write after loading " .. loss, function()
      files.write(path, case[1])
      local board = open(case[2])
      assert.equal(0, board:remove("nobody"))
      assert.same({ "scores.tsv" }, files.list(scratch.path))
      helpers.fill(board, { { "cy", 50 }, { "dee", 60 } })
      assert.same({ "scores.tsv", "scores.tsv.bak" }, files.list(scratch.path))
      assert.equal(case[1], files.read(path .. ".bak"))
    end)
  end

  it("numbers a backup rather than replace another, and does not repeat one", function()
    files.write(path .. ".bak", "first")
    files.write(path .. ".bak.1", "second")
    for _ = 1, 2 do
      files.write(path, TWO)
      assert(open({ capacity = 1 }):submit("cy", 50))
    end
    assert.equal("first", files.read(path .. ".bak"))
    assert.equal("second", files.read(path .. ".bak.1"))
    assert.equal(TWO, files.read(path .. ".bak.2"))
    assert.equal(4, #files.list(scratch.path))
  end)

  it("sees another writer on refresh, even if the file's size is the same", function()
    files.write(path, ANN)
    local board = open()
    assert(open():update("ann", { score = 11 }))
    assert.equal(10, board:score("ann"))
    assert.is_true(board:refresh())
    assert.equal(11, board:score("ann"))
    assert.is_false(board:refresh())
  end)

  it("starts afresh if the file is deleted", function()
    files.write(path, TWO)
    local board = open()
    files.remove(path)
    assert(board:submit("ann", 10))
    assert.equal(ANN, files.read(path))
  end)

  it("loses no score between two copies of a game", function()
    files.write(path, ANN)
    local first, second = open(), open()
    assert(first:submit("bob", 20))
    assert(second:submit("cy", 30))
    assert.equal("cy bob ann", names(second))
    assert.equal("cy bob ann", names(open()))
  end)

  it("is busy past the timeout while another writer holds the lock, but can be read", function()
    files.write(path, ANN)
    lock.while_held(path, function()
      for _, timeout in ipairs({ 0, 0.05 }) do
        local board = open({ timeout = timeout })
        assert.equal("busy", select(3, board:submit("bob", 20)))
        assert.equal("busy", select(3, board:save(path)))
        assert.is_false(board:refresh())
        assert.equal("ann", names(board))
      end
    end)
    assert.equal(ANN, files.read(path))
  end)

  it("waits for a lock that is released in time", function()
    lock.while_held(path, function()
      assert.equal(1, (open():submit("ann", 10)))
    end, 0.2)
    assert.equal(ANN, files.read(path))
  end)

  it("flushes the file, renames it and flushes the folder; sync = false only renames", function()
    for sync, expected in pairs({ [true] = "fsync rename fsync", [false] = "rename" }) do
      local code = "assert(hiscore.open(%q, { sync = %s }):submit_all({ %s, %s }))"
      local row, steps = "{ name = 'ann', score = 1 }", {}
      for _, call in ipairs(faults.run(code:format(path, tostring(sync), row, row)).calls) do
        steps[#steps + 1] = (call.name == "fsync" or call.name == "rename") and call.name or nil
      end
      assert.equal(expected, table.concat(steps, " "))
    end
  end)

  it("keeps the table when the disk fills after 5 bytes", function()
    local code = "local board = hiscore.open(%q) local _, message, code = board:submit('cy', 25) "
      .. "io.write(tostring(code), ' ', tostring(message), '\\n', board:serialize())"
    code = code:format(path)
    files.write(path, TWO)
    local first_write
    for at, call in ipairs(faults.run(code).calls) do
      first_write = first_write or call.name == "write" and at
    end
    files.write(path, TWO)
    local printed = faults.run(code, "FULL", first_write).stdout
    assert.equal("io cannot write " .. path .. ": No space left on device\n" .. TWO, printed)
    assert.equal(TWO, files.read(path))
  end)

  for kind, header in pairs({ ["with a header"] = true, ["without one"] = false }) do
    it("takes columns that a game update adds, " .. kind, function()
      assert(open({ header = header }):submit("ann", 10))
      local columns = { "name", "score", { "level", default = 1 }, "coins" }
      local options = { header = header, columns = columns }
      assert(open(options):submit({ name = "bob", score = 5, level = 2, coins = 7 }))
      assert.same({
        { name = "ann", score = 10, level = 1, rank = 1, position = 1 },
        { name = "bob", score = 5, level = 2, coins = 7, rank = 2, position = 2 },
      }, open(options):range())
      assert.same({ "scores.tsv" }, files.list(scratch.path))
    end)
  end

  it("takes a capacity that a game update raises", function()
    helpers.fill(open({ capacity = 2 }), { { "ann", 30 }, { "bob", 20 } })
    assert.equal(3, (open({ capacity = 3 }):submit("cy", 10)))
    assert.equal("ann bob cy", names(open()))
    assert.same({ "scores.tsv" }, files.list(scratch.path))
  end)

  it("stays in its place when the process changes folder", function()
    local lfs = require("lfs")
    finally(function()
      assert(lfs.chdir(process.root))
    end)
    assert(lfs.mkdir(scratch.path .. "/elsewhere"))
    assert(lfs.chdir(scratch.path))
    local board, store = assert(hiscore.open("scores.tsv")), assert(hiscore.folder("boards"))
    assert(lfs.chdir("elsewhere"))
    assert(board:submit("ann", 10))
    assert(store:board("easy"))
    assert.equal(ANN, files.read(path))
    assert.same({ "easy.tsv" }, files.list(scratch.path .. "/boards"))
  end)
end)

describe("same_file", function()
  local scratch = require("spec.support.scratch")()

  it("sees through links, and tells a copy or a missing file apart", function()
    local folder = scratch.path .. "/"
    files.write(folder .. "a", ANN)
    shell.check("cd " .. shell.quote(folder) .. " && ln -s a soft && ln a hard && cp a copy")
    for other, expected in pairs({ ["./a"] = true, soft = true, hard = true, copy = false }) do
      assert.equal(expected, hiscore.same_file(folder .. "a", folder .. other), other)
    end
    assert.is_false(hiscore.same_file(folder .. "none", folder .. "none"))
    helpers.raises({ "#2", "path" }, hiscore.same_file, folder .. "a")
  end)
end)
