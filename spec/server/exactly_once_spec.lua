-- Games keep adding to a summed board while its servers are killed, replies are lost, the games
-- crash, and midnight passes. HISCORE_SEED chooses other scores and mishaps.
local Random = require "spec.support.random"
local dkjson = require "dkjson"
local redis_server = require "spec.support.redis_server"

local SEED = tonumber(os.getenv("HISCORE_SEED") or "") or 16
local GAMES, KILLS, DAY, SECONDS_TO_MIDNIGHT = 40, 50, 86400, 4

local CONFIG = [[
return {
  store = %q,
  boards = {
    kills = {
      keep = "sum", writers = "players", every = { 86400 }, epoch = %d,
      order = { "points" },
      columns = { { "points", type = "integer" }, { "rounds", type = "integer" } },
    },
  },
  limits = { requests = math.huge, writes = math.huge, players = math.huge },
}
]]

describe("with seed " .. SEED .. ", every score counts once on each board", function()
  local servers = require "spec.support.server"()
  local games = require "spec.support.games"()
  local redis

  after_each(function()
    redis = redis and redis.stop()
  end)

  local function totals_on(server, query)
    local status, body = server.request("GET", "/v1/boards/kills/scores?count=100" .. query)
    assert.equal(200, status, dkjson.encode(body))
    local totals = {}
    for _, row in ipairs(body.rows) do
      totals[row.player] = row.values
    end
    return totals
  end

  local function run(store, server_count, is_atomic)
    local random, midnight = Random.new(SEED), os.time() + SECONDS_TO_MIDNIGHT
    local epoch = midnight - DAY
    local function day_of(time)
      return ("%d"):format(math.floor((time - epoch) / DAY))
    end
    local running, players = {}, {}
    for index = 1, server_count do
      running[index] = servers.start { config = CONFIG:format(store, epoch) }
    end

    local seen = { scores = 0, lost = 0, repeated = 0, repeated_late = 0, half_written = 0 }
    local function note(what, has_happened)
      seen[what] = seen[what] + (has_happened and 1 or 0)
    end
    local is_calm = false
    for index = 1, GAMES do
      local game = games.start(running[1].url)
      players[index], game.total = game, { points = 0, rounds = 0 }
      function game.loses(_, status, text)
        local body = dkjson.decode(text)
        assert(status == 200 or status == 201, text)
        if body.outcome == "duplicate" then
          note("repeated", true)
          note("repeated_late", body.periods["86400s"].key ~= day_of(os.time()))
          note("half_written", body.periods["86400s"].outcome ~= "duplicate")
        end
        -- Some hear nothing around midnight, so that they repeat yesterday's scores today.
        local is_lost = index <= 5 and math.abs(os.time() - midnight) <= 2 or random:one_in(10)
        note("lost", is_lost and not is_calm)
        return is_lost and not is_calm
      end
    end

    local function score(game)
      local points = random:integer(1, 1000000)
      assert(game.client:submit("kills", { points = points, rounds = 1 }))
      game.total = { points = game.total.points + points, rounds = game.total.rounds + 1 }
      note("scores", true)
    end

    -- A game that crashes forgets its pause, so it tries again at once. Returns the scores queued.
    local function frame()
      local queued = 0
      for _, game in ipairs(players) do
        local count, problem = game.client:pending()
        if problem and random:one_in(2) or random:one_in(50) then
          assert(game.restart())
        end
        if count < 2 and not is_calm then
          score(game)
        end
        game.via, queued = random:pick(running).url, queued + count
      end
      games.frame()
      return queued
    end

    -- It takes luck to kill a server between its two boards, so that may take more kills.
    local kills = 0
    while
      kills < ((is_atomic or seen.half_written > 0) and KILLS or 10 * KILLS)
      or os.time() <= midnight + 2
    do
      for _ = 1, random:integer(3, 8) do
        frame()
      end
      random:pick(running).restart() -- by SIGKILL, with that frame's requests in hand
      kills = kills + 1
    end
    is_calm = true
    games.play_until(function()
      return frame() == 0
    end)

    -- A client dates a score by the server's clock, so its requests say which day it is for.
    local function total_of(game, day)
      local total, is_counted = nil, {}
      for _, request in ipairs(game.requests) do
        local key = request.headers["Idempotency-Key"]
        local body = key and not is_counted[key] and dkjson.decode(request.body)
        if body and day_of(body.played_at) == day then
          total = total or { points = 0, rounds = 0 }
          total.points, total.rounds = total.points + body.values.points, total.rounds + 1
        end
        is_counted[key or false] = true
      end
      return total
    end

    for _, board in ipairs { "all time", day_of(midnight - 1), day_of(midnight) } do
      local expected = {}
      for _, game in ipairs(players) do
        expected[game.client:player().id] = board == "all time" and game.total
          or total_of(game, board)
      end
      assert.truthy(next(expected), "nothing was scored on " .. board)
      for _, server in ipairs(running) do
        assert.same(expected, totals_on(server, board == "all time" and "" or "&period=" .. board))
      end
    end
    if is_atomic then
      assert.equal(0, seen.half_written)
      seen.half_written = nil
    end
    for what, count in pairs(seen) do
      assert.is_true(count > 0, "the run had nothing " .. what)
    end
  end

  it("on SQLite", function()
    run("game.db", 1, true)
  end)

  it("with two servers on one Redis", function()
    redis = redis_server.start()
    run("redis://127.0.0.1:" .. redis.port, 2)
  end)
end)
