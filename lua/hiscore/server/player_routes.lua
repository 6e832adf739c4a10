-- /v1/players
local Players = require "hiscore.game.players"
local access = require "hiscore.server.access"
local clean_name = require "hiscore.game.names"
local failure = require "hiscore.private.failure"
local input = require "hiscore.server.input"
local moderation = require "hiscore.game.moderation"
local refusal = require "hiscore.server.refusal"
local reply = require "hiscore.server.reply"
local tasks = require "hiscore.private.tasks"

local routes = {}

local CHANGES = { name = "string", banned = "boolean", name_locked = "boolean" }

---@param request hiscore.server.Request
---@param name string
---@return string
local function accepted_name(request, name)
  local config = request.app.config
  name = clean_name(name, config.limits.name)
  refusal.ask("check_name", config.check_name, name)
  return name
end

---@param player hiscore.game.Player
---@return integer, table<string, string>, string
local function describe(player)
  -- stylua: ignore
  return reply.json(reply.object(
    "id", player.id,
    "name", player.name,
    "created", player.created,
    "banned", player.state == "banned",
    "name_locked", player.is_locked
  ))
end

---The id in the path, which must be the caller's own unless that is the admin.
---@param caller? hiscore.game.Player
---@param id string
---@return string
local function subject(caller, id)
  if caller and id ~= "me" and id ~= caller.id then
    failure.raise("forbidden", "a player's token serves only that player")
  end
  return caller and caller.id or id
end

---@param request hiscore.server.Request
function routes.register(request)
  local app = request.app
  local name = accepted_name(request, input.body(request, { name = "string" }, "name").name)
  if app.game.players:count() + app.registering >= app.config.limits.max_players then
    failure.raise("full", "the server takes no more players")
  elseif not request.is_admin then
    app.count_new_player(request.network, request.now)
  end
  app.registering = app.registering + 1
  local has_run, id, token =
    tasks.try(app.game.players.register, app.game.players, name, request.now)
  app.registering = app.registering - 1
  if not has_run then
    error(id, 0)
  end
  return reply.json(reply.object("id", id, "name", name, "token", token), 201)
end

---@param request hiscore.server.Request
---@param id string
function routes.read(request, id)
  return describe(request.app.game.players:need(subject(access.caller(request), id)))
end

---@param request hiscore.server.Request
---@param id string
function routes.change(request, id)
  local game, caller = request.app.game, access.caller(request)
  id = subject(caller, id)
  if caller then
    Players.expect_active(caller)
    request.app.count_write(id, request.now)
  end
  local body = input.body(request, CHANGES)
  if caller and (body.banned ~= nil or body.name_locked ~= nil) then
    failure.raise("forbidden", 'only the admin may set "banned" and "name_locked"')
  end
  local name = body.name and accepted_name(request, body.name)
  if caller and name then
    game.players:choose_name(id, name)
  elseif name or body.name_locked ~= nil then
    game.players:rename(id, name, body.name_locked ~= false)
  end
  if body.banned ~= nil then
    moderation.ban(game, id, body.banned)
  end
  return describe(game.players:need(id))
end

---@param request hiscore.server.Request
---@param id string
function routes.delete(request, id)
  local caller = access.caller(request, true)
  id = subject(caller, id)
  if caller and caller.state == "banned" then
    Players.expect_active(caller) -- or deleting the player would end the ban
  elseif caller then
    request.app.count_write(id, request.now)
  end
  moderation.erase(request.app.game, id)
  return reply.json(reply.object("id", id, "deleted", true))
end

return routes
