-- Cuts time into consecutively numbered periods. Arithmetic only, so that the process's time zone
-- and the width of its time_t never matter. Days are counted from 1970-01-01.
local must_be = require("hiscore.private.options").must_be

local floor = math.floor

local calendar = {}

local DAY = 86400
local FARTHEST_TIME = 1e14 -- three million years; every sum here stays exact in a double
local WEEKDAYS =
  { monday = 0, tuesday = 1, wednesday = 2, thursday = 3, friday = 4, saturday = 5, sunday = 6 }
local FIRST_MONDAY = 4
local DAYS_BEFORE_MONTH = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334 }

---@class hiscore.Period
---@field key string
---@field starts integer Unix time
---@field ends integer exclusive

---One kind of period, on a clock that shows local time.
---@class hiscore.PeriodUnit
---@field label string part of stored board names
---@field number_at fun(time: number): integer
---@field start_of fun(number: integer): integer
---@field key_of fun(number: integer): string
---@field pattern string captures the numbers in a key
---@field number_of fun(...: number): integer? from those numbers; may be lax

---@param year number
---@return integer
local function leap_years_through(year)
  return floor(year / 4) - floor(year / 100) + floor(year / 400)
end

---@param month number counted from January of year 0
---@return integer day
local function first_day_of(month)
  local year, within = floor(month / 12), month % 12 + 1
  local leap_days = leap_years_through(within > 2 and year or year - 1) - leap_years_through(1969)
  return (year - 1970) * 365 + leap_days + DAYS_BEFORE_MONTH[within]
end

---@param day number
---@return integer month
local function month_of(day)
  local month = 1970 * 12 + floor(day / 30.436875) + 1 -- by the mean month; never too early
  while first_day_of(month) > day do
    month = month - 1
  end
  return month
end

---@param month integer
---@return string
local function month_key(month)
  return ("%04d-%02d"):format(floor(month / 12), month % 12 + 1)
end

---@type hiscore.PeriodUnit
local DAYS = {
  label = "day",
  number_at = function(time)
    return floor(time / DAY)
  end,
  start_of = function(day)
    return day * DAY
  end,
  key_of = function(day)
    local month = month_of(day)
    return ("%s-%02d"):format(month_key(month), day - first_day_of(month) + 1)
  end,
  pattern = "^(%-?%d+)%-(%d%d)%-(%d%d)$",
  number_of = function(year, month, day)
    return floor(first_day_of(year * 12 + month - 1) + day - 1)
  end,
}

---@type hiscore.PeriodUnit
local MONTHS = {
  label = "month",
  number_at = function(time)
    return month_of(floor(time / DAY))
  end,
  start_of = function(month)
    return first_day_of(month) * DAY
  end,
  key_of = month_key,
  pattern = "^(%-?%d+)%-(%d%d)$",
  number_of = function(year, month)
    return floor(year * 12 + month - 1)
  end,
}

---@param week_start string
---@return hiscore.PeriodUnit
local function weeks(week_start)
  local origin = FIRST_MONDAY + WEEKDAYS[week_start]
  -- From the Thursday that names an ISO week to the first day of the week here that takes its key.
  local lead = (origin + 3 - FIRST_MONDAY) % 7 - 6
  return {
    label = week_start == "monday" and "week" or "week-" .. week_start,
    number_at = function(time)
      return floor((floor(time / DAY) - origin) / 7)
    end,
    start_of = function(week)
      return (origin + week * 7) * DAY
    end,
    key_of = function(week)
      local thursday = origin + week * 7 - lead
      local year = floor(month_of(thursday) / 12)
      return ("%04d-W%02d"):format(year, floor((thursday - first_day_of(year * 12)) / 7) + 1)
    end,
    pattern = "^(%-?%d+)%-W(%d%d)$",
    number_of = function(year, week)
      local first_thursday = math.ceil(first_day_of(year * 12) / 7) * 7 -- day 0 was a Thursday
      return floor((first_thursday + lead - origin) / 7 + week - 1)
    end,
  }
end

---@param length integer
---@param epoch integer
---@return hiscore.PeriodUnit
local function intervals(length, epoch)
  return {
    label = ("%.0fs%+.0f"):format(length, epoch),
    number_at = function(time)
      return floor((time - epoch) / length)
    end,
    start_of = function(number)
      return epoch + number * length
    end,
    key_of = function(number)
      return ("%.0f"):format(number == 0 and 0 or number) -- never "-0"
    end,
    pattern = "^(%-?%d+)$",
    number_of = function(number)
      return math.abs(number + 0.0) * length <= 4 * FARTHEST_TIME and floor(number) or nil
    end,
  }
end

---@param value any
---@return boolean
function calendar.is_time(value)
  return type(value) == "number" and value >= -FARTHEST_TIME and value <= FARTHEST_TIME
end

