-- The server's half of the reads of rows and ranks. board.lua has the format, and what ARGV starts
-- with.
local key, call = KEYS[1], redis.call

-- The commonest read, a rank, has a short way with ARGV of its own: the start of the A member and
-- the B member, as format 1 has them; the start of the player's T members; `ties`; and a group's
-- source, if any. It returns the rank, 0 for no such player, or -1 if the key is not as expected.
if #ARGV <= 5 then
  local head, player, ties, source = call("ZRANGE", key, "0", "1"), ARGV[3], ARGV[4], ARGV[5]
  local start = head[2] and head[1]:sub(1, #ARGV[1])
  if
    not (start == ARGV[1] and head[2] == ARGV[2])
    and not (start == "A2" .. ARGV[1]:sub(3) and head[2] == "C" .. ARGV[2]:sub(2))
  then
    return -1
  end
  local entry = call("ZRANGEBYLEX", key, "[" .. player, "(" .. player .. "~", "LIMIT", "0", "1")[1]
  local place = entry and entry:sub(#player + 1, ties == "ordinal" and -1 or -17)
  if not place then
    return 0
  elseif not source and ties ~= "dense" then
    return call("ZLEXCOUNT", key, "-", "(R" .. place) - 1
  end
  start = (source or "") .. (ties == "dense" and "S" or "R")
  return call("ZLEXCOUNT", key, "[" .. start, "(" .. start .. place) + 1
end

local board = require "hiscore.private.redis.scripts.board"
local before, source = board.before, ARGV[6]
board.source = source
-- The most rows in a reply.
local PAGE = 1000

---The rows at some positions, which a group must have.
local function rows_at(first, last)
  local skipped = source == "" and 1 or call("ZLEXCOUNT", key, "-", "(" .. source .. "R") - 1
  -- The server would spell a number as a float, which is slow.
  local rows = call("ZRANGE", key, ("%d"):format(skipped + first), ("%d"):format(skipped + last))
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
  local rank = ARGV[3] == "ordinal" and first or board.rank((board.split(rows[1])), first)
  return { rows, first, rank, last, total }
end

-- The commonest of these reads is spared the making of the other functions.
if ARGV[7] == "window" then
  return board.answer(reads)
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
