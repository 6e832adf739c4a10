-- The server's half of the writes that bring scores. board.lua has the format, and what ARGV starts
-- with.
--
-- C has decided on a new line, and the line that it saw comes along. If the row has another by now,
-- the result is "stale" and that line, and C decides again.
local board = require "hiscore.stores.redis.scripts.members"

local call = redis.call

local function check_unsealed()
  if board.state == "sealed" then
    error("sealed", 0)
  end
end

---Returns the outcome; then the row's place and, if asked, its earlier rank; or for "stale" the
---line.
local function submit(is_unique, seen, keys, line, wants_rank)
  local known = is_unique and board.best_row(line:match("^[^\t]*"))
  local old_place, current = board.split(known or "")
  if current ~= seen then
    return "stale", current
  elseif known then
    local previous = wants_rank and board.rank(old_place)
    return line == current and "unchanged" or "updated", board.replace(known, keys, line), previous
  end
  local total = board.full_count()
  local last = total and board.row_at(total)
  if last and board.before(keys .. "~") >= total then
    return "missed"
  end
  local place = keys .. board.advance()
  if last then
    board.remove(last)
  end
  board.add(place, line)
  return "added", place
end

local writes = {}

function writes.submit()
  check_unsealed()
  local outcome, place, previous = submit(ARGV[8] ~= "", ARGV[9], ARGV[10], ARGV[11], true)
  if outcome == "stale" or outcome == "missed" then
    return { outcome, place }
  end
  local position = board.before(place) + 1
  return { outcome, board.rank(place, position), previous or 0, position }
end

---Takes a token and `remember` after the arguments of `submit`.
function writes.submit_once()
  local tokens = require "hiscore.stores.redis.scripts.tokens"
  local token, now = ARGV[12], call("TIME")[1]
  local results = tokens.duplicate(board, token, ARGV[11]:match("^[^\t]*")) or writes.submit()
  if results[1] == "duplicate" or results[1] == "stale" then
    return results
  elseif board.state == "" then
    board.restate("open")
  end
  tokens.add(token, now)
  tokens.forget(now - ARGV[13])
  return results
end

---Stops at a stale row. Returns how many rows it dealt with, and how many of them it wrote.
function writes.submit_all()
  check_unsealed()
  local done, written = 0, 0
  for i = 9, #ARGV, 5 do
    local outcome, current = submit(ARGV[8] ~= "", ARGV[i], ARGV[i + 1], ARGV[i + 2])
    -- The player missed or was evicted since the plan, which has a row ready for that.
    if outcome == "stale" and current == "" and ARGV[i + 4] ~= "" then
      outcome = submit(true, "", ARGV[i + 3], ARGV[i + 4])
    end
    if outcome == "stale" then
      break
    end
    done, written = done + 1, written + ((outcome == "added" or outcome == "updated") and 1 or 0)
  end
  return { done, written }
end

return board.answer(writes)
