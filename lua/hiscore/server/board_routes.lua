-- /healthz, and every route of /v1/boards except the one in submit_route.lua.
local access = require "hiscore.server.access"
local json = require "hiscore.private.json"
local list_rows = require "hiscore.server.listing"
local refusal = require "hiscore.server.refusal"
local reply = require "hiscore.server.reply"

local routes = {}

local quote = reply.quote

---@type table<hiscore.server.Board, fun(row: table): string>
local value_encoders = setmetatable({}, {
  __mode = "k",
  __index = function(known, board)
    local columns = {}
    for index = 2, #board.config.options.columns do
      columns[index - 1] = board.config.options.columns[index]
    end
    known[board] = json.row_encoder(columns, quote)
    return known[board]
  end,
})

---@param texts string[]
---@return string[]
local function string_list(texts)
  local items = {}
  for i, text in ipairs(texts) do
    items[i] = quote(text)
  end
  return reply.list(items)
end

---@param config hiscore.server.BoardConfig
---@return string
local function describe(config)
  local options, columns, periods = config.options, {}, {}
  for index = 2, #options.columns do
    local column = options.columns[index]
    columns[index - 1] = reply.object("name", column[1], "type", column.type, "label", column.label)
  end
  for i, schedule in ipairs(config.schedules) do
    periods[i] = schedule.name
  end
  -- stylua: ignore
  return reply.object(
    "name", config.name,
    "columns", reply.list(columns),
    "order", string_list(options.order),
    "keep", options.keep,
    "groups", string_list(options.groups or {}),
    "periods", string_list(periods)
  )
end

---@param request hiscore.server.Request
function routes.list(request)
  local boards = {}
  for i, config in ipairs(request.app.config.boards) do
    boards[i] = describe(config)
  end
  return reply.json(reply.object("boards", reply.list(boards)))
end

---@param request hiscore.server.Request
---@param name string
function routes.scores(request, name)
  local board, caller = request.app:board(name), access.player(request)
  local listing = list_rows(request, board, request.parameters, caller and caller.player)
  local encode_values, names, rows, period =
    value_encoders[board], listing.names, {}, listing.period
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
---@param name string
---@param id string
function routes.remove(request, name, id)
  local board = request.app:board(name)
  if access.caller(request) then
    refusal.raise("forbidden", "only the admin may remove scores")
  end
  return reply.json(reply.object("removed", board:remove(id)))
end

---@param request hiscore.server.Request
function routes.health(request)
  local app = request.app
  if app:is_resting(request.now, "POST") then
    refusal.raise("unavailable", "the store is keeping writes waiting")
  end
  app.players:board()
  for _, board in ipairs(app.boards) do
    board:stored()
  end
  app.game:probe(app.has_failed)
  app.has_failed = false
  return reply.json('{"status":"ok"}')
end

return routes
