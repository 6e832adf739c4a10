local hiscore = require("hiscore")

local MARCH, SPELLED = 1774976400, "2026-03-31T17:00:00Z"
local FIRST, LAST = -62135596800, 253402300799

local function options_with(column, extra)
  local options = { columns = { "name", "score" } }
  options.columns[column[1] == "score" and 2 or 3] = column
  for key, value in pairs(extra or {}) do
    options[key] = value
  end
  return options
end

local function timed(extra)
  return options_with({ "at", type = "time" }, extra)
end

local function stamped(extra)
  return options_with({ "at", type = "time", default = "now" }, extra)
end

local function refuses(code, words, result, message, given_code)
  assert.same({ nil, code }, { result, given_code })
  assert.matches(words, message, 1, true)
end

local function raises(words, ...)
  local ok, message = pcall(...)
  assert.is_false(ok)
  assert.matches(words, message, 1, true)
end

describe("decimals", function()
  it("round the shortest spelling half away from zero, and show every place", function()
    for _, case in ipairs({
      { 2.675, 2, 2.68, "2.68" },
      { 1.005, 2, 1.01, "1.01" },
      { -1.005, 2, -1.01, "-1.01" },
      { 1.0049, 2, 1, "1.00" },
      { 9.995, 2, 10, "10.00" },
      { -0.5, 0, -1, "-1" },
      { -0.004, 2, 0, "0.00" },
      { 0.49999999999999994, 0, 0, "0" },
      { 5e-10, 9, 1e-9, "0.000000001" },
      { 5e-324, 9, 0, "0.000000000" },
      { 2 ^ 51 + 0.5, 0, 2 ^ 51 + 1, "2251799813685249" },
      { 1e20, 2, 1e20, "100000000000000000000.00" },
      { 1.5e308, 9, 1.5e308, "1.5e308" },
    }) do
      local board = hiscore.new(options_with({ "score", decimals = case[2] }))
      board:submit("ann", case[1])
      assert.equal(case[3], board:get("ann").score)
      assert.equal(1 / case[3], 1 / board:get("ann").score)
      assert.equal(case[4], board:format():match("(%S+)\n$"))
    end
  end)

  it("make a sum tie with the same total, within the same bound", function()
    local column = { "score", decimals = 1, max = 0.3 }
    local board = hiscore.new(options_with(column, { keep = "sum", ties = "dense" }))
    board:submit("ann", 0.34)
    board:submit("bob", 0.1)
    assert.equal(1, (board:submit("bob", 0.2)))
    assert.equal(1, board:get("ann").rank)
    refuses("invalid", "at most 0.3, got 0.4", board:submit("cy", 0.35))
  end)

  it("round a default, an update and a question, but not a bound", function()
    local column = { "score", decimals = 2, default = 1.005, max = 9.999 }
    local board = hiscore.new(options_with(column, { capacity = 1 }))
    board:submit("ann")
    assert.equal(1.01, board:get("ann").score)
    assert.is_false(board:qualifies(1.014))
    assert.equal(1, (board:qualifies(1.015)))
    board:update("ann", { score = 2.675 })
    assert.equal(2.68, board:get("ann").score)
    refuses("invalid", "at most 9.999, got 10", board:submit("bob", 9.996))
    assert.equal(2, board:options().columns[2].decimals)
    assert.same(board:options(), hiscore.new(board:options()):options())
  end)

  it("round what a file holds", function()
    local column = { "score", type = "duration", decimals = 1 }
    local board = assert(hiscore.parse("ann\t1:06.05\n", options_with(column)))
    assert.equal(66.1, board:get("ann").score)
    assert.equal("1:06.1", board:format():match("(%S+)\n$"))
  end)

  it("are only for numbers and durations", function()
    for _, type in ipairs({ "integer", "string", "time" }) do
      raises("option 'decimals'", hiscore.new, options_with({ "x", type = type, decimals = 0 }))
    end
  end)

  it("are an option of format_duration", function()
    assert.equal("1:00", hiscore.format_duration(59.5, { decimals = 0 }))
    assert.equal("0:00.00", hiscore.format_duration(-0.004, { decimals = 2 }))
    assert.equal("1:01:06.030000000", hiscore.format_duration(3666.03, { decimals = 9 }))
    assert.equal("1:06.030", hiscore.format_duration(66.03, {}))
    assert.equal("1:06.030", hiscore.format_duration(66.03, 1))
    raises("from 0 to 9", hiscore.format_duration, 1, { decimals = 10 })
    raises("places", hiscore.format_duration, 1, { places = 1 })
  end)
end)

