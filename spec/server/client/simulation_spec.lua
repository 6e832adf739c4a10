-- Several games play against real servers while everything goes wrong. HISCORE_SEED chooses the
-- first seed, and HISCORE_SEEDS how many run.
local Random = require "spec.support.random"
local shell = require "spec.support.shell"

local FIRST_SEED = tonumber(os.getenv("HISCORE_SEED") or 1)
local SEEDS, STEPS, HOUR = tonumber(os.getenv("HISCORE_SEEDS") or 3), 120, 3600
local SKEWS = { 0, 0, -25 * HOUR, -8 * 24 * HOUR, 3 * 24 * HOUR, 400 * 24 * HOUR }
local SERVER_SKEWS = { 0, 0, 8 * 24 * HOUR, -25 * HOUR }
local PROFILES = { false, "Kid" }

-- Every score has a number of its own. "runs" shows each one that counted, and "last" their order.
-- The verdict on a multiple of 17 is no.
local CONFIG = [[return {
  store = "STORE",
  boards = {
    runs = { keep = "all", capacity = 1000, writers = "players", every = { "day" } },
    last = { keep = "last" },
  },
  check_score = function(_, _, values) return values.score % 17 ~= 0 end,
  limits = { writes = 1e6, requests = 1e6, players = 1e6 },
}]]
local WRONG_CLOCK =
  "local time = os.time; function os.time(date) return time(date) + (date and 0 or %d) end"
local MISTAKES = {
  { "runs = ", "walks = " },
  { "last = ", "least = " },
  { ' writers = "players",', "" },
  { "return values", "assert(values.score %% 3 ~= 0) return values" },
  { "STORE", "empty.db" },
  { "STORE", "other.db" },
}

describe("games in a simulation", function()
  local servers = require "spec.support.server"()
  local games = require "spec.support.games"()
  local real_time = os.time

  after_each(function()
    rawset(os, "time", real_time)
  end)

  local function simulate(seed)
    local random, network = Random.new(seed * 7919), Random.new(seed * 104729)
    local server, elapsed, skew, scores, machines = nil, real_time(), 0, {}, {}
    rawset(os, "time", function()
      return elapsed + skew
    end)

    local server_skew = SERVER_SKEWS[seed % #SERVER_SKEWS + 1]
    local is_real_store_up
    local function serve(mistake)
      is_real_store_up = not mistake
      local config = CONFIG:gsub(mistake and mistake[1] or "^", mistake and mistake[2] or "")
      if server then
        server.kill()
      end
      server = servers.start {
        config = config:gsub("STORE", "real.db"),
        port = server and server.port,
        before = "export LUA_INIT=" .. shell.quote(WRONG_CLOCK:format(server_skew)),
      }
    end

    local function restart(game)
      skew = game.machine.skew
      local client = assert(game.restart())
      local update = client.update
      function client.update()
        skew = game.machine.skew
        update(client)
      end
    end

    local function client_of(game, profile)
      skew = game.machine.skew
      return profile and game.client:profile(game.machine.name .. profile) or game.client
    end

    local function submit(game)
      local profile, board = random:pick(PROFILES), random:one_in(3) and "last" or "runs"
      local score = { board = board, name = game.machine.name .. (profile or "") }
      table.insert(scores, score)
      assert(client_of(game, profile):submit(board, { score = #scores }))
    end

    -- The machine's player is merged into a new one of the same name, unless that goes wrong too.
    local function change_player(game)
      if is_real_store_up and client_of(game):player() then
        local id = server.register(game.machine.name).id
        local code = server.ok("POST", "/v1/players/" .. id .. "/code", servers.ADMIN).code
        client_of(game):sign_in(code, nil, { merge = true })
      end
    end

    local function pass(seconds)
      elapsed = elapsed + seconds
      games.settle()
    end

    -- Bo's machine runs two copies of the game. Each game meets the real store first, since nothing
    -- could tell it that a store which it sees alone is the wrong one.
    serve()
    assert.near(real_time() + server_skew, select(2, server.request("GET", "/v1/boards")).now, 60)
    local copies = {}
    for index, name in ipairs { "Ann", "Bo", "Bo", "Cy" } do
      local machine = machines[name] or { name = name, skew = random:pick(SKEWS) }
      local game = games.start(server.url, machine.disk)
      machines[name], machine.disk, game.machine = machine, machine.disk or game.disk, machine
      function game.loses()
        skew = machine.skew -- for the client, which gets the reply next
        return game.is_lossy and network:one_in(3)
      end
      game.restart { name = name }
      restart(game)
      game.client:rows("last")
      copies[index] = game
    end
    pass(0)

    for _ = 1, STEPS do
      local game, event = random:pick(copies), random:integer(1, 24)
      if event <= 12 then
        submit(game)
      elseif event <= 14 then
        restart(game)
      elseif event <= 16 then
        game.is_lossy = not game.is_lossy
      elseif event == 17 then
        games.frame()
        game.machine.skew = random:pick(SKEWS)
      elseif event == 18 then
        is_real_store_up = false
        server.kill()
      elseif event <= 20 then
        serve(random:pick(MISTAKES))
      elseif event == 21 then
        serve()
      elseif event == 22 then
        change_player(game)
      else
        client_of(game, random:pick(PROFILES)):rows("last")
      end
      if random:one_in(3) then -- The next event finds requests on their way.
        games.frame()
      else
        pass(random:pick { 0, 1, 5, 61, HOUR })
      end
    end

    serve()
    for _, game in ipairs(copies) do
      game.is_lossy = false
    end
    for _ = 1, 4 do
      pass(HOUR)
    end

    local counted, expected, ids = { runs = {}, last = {} }, { runs = {}, last = {} }, {}
    for board, found in pairs(counted) do
      for _, row in ipairs(select(2, server.rows(board, "count=100")).rows) do
        ids[row.name] = ids[row.name] or row.player
        assert.equal(ids[row.name], row.player, row.name .. " is two players")
        found[row.name] = found[row.name] or {}
        table.insert(found[row.name], 1, row.values.score)
      end
    end
    for number, score in ipairs(scores) do
      if number % 17 ~= 0 then
        local own = score.board == "runs" and expected.runs[score.name] or {}
        expected[score.board][score.name], own[#own + 1] = own, number
      end
    end
    assert.same(expected, counted)

    for _, game in ipairs(copies) do
      restart(game)
      client_of(game, "Kid")
      pass(0)
      for _, profile in ipairs(PROFILES) do
        local client, name = client_of(game, profile), game.machine.name .. (profile or "")
        local waiting, _, parked = client:pending()
        assert.same({ 0, 0 }, { waiting, parked }, name)
        assert.equal(ids[name], ids[name] and client:player().id)
      end
    end
  end

  for seed = FIRST_SEED, FIRST_SEED + SEEDS - 1 do
    it("stay one player each, and have each score counted once, with seed " .. seed, function()
      simulate(seed)
    end)
  end
end)
