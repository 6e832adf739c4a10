-- What tokens, seals, `modify` and `merge` promise beyond what the model can say.
local assert = require("luassert")
local busted = require("busted")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local Random = require("spec.support.random")

local it = busted.it
local fails, fill, names, raises = helpers.fails, helpers.fill, helpers.names, helpers.raises

local THREE = { { "ann", 30 }, { "bob", 20 }, { "cy", 10 } }

local function add_one(row)
  return { score = (row and row.score or 0) + 1 }
end

local function tokens_and_seals(open_twice)
  it("a token is any 1 to 128 bytes, and counts once on every handle", function()
    local board, other = open_twice({ keep = "sum" })
    local tokens = { "a", "A", "a ", "a\0b", "a\0c", "\255", "1", "01", "\t\n", ("x"):rep(128) }
    for _, token in ipairs(tokens) do
      assert.is_not.equal("duplicate", select(2, assert(board:submit_once(token, "ann", 1))))
      assert.same({ 1, "duplicate" }, { other:submit_once(token, "ann", 5) })
      assert.same({ false, "duplicate" }, { other:submit_once(token, "bob", 5) })
    end
    for _, token in ipairs({ "", ("x"):rep(129), true }) do
      raises({ "retry key" }, board.submit_once, board, token, "ann", 1)
    end
    assert.equal(#tokens, other:score("ann"))
  end)

  it("every outcome spends a token, no failure does, and it outlasts the rows", function()
    local board, other = open_twice({ keep = "best", capacity = 1 })
    assert.equal("added", select(2, board:submit_once("added", "ann", 5)))
    assert.equal("unchanged", select(2, board:submit_once("unchanged", "ann", 4)))
    assert.equal("missed", select(2, board:submit_once("missed", "bob", 4)))
    helpers.invalid("score", board:submit_once("failed", "bob", 0 / 0))
    assert(board:seal())
    fails("sealed", "sealed", board:submit_once("failed", "bob", 9))
    assert.same({ 1, "duplicate" }, { other:submit_once("added", "ann", 0 / 0) })
    assert(board:seal(false) and board:remove("ann") and board:clear())
    for _, token in ipairs({ "added", "unchanged", "missed" }) do
      assert.same({ false, "duplicate" }, { other:submit_once(token, "ann", 9) })
    end
    assert.equal("added", select(2, other:submit_once("failed", "bob", 9)))
  end)

  it("a seal stops every score at once, but no moderation", function()
    local board, other = open_twice({ keep = "best" })
    fill(other, THREE)
    assert.is_false(other:is_sealed())
    assert.is_true(board:seal())
    assert.is_true(board:seal())
    fails("sealed", "sealed", other:submit("ann", 1))
    fails("sealed", "sealed", other:submit_all({ { name = "dee", score = 1 } }))
    fails("sealed", "sealed", other:submit_once("t", "dee", 1))
    fails("sealed", "sealed", other:modify("ann", error))
    fails("sealed", "sealed", other:merge(fill(hiscore.new(), THREE)))
    fails("sealed", "sealed", other:preview("dee", 1))
    assert.equal(1, other:update("cy", { score = 40 }))
    assert.equal(1, other:remove("ann"))
    assert.equal(1, other:remove_range(2))
    assert.equal("cy", names(board:range()))
    assert(other:clear())
    assert.is_true(other:is_sealed())
    assert.is_true(other:seal(false))
    assert.equal(1, (board:submit("dee", 1)))
  end)

  it("a seal that comes while `change` runs refuses its row", function()
    local board, other = open_twice({})
    local function seal_first()
      return assert(other:seal()) and { score = 1 }
    end
    fails("sealed", "sealed", board:modify("ann", seal_first))
    assert.equal(0, #other)
  end)

  it("`remember` is an option only when set", function()
    assert.is_nil(open_twice({}):options().remember)
    assert.equal(60, open_twice({ remember = 60 }):options().remember)
  end)
end

return function(kind, new_board)
  -- Two handles of one board, which are the same one where there can be no second.
  local function open_twice(options)
    local open = new_board()
    local board = assert(open(options))
    return board, kind.is_volatile and board or assert(open(options))
  end

  it("modify holds no lock, and runs `change` again if the row has changed", function()
    local board, other = open_twice({ keep = "last" })
    for _, rival in ipairs({ other, board }) do
      assert(board:clear())
      local seen = {}
      assert(board:modify("ann", function(row)
        seen[#seen + 1] = row and row.score or "none"
        assert(#seen > 2 or rival:submit("ann", 10 * #seen))
        return add_one(row)
      end))
      assert.same({ "none", 10, 20 }, seen)
      assert.equal(21, board:score("ann"))
    end
  end)

  it("modify does not remove a row that `change` never saw", function()
    local board, other = open_twice({ keep = "last" })
    assert(other:submit("ann", 1))
    local _, outcome = board:modify("ann", function(row)
      if row.score == 1 then
        return not assert(other:submit("ann", 2))
      end
    end)
    assert.same({ "unchanged", 2 }, { outcome, board:score("ann") })
  end)

  it("modify passes on what `change` raises, and stays usable", function()
    local board, problem = fill(open_twice({}), THREE), {}
    local _, raised = pcall(board.modify, board, "ann", function()
      error(problem)
    end)
    assert.equal(problem, raised)
    assert.same({ 1, "updated", 1, 1 }, { board:modify("ann", add_one) })
    raises({ "closed" }, board.modify, board, "ann", function(row)
      board:close()
      return add_one(row)
    end)
  end)

  if not kind.is_volatile then
    it("modify is busy when the row keeps changing past the timeout", function()
      local board, other = open_twice({ keep = "sum", timeout = 0.3 })
      local function outrun()
        return assert(other:submit("ann", 1)) and { score = -1 }
      end
      fails("busy", "", board:modify("ann", outrun))
      assert.is_true(other:score("ann") > 1)
    end)
  end

  for _, keep in ipairs({ "all", "best", "last", "first" }) do
    it("merging twice changes nothing, under keep " .. keep, function()
      local random = Random.new(3)
      for _, capacity in ipairs({ 4, 100 }) do
        local board = open_twice({ keep = keep, capacity = capacity })
        for _ = 1, 25 do
          local other = hiscore.new()
          for _ = 1, 6 do
            other:submit("p" .. random:integer(1, 8), random:integer(1, 9))
          end
          assert(board:merge(other))
          local merged = board:range()
          assert.equal(0, board:merge(other))
          assert.equal(0, board:merge(board))
          assert.same(merged, board:range())
        end
      end
    end)
  end

  it("a merge under keep first takes back at once the players whom it evicts", function()
    local board, other = fill(open_twice({ keep = "first", capacity = 3 }), THREE), hiscore.new()
    fill(other, { { "ann", 90 }, { "bob", 80 }, { "cy", 70 }, { "dee", 60 }, { "dee", 50 } })
    assert.equal(4, board:merge(other))
    assert.equal(0, board:merge(other))
    assert.same(other:range(1, 3), board:range())
  end)

  it("merge raises under keep sum, and is whole or absent", function()
    local totals, other = open_twice({ keep = "sum" }), fill(hiscore.new(), THREE)
    raises({ "sum" }, totals.merge, totals, other)
    local board = open_twice({ columns = { "name", { "score", min = 15 } } })
    helpers.invalid("score", board:merge(other))
    assert.equal(0, #board)
  end)

  if kind.holds_only_rows then
    it("tokens and seals raise, and point to SQLite", function()
      local board = open_twice({})
      raises({ "SQLite" }, board.submit_once, board, "token", "ann", 1)
      raises({ "SQLite" }, board.seal, board)
      raises({ "SQLite" }, board.is_sealed, board)
      raises({ "SQLite" }, new_board(), { remember = 60 })
      assert.equal(0, #board)
    end)
  else
    tokens_and_seals(open_twice)
  end
end
