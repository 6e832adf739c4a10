-- The specs of every write, for any kind of board. `make_board(options)` gives an empty one.
local assert = require("luassert")
local busted = require("busted")
local helpers = require("spec.support.helpers")

local describe, it = busted.describe, busted.it
local column, fill, invalid, names = helpers.column, helpers.fill, helpers.invalid, helpers.names

local THREE = { { "ann", 30 }, { "bob", 20 }, { "cy", 10 } }
local TWO_ANNS = { { "ann", 10 }, { "bob", 20 }, { "ann", 30 } }
local WITH_LEVEL = { "name", "score", "level" }

local function submit(make_board)
  it("returns rank, outcome, no previous rank, and position", function()
    local board = make_board({ ties = "competition" })
    assert.same({ 1, "added", nil, 1 }, { board:submit("ann", 10) })
    assert.same({ 1, "added", nil, 2 }, { board:submit("bob", 10) })
    assert.same({ 3, "added", nil, 3 }, { board:submit("ann", 5) })
  end)

  it("takes keys in the order of `order`, not of `columns`", function()
    local board = make_board({ order = { "level", "score" }, columns = WITH_LEVEL })
    board:submit("ann", 3, 100)
    assert.same({ name = "ann", level = 3, score = 100, rank = 1, position = 1 }, board:at(1))
  end)

  it("takes a row that it gave, and leaves that table alone", function()
    local board = fill(make_board({}), THREE)
    local row = board:among({ "bob" })[1]
    assert.equal(3, (board:submit(row)))
    assert.same({ name = "bob", score = 20, rank = 2, position = 2, group_rank = 1 }, row)
  end)

  it("leaves the id out for nameless rows", function()
    local board = fill(make_board({ id = false }), { { 5 }, { score = 9 }, { 5 } })
    assert.same({ score = 9, rank = 1, position = 1 }, board:at(1))
    assert.equal("9 5 5", column(board:range(), "score"))
  end)

  it("misses a full board unless strictly better than the last row, which it evicts", function()
    local board = fill(make_board({ capacity = 3 }), THREE)
    assert.same({ false, "missed" }, { board:submit("dee", 9) })
    assert.same({ false, "missed" }, { board:submit("dee", 10) })
    assert.same({ 2, "added", nil, 2 }, { board:submit("dee", 25) })
    assert.equal("ann dee bob", names(board:range()))
    assert.is_nil(board:get("cy"))
  end)

  it("evicts the latest of tied last rows", function()
    local board = fill(make_board({ capacity = 2 }), { { "ann", 1 }, { "bob", 1 }, { "cy", 2 } })
    assert.equal("cy ann", names(board:range()))
  end)

  it("misses a full list without keys", function()
    local board = fill(make_board({ order = {}, capacity = 2 }), { { "zed" }, { "abe" } })
    assert.same({ false, "missed" }, { board:submit("cy") })
    assert.equal("zed abe", names(board:range()))
  end)
end

