-- Reads of a store or a board that return a failure instead of raising it.
--
-- Plain Lua 5.1 cannot yield across pcall, and pcall loses a failure's code. So the library's own
-- stores and Redis boards have private methods for this; a store of the host's own does not.
local index_of = require("hiscore.private.tables").index_of
local protect = require "hiscore.private.protect"

-- OUTAGES has the codes after which another command would only wait again.
local probe = { OUTAGES = { network = true, busy = true } }

---Whether a store must ask a server after each name that it lists.
---@param store any
---@return boolean
function probe.is_remote(store)
  return store.has_remote_names ~= nil and store:has_remote_names()
end

---As `store:board`. A name that `try_listed` has just given is spared the repair of that list.
---@param store any
---@param name string
---@param options? hiscore.Options
---@param listed? string[]
---@return hiscore.Board?, string?, string?
function probe.open(store, name, options, listed)
  if listed and index_of(listed, name) then
    return store:listed_board(name, options)
  end
  return store:board(name, options)
end

---@param store any
---@param start? string the store may leave out the names that start otherwise
---@return string[]? names
---@return string? message
---@return string? code if it is known
function probe.names(store, start)
  if store.try_names then
    return store:try_names(start)
  end
  local returned, result = protect(store.names, store)
  return returned and result or nil, not returned and tostring(result) or nil
end

---@param board any
---@param refreshes? boolean
---@return integer? count nil if the board cannot be read
---@return string? message from a Redis board
---@return string? code
function probe.count(board, refreshes)
  if board.try_count then
    return board:try_count()
  end
  local returned, count = (type(board) == "userdata" and pcall or protect)(function()
    if refreshes then
      board:refresh()
    end
    return board:count()
  end)
  return returned and count or nil
end

return probe
