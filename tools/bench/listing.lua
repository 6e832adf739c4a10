-- `each` and `sorted`, beside 0.1.0. Times are processor time.
local rounds = require "bench.rounds"
local workload = require "bench.workload"

local listing = {}

local EACH_ROWS, ROWS_A_ROUND = 10000, 100000
local COLUMNS = { "name", "score", { "level", type = "integer" } }

-- Compiled afresh for each side and measure, so that LuaJIT gives each its own traces.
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
---@return hiscore.Board[] # today's, and 0.1.0's if there is one
local function start_table(title, rows)
  local old = require "bench.first_release"
  local boards = {}
  for i, hiscore in ipairs { (require "hiscore"), old and old.require "hiscore" or nil } do
    local random = workload.random(17)
    boards[i] = hiscore.new { keep = "last", columns = COLUMNS }
    for row = 1, rows do
      boards[i]:submit { name = workload.name(row), score = random(1e9), level = random(100) }
    end
  end
  rounds.print_row({ title, "hiscore", old and old.name or nil }, true)
  return boards
end

---@param title string
---@param boards hiscore.Board[]
---@param calls integer that `work` makes
---@param work fun(board: hiscore.Board): any must give the same on each board
---@param count? integer of rounds
local function compare(title, boards, calls, work, count)
  local results = {}
  local times = rounds.run(boards, function(board, round)
    collectgarbage()
    local seconds, result = rounds.processor_time(work, board)
    results[round] = results[round] or result
    assert(result == results[round], "the releases disagree on " .. title)
    return seconds / calls
  end, count)
  local ours, theirs = times[boards[1]], times[boards[2]]
  rounds.print_row {
    title,
    rounds.show(rounds.median(ours)),
    theirs and rounds.beside(ours, theirs),
  }
end

---@param title string
local function compare_loops(title)
  local boards, random = start_table(title, EACH_ROWS), workload.random(19)
  for _, measure in ipairs {
    { "each(1, 10)", length = 10 },
    { "each(1, 100)", length = 100 },
    { "10 rows from anywhere", length = 10, anywhere = true },
    { "the whole board", length = EACH_ROWS },
    { "a submit, then each(1, 10)", length = 10, writes = true },
  } do
    local starts, loops = {}, {}
    for i = 1, ROWS_A_ROUND / measure.length do
      starts[i] = measure.anywhere and random(EACH_ROWS - measure.length) or 1
    end
    for _, board in ipairs(boards) do
      loops[board] = assert((rawget(_G, "loadstring") or load)(LOOPS))
    end
    if package.loaded.jit then
      package.loaded.jit.flush()
    end
    compare(measure[1], boards, #starts, function(board)
      return loops[board](board, starts, measure.length, measure.writes)
    end)
  end
end

function listing.each()
  compare_loops(("%d rows"):format(EACH_ROWS))
  local jit = package.loaded.jit
  if jit then
    jit.off()
    compare_loops(("%d rows, JIT off"):format(EACH_ROWS))
    jit.on()
  end
end

---@param rows integer
function listing.sorted(rows)
  local boards = start_table(("%d rows"):format(rows), rows)
  for _, measure in ipairs {
    { "name asc" },
    { "score asc" },
    { "level desc" },
    { "level desc", "name asc" },
    { "name asc", first = math.ceil(rows / 2) },
  } do
    local order, first = { measure[1], measure[2] }, measure.first or 1
    local title = ('sorted({ "%s" }, %d, %d)'):format(table.concat(order, '", "'), first, first + 9)
    compare(title, boards, 1, function(board)
      local names = {}
      for i, row in ipairs(board:sorted(order, first, first + 9)) do
        names[i] = row.name
      end
      return table.concat(names)
    end, 3)
  end
end

return listing
