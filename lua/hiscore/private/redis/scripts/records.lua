-- Changes records, if others are as expected. This is a stored format: the records are one sorted
-- set, in which every score is 0 and a member is a key, a NUL and the value.
--
-- Both of ARGV list keys and values by turns. A value is "=" and its bytes, "" for none, or in a
-- change "+" and an amount. The reply is "done", "unexpected", or "no counter".
local words = require "hiscore.private.redis.scripts.words"

local key, call = KEYS[1], redis.call
local changes, expected = words.split(ARGV[1]), words.split(ARGV[2])

local function member_of(name)
  return call("ZRANGEBYLEX", key, "[" .. name .. "\0", "(" .. name .. "\1", "LIMIT", "0", "1")[1]
end

local function member_for(name, value)
  return value ~= "" and name .. "\0" .. value:sub(2) or nil
end

for i = 1, #expected, 2 do
  if member_of(expected[i]) ~= member_for(expected[i], expected[i + 1]) then
    return "unexpected"
  end
end

local added, removed = {}, {}
for i = 1, #changes, 2 do
  local name, value = changes[i], changes[i + 1]
  local old = member_of(name)
  if value:find("^%+") then
    local count = not old and "0" or old:match("^%-?%d+$", #name + 2)
    if not count then
      return "no counter"
    end
    value = ("=%.0f"):format(count + value:sub(2))
  end
  local new = member_for(name, value)
  if new ~= old then
    added[#added + 1], removed[#removed + 1] = new, old
  end
end
-- A full server refuses a script only at its first write, and only if that adds.
for _, member in ipairs(added) do
  call("ZADD", key, "0", member)
end
for _, member in ipairs(removed) do
  call("ZREM", key, member)
end
return "done"
