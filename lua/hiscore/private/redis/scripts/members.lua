-- Changes to a board's members, which keep its indexes in step. board.lua has the format.
--
-- A command costs far more than a member, so changes wait for `commit`. An error undoes nothing, so
-- a script's first write must be a ZADD, which a full or read-only server refuses. So `remove` must
-- follow `advance`.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local board = require "hiscore.private.redis.scripts.board"

local key, call = KEYS[1], redis.call
local width, is_dense, is_named = board.width, board.ties == "dense", board.ids ~= ""
-- Gives the sources that have a line's row: the board, and the row's groups.
local sources_of = board.scope ~= ""
  and require "hiscore.private.redis.scripts.sources"(board.scope)
local BOARD_ALONE = { "" }
-- What waits: the arguments of a ZADD and of a ZREM, and the S members that may have lost their
-- last row, each behind the start of its R members.
local added, removed, doubtful = {}, {}, {}

---Adds first, so a member that is to go and come back needs a commit in between.
function board.commit()
  if added[1] then
    call("ZADD", key, unpack(added))
  end
  if removed[1] then
    call("ZREM", key, unpack(removed))
  end
  for i = 1, #doubtful, 2 do
    if not board.first_member(doubtful[i]) then
      call("ZREM", key, doubtful[i + 1])
    end
  end
  added, removed, doubtful = {}, {}, {}
end

local function put(member)
  local count = #added
  added[count + 1], added[count + 2] = "0", member
end

local function replace_member(old, new)
  if old ~= new then
    put(new)
    removed[#removed + 1] = old
  end
  return new
end

---Counts a write, which leaves the board in format 3, and returns a new arrival number.
function board.advance()
  if board.state == "" then
    board.state, board.options = "open", replace_member(board.options, board.callers_options)
  end
  board.counter = board.counter + 1
  local counter = ("%.0f"):format(board.counter)
  local start = "A3 " .. board.generation .. " " .. board.capacity .. " " .. counter
  board.meta = replace_member(board.meta, start .. " " .. board.state .. board.index)
  return ("0000000000000000"):sub(#counter + 1) .. counter
end

---Stores the caller's options, and any new state.
function board.restate(state)
  board.state, board.options =
    state or board.state, replace_member(board.options, board.callers_options)
  board.advance()
  board.commit()
end

function board.add(place, line)
  local sources = sources_of and sources_of(line) or BOARD_ALONE
  local id = line:match("^[^\t]*")
  for i = 1, #sources do
    local source = sources[i]
    put(source .. "R" .. place .. (source == "" and line or ""))
    if is_named then
      put(source .. "T" .. id .. "\t" .. place)
    end
    if is_dense then
      put(source .. "S" .. place:sub(1, width))
    end
  end
end

function board.remove(place, line, id)
  local sources = sources_of and sources_of(line) or BOARD_ALONE
  for i = 1, #sources do
    local source = sources[i]
    removed[#removed + 1] = source .. "R" .. place .. (source == "" and line or "")
    if is_named then
      removed[#removed + 1] = source .. "T" .. id .. "\t" .. place
    end
    if is_dense then
      doubtful[#doubtful + 1] = source .. "R" .. place:sub(1, width)
      doubtful[#doubtful + 1] = source .. "S" .. place:sub(1, width)
    end
  end
end

---Commits a row's new keys and line, and returns its place. One whose keys stay keeps its place.
function board.replace(old_place, old_line, id, keys, line)
  if line == old_line then
    return old_place
  end
  local place = keys .. board.advance()
  board.remove(old_place, old_line, id)
  if old_place:sub(1, width) == keys then
    place = old_place
    board.commit()
  end
  board.add(place, line)
  board.commit()
  return place
end

function board.row_at(position)
  local exists = position >= 1 and position <= board.count()
  return exists and call("ZRANGE", key, position + 1, position + 1)[1]
end

return board
