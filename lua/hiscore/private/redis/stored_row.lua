-- Rows between the shape that the catalogue's callers know and that of scripts/rows_of.lua.
local layout = require "hiscore.private.redis.layout"
local words = require "hiscore.private.redis.scripts.words"

local stored_row = {}

---@param link hiscore.redis.Link
---@param text string
---@return { arrival: integer, line: string, aside: string? }
function stored_row.decode(link, text)
  local arrival, mark, line = text:match("^(%d*)([^\t]*)\t?(.*)")
  line = layout.with_id_moved(link.definition, line, false)
  return { arrival = tonumber(arrival), line = line, aside = mark:match("^%+(.*)") }
end

---@param link hiscore.redis.Link
---@param row { arrival: integer?, line: string, aside: string? }
---@return string text, string line as it is stored
function stored_row.encode(link, row)
  local line = layout.with_id_moved(link.definition, row.line, true)
  local arrival = row.arrival and ("%016.0f"):format(row.arrival)
    or (" "):rep(layout.ARRIVAL_DIGITS)
  return arrival .. (row.aside and "+" .. row.aside or "") .. "\t" .. line, line
end

---Rows as a script adds them, once the codec has found their lines sound.
---@param link hiscore.redis.Link
---@param rows table[]
---@return string? packed, any lines_or_message, string? code
function stored_row.pack(link, rows)
  local list, lines = {}, {}
  for index, row in ipairs(rows) do
    local text, line = stored_row.encode(link, row)
    local keys, message, code = link.codec:stored_keys(line)
    if not keys then
      return nil, ("board %q: %s"):format(link.name, message), code
    end
    list[index], lines[index] = keys .. text, line
  end
  return words.join(list), lines
end

return stored_row
