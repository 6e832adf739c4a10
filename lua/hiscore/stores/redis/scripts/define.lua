-- With no ARGV, returns the A and B members. With the B member seen ("" for none), a new one and a
-- capacity, stores those unless the options have changed, and returns the A member or "".
local key, call = KEYS[1], redis.call
local head = call("ZRANGE", key, 0, 1)
if #ARGV == 0 then
  return head
elseif (head[2] or "") ~= ARGV[1] then
  return { "" }
end
local generation, counter = (head[1] or ""):match("^A1 (%S+) %d+ (%d+)$")
if not generation then
  generation, counter = table.concat(call("TIME"), "."), "0"
end
local meta = ("A1 %s %s %.0f"):format(generation, ARGV[3], counter + 1)
call("ZADD", key, 0, meta, 0, ARGV[2])
if head[1] then
  call("ZREM", key, head[1], head[2])
end
return { meta }
