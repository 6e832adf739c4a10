-- The routes that only the admin may call. Each is the same call of game/ as its command.
local failure = require "hiscore.private.failure"
local import = require "hiscore.game.import"
local input = require "hiscore.server.input"
local moderation = require "hiscore.game.moderation"
local reply = require "hiscore.server.reply"

local routes = {}

local IMPORT_FIELDS = { rows = "list", period = "string", add = "boolean" }
local ROW_FIELDS = { id = "string", name = "string", values = "object" }

---@param request hiscore.server.Request
---@param name string
---@param id string
function routes.remove(request, name, id)
  local board, given = request.app:board(name), request.parameters
  local choice = { period = given.period, position = input.whole(given, "position", math.huge) }
  return reply.json(reply.object("removed", moderation.remove(board, id, choice, request.now)))
end

---@param request hiscore.server.Request
---@param name string
---@param id string
function routes.update(request, name, id)
  local board, body = request.app:board(name), input.body(request, { values = "object" }, "values")
  local changes = input.values(request, board, body.values)
  if not next(changes) then
    failure.raise("bad_request", "values must hold a column to change")
  end
  local updated = moderation.update(board, id, changes, request.parameters.period, request.now)
  return reply.json(reply.object("updated", updated))
end

---@param request hiscore.server.Request
---@param id string
function routes.reinstate(request, id)
  return reply.json(reply.object("reinstated", moderation.reinstate(request.app.game, id)))
end

---@param request hiscore.server.Request
---@param name string
function routes.import(request, name)
  local board, body = request.app:board(name), input.body(request, IMPORT_FIELDS, "rows")
  for _, row in ipairs(body.rows) do
    if type(row) ~= "table" then
      failure.raise("bad_request", "each of the rows must be an object")
    end
    input.values(request, board, input.members(row, ROW_FIELDS, "field", "values").values)
  end
  local options = { period = body.period, add = body.add, key = input.key(request) }
  local result = import(board, body.rows, options, request.now)
  return reply.json(reply.object("read", result.read, "written", result.written))
end

---@param request hiscore.server.Request
---@param name string
function routes.reset(request, name)
  local board, period = request.app:board(name), request.parameters.period
  board:part(period, request.now) -- raises for a wrong period, on an unmade board too
  local removed = board:is_unmade() and 0 or moderation.reset(board, period, request.now)
  return reply.json(reply.object("removed", removed))
end

---@param request hiscore.server.Request
---@param name string
function routes.seal(request, name)
  local board, body = request.app:board(name), input.body(request, { sealed = "boolean" }, "sealed")
  if board:is_unmade() then
    failure.raise("not_found", "the board has had no score yet")
  end
  moderation.seal(board, request.parameters.period, body.sealed, request.now)
  return reply.json(reply.object("sealed", body.sealed))
end

return routes
