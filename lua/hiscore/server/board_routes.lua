-- /healthz, and the routes that read boards.
local access = require "hiscore.server.access"
local json = require "hiscore.private.json"
local listings = require "hiscore.server.listing"
local reply = require "hiscore.server.reply"

local routes = {}

local quote = reply.quote

local PERIOD = ',"period":{"key":%s,"starts":%s,"ends":%s}'

---@param rules hiscore.game.Rules
---@return string
local function describe(rules)
  local options, columns, periods = rules.options, {}, {}
  for index = 2, #options.columns do
    local column = options.columns[index]
    columns[index - 1] = reply.object("name", column[1], "type", column.type, "label", column.label)
  end
  for i, schedule in ipairs(rules.schedules) do
    periods[i] = schedule.name
  end
  -- stylua: ignore
  return reply.object(
    "name", rules.name,
    "columns", json.list(columns),
    "order", json.list(options.order, quote),
    "keep", options.keep,
    "groups", json.list(options.groups or {}, quote),
    "periods", json.list(periods, quote)
  )
end

---@param request hiscore.server.Request
function routes.list(request)
  return reply.json(reply.object("boards", json.list(request.app.config.boards, describe)))
end

---@param request hiscore.server.Request
---@param name string
function routes.scores(request, name)
  local board, caller = request.app:board(name), access.player(request)
  local listing = listings.read_json(request, board, request.parameters, caller and caller.id)
  local period, total, rows = listing.part.period, listing.total, listing.json
  local span = period
      and PERIOD:format(quote(period.key), json.numeral(period.starts), json.numeral(period.ends))
    or ""
  local me = listing.my_json == "" and "" or ',"me":' .. listing.my_json
  return reply.json('{"total":' .. total .. span .. me .. ',"rows":[' .. rows .. "]}")
end

---@param request hiscore.server.Request
function routes.health(request)
  local app = request.app
  app.game:probe(app.has_failed)
  app.has_failed = false
  return reply.json('{"status":"ok"}')
end

return routes
