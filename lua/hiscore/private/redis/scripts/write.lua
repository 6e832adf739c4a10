-- The server's half of the writes that submit.lua does not have. board.lua has the format, and what
-- ARGV starts with.
local board = require "hiscore.private.redis.scripts.members"

local key, call = KEYS[1], redis.call
local add, advance, remove, split = board.add, board.advance, board.remove, board.split
local commit, is_named = board.commit, ARGV[4] ~= ""

---The row of a request's selection: a player's best, or the one at a position.
local function selected_row()
  return ARGV[8] == "player" and board.best_row(ARGV[9])
    or ARGV[8] == "positions" and board.row_at(ARGV[9] + 0)
end

local move_player = require "hiscore.private.redis.scripts.player"

local writes = {}

---Removes a player's best row for `modify`, if it is still as seen.
function writes.withdraw()
  if board.state == "sealed" then
    error("sealed", 0)
  end
  local seen = ARGV[8]
  local row = board.best_row(seen:match("^[^\t]*"))
  if select(2, split(row or "")) ~= seen then
    return { "stale" }
  end
  advance()
  remove(split(row))
  commit()
  return { "removed" }
end

function writes.update()
  local row, is_unique = selected_row(), ARGV[10] ~= ""
  local seen, keys, line = ARGV[11], ARGV[12], ARGV[13]
  local old_place, current, id = split(row or "")
  if not row or current ~= seen then
    return { row and "stale" or "absent", current }
  end
  local new_id = line:match("^[^\t]*")
  local renames = is_named and new_id ~= id
  if renames and is_unique and board.best_place(new_id) then
    return { "taken" }
  end
  local place = board.replace(old_place, current, id, keys, line)
  if renames and ARGV[8] == "player" then
    move_player(board, id, new_id)
  end
  return { "updated", board.rank(place) }
end

---Returns how many rows went, and the first of them with its rank.
function writes.remove()
  local row = selected_row()
  if not row then
    return { 0 }
  end
  local place, line, id = split(row)
  local rank = board.rank(place)
  advance()
  remove(place, line, id)
  commit()
  return { ARGV[8] == "player" and 1 + move_player(board, id) or 1, row, rank }
end

function writes.remove_range()
  local first, last = math.max(ARGV[8] + 0, 1), math.min(ARGV[9] + 0, board.count())
  if first <= last then
    advance()
  end
  for _ = first, last do
    remove(split(call("ZRANGE", key, first + 1, first + 1)[1]))
    commit()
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
    commit()
  end
  return 1
end

function writes.copy_tokens()
  local tokens = require "hiscore.private.redis.scripts.tokens"
  for i = 8, #ARGV, 2 do
    tokens.add(ARGV[i], ARGV[i + 1])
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
  commit()
  if can_remake and not board.first_member("W") and redis.pcall("UNLINK", key) == 1 then
    call("ZADD", key, 0, board.meta, 0, board.options)
  else
    call("ZREMRANGEBYRANK", key, 2, call("ZLEXCOUNT", key, "-", "(V") - 1)
  end
  return 1
end

return board.answer(writes)
