-- The server's half of every read. board.lua has the format, and what ARGV starts with.
local key, call = KEYS[1], redis.call

-- The commonest read, a rank, has a short way with five ARGV of its own: the generation, the
-- options, the source, the player's id, and `ties`. It returns the rank, 0 for no such player, or
-- -1 if the key is not as expected.
if #ARGV == 5 then
  local head, source, ties = call("ZRANGE", key, "0", "1"), ARGV[3], ARGV[5]
  if not head[2] or head[1]:match("^A[12] (%S+)") ~= ARGV[1] or head[2]:sub(2) ~= ARGV[2] then
    return -1
  end
  local player = source .. "T" .. ARGV[4] .. "\t"
  local entry = call("ZRANGEBYLEX", key, "[" .. player, "(" .. player .. "~", "LIMIT", "0", "1")[1]
  local place = entry and entry:sub(#player + 1, ties == "ordinal" and -1 or -17)
  local start = source .. (ties == "dense" and "S" or "R")
  return place and call("ZLEXCOUNT", key, "[" .. start, "(" .. start .. place) + 1 or 0
end

local board = require "hiscore.stores.redis.scripts.board"
local before, source = board.before, ARGV[6]
board.source = source
-- The most rows in a reply.
local PAGE = 1000

---The rows at some positions, which a group must have.
local function rows_at(first, last)
  local skipped = source == "" and 1 or call("ZLEXCOUNT", key, "-", "(" .. source .. "R") - 1
  local rows = call("ZRANGE", key, skipped + first, skipped + last)
  for i = 1, source == "" and 0 or #rows do
    rows[i] = board.row_of(nil, rows[i]:sub(#source + 2))
  end
  return rows
end

---The first and last position of a request's selection, and the number of rows on the board. A
---later page goes on "after" a place, for some rows, up to a key.
local function select_rows()
  local by, total = ARGV[8], board.count()
  local first, last = 1, 0
  if by == "positions" then
    first, last = math.max(ARGV[9] + 0, 1), ARGV[10] + 0
  elseif by == "keys" then
    local skipped = before(ARGV[9])
    first = skipped + math.max(ARGV[11] + 0, 1)
    last = math.min(skipped + ARGV[12], before(ARGV[10] .. "~"))
  elseif by == "after" then
    first = before(ARGV[9] .. "\255") + 1
    last = math.min(first + ARGV[10] - 1, before(ARGV[11] .. "~"))
  else
    local row, above, below = board.best_row(ARGV[9]), ARGV[10], ARGV[11]
    if row then
      first = math.max(math.min(before((board.split(row))) + 1 - above, total - above - below), 1)
      last = first + above + below
    end
  end
  return first, math.min(last, total), total
end

local reads = {}

---Some rows, the position and rank of the first, the last position wanted, and the board's count.
function reads.window()
  local first, last, total = select_rows()
  if first > last then
    return { {}, 1, 0, 0, total }
  end
  local rows = rows_at(first, math.min(last, first + PAGE - 1))
  return { rows, first, board.rank((board.split(rows[1])), first), last, total }
end

---As `window`, for a position. A whole board is spared the count.
function reads.at()
  local position = ARGV[8] + 0
  local may_exist = position >= 1 and (source == "" or position <= board.count())
  local row = may_exist and rows_at(position, position)[1]
  if not row or row:find("^[S-W]") then
    return { {}, 1, 0 }
  end
  return { { row }, position, board.rank((board.split(row)), position) }
end

---A player's best row, in a list.
function reads.best()
  return { board.best_row(ARGV[8]) }
end

function reads.count()
  local first, last = select_rows()
  return math.max(last - first + 1, 0)
end

---How many rows are worse than a player's, and how many there are.
function reads.worse()
  local place, total = board.best_place(ARGV[8]), board.count()
  return place and { total - before(place:sub(1, -17) .. "~"), total } or {}
end

---Whether the whole board has no room for a newcomer with those keys.
local function misses(keys)
  board.source = ""
  local total = board.full_count()
  local is_too_low = total and before(keys .. "~") >= total
  board.source = source
  return is_too_low
end

---The rank of a newcomer with those keys, or 0.
function reads.qualifies()
  return misses(ARGV[8]) and 0 or board.rank(ARGV[8] .. "~")
end

---What the write `submit` would return for the same arguments.
function reads.preview()
  board.check_unsealed()
  local seen, keys, line = ARGV[9], ARGV[10], ARGV[11]
  local known = ARGV[8] ~= "" and board.best_row(line:match("^[^\t]*"))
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
    local is_held = ARGV[3] == "dense" and before(old_keys .. "~") - before(old_keys) > 1
    rank, position = is_held and rank or rank - 1, position - 1
  end
  return { line == current and "unchanged" or "updated", rank, previous, position }
end

function reads.state()
  return board.state
end

function reads.duplicate()
  return board.duplicate(ARGV[8], ARGV[9]) or {}
end

---Some W members, from behind the one given.
function reads.tokens()
  return call("ZRANGEBYLEX", key, "(" .. ARGV[8], "(X", "LIMIT", 0, PAGE)
end

---For a column, whose sources all start alike: some values from behind the one given, each with
---its count.
function reads.groups()
  local fields_of = require "hiscore.stores.redis.scripts.fields"
  local start, value, found = ARGV[8], ARGV[9], {}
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

---The row, position and rank of each player who has one.
function reads.players()
  local found = {}
  for i = 8, #ARGV do
    local row = board.best_row(ARGV[i])
    if row then
      local position = before((board.split(row))) + 1
      found[#found + 1] = { row, position, board.rank((board.split(row)), position) }
    end
  end
  return found
end

---Each player's line, or "".
function reads.lines()
  local lines = {}
  for i = 8, #ARGV do
    lines[i - 7] = select(2, board.split(board.best_row(ARGV[i]) or ""))
  end
  return lines
end

---Some rows, the cursor of the next page or "", and the board's count. Pages go by id, since a row
---whose score changes could cross a cursor that went by place.
function reads.all()
  local total, cursor, is_unique, rows = board.count(), ARGV[8], ARGV[9] ~= "", {}
  if cursor == "" and total <= PAGE then
    return { total > 0 and rows_at(1, total) or {}, "", total }
  end
  local from, to = "(" .. source .. "T" .. cursor, "(" .. source .. "U"
  local entries = call("ZRANGEBYLEX", key, from, to, "LIMIT", 0, PAGE)
  for i, entry in ipairs(entries) do
    local id, place = entry:match("^([^\t]*)\t?(.*)", #source + 2)
    rows[i], cursor = board.row_of(id, place), id .. "\t" .. (is_unique and "~" or place)
  end
  return { rows, #entries == PAGE and cursor or "", total }
end

return board.answer(reads)
