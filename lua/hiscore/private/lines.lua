-- A board's rules applied to stored lines, with no board to hold them.
local hiscore = require "hiscore"

local internal = hiscore._internal.redis

---@class hiscore.Lines
---@field private codec any
---@field private is_column table<string, true>
local Lines = {}
Lines.__index = Lines

---@param options hiscore.Options
---@return hiscore.Options # in full, without bounds, and with no default that depends on the time
function Lines.unbounded(options)
  local copy = hiscore._internal.stores.check_options(options)
  for _, column in ipairs(copy.columns) do
    column.min, column.max = nil, nil
    column.default = column.default ~= "now" and column.default or nil
  end
  return copy
end

---@param options hiscore.Options in full
---@param fields string[] the columns in a line's order
---@return hiscore.Lines
function Lines.new(options, fields)
  local is_column = {}
  for _, column in ipairs(options.columns) do
    is_column[column[1]] = true
  end
  return setmetatable({ codec = internal.codec(options, fields), is_column = is_column }, Lines)
end

---@param row table
---@return boolean
function Lines:has_columns(row)
  for name in pairs(row) do
    if not self.is_column[name] then
      return false
    end
  end
  return true
end

---The line that a submit leaves in place of `held`, and its keys; or nil, a message and a code.
---@param row table
---@param held? string nil for a new player
---@return string?, string, string?
function Lines:submit(row, held)
  return self.codec:submit(internal.methods.submit.read(self.codec, row).rows, 1, held)
end

---The same for an update.
---@param changes table
---@param held string
---@return string?, string, string?
function Lines:update(changes, held)
  return self.codec:update(internal.methods.update_at.read(self.codec, 1, changes).rows, 1, held)
end

---@param line string
---@return table? values, string? message, string? code
function Lines:values(line)
  local row, message, code = self.codec:stored_row(line)
  if row then
    row.rank, row.position = nil, nil
  end
  return row, message, code
end

---@param line string
---@return string? keys in hex, smaller for better
---@return string? message, string? code
function Lines:keys(line)
  return self.codec:stored_keys(line)
end

return Lines
