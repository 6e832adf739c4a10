-- Daily, weekly and monthly boards that roll over by themselves.
--
-- This is a stored format: a period is the board NAME@SCHEDULE@KEY. SCHEDULE is `day`, `month`,
-- `week` (`week-sunday` and so on for another start), or length and epoch as in `3600s+0`. Neither
-- it nor a key holds an `@`, so a stored name belongs to one periodic board, whatever NAME holds.
--
-- A store's calls may yield: none is made under plain pcall or from a callback of a C function.
local calendar = require "hiscore.periodic.calendar"
local complaint = require "hiscore.complaint"
local definitions = require "hiscore.stores.definitions"
local hiscore = require "hiscore"
local is_played = require "hiscore.periodic.is_played"
local new_memory_store = require "hiscore.periodic.memory_store"
local probe = require "hiscore.stores.probe"
local tables = require "hiscore.tables"

local periodic = {}

local RECHECK_SECONDS = 5 -- how long `current` trusts that nobody has dropped its board
local JUMP_SECONDS = 90 * 86400 -- a longer gap between stored periods may be a wrong clock
local MOST_NAME_BYTES = 200 -- leaves room for any schedule and key in a board's name
local OUTAGES = { network = true, busy = true } -- another command would only wait again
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
---@field private store hiscore.Store
---@field private prefix string
---@field private calendar hiscore.Calendar
---@field private clock fun(): number
---@field private history number
---@field private board_options? hiscore.Options
---@field private held table<string, hiscore.Board> by stored name; weak
---@field private latest hiscore.CurrentPeriod
local Periodic = {}
Periodic.__index = Periodic

---@param self any
local function check_self(self)
  if getmetatable(self) ~= Periodic then
    error(complaint("self", "a periodic board (call methods with a colon)", self), 3)
  end
end

---@param time any
---@return number
local function checked_time(time)
  if not calendar.is_time(time) then
    error(complaint("the result of clock", "a Unix time in seconds", time), 3)
  end
  return time
end

---Asks nothing of the store, and raises nothing.
---@param board hiscore.Board
---@return boolean
local function is_closed(board)
  return tostring(board):find("^hiscore%.board %(closed") ~= nil
end

---@param latest hiscore.CurrentPeriod
---@param now number
---@return boolean
local function is_fresh(latest, now)
  return now >= latest.from and now < latest.to and not is_closed(latest.board)
end

---@private
---@param number integer
---@return string
function Periodic:name_of(number)
  return self.prefix .. self.calendar:key_of(number)
end

---@private
---@param name string
---@return boolean? is_stored nil if the store cannot tell
---@return string? message
---@return string? code
function Periodic:is_stored(name)
  local names, message, code = probe.names(self.store)
  return names and tables.index_of(names, name) ~= nil, message, code
end

