-- Boards, values and periods as a visitor reads them. All of it is plain text.
local hiscore = require "hiscore"
local json = require "hiscore.private.json"

local words = {}

local DAY = 86400

---@param rules { name: string, title: string? }
---@return string
function words.title(rules)
  local name = rules.name == "*" and "boards" or rules.name
  return rules.title or (name:gsub("[_*-]+", " "):gsub(" $", ""):gsub("^%l", string.upper))
end

---@param column hiscore.Column
---@return string
function words.label(column)
  local label = column.label ~= column[1] and column.label or column[1]:gsub("_", " ")
  return label .. (column.type == "time" and " (UTC)" or "")
end

---@param format string as for `os.date`
---@param time number
---@return string
local function date(format, time)
  return (tostring(os.date("!" .. format, time)):gsub("^0", ""))
end

---@param time integer
---@return string
function words.moment(time)
  return date(time % 60 == 0 and "%d %b %Y, %H:%M" or "%d %b %Y, %H:%M:%S", time)
end

---@param column hiscore.Column
---@param value any
---@return string
function words.value(column, value)
  if type(value) == "string" then
    return value
  elseif column.type == "time" then
    return words.moment(value - value % 60)
  elseif column.type == "integer" then
    return ("%d"):format(value)
  elseif not column.decimals and math.abs(value) < 1e15 then -- Sums err in their last digits.
    value = tonumber((math.abs(value) < 1e9 and "%.12g" or "%.15g"):format(value))
  end
  if column.type == "duration" then
    return hiscore.format_duration(value, { decimals = column.decimals })
  end
  return column.decimals and ("%." .. column.decimals .. "f"):format(value) or json.numeral(value)
end

---Days, weeks and months are those of the board's own clock.
---@param rules hiscore.game.Rules
---@param part hiscore.game.Part of a period
---@return string
function words.period(rules, part)
  local kind, starts, offset = part.schedule.name, part.period.starts, rules.utc_offset or 0
  local noon = starts + DAY / 2 + (type(offset) == "function" and offset(starts) or offset)
  return kind == "day" and date("%d %B %Y", noon)
    or kind == "week" and date("%d %b %Y – ", noon) .. date("%d %b %Y", noon + 6 * DAY)
    or kind == "month" and date("%B %Y", noon)
    or words.moment(starts) .. " UTC"
end

return words
