local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")

local fill, invalid, raises = helpers.fill, helpers.invalid, helpers.raises
local unpack = table.unpack or unpack

local NAN = 0 / 0

-- Sound arguments for every method of a board with ids and one key.
local CALLS = {
  submit = { "ann", 1 },
  submit_all = { {} },
  qualifies = { 1 },
  update = { "ann", {} },
  update_at = { 1, {} },
  remove = { "ann" },
  remove_at = { 1 },
  clear = {},
  count = {},
  rank = { "ann" },
  score = { "ann" },
  get = { "ann" },
  at = { 1 },
  top = {},
  range = {},
  page = { 1 },
  around = { "ann" },
  among = { { "ann" } },
  between = { 1, 2 },
  percentile = { "ann" },
  each = {},
  sorted = { { "name" } },
  format = {},
  options = {},
  serialize = {},
  refresh = {},
}

describe("a failed call leaves the board as it was:", function()
  local board, before

  before_each(function()
    local level = { "level", type = "integer", min = 1, max = 9 }
    board = hiscore.new({ keep = "best", capacity = 2, columns = { "name", "score", level } })
    before = fill(board, { { "ann", 30 }, { "bob", 20 } }):range()
  end)

  local function assert_untouched()
    assert.same(before, board:range())
    hiscore._internal.specs.verify(board)
  end

  -- The method, its arguments, and the words that the message must have.
  local mistakes = {
    { "submit", {}, { "name" } },
    { "submit", { "cy" }, { "score" } },
    { "submit", { 7, 50 }, { "name", "number" } },
    { "submit", { "cy", "50" }, { "score", "string" } },
    { "submit", { "cy", true }, { "score", "boolean" } },
    { "submit", { { score = 50 } }, { "name" } },
    { "submit", { { name = "cy" } }, { "score" } },
    { "submit", { { name = "cy", score = 50, levle = 1 } }, { "levle" } },
    { "submit", { { name = "cy", score = 50, level = {} } }, { "level", "table" } },
    { "submit_all", { "rows" }, { "rows", "string" } },
    { "submit_all", { { { name = "cy", score = 50 }, true } }, { "2", "boolean" } },
    { "qualifies", {}, { "score" } },
    { "qualifies", { "50" }, { "score", "string" } },
    { "update", { "ann", 5 }, { "fields", "number" } },
    { "update", { "ann", { score = 1, levle = 1 } }, { "levle" } },
    { "update", { "ann", { score = "1" } }, { "score", "string" } },
    { "update_at", { 1.5, {} }, { "position", "1.5" } },
    { "remove", { true }, { "boolean" } },
    { "remove_at", { "1" }, { "position", "string" } },
    { "rank", { 7 }, { "string", "number" } },
    { "get", { {} }, { "string", "table" } },
    { "at", {}, { "position" } },
    { "at", { NAN }, { "position" } },
    { "top", { -1 }, { "n must", "-1" } },
    { "top", { 2.5 }, { "n must", "2.5" } },
    { "range", { "1" }, { "first", "string" } },
    { "range", { 1, 2.5 }, { "last", "2.5" } },
    { "page", { 0 }, { "page", "0" } },
    { "page", { 1, 0 }, { "size", "0" } },
    { "around", { "ann", -1 }, { "above", "-1" } },
    { "around", { "ann", 1, -2 }, { "below", "-2" } },
    { "among", { "ann" }, { "ids", "string" } },
    { "among", { { "ann", true } }, { "boolean" } },
    { "between", { "1", 2 }, { "low", "string" } },
    { "between", { 1, {} }, { "high", "table" } },
    { "count", { true, 2 }, { "low", "boolean" } },
    { "each", { 0.5 }, { "first", "0.5" } },
    { "sorted", { 5 }, { "order", "number" } },
    { "sorted", { { "levle" } }, { "levle" } },
    { "sorted", { { "name up" } }, { "up" } },
  }
  for index, mistake in ipairs(mistakes) do
    local method, arguments, words = mistake[1], mistake[2], mistake[3]
    it(("mistake %d, %s raises about %s"):format(index, method, words[1]), function()
      raises(words, function()
        board[method](board, unpack(arguments))
      end)
      assert_untouched()
    end)
  end

  local bad_values = {
    { "an empty name", "name", "" },
    { "a blank name", "name", " \t" },
    { "an ill-formed name", "name", "a\255" },
    { "a name with a control character", "name", "a\nb" },
    { "a name of 256 bytes", "name", ("x"):rep(256) },
    { "NaN", "score", NAN },
    { "infinity", "score", math.huge },
    { "minus infinity", "score", -math.huge },
    { "a value below min", "level", 0 },
    { "a value above max", "level", 10 },
    { "a fraction in an integer column", "level", 1.5 },
  }
  for _, case in ipairs(bad_values) do
    local field, value = case[2], case[3]
    it(case[1] .. " is invalid in every write", function()
      local row = { name = "cy", score = 50, level = 1 }
      row[field] = value
      invalid(field, board:submit(row))
      invalid(field, board:submit_all({ { name = "dee", score = 60, level = 9 }, row }))
      invalid(field, board:update("bob", row))
      invalid(field, board:update_at(2, row))
      if field == "score" then
        invalid(field, board:qualifies(value))
      end
      assert_untouched()
    end)
  end

  it("a bad value is invalid even in a row that would not be kept", function()
    invalid("level", board:submit({ name = "cy", score = 1, level = 0 }))
    invalid("level", board:submit({ name = "ann", score = 1, level = 0 }))
    assert_untouched()
  end)
end)

