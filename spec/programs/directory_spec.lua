local directory = require "hiscore.directory"
local files = require "spec.support.files"
local process = require "spec.support.process"
local programs = require "spec.support.programs"

local FOUR_PLAYERS = "Miller (F) 17\nSmith (M) 5\nJones (F) 27\nAdams (M) 10\n"
local SURNAME_RULE = "surname must be one word with a capital first letter, of at most 255 bytes"

local function text(players)
  local lines = ""
  for _, player in ipairs(players) do
    lines = lines .. tostring(player) .. "\n"
  end
  return lines
end

local function assert_invalid(pattern, result, message, code)
  assert.same({ nil, "invalid" }, { result, code })
  assert.matches(pattern, message)
end

describe("a player", function()
  it("has a surname, a gender seen two ways, and a score", function()
    local player = directory.player("Adams", "M", 10.0)
    assert.same({ "Adams", false, "M" }, { player.surname, player.female, player.gender })
    assert.equal("10", tostring(player.score))
    player.gender = "F"
    assert.is_true(player.female)
    player.female, player.surname, player.score = false, "Baker", 100
    assert.equal("Baker (M) 100", tostring(player))
    assert.is_true(player == directory.player("Baker", "M", 100))
    assert.is_false(player == directory.player("Baker", "F", 100))
  end)

  it("may have a surname with punctuation or letters beyond ASCII", function()
    for _, surname in ipairs { "Al-Dabbagh", "O'Neil", "Østergaard", "Иванова", "X" } do
      assert.equal(surname, directory.player(surname, "F", 1).surname)
    end
  end)

  it("is not made from bad values", function()
    local surnames = {
      "A1",
      "Ab,=",
      "-Ab",
      "",
      "adams",
      "østby",
      "De Vries",
      "A\n",
      "1A",
      "A(M)",
      "A\255",
      ("A"):rep(256),
    }
    for _, surname in ipairs(surnames) do
      assert_invalid("^" .. SURNAME_RULE .. ", got [^\n]+$", directory.player(surname, "M", 1))
    end
    assert_invalid('^gender must be "M" or "F", got "X"$', directory.player("A", "X", 1))
    for _, score in ipairs { 0, 101, 1.5, 0 / 0, math.huge } do
      assert_invalid(
        "^score must be a whole number from 1 to 100",
        directory.player("A", "M", score)
      )
    end
    assert.error_matches(function()
      directory.player("A", "M", "10")
    end, "score must be a number, got string")
  end)

  it("raises at a bad assignment, and stays as it was", function()
    local player = directory.player("Adams", "M", 10)
    for _, case in ipairs {
      { "surname", "adams", SURNAME_RULE },
      { "score", 101, "score must be a whole number from 1 to 100, got 101" },
      { "score", nil, "score must be a number, got nil" },
      { "gender", "X", 'gender must be "M" or "F"' },
      { "female", "F", "female must be a boolean, got string" },
      { "age", 30, 'a player has no field "age"' },
    } do
      assert.error_matches(function()
        player[case[1]] = case[2]
      end, case[3])
    end
    assert.equal("Adams (M) 10", tostring(player))
  end)
end)

