-- A board's options as a database remembers them.
--
-- This is a stored format: TSV with one row for each setting, of the board or of a column. A
-- column's `field` is its place in stored rows, which never changes. Every capacity that the board
-- has had is listed, and every value that `alter` has replaced, so that a game from before a change
-- is told from one that makes its own.
--
-- A board that was made without options has no `keep` row, which reads as the default.
local hiscore = require "hiscore"
local index_of = require("hiscore.private.tables").index_of

local internal = hiscore._internal.stores

local stored_options = {}

---@class hiscore.Remembered
---@field options table
---@field fields string[] every stored column, in the order of stored rows
---@field is_unchosen? boolean whether the board was made without options
---@field capacities number[] `math.huge` for none
---@field earlier { column: string?, setting: string, value: string|number }[] as `spelled` gives it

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

---The options with their defaults, or what is wrong with them. Any other error passes through: one
---about memory says nothing of the options.
---@param options any
---@return table? checked
---@return string? mistake
function stored_options.try(options)
  local succeeded, result = pcall(internal.check_options, options)
  if succeeded then
    return result
  end
  return nil, type(result) == "table" and result.mistake or error(result, 0)
end

---A setting as it is stored: an integer with every digit on every Lua, and "none" for no limit.
---@param column? table nil for a setting of the board
---@param setting string
---@param value any
---@return string|number
function stored_options.spelled(column, setting, value)
  local is_whole = column and (column.type == "integer" or column.type == "time")
  if value == nil or value == math.huge then
    return "none"
  elseif type(value) ~= "number" then
    return tostring(value)
  end
  return is_whole and LIMITS[setting] and (math.type and "%d" or "%.0f"):format(value) or value
end

---@param remembered hiscore.Remembered
---@return string
function stored_options.encode(remembered)
  local list, options = hiscore.new(SETTINGS), remembered.options
  local function put(column, setting, value)
    if value ~= nil then
      value = stored_options.spelled(column, setting, value)
      local kind = type(value) == "number" and "number" or "text"
      assert(list:submit { column = column and column[1], setting = setting, [kind] = value })
    end
  end
  local function put_earlier(column)
    for _, earlier in ipairs(remembered.earlier) do
      if earlier.column == (column and column[1]) then
        put(column, "earlier " .. earlier.setting, earlier.value)
      end
    end
  end
  for _, option in ipairs(OPTIONS) do
    if option.scope == "fixed" and not (option.name == "keep" and remembered.is_unchosen) then
      put(nil, option.name, options[option.name] or nil)
    end
  end
  for _, term in ipairs(options.order) do
    put(nil, "order", term)
  end
  for _, capacity in ipairs(remembered.capacities) do
    put(nil, "capacity", capacity)
  end
  for _, name in ipairs(options.groups or {}) do
    put(nil, "groups", name)
  end
  put(nil, "remember", options.remember)
  put_earlier(nil)
  for _, column in ipairs(options.columns) do
    put(column, "field", index_of(remembered.fields, column[1]))
    for _, option in ipairs(COLUMN_OPTIONS) do
      put(column, option.name, column[option.name])
    end
    put_earlier(column)
  end
  return (assert(list:serialize()))
end

---@param remembered hiscore.Remembered
---@param name? string of a column
---@param setting string
---@param value string|number
local function take_setting(remembered, name, setting, value)
  local options = remembered.options
  local column, earlier = options.columns[#options.columns], setting:match("^earlier (.*)")
  if earlier then
    table.insert(remembered.earlier, { column = name, setting = earlier, value = value })
  elseif setting == "field" then
    remembered.fields[value], options.columns[#options.columns + 1] = name, { name }
  elseif name and setting == "sum" then
    column.sum = value == "true"
  elseif name then
    column[setting] = value
  elseif setting == "order" or setting == "groups" then
    table.insert(options[setting], value)
  elseif setting == "capacity" then
    options.capacity = value == "none" and math.huge or value
    table.insert(remembered.capacities, options.capacity)
  elseif setting == "remember" then
    options.remember = value == "none" and math.huge or value
  else
    options[setting] = value
  end
end

---@param text string
---@return hiscore.Remembered? remembered
---@return string? damage
function stored_options.decode(text)
  local options = { id = false, order = {}, columns = {}, groups = {} }
  local remembered = { options = options, fields = {}, capacities = {}, earlier = {} }
  local list, message, code = hiscore.parse(text, SETTINGS)
  if not list then
    return nil, code ~= "memory" and tostring(message) or error(message, 0)
  end
  for _, row in ipairs(list:range()) do
    local setting, value = row.setting, row.text or row.number
    if not (setting and value) or (setting ~= "field" and row.column and #options.columns == 0) then
      return nil, "a setting is incomplete"
    end
    take_setting(remembered, row.column, setting, value)
  end
  local checked, damage = stored_options.try(options)
  if not checked then
    return nil, damage
  elseif #remembered.capacities == 0 then
    return nil, "the capacity is missing"
  end
  for _, column in ipairs(options.columns) do
    if not index_of(remembered.fields, column[1]) then
      return nil, "a column has no field"
    end
  end
  remembered.options, remembered.is_unchosen = checked, options.keep == nil
  return remembered
end

return stored_options
