-- Generated from the files in scripts/. After a change to one, run this in the project's root:
--   lua tools/redis_scripts.lua > lua/hiscore/stores/redis/scripts.lua
local sources = {}

sources.board = [==[
local key, call = KEYS[1], redis.call
local width, ties = tonumber(ARGV[2]), ARGV[3]
local head = call("ZRANGE", key, "0", "1")
local DAMAGED = "a damaged row"
local board = { meta = head[1] or "", options = head[2] or "" }
board.generation, board.capacity, board.counter = board.meta:match("^A1 (%S+) (%d+) (%d+)$")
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
function board.rank(place, position)
  if ties == "dense" then
    return call("ZLEXCOUNT", key, "[S", "(S" .. place:sub(1, width)) + 1
  elseif ties == "competition" then
    return board.before(place:sub(1, width)) + 1
  end
  return position or board.before(place) + 1
end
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
]==]

sources.define = [==[
local key, call = KEYS[1], redis.call
local head = call("ZRANGE", key, 0, 1)
if #ARGV == 0 then
  return head
elseif (head[2] or "") ~= ARGV[1] then
  return { "" }
end
local generation, counter = (head[1] or ""):match("^A1 (%S+) %d+ (%d+)$")
if not generation then
  generation, counter = table.concat(call("TIME"), "."), "0"
end
local meta = ("A1 %s %s %.0f"):format(generation, ARGV[3], counter + 1)
call("ZADD", key, 0, meta, 0, ARGV[2])
if head[1] then
  call("ZREM", key, head[1], head[2])
end
return { meta }
]==]

sources.read = [==[
local key, call = KEYS[1], redis.call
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
local PAGE = 1000 -- the most rows in a reply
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
function reads.window()
  local first, last, total = select_rows()
  if first > last then
    return { {}, 1, 0, 0, total }
  end
  local rows = call("ZRANGE", key, first + 1, math.min(last, first + PAGE - 1) + 1)
  return { rows, first, board.rank((board.split(rows[1])), first), last, total }
end
function reads.at()
  local position = ARGV[7] + 0
  local index = ("%.0f"):format(position + 1)
  local row = position >= 1 and call("ZRANGE", key, index, index)[1]
  if not row or row:find("^[ST]") then
    return { {}, 1, 0 }
  end
  return { { row }, position, board.rank((board.split(row)), position) }
end
function reads.best()
  return { board.best_row(ARGV[7]) }
end
function reads.count()
  local first, last = select_rows()
  return math.max(last - first + 1, 0)
end
function reads.worse()
  local place, total = board.best_place(ARGV[7]), board.count()
  return place and { total - before(place:sub(1, -17) .. "~"), total } or {}
end
function reads.qualifies()
  local place, most = ARGV[7] .. "~", tonumber(board.capacity)
  local total = most > 0 and board.count()
  return total and total >= most and before(place) >= total and 0 or board.rank(place)
end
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
function reads.lines()
  local lines = {}
  for i = 7, #ARGV do
    lines[i - 6] = select(2, board.split(board.best_row(ARGV[i]) or ""))
  end
  return lines
end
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
]==]

