local cjson = require "cjson"
local hiscore = require "hiscore"
local json = require "hiscore.private.json"

local rows_json = hiscore._internal.values.rows_json

describe("the JSON of a reply's rows", function()
  local columns = {
    { "player", type = "string" },
    { "score", type = "number" },
    { "coins", type = "integer" },
    { "note", type = "string" },
  }

  local names = hiscore.new {
    id = "player",
    order = {},
    keep = "last",
    columns = { columns[1], { "name", type = "string" } },
  }
  assert(names:submit { player = "a", name = "Ann" })

  it("says which players of a board it has no name for", function()
    local board = hiscore.new { id = "player", columns = columns, order = { "score" } }
    assert(board:submit("a", 2) and board:submit("b", 1))
    assert.equal("b ", select(2, rows_json(board, names, columns, 1, 2)))
    assert.equal("", rows_json(board, names, columns, 0, 0, "c"))
    assert.matches('"name":"Ann"', rows_json(board, names, columns, 0, 0, "a"))
  end)

  it("has a name and values only where there are some", function()
    local rows = {
      { rank = 1, position = 1, player = "a", score = 2.5, note = "" },
      { rank = 1, position = 2, player = "b" },
    }
    assert.equal(
      '{"rank":1,"position":1,"player":"a","name":"Ann","values":{"score":2.5,"note":""}},'
        .. '{"rank":1,"position":2,"player":"b","values":{}}',
      rows_json(rows, { a = "Ann" }, columns)
    )
    assert.equal("", rows_json({}, {}, columns))
  end)

  it("spells values as the rest of the API does", function()
    local encode = json.row_encoder({ columns[2], columns[3], columns[4] }, cjson.encode)
    local board = hiscore.new { id = "player", columns = columns, order = {}, keep = "last" }
    local function expect_same(values)
      values.player = "a"
      assert(board:submit(values))
      local text = rows_json(board:range(), { a = "Ann" }, columns)
      assert.equal(encode(board:at(1)), text:match('"values":(.*)}$'))
      assert.equal(text, rows_json(board, names, columns, 1, 1))
    end
    for byte = 1, 127 do
      expect_same { note = "a" .. string.char(byte, byte) .. "zé" }
    end
    for power = -320, 307 do
      for _, digits in ipairs { 1, -1 / 3, 0.1 + 0.2, 7.25 } do
        expect_same { score = digits * 10 ^ power }
      end
    end
    local amounts = { "0", "9007199254740991", "9007199254740992", "-9223372036854775807" }
    for _, coins in ipairs(amounts) do
      expect_same { score = tonumber(coins) + 0.0, coins = coins }
    end
  end)
end)
