-- What leads to a player without a token. Each is a record that holds the player's id, and one of
-- that player's links. Their keys are a stored format:
--
--   c/HASH  The recovery code.
--   t/HASH  A code that works once.
--   o/HASH  An outside id.
local Players = require "hiscore.game.players"
local failure = require "hiscore.private.failure"
local merge = require "hiscore.game.merge"
local moderation = require "hiscore.game.moderation"
local secrets = require "hiscore.game.secrets"

local codes = {}

local MOST_DEVICES, MOST_UNSPENT = 10, 100
local LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
local LOOKALIKES = { O = "0", I = "1", L = "1" }

---@param code string as a person typed it
---@return string
local function hash_of(code)
  return secrets.hash(code:gsub("[^0-9A-Za-z]", ""):upper():gsub("[OIL]", LOOKALIKES), 16)
end

---@return string code of 100 bits
---@return string hash
local function new_code()
  local letters = secrets.random(20):gsub("..", function(byte)
    local at = tonumber(byte, 16) % #LETTERS + 1
    return LETTERS:sub(at, at)
  end)
  local code = letters:gsub("....", "-%0"):sub(2)
  return code, hash_of(code)
end

---@param list string
---@param item string a pattern
---@param most integer
---@return string # with only the last so many such items
local function latest(list, item, most)
  return (list:gsub(item, "", math.max(select(2, list:gsub(item, "")) - most, 0)))
end

---Gives a player a recovery code in place of their last.
---@param game hiscore.game.Game
---@param id string
---@param revokes? boolean whether every token and every other code ends too
---@param token? string of the player who asks, which must not be revoked meanwhile
---@return string code
function codes.renew(game, id, revokes, token)
  local players, code, hash = game.players, new_code()
  players:change(id, function(player)
    if token then
      Players.expect_active(players:authenticate(token))
    end
    player.links = player.links:gsub(revokes and "[ct]/%x+ " or "c/%x+ ", "") .. "c/" .. hash .. " "
    local others = revokes and players:merged_into(player) or {}
    for _, other in ipairs(others) do
      other.hashes = ""
    end
    player.hashes = revokes and "" or player.hashes
    return others
  end)
  return code
end

---The player with an outside id, and a code for them that works once.
---@param game hiscore.game.Game
---@param outside_id string
---@param admit fun(): string gives the name of a player who is new, or raises
---@param now integer
---@return hiscore.game.Player player, string code
function codes.for_outsider(game, outside_id, admit, now)
  local players, key, code, hash = game.players, "o/" .. secrets.hash(outside_id, 16), new_code()
  while true do
    local id = game.storage:read({ key })[1]
    local player = id and players:follow(players:get(id))
      or {
        id = secrets.random(8),
        state = "active",
        name = admit(),
        created = now,
        links = key .. " ",
      }
    player.links = latest(player.links .. "t/" .. hash .. " ", "t/%x+ ", MOST_UNSPENT)
    if player.state == "leaving" or player.state == "erased" then
      moderation.erase(game, player.id) -- which was cut short, and frees the outside id
    elseif players:save { player } then
      return player, code
    end
  end
end

---Gives another device a token. Raises "unauthorized" with the cause "wrong_code".
---@param game hiscore.game.Game
---@param code string
---@param merged_token? string whose player is merged in first
---@param count fun(id: string) raises if that player has written too much
---@return hiscore.game.Player player, string token
function codes.sign_in(game, code, merged_token, count)
  local players, hash, secret = game.players, hash_of(code), secrets.random(32)
  local function expect_code(player)
    if not (player and player.state ~= "leaving" and player.links:find("[ct]/" .. hash)) then
      failure.raise_because("unauthorized", "wrong_code", "the code is wrong, or has ended")
    end
    Players.expect_active(player)
  end
  local found = game.storage:read { "c/" .. hash, "t/" .. hash }
  local id = found[1] or found[2] or ""
  expect_code(players:get(id))
  count(id)
  local merged = merged_token and players:authenticate(merged_token)
  if merged then
    Players.expect_active(merged)
  end
  -- A recovery code stays, so a merge that is cut short can be repeated. Any other is spent first,
  -- or every request that brought it at once would be merged in.
  if merged and found[1] then
    merge(game, merged.id, id, expect_code)
  end
  local signed_in = players:change(id, function(player)
    expect_code(player)
    player.links = player.links:gsub("t/" .. hash .. " ", "")
    player.hashes = latest(player.hashes .. " " .. secrets.hash(secret), " *%x+ *", MOST_DEVICES)
  end, true)
  if merged and not found[1] then
    signed_in = merge(game, merged.id, id, Players.expect_active)
  end
  return signed_in, id .. "." .. secret
end

return codes
