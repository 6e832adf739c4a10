-- Writes to Redis: each kind of submit, crowds of writers, and the calls that could be costly.
local Client = require "hiscore.private.redis.client"
local child = require "spec.support.child"
local redis_server = require "spec.support.redis_server"
local rounds = require "bench.rounds"
local socket = require "socket"
local workload = require "bench.workload"

local MOST_ROWS, CALLS_A_ROUND, WRITERS, CROWD_SECONDS = 100000, 300, 32, 2
local OTHER_BOARDS, RIVALLED_ROWS, PLAYER_ROWS, PLAYER_ROUNDS = 100, 2000, 200000, 3

---@param port integer
---@return fun(...: string): any
local function bare_client(port)
  local client = Client.new { host = "127.0.0.1", port = port, timeout = 60 }
  return function(...)
    local reply, problem = client:call("bare", { ... }, true)
    return assert(reply, problem)
  end
end

---@param count integer
---@param name_of fun(player: integer): string
---@return table[]
local function scored_rows(count, name_of)
  local rows, random = {}, workload.random(7)
  for player = 1, count do
    rows[player] = { name = name_of(player), score = random(1000000000) }
  end
  return rows
end

---A store that calls `before` ahead of each round trip.
---@param port integer
---@param before fun(...: string)
---@return hiscore.Store
local function watched_store(port, before)
  local client = Client.new { host = "127.0.0.1", port = port, timeout = 60 }
  local function call(...)
    before(...)
    local reply, problem = client:call("bare", { ... }, true)
    return reply, problem
  end
  return assert(require("hiscore.redis").connect { call = call })
end

---@param port integer
---@param rows integer
local function submits(port, rows)
  local store, bare = assert(require("hiscore.redis").connect { port = port }), bare_client(port)
  local players, random, tokens = scored_rows(rows, workload.name), workload.random(31), 0
  for _, row in ipairs(players) do
    bare("ZADD", "bare", tostring(-row.score), row.name)
  end
  local function zadd(name, score)
    return bare("ZADD", "bare", tostring(-score), name)
  end
  local header = ("%d rows"):format(rows)
  rounds.print_row({ header, "submit", "round trips", "÷ ZADD", "submit_once ÷ submit" }, true)
  for _, keep in ipairs { "all", "best", "last", "sum" } do
    local board = assert(store:board(keep, { keep = keep }))
    assert(board:submit_all(players))
    local calls = 0
    local function submit(name, score)
      calls = calls + 1
      return board:submit(name, score)
    end
    local function once(name, score)
      calls, tokens = calls + 1, tokens + 1
      return board:submit_once("token " .. tokens, name, score)
    end
    bare("CONFIG", "RESETSTAT")
    local times = rounds.run({ submit, once, zadd }, function(call)
      return rounds.time(function()
        for _ = 1, CALLS_A_ROUND do
          assert(call(players[random(rows)].name, random(1000000000)))
        end
      end) / CALLS_A_ROUND
    end)
    rounds.print_row {
      keep,
      rounds.show(rounds.median(times[submit])),
      ("%.3g"):format(bare("INFO", "commandstats"):match("evalsha:calls=(%d+)") / calls),
      ("%.3g"):format(rounds.ratio(times[submit], times[zadd])),
      ("%.3g"):format(rounds.ratio(times[once], times[submit])),
    }
    assert(store:drop(keep))
  end
end

local WRITER = [[
  local socket = require "socket"
  local board = require("hiscore.redis").connect({ port = %d }):board(%q, { keep = "sum" })
  local start, stop, stored, busy = %f, %f, 0, 0
  socket.sleep(start - socket.gettime())
  while socket.gettime() < stop do
    local rank, message, code = board:submit("Ann", 1)
    assert(rank or code == "busy", message)
    stored, busy = stored + (rank and 1 or 0), busy + (rank and 0 or 1)
  end
  io.write(stored, " ", busy)]]

