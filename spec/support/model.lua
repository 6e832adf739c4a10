-- A board as a plain sorted array: slow, short, and independent of the C code.
-- It takes options in full: `order` as "column direction" strings, `columns` as tables.
-- Of the value checks it knows only `min`, `max` and the empty id; strings must be ASCII.
-- It never forgets a token, and has no clock.
local unpack = table.unpack or unpack

local Model = {}
Model.__index = Model

local function copy(source)
  local result = {}
  for key, value in pairs(source) do
    result[key] = value
  end
  return result
end

local function parse_order(order)
  local keys = {}
  for index, text in ipairs(order) do
    local name, direction = text:match("^(%S+) (%a+)$")
    keys[index] = { name = name, descending = direction == "desc" }
  end
  return keys
end

-- Below 0 if `a` comes first. A missing value comes last in either direction.
local function compare(keys, a, b)
  for index = 1, #keys do
    local key = keys[index]
    local x, y = a[key.name], b[key.name]
    if type(x) == "string" and type(y) == "string" then
      x, y = x:lower(), y:lower()
    end
    if x ~= y then
      if x == nil or y == nil then
        return x == nil and 1 or -1
      end
      return (x > y) == key.descending and -1 or 1
    end
  end
  return 0
end

local function invalid()
  return nil, "the model refused a value", "invalid"
end

local function sealed()
  return nil, "the model is sealed", "sealed"
end

-- Half away from zero, on the digits. It holds for the short values that the checks use.
local function rounded(value, decimals)
  local whole, fraction = ("%.8f"):format(math.abs(value)):match("(%d+)%.(%d+)")
  local units = tonumber(whole .. fraction:sub(1, decimals))
  units = units + (fraction:sub(decimals + 1, decimals + 1) >= "5" and 1 or 0)
  return (value < 0 and -units or units) / 10 ^ decimals
end

local function as_held(column, value)
  return value and column.decimals and rounded(value, column.decimals) or value
end

function Model.new(options)
  local is_group = {}
  for _, name in ipairs(options.groups or {}) do
    is_group[name] = true
  end
  return setmetatable({
    keys = parse_order(options.order),
    columns = options.columns,
    id = options.id,
    keep = options.keep,
    ties = options.ties,
    capacity = options.capacity or math.huge,
    rows = {}, -- best first; never changed in place; `arrival` breaks ties
    rows_by_id = {}, -- id -> set of rows
    arrivals = 0,
    is_group = is_group,
    tokens = {},
    has_seal = false,
  }, Model)
end

-- Storage

-- Where the row stands, or would stand.
function Model:position_of(row)
  local low, high = 1, #self.rows + 1
  while low < high do
    local middle = math.floor((low + high) / 2)
    local other = self.rows[middle]
    local order = compare(self.keys, other, row)
    if order < 0 or (order == 0 and other.arrival < row.arrival) then
      low = middle + 1
    else
      high = middle
    end
  end
  return low
end

function Model:insert(row)
  local position = self:position_of(row)
  table.insert(self.rows, position, row)
  if self.id then
    local id = row[self.id]
    self.rows_by_id[id] = self.rows_by_id[id] or {}
    self.rows_by_id[id][row] = true
  end
  return position
end

function Model:delete(position)
  local row = table.remove(self.rows, position)
  if self.id then
    self.rows_by_id[row[self.id]][row] = nil
  end
end

function Model:restore(rows)
  self:clear()
  for _, row in ipairs(rows) do
    self:insert(row)
  end
end

function Model:stamp(row)
  self.arrivals = self.arrivals + 1
  row.arrival = self.arrivals
  return row
end

function Model:replace(old, new)
  if compare(self.keys, old, new) == 0 then
    new.arrival = old.arrival
  else
    self:stamp(new)
  end
  self:delete(self:position_of(old))
  return self:insert(new)
end