describe("the player directory", function()
  local folder, path

  before_each(function()
    folder = files.scratch()
    path = folder .. "/list.txt"
    files.write(path, FOUR_PLAYERS)
  end)

  after_each(function()
    files.remove(folder)
  end)

  describe("as a module", function()
    local function load(content)
      files.write(path, content)
      return directory.load(path)
    end

    it("starts empty", function()
      local players = directory.new()
      assert.same({ 0, {}, {} }, { players:count(), players:list(), players:by_name() })
      assert.is_nil(players:high_score())
    end)

    it("keeps each player's place through edits, and saves the list", function()
      local players = assert(directory.load(path))
      assert.equal(27, players:high_score())
      assert.equal(5, players:add("Baker", "F", 1))
      assert.equal(6, players:add(directory.player("O'Neil", "M", 2)))
      assert.equal(4, players:set_score("Adams", 99))
      assert.equal(1, players:set_score(1, 3))
      assert.equal("Smith (M) 5", tostring(players:remove("Smith")))
      assert.equal("Jones (F) 27", tostring(players:remove(2)))
      assert.same({ 4, 99 }, { players:count(), players:high_score() })
      assert.is_true(players:save(path))
      assert.equal("Miller (F) 3\nAdams (M) 99\nBaker (F) 1\nO'Neil (M) 2\n", files.read(path))
    end)

    it("sorts by name ignoring case and by score, with ties in list order", function()
      local players = assert(load("Zed (M) 5\nMcKay (F) 9\nZed (F) 9\nMcabe (M) 5\n"))
      assert.equal("Mcabe (M) 5\nMcKay (F) 9\nZed (M) 5\nZed (F) 9\n", text(players:by_name()))
      assert.equal("McKay (F) 9\nZed (F) 9\nZed (M) 5\nMcabe (M) 5\n", text(players:by_score()))
    end)

    it("finds everyone with a shared surname, and will not guess between them", function()
      local players = assert(load(FOUR_PLAYERS .. "Smith (F) 8\n"))
      assert.equal("Smith (M) 5\nSmith (F) 8\n", text(players:find("Smith")))
      assert.same({}, players:find("Nobody"))
      assert_invalid('^"Smith" is shared .* positions 2, 5;', players:set_score("Smith", 1))
      assert_invalid('^"Smith" is shared .* positions 2, 5;', players:remove("Smith"))
      assert.equal(FOUR_PLAYERS .. "Smith (F) 8\n", text(players:list()))
    end)

    it("changes nothing for a refused edit, or when a returned player is changed", function()
      local players = assert(directory.load(path))
      assert_invalid("^surname must", players:add("baker", "F", 1))
      assert_invalid("^score must", players:add(directory.player("Baker", "F", 0)))
      assert_invalid("^score must", players:set_score("Adams", 101))
      assert.same({ false, 'there is no player called "Lee"' }, { players:remove("Lee") })
      assert.same({ false, "there is no player at position 5" }, { players:set_score(5, 1) })
      assert.same({ false, "there is no player at position 0" }, { players:remove(0) })
      assert.error_matches(function()
        players:remove(1.5)
      end, "expected a surname or a list position, got 1.5")
      assert.error_matches(function()
        players:add()
      end, "surname must be a string, got nil")
      players:list()[1].score = 1
      assert.equal(FOUR_PLAYERS, text(players:list()))
    end)

    it("reads a gender in either case, and any line ends", function()
      assert(assert(load("Ng (f) 1\r\n\r\nLi (m) 2")):save(path))
      assert.equal("Ng (F) 1\nLi (M) 2\n", files.read(path))
    end)

    it("names the line of a bad player", function()
      for _, bad in ipairs {
        "smith (M) 5",
        "De Vries (M) 5",
        "Smith (X) 5",
        "Smith () 5",
        "Smith (M) 0",
        "Smith (M) 101",
        "Smith (M) 5.5",
        "Smith (M) 5x",
        "Smith (M) ",
        "Smith",
      } do
        local players, message, code = load("Jones (F) 27\n\n" .. bad .. "\nAdams (M) 10\n")
        assert.same({ nil, "parse" }, { players, code }, bad)
        assert.equal(path .. ":3: ", message:sub(1, #path + 4))
      end
    end)

    it("returns the failure to load or save", function()
      assert.equal("not_found", select(3, directory.load(folder .. "/missing.txt")))
      assert.equal("io", select(3, directory.new():save(folder)))
    end)
  end)

  describe("as a script", function()
    local function run(call)
      return programs.run("player_directory", folder, call)
    end

    it("writes the report, its changes and the report again", function()
      programs.assert_prints("Wrote the report to out.txt\n", run { "list.txt", "out.txt" })
      local expected = [[
The list of players is:
Miller (F) 17
Smith (M) 5
Jones (F) 27
Adams (M) 10

The high score is: 27

The (name)-sorted list is:
Adams (M) 10
Jones (F) 27
Miller (F) 17
Smith (M) 5

The (high-score)-sorted list is:
Jones (F) 27
Miller (F) 17
Adams (M) 10
Smith (M) 5

The changes are:
Changed the score of Miller from 17 to 67.
Added Okafor (F) 98.
Added Lindqvist (M) 42.
Removed Smith (M) 5.

The list of players is:
Miller (F) 67
Jones (F) 27
Adams (M) 10
Okafor (F) 98
Lindqvist (M) 42

The high score is: 98

The (name)-sorted list is:
Adams (M) 10
Jones (F) 27
Lindqvist (M) 42
Miller (F) 67
Okafor (F) 98

The (high-score)-sorted list is:
Okafor (F) 98
Miller (F) 67
Lindqvist (M) 42
Jones (F) 27
Adams (M) 10
]]
      assert.equal(expected, files.read(folder .. "/out.txt"))
      assert.equal(FOUR_PLAYERS, files.read(path))
    end)

    it("defaults to the players beside it and to output.txt", function()
      programs.assert_prints("Wrote the report to output.txt\n", run {})
      local bundled = process.root .. "/examples/players.txt"
      local start = "The list of players is:\n"
        .. files.read(bundled)
        .. "\nThe high score is: 96\n"
      assert.equal(start, files.read(folder .. "/output.txt"):sub(1, #start))
      assert.is_true(directory.load(bundled):count() >= 20)
    end)

    it("reports on an empty list", function()
      files.write(path, "")
      programs.assert_prints("Wrote the report to output.txt\n", run { "list.txt" })
      local start = "The list of players is:\n\nThe high score is: none\n\n"
      assert.equal(start, files.read(folder .. "/output.txt"):sub(1, #start))
    end)

    it("makes its edits on any list", function()
      for content, expected in pairs {
        [""] = "Moreau (F) 73\nLindqvist (M) 42\n",
        ["Ng (F) 100\n"] = "Ng (F) 50\nLindqvist (M) 42\n",
        ["Okafor (F) 50\nOkafor (M) 1\n"] = "Okafor (F) 100\nOkafor (F) 98\nLindqvist (M) 42\n",
      } do
        files.write(path, content)
        programs.assert_prints("Wrote the report to output.txt\n", run { "list.txt" })
        local report = files.read(folder .. "/output.txt")
        assert.equal(expected, report:match("The changes are:.-The list of players is:\n(.-\n)\n"))
        files.write(path, expected)
        local last_report = assert(directory.load(path)):report()
        assert.equal(last_report, report:sub(-#last_report))
      end
    end)

    it("never writes over the players, under any of their names", function()
      assert.equal(0, process.run({ "ln", "-s", "list.txt", "soft", cwd = folder }).status)
      assert.equal(0, process.run({ "ln", "list.txt", "hard", cwd = folder }).status)
      for _, output in ipairs { "list.txt", "./list.txt", path, "soft", "hard" } do
        local line = output .. ": the report would overwrite the players; choose another OUTPUT"
        programs.assert_refuses(line, run { "list.txt", output })
      end
      assert.equal(FOUR_PLAYERS, files.read(path))
    end)

    it("reports a broken or missing list, and keeps the last report", function()
      files.write(folder .. "/output.txt", "earlier")
      files.write(path, "Jones (F) 27\nsmith (M) 5\n")
      programs.assert_refuses("list.txt:2: " .. SURNAME_RULE .. ', got "smith"', run { "list.txt" })
      programs.assert_refuses_like("[^\n]*missing%.txt", run { "missing.txt" })
      assert.equal("earlier", files.read(folder .. "/output.txt"))
    end)

    it("reports an output that it cannot write", function()
      programs.assert_refuses_like("nowhere/out%.txt: ", run { "list.txt", "nowhere/out.txt" })
      local result = run { "list.txt", disk_full = true }
      assert.equal(1, result.status)
      assert.matches("^output%.txt: [^\n]+\n$", result.stdout)
    end)

    it("shows its usage", function()
      for _, call in ipairs { { "" }, { "--x" }, { "list.txt", "" }, { "a", "b", "c" } } do
        programs.assert_refuses("usage: player_directory.lua [PLAYERS [OUTPUT]]", run(call))
      end
    end)

    it("runs as a lone copy once installed, and otherwise names what is missing", function()
      local function run_copy(installed)
        return programs.run_copy("player_directory", folder, "list.txt", installed)
      end
      programs.assert_prints("Wrote the report to output.txt\n", run_copy(true))
      programs.assert_not_installed(run_copy(false))
    end)

    it("says what to give a lone copy that has no players, and runs once it has them", function()
      local function run_copy(argument)
        return programs.run_copy("player_directory", folder, argument, true)
      end
      programs.assert_refuses_like("there is no players.txt beside .* name a file with", run_copy())
      assert.is_false(files.exists(folder .. "/output.txt"))
      programs.assert_refuses_like("[^\n]*missing.txt", run_copy("missing.txt"))
      files.write(folder .. "/players.txt", FOUR_PLAYERS)
      programs.assert_prints("Wrote the report to output.txt\n", run_copy())
    end)
  end)
end)
