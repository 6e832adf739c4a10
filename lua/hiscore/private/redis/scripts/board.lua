-- What the scripts share, and the format of a board's key. This is a stored format.
--
-- A board is one sorted set, so it moves between a cluster's nodes in one piece. Every score is 0,
-- which orders the members by their bytes. The first byte says what a member is.
--
--   A  "A3 GENERATION CAPACITY COUNTER STATE": the format, a stamp of this board's creation, the
--      capacity (0 for none), and a number that grows with every write and gives out arrival
--      numbers. The state is "open", "sealed", or "copying" while `store:copy` fills the board.
--      " indexed" follows if index.lua lists its ids, or " indexing" until it has them all.
--   C  The options, as stored_options.lua writes them.
--   R  KEYS ARRIVAL LINE: a row. KEYS has 16 hex digits a key, smaller for better, and ARRIVAL 16
--      decimal digits; together they are its place. LINE is a stored line whose first field is the
--      id.
--   S  KEYS: each that some row has, on a board with dense ranks.
--   T  ID, a tab and a place: a player's rows, best first.
--   U  A group's SOURCE, and then an R, S or T member for that group's rows; the R has no LINE.
--      SOURCE is the number of the column's field in two digits, the field as LINE has it, and a
--      tab. An empty field stands for the column's default, if it has one.
--   V  A token.
--   W  When a token was spent, in 12 digits of Unix seconds, and the token.
--   X  ID, a tab, ARRIVAL, "+", a mark, a tab and LINE: a row that is set aside.
--
-- Format 2 has "A2", no index and no X. Format 1 has "A1", no state, B in place of C, and nothing
-- after T. Both are read as they are. A board's first write replaces its first two members, which
-- migrates it, and makes any build that knows only those formats refuse the board.
--
-- The scripts never order strings with Lua's `<`, which follows the server's locale. Their numbers
-- are doubles, so only total.lua does arithmetic on scores, and only where that is exact.
--
-- A script makes all its functions anew for each call, so the common calls have scripts apart from
-- the rare ones.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local key, call = KEYS[1], redis.call
-- What ARGV starts with, as layout.lua makes it. The call's own arguments follow.
local generation, digits, ties, ids, options, scope, call_name = unpack(ARGV, 1, 7)
local width, head = tonumber(digits), call("ZRANGE", key, "0", "1")
local DAMAGED = "a damaged row"

local board = {
  meta = head[1] or "",
  options = head[2] or "",
  -- What the members of the rows in question start with: "" for the whole board.
  source = "",
  -- A read's source, or a write's groups.
  scope = scope,
  -- Of KEYS.
  width = width,
  ties = ties,
  -- "" if rows have none, "enlisted" if the caller has put them in the index, or else "named".
  ids = ids,
  callers_options = options,
  call_name = call_name,
}
board.generation, board.capacity, board.counter, board.state, board.index =
  board.meta:match("^A[123] (%S+) (%d+) (%d+) ?(%l*)( ?%l*)$")

---How many rows come before a place, or before the start of one.
function board.before(place)
  local source = board.source
  return source == "" and call("ZLEXCOUNT", key, "-", "(R" .. place) - 2
    or call("ZLEXCOUNT", key, "[" .. source .. "R", "(" .. source .. "R" .. place)
end

function board.count()
  return board.before("~")
end

function board.first_member(prefix)
  return call("ZRANGEBYLEX", key, "[" .. prefix, "(" .. prefix .. "\255", "LIMIT", "0", "1")[1]
end

function board.best_place(id)
  local entry = board.first_member(board.source .. "T" .. id .. "\t")
  return entry and entry:sub(#board.source + #id + 3)
end

---@return string place, string line, string id
function board.split(row)
  return row:sub(2, width + 17), row:sub(width + 18), row:match("^[^\t]*", width + 18)
end

---@param id? string whose row it must be
function board.row_of(id, place)
  local row = board.first_member("R" .. place)
  local is_sound = row
    and #place == width + 16
    and (not id or row:match("^[^\t]*", width + 18) == id)
  return is_sound and row or error(DAMAGED, 0)
end

function board.best_row(id)
  local place = board.best_place(id)
  return place and board.row_of(id, place)
end

---@param position? integer of that place, which saves counting
function board.rank(place, position)
  if ties == "dense" then
    local start = board.source .. "S"
    return call("ZLEXCOUNT", key, "[" .. start, "(" .. start .. place:sub(1, width)) + 1
  elseif ties == "competition" then
    return board.before(place:sub(1, width)) + 1
  end
  return position or board.before(place) + 1
end

---The last position of a board that is full.
function board.full_count()
  local total = board.capacity ~= "0" and board.count()
  return total and total >= tonumber(board.capacity) and total
end

---Runs the call that ARGV names. A reply is the A member, then that name and the results; or a word
---for why the call was not made. A call may raise the word "sealed".
function board.answer(calls, is_write)
  if board.generation ~= generation then
    return { board.meta, "gone" }
  elseif board.options:byte() ~= (board.state == "" and 66 or 67) then
    return { board.meta, "damaged" }
  elseif board.options ~= options and board.options:sub(2) ~= options:sub(2) then
    return { board.meta, "other options", board.options:sub(2) }
  elseif is_write and board.index ~= "" and ids ~= "enlisted" then
    return { board.meta, "indexed" }
  end
  -- Unlike the server's pcall, xpcall leaves a command's error as it is.
  local is_done, results = xpcall(function()
    return calls[call_name](unpack(ARGV, 8))
  end, function(problem)
    return problem
  end)
  if is_done then
    return { board.meta, call_name, results }
  elseif results == DAMAGED then
    return { board.meta, board.meta == head[1] and "damaged" or "half done" }
  end
  return results == "sealed" and { board.meta, results } or error(results, 0)
end

return board
