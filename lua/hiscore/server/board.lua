-- A configured board: its all-time rows and those of its periods.
local Handle = require "hiscore.server.handle"
local hiscore = require "hiscore"
local periodic = require "hiscore.periodic"
local refusal = require "hiscore.server.refusal"

---@class hiscore.server.Series
---@field name string such as "week"
---@field periods hiscore.Periodic
---@field held table<string, hiscore.Board> by key; reading a large board in again is dear
---@field held_in? string the key of the period in which `held` was begun

---@class hiscore.server.Result
---@field key? string of a period
---@field outcome string
---@field rank integer|false
---@field previous_rank? integer

---@class hiscore.server.Board
---@field config hiscore.server.BoardConfig
---@field series hiscore.server.Series[]
---@field private all_time hiscore.server.Handle
---@field package now number what the series' clocks show
local Board = {}
Board.__index = Board

---@param store hiscore.Store
---@param config hiscore.server.BoardConfig
---@param opened hiscore.Board the all-time board
---@return hiscore.server.Board
function Board.new(store, config, opened)
  local all_time = Handle.new(store, config.name, config.options, opened)
  local self = setmetatable({ config = config, all_time = all_time, series = {}, now = 0 }, Board)
  for i, schedule in ipairs(config.schedules) do
    local options = { store = store, name = config.name, board = config.options }
    for name, value in pairs(schedule.options) do
      options[name] = value
    end
    function options.clock()
      return self.now
    end
    self.series[i] = { name = schedule.name, periods = periodic.new(options), held = {} }
  end
  return self
end

---An empty board in memory with the same columns and order, and no bounds.
---@return hiscore.Board
function Board:new_unbounded()
  local options = hiscore.new(self.config.options):options()
  for _, column in ipairs(options.columns) do
    column.min, column.max = nil, nil
    column.default = column.default ~= "now" and column.default or nil
  end
  return hiscore.new(options)
end

---@param series hiscore.server.Series
---@param key string
---@param now number
---@return hiscore.Board? board nil if that period is not stored
---@return hiscore.Period? period
local function find(series, key, now)
  local current = series.periods:period(now).key
  if series.held_in ~= current then -- by now `history` may have dropped some
    series.held, series.held_in = {}, current
  end
  local board, period, code = series.periods:get(key)
  refusal.check(board or not code or nil, period)
  series.held[key] = board
  return board, period --[[@as hiscore.Period?]]
end

---The rows to read. It creates no board.
---@param wanted? string a kind of period or a key; nil for all time
---@param now number
---@return hiscore.Board board
---@return hiscore.Period? period
function Board:to_read(wanted, now)
  if not wanted then
    return self.all_time:get() or self:new_unbounded()
  end
  for _, series in ipairs(self.series) do
    local current = series.periods:period(now)
    if wanted == series.name or wanted == current.key then
      return find(series, current.key, now) or self:new_unbounded(), current
    end
    local board, period = find(series, wanted, now)
    if board then
      return board, period
    end
  end
  return refusal.raise("not_found", "the board has no period %s", refusal.quote(wanted))
end

---@param board hiscore.Board
---@param row table
---@param token? string
---@return integer|false|nil rank, string outcome_or_message, any previous_rank_or_code
local function write(board, row, token)
  if token then
    return board:submit_once(token, row)
  end
  return board:submit(row)
end

---@private
---@param series hiscore.server.Series
---@param row table
---@param token? string
---@param played_at number
---@param now number
---@param is_retry? boolean
---@return hiscore.server.Result
function Board:submit_to_period(series, row, token, played_at, now, is_retry)
  local period = series.periods:period(played_at)
  if now - period.ends > self.config.grace then
    return { key = period.key, outcome = "closed", rank = false }
  end
  -- A score from a clock that is a little ahead opens its period, so that its retry finds it there.
  self.now = math.max(now, played_at)
  local board, message, code
  if self.now < period.ends then
    board, message, code = series.periods:current()
  else
    board, message, code = series.periods:at(played_at)
  end
  if code == "invalid" then -- `history` keeps none so old
    return { key = period.key, outcome = "closed", rank = false }
  end
  board = refusal.check(board, message) --[[@as hiscore.Board]]
  series.held[period.key] = board
  if series.held_in ~= period.key and self.now < period.ends then
    series.held, series.held_in = { [period.key] = board }, period.key
  end
  local rank, outcome, failed = write(board, row, token)
  if rank == nil and (failed == "not_found" or failed == "schema") and not is_retry then
    board:close() -- The store was restored, so the series must open the period again.
    return self:submit_to_period(series, row, token, played_at, now, true)
  elseif rank == nil and (failed == "sealed" or failed == "invalid") then
    return { key = period.key, outcome = failed, rank = false } -- the others have counted it
  end
  return { key = period.key, outcome = outcome, rank = refusal.check(rank, outcome) }
end

---With a token, it is safe to repeat from wherever it failed.
---@param row table
---@param token? string
---@param played_at number
---@param now number
---@return hiscore.server.Result all_time
---@return hiscore.server.Result[] periods one for each of `series`
function Board:submit(row, token, played_at, now)
  local all_time = self.all_time:get(true) --[[@as hiscore.Board]]
  local rank, outcome, previous_rank = refusal.check(write(all_time, row, token))
  local periods = {}
  for i, series in ipairs(self.series) do
    periods[i] = self:submit_to_period(series, row, token, played_at, now)
  end
  return { rank = rank, outcome = outcome, previous_rank = previous_rank }, periods
end

---Removes a player's rows, of all time and in every period.
---@param id string
---@param now number
---@return integer removed
function Board:remove(id, now)
  local boards, removed = { (self.all_time:get()) }, 0
  for _, series in ipairs(self.series) do
    for _, period in ipairs(series.periods:periods()) do
      boards[#boards + 1] = find(series, period.key, now)
    end
  end
  for _, board in ipairs(boards) do
    removed = removed + (board:rank(id) and refusal.check(board:remove(id)) or 0)
  end
  return removed
end

return Board
