-- Chooses the rows that a query asks for. The API and the pages both show them.
local Players = require "hiscore.game.players"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local input = require "hiscore.server.input"
local refusal = require "hiscore.server.refusal"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"
local parse_value = require("hiscore.private.text").parse_value

local listings, rows_json = {}, hiscore._internal.values.rows_json

---@class hiscore.server.Listing
---@field board hiscore.game.Board
---@field total integer
---@field rows hiscore.Row[]
---@field part hiscore.game.Part
---@field mine? hiscore.Row
---@field json? string in place of `rows`
---@field my_json? string in place of `mine`; empty for none
---@field names table<string, string> by id, once `listings.name` has found them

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
  for _, player in pairs(board.game.players:get_all(ids)) do
    ids[#ids + 1] = player.state == "merged" and assert(board.game.players:follow(player)).id or nil
  end
  local friends = board:new_unbounded()
  failure.check(friends:submit_all(view:among(ids)))
  return friends
end

---@param board hiscore.game.Board
---@param view hiscore.View
---@param ... any which rows, as for `rows_json`
---@return string? # nil unless the cache of players can hold all their names
local function cached_json(board, view, ...)
  local records, columns = board.game.players.records, board.rules.options.columns
  local names = records:cached()
  if not names then
    return nil
  end
  local json, missing = rows_json(view, names, columns, ...)
  if missing ~= "" then
    local ids = {}
    for id in missing:gmatch("%x+") do
      ids[#ids + 1] = id
    end
    records:read(ids)
    json, missing = rows_json(view, names, columns, ...)
  end
  return missing == "" and json or nil
end

---@param request hiscore.server.Request
---@param board hiscore.game.Board
---@param parameters table<string, string> of first, count, around, among, group and period
---@param caller_id? string
---@param wants_json? boolean then the rows come as JSON, if all their players are cached
---@return hiscore.server.Listing
function listings.read(request, board, parameters, caller_id, wants_json)
  local limits = request.app.config.limits
  local first = input.whole(parameters, "first", math.huge)
  local count = input.whole(parameters, "count", limits.rows) or math.min(10, limits.rows)
  local around = parameters.around
  if around and first then
    failure.raise("bad_request", "first and around do not go together")
  end
  around = around == "me" and caller_id or around and checked_id(around, "around")

  return board:read(parameters.period, request.now, function(stored, part)
    ---@type hiscore.View
    local view = stored
    if parameters.group then
      view = group_of(board, stored, parameters.group, math.max(limits.string, 20))
    end
    if parameters.among then
      view = among(board, view, parameters.among, limits.rows)
    end
    local above, start = math.floor((count - 1) / 2), first or 1
    local json, my_json
    if wants_json then
      json = around and cached_json(board, view, above, count - 1 - above, around)
      if not around or json == "" then
        json = cached_json(board, view, start, start + count - 1)
      end
      my_json = not caller_id and "" or json and cached_json(board, view, 0, 0, caller_id)
    end
    if json and my_json then
      return { total = view:count(), part = part, json = json, my_json = my_json }
    end
    local found = tasks.all { -- One round trip, at the price of a range that may not be needed.
      function()
        return around and view:around(around, above, count - 1 - above) or {}
      end,
      function()
        return view:range(start, start + count - 1)
      end,
      function()
        return view:count()
      end,
      function()
        return caller_id and view:get(caller_id)
      end,
    }
    local rows = found[1][1] and found[1] or found[2]
    return { board = board, total = found[3], rows = rows, part = part, mine = found[4] }
  end)
end

---@param listing hiscore.server.Listing
---@return hiscore.server.Listing # the same, with its names
function listings.name(listing)
  local rows, shown = listing.rows, #listing.rows
  rows[shown + 1] = listing.mine -- only while the names are looked up
  listing.names = listing.board.game.players:names_of(rows)
  rows[shown + 1] = nil
  return listing
end

---As `read`, for the API.
---@return hiscore.server.Listing # with `json` and `my_json`
function listings.read_json(request, board, parameters, caller_id)
  local listing = listings.read(request, board, parameters, caller_id, true)
  if not listing.json then
    local names, columns = listings.name(listing).names, board.rules.options.columns
    listing.json = rows_json(listing.rows, names, columns)
    listing.my_json = rows_json({ listing.mine }, names, columns)
  end
  return listing
end

return listings
