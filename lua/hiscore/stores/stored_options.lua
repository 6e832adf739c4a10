-- How a database remembers a board's options, and what a game update may change in them.
--
-- This is a stored format: TSV with one row for each setting, of the board or of a column. A
-- column's `field` is its place in stored rows, which never changes. Every capacity that the board
-- has had is listed, so that a game from before a raise is told from one that lowers it.
local hiscore = require "hiscore"

local internal = hiscore._internal.stores

local stored_options = {}

---What a store needs in order to open a board.
---@class hiscore.Definition
---@field options table for the board in this process
---@field fields string[] every stored column, in the order of stored rows
---@field text string the options as they should now be stored

---@class hiscore.Remembered
---@field options table
---@field fields string[]
---@field capacities number[] `math.huge` for none

local SETTINGS = {
  id = false,
  order = {},
  format = "tsv",
  header = true,
  columns = {
    { "column", type = "string" },
    { "setting", type = "string" },
    { "text", type = "string" },
    { "number", type = "number" },
  },
}
local OPTIONS, COLUMN_OPTIONS = internal.options.board, internal.options.column
local LIMITS = { min = true, max = true, default = true }
local MOST_COLUMNS = 32

---@param list any[]
---@param wanted any
---@return integer?
local function index_of(list, wanted)
  for index, value in ipairs(list) do
    if value == wanted then
      return index
    end
  end
end

---The options with their defaults, or what is wrong with them. Any other error passes through: one
---about memory says nothing of the options.
---@param options any
---@return table? checked
---@return string? mistake
local function try_options(options)
  local succeeded, result = pcall(internal.check_options, options)
  if succeeded then
    return result
  end
  return nil, type(result) == "table" and result.mistake or error(result, 0)
end

---Every digit, on every Lua.
---@param integer integer|string
---@return string
local function digits(integer)
  return type(integer) == "string" and integer or (math.type and "%d" or "%.0f"):format(integer)
end

---@param list hiscore.Board
---@param column? string nil for a setting of the board
---@param setting string
---@param value any
local function put(list, column, setting, value)
  if type(value) == "number" then
    assert(list:submit { column = column, setting = setting, number = value })
  elseif value ~= nil then
    assert(list:submit { column = column, setting = setting, text = tostring(value) })
  end
end

---@param remembered hiscore.Remembered
---@return string
local function encode(remembered)
  local list = hiscore.new(SETTINGS)
  local options = remembered.options
  for _, option in ipairs(OPTIONS) do
    put(list, nil, option.name, option.scope == "fixed" and options[option.name] or nil)
  end
  for _, term in ipairs(options.order) do
    put(list, nil, "order", term)
  end
  for _, capacity in ipairs(remembered.capacities) do
    put(list, nil, "capacity", capacity == math.huge and "none" or capacity)
  end
  for _, column in ipairs(options.columns) do
    put(list, column[1], "field", index_of(remembered.fields, column[1]))
    for _, option in ipairs(COLUMN_OPTIONS) do
      local rule = option.name
      local is_integer = column.type == "integer" and LIMITS[rule] and column[rule]
      put(list, column[1], rule, is_integer and digits(column[rule]) or column[rule])
    end
  end
  return (assert(list:serialize()))
end

