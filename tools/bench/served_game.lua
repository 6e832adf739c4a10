-- A game with day and week periods, its server, and the load on it.
local Game = require "hiscore.game.game"
local Players = require "hiscore.game.players"
local files = require "spec.support.files"
local locations = require "hiscore.private.locations"
local read_config = require "hiscore.server.config"
local secrets = require "hiscore.game.secrets"
local shell = require "spec.support.shell"
local socket = require "socket"
local workload = require "bench.workload"

local SECRET, ADMIN, ROWS_A_BATCH = ("ab"):rep(32), ("cd"):rep(16), 50000
local CONFIG = [[return { store = %q, boards = {
  arcade = { keep = "last", every = { "day", "week" }, history = %d } },
  limits = { requests = math.huge, writes = math.huge, players = math.huge } }]]
local REQUEST = "%s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n%s"
-- For wrk. Without a function it repeats one request, which is fastest.
local SCRIPT = [[
local case, players, secret = %q, %d, %q
local path = "/v1/boards/arcade/scores"
math.randomseed(%d)
wrk.path = case == "page" and "/boards/arcade" or path
if case == "around" or case == "submit" or case == "mix" then request = function()
  local headers = { Authorization = ("Bearer %%016x.%%s"):format(math.random(players), secret) }
  local draw = case == "mix" and math.random() or case == "around" and 1 or 0
  if draw > 0.55 then return wrk.format("GET", path .. "?around=me", headers) end
  if draw > 0.1 then return wrk.format("GET", path) end
  local score = math.random(1e9)
  headers["Idempotency-Key"] = tostring(score)
  local body = ('{"values":{"score":%%d},"played_at":%%d}'):format(score, os.time())
  return wrk.format("POST", path, headers, body)
end end
function done(summary, latency)
  local errors = summary.errors
  print("result", summary.duration / 1e6, summary.requests, latency:percentile(99) / 1e6,
    errors.status + errors.connect + errors.read + errors.write)
end]]

local served = { DAY = 86400, ADMIN = ADMIN, SCORES = "/v1/boards/arcade/scores" }

---@param number integer
---@return string
function served.id(number)
  return ("%016x"):format(number)
end

---@param number integer
---@return string
function served.token(number)
  return served.id(number) .. "." .. SECRET
end

---@class bench.GameSize
---@field players integer who all have a row for all time
---@field active integer how many of them have one in each period
---@field past_days integer

---@param count integer
---@param write fun(first: integer, last: integer)
local function in_batches(count, write)
  for first = 1, count, ROWS_A_BATCH do
    write(first, math.min(first + ROWS_A_BATCH - 1, count))
  end
end

---@param size bench.GameSize
---@param url? string of a Redis store, in place of an SQLite file
---@return string folder with the server's settings
function served.fill(size, url)
  local folder, random, now = files.scratch(), workload.random(7), os.time()
  local path = url or folder .. "/game.db"
  files.write(folder .. "/server.lua", CONFIG:format(path, size.past_days))
  local store = locations.open(locations.locate(path), "create")
  local game = Game.start(store, read_config(folder .. "/server.lua").boards, print)
  local board, hash = game.boards[1], secrets.hash(SECRET)
  in_batches(size.players, function(first, last)
    local records = { count = last - first + 1 } ---@type table<string, string|integer>
    for i = first, last do
      local player = { state = "active", name = workload.name(i), hashes = hash, created = i }
      records[Players.key(served.id(i))] = Players.encode(player)
    end
    game.storage:write(records)
  end)
  local parts = { board:part(nil, now), board:part("week", now) }
  for day = 0, size.past_days do
    parts[#parts + 1] = board:part("day", now - day * served.DAY)
  end
  for _, part in ipairs(parts) do
    local stored = assert(store:board(part.name, board.rules.options))
    assert(game.storage.catalogue:index(part.name))
    in_batches(part.period and size.active or size.players, function(first, last)
      local rows = {}
      for i = first, last do
        rows[#rows + 1] = { player = served.id(i), score = random(1000000000) }
      end
      assert(stored:submit_all(rows))
    end)
    stored:close()
  end
  store:close()
  return folder
end

---@class bench.Server
---@field folder string
---@field url string
---@field pid string

---Runs `work` with a server, which is stopped whatever happens.
---@param folder string
---@param lua string code that runs first
---@param work fun(server: bench.Server)
function served.run(folder, lua, work)
  local root, out = shell.check("pwd"), os.tmpname()
  local line = "cd %s; HISCORE_ADMIN_TOKEN=%s %s -e 'loadfile(%q)(%q)' -e %s %s"
    .. " serve server.lua --port 0 >%s 2>log & echo $!"
  local examples, command = root .. "/examples/", shell.quote(root .. "/tools/hiscore")
  local setup = examples .. "checkout.lua"
  local pid = shell.check(
    line:format(folder, ADMIN, arg[-1], setup, examples, shell.quote(lua), command, out)
  )
  local succeeded, problem = pcall(function()
    while not files.read(out):find("http://.*/") do
      shell.check("sleep 0.01; kill -0 " .. pid)
    end
    work { folder = folder, url = files.read(out):match("http://[^/]*"), pid = pid }
  end)
  shell.capture("kill " .. pid)
  os.remove(out)
  assert(succeeded, problem)
end

---@param pid string
---@return number megabytes
function served.resident(pid)
  return tonumber(shell.check("ps -o rss= -p " .. pid)) / 1e3
end

---@alias bench.Ask fun(line: string, token?: string, body?: string): string

---@return string body of a reply, which must be a success
local function receive(connection)
  local status, length = assert(connection:receive()), nil
  repeat
    local header = assert(connection:receive())
    length = length or tonumber(header:lower():match("^content%-length: (%d+)"))
  until header == ""
  local body = assert(connection:receive(length))
  assert(status:find("^%S+ 20"), body)
  return body
end

---Runs `work` with one connection. It calls `pause` between a request and its reply.
---@param server bench.Server
---@param work fun(ask: bench.Ask): any
---@param pause? function
---@return any
function served.connected(server, work, pause)
  local connection = assert(socket.connect(server.url:match("//(.*):(%d+)")))
  connection:setoption("tcp-nodelay", true) -- LuaSocket sends a large body in parts.
  local result = work(function(line, token, body)
    local login = token and ("Authorization: Bearer %s\r\n"):format(token) or ""
    assert(connection:send(REQUEST:format(line, login, #(body or ""), body or "")))
    if pause then
      pause()
    end
    return receive(connection)
  end)
  connection:close()
  return result
end

local seeds = workload.random(11)

---@param server bench.Server
---@param case "top"|"around"|"page"|"submit"|"mix"
---@param players integer
---@param seconds integer
---@return { seconds: number, requests: number, percentile_99: number }
function served.load(server, case, players, seconds)
  local script = server.folder .. "/wrk.lua"
  files.write(script, SCRIPT:format(case, players, SECRET, seeds(1000000000)))
  local printed = shell.check(("wrk -t 1 -c 16 -d %d -s %s %s"):format(seconds, script, server.url))
  local took, requests, slow, errors = printed:match("result\t(%S+)\t(%S+)\t(%S+)\t(%S+)")
  assert(errors == "0", printed)
  return { seconds = took + 0, requests = requests + 0, percentile_99 = slow + 0 }
end

return served
