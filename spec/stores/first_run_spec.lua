local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local lock = require("spec.support.lock")

local fails, merged, names, raises = helpers.fails, helpers.merged, helpers.names, helpers.raises

local STARTED = { starters = { { name = "CPU", score = 10 }, { name = "ACE", score = 20 } } }
local RECOVERING = merged(STARTED, { on_error = "recover" })
local ZEROS = ("\0"):rep(4096)

describe("a game's first run", function()
  local scratch = require("spec.support.scratch")()
  local path, folder

  before_each(function()
    path = scratch.path .. "/scores.tsv"
    folder = assert(hiscore.folder(scratch.path, { sync = false }))
  end)

  describe("starters", function()
    it("fill a new board under its rules, and are no part of its options", function()
      local board = hiscore.new(merged(STARTED, { capacity = 1 }))
      assert.equal("ACE", names(board:range()))
      assert.is_nil(board:options().starters)
      assert.equal(0, #hiscore.new({ starters = {} }))
      assert.equal(0, #hiscore.parse("", STARTED))
    end)

    it("are stamped as a submit is", function()
      local before, columns =
        os.time(), { "name", "score", { "at", type = "time", default = "now" } }
      assert.is_true(hiscore.new(merged(STARTED, { columns = columns })):get("CPU").at >= before)
    end)

    it("stand in for a missing file until the first write", function()
      local board = assert(hiscore.open(path, STARTED))
      board:refresh()
      assert.equal("ACE CPU", names(board:range()))
      assert.same({}, files.list(scratch.path))
      assert.equal(2, (board:submit("ann", 15)))
      assert.equal("name\tscore\nACE\t20\nann\t15\nCPU\t10\n", files.read(path))
    end)

    it("never come back to a file, even an empty one", function()
      assert(hiscore.open(path, STARTED):clear())
      assert.equal(0, #hiscore.open(path, STARTED))
      files.write(path, "ann\t1\n")
      assert.equal("ann", names(hiscore.open(path, STARTED):range()))
    end)

    it("are written once when two copies start together, without a backup", function()
      local first, second = hiscore.open(path, STARTED), hiscore.open(path, STARTED)
      assert(first:remove("CPU"))
      assert(second:submit("bob", 2))
      assert.equal("name\tscore\nACE\t20\nbob\t2\n", files.read(path))
      assert.is_nil(table.concat(files.list(scratch.path)):find("bak"))
    end)

    it("are written by a folder when it creates the file", function()
      assert(folder:board("scores", STARTED))
      assert.equal("name\tscore\nACE\t20\nCPU\t10\n", files.read(path))
      assert(folder:board("scores", STARTED):clear())
      assert.equal(0, #folder:board("scores", STARTED))
    end)

    it("raise for a mistake, whether or not there is a file, and write nothing", function()
      local function open_in_folder(_, options)
        return folder:board("scores", options)
      end
      for word, options in pairs({
        ["got string"] = { starters = "CPU" },
        ["must be a table"] = { starters = { "CPU" } },
        ["score"] = { starters = { { name = "CPU", score = "high" } } },
        ["row 2"] = { starters = { { name = "CPU", score = 1 }, { name = "", score = 1 } } },
        ["at most 15"] = merged(STARTED, { columns = { "name", { "score", max = 15 } } }),
      }) do
        raises({ "starters", word }, hiscore.new, options)
        raises({ "starters", word }, hiscore.open, path, options)
        raises({ "starters", word }, open_in_folder, path, options)
        assert.same({}, files.list(scratch.path))
        files.write(path, "")
        raises({ "starters", word }, hiscore.open, path, options)
        files.remove(path)
      end
    end)

    it("raise if the file's template cannot hold one", function()
      local starters = { { name = "CPU", score = 1, level = 2 } }
      local columns, format = { "name", "score", "level" }, "{name} {score}"
      local options = { starters = starters, columns = columns, format = format }
      raises({ "starters", "cannot carry" }, hiscore.open, path, options)
    end)
  end)

  describe('on_error = "recover"', function()
    it("sets aside each file that is no text, and begins as with none", function()
      for index, content in ipairs({
        ZEROS,
        "\0",
        ("\255"):rep(512),
        "\137PNG\r\n\26\n\0\0\0\rIHDR\0\0\0\1",
        ZEROS:rep(1024),
      }) do
        files.write(path, content)
        local board, report = hiscore.open(path, RECOVERING)
        assert.equal("ACE CPU", names(board:range()))
        assert.matches(index == 1 and "%.bad$" or "%.bad%." .. index - 1 .. "$", report.set_aside)
        assert.is_true(content == files.read(report.set_aside))
        assert.is_false(files.exists(path))
        assert(board:submit("ann", 1))
        assert.equal(3, #hiscore.load(path))
      end
    end)

    it("skips the bad lines of a text, and leaves it in place", function()
      for text, kept in pairs({
        ["ann\t5\nbob\tmany\n"] = "ann",
        ["ann\t5\nbob\t4\n\0\0"] = "ann bob",
        ["bob\tmany\ncy\tfew\n"] = "",
        ["\255\254a\0\t\0001\0\n\0"] = "a",
      }) do
        files.write(path, text)
        local board, report = hiscore.open(path, RECOVERING)
        assert.equal(kept, names(board:range()))
        assert.is_nil(report.set_aside)
        assert.same(select(2, hiscore.load(path, { on_error = "skip" })), report)
        assert.equal(text, files.read(path))
      end
    end)

    it("keeps the rows before the zeros of a file that was cut short", function()
      for _, start in ipairs({ "ann\t5\n", "name\tscore\r\nann\t5\r\n", "ann,5\nbo" }) do
        for _, zeros in ipairs({ 10, 50, 4096 }) do
          files.write(path, start .. ZEROS:sub(1, zeros))
          local board, report = hiscore.open(path, RECOVERING)
          assert.same({ "ann" }, { names(board:range()), report.set_aside })
        end
      end
      files.write(path, "name\tscore\n" .. ZEROS)
      assert.equal("ACE CPU", names(hiscore.open(path, RECOVERING):range()))
    end)

    it("makes a folder's file anew", function()
      files.write(path, ZEROS)
      local _, report = folder:board("scores", RECOVERING)
      assert.equal(ZEROS, files.read(report.set_aside))
      assert.equal("name\tscore\nACE\t20\nCPU\t10\n", files.read(path))
      assert.same({ "scores" }, folder:names())
    end)

    it("starts the game while the file is locked, and sets it aside with a write", function()
      files.write(path, ZEROS)
      local board, report
      lock.while_held(path, function()
        board, report = hiscore.open(path, merged(RECOVERING, { timeout = 0 }))
      end)
      assert.is_nil(report.set_aside)
      assert.matches("could not be set aside", report.skipped[1].reason)
      assert.equal(3, (board:submit("ann", 1)))
      assert.equal(ZEROS, files.read(path .. ".bad"))
    end)

    it("moves nothing but on opening", function()
      local board = assert(hiscore.open(path, RECOVERING))
      assert(board:submit("ann", 1))
      files.write(path, ZEROS)
      fails("parse", "NUL", board:submit("bob", 2))
      fails("parse", "NUL", hiscore.load(path, RECOVERING))
      fails("parse", "NUL", hiscore.open(path, { on_error = "skip" }))
      assert.equal(ZEROS, files.read(path))
      assert.equal(3, #board)
    end)
  end)

  describe("create = false", function()
    it("opens only a file that is there, and leaves no trace", function()
      local options = merged(STARTED, { create = false })
      fails("not_found", "scores.tsv", hiscore.open(path, options))
      fails("not_found", "scores.tsv", folder:board("scores", options))
      fails("not_found", "easy", hiscore.folder(scratch.path .. "/new"):board("easy", options))
      assert.same({}, files.list(scratch.path))
      files.write(path, "")
      assert.equal(1, (hiscore.open(path, options):submit("ann", 1)))
      assert.equal(1, #folder:board("scores", options))
      assert.is_nil(folder:board("scores", options):options().create)
    end)

    it("must be a boolean", function()
      raises({ "create" }, hiscore.open, path, { create = "no" })
    end)
  end)

  it("points to SQLite for all that a file cannot hold", function()
    raises({ "remember", "SQLite" }, hiscore.open, path, { remember = 60 })
    raises({ "remember", "SQLite" }, folder.board, folder, "scores", { remember = 60 })
    assert.same({}, files.list(scratch.path))
    for _, board in ipairs({ (hiscore.open(path)), (folder:board("scores")) }) do
      raises({ "SQLite" }, board.submit_once, board, "token", "ann", 1)
      raises({ "SQLite" }, board.seal, board)
      raises({ "SQLite" }, board.seal, board, false)
      raises({ "SQLite" }, board.is_sealed, board)
    end
    raises({ "SQLite" }, folder.alter, folder, "scores", {})
    raises({ "SQLite" }, folder.erase, folder, "ann")
    raises({ "SQLite" }, folder.copy, folder, folder)
    assert.equal("", files.read(path))
  end)
end)
