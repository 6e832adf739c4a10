-- Who sent a request: from which address, and with whose token.
local Players = require "hiscore.server.players"
local http = require "hiscore.http"
local refusal = require "hiscore.server.refusal"
local secrets = require "hiscore.server.secrets"

local access = {}

local NEEDS_HEADER = 'this needs the header "Authorization: Bearer TOKEN"'

---Each trusted proxy has added its own peer to the end of X-Forwarded-For. What comes before the
---first stranger is that stranger's word.
---@param request hiscore.http.Request
---@param proxies string ranges
function access.follow_proxies(request, proxies)
  if not http.is_within(request.address, proxies) then
    return
  end
  local hops = {}
  for hop in (request.headers["x-forwarded-for"] or ""):gmatch("[^,%s]+") do
    hops[#hops + 1] = hop:match("^%[(.*)%]") or hop:match("^([^:]*):%d+$") or hop -- less a port
  end
  while #hops > 0 and http.is_within(request.address, proxies) do
    local address, network = http.address(table.remove(hops))
    if not (address and network) then
      return
    end
    request.address, request.network = address, network
  end
end

---@param request hiscore.http.Request
---@return string? # empty if the header is of another kind
function access.token(request)
  local header = request.headers.authorization
  return header and (header:match("^[Bb][Ee][Aa][Rr][Ee][Rr] +(%S+) *$") or "")
end

---Refuses a token that is no player's.
---@param request hiscore.server.Request
---@param id? string the one in the token
---@return any # never
function access.refuse_token(request, id)
  local refused = refusal.new("unauthorized", "the token is not known")
  refused.cause = id and request.app.game:is_erased(id) and "erased" or nil
  error(refused)
end

---The player whose token came with the request; nil for the admin, or if none came.
---@param request hiscore.server.Request
---@param may_be_leaving? boolean so that a deletion which was cut short can be repeated
---@return hiscore.server.Player?
function access.player(request, may_be_leaving)
  if request.is_admin or not request.token then
    return nil
  elseif request.token == "" then
    refusal.raise("unauthorized", NEEDS_HEADER)
  end
  local id, secret = request.token:match("^([^.]*)%.(.*)$")
  id = id and Players.is_id(id) and id or nil
  local player = id and request.app.players:get(id)
  if
    not player
    or player.secret ~= secrets.hash(secret)
    or (player.banned == Players.LEAVING and not may_be_leaving)
  then
    return access.refuse_token(request, id)
  end
  return player
end

---As `player`, but a stranger is refused. So nil is the admin.
---@param request hiscore.server.Request
---@param may_be_leaving? boolean
---@return hiscore.server.Player?
function access.caller(request, may_be_leaving)
  if not request.token then
    refusal.raise("unauthorized", NEEDS_HEADER)
  end
  return access.player(request, may_be_leaving)
end

---@param player hiscore.server.Player
function access.refuse_if_banned(player)
  if player.banned == Players.BANNED then
    refusal.raise("banned", "the player is banned")
  end
end

return access
