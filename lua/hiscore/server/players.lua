-- A server's players. This is a stored format, in its first version: the board `_players` has the
-- columns below. `player` is 16 random hex digits, and `secret` the SHA-256 in hex of what follows
-- the dot in the token PLAYER.SECRET. `banned` is 0, 1 for a ban, or 2 during a deletion.
local Handle = require "hiscore.server.handle"
local refusal = require "hiscore.server.refusal"

local OPTIONS = {
  id = "player",
  keep = "last",
  order = { "created asc" },
  columns = {
    { "player", type = "string" },
    { "name", type = "string" },
    { "secret", type = "string" },
    { "created", type = "time" },
    { "banned", type = "integer" },
  },
}

---@class hiscore.server.Player
---@field player string
---@field name string
---@field secret string
---@field created integer
---@field banned integer

---@class hiscore.server.Players
---@field private handle hiscore.server.Handle
local Players = { ACTIVE = 0, BANNED = 1, LEAVING = 2 }
Players.__index = Players

---@param text string
---@return boolean
function Players.is_id(text)
  return #text == 16 and not text:find("[^0-9a-f]")
end

---@param store hiscore.Store
---@param creates boolean
---@return hiscore.server.Players? # nil if the store has none
function Players.open(store, creates)
  local handle = Handle.new(store, "_players", OPTIONS)
  return handle:get(creates) and setmetatable({ handle = handle }, Players)
end

---Never makes it anew: every game would be told that its token is wrong, and would give it up.
---@return hiscore.Board
function Players:board()
  return self.handle:get() or error('the board "_players" is lost; restore the store', 0)
end

---@param id string
---@return hiscore.server.Player?
function Players:get(id)
  -- The second look at the board shows that it was not lost just before the read.
  return self:board():get(id) or self:board():get(id) --[[@as hiscore.server.Player?]]
end

---@param rows hiscore.Row[]
---@return table<string, string> # by id
function Players:names_of(rows)
  local ids, names = {}, {}
  for i, row in ipairs(rows) do
    ids[i] = row.player
  end
  for _, player in ipairs(self:board():among(ids)) do
    names[player.player] = player.name
  end
  return names
end

---@param player hiscore.server.Player
---@return boolean # false if the id is taken
function Players:add(player)
  local _, outcome = refusal.check(self:board():modify(player.player, function(known)
    return not known and player or nil
  end))
  return outcome == "added"
end

---Changes columns of a player who is not being deleted.
---@param id string
---@param changes table
---@return hiscore.server.Player? # as they are now
function Players:change(id, changes)
  local changed
  refusal.check(self:board():modify(id, function(player)
    changed = player and player.banned ~= Players.LEAVING and player or nil
    for column, value in pairs(changed and changes or {}) do
      changed[column] = value
    end
    return changed
  end))
  return changed
end

---@param id string
function Players:remove(id)
  refusal.check(self:board():remove(id))
end

return Players