local function keep(make_board)
  it("all: adds even an identical row", function()
    local board = fill(make_board({}), { { "ann", 1 } })
    assert.same({ 2, "added", nil, 2 }, { board:submit("ann", 1) })
  end)

  it("best: replaces the whole row, and only with a strictly better one", function()
    local board = fill(make_board({ keep = "best", columns = WITH_LEVEL }), THREE)
    board:update("cy", { level = 4 })
    assert.same({ 3, "unchanged", 3, 3 }, { board:submit("cy", 9) })
    assert.same({ 3, "unchanged", 3, 3 }, { board:submit({ name = "cy", score = 10, level = 9 }) })
    assert.equal(4, board:get("cy").level)
    assert.same({ 2, "updated", 3, 2 }, { board:submit("cy", 30) })
    assert.same({ name = "cy", score = 30, rank = 2, position = 2 }, board:get("cy"))
  end)

  it("first: leaves a player's row as it is, until it is gone", function()
    local board = fill(make_board({ keep = "first", columns = WITH_LEVEL }), THREE)
    for _, score in ipairs({ 1, 10, 99 }) do
      local row = { name = "cy", score = score, level = 9 }
      assert.same({ 3, "unchanged", 3, 3 }, { board:submit(row) })
    end
    assert.same({ name = "cy", score = 10, rank = 3, position = 3 }, board:get("cy"))
    assert(board:remove("cy"))
    local rows = { { "cy", 2 }, { "ann", 99 }, { "cy", 50 } }
    for i, row in ipairs(rows) do
      rows[i] = { name = row[1], score = row[2] }
    end
    assert.equal(1, (board:submit_all(rows)))
    assert.equal("30 20 2", column(board:range(), "score"))
  end)

  it("last: replaces with a worse row, evicting nobody from a full board", function()
    local board = fill(make_board({ keep = "last", capacity = 3 }), THREE)
    assert.same({ 3, "updated", 1, 3 }, { board:submit("ann", 1) })
    assert.equal("bob cy ann", names(board:range()))
  end)

  it("last: keeps a row's place among ties while its keys stay", function()
    local board = make_board({ keep = "last", columns = WITH_LEVEL })
    fill(board, { { "ann", 5 }, { "bob", 5 } })
    assert.same({ 1, "unchanged", 1, 1 }, { board:submit("ann", 5) })
    assert.same({ 1, "updated", 1, 1 }, { board:submit({ name = "ann", score = 5, level = 2 }) })
    fill(board, { { "ann", 6 }, { "ann", 5 } })
    assert.equal("bob ann", names(board:range()))
  end)

  it("sum: adds numbers, replaces strings and unsummed columns, and keeps the rest", function()
    local board = make_board({
      keep = "sum",
      columns = { "name", "score", "deaths", { "level", sum = false }, { "map", type = "string" } },
    })
    fill(board, {
      { name = "ann", score = 5, deaths = 1, level = 3, map = "dock" },
      { name = "ann", score = -2, level = 4 },
      { name = "ann", deaths = 2, map = "mine" },
    })
    assert.same(
      { name = "ann", score = 3, deaths = 3, level = 4, map = "mine", rank = 1, position = 1 },
      board:get("ann")
    )
    assert.same({ 1, "unchanged", 1, 1 }, { board:submit("ann", 0) })
  end)

  it("sum: starts keys at 0, and never adds up an integer id", function()
    local columns = { { "user", type = "integer" }, "score" }
    local board = make_board({ keep = "sum", id = "user", columns = columns })
    fill(board, { { user = 7 } })
    assert.equal(0, board:score(7))
    fill(board, { { 7, 2 } })
    assert.same({ { user = 7, score = 2, rank = 1, position = 1 } }, board:range())
  end)

  it("sum: bounds the total, not the amount", function()
    local board = make_board({ keep = "sum", columns = { "name", { "score", min = 0, max = 10 } } })
    fill(board, { { "ann", 8 }, { "ann", -3 } })
    invalid("score", board:submit("ann", 6))
    invalid("score", board:submit("ann", -6))
    assert.equal(5, board:score("ann"))
  end)
end

local function submit_all(make_board)
  it("counts the rows added or updated", function()
    local board = fill(make_board({ keep = "best", capacity = 3 }), THREE)
    local count = board:submit_all({
      { name = "ann", score = 1 },
      { name = "bob", score = 40 },
      { name = "dee", score = 2 },
      { name = "eve", score = 15 },
    })
    assert.equal(2, count)
    assert.equal("bob ann eve", names(board:range()))
    assert.equal(0, board:submit_all({}))
  end)

  it("undoes updates and evictions when a later row is bad", function()
    local board = make_board({ keep = "last", capacity = 3 })
    local before = fill(board, { { "ann", 5 }, { "bob", 5 }, { "cy", 5 } }):range()
    local rows = { { name = "ann", score = 1 }, { name = "dee", score = 9 } }
    rows[3] = { name = "eve", score = math.huge }
    invalid("score", board:submit_all(rows))
    assert.same(before, board:range())
    rows[3] = { name = "eve", score = 1, colour = 1 }
    helpers.raises({ "colour" }, board.submit_all, board, rows)
    assert.same(before, board:range())
  end)
end