describe("an overflowing sum", function()
  local cases = {
    { "number", 1.5e308, 1.5e308 },
    { "integer", "9223372036854775807", 1 },
    { "integer", "-9223372036854775808", -1 },
  }
  for _, case in ipairs(cases) do
    it("is invalid past " .. case[2], function()
      local columns = { "name", "games", { "score", type = case[1] } }
      local board = fill(hiscore.new({ keep = "sum", columns = columns }), { { "ann", case[2] } })
      local before = board:range()
      invalid("score", board:submit({ name = "ann", games = 1, score = case[3] }))
      assert.same(before, board:range())
    end)
  end
end)

describe("a call that the board cannot answer", function()
  it("raises for an id on nameless rows", function()
    local board = hiscore.new({ id = false })
    for method in ("rank score get around among percentile update remove"):gmatch("%S+") do
      raises({ "id" }, board[method], board, unpack(CALLS[method]))
    end
  end)

  it("raises for a range of values without keys", function()
    local board = hiscore.new({ order = {} })
    raises({ "key" }, board.between, board, 1, 2)
    raises({ "key" }, board.count, board, 1, 2)
  end)

  it("raises when called on something else", function()
    local board = hiscore.new()
    for method, arguments in pairs(CALLS) do
      raises({ "board" }, board[method], io.stdout, unpack(arguments))
    end
    raises({ "board", "string" }, board.submit, "ann", 1)
  end)
end)

describe("a closed board", function()
  it("raises from every method but close", function()
    local board = fill(hiscore.new(), { { "ann", 1 } })
    board:close()
    board:close()
    for method, arguments in pairs(CALLS) do
      raises({ "closed" }, board[method], board, unpack(arguments))
    end
    raises({ "closed" }, function()
      return #board
    end)
    assert.matches("^hiscore%.board", tostring(board))
  end)

  it("raises from a loop that was under way", function()
    local board = fill(hiscore.new(), { { "ann", 1 }, { "bob", 2 } })
    raises({ "closed" }, function()
      for _ in board:each() do
        board:close()
      end
    end)
  end)

  if _VERSION >= "Lua 5.4" then
    it("is what a to-be-closed variable leaves", function()
      local board = hiscore.new()
      assert(load("local board <close> = ..."))(board)
      raises({ "closed" }, board.count, board)
    end)
  end
end)

describe("a call names its mistake:", function()
  local function with_column(column, options)
    options = options or {}
    options.columns = { "name", "score", column }
    return options
  end

  for message, options in pairs({
    ["name must be 1 to 255 bytes"] = with_column(" level"),
    ["label must be 1 to 255 bytes"] = with_column({ "level", label = "a\tb" }),
    ["the label 'score' twice"] = with_column({ "level", label = "score" }),
    ["'min' needs a numeric column"] = with_column({ "note", type = "string", min = 1 }),
    ["needs at least one column"] = { columns = {}, order = {}, id = false },
    ["must be a list"] = { columns = { "name", "score", level = true } },
    ["unknown option"] = { "best" },
    ["is longer than 1024 bytes"] = { format = "{name} {score}" .. ("x"):rep(1024) },
  }) do
    it(message, function()
      raises({ message }, hiscore.new, options)
    end)
  end

  for message, call in pairs({
    ["the row needs a name"] = { "submit", { score = 1 } },
    ["give other columns in one table"] = { "submit", "ann", 1, "cave" },
    ["unknown column"] = { "format", { columns = { "level" } } },
    ["which is no column shown"] = { "format", { widths = { level = 3 } } },
    ["at most 65536"] = { "format", { widths = { 65537 } } },
  }) do
    it(message, function()
      local board = hiscore.new()
      raises({ message }, board[call[1]], board, unpack(call, 2))
      assert.equal(0, #board)
    end)
  end

  it("a duration that is no finite number", function()
    raises({ "seconds" }, hiscore.format_duration, {})
    for _, seconds in ipairs({ NAN, math.huge, -math.huge }) do
      local text, _, code = hiscore.format_duration(seconds)
      assert.same({ nil, "invalid" }, { text, code })
    end
  end)

  it("a path too long for the message, which is cut between characters", function()
    for padding = 0, 2 do
      local path = ("x"):rep(padding) .. ("/" .. ("€"):rep(60)):rep(15)
      local board, message = hiscore.load("missing" .. path)
      assert.is_nil(board)
      assert.matches("%.%.%.$", message)
      assert.is_string(hiscore._internal.programs.character_classes(message))
    end
  end)
end)
