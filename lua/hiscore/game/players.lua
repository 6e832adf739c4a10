-- A game's players. A player's record is a stored format: the state, the Unix time of creation,
-- "1" if the name is locked, the name, and the hashes of the player's secrets with blanks between
-- them. The last three fields of a Player below follow, unless all are empty. A token is ID.SECRET.
-- An erased player's record is the one word "erased".
local Records = require "hiscore.game.player_records"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local secrets = require "hiscore.game.secrets"

local MOST_NAMESAKES = 5
local COUNTS = { active = 1, banned = 1, leaving = 1 }

---@class hiscore.game.Player
---@field id string 16 hex digits
---@field state "active"|"banned"|"merged"|"leaving"|"erased" "leaving" while the rows are destroyed
---@field name string
---@field created integer
---@field is_locked boolean whether the player may not change the name
---@field hashes string
---@field record string as it was read
---@field key_owner? string the id that was asked for, if that was merged into this player
---@field links string keys of records that hold this id, each with a blank after it: see codes.lua
---@field merged string likewise, the ids of all who were merged into this player, through others
---too. One that ends in "*" was a player's own merge: see rows.lua.
---@field into string of a merged player, the next one's id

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
  local more = ("\t%s\t%s\t%s"):format(player.links or "", player.merged or "", player.into or "")
  local format = "%s\t%.0f\t%s\t%s\t%s" .. (#more > 3 and "%s" or "")
  return format:format(player.state, player.created, locked, player.name, player.hashes or "", more)
end

---@param id string
---@param record string|false
---@return hiscore.game.Player?
local function decode(id, record)
  if not record then
    return nil
  elseif record == "erased" then
    return { id = id, state = record, hashes = "", links = "", merged = "", record = record }
  end
  local state, created, locked, name, hashes, links, merged, into =
    record:match("^(%l+)\t(%d+)\t(%d)\t([^\t]*)\t([^\t]*)\t?([^\t]*)\t?([^\t]*)\t?(%x*)")
  return {
    id = id,
    state = state or failure.check(nil, ("the player %s is damaged"):format(id), "corrupt"),
    created = tonumber(created),
    is_locked = locked == "1",
    name = name,
    hashes = hashes,
    links = links,
    merged = merged,
    into = into,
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
---@return hiscore.game.Player? # the same one, or the last of those into whom they were merged
function Players:follow(player)
  local first = player
  while player and player.state == "merged" do
    player = assert(self:get(player.into))
    player.key_owner = assert(first).id
  end
  return player
end

---@param player hiscore.game.Player
---@return hiscore.game.Player[] # those who were merged into them
function Players:merged_into(player)
  local list = {}
  for id in player.merged:gmatch("%x+") do
    list[#list + 1] = self:get(id)
  end
  return list
end

---@param player? hiscore.game.Player
---@return hiscore.game.Player # active or banned
local function expect_present(player)
  if player and (player.state == "active" or player.state == "banned") then
    return player
  elseif player and player.state == "merged" then
    failure.raise_because("not_found", "merged", "that player was merged into %s", player.into)
  end
  return failure.raise_because("not_found", "no_player", "there is no such player")
end

---Follows merges, and raises "not_found" with the cause "no_player" unless that leads to a player
---who is active or banned.
---@param id string
---@return hiscore.game.Player
function Players:need(id)
  return expect_present(self:follow(self:get(id)))
end

---@param player? hiscore.game.Player
function Players.expect_active(player)
  if expect_present(player).state == "banned" then
    failure.raise("banned", "the player is banned")
  end
end

---The player whose token this is, after any merges. Raises "unauthorized" for any other.
---@param token string
---@param may_be_leaving? boolean so that a deletion which was cut short can be repeated
---@return hiscore.game.Player
function Players:authenticate(token, may_be_leaving)
  local owner = token:sub(17, 17) == "." and self:get(token:sub(1, 16)) or nil
  local player = self:follow(owner)
  local state = player and player.state
  if state == "erased" or (state == "leaving" and not may_be_leaving) then
    failure.raise_because("unauthorized", "erased", "the player was erased")
  elseif not (owner and owner.hashes:find(secrets.hash(token:sub(18)), 1, true)) then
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
    local changes = { [key] = Players.encode(player), count = 1, newest = key }
    if self.records:write(changes, expected) then
      return id, id .. "." .. secret
    end
  end
end

---Writes players and their links together.
---@param list hiscore.game.Player[] a new one has no `record`
---@return boolean # false if another process got in between
function Players:save(list)
  local changes, expected, count = {}, {}, 0 ---@type table<string, any>, table, integer
  for _, player in ipairs(list) do
    local key, before = Players.key(player.id), decode(player.id, player.record)
    expected[key], player.record = player.record or false, Players.encode(player)
    changes[key], changes.newest = player.record, not before and key or nil
    for link in (before and before.links or ""):gmatch("%S+") do
      changes[link] = false
    end
    for link in (player.state == "erased" and "" or player.links):gmatch("%S+") do
      if changes[link] == nil then
        changes[link], expected[link] = player.id, false
      else
        changes[link] = nil
      end
    end
    count = count + (COUNTS[player.state] or 0) - (before and COUNTS[before.state] or 0)
  end
  changes.count = count ~= 0 and count or nil
  return self.records:write(changes, expected, not list[2] and list[1].id or nil)
end

---Has `edit` change the fields of a player, and again if another process gets in between.
---@param id string
---@param edit fun(player: hiscore.game.Player): hiscore.game.Player[]? others whom it changed
---@param in_any_state? boolean
---@return hiscore.game.Player
function Players:change(id, edit, in_any_state)
  while true do
    local player = self:get(id)
    player = in_any_state and player or expect_present(player)
    local list = edit(player) or {}
    list[#list + 1] = player
    -- Also if nothing changes: what was read may be a write that a failover is about to lose.
    if self:save(list) then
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

---The operator's change of a name, or of its lock. A merged player's may still show on a board.
---@param id string
---@param name? string from names.lua
---@param is_locked boolean
---@return hiscore.game.Player
function Players:rename(id, name, is_locked)
  return self:change(id, function(player)
    player = player.state == "merged" and player or expect_present(player)
    player.name, player.is_locked = name or player.name, is_locked
  end, true)
end

---Finds a player by id, or else reads them all for a part of a name, whatever its case and accents.
---@param text string
---@param most integer
---@param is_whole? boolean whether the whole name must match
---@return hiscore.game.Player[] found oldest first
---@return integer matches
function Players:search(text, most, is_whole)
  local known = self:follow(self:get(text))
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
    local name = COUNTS[player.state] and hiscore.fold(player.name)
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
