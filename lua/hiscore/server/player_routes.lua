-- /v1/players
local Players = require "hiscore.server.players"
local access = require "hiscore.server.access"
local clean_name = require "hiscore.server.names"
local input = require "hiscore.server.input"
local refusal = require "hiscore.server.refusal"
local reply = require "hiscore.server.reply"
local secrets = require "hiscore.server.secrets"

local routes = {}

---@param request hiscore.server.Request
---@param name string
---@return string
local function accepted_name(request, name)
  local config = request.app.config
  name = clean_name(name, config.limits.name)
  refusal.ask("check_name", config.check_name, name)
  return name
end

---@param player? hiscore.server.Player
---@return integer, table<string, string>, string
local function describe(player)
  if not player or player.banned == Players.LEAVING then
    return refusal.raise("not_found", "there is no such player")
  end
  -- stylua: ignore
  return reply.json(reply.object(
    "id", player.player,
    "name", player.name,
    "created", player.created,
    "banned", player.banned == Players.BANNED
  ))
end

---The id in the path, which must be the caller's own unless that is the admin.
---@param caller? hiscore.server.Player
---@param id string
---@return string
local function subject(caller, id)
  if caller and id ~= "me" and id ~= caller.player then
    refusal.raise("forbidden", "a player's token serves only that player")
  elseif not caller and not Players.is_id(id) then
    refusal.raise("not_found", "there is no such player")
  end
  return caller and caller.player or id
end

---@param request hiscore.server.Request
function routes.register(request)
  local app, name = request.app, input.body(request, { name = "string" }).name
  name = accepted_name(request, name or refusal.raise("bad_request", 'the field "name" is missing'))
  if #app.players:board() >= app.config.limits.max_players then
    refusal.raise("full", "the server takes no more players")
  elseif not request.is_admin then
    app.count_new_player(request.network, request.now)
  end
  local secret = secrets.random(32)
  local player = { name = name, secret = secrets.hash(secret), created = request.now }
  repeat
    player.player, player.banned = secrets.random(8), Players.ACTIVE
  until app.players:add(player)
  local token = player.player .. "." .. secret
  return reply.json(reply.object("id", player.player, "name", name, "token", token), 201)
end

---@param request hiscore.server.Request
---@param id string
function routes.read(request, id)
  return describe(request.app.players:get(subject(access.caller(request), id)))
end

---A ban marks the player first, so that a submit which races with it removes its own rows.
---@param request hiscore.server.Request
---@param id string
function routes.change(request, id)
  local caller = access.caller(request)
  id = subject(caller, id)
  if caller then
    access.refuse_if_banned(caller)
    request.app.count_write(id, request.now)
  end
  local body = input.body(request, { name = "string", banned = "boolean" })
  if body.banned ~= nil and caller then
    refusal.raise("forbidden", 'only the admin may set "banned"')
  end
  local changes = { name = body.name and accepted_name(request, body.name) }
  if body.banned ~= nil then
    changes.banned = body.banned and Players.BANNED or Players.ACTIVE
  end
  local player = request.app.players:change(id, changes)
  if player and body.banned then
    request.app:remove_rows(id)
  end
  return describe(player)
end

---@param request hiscore.server.Request
---@param id string
function routes.delete(request, id)
  local caller, players = access.caller(request, true), request.app.players
  id = subject(caller, id)
  if caller then
    access.refuse_if_banned(caller) -- or deleting the player would end the ban
    request.app.count_write(id, request.now)
  end
  if players:get(id) then
    request.app.game:note_erased(id)
  end
  players:change(id, { banned = Players.LEAVING })
  request.app:remove_rows(id)
  players:remove(id)
  return reply.json(reply.object("id", id, "deleted", true))
end

return routes
