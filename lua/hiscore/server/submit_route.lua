-- POST /v1/boards/NAME/scores
local access = require "hiscore.server.access"
local board_routes = require "hiscore.server.board_routes"
local failure = require "hiscore.private.failure"
local input = require "hiscore.server.input"
local refusal = require "hiscore.server.refusal"
local replay_routes = require "hiscore.server.replay_routes"
local reply = require "hiscore.server.reply"
local scores = require "hiscore.game.scores"

local MOST_SENDERS = 20
local RESULT = '{"rank":%s,"outcome":"%s"%s,"periods":{%s}}'
local PERIOD = '%s%s"%s":{%s,"outcome":"%s","rank":%s}'
local FIELDS = {
  values = "object",
  played_at = "number",
  first_sent_at = "number",
  sent_as = "list",
  player = "string",
  period = "string",
  replay = "string",
}

---@param request hiscore.server.Request
---@param board hiscore.game.Board
---@param body table
---@return string?
local function key_of(request, board, body)
  local key, keep = input.key(request), board.rules.options.keep
  if not key and (keep == "sum" or keep == "all") then
    failure.raise("bad_request", "a repeat would count twice, so send the header Idempotency-Key")
  elseif key and not body.played_at then
    failure.raise("bad_request", "an Idempotency-Key needs played_at, so a retry finds its periods")
  end
  for i, id in ipairs(body.sent_as or {}) do
    if i > MOST_SENDERS or type(id) ~= "string" or not request.app.game.players.is_id(id) then
      failure.raise("bad_request", "sent_as is a list of up to %d players' ids", MOST_SENDERS)
    end
  end
  return key
end

---Outcomes and the names and keys of periods hold nothing that JSON escapes.
---@param board hiscore.game.Board
---@param results hiscore.game.Result[]
---@param now integer
---@return string
local function encode(board, results, now)
  local periods, first = "", results[1]
  for i = 2, #results do
    local result, part = results[i], results[i].part
    periods = PERIOD:format(
      periods,
      i > 2 and "," or "",
      part.schedule.name,
      board_routes.period_fields(board, part, now),
      result.outcome,
      tostring(result.rank)
    )
  end
  local previous = ""
  if first.previous_rank ~= nil then
    previous = ',"previous_rank":' .. tostring(first.previous_rank)
  end
  return RESULT:format(tostring(first.rank), first.outcome, previous, periods)
end

---@param request hiscore.server.Request
---@param name string
return function(request, name)
  local app = request.app
  local board, caller = app:board(name), access.caller(request)
  if caller then
    app.count_write(caller.id, request.now)
  end
  local replay = board.rules.replays and replay_routes.take(request)
  local body = input.body(request, FIELDS, "values")
  if body.replay then
    failure.raise_because("bad_request", "no_replays", "this board takes no replays")
  elseif caller and body.player then
    failure.raise("forbidden", 'only the admin may give "player"')
  elseif caller and board.rules.writers == "admin" then
    failure.raise("forbidden", "only the admin writes to this board")
  elseif not (caller or body.player) then
    failure.raise("bad_request", 'the admin must give the field "player"')
  end
  local player = caller or app.game.players:need(body.player)
  local results = scores.submit(board, player, {
    values = input.values(request, board, body.values, true),
    played_at = body.played_at,
    first_sent_at = body.first_sent_at,
    sent_as = body.sent_as,
    key = key_of(request, board, body),
    period = not caller and body.period or nil,
    begun_in = caller and body.period,
    replay = replay,
    verify = caller and board.rules.verify and function(run)
      if not replay then
        local problem = "this board needs a replay with each score"
        failure.raise_because("bad_request", "needs_replay", problem)
      end
      app.verifiers:check(board.rules.verify, run, request.now)
    end or nil,
    quota = caller and board.family and {
      most = app.config.limits.boards,
      charge = function()
        app.count_new_board(request.network, request.now)
      end,
    } or nil,
    approve = app.config.check_score and function(values, played_at)
      local who = { id = player.id, name = player.name, created = player.created }
      refusal.ask("check_score", app.config.check_score, who, name, values, played_at)
    end,
  }, request.now)
  return reply.json(encode(board, results, request.now))
end
