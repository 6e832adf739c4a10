-- A served board's rules. The store holds the options with the board, and the server records the
-- rest for the command. That record is a stored format: fields of the form NAME=VALUE, where
-- `every` is a list with commas. A `utc_offset` that is a function is recorded as the list of its
-- changes, each TIME:OFFSET.
local Replays = require "hiscore.game.replays"
local calendar = require "hiscore.periodic.calendar"

local rules = {}

-- A score may be stamped this many seconds ahead of the server's clock.
rules.MOST_SECONDS_AHEAD = 60

local DAY = 86400
local DAYS_BACK, DAYS_AHEAD = 400, 3700 -- over which a function's offsets are recorded
local RECORDED = { "epoch", "every", "grace", "history", "remember", "utc_offset", "week_start" }

---What a configuration says of a board, besides its options.
---@class hiscore.game.Settings
---@field every? (string|integer)[]
---@field epoch? integer
---@field week_start? string
---@field utc_offset? integer|function
---@field history? number
---@field grace? number
---@field remember? number
---@field writers? "players"|"admin"
---@field title? string
---@field opens? integer
---@field closes? integer
---@field replays? "public"|"private"
---@field verify? string[]

---@class hiscore.game.Schedule
---@field name string "day", "week", "month", or such as "3600s"
---@field calendar hiscore.Calendar
---@field prefix string of its stored boards' names

---@class hiscore.game.Rules: hiscore.game.Settings
---@field name string
---@field options hiscore.Options in full, with the id column first
---@field schedules hiscore.game.Schedule[]
---@field history number
---@field grace number
---@field remember number for how long a key is known
---@field is_served? boolean by this process, and not read from the store
---@field is_guess? boolean whether they were made from the names of the stored periods

---@param name string
---@return boolean # whether a board may have it
function rules.is_name(name)
  return #name <= 128 and name:find("^[a-z0-9][a-z0-9_-]*$") ~= nil
end

---@param options hiscore.Options in full
---@return hiscore.Column[] # without those that the server adds
function rules.own_columns(options)
  local columns = {}
  for _, column in ipairs(options.columns) do
    columns[#columns + 1] = column[1] ~= "player" and column[1] ~= Replays.COLUMN and column or nil
  end
  return columns
end

---@param name string
---@param options hiscore.Options
---@param settings hiscore.game.Settings
---@return hiscore.game.Rules? rules
---@return string? problem with the periods
function rules.new(name, options, settings)
  local made = { name = name, options = options, schedules = {}, writers = settings.writers }
  made.title, made.opens, made.closes = settings.title, settings.opens, settings.closes
  made.replays, made.verify = settings.replays, settings.verify
  for _, setting in ipairs(RECORDED) do
    made[setting] = settings[setting]
  end
  made.history, made.grace = made.history or math.huge, made.grace or 3600
  made.remember = made.remember or (7 * DAY)
  for i, every in ipairs(settings.every or {}) do
    local is_seconds = type(every) == "number"
    local cut, problem = calendar.new {
      every = every,
      epoch = is_seconds and settings.epoch or nil,
      utc_offset = not is_seconds and settings.utc_offset or nil,
      week_start = settings.week_start,
    }
    if not cut then
      return nil, problem
    end
    local kind = is_seconds and ("%.0fs"):format(every) or every
    made.schedules[i] = { name = kind, calendar = cut, prefix = name .. "@" .. cut.label .. "@" }
  end
  return made
end

---@param offset_at fun(time: integer): integer
---@param now integer
---@return string
local function changes_of(offset_at, now)
  local offset = offset_at(now - DAYS_BACK * DAY)
  local changes = { ("0:%.0f"):format(offset) }
  for day_end = now - DAYS_BACK * DAY, now + DAYS_AHEAD * DAY, DAY do
    if offset_at(day_end) ~= offset then
      local low, high = day_end - DAY, day_end
      while high - low > 1 do
        local middle = math.floor((low + high) / 2)
        if offset_at(middle) == offset then
          low = middle
        else
          high = middle
        end
      end
      offset = offset_at(day_end)
      changes[#changes + 1] = ("%.0f:%.0f"):format(high, offset)
    end
  end
  return table.concat(changes, ",")
end

---@param board hiscore.game.Rules
---@param now integer
---@return string
function rules.encode(board, now)
  local fields = {}
  for _, name in ipairs(RECORDED) do
    local value = board[name]
    if type(value) == "function" then
      value = changes_of(value, now)
    elseif type(value) == "table" then
      value = table.concat(value, ",")
    end
    fields[#fields + 1] = value and name .. "=" .. value
  end
  return table.concat(fields, "\t")
end

---@param record string
---@return hiscore.game.Settings
function rules.decode(record)
  local settings = {}
  for name, value in record:gmatch("([%l_]+)=([^\t]*)") do
    settings[name] = value == "inf" and math.huge or tonumber(value) or value
    if name == "every" then
      settings.every = {}
      for every in value:gmatch("[^,]+") do
        table.insert(settings.every, tonumber(every) or every)
      end
    elseif value:find(":") then
      settings[name] = function(time)
        local offset
        for from, later in value:gmatch("(%d+):([^,]+)") do
          offset = (not offset or tonumber(from) <= time) and tonumber(later) or offset
        end
        return offset
      end
    end
  end
  return settings
end

---The kinds of period that a board has had. Its clock's offset does not show in their names.
---@param period_names string[]
---@return hiscore.game.Settings
function rules.guess(period_names)
  local settings, is_known = { every = {} }, {}
  for _, name in ipairs(period_names) do
    local label = name:match("@([^@]*)@") or ""
    local seconds, epoch = label:match("^(%d+)s([+-]%d+)$")
    local kind, week_start = label:match("^(%l+)%-?(%l*)$")
    if (seconds or kind) and not is_known[kind or "seconds"] then
      is_known[kind or "seconds"] = true
      table.insert(settings.every, kind or tonumber(seconds))
      settings.epoch = epoch and tonumber(epoch) or settings.epoch
      settings.week_start = week_start ~= "" and week_start or settings.week_start
    end
  end
  return settings
end

return rules
