-- The server's half of every write. board.lua has the format, and what ARGV starts with.
--
-- Where C has decided on a new line, the line that it saw comes along. If the row has another by
-- now, the result is "stale" and that line, and C decides again. An error undoes nothing, so the
-- first command that writes is always a ZADD, which a full or read-only server refuses.
local board = require "hiscore.stores.redis.scripts.board"

local key, call, split = KEYS[1], redis.call, board.split
local width, is_dense, is_named = tonumber(ARGV[2]), ARGV[3] == "dense", ARGV[4] ~= ""

---Counts a write, and returns a new arrival number.
local function advance()
  board.counter = board.counter + 1
  local meta = ("A1 %s %s %.0f"):format(board.generation, board.capacity, board.counter)
  call("ZADD", key, "0", meta)
  call("ZREM", key, board.meta)
  board.meta = meta
  return ("%016.0f"):format(board.counter)
end

local function add(place, line)
  call("ZADD", key, "0", "R" .. place .. line)
  if is_named then
    call("ZADD", key, "0", "T" .. line:match("^[^\t]*") .. "\t" .. place)
  end
  if is_dense then
    call("ZADD", key, "0", "S" .. place:sub(1, width))
  end
end

local function remove(row)
  local place, _, id = split(row)
  call("ZREM", key, row, is_named and "T" .. id .. "\t" .. place or row)
  if is_dense and not board.first_member("R" .. place:sub(1, width)) then
    call("ZREM", key, "S" .. place:sub(1, width))
  end
end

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
  local capacity = tonumber(board.capacity)
  local total = capacity > 0 and board.count()
  local last = total and total >= capacity and row_at(total)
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
  return ARGV[7] == "player" and board.best_row(ARGV[8])
    or ARGV[7] == "positions" and row_at(ARGV[8] + 0)
end

local writes = {}

function writes.submit()
  local outcome, place, previous = submit(ARGV[7] ~= "", ARGV[8], ARGV[9], ARGV[10], true)
  if outcome == "stale" or outcome == "missed" then
    return { outcome, place }
  end
  local position = board.before(place) + 1
  return { outcome, board.rank(place, position), previous or 0, position }
end

---Stops at a stale row. Returns how many rows it dealt with, and how many of them it wrote.
function writes.submit_all()
  local done, written = 0, 0
  for i = 8, #ARGV, 5 do
    local outcome, current = submit(ARGV[7] ~= "", ARGV[i], ARGV[i + 1], ARGV[i + 2])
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
  local row, is_unique = selected_row(), ARGV[9] ~= ""
  local seen, keys, line = ARGV[10], ARGV[11], ARGV[12]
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
  row = renames and ARGV[7] == "player" and board.best_row(id)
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
    results[1], row = results[1] + 1, ARGV[7] == "player" and board.best_row(id)
  end
  return results
end

-- UNLINK frees in the background, but a node that is giving the slot away would not let the key be
-- made again. Such a node also refuses to look for it together with a missing key of that slot.
-- With a key of another slot, Valkey would refuse the rest of the script too; and no hash tag can
-- name the slot of a key with a stray brace.
function writes.clear()
  local has_tag = key:find("^[^{]*{[^}]+}") or not key:find("[{}]")
  local can_remake = has_tag and redis.pcall("EXISTS", key, key .. "\t{" .. key .. "}") == 1
  if not can_remake then
    local id = redis.pcall("CLUSTER", "MYID")
    can_remake = type(id) == "table" and (id.err or ""):find("cluster support disabled") ~= nil
  end
  advance()
  if can_remake and redis.pcall("UNLINK", key) == 1 then
    call("ZADD", key, 0, board.meta, 0, board.options)
  else
    call("ZREMRANGEBYRANK", key, 2, -1)
  end
  return 1
end

return board.answer(writes)
