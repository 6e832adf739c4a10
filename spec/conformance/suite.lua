-- What every board and store does. Call it inside a `describe`, with a description of one kind:
--
--   new_store()        Makes an empty place, and returns a function that connects to it, giving
--                      another store each time. Absent if the kind has no stores.
--   new_board()        Likewise for one board: returns a function of its options that opens it.
--                      By default, a board in a new store.
--   is_volatile        A board cannot be opened a second time.
--   needs_refresh      Reads do not catch up with other writers by themselves.
--   holds_only_rows    It raises for tokens, seals, `alter`, `erase` and `copy`.
--   remembers_options  The store keeps each board's options.
--   verify(board)      Checks a board's structure. By default, that of a board held in memory.
--   model_steps        How long each run against the model is; 150 by default.
local assert = require("luassert")
local busted = require("busted")
local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local model_check = require("spec.support.model_check")

local describe, it = busted.describe, busted.it
local fails, fill, names, raises = helpers.fails, helpers.fill, helpers.names, helpers.raises

local THREE = { { "ann", 30 }, { "bob", 20 }, { "cy", 10 } }
local EVERY_TYPE = {
  "name",
  "score",
  { "time", type = "duration" },
  { "coins", type = "integer", min = "-9223372036854775807", default = 3 },
  { "note", type = "string", label = "Last words" },
}
local AWKWARD_ROWS = {
  { name = "Zoë", score = 2 ^ 53, time = 66.03, coins = "9223372036854775807", note = "" },
  { name = "Smith, J", score = 0.1, coins = -7, note = "two\nlines\r\n" },
  { name = '"; --', score = 1e-300, note = ' tab\there "' },
  { name = "123", score = -1e300, note = "=1+1" },
}
local AWKWARD_NAMES = {
  "easy",
  "Easy",
  "red/blue",
  "CON",
  "..",
  "a b",
  "a:b",
  "{a}*?[",
  "%45asy",
  "'; DROP TABLE boards; --",
  '"',
  "1",
  "01",
  "caf\195\169",
  "cafe\204\129",
  ("x"):rep(255),
}

local function model(kind, new_board)
  local seed = 0
  for _, shape in ipairs(model_check.shapes) do
    for _, keep in ipairs({ "all", "best", "last", "sum", "first" }) do
      for _, capacity in ipairs({ false, 8 }) do
        if model_check.allows(shape, keep, capacity) then
          seed = seed + 1
          local settings = {
            shape = shape,
            keep = keep,
            ties = ({ "ordinal", "competition", "dense" })[seed % 3 + 1],
            capacity = capacity or nil,
            has_tokens = not kind.holds_only_rows,
            players = 25,
            seed = seed,
            steps = kind.model_steps or 150,
          }
          it(("%s, keep %s, capacity %s"):format(shape, keep, capacity or 0), function()
            local open, follower
            function settings.make_board(options)
              open = new_board()
              local board = assert(open(options))
              follower = not kind.is_volatile and assert(open(options))
              return board
            end
            function settings.verify(board)
              if follower then
                local rows, reopened = board:range(), assert(open(board:options()))
                follower:refresh()
                assert.same(rows, follower:range())
                assert.same(rows, reopened:range())
                reopened:close()
              end
              return (kind.verify or hiscore._internal.specs.verify)(board)
            end
            model_check.run(settings)
          end)
        end
      end
    end
  end
end

local function text(make_board)
  it("writes the text that a board in memory does", function()
    local options = { columns = EVERY_TYPE, format = "csv" }
    local board = fill(make_board(options), AWKWARD_ROWS)
    local twin = fill(hiscore.new(options), AWKWARD_ROWS)
    assert.equal(twin:serialize(), board:serialize())
    assert.equal(twin:serialize({ format = "tsv" }), board:serialize({ format = "tsv" }))
    assert.equal(twin:format(), board:format())
    assert.equal(twin:format({ first = 2, last = 3 }), board:format({ first = 2, last = 3 }))
  end)

  it("saves a file that loads as the same rows", function()
    local folder = files.scratch()
    local board = fill(make_board({ columns = EVERY_TYPE }), AWKWARD_ROWS)
    local saved = board:save(folder .. "/copy.csv")
    local copy = hiscore.load(folder .. "/copy.csv", { columns = EVERY_TYPE })
    files.remove(folder)
    assert.is_true(saved)
    assert.same(board:range(), copy:range())
  end)

  it("gives a copy of its options, with the defaults", function()
    local given = { columns = EVERY_TYPE, keep = "best", capacity = 5, name_length = 9 }
    local board, expected = make_board(given), hiscore.new(given):options()
    board:options().columns[1] = nil
    for option in ("columns order id keep ties capacity name_length"):gmatch("%S+") do
      assert.same(expected[option], board:options()[option], option)
    end
  end)
end

