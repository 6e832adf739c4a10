-- The server's half of every read. board.lua has the format, and what ARGV starts with.
local key, call = KEYS[1], redis.call

-- The commonest read, a rank, has a short way with four ARGV of its own: the start of the A member,
-- the B member, the start of the player's T members, and `ties`. It returns the rank, 0 for no such
-- player, or -1 if the key is not as expected.
if #ARGV == 4 then
  local head, player, ties = call("ZRANGE", key, "0", "1"), ARGV[3], ARGV[4]
  if not head[2] or head[1]:sub(1, #ARGV[1]) ~= ARGV[1] then
    return -1
  elseif head[2] ~= ARGV[2] then
    local suits = require "hiscore.stores.redis.scripts.suits"
    if not suits(head[2], ARGV[2]) then
      return -1
    end
  end
  local entry = call("ZRANGEBYLEX", key, "[" .. player, "(" .. player .. "~", "LIMIT", "0", "1")[1]
  local place = entry and entry:sub(#player + 1, ties == "ordinal" and -1 or -17)
  return not place and 0
    or ties == "dense" and call("ZLEXCOUNT", key, "[S", "(S" .. place) + 1
    or call("ZLEXCOUNT", key, "-", "(R" .. place) - 1
end

local board = require "hiscore.stores.redis.scripts.board"
local before = board.before
-- The most rows in a reply.
local PAGE = 1000

---The first and last position of a request's selection, and the number of rows on the board. A
---later page goes on "after" a place, for some rows, up to a key.
local function select_rows()
  local by, total = ARGV[7], board.count()
  local first, last = 1, 0
  if by == "positions" then
    first, last = math.max(ARGV[8] + 0, 1), ARGV[9] + 0
  elseif by == "keys" then
    first, last = before(ARGV[8]) + 1, before(ARGV[9] .. "~")
  elseif by == "after" then
    first = before(ARGV[8] .. "\255") + 1
    last = math.min(first + ARGV[9] - 1, before(ARGV[10] .. "~"))
  else
    local row, above, below = board.best_row(ARGV[8]), ARGV[9], ARGV[10]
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
  local rows = call("ZRANGE", key, first + 1, math.min(last, first + PAGE - 1) + 1)
  return { rows, first, board.rank((board.split(rows[1])), first), last, total }
end

---As `window`, for a position. It spares the count, since only S and T members follow the rows.
function reads.at()
  local position = ARGV[7] + 0
  local index = ("%.0f"):format(position + 1)
  local row = position >= 1 and call("ZRANGE", key, index, index)[1]
  if not row or row:find("^[ST]") then
    return { {}, 1, 0 }
  end
  return { { row }, position, board.rank((board.split(row)), position) }
end

---A player's best row, in a list.
function reads.best()
  return { board.best_row(ARGV[7]) }
end

function reads.count()
  local first, last = select_rows()
  return math.max(last - first + 1, 0)
end

---How many rows are worse than a player's, and how many there are.
function reads.worse()
  local place, total = board.best_place(ARGV[7]), board.count()
  return place and { total - before(place:sub(1, -17) .. "~"), total } or {}
end

---The rank of a newcomer with those keys, or 0.
function reads.qualifies()
  local place, most = ARGV[7] .. "~", tonumber(board.capacity)
  local total = most > 0 and board.count()
  return total and total >= most and before(place) >= total and 0 or board.rank(place)
end

---The row, position and rank of each player who has one.
function reads.players()
  local found = {}
  for i = 7, #ARGV do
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
  for i = 7, #ARGV do
    lines[i - 6] = select(2, board.split(board.best_row(ARGV[i]) or ""))
  end
  return lines
end

---Some rows, the cursor of the next page or "", and the board's count. Pages go by id, since a row
---whose score changes could cross a cursor that went by place.
function reads.all()
  local total, cursor, is_unique, rows = board.count(), ARGV[7], ARGV[8] ~= "", {}
  if cursor == "" and total <= PAGE then
    return { call("ZRANGE", key, 2, total + 1), "", total }
  end
  local entries = call("ZRANGEBYLEX", key, "(T" .. cursor, "(U", "LIMIT", 0, PAGE)
  for i, entry in ipairs(entries) do
    local id, place = entry:match("^T([^\t]*)\t?(.*)")
    rows[i], cursor = board.row_of(id, place), id .. "\t" .. (is_unique and "~" or place)
  end
  return { rows, #entries == PAGE and cursor or "", total }
end

return board.answer(reads)
