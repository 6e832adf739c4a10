-- The server's half of the writes that bring scores. board.lua has the format, and what ARGV starts
-- with.
--
-- C has decided on a new line, and the line that it saw comes along. If the row has another, the
-- script decides by itself where it is sure to agree with C, by a rule from layout.lua. Otherwise
-- the result is "stale" and that line, and C decides again.
--
-- A call's own arguments start with `keep` ("" for "all") and the rule, which may be "".
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local board = require "hiscore.private.redis.scripts.members"

local call = redis.call

local function check_unsealed()
  if board.state == "sealed" then
    error("sealed", 0)
  end
end

---The keys and line that a submit leaves in place of a row that C has not seen, or nothing.
local function decide(keep, rule, old_keys, old_line, keys, line, amounts)
  if keep == "sum" then
    local total = require "hiscore.private.redis.scripts.total"
    return total(rule, old_keys, old_line, amounts)
  end
  local best_or_last = require "hiscore.private.redis.scripts.best_or_last"
  return best_or_last(keep, rule, old_keys, old_line, keys, line)
end

---Returns the outcome; then the row's place and, if asked, its earlier rank; or for "stale" the
---line.
local function submit(keep, rule, seen, keys, line, amounts, wants_rank)
  local id = line:match("^[^\t]*")
  local old_place = keep ~= "" and board.best_place(id)
  local current = old_place and board.row_of(id, old_place):sub(#old_place + 2) or ""
  if current ~= seen then
    if not old_place or rule == "" then
      return "stale", current
    end
    keys, line = decide(keep, rule, old_place:sub(1, -17), current, keys, line, amounts)
    if not keys then
      return "stale", current
    end
  end
  if old_place then
    local previous = wants_rank and board.rank(old_place)
    local place = board.replace(old_place, current, id, keys, line)
    return line == current and "unchanged" or "updated", place, previous
  end
  local total = board.full_count()
  local last = total and board.row_at(total)
  if last and board.before(keys .. "~") >= total then
    return "missed"
  end
  local place = keys .. board.advance()
  if last then
    board.remove(board.split(last))
  end
  board.add(place, line)
  board.commit()
  return "added", place
end

local writes = {}

---`amounts` are those of a sum.
function writes.submit(keep, rule, seen, keys, line, amounts)
  check_unsealed()
  local outcome, place, previous = submit(keep, rule, seen, keys, line, amounts, true)
  if outcome == "stale" or outcome == "missed" then
    return { outcome, place }
  end
  local position = board.before(place) + 1
  return { outcome, board.rank(place, position), previous or 0, position }
end

function writes.submit_once(keep, rule, seen, keys, line, amounts, token, remember)
  local tokens = require "hiscore.private.redis.scripts.tokens"
  local now = call("TIME")[1]
  local results = tokens.duplicate(board, token, line:match("^[^\t]*"))
    or writes.submit(keep, rule, seen, keys, line, amounts)
  if results[1] == "duplicate" or results[1] == "stale" then
    return results
  elseif not board.meta:find("^A3") then
    board.restate()
  end
  tokens.add(token, now)
  tokens.forget(now - remember)
  return results
end

---Takes for each row the arguments of `submit`, and the keys and line for a newcomer. Stops at a
---stale row. Returns how many rows it dealt with, and how many of them it wrote.
function writes.submit_all(keep, rule, ...)
  check_unsealed()
  local words, done, written = { ... }, 0, 0
  for i = 1, #words, 6 do
    local seen, keys, line, amounts, fresh_keys, fresh_line = unpack(words, i, i + 5)
    local outcome, current = submit(keep, rule, seen, keys, line, amounts)
    -- The player missed or was evicted since the plan, which has a row ready for that.
    if outcome == "stale" and current == "" and fresh_line ~= "" then
      outcome = submit(keep, rule, "", fresh_keys, fresh_line)
    end
    if outcome == "stale" then
      break
    end
    done, written = done + 1, written + ((outcome == "added" or outcome == "updated") and 1 or 0)
  end
  return { done, written }
end

return board.answer(writes, true)
