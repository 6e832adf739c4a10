-- /healthz, and the routes that read boards.
local access = require "hiscore.server.access"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local input = require "hiscore.server.input"
local json = require "hiscore.private.json"
local listings = require "hiscore.server.listing"
local own_columns = require("hiscore.game.rules").own_columns
local reply = require "hiscore.server.reply"
local standings = require "hiscore.game.standings"

local routes = {}

local quote = reply.quote

local PERIOD = '"key":"%s","starts":%.0f,"ends":%.0f%s'
local STANDING = '{"board":"%s","rank":%d,"total":%d%s'
local MOST_NAMES = 1000

---@param board hiscore.game.Board
---@param part hiscore.game.Part of a period
---@param now integer
---@return string # JSON, without the braces
function routes.period_fields(board, part, now)
  local period, seed = assert(part.period), board:seed(part, now)
  return PERIOD:format(period.key, period.starts, period.ends, seed and ',"seed":' .. seed or "")
end

---@param rules hiscore.game.Rules
---@return string
local function describe(rules)
  local options, columns, periods = rules.options, {}, {}
  for i, column in ipairs(own_columns(options)) do
    columns[i] = reply.object("name", column[1], "type", column.type, "label", column.label)
  end
  for i, schedule in ipairs(rules.schedules) do
    periods[i] = schedule.name
  end
  -- stylua: ignore
  return reply.object(
    "name", rules.name,
    "title", rules.title or nil,
    "opens", rules.opens,
    "closes", rules.closes,
    "columns", json.list(columns),
    "order", json.list(options.order, quote),
    "keep", options.keep,
    "replays", rules.replays,
    "verified", rules.verify and true,
    "groups", json.list(options.groups or {}, quote),
    "periods", json.list(periods, quote)
  )
end

---@param request hiscore.server.Request
function routes.list(request)
  local app, given = request.app, request.parameters
  local config, list, total = app.config, app.config.boards, nil
  if given.family then
    local family = app.game:family(given.family) or app:refuse_board(given.family)
    local count = input.whole(given, "count", MOST_NAMES) or 100
    local names
    names, total = family:members(input.whole(given, "first", math.huge) or 1, count)
    list = {}
    for i, name in ipairs(names) do
      list[i] = family.model:member(name).rules
    end
  elseif given.first or given.count then
    failure.raise("bad_request", "first and count go with family")
  end
  local boards = json.list(list, describe)
  return reply.json(reply.object("title", config.title, "total", total, "boards", boards))
end

---@param request hiscore.server.Request
---@return fun(name: string): boolean # whether the parameter `boards` asks for it
local function board_filter(request)
  local app, is_wanted, count = request.app, {}, 0
  for word in (request.parameters.boards or "*"):gmatch("[^,]+") do
    local stem, family = word:match("^(.*)%*$"), app.game:family(word)
    local is_known = stem ~= nil and app.game:board(stem .. "0") ~= nil
    for _, rules in ipairs(stem and app.config.boards or {}) do
      is_known = is_known or rules.name:sub(1, #stem) == stem
    end
    is_wanted[word], count = true, count + 1
    if count > MOST_NAMES then
      failure.raise("bad_request", "boards takes at most %d names", MOST_NAMES)
    elseif family or not is_known then -- A board or a period that is not there is a mistake.
      (family and family.model or app:board(word)):part(request.parameters.period, request.now)
    end
  end
  return function(name)
    for length = 0, #name do
      if is_wanted[name:sub(1, length) .. "*"] then
        return true
      end
    end
    return is_wanted[name]
  end
end

---@param request hiscore.server.Request
---@param id string
function routes.standings(request, id)
  local game, given = request.app.game, request.parameters
  local query = { is_wanted = board_filter(request), period = given.period, after = given.after }
  id = (id == "me" and access.caller(request) or game.players:need(id)).id
  local page, has_more = standings(game, id, query, request.now)
  local scores = json.list(page, function(standing)
    local rules, row = standing.board.rules, standing.row
    local text = hiscore._internal.values.rows_json({ row }, { [id] = "" }, rules.options.columns)
    return STANDING:format(rules.name, row.rank, standing.total, text:match('"name":""(.*)'))
  end)
  local last = has_more and page[#page].board.rules.name or nil
  return reply.json(reply.object("scores", scores, "next", last))
end

---@param request hiscore.server.Request
---@param name string
function routes.scores(request, name)
  local board, caller = request.app:board(name), access.player(request)
  local listing = listings.read_json(request, board, request.parameters, caller and caller.id)
  local part, total, rows = listing.part, listing.total, listing.json
  local fields = part.period and routes.period_fields(board, part, request.now)
  local span = fields and ',"period":{' .. fields .. "}" or ""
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
