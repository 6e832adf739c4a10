-- Who sent a request: from which address, and with whose token.
local failure = require "hiscore.private.failure"
local http = require "hiscore.http"

local access = {}

local NEEDS_HEADER = 'this needs the header "Authorization: Bearer TOKEN"'

---Each trusted proxy has added its own peer to the end of X-Forwarded-For. What comes before the
---first stranger is that stranger's word.
---@param request hiscore.http.Request
---@param proxies string ranges
function access.follow_proxies(request, proxies)
  if not (request.headers["x-forwarded-for"] and http.is_within(request.address, proxies)) then
    return
  end
  local hops = {}
  for hop in request.headers["x-forwarded-for"]:gmatch("[^,%s]+") do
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

---The player whose token came with the request; nil for the admin, or if none came.
---@param request hiscore.server.Request
---@param may_be_leaving? boolean so that a deletion which was cut short can be repeated
---@return hiscore.game.Player?
function access.player(request, may_be_leaving)
  if request.is_admin or not request.token then
    return nil
  elseif request.token == "" then
    failure.raise_because("unauthorized", "no_token", NEEDS_HEADER)
  end
  request.caller = request.app.game.players:authenticate(request.token, may_be_leaving)
  return request.caller
end

---As `player`, but a stranger is refused. So nil is the admin.
---@param request hiscore.server.Request
---@param may_be_leaving? boolean
---@return hiscore.game.Player?
function access.caller(request, may_be_leaving)
  if not request.token then
    failure.raise_because("unauthorized", "no_token", NEEDS_HEADER)
  end
  return access.player(request, may_be_leaving)
end

---@param route function
---@return function # which refuses all but the admin
function access.for_admin(route)
  return function(request, ...)
    if access.caller(request) then
      failure.raise("forbidden", "only the admin may do that")
    end
    return route(request, ...)
  end
end

return access
