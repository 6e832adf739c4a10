-- POST /v1/boards/NAME/scores
local Players = require "hiscore.server.players"
local access = require "hiscore.server.access"
local config = require "hiscore.server.config"
local hiscore = require "hiscore"
local input = require "hiscore.server.input"
local refusal = require "hiscore.server.refusal"
local reply = require "hiscore.server.reply"
local secrets = require "hiscore.server.secrets"

local FIELDS =
  { values = "object", played_at = "number", first_sent_at = "number", player = "string" }
local JSON_TYPES = { string = "string", integer = "number or string", time = "number or string" }

---@class hiscore.server.Form
---@field types table<string, string>
---@field needed string[]
---@field stamped string[] the columns whose default is "now"
---@field trial hiscore.Board empty; it judges values before any board is written to

---@type table<hiscore.server.Board, hiscore.server.Form>
local forms = setmetatable({}, {
  __mode = "k",
  __index = function(known, board)
    local options = board.config.options
    local is_sum = options.keep == "sum" -- whose bounds are for totals
    local form = { types = {}, needed = {}, stamped = {} }
    form.trial = is_sum and board:new_unbounded() or hiscore.new(options)
    local is_key = {}
    for _, key in ipairs(options.order) do
      is_key[key:match("^(.*) ")] = true
    end
    for index = 2, #options.columns do
      local column = options.columns[index]
      form.types[column[1]] = JSON_TYPES[column.type] or "number"
      if column.type == "time" and column.default == "now" then
        table.insert(form.stamped, column[1])
      elseif is_key[column[1]] and column.default == nil and not is_sum then
        table.insert(form.needed, column[1])
      end
    end
    known[board] = form
    return form
  end,
})

---@param request hiscore.server.Request
---@param board hiscore.server.Board
---@param body table
---@return integer played_at
local function checked_time(request, board, body)
  local now, rules = request.now, board.config
  local played_at = body.played_at or now
  local first_sent_at = body.first_sent_at or played_at
  if played_at < 0 or first_sent_at < 0 then
    refusal.raise("invalid", "played_at and first_sent_at are Unix times in seconds")
  elseif played_at > now + config.MOST_SECONDS_AHEAD then
    refusal.raise("clock", "played_at is ahead of the server's clock")
  elseif now - first_sent_at > rules.remember and rules.options.keep ~= "best" then
    refusal.raise("expired", "the score is too old to tell whether it has counted")
  end
  return math.floor(played_at)
end

---@param request hiscore.server.Request
---@param board hiscore.server.Board
---@param body table
---@param id string
---@return string?
local function token_for(request, board, body, id)
  local key, keep = request.headers["idempotency-key"], board.config.options.keep
  if not key and (keep == "sum" or keep == "all") then
    refusal.raise("bad_request", "a repeat would count twice, so send the header Idempotency-Key")
  elseif key and (#key > 128 or not key:find("^[!-~]+$")) then
    refusal.raise("bad_request", "an Idempotency-Key is 1 to 128 visible ASCII characters")
  elseif key and not body.played_at then
    refusal.raise(
      "bad_request",
      "an Idempotency-Key needs played_at, so that a retry finds its periods"
    )
  end
  return key and secrets.hash(id .. key):sub(1, 32)
end

---@param request hiscore.server.Request
---@param board hiscore.server.Board
---@param values table becomes the row
---@param player hiscore.server.Player
---@param played_at integer
local function check_values(request, board, values, player, played_at)
  local form, settings = forms[board], request.app.config
  for name, value in pairs(input.members(values, form.types, "column")) do
    if form.types[name] == "string" and #value > settings.limits.string then
      refusal.raise("invalid", "%s has over %d bytes", name, settings.limits.string)
    end
  end
  for _, name in ipairs(form.needed) do
    if values[name] == nil then
      refusal.raise("bad_request", 'the column "%s" is missing from values', name)
    end
  end
  for _, name in ipairs(form.stamped) do
    values[name] = values[name] or played_at
  end
  values.player = player.player
  refusal.check(form.trial:submit(values))
  local as_stored = form.trial:remove_at(1) --[[@as table]]
  as_stored.player, as_stored.rank, as_stored.position = nil, nil, nil
  local who = { id = player.player, name = player.name, created = player.created }
  refusal.ask("check_score", settings.check_score, who, board.config.name, as_stored)
end

---Refuses a player who is banned or gone, and first removes what a submit of theirs has left.
---@param request hiscore.server.Request
---@param board hiscore.server.Board
---@param id string
---@param player? hiscore.server.Player
---@return hiscore.server.Player
local function expect_active(request, board, id, player)
  if player and player.banned == Players.ACTIVE then
    return player
  end
  board:remove(id)
  access.refuse_if_banned(player or {})
  return request.is_admin and refusal.raise("not_found", "there is no such player")
    or access.refuse_token(request, id)
end

---@param request hiscore.server.Request
---@param body table
---@return string
local function named_player(request, body)
  if not body.player then
    refusal.raise("bad_request", 'the admin must give the field "player"')
  elseif not (Players.is_id(body.player) and request.app.players:get(body.player)) then
    refusal.raise("not_found", "there is no such player")
  end
  return body.player
end

---@param board hiscore.server.Board
---@param result hiscore.server.Result
---@param periods hiscore.server.Result[]
---@return string
local function encode(board, result, periods)
  local members = {}
  for i, period in ipairs(periods) do
    local object = reply.object("key", period.key, "outcome", period.outcome, "rank", period.rank)
    members[i] = reply.quote(board.series[i].name) .. ":" .. object
  end
  -- stylua: ignore
  return reply.object(
    "rank", result.rank,
    "outcome", result.outcome,
    "previous_rank", result.previous_rank,
    "periods", { "{" .. table.concat(members, ",") .. "}" }
  )
end

---@param request hiscore.server.Request
---@param name string
return function(request, name)
  local app = request.app
  local board, caller = app:board(name), access.caller(request)
  if caller then
    app.count_write(caller.player, request.now)
    expect_active(request, board, caller.player, caller)
  end
  local body = input.body(request, FIELDS)
  if caller and (body.player or board.config.writers == "admin") then
    refusal.raise(
      "forbidden",
      body.player and 'only the admin may give "player"' or "only the admin writes to this board"
    )
  elseif not body.values then
    refusal.raise("bad_request", 'the field "values" is missing')
  end
  local id = caller and caller.player or named_player(request, body)
  local player = caller or expect_active(request, board, id, app.players:get(id))
  local played_at = checked_time(request, board, body)
  check_values(request, board, body.values, player, played_at)
  local token = token_for(request, board, body, id)

  local result, periods = board:submit(body.values, token, played_at, request.now)
  expect_active(request, board, id, app.players:get(id)) -- a ban meanwhile may miss these rows
  return reply.json(encode(board, result, periods))
end
