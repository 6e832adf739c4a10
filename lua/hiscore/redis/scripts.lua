-- The server's half of a Redis board, and the format of its key. This is a stored format.
--
-- A board is one sorted set, so it moves between a cluster's nodes in one piece. Every score is 0,
-- which orders the members by their bytes. The first byte says what a member is:
--
--   A  "A1 GENERATION CAPACITY COUNTER": the format, a stamp of this board's creation, the capacity
--      (0 for none), and a number that grows with every write and gives out arrival numbers.
--   B  The options, as hiscore.stored_options writes them.
--   R  KEYS ARRIVAL LINE: a row. KEYS has 16 hex digits a key, smaller for better, and ARRIVAL 16
--      decimal digits; together they are its place. LINE is a stored line whose first field is the
--      id.
--   S  KEYS: each that some row has, on a board with dense ranks.
--   T  ID, a tab and a place: a player's rows, best first.
--
-- The scripts leave all ordering to the set, since Lua's `<` follows the server's locale, and do no
-- arithmetic on scores, since its numbers are doubles. An error undoes nothing, so the first write
-- of each is a ZADD, which a full or read-only server refuses.
local scripts = { FORMAT = "1" }

-- In the error of a script that finds members which contradict each other.
scripts.DAMAGED = "its members do not fit together"

-- Follows the A member in the reply to a handle that the stored options no longer suit.
scripts.OTHER_OPTIONS = "other options"

