-- /v1/players and /v1/tokens
local Players = require "hiscore.game.players"
local access = require "hiscore.server.access"
local clean_name = require "hiscore.game.names"
local codes = require "hiscore.game.codes"
local failure = require "hiscore.private.failure"
local input = require "hiscore.server.input"
local merge = require "hiscore.game.merge"
local moderation = require "hiscore.game.moderation"
local refusal = require "hiscore.server.refusal"
local reply = require "hiscore.server.reply"
local tasks = require "hiscore.private.tasks"

local routes = {}

local MOST_OUTSIDE_BYTES = 256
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
---@param id? string to give in place of the player's
---@return integer, table<string, string>, string
local function describe(player, id)
  -- stylua: ignore
  return reply.json(reply.object(
    "id", id or player.id,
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
  if caller and id ~= "me" and id ~= caller.id and id ~= caller.key_owner then
    failure.raise("forbidden", "a player's token serves only that player")
  end
  return caller and caller.id or id
end

---@param request hiscore.server.Request
function routes.register(request)
  local app, body =
    request.app, input.body(request, { name = "string", outside_id = "string" }, "name")
  local function admit()
    local name = accepted_name(request, body.name)
    if app.game.players:count() + app.registering >= app.config.limits.max_players then
      failure.raise("full", "the server takes no more players")
    end
    return name
  end
  if body.outside_id then
    if access.caller(request) then
      failure.raise("forbidden", 'only the admin may give "outside_id"')
    elseif #body.outside_id > MOST_OUTSIDE_BYTES or not body.outside_id:find("%S") then
      failure.raise("invalid", "an outside_id has 1 to %d bytes", MOST_OUTSIDE_BYTES)
    end
    local player, code = codes.for_outsider(app.game, body.outside_id, admit, request.now)
    return reply.json(reply.object("id", player.id, "name", player.name, "code", code), 201)
  end
  local name = admit()
  if not request.is_admin then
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
---@return string id, hiscore.game.Player? caller
local function subject_of_write(request, id)
  local caller = access.caller(request)
  id = subject(caller, id)
  if caller then
    Players.expect_active(caller)
    request.app.count_write(id, request.now)
  end
  return id, caller
end

---A POST is for games that cannot send a PATCH, and sets only the name.
---@param request hiscore.server.Request
---@param given_id string
function routes.change(request, given_id)
  local game, id, caller = request.app.game, subject_of_write(request, given_id)
  local body = request.method == "POST" and input.body(request, { name = "string" }, "name")
    or input.body(request, CHANGES)
  if caller and (body.banned ~= nil or body.name_locked ~= nil) then
    failure.raise("forbidden", 'only the admin may set "banned" and "name_locked"')
  end
  local name, renamed = body.name and accepted_name(request, body.name), nil
  if body.banned ~= nil then -- First, as it refuses a merged player, whom a rename takes.
    moderation.ban(game, id, body.banned)
  end
  if caller and name then
    game.players:choose_name(id, name)
  elseif name or body.name_locked ~= nil then
    renamed = game.players:rename(id, name, body.name_locked ~= false)
  end
  -- Shipped games repeat a PATCH until it answers with the id in their token, also after a merge.
  local asked_as = request.method == "PATCH" and caller and caller.key_owner or nil
  return describe(renamed or game.players:need(id), asked_as)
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

---@param request hiscore.server.Request
---@param given_id string
function routes.code(request, given_id)
  local id, caller = subject_of_write(request, given_id)
  local revokes = request.body ~= "" and input.body(request, { revoke = "boolean" }).revoke
  if caller and revokes then
    failure.raise("forbidden", 'only the admin may give "revoke"')
  end
  local code = codes.renew(request.app.game, id, revokes, caller and request.token)
  return reply.json(reply.object("code", code))
end

---@param request hiscore.server.Request
function routes.sign_in(request)
  local app, body = request.app, input.body(request, { code = "string", merge = "string" }, "code")
  local player, token = codes.sign_in(app.game, body.code, body.merge, function(id)
    app.count_write(id, request.now)
  end)
  return reply.json(reply.object("id", player.id, "name", player.name, "token", token), 201)
end

---@param request hiscore.server.Request
---@param id string
function routes.merge(request, id)
  local into, moved =
    merge(request.app.game, id, input.body(request, { into = "string" }, "into").into)
  return reply.json(reply.object("id", into.id, "moved", moved))
end

return routes
