-- A view's life beside its board's, and the groups' indexes. What a view answers is checked against
-- the model, on every kind of board.
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")

local names, raises = helpers.names, helpers.raises
local verify = hiscore._internal.specs.verify

local function guilds(rows, keep)
  local options = { columns = { "name", "score", { "guild", type = "string" } } }
  options.groups, options.keep, options.ties = { "guild" }, keep or "last", "dense"
  local board = hiscore.new(options)
  for number = 1, rows do
    assert(board:submit({ name = "p" .. number, score = number, guild = "g" .. number % 2 }))
  end
  return board, options
end

local function on_collection(finalizer)
  local newproxy = rawget(_G, "newproxy")
  if newproxy then
    getmetatable(newproxy(true)).__gc = finalizer
  else
    setmetatable({}, { __gc = finalizer })
  end
end

describe("a group's view", function()
  it("follows its group as that comes, goes and comes again", function()
    local board = guilds(0)
    local view = board:group("guild", "")
    for _, empty in ipairs({ board.clear, board.remove_at }) do
      assert.equal(0, #view)
      assert.is_nil(view:rank("ann"))
      assert.same({}, board:groups("guild"))
      assert(board:submit({ name = "ann", score = 1, guild = "" }))
      assert.equal(1, view:rank("ann"))
      assert(empty(board, 1))
    end
  end)

  it("cannot close its board, and is no board's self", function()
    local board = guilds(3)
    local view = board:group("guild", "g1")
    raises({ "close", "on its board" }, view.close, view)
    raises({ "self" }, board.clear, view)
    raises({ "self" }, board.close, view)
    raises({ "self" }, view.top, board)
    assert.equal("p3 p1", names(view:top()))
  end)

  it("says that its board is closed, in every call and in a loop", function()
    local board = guilds(3)
    local view = board:group("guild", "g1")
    local step = view:each()
    assert.equal("p3", (select(2, step())))
    board:close()
    raises({ "closed" }, step)
    for _, method in ipairs({ "count", "options", "refresh", "is_sealed", "format" }) do
      raises({ "closed" }, view[method], view)
    end
    assert.matches("^hiscore%.group %(closed, ", tostring(view))
  end)

  it("keeps its board alive, even through a loop, and no longer", function()
    local weak = setmetatable({}, { __mode = "k" })
    local function start_loop()
      local board = guilds(3)
      weak[board] = true
      return board:group("guild", "g1"):each()
    end
    local held = { start_loop() }
    collectgarbage()
    collectgarbage()
    assert.equal("p3", (select(2, held[1]())))
    held[1] = nil
    for _ = 1, 3 do
      collectgarbage()
    end
    assert.is_nil(next(weak))
  end)

  it("raises in a finalizer that runs after its board's", function()
    local results
    local function drop()
      local view
      on_collection(function()
        results = { pcall(view.top, view) }
      end)
      view = guilds(3):group("guild", "g1")
    end
    drop()
    collectgarbage()
    collectgarbage()
    assert.is_false(results[1])
    assert.matches("closed", results[2])
  end)

  it("finishes a loop whose group goes away under it", function()
    local board, seen = guilds(300), 0
    for _ in board:group("guild", "g1"):each() do
      seen = seen + 1
      for number = 1, seen == 2 and 300 or 0, 2 do
        assert(board:remove("p" .. number))
      end
    end
    assert.equal(150, seen)
    assert.same({ { value = "g0", count = 150 } }, board:groups("guild"))
    verify(board)
  end)
end)

describe("the groups of a board", function()
  it("find a player's best row in each, when all rows are kept", function()
    local board = guilds(0, "all")
    for score = 1, 200 do
      assert(board:submit({ name = "ann", score = score, guild = "g" .. score % 100 }))
    end
    local view = board:group("guild", "g7")
    assert.equal(107, view:score("ann"))
    assert(board:update_at(94, { guild = "g8" }))
    assert.equal(7, view:score("ann"))
    verify(board)
  end)

  it("are as they were after a write that fails", function()
    local board, rows = guilds(200), {}
    local before = board:groups("guild")
    for number = 1, 400 do
      rows[number] = { name = "p" .. number, score = -number, guild = "new" .. number % 150 }
    end
    rows[#rows].score = 0 / 0
    helpers.invalid("score", board:submit_all(rows))
    assert.same(before, board:groups("guild"))
    verify(board)
  end)

  it("are built when a text is read, however short", function()
    for _, rows in ipairs({ 1, 16, 17, 300 }) do
      local board, options = guilds(rows)
      local read = assert(hiscore.parse(board:serialize(), options))
      assert.same(board:group("guild", "g1"):range(), read:group("guild", "g1"):range())
      verify(read)
    end
  end)
end)
