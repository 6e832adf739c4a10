-- What a store does with `create`, `starters`, `alter`, `erase` and `copy`.
local assert = require("luassert")
local busted = require("busted")
local helpers = require("spec.support.helpers")

local it = busted.it
local fails, fill, names, raises = helpers.fails, helpers.fill, helpers.names, helpers.raises

local THREE = { { "ann", 30 }, { "bob", 20 }, { "cy", 10 } }
local BOUNDED = { keep = "best", columns = { "name", { "score", max = 50 } } }
local RICH = {
  keep = "best",
  remember = 3600,
  groups = { "guild" },
  columns = {
    "name",
    { "score", decimals = 1 },
    { "guild", type = "string" },
    { "at", type = "time", default = "now" },
  },
}

return function(kind)
  local connect, store
  busted.before_each(function()
    connect = kind.new_store()
    store = assert(connect())
  end)
  local function open(name, options)
    return assert(assert(connect()):board(name, options))
  end

  it("opens only what is there when `create` is false", function()
    fails("not_found", "easy", store:board("easy", { create = false }))
    assert.same({}, store:names())
    fill(open("easy"), THREE)
    local board = open("easy", { create = false })
    assert.equal("ann bob cy", names(board:range()))
    assert.is_nil(board:options().create)
  end)

  it("gives `starters` to a new board alone", function()
    local options = { starters = { { name = "cpu", score = 5 } } }
    assert.is_nil(open("easy", options):options().starters)
    assert.equal("cpu", names(open("easy"):range()))
    assert(open("easy", options):clear())
    assert.equal(0, #open("easy", options))
  end)

  it("raises for a bad starter, at the game's line, whether or not the board is there", function()
    local options = { keep = "all", starters = { { name = "", score = 5 } } }
    local function try()
      assert(store:board("easy", options))
    end
    raises({ "store.lua", "starters", "row 1" }, try)
    assert.same({}, store:names())
    open("easy")
    raises({ "store.lua", "starters", "row 1" }, try)
  end)

  if kind.holds_only_rows then
    return it("raises for alter, erase and copy, and points to SQLite", function()
      raises({ "SQLite" }, store.alter, store, "easy", {})
      raises({ "SQLite" }, store.erase, store, "ann")
      raises({ "SQLite" }, store.copy, store, assert(kind.new_store()()))
    end)
  end

  it("takes an option that is left out from the stored ones", function()
    local columns = { "name", { "laps", max = 9 }, { "car", type = "string" } }
    local all = { columns = columns, order = { "laps asc" }, groups = { "car" }, capacity = 3 }
    all = helpers.merged(all, { keep = "best", ties = "dense", name_length = 5, remember = 60 })
    local stored = open("easy", all):options()
    for option, value in pairs(all) do
      assert.same(stored, open("easy", { [option] = value }):options(), option)
      assert.same(stored, open("easy"):options(), option)
    end
    fails("schema", "keep", store:board("easy", { keep = "sum" }))
    fails("schema", "order", store:board("easy", { order = { "time" } }))
    raises({ "store.lua", "columns" }, function()
      assert(store:board("easy", { columns = 3 }))
    end)
  end)

  it("lifts a capacity only for math.huge", function()
    local game = fill(open("easy", { keep = "best", capacity = 3 }), THREE)
    assert.equal("missed", select(2, open("easy", { keep = "best" }):submit("dee", 1)))
    assert(store:alter("easy", { remember = 60 }))
    assert.equal(3, game:options().capacity)
    assert.equal(4, (open("easy", { capacity = math.huge }):submit("dee", 1)))
    assert.is_nil(open("easy", { keep = "best", capacity = 3 }):options().capacity)
  end)

  it("gives the first options to a board that was made without any", function()
    local starters = { { name = "cpu", score = 5 } }
    for number, options in ipairs({
      { keep = "sum" },
      { keep = "all" },
      { capacity = 3, starters = starters },
      { id = false, order = { "time asc" } },
      { columns = { "score", "name" }, keep = "best" },
      RICH,
    }) do
      local early = open("early" .. number)
      local board, plain = open("early" .. number, options), open("plain" .. number, options)
      assert.same(plain:options(), board:options())
      assert.same(plain:range(), board:range())
      fails("schema", "keep", store:board("early" .. number, { keep = "last" }))
      local rank, _, code = early:submit("ann", 1)
      assert.is_true(code == "schema" or rank == board:rank("ann"), code)
      assert.equal(#plain + (rank and 1 or 0), #board)
    end
  end)

  it("keeps the default options of a board that has been written to", function()
    assert(fill(open("cleared"), THREE):clear() and open("sealed"):seal())
    fill(open("filled"), THREE)
    for _, name in ipairs({ "cleared", "sealed", "filled" }) do
      fails("schema", "keep", store:board(name, { keep = "sum" }))
      assert.equal("all", open(name, { ties = open(name):options().ties }):options().keep)
    end
    assert.equal(3, #open("filled"))
  end)

  it("keeps tokens and seals to their board, until it is dropped", function()
    local easy, hard = open("easy"), open("hard")
    assert(easy:submit_once("token", "ann", 1) and easy:seal())
    assert.equal("added", select(2, hard:submit_once("token", "ann", 1)))
    assert.is_true(open("easy"):is_sealed())
    assert(store:drop("easy"))
    fails("not_found", "", easy:submit_once("token", "ann", 1))
    fails("not_found", "", easy:seal(false))
    assert.equal("added", select(2, open("easy"):submit_once("token", "ann", 1)))
  end)

  it("fails a modify whose `change` drops the board", function()
    local function drop()
      return assert(store:drop("easy")) and { score = 1 }
    end
    fails("not_found", "", fill(open("easy"), THREE):modify("ann", drop))
    assert.same({}, store:names())
  end)

  it("keeps a newer game's columns and groups through an older game's writes", function()
    local old = open("easy", { keep = "best" })
    assert(old:submit("bob", 1))
    local columns = { "name", "score", RICH.columns[3], RICH.columns[4] }
    local new = open("easy", { keep = "best", columns = columns, groups = { "guild" } })
    assert.is_nil(new:get("bob").at)
    assert(new:submit({ name = "ann", score = 1, guild = "red" }))
    assert(old:modify("ann", function()
      return { score = 7 }
    end))
    assert.equal(7, new:group("guild", "red"):score("ann"))
    assert.equal(1, old:remove("ann"))
    assert.same({}, new:groups("guild"))
  end)

  it("refuses a change of decimals or groups, and takes `remember` or `groups` alone", function()
    local board = open("easy", RICH)
    local columns = helpers.merged(RICH.columns, { [2] = { "score", decimals = 2 } })
    fails("schema", "decimals", store:board("easy", helpers.merged(RICH, { columns = columns })))
    fails("schema", "guild", store:board("easy", helpers.merged(RICH, { groups = {} })))
    for _, alone in ipairs({ { remember = 3600 }, { groups = { "guild" } }, { create = false } }) do
      assert.same(board:options(), open("easy", alone):options())
    end
  end)

  it("gives an open board's options as they were last altered", function()
    local running = open("easy", BOUNDED)
    assert(store:alter("easy", { remember = 60, columns = { { "score", max = 25 } } }))
    local options = running:options()
    assert.same({ 25, 60 }, { options.columns[2].max, options.remember })
    assert(store:drop("easy"))
    assert.equal(25, running:options().columns[2].max)
  end)

  it("alters bounds and labels for games that run and games that start later", function()
    local running = fill(open("easy", BOUNDED), THREE)
    assert.is_true(store:alter("easy", { columns = { { "score", max = 25, label = "Points" } } }))
    for _, board in ipairs({ running, open("easy", BOUNDED), open("easy") }) do
      helpers.invalid("score", board:submit("dee", 26))
      assert.equal("ann bob cy", names(board:range()))
      assert.matches("Points", board:format())
    end
    assert(store:alter("easy", { remember = 60, columns = { { "score", max = math.huge } } }))
    assert.equal(1, (running:submit("dee", 1000)))
    assert.equal(60, open("easy"):options().remember)
    assert.equal("Points", open("easy"):options().columns[2].label)
  end)

  it("opens for a game whose starters are past the altered bounds", function()
    local options = helpers.merged(BOUNDED, { starters = { { name = "cpu", score = 40 } } })
    open("easy", options)
    assert(store:alter("easy", { columns = { { "score", max = 25 } } }))
    assert.equal(40, open("easy", options):score("cpu"))
  end)

  it("alters nothing else", function()
    local before = open("easy", BOUNDED):options()
    fails("not_found", "hard", store:alter("hard", { remember = 60 }))
    fails("schema", "keep", store:alter("easy", { keep = "last", remember = 60 }))
    fails("schema", "level", store:alter("easy", { columns = { { "level", max = 1 } } }))
    raises({ "min" }, store.alter, store, "easy", { columns = { { "score", min = 60 } } })
    assert.same(before, open("easy"):options())
  end)

  it("points to `alter` only where that settles the clash", function()
    fill(open("easy", BOUNDED), THREE)
    local function opened_with(score)
      return store:board("easy", { keep = "best", columns = { "name", score } })
    end
    fails("schema", "store:alter", opened_with({ "score", max = 60 }))
    fails("schema", "store:alter", opened_with({ "score", max = 50, label = "Points" }))
    fails("schema", "default", opened_with({ "score", max = 60, default = 1 }))
    fails("schema", "only add columns", opened_with({ "score", max = 60, default = 1 }))
  end)

  it("refuses to erase an id that no board could hold", function()
    for _, id in ipairs({ "", " ", "a\n\1b", "\255", ("x"):rep(256), 1.5, 0 / 0, 2 ^ 60 }) do
      helpers.invalid("id", store:erase(id))
    end
    raises({ "id must be" }, store.erase, store, true)
  end)

  it("erases the rows that `remove` would, however the id is spelled", function()
    local named = fill(open("named"), { { "7", 1 }, { "ann", 1 } })
    local numbered = open("numbered", { columns = { { "name", type = "integer" }, "score" } })
    raises({ "must be a string" }, named.remove, named, 7)
    assert(numbered:submit(7, 1))
    assert.same({ 1, 0, 2 }, { store:erase(7), #numbered, #named })
    assert(numbered:submit(7, 1))
    assert.same({ 2, 1, 0, 0 }, { store:erase("7"), store:erase(" ann "), #numbered, #named })
  end)

  it("erases a player from every board that can hold the id", function()
    local all = fill(open("all"), { { "annie", 1 }, { "annie", 2 }, { "bob", 3 } })
    local sealed = fill(open("sealed", RICH), { { name = "annie", score = 1, guild = "red" } })
    local short = fill(open("short", { name_length = 3 }), { { "ann", 1 } })
    local numbered = open("numbered", { columns = { { "name", type = "integer" }, "score" } })
    local nameless = fill(open("nameless", { id = false }), { { 5 } })
    assert(sealed:seal() and numbered:submit(7, 1))
    assert.equal(3, store:erase("annie"))
    assert.equal(0, store:erase("annie"))
    assert.same({ 1, 0, 1, 1, 1 }, { #all, #sealed, #short, #numbered, #nameless })
    assert.same({}, sealed:groups("guild"))
    assert.is_true(sealed:is_sealed())
    assert.equal(1, store:erase(7))
  end)

  it("copies options, rows as stored, ties, seals and tokens into an empty store", function()
    local rich, rows = open("rich", RICH), {}
    for index = 1, 1200 do
      rows[index] = { name = "p" .. index * 7 % 1201, score = index % 3, guild = "g" .. index % 2 }
    end
    assert(rich:submit_all(rows) and rich:submit_once("a\0token", "ann", 1) and rich:seal())
    fill(open("altered", BOUNDED), THREE)
    assert(store:alter("altered", { columns = { { "score", max = 25 } } }))
    open("empty")
    local target, steps = assert(kind.new_store()()), 0
    assert(store:copy(target, function()
      steps = steps + 1
    end))
    assert.is_true(steps > 0)
    assert.same(store:names(), target:names())
    for _, name in ipairs(store:names()) do
      local board, copy = open(name), assert(target:board(name))
      assert.same(board:options(), copy:options())
      assert.equal(board:serialize(), copy:serialize())
      assert.equal(board:is_sealed(), copy:is_sealed())
    end
    assert(target:board("altered", BOUNDED))
    local copy = assert(target:board("rich"))
    assert.same(rich:group("guild", "g1"):top(), copy:group("guild", "g1"):top())
    assert.equal("duplicate", select(2, copy:submit_once("a\0token", "ann", 2)))
    assert(rich:seal(false) and copy:seal(false))
    assert.same({ rich:submit("late", 1) }, { copy:submit("late", 1) })
    helpers.invalid("empty", store:copy(target))
  end)

  it("leaves nothing that looks whole when a copy is cut short", function()
    fill(open("easy"), THREE)
    fill(open("hard"), THREE)
    local connect_target = kind.new_store()
    raises({ "cut short" }, store.copy, store, assert(connect_target()), function()
      error("cut short")
    end)
    local target = connect_target()
    assert.is_nil(target and target:board("easy", { create = false }) or nil)
  end)
end