---@param text string
---@return hiscore.Remembered? remembered
---@return string? damage
local function decode(text)
  local options, fields, capacities = { id = false, order = {}, columns = {} }, {}, {}
  local columns, list, message, code = options.columns, hiscore.parse(text, SETTINGS)
  if not list then
    return nil, code ~= "memory" and tostring(message) or error(message, 0)
  end
  for _, row in ipairs(list:range()) do
    local setting, value = row.setting, row.text or row.number
    if not (setting and value) or (setting ~= "field" and row.column and #columns == 0) then
      return nil, "a setting is incomplete"
    elseif setting == "field" then
      fields[value], columns[#columns + 1] = row.column, { row.column }
    elseif row.column and setting == "sum" then
      columns[#columns].sum = value == "true"
    elseif row.column then
      columns[#columns][setting] = value
    elseif setting == "order" then
      table.insert(options.order, value)
    elseif setting == "capacity" then
      options.capacity = value == "none" and math.huge or value
      table.insert(capacities, options.capacity)
    else
      options[setting] = value
    end
  end
  local checked, damage = try_options(options)
  damage = damage or #capacities == 0 and "the capacity is missing" or nil
  for _, column in ipairs(columns) do
    damage = damage or not index_of(fields, column[1]) and "a column has no field" or nil
  end
  return not damage and { options = checked, fields = fields, capacities = capacities } or nil,
    damage
end

---@param what string
---@param stored any
---@param wanted any
---@return string?
local function difference(what, stored, wanted)
  if stored ~= wanted then
    return ("%s is stored as %s, not %s"):format(what, tostring(stored), tostring(wanted))
  end
end

---@param options table
---@param name string
---@return table?
local function find_column(options, name)
  for _, column in ipairs(options.columns) do
    if column[1] == name then
      return column
    end
  end
end

---The first change that a game update may not make.
---@param stored hiscore.Remembered
---@param wanted table
---@return string?
local function forbidden_change(stored, wanted)
  local old = stored.options
  local found = difference("order", table.concat(old.order, ", "), table.concat(wanted.order, ", "))
  for _, option in ipairs(OPTIONS) do
    if option.scope == "fixed" then
      found = found or difference(option.name, old[option.name], wanted[option.name])
    end
  end
  for _, column in ipairs(wanted.columns) do
    local known = find_column(old, column[1]) or column
    for _, option in ipairs(COLUMN_OPTIONS) do
      local rule = option.name
      found = found
        or difference(("%s of column %s"):format(rule, column[1]), known[rule], column[rule])
    end
  end
  local capacity = wanted.capacity or math.huge
  if capacity < (old.capacity or math.huge) and not index_of(stored.capacities, capacity) then
    found = found or difference("capacity", old.capacity or "none", capacity)
  end
  return found
end

---Adds to `stored` the columns and the capacity that `wanted` brings.
---@param stored hiscore.Remembered
---@param wanted table
local function take_update(stored, wanted)
  local columns, after = stored.options.columns, 0
  for _, column in ipairs(wanted.columns) do
    local known = find_column(stored.options, column[1])
    if known then
      after = index_of(columns, known) or after
    else
      after = after + 1
      table.insert(columns, after, column)
      table.insert(stored.fields, column[1])
    end
  end
  if (wanted.capacity or math.huge) > (stored.capacities[#stored.capacities] or 0) then
    table.insert(stored.capacities, wanted.capacity or math.huge)
    stored.options.capacity = wanted.capacity
  end
end

---Checks a caller's options, and fills in their defaults. Raises as `hiscore.new` does.
---@param given? table
---@return table options
---@return boolean names_shape false if they say nothing about the board itself
function stored_options.check(given)
  local checked, mistake = try_options(given)
  if not checked then
    error(("bad options (%s)"):format(mistake), 3)
  end
  local names_shape = false
  for _, option in ipairs(OPTIONS) do
    names_shape = names_shape or (option.scope ~= "local" and (given or {})[option.name] ~= nil)
  end
  return checked, names_shape
end

---Settles a board's options between what is stored and what a caller wants.
---@param name string of the board, for messages
---@param text? string what is stored; nil for a new board
---@param wanted table from `check`
---@param names_shape boolean from `check`
---@return hiscore.Definition? definition
---@return string? message
---@return string? code
function stored_options.settle(name, text, wanted, names_shape)
  local stored = { options = internal.check_options(wanted), fields = {}, capacities = {} }
  stored.options.columns = {}
  if text then
    local decoded, damage = decode(text)
    if not decoded then
      return nil, ("the options of board %q are damaged: %s"):format(name, damage), "corrupt"
    end
    stored = decoded
  end
  local chosen = (names_shape or not text) and wanted or stored.options
  local problem = forbidden_change(stored, chosen)
  if not problem then
    take_update(stored, chosen)
    if #stored.fields > MOST_COLUMNS then
      problem = ("it would have more than %d columns"):format(MOST_COLUMNS)
    elseif not try_options(stored.options) then
      problem = "a new column has the label of a stored one"
    end
  end
  if problem then
    local advice = "an update may only add columns or raise the capacity"
    return nil, ("board %q: %s; %s"):format(name, problem, advice), "schema"
  end
  local options = internal.check_options(chosen)
  options.capacity = stored.options.capacity
  for _, option in ipairs(OPTIONS) do
    if option.scope == "local" then
      options[option.name] = wanted[option.name]
    end
  end
  return { options = options, fields = stored.fields, text = encode(stored) }
end

return stored_options
