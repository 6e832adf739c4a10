-- Daily, weekly and monthly boards that roll over by themselves.
--
-- This is a stored format: a period is the board NAME@SCHEDULE@KEY. SCHEDULE is `day`, `month`,
-- `week` (`week-sunday` and so on for another start), or length and epoch as in `3600s+0`. Neither
-- it nor a key holds an `@`, so a stored name belongs to one periodic board, whatever NAME holds.
--
-- A store's calls may yield: here and in periodic/, none is made under plain pcall or from a
-- callback of a C function.
local Boards = require "hiscore.periodic.boards"
local calendar = require "hiscore.periodic.calendar"
local checks = require "hiscore.private.options"
local definitions = require "hiscore.private.definitions"
local hiscore = require "hiscore"
local history = require "hiscore.periodic.history"
local new_memory_store = require "hiscore.periodic.memory_store"

local must_be = checks.must_be

local periodic = {}

local RECHECK_SECONDS = 5 -- how long `current` trusts that nobody has dropped its board
local MOST_NAME_BYTES = 200 -- leaves room for any schedule and key in a board's name
local OPTIONS = {
  board = true,
  clock = true,
  epoch = true,
  every = true,
  history = true,
  name = true,
  store = true,
  utc_offset = true,
  week_start = true,
}

---@class hiscore.PeriodicOptions
---@field every "day"|"week"|"month"|integer
---@field store? hiscore.Store default: memory
---@field name? string required with a store
---@field board? hiscore.Options
---@field epoch? integer the Unix time at which period "0" starts, when `every` is a number
---@field utc_offset? integer|fun(time: integer): integer seconds east of UTC
---@field week_start? string default "monday"
---@field history? integer how many earlier periods to keep; default all
---@field clock? fun(): number default `os.time`

---The last answer of `current`, good from `from` until just before `to`.
---@class hiscore.CurrentPeriod
---@field board? hiscore.Board
---@field period? hiscore.Period
---@field number? integer
---@field from number
---@field to number

---@class hiscore.Periodic
---@field private boards hiscore.PeriodBoards
---@field private calendar hiscore.Calendar
---@field private clock fun(): number
---@field private history number
---@field private latest hiscore.CurrentPeriod
local Periodic = {}
Periodic.__index = Periodic

---@param self any
local function check_self(self)
  if getmetatable(self) ~= Periodic then
    error(must_be("self", "a periodic board (call methods with a colon)", self), 3)
  end
end

---@param time any
---@param what? string by default the clock gave it
---@return number
local function checked_time(time, what)
  if not calendar.is_time(time) then
    error(must_be(what or "the result of clock", "a Unix time in seconds", time), 3)
  end
  return time
end

---@param latest hiscore.CurrentPeriod
---@param now number
---@param boards hiscore.PeriodBoards
---@return boolean
local function is_fresh(latest, now, boards)
  return now >= latest.from and now < latest.to and not boards:is_stale(latest.board)
end

---The board and period of this moment. Creates the board if it is not stored.
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Periodic:current()
  check_self(self)
  local now, latest = self.clock(), self.latest
  if type(now) == "number" and is_fresh(latest, now, self.boards) then
    return latest.board, latest.period
  end
  local number = self.calendar:number_at(checked_time(now))
  local period = self.calendar:period(number)
  local board, message, code = self.boards:obtain(number)
  if not board then
    return nil, message, code
  end
  self.latest = {
    board = board,
    period = period,
    number = number,
    from = math.max(period.starts, now - RECHECK_SECONDS),
    to = math.min(period.ends, now + RECHECK_SECONDS),
  }
  if number ~= latest.number then
    history.prune(self.boards, self.history, number)
  end
  return board, period
end

