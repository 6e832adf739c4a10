-- What replays and verifiers cost a server, on SQLite and on Redis.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local mime = require "mime"
local redis_server = require "spec.support.redis_server"
local rounds = require "bench.rounds"
local served = require "bench.served_game"
local shell = require "spec.support.shell"

local PLAYERS, SUBMITS_A_ROUND, READS_A_ROUND, LARGE = 100, 10, 200, 200 * 1024
local CONFIG = [[return { store = %q, boards = {
  plain = { keep = "last" }, verified = { keep = "last", verify = { %q, "verify.lua" } },
  short = { replays = "public" }, large = { replays = "public" } },
  limits = { requests = math.huge, writes = math.huge, players = math.huge } }]]
-- A replay says for how many steps to play.
local VERIFIER = [[require "hiscore.verify"(function(run)
  local state = 1
  for _ = 1, tonumber(run.replay) do state = state * 16807 % 2147483647 end
  return run.values
end)]]
local BUSY_STEPS = 2e7

local score = 0

---@param ask bench.Ask
---@param board string
---@param token string
---@param replay? string
local function submit(ask, board, token, replay)
  score = score + 1
  local field = replay and (',"replay":"%s"'):format((mime.b64(replay))) or ""
  local body = ('{"values":{"score":%d}%s}'):format(1000000 + score, field)
  ask(("POST /v1/boards/%s/scores"):format(board), token, body)
end

---@param count integer
---@param work function
---@return fun(): number # which gives the seconds of one call
local function timed(count, work, ...)
  local first, second, third, fourth = ...
  return function()
    return rounds.time(function()
      for _ = 1, count do
        work(first, second, third, fourth)
      end
    end) / count
  end
end

---@param title string
---@param ours fun(): number
---@param other fun(): number
local function compare(title, ours, other)
  local times = rounds.run({ ours, other }, function(turn)
    return turn()
  end)
  rounds.print_row {
    title,
    rounds.show(rounds.median(times[ours])),
    rounds.beside(times[ours], times[other]),
  }
end

---@param server bench.Server
---@param ask bench.Ask
local function measure(server, ask)
  local token, random = nil, require("openssl.rand").bytes
  for _ = 1, PLAYERS do
    token = dkjson.decode(ask("POST /v1/players", nil, '{"name":"Ann"}')).token
    submit(ask, "short", token, "1")
    submit(ask, "large", token, random(LARGE))
  end
  local plain = timed(SUBMITS_A_ROUND, submit, ask, "plain", token)
  for _, steps in ipairs { "1", "1000000" } do
    files.write(server.folder .. "/run", '{"values":{"score":1}}\n' .. steps)
    local line =
      'export LUA_PATH="$PWD/lua/?.lua;;"; cd %s; for _ in %s; do %s verify.lua <run; done'
    local by_hand =
      timed(1, shell.check, line:format(server.folder, ("x "):rep(SUBMITS_A_ROUND), arg[-1]))
    local shell_alone = timed(1, shell.check, ":")
    local title = "a verified submit of %s steps, beside its verifier by hand and a plain submit"
    compare(
      title:format(steps),
      timed(SUBMITS_A_ROUND, submit, ask, "verified", token, steps),
      function()
        return (by_hand() - shell_alone()) / SUBMITS_A_ROUND + plain()
      end
    )
  end
  compare(
    "a submit with a replay of 200 KiB, beside a plain one",
    timed(SUBMITS_A_ROUND, submit, ask, "large", token, random(LARGE)),
    plain
  )

  local short, large = "GET /v1/boards/short/scores", "GET /v1/boards/large/scores"
  local top = timed(READS_A_ROUND, ask, short)
  compare("a top 10 while both verifiers are busy, beside its usual time", function()
    local waiting = {}
    for i = 1, 2 do
      waiting[i] = coroutine.wrap(served.connected)
      waiting[i](server, function(own)
        submit(own, "verified", token, ("%d"):format(BUSY_STEPS))
      end, coroutine.yield)
    end
    shell.check("sleep 0.02")
    local seconds = top()
    waiting[1]()
    waiting[2]()
    return seconds
  end, top)
  compare(
    "a top 10 with replays of 200 KiB, beside one with tiny ones",
    timed(READS_A_ROUND, ask, large),
    top
  )
  rounds.print_row { "its reply, in bytes", tostring(#ask(large)), tostring(#ask(short)) }
end

---@param title string
---@param store string
local function run(title, store)
  local folder = files.scratch()
  files.write(folder .. "/server.lua", CONFIG:format(store, arg[-1]))
  files.write(folder .. "/verify.lua", VERIFIER)
  rounds.print_row({ title, "time", "the other's (and the ratio)" }, true)
  served.run(folder, "", function(server)
    served.connected(server, function(ask)
      measure(server, ask)
    end)
  end)
  files.remove(folder)
end

return function()
  run("SQLite", "game.db")
  local redis = redis_server.start()
  redis.command("CONFIG", "SET", "appendfsync", "always")
  local succeeded, problem = pcall(run, "Redis", "redis://127.0.0.1:" .. redis.port)
  redis.stop()
  assert(succeeded, problem)
end
