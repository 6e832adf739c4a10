local arcade = require "hiscore.arcade"
local files = require "spec.support.files"
local programs = require "spec.support.programs"

local PROMPT = "Enter your name: "
local HEADING = "name                     level     score\n" .. ("-"):rep(40) .. "\n"
local BAD_NAME = "The name must be printable UTF-8 text, and not empty.\n"
local RANGE = " must be a whole number from -999999999 to 9999999999."
local TWO_RECORDS = "abc\t3\t15\nhello\t2\t15\n"

local function line(name, level, score)
  return ("%-20s%10s%10s\n"):format(name, level, score)
end

describe("the arcade table", function()
  local folder, path

  before_each(function()
    folder = files.scratch()
    path = folder .. "/top.txt"
  end)

  after_each(function()
    files.remove(folder)
  end)

  local function fill()
    local text = ""
    for score = 100, 10, -10 do
      text = text .. ("p%d\t5\t%d\n"):format(score, score)
    end
    files.write(path, text)
    return text
  end

  describe("as a module", function()
    local function record(name, level, score)
      local board, console = assert(arcade.open(path)), programs.console { name }
      local outcome, message, code = arcade.record(board, level, score, console, console)
      board:close()
      return outcome, message, code
    end

    it("orders by score, then by level, in a file without a header", function()
      assert.equal("added", record("hello", 2, 15))
      record("low", 9, 14)
      record("abc", 3, 15)
      assert.equal(TWO_RECORDS .. "low\t9\t14\n", files.read(path))
    end)

    it("replaces a record only with a better one", function()
      record("ann", 2, 15)
      assert.equal("unchanged", record("ann", 9, 14))
      assert.equal("unchanged", record("ann", 2, 15))
      assert.equal("ann\t2\t15\n", files.read(path))
      assert.equal("updated", record("ann", 3, 15))
      assert.equal("updated", record("ann", 1, 16))
      assert.equal("ann\t1\t16\n", files.read(path))
    end)

    it("lets an eleventh name in only if it beats the last", function()
      local full = fill()
      assert.equal("missed", record("new", 5, 10))
      assert.equal(full, files.read(path))
      assert.equal("added", record("new", 6, 10))
      assert.equal((full:gsub("p10\t5\t10\n$", "new\t6\t10\n")), files.read(path))
    end)

    it("cuts a name to 20 characters before comparing it", function()
      local twenty = ("é"):rep(20)
      record(twenty .. "one", 1, 1)
      assert.equal("updated", record(twenty .. "two", 1, 2))
      assert.equal(twenty .. "\t1\t2\n", files.read(path))
    end)

    it("writes numerals and other separators as typed, and reads them in quotes too", function()
      for _, name in ipairs { "567", "a,b", "a;b", "1:30", "=x" } do
        files.write(path, '"' .. name .. '"\t3\t1\n')
        assert.equal("updated", record(name, 3, 2))
        assert.equal(name .. "\t3\t2\n", files.read(path))
      end
    end)

    it("finds a player again whatever they are called", function()
      for _, name in ipairs { "name", "123", "Total", 'b"o,b', "sep=;", "a b: c", "-----" } do
        files.remove(path)
        assert.equal("added", record(name, 1, 1))
        assert.equal("updated", record(name, 1, 2))
      end
    end)

    it("writes names as typed, wherever they read back the same", function()
      for _, name in ipairs {
        "567",
        "a,b",
        "a;b",
        "a: b",
        "1:30",
        "1,234",
        "Total",
        "name",
        "score",
        "=x",
        "'=x",
        'b"o',
        'Al "Ace"',
        '"The" Ace',
        "sep=;",
        "-----",
      } do
        files.remove(path)
        record(name, 3, 20)
        assert.equal(name .. "\t3\t20\n", files.read(path))
        record("ann", 1, 30)
        assert.equal("ann\t1\t30\n" .. name .. "\t3\t20\n", files.read(path))
        assert.equal("unchanged", record(name, 3, 20))
      end
    end)

    it("quotes only the name that would be misread", function()
      for name, written in pairs { ['"x"'] = '"""x"""', ['"x'] = '"""x"', Total = '"Total"' } do
        files.remove(path)
        record("a,b", 2, 2)
        record(name, 2, 2)
        assert.equal("a,b\t2\t2\n" .. written .. "\t2\t2\n", files.read(path))
        assert.equal("unchanged", record(name, 2, 2))
      end
    end)

    it("reads the quoted names that release 0.1.0 wrote", function()
      files.write(path, '"567"\t3\t9\n"a,b"\t3\t8\n"b""o"\t3\t7\n"name"\t3\t6\n')
      assert.equal("updated", record("567", 3, 10))
      assert.equal('567\t3\t10\na,b\t3\t8\nb"o\t3\t7\nname\t3\t6\n', files.read(path))
    end)

    it("refuses a number that is not whole or does not fit", function()
      for _, bad in ipairs { 1.5, 0 / 0, math.huge, 1e10, -1e9 } do
        assert.same({ nil, "The level" .. RANGE, "invalid" }, { record("ann", bad, 1) })
        assert.same({ nil, "The score" .. RANGE, "invalid" }, { record("ann", 1, bad) })
      end
      assert.error_matches(function()
        record("ann", 1, {})
      end, "score must be a number or a string, got table")
      assert.is_false(files.exists(path))
    end)

    it("says that the player quit at the end of input", function()
      assert.equal("quit", record(nil, 1, 1))
    end)
  end)

  describe("as a script", function()
    local function run(call)
      return programs.run("arcade", folder, call)
    end

    it("prints the table and writes nothing", function()
      files.write(path, "hello\t2\t15\nabc\t3\t15\n")
      local expected = [[
name                     level     score
----------------------------------------
abc                          3        15
hello                        2        15
]]
      programs.assert_prints(expected, run { "top.txt" })
      assert.equal("hello\t2\t15\nabc\t3\t15\n", files.read(path))
      assert.same({ "top.txt" }, files.list(folder))
    end)

    it("prints an empty table for a missing file", function()
      programs.assert_prints(HEADING, run { "top.txt" })
      assert.same({}, files.list(folder))
    end)

    it("records a game and says how it did", function()
      local shown = HEADING .. line("ann", "2", "15")
      programs.assert_prints(
        PROMPT .. "This game made the table at rank 1.\n" .. shown,
        run { "top.txt", "2", "15", stdin = "ann\r\n" }
      )
      programs.assert_prints(
        PROMPT .. "This game did not make the table: your record at rank 1 stands.\n" .. shown,
        run { "top.txt", "2", "14", stdin = "ann" }
      )
      assert.equal("ann\t2\t15\n", files.read(path))
    end)

    it("says when a game misses a full table", function()
      fill()
      programs.assert_prints(
        PROMPT .. "This game did not make the table.\n" .. run({ "top.txt" }).stdout,
        run { "top.txt", "1", "1", stdin = "ann\n" }
      )
    end)

    it("keeps every digit of the widest numbers", function()
      run { "top.txt", "-999999999", "9999999999", stdin = "ann\n" }
      programs.assert_prints(HEADING .. line("ann", "-999999999", "9999999999"), run { "top.txt" })
    end)

    it("asks again after an empty, blank, unprintable or ill-encoded name", function()
      local result = run { "top.txt", "1", "1", stdin = "\n  \na\tb\nZo\235\nann\n" }
      local ending = "This game made the table at rank 1.\n" .. HEADING .. line("ann", "1", "1")
      programs.assert_prints((PROMPT .. BAD_NAME):rep(4) .. PROMPT .. ending, result)
    end)

    it("leaves the file as it was at the end of input", function()
      files.write(path, TWO_RECORDS)
      programs.assert_prints(PROMPT .. "\n", run { "top.txt", "9", "99" })
      assert.equal(TWO_RECORDS, files.read(path))
    end)

    it("refuses a bad level or score before asking for a name", function()
      for _, bad in ipairs { "", "x", "1x", "1.5", "0x10", "1e3", "10000000000", "-1000000000" } do
        programs.assert_refuses("The level" .. RANGE, run { "top.txt", bad, "1" })
        programs.assert_refuses("The score" .. RANGE, run { "top.txt", "1", bad })
      end
      assert.same({}, files.list(folder))
    end)

    it("shows its usage", function()
      for _, call in ipairs { {}, { "" }, { "--x" }, { "f", "1" }, { "f", "1", "2", "3" } } do
        programs.assert_refuses("usage: arcade.lua FILE [LEVEL SCORE]", run(call))
      end
    end)

    it("reports a broken file before asking for a name, and leaves it alone", function()
      local broken = "abc\t3\t15\nbob\t1\t1x\n"
      files.write(path, broken)
      programs.assert_refuses_like("top%.txt:2: ", run { "top.txt", "1", "1", stdin = "ann\n" })
      assert.equal(broken, files.read(path))
    end)

    it("reports a file that it cannot read", function()
      programs.assert_refuses_like("[^\n]*hiscore%-spec", run { folder })
    end)

    it("reports a failed save, and loses nothing", function()
      files.write(path, TWO_RECORDS)
      local result = run { "top.txt", "1", "1", stdin = "ann\n", disk_full = true }
      assert.equal(1, result.status)
      assert.matches("^" .. PROMPT .. "[^\n]*top%.txt[^\n]*\n$", result.stdout)
      assert.equal(TWO_RECORDS, files.read(path))
    end)

    it("runs as a lone copy once installed, and otherwise names what is missing", function()
      programs.assert_prints(HEADING, programs.run_copy("arcade", folder, "top.txt", true))
      programs.assert_not_installed(programs.run_copy("arcade", folder, "top.txt"))
    end)
  end)
end)
