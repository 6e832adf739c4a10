-- Reads scores from JSON, in the shapes that games and web services save them in.
local dkjson = require "dkjson"
local failure = require "hiscore.cli.failure"
local json = require "hiscore.private.json"
local output = require "hiscore.cli.output"
local values = require "hiscore.cli.values"

local json_file = {}

local BATCH = 10000
local SHAPES = "a list of objects, a list of [name, score] pairs, or an object of names and scores"
local STANDING = { rank = true, position = true, group_rank = true }
local WRAPPERS =
  { scores = true, highscores = true, leaderboard = true, players = true, data = true }
local NULL = dkjson.null
local ZEROS = {
  __index = function()
    return 0
  end,
}

-- dkjson lets a name through in a list.
local LIST = {
  __newindex = function(list, index, value)
    if index ~= #list + 1 then
      failure.stop('not valid JSON: a list holds a ":"; names and values go between { and }')
    end
    rawset(list, index, value)
  end,
}
-- An object becomes a list of its names and values by turns, which keeps their order and repeats.
-- dkjson stores a value with no name, as in {"Ann": 1,200}, at 1, so 0 keeps the first name.
local OBJECT = {
  __newindex = function(object, name, value)
    local count = #object
    if count == 0 then
      rawset(object, 0, type(name) == "string" and name)
    end
    rawset(object, count + 1, tostring(name))
    rawset(object, count + 2, value)
  end,
}
local NAMELESS = "a value has no name; write numbers without commas or blanks"

---@class hiscore.cli.JsonFile
---@field name string for messages
---@field items table[] objects, or lists of an id and keys
---@field are_objects boolean

---@param value any
---@return boolean
local function is_nested(value)
  return type(value) == "table" and value ~= NULL
end

---@param object table
---@param name string
---@return any
local function field_of(object, name)
  for at = 1, #object, 2 do
    if object[at]:lower() == name:lower() then
      return object[at + 1]
    end
  end
end

