-- The actions of a Redis board that read. Most are a window of rows, which comes page by page.
local Link = require "hiscore.private.redis.link"
local definitions = require "hiscore.private.definitions"
local hiscore = require "hiscore"
local layout = require "hiscore.private.redis.layout"
local paging = require "hiscore.private.redis.paging"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local IDS_A_CALL, PAGES_AHEAD = 500, 10
local EVERY_ROW = { "positions", "1", layout.LAST_POSITION, "" }

---@type table<string, hiscore.redis.Action>
local reads = {}

---As `paging`, but raises for a failure.
---@param link hiscore.redis.Link
---@param selection string[]
---@return fun(): any[]?
local function paging_or_raise(link, selection)
  local next_page = paging(link, selection)
  return function()
    return Link.found(next_page())
  end
end

---@param link hiscore.redis.Link
---@param page? any[]
---@return hiscore.Row[]
local function rows_in(link, page)
  return page and link:needed(link.codec:rows(unpack(page, 1, 3))) or {}
end

---@param link hiscore.redis.Link
---@param selection string[]
---@return hiscore.Row[] rows
---@return integer total on the board
local function window(link, selection)
  local next_page = paging_or_raise(link, selection)
  local page = next_page()
  local rows, total = rows_in(link, page), page and page[5] or 0
  page = next_page()
  while page do
    for _, row in ipairs(rows_in(link, page)) do
      rows[#rows + 1] = row
    end
    page = next_page()
  end
  return rows, total
end

---Returns an empty board in memory, and a function that adds to it the rows that it lacks. Call
---it after a read, which brings the labels up to date.
---@param link hiscore.redis.Link
---@return hiscore.Board, fun(members: string[])
local function new_copy(link)
  local options, held = hiscore._internal.stores.check_options(link.options), {}
  options.keep, options.capacity = "all", nil
  local copy = hiscore.new(options)
  return copy,
    function(members)
      local fresh = {}
      for _, member in ipairs(members) do
        local arrival = link:arrival(member)
        fresh[#fresh + 1], held[arrival] = not held[arrival] and member or nil, true
      end
      link:needed(link.codec:fill(fresh, copy))
    end
end

---A board in memory with the rows of a selection.
---@param link hiscore.redis.Link
---@param selection string[]
---@return hiscore.Board
local function partial_copy(link, selection)
  local next_page = paging_or_raise(link, selection)
  local page = next_page()
  local copy, add = new_copy(link)
  while page do
    add(page[1])
    page = next_page()
  end
  return copy
end

---A board in memory with every row. Whatever is written meanwhile, a player who stays on the board
---under one id is in it, and no total is there twice.
---@param link hiscore.redis.Link
---@return hiscore.Board
local function whole_copy(link)
  if not link.options.id then
    return partial_copy(link, EVERY_ROW)
  end
  local page = link:read("all", "", link.uniqueness)
  local first_meta, copy, add = link.meta, new_copy(link)
  while page do
    add(page[1])
    if page[2] == "" then
      if link.meta == first_meta and #copy ~= page[3] then
        error(select(2, Link.damage(link.key, "its rows and its players differ")), 0)
      end
      return copy
    end
    page = link:read("all", page[2], link.uniqueness)
  end
  return (new_copy(link))
end

---@param selection string[]
---@return boolean
local function is_every_row(selection)
  return selection[1] == EVERY_ROW[1] and selection[2] == "1" and selection[3] == EVERY_ROW[3]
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

function reads.rows(link, request)
  return is_every_row(request) and whole_copy(link):range() or (window(link, request))
end

function reads.row(link, request)
  if request[1] == "positions" then
    return rows_in(link, link:read("at", request[2]))[1]
  end
  return window(link, request)[1]
end

function reads.page(link, request)
  local rows, total = window(link, request)
  return rows, math.ceil(total / request.page_size)
end

function reads.count(link, request)
  return link:read("count", unpack(request)) or 0
end

function reads.refresh(link, request)
  local before = link.meta
  reads.count(link, request)
  return link.meta ~= before
end

function reads.rank(link, request)
  local start = link.preamble
  local source = link.source
  local player = source .. "T" .. request[2] .. "\t"
  local arguments = { start[1], start[5], player, start[3], source ~= "" and source or nil }
  local rank, message = link.server:run("read", link.key, arguments, link.timeout)
  if not rank then
    error(message, 0)
  elseif rank < 0 then
    return (reads.row(link, request) or {}).rank
  end
  link.loss = nil
  return rank > 0 and rank or nil
end

function reads.score(link, request)
  local row = rows_in(link, { link:read("best", request[2]) or {}, 1, 1 })[1]
  if not row then
    return nil
  end
  return keys_in(link, row)
end

function reads.percentile(link, request)
  local worse, total = unpack(link:read("worse", request[2]) or {})
  local share = worse and 100 * worse / total
  return share and share == math.floor(share) and math.floor(share) or share
end

function reads.among(link, request)
  local ids, is_listed, found = {}, {}, {}
  for _, id in ipairs(request.ids or {}) do
    ids[#ids + 1], is_listed[id] = not is_listed[id] and id or nil, true
  end
  for first = 1, #ids, IDS_A_CALL do
    local last = math.min(first + IDS_A_CALL - 1, #ids)
    for _, player in ipairs(link:read("players", unpack(ids, first, last)) or {}) do
      found[#found + 1] = player
    end
  end
  table.sort(found, function(a, b)
    return a[2] < b[2]
  end)
  local members = {}
  for index, player in ipairs(found) do
    members[index] = player[1]
  end
  local rows = rows_in(link, { members, 1, 1 })
  for index, row in ipairs(rows) do
    row.group_rank, row.position, row.rank = row.rank, found[index][2], found[index][3]
  end
  return rows
end

-- The rows are fetched before the loop can change them. A loop without a last position may well
-- stop early, so it fetches only some pages ahead. In later ones, a row that was written since the
-- start is given only if it is known not to have had its turn.
function reads.each(link, request)
  local next_page, id = paging_or_raise(link, request), link.options.id
  local fetched, page = {}, next_page()
  local last_arrival = tonumber(link.meta:match("^%S+ %S+ %S+ (%d+)"))
  local spare = page and page[5] -- so that a loop which keeps adding players ends
  while page do
    fetched[#fetched + 1] = page
    page = (#fetched < PAGES_AHEAD or request[3] ~= layout.LAST_POSITION) and next_page() or nil
  end
  local given = {} ---@type table<any, true>
  local number, index, members, rows = 0, 0, {}, {}

  local function next_row()
    if index == #rows then
      number, index = number + 1, 0
      page, fetched[number] = fetched[number] or next_page(), nil
      members, rows = page and page[1] or {}, rows_in(link, page)
    end
    local row = rows[index + 1]
    if not row then
      return nil
    end
    index = index + 1
    local player = link.uniqueness ~= "" and row[id]
    if tonumber(link:arrival(members[index])) > last_arrival then
      if not player or given[player] or spare == 0 then
        return next_row()
      end
      spare = spare - 1
    end
    if player then
      given[player] = true
    end
    return row
  end

  return function()
    if link.closed then
      error("attempt to use a closed board", 2)
    end
    local row = next_row()
    if not row then
      return nil
    elseif id then
      return row.rank, row[id], keys_in(link, row)
    end
    return row.rank, keys_in(link, row)
  end
end

function reads.qualifies(link, request)
  local codec = link.codec
  local keys, message, code = codec:keys(request.rows, 1)
  local rank = keys and (Link.found(link:run("query", "qualifies", keys)) or 1)
  if link:was_outdated(codec, code) or link.codec ~= codec then
    return reads.qualifies(link, request)
  elseif not keys then
    return nil, message, code
  end
  return rank ~= 0 and rank
end

function reads.is_sealed(link)
  return Link.found(link:run("query", "state")) == "sealed"
end

-- The values and counts come as lines, so a board of those two columns reads and sorts them.
function reads.groups(link, _, name)
  local column = assert(definitions.find_column(link.options, name))
  local options = { id = false, order = {}, groups = { "value" } }
  options.columns = { { "value", type = column.type }, { "count", type = "integer" } }
  local members, cursor, start = {}, "", layout.sources(link.definition, name)
  repeat
    local page = Link.found(link:run("query", "groups", start, cursor)) or { {}, "" }
    for _, line in ipairs(page[1]) do
      members[#members + 1] = ("R%016d"):format(#members + 1) .. line
    end
    cursor = page[2]
  until cursor == ""
  local list, counts = hiscore.new(options), {}
  link:needed(hiscore._internal.redis.codec(options, { "value", "count" }):fill(members, list))
  for _, row in ipairs(list:range()) do
    counts[row.value] = row.count
  end
  local groups = list:groups("value")
  for _, group in ipairs(groups) do
    group.count = counts[group.value]
  end
  return groups
end

for _, method in ipairs { "sorted", "serialize", "save" } do
  reads[method] = function(link, _, ...)
    local copy = whole_copy(link)
    if link.loss == "gone" and method ~= "sorted" then -- no export may pass for an empty board
      return link:refusal("gone")
    end
    return copy[method](copy, ...)
  end
end

function reads.format(link, request, options)
  options = options or {}
  if is_every_row(request) then
    return whole_copy(link):format(options)
  end
  for _, column in ipairs(options.columns or {}) do
    if column == "rank" or column == "position" then -- these count the rows above
      return partial_copy(link, { "positions", "1", request[3], "" }):format(options)
    end
  end
  return partial_copy(link, request):format { columns = options.columns, widths = options.widths }
end

-- Another process may have altered them. If the server cannot say, the last known ones serve.
function reads.options(link)
  link:run("query", "state")
  return hiscore._internal.stores.check_options(link.options)
end

return reads
