-- Text is read in bulk until a row needs `keep` or `capacity`. Neither way may show in the result.
local board_of = require("spec.support.helpers").board_of
local hiscore = require("hiscore")
local Random = require("spec.support.random")

local verify = hiscore._internal.specs.verify
local COLUMNS = { "name", "score", { "level", type = "integer" }, { "note", type = "string" } }
local SCORES = { -1e300, -2.5, -1, 0, 5e-324, 0.1, 1, 255, 256, 2 ^ 40, 1e300 }

local function random_rows(random, count)
  local rows = {}
  for number = 1, count do
    local is_tied = random:integer(1, 2) == 1
    rows[number] = {
      name = "player " .. number,
      score = is_tied and SCORES[random:integer(1, #SCORES)] or random:integer(-99999, 99999) / 8,
      level = random:integer(-3, 3) * 2 ^ (16 * random:integer(0, 3)),
      note = ("x"):rep(random:integer(0, 9) == 0 and 300 or 3),
    }
  end
  return rows
end

local function text_of(rows)
  return assert(board_of({ order = {}, columns = COLUMNS }, rows):serialize())
end

local function assert_reads_as_submitted(rows, options)
  local expected = board_of(options, rows)
  local board, report = assert(hiscore.parse(text_of(rows), options))
  assert.equal(#rows, report.rows)
  verify(board)
  for _, row in ipairs({ rows[1], rows[#rows] }) do -- a later tie must still come last
    local newcomer = { name = "late " .. row.name, score = row.score, level = row.level }
    assert.same({ expected:submit(newcomer) }, { board:submit(newcomer) })
    assert.same(expected:get(row.name), board:get(row.name))
  end
  local shown = { columns = { "rank", "name" } }
  assert.is_true(expected:format(shown) == board:format(shown), "the ranks differ")
  assert.is_true(expected:serialize() == board:serialize(), "the rows differ")
  verify(board)
end

describe("a text gives the board that submitting its rows would", function()
  local seed = 0
  for _, keep in ipairs({ "all", "best", "last", "sum", "first" }) do
    for _, order in ipairs({ { "score" }, { "level asc", "score" }, {} }) do
      seed = seed + 1
      local random = Random.new(seed)
      local ties = ({ "ordinal", "competition", "dense", "dense" })[seed % 4 + 1]
      local name = ("keep %s, %s ties, order {%s}"):format(keep, ties, table.concat(order, ", "))

      local function options_with(capacity)
        return { columns = COLUMNS, keep = keep, ties = ties, order = order, capacity = capacity }
      end

      it("at any size: " .. name, function()
        for _, count in ipairs({ 0, 1, 2, 16, 17, 18, 64, 65, 5000 }) do
          assert_reads_as_submitted(random_rows(random, count), options_with())
        end
      end)

      it("wherever a player comes again: " .. name, function()
        for _, position in ipairs({ 2, 17, 50, 84, 85, 100 }) do
          local rows = random_rows(random, 100)
          rows[position].name, rows[position].score, rows[1].score = rows[1].name, 7, 3
          assert_reads_as_submitted(rows, options_with())
        end
      end)

      if keep ~= "sum" then
        it("on either side of the capacity: " .. name, function()
          for _, capacity in ipairs({ 1, 99, 100, 101 }) do
            assert_reads_as_submitted(random_rows(random, 100), options_with(capacity))
          end
        end)
      end
    end
  end

  it("when an amount suits a total but not a new player", function()
    local options = { keep = "sum", columns = { "name", { "score", min = 0 } } }
    assert.equal(2, hiscore.parse("name\tscore\nann\t5\nann\t-3\n", options):score("ann"))
  end)
end)
