-- Text for people to read, and values from the text that they type.
local hiscore = require "hiscore"

local text = {}

local C1_CONTROLS = "\194[\128-\159]"
local EXAMPLES = {
  number = "a number, such as 1200 or 2.5",
  integer = "a whole number of up to 64 bits",
  duration = "a duration, such as 66.03 or 1:06.03",
  time = "a time, such as 2026-03-31T17:00:00Z",
}

-- Patterns for the characters that set the direction of text or break its line.
text.STEERING = { "\216\156", "\226\128[\142\143\168-\174]", "\226\129[\166-\169]" }

---@param character string of up to three bytes
---@return string
local function escape(character)
  local point = character:byte() % (#character == 1 and 128 or #character == 2 and 32 or 16)
  for index = 2, #character do
    point = point * 64 + character:byte(index) % 64
  end
  return ("\\u{%X}"):format(point)
end

---Text that cannot steer a terminal.
---@param words string
---@param is_table? boolean whether its tabs and line ends stay
---@return string
function text.printable(words, is_table)
  words = words:gsub(is_table and "[%z\1-\8\11-\31\127]" or "[%z\1-\31\127]", escape)
  words = words:gsub(C1_CONTROLS, escape)
  for _, pattern in ipairs(text.STEERING) do
    words = words:gsub(pattern, escape)
  end
  return words
end

---@param digits string
---@return string # with commas between the thousands
function text.grouped(digits)
  return digits:reverse():gsub("%d%d%d", "%0,"):gsub(",$", ""):reverse()
end

---@param count number
---@param noun? string in the singular
---@return string # such as "1,200 rows"
function text.count(count, noun)
  local digits = text.grouped(("%.0f"):format(count))
  return noun and ("%s %s%s"):format(digits, noun, count == 1 and "" or "s") or digits
end

---Reads a value as a score file would have it.
---@param column hiscore.Column with its `type`
---@param typed string
---@return string|number? value, string? message, "invalid"? code
function text.parse_value(column, typed)
  if column.type == "string" then
    return typed
  end
  local parse = hiscore._internal.programs.parse_value
  local value = not typed:find("[%c,]") and parse(typed, column.type)
  if value then
    return value
  end
  local message = ('%s "%s" is not %s'):format(column[1], typed:sub(1, 80), EXAMPLES[column.type])
  return nil, message, "invalid"
end

return text