---@private
---@param names string[]
---@return integer[] # of the periods among them, newest first
function Periodic:numbers_in(names)
  local numbers, prefix = {}, self.prefix
  for _, name in ipairs(names) do
    if name:sub(1, #prefix) == prefix then
      numbers[#numbers + 1] = self.calendar:number_of(name:sub(#prefix + 1))
    end
  end
  table.sort(numbers, function(a, b)
    return a > b
  end)
  return numbers
end

---Opens a board, and creates it if there is none.
---@private
---@param name string
---@param must_exist? boolean gives "not_found" instead
---@param listed? string[] from `list_for_history`
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Periodic:open(name, must_exist, listed)
  local options = self.board_options
  if must_exist then
    options = tables.merged(options or {}, { create = false })
  end
  local board, message, code = probe.open(self.store, name, options, listed)
  if not board then
    return nil, tostring(message), code
  end
  self.held[name] = board
  return board
end

---The open handle of a stored board, if it is sure to work. One whose board was dropped and made
---anew reads as empty, and an empty board costs little to open again. Opening also mends one that
---cannot be read, or says why not.
---@private
---@param name string
---@param refreshes? boolean makes it as current as a board opened now
---@return hiscore.Board?
function Periodic:held_board(name, refreshes)
  local board = self.held[name]
  local count = board and not is_closed(board) and probe.count(board, refreshes)
  return count and count > 0 and board or nil
end

---The handle that is held, or else a new one, from a store whose list of names is dear. There a
---handle whose board was dropped says so itself.
---@private
---@param name string
---@param must_exist? boolean
---@param listed? string[]
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Periodic:reach_remote(name, must_exist, listed)
  local board = self.held[name]
  if board and not is_closed(board) then
    local count, message, code = probe.count(board)
    if count then
      return board
    elseif OUTAGES[code] then
      return nil, message, code
    end
  end
  return self:open(name, must_exist, listed)
end

---The handle that is held, or else a new one. Creates the board if there is none.
---@private
---@param name string
---@param listed? string[]
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Periodic:obtain(name, listed)
  if probe.is_remote(self.store) then
    return self:reach_remote(name, false, listed)
  elseif self.held[name] then
    local is_stored, message, code = self:is_stored(name)
    local board = is_stored and self:held_board(name) or nil
    if board or code then
      return board, message, code
    end
  end
  return self:open(name)
end

---The stored periods that are due to go once `opened` is open: all but `history` of those before
---it, and none after it. Against a wrong clock, the count starts again beyond each long jump, and
---the latest period with scores outlasts any number of empty or skipped ones.
---@private
---@param opened integer
---@param numbers integer[] newest first
---@return integer[] due newest first
---@return number room how many more periods would be kept, directly after these
---@return hiscore.Doubt doubt
function Periodic:due_among(opened, numbers)
  local later, to_keep, kept, due, doubt = opened, self.history, {}, {}, {}
  for _, number in ipairs(numbers) do
    if number < opened then
      if self.calendar:start_of(later) - self.calendar:start_of(number + 1) > JUMP_SECONDS then
        to_keep = math.max(self.history, 1)
      end
      local is_due = to_keep <= 0
        and (
          number == opened - 1
          or self:has_scores(kept, doubt)
          or not self:has_scores({ number }, doubt)
        )
      table.insert(is_due and due or kept, number)
      later, to_keep = number, to_keep - 1
    end
  end
  return due, to_keep, doubt
end

---A remote store's list, if there is a `history` to keep. It may have too many names but never too
---few, and spares asking after each. Only an outage is a failure.
---@private
---@return string[]? listed
---@return string? message
---@return string? code
function Periodic:list_for_history()
  if self.history < math.huge and probe.is_remote(self.store) then
    local listed, message, code = probe.listed(self.store)
    if listed or OUTAGES[code] then
      return listed, message, code
    end
  end
end

---Whether a list has fewer than `limit` periods between two.
---@private
---@param listed? string[]
---@param limit number
---@param after number
---@param before integer
---@return boolean
function Periodic:lists_fewer(listed, limit, after, before)
  for _, number in ipairs(self:numbers_in(listed or {})) do
    limit = limit - ((number > after and number < before) and 1 or 0)
  end
  return listed and limit > 0 or false
end

---@private
---@param opened integer
---@param listed? string[]
function Periodic:prune(opened, listed)
  if self:lists_fewer(listed, self.history + 1, -math.huge, opened) then
    return
  end
  local due = self:due_among(opened, self:numbers_in(probe.names(self.store, self.prefix) or {}))
  for _, number in ipairs(due) do
    local name = self:name_of(number)
    self.held[name] = nil
    self.store:drop(name) -- a failure must not stop play; the next period tries again
  end
end

---Why a period could not be read; empty if all could.
---@class hiscore.Doubt
---@field message? string
---@field code? string

---A period that cannot be opened or read counts as having some, and is noted in `doubt`.
---@private
---@param numbers integer[]
---@param doubt hiscore.Doubt
---@return boolean
function Periodic:has_scores(numbers, doubt)
  for _, number in ipairs(numbers) do
    local board, problem, code = self:find(number)
    local played = board and is_played(board, self.board_options)
    if played == nil and problem then
      doubt.message = board and ("cannot read board %q"):format(self:name_of(number))
        or tostring(problem)
      doubt.code = code or "io"
      return true
    elseif played then
      return true
    end
  end
  return false
end

---The board and period of this moment. Creates the board if it is not stored.
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Periodic:current()
  check_self(self)
  local now, latest = self.clock(), self.latest
  if type(now) == "number" and is_fresh(latest, now) then
    return latest.board, latest.period
  end
  local number = self.calendar:number_at(checked_time(now))
  local period = self.calendar:period(number)
  local listed, board, message, code
  if number ~= latest.number then
    listed, message, code = self:list_for_history()
  end
  if not code then
    board, message, code = self:obtain(self:name_of(number), listed)
  end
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
  if number ~= latest.number and self.history < math.huge then
    self:prune(number, listed)
  end
  return board, period
end

---@private
---@param number integer
---@param listed? string[]
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Periodic:find(number, listed)
  local name = self:name_of(number)
  ---@type hiscore.Board?, string|hiscore.Report|nil, string?
  local board, message, code
  local is_remote = probe.is_remote(self.store)
  if is_remote then
    board, message, code = self:reach_remote(name, true, listed)
  else
    local is_stored, problem, kind = self:is_stored(name)
    if is_stored == nil then
      return nil, tostring(problem), kind or "io"
    elseif not is_stored then
      return nil
    end
    board = self:held_board(name, true)
    if not board then
      board, message, code = self:open(name)
    end
  end
  if code == "schema" then -- a past season keeps the rules that it was played under
    board, message, code = self.store:board(name)
  elseif code == "not_found" and is_remote then
    return nil
  end
  if not board then
    return nil, tostring(message), code
  end
  return board, self.calendar:period(number)
end

---The board and period of a time that is not in the future, for a result that arrives late. Creates
---the board if it is not stored, and drops none.
---@param time number
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Periodic:at(time)
  check_self(self)
  if not calendar.is_time(time) then
    error(complaint("time", "a Unix time in seconds", time), 2)
  end
  local now, latest = checked_time(self.clock()), self.latest
  local number, current = self.calendar:number_at(time), self.calendar:number_at(now)
  local period = self.calendar:period(number)
  if number > current then
    return nil, ("period %s has not begun"):format(period.key), "invalid"
  elseif number == current and is_fresh(latest, now) then
    return latest.board, latest.period
  end
  local listed, board, message, code
  if number < current then
    listed, message, code = self:list_for_history()
  end
  if number < current and not code then
    local is_kept
    is_kept, message, code = self:would_keep(number, current, listed)
    if is_kept == false then
      return nil, ("period %s is older than history keeps"):format(period.key), "invalid"
    elseif is_kept then
      board, message, code = self:find(number, listed)
    end
  end
  if not (board or message) then
    board, message, code = self:obtain(self:name_of(number))
  end
  if not board then
    return nil, message, code
  end
  return board, period
end

---Whether a past period would outlast the opening of `current`. One that is not stored gains
---nothing from a long gap before it, since dropping is what leaves such gaps.
---@private
---@param number integer
---@param current integer
---@param listed? string[]
---@return boolean? is_kept nil if the store cannot tell
---@return string? message
---@return string? code
function Periodic:would_keep(number, current, listed)
  if self.history == math.huge or self:lists_fewer(listed, self.history, number, current) then
    return true
  end
  local names, message, code = probe.names(self.store, self.prefix)
  if not names then
    return nil, tostring(message), code or "io"
  end
  local numbers = self:numbers_in(names)
  while #numbers > 0 and numbers[#numbers] < number do
    numbers[#numbers] = nil
  end
  local due, room, doubt = self:due_among(current, numbers)
  if numbers[#numbers] ~= number then
    return room > 0
  elseif due[#due] == number and doubt.code then
    return nil, doubt.message, doubt.code
  end
  return due[#due] ~= number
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
    error(complaint("count", "a whole number from 0 to 2^31 - 1", count), 2)
  end
  return self:find(self.calendar:number_at(checked_time(self.clock())) - math.floor(count))
end

---The period with that key, or nil if it is not stored.
---@param key string
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Periodic:get(key)
  check_self(self)
  if type(key) ~= "string" then
    error(complaint("key", "a string", key), 2)
  end
  local number = self.calendar:number_of(key)
  if not number then
    return nil
  end
  return self:find(number)
end

---The period of any time. It asks nothing of the store.
---@param time number
---@return hiscore.Period
function Periodic:period(time)
  check_self(self)
  if not calendar.is_time(time) then
    error(complaint("time", "a Unix time in seconds", time), 2)
  end
  return self.calendar:period(self.calendar:number_at(time))
end

---@return hiscore.Period[] # the stored ones, newest first
function Periodic:periods()
  check_self(self)
  local periods = {}
  for index, number in ipairs(self:numbers_in(self.store:names())) do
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
    return complaint("options", "a table", options)
  end
  for option in pairs(options) do
    if not OPTIONS[option] then
      return ("unknown option %q"):format(tostring(option))
    end
  end
  local store, name, history = options.store, options.name, options.history
  local is_count = history == math.huge or (calendar.is_whole(history) and history >= 0)
  if store ~= nil and not is_store(store) then
    return complaint("store", "a store", store)
  elseif (store or name ~= nil) and (type(name) ~= "string" or #name > MOST_NAME_BYTES) then
    return complaint("name", ("a string of at most %d bytes"):format(MOST_NAME_BYTES), name)
  elseif history ~= nil and not is_count then
    return complaint("history", "a whole number, 0 or more", history)
  elseif options.clock ~= nil and type(options.clock) ~= "function" then
    return complaint("clock", "a function", options.clock)
  elseif options.board ~= nil and type(options.board) ~= "table" then
    return complaint("board", "a table of board options", options.board)
  end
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
  return setmetatable({
    store = options.store or new_memory_store(),
    prefix = name .. "@" .. schedule.label .. "@",
    calendar = schedule,
    clock = options.clock or os.time,
    history = options.history or math.huge,
    board_options = options.board,
    held = setmetatable({}, { __mode = "v" }),
    latest = { from = 0, to = 0 },
  }, Periodic)
end

return periodic
