-- The server's half of the writes that submit.lua does not have. board.lua has the format, and what
-- ARGV starts with.
local board = require "hiscore.private.redis.scripts.members"

local key, call = KEYS[1], redis.call
local add, advance, remove, split = board.add, board.advance, board.remove, board.split
local commit, is_named = board.commit, board.ids ~= ""

---The row of a request's selection: a player's best, or the one at a position.
local function selected_row(by, which)
  return by == "player" and board.best_row(which) or by == "positions" and board.row_at(which + 0)
end

local move_player = require "hiscore.private.redis.scripts.player"

local writes = {}

---Removes a player's best row for `modify`, if it is still as seen.
function writes.withdraw(seen)
  if board.state == "sealed" then
    error("sealed", 0)
  end
  local row = board.best_row(seen:match("^[^\t]*"))
  if select(2, split(row or "")) ~= seen then
    return { "stale" }
  end
  advance()
  remove(split(row))
  commit()
  return { "removed" }
end

function writes.update(by, which, keep, seen, keys, line)
  local row, is_unique = selected_row(by, which), keep ~= ""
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
  if renames and by == "player" then
    move_player(board, id, new_id)
  end
  return { "updated", board.rank(place) }
end

---Returns how many rows went, and the first of them with its rank.
function writes.remove(by, which)
  local row = selected_row(by, which)
  if not row then
    return { 0 }
  end
  local place, line, id = split(row)
  local rank = board.rank(place)
  advance()
  remove(place, line, id)
  commit()
  return { by == "player" and 1 + move_player(board, id) or 1, row, rank }
end

function writes.remove_range(first, last)
  first, last = math.max(first + 0, 1), math.min(last + 0, board.count())
  if first <= last then
    advance()
  end
  for _ = first, last do
    remove(split(call("ZRANGE", key, first + 1, first + 1)[1]))
    commit()
  end
  return math.max(last - first + 1, 0)
end

function writes.seal(state)
  if (state == "sealed") ~= (board.state == "sealed") then
    board.restate(state)
  end
  return 1
end

function writes.mark_index(mark)
  if board.index ~= " indexed" and board.index ~= " " .. mark then
    board.index = " " .. mark
    board.restate()
  end
  return 1
end

---Adds rows, each as its keys and then as rows_of.lua has it. Blanks stand for the next arrival.
local function put_rows(rows)
  for _, row in ipairs(rows) do
    local keys, rest = row:sub(1, board.width), row:sub(board.width + 17)
    local arrival = row:match("^%d+", board.width + 1) or advance()
    board.counter = math.max(board.counter + 0, arrival + 0)
    if rest:find("^\t") then
      add(keys .. arrival, rest:sub(2))
    else
      call("ZADD", key, 0, "X" .. rest:match("\t([^\t]*)") .. "\t" .. arrival .. rest)
    end
    commit()
  end
  board.restate()
  return 1
end

local words = require "hiscore.private.redis.scripts.words"

function writes.copy_rows(rows)
  return put_rows(words.split(rows))
end

---Replaces all the rows of some ids, if they are still those seen. Returns 1, or else 0.
function writes.exchange(seen, rows, ...)
  local rows_of = require "hiscore.private.redis.scripts.rows_of"
  local found, members = {}, {}
  for _, id in ipairs { ... } do
    found[#found + 1] = words.join((rows_of(board, id, members)))
  end
  if table.concat(found) ~= seen then
    return 0
  end
  board.restate()
  for _, member in ipairs(members) do
    if member:find("^X") then
      call("ZREM", key, member)
    else
      remove(split(member))
      commit()
    end
  end
  return put_rows(words.split(rows))
end

---Takes tokens and their times, by turns.
function writes.copy_tokens(...)
  local tokens, batch = require "hiscore.private.redis.scripts.tokens", { ... }
  for i = 1, #batch, 2 do
    tokens.add(batch[i], batch[i + 1])
  end
  return 1
end

function writes.forget_tokens(before, most)
  local tokens = require "hiscore.private.redis.scripts.tokens"
  return tokens.forget(before + 0, most)
end

function writes.end_copy(state)
  board.restate(state)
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
    call("ZREMRANGEBYLEX", key, "[X", "(Y")
  end
  return 1
end

return board.answer(writes, true)
