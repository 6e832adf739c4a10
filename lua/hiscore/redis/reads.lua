-- The reads of a Redis board. Each takes the board's link, then arguments already checked.
local Link = require "hiscore.redis.link"
local hiscore = require "hiscore"

local internal, spell = hiscore._internal, Link.spell
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local DEFAULT_COUNT, DEFAULT_NEIGHBOURS, IDS_A_CALL = 10, 2, 500
local PAST_EVERY_ROW = "~"

---@type table<string, fun(link: hiscore.redis.Link, ...): ...>
local reads = {}

---The rank of the row at `position`, given the one before it.
---@param ties string
---@param previous integer
---@param position integer
---@param is_tied boolean
---@return integer
local function next_rank(ties, previous, position, is_tied)
  if ties == "ordinal" then
    return position
  end
  return is_tied and previous or ties == "dense" and previous + 1 or position
end

---Iterates over the replies that make up a window. A later page goes on behind the last row of the
---one before, so that writes in between do not shift it.
---@param link hiscore.redis.Link
---@param words string[]
---@return fun(): any[]?
local function pages(link, words)
  -- Only a window of positions has a fixed length; rows that arrive must not push others out.
  local bound = words[1] == "between" and words[3] or PAST_EVERY_ROW
  local left = words[1] == "range" and words[3] - math.max(words[2] + 0, 1) + 1
    or words[1] == "around" and words[3] + words[4] + 1
    or math.huge
  local is_done = false
  return function()
    local reply = not is_done and link:read(words)
    if not reply then
      return nil
    end
    local last, first, members = reply[3], reply[4], reply[6]
    left, is_done = left - #members, #members == 0 or first + #members > last
    if not is_done then
      words = { "after", link:place_of(members[#members]), spell(left), bound }
    end
    return reply
  end
end

---Not a `for` loop, whose iterator cannot yield on plain Lua 5.1.
---@param next_page fun(): any[]?
---@param visit fun(reply: any[])
local function visit_pages(next_page, visit)
  local reply = next_page()
  while reply do
    visit(reply)
    reply = next_page()
  end
end

---@param link hiscore.redis.Link
---@param reply any[]
---@param list hiscore.Row[] gains the reply's rows
---@return hiscore.Row[] list
local function append_rows(link, reply, list)
  local first, rank, members = reply[4], reply[5], reply[6]
  for index, row in ipairs(link:to_rows(members)) do
    row.position = first + index - 1
    if index > 1 then
      local is_tied = link:keys_of(members[index]) == link:keys_of(members[index - 1])
      rank = next_rank(link.options.ties, rank, row.position, is_tied)
    end
    row.rank, list[#list + 1] = rank, row
  end
  return list
end

---@param link hiscore.redis.Link
---@param words string[]
---@return hiscore.Row[] rows
---@return integer total on the board
local function window(link, words)
  local list, total = {}, nil
  visit_pages(pages(link, words), function(reply)
    append_rows(link, reply, list)
    total = total or reply[2]
  end)
  return list, total or 0
end

---@param first? number
---@param last? number
---@return string[]
local function range_words(first, last)
  return { "range", spell(first or 1), spell(last or math.huge) }
end

---A board in memory with every row. Whatever is written meanwhile, a player who stays on the board
---under one id is in it, and no total is there twice.
---@param link hiscore.redis.Link
---@return hiscore.Board
local function whole_copy(link)
  local board, held, cursor, first_meta = hiscore.new(link.rows:options()), {}, "", nil
  repeat
    local reply = link:read { "all", cursor, link:uniqueness() }
    if not reply then
      return hiscore.new(link.rows:options())
    end
    link:pour(board, reply[3], held)
    cursor, first_meta = reply[4], first_meta or reply[1]
    if cursor == "" and reply[1] == first_meta and #board ~= reply[2] then
      error(select(2, Link.damage(link.key, "its rows and its players differ")), 0)
    end
  until cursor == ""
  return board
end

---A board in memory with the rows from `first` to `last`.
---@param link hiscore.redis.Link
---@return hiscore.Board
local function copy_of(link, first, last)
  if link.options.id and not (first or last) then
    return whole_copy(link)
  end
  local board, held = hiscore.new(link.rows:options()), {}
  visit_pages(pages(link, range_words(first, last)), function(reply)
    link:pour(board, reply[6], held)
  end)
  return board
end

---@param link hiscore.redis.Link
---@param row hiscore.Row
---@return any ...
local function keys_in(link, row)
  local keys = {}
  for index, term in ipairs(link.options.order) do
    keys[index] = row[term:match("^(.*) ")]
  end
  return unpack(keys)
end

function reads.count(link, low, high)
  ---@type string?, string?
  local best, worst = "", ""
  if low ~= nil then
    best, worst = internal.bounds(link.rules, low, high)
  end
  local reply = best and link:read { "count", best, worst .. PAST_EVERY_ROW }
  return reply and reply[2] or 0
end

function reads.refresh(link)
  local before = link.meta
  reads.count(link)
  return link.meta ~= before
end

function reads.rank(link, id)
  local field = link:id_field(id)
  if not field then
    return nil
  end
  local options, preamble = link.options, link.preamble
  local arguments = { "A1 " .. preamble[1] .. " ", "T" .. field .. "\t", options.ties, preamble[5] }
  local rank, message = link.server:run("read", link.key, arguments, options.timeout)
  if not rank then
    error(message, 0)
  elseif rank < 0 then
    reads.count(link) -- raises, unless the board was only dropped
  end
  return rank > 0 and rank or nil
end

function reads.around(link, id, above, below)
  local field = link:id_field(id)
  above = above or DEFAULT_NEIGHBOURS
  return field and window(link, { "around", field, spell(above), spell(below or above) }) or {}
end

function reads.get(link, id)
  return reads.around(link, id, 0)[1]
end

function reads.score(link, id)
  local row = reads.get(link, id)
  if not row then
    return nil
  end
  return keys_in(link, row)
end

function reads.percentile(link, id)
  local field = link:id_field(id)
  local reply = field and link:read { "percentile", field }
  if not reply or reply[2] == 0 then
    return nil
  end
  local share = 100 * reply[3] / reply[2]
  return share == math.floor(share) and math.floor(share) or share
end

function reads.range(link, first, last)
  if not (first or last) then
    return copy_of(link):range()
  end
  return (window(link, range_words(first, last)))
end

function reads.at(link, position)
  return reads.range(link, position, position)[1]
end

function reads.top(link, n)
  return reads.range(link, 1, n or DEFAULT_COUNT)
end

function reads.page(link, number, size)
  number, size = math.min(number, 2 ^ 31), math.min(size or DEFAULT_COUNT, 2 ^ 31)
  local rows, total = window(link, range_words((number - 1) * size + 1, number * size))
  return rows, math.ceil(total / size)
end

function reads.between(link, low, high)
  local best, worst = internal.bounds(link.rules, low, high)
  return best and window(link, { "between", best, worst .. PAST_EVERY_ROW }) or {}
end

function reads.among(link, ids)
  local fields, is_listed, found = {}, {}, {}
  for _, id in ipairs(ids) do
    local field = link:id_field(id)
    if field and not is_listed[field] then
      fields[#fields + 1], is_listed[field] = field, true
    end
  end
  for first = 1, #fields, IDS_A_CALL do
    local last = math.min(first + IDS_A_CALL - 1, #fields)
    local reply = link:read { "players", unpack(fields, first, last) } or {}
    for index = 3, #reply do
      found[#found + 1] = reply[index]
    end
  end
  table.sort(found, function(a, b)
    return a[1] < b[1]
  end)
  local rows, group_rank = {}, 0
  for index, player in ipairs(found) do
    local is_tied = index > 1 and link:keys_of(player[3]) == link:keys_of(found[index - 1][3])
    local row = link:to_rows({ player[3] })[1]
    group_rank = next_rank(link.options.ties, group_rank, index, is_tied)
    row.position, row.rank, row.group_rank, rows[index] = player[1], player[2], group_rank, row
  end
  return rows
end

function reads.each(link, first, last)
  local next_page, id = pages(link, range_words(first, last)), link.options.id
  local left -- as on other boards, a loop that moves rows ahead of itself still ends
  local function next_rows()
    local reply = next_page()
    left = left or reply and reply[3] - reply[4] + 1 or 0
    return reply and append_rows(link, reply, {}) or {}
  end
  local rows, index = next_rows(), 0
  return function()
    if link.closed then
      error("attempt to use a closed board", 2)
    elseif left == 0 then
      return nil
    elseif index == #rows then
      rows, index = next_rows(), 0
    end
    local row = rows[index + 1]
    if not row then
      return nil
    end
    index, left = index + 1, left - 1
    if id then
      return row.rank, row[id], keys_in(link, row)
    end
    return row.rank, keys_in(link, row)
  end
end

function reads.qualifies(link, ...)
  local keys, message, code = internal.qualifying_keys(link.rules, ...)
  if not keys then
    return nil, message, code
  end
  local reply = link:read { "qualifies", keys }
  local rank = reply and reply[2] or 1
  return rank ~= 0 and rank
end

function reads.sorted(link, order, first, last)
  return copy_of(link):sorted(order, first, last)
end

function reads.serialize(link, options)
  return copy_of(link):serialize(options)
end

function reads.save(link, path, options)
  return copy_of(link):save(path, options)
end

function reads.format(link, options)
  options = options or {}
  for _, column in ipairs(options.columns or {}) do
    if column == "rank" or column == "position" then -- these count the rows above
      return copy_of(link, 1, options.last):format(options)
    end
  end
  local shown = { columns = options.columns, widths = options.widths }
  return copy_of(link, options.first, options.last):format(shown)
end

function reads.options(link)
  return hiscore.new(link.options):options()
end

return reads
