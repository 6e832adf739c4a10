-- A game as a server runs it: each request a task.
local moderation = require "hiscore.game.moderation"
local scores = require "hiscore.game.scores"
local tasks = require "hiscore.private.tasks"
local trips = require "spec.support.redis_trips"

local DAY = 86400
local BOARDS = { kills = { keep = "sum", every = { "day", "week" } } }

local function submitter(scene, game, id, key)
  return function()
    return tasks.try(scene.submit, game, id, "kills", 1, { key = key, played_at = scene.now })
  end
end

require "spec.support.game_stores"("requests in hand", function(scene)
  local game, ann, bob

  before_each(function()
    game = scene.start(BOARDS)
    ann, bob = scene.register(game, "Ann"), scene.register(game, "Bob")
    scene.submit(game, ann, "kills", 10)
  end)

  it("share one commit, and count a key once among them", function()
    local catalogue, commits = game.storage.catalogue, 0
    local commit = catalogue.commit
    function catalogue.commit(...)
      commits = commits + 1
      return commit(...)
    end
    local works = {}
    for i, key in ipairs { "a", "b", "a", "c" } do
      works[i] = submitter(scene, game, key == "c" and bob or ann, key)
    end
    local results = trips.run(works)
    assert.same({ 1, "duplicate" }, { commits, results[3][2][1].outcome })
    assert.equal("Ann 12, Bob 1", scene.rows(game, "kills", "week"))
  end)

  it("are all undone by a commit that fails, and no read sees them meanwhile", function()
    local catalogue = game.storage.catalogue
    function catalogue.commit()
      catalogue.commit = nil
      catalogue:rollback()
      return nil, "the disk is full", "io"
    end
    local results = trips.run {
      submitter(scene, game, ann, "a"),
      submitter(scene, game, bob, "b"),
      function()
        return scene.rows(game, "kills")
      end,
    }
    assert.same({ "io", "io", "Ann 10" }, { results[1][2].code, results[2][2].code, results[3][1] })
    assert.equal("Ann 10", scene.rows(game, "kills", "day"))
    assert.equal("updated", trips.run({ submitter(scene, game, ann, "a") })[1][2][1].outcome)
  end)

  it("read past periods one at a time", function()
    local start, catalogue, loading, most = scene.now, game.storage.catalogue, 0, 0
    local other, works = scene.start(BOARDS), {}
    for day = 1, 3 do
      scene.now = start - (day + 1) * DAY
      scene.submit(other, ann, "kills", day)
      local key = other:board("kills"):part("day", scene.now).period.key
      works[day] = function()
        return scene.rows(game, "kills", key)
      end
    end
    scene.now = start
    function catalogue.load(_, name, options)
      loading = loading + 1
      most = math.max(most, loading)
      tasks.pause()
      loading = loading - 1
      return game.storage.store:board(name, options)
    end
    assert.same({ { "Ann 1" }, { "Ann 2" }, { "Ann 3" } }, (trips.run(works)))
    assert.equal(1, most)
  end)

  it("lose a period that begins during a reset with the rest", function()
    moderation.drop(game:board("kills"), "day", scene.now)
    trips.run {
      function()
        moderation.reset(game:board("kills"), nil, scene.now)
      end,
      submitter(scene, game, bob, "b"),
    }
    assert.equal(scene.rows(game, "kills"), scene.rows(game, "kills", "day"))
  end)

  it("leave out a player who is banned while they wait", function()
    local results = trips.run {
      function()
        moderation.ban(game, bob, true)
      end,
      submitter(scene, game, bob, "b"),
    }
    assert.equal("banned", results[2][2].code)
    assert.equal(0, select(2, moderation.ban(game, bob, false)))
  end)
end, "SQLite")

require "spec.support.game_stores"("a submit with two periods", function(scene)
  it("takes three round trips, however many boards are stored", function()
    local boards = { kills = BOARDS.kills }
    for i = 1, 30 do
      boards["other" .. i] = {}
    end
    local game = scene.start(boards)
    local _, token = game.players:register("Ann", scene.now)
    local function submit(key)
      trips.run {
        function()
          local score = { values = { score = 1 }, key = key, played_at = scene.now }
          scores.submit(game:board("kills"), game.players:authenticate(token), score, scene.now)
        end,
      }
    end
    submit("a")
    submit("b")
    assert.equal(
      3,
      trips.count(function()
        submit("c")
      end)
    )
    assert.equal("Ann 3", scene.rows(game, "kills", "week"))
  end)
end, "Redis")

require "spec.support.game_stores"("a server's game", function(scene)
  local start = scene.now
  after_each(function()
    scene.now = start
  end)

  it("counts a score that a sealed board refuses for no period", function()
    local game = scene.start(BOARDS)
    local ann = scene.register(game, "Ann")
    scene.submit(game, ann, "kills", 10)
    moderation.seal(scene.start(BOARDS):board("kills"), nil, true, scene.now)
    assert.equal("sealed", trips.run({ submitter(scene, game, ann, "a") })[1][2].code)
    assert.equal("Ann 10", scene.rows(game, "kills", "day"))
  end)

  it("counts a score whose total would overflow for no period", function()
    local game = scene.start(BOARDS)
    local ann = scene.register(game, "Ann")
    scene.submit(game, ann, "kills", 1.7e308)
    moderation.drop(game:board("kills"), "day", scene.now)
    scene.refuses("invalid", scene.submit, game, ann, "kills", 1.7e308)
    assert.equal("", scene.rows(game, "kills", "day"))
  end)

  it("keeps its seal through a reset", function()
    local game = scene.start(BOARDS)
    local ann, board = scene.register(game, "Ann"), game:board("kills")
    scene.submit(game, ann, "kills", 10)
    moderation.seal(board, nil, true, scene.now)
    local results = trips.run {
      function()
        return moderation.reset(board, nil, scene.now)
      end,
    }
    assert.same({ 3, "" }, { results[1][1], scene.rows(game, "kills") })
    scene.refuses("sealed", scene.submit, game, ann, "kills", 1)
  end)

  it("keeps no token once no retry can need it", function()
    scene.now = os.time()
    local game = scene.start(BOARDS)
    local store, day = scene.store(), game:board("kills"):part("day", scene.now).name
    local function tokens(name)
      return #store.catalogue:tokens(name) / 2
    end
    scene.submit(game, scene.register(game, "Ann"), "kills", 1)
    for _, name in ipairs { "kills", day } do -- as Redis has them, or a store that came from there
      assert(assert(store:board(name)):submit_once("t", "someone", 1))
    end
    game:tidy(scene.now)
    assert.same({ 1, 1 }, { tokens("kills"), tokens(day) })
    game:tidy(scene.now + 2 * DAY)
    assert.same({ 1, 0 }, { tokens("kills"), tokens(day) })
    game:tidy(scene.now + 8 * DAY)
    assert.equal(0, tokens("kills"))
  end)
end)
