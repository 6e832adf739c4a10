local audit = require "hiscore.game.replay_audit"
local import = require "hiscore.game.import"
local merge = require "hiscore.game.merge"
local moderation = require "hiscore.game.moderation"
local sqlite = require "hiscore.sqlite"

local DAY = 86400
local BOARDS = {
  laps = { every = { "day", "week" }, history = 1, replays = "public" },
  last = { keep = "last", replays = "public" },
  top = { keep = "all", capacity = 2, replays = "public" },
  ["level-*"] = { every = { "day" }, replays = "private" },
}

require "spec.support.game_stores"("replays", function(scene)
  local game, ann, bob

  local function begin()
    scene.wipe()
    game, scene.now = scene.start(BOARDS), os.time()
    ann, bob = scene.register(game, "Ann"), scene.register(game, "Bob")
  end
  before_each(begin)

  local function play(id, board, score, bytes, through)
    local more = { replay = bytes, key = bytes, played_at = scene.now }
    return scene.submit(through or game, id, board, score, more)
  end

  -- As a server does once any writer that it does not hear from must have died.
  local function tidy_later(of)
    (of or game).storage.replays:tidy(os.time() + 300)
  end

  -- The bytes of all that is stored, read from the records alone, and held against the rows.
  local function stored(of)
    of = of or game
    local pieces, list, referred = {}, {}, {}
    of.storage:each("u/", function(key, piece)
      local id = key:match("^u/(%x+)")
      pieces[id] = (pieces[id] or "") .. piece
    end)
    for _, name in ipairs(of.storage.store:names()) do
      for _, id in ipairs { ann, bob } do
        for _, row in ipairs(of.storage.catalogue:rows_of(name, id) or {}) do
          local replay = row.line:match(("%x"):rep(32))
          referred[replay or ""] = replay and assert(pieces[replay], "a row lacks its replay")
        end
      end
    end
    for _, prefix in ipairs { "v/", "w/" } do
      of.storage:each(prefix, function(key)
        assert(pieces[key:sub(-32)], key .. " was left behind")
      end)
    end
    assert.same(referred, pieces)
    assert.same({}, (audit.faults(of)))
    for _, bytes in pairs(pieces) do
      list[#list + 1] = bytes
    end
    table.sort(list)
    return table.concat(list, " ")
  end

  it("keeps one replay for all periods, until no row refers to it", function()
    play(ann, "laps", 5, "five")
    play(ann, "laps", 5, "five")
    play(ann, "laps", 4, "worse")
    assert.equal("five", stored())
    play(ann, "laps", 9, "nine")
    assert.equal("nine", stored())
    scene.now = scene.now + 7 * DAY
    play(ann, "laps", 2, "later")
    assert.equal("later nine", stored())
    play(ann, "laps", 10)
    assert.equal("nine", stored())
    scene.now = scene.now + 7 * DAY
    play(bob, "laps", 1)
    game:tidy(scene.now)
    assert.equal("", stored())
  end)

  it("stores any bytes, of any length", function()
    for _, length in ipairs { 0, 1, 16383, 16384, 16385, 262144 } do
      local bytes = ("\0\255\t\n"):rep(length):sub(1, length)
      scene.submit(game, ann, "last", 1, { replay = bytes })
      local replays = game.storage.replays
      local id = game.storage.catalogue:rows_of("last", ann)[1].line:match(replays.ID)
      assert.equal(bytes, replays:bytes(replays:get(id)))
      assert.same({ {}, 1 }, { audit.faults(game) })
    end
  end)

  it("refuses a key that comes again with another replay", function()
    play(ann, "laps", 5, "five")
    local other = { replay = "other", key = "five", played_at = scene.now }
    scene.refuses("invalid conflict", scene.submit, game, ann, "laps", 5, other)
    assert.equal("five", stored())
  end)

  it("stores none for a score that is refused", function()
    moderation.seal(game:board("laps"), nil, true, scene.now)
    scene.refuses("sealed", play, ann, "laps", 5, "five")
    assert.equal("", stored())
  end)

  it("lets go of the replay of a row that is pushed off a full board", function()
    play(ann, "top", 1, "a1")
    play(bob, "top", 2, "b2")
    play(bob, "top", 3, "b3")
    play(ann, "top", 0, "missed")
    assert.same({}, (audit.faults(game)))
    tidy_later()
    assert.equal("b2 b3", stored())
  end)

  it("clears a row's replay on a board that takes them no more", function()
    play(ann, "last", 1, "one")
    play(ann, "level-1", 1, "uno")
    game = scene.start { last = { keep = "last" }, ["level-*"] = { every = { "day" } } }
    assert.equal("one uno", stored())
    play(ann, "last", 2)
    play(ann, "level-1", 2)
    assert.equal("", stored())
  end)

  it("takes no score through a server that does not know of the board's replays", function()
    scene.wipe()
    local old = scene.start { last = { keep = "last" }, ["level-*"] = { every = { "day" } } }
    ann, game = scene.register(old, "Ann"), scene.start(BOARDS)
    for _, board in ipairs { "last", "level-1" } do
      play(ann, board, 1, board)
      scene.refuses("schema", play, ann, board, 2, nil, old)
      assert.equal("Ann 1", scene.rows(game, board))
    end
  end)

  it("erases a replay whose sweep is not yet due", function()
    play(ann, "top", 1, "pushed off")
    play(ann, "laps", 1, "held")
    play(bob, "top", 2, "b2")
    play(bob, "top", 3, "b3")
    game.storage:write { copying = ("%d"):format(os.time() + 100) }
    moderation.erase(game, ann)
    assert.equal("b2 b3", stored())
  end)

  it("reads no more for a player with many rows under keep = all", function()
    local calls = 0
    local boards = { many = { keep = "all", capacity = 100, replays = "public" } }
    game = scene.start(
      boards,
      scene.watched_store(function()
        calls = calls + 1
      end)
    )
    local costs = {}
    for score = 1, 40 do
      calls = 0
      play(ann, "many", score, "r" .. score)
      costs[score] = calls
    end
    assert.is_true(costs[40] <= costs[3])
  end)

  it("verifies whatever is not a repeat of a verified score", function()
    local columns = { "player", { "mode", type = "string" }, "score", { "track", type = "string" } }
    game = scene.start { run = { columns = columns, every = { "day" }, replays = "private" } }
    local function send(values, key, is_verified)
      local function verify()
        error { code = "unverified" }
      end
      local more = { values = values, key = key, played_at = scene.now, replay = "moves" }
      more.verify = is_verified == false and verify or is_verified and function() end
      return scene.submit(game, ann, "run", nil, more)
    end
    send({ mode = "x", score = 5, track = "y\tscore=999\ttrack=z" }, "key", true)
    local forged = { mode = "x\tscore=5\ttrack=y", score = 999, track = "z" }
    scene.refuses("invalid conflict", send, forged, "key", false)

    send({ score = 999 }, "before the board had a verifier")
    moderation.reset(game:board("run"), "day", scene.now)
    pcall(send, { score = 999 }, "before the board had a verifier", false)
    assert.equal("", scene.rows(game, "run", "day"))
  end)

  it("verifies no run for a period whose seed is not yet known", function()
    scene.now = scene.now - scene.now % DAY + DAY - 1
    for _, early in ipairs { { begun_in = "2999-01-01" }, { played_at = scene.now + 2 } } do
      early.replay, early.verify = "moves", function() end
      scene.refuses("clock", scene.submit, game, ann, "laps", 5, early)
    end
  end)

  it("takes no replay's id from an import or an update", function()
    play(ann, "laps", 5, "five")
    local id = ("a"):rep(32)
    import(
      game:board("last"),
      { { id = bob, values = { score = 1, _replay = id } } },
      {},
      scene.now
    )
    local board = game:board("laps")
    scene.refuses("invalid", moderation.update, board, ann, { _replay = id }, nil, scene.now)
    assert.equal("five", stored())
  end)

  local OPERATIONS = {
    ["a better score"] = {
      "a9 b7 l1",
      function(through)
        play(ann, "laps", 9, "a9", through)
      end,
    },
    ["a first score on a level"] = {
      "a5 b7 l1 l2",
      function(through)
        play(bob, "level-2", 9, "l2", through)
      end,
    },
    ["a ban"] = {
      "a5 b7 l1",
      function(through)
        moderation.ban(through, ann, true)
      end,
    },
    ["an erasure"] = {
      "b7",
      function(through)
        moderation.erase(through, ann)
      end,
    },
    ["a merge"] = {
      "b7 l1",
      function(through)
        merge(through, ann, bob)
      end,
    },
    ["a better score after a merge"] = {
      "b7 l9",
      function(through)
        merge(through, ann, bob)
        play(bob, "level-1", 9, "l9", through)
      end,
    },
    ["the return of a removed row"] = {
      "a3 a5 b7 l1",
      function(through)
        moderation.remove(through:board("laps"), ann, { period = "day" }, scene.now)
        play(ann, "laps", 3, "a3", through)
      end,
      "a5 b7 l1",
      function(through)
        moderation.reinstate(through, ann)
      end,
    },
    ["a reset"] = {
      "l1",
      function(through)
        moderation.reset(through:board("laps"), nil, scene.now)
      end,
    },
    ["a dropped level"] = {
      "a5 b7",
      function(through)
        moderation.drop(through:board("level-1"), nil, scene.now)
      end,
    },
    ["an import"] = {
      "a5 b7 l1",
      function(through)
        import(through:board("level-1"), { { id = ann, values = { score = 8 } } }, {}, scene.now)
      end,
      "a5 b7",
      function(through)
        local list = { { id = ann, values = { score = 8 } } }
        import(through:board("level-1"), list, { period = "day" }, scene.now)
      end,
    },
  }
  for title, steps in pairs(OPERATIONS) do
    it("has just the rows' replays after " .. title .. ", wherever that is killed", function()
      local last = 0
      repeat
        begin()
        play(ann, "laps", 5, "a5")
        play(bob, "laps", 7, "b7")
        play(ann, "level-1", 1, "l1")
        if steps[3] then
          steps[2](game)
          assert.equal(steps[1], stored())
        end
        local expected, work = steps[#steps - 1], steps[#steps]
        local calls = -math.huge
        last = last + 1 + math.floor(last / 8)
        local doomed = scene.start(
          BOARDS,
          scene.watched_store(function()
            calls = calls + 1
            return calls >= last
          end)
        )
        calls = 0
        local has_ended = pcall(work, doomed) and calls < last
        assert.same({}, (audit.faults(game)))
        if last % 2 == 0 and not has_ended then -- with no retry at first, and with one
          tidy_later()
          stored()
        end
        if not has_ended then
          work(game)
          tidy_later()
        end
        assert.equal(expected, stored())
        assert.same({}, game.storage.catalogue:scan("x/", nil, 1))
      until has_ended
      assert.is_true(last > 3)
    end)
  end

  it("gives a copy every row's replay, while better scores come", function()
    play(ann, "laps", 1, "a1")
    play(bob, "level-1", 1, "b1")
    local target, score = assert(sqlite.open(scene.path .. ".copy")), 1
    assert(scene.store():copy(target, function()
      score = score + 1
      play(ann, "laps", score, "a" .. score)
      play(bob, "level-1", score, "b" .. score)
    end))
    local copy = scene.start(BOARDS, target)
    assert.same({}, (audit.faults(copy)))
    tidy_later(copy)
    assert.matches("a1 .*b%d", stored(copy))
    copy:close()
    target:close()
    tidy_later()
    assert.equal(("a%d b%d"):format(score, score), stored())
  end)

  if scene.is_redis then -- In SQLite a sweep outside a server is one transaction.
    it("keeps a replay that is sent again at any moment of its sweep", function()
      local moment = 0
      repeat
        begin()
        local function send()
          scene.submit(game, ann, "last", 1, { replay = "one" })
        end
        send()
        assert(scene.store():board("last"):remove(ann))
        local calls = -math.huge
        local sweeper = scene.start(
          BOARDS,
          scene.watched_store(function()
            calls = calls + 1
            return calls == moment and send()
          end)
        )
        calls, moment = 0, moment + 1
        tidy_later(sweeper)
        assert.equal(calls >= moment and "one" or "", stored())
      until calls < moment
    end)
  end

  it("goes on with a replay whose record is damaged, and finds it missing", function()
    play(ann, "last", 1, "one")
    local id = game.storage.catalogue:rows_of("last", ann)[1].line:match(game.replays.ID)
    game.storage:write { ["v/" .. id] = "damaged" }
    tidy_later()
    assert.matches(id .. " .* is missing", audit.faults(game)[1])
  end)

  it("finds a row without its replay, and a replay without a row", function()
    play(ann, "last", 1, "one")
    play(bob, "last", 2, "two")
    local board = assert(scene.store():board("last"))
    local lost, left = board:get(ann)._replay, board:get(bob)._replay
    game.storage:write { ["u/" .. lost .. "/000000"] = false }
    assert(board:remove(bob))
    local missing = ("last: the replay %s of the player %s is missing"):format(lost, ann)
    assert.same({ missing, "no row refers to the replay " .. left }, (audit.faults(game)))
    game:tidy(scene.now)
    assert.same({ missing }, (audit.faults(game)))
  end)
end)
