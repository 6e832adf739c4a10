-- The V and W members of a board's key. board.lua has the format.
local key, call = KEYS[1], redis.call
-- For each new token, so that a backlog shrinks.
local FORGOTTEN_AT_ONCE = "2"

local tokens = {}

---The result of `submit_once`, if the token is spent.
function tokens.duplicate(board, token, id)
  if call("ZSCORE", key, "V" .. token) then
    local place = board.best_place(id)
    return { "duplicate", place and board.rank(place) or 0 }
  end
end

function tokens.add(token, time)
  call("ZADD", key, "0", "V" .. token, "0", ("W%012.0f"):format(time) .. token)
end

---Forgets a few of the tokens that were spent before a time, and returns how many.
function tokens.forget(time, most)
  local kept = ("(W%012.0f"):format(math.max(time, 0))
  local found = call("ZRANGEBYLEX", key, "[W", kept, "LIMIT", "0", most or FORGOTTEN_AT_ONCE)
  for _, old in ipairs(found) do
    call("ZREM", key, old, "V" .. old:sub(14))
  end
  return #found
end

return tokens
