-- The sources that have a line's row: the board, and the row's groups. The sixth of ARGV lists the
-- number of each group column's field, and its default.
local fields_of = require "hiscore.private.redis.scripts.fields"

local groups = fields_of(ARGV[6])

return function(line)
  local sources, fields = { "" }, fields_of(line)
  for i = 1, #groups, 2 do
    local value = fields[tonumber(groups[i])] or ""
    value = value == "" and groups[i + 1] or value
    sources[#sources + 1] = value ~= "" and "U" .. groups[i] .. value .. "\t" or nil
  end
  return sources
end
