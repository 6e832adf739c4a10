-- The two C skip lists, where `require` finds them. Both sort upward, so they get negated scores:
-- their reverse ranks would cost them a second call.
local skip_list = {}

---@param count integer
---@param new_set fun(): table
---@param add string the name of the method that sets a score
---@param range string the name of the method that lists members by rank
---@return bench.Peer
local function peer_over(count, new_set, add, range)
  local sets = {}
  for i = 1, count do
    sets[i] = new_set()
  end
  local set = sets[1]
  local peer = {}

  function peer.add(calls, first, last)
    local which, name, score = calls.board, calls.name, calls.score
    for i = first, last do
      local chosen = sets[which[i]]
      chosen[add](chosen, -score[i], name[i])
    end
  end
  peer.update = peer.add

  function peer.rank(calls, first, last)
    local name, sum = calls.name, 0
    for i = first, last do
      sum = sum + set:rank(name[i])
    end
    return sum
  end

  function peer.score(calls, first, last)
    local name, sum = calls.name, 0
    for i = first, last do
      sum = sum - set:score(name[i])
    end
    return sum
  end

  function peer.list(calls, first, last)
    local start, seen = calls.score, nil
    for i = first, last do
      local names = set[range](set, start[i], start[i] + 9)
      for at = 1, #names do
        seen = names[at]
      end
    end
    return seen
  end

  function peer.answer(name)
    return set:rank(name), -set:score(name)
  end

  return peer
end

---xjdrew/lua-zset, as the module `zset`.
---@param count integer
---@return bench.Peer?
function skip_list.zset(count)
  local found, zset = pcall(require, "zset")
  return found and peer_over(count, zset.new, "add", "range") or nil
end

---tianchaijz/lzset. Its Lua half is also called zset.lua, so it is looked for as `lzset.zset`.
---@param count integer
---@return bench.Peer?
function skip_list.lzset(count)
  local found, lzset = pcall(require, "lzset.zset")
  local function new_set()
    return lzset.new(lzset.TYPE_STRING)
  end
  return found and peer_over(count, new_set, "insert", "get_range_by_rank") or nil
end

return skip_list
