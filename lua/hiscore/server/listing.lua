-- Chooses the rows that a query asks for. The API and the pages both show them.
local Players = require "hiscore.game.players"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local input = require "hiscore.server.input"
local refusal = require "hiscore.server.refusal"
local tables = require "hiscore.private.tables"
local parse_value = require("hiscore.private.text").parse_value

---@class hiscore.server.Listing
---@field board hiscore.game.Board
---@field total integer
---@field rows hiscore.Row[]
---@field part hiscore.game.Part
---@field mine? hiscore.Row
---@field names table<string, string> by id

---@param id string
---@param parameter string
---@return string
local function checked_id(id, parameter)
  if not Players.is_id(id) then
    failure.raise("bad_request", "%s takes ids of players, not %s", parameter, refusal.quote(id))
  end
  return id
end

---@param board hiscore.game.Board
---@param stored hiscore.Board
---@param group string COLUMN:VALUE
---@param most_bytes number
---@return hiscore.View
local function group_of(board, stored, group, most_bytes)
  local name, text = group:match("^([^:]*):(.*)$")
  if not tables.index_of(board.rules.options.groups or {}, name) then
    failure.raise("bad_request", "group must be COLUMN:VALUE, with one of the board's groups")
  end
  local value = parse_value(input.columns(board)[name], text)
  local could_be_stored = #text <= most_bytes and hiscore.fold(text) ~= nil
  local is_valid, view = pcall(stored.group, stored, name, could_be_stored and value or nil)
  return is_valid and view
    or failure.raise("bad_request", "no group can be %s", refusal.quote(text))
end

---A board of its own, so that ranks and positions are among those players.
---@param board hiscore.game.Board
---@param view hiscore.View
---@param list string
---@param most number
---@return hiscore.View
local function among(board, view, list, most)
  local ids = {}
  for id in list:gmatch("[^,]+") do
    ids[#ids + 1] = checked_id(id, "among")
  end
  if #ids > most then
    failure.raise("bad_request", "among takes at most %d ids", most)
  end
  local friends = board:new_unbounded()
  failure.check(friends:submit_all(view:among(ids)))
  return friends
end

---@param request hiscore.server.Request
---@param board hiscore.game.Board
---@param parameters table<string, string> of first, count, around, among, group and period
---@param caller_id? string
---@return hiscore.server.Listing
return function(request, board, parameters, caller_id)
  local limits = request.app.config.limits
  local first = input.whole(parameters, "first", math.huge)
  local count = input.whole(parameters, "count", limits.rows) or math.min(10, limits.rows)
  local around = parameters.around
  if around and first then
    failure.raise("bad_request", "first and around do not go together")
  end
  around = around and checked_id(around == "me" and caller_id or around, "around")

  local listing = board:read(parameters.period, request.now, function(stored, part)
    ---@type hiscore.View
    local view = stored
    if parameters.group then
      view = group_of(board, stored, parameters.group, math.max(limits.string, 20))
    end
    if parameters.among then
      view = among(board, view, parameters.among, limits.rows)
    end
    local above = math.floor((count - 1) / 2)
    local rows = around and view:around(around, above, count - 1 - above) or {}
    if #rows == 0 then
      rows = view:range(first or 1, (first or 1) + count - 1)
    end
    local mine = caller_id and view:get(caller_id)
    return { board = board, total = view:count(), rows = rows, part = part, mine = mine }
  end)

  local rows, shown = listing.rows, #listing.rows
  rows[shown + 1] = listing.mine -- only while the names are looked up
  listing.names = board.game.players:names_of(rows)
  rows[shown + 1] = nil
  return listing
end
