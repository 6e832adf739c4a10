-- Changes the list of boards. This is a stored format: a sorted set of their names, with every
-- score 0. Formats 1 and 2 have a set, which the first change turns into that. Any build that knows
-- only the set then fails to open, make or list a board.
--
-- While `store:copy` fills the store, the first member is its mark: a tab, "copy " and a stamp. So
-- a copy that was cut short has no list and takes no new board: "add" and "remove" give 0. The other
-- steps are a copy's. They give an empty list if the store is not, or no longer, that copy's.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local key, call = KEYS[1], redis.call
local step, word, mark = unpack(ARGV)

if type(redis.pcall("ZCARD", key)) ~= "number" then
  call("ZUNIONSTORE", key, 1, key, "WEIGHTS", 0)
end
local first = call("ZRANGE", key, 0, 0)[1] or ""
local is_copying = first:find("^\tcopy ")

if step == "add" or step == "remove" then
  if is_copying then
    return 0
  elseif step == "remove" then
    call("ZREM", key, word)
  elseif not call("ZSCORE", key, word) then
    call("ZADD", key, 0, word)
  end
  return 1
elseif step == "begin" then
  -- The copy has found that so many names have no board.
  if not is_copying and call("ZCARD", key) ~= tonumber(word) then
    return {}
  end
  mark = "\tcopy " .. table.concat(call("TIME"), ".")
  call("ZADD", key, 0, mark)
  if is_copying then
    call("ZREM", key, first)
  else
    call("ZREMRANGEBYLEX", key, "(" .. mark, "+")
  end
elseif first ~= mark then
  return {}
elseif step == "list" then
  call("ZADD", key, 0, word)
  return { mark }
elseif step ~= "check" then
  -- A full server refuses this, where it would let the removal pass.
  call("ZADD", key, 0, mark)
  call("ZREMRANGEBYRANK", key, 0, step == "finish" and 0 or -1)
  return { mark }
end
return call("ZRANGE", key, 0, -1)
