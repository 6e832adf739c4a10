-- What groups and tokens cost, beside the same calls without them.
local hiscore = require "hiscore"
local redis = require "hiscore.redis"
local redis_server = require "spec.support.redis_server"
local Client = require "hiscore.private.redis.client"
local rounds = require "bench.rounds"
local sqlite = require "hiscore.sqlite"
local workload = require "bench.workload"

local live = {}

local CALLS_A_ROUND, STORED_CALLS_A_ROUND, BATCH_ROWS = 20000, 500, 50000
local COLUMNS = { "name", "score", { "country", type = "string" }, { "cohort", type = "integer" } }
local COUNTRIES, COHORTS = { "br", "de", "in", "jp", "us" }, 30000

---@param player integer
---@param random fun(limit: integer): integer
---@return table
local function row_of(player, random)
  return {
    name = workload.name(player),
    score = random(1000000000),
    country = COUNTRIES[player % #COUNTRIES + 1],
    cohort = player % COHORTS,
  }
end

---@param board any
---@param rows integer
---@param make_row fun(player: integer, random: function): table
local function fill(board, rows, make_row)
  local random = workload.random(7)
  for first = 1, rows, BATCH_ROWS do
    local list = {}
    for player = first, math.min(first + BATCH_ROWS - 1, rows) do
      list[#list + 1] = make_row(player, random)
    end
    assert(board:submit_all(list))
  end
end

---@param times number[]
---@param plain number[]
---@return string
local function beside(times, plain)
  return ("%s (%.2f)"):format(rounds.show(rounds.median(times)), rounds.ratio(times, plain))
end

---Every board has the same columns and rows, and gets the same calls.
---@param rows integer
function live.groups(rows)
  local sides = {
    { title = "no groups" },
    { title = "5 groups", groups = { "country" } },
    { title = "30,000 groups", groups = { "cohort" } },
    { title = "both columns", groups = { "country", "cohort" } },
  }
  for _, side in ipairs(sides) do
    side.board = hiscore.new { keep = "sum", columns = COLUMNS, groups = side.groups }
    fill(side.board, rows, row_of)
    side.column, side.views = side.groups and side.groups[#side.groups], {}
    for _, group in ipairs(side.column and side.board:groups(side.column) or {}) do
      side.views[group.value] = side.board:group(side.column, group.value)
    end
  end

  ---Each turn makes its own lists, so that no side finds them in the cache more than another.
  local function measure(title, work)
    local times = rounds.run(sides, function(side, round)
      local random = workload.random(round + #title * rounds.COUNT)
      local calls = { name = {}, score = {}, country = {}, cohort = {}, source = {} }
      for i = 1, CALLS_A_ROUND do
        local row = row_of(random(rows), random)
        row.source = side.views[row[side.column]] or side.board
        for field, list in pairs(calls) do
          list[i] = row[field]
        end
      end
      return rounds.processor_time(work, side, calls) / CALLS_A_ROUND
    end)
    local cells = { title, rounds.show(rounds.median(times[sides[1]])) }
    for i = 2, #sides do
      cells[i + 1] = beside(times[sides[i]], times[sides[1]])
    end
    rounds.print_row(cells)
  end

  local header = { ("%d rows"):format(rows) }
  for i, side in ipairs(sides) do
    header[i + 1] = side.title
  end
  rounds.print_row(header, true)
  measure("rank, on a view that is kept", function(_, calls)
    local names, sources = calls.name, calls.source
    for i = 1, #names do
      assert(sources[i]:rank(names[i]))
    end
  end)
  measure("rank, on a new view", function(side, calls)
    local board, column, names, values = side.board, side.column, calls.name, calls[side.column]
    for i = 1, #names do
      assert((column and board:group(column, values[i]) or board):rank(names[i]))
    end
  end)
  measure("submit(name, score)", function(side, calls)
    local board, names, scores = side.board, calls.name, calls.score
    for i = 1, #names do
      assert(board:submit(names[i], scores[i]))
    end
  end)
  measure("submit of a whole row", function(side, calls)
    local board, row = side.board, {}
    for i = 1, #calls.name do
      row.name, row.score = calls.name[i], calls.score[i]
      row.country, row.cohort = calls.country[i], calls.cohort[i]
      assert(board:submit(row))
    end
  end)
  for _, side in ipairs(sides) do
    side.board:close()
  end
end

---@param title string
---@param store any
---@param rows integer
---@param ask_server? fun(): number, number its round trips and processor time so far
local function compare_tokens(title, store, rows, ask_server)
  local function used()
    local trips, seconds = 0, 0.0
    if ask_server then
      trips, seconds = ask_server()
    end
    return trips, seconds + os.clock()
  end
  local function plain_row(player, random)
    return { name = workload.name(player), score = random(1000000000) }
  end
  local board = assert(store:board("bench", { keep = "sum" }))
  fill(board, #board == 0 and rows or 0, plain_row)
  local function submit(row)
    return board:submit(row.name, row.score)
  end
  local function submit_once(row)
    return board:submit_once(row.token, row.name, row.score)
  end

  local random, made = workload.random(31), { [submit] = 0, [submit_once] = 0 }
  local busy = { [submit] = {}, [submit_once] = {} }
  local times = rounds.run({ submit, submit_once }, function(call, round)
    local list = {}
    for i = 1, STORED_CALLS_A_ROUND do
      list[i] = plain_row(random(rows), random)
      list[i].token = ("%08x-%d-%d-%s"):format(random(1000000000), round, i, title)
    end
    local trips_before, busy_before = used()
    local seconds = rounds.time(function()
      for _, row in ipairs(list) do
        assert(select(2, assert(call(row))) == "updated")
      end
    end)
    local trips_after, busy_after = used()
    made[call] = made[call] + trips_after - trips_before
    busy[call][round] = busy_after - busy_before
    return seconds / #list
  end)
  local calls = rounds.COUNT * STORED_CALLS_A_ROUND
  rounds.print_row {
    title,
    rounds.show(rounds.median(times[submit])),
    beside(times[submit_once], times[submit]),
    ("%.2f"):format(rounds.ratio(busy[submit_once], busy[submit])),
    ask_server and ("%.3g and %.3g"):format(made[submit] / calls, made[submit_once] / calls) or "",
  }
  board:close()
  store:close()
end

---@param port integer
---@param rows integer
local function tokens_on_redis(port, rows)
  local client = Client.new { host = "127.0.0.1", port = port, timeout = 5 }
  compare_tokens("Redis", assert(redis.connect { port = port }), rows, function()
    local stats = assert(client:call("", { "INFO", "everything" }, false))
    local function figure(name)
      return tonumber(stats:match(name .. "([%d.]+)")) or 0
    end
    return figure("cmdstat_evalsha:calls=") + figure("cmdstat_eval:calls="),
      figure("used_cpu_sys:") + figure("used_cpu_user:")
  end)
end

---@param rows integer
function live.tokens(rows)
  rounds.print_row(
    { ("%d rows"):format(rows), "submit", "submit_once", "in processor time", "round trips" },
    true
  )
  local path = os.tmpname()
  for _, sync in ipairs { true, false } do
    local store = assert(sqlite.open(path, { sync = sync }))
    compare_tokens("SQLite, sync = " .. tostring(sync), store, rows)
  end
  for _, suffix in ipairs { "", "-wal", "-shm" } do
    os.remove(path .. suffix)
  end
  local server = redis_server.start()
  local ran, message = pcall(tokens_on_redis, server.port, rows)
  server.stop()
  assert(ran, message)
end

return live
