local files = require "spec.support.files"
local menu = require "hiscore.menu"
local programs = require "spec.support.programs"

local OPTIONS = "Options:\n(1) Enter a new score\n(2) Print top n scores\n(3) Exit\n"
local SELECT, NAME, SCORE = "Select an option [1-3]: ", "Enter name: ", "Enter score: "
local COUNT = "How many scores to list? (n>0): "
local ENTRY = SELECT .. NAME .. SCORE

describe("the menu", function()
  local folder, path

  before_each(function()
    folder = files.scratch()
    path = folder .. "/scores.tsv"
  end)

  after_each(function()
    files.remove(folder)
  end)

  describe("as a module", function()
    local function transcript(board, lines)
      local console = programs.console(lines)
      assert.is_true(menu.run(board, console, console))
      return console.text
    end

    it("keeps several entries of one name, and ties in the order entered", function()
      local lines = { "1", "zed", "5", "1", "abe", "5", "1", "zed", "0", "2", "9", "3" }
      assert.equal(
        OPTIONS .. ENTRY:rep(3) .. SELECT .. COUNT .. "#1 zed 5\n#2 abe 5\n#3 zed 0\n" .. SELECT,
        transcript(menu.open(), lines)
      )
    end)

    it("keeps the best 50, and says when a score is not among them", function()
      local board = menu.open()
      for score = 1, 50 do
        board:submit("p", score)
      end
      assert.equal(
        OPTIONS .. ENTRY .. "That score is not among the best 50.\n" .. ENTRY .. SELECT,
        transcript(board, { "1", "low", "1", "1", "high", "2147483647", "3" })
      )
      assert.same({ 50, 2147483647, 2 }, { #board, board:at(1).score, board:at(50).score })
    end)

    it("lists scores that another program has saved meanwhile", function()
      local mine, theirs = assert(menu.open(path)), assert(menu.open(path))
      theirs:submit("bob", 7)
      assert.equal(
        OPTIONS .. SELECT .. COUNT .. "#1 bob 7\n" .. SELECT,
        transcript(mine, { "2", "1", "3" })
      )
    end)
  end)

  describe("as a script", function()
    local function run(call)
      return programs.run("menu", folder, call)
    end

    it("takes scores and lists the best, writing no file", function()
      programs.assert_prints(
        OPTIONS .. ENTRY:rep(3) .. SELECT .. COUNT .. "#1 Carol 1001\n#2 Alice 1000\n" .. SELECT,
        run { stdin = "1\nAlice\n1000\n1\nBob\n10\n1\nCarol\n1001\n2\n2\n3\n" }
      )
      assert.same({}, files.list(folder))
    end)

    it("says when the list is empty", function()
      programs.assert_prints(
        OPTIONS .. SELECT .. COUNT .. "There are no scores yet.\n" .. SELECT,
        run { stdin = "2\n5\n3\n" }
      )
    end)

    it("takes blanks and CRLF around answers, and an n of any size", function()
      programs.assert_prints(
        OPTIONS .. ENTRY .. SELECT .. COUNT .. "#1 Zoë B 7\n" .. SELECT,
        run { stdin = " 1\r\n Zoë B \r\n007 \r\n2\r\n" .. ("9"):rep(40) .. "\r\n3\r\n" }
      )
    end)

    it("answers each bad line with what is allowed, and asks again", function()
      local stdin = "\n0\n4\nx\n1.0\n1\n"
        .. ("\n \na\tb\n\255\n" .. ("x"):rep(256) .. "\nann\n")
        .. "\n-1\n2147483648\n1.5\n0x10\n5\n2\n"
        .. "\n0\n-1\ninf\n1x\n1\n3\n"
      local function refused(prompt, allowed)
        return (prompt .. allowed .. "\n"):rep(5) .. prompt
      end
      local expected = OPTIONS
        .. refused(SELECT, "The option must be 1, 2 or 3.")
        .. refused(NAME, "The name must be 1 to 255 bytes of printable UTF-8 text.")
        .. refused(SCORE, "The score must be a whole number from 0 to 2147483647.")
        .. SELECT
        .. refused(COUNT, "n must be a whole number greater than 0.")
      programs.assert_prints(expected .. "#1 ann 5\n" .. SELECT, run { stdin = stdin })
    end)

    it("exits cleanly when input ends at any prompt, keeping what was entered", function()
      local endings = { [""] = "", ["1\n"] = NAME, ["1\nbob\n"] = NAME .. SCORE, ["2\n"] = COUNT }
      for typed, prompts in pairs(endings) do
        files.remove(path)
        local result = run { "scores.tsv", stdin = "1\nann\n5\n" .. typed }
        programs.assert_prints(OPTIONS .. ENTRY .. SELECT .. prompts .. "\n", result)
        assert.equal("name\tscore\nann\t5\n", files.read(path))
      end
    end)

    it("keeps scores from one run to the next", function()
      run { "scores.tsv", stdin = "1\nann\n5\n3\n" }
      programs.assert_prints(
        OPTIONS .. ENTRY .. SELECT .. COUNT .. "#1 bob 6\n#2 ann 5\n" .. SELECT,
        run { "scores.tsv", stdin = "1\nbob\n6\n2\n10\n3\n" }
      )
    end)

    it("reports a broken file before showing the menu, and leaves it alone", function()
      local broken = "name\tscore\nann\t5\nbob\t-1\n"
      files.write(path, broken)
      programs.assert_refuses_like("scores%.tsv:3: ", run { "scores.tsv", stdin = "1\ncy\n1\n" })
      assert.equal(broken, files.read(path))
    end)

    it("stops at a failed save, and loses nothing", function()
      files.write(path, "name\tscore\nann\t5\n")
      local result = run { "scores.tsv", stdin = "1\nbob\n6\n3\n", disk_full = true }
      assert.equal(1, result.status)
      assert.equal(OPTIONS .. ENTRY, result.stdout:sub(1, #OPTIONS + #ENTRY))
      assert.matches("^[^\n]*scores%.tsv[^\n]*\n$", result.stdout:sub(#OPTIONS + #ENTRY + 1))
      assert.equal("name\tscore\nann\t5\n", files.read(path))
    end)

    it("shows its usage", function()
      for _, call in ipairs { { "" }, { "--x" }, { "a", "b" } } do
        programs.assert_refuses("usage: menu.lua [FILE]", run(call))
      end
    end)

    it("runs as a lone copy once installed, and otherwise names what is missing", function()
      programs.assert_prints(
        OPTIONS .. SELECT .. "\n",
        programs.run_copy("menu", folder, "f", true)
      )
      programs.assert_not_installed(programs.run_copy("menu", folder, "f"))
    end)
  end)
end)
