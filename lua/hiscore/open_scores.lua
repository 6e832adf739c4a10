-- Opens the file of the arcade table or the menu, with messages meant for a player.
local hiscore = require "hiscore"

---@param path string
---@param options hiscore.Options
---@return hiscore.Board? board
---@return hiscore.Report|string report_or_message
---@return hiscore.ErrorCode? code
return function(path, options)
  local board, report, code = hiscore._internal.open_for_program(path, options)
  if board then
    return board, report
  end
  -- Opening refuses a path that no save could replace, but the player may only want to look.
  return nil, (tostring(report):gsub("^cannot write ", "cannot read ")), code
end