---@param value any
---@return boolean
function calendar.is_whole(value)
  return calendar.is_time(value) and value % 1 == 0
end

local is_whole = calendar.is_whole
local AN_OFFSET = "whole minutes, given in seconds (-5 * 3600 for UTC-5), under a day either way"

---@param value any
---@return boolean
local function is_offset(value)
  return is_whole(value) and value % 60 == 0 and math.abs(value) < DAY
end

---@class hiscore.Calendar
---@field label string tells calendars apart whose equal keys would mean different spans
---@field private unit hiscore.PeriodUnit
---@field private offset integer|fun(time: integer): integer
local Calendar = {}
Calendar.__index = Calendar

---@private
---@param time integer
---@return integer
function Calendar:offset_at(time)
  local offset = self.offset
  if type(offset) == "function" then
    offset = offset(time)
    if not is_offset(offset) then
      error(must_be("the result of utc_offset", AN_OFFSET, offset), 0)
    end
  end
  return floor(offset)
end

---The first moment at which the local clock shows the period's start, or jumps past it.
---@param number integer
---@return integer
function Calendar:start_of(number)
  local shown = self.unit.start_of(number)
  local before, after = self:offset_at(shown - DAY), self:offset_at(shown + DAY)
  if self:offset_at(shown - before) == before then
    return shown - before
  end
  local low, high = shown - math.max(before, after), shown - math.min(before, after)
  while low < high do
    local middle = floor((low + high) / 2)
    if middle + self:offset_at(middle) >= shown then
      high = middle
    else
      low = middle + 1
    end
  end
  return low
end

---@param time number
---@return integer
function Calendar:number_at(time)
  time = floor(time)
  local number = self.unit.number_at(time + self:offset_at(time))
  -- A clock set back across midnight shows the old day again, but its period is over.
  return time >= self:start_of(number + 1) and number + 1 or number
end

---@param number integer
---@return string
function Calendar:key_of(number)
  return self.unit.key_of(number)
end

---@param key string
---@return integer? number nil unless `key` is exactly a period's key
function Calendar:number_of(key)
  local parts = { key:match(self.unit.pattern) }
  local most_digits = #parts == 1 and 16 or 8
  if #parts == 0 or #parts[1] > most_digits then
    return nil
  end
  for index, part in ipairs(parts) do
    parts[index] = tonumber(part)
  end
  local number = self.unit.number_of(parts[1], parts[2], parts[3])
  return number and self:key_of(number) == key and number or nil
end

---@param names string[] of stored boards
---@param prefix string before the key in a period's name
---@return integer[] # of the periods among them, newest first
function Calendar:numbers_in(names, prefix)
  local numbers = {}
  for _, name in ipairs(names) do
    if name:sub(1, #prefix) == prefix then
      numbers[#numbers + 1] = self:number_of(name:sub(#prefix + 1))
    end
  end
  table.sort(numbers, function(a, b)
    return a > b
  end)
  return numbers
end

---@param number integer
---@return hiscore.Period
function Calendar:period(number)
  return {
    key = self:key_of(number),
    starts = self:start_of(number),
    ends = self:start_of(number + 1),
  }
end

---@param options hiscore.PeriodicOptions
---@return hiscore.PeriodUnit? unit
---@return string? problem
local function choose_unit(options)
  local every, epoch, week_start = options.every, options.epoch, options.week_start
  if type(every) == "number" and is_whole(every) and every >= 1 then
    if epoch ~= nil and not is_whole(epoch) then
      return nil, must_be("epoch", "a Unix time in whole seconds", epoch)
    elseif (options.utc_offset or 0) ~= 0 then
      return nil, "utc_offset does not apply to a number of seconds; move epoch instead"
    end
    return intervals(floor(every), floor(epoch or 0))
  elseif every ~= "day" and every ~= "week" and every ~= "month" then
    return nil, must_be("every", '"day", "week", "month" or a whole number of seconds', every)
  elseif epoch ~= nil then
    return nil, "epoch applies only when every is a number of seconds"
  end
  return every == "day" and DAYS or every == "month" and MONTHS or weeks(week_start or "monday")
end

---@param options hiscore.PeriodicOptions
---@return hiscore.Calendar? calendar
---@return string? problem
function calendar.new(options)
  local offset, week_start = options.utc_offset, options.week_start
  if offset ~= nil and type(offset) ~= "function" and not is_offset(offset) then
    return nil, must_be("utc_offset", "a function or " .. AN_OFFSET, offset)
  elseif week_start ~= nil and not WEEKDAYS[week_start] then
    return nil, must_be("week_start", 'a day such as "sunday"', week_start)
  end
  local unit, problem = choose_unit(options)
  if not unit then
    return nil, problem
  end
  return setmetatable({ label = unit.label, unit = unit, offset = offset or 0 }, Calendar), nil
end

return calendar
