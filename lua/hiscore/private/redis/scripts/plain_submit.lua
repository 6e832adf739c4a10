-- A submit to a plain board: one without sums, groups, dense ranks or a capacity. It does what
-- submit.lua does in two thirds of the time, since it makes few functions and tables. board.lua has
-- the format.
--
-- `player` is the start of the player's T members, or "" for nameless rows. The token is optional.
-- `stamp` is the generation, and what must follow the counter in the A member.
-- The reply is a string of the outcome, rank, earlier rank, position and A member, with 0 for none.
-- Or nothing is written, and it is the player's line in a list, for C to decide; or 0, for
-- submit.lua to say what is amiss.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local key, call = KEYS[1], redis.call
local stamp, options, ties, keep, rule, player, keys, line, token, remember = unpack(ARGV)

local head = call("ZRANGE", key, "0", "1")
local meta = head[1] or ""
local start, generation, counter, ending = meta:match("^(A3 (%S+) 0 )(%d+)(.*)")
if not start or generation .. ending ~= stamp or head[2] ~= options then
  return 0
end

local function first_member(prefix)
  return call("ZRANGEBYLEX", key, "[" .. prefix, "(" .. prefix .. "\255", "LIMIT", "0", "1")[1]
end

local function position_of(place)
  return call("ZLEXCOUNT", key, "-", "(R" .. place) - 1
end

local is_duplicate = token and call("ZSCORE", key, "V" .. token)
local entry = (keep ~= "" or is_duplicate and player ~= "") and first_member(player)
local place = entry and entry:sub(#player + 1)
local previous = place and position_of(ties == "ordinal" and place or place:sub(1, -17)) or 0
if is_duplicate then
  return ("duplicate %d 0 0 %s"):format(previous, meta)
end

local outcome, old_place, old_row = "added", place, place and first_member("R" .. place)
if place then
  local old_line = old_row and old_row:sub(#place + 2)
  if not old_line or #place ~= #keys + 16 or old_line:sub(1, #player - 1) ~= player:sub(2) then
    return 0
  end
  local best_or_last = require "hiscore.private.redis.scripts.best_or_last"
  keys, line = best_or_last(keep, rule, place:sub(1, -17), old_line, keys, line)
  if not keys then
    return { old_line }
  end
  outcome = line == old_line and "unchanged" or "updated"
end

local now = token and call("TIME")[1]
if outcome ~= "unchanged" then
  counter = ("%.0f"):format(counter + 1)
  meta = start .. counter .. ending
  if not place or place:sub(1, -17) ~= keys then
    place = keys .. ("0000000000000000"):sub(#counter + 1) .. counter
  end
  if place == old_place or player == "" then
    call("ZADD", key, "0", meta, "0", "R" .. place .. line)
  else
    call("ZADD", key, "0", meta, "0", "R" .. place .. line, "0", player .. place)
  end
  if not old_place then
    call("ZREM", key, head[1])
  elseif place == old_place then
    call("ZREM", key, head[1], old_row)
  else
    call("ZREM", key, head[1], old_row, entry)
  end
end
if token then
  local tokens = require "hiscore.private.redis.scripts.tokens"
  tokens.add(token, now)
  tokens.forget(now - remember)
end

local position = ties == "ordinal" and place == old_place and previous or position_of(place)
local rank = ties == "ordinal" and position or position_of(keys)
return ("%s %d %d %d %s"):format(outcome, rank, previous, position, meta)
