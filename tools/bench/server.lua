-- `hiscore serve` with periods: its rates on SQLite and on Redis, its stalls, and its memory.
local files = require "spec.support.files"
local http = require "socket.http"
local redis_server = require "spec.support.redis_server"
local rounds = require "bench.rounds"
local served = require "bench.served_game"
local socket = require "socket"

local PLAYERS, ROUNDS, SECONDS, PAST_DAYS = 100000, 5, 1, 20
local BUSY_GAME = { players = PLAYERS, active = PLAYERS, past_days = 1 }
local CASES = {
  { "top", "a top 10" },
  { "around", "ten rows around me, with a token" },
  { "page", "a board's page" },
  { "submit", "a durable submit with a key" },
  { "mix", "a mix with one submit in ten" },
}
-- Once the file "tomorrow" exists, the server's clock is a day ahead.
local CLOCK = [[local time, looked, skew = os.time, 0, 0
function os.time(date)
  local now = time(date)
  if not date and now ~= looked and skew == 0 then
    looked, skew = now, io.open("tomorrow") and 86400 or 0
  end
  return date and now or now + skew
end]]

local bench = {}

---@param servers bench.Server[]
local function print_rates(servers)
  local slow = "99th percentile"
  rounds.print_row(
    { PLAYERS .. " players", "SQLite, a second", slow, "Redis, a second", slow },
    true
  )
  for _, case in ipairs(CASES) do
    local percentiles, cells = {}, { case[2] }
    local times = rounds.run(servers, function(server, round)
      local result = served.load(server, case[1], PLAYERS, SECONDS)
      percentiles[server] = percentiles[server] or {}
      percentiles[server][round] = result.percentile_99
      return result.seconds / result.requests
    end, ROUNDS)
    for _, server in ipairs(servers) do
      cells[#cells + 1] = ("%.0f"):format(1 / rounds.median(times[server]))
      cells[#cells + 1] = rounds.show(rounds.median(percentiles[server]))
    end
    rounds.print_row(cells)
  end
end

function bench.speed()
  local redis = redis_server.start()
  local succeeded, problem = pcall(function()
    local folders =
      { served.fill(BUSY_GAME), served.fill(BUSY_GAME, "redis://127.0.0.1:" .. redis.port) }
    redis.command("CONFIG", "SET", "appendfsync", "always")
    served.run(folders[1], "", function(on_sqlite)
      served.run(folders[2], "", function(on_redis)
        print_rates { on_sqlite, on_redis }
      end)
    end)
    files.remove(folders[1])
    files.remove(folders[2])
  end)
  redis.stop()
  assert(succeeded, problem)
end

---@param server bench.Server
---@return number seconds
local function time_top_10(server)
  local start = socket.gettime()
  assert(select(2, http.request(server.url .. served.SCORES)) == 200)
  return socket.gettime() - start
end

---The slowest top 10 while the server answers some requests, and for a while afterwards.
---@param server bench.Server
---@param requests { [1]: string, token: string?, body: string? }[] each with its method and path
---@return number seconds
local function longest_wait(server, requests)
  local longest = 0
  for _, request in ipairs(requests) do
    local connection, body =
      assert(socket.connect(server.url:match("//(.*):(%d+)"))), request.body or ""
    local login = request.token and ("Authorization: Bearer %s\r\n"):format(request.token) or ""
    local text = "%s HTTP/1.0\r\n%sContent-Length: %d\r\n\r\n%s"
    assert(connection:send(text:format(request[1], login, #body, body)))
    repeat
      longest = math.max(longest, time_top_10(server))
    until socket.select({ connection }, nil, 0.001)[1]
    local reply = assert(connection:receive("*a"))
    assert(reply:find("^%S+ 20"), reply)
    connection:close()
  end
  for _ = 1, 1000 do
    longest = math.max(longest, time_top_10(server))
    socket.sleep(0.002)
  end
  return longest
end

---@param players integer
function bench.stalls(players)
  local size = { players = players, active = math.floor(players / 10), past_days = PAST_DAYS }
  local folder, past_days = served.fill(size), {}
  for day = 1, PAST_DAYS do
    local key = os.date("!%Y-%m-%d", os.time() - day * served.DAY)
    past_days[day] = { ("GET %s?period=%s"):format(served.SCORES, key) }
  end
  local submit =
    { "POST " .. served.SCORES, token = served.token(1), body = '{"values":{"score":1}}' }
  local ban =
    { "PATCH /v1/players/" .. served.id(2), token = served.ADMIN, body = '{"banned":true}' }
  local start = socket.gettime()
  served.run(folder, CLOCK, function(server)
    local function report(title, seconds)
      rounds.print_row { title, rounds.show(seconds), ("%.0f"):format(served.resident(server.pid)) }
    end
    time_top_10(server)
    rounds.print_row(
      { players .. " players", "the longest wait for a top 10", "resident MB" },
      true
    )
    report("the start", socket.gettime() - start)
    report("the first submit", longest_wait(server, { submit }))
    report("reading every past day", longest_wait(server, past_days))
    report("a ban", longest_wait(server, { ban }))
    report(
      "a deletion",
      longest_wait(server, { { "DELETE /v1/players/me", token = served.token(3) } })
    )
    files.write(folder .. "/tomorrow", "")
    local longest = longest_wait(server, {})
    report("midnight, which drops a day", math.max(longest, longest_wait(server, { submit })))
  end)
  files.remove(folder)
end

function bench.memory()
  local folder = served.fill(BUSY_GAME)
  rounds.print_row({ "minute of load", "requests a second", "resident MB" }, true)
  served.run(folder, "", function(server)
    for minute = 1, 10 do
      local result = served.load(server, "mix", PLAYERS, 60)
      rounds.print_row {
        tostring(minute),
        ("%.0f"):format(result.requests / result.seconds),
        ("%.1f"):format(served.resident(server.pid)),
      }
    end
  end)
  files.remove(folder)
end

return bench
