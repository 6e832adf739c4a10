-- A game's players. A player's record is a stored format: the state, the Unix time of creation,
-- "1" if the name is locked, the name, and the hashes of the player's secrets with blanks between
-- them. A token is ID.SECRET. An erased player's record is the one word "erased".
local Records = require "hiscore.game.player_records"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local secrets = require "hiscore.game.secrets"

local MOST_NAMESAKES = 5

---@class hiscore.game.Player
---@field id string 16 hex digits
---@field state "active"|"banned"|"leaving"|"erased" "leaving" lasts while the rows are destroyed
---@field name string
---@field created integer
---@field is_locked boolean whether the player may not change the name
---@field hashes string
---@field record string as it was read

---@class hiscore.game.Players
---@field records hiscore.game.PlayerRecords through which every player is written
---@field private storage hiscore.game.Storage
local Players = { key = Records.key }
Players.__index = Players

---@param storage hiscore.game.Storage
---@return hiscore.game.Players
function Players.new(storage)
  return setmetatable({ storage = storage, records = Records.new(storage) }, Players)
end

---@param text string
---@return boolean
function Players.is_id(text)
  return #text == 16 and text:find("^[0-9a-f]*$") ~= nil
end

---@param player table the fields of a player, but `record`
---@return string
function Players.encode(player)
  if player.state == "erased" then
    return player.state
  end
  local locked = player.is_locked and "1" or "0"
  local format = "%s\t%.0f\t%s\t%s\t%s"
  return format:format(player.state, player.created, locked, player.name, player.hashes or "")
end

---@param id string
---@param record string|false
---@return hiscore.game.Player?
local function decode(id, record)
  if not record or record == "erased" then
    return record and { id = id, state = record, hashes = "", record = record } or nil
  end
  local state, created, locked, name, hashes =
    record:match("^(%l+)\t(%d+)\t(%d)\t([^\t]*)\t([^\t]*)")
  return {
    id = id,
    state = state or failure.check(nil, ("the player %s is damaged"):format(id), "corrupt"),
    created = tonumber(created),
    is_locked = locked == "1",
    name = name,
    hashes = hashes,
    record = record,
  }
end

---Players in any state.
---@param ids string[] well formed
---@return table<string, hiscore.game.Player> by id
function Players:get_all(ids)
  local players = {}
  for i, record in ipairs(self.records:read(ids)) do
    players[ids[i]] = decode(ids[i], record)
  end
  return players
end

---@param id string
---@return hiscore.game.Player? # in any state
function Players:get(id)
  return Players.is_id(id) and decode(id, self.records:read({ id })[1]) or nil
end

---@param player? hiscore.game.Player
---@return hiscore.game.Player # active or banned
local function expect_present(player)
  if player and (player.state == "active" or player.state == "banned") then
    return player
  end
  return failure.raise_because("not_found", "no_player", "there is no such player")
end

---Raises "not_found" with the cause "no_player" unless the player is active or banned.
---@param id string
---@return hiscore.game.Player
function Players:need(id)
  return expect_present(self:get(id))
end

---@param player? hiscore.game.Player
function Players.expect_active(player)
  if expect_present(player).state == "banned" then
    failure.raise("banned", "the player is banned")
  end
end

---The player whose token this is. Raises "unauthorized" for any other.
---@param token string
---@param may_be_leaving? boolean so that a deletion which was cut short can be repeated
---@return hiscore.game.Player
function Players:authenticate(token, may_be_leaving)
  local player = token:sub(17, 17) == "." and self:get(token:sub(1, 16)) or nil
  local state = player and player.state
  if state == "erased" or (state == "leaving" and not may_be_leaving) then
    failure.raise_because("unauthorized", "erased", "the player was erased")
  elseif not (player and player.hashes:find(secrets.hash(token:sub(18)), 1, true)) then
    failure.raise("unauthorized", "the token is not known")
  end
  return player --[[@as hiscore.game.Player]]
