-- The server's half of every write. board.lua has the format, and what ARGV starts with.
--
-- Where C has decided on a new line, the line that it saw comes along. If the row has another by
-- now, the result is "stale" and that line, and C decides again.
local board = require "hiscore.stores.redis.scripts.members"

local key, call = KEYS[1], redis.call
local add, advance, remove, split = board.add, board.advance, board.remove, board.split
local width, is_named = tonumber(ARGV[2]), ARGV[4] ~= ""
-- For each new token, so that a backlog shrinks.
local TOKENS_FORGOTTEN_AT_ONCE = "2"

---Returns the row's new place. One whose keys stay keeps its place.
local function replace(row, keys, line)
  local place, old_line = split(row)
  if line ~= old_line then
    local arrival = advance()
    place = place:sub(1, width) == keys and place or keys .. arrival
    remove(row)
    add(place, line)
  end
  return place
end

local function row_at(position)
  local exists = position >= 1 and position <= board.count()
  return exists and call("ZRANGE", key, position + 1, position + 1)[1]
end

---Returns the outcome; then the row's place and, if asked, its earlier rank; or for "stale" the
---line.
local function submit(is_unique, seen, keys, line, wants_rank)
  local known = is_unique and board.best_row(line:match("^[^\t]*"))
  local old_place, current = split(known or "")
  if current ~= seen then
    return "stale", current
  elseif known then
    local previous = wants_rank and board.rank(old_place)
    return line == current and "unchanged" or "updated", replace(known, keys, line), previous
  end
  local total = board.full_count()
  local last = total and row_at(total)
  if last and board.before(keys .. "~") >= total then
    return "missed"
  end
  local place = keys .. advance()
  if last then
    remove(last)
  end
  add(place, line)
  return "added", place
end

---The row of a request's selection: a player's best, or the one at a position.
local function selected_row()
  return ARGV[8] == "player" and board.best_row(ARGV[9])
    or ARGV[8] == "positions" and row_at(ARGV[9] + 0)
end

local writes = {}

function writes.submit()
  board.check_unsealed()
  local outcome, place, previous = submit(ARGV[8] ~= "", ARGV[9], ARGV[10], ARGV[11], true)
  if outcome == "stale" or outcome == "missed" then
    return { outcome, place }
  end
  local position = board.before(place) + 1
  return { outcome, board.rank(place, position), previous or 0, position }
end

---Takes a token and `remember` after the arguments of `submit`.
function writes.submit_once()
  local token, now = ARGV[12], call("TIME")[1]
  local results = board.duplicate(token, ARGV[11]:match("^[^\t]*")) or writes.submit()
  if results[1] == "duplicate" or results[1] == "stale" then
    return results
  elseif board.state == "" then
    board.restate("open")
  end
  board.add_token(token, now)
  local kept = ("(W%012.0f"):format(math.max(now - ARGV[13], 0))
  local expired = call("ZRANGEBYLEX", key, "[W", kept, "LIMIT", "0", TOKENS_FORGOTTEN_AT_ONCE)
  for _, old in ipairs(expired) do
    call("ZREM", key, old, "V" .. old:sub(14))
  end
  return results
end

---Removes a player's best row, for `modify`.
function writes.withdraw()
  board.check_unsealed()
  local seen = ARGV[8]
  local row = board.best_row(seen:match("^[^\t]*"))
  if select(2, split(row or "")) ~= seen then
    return { "stale" }
  end
  advance()
  remove(row)
  return { "removed" }
end

---Stops at a stale row. Returns how many rows it dealt with, and how many of them it wrote.
function writes.submit_all()
  board.check_unsealed()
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

function writes.update()
  local row, is_unique = selected_row(), ARGV[10] ~= ""
  local seen, keys, line = ARGV[11], ARGV[12], ARGV[13]
  local _, current, id = split(row or "")
  if not row or current ~= seen then
    return { row and "stale" or "absent", current }
  end
  local new_id = line:match("^[^\t]*")
  local renames = is_named and new_id ~= id
  if renames and is_unique and board.best_place(new_id) then
    return { "taken" }
  end
  local place = replace(row, keys, line)
  row = renames and ARGV[8] == "player" and board.best_row(id)
  while row do
    local other_place, other_line = split(row)
    remove(row)
    add(other_place, new_id .. other_line:sub(#id + 1))
    row = board.best_row(id)
  end
  return { "updated", board.rank(place) }
end

---Returns how many rows went, and the first of them with its rank.
function writes.remove()
  local row = selected_row()
  if not row then
    return { 0 }
  end
  local place, _, id = split(row)
  local results = { 0, row, board.rank(place) }
  advance()
  while row do
    remove(row)
    results[1], row = results[1] + 1, ARGV[8] == "player" and board.best_row(id)
  end
  return results
end

function writes.remove_range()
  local first, last = math.max(ARGV[8] + 0, 1), math.min(ARGV[9] + 0, board.count())
  if first <= last then
    advance()
  end
  for _ = first, last do
    remove(call("ZRANGE", key, first + 1, first + 1)[1])
  end
  return math.max(last - first + 1, 0)
end

function writes.seal()
  if (ARGV[8] == "sealed") ~= (board.state == "sealed") then
    board.restate(ARGV[8])
  end
  return 1
end

---Adds a copy's places and lines.
function writes.copy_rows()
  for i = 8, #ARGV, 2 do
    add(ARGV[i], ARGV[i + 1])
  end
  return 1
end

function writes.copy_tokens()
  for i = 8, #ARGV, 2 do
    board.add_token(ARGV[i], ARGV[i + 1])
  end
  return 1
end

---Takes the copy's last arrival number, and its state.
function writes.end_copy()
  board.counter = math.max(board.counter, ARGV[8])
  board.restate(ARGV[9])
  return 1
end

-- UNLINK frees in the background, but a node that is giving the slot away would not let the key be
-- made again. Such a node also refuses to look for it together with a missing key of that slot.
-- With a key of another slot, Valkey would refuse the rest of the script too; and no hash tag can
-- name the slot of a key with a stray brace. Tokens must stay, so they too rule UNLINK out.
function writes.clear()
  local has_tag = key:find("^[^{]*{[^}]+}") or not key:find("[{}]")
  local can_remake = has_tag and redis.pcall("EXISTS", key, key .. "\t{" .. key .. "}") == 1
  if not can_remake then
    local id = redis.pcall("CLUSTER", "MYID")
    can_remake = type(id) == "table" and (id.err or ""):find("cluster support disabled") ~= nil
  end
  advance()
  if can_remake and not board.first_member("W") and redis.pcall("UNLINK", key) == 1 then
    call("ZADD", key, 0, board.meta, 0, board.options)
  else
    call("ZREMRANGEBYRANK", key, 2, call("ZLEXCOUNT", key, "-", "(V") - 1)
  end
  return 1
end

return board.answer(writes)
