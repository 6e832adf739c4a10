local hiscore = require "hiscore"

local math_type = rawget(math, "type") -- nil where Lua has no integers

local function options(column_type)
  return { columns = { "name", { "score", type = column_type } } }
end

local function parse(column_type, field)
  return hiscore.parse("name\tscore\nAnn\t" .. field .. "\n", options(column_type))
end

local function read(column_type, field)
  return assert(parse(column_type, field)):score("Ann")
end

local function written(column_type, value)
  local board = hiscore.new(options(column_type))
  assert(board:submit("Ann", value))
  return board:serialize():match("Ann\t(%S+)")
end

-- How a board returns an integer from 2^53 up.
local function big(digits)
  return math_type and tonumber(digits) or digits
end

local function assert_unreadable(column_type, fields)
  for _, field in ipairs(fields) do
    local board, message, code = parse(column_type, field)
    assert.is_nil(board, field)
    assert.equal("parse", code)
    assert.matches("2:", message, 1, true)
  end
end

-- Returns the last message.
local function assert_refused(column_type, values)
  local board = hiscore.new(options(column_type))
  local rank, message, code
  for _, value in ipairs(values) do
    rank, message, code = board:submit("Ann", value)
    assert.is_nil(rank, tostring(value))
    assert.equal("invalid", code)
  end
  assert.equal(0, #board)
  return message
end

describe("a number column", function()
  it("refuses NaN and infinity", function()
    assert_refused("number", { 0 / 0, math.huge, -math.huge })
  end)

  it("points to the integer type for an integer that no double equals", function()
    local _, message, code = parse("number", "9007199254740993")
    assert.equal("parse", code)
    assert.matches("integer", message)
    if math_type then
      assert.matches("integer", assert_refused("number", { big("9007199254740993") }))
    end
  end)

  it("returns whole values as integers", function()
    assert.equal("12", tostring(read("number", "12.0")))
    assert.equal("1500", tostring(read("number", "1.5e3")))
  end)

  for text, value in pairs({
    ["0"] = 0,
    ["-7"] = -7,
    ["0.1"] = 0.1,
    ["-1234.5"] = -1234.5,
    ["0.000001"] = 1e-6,
    ["0.30000000000000004"] = 0.1 + 0.2,
    ["123456789012345"] = 123456789012345,
    ["4611686018427387904"] = 2 ^ 62,
    ["100000000000000000000"] = 1e20,
    ["1e23"] = 1e23,
    ["1.5e-9"] = 1.5e-9,
    ["5.684341886080802e-14"] = 2 ^ -44,
    ["5e-324"] = 5e-324,
    ["1.7976931348623157e308"] = 1.7976931348623157e308,
  }) do
    it("writes and reads " .. text, function()
      assert.equal(text, written("number", value))
      assert.equal(value, read("number", text))
    end)
  end

  it("reads signs, leading zeros and bare points", function()
    for field, value in pairs({ ["+1"] = 1, ["007"] = 7, [".5"] = 0.5, ["25E-2"] = 0.25 }) do
      assert.equal(value, read("number", field))
    end
  end)

  it("reads nothing that is not wholly a finite decimal", function()
    assert_unreadable("number", { "1x", "0x10", "nan", "inf", "1e", "+-1", ".", "1e309" })
    assert_unreadable("number", { "1e" .. ("9"):rep(40), ("9"):rep(500000) })
  end)

  it("rounds by every digit, however far away", function()
    local halfway = "9007199254740993." .. ("0"):rep(500000)
    assert.equal(2 ^ 53, read("number", halfway))
    assert.equal(2 ^ 53 + 2, read("number", halfway .. "1"))
    assert.equal(1, read("number", "0." .. ("0"):rep(499999) .. "1e500000"))
  end)

  it("reads back what it wrote, at every magnitude", function()
    local board = hiscore.new({})
    local values = {}
    for exponent = -1070, 1020 do
      values[#values + 1] = 2 ^ exponent
      values[#values + 1] = math.sin(exponent) * 2 ^ exponent
      values[#values + 1] = exponent * 37 / 1000
    end
    for index, value in ipairs(values) do
      assert(board:submit("p" .. index, value))
    end
    local copy = assert(hiscore.parse(board:serialize(), {}))
    for index, value in ipairs(values) do
      assert.equal(value, copy:score("p" .. index))
    end
  end)
end)

describe("an integer column", function()
  it("keeps every digit of the 64-bit range", function()
    local values = { "9007199254740993", "9223372036854775807", "-9223372036854775807" }
    for _, digits in ipairs(values) do
      assert.equal(digits, written("integer", digits))
      assert.equal(big(digits), read("integer", digits))
    end
    assert.equal("-9223372036854775808", written("integer", "-9223372036854775808"))
  end)

  it("ranks neighbours that a double would merge", function()
    local board = hiscore.new(options("integer"))
    board:submit("Ann", "9007199254740992")
    assert.equal(1, (board:submit("Bob", "9007199254740993")))
  end)

  it("reads any spelling of a whole value exactly", function()
    assert.equal(12, read("integer", "12.0"))
    assert.equal(12, read("integer", "1200e-2"))
    assert.equal(1500, read("integer", "1.5e3"))
    assert.equal(big("9007199254740993"), read("integer", "9007199254740993.0"))
  end)

  it("refuses fractions, floats from 2^53 up, and values past the range", function()
    assert.equal("9007199254740991", written("integer", 2 ^ 53 - 1))
    assert_refused("integer", { 1.5, 2 ^ 53, -2 ^ 53, 0 / 0, math.huge, "9223372036854775808" })
    assert_unreadable("integer", { "1.5", "1e-1", "1e19", "-9223372036854775809" })
  end)
end)

describe("a duration column", function()
  it("is written as plain seconds", function()
    assert.equal("66.03", written("duration", 66.03))
  end)

  it("reads a clock time as the very number that plain seconds give", function()
    for hundredths = 0, 5999, 7 do
      local seconds, fraction = math.floor(hundredths / 100), hundredths % 100
      local plain = tonumber(("%d.%02d"):format(60 + seconds, fraction))
      assert.equal(plain, read("duration", ("1:%02d.%02d"):format(seconds, fraction)))
    end
    assert.equal(3666.03, read("duration", "1:01:06.030"))
    assert.equal(5400, read("duration", "90:00"))
    assert.equal(-1.5, read("duration", "-0:01.500"))
  end)

  it("reads no malformed clock time", function()
    assert_unreadable("duration", { "1:60", "1:5", "1:60:00", "1:00:00:00", "1.5:00", "1:00e1" })
    assert_unreadable("duration", { ("9"):rep(30) .. ":00" })
  end)

  it("refuses NaN and infinity", function()
    assert_refused("duration", { 0 / 0, math.huge })
  end)
end)

describe("format_duration", function()
  for _, case in ipairs({
    { 0, "0:00.000" },
    { 66.03, "1:06.030" },
    { 3666.03, "1:01:06.030" },
    { -1.5, "-0:01.500" },
    { 1.0005, "0:01.001" },
    { 59.9994, "0:59.999" },
    { 59.9996, "1:00.000" },
    { 3599.9996, "1:00:00.000" },
    { -0.0001, "0:00.000" },
    { 3.6e18, "1000000000000000:00:00.000" },
    { 1e300, "1e300" },
  }) do
    it(("shows %.10g as %s"):format(case[1], case[2]), function()
      assert.equal(case[2], hiscore.format_duration(case[1]))
    end)
  end
end)
