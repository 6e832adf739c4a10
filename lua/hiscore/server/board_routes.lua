-- /healthz, and the routes that read boards.
local access = require "hiscore.server.access"
local json = require "hiscore.private.json"
local list_rows = require "hiscore.server.listing"
local reply = require "hiscore.server.reply"

local routes = {}

local quote = reply.quote

---@type table<hiscore.game.Board, fun(row: table): string>
local value_encoders = setmetatable({}, {
  __mode = "k",
  __index = function(known, board)
    local columns = {}
    for index = 2, #board.rules.options.columns do
      columns[index - 1] = board.rules.options.columns[index]
    end
    known[board] = json.row_encoder(columns, quote)
    return known[board]
  end,
})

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
  local listing = list_rows(request, board, request.parameters, caller and caller.id)
  local encode_values, names, rows, period =
    value_encoders[board], listing.names, {}, listing.part.period
  local function encode(row)
    local player_name = names[row.player]
    return ('{"rank":%d,"position":%d,"player":%s%s,"values":%s}'):format(
      row.rank,
      row.position,
      quote(row.player),
      player_name and ',"name":' .. quote(player_name) or "",
      encode_values(row)
    )
  end
  for i, row in ipairs(listing.rows) do
    rows[i] = encode(row)
  end
  local span = period
    and { reply.object("key", period.key, "starts", period.starts, "ends", period.ends) }
  local me = listing.mine and { encode(listing.mine) }
  local head = reply.object("total", listing.total, "period", span, "me", me)
  return reply.json_with_list(head, "rows", rows)
end

---@param request hiscore.server.Request
function routes.health(request)
  local app = request.app
  app.game:probe(app.has_failed)
  app.has_failed = false
  return reply.json('{"status":"ok"}')
end

return routes
