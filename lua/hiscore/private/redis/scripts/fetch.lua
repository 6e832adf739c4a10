-- The reads that need no open board. ARGV is the name of the call, and its arguments.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local key, call = KEYS[1], redis.call

local reads = {}

function reads.range(from, to, limit)
  return call("ZRANGEBYLEX", key, from, to, "LIMIT", "0", limit)
end

---The listed names that start so, in order; or 0 during a copy. names.lua has the format.
function reads.names(start)
  local first = redis.pcall("ZRANGE", key, 0, 0)
  if not first.err then
    local is_copying = (first[1] or ""):find("^\t")
    return is_copying and 0 or reads.range("[" .. start, "(" .. start .. "\255", "-1")
  end
  local names = {}
  for _, name in ipairs(call("SMEMBERS", key)) do
    names[#names + 1] = name:sub(1, #start) == start and name or nil
  end
  table.sort(names, require "hiscore.private.redis.scripts.precedes")
  return names
end

---Each record's member, or "". records.lua has the format.
function reads.records(keys)
  local words, members = require "hiscore.private.redis.scripts.words", {}
  for i, name in ipairs(words.split(keys)) do
    members[i] = reads.range("[" .. name .. "\0", "(" .. name .. "\1", "1")[1] or ""
  end
  return members
end

return reads[ARGV[1]](unpack(ARGV, 2))
