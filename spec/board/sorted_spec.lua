-- An early window of `sorted` is found from a sample, and must be that of the whole sorted list.
local Random = require("spec.support.random")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")

local ORDERS = {
  {},
  { "name asc" },
  { "name desc" },
  { "score asc" },
  { "score desc", "note asc" },
  { "score asc", "name desc" },
  { "level desc" },
  { "level asc", "note desc" },
  { "note asc" },
  { "guild asc" },
}
local WINDOWS = { { 1, 1 }, { 1, 10 }, { 8, 31 }, { 60, 62 }, { 1, 63 }, { 5, 4 }, { 990, 2000 } }

local function board_with(direction, scores)
  local random = Random.new(scores)
  local board = hiscore.new({
    columns = {
      "name",
      "score",
      { "level", type = "integer" },
      { "note", type = "string" },
      { "guild", type = "string" },
    },
    order = { "score " .. direction },
    groups = { "guild" },
    keep = "all",
  })
  for number = 1, 1000 do
    assert(board:submit({
      name = random:pick({ "Émile", "emile", "ZOE", "ann" }) .. random:integer(1, 99),
      score = random:integer(1, scores),
      level = not random:one_in(3) and random:integer(-5, 5) or nil,
      note = random:one_in(40) and random:pick({ "b", "B", "ä", "ab" }) or nil,
      guild = "g" .. number % 2,
    }))
  end
  return board
end

describe("a window of sorted", function()
  for _, direction in ipairs({ "asc", "desc" }) do
    for _, scores in ipairs({ 1, 7, 1000000 }) do
      it(
        ("is part of the whole list, with %d scores going %s"):format(scores, direction),
        function()
          local board = board_with(direction, scores)
          for _, source in ipairs({ board, board:group("guild", "g1") }) do
            for _, order in ipairs(ORDERS) do
              local whole = source:sorted(order)
              for _, window in ipairs(WINDOWS) do
                local part = {}
                for at = window[1], window[2] do
                  part[#part + 1] = whole[at]
                end
                assert.same(
                  helpers.column(part, "position"),
                  helpers.column(source:sorted(order, window[1], window[2]), "position")
                )
              end
            end
          end
        end
      )
    end
  end
end)
