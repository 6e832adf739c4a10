-- The specs of every read, for any kind of board. `make_board(options)` gives an empty one.
local assert = require("luassert")
local busted = require("busted")
local helpers = require("spec.support.helpers")

local describe, it = busted.describe, busted.it
local column, fill, names = helpers.column, helpers.fill, helpers.names

local FIVE = { { "b", 40 }, { "e", 10 }, { "c", 40 }, { "a", 50 }, { "d", 20 } }

local function by_player(make_board)
  it("gives the rank, keys and row of a player's best", function()
    local board = make_board({ order = { "score", "time asc" } })
    fill(board, { { "ann", 5, 9 }, { "bob", 8, 1 }, { "ann", 5, 2.5 } })
    assert.equal(2, board:rank("ann"))
    assert.same({ 5, 2.5 }, { board:score("ann") })
    assert.same({ name = "ann", score = 5, time = 2.5, rank = 2, position = 2 }, board:get("ann"))
  end)

  it("treats an id that is absent or cannot exist as unknown", function()
    local board = fill(make_board({}), FIVE)
    for _, id in ipairs({ "z", "A", "", "  ", "\255", "a\0b", ("x"):rep(300) }) do
      for _, method in ipairs({ "rank", "score", "get", "percentile" }) do
        assert.is_nil(board[method](board, id))
      end
      assert.same({}, board:around(id))
      assert.same({}, board:among({ id }))
      assert.equal(0, board:remove(id))
      assert.is_false(board:update(id, { score = 1 }))
    end
  end)

  it("hands out fresh plain tables", function()
    local board = fill(make_board({}), FIVE)
    board:get("a").score = 0
    assert.equal(50, board:get("a").score)
    assert.is_nil(getmetatable(board:get("a")))
  end)

  it("around shifts its window at either end", function()
    local board = fill(make_board({}), FIVE)
    assert.equal("a b c d e", names(board:around("a")))
    assert.equal("b c d", names(board:around("c", 1)))
    assert.equal("b c d", names(board:around("b", 0, 2)))
    assert.equal("c d e", names(board:around("e", 0, 2)))
    assert.equal("c", names(board:around("c", 0)))
    assert.equal("a b c d e", names(board:around("d", math.huge)))
  end)

  for ties, ranks in pairs({ ordinal = "1 2 3", competition = "1 1 3", dense = "1 1 2" }) do
    it("among lists each known player once, with " .. ties .. " group ranks", function()
      local board = fill(fill(make_board({ ties = ties }), FIVE), { { "b", 1 } })
      local friends = board:among({ "e", "c", "nobody", "b", "c" })
      assert.equal("b c e", names(friends))
      assert.equal(ranks, column(friends, "group_rank"))
      assert.equal("2 3 5", column(friends, "position"))
      assert.equal(board:rank("e"), friends[3].rank)
    end)
  end

  it("percentile counts only rows that are strictly worse", function()
    local board = fill(make_board({}), FIVE)
    for name, percentile in pairs({ a = 80, b = 40, c = 40, d = 20, e = 0 }) do
      assert.equal(percentile, board:percentile(name))
    end
  end)
end

