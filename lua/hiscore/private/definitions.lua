-- Settles a board's options between what a database remembers and what a game wants.
local hiscore = require "hiscore"
local stored_options = require "hiscore.private.stored_options"
local tables = require "hiscore.private.tables"

local internal = hiscore._internal.stores
local index_of, spelled = tables.index_of, stored_options.spelled

local OPTIONS, COLUMN_OPTIONS = internal.options.board, internal.options.column
local MOST_COLUMNS = 32

local definitions = {}

---What a store needs in order to open a board.
---@class hiscore.Definition
---@field name string
---@field options table for the board in this process
---@field stored table the options of the stored board, which may have more columns and groups
---@field fields string[] every stored column, in the order of stored rows
---@field text string the options as they should now be stored
---@field if_unwritten? boolean whether to store them only if the board was never written to
---@field common? table where a store may keep what the boards that share it have in common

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
definitions.find_column = find_column

---@param mistake? string
---@return string? # the message for a caller who made it
local function bad_options(mistake)
  return mistake and ("bad options (%s)"):format(mistake)
end

---@param stored hiscore.Remembered
---@param column? table
---@param setting string
---@param value any
---@return boolean
local function was_stored(stored, column, setting, value)
  for _, earlier in ipairs(stored.earlier) do
    local is_same = earlier.column == (column and column[1]) and earlier.setting == setting
    if is_same and earlier.value == spelled(column, setting, value) then
      return true
    end
  end
  return false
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

---The first difference in what can never change, or in a label or a bound that the board never had.
---@param stored hiscore.Remembered
---@param wanted table
---@param is_altering? boolean then labels and bounds may be anything
---@return string?
local function first_clash(stored, wanted, is_altering)
  local old = stored.options
  local found = difference("order", table.concat(old.order, ", "), table.concat(wanted.order, ", "))
  for _, option in ipairs(OPTIONS) do
    if option.scope == "fixed" then
      found = found or difference(option.name, old[option.name], wanted[option.name])
    end
  end
  for _, column in ipairs(wanted.columns) do
    local name = column[1]
    local known = find_column(old, name)
    if known then
      local is_group = index_of(wanted.groups or {}, name) ~= nil
      local what = ("whether column %s is in groups"):format(name)
      found = found or difference(what, index_of(old.groups or {}, name) ~= nil, is_group)
      for _, option in ipairs(COLUMN_OPTIONS) do
        local rule = option.name
        local may_differ = option.scope == "alterable"
          and (is_altering or was_stored(stored, column, rule, column[rule]))
        if not (found or may_differ) then
          found = difference(("%s of column %s"):format(rule, name), known[rule], column[rule])
        end
      end
    end
  end
  return found
end