local function qualifies(make_board)
  for ties, rank in pairs({ ordinal = 4, competition = 3, dense = 2 }) do
    it("foretells the " .. ties .. " rank without writing", function()
      local board = fill(make_board({ ties = ties }), { { "a", 9 }, { "b", 9 }, { "c", 7 } })
      assert.equal(rank, board:qualifies(7))
      assert.equal(3, #board)
      assert.equal(rank, (board:submit("d", 7)))
    end)
  end

  it("weighs every key", function()
    local board = make_board({ order = { "score", "time asc" }, capacity = 1 })
    fill(board, { { "ann", 5, 30 } })
    assert.is_false(board:qualifies(5, 30))
    assert.equal(1, board:qualifies(5, 29))
  end)
end

local function update(make_board)
  for _, policy in ipairs({ "all", "best", "last", "sum", "first" }) do
    it("sets the columns given and no others under keep " .. policy, function()
      local board = fill(make_board({ keep = policy, columns = WITH_LEVEL }), THREE)
      assert.equal(1, board:update("ann", { level = 2 }))
      assert.equal(3, board:update("ann", { score = 1 }))
      assert.equal(3, board:update_at(3, { score = 2 }))
      assert.same({ name = "ann", score = 2, level = 2, rank = 3, position = 3 }, board:get("ann"))
    end)
  end

  it("gives false where there is no row", function()
    local board = fill(make_board({}), THREE)
    assert.is_false(board:update("dee", { score = 1 }))
    for _, position in ipairs({ -1, 0, 4 }) do
      assert.is_false(board:update_at(position, { score = 1 }))
    end
    assert.equal("30 20 10", column(board:range(), "score"))
  end)

  it("changes the player's best row, but renames all of them", function()
    local board = fill(make_board({}), TWO_ANNS)
    assert.equal(2, board:update("ann", { name = "zoe", score = 15 }))
    assert.equal("bob zoe zoe", names(board:range()))
    assert.equal("20 15 10", column(board:range(), "score"))
    assert.is_nil(board:get("ann"))
  end)

  it("renames one row by position", function()
    local board = fill(make_board({}), TWO_ANNS)
    assert.equal(1, board:update_at(1, { name = "zoe" }))
    assert.equal("zoe bob ann", names(board:range()))
    assert.equal(10, board:score("ann"))
  end)

  it("merges into a taken id under keep all", function()
    local board = fill(make_board({}), THREE)
    assert.equal(3, board:update("cy", { name = "ann" }))
    assert.equal(2, board:remove("ann"))
  end)

  it("refuses a taken id otherwise, but not the player's own", function()
    local board = fill(make_board({ keep = "best" }), THREE)
    local before = board:range()
    invalid("ann", board:update("cy", { name = "ann", score = 99 }))
    invalid("ann", board:update_at(3, { name = "ann" }))
    assert.equal(3, board:update("cy", board:get("cy")))
    assert.same(before, board:range())
  end)

  it("keeps a renamed row's place among ties", function()
    local board = fill(make_board({ keep = "best" }), { { "ann", 5 }, { "bob", 5 } })
    assert.equal(1, board:update("ann", { name = "zoe", score = 5 }))
    assert.equal("zoe bob", names(board:range()))
  end)
end

local function removal(make_board)
  it("remove takes all of a player's rows and counts them", function()
    local board = fill(make_board({}), TWO_ANNS)
    assert.equal(2, board:remove("ann"))
    assert.equal(0, board:remove("ann"))
    assert.same({ { name = "bob", score = 20, rank = 1, position = 1 } }, board:range())
  end)

  it("remove_at gives the row as it stood, or false", function()
    local board = fill(make_board({}), TWO_ANNS)
    assert.same({ name = "ann", score = 30, rank = 1, position = 1 }, board:remove_at(1))
    assert.equal(10, board:score("ann"))
    for _, position in ipairs({ -1, 0, 3, math.huge }) do
      assert.is_false(board:remove_at(position))
    end
  end)

  it("clear leaves an empty board that still works", function()
    local board = fill(make_board({ keep = "best", capacity = 3 }), THREE)
    assert.is_true(board:clear())
    assert.equal(0, #board)
    assert.same({ 1, "added", nil, 1 }, { board:submit("ann", 1) })
  end)
end

return function(make_board)
  local groups = {
    { "submit", submit },
    { "keep", keep },
    { "submit_all", submit_all },
    { "qualifies", qualifies },
    { "update and update_at", update },
    { "removal", removal },
  }
  for _, group in ipairs(groups) do
    describe(group[1], function()
      group[2](make_board)
    end)
  end
end