local function by_position(make_board)
  it("finds nothing on an empty board", function()
    local board = make_board({})
    assert.same({ 0, 0, 0 }, { #board, board:count(), board:count(0, 1) })
    assert.is_nil(board:at(1))
    assert.same({ {}, {}, {} }, { board:top(), board:range(), board:sorted({ "name" }) })
    assert.same({ {}, 0 }, { board:page(1) })
  end)

  local numbering = { ordinal = "1 2 3 4 5", competition = "1 2 2 4 5", dense = "1 2 2 3 4" }
  for ties, ranks in pairs(numbering) do
    it("numbers ties the " .. ties .. " way", function()
      local rows = fill(make_board({ ties = ties }), FIVE):range()
      assert.equal("a b c d e", names(rows))
      assert.equal(ranks, column(rows, "rank"))
      assert.equal("1 2 3 4 5", column(rows, "position"))
    end)
  end

  it("at and range clip, and never count from the end", function()
    local board = fill(make_board({}), FIVE)
    assert.equal("e", board:at(5).name)
    for _, position in ipairs({ -1, 0, 6, 2 ^ 32 + 1, math.huge }) do
      assert.is_nil(board:at(position))
    end
    assert.equal("b c", names(board:range(2, 3)))
    assert.equal("d e", names(board:range(4)))
    assert.equal("a b", names(board:range(-2, 2)))
    assert.equal("a b c d e", names(board:range(-math.huge, math.huge)))
    assert.same({ {}, {}, {} }, { board:range(3, 2), board:range(1, -1), board:range(6, 9) })
  end)

  it("top and page take ten rows unless told otherwise", function()
    local board = make_board({})
    for score = 1, 12 do
      board:submit("p", score)
    end
    assert.same({ 12, 12 }, { #board, board:count() })
    assert.same({ board:range(1, 10), {} }, { board:top(), board:top(0) })
    assert.same(board:range(), board:top(math.huge))
    assert.same({ board:range(11, 12), 2 }, { board:page(2) })
    assert.same({ board:range(5, 8), 3 }, { board:page(2, 4) })
    assert.same({ {}, 3 }, { board:page(4, 4) })
    assert.same({ board:range(), 1 }, { board:page(1, math.huge) })
    assert.same({ {}, 1 }, { board:page(math.huge, math.huge) })
  end)

  it("each yields rank, id and keys", function()
    local board = make_board({ order = { "score", "level" }, ties = "dense" })
    fill(board, { { "a", 9, 1 }, { "b", 9, 1 }, { "c", 7, 2 }, { "d", 1, 1 } })
    local seen = {}
    for rank, name, score, level in board:each(2, 3) do
      seen[#seen + 1] = { rank, name, score, level }
    end
    assert.same({ { 1, "b", 9, 1 }, { 2, "c", 7, 2 } }, seen)
  end)

  it("each leaves out the id of nameless rows", function()
    local seen = {}
    for rank, score in fill(make_board({ id = false }), { { 4 }, { 8 } }):each() do
      seen[rank] = score
    end
    assert.same({ 8, 4 }, seen)
  end)

  it("each survives writes inside the loop", function()
    local board, turns = fill(make_board({}), FIVE), 0
    for _, name in board:each() do
      assert.is_string(name)
      board:remove_at(1)
      turns = turns + 1
    end
    assert.equal(5, turns + #board)
    assert.is_true(turns >= 3)
  end)
end

local function by_value(make_board)
  for direction, expected in pairs({ desc = "b c d", asc = "d b c" }) do
    it("between includes both bounds on a key going " .. direction, function()
      local board = fill(make_board({ order = { "score " .. direction } }), FIVE)
      assert.equal(expected, names(board:between(20, 40)))
      assert.equal(3, board:count(20, 40))
      assert.equal(5, board:count(-math.huge, math.huge))
      assert.same({ {}, 0 }, { board:between(40, 20), board:count(40, 20) })
    end)
  end

  it("between takes fractions and huge bounds on an integer key", function()
    local board = fill(make_board({ columns = { "name", { "score", type = "integer" } } }), FIVE)
    assert.equal("d", names(board:between(10.5, 39.5)))
    assert.equal(5, board:count(-1e300, 1e300))
    assert.equal(0, board:count(1e300, math.huge))
  end)

  it("sorted ignores case and accents, and keeps the board's ranks", function()
    local board =
      fill(make_board({}), { { "zed", 4 }, { "Émile", 3 }, { "Fay", 2 }, { "dan", 1 } })
    assert.equal("dan Émile Fay zed", names(board:sorted({ "name" })))
    assert.equal("4 2 3 1", column(board:sorted({ "name" }), "rank"))
    assert.equal("Fay Émile", names(board:sorted({ "name desc" }, 2, 3)))
    assert.equal("zed Émile Fay dan", names(board:range()))
  end)

  it("sorted is stable, with nil last in either direction", function()
    local board = make_board({ columns = { "name", "score", { "time", type = "duration" } } })
    fill(board, {
      { name = "a", score = 4 },
      { name = "b", score = 3, time = 9 },
      { name = "c", score = 2, time = 5 },
      { name = "d", score = 1, time = 9 },
    })
    assert.equal("c b d a", names(board:sorted({ "time" })))
    assert.equal("b d c a", names(board:sorted({ "time desc" })))
    assert.equal("d b c a", names(board:sorted({ "time desc", "score asc" })))
    assert.equal("a b c d", names(board:sorted({ "score" })))
  end)
end

return function(make_board)
  describe("by player", function()
    by_player(make_board)
  end)
  describe("by position", function()
    by_position(make_board)
  end)
  describe("by value", function()
    by_value(make_board)
  end)
end