local function lifetime(make_board)
  it("is a userdata with a length", function()
    local board = fill(make_board({}), THREE)
    assert.equal("userdata", type(board))
    assert.equal(3, #board)
    assert.is_false(board:refresh())
  end)

  it("blames a wrong argument on the line that passed it", function()
    local board = fill(make_board({}), THREE)
    for call, place in pairs({
      ["top('x')"] = 1,
      ["rank({})"] = 1,
      ["page(1, 0)"] = 2,
      ["between(1, {})"] = 2,
      ["submit('dee', 'x')"] = 2,
      ["submit_all({ 1 })"] = 1,
      ["update('ann', { age = 1 })"] = 2,
      ["serialize({ format = 1 })"] = 1,
      ["save(5)"] = 1,
      ["save('never written', { colour = 1 })"] = 2,
    }) do
      local game = assert((loadstring or load)("local board = ...; board:" .. call, "=game"))
      local expected = ("game:1: bad argument #%d to '%s'"):format(place, call:match("[%a_]+"))
      raises({ expected }, game, board)
    end
  end)

  it("closes twice, and then raises on any use", function()
    local board = fill(make_board({}), THREE)
    board:close()
    board:close()
    for _, method in ipairs({ "count", "top", "clear", "serialize", "format", "refresh" }) do
      raises({ "closed" }, board[method], board)
    end
    raises({ "closed" }, board.submit, board, "dee", 1)
  end)

  if _VERSION >= "Lua 5.4" then
    it("closes at the end of a <close> variable's scope", function()
      local board = make_board({})
      assert(load("local board <close> = ..."))(board)
      raises({ "closed" }, board.count, board)
    end)
  end
end

local function sharing(kind, new_board)
  it("keeps every value exactly, without being closed", function()
    local open, options = new_board(), { columns = EVERY_TYPE }
    fill(assert(open(options)), AWKWARD_ROWS)
    assert.same(fill(hiscore.new(options), AWKWARD_ROWS):range(), assert(open(options)):range())
  end)

  it("catches up before each write, and keeps ties in order", function()
    local open = new_board()
    local one, two = assert(open({ keep = "sum" })), assert(open({ keep = "sum" }))
    assert.same({ 1, "added", nil, 1 }, { one:submit("bob", 5) })
    assert.same({ 2, "added", nil, 2 }, { two:submit("ann", 5) })
    assert.same({ 1, "updated", 2, 1 }, { one:submit("ann", 2) })
    assert.same({ 2, "updated", 2, 2 }, { two:submit("bob", 2) })
    assert.equal("ann bob", names(assert(open({ keep = "sum" })):range()))
  end)

  it("shows each kind of write to another reader", function()
    local open = new_board()
    local writer, reader = assert(open({ capacity = 3 })), assert(open({ capacity = 3 }))
    local function shows(expected, result)
      assert(result)
      assert.is_true(not kind.needs_refresh or reader:refresh())
      assert.equal(expected, names(reader:range()))
      assert.is_false(reader:refresh())
    end
    shows("ann bob cy", fill(writer, THREE))
    shows("ann dee bob", writer:submit("dee", 25))
    shows("eve ann dee", writer:update("bob", { name = "eve", score = 40 }))
    shows("eve dee", writer:remove("ann"))
    shows("", writer:clear())
    shows("fay", writer:submit_all({ { name = "fay", score = 1 } }))
  end)
end

local function stores(kind)
  local connect, store
  busted.before_each(function()
    connect = kind.new_store()
    store = assert(connect())
  end)

  it("keeps boards of any name apart, lists them in order, and drops them", function()
    assert.same({}, store:names())
    local sorted = {}
    for index, name in ipairs(AWKWARD_NAMES) do
      assert(assert(store:board(name)):submit(name, index))
      sorted[index] = name
    end
    table.sort(sorted)
    local other = assert(connect())
    assert.same(sorted, other:names())
    for _, name in ipairs(AWKWARD_NAMES) do
      assert.equal(name, names(assert(other:board(name)):range()))
      assert.is_true(other:drop(name))
      assert.is_false(other:drop(name))
    end
    assert.same({}, store:names())
  end)

  it("lists a board that has no rows, under its trimmed name", function()
    assert(store:board(" easy\n"))
    assert.same({ "easy" }, store:names())
  end)

  it("refuses bad names and options, and creates nothing", function()
    for _, name in ipairs({ "", " ", "a\0b", "a\tb", "\255", ("x"):rep(256) }) do
      helpers.invalid("name", store:board(name))
      helpers.invalid("name", store:drop(name))
    end
    raises({ "name", "number" }, store.board, store, 1)
    raises({ "name", "nil" }, store.drop, store)
    raises({ "capasity" }, store.board, store, "easy", { capasity = 1 })
    raises({ "colon" }, store.board, "easy")
    assert.same({}, store:names())
  end)

  it("fails writes to a dropped board, whose name starts afresh", function()
    local board = fill(assert(store:board("easy")), THREE)
    assert.is_true(assert(connect()):drop("easy"))
    fails("not_found", "", board:submit("dee", 2))
    fails("not_found", "", board:submit_all({ { name = "dee", score = 2 } }))
    fails("not_found", "", board:update("ann", { score = 2 }))
    fails("not_found", "", board:remove("ann"))
    fails("not_found", "", board:clear())
    assert.same({}, store:names())
    assert.equal(0, #assert(store:board("easy", { order = { "time asc" } })))
  end)

  it("closes twice, then raises on any use, and has lost nothing", function()
    fill(assert(store:board("easy")), THREE)
    assert.is_true(store:close())
    assert.is_true(store:close())
    for _, method in ipairs({ "board", "names", "drop" }) do
      raises({ "closed" }, store[method], store, "easy")
    end
    assert.equal("ann bob cy", names(assert(assert(connect()):board("easy")):range()))
  end)
end

local function remembered_options(kind)
  local OLD = { keep = "best", capacity = 3 }
  local NEW = {
    keep = "best",
    capacity = 5,
    columns = { "name", { "level", default = 1 }, "score", { "note", type = "string" } },
  }
  local connect
  busted.before_each(function()
    connect = kind.new_store()
  end)
  local function open(options)
    return assert(connect()):board("easy", options)
  end

  it("serve a board that is opened by name alone", function()
    local options = { columns = EVERY_TYPE, order = { "score asc" }, ties = "dense", capacity = 9 }
    local board = fill(assert(open(options)), AWKWARD_ROWS)
    assert.same(board:options(), assert(open()):options())
    assert.same(board:range(), assert(open()):range())
  end)

  it("take an added column and a raised capacity", function()
    fill(assert(open(OLD)), THREE)
    local board = assert(open(NEW))
    assert.same({ name = "ann", score = 30, level = 1, rank = 1, position = 1 }, board:at(1))
    assert.equal(4, (board:submit({ name = "dee", score = 1, level = 7 })))
    assert.same(board:range(), assert(open()):range())
    assert.equal(5, assert(open()):options().capacity)
  end)

  for _, started in ipairs({ "before", "after" }) do
    it("keep an older game, started " .. started .. " an update, from erasing it", function()
      local old = fill(assert(open(OLD)), THREE)
      local new = assert(open(NEW))
      assert(new:update("bob", { level = 7, note = 'a\t"b"' }))
      assert(new:submit({ name = "dee", score = 5, level = 8, note = "" }))
      old = started == "before" and old or assert(open(OLD))
      assert.same({ name = "bob", score = 20, rank = 2, position = 2 }, old:get("bob"))
      assert.equal(1, (old:submit("bob", 40)))
      assert.equal(4, old:update("dee", { name = "di" }))
      assert.equal(2, (old:submit("eve", 35)))
      for _, board in ipairs({ new, (assert(open())) }) do
        assert.equal("bob eve ann cy di", names(board:range()))
        assert.equal("7 1 1 1 8", helpers.column(board:range(), "level"))
        assert.equal('a\t"b" nil nil nil ', helpers.column(board:range(), "note"))
      end
    end)
  end

  it("refuse any other change, by name, and stay as they were", function()
    local board = fill(assert(open(OLD)), THREE)
    for _, change in ipairs({
      { "keep", "last" },
      { "ties", "dense" },
      { "capacity", 2 },
      { "name_length", 3 },
      { "id", "player" },
      { "order", { "score asc" } },
      { "order", { "score", "time" } },
      { "columns", { "name", { "score", type = "integer" } }, "score" },
      { "columns", { "name", { "score", min = 0 } }, "score" },
    }) do
      local options = { keep = OLD.keep, capacity = OLD.capacity }
      options[change[1]] = change[2]
      fails("schema", change[3] or change[1], open(options))
    end
    assert.same(board:options(), assert(open()):options())
    assert.equal("ann bob cy", names(assert(open()):range()))
  end)
end

return function(kind)
  local new_board = kind.new_board
    or function()
      local connect = kind.new_store()
      return function(options)
        return assert(connect()):board("board", options)
      end
    end
  local function make_board(options)
    return (assert(new_board()(options)))
  end
  local function group(title, specs, subject)
    describe(title, function()
      specs(subject, new_board)
    end)
  end

  group("reads:", require("spec.conformance.reads"), make_board)
  group("writes:", require("spec.conformance.writes"), make_board)
  group("changes:", require("spec.conformance.changes"), kind)
  group("groups and columns:", require("spec.conformance.groups"), make_board)
  describe("each", function()
    require("spec.conformance.each")(function(options)
      local open = new_board()
      local board = assert(open(options))
      return board, kind.is_volatile and board or assert(open(options))
    end)
  end)
  group("it agrees with the model:", model, kind)
  group("as text, a board", text, make_board)
  group("a board", lifetime, make_board)
  if not kind.is_volatile then
    describe("a board", function()
      require("spec.support.mistakes")(make_board, kind)
    end)
    group("a board opened twice", sharing, kind)
  end
  if kind.new_store then
    group("a store", stores, kind)
    group("a store", require("spec.conformance.store"), kind)
  end
  if kind.remembers_options then
    group("remembered options", remembered_options, kind)
  end
end
