local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")

local fill, invalid, names, raises = helpers.fill, helpers.invalid, helpers.names, helpers.raises
local math_type = math.type

local function board_of(score_type)
  return hiscore.new({ keep = "last", columns = { "name", { "score", type = score_type } } })
end

local function numbered(prefix, count)
  local list = {}
  for index = 1, count do
    list[index] = prefix .. index
  end
  return list
end

describe("a new board", function()
  it("is an empty userdata that says what it is", function()
    local board = hiscore.new()
    assert.equal("userdata", type(board))
    assert.equal(0, #board)
    assert.matches("^hiscore%.board", tostring(board))
    assert.matches("%S", hiscore._VERSION)
  end)

  it("takes five keys and 32 columns", function()
    local columns = numbered("c", 31)
    columns[32] = "name"
    local board = hiscore.new({ order = numbered("c", 5), columns = columns })
    fill(board, { { "ann", 1, 1, 1, 1, 1 }, { "bob", 1, 1, 1, 1, 2 } })
    assert.equal(1, board:update("bob", { c31 = 7 }))
    assert.equal(7, board:at(1).c31)
  end)

  it("ranks a bare duration shortest first, unless told otherwise", function()
    local columns = { "name", { "time", type = "duration" } }
    for key, expected in pairs({ ["time"] = "bob ann", ["time desc"] = "ann bob" }) do
      local board = hiscore.new({ order = { key }, columns = columns })
      assert.equal(expected, names(fill(board, { { "ann", 61.5 }, { "bob", 59 } }):range()))
    end
  end)

  it("names its id column as asked", function()
    local board = fill(hiscore.new({ id = "team" }), { { "red", 3 } })
    assert.same({ team = "red", score = 3, rank = 1, position = 1 }, board:get("red"))
  end)

  it("fills in defaults, of keys too, and leaves other columns nil", function()
    local map = { "map", type = "string", default = "dock" }
    local board = hiscore.new({ columns = { "name", { "score", default = 1 }, map, "level" } })
    fill(board, { { "ann" }, { name = "bob" } })
    assert.same({ name = "ann", score = 1, map = "dock", rank = 1, position = 1 }, board:at(1))
    assert.equal(1, board:score("bob"))
  end)

  it("cuts ids to name_length in writes and lookups", function()
    local board = hiscore.new({ name_length = 3, keep = "best" })
    fill(board, { { "Alice", 1 }, { " Alina", 2 } })
    assert.equal("Ali", names(board:range()))
    assert.equal(2, board:score("Alibaba"))
  end)
end)

describe("options()", function()
  it("fills in the defaults", function()
    local options = hiscore.new():options()
    assert.same({ "score desc" }, options.order)
    assert.same({ "name", "all", "ordinal" }, { options.id, options.keep, options.ties })
    assert.is_nil(options.capacity)
    assert.is_nil(options.name_length)
    assert.equal("name score", helpers.column(options.columns, 1))
    assert.equal("string number", helpers.column(options.columns, "type"))
  end)

  it("shares nothing with the board", function()
    local given = { order = { "laps" }, capacity = 2 }
    local board = hiscore.new(given)
    assert.same({ order = { "laps" }, capacity = 2 }, given)
    given.order[1] = "other"
    board:options().order[1] = "other"
    assert.same({ "laps desc" }, board:options().order)
  end)

  it("makes an equal board", function()
    local level = { "level", type = "integer", min = 1, max = 9, default = 2, label = "Level" }
    local variants = {
      { id = false, order = { "time asc", "score" }, capacity = 5, ties = "dense" },
      { order = {}, name_length = 8, keep = "last" },
      { keep = "sum", columns = { "name", "score", level, { "age", sum = false } } },
    }
    for _, given in ipairs(variants) do
      local options = hiscore.new(given):options()
      assert.same(options, hiscore.new(options):options())
      for _, name in ipairs({ "capacity", "ties", "name_length", "keep", "id" }) do
        assert.is_true(given[name] == nil or given[name] == options[name], name)
      end
    end
    local columns = hiscore.new(variants[3]):options().columns
    for name, value in pairs(level) do
      assert.equal(value, columns[3][name])
    end
    assert.is_false(columns[4].sum)
  end)
end)

describe("column types", function()
  it("number holds any finite number exactly", function()
    local board = board_of("number")
    for _, value in ipairs({ 0, -1, 0.1, 1 / 3, 2 ^ 53, -1.7976931348623157e308, 5e-324 }) do
      board:submit("ann", value)
      assert.equal(value, board:score("ann"))
    end
  end)

  it("integer takes whole floats and decimal strings, over the full range", function()
    local board = fill(board_of("integer"), {
      { "low", "-9223372036854775808" },
      { "high", "9223372036854775807" },
      { "float", 2 ^ 53 - 1 },
      { "text", "42" },
    })
    assert.equal("high float text low", names(board:range()))
    assert.equal("9223372036854775807", tostring(board:score("high")))
    assert.equal("-9223372036854775808", tostring(board:score("low")))
    assert.same({ 42, 2 ^ 53 - 1 }, { board:score("text"), board:score("float") })
  end)

  it("integer refuses what it cannot be sure of", function()
    local board = board_of("integer")
    for _, value in ipairs({ 1.5, 2 ^ 53, -2 ^ 53, "9223372036854775808", "1x", "" }) do
      invalid("score", board:submit("ann", value))
    end
    assert.equal(0, #board)
  end)

  it("string holds up to 16 KiB of UTF-8 as given", function()
    local board = hiscore.new({ columns = { "name", "score", { "note", type = "string" } } })
    board:submit("ann", 1)
    for _, note in ipairs({ "", " two\nlines\t", "日本語", ("x"):rep(16384) }) do
      assert.equal(1, board:update("ann", { note = note }))
      assert.equal(note, board:get("ann").note)
    end
    for _, note in ipairs({ "a\0b", "\255", ("x"):rep(16385) }) do
      invalid("note", board:update("ann", { note = note }))
    end
  end)

  if math_type then
    it("number gives whole values back as integers", function()
      assert.equal("integer", math_type(fill(board_of("number"), { { "a", 3.0 } }):score("a")))
    end)

    it("number points to the integer type rather than round", function()
      invalid("integer", board_of("number"):submit("ann", 9007199254740993))
    end)
  end
end)

describe("bad options raise:", function()
  local function with_score(score)
    return { columns = { "name", score } }
  end
  local too_many = numbered("c", 31)
  too_many[32], too_many[33] = "name", "score"

  -- What is wrong, the options, and the words that the message must have.
  local cases = {
    { "not a table", 5, { "options", "number" } },
    { "an unknown option", { capcity = 3 }, { "capcity" } },
    { "order as a number", { order = 5 }, { "order", "number" } },
    { "a key that is no string", { order = { true } }, { "order", "boolean" } },
    { "an unknown direction", { order = { "score up" } }, { "order", "up" } },
    { "six keys", { order = numbered("k", 6) }, { "order", "5" } },
    { "a repeated key", { order = { "score", "score asc" } }, { "score" } },
    { "a key with no column", { columns = { "name", "level" } }, { "score" } },
    { "a string key", with_score({ "score", type = "string" }), { "score", "string" } },
    { "columns as a string", { columns = "name" }, { "columns", "string" } },
    { "33 columns", { columns = too_many }, { "columns", "32" } },
    { "a repeated column", { columns = { "name", "score", "score" } }, { "score" } },
    { "a nameless column", with_score({ type = "number" }), { "column", "name" } },
    { "a column called rank", { columns = { "name", "score", "rank" } }, { "rank", "reserved" } },
    { "a key called position", { order = { "position" } }, { "position", "reserved" } },
    { "an id called group_rank", { id = "group_rank" }, { "group_rank", "reserved" } },
    { "an unknown column option", with_score({ "score", maximum = 1 }), { "maximum" } },
    { "an unknown type", with_score({ "score", type = "float" }), { "type", "float" } },
    { "min as a table", with_score({ "score", min = {} }), { "min", "table" } },
    { "min above max", with_score({ "score", min = 2, max = 1 }), { "min", "max" } },
    { "a default out of bounds", with_score({ "score", min = 2, default = 1 }), { "default" } },
    { "a mistyped default", with_score({ "score", default = "x" }), { "default", "string" } },
    { "label as a table", with_score({ "score", label = {} }), { "label", "table" } },
    { "sum as a string", with_score({ "score", sum = "no" }), { "sum", "string" } },
    { "id as a number", { id = 1 }, { "id", "number" } },
    { "an id with no column", { id = "user", columns = { "name", "score" } }, { "id", "user" } },
    { "a fractional id", { columns = { { "name", type = "number" }, "score" } }, { "id" } },
    { "an unknown keep", { keep = "worst" }, { "keep", "worst" } },
    { "keep best without ids", { id = false, keep = "best" }, { "keep", "id" } },
    { "keep sum with a capacity", { keep = "sum", capacity = 3 }, { "sum", "capacity" } },
    { "unknown ties", { ties = "shared" }, { "ties", "shared" } },
    { "capacity 0", { capacity = 0 }, { "capacity", "0" } },
    { "a fractional capacity", { capacity = 2.5 }, { "capacity", "2.5" } },
    { "capacity as a string", { capacity = "10" }, { "capacity", "string" } },
    { "a negative name_length", { name_length = -4 }, { "name_length", "-4" } },
  }
  for _, case in ipairs(cases) do
    it(case[1], function()
      raises(case[3], hiscore.new, case[2])
    end)
  end
end)

describe("options that are seldom given", function()
  it("come back from `options`", function()
    local given = { header = false, encoding = "utf-8", decimal = ",", on_error = "skip" }
    local options = hiscore.new(given):options()
    for name, value in pairs(given) do
      assert.equal(value, options[name], name)
    end
  end)

  it("take an infinite limit as none", function()
    local score = { "score", type = "integer", min = -math.huge, max = math.huge }
    local board = hiscore.new({ columns = { "name", score } })
    assert.equal(1, (board:submit("ann", -2 ^ 52)))
    assert.equal(1, (board:submit("bob", 2 ^ 52)))
  end)
end)
