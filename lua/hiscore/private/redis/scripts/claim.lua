-- The list of boards, while `store:copy` fills a store. catalogue.lua has the format. ARGV is the
-- step, the copy's mark, and the step's own word. A reply is empty if the store is not, or no
-- longer, that copy's.
local key, call = KEYS[1], redis.call
local step, mark = ARGV[1], ARGV[2]
local listed = redis.pcall("ZRANGE", key, 0, step == "list" and 0 or -1)

if step == "begin" then
  if listed.err then
    -- The copy has found that so many names have no board. SCARD fails for anything but a set.
    if call("SCARD", key) ~= tonumber(ARGV[3]) then
      return {}
    end
    call("UNLINK", key)
  elseif listed[1] and not listed[1]:find("^\tcopy ") then
    return {}
  end
  mark = "\tcopy " .. table.concat(call("TIME"), ".")
  call("ZADD", key, 0, mark)
  if listed[1] then
    call("ZREM", key, listed[1])
  end
  return call("ZRANGE", key, 0, -1)
elseif listed[1] ~= mark then
  return {}
elseif step == "list" then
  call("ZADD", key, 0, ARGV[3])
elseif step ~= "check" then
  -- A full server refuses this, where it would let the UNLINK pass.
  call("ZADD", key, 0, mark)
  call("UNLINK", key)
  for i = 2, step == "finish" and #listed or 0 do
    call("SADD", key, listed[i])
  end
end
return listed
