-- `each` and `sorted`. Times are processor time.
local hiscore = require "hiscore"
local rounds = require "bench.rounds"
local workload = require "bench.workload"

local listing = {}

local EACH_ROWS, ROWS_A_ROUND = 10000, 100000
local COLUMNS = { "name", "score", { "level", type = "integer" } }

-- Compiled afresh for each measure, so that LuaJIT gives each its own traces.
local LOOPS = [[
  local board, starts, length, writes = ...
  local sum = 0
  for i = 1, #starts do
    if writes then
      board:submit("busy", i)
    end
    for rank, name, score in board:each(starts[i], starts[i] + length - 1) do
      sum = sum + rank + #name + score
    end
  end
  return sum
]]

---@param title string
---@param rows integer
---@return hiscore.Board
local function start_table(title, rows)
  local board, random = hiscore.new { keep = "last", columns = COLUMNS }, workload.random(17)
  for row = 1, rows do
    board:submit { name = workload.name(row), score = random(1e9), level = random(100) }
  end
  rounds.print_row({ title, "hiscore" }, true)
  return board
end

---@param title string
---@param calls integer that `work` makes
---@param work function
---@param count? integer of rounds
local function print_time(title, calls, work, count)
  local times = rounds.run({ work }, function()
    collectgarbage()
    return rounds.processor_time(work) / calls
  end, count)
  rounds.print_row { title, rounds.show(rounds.median(times[work])) }
end

---@param title string
local function time_loops(title)
  local board, random = start_table(title, EACH_ROWS), workload.random(19)
  for _, measure in ipairs {
    { "each(1, 10)", length = 10 },
    { "each(1, 100)", length = 100 },
    { "10 rows from anywhere", length = 10, anywhere = true },
    { "the whole board", length = EACH_ROWS },
    { "a submit, then each(1, 10)", length = 10, writes = true },
  } do
    local starts = {}
    for i = 1, ROWS_A_ROUND / measure.length do
      starts[i] = measure.anywhere and random(EACH_ROWS - measure.length) or 1
    end
    local loop = assert((rawget(_G, "loadstring") or load)(LOOPS))
    if package.loaded.jit then
      package.loaded.jit.flush()
    end
    print_time(measure[1], #starts, function()
      return loop(board, starts, measure.length, measure.writes)
    end)
  end
end

function listing.each()
  time_loops(("%d rows"):format(EACH_ROWS))
  local jit = package.loaded.jit
  if jit then
    jit.off()
    time_loops(("%d rows, JIT off"):format(EACH_ROWS))
    jit.on()
  end
end

---@param rows integer
function listing.sorted(rows)
  local board = start_table(("%d rows"):format(rows), rows)
  for _, measure in ipairs {
    { "name asc" },
    { "score asc" },
    { "level desc" },
    { "level desc", "name asc" },
    { "name asc", first = math.ceil(rows / 2) },
  } do
    local order, first = { measure[1], measure[2] }, measure.first or 1
    local title = ('sorted({ "%s" }, %d, %d)'):format(table.concat(order, '", "'), first, first + 9)
    print_time(title, 1, function()
      return board:sorted(order, first, first + 9)
    end, 3)
  end
end

return listing
