-- Takes a line with the number of each group column's field, and its default. Returns a function
-- that gives the sources that have a line's row: the board, and the row's groups.
local fields_of = require "hiscore.private.redis.scripts.fields"

return function(groups_line)
  local groups = fields_of(groups_line)
  return function(line)
    local sources, fields = { "" }, fields_of(line)
    for i = 1, #groups, 2 do
      local value = fields[tonumber(groups[i])] or ""
      value = value == "" and groups[i + 1] or value
      sources[#sources + 1] = value ~= "" and "U" .. groups[i] .. value .. "\t" or nil
    end
    return sources
  end
end
