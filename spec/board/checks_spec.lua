local hiscore = require "hiscore"
local values = hiscore._internal.values

describe("checks without a board", function()
  it("clean an id as a board does", function()
    for _, id in ipairs { "Ada", "  Zoë  Lee ", "", " ", "a\tb", "\255", ("x"):rep(256) } do
      for _, length in ipairs { 1, 4, 300, math.huge } do
        local board = hiscore.new { name_length = length }
        local rank, message, code = board:submit(id, 1)
        local expected = rank and { board:at(1).name } or { nil, message, code }
        assert.same(expected, { values.clean_id(id, length) })
      end
    end
    assert.equal("Ada Lovelace", values.clean_id(" Ada Lovelace "))
  end)

  it("give a row as it would be stored, or why it would not be", function()
    local columns = { "name", { "score", decimals = 1, max = 10 }, { "level", default = 3 } }
    local check = values.row_checker { columns = columns }
    collectgarbage()
    assert.same({ name = "Ada", score = 1.3, level = 3 }, check { name = " Ada", score = 1.26 })
    local refused = { nil, "score must be at most 10, got 11", "invalid" }
    assert.same(refused, { check { name = "Ada", score = 11 } })
    assert.error_matches(function()
      check { name = "Ada", score = 1, typo = 1 }
    end, "unknown column")
  end)

  it("leave the bounds of a total to the board that holds it", function()
    local check = values.row_checker { keep = "sum", columns = { "name", { "score", min = 0 } } }
    assert.same({ name = "Ada", score = -5 }, check { name = "Ada", score = -5 })
    assert.same({ name = "Ada" }, check { name = "Ada" })
  end)
end)
