-- Past 16,384 rows a tree guesses which leaf a row is in, and where in it. These boards are past
-- that size, with scores that make the guesses right, nearly right and useless.
local hiscore = require("hiscore")
local Random = require("spec.support.random")

local verify = hiscore._internal.specs.verify

local PLAYERS = 20000

local SCORES = {
  even = function(drawn)
    return drawn - 1e9
  end,
  tied = function(drawn)
    return drawn % 7
  end,
  clustered = function(drawn)
    return drawn % 900 * 1e6 + drawn % 11
  end,
  ["close together"] = function(drawn)
    return 2 ^ 50 + drawn % 100000
  end,
}

local function ranked(rows, ties)
  local list = {}
  for _, row in pairs(rows) do
    list[#list + 1] = row
  end
  table.sort(list, function(a, b)
    return a.score > b.score or (a.score == b.score and a.arrival < b.arrival)
  end)
  for position, row in ipairs(list) do
    local above = list[position - 1]
    if ties == "ordinal" or not above then
      row.rank = position
    elseif above.score == row.score then
      row.rank = above.rank
    else
      row.rank = ties == "dense" and above.rank + 1 or position
    end
  end
  return list
end

local function check(draw_score, score_type, ties)
  local columns = { "name", { "score", type = score_type } }
  local board = hiscore.new({ keep = "last", ties = ties, columns = columns })
  local random, rows = Random.new(5), {}
  for arrival = 1, 2 * PLAYERS do
    local name = "player " .. (arrival <= PLAYERS and arrival or random:next() % PLAYERS + 1)
    local score, rank_before = draw_score(random:next()), board:rank(name)
    local rank, _, previous_rank = board:submit(name, score)
    assert(rank == board:rank(name) and previous_rank == rank_before, name)
    if not rows[name] or rows[name].score ~= score then
      rows[name] = { name = name, score = score, arrival = arrival }
    end
    if arrival > PLAYERS and arrival % 10 == 0 then
      board:remove(name)
      rows[name] = nil
    end
  end
  verify(board)
  local list = ranked(rows, ties)
  assert.equal(#list, #board)
  assert.is_true(#list > 16384)
  for position, row in ipairs(list) do
    assert(board:rank(row.name) == row.rank, row.name)
    assert(board:around(row.name, 0)[1].position == position, row.name)
  end
  -- Shrinking merges inner nodes, whose counts and bounds move with their children.
  while #board > 1000 do
    local first = random:next() % (#board - 900) + 1
    board:remove_range(first, first + 899)
    for position = first, #list do
      list[position] = list[position + 900]
    end
    verify(board)
    assert.equal(#list, #board)
    assert.equal(list[first].name, board:at(first).name)
  end
  board:close()
end

describe("a large board ranks as a sorted list does", function()
  for kind, draw_score in pairs(SCORES) do
    for _, ties in ipairs({ "ordinal", "competition", "dense" }) do
      for _, score_type in ipairs({ "number", "integer" }) do
        it(("%s scores, %s, %s"):format(kind, ties, score_type), function()
          check(draw_score, score_type, ties)
        end)
      end
    end
  end

  it("with the largest and smallest integers", function()
    local board = hiscore.new({ columns = { "name", { "score", type = "integer" } } })
    for player = 1, PLAYERS do
      board:submit("player " .. player, ("%s9223372036854775807"):format(("-"):rep(player % 2)))
    end
    board:submit("last", "-9223372036854775808")
    assert.equal(PLAYERS + 1, board:rank("last"))
    assert.equal(0, board:percentile("last"))
    assert.equal(PLAYERS / 2, board:rank("player " .. PLAYERS))
    verify(board)
  end)
end)
