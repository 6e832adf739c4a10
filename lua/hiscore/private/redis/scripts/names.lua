-- Changes the list of boards. This is a stored format: a sorted set with every score 0, of HEADER
-- and the names. Formats 1 and 2 have a plain set of the names, which the first change turns into
-- that. Any build that knows only the set then fails to open, make or list a board.
--
-- While `store:copy` fills the store, its mark stands in place of HEADER: a tab, "copy " and a
-- stamp. So a copy that was cut short has no list, and "add" and "remove" give 0. The other steps
-- are a copy's. They give an empty list if the store is not, or no longer, that copy's.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local key, call = KEYS[1], redis.call
local step, word, mark = unpack(ARGV)
local HEADER = "\tformat 3"

if type(redis.pcall("ZCARD", key)) ~= "number" then
  call("ZUNIONSTORE", key, 1, key, "WEIGHTS", 0)
  call("ZADD", key, 0, HEADER)
end
local first = call("ZRANGE", key, 0, 0)[1]
local is_list = not first or first == HEADER

if step == "add" or step == "remove" then
  if not is_list then
    return 0
  elseif step == "remove" then
    call("ZREM", key, word)
  elseif not call("ZSCORE", key, word) then
    call("ZADD", key, 0, HEADER, 0, word)
  end
  return 1
elseif step == "begin" then
  -- The copy has found that so many names have no board.
  local is_empty = is_list and call("ZLEXCOUNT", key, "(" .. HEADER, "+") == tonumber(word)
  if not (is_empty or (first or ""):find("^\tcopy ")) then
    return {}
  end
  mark = "\tcopy " .. table.concat(call("TIME"), ".")
  call("ZADD", key, 0, mark)
  if is_empty then
    call("ZREMRANGEBYRANK", key, 1, -1)
  else
    call("ZREM", key, first)
  end
elseif first ~= mark then
  return {}
elseif step == "list" then
  call("ZADD", key, 0, word)
  return { mark }
elseif step ~= "check" then
  call("ZADD", key, 0, HEADER)
  call("ZREMRANGEBYRANK", key, 0, step == "finish" and 0 or -1)
  return { mark }
end
return call("ZRANGE", key, 0, -1)
