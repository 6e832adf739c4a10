-- The server's half of the rarer reads: those that prepare a write, and of tokens, groups and ids.
-- board.lua has the format, and what ARGV starts with.
local board = require "hiscore.private.redis.scripts.board"

local key, call = KEYS[1], redis.call
local before, source = board.before, board.scope
board.source = source
-- The most tokens, groups or members in a reply.
local PAGE = 1000

local reads = {}

---Whether the whole board has no room for a newcomer with those keys.
local function misses(keys)
  board.source = ""
  local total = board.full_count()
  local is_too_low = total and before(keys .. "~") >= total
  board.source = source
  return is_too_low
end

---The rank of a newcomer with those keys, or 0.
function reads.qualifies(keys)
  return misses(keys) and 0 or board.rank(keys .. "~")
end

---What the write `submit` would return for the same arguments.
function reads.preview(keep, _, seen, keys, line)
  if board.state == "sealed" then
    error("sealed", 0)
  end
  local known = keep ~= "" and board.best_row(line:match("^[^\t]*"))
  local old_place, current = board.split(known or "")
  if current ~= seen then
    return { "stale", current }
  end
  local rank, position = board.rank(keys .. "~"), before(keys .. "~") + 1
  if not known then
    return misses(keys) and { "missed" } or { "added", rank, 0, position }
  end
  local old_keys, previous = old_place:sub(1, -17), board.rank(old_place)
  if old_keys == keys then
    rank, position = previous, before(old_place) + 1
  elseif before(old_place) + 1 < position then
    -- The old row leaves from above, but a dense rank stays while another row holds it.
    local is_held = board.ties == "dense" and before(old_keys .. "~") - before(old_keys) > 1
    rank, position = is_held and rank or rank - 1, position - 1
  end
  return { line == current and "unchanged" or "updated", rank, previous, position }
end

function reads.state()
  return board.state
end

function reads.duplicate(token, id)
  local tokens = require "hiscore.private.redis.scripts.tokens"
  return tokens.duplicate(board, token, id) or {}
end

---Some members with the first letter of the one given, from behind it.
function reads.members(after)
  return call("ZRANGEBYLEX", key, "(" .. after, "(" .. after:sub(1, 1) .. "\255", "LIMIT", 0, PAGE)
end

---The R and X members of some ids, from behind a cursor, and the next cursor or "". All of one id's
---come together, so that a row which moves or is set aside meanwhile comes once.
function reads.by_id(after)
  local last = call("ZRANGEBYLEX", key, "(T" .. after, "(U", "LIMIT", PAGE - 1, 1)[1]
  local stop = last and last:match("^T([^\t]*)") .. "\t~" or "\255"
  local members = call("ZRANGEBYLEX", key, "(X" .. after, "(X" .. stop)
  for _, entry in ipairs(call("ZRANGEBYLEX", key, "(T" .. after, "(T" .. stop)) do
    members[#members + 1] = board.row_of(entry:match("^T([^\t]*)\t?(.*)"))
  end
  return { members, last and stop or "" }
end

function reads.count_aside()
  return call("ZLEXCOUNT", key, "[X", "(Y")
end

function reads.rows_of(id)
  local rows_of = require "hiscore.private.redis.scripts.rows_of"
  return (rows_of(board, id))
end

---For a column, whose sources all start alike: some values from behind the one given, each with
---its count.
function reads.groups(start, value)
  local fields_of = require "hiscore.private.redis.scripts.fields"
  local found = {}
  while #found < PAGE do
    local from = "(" .. start .. (value ~= "" and value .. "\t~" or "")
    local entry = call("ZRANGEBYLEX", key, from, "(" .. start .. "\255", "LIMIT", 0, 1)[1]
    if not entry then
      return { found, "" }
    end
    value = fields_of(entry:sub(#start + 1))[1]
    board.source = start .. value .. "\t"
    found[#found + 1] = value .. "\t" .. board.count()
  end
  return { found, value }
end

---Each player's line, or "".
function reads.lines(...)
  local lines = {}
  for i, id in ipairs { ... } do
    lines[i] = select(2, board.split(board.best_row(id) or ""))
  end
  return lines
end

return board.answer(reads)
