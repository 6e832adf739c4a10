-- Writes rows as a JSON list, one to a line.
local dkjson = require "dkjson"
local json = require "hiscore.private.json"

local BATCH = 10000

---@param columns hiscore.Column[]
---@param rows table[]
---@param write fun(text: string, rows_done: integer)
return function(columns, rows, write)
  local encode = json.row_encoder(columns, dkjson.quotestring)
  for first = 1, #rows, BATCH do
    local lines, last = {}, math.min(first + BATCH - 1, #rows)
    for index = first, last do
      lines[index - first + 1] = encode(rows[index])
    end
    write((first == 1 and "[\n  " or ",\n  ") .. table.concat(lines, ",\n  "), last)
  end
  write(#rows == 0 and "[]\n" or "\n]\n", #rows)
end
