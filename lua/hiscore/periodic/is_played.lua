local hiscore = require "hiscore"
local probe = require "hiscore.stores.probe"
local protect = require "hiscore.stores.protect"

---Whether a board has rows other than the starters that it began with.
---@param board hiscore.Board
---@param options? hiscore.Options that made it
---@return boolean? # nil if the board cannot be read
return function(board, options)
  local count = probe.count(board)
  if not (count and count > 0 and options and options.starters) then
    return count and count > 0
  end
  local new = hiscore.new(options)
  if count ~= new:count() then
    return true
  end
  local returned, rows = protect(board.range, board)
  if not returned then
    return nil
  end
  local columns = new:options().columns or {}
  for position, starter in ipairs(new:range()) do
    for _, column in ipairs(columns) do
      local is_stamp = column.type == "time" and column.default == "now"
      if not is_stamp and (rows[position] or {})[column[1]] ~= starter[column[1]] then
        return true
      end
    end
  end
  return false
end
