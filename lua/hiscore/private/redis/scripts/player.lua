-- Removes or renames all the rows of a player, a page at a time. board.lua has the format.
--
-- The server is blocked meanwhile, and most of what Lua adds to that is the making of strings.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local key, call, sub = KEYS[1], redis.call, string.sub
-- A page's members must fit into one call of `unpack`, also with four groups and dense ranks.
local PAGE = 200
-- Looking one row up costs as much as reading so many in a run.
local ROWS_A_LOOK_UP = 6

---The rows of the T members from one index of the key to another.
local function rows_of(board, id, from, to)
  local rows, place_at, count = {}, #id + 3, 0
  local line_at = board.width + 18
  local first = board.before(sub(call("ZRANGE", key, from, from)[1], place_at)) + 1
  local last = board.before(sub(call("ZRANGE", key, to, to)[1], place_at) .. "\255")
  if last - first < (to - from + 1) * ROWS_A_LOOK_UP then
    local run, start, id_end = call("ZRANGE", key, first + 1, last + 1), id .. "\t", line_at + #id
    for i = 1, #run do
      if sub(run[i], line_at, id_end) == start then
        count = count + 1
        rows[count] = run[i]
      end
    end
  end
  if count ~= to - from + 1 then
    rows = call("ZRANGE", key, from, to)
    for i = 1, #rows do
      rows[i] = board.row_of(id, sub(rows[i], place_at))
    end
  end
  return rows
end

---Adds the last row first, which shortens the server's search for each one's place. Every page
---reuses the two lists of arguments for ZADD, which have their scores already.
local function add_renamed(rows, line_at, id, new_id, new_rows, new_entries)
  local rest_at, place_end, player, count = line_at + #id, line_at - 1, "T" .. new_id .. "\t", 0
  for i = #rows, 1, -1 do
    local row = rows[i]
    local place = sub(row, 2, place_end)
    count = count + 2
    new_rows[count] = "R" .. place .. new_id .. sub(row, rest_at)
    new_entries[count] = player .. place
  end
  call("ZADD", key, unpack(new_rows, 1, count))
  call("ZADD", key, unpack(new_entries, 1, count))
end

local function move_row_by_row(board, rows, id, new_id)
  for i = 1, #rows do
    board.remove(board.split(rows[i]))
  end
  board.commit()
  for i = 1, new_id and #rows or 0 do
    local place, line = board.split(rows[i])
    board.add(place, new_id .. line:sub(#id + 1))
  end
  board.commit()
end

---Returns how many rows there were. Without `new_id` they go.
return function(board, id, new_id)
  local start, new_rows, new_entries = "T" .. id .. "\t", {}, {}
  -- With neither groups nor dense ranks, a row is only its R and T members.
  local is_plain = board.scope == "" and board.ties ~= "dense"
  local total = call("ZLEXCOUNT", key, "[" .. start, "(" .. start .. "\255")
  for i = 1, new_id and 2 * math.min(total, PAGE) or 0 do
    new_rows[i], new_entries[i] = "0", "0"
  end
  for left = total, 1, -PAGE do
    local from = call("ZLEXCOUNT", key, "-", "(" .. start)
    local to = from + math.min(left, PAGE) - 1
    local rows = rows_of(board, id, from, to)
    if is_plain then
      call("ZREMRANGEBYRANK", key, from, to)
      call("ZREM", key, unpack(rows))
      if new_id then
        add_renamed(rows, board.width + 18, id, new_id, new_rows, new_entries)
      end
    else
      move_row_by_row(board, rows, id, new_id)
    end
  end
  return total
end