describe("a time column", function()
  it("is spelled as a date in files, and to the minute in a table", function()
    for seconds, spelled in pairs({
      [MARCH] = SPELLED,
      [FIRST] = "0001-01-01T00:00:00Z",
      [LAST] = "9999-12-31T23:59:59Z",
      [-1] = "1969-12-31T23:59:59Z",
      [951868799] = "2000-02-29T23:59:59Z",
      [4107542400] = "2100-03-01T00:00:00Z",
    }) do
      local board = hiscore.new(timed({ header = false }))
      board:submit({ name = "ann", score = 1, at = seconds })
      assert.equal("ann\t1\t" .. spelled .. "\n", board:serialize())
      assert.equal(seconds, hiscore.parse(board:serialize(), timed()):get("ann").at)
      assert.matches(spelled:sub(1, 16):gsub("T", " ") .. "\n", board:format(), 1, true)
    end
  end)

  it("reads back in every format, as a key or not", function()
    for _, format in ipairs({ "tsv", "csv", "{name} {score} {at}", "{at}:{score}:{name}" }) do
      for _, order in ipairs({ { "score" }, { "at asc" } }) do
        local options = timed({ format = format, order = order })
        local board = hiscore.new(options)
        for index, name in ipairs({ "name", "at", "a: 1", SPELLED }) do
          assert(board:submit({ name = name, score = index, at = MARCH + index }))
        end
        assert.same(board:range(), assert(hiscore.parse(board:serialize(), options)):range())
      end
    end
  end)

  it("tells a first row from a header", function()
    local options = { order = { "at" }, columns = { "name", { "at", type = "time" } } }
    assert.equal(MARCH, hiscore.parse('"name"\t' .. SPELLED .. "\n", options):get("name").at)
  end)

  it("reads either spelling however the file is separated", function()
    for _, separator in ipairs({ "\t", ",", ";", " ", " , ", "\t\t" }) do
      local text = ("ann|2|" .. SPELLED .. "\nbob|1|1774976400\n"):gsub("|", separator)
      local board = assert(hiscore.parse(text, timed()))
      assert.same({ MARCH, MARCH }, { board:get("ann").at, board:get("bob").at })
    end
  end)

  it("answers any other spelling with those two", function()
    local advice = SPELLED .. " or as whole Unix seconds"
    for _, text in ipairs({
      "2026-03-31 17:00",
      "2026-03-31T17:00:00",
      "2026-03-31T17:00:00+02:00",
      "2026-03-31",
      "31/03/2026",
      "17:00",
      "2026-02-29T00:00:00Z",
      "2026-13-01T00:00:00Z",
      "2026-03-31T24:00:00Z",
      "0000-01-01T00:00:00Z",
      "1.77498E+09",
      "46112.7",
    }) do
      refuses("parse", advice, hiscore.parse("ann\t1\t" .. text .. "\n", timed()))
      refuses("parse", advice, hiscore.parse("ann,1," .. text .. "\n", timed()))
      refuses("parse", advice, hiscore.parse("name;score;at\nann;1;" .. text .. "\n", timed()))
      local template = timed({ format = "{name}|{score}|{at}" })
      refuses("parse", advice, hiscore.parse("ann|1|" .. text .. "\n", template))
      refuses("invalid", advice, hiscore.new(timed()):submit({ name = "a", score = 1, at = text }))
    end
    refuses("parse", advice, hiscore.parse("ann 1 2026-03-31T17:00:00\n", timed()))
  end)

  it("is never taken for the end of a name and a duration", function()
    local columns = { "name", { "score", type = "duration" }, { "at", type = "time" } }
    for _, text in ipairs({ "2026-03-31 17:00", "31/03/2026 17:00", "31.3.26 17:00:00" }) do
      local board, _, code = hiscore.parse("ann 5 " .. text .. "\n", { columns = columns })
      assert.same({ nil, "parse" }, { board, code })
    end
    local older = assert(hiscore.parse("Player 2 50\nann 40\nbob 30\n", timed()))
    assert.equal(50, older:get("Player 2").score)
  end)

  it("refuses what a file could not spell", function()
    local board = hiscore.new(timed())
    for _, at in ipairs({ FIRST - 1, LAST + 1, MARCH * 1000, 1e300 }) do
      refuses("invalid", "years 1 to 9999", board:submit({ name = "ann", score = 1, at = at }))
    end
    refuses("invalid", "whole number", board:submit({ name = "ann", score = 1, at = 0.5 }))
    refuses("invalid", "finite", board:submit({ name = "ann", score = 1, at = 0 / 0 }))
    assert.equal(0, #board)
  end)

  it("is never an id, a group or a sum", function()
    raises("the id column 'at'", hiscore.new, timed({ id = "at" }))
    raises("option 'groups'", hiscore.new, timed({ groups = { "at" } }))
    raises("cannot be added up", hiscore.new, options_with({ "at", type = "time", sum = true }))
    local board = hiscore.new(timed({ keep = "sum" }))
    board:submit({ name = "ann", score = 1, at = 5 })
    board:submit({ name = "ann", score = 1, at = 7 })
    assert.equal(7, board:get("ann").at)
  end)

  it('stamps new and replaced rows under default = "now", and no older ones', function()
    local before = os.time()
    local board = assert(hiscore.parse("ann\t5\nbob\t4\n", stamped({ keep = "best" })))
    board:submit("ann", 1)
    board:update("ann", { score = 6 })
    board:submit("bob", 9)
    assert.is_nil(board:get("ann").at)
    assert.is_true(board:get("bob").at >= before and board:get("bob").at <= os.time())
    assert.equal("now", board:options().columns[3].default)
    assert.same(board:options(), hiscore.new(board:options()):options())
  end)

  it("stamps a key in a submit, and makes none up for a file", function()
    local before, options = os.time(), stamped({ order = { "score", "at asc" } })
    local board = hiscore.new(options)
    board:submit("ann", 5)
    assert.is_true(board:get("ann").at >= before)
    assert.equal(1, (board:submit("bob", 5, 0)))
    assert.equal(3, (board:qualifies(5)))
    refuses("parse", "at is missing", hiscore.parse("name\tscore\tat\nann\t5\t\n", options))
  end)
end)

describe("hiscore.fold", function()
  it("drops case, accents and invisible characters", function()
    for _, name in ipairs({ "Zoé", "ZOE", "Zoe\204\129", "Z\226\128\139oe" }) do
      assert.equal("zoe", hiscore.fold(name))
    end
    assert.equal("", hiscore.fold(""))
  end)

  it("refuses what is not text", function()
    refuses("invalid", "not valid UTF-8", hiscore.fold("Zo\233"))
    raises("name must be a string", hiscore.fold, 7)
  end)
end)
