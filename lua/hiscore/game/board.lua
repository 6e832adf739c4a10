-- A served board: its rows of all time, and those of its periods.
local Lines = require "hiscore.private.lines"
local Replays = require "hiscore.game.replays"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local history = require "hiscore.periodic.history"
local rows = require "hiscore.game.rows"
local secrets = require "hiscore.game.secrets"
local stores = require "hiscore.private.database"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"

local check = failure.check

local AS_STORED = { create = false }
local MARGIN = require("hiscore.game.rules").MOST_SECONDS_AHEAD -- by which clocks may differ

---One stored board of a served one.
---@class hiscore.game.Part
---@field name string
---@field schedule? hiscore.game.Schedule nil for all time, as are the next two
---@field number? integer
---@field period? hiscore.Period
---@field seed? integer
---@field seeded_by? string the game's record, with the secret that gave `seed`

---@class hiscore.game.Board
---@field game hiscore.game.Game
---@field rules hiscore.game.Rules
---@field all_time hiscore.game.Part
---@field can_refuse_totals boolean whether a score that passes `check_row` may pass a bound
---@field has_replays boolean whether its rows may refer to some, even if it takes no more
---@field check_row fun(row: table): table?, string?, string?
---@field private to_read hiscore.Options
---@field private heir table the metatable of its members, if it is a family's model
---@field private rules_heir table the metatable of its members' rules
---@field private latest table<hiscore.game.Schedule, hiscore.game.Part>
---@field tidied_at number
---@field family? string the name of the one that it is a member of
local Board = {}
Board.__index = Board

---@param game hiscore.game.Game
---@param rules hiscore.game.Rules
---@return hiscore.game.Board
function Board.new(game, rules)
  local has_bounds = false
  for _, column in ipairs(rules.options.columns) do
    has_bounds = has_bounds or (column.min or column.max) ~= nil
  end
  local self = setmetatable({
    can_refuse_totals = has_bounds and rules.options.keep == "sum",
    has_replays = Replays.are_in(rules.options),
    game = game,
    rules = rules,
    all_time = { name = rules.name },
    check_row = hiscore._internal.values.row_checker(rules.options),
    to_read = rules.is_served and stores.share(tables.merged(rules.options, AS_STORED))
      or AS_STORED,
    latest = {},
    rules_heir = { __index = tables.merged(rules, { title = false }) },
    tidied_at = -math.huge,
  }, Board)
  self.heir = { __index = self }
  return self
end

---Makes a family's member from its model.
---@param name string
---@return hiscore.game.Board
function Board:member(name)
  local rules = setmetatable({ name = name, schedules = {} }, self.rules_heir)
  for i, schedule in ipairs(self.rules.schedules) do
    local prefix = name .. schedule.prefix:match("@.*")
    rules.schedules[i] = { name = schedule.name, calendar = schedule.calendar, prefix = prefix }
  end
  local own = { rules = rules, all_time = { name = name }, latest = {}, family = self.rules.name }
  return setmetatable(own, self.heir)
end

---@return boolean # whether it is a member that no score has made
function Board:is_unmade()
  return self.family ~= nil and not self.game.storage:count(self.rules.name, 1)
end

---@return hiscore.Definition # as it is stored, or as a new member's would be
function Board:definition()
  return rows.definition(self.game.storage, self.rules.name)
    or assert(self.game:family(self.family)):definition()
end

---@param schedule hiscore.game.Schedule
---@param number integer
---@return hiscore.game.Part
local function part_of(schedule, number)
  local period = schedule.calendar:period(number)
  return {
    name = schedule.prefix .. period.key,
    schedule = schedule,
    number = number,
    period = period,
  }
end

---@param schedule hiscore.game.Schedule
---@param time number
---@return hiscore.game.Part
function Board:part_at(schedule, time)
  local part = self.latest[schedule]
  if not (part and part.period.starts <= time and time < part.period.ends) then
    part = part_of(schedule, schedule.calendar:number_at(time))
    self.latest[schedule] = part
  end
  return part
end

---Raises unless the server has recorded when the board's periods begin.
function Board:expect_clock()
  if self.rules.is_guess and self.rules.schedules[1] then
    local problem = 'the store does not say when the periods of "%s" begin; serve that board once'
    failure.raise("not_found", problem, self.rules.name)
  end
end