sources.suits = [==[
return function(stored, known)
  local at = 1
  for line, column in stored:gmatch("(([^\t]*)[^\n]*\n)") do
    if known:sub(at, at + #line - 1) == line then
      at = at + #line
    elseif not line:find("^\tcapacity\t") and known:find("\n" .. column .. "\t", 1, true) then
      return false
    end
  end
  return at > #known
end
]==]

sources.write = [==[
local board = require "hiscore.stores.redis.scripts.board"
local key, call, split = KEYS[1], redis.call, board.split
local width, is_dense, is_named = tonumber(ARGV[2]), ARGV[3] == "dense", ARGV[4] ~= ""
local function advance()
  board.counter = board.counter + 1
  local meta = ("A1 %s %s %.0f"):format(board.generation, board.capacity, board.counter)
  call("ZADD", key, "0", meta)
  call("ZREM", key, board.meta)
  board.meta = meta
  return ("%016.0f"):format(board.counter)
end
local function add(place, line)
  call("ZADD", key, "0", "R" .. place .. line)
  if is_named then
    call("ZADD", key, "0", "T" .. line:match("^[^\t]*") .. "\t" .. place)
  end
  if is_dense then
    call("ZADD", key, "0", "S" .. place:sub(1, width))
  end
end
local function remove(row)
  local place, _, id = split(row)
  call("ZREM", key, row, is_named and "T" .. id .. "\t" .. place or row)
  if is_dense and not board.first_member("R" .. place:sub(1, width)) then
    call("ZREM", key, "S" .. place:sub(1, width))
  end
end
local function replace(row, keys, line)
  local place, old_line = split(row)
  if line ~= old_line then
    local arrival = advance()
    place = place:sub(1, width) == keys and place or keys .. arrival
    remove(row)
    add(place, line)
  end
  return place
end
local function row_at(position)
  local exists = position >= 1 and position <= board.count()
  return exists and call("ZRANGE", key, position + 1, position + 1)[1]
end
local function submit(is_unique, seen, keys, line, wants_rank)
  local known = is_unique and board.best_row(line:match("^[^\t]*"))
  local old_place, current = split(known or "")
  if current ~= seen then
    return "stale", current
  elseif known then
    local previous = wants_rank and board.rank(old_place)
    return line == current and "unchanged" or "updated", replace(known, keys, line), previous
  end
  local capacity = tonumber(board.capacity)
  local total = capacity > 0 and board.count()
  local last = total and total >= capacity and row_at(total)
  if last and board.before(keys .. "~") >= total then
    return "missed"
  end
  local place = keys .. advance()
  if last then
    remove(last)
  end
  add(place, line)
  return "added", place
end
local function selected_row()
  return ARGV[7] == "player" and board.best_row(ARGV[8])
    or ARGV[7] == "positions" and row_at(ARGV[8] + 0)
end
local writes = {}
function writes.submit()
  local outcome, place, previous = submit(ARGV[7] ~= "", ARGV[8], ARGV[9], ARGV[10], true)
  if outcome == "stale" or outcome == "missed" then
    return { outcome, place }
  end
  local position = board.before(place) + 1
  return { outcome, board.rank(place, position), previous or 0, position }
end
function writes.submit_all()
  local done, written = 0, 0
  for i = 8, #ARGV, 5 do
    local outcome, current = submit(ARGV[7] ~= "", ARGV[i], ARGV[i + 1], ARGV[i + 2])
    if outcome == "stale" and current == "" and ARGV[i + 4] ~= "" then
      outcome = submit(true, "", ARGV[i + 3], ARGV[i + 4])
    end
    if outcome == "stale" then
      break
    end
    done, written = done + 1, written + ((outcome == "added" or outcome == "updated") and 1 or 0)
  end
  return { done, written }
end
function writes.update()
  local row, is_unique = selected_row(), ARGV[9] ~= ""
  local seen, keys, line = ARGV[10], ARGV[11], ARGV[12]
  local _, current, id = split(row or "")
  if not row or current ~= seen then
    return { row and "stale" or "absent", current }
  end
  local new_id = line:match("^[^\t]*")
  local renames = is_named and new_id ~= id
  if renames and is_unique and board.best_place(new_id) then
    return { "taken" }
  end
  local place = replace(row, keys, line)
  row = renames and ARGV[7] == "player" and board.best_row(id)
  while row do
    local other_place, other_line = split(row)
    remove(row)
    add(other_place, new_id .. other_line:sub(#id + 1))
    row = board.best_row(id)
  end
  return { "updated", board.rank(place) }
end
function writes.remove()
  local row = selected_row()
  if not row then
    return { 0 }
  end
  local place, _, id = split(row)
  local results = { 0, row, board.rank(place) }
  advance()
  while row do
    remove(row)
    results[1], row = results[1] + 1, ARGV[7] == "player" and board.best_row(id)
  end
  return results
end
function writes.clear()
  local has_tag = key:find("^[^{]*{[^}]+}") or not key:find("[{}]")
  local can_remake = has_tag and redis.pcall("EXISTS", key, key .. "\t{" .. key .. "}") == 1
  if not can_remake then
    local id = redis.pcall("CLUSTER", "MYID")
    can_remake = type(id) == "table" and (id.err or ""):find("cluster support disabled") ~= nil
  end
  advance()
  if can_remake and redis.pcall("UNLINK", key) == 1 then
    call("ZADD", key, 0, board.meta, 0, board.options)
  else
    call("ZREMRANGEBYRANK", key, 2, -1)
  end
  return 1
end
return board.answer(writes)
]==]

-- The server has no `require`, so each call of it gives way to the source that it names.
local function joined(name)
  return (
    sources[name]:gsub('require "[%w.]+%.(%w+)"', function(required)
      return "(function() " .. joined(required) .. " end)()"
    end)
  )
end

return { define = joined "define", read = joined "read", write = joined "write" }
