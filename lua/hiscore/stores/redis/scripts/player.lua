-- Removes or renames all the rows of a player, a page at a time. board.lua has the format.
local key, call = KEYS[1], redis.call
-- A page's members must fit into one call of `unpack`, also with four groups and dense ranks.
local PAGE = ARGV[6] == "" and 1000 or 200
-- Looking one row up costs as much as reading so many in a run.
local ROWS_A_LOOK_UP = 6
-- With neither groups nor dense ranks, a row is only its R and T members.
local is_plain = ARGV[6] == "" and ARGV[3] ~= "dense"

---The rows of some T members that follow one another.
local function rows_of(board, id, entries)
  local rows, place_at, line_at = {}, #id + 3, ARGV[2] + 18
  local first = board.before(entries[1]:sub(place_at)) + 1
  local last = board.before(entries[#entries]:sub(place_at) .. "\255")
  if last - first < #entries * ROWS_A_LOOK_UP then
    local run, start, count = call("ZRANGE", key, first + 1, last + 1), id .. "\t", 0
    for i = 1, #run do
      if run[i]:sub(line_at, line_at + #id) == start then
        count = count + 1
        rows[count] = run[i]
      end
    end
  end
  if #rows ~= #entries then
    rows = {}
    for i = 1, #entries do
      rows[i] = board.row_of(id, entries[i]:sub(place_at))
    end
  end
  return rows
end

local function move_plain(rows, entries, id, new_id)
  if new_id then
    local new_rows, new_entries, line_at = {}, {}, ARGV[2] + 18
    local rest_at, player = line_at + #id, "T" .. new_id .. "\t"
    for i = 1, #rows do
      local place = rows[i]:sub(2, line_at - 1)
      new_rows[2 * i - 1], new_rows[2 * i] = "0", "R" .. place .. new_id .. rows[i]:sub(rest_at)
      new_entries[2 * i - 1], new_entries[2 * i] = "0", player .. place
    end
    call("ZADD", key, unpack(new_rows))
    call("ZADD", key, unpack(new_entries))
  end
  call("ZREM", key, unpack(rows))
  call("ZREMRANGEBYLEX", key, "[" .. entries[1], "[" .. entries[#entries])
end

local function move_indexed(board, rows, id, new_id)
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
  local from, to, moved = "[T" .. id .. "\t", "(T" .. id .. "\t\255", 0
  while true do
    local entries = call("ZRANGEBYLEX", key, from, to, "LIMIT", "0", PAGE)
    if not entries[1] then
      return moved
    end
    local rows = rows_of(board, id, entries)
    if is_plain then
      move_plain(rows, entries, id, new_id)
    else
      move_indexed(board, rows, id, new_id)
    end
    moved = moved + #rows
  end
end
