-- Changes to a board's members, which keep its indexes in step. board.lua has the format.
--
-- An error undoes nothing, so a script's first write must be a ZADD, which a full or read-only
-- server refuses. So `remove` must follow `advance`.
local board = require "hiscore.stores.redis.scripts.board"

local key, call = KEYS[1], redis.call
local width, is_dense, is_named = tonumber(ARGV[2]), ARGV[3] == "dense", ARGV[4] ~= ""
-- Gives the sources that have a line's row: the board, and the row's groups.
local sources_of = ARGV[6] ~= "" and require "hiscore.stores.redis.scripts.sources"
local BOARD_ALONE = { "" }

local function swap(old, new)
  if old ~= new then
    call("ZADD", key, "0", new)
    call("ZREM", key, old)
  end
  return new
end

---Counts a write, and returns a new arrival number.
function board.advance()
  board.counter = board.counter + 1
  local shape = board.state == "" and "A1 %s %s %.0f" or "A2 %s %s %.0f " .. board.state
  board.meta = swap(board.meta, shape:format(board.generation, board.capacity, board.counter))
  return ("%016.0f"):format(board.counter)
end

---Stores the options that ARGV has, and a state: "" for format 1.
function board.restate(state)
  board.state = state
  board.advance()
  board.options = swap(board.options, (state == "" and "B" or "C") .. ARGV[5]:sub(2))
end

function board.add(place, line)
  local player = is_named and "T" .. line:match("^[^\t]*") .. "\t" .. place
  local sources = sources_of and sources_of(line) or BOARD_ALONE
  for i = 1, #sources do
    local source = sources[i]
    local row = source .. "R" .. place .. (source == "" and line or "")
    if player then
      call("ZADD", key, "0", row, "0", source .. player)
    else
      call("ZADD", key, "0", row)
    end
    if is_dense then
      call("ZADD", key, "0", source .. "S" .. place:sub(1, width))
    end
  end
end

function board.remove(row)
  local place, line, id = board.split(row)
  local sources = sources_of and sources_of(line) or BOARD_ALONE
  for i = 1, #sources do
    local source = sources[i]
    local entry = source == "" and row or source .. "R" .. place
    call("ZREM", key, entry, is_named and source .. "T" .. id .. "\t" .. place or entry)
    if is_dense and not board.first_member(source .. "R" .. place:sub(1, width)) then
      call("ZREM", key, source .. "S" .. place:sub(1, width))
    end
  end
end

---Returns the row's new place. One whose keys stay keeps its place.
function board.replace(row, keys, line)
  local place, old_line = board.split(row)
  if line ~= old_line then
    local arrival = board.advance()
    place = place:sub(1, width) == keys and place or keys .. arrival
    board.remove(row)
    board.add(place, line)
  end
  return place
end

function board.row_at(position)
  local exists = position >= 1 and position <= board.count()
  return exists and call("ZRANGE", key, position + 1, position + 1)[1]
end

return board
