-- A configured board: its all-time rows and those of its periods.
local Handle = require "hiscore.server.handle"
local hiscore = require "hiscore"
local periodic = require "hiscore.periodic"
local refusal = require "hiscore.server.refusal"
local tables = require "hiscore.private.tables"

---@class hiscore.server.Series
---@field name string such as "week"
---@field periods hiscore.Periodic
---@field prefix string of its stored boards' names

---@class hiscore.server.Result
---@field key? string of a period
---@field outcome string
---@field rank integer|false
---@field previous_rank? integer

---@class hiscore.server.Board
---@field config hiscore.server.BoardConfig
---@field series hiscore.server.Series[]
---@field private all_time hiscore.server.Handle
---@field private held hiscore.server.Held
---@field private period_options hiscore.Options which all the series share
---@field package now number what the series' clocks show
local Board = {}
Board.__index = Board

---@param store hiscore.Store
---@param config hiscore.server.BoardConfig
---@param opened hiscore.Board the all-time board
---@param held hiscore.server.Held
---@return hiscore.server.Board
function Board.new(store, config, opened, held)
  local self = setmetatable({
    config = config,
    all_time = Handle.new(store, config.name, config.options, opened),
    held = held,
    period_options = tables.merged(hiscore.new(config.options):options(), config.options),
    series = {},
    now = 0,
  }, Board)
  for i, schedule in ipairs(config.schedules) do
    local options = tables.merged(schedule.options)
    options.store, options.name, options.board = store, config.name, self.period_options
    function options.clock()
      return self.now
    end
    local periods = periodic.new(options)
    local prefix = periods.boards.prefix ---@diagnostic disable-line: invisible
    self.series[i] = { name = schedule.name, periods = periods, prefix = prefix }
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

---@private
---@param series hiscore.server.Series
---@param key string
---@return hiscore.Board? board nil if that period is not stored
---@return hiscore.Period? period
function Board:find(series, key)
  local board, period, code = series.periods:get(key)
  refusal.check(board or not code or nil, period)
  if board then
    self.held:keep(series.prefix .. key, board)
  end
  return board, period --[[@as hiscore.Period?]]
end

---Never makes it anew, which would pass off a loss as an empty board.
---@return hiscore.Board
function Board:stored()
  local advice = 'the board "%s" is lost; restore the store, or restart the server to begin it anew'
  return self.all_time:get() or error(advice:format(self.config.name), 0)
end

---The rows to read. It creates no board.
---@param wanted? string a kind of period or a key; nil for all time
---@param now number
---@return hiscore.Board board
---@return hiscore.Period? period
function Board:to_read(wanted, now)
  local all_time = self:stored()
  if not wanted then
    return all_time
  end
  for _, series in ipairs(self.series) do
    local current = series.periods:period(now)
    if wanted == series.name or wanted == current.key then
      return self:find(series, current.key) or self:new_unbounded(), current
    end
    local board, period = self:find(series, wanted)
    if board then
      return board, period
    end
  end
  local kinds = {}
  for _, series in ipairs(self.series) do
    kinds[series.name] = true
  end
  return refusal.raise(
    "not_found",
    "the board has no period %s; it has %s",
    refusal.quote(wanted),
    refusal.choices(kinds)
  )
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
  -- But `current` drops what is past `history`, so only the server's own period may go through it.
  self.now = math.max(now, played_at)
  local board, message, code
  if period.starts <= now and now < period.ends then
    board, message, code = series.periods:current()
  else
    board, message, code = series.periods:at(played_at)
  end
  if code == "invalid" then -- `history` keeps none so old
    return { key = period.key, outcome = "closed", rank = false }
  end
  board = refusal.check(board, message) --[[@as hiscore.Board]]
  self.held:keep(series.prefix .. period.key, board)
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
  local all_time = self:stored()
  local rank, outcome, previous_rank = refusal.check(write(all_time, row, token))
  -- A process that started later may have altered the bounds, and a period must open with those.
  for name, value in pairs(#self.series > 0 and all_time:options() or {}) do
    self.period_options[name] = value
  end
  local periods = {}
  for i, series in ipairs(self.series) do
    periods[i] = self:submit_to_period(series, row, token, played_at, now)
  end
  return { rank = rank, outcome = outcome, previous_rank = previous_rank }, periods
end

---@param id string
---@return integer removed
function Board:remove_all_time(id)
  local board = self.all_time:get()
  return board and board:rank(id) and refusal.check(board:remove(id)) or 0
end

---Removes a player's rows, of all time and in every period, even of a kind no longer served.
---@param id string
---@return integer removed
function Board:remove(id)
  local prefix = self.config.name .. "@"
  return self:remove_all_time(id)
    + self.held:remove(id, function(name)
      return name:sub(1, #prefix) == prefix
    end)
end

return Board
