-- What the scripts that read and write share, and the format of a board's key. This is a stored
-- format.
--
-- A board is one sorted set, so it moves between a cluster's nodes in one piece. Every score is 0,
-- which orders the members by their bytes. The first byte says what a member is:
--
--   A  "A1 GENERATION CAPACITY COUNTER": the format, a stamp of this board's creation, the capacity
--      (0 for none), and a number that grows with every write and gives out arrival numbers.
--   B  The options, as stored_options.lua writes them.
--   R  KEYS ARRIVAL LINE: a row. KEYS has 16 hex digits a key, smaller for better, and ARRIVAL 16
--      decimal digits; together they are its place. LINE is a stored line whose first field is the
--      id.
--   S  KEYS: each that some row has, on a board with dense ranks.
--   T  ID, a tab and a place: a player's rows, best first.
--
-- The scripts leave all ordering to the set, since Lua's `<` follows the server's locale, and do no
-- arithmetic on scores, since its numbers are doubles.
--
-- ARGV starts with the generation, the width of KEYS, `ties`, "named" or "", and the B member that
-- the handle knows. The name of the call follows, and then its own arguments.
local key, call = KEYS[1], redis.call
local width, ties = tonumber(ARGV[2]), ARGV[3]
local head = call("ZRANGE", key, "0", "1")
local DAMAGED = "a damaged row"

local board = { meta = head[1] or "", options = head[2] or "" }
board.generation, board.capacity, board.counter = board.meta:match("^A1 (%S+) (%d+) (%d+)$")

---How many rows come before a place, or before the start of one.
function board.before(place)
  return call("ZLEXCOUNT", key, "-", "(R" .. place) - 2
end

function board.count()
  return board.before("~")
end

function board.first_member(prefix)
  return call("ZRANGEBYLEX", key, "[" .. prefix, "(" .. prefix .. "\255", "LIMIT", "0", "1")[1]
end

function board.best_place(id)
  local entry = board.first_member("T" .. id .. "\t")
  return entry and entry:sub(#id + 3)
end

---@return string place, string line, string id
function board.split(row)
  return row:sub(2, width + 17), row:sub(width + 18), row:match("^[^\t]*", width + 18)
end

function board.row_of(id, place)
  local row = board.first_member("R" .. place)
  local found_place, _, found_id = board.split(row or "")
  return found_place == place and found_id == id and row or error(DAMAGED, 0)
end

function board.best_row(id)
  local place = board.best_place(id)
  return place and board.row_of(id, place)
end

---@param position? integer of that place, which saves counting
function board.rank(place, position)
  if ties == "dense" then
    return call("ZLEXCOUNT", key, "[S", "(S" .. place:sub(1, width)) + 1
  elseif ties == "competition" then
    return board.before(place:sub(1, width)) + 1
  end
  return position or board.before(place) + 1
end

---Runs the call that ARGV names. A reply is the A member, then that name and the results; or a word
---for why the call was not made.
function board.answer(calls)
  if board.generation ~= ARGV[1] then
    return { board.meta, "gone" }
  elseif board.options:byte() ~= 66 then
    return { board.meta, "damaged" }
  elseif board.options ~= ARGV[5] then
    local suits = require "hiscore.stores.redis.scripts.suits"
    if not suits(board.options, ARGV[5]) then
      return { board.meta, "other options" }
    end
  end
  -- Unlike the server's pcall, xpcall leaves a command's error as it is.
  local is_done, results = xpcall(calls[ARGV[6]], function(problem)
    return problem
  end)
  if is_done then
    return { board.meta, ARGV[6], results }
  end
  return results == DAMAGED and { board.meta, board.meta == head[1] and "damaged" or "half done" }
    or error(results, 0)
end

return board