---The rows that an object stands for: those that it wraps, itself, or one for each member.
---@param name string
---@param object table
---@param id_name string
---@return table[]
local function items_in(name, object, id_name)
  if object[0] ~= object[1] then
    failure.stop("%s is not valid JSON: %s", name, NAMELESS)
  end
  local nested, lists, has_text = {}, {}, false -- where they are; a wrapper counts as a list
  for at = 2, #object, 2 do
    local key, value = object[at - 1]:lower(), object[at]
    local is_list, is_wrapper = getmetatable(value) == LIST, WRAPPERS[key:gsub("_", "")]
    local wraps = is_wrapper and is_nested(value) and (is_list or not field_of(value, "score"))
    lists[#lists + 1] = (wraps or is_list and (value[1] ~= nil or #object == 2)) and at or nil
    nested[#nested + 1] = is_nested(value) and at or nil
    has_text = has_text or (key == id_name and type(value) == "string")
  end
  local at_rows = lists[1] or nested[1]
  local inner = object[at_rows or -1]
  local is_named = inner and WRAPPERS[object[at_rows - 1]:lower():gsub("_", "")]
  local rivals = is_named and lists or nested
  if lists[1] and rivals[2] then
    local problem = '%s has several lists, such as "%s" and "%s"; save one of them by itself'
    failure.stop(problem, name, object[rivals[1] - 1], object[rivals[2] - 1])
  elseif lists[1] or (#nested == 1 and is_nested(inner[2])) then
    return getmetatable(inner) == LIST and inner or items_in(name, inner, id_name)
  elseif has_text then
    return { object }
  end
  local items = {}
  for at = 2, #object, 2 do
    local id, value = object[at - 1], object[at]
    if getmetatable(value) == OBJECT then
      local own = field_of(value, id_name)
      local label = own == nil and id_name or "id" -- Two players may have one name.
      if own ~= id and field_of(value, label) == nil and value[0] == value[1] then
        local row = setmetatable({}, OBJECT)
        row[label] = id
        for field = 1, #value do
          rawset(row, field + 2, value[field])
        end
        value = row
      end
    end
    items[#items + 1] = is_nested(value) and value or { id, value }
  end
  return items
end

---Puts the names first, if every item is a list that has its name last.
---@param items any[]
local function put_names_first(items)
  local has_word = false
  for _, item in ipairs(items) do
    if not is_nested(item) or type(item[1]) ~= "number" or type(item[#item]) ~= "string" then
      return
    end
    has_word = has_word or not item[#item]:find("^[-+]?%d[%d.:eTZ+-]*$")
  end
  for _, item in ipairs(has_word and items or {}) do
    setmetatable(item, nil)
    table.insert(item, 1, table.remove(item))
  end
end

---@param name string
---@param text string one value, or one for each row
---@param id_name string what to call the names of an object's members
---@return hiscore.cli.JsonFile
function json_file.decode(name, text, id_name)
  if text:find("^\255\254") or text:find("^\254\255") then
    failure.stop("%s is in UTF-16, but JSON must be UTF-8; save it in that encoding", name)
  end
  local items = {}
  local start = 1 ---@type integer?
  repeat
    local decoded, finish, problem = dkjson.decode(text, start, NULL, OBJECT, LIST)
    if problem then
      failure.stop("%s is not valid JSON: %s", name, problem)
    elseif not is_nested(decoded) then
      failure.stop("%s should hold %s", name, SHAPES)
    end
    items[#items + 1], start = decoded, text:find("%S", finish)
  until not start
  if #items == 1 then
    items = getmetatable(items[1]) == OBJECT and items_in(name, items[1], id_name) or items[1]
  end
  put_names_first(items)
  return { name = name, items = items, are_objects = getmetatable(items[1]) == OBJECT }
end

---@param file hiscore.cli.JsonFile
---@param index integer
---@param problem string
local function refuse(file, index, problem)
  failure.stop("%s: item %d: %s", file.name, index, problem)
end

---@param file hiscore.cli.JsonFile
---@param index integer
---@return table
local function item_at(file, index)
  local item = file.items[index]
  if not is_nested(item) or (getmetatable(item) == OBJECT) ~= file.are_objects then
    refuse(file, index, "the file should hold " .. SHAPES)
  elseif file.are_objects and item[0] ~= item[1] then
    refuse(file, index, NAMELESS)
  end
  return item
end

---@param value any
---@return "long"|"whole"|"fraction"|"string"
local function kind_of(value)
  if type(value) ~= "number" then
    local digits = type(value) == "string" and value:match("^%-?([1-9]%d*)$") or ""
    local fits = #digits < 19 or (#digits == 19 and digits <= "9223372036854775808")
    return #digits > 15 and fits and "long" or "string"
  elseif value % 1 ~= 0 or math.abs(value + 0.0) > 2 ^ 63 then
    return "fraction"
  elseif value > -2 ^ 53 and value < 2 ^ 53 then
    return "whole"
  end
  return math.type and math.type(value) == "float" and "fraction" or "long"
end

---Counts a value as csrc/text/findings.h does, and also under its kind.
---@param counts table
---@param value any
local function tally(counts, value)
  local number = (type(value) == "number" or type(value) == "string") and tonumber(value)
  local kind = kind_of(value)
  counts.values, counts[kind] = counts.values + 1, counts[kind] + 1
  if number then
    counts.numbers = counts.numbers + 1
    counts.rises = counts.rises + (number > (counts.last or number) and 1 or 0)
    counts.falls = counts.falls + (number < (counts.last or number) and 1 or 0)
    counts.places = counts.places + (number >= 1 and number % 1 == 0 and 1 or 0)
    counts.last, counts.last_place = number, math.max(counts.last_place, number)
  end
end

---The columns of the items, each with the type that holds all its values.
---@param file hiscore.cli.JsonFile
---@param pair_names string[] what the values of a pair are called
---@param args hiscore.cli.Arguments
---@return hiscore.Survey
function json_file.survey(file, pair_names, args)
  local columns, counts_by_name = {}, {}
  local function find_counts(name)
    local lowered = name:lower()
    if args.columns and not table.concat(args.columns):lower():find(lowered, 1, true) then
      return nil
    end
    local column = values.find_column(columns, name) --[[@as hiscore.FoundColumn?]]
    if not (column or STANDING[name]) then
      local is_plain = lowered == "name" or lowered == "score"
      column = { is_plain and lowered or name, counts = setmetatable({ last = false }, ZEROS) }
      columns[#columns + 1] = column
    end
    if #columns > 32 then
      failure.stop("%s has over 32 fields; name the ones to import in --columns", file.name)
    end
    return column and column.counts
  end
  local function note(name, value)
    if counts_by_name[name] == nil then
      counts_by_name[name] = find_counts(name) or false
    end
    if counts_by_name[name] and value ~= NULL then
      tally(counts_by_name[name], value)
    end
  end
  for index = 1, #file.items do
    local item = item_at(file, index)
    if file.are_objects then
      for at = 2, #item, 2 do
        note(item[at - 1], item[at])
      end
    else
      for at = 1, math.min(#item, #pair_names) do
        note(pair_names[at], item[at])
      end
    end
  end
  for _, column in ipairs(columns) do
    local is_integer = column.counts.long > 0 and column.counts.fraction == 0
    column.type = column.counts.string > 0 and "string" or is_integer and "integer" or "number"
  end
  return {
    columns = columns,
    rows = #file.items,
    has_header = true,
    is_bare = #columns == 0,
    separator = "",
  }
end

---@param column hiscore.Column
---@param value any
---@return any value, string? message
local function convert(column, value)
  local kind = type(value)
  if kind == "string" then
    return values.parse(column, value)
  elseif kind == "table" or (kind == "boolean" and column.type ~= "string") then
    local advice = "%s is not a number or a string; mend it, or leave it out of --columns"
    return nil, advice:format(column[1])
  elseif column.type ~= "string" then
    return value
  elseif kind == "number" and not (math.type and math.type(value) == "integer") then
    local is_exact = value > -2 ^ 53 and value < 2 ^ 53
    return is_exact and json.numeral(value) or nil, column[1] .. " may have lost digits; quote it"
  end
  return tostring(value)
end

---Submits the items to a board in memory.
---@param file hiscore.cli.JsonFile
---@param board hiscore.Board
---@param needed hiscore.Column[] what each item must have, in the order of a pair's values
---@return hiscore.Report
function json_file.fill(file, board, needed)
  local options, report = board:options(), { rows = #file.items, skipped = {}, ignored = {} }
  local column_of = setmetatable({}, {
    __index = function(known, name)
      known[name] = values.find_column(options.columns, name) or false
      if not known[name] then
        table.insert(report.ignored, name)
      end
      return known[name]
    end,
  })
  local step = file.are_objects and 2 or 1
  for index = 1, #file.items do
    local item, row = item_at(file, index), {}
    if not file.are_objects and #item ~= #needed then
      refuse(file, index, ("it should be [%s]"):format(values.listed(needed)))
    end
    for at = step, #item, step do
      local column = not file.are_objects and needed[at] or column_of[item[at - 1]]
      if column and item[at] ~= NULL then
        local value, message = convert(column, item[at])
        if value == nil or row[column[1]] ~= nil then
          refuse(file, index, value == nil and message or column[1] .. " is there twice")
        end
        row[column[1]] = value
      end
    end
    for _, column in ipairs(needed) do
      if row[column[1]] == nil and column.default == nil then
        refuse(file, index, ('it has no "%s"'):format(column[1]))
      end
    end
    local rank, message = board:submit(row)
    if rank == nil then
      refuse(file, index, failure.with_flags(message))
    elseif index % BATCH == 0 then
      output.progress("Checking", index, #file.items)
    end
  end
  report.dropped = report.rows - #board
  return report
end

return json_file