---@param wanted? string a kind of period for the present one, or a key; nil for all time
---@param now number
---@return hiscore.game.Part? # which need not be stored; nil if the board has no such period
function Board:find_part(wanted, now)
  for _, schedule in ipairs(wanted and self.rules.schedules or {}) do
    local number = schedule.calendar:number_of(wanted --[[@as string]])
    if wanted == schedule.name then
      self:expect_clock()
      return self:part_at(schedule, now)
    elseif number then
      return part_of(schedule, number)
    end
  end
  return not wanted and self.all_time or nil
end

---As `find_part`, but raises.
---@return hiscore.game.Part
function Board:part(wanted, now)
  local part = self:find_part(wanted, now)
  if part then
    return part
  end
  local kinds = {}
  for i, schedule in ipairs(self.rules.schedules) do
    kinds[i] = '"' .. schedule.name .. '"'
  end
  local problem = "the board has no such period; it has %s"
  local known = kinds[1] and table.concat(kinds, ", ") or "none"
  return failure.raise_because("not_found", "no_period", problem, known)
end

---Games that are being played depend on how it is made, so that is a stored format.
---@param part hiscore.game.Part of a period
---@param now number
---@return integer? # nil until the period has begun
function Board:seed(part, now)
  local header = self.game.storage.header --[[@as string]]
  if part.seeded_by ~= header then
    local hash = secrets.hash(header:match("\t%x*\t(%x*)") .. "seed\t" .. part.name, 4)
    part.seed, part.seeded_by = math.floor(tonumber("0x" .. hash) / 2), header
  end
  return now >= part.period.starts and part.seed or nil
end

---@param wanted? string as for `part`
---@return string[] # that stored board; or all, with periods of kinds that are no longer served
function Board:stored_names(wanted, now)
  if wanted then
    return { self:part(wanted, now).name }
  end
  local names = check(self.game.storage.catalogue:names(self.rules.name .. "@"))
  table.insert(names, 1, self.rules.name)
  return names
end

---@param schedule hiscore.game.Schedule
---@return integer[] # of the stored periods, newest first
function Board:numbers(schedule)
  local names = check(self.game.storage.catalogue:listed(schedule.prefix))
  return schedule.calendar:numbers_in(names, schedule.prefix)
end

---@param part hiscore.game.Part of a period
---@return hiscore.Period? earlier, hiscore.Period? later the nearest that are stored
function Board:neighbours(part)
  local earlier, later
  for _, number in ipairs(self:numbers(part.schedule)) do
    if number > part.number then
      later = number
    elseif number < part.number and not earlier then
      earlier = number
    end
  end
  local cut = part.schedule.calendar
  return earlier and cut:period(earlier), later and cut:period(later)
end

---@param part hiscore.game.Part
---@param now number
---@return boolean
function Board:is_past(part, now)
  return part.period ~= nil and now - part.period.ends > self.rules.grace
end

---A handle that is good until another is opened. The all-time board is never made anew, which
---would pass off a loss as an empty board; only a family's member is.
---@param part hiscore.game.Part
---@param now number
---@param creates? boolean
---@return hiscore.Board? # nil for a period or a member that is not stored
function Board:open(part, now, creates)
  local storage, is_past = self.game.storage, self:is_past(part, now)
  local family = self.game:family(self.family)
  if family and not family.fitted[self.rules.name] then
    family:fit(self)
  end
  local board, clash = storage:open(part.name, is_past and AS_STORED or self.to_read, is_past)
  if not board and part.period and (clash or creates) then
    -- A process that started later may have altered the bounds.
    local options, is_new = assert(self:open(self.all_time, now, true)):options(), not clash
    board, clash = storage:open(part.name, options, is_past)
    if family and is_new and not storage.is_atomic then
      storage:forget(part.name) -- Opened with `to_read`, it takes a fraction of the memory.
    end
  elseif family and creates and not (board or clash) then
    family:make(part.name)
    board, clash = storage:open(part.name, self.to_read)
  end
  if not board and (clash or creates or not (part.period or family)) then
    local lost = 'the board "%s" is lost; restore the store, or restart the server to begin it anew'
    check(nil, clash or lost:format(part.name), clash and "schema" or "io")
  end
  return board
end

