-- A stored board that stays open, and is opened again after its store was restored or lost it.
local refusal = require "hiscore.server.refusal"
local tables = require "hiscore.private.tables"

---@class hiscore.server.Handle
---@field private store hiscore.Store
---@field private name string
---@field private options hiscore.Options
---@field private board? hiscore.Board
local Handle = {}
Handle.__index = Handle

---@param store hiscore.Store
---@param name string
---@param options hiscore.Options
---@param board? hiscore.Board if it is open already
---@return hiscore.server.Handle
function Handle.new(store, name, options, board)
  local own = tables.merged(options)
  return setmetatable({ store = store, name = name, options = own, board = board }, Handle)
end

---A dropped board reads as empty, so only one with rows is trusted. An empty one costs little to
---open again.
---@param creates? boolean
---@return hiscore.Board? # nil if it is not stored
function Handle:get(creates)
  if self.board then
    local is_read, count = pcall(self.board.count, self.board)
    if is_read and count > 0 then
      return self.board
    end
    self.board:close()
    self.board = nil
    if not is_read then
      error(count, 0) -- Another try now would wait for the store a second time.
    end
  end
  self.options.create = creates or false
  local board, message, code = self.store:board(self.name, self.options)
  self.board = code ~= "not_found" and refusal.check(board, message) or nil
  return self.board
end

return Handle