---@param port integer
local function crowds(port)
  local store, alone = assert(require("hiscore.redis").connect { port = port }), nil
  rounds.print_row({ "writers on one total", "submits a second", "÷ one writer's", "busy" }, true)
  for _, writers in ipairs { 1, WRITERS } do
    local name, start, pipes, stored, busy = "crowd" .. writers, socket.gettime() + 2, {}, 0, 0
    for writer = 1, writers do
      pipes[writer] = child.start(WRITER:format(port, name, start, start + CROWD_SECONDS))
    end
    for _, pipe in ipairs(pipes) do
      local printed = pipe:read("*a")
      pipe:close()
      local its_stored, its_busy = printed:match("^(%d+) (%d+)$")
      stored, busy = stored + assert(its_stored, printed), busy + its_busy
    end
    assert(assert(store:board(name)):score("Ann") == stored, "the total is wrong")
    alone = alone or stored
    local rate = ("%.0f"):format(stored / CROWD_SECONDS)
    rounds.print_row { tostring(writers), rate, ("%.3g"):format(stored / alone), tostring(busy) }
  end
end

---@param port integer
---@return table<string, integer> trips by call
local function periods(port)
  local count, now, trips = 0, 0, {}
  local store = watched_store(port, function()
    count = count + 1
  end)
  for board = 1, OTHER_BOARDS do
    assert(store:board("other" .. board))
  end
  local function clock()
    return now
  end
  local options = { store = store, name = "daily", every = "day", history = 8, clock = clock }
  local daily = require("hiscore.periodic").new(options)
  for day = 0, 1 do
    now = day * 86400
    assert(daily:current():submit("Ann", 1))
  end
  for method, argument in pairs { current = false, previous = 1, get = "1970-01-01" } do
    now, count = now + 60, 0
    assert(daily[method](daily, argument))
    trips[method] = count
  end
  return trips
end

---The round trips of a batch whose every player a rival writes to between its plan and its writes.
---@param port integer
---@return integer
local function rivalled_batch(port)
  local rows, count, is_armed = scored_rows(RIVALLED_ROWS, workload.name), 0, false
  local rival = assert(watched_store(port, tostring):board("sums", { keep = "sum" }))
  local store = watched_store(port, function(...)
    count = count + 1
    if is_armed and table.concat({ ... }, " "):find(" submit_all ", 1, true) then
      is_armed = not assert(rival:submit_all(rows))
    end
  end)
  local board = assert(store:board("sums"))
  assert(board:submit_all(rows))
  count, is_armed = 0, true
  assert(board:submit_all(rows))
  local trips = count
  assert(board:score(rows[1].name) == 3 * rows[1].score, "the total is wrong")
  return trips
end

---The server's seconds of CPU for renaming, and then for removing, a player with many rows.
---@param port integer
---@return number, number
local function large_player(port)
  local bare = bare_client(port)
  bare("FLUSHALL")
  local board = assert(watched_store(port, tostring):board("runs", { keep = "all" }))
  assert(board:submit_all(scored_rows(PLAYER_ROWS + PLAYER_ROWS / 4, function(row)
    return row % 5 == 0 and workload.name(row) or "Ann"
  end)))
  local function used()
    local cpu = bare("INFO", "cpu")
    return cpu:match("used_cpu_sys:(%S+)") + cpu:match("used_cpu_user:(%S+)")
  end
  local start = used()
  assert(board:update("Ann", { name = "Anna" }))
  local renamed = used()
  assert(board:remove("Anna") == PLAYER_ROWS)
  return renamed - start, used() - renamed
end

---@param port integer
local function costly_calls(port)
  bare_client(port)("FLUSHALL")
  local trips, batch, removals = periods(port), rivalled_batch(port), {}
  local renames = rounds.run({ port }, function(_, round)
    local rename, removal = large_player(port)
    removals[round] = removal
    return rename
  end, PLAYER_ROUNDS)[port]
  rounds.print_row({ "on Redis", "hiscore" }, true)
  for _, row in ipairs {
    { ("round trips of current, beside %d boards"):format(OTHER_BOARDS), trips.current },
    { "of previous", trips.previous },
    { "of get", trips.get },
    { ("round trips of %d sums, each with a rival"):format(RIVALLED_ROWS), batch },
    {
      ("server time to rename a player with %d rows"):format(PLAYER_ROWS),
      rounds.show(rounds.median(renames)),
    },
    { "to remove that player", rounds.show(rounds.median(removals)) },
  } do
    rounds.print_row(row)
  end
end

---@param rows integer
return function(rows)
  local server = redis_server.start { arguments = { "--lua-time-limit", "60000" } }
  local ran, message = pcall(function()
    submits(server.port, math.min(rows, MOST_ROWS))
    crowds(server.port)
    costly_calls(server.port)
  end)
  server.stop()
  assert(ran, message)
end
