-- A replay on its way in, with a score, and on its way out.
local Replays = require "hiscore.game.replays"
local access = require "hiscore.server.access"
local cjson = require "cjson"
local failure = require "hiscore.private.failure"
local input = require "hiscore.server.input"
local mime = require "mime"
local reply = require "hiscore.server.reply"

local routes = {}

---Takes the replay out of a submit's body, the rest of which is then read like any other.
---@param request hiscore.server.Request
---@return string? bytes
function routes.take(request)
  local limits = request.app.config.limits
  local too_large = ("a replay has at most %.0f bytes"):format(limits.replay)
  local body = request.body or failure.raise_because("too_large", "replay", too_large)
  local _, first = body:find('"replay"%s*:%s*"')
  local last = first and body:find('"', first + 1, true)
  request.body = last and body:sub(1, first - 1) .. "null" .. body:sub(last + 1) or body
  input.expect_size(request)
  if not last then
    return nil
  end
  local encoded = body:sub(first + 1, last - 1)
  if encoded:find("\\", 1, true) then
    encoded = select(2, pcall(cjson.decode, '"' .. encoded .. '"'))
  end
  local bytes = mime.unb64(encoded) or "" -- which skips what is no base64
  if #bytes > limits.replay then
    failure.raise_because("too_large", "replay", too_large)
  elseif (mime.b64(bytes) or "") ~= encoded then
    failure.raise("bad_request", "a replay must be base64, with padding and without line breaks")
  end
  return bytes
end

---A replay whose rows are all set aside is as private as they are.
---@param request hiscore.server.Request
---@param id string
function routes.download(request, id)
  local game = request.app.game
  local replays = game.replays
  local replay = id:match(Replays.ID) == id and replays:get(id)
  local found, player = {}, nil
  if replay then
    found, player = replays:references(replay)
  end
  if not (replay and next(found)) then
    return failure.raise("not_found", "there is no such replay")
  end
  local is_public = false
  for name, state in pairs(found) do
    local board = game:board(name:match("^[^@]*"))
    is_public = is_public or state == "shown" and board ~= nil and board.rules.replays == "public"
  end
  local caller = not is_public and access.caller(request)
  if caller and caller.id ~= (player and player.id) then
    failure.raise("forbidden", "that replay is private")
  end
  local bytes = replays:bytes(replay) or failure.raise("not_found", "there is no such replay")
  request.is_download = true
  return reply.download(bytes)
end

return routes
