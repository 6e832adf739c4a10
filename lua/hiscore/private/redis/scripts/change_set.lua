-- Sends ZADD or ZREM for each of some members.
local words = require "hiscore.private.redis.scripts.words"

local command, members = ARGV[1], words.split(ARGV[2])
for _, member in ipairs(members) do
  if command == "ZADD" then
    redis.call("ZADD", KEYS[1], "0", member)
  else
    redis.call("ZREM", KEYS[1], member)
  end
end
return 1
