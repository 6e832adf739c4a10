-- The open handles of periods, and of boards that are no longer served: opening one again is slow.
local refusal = require "hiscore.server.refusal"

---@class hiscore.server.Held
---@field private store hiscore.Store
---@field private boards table<string, hiscore.Board|false> by name; false if it is not a server's
local Held = {}
Held.__index = Held

---@param store hiscore.Store
---@return hiscore.server.Held
function Held.new(store)
  return setmetatable({ store = store, boards = {} }, Held)
end

---The store's names. It lets go of the boards that were dropped.
---@private
---@return string[]
function Held:list()
  local names, boards = self.store:names(), {}
  for _, name in ipairs(names) do
    boards[name] = self.boards[name]
  end
  self.boards = boards
  return names
end

---@param name string
---@param board hiscore.Board
function Held:keep(name, board)
  if not self.boards[name] then
    self:list()
  end
  self.boards[name] = board
end

---One that was dropped and made anew reads as empty, so only a board with rows is trusted.
---@private
---@param name string
---@return hiscore.Board|false|nil
function Held:get(name)
  local held = self.boards[name]
  local is_read, count = pcall(function()
    return held and held:count()
  end)
  if not is_read or count == nil or count == 0 then
    local board, message, code = self.store:board(name, { create = false })
    refusal.check(board or code == "not_found" or nil, message)
    self.boards[name] = board and board:options().id == "player" and board
  end
  return self.boards[name]
end

---Removes a player's rows from the stored boards whose names are wanted.
---@param id string
---@param is_wanted fun(name: string): boolean
---@return integer removed
function Held:remove(id, is_wanted)
  local removed = 0
  for _, name in ipairs(self:list()) do
    local board = is_wanted(name) and self:get(name)
    removed = removed + (board and board:rank(id) and refusal.check(board:remove(id)) or 0)
  end
  return removed
end

return Held
