-- Mistakes that are easy to make in a score table.
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")

local column, fill, names = helpers.column, helpers.fill, helpers.names

local function reloaded(board)
  return (assert(hiscore.parse(board:serialize(), board:options())))
end

describe("memory", function()
  it("of boards that nobody holds does not pile up", function()
    local rows, most = {}, 0
    for i = 1, 5000 do
      rows[i] = { name = "player " .. i, score = i }
    end
    collectgarbage()
    local before = hiscore._internal.specs.memory()
    local allowed = 4 * (before + collectgarbage("count") * 1024) + 2 ^ 21
    local made = 0
    while made < 4 * allowed do
      local board = hiscore.new()
      local empty = hiscore._internal.specs.memory()
      board:submit_all(rows)
      made = made + math.max(hiscore._internal.specs.memory() - empty, 0)
      most = math.max(most, hiscore._internal.specs.memory())
    end
    assert.is_true(most < allowed, most .. " bytes")
  end)
end)

describe("each", function()
  it("gives every board its own names, though it remembers the last ones", function()
    local first, second = hiscore.new(), hiscore.new()
    for i = 1, 40 do
      first:submit("first " .. i, -i)
      second:submit("other " .. i, -i)
    end
    for rank, name in first:each(1, 10) do
      for inner_rank, inner_name in second:each(rank, rank + 31) do
        assert.equal("other " .. inner_rank, inner_name)
      end
      collectgarbage()
      assert.equal("first " .. rank, name)
    end
  end)
end)

describe("a board", function()
  it("never cuts a name inside a character", function()
    assert.equal("abé", fill(hiscore.new({ name_length = 3 }), { { "abéd", 1 } }):at(1).name)
  end)

  it("never lets a later tie overtake", function()
    local board = fill(hiscore.new(), { { "mia", 50 }, { "zed", 50 }, { "abe", 50 } })
    assert.equal("mia zed abe", names(board:range()))
    assert.equal("mia zed abe", names(reloaded(board):range()))
  end)

  it("gives a tie one rank across pages", function()
    local board = hiscore.new({ ties = "competition" })
    fill(board, { { "a", 9 }, { "b", 7 }, { "c", 7 }, { "d", 4 } })
    assert.equal("2 4", column(board:page(2, 2), "rank"))
  end)

  it("keeps the leader and the last in a window around a player", function()
    local board = hiscore.new()
    fill(board, { { "a", 60 }, { "b", 50 }, { "c", 40 }, { "d", 30 }, { "e", 20 }, { "f", 10 } })
    assert.equal("a b c", names(board:around("b", 1)))
    assert.equal("a b c", names(board:around("a", 1)))
    assert.equal("d e f", names(board:around("f", 1)))
  end)

  it("never has a name asked for in vain", function()
    for score, rank in pairs({ [4] = false, [5] = false, [6] = 2 }) do
      local board = fill(hiscore.new({ capacity = 2 }), { { "a", 9 }, { "b", 5 } })
      assert.equal(rank, board:qualifies(score))
      assert.equal(rank, (board:submit("c", score)))
    end
  end)

  it("takes the shortest time as the best", function()
    local board, kept = hiscore.new({ order = { "time asc" }, keep = "best" }), {}
    for index, time in ipairs({ 40, 55, 35 }) do
      board:submit("ann", time)
      kept[index] = board:score("ann")
    end
    assert.same({ 40, 40, 35 }, kept)
  end)

  it("never mixes the keys of two games", function()
    local board = hiscore.new({ order = { "score", "level" }, keep = "best" })
    fill(board, { { "ann", 100, 1 }, { "ann", 50, 9 } })
    assert.same({ 100, 1 }, { board:score("ann") })
  end)

  it("lets keys go in different directions", function()
    local board = hiscore.new({ order = { "score", "time asc" } })
    fill(board, { { "ann", 80, 31 }, { "bob", 80, 27 }, { "cy", 90, 99 } })
    assert.equal("cy bob ann", names(board:range()))
  end)

  it("keeps every digit of big scores", function()
    local columns = { "name", { "score", type = "integer" } }
    local board = fill(hiscore.new({ ties = "dense", columns = columns }), {
      { "ann", "9007199254740992" },
      { "bob", "9007199254740993" },
      { "cy", 123456789012345 },
    })
    for _, copy in ipairs({ board, reloaded(board) }) do
      assert.equal("9007199254740993 9007199254740992", column(copy:top(2), "score"))
      assert.equal("1 2 3", column(copy:range(), "rank"))
      assert.equal(123456789012345, copy:score("cy"))
    end
  end)

  for keep, players in pairs({ best = 1000000, all = 200000 }) do
    it("forgets evicted players under keep " .. keep, function()
      local board = hiscore.new({ capacity = 3, keep = keep })
      local function memory_after(first, last)
        for score = first, last do
          board:submit("p" .. (1000000 + score), score)
        end
        collectgarbage()
        collectgarbage()
        return hiscore._internal.specs.memory()
      end
      local early = memory_after(1, 1000)
      local late = memory_after(1001, players)
      assert.is_true(early > 0)
      assert.is_true(late <= early + 1024, ("grew from %d to %d bytes"):format(early, late))
      assert.equal(players, board:at(1).score)
    end)
  end
end)
