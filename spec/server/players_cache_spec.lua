local Game = require "hiscore.game.game"
local files = require "spec.support.files"
local sqlite = require "hiscore.sqlite"

describe("the players of a game on SQLite", function()
  local folder, stores, game, other, id, token

  before_each(function()
    folder = files.scratch()
    stores =
      { assert(sqlite.open(folder .. "/game.db")), assert(sqlite.open(folder .. "/game.db")) }
    game, other = Game.start(stores[1], {}, print), Game.open(stores[2])
    id, token = game.players:register("Ann", 1)
    game.players:authenticate(token)
  end)
  after_each(function()
    stores[1]:close()
    stores[2]:close()
    files.remove(folder)
  end)

  it("are read once, whoever else registers or changes meanwhile", function()
    other.players:rename(other.players:register("Bob", 2), "Rob", false)
    game.players:register("Cy", 3)
    game.players.records:stamp()
    local read = spy.on(game.storage, "read")
    assert.equal("Ann", game.players:authenticate(token).name)
    assert.same({ [id] = "Ann" }, game.players:names_of { { player = id } })
    assert.spy(read).was_not_called()
  end)

  it("come into the cache many at a time", function()
    local ids = other.storage:atomically(function()
      local made = {}
      for i = 1, 600 do
        made[i] = other.players:register("Bot" .. i, 2)
      end
      return made
    end)
    local fresh = Game.open(stores[1])
    local read = spy.on(fresh.storage, "read")
    for i, bot in ipairs(ids) do
      assert.equal("Bot" .. i, fresh.players:get(bot).name)
    end
    assert.spy(read).was_called(4)
  end)

  it("follow several changes that come at once", function()
    local bob = other.players:register("Bob", 2)
    other.players:rename(id, "Anna", false)
    other.players:rename(bob, "Rob", false)
    assert.equal("Anna", game.players:get(id).name)
  end)

  it("do not change with what a caller was given", function()
    game.players:get(id).name = "Eve"
    game.players:names_of({ { player = id } })[id] = "Eve"
    assert.equal("Ann", game.players:get(id).name)
    assert.equal("Ann", game.players:names_of({ { player = id } })[id])
  end)

  it("are as a write left them for the next that shares its commit", function()
    local seen = require("spec.support.redis_trips").run {
      function()
        game.players:rename(id, "Anna", false)
      end,
      function()
        game.players:get(id)
        return game.storage:atomically(function()
          return game.players:get(id).name
        end, true)
      end,
    }
    assert.equal("Anna", seen[2][1])
  end)

  it("keep nothing of a transaction that is rolled back", function()
    local newcomer
    assert.has_error(function()
      game.storage:atomically(function()
        newcomer = game.players:register("Bob", 2)
        game.players:rename(id, "Anna", false)
        assert.equal(
          "Anna Bob",
          game.players:get(id).name .. " " .. game.players:get(newcomer).name
        )
        error("undone", 0)
      end)
    end, "undone")
    assert.equal("Ann", game.players:get(id).name)
    assert.is_nil(game.players:get(newcomer))
  end)
end)
