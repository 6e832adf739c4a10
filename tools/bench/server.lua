-- `hiscore serve` on SQLite under wrk, beside a constant reply and the same submit in a loop.
local Game = require "hiscore.game.game"
local Players = require "hiscore.game.players"
local files = require "spec.support.files"
local rounds = require "bench.rounds"
local scores = require "hiscore.game.scores"
local secrets = require "hiscore.game.secrets"
local shell = require "spec.support.shell"
local socket = require "socket"
local sqlite = require "hiscore.sqlite"
local workload = require "bench.workload"

local PLAYERS, ROUNDS, SECONDS, CONNECTIONS, SECRET = 100000, 11, 2, 16, ("ab"):rep(32)
-- A day's tokens would keep the database growing for the whole run, and the rates would end it.
local CONFIG = [[return { store = "game.db", boards = { arcade = { keep = "last", remember = 60 } },
  limits = { requests = math.huge, writes = 1e9, players = math.huge } }]]
local CONSTANT = [[local http = require "hiscore.http" http.serve(
  { address = "127.0.0.1", port = 0, body = 16384, connections = 1000, timeout = 10, proxies = "" },
  function(request) http.reply(request, 200, { ["Content-Type"] = "application/json" }, "{}") end,
  function(port) io.write("http://127.0.0.1:", port, "/") io.flush() end, function() end,
  function() return math.huge, {} end)]]
-- For wrk. SHARE of the requests are submits. Without one it repeats a request, which is fastest.
local SCRIPT = [[
math.randomseed(os.time())
if SHARE then request = function()
  local id, path = ("%016x"):format(math.random(PLAYERS)), "/v1/boards/arcade/scores"
  if math.random() >= SHARE then return wrk.format("GET", path .. "?around=" .. id) end
  local score = math.random(1e9)
  return wrk.format("POST", path,
    { Authorization = "Bearer " .. id .. ".SECRET", ["Idempotency-Key"] = tostring(score) },
    ('{"values":{"score":%d},"played_at":%d}'):format(score, os.time()))
end end
function done(summary, latency)
  local errors = summary.errors
  print("result", summary.duration / 1e6 / summary.requests, latency:percentile(99) / 1e6,
    errors.status + errors.connect + errors.read + errors.write)
end]]

local bench = {}

---@param number integer
---@return string
local function id_of(number)
  return ("%016x"):format(number)
end

---@param folder string
---@return hiscore.Store, hiscore.game.Game
local function fill(folder)
  files.write(folder .. "/server.lua", CONFIG)
  local store, random = assert(sqlite.open(folder .. "/game.db")), workload.random(7)
  local game =
    Game.start(store, require "hiscore.server.config"(folder .. "/server.lua").boards, print)
  local records, rows, hash = {}, {}, secrets.hash(SECRET)
  for i = 1, PLAYERS do
    local player = { state = "active", name = workload.name(i), hashes = hash, created = i }
    records[Players.key(id_of(i))] = Players.encode(player)
    rows[i] = { player = id_of(i), score = random(1000000000) }
  end
  game.storage:write(records)
  game.storage:write { count = PLAYERS }
  assert(assert(game.storage:open("arcade")):submit_all(rows))
  return store, game
end

---Runs `work` with the URL and the pid of a server, which is stopped whatever happens.
---@param folder string
---@param arguments string for Lua
---@param work fun(url: string, pid: string)
local function with_server(folder, arguments, work)
  local root, out = shell.check("pwd"), os.tmpname()
  local line = "cd %s; %s -e 'loadfile(%q)(%q)' %s >%s 2>log & echo $!"
  local examples = root .. "/examples/"
  local pid =
    shell.check(line:format(folder, arg[-1], examples .. "checkout.lua", examples, arguments, out))
  local succeeded, problem = pcall(function()
    while not files.read(out):find("http://.*/") do
      shell.check("sleep 0.1; kill -0 " .. pid)
    end
    work(files.read(out):match("http://[^/]*"), pid)
  end)
  shell.capture("kill " .. pid)
  os.remove(out)
  assert(succeeded, problem)
end

---@param folder string
---@param url string
---@param share? number of submits
---@param seconds integer
---@return number seconds_a_request, number percentile_99
local function load(folder, url, share, seconds)
  local words = { PLAYERS = PLAYERS, SECRET = SECRET, SHARE = tostring(share) }
  files.write(folder .. "/wrk.lua", (SCRIPT:gsub("%u+", words)))
  local line = "wrk -t 1 -c %d -d %d -s %s/wrk.lua %s"
  local printed = shell.check(line:format(CONNECTIONS, seconds, folder, url))
  local each, slow, errors = printed:match("result\t(%S+)\t(%S+)\t(%S+)")
  assert(errors == "0", printed)
  return assert(tonumber(each)), assert(tonumber(slow))
end

---@return string
local function serve_arguments()
  return shell.quote(shell.check("pwd") .. "/tools/hiscore") .. " serve server.lua --port 0"
end

function bench.speed()
  local folder, own_folder, random = files.scratch(), files.scratch(), workload.random(9)
  fill(folder):close()
  local store, game = fill(own_folder)
  local function call_in_a_loop()
    local start, count = socket.gettime(), 0
    repeat
      local id, score = id_of(random(PLAYERS)), random(1000000000)
      local sent = { values = { score = score }, key = tostring(score) }
      scores.submit(game.boards[1], game.players:need(id), sent, os.time())
      count = count + 1
    until socket.gettime() - start >= SECONDS
    return (socket.gettime() - start) / count
  end

  local names, slow, times = { "constant", "around", "loop", "submit" }, {}, {}
  with_server(folder, "-e " .. shell.quote(CONSTANT), function(constant_url)
    with_server(folder, serve_arguments(), function(url)
      times = rounds.run(names, function(name, round)
        if name == "loop" then
          return call_in_a_loop()
        end
        local share = ({ around = 0, submit = 1 })[name]
        local each, percentile = load(folder, share and url or constant_url, share, SECONDS)
        slow[name] = slow[name] or {}
        slow[name][round] = percentile
        return each
      end, ROUNDS)
    end)
  end)
  rounds.print_row({ PLAYERS .. " players", "a second", "99th percentile", "share of rate" }, true)
  for i, name in ipairs(names) do
    rounds.print_row {
      name,
      ("%.0f"):format(1 / rounds.median(times[name])),
      slow[name] and rounds.show(rounds.median(slow[name])) or "",
      i % 2 == 0 and ("%.2f"):format(rounds.ratio(times[names[i - 1]], times[name])) or "",
    }
  end
  store:close()
  files.remove(folder)
  files.remove(own_folder)
end

function bench.memory()
  local folder = files.scratch()
  fill(folder):close()
  rounds.print_row({ "minute of load", "requests a second", "resident MB" }, true)
  with_server(folder, serve_arguments(), function(url, pid)
    for minute = 1, 10 do
      local rate = 1 / load(folder, url, 0.2, 60)
      local kilobytes = tonumber(shell.check("ps -o rss= -p " .. pid))
      rounds.print_row { tostring(minute), ("%.0f"):format(rate), ("%.1f"):format(kilobytes / 1e3) }
    end
  end)
  files.remove(folder)
end

return bench
