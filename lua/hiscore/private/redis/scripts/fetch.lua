-- The reads that need no open board. ARGV is the name of the call, and its arguments.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local key, call = KEYS[1], redis.call

local reads = {}

function reads.range(from, to, limit)
  return call("ZRANGEBYLEX", key, from, to, "LIMIT", "0", limit)
end

---The listed names that start so, in order; or 0 if the key is no list. names.lua has the format.
function reads.names(start)
  local first = redis.pcall("ZRANGE", key, 0, 0)
  if not first.err then
    local from = start == "" and "(\tformat 3" or "[" .. start
    return first[1] and first[1] ~= "\tformat 3" and 0
      or reads.range(from, "(" .. start .. "\255", "-1")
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
