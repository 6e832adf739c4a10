-- Seeded workloads. Every peer is given the same lists, made before any clock starts.
local workload = {}

local MODULUS = 2147483647
-- Small boards come in numbers, so that a round is long enough to time.
local LEAST_TOTAL_ROWS = 100000

---A list of calls, as parallel arrays.
---@class bench.Calls
---@field board integer[]
---@field name string[]
---@field score integer[] or, for a read of ten rows, the first one's position

---@class bench.Workload
---@field rows integer in each board, once it is full
---@field boards integer
---@field fill bench.Calls the first four fifths of the rows
---@field add bench.Calls the rest
---@field update bench.Calls known players with new scores
---@field read bench.Calls known players
---@field top bench.Calls ten rows from the first
---@field anywhere bench.Calls ten rows from any position

---@alias bench.Scores "uniform"|"ties"|"one score"

---The MINSTD generator, which is exact in doubles and so the same on every Lua.
---@param seed integer
---@return fun(limit: integer): integer # from 1 to `limit`
function workload.random(seed)
  return function(limit)
    seed = seed * 48271 % MODULUS
    return math.floor(seed / MODULUS * limit) + 1
  end
end

---@param number integer
---@return string # 13 bytes
function workload.name(number)
  return ("p%012.0f"):format(number * 387420489 % 999999999989)
end

---@param kind bench.Scores
---@param random fun(limit: integer): integer
---@return integer
local function draw_score(kind, random)
  if kind == "ties" then
    return random(100)
  elseif kind == "one score" and random(10) > 1 then
    return 500000000
  end
  return random(1000000000)
end

---@return bench.Calls
local function no_calls()
  return { board = {}, name = {}, score = {} }
end

---@param rows integer
---@param scores bench.Scores
---@param one_player? boolean whether three rows in four belong to one player
---@return bench.Workload
function workload.new(rows, scores, one_player)
  assert(scores == "uniform" or scores == "ties" or scores == "one score", "unknown kind of scores")
  local random = workload.random(20240229)
  local boards = math.ceil(LEAST_TOTAL_ROWS / rows)
  local load = { rows = rows, boards = boards }
  load.fill, load.add, load.update, load.read = no_calls(), no_calls(), no_calls(), no_calls()
  local function push(calls, board, name)
    local at = #calls.name + 1
    calls.board[at], calls.name[at], calls.score[at] = board, name, draw_score(scores, random)
  end

  local names = {}
  for row = 1, rows do
    names[row] = workload.name(one_player and row <= rows * 0.8 and random(16) > 1 and 0 or row)
    for board = 1, boards do
      push(row <= rows * 0.8 and load.fill or load.add, board, names[row])
    end
  end
  for _ = 1, math.min(rows * boards, 400000) do
    push(load.update, 1, names[random(rows)])
    push(load.read, 1, names[random(rows)])
  end
  load.top, load.anywhere = no_calls(), no_calls()
  for i = 1, 100000 do
    load.top.score[i], load.anywhere.score[i] = 1, random(rows - 9)
  end
  return load
end

return workload