-- Whether the B member is the one that a handle knows, or an update of it: the same lines, and more
-- only for new columns and capacities. The generation does not prove it, since a server can go back
-- to an earlier copy of a board, and then give a column's field to another.
local SUITS = [[
local function suits(stored, known)
  if stored == known then return true end
  local at = 1
  for line, column in stored:gmatch('(([^\t]*)[^\n]*\n)') do
    if known:sub(at, at + #line - 1) == line then
      at = at + #line
    elseif not line:find('^\tcapacity\t') and known:find('\n' .. column .. '\t', 1, true) then
      return false
    end
  end
  return at > #known
end
]]

-- ARGV starts with the generation, the width of KEYS, `ties`, "named" or "", and the B member that
-- the handle knows. A reply starts with the A member; it has no more if the board was dropped or
-- has another format.
local COMMON = [[
local key, call = KEYS[1], redis.call
local head = call('ZRANGE', key, 0, 1)
local meta = head[1] or ''
local generation, capacity, counter = meta:match('^A1 (%S+) (%d+) (%d+)$')
if generation ~= ARGV[1] then return { meta } end
local width, ties, named = tonumber(ARGV[2]), ARGV[3], ARGV[4] ~= ''

local function damaged()
  error(meta == head[1] and 'ERR DAMAGED' or 'ERR the write stopped midway at a damaged row', 0)
end
if (head[2] or ''):byte() ~= 66 then damaged() end
if not suits(head[2], ARGV[5]) then return { meta, 'OTHER_OPTIONS' } end

local function before(place) return call('ZLEXCOUNT', key, '-', '(R' .. place) - 2 end
local function count() return before('~') end
local function first(prefix)
  return call('ZRANGEBYLEX', key, '[' .. prefix, '(' .. prefix .. '\255', 'LIMIT', 0, 1)[1]
end
local function best_place(id)
  local entry = first('T' .. id .. '\t')
  return entry and entry:sub(#id + 3)
end
local function place_of(row) return row:sub(2, width + 17) end
local function line_of(row) return row:sub(width + 18) end
local function id_of(line) return line:match('^[^\t]*') end
local function row_of(id, place)
  local row = first('R' .. place)
  if not row or place_of(row) ~= place or id_of(line_of(row)) ~= id then damaged() end
  return row
end
local function best_row(id)
  local place = best_place(id)
  return place and row_of(id, place)
end
local function rank(place, position)
  local keys = place:sub(1, width)
  if ties == 'dense' then return call('ZLEXCOUNT', key, '[S', '(S' .. keys) + 1 end
  if ties == 'competition' then return before(keys) + 1 end
  return position or before(place) + 1
end
]]
COMMON = COMMON:gsub("DAMAGED", scripts.DAMAGED):gsub("OTHER_OPTIONS", scripts.OTHER_OPTIONS)

-- `rank` is the commonest read, so it comes before all else, with four ARGV of its own: the start
-- of the A member, the start of the player's T members, `ties` and the B member. It returns the
-- rank, 0 for no such player, or -1 if the key is not as expected.
local RANK = [[
if #ARGV == 4 then
  local key, call, player = KEYS[1], redis.call, ARGV[2]
  local head = call('ZRANGE', key, '0', '1')
  if not head[2] or head[1]:sub(1, #ARGV[1]) ~= ARGV[1] then return -1 end
  if not suits(head[2], ARGV[4]) then return -1 end
  local entry = call('ZRANGEBYLEX', key, '[' .. player, '(' .. player .. '~', 'LIMIT', '0', '1')[1]
  if not entry then return 0 end
  local place = entry:sub(#player + 1, ARGV[3] == 'ordinal' and -1 or -17)
  if ARGV[3] == 'dense' then return call('ZLEXCOUNT', key, '[S', '(S' .. place) + 1 end
  return call('ZLEXCOUNT', key, '-', '(R' .. place) - 1
end
]]

-- ARGV[6] names the read. A window's reply goes on with the number of rows on the board, the last
-- position wanted, and the position and rank of the first row given; then up to PAGE rows.
scripts.PAGE = 1000
scripts.read = SUITS
  .. RANK
  .. COMMON
  .. [[
local read = ARGV[6]

local function window(from, last, total)
  total = total or count()
  from, last = math.max(from, 1), math.min(last, total)
  if from > last then return { meta, total, 0, 0, 0, {} } end
  local rows = call('ZRANGE', key, from + 1, math.min(last, from + PAGE - 1) + 1)
  return { meta, total, last, from, rank(place_of(rows[1]), from), rows }
end

if read == 'range' then
  return window(tonumber(ARGV[7]), tonumber(ARGV[8]))
elseif read == 'after' then
  local from = before(ARGV[7] .. '\255') + 1
  return window(from, math.min(from + tonumber(ARGV[8]) - 1, before(ARGV[9])))
elseif read == 'between' then
  return window(before(ARGV[7]) + 1, before(ARGV[8]))
elseif read == 'around' then
  local place, above, below = best_place(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9])
  if not place then return window(1, 0) end
  row_of(ARGV[7], place)
  local total = count()
  local from = math.max(math.min(before(place) + 1 - above, total - above - below), 1)
  return window(from, from + above + below, total)
elseif read == 'all' then
  -- Gives the number of rows, some of them, and the cursor of the next page or "". Pages go by id,
  -- since a row whose score changes could cross a cursor that went by place.
  local total, cursor, rows = count(), ARGV[7], {}
  if cursor == '' and total <= PAGE then
    return { meta, total, call('ZRANGE', key, 2, total + 1), '' }
  end
  local entries = call('ZRANGEBYLEX', key, '(T' .. cursor, '(U', 'LIMIT', 0, PAGE)
  for i, entry in ipairs(entries) do
    local id, place = entry:match('^T([^\t]*)\t?(.*)')
    rows[i], cursor = row_of(id, place), id .. '\t' .. (ARGV[8] ~= '' and '~' or place)
  end
  return { meta, total, rows, #entries == PAGE and cursor or '' }
elseif read == 'count' then
  return { meta, before(ARGV[8]) - before(ARGV[7]) }
elseif read == 'percentile' then
  local place, total = best_place(ARGV[7]), count()
  return { meta, place and total or 0, place and total - before(place:sub(1, width) .. '~') or 0 }
elseif read == 'qualifies' then
  local place, most = ARGV[7] .. '~', tonumber(capacity)
  local misses = most > 0 and count() >= most and before(place) >= count()
  return { meta, misses and 0 or rank(place) }
end

-- 'players' gives the position, rank and row of each, and 'lines' only the row.
local reply = { meta, 0 }
for i = 7, #ARGV do
  local row = best_row(ARGV[i])
  if read == 'lines' then
    reply[#reply + 1] = row or ''
  elseif row then
    local position = before(place_of(row)) + 1
    reply[#reply + 1] = { position, rank(place_of(row), position), row }
  end
end
return reply
]]
scripts.read = scripts.read:gsub("PAGE", tostring(scripts.PAGE))

-- ARGV[6] names the write. Where C has decided on a new line, the line it saw comes along; if the
-- row has another by now, the reply is "stale" and that line, and C decides again.
scripts.write = SUITS
  .. COMMON
  .. [[
local stored_meta, write = meta, ARGV[6]
counter = tonumber(counter)

local function advance()
  counter = counter + 1
  meta = ('A1 %s %s %.0f'):format(generation, capacity, counter)
  call('ZADD', key, 0, meta)
  call('ZREM', key, stored_meta)
  stored_meta = meta
  return ('%016.0f'):format(counter)
end
local function at(position)
  local exists = position >= 1 and position <= count()
  return exists and call('ZRANGE', key, position + 1, position + 1)[1]
end
local function add(place, line)
  call('ZADD', key, 0, 'R' .. place .. line)
  if named then call('ZADD', key, 0, 'T' .. id_of(line) .. '\t' .. place) end
  if ties == 'dense' then call('ZADD', key, 0, 'S' .. place:sub(1, width)) end
end
local function remove(row)
  local place = place_of(row)
  local keys = place:sub(1, width)
  call('ZREM', key, row)
  if named then call('ZREM', key, 'T' .. id_of(line_of(row)) .. '\t' .. place) end
  if ties == 'dense' and not first('R' .. keys) then call('ZREM', key, 'S' .. keys) end
end
-- A row whose keys stay keeps its place.
local function replace(row, keys, line)
  local place = place_of(row)
  if line ~= line_of(row) then
    local arrival = advance()
    place = place:sub(1, width) == keys and place or keys .. arrival
    remove(row)
    add(place, line)
  end
  return place
end

-- Returns the outcome; then the place and the row that stood before, or for "stale" the line.
local function submit(is_unique, seen, keys, line, before_change)
  local known = is_unique and best_row(id_of(line))
  local current = known and line_of(known) or ''
  if current ~= seen then return 'stale', current end
  if known then
    if before_change then before_change(place_of(known)) end
    return line == current and 'unchanged' or 'updated', replace(known, keys, line)
  end
  local total = tonumber(capacity) > 0 and count()
  local last = total and total >= tonumber(capacity) and at(total)
  if last and before(keys .. '~') >= total then return 'missed' end
  local place = keys .. advance()
  if last then remove(last) end
  add(place, line)
  return 'added', place
end

if write == 'submit' then
  local previous = 0
  local outcome, place = submit(ARGV[7] ~= '', ARGV[8], ARGV[9], ARGV[10], function(old)
    previous = rank(old)
  end)
  if outcome == 'stale' or outcome == 'missed' then return { meta, outcome, place } end
  local position = before(place) + 1
  return { meta, outcome, rank(place, position), previous, position }
elseif write == 'submit_all' then
  local done, written = 0, 0
  for i = 8, #ARGV, 5 do
    local outcome, current = submit(ARGV[7] ~= '', ARGV[i], ARGV[i + 1], ARGV[i + 2])
    -- The player missed or was evicted since the plan, which has a row ready for that.
    if outcome == 'stale' and current == '' and ARGV[i + 4] ~= '' then
      outcome = submit(true, '', ARGV[i + 3], ARGV[i + 4])
    end
    if outcome == 'stale' then break end
    done, written = done + 1, written + ((outcome == 'added' or outcome == 'updated') and 1 or 0)
  end
  return { meta, 'done', done, written }
elseif write == 'clear' then
  -- UNLINK frees in the background, but a node that is giving the slot away would not let the key
  -- be made again. Such a node also refuses to look for it together with a missing key of that
  -- slot. With a key of another slot, Valkey would refuse the rest of the script too; and no hash
  -- tag can name the slot of a key with a stray brace.
  local has_tag = key:find('^[^{]*{[^}]+}') or not key:find('[{}]')
  local can_remake = has_tag and redis.pcall('EXISTS', key, key .. '\t{' .. key .. '}') == 1
  if not can_remake then
    local id = redis.pcall('CLUSTER', 'MYID')
    can_remake = type(id) == 'table' and (id.err or ''):find('cluster support disabled')
  end
  advance()
  if can_remake and redis.pcall('UNLINK', key) == 1 then
    call('ZADD', key, 0, meta, 0, head[2])
  else
    call('ZREMRANGEBYRANK', key, 2, -1)
  end
  return { meta, 'done' }
end

-- The rest act on a player's best row, or on the row at a position.
local by_player = ARGV[7] == 'player'
local row
if by_player then row = best_row(ARGV[8]) else row = at(tonumber(ARGV[8])) end
if not row then return { meta, 'absent' } end
local id = id_of(line_of(row))

if write == 'remove' then
  local old_rank, first_row, removed = rank(place_of(row)), row, 0
  advance()
  while row do
    remove(row)
    removed, row = removed + 1, by_player and best_row(id)
  end
  return { meta, 'done', removed, old_rank, first_row }
end

local is_unique, seen, keys, line = ARGV[9] ~= '', ARGV[10], ARGV[11], ARGV[12]
if line_of(row) ~= seen then return { meta, 'stale', line_of(row) } end
local renames = named and id_of(line) ~= id
if renames and is_unique and best_place(id_of(line)) then return { meta, 'taken' } end
local place = replace(row, keys, line)
row = renames and by_player and best_row(id)
while row do
  remove(row)
  add(place_of(row), id_of(line) .. line_of(row):sub(#id + 1))
  row = best_row(id)
end
return { meta, 'done', rank(place) }
]]

-- With no ARGV, returns the A and B members. With the B member seen ("" for none), a new one and a
-- capacity, stores those unless the options have changed, and returns the A member or "".
scripts.define = [[
local key, call = KEYS[1], redis.call
local head = call('ZRANGE', key, 0, 1)
if #ARGV == 0 then return head end
if (head[2] or '') ~= ARGV[1] then return { '' } end
local generation, counter = (head[1] or ''):match('^A1 (%S+) %d+ (%d+)$')
if not generation then
  local now = call('TIME')
  generation, counter = now[1] .. '.' .. now[2], '0'
end
local meta = ('A1 %s %s %.0f'):format(generation, ARGV[3], counter + 1)
call('ZADD', key, 0, meta, 0, ARGV[2])
if head[1] then call('ZREM', key, head[1], head[2]) end
return { meta }
]]

return scripts
