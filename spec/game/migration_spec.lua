local Game = require "hiscore.game.game"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local moderation = require "hiscore.game.moderation"

local FOLDER = "spec/frozen/0.2.0/"
local KILLS =
  { kills = { keep = "sum", every = { "day" }, grace = math.huge, remember = math.huge } }

require "spec.support.game_stores"("a game that 0.2.0 served", function(scene)
  local expected

  local function load()
    scene.wipe()
    scene.load_frozen(FOLDER .. "game.db", FOLDER .. "redis.data")
  end

  before_each(function()
    expected = dkjson.decode(
      files.read(FOLDER .. (scene.is_redis and "redis" or "sqlite") .. "_expected.json")
    )
    load()
  end)

  local function assert_whole(game)
    for path, listing in pairs(expected.listings) do
      local rows = {}
      for i, row in ipairs(listing.rows) do
        rows[i] = ("%s %s"):format(row.name, row.values.score or row.values.time)
      end
      if not path:find("group") then
        local found = scene.rows(game, path:match("^%l+"), path:match("period=(.*)"))
        assert.equal(table.concat(rows, ", "), found, path)
      end
    end
    assert.equal("banned", game.players:authenticate(expected.players.Cheat.token).state)
    assert.equal(5, select(2, game.players:search("", 2)))
  end

  it("is read whole, and left as it is", function()
    local function stored()
      return scene.redis and scene.redis.command("ZRANGE", "hiscore:board:_players", "0", "-1")
        or files.read(scene.path)
    end
    local before, store = stored(), scene.store { read_only = true }
    assert_whole(Game.open(store, true))
    store:close()
    assert.same(before, stored())
  end)

  it("migrates whole, wherever that is cut short", function()
    local is_done, step = false, 0
    while not is_done do
      load()
      step = step + (scene.is_redis and 1 + math.floor(step / 40) or 1)
      local left = step
      is_done = pcall(
        Game.open,
        scene.watched_store(function()
          left = left - 1
          return left < 0
        end)
      )
      local store = scene.store()
      local game = Game.open(store)
      assert_whole(game)
      assert.same({ 5, {} }, { game.players:count(), store:names("_") })
      local ann = expected.players.Ann.id
      local sent = { key = "k1", played_at = 1798164001 }
      assert.equal("duplicate", scene.submit(scene.start(KILLS), ann, "kills", 2, sent)[2].outcome)
      assert.equal(15, select(2, moderation.ban(game, ann, true)))
      store:close()
    end
    assert.is_true(step > 10)
  end)

  it("will not guess which day it is until a server has said", function()
    scene.refuses("not_found", scene.rows, Game.open(scene.store()), "kills", "day")
    scene.start(KILLS)
    assert.matches("^Kid 11", scene.rows(Game.open(scene.store()), "kills", "day"))
  end)

  it("is served again when it is put back under a running server", function()
    local game = scene.start(KILLS)
    local late = scene.register(game, "Late")
    if scene.redis then
      load()
    else
      local restore = ("sqlite3 %s '.restore %s/old.db'"):format(
        scene.path,
        scene.path:match("(.*)/")
      )
      files.write(scene.path:match("(.*)/") .. "/old.db", files.read(FOLDER .. "game.db"))
      require("spec.support.shell").check(restore)
    end
    assert.is_nil(game.players:get(late))
    scene.submit(game, expected.players.Ann.id, "kills", 100)
    assert.matches("^Ann 109", scene.rows(game, "kills"))
  end)
end)
