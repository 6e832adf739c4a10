-- Changes to a board's members, which keep its indexes in step. board.lua has the format.
--
-- An error undoes nothing, so a script's first write must be a ZADD, which a full or read-only
-- server refuses. Every function here but `remove` starts with one.
local board = require "hiscore.stores.redis.scripts.board"
local fields_of = require "hiscore.stores.redis.scripts.fields"

local key, call = KEYS[1], redis.call
local width, is_dense, is_named = tonumber(ARGV[2]), ARGV[3] == "dense", ARGV[4] ~= ""
-- For each group column, the number of its field and its default.
board.groups = ARGV[6] ~= "" and fields_of(ARGV[6]) or {}

---The sources that have a row: the board, and the row's groups.
local function sources_of(line)
  local sources, fields = { "" }, board.groups[1] and fields_of(line)
  for i = 1, #board.groups, 2 do
    local value = fields[tonumber(board.groups[i])] or ""
    value = value == "" and board.groups[i + 1] or value
    sources[#sources + 1] = value ~= "" and "U" .. board.groups[i] .. value .. "\t" or nil
  end
  return sources
end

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
  board.options = swap(board.options, (state == "" and "B" or "C") .. ARGV[5])
end

function board.add(place, line)
  local player = is_named and "T" .. line:match("^[^\t]*") .. "\t" .. place
  for _, source in ipairs(sources_of(line)) do
    local row = source .. "R" .. place .. (source == "" and line or "")
    call("ZADD", key, "0", row, "0", player and source .. player or row)
    if is_dense then
      call("ZADD", key, "0", source .. "S" .. place:sub(1, width))
    end
  end
end

function board.remove(row)
  local place, line, id = board.split(row)
  for _, source in ipairs(sources_of(line)) do
    local entry = source == "" and row or source .. "R" .. place
    call("ZREM", key, entry, is_named and source .. "T" .. id .. "\t" .. place or entry)
    if is_dense and not board.first_member(source .. "R" .. place:sub(1, width)) then
      call("ZREM", key, source .. "S" .. place:sub(1, width))
    end
  end
end

function board.add_token(token, time)
  call("ZADD", key, "0", "V" .. token, "0", ("W%012.0f"):format(time) .. token)
end

return board
