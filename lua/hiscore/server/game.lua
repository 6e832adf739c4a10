-- What a store holds about the game as a whole. This is a stored format: the board `_game` has the
-- store's random id under the key "_store", a key "erased:ID" for each player who was deleted, and
-- under "_probe" whatever the last check of health wrote.
local Handle = require "hiscore.server.handle"
local refusal = require "hiscore.server.refusal"
local secrets = require "hiscore.server.secrets"

local OPTIONS = {
  id = "key",
  keep = "last",
  order = {},
  columns = { { "key", type = "string" }, { "value", type = "string" } },
}

---@class hiscore.server.Game
---@field private handle hiscore.server.Handle
---@field private players hiscore.server.Players
local Game = {}
Game.__index = Game

---@param store hiscore.Store
---@param players hiscore.server.Players
---@return hiscore.server.Game
function Game.new(store, players)
  return setmetatable({ handle = Handle.new(store, "_game", OPTIONS), players = players }, Game)
end

---A store that has lost its players gets no such board, since it is waiting to be restored.
---@private
---@return hiscore.Board
function Game:board()
  return self.handle:get() or self.players:board() and self.handle:get(true) --[[@as hiscore.Board]]
end

---Of several processes that find no id, the first one's stays.
---@return string
function Game:store_id()
  local board = self:board()
  local row = board:get("_store")
  if not row then
    refusal.check(board:modify("_store", function(known)
      row = known or { key = "_store", value = secrets.random(16) }
      return row
    end))
  end
  return assert(row).value
end

---@param id string
function Game:note_erased(id)
  refusal.check(self:board():submit { key = "erased:" .. id })
end

---@param id string
---@return boolean
function Game:is_erased(id)
  return self:board():get("erased:" .. id) ~= nil
end

---Raises unless the store takes a write.
---@param is_large? boolean since a disk too full for a score may have room for a few bytes
function Game:probe(is_large)
  local value = secrets.random(8):rep(is_large and 1024 or 1) -- the longest string is 16 KiB
  assert(self:board():submit { key = "_probe", value = value })
end

return Game
