-- Timing by turns. A shared machine's speed drifts within seconds, so contenders run in short
-- rounds, and a ratio is the median of the ratios within each round.
local socket = require "socket"

local rounds = { COUNT = 20 }

---@param values number[]
---@return number
function rounds.median(values)
  local sorted = {}
  for i, value in ipairs(values) do
    sorted[i] = value
  end
  table.sort(sorted)
  return (sorted[math.ceil(#sorted / 2)] + sorted[math.floor(#sorted / 2) + 1]) / 2
end

---@param times number[]
---@param others number[]
---@return number
function rounds.ratio(times, others)
  local ratios = {}
  for round, time in ipairs(times) do
    ratios[round] = time / others[round]
  end
  return rounds.median(ratios)
end

---Wall-clock seconds, and the result. The collector is stopped: all contenders share one heap, and
---none should pay for another's garbage.
---@param work function
---@return number, any
function rounds.time(work, ...)
  collectgarbage("stop")
  local start = socket.gettime()
  local result = work(...)
  local seconds = socket.gettime() - start
  collectgarbage("restart")
  return seconds, result
end

---As `rounds.time`, without the time that the machine gave to other processes.
---@param work function
---@return number, any
function rounds.processor_time(work, ...)
  collectgarbage("stop")
  local start = os.clock()
  local result = work(...)
  local seconds = os.clock() - start
  collectgarbage("restart")
  return seconds, result
end

---Gives each contender a turn in each round, with another one first each time.
---@generic T
---@param contenders T[]
---@param turn fun(contender: T, round: integer): number returns seconds a call
---@param count? integer of rounds
---@return table<T, number[]>
function rounds.run(contenders, turn, count)
  local times = {}
  for round = 1, count or rounds.COUNT do
    for offset = 1, #contenders do
      local contender = contenders[(round + offset) % #contenders + 1]
      times[contender] = times[contender] or {}
      times[contender][round] = turn(contender, round)
    end
  end
  return times
end

---@param seconds number
---@return string
function rounds.show(seconds)
  for _, unit in ipairs { { "s", 1 }, { "ms", 1e-3 }, { "µs", 1e-6 } } do
    if seconds >= unit[2] then
      return ("%.3g %s"):format(seconds / unit[2], unit[1])
    end
  end
  return ("%.0f ns"):format(seconds / 1e-9)
end

---A peer's cell: its time, and in brackets ours divided by that.
---@param ours number[]
---@param theirs number[]
---@return string
function rounds.beside(ours, theirs)
  return ("%s (%.3g)"):format(rounds.show(rounds.median(theirs)), rounds.ratio(ours, theirs))
end

---The report goes to standard error, because lua-zset prints a line for each set it frees.
---@param line string
function rounds.print(line)
  io.stderr:write(line, "\n")
end

---Prints a row of a Markdown table, with the rule after it if it is the header.
---@param cells string[]
---@param is_header? boolean
function rounds.print_row(cells, is_header)
  rounds.print((is_header and "\n| " or "| ") .. table.concat(cells, " | ") .. " |")
  if is_header then
    rounds.print(("| --- "):rep(#cells) .. "|")
  end
end

return rounds
