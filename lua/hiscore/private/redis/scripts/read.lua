-- The server's half of the reads of rows and ranks. board.lua has the format, and what ARGV starts
-- with.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local key, call = KEYS[1], redis.call

-- The commonest read, a rank, has a short way with ARGV of its own, in which `player` is the start
-- of the player's T members, and `source` is a group's, if any. It returns the rank, 0 for no such
-- player, or -1 if the key is not as expected.
if #ARGV <= 5 then
  local generation, options, player, ties, source = unpack(ARGV)
  local head = call("ZRANGE", key, "0", "1")
  local is_same = head[2] == options or head[2] == "B" .. options:sub(2)
  if not is_same or head[1]:match("^A[123] (%S+) ") ~= generation then
    return -1
  end
  local entry = call("ZRANGEBYLEX", key, "[" .. player, "(" .. player .. "~", "LIMIT", "0", "1")[1]
  local place = entry and entry:sub(#player + 1, ties == "ordinal" and -1 or -17)
  if not place then
    return 0
  elseif not source and ties ~= "dense" then
    return call("ZLEXCOUNT", key, "-", "(R" .. place) - 1
  end
  local start = (source or "") .. (ties == "dense" and "S" or "R")
  return call("ZLEXCOUNT", key, "[" .. start, "(" .. start .. place) + 1
end

local board = require "hiscore.private.redis.scripts.board"
local before, source = board.before, board.scope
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

-- Each kind of selection gives its first and last position, on a board with `total` rows.
local function by_positions(_, first, last)
  return math.max(first + 0, 1), last + 0
end

local function by_keys(_, best, worst, first, last)
  local skipped = before(best)
  return skipped + math.max(first + 0, 1), math.min(skipped + last, before(worst .. "~"))
end

---For a later page.
local function after_place(_, place, count, worst)
  local first = before(place .. "\255") + 1
  return first, math.min(first + count - 1, before(worst .. "~"))
end

local function around_player(total, id, above, below)
  local row = board.best_row(id)
  if not row then
    return 1, 0
  end
  local first = math.max(math.min(before((board.split(row))) + 1 - above, total - above - below), 1)
  return first, first + above + below
end

---The first and last position of a request's selection, and the number of rows on the board.
local function select_rows(by, ...)
  local total = board.count()
  local selection = by == "positions" and by_positions
    or by == "keys" and by_keys
    or by == "after" and after_place
    or around_player
  local first, last = selection(total, ...)
  return first, math.min(last, total), total
end

local reads = {}

---Some rows, the position and rank of the first, the last position wanted, and the board's count.
function reads.window(...)
  local first, last, total = select_rows(...)
  if first > last then
    return { {}, 1, 0, 0, total }
  end
  local rows = rows_at(first, math.min(last, first + PAGE - 1))
  local rank = board.ties == "ordinal" and first or board.rank((board.split(rows[1])), first)
  return { rows, first, rank, last, total }
end

-- The commonest of these reads is spared the making of the other functions.
if board.call_name == "window" then
  return board.answer(reads)
end

---As `window`, for a position. A whole board is spared the count.
function reads.at(position)
  position = position + 0
  local may_exist = position >= 1 and (source == "" or position <= board.count())
  local row = may_exist and rows_at(position, position)[1]
  if not row or row:find("^[S-X]") then
    return { {}, 1, 0 }
  end
  return { { row }, position, board.rank((board.split(row)), position) }
end

---A player's best row, in a list.
function reads.best(id)
  return { board.best_row(id) }
end

function reads.count(...)
  local first, last = select_rows(...)
  return math.max(last - first + 1, 0)
end

---How many rows are worse than a player's, and how many there are.
function reads.worse(id)
  local place, total = board.best_place(id), board.count()
  return place and { total - before(place:sub(1, -17) .. "~"), total } or {}
end

---The row, position and rank of each player who has one.
function reads.players(...)
  local found = {}
  for _, id in ipairs { ... } do
    local row = board.best_row(id)
    if row then
      local position = before((board.split(row))) + 1
      found[#found + 1] = { row, position, board.rank((board.split(row)), position) }
    end
  end
  return found
end

---Some rows, the cursor of the next page or "", and the board's count. Pages go by id, since a row
---whose score changes could cross a cursor that went by place.
function reads.all(cursor, keep)
  local total, is_unique, rows = board.count(), keep ~= "", {}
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
