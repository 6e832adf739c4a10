local files = require("spec.support.files")
local helpers = require "spec.support.helpers"
local hiscore = require "hiscore"

local board_of, fails, merged, raises =
  helpers.board_of, helpers.fails, helpers.merged, helpers.raises

local BOM = "\239\187\191"
local NOTES = { "name", "score", { "note", type = "string" } }

local function listing(board)
  local parts = {}
  for _, name, score in board:each() do
    parts[#parts + 1] = name .. "=" .. score
  end
  return table.concat(parts, " ")
end

local function read(text, options)
  return listing((assert(hiscore.parse(text, options))))
end

describe("parse", function()
  for what, text in pairs {
    ["TSV"] = "name\tscore\nann\t30\nbob\t20\n",
    ["CSV"] = "name,score\nann,30\nbob,20\n",
    ["unsorted rows without a header"] = "bob,20\nann,30\n",
    ["CR LF and no final line end"] = "ann\t30\r\nbob\t20",
    ["a BOM and empty rows"] = BOM .. "\nann,30\n,\n\nbob,20\n",
    ["a header in another order and case"] = "Score,NAME\n30,ann\n20,bob\n",
    ["quotes around everything"] = '"name","score"\n"ann","30"\n"bob","20"\n',
  } do
    it("reads " .. what, function()
      assert.equal("ann=30 bob=20", read(text))
    end)
  end

  it("reads an empty text as an empty board", function()
    assert.equal("", read "")
  end)

  it("does not take a player called name for a header", function()
    assert.equal("name=30 bob=20", read "name\t30\nbob\t20\n")
  end)

  it("finds a column by its label before its name", function()
    local columns = { "name", { "score", label = "Points" } }
    assert.equal("ann=2", read("name,score,Points\nann,1,2\n", { columns = columns }))
    assert.equal("ann=1", read("name,score\nann,1\n", { columns = columns }))
  end)

  it("gives a column that the file lacks its default", function()
    for _, text in ipairs { "name,score\nann,1\n", "ann,1\n" } do
      local board = hiscore.parse(text, { columns = { "name", "score", { "lives", default = 3 } } })
      assert.equal(3, board:get("ann").lives)
    end
  end)

  it("reports rows read, rows dropped and columns ignored", function()
    local text = "name,team,score\nann,x,1\nann,x,2\nbob,y,3\n"
    local _, report = hiscore.parse(text, { keep = "best" })
    assert.same({ rows = 3, dropped = 1, skipped = {}, ignored = { "team" } }, report)
    local summed, sum_report = hiscore.parse(text, { keep = "sum" })
    assert.equal("ann=3 bob=3", listing(summed))
    assert.equal(0, sum_report.dropped)
  end)

  for text, message in pairs {
    ["ann,10\nbob,1x\ncy,30\n"] = 'text:2: score "1x" is not a number',
    ["ann,10\nbob\n"] = "text:2: expected 2 fields separated by commas, found 1",
    ["ann\t10\nbob\t1\t2\n"] = "text:2: expected 2 fields separated by tabs, found 3",
    ['ann,10\n"bob,20\ncy,30\n'] = "text:2: quote is never closed",
    ['ann,10\n"bob,20\n"cy",5\n'] = "text:2: quote is not closed on its line",
    ["name,points\nann,10\n"] = 'text:1: the header has no column "score"',
    ["name,score,score\nann,1,2\n"] = 'text:1: the header has column "score" twice',
    ['name,x,score\nann,"a\r\nb",1\nbob,,?\n'] = 'text:4: score "?" is not a number',
  } do
    it("fails with " .. message, function()
      fails("parse", message, hiscore.parse(text))
    end)
  end

  it("skips bad lines on request, and lists them", function()
    local board, report = hiscore.parse('ann,10\nbob,1x\n"dee,5\ncy,30\n', { on_error = "skip" })
    assert.equal("cy=30 ann=10", listing(board))
    assert.same({
      { line = 2, reason = 'score "1x" is not a number', text = "bob,1x" },
      { line = 3, reason = "quote is never closed", text = '"dee,5' },
    }, report.skipped)
  end)

  it("stops at its limits even when skipping", function()
    local skip = { on_error = "skip" }
    local long = ("x"):rep(1024 * 1024 + 1)
    fails("parse", "text:2: record is longer", hiscore.parse("a,1\n" .. long, skip))
    fails("parse", "1 MiB", hiscore.parse('a,1\n"' .. long, skip))
    fails("parse", "more than 1024 fields", hiscore.parse((","):rep(1024), skip))
    assert.equal("a=1", read("a,1" .. (","):rep(1022)))
    skip.format = "{name} {score}"
    fails("parse", "text:1: record is longer", hiscore.parse(long, skip))
  end)
end)

describe("serialize", function()
  it("writes TSV with a header, best first", function()
    local board = board_of({}, { { name = "bob", score = 0.1 }, { name = "Lee, A", score = 30 } })
    assert.equal("name\tscore\nLee, A\t30\nbob\t0.1\n", board:serialize())
    assert.equal('"Lee, A",30\nbob,0.1\n', board:serialize { format = "csv", header = false })
  end)

  it("tells nil from the empty string, and doubles quotes", function()
    local board = board_of(
      { columns = NOTES },
      { { name = 'b"o', score = 2, note = "" }, { name = "al", score = 1 } }
    )
    assert.equal('name,score,note\n"b""o",2,""\nal,1,\n', board:serialize { format = "csv" })
  end)

  it("guards formulas in CSV alone, and never numbers", function()
    local board = board_of({}, { { name = "=A1", score = -1 }, { name = "'@x", score = -2 } })
    assert.equal("'=A1,-1\n''@x,-2\n", board:serialize { format = "csv", header = false })
    assert.equal("=A1\t-1\n'@x\t-2\n", board:serialize { header = false })
  end)
end)

describe("a round trip", function()
  -- stylua: ignore
  local awkward = {
    "name", "NOTE", "score", "123", "1:30", "Total", "sep=;", "Smith, J", 'b"o,b', '"', "a;b",
    "---", "=1+1", "'=1", "''-", "'", "'=a,b", BOM .. "x", "Zoë", "", " ", " a ", "a\tb", "\t",
    "a\nb", "\r\n", "\r", ",", '",\t"',
  }

  local function assert_round_trips(options, rows)
    local board = board_of(options, rows)
    for _, format in ipairs { "tsv", "csv" } do
      for _, header in ipairs { true, false } do
        local layout = { format = format, header = header }
        local text = assert(board:serialize(layout))
        assert.same(board:range(), assert(hiscore.parse(text, options)):range(), text)
        assert.same(board:range(), assert(hiscore.parse(text, merged(options, layout))):range())
      end
    end
  end

  it("keeps any string, in any shape of board", function()
    local note, other = { "note", type = "string" }, { "name", type = "string" }
    for _, text in ipairs(awkward) do
      assert_round_trips({ columns = NOTES }, { { name = "name", score = 1, note = text } })
      for _, columns in ipairs { { note }, { note, other }, { note, "score" } } do
        local list = { id = false, order = {}, columns = columns }
        assert_round_trips(list, { { note = text } })
        assert_round_trips(list, { {}, { note = text }, {} })
      end
    end
  end)

  it("keeps any label", function()
    for _, label in ipairs { "2024", "+/-", "Best, ever", 'a"b', "name", "Two words" } do
      local score = { "score", label = label }
      assert_round_trips({ id = false, columns = { score } }, { { score = 2024 } })
      assert_round_trips(
        { columns = { { "name", label = "Who" }, score } },
        { { name = label, score = 2024 } }
      )
    end
  end)

  it("keeps every digit", function()
    local columns = { "name", "score", { "big", type = "integer" }, { "lap", type = "duration" } }
    for _, number in ipairs { 0.1, 1 / 3, -1e300, 5e-324, 123456789012345 } do
      local row = { name = "name", score = number, big = "9007199254740993", lap = number }
      assert_round_trips({ columns = columns }, { row })
      assert_round_trips({}, { { name = "name", score = number } })
    end
  end)

  it("keeps the order of ties", function()
    local board = assert(hiscore.parse "mia,50\nzed,50\nabe,50\n")
    assert.equal("mia=50 zed=50 abe=50", read(board:serialize()))
  end)
end)

describe("a template", function()
  it("refuses to go with a header, but outranks one that the board remembers", function()
    local template = "{name}={score}"
    raises({ "'header'", "template" }, hiscore.new, { format = template, header = true })
    local board = hiscore.new { format = template, header = false }
    raises({ "'header'", "template" }, board.serialize, board, { header = true })
    assert.equal("name\tscore\n", board:serialize { format = "tsv", header = true })
    board = hiscore.parse("name,score\nann,1\n", { header = true })
    assert.equal("ann=1\n", board:serialize { format = template })
  end)

  for _, case in ipairs {
    { "{name} {score}", "Ann Lee 2 12\n", "Ann Lee 2=12" },
    { "{score} {name}", "12 3 Ann\n", "3 Ann=12" },
    { "{name}-{score}", "Al-Amin--5\n", "Al-Amin=-5" },
    { "{{{name}}}: {score}", "{ann}: 1.5\n", "ann=1.5" },
    { "{name}\n{score}", "ann\n2\nbob\n1\n", "ann=2 bob=1" },
    { "{name}={score}\n", "ann=2\nbob=1\n", "ann=2 bob=1" },
  } do
    it(("reads and writes %q"):format(case[1]), function()
      local board = assert(hiscore.parse(case[2], { format = case[1] }))
      assert.equal(case[3], listing(board))
      assert.equal(case[2], board:serialize())
    end)
  end

  it("drops {_} and passes over empty lines", function()
    local options = { format = "{_}. {name} {score}" }
    assert.equal("ann=2 bob=1", read("1. ann 2\r\n\r\n2. bob 1", options))
  end)

  it("tells a duration's colons from its own", function()
    local options = {
      format = "{name}:{lap}:{score}",
      columns = { "name", { "lap", type = "duration" }, "score" },
    }
    local row = assert(hiscore.parse("ann:1:06.5:20\n", options)):get "ann"
    assert.same({ 66.5, 20 }, { row.lap, row.score })
  end)

  it("names the line that does not match", function()
    local options = { format = "{name}\n{score}" }
    fails("parse", 'text:4: "1x" does not match', hiscore.parse("a\n1\nb\n1x\n", options))
    fails("parse", "text:3: an unfinished last record", hiscore.parse("a\n1\nb\n", options))
  end)

  it("finds its step again after a bad or a missing line", function()
    local options = { format = "{name}\n{score}", on_error = "skip" }
    assert.equal("7=3 c=2", read("a\n1x\n7\n3\nc\n2\n", options))
    assert.equal("b=3 c=2", read("a\nb\n3\nc\n2\n", options))
  end)

  it("refuses a long line of near misses without backtracking", function()
    local options = { format = "{_} {_} {name} {_} {score}" }
    fails("parse", "does not match", hiscore.parse(("1 "):rep(200000) .. "x", options))
  end)

  it("refuses a value that it cannot carry", function()
    local function write(format, name, note)
      local board = board_of({ columns = NOTES }, { { name = name, score = 1, note = note } })
      return board:serialize { format = format }
    end
    assert.equal("a 1\n", write("{name} {score}", "a"))
    fails("invalid", 'cannot carry note "x"', write("{name} {score}", "a", "x"))
    fails("invalid", 'cannot carry name "a/b"', write("{name}/{note}/{score}", "a/b", "x"))
    fails("invalid", "cannot carry note", write("{name} {score} {note}", "a", "x\ny"))
    fails("invalid", 'cannot carry note ""', write("{name} {score} {note}", "a", ""))
  end)

  for pattern, reason in pairs {
    ["{name} {points}"] = 'unknown column "points"',
    ["{name} {score} {name}"] = 'repeats column "name"',
    ["{name}\255{score}"] = "not valid UTF-8",
    ["{name} {score"] = "unclosed '{'",
    ["{name} {score} }"] = "stray '}'",
    ["{name}{score}"] = "nothing between",
    ["{name}"] = "lacks {score}",
  } do
    it("raises for " .. pattern, function()
      local ok, message = pcall(hiscore.parse, "", { format = pattern })
      assert.is_false(ok)
      assert.matches("option 'format'", message, 1, true)
      assert.matches(reason, message, 1, true)
    end)
  end
end)

describe("save and load", function()
  local folder, path

  before_each(function()
    folder = files.scratch()
    path = folder .. "/scores.CSV"
  end)

  after_each(function()
    files.remove(folder)
  end)

  it("choose CSV by the extension, and change nothing over three rounds", function()
    local board = board_of({}, { { name = 'b"o,b', score = 12.75 } })
    for _ = 1, 3 do
      assert(board:save(path))
      assert.equal('name,score\n"b""o,b",12.75\n', files.read(path))
      board = assert(hiscore.load(path))
    end
  end)

  it("start a message with the path and the line", function()
    assert(board_of({}, { { name = "ann", score = 1.5 } }):save(path))
    local whole = { columns = { "name", { "score", type = "integer" } } }
    fails("parse", path .. ':2: score "1.5" is not a whole', hiscore.load(path, whole))
  end)
end)