function Model:positions_of_player(id)
  local positions = {}
  for row in pairs(self.rows_by_id[id] or {}) do
    positions[#positions + 1] = self:position_of(row)
  end
  table.sort(positions)
  return positions
end

function Model:best_position(id)
  return self:positions_of_player(id)[1]
end

-- The position of the row that a submit would compete with.
function Model:standing_position(fields)
  return self.keep ~= "all" and self:best_position(fields[self.id]) or nil
end

-- Ranks

-- The ranks of the first `last` rows of a sorted list.
function Model:number(rows, last)
  local ranks = { 1 }
  for position = 2, last do
    if self.ties == "ordinal" then
      ranks[position] = position
    elseif compare(self.keys, rows[position - 1], rows[position]) == 0 then
      ranks[position] = ranks[position - 1]
    else
      ranks[position] = self.ties == "dense" and ranks[position - 1] + 1 or position
    end
  end
  return ranks
end

function Model:rank_at(position)
  return position and self:number(self.rows, position)[position]
end

-- Writes

function Model:accepts(row)
  for _, column in ipairs(self.columns) do
    local value = row[column[1]]
    if value ~= nil then
      if (column.min and value < column.min) or (column.max and value > column.max) then
        return false
      end
    end
  end
  return not self.id or row[self.id] ~= ""
end

function Model:same_columns(a, b)
  for _, column in ipairs(self.columns) do
    if a[column[1]] ~= b[column[1]] then
      return false
    end
  end
  return true
end

function Model:is_summed(column)
  local name = column[1]
  return name ~= self.id
    and column.sum ~= false
    and column.type ~= "time"
    and not self.is_group[name]
end

function Model:row_for(fields, old)
  local summing = self.keep == "sum"
  local row = summing and old and copy(old) or {}
  for _, column in ipairs(self.columns) do
    local name = column[1]
    local value = as_held(column, fields[name])
    if summing and type(value) == "number" and self:is_summed(column) then
      row[name] = as_held(column, (row[name] or 0) + value)
    elseif value ~= nil then
      row[name] = value
    elseif row[name] == nil then
      row[name] = column.default
    end
  end
  for _, key in ipairs(self.keys) do
    row[key.name] = row[key.name] or 0
  end
  return row
end

function Model:has_room_for(row)
  return #self.rows < self.capacity or compare(self.keys, row, self.rows[#self.rows]) < 0
end

-- A submit without its ranks, which take linear time: the outcome and the position.
function Model:write(fields)
  local position = self:standing_position(fields)
  return self:put(self:row_for(fields, self.rows[position]), position, self.keep)
end

-- Puts the row in place of the one at `position` if `keep` allows, or adds it.
function Model:put(row, position, keep)
  local old = self.rows[position]
  if not self:accepts(row) then
    return "invalid"
  end
  if old then
    local stands = keep == "first" or keep == "best" and compare(self.keys, row, old) >= 0
    if stands or self:same_columns(row, old) then
      return "unchanged", position
    end
    return "updated", self:replace(old, row)
  end
  if not self:has_room_for(row) then
    return "missed"
  end
  if #self.rows == self.capacity then
    self:delete(#self.rows)
  end
  return "added", self:insert(self:stamp(row))
end

function Model:fields_from(...)
  if type((...)) == "table" then
    return (...)
  end
  local values, fields = { ... }, {}
  if self.id then
    fields[self.id] = table.remove(values, 1)
  end
  for index, key in ipairs(self.keys) do
    fields[key.name] = values[index]
  end
  return fields
end

function Model:results(previous_rank, outcome, position)
  if outcome == "invalid" then
    return invalid()
  elseif outcome == "missed" then
    return false, "missed"
  end
  return self:rank_at(position), outcome, previous_rank, position
end

function Model:submit(...)
  if self.has_seal then
    return sealed()
  end
  local fields = self:fields_from(...)
  return self:results(self:rank_at(self:standing_position(fields)), self:write(fields))
end

function Model:submit_once(token, ...)
  if self.tokens[token] then
    return self.id and self:rank(self:fields_from(...)[self.id]) or false, "duplicate"
  end
  local results = { self:submit(...) }
  self.tokens[token] = results[1] ~= nil
  return unpack(results, 1, 4)
end

function Model:preview(...)
  local before, results = copy(self.rows), { self:submit(...) }
  self:restore(before)
  return unpack(results, 1, 4)
end

function Model:modify(id, change)
  if self.has_seal then
    return sealed()
  end
  local position = self:best_position(id)
  local rank, fields = self:rank_at(position), change(self:at(position))
  if not fields and not position then
    return false, "unchanged"
  elseif fields == nil then
    return rank, "unchanged", rank, position
  elseif fields == false then
    self:delete(position)
    return false, "removed"
  elseif fields[self.id] ~= nil and fields[self.id] ~= id then
    return invalid()
  end
  local row = self:row_for(fields)
  row[self.id] = id
  return self:results(rank, self:put(row, position))
end

-- `other` is a real board. Under keep = "all", each row here accounts for one equal row there.
function Model:merge(other)
  local unmatched, batch = self.keep == "all" and copy(self.rows) or {}, {}
  for _, row in ipairs(other:range()) do
    local match
    for index, held in pairs(unmatched) do
      match = match or self:same_columns(row, held) and index
    end
    if match then
      unmatched[match] = nil
    else
      batch[#batch + 1] = row
    end
  end
  return self:submit_all(batch)
end

function Model:seal(is_sealed)
  self.has_seal = is_sealed ~= false
  return true
end

function Model:is_sealed()
  return self.has_seal
end

function Model:submit_all(batch)
  if self.has_seal then
    return sealed()
  end
  local before, count = copy(self.rows), 0
  for _, fields in ipairs(batch) do
    local outcome = self:write(fields)
    if outcome == "invalid" then
      self:restore(before)
      return invalid()
    elseif outcome == "added" or outcome == "updated" then
      count = count + 1
    end
  end
  return count
end

function Model:round(row)
  for _, column in ipairs(self.columns) do
    row[column[1]] = as_held(column, row[column[1]])
  end
end

function Model:qualifies(...)
  local row = { arrival = math.huge }
  for index, key in ipairs(self.keys) do
    row[key.name] = select(index, ...)
  end
  self:round(row)
  if not self:accepts(row) then
    return invalid()
  elseif not (self.whole or self):has_room_for(row) then
    return false
  end
  local rows, position = copy(self.rows), self:position_of(row)
  rows[position] = row
  return self:number(rows, position)[position]
end

function Model:update_at(position, fields)
  local old = self.rows[position]
  if not old then
    return false
  end
  local row = copy(old)
  for name, value in pairs(fields) do
    row[name] = value
  end
  self:round(row)
  local holder = self:standing_position(row)
  if not self:accepts(row) or (holder and holder ~= position) then
    return invalid()
  end
  return self:rank_at(self:replace(old, row))
end

function Model:update(id, fields)
  local rank, message, code = self:update_at(self:best_position(id), fields)
  if rank and fields[self.id] then
    for _, position in ipairs(self:positions_of_player(id)) do
      self:update_at(position, { [self.id] = fields[self.id] })
    end
  end
  return rank, message, code
end

function Model:remove(id)
  local positions = self:positions_of_player(id)
  for index = #positions, 1, -1 do
    self:delete(positions[index])
  end
  return #positions
end

function Model:remove_at(position)
  local row = self:at(position)
  if not row then
    return false
  end
  self:delete(position)
  return row
end

function Model:remove_range(first, last)
  local rows = self:range(first, last)
  for index = #rows, 1, -1 do
    self:delete(rows[index].position)
  end
  return #rows
end

function Model:clear()
  self.rows, self.rows_by_id = {}, {}
  return true
end

-- Reads

function Model:range(first, last)
  first, last = math.max(first or 1, 1), math.min(last or math.huge, #self.rows)
  local ranks, list = self:number(self.rows, last), {}
  for position = first, last do
    local row = copy(self.rows[position])
    row.arrival, row.rank, row.position = nil, ranks[position], position
    list[#list + 1] = row
  end
  return list
end

function Model:at(position)
  return position and self:range(position, position)[1]
end

function Model:get(id)
  return self:at(self:best_position(id))
end

function Model:rank(id)
  return self:rank_at(self:best_position(id))
end

function Model:keys_of(row)
  local values = {}
  for index, key in ipairs(self.keys) do
    values[index] = row[key.name]
  end
  return unpack(values)
end

function Model:score(id)
  return self:keys_of(self:get(id) or {})
end

function Model:top(count)
  return self:range(1, count or 10)
end

function Model:page(number, size)
  size = size or 10
  return self:range((number - 1) * size + 1, number * size), math.ceil(#self.rows / size)
end

function Model:around(id, above, below)
  above = above or 2
  below = below or above
  local position = self:best_position(id)
  if not position then
    return {}
  end
  local first = math.max(1, math.min(position - above, #self.rows - above - below))
  return self:range(first, first + above + below)
end

function Model:among(ids)
  local wanted, list = {}, {}
  for _, id in ipairs(ids) do
    wanted[id] = true
  end
  for _, row in ipairs(self:range()) do
    if wanted[row[self.id]] then
      wanted[row[self.id]] = nil
      list[#list + 1] = row
    end
  end
  local ranks = self:number(list, #list)
  for index, row in ipairs(list) do
    row.group_rank = ranks[index]
  end
  return list
end

function Model:between(low, high, first, last)
  local name, list, found = self.keys[1].name, {}, 0
  for _, row in ipairs(self:range()) do
    if low <= row[name] and row[name] <= high then
      found = found + 1
      list[#list + 1] = found >= (first or 1) and found <= (last or math.huge) and row or nil
    end
  end
  return list
end

-- A group is a board of those rows alone, but a newcomer needs room on the whole board.
function Model:group(name, value)
  local view, rows = setmetatable(copy(self), Model), {}
  for _, row in ipairs(self.rows) do
    rows[#rows + 1] = row[name] == value and row or nil
  end
  view.whole = self
  view:restore(rows)
  return view
end

function Model:groups(name)
  local seen, list = {}, {}
  for _, row in ipairs(self.rows) do
    local value = row[name]
    if value ~= nil and not seen[value] then
      seen[value] = true
      list[#list + 1] = { value = value, count = self:group(name, value):count() }
    end
  end
  table.sort(list, function(a, b)
    return a.value < b.value
  end)
  return list
end

function Model:count(low, high)
  return #(low and self:between(low, high) or self.rows)
end

function Model:percentile(id)
  local row, worse = self.rows[self:best_position(id)], 0
  if not row then
    return nil
  end
  for _, other in ipairs(self.rows) do
    if compare(self.keys, row, other) < 0 then
      worse = worse + 1
    end
  end
  return 100 * worse / #self.rows
end

function Model:each(first, last)
  local rows, index = self:range(first, last), 0
  return function()
    index = index + 1
    local row = rows[index]
    if not row then
      return nil
    elseif self.id then
      return row.rank, row[self.id], self:keys_of(row)
    end
    return row.rank, self:keys_of(row)
  end
end

function Model:sorted(order, first, last)
  local keys, rows, list = parse_order(order), self:range(), {}
  table.sort(rows, function(a, b)
    local result = compare(keys, a, b)
    return result < 0 or (result == 0 and a.position < b.position)
  end)
  for index = math.max(first or 1, 1), math.min(last or math.huge, #rows) do
    list[#list + 1] = rows[index]
  end
  return list
end

return Model
