-- What sharing an SQLite database costs: a read's check for news, a crowd of writers, and workers
-- that are far behind.
local process = require "spec.support.process"
local rounds = require "bench.rounds"
local socket = require "socket"
local workload = require "bench.workload"

local SMALL_ROWS, RANKS_A_ROUND = 10000, 20000
local CROWD, CROWD_SECONDS, CROWD_ROUNDS = 32, 2, 3
local WORKERS, SHARE_CHANGED = 8, 0.3

local shared = {}

---@class bench.SharedBoard
---@field path string
---@field rows integer
---@field board any

---Gives new scores to the first `count` players.
---@param board any
---@param count integer
---@param seed integer
local function submit_batch(board, count, seed)
  local list, random = {}, workload.random(seed)
  for i = 1, count do
    list[i] = { name = workload.name(i), score = random(1000000000) }
  end
  assert(board:submit_all(list))
end

---Prints the row that `measure` makes of a new database.
---@param title string
---@param rows integer
---@param measure fun(side: bench.SharedBoard, argument: any): string
---@param argument? any
local function print_measure(title, rows, measure, argument)
  local path = os.tmpname()
  local store = assert(require("hiscore.sqlite").open(path, { sync = false }))
  local board = assert(store:board("bench", { keep = "last" }))
  store:close()
  submit_batch(board, rows, 37)
  local ran, cell = pcall(measure, { path = path, rows = rows, board = board }, argument)
  board:close()
  for _, suffix in ipairs { "", "-wal", "-shm", ".go" } do
    os.remove(path .. suffix)
  end
  assert(ran, cell)
  rounds.print_row { title, cell }
end

---@param side bench.SharedBoard
---@return string
local function time_ranks(side)
  local board, names, random = side.board, {}, workload.random(41)
  for i = 1, RANKS_A_ROUND do
    names[i] = workload.name(random(SMALL_ROWS))
  end
  local times = rounds.run({ side }, function()
    return rounds.time(function()
      for i = 1, #names do
        assert(board:rank(names[i]))
      end
    end) / #names
  end)
  return rounds.show(rounds.median(times[side]))
end

---@class bench.Crowd
---@field count integer of processes
---@field sync boolean
---@field seconds number for which each submits; it does so at least once
---@field meanwhile? function runs when all have the board open

---@param side bench.SharedBoard
---@param crowd bench.Crowd
---@return { rate: number, busy: integer, longest: number }
local function run_crowd(side, crowd)
  local pipes, orders = {}, side.path .. ".go"
  for i = 1, crowd.count do
    local command = ("%s tools/bench/sqlite_worker.lua %s %s %d %d"):format(
      process.quote(process.lua),
      process.quote(side.path),
      tostring(crowd.sync),
      side.rows,
      math.random(1000000)
    )
    pipes[i] = assert(io.popen(command))
    assert(pipes[i]:read("*l") == "open")
  end
  if crowd.meanwhile then
    crowd.meanwhile()
  end
  local start = socket.gettime() + 0.1
  local file = assert(io.open(orders .. ".new", "w"))
  file:write(("%f %f"):format(start, start + crowd.seconds))
  file:close()
  assert(os.rename(orders .. ".new", orders))

  local writes, busy, longest, ended = 0, 0, 0, start
  for _, pipe in ipairs(pipes) do
    local own_writes, own_busy, own_longest, own_end = pipe:read("*n", "*n", "*n", "*n")
    pipe:close()
    writes, busy = writes + own_writes, busy + own_busy
    longest, ended = math.max(longest, own_longest), math.max(ended, own_end)
  end
  os.remove(orders)
  return { rate = writes / (ended - start), busy = busy, longest = longest }
end

---@param side bench.SharedBoard
---@param sync boolean
---@return string
local function compare_crowd(side, sync)
  local busy, longest = 0, 0
  local rates = rounds.run({ 1, CROWD }, function(count)
    local result = run_crowd(side, { count = count, sync = sync, seconds = CROWD_SECONDS })
    busy, longest = busy + result.busy, math.max(longest, result.longest)
    return result.rate
  end, CROWD_ROUNDS)
  return ("%.0f ÷ %.0f a second = %.2f; %d busy; longest call %s"):format(
    rounds.median(rates[CROWD]),
    rounds.median(rates[1]),
    rounds.ratio(rates[CROWD], rates[1]),
    busy,
    rounds.show(longest)
  )
end

---@param side bench.SharedBoard
---@return string
local function submit_after_batch(side)
  local function meanwhile()
    submit_batch(side.board, math.ceil(side.rows * SHARE_CHANGED), 43)
  end
  local result =
    run_crowd(side, { count = WORKERS, sync = true, seconds = 0, meanwhile = meanwhile })
  return ("%d busy; longest call %s"):format(result.busy, rounds.show(result.longest))
end

local function print_header()
  rounds.print_row({ "SQLite", "hiscore" }, true)
end

function shared.reads()
  print_header()
  print_measure(("rank, %d rows"):format(SMALL_ROWS), SMALL_ROWS, time_ranks)
end

function shared.crowd()
  print_header()
  for _, sync in ipairs { true, false } do
    local title = ("%d writers ÷ one, %d rows, sync = %s"):format(
      CROWD,
      SMALL_ROWS,
      tostring(sync)
    )
    print_measure(title, SMALL_ROWS, compare_crowd, sync)
  end
end

---@param rows integer
function shared.batch(rows)
  local title = "%d workers submit after a batch changed %.0f%% of %d rows"
  print_header()
  print_measure(title:format(WORKERS, SHARE_CHANGED * 100, rows), rows, submit_after_batch)
end

return shared