---Calls `work` with a handle, or with nil for a period that is not stored; and once more if the
---handle turns out to be of a board that has gone.
---@param part hiscore.game.Part
---@param now number
---@param writes boolean
---@param work fun(board?: hiscore.Board): any, any, any
---@return any, any, any
function Board:use(part, now, writes, work)
  local storage, first, second, third = self.game.storage, nil, nil, nil
  for _ = 1, 2 do
    local board = self:open(part, now, writes)
    if board and writes and storage.is_atomic and board:count() == 0 then
      board = self:open(part, now, true) -- A write to one that is gone would end the transaction.
    end
    if board and writes then
      storage:index(part.name, board)
    end
    first, second, third = work(board)
    if not board or writes and first ~= nil or not storage.catalogue:is_stale(board) then
      break
    end
  end
  return first, second, third
end

---@return hiscore.Board # in memory, with the same columns and order, and no bounds
function Board:new_unbounded()
  return hiscore.new(Lines.unbounded(self.rules.options))
end

---Calls `work` with the rows, maybe twice, and returns its result. It creates no board. The view
---is good only within `work`, and until another board is opened.
---@generic T
---@param wanted? string as for `part`
---@param now number
---@param work fun(view: hiscore.Board, part: hiscore.game.Part): T
---@return T
function Board:read(wanted, now, work)
  local part = self:part(wanted, now)
  local period = part.period
  local function read()
    return self:use(part, now, false, function(board)
      if not board and period and (now < period.starts or now >= period.ends) then
        failure.raise_because("not_found", "no_period", "the board has no scores for that period")
      end
      return work(board or self:new_unbounded(), part)
    end)
  end
  if not period then
    return (read())
  end
  local function expect_whole() -- A period that went with its board must not pass for an empty one.
    self:use(self.all_time, now, false, function(all_time)
      return all_time and all_time:count()
    end)
  end
  return self.game.storage:together({ expect_whole, read })[2]
end

---@private
---@param schedule hiscore.game.Schedule
---@param current integer
---@param numbers integer[]
---@return integer[] due, number room
function Board:due(schedule, current, numbers)
  return history.due(schedule.calendar, self.rules.history, current, numbers, function(number)
    return (self.game.storage:count(part_of(schedule, number).name, 1) or 0) > 0
  end)
end

---Whether `history` would keep a period.
---@param part hiscore.game.Part
---@param now number
---@return boolean
function Board:keeps(part, now)
  local schedule = part.schedule --[[@as hiscore.game.Schedule]]
  if self.rules.history == math.huge or now < part.period.ends then
    return true
  end
  local numbers = self:numbers(schedule)
  while numbers[1] and numbers[#numbers] < part.number do
    numbers[#numbers] = nil
  end
  local due, room = self:due(schedule, schedule.calendar:number_at(now), numbers)
  if numbers[#numbers] ~= part.number then
    return room > 0
  end
  return due[#due] ~= part.number
end

---Lets go of a period that has ended, and drops those that are past `history`. The others forget
---their retry keys once no score can reach them.
---@private
---@param schedule hiscore.game.Schedule
---@param now number
function Board:prune(schedule, now)
  local storage, numbers = self.game.storage, self:numbers(schedule)
  local due = self:due(schedule, schedule.calendar:number_at(now), numbers)
  for _, number in ipairs(due) do
    local name = part_of(schedule, number).name
    local existed = storage.replays:guard({ self.has_replays and name .. "/" or nil }, function()
      return storage:drop(name, true)
    end)
    if existed then
      self.game.log(("dropped the board %s, which is past its history"):format(name))
    end
  end
  for _, number in ipairs(numbers) do
    local part = part_of(schedule, number)
    local closed_at = math.ceil(part.period.ends + self.rules.grace + MARGIN)
    if closed_at >= self.tidied_at and closed_at < now then
      storage:forget(part.name)
      storage:in_slices("forget_tokens", part.name, math.max(closed_at, now - self.rules.remember))
      tasks.pause()
    end
  end
end

---@param now number
---@return boolean # whether a period has begun or an hour has passed since it was tidied
function Board:is_untidy(now)
  local is_due = math.abs(now - self.tidied_at) >= 3600
  for _, schedule in ipairs(self.rules.schedules) do
    is_due = is_due or self:part_at(schedule, now).period.starts > self.tidied_at
  end
  return is_due
end

---Does the board's housekeeping, if that is due.
---@param now number
function Board:tidy(now)
  if self:is_untidy(now) then
    for _, schedule in ipairs(self.rules.schedules) do
      self:prune(schedule, now)
    end
    local oldest = math.max(now - self.rules.remember - MARGIN, 0)
    self.game.storage:in_slices("forget_tokens", self.rules.name, oldest)
    self.tidied_at = now
  end
end

return Board
