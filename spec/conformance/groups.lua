-- What groups, decimals and time columns promise beyond what the model can say.
local assert = require("luassert")
local busted = require("busted")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")

local it = busted.it
local fill, names, raises = helpers.fill, helpers.names, helpers.raises

local COLUMNS = { "name", "score", { "guild", type = "string" } }
local GUILDS = { keep = "best", columns = COLUMNS, groups = { "guild" } }
local ROWS = {
  { name = "ann", score = 30, guild = "red" },
  { name = "bob", score = 20, guild = "Red" },
  { name = "cy", score = 10, guild = "red" },
  { name = "dee", score = 5 },
}

return function(make_board)
  it("a view is written out as a board of its rows would be", function()
    local view = fill(make_board(GUILDS), ROWS):group("guild", "red")
    local twin = fill(hiscore.new(GUILDS), { ROWS[1], ROWS[3] })
    assert.equal(twin:format(), view:format())
    assert.equal(twin:serialize({ format = "csv" }), view:serialize({ format = "csv" }))
    assert.same({ "guild" }, view:options().groups)
    assert.is_false(view:refresh())
  end)

  it("values that differ in any byte are different groups", function()
    local board = make_board(GUILDS)
    local values = { "a", "A", "a:b", "a b", "{a}", "1", "01", "é", ("x"):rep(99), ("x"):rep(100) }
    for index, value in ipairs(values) do
      assert(board:submit({ name = "p" .. index, score = 1, guild = value }))
    end
    for index, value in ipairs(values) do
      assert.equal("p" .. index, names(board:group("guild", value):range()))
    end
    assert.same(helpers.board_of(GUILDS, board:range()):groups("guild"), board:groups("guild"))
  end)

  it("a view refuses writes and groups of its own, and ends with its board", function()
    local board = fill(make_board(GUILDS), ROWS)
    local view = board:group("guild", "red")
    for method, arguments in pairs({
      submit = { "eve", 1 },
      submit_all = { {} },
      submit_once = { "token", "eve", 1 },
      modify = { "ann", print },
      merge = { hiscore.new() },
      update = { "ann", {} },
      update_at = { 1, {} },
      remove = { "ann" },
      remove_at = { 1 },
      remove_range = { 1 },
      clear = {},
      seal = {},
      group = { "guild", "red" },
      groups = { "guild" },
    }) do
      raises({ "group" }, view[method], view, arguments[1], arguments[2], arguments[3])
    end
    assert.equal("ann bob cy dee", names(board:range()))
    raises({ "score" }, board.group, board, "score", 1)
    board:close()
    raises({ "closed" }, view.top, view)
  end)

  it("a view outlives every other reference to its board", function()
    local view = fill(make_board(GUILDS), ROWS):group("guild", "red")
    collectgarbage()
    assert.equal("ann cy", names(view:range()))
  end)

  it("decimals round the shortest spelling, before bounds and after each sum", function()
    local columns = { "name", { "score", decimals = 2, max = 3 } }
    local board = make_board({ columns = columns, keep = "sum", ties = "dense" })
    fill(board, { { "ann", 0.1 }, { "ann", 0.2 }, { "bob", 0.3 } })
    assert.equal(board:rank("ann"), board:rank("bob"))
    local rounded = { [1.005] = 1.01, [-2.675] = -2.68, [3.004] = 3, [-1e300] = -1e300 }
    for given, held in pairs(rounded) do
      assert(board:submit("cy", given))
      assert.equal(held, board:score("cy"))
      assert(board:remove("cy"))
    end
    helpers.invalid("score", board:submit("cy", 3.005))
    assert.matches("0%.30\n", board:format() .. "\n")
  end)

  it("a time is whole seconds, and is written in UTC", function()
    local board = make_board({ columns = { "name", "score", { "at", type = "time" } } })
    assert(board:submit({ name = "ann", score = 1, at = 1774976400 }))
    helpers.invalid("at", board:submit({ name = "bob", score = 1, at = 1.5 }))
    assert.equal(1774976400, board:get("ann").at)
    assert.matches("2026-03-31T17:00:00Z", board:serialize(), 1, true)
    assert.matches("2026%-03%-31 17:00\n", board:format() .. "\n")
  end)

  for _, keep in ipairs({ "last", "sum" }) do
    it('"now" stamps a submit and a modify, but no update, under keep ' .. keep, function()
      local columns = { "name", "score", { "at", type = "time", default = "now" } }
      local board, start = make_board({ columns = columns, keep = keep }), os.time()
      local function was_stamped()
        local at = board:get("ann").at
        assert(board:update("ann", { at = 7 }))
        return start <= at and at <= os.time()
      end
      assert.is_true(board:submit("ann", 1) and was_stamped())
      assert.is_true(board:submit("ann", 2) and was_stamped())
      assert.is_false(board:update("ann", { score = 9 }) and was_stamped())
      assert(board:modify("ann", function()
        return { score = 10 }
      end))
      assert.is_true(was_stamped())
    end)
  end
end