---The board and period of a time that is not in the future, for a result that arrives late. Creates
---the board if it is not stored, and drops none.
---@param time number
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Periodic:at(time)
  check_self(self)
  checked_time(time, "time")
  local now, latest = checked_time(self.clock()), self.latest
  local number, current = self.calendar:number_at(time), self.calendar:number_at(now)
  local period = self.calendar:period(number)
  if number > current then
    return nil, ("period %s has not begun"):format(period.key), "invalid"
  elseif number == current and is_fresh(latest, now, self.boards) then
    return latest.board, latest.period
  end
  local board, message, code
  if number < current then
    local is_kept
    is_kept, message, code = history.would_keep(self.boards, self.history, current, number)
    if is_kept == false then
      return nil, ("period %s is older than history keeps"):format(period.key), "invalid"
    elseif is_kept then
      board, message, code = self.boards:find(number)
    end
  end
  if not (board or message) then
    board, message, code = self.boards:obtain(number)
  end
  if not board then
    return nil, message, code
  end
  return board, period
end

---The period `count` before this moment's, or nil if it is not stored.
---@param count? integer default 1
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Periodic:previous(count)
  check_self(self)
  if count == nil then
    count = 1
  elseif not (calendar.is_whole(count) and count >= 0 and count < 2 ^ 31) then
    error(must_be("count", "a whole number from 0 to 2^31 - 1", count), 2)
  end
  return self.boards:find(self.calendar:number_at(checked_time(self.clock())) - math.floor(count))
end

---The period with that key, or nil if it is not stored.
---@param key string
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Periodic:get(key)
  check_self(self)
  if type(key) ~= "string" then
    error(must_be("key", "a string", key), 2)
  end
  local number = self.calendar:number_of(key)
  if not number then
    return nil
  end
  return self.boards:find(number)
end

---The period of any time. It asks nothing of the store.
---@param time number
---@return hiscore.Period
function Periodic:period(time)
  check_self(self)
  checked_time(time, "time")
  return self.calendar:period(self.calendar:number_at(time))
end

---@return hiscore.Period[] # the stored ones, newest first
function Periodic:periods()
  check_self(self)
  local periods, boards = {}, self.boards
  for index, number in ipairs(boards:numbers_in(boards.store:names(boards.prefix))) do
    periods[index] = self.calendar:period(number)
  end
  return periods
end

---@param store any
---@return boolean
local function is_store(store)
  local indexable = type(store) == "table" or type(store) == "userdata"
  return indexable and store.board ~= nil and store.names ~= nil and store.drop ~= nil
end

---The first thing wrong with the options, the calendar's and the board's aside.
---@param options any
---@return string?
local function find_problem(options)
  if type(options) ~= "table" then
    return must_be("options", "a table", options)
  end
  local store, name, length = options.store, options.name, options.history
  local is_count = length == math.huge or (calendar.is_whole(length) and length >= 0)
  if store ~= nil and not is_store(store) then
    return must_be("store", "a store", store)
  elseif (store or name ~= nil) and (type(name) ~= "string" or #name > MOST_NAME_BYTES) then
    return must_be("name", ("a string of at most %d bytes"):format(MOST_NAME_BYTES), name)
  elseif length ~= nil and not is_count then
    return must_be("history", "a whole number, 0 or more", length)
  elseif options.clock ~= nil and type(options.clock) ~= "function" then
    return must_be("clock", "a function", options.clock)
  elseif options.board ~= nil and type(options.board) ~= "table" then
    return must_be("board", "a table of board options", options.board)
  end
  return (checks.problem(options, OPTIONS))
end

---Touches no storage. Raises on a bad option.
---@param options hiscore.PeriodicOptions
---@return hiscore.Periodic
function periodic.new(options)
  local problem = find_problem(options)
  if problem then
    error(problem, 2)
  end
  local schedule, schedule_problem = calendar.new(options)
  local name, name_problem = hiscore._internal.stores.clean_board_name(options.name or "memory")
  if not (schedule and name) then
    error(schedule_problem or name_problem, 2)
  end
  definitions.check(options.board)
  if options.board and options.board.starters then
    local rows, mistake = definitions.starters(options.board)
    if not rows then
      error(mistake, 2)
    end
  end
  local prefix = name .. "@" .. schedule.label .. "@"
  local boards = Boards.new(options.store or new_memory_store(), prefix, schedule, options.board)
  return setmetatable({
    boards = boards,
    calendar = schedule,
    clock = options.clock or os.time,
    history = options.history or math.huge,
    latest = { from = 0, to = 0 },
  }, Periodic)
end

return periodic
