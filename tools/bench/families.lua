-- `hiscore serve` with a large family of boards beside a small one, on SQLite and on Redis.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local redis_server = require "spec.support.redis_server"
local rounds = require "bench.rounds"
local served = require "bench.served_game"
local socket = require "socket"
local workload = require "bench.workload"

local FEW, MANY, LEVELS_PLAYED, STARTS, CALLS_A_ROUND = 100, 10000, 200, 5, 50
local CLIENTS = 32
local CONFIG = [[return { store = %q,
  boards = { ["level-*"] = { keep = "last", every = { "day", "week" } } },
  limits = { requests = math.huge, writes = math.huge, new_boards = math.huge } }]]

local connected = served.connected
local random = workload.random(23)

---@class bench.Family
---@field size integer
---@field folder string
---@field token? string of a player who is on every board
---@field server? bench.Server

---Visits every level, over several connections.
---@param family bench.Family
---@param visit fun(ask: bench.Ask, level: integer)
local function each_level(family, visit)
  local clients = {}
  for first = 1, CLIENTS do
    clients[first] = coroutine.wrap(function()
      connected(family.server, function(ask)
        for level = first, family.size, CLIENTS do
          visit(ask, level)
        end
      end, coroutine.yield)
      clients[first] = nil
    end)
  end
  while next(clients) do
    for _, resume in pairs(clients) do
      resume()
    end
  end
end

---@param ask bench.Ask
---@return string token
local function register(ask)
  return dkjson.decode(ask("POST /v1/players", nil, '{"name":"Ann"}')).token
end

---@param ask bench.Ask
---@param level integer
---@param token string
local function submit(ask, level, token)
  local body = ('{"values":{"score":%d}}'):format(random(1000000000))
  ask(("POST /v1/boards/level-%d/scores"):format(level), token, body)
end

---@param ask bench.Ask
---@param level integer
---@param query? string
local function read(ask, level, query)
  local reply = ask(("GET /v1/boards/level-%d/scores%s"):format(level, query or ""))
  assert(reply:find('"rank":1', 1, true), reply)
end

---@type { [1]: string, [2]: fun(ask: bench.Ask, family: bench.Family) }[]
local CASES = {
  {
    "a read of one of " .. FEW .. " boards",
    function(ask)
      read(ask, random(FEW))
    end,
  },
  {
    "a read of any board",
    function(ask, family)
      read(ask, random(family.size))
    end,
  },
  {
    "a submit to one of " .. FEW .. " boards",
    function(ask, family)
      submit(ask, random(FEW), family.token)
    end,
  },
  {
    "a submit to any board",
    function(ask, family)
      submit(ask, random(family.size), family.token)
    end,
  },
  {
    "the front page",
    function(ask)
      ask("GET /")
    end,
  },
}

---@param store string
---@param size integer
---@return bench.Family
local function fill(store, size)
  local folder = files.scratch()
  local family = { size = size, folder = folder }
  files.write(folder .. "/server.lua", CONFIG:format(store))
  served.run(folder, "", function(server)
    family.server, family.token = server, connected(server, register)
    each_level(family, function(ask, level)
      submit(ask, level, family.token)
    end)
  end)
  return family
end

---@param title string
---@param families bench.Family[]
---@param turn fun(family: bench.Family): number returns seconds
---@param count? integer of rounds
local function compare(title, families, turn, count)
  local times = rounds.run(families, turn, count)
  local few, many = times[families[1]], times[families[2]]
  rounds.print_row {
    title,
    rounds.show(rounds.median(few)),
    rounds.show(rounds.median(many)),
    ("%.2f"):format(rounds.ratio(many, few)),
  }
end

---@param family bench.Family
---@return number seconds until a first read is answered
local function time_start(family)
  local start, seconds = socket.gettime(), 0
  served.run(family.folder, "", function(server)
    connected(server, function(ask)
      read(ask, 1)
    end)
    seconds = socket.gettime() - start
  end)
  return seconds
end

---@param family bench.Family
---@return string megabytes
local function memory_after_reading_all(family)
  each_level(family, function(ask, level)
    read(ask, level)
    read(ask, level, "?period=day")
    read(ask, level, "?period=week")
  end)
  return ("%.0f MB"):format(served.resident(family.server.pid))
end

---@param family bench.Family
---@return number seconds
local function time_standings(family)
  return connected(family.server, function(ask)
    local token, times = register(ask), {}
    for level = 1, LEVELS_PLAYED do
      submit(ask, math.floor(level * family.size / LEVELS_PLAYED), token)
    end
    for round = 1, rounds.COUNT do
      local seconds, reply = rounds.time(ask, "GET /v1/players/me/scores?boards=level-*", token)
      assert(#dkjson.decode(reply).scores == LEVELS_PLAYED)
      times[round] = seconds
    end
    return rounds.median(times)
  end)
end

---@param families bench.Family[] whose servers are running
local function measure_running(families)
  each_level(families[1], read)
  each_level(families[2], read)
  for _, case in ipairs(CASES) do
    compare(case[1], families, function(family)
      return connected(family.server, function(ask)
        return rounds.time(function()
          for _ = 1, CALLS_A_ROUND do
            case[2](ask, family)
          end
        end) / CALLS_A_ROUND
      end)
    end)
  end
  local few, many = memory_after_reading_all(families[1]), memory_after_reading_all(families[2])
  rounds.print_row { "resident, after reading every board", few, many, "" }
  local standings = rounds.show(time_standings(families[2]))
  rounds.print_row { ("standings on %d levels"):format(LEVELS_PLAYED), "", standings, "" }
end

---@param title string
---@param stores string[] for the small family and the large one
---@param flush? function makes the stores durable, once they are filled
local function measure(title, stores, flush)
  local few, many = fill(stores[1], FEW), fill(stores[2], MANY)
  if flush then
    flush()
  end
  rounds.print_row({ title, FEW .. " boards", MANY .. " boards", "ratio" }, true)
  compare("the start", { few, many }, time_start, STARTS)
  served.run(few.folder, "", function(small)
    served.run(many.folder, "", function(large)
      few.server, many.server = small, large
      measure_running { few, many }
    end)
  end)
  files.remove(few.folder)
  files.remove(many.folder)
end

return function()
  measure("SQLite", { "game.db", "game.db" })
  local redis = redis_server.start()
  local url = "redis://127.0.0.1:" .. redis.port
  local succeeded, problem = pcall(measure, "Redis", { url .. "/1", url .. "/2" }, function()
    redis.command("CONFIG", "SET", "appendfsync", "always")
  end)
  redis.stop()
  assert(succeeded, problem)
end