---Adds to `stored` what a game update brings: columns, a higher capacity, a longer `remember`.
---@param stored hiscore.Remembered
---@param wanted table
---@return string? problem
local function take_update(stored, wanted)
  local options, after, capacity = stored.options, 0, wanted.capacity or math.huge
  if capacity < (options.capacity or math.huge) and not index_of(stored.capacities, capacity) then
    return difference("capacity", options.capacity or "none", capacity)
  elseif capacity > (stored.capacities[#stored.capacities] or 0) then
    table.insert(stored.capacities, capacity)
    options.capacity = wanted.capacity
  end
  for _, column in ipairs(wanted.columns) do
    local known = find_column(options, column[1])
    after = known and index_of(options.columns, known) or after + 1
    if not known then
      table.insert(options.columns, after, column)
      table.insert(stored.fields, column[1])
    end
  end
  for _, name in ipairs(wanted.groups or {}) do
    options.groups = options.groups or {}
    if not index_of(options.groups, name) then
      table.insert(options.groups, name)
    end
  end
  local remember = wanted.remember or 0
  if remember > (options.remember or 0) and not was_stored(stored, nil, "remember", remember) then
    options.remember = remember
  end
  if #stored.fields > MOST_COLUMNS then
    return ("it would have more than %d columns"):format(MOST_COLUMNS)
  end
  local _, mistake = stored_options.try(options)
  return mistake and "with the stored columns, " .. mistake
end

---The definition for a game that wants those options, under the stored ones where they differ.
---@param name string
---@param stored hiscore.Remembered
---@param wanted table
---@return hiscore.Definition
local function define(name, stored, wanted)
  local options = internal.check_options(wanted)
  options.capacity, options.remember = stored.options.capacity, stored.options.remember
  for index, column in ipairs(options.columns) do
    options.columns[index] = find_column(stored.options, column[1])
  end
  return {
    name = name,
    options = options,
    stored = stored.options,
    fields = stored.fields,
    text = stored_options.encode(stored),
  }
end

---@param name string
---@param text string
---@return hiscore.Remembered?, string?, string?
local function decode(name, text)
  local stored, damage = stored_options.decode(text)
  if not stored then
    return nil, ("the options of board %q are damaged: %s"):format(name, damage), "corrupt"
  end
  return stored
end

---Checks a caller's options, and fills in their defaults. Raises as `hiscore.new` does.
---@param given? table
---@return table options
function definitions.check(given)
  local checked, mistake = stored_options.try(given)
  return checked or error(bad_options(mistake), 3)
end

---Whether a caller's options give any of the board's rules or columns.
---@param given table
---@return boolean
function definitions.names_shape(given)
  for _, option in ipairs(OPTIONS) do
    if (option.scope == "fixed" or option.scope == "shaping") and given[option.name] ~= nil then
      return true
    end
  end
  return false
end

---Whether a caller's options say anything that lasts beyond its own handle.
---@param given table
---@return boolean
local function are_chosen(given)
  return definitions.names_shape(given) or (given.groups or given.remember or given.starters) ~= nil
end

---The rows that a new board with those options begins with, or the caller's mistake in them.
---@param options table that are valid but for `starters`
---@return table[]? rows
---@return string? mistake
function definitions.starters(options)
  local is_made, result = pcall(internal.new, options)
  if is_made then
    return result:range()
  end
  local mistake = type(result) == "table" and rawget(result, "mistake") or error(result, 0)
  return nil, bad_options(mistake)
end

---A caller's options, with the stored ones for those that it leaves out. Options that fit as they
---are may be an older version's, which must not touch later columns, so only `capacity` is added.
---@param name string
---@param stored hiscore.Remembered
---@param given table
---@return table? wanted
---@return string? message
---@return string? code nil for a mistake of the caller's
local function completed(name, stored, given)
  local old, alone = stored.options, stored_options.try(given)
  local options = tables.merged(old, given)
  if alone and definitions.names_shape(given) and not first_clash(stored, alone) then
    return tables.merged(alone, { capacity = given.capacity == nil and old.capacity or nil })
  elseif given.groups == nil and type(given.columns) == "table" then
    options.groups = {}
    for _, column in ipairs(given.columns) do
      local field = type(column) == "table" and column[1] or column
      options.groups[#options.groups + 1] = index_of(old.groups or {}, field) and field or nil
    end
  end
  local wanted, mistake = stored_options.try(options)
  if alone and not wanted then
    return nil, ("board %q: with its stored options, %s"):format(name, mistake), "schema"
  end
  return wanted, bad_options(mistake)
end

---The definition with which a caller's options replace those of a board that was made without any.
---@param name string
---@param text string
---@param given table
---@return hiscore.Definition? # nil if it was made with some, or these are none or not enough
function definitions.first_choice(name, text, given)
  local stored = are_chosen(given) and stored_options.decode(text)
  if stored and stored.is_unchosen then
    local definition = definitions.settle(name, nil, given)
    return definition and tables.merged(definition, { if_unwritten = true })
  end
end

---@param name string of the board
---@param text? string what is stored; nil for a new board
---@param given table the caller's options
---@return hiscore.Definition? definition
---@return string? message
---@return string? code nil for a mistake of the caller's
function definitions.settle(name, text, given)
  local stored, wanted, message, code
  if text then
    stored, message, code = decode(name, text)
    if stored then
      wanted, message, code = completed(name, stored, given)
    end
  else
    wanted, message = stored_options.try(given)
    message = bad_options(message)
    stored = { fields = {}, capacities = {}, earlier = {}, is_unchosen = not are_chosen(given) }
    stored.options = tables.merged(wanted or {}, { columns = {} })
  end
  if not (stored and wanted) then
    return nil, message, code
  end
  local clash = first_clash(stored, wanted)
  local lasting = clash and first_clash(stored, wanted, true)
  local problem = lasting or clash or take_update(stored, wanted)
  if problem then
    local advice = clash and not lasting and "change labels, min and max with store:alter"
      or "an update may only add columns or raise the capacity"
    return nil, ("board %q: %s; %s"):format(name, problem, advice), "schema"
  end
  return define(name, stored, wanted)
end

---A board's definition as it is stored.
---@param name string
---@param text string
---@return hiscore.Definition?, string?, string?
function definitions.stored(name, text)
  local stored, message, code = decode(name, text)
  return stored and define(name, stored, stored.options), message, code
end

---The definition of an open board, now that other options are stored. It keeps its own columns, and
---takes their labels and bounds as they are now.
---@param definition hiscore.Definition
---@param text string
---@return hiscore.Definition?, string?, string?
function definitions.follow(definition, text)
  local stored, message, code = decode(definition.name, text)
  if not stored then
    return nil, message, code
  end
  local suits = not first_clash(stored, definition.options, true)
  for index, field in ipairs(definition.fields) do
    suits = suits and (stored.fields[index] == field or not find_column(definition.options, field))
  end
  if not suits then
    local problem = "the stored options of board %q have changed, as when its store is restored"
      .. " from an earlier copy; open the board again with store:board"
    return nil, problem:format(definition.name), "schema"
  end
  return define(definition.name, stored, definition.options)
end

---The stored options with the labels, bounds and `remember` that `changes` gives. Whatever else it
---gives must be as stored.
---@param name string
---@param text string
---@param changes table
---@return hiscore.Definition? definition
---@return string? message
---@return string? code nil for a mistake of the caller's
function definitions.alter(name, text, changes)
  local stored, message, code = decode(name, text)
  if not stored then
    return nil, message, code
  end
  local old, problem = stored.options, nil
  local merged = tables.merged(old, changes)
  if type(changes.columns) == "table" then
    merged.columns = tables.merged(old.columns)
    for key, change in pairs(changes.columns) do
      change = type(change) == "table" and change or { change }
      local known = find_column(old, change[1])
      if type(key) ~= "number" or type(change[1]) ~= "string" then
        return nil, bad_options("option 'columns' must list columns, each with its name first")
      elseif known then
        merged.columns[index_of(old.columns, known)] = tables.merged(known, change)
      else
        problem = problem or ("it has no column %q"):format(change[1])
      end
    end
  end
  local new, mistake = stored_options.try(merged)
  if not new then
    return nil, bad_options(mistake)
  end
  problem = problem
    or first_clash(stored, new, true)
    or difference("capacity", old.capacity or "none", new.capacity or "none")
  if problem then
    local advice = "alter may only change labels, min, max and remember"
    return nil, ("board %q: %s; %s"):format(name, problem, advice), "schema"
  end
  local function note_change(column, setting, before, after)
    if before ~= after and not was_stored(stored, column, setting, before) then
      local value = spelled(column, setting, before)
      table.insert(
        stored.earlier,
        { column = column and column[1], setting = setting, value = value }
      )
    end
  end
  note_change(nil, "remember", old.remember or new.remember, new.remember)
  for index, column in ipairs(old.columns) do
    for _, option in ipairs(COLUMN_OPTIONS) do
      note_change(column, option.name, column[option.name], new.columns[index][option.name])
    end
  end
  stored.options, stored.is_unchosen = new, false
  return define(name, stored, new)
end

return definitions
