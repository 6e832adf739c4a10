local Game = require "hiscore.game.game"
local import = require "hiscore.game.import"
local moderation = require "hiscore.game.moderation"

local DAY = 86400

require "spec.support.game_stores"("a game", function(scene)
  local start = scene.now
  after_each(function()
    scene.now = start
  end)

  it("is in no store that a server has not used", function()
    assert(assert(scene.store():board("arcade", { id = "player" })):submit("Ann", 1))
    assert.is_nil(Game.open(scene.store()))
  end)

  it("cuts periods for the command as the server does, also with summer time", function()
    local change = os.time() + 30 * DAY + 12345
    local function offset(time)
      return time < change and -5 * 3600 or -4 * 3600
    end
    local every = { "day", "week", 900 }
    local settings = { every = every, utc_offset = offset, week_start = "sunday", epoch = 60 }
    local served = scene.start({ arcade = settings }):board("arcade")
    local recorded = Game.open(scene.store()):board("arcade")
    for time = change - 3 * DAY, change + 3 * DAY, 1777 do
      for _, kind in ipairs { "day", "week", "900s" } do
        local ours, theirs = served:part(kind, time), recorded:part(kind, time)
        assert.same({ ours.name, ours.period }, { theirs.name, theirs.period })
      end
    end
  end)

  it("knows a key for as long as a retry is taken, and then forgets it", function()
    local game = scene.start { kills = { keep = "sum", remember = 100 } }
    local ann, sent = scene.register(game, "Ann"), { key = "k", played_at = scene.now }
    local function keys()
      return #scene.store().catalogue:scan("k/", nil, 10) / 2
    end
    scene.submit(game, ann, "kills", 3, sent)
    scene.now = scene.now + 100
    game:tidy(scene.now)
    assert.equal("duplicate", scene.submit(game, ann, "kills", 3, sent)[1].outcome)
    scene.refuses("invalid conflict", scene.submit, game, ann, "kills", 4, sent)
    assert.equal(1, keys())
    scene.now = scene.now + 61
    game:tidy(scene.now)
    assert.equal(0, keys())
    scene.refuses("expired", scene.submit, game, ann, "kills", 3, sent)
    assert.equal("Ann 3", scene.rows(game, "kills"))
  end)

  it("lets a key be used again after its score was refused", function()
    local game = scene.start { kills = { keep = "sum", every = { "day" } } }
    local ann, sent = scene.register(game, "Ann"), { key = "k", played_at = scene.now }
    moderation.seal(game:board("kills"), nil, true, scene.now)
    scene.refuses("sealed", scene.submit, game, ann, "kills", 3, sent)
    moderation.seal(game:board("kills"), nil, false, scene.now)
    scene.submit(game, ann, "kills", 4, sent)
    assert.same(
      { "Ann 4", "Ann 4" },
      { scene.rows(game, "kills"), scene.rows(game, "kills", "day") }
    )
  end)

  it("drops what was set aside in a period with that period", function()
    local game = scene.start { arcade = { every = { "day" }, history = 1 } }
    local ann, bob = scene.register(game, "Ann"), scene.register(game, "Bob")
    scene.submit(game, ann, "arcade", 5)
    moderation.ban(game, ann, true)
    for _ = 1, 2 do
      scene.now = scene.now + DAY
      scene.submit(game, bob, "arcade", 1)
      game:tidy(scene.now)
    end
    assert.same({ "dropped the board arcade@day@2026-12-29, which is past its history" }, scene.log)
    assert.equal(1, select(2, moderation.ban(game, ann, false)))
    assert.equal("Ann 5, Bob 1", scene.rows(game, "arcade"))
  end)

  it("imports nothing if a total would pass its bound", function()
    local game =
      scene.start { kills = { keep = "sum", columns = { "player", { "score", max = 9 } } } }
    local ann, list = scene.register(game, "Ann"), {}
    scene.submit(game, ann, "kills", 5)
    for i = 1, 1001 do
      list[i] = { id = i > 999 and ann or "other" .. i, values = { score = 3 } }
    end
    scene.refuses("invalid", import, game:board("kills"), list, { add = true }, scene.now)
    assert.same({ "Ann 5", 1 }, { scene.rows(game, "kills"), game.players:count() })
  end)

  it("takes a score right after another process has reset the board", function()
    local game = scene.start { arcade = { every = { "day" } } }
    local ann = scene.register(game, "Ann")
    scene.submit(game, ann, "arcade", 5)
    moderation.seal(game:board("arcade"), "day", true, scene.now)
    assert.equal(2, moderation.reset(Game.open(scene.store()):board("arcade"), nil, scene.now))
    scene.submit(game, ann, "arcade", 1)
    assert.same(
      { "Ann 1", "Ann 1" },
      { scene.rows(game, "arcade"), scene.rows(game, "arcade", "day") }
    )
  end)

  it("gives the periods a new column and capacity at the start, for the command too", function()
    local runs = { keep = "all", capacity = 1, every = { "day" } }
    local game = scene.start { runs = runs }
    local ann = scene.register(game, "Ann")
    scene.submit(game, ann, "runs", 5)
    runs.capacity, runs.columns = 2, { "player", "score", "level" }
    scene.start { runs = runs }
    local command = Game.open(scene.store())
    scene.submit(command, ann, "runs", nil, { values = { score = 4, level = 1 } })
    assert.equal("Ann 5, Ann 4", scene.rows(command, "runs", "day"))
  end)

  it("makes a backup from before a bound fit again, once it is restored", function()
    local ann = scene.register(scene.start { arcade = {} }, "Ann")
    local backup = assert(require("hiscore.sqlite").open(scene.path .. ".backup"))
    assert(scene.store():copy(backup))
    local game = scene.start { arcade = { columns = { "player", { "score", max = 9 }, "level" } } }
    local restore, ignore = require "hiscore.private.restore", function() end
    assert(restore[scene.is_redis and "redis" or "sqlite"](backup, scene.store(), ignore, ignore))
    backup:close()
    game:tidy(scene.now)
    scene.refuses("invalid", scene.submit, Game.open(scene.store()), ann, "arcade", 10)
    scene.submit(game, ann, "arcade", 9)
    assert.equal("Ann 9", scene.rows(game, "arcade"))
  end)

  it("bans and erases on a board of players that a program made", function()
    local game = scene.start { arcade = {} }
    local ann = scene.register(game, "Ann")
    local own = assert(scene.store():board("event", { id = "player" }))
    assert(own:submit(ann, 7))
    moderation.ban(game, ann, true)
    assert.equal(0, own:count())
    assert.equal(1, moderation.erase(game, ann))
    assert.is_nil(Game.open(scene.store()):board("event"))
  end)

  it("takes a program's own board _players for no game's", function()
    assert(scene.store():board("_players"))
    assert.is_nil(Game.open(scene.store()))
    assert.same({ "_players" }, scene.store():names())
  end)

  it("counts the rows that are set aside as rows", function()
    local game = scene.start { kills = { keep = "sum" } }
    local ann, board = scene.register(game, "Ann"), game:board("kills")
    scene.submit(game, ann, "kills", 5)
    moderation.ban(game, ann, true)
    assert.same({ { name = "kills", count = 1 } }, moderation.survey(board, nil, scene.now))
    local list = { { id = ann, values = { score = 5 } } }
    scene.refuses("invalid needs_add", import, board, list, {}, scene.now)
  end)

  it("updates and removes a row just after one of its player's periods was dropped", function()
    local game = scene.start { arcade = { every = { "day", "week" } } }
    local ann, board = scene.register(game, "Ann"), game:board("arcade")
    scene.submit(game, ann, "arcade", 5)
    moderation.drop(board, "day", scene.now)
    assert.equal(2, moderation.update(board, ann, { score = 4 }, nil, scene.now))
    assert.equal("Ann 4Ann 4", scene.rows(game, "arcade") .. scene.rows(game, "arcade", "week"))
    assert.equal(2, moderation.remove(board, ann, { position = 1 }, scene.now))
    assert.equal("", scene.rows(game, "arcade") .. scene.rows(game, "arcade", "week"))
  end)

  it("counts a key for one period only, and nowhere after a reset", function()
    local game = scene.start { kills = { keep = "sum", every = { "day", "week" } } }
    local ann, sent = scene.register(game, "Ann"), { key = "k", played_at = scene.now }
    scene.submit(game, ann, "kills", 5, sent)
    scene.now = scene.now + 1
    moderation.reset(game:board("kills"), nil, scene.now)
    scene.submit(game, ann, "kills", 5, sent)
    assert.equal("", scene.rows(game, "kills") .. scene.rows(game, "kills", "day"))
    sent.key, sent.period = "other", "day"
    scene.submit(game, ann, "kills", 5, sent)
    sent.period = "week"
    scene.refuses("invalid conflict", scene.submit, game, ann, "kills", 5, sent)
  end)

  it("asks no more of the store for one player when it holds ten times as much", function()
    local function calls_with(size)
      scene.wipe()
      local boards, calls = {}, 0
      for i = 1, size do
        boards["b" .. i] = { every = { "day" } }
      end
      local game = scene.start(boards)
      for i = 1, size do
        scene.submit(game, scene.register(game, "Other"), "b" .. i, i)
      end
      local ann = scene.register(game, "Ann")
      scene.submit(game, ann, "b1", 5)
      game = Game.open(scene.watched_store(function()
        calls = calls + 1
      end))
      game.storage.store.board = error -- which would read all of a board's rows
      assert.equal("Ann", game.players:search(ann, 1)[1].name)
      assert.equal(2, select(2, moderation.ban(game, ann, true)))
      assert.equal(2, select(2, moderation.ban(game, ann, false)))
      assert.equal(2, moderation.erase(game, ann))
      return calls
    end
    calls_with(1) -- Redis learns the scripts.
    assert.equal(calls_with(3), calls_with(30))
  end)
end)