end

---@param rows hiscore.Row[]
---@return table<string, string> # by id
function Players:names_of(rows)
  local ids, names = {}, {}
  for i = 1, #rows do
    ids[#ids + 1] = Players.is_id(rows[i].player) and rows[i].player or nil
  end
  for i, record in ipairs(self.records:read(ids)) do
    names[ids[i]] = record and (Records.name_in(record) or decode(ids[i], record).name) or nil
  end
  return names
end

---@return integer
function Players:count()
  return tonumber(self.storage:read({ "count" })[1] or 0) --[[@as integer]]
end

---@param name string from names.lua
---@param now integer
---@return string id, string token
function Players:register(name, now)
  local storage, secret = self.storage, secrets.random(32)
  local player = { state = "active", created = now, name = name, hashes = secrets.hash(secret) }
  while true do
    local id = secrets.random(8)
    local key = Players.key(id)
    local expected = { [key] = false, [storage.HEADER] = storage:read_header() }
    if
      self.records:write({ [key] = Players.encode(player), count = 1, newest = key }, expected)
    then
      return id, id .. "." .. secret
    end
  end
end

---Has `edit` change the fields of a player, and again if another process gets in between.
---@param id string
---@param edit fun(player: hiscore.game.Player)
---@param may_be_leaving? boolean
---@return hiscore.game.Player
function Players:change(id, edit, may_be_leaving)
  local key = Players.key(id)
  while true do
    local player = self:get(id)
    player = may_be_leaving and player or expect_present(player)
    local before = player.record
    edit(player)
    player.record = Players.encode(player)
    local changes = { [key] = player.record } ---@type table<string, any>
    changes.count = player.state == "erased" and player.record ~= before and -1 or nil
    -- Also if nothing changes: what was read may be a write that a failover is about to lose.
    if self.records:write(changes, { [key] = before }, id) then
      return player
    end
  end
end

---A player's own change of name.
---@param id string
---@param name string from names.lua
---@return hiscore.game.Player
function Players:choose_name(id, name)
  return self:change(id, function(player)
    Players.expect_active(player)
    if player.is_locked and player.name ~= name then
      failure.raise_because("forbidden", "locked", "the name was set by the game's operator")
    end
    player.name = name
  end)
end

---The operator's change of a name, or of its lock.
---@param id string
---@param name? string from names.lua
---@param is_locked boolean
---@return hiscore.game.Player
function Players:rename(id, name, is_locked)
  return self:change(id, function(player)
    player.name, player.is_locked = name or player.name, is_locked
  end)
end

---Finds a player by id, or else reads them all for a part of a name, whatever its case and accents.
---@param text string
---@param most integer
---@param is_whole? boolean whether the whole name must match
---@return hiscore.game.Player[] found oldest first
---@return integer matches
function Players:search(text, most, is_whole)
  local known = self:get(text)
  if known and known.name then
    return { known }, 1
  end
  local wanted, found, matches = hiscore.fold(text) or text, {}, 0
  local function keep_oldest()
    table.sort(found, function(a, b)
      return a.created < b.created or a.created == b.created and a.record < b.record
    end)
    for i = most + 1, #found do
      found[i] = nil
    end
  end
  self.storage:each(Players.key(""), function(key, record)
    local player = decode(key:sub(3), record) --[[@as hiscore.game.Player]]
    local name = player.name and hiscore.fold(player.name)
    if name and (name == wanted or not is_whole and name:find(wanted, 1, true)) then
      matches, found[#found + 1] = matches + 1, player
      if #found > 2 * most then
        keep_oldest()
      end
    end
  end)
  keep_oldest()
  return found, matches
end

---Whom an operator may have meant by a text that is no player's id.
---@param text string
---@return hiscore.game.Player[] found, integer matches
function Players:namesakes(text)
  if Players.is_id(text) then
    return {}, 0
  end
  return self:search(text, MOST_NAMESAKES, true)
end

return Players
