-- The reads that periods make of a store and its boards, returning a failure instead of raising it.
--
-- A database's catalogue is asked where it can answer: it knows a failure's code, and needs no
-- pcall, across which plain Lua 5.1 cannot yield.
local protect = require "hiscore.protect"

local probe = {}

---@param store hiscore.Store
---@return table # empty unless it is an open database
local function catalogue_of(store)
  return type(store) == "table" and rawget(store, "catalogue") or {}
end

---@param store hiscore.Store
---@return string[]? names
---@return string? message
---@return string? code if it is known
function probe.names(store)
  local catalogue = catalogue_of(store)
  if catalogue.names then
    return catalogue:names()
  end
  local returned, result = protect(store.names, store)
  if returned then
    return result
  elseif tostring(result):find("attempt to use a closed store", 1, true) then
    error(result, 0)
  end
  return nil, tostring(result)
end

---@param store hiscore.Store
---@param board hiscore.Board
---@return integer? # nil if the board cannot be read
function probe.count(store, board)
  local catalogue = catalogue_of(store)
  if catalogue.count then
    return catalogue:count(board)
  end
  local returned, count = protect(board.count, board)
  return returned and count or nil
end

---@param store hiscore.Store
---@param board hiscore.Board
---@return boolean worked
function probe.refresh(store, board)
  -- A board whose catalogue counts its rows holds none in this process.
  return catalogue_of(store).count ~= nil or (protect(board.refresh, board))
end

return probe
