local hiscore = require "hiscore"

local function lines(...)
  return table.concat({ ... }, "\n") .. "\n"
end

local board_of = require("spec.support.helpers").board_of

local function scores(...)
  local board = hiscore.new { ties = "competition" }
  for _, row in ipairs { ... } do
    assert(board:submit(row[1], row[2]))
  end
  return board
end

describe("format", function()
  local plain = { "name", "score" }

  it("lays out the arcade table", function()
    local board = board_of(
      { columns = { "name", "level", "score" }, order = { "score", "level" } },
      { { name = "hello", level = 2, score = 15 }, { name = "abc", level = 3, score = 15 } }
    )
    assert.equal(
      lines(
        "name                     level     score",
        "----------------------------------------",
        "abc                          3        15",
        "hello                        2        15"
      ),
      board:format { columns = { "name", "level", "score" }, widths = { 20, 10, 10 } }
    )
  end)

  it("fits columns to their content, two spaces apart", function()
    assert.equal(
      lines("name      score", "---------------", "Roberta  123456", "Al          7.5"),
      scores({ "Al", 7.5 }, { "Roberta", 123456 }):format { columns = plain }
    )
  end)

  it("shows the ranks of a range, fitted to that range", function()
    local board = scores({ "Maximilian", 9 }, { "b", 7 }, { "c", 7 }, { "d", 4 })
    assert.equal(
      lines("rank  name", "----------", "   2  c", "   4  d"),
      board:format { columns = { "rank", "name" }, first = 3, last = 99 }
    )
  end)

  it("gives a header and a rule for an empty board", function()
    assert.equal(lines("name  score", "-----------"), scores():format { columns = plain })
  end)

  it("aligns by display width", function()
    assert.equal(
      lines("name    score", "-------------", "山田花      2", "Zoe\204\136         1"),
      scores({ "山田花", 2 }, { "Zoe\204\136", 1 }):format { columns = plain }
    )
  end)

  it("clips a string between characters", function()
    assert.equal(
      lines("name  score", "-----------", "山田      2", "abcde     1"),
      scores({ "山田花", 2 }, { "abcdefg", 1 }):format { columns = plain, widths = { 5, 6 } }
    )
  end)

  it("keeps a number that is too wide whole, and apart from its neighbour", function()
    assert.equal(
      lines("namescore", "---------", "abcd 1234567"),
      scores({ "abcd", 1234567 }):format { columns = plain, widths = { 4, 5 } }
    )
  end)

  it("shows labels, durations, nil and escaped control characters", function()
    local board = board_of({
      order = { "time" },
      columns = {
        "name",
        { "time", type = "duration", label = "Lap" },
        { "note", type = "string" },
      },
    }, { { name = "a", time = 66.03, note = "x\n\27y" }, { name = "b", time = 70 } })
    assert.equal(
      lines(
        "name       Lap  note",
        "------------------------",
        "a     1:06.030  x\\n\\x1By",
        "b     1:10.000"
      ),
      board:format { columns = { "name", "time", "note" } }
    )
  end)
end)

describe("format_duration", function()
  for seconds, shown in pairs {
    [0] = "0:00.000",
    [6.03] = "0:06.030",
    [66.03] = "1:06.030",
    [59.9996] = "1:00.000",
    [3666.03] = "1:01:06.030",
    [-1.5] = "-0:01.500",
  } do
    it("shows " .. shown, function()
      assert.equal(shown, hiscore.format_duration(seconds))
    end)
  end
end)

describe("widths in format", function()
  it("may be given by column name as well as by place", function()
    local board = hiscore.new()
    assert(board:submit("ann", 30))
    local by_name = board:format({ widths = { score = 12 } })
    assert.equal(board:format({ widths = { [2] = 12 } }), by_name)
    assert.are_not.equal(board:format(), by_name)
  end)
end)

describe("format, on screen", function()
  -- Lua 5.1 has no escape for a code point.
  local function utf8_of(...)
    local text = ""
    for _, value in ipairs { ... } do
      local tail, lead, room = "", 0, 0x80
      while value >= room do
        tail = string.char(0x80 + value % 0x40) .. tail
        value, room = math.floor(value / 0x40), math.min(room, 0x40) / 2
        lead = 0x100 - 2 * room
      end
      text = text .. string.char(lead + value) .. tail
    end
    return text
  end

  local function shown(name, width)
    local text = scores({ name, 1 }):format { columns = { "name" }, widths = { width } }
    return text:match("([^\n]*)\n$")
  end

  local function isolated(text)
    return utf8_of(0x2068) .. text .. utf8_of(0x2069)
  end

  it("keeps columns in order beside right-to-left text", function()
    local board = board_of(
      { columns = { "name", { "level", label = "שלב" }, "score" } },
      { { name = "דנה", level = 3, score = 1500 } }
    )
    assert.equal(
      lines(
        "name  " .. isolated("שלב") .. "  score",
        ("-"):rep(16),
        isolated("דנה") .. "     3   1500"
      ),
      board:format()
    )
    for _, name in ipairs { "علي", "Al ד", "١٢٣", utf8_of(0x1E900), utf8_of(0x7CA) } do
      assert.equal(isolated(name), shown(name))
    end
    assert.equal(isolated("דנ"), shown("דנה", 2))
  end)

  it("escapes direction controls, and invisible characters that join nothing", function()
    local hidden = [[
      AD 34F 61C 115F 180E 200B 200C 200D 200E 200F 202A 202B 202C 202D 202E 2060 2066 2067 2068
      2069 2800 3164 FE00 FE0F FEFF FFA0 FFF9 1D173 E0001 E0041 E0100
    ]]
    for digits in hidden:gmatch("%x+") do
      local number = tonumber(digits, 16)
      local raw, escape = utf8_of(number), ("\\u{%04X}"):format(number)
      assert.equal(escape, shown(raw))
      assert.equal("Odo" .. escape, shown("Odo" .. raw))
      assert.equal("O" .. escape .. "do", shown("O" .. raw .. "do"))
    end
    assert.equal("\\u{0301}", shown(utf8_of(0x301)))
    assert.equal("😀\\u{200D}", shown(utf8_of(0x1F600, 0x200D)))
    assert.equal("山\\u{200D}田", shown("山" .. utf8_of(0x200D) .. "田"))
    assert.equal(utf8_of(0x2764, 0xFE0F) .. "\\u{FE0F}", shown(utf8_of(0x2764, 0xFE0F, 0xFE0F)))
  end)

  it("keeps the invisible characters that emoji and scripts are spelled with", function()
    for _, name in ipairs {
      utf8_of(0x1F469, 0x1F3FD, 0x200D, 0x1F680),
      utf8_of(0x1F3F3, 0xFE0F, 0x200D, 0x1F308),
      utf8_of(0x31, 0xFE0F, 0x20E3),
      utf8_of(0x1F3F4, 0xE0067, 0xE0062, 0xE0073, 0xE0063, 0xE0074, 0xE007F),
      utf8_of(0x915, 0x94D, 0x200D, 0x937),
      utf8_of(0xD28, 0xD4D, 0x200C),
      utf8_of(0x845B, 0xE0100),
      utf8_of(0x1828, 0x180E, 0x1820),
    } do
      assert.equal(name, shown(name))
    end
    local persian = utf8_of(0x645, 0x6CC, 0x200C, 0x631, 0x648)
    assert.equal(isolated(persian), shown(persian))
  end)

  it("pads no row to match a cell that is wider than 256", function()
    local function format(note)
      return board_of(
        { columns = { "name", { "note", type = "string" }, "score" } },
        { { name = "a", note = note, score = 2 }, { name = "b", note = "hi", score = 1 } }
      ):format()
    end
    assert.matches("\nb     hi" .. (" "):rep(260) .. "1\n$", format(("x"):rep(256)))
    for _, long in ipairs { ("x"):rep(257), ("x"):rep(16384) } do
      assert.equal(
        lines(
          "name  note  score",
          ("-"):rep(17),
          "a     " .. long .. "      2",
          "b     hi        1"
        ),
        format(long)
      )
    end
  end)
end)

describe("the limits in the manual", function()
  local function repeated(name, count)
    local list = {}
    for i = 1, count do
      list[i] = name
    end
    return list
  end

  it("are the last values that work", function()
    local board = scores { "ann", 1 }
    for limit, call in pairs {
      [65536] = function(n)
        return board:format { widths = { n } }
      end,
      [64] = function(n)
        return board:format { columns = repeated("name", n) }
      end,
      [32] = function(n)
        return board:sorted(repeated("name", n))
      end,
    } do
      assert.truthy(call(limit))
      assert.error_matches(function()
        call(limit + 1)
      end, tostring(limit))
    end
  end)
end)
