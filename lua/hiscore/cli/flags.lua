-- The flags that stand for a board's options.
local failure = require "hiscore.cli.failure"
local found_columns = require "hiscore.cli.found_columns"
local stored_options = require "hiscore.private.stored_options"
local values = require "hiscore.cli.values"

local flags = {}

local ESCAPES = { n = "\n", t = "\t", ["\\"] = "\\" }
local BOOLEANS = { ["true"] = true, ["false"] = false }

---@alias hiscore.cli.Arguments table<string, any> what argparse returns

---@param word string
---@return integer? number, string? message
function flags.positive_integer(word)
  local number = word:find("^%d+$") and #word <= 9 and tonumber(word) or 0
  if number < 1 then
    return nil, ('"%s" is not a whole number from 1 to 999999999'):format(word)
  end
  return number
end

---@param word string
---@return string[]
local function split_list(word)
  local items = {}
  for item in word:gmatch("[^,]+") do
    items[#items + 1] = item:match("^%s*(.-)%s*$")
  end
  return items
end

---@param word string
---@return string
local function unescape(word)
  return (word:gsub("\\(.)", ESCAPES))
end

---@param command table from argparse
---@param format_help? string where --format means more than the layout of the file that is read
function flags.declare(command, format_help)
  local function option(name, argument, convert, help)
    return command:option(name, help):overwrite(false):argname(argument):convert(convert)
  end
  local function choice(name, choices, help)
    return command:option(name, help):overwrite(false):choices(choices)
  end
  format_help = format_help or 'tsv, csv or a template such as "{name}: {score}".'
  command:group(
    "Rules of a file or a new board",
    option("--order", "KEYS", split_list, 'The keys, such as "score,time asc".'),
    choice("--keep", { "all", "best", "last", "sum", "first" }, "What a player's next score does."),
    choice("--ties", { "ordinal", "competition", "dense" }, "How equal rows are ranked."),
    option("--capacity", "N", flags.positive_integer, "The most rows to hold."),
    option("--id", "COLUMN", tostring, 'The column that names the player, or "false".'),
    option("--columns", "LIST", split_list, 'Every column, such as "name,score,car:string".'),
    option("--groups", "LIST", split_list, "The columns to rank within.")
  )
  command:group(
    "Reading a file",
    option("--format", "FORMAT", unescape, format_help),
    choice("--header", { "true", "false" }, "Whether the first line holds labels."),
    option("--decimal", "MARK", tostring, 'The decimal mark, "." or ",".'),
    option("--encoding", "NAME", tostring, "utf-8, utf-16le, utf-16be or windows-1252."),
    choice("--on-error", { "fail", "skip" }, "What a bad line does.")
  )
end

---@param args hiscore.cli.Arguments
---@return hiscore.TextOptions
function flags.text_options(args)
  return {
    format = args.format,
    header = BOOLEANS[args.header],
    decimal = args.decimal,
    encoding = args.encoding,
    on_error = args.on_error,
  }
end

---The options as a board would give them. Those that do not go together are wrong usage.
---@param options hiscore.Options
---@return hiscore.Options
function flags.checked(options)
  local checked, mistake = stored_options.try(options)
  if mistake then
    failure.misuse("%s", (mistake:gsub("option '(%a+)'", "--%1"):gsub("^%-%-(%a+ of)", "the %1")))
  end
  return checked --[[@as hiscore.Options]]
end

---@param key string such as "time asc"
---@return string column, string direction with its blank, or empty
local function split_key(key)
  local column, direction = key:match("^(.-)%s+(%a+)$")
  if direction == "asc" or direction == "desc" then
    return column, " " .. direction
  end
  return key, ""
end

---@param args hiscore.cli.Arguments
---@param found? hiscore.FoundColumn[]
---@return hiscore.FoundColumn[]
local function columns_of(args, found)
  local columns = {}
  if args.columns then
    for i, word in ipairs(args.columns) do
      columns[i] = { word:match("^[^:]*"), type = word:match(":(.*)") }
    end
  elseif found then
    for i, column in ipairs(found) do
      columns[i] = { column[1], type = column.type, label = column.label, counts = column.counts }
    end
  else
    columns[1] = args.id ~= "false" and { args.id or "name" } or nil
    for _, key in ipairs(args.order or { "score" }) do
      columns[#columns + 1] = { (split_key(key)) }
    end
    for _, name in ipairs(args.groups or {}) do
      columns[#columns + 1] = { name }
    end
  end
  return columns
end

---@param args hiscore.cli.Arguments
---@param columns hiscore.FoundColumn[]
---@param is_taken table<hiscore.Column, boolean> the keys and the groups
---@return hiscore.Column?
local function id_column(args, columns, is_taken)
  if args.id then
    return args.id ~= "false" and values.column(columns, args.id) or nil
  end
  local named = values.find_column(columns, "name")
  local is_needed = args.player or args.around or args.keep or args.create
  if named or not (is_needed or args.order or args.columns) then
    return named
  end
  local candidates = found_columns.id_candidates(columns, is_taken)
  if #candidates == 1 or args.columns then -- there, a column without a type may be any
    return candidates[1]
  elseif candidates[2] and is_needed then
    local names = table.concat(values.names(candidates), " or ")
    failure.misuse("the players could be in the column %s; name one with --id", names)
  end
end

---A key is a number, unless only another type reads all its values.
---@param column hiscore.Column
---@param counts? table
---@param is_named boolean whether --order names it
---@return string
local function key_type(column, counts, is_named)
  if column.type == "integer" or (counts and counts.inexact > 0) then
    return "integer"
  end
  counts = is_named and counts or { clocks = 0, times = 0 }
  return counts.times > 0 and "time" or counts.clocks > 0 and "duration" or "number"
end

---Whether a file has just the columns that the flags imply: the id, the keys and the groups.
---@param args hiscore.cli.Arguments
---@param survey hiscore.Survey
---@return boolean
local function has_implied_columns(args, survey)
  local implied = columns_of(args)
  local fits = #implied == #survey.columns and survey.separator ~= ""
  fits = fits and (survey.has_header or args.order ~= nil)
  for _, column in ipairs(survey.has_header and implied or {}) do
    fits = fits
      and column[1]:find("^%l+$") ~= nil
      and values.find_column(survey.columns, column[1]) ~= nil
  end
  return survey.is_bare or fits
end

---The options that the flags ask for.
---@param args hiscore.cli.Arguments
---@param survey? hiscore.Survey of a file, whose columns count unless --columns names others
---@return hiscore.Options options
---@return table? counts of the first key's values
function flags.board_options(args, survey)
  local columns =
    columns_of(args, survey and not has_implied_columns(args, survey) and survey.columns or nil)
  local options = { columns = columns, order = {}, groups = args.groups and {} }
  options.keep, options.ties, options.capacity = args.keep, args.ties, args.capacity

  local is_taken, counts = {}, {}
  for i, key in ipairs(args.order or { values.find_column(columns, "score") and "score" }) do
    local name, direction = split_key(key)
    local column = values.column(columns, name)
    counts[i] = survey and found_columns.counts_of(survey, columns, column)
    if not (args.columns and column.type) then
      column.type = key_type(column, counts[i], args.order ~= nil)
    end
    options.order[i], is_taken[column] = column[1] .. direction, true
  end

  local function make_text(column)
    if not (args.columns and column.type) and (column.type ~= "integer" or column[1] == "name") then
      column.type = "string"
    end
    is_taken[column] = true
    return column[1]
  end
  for i, name in ipairs(args.groups or {}) do
    options.groups[i] = make_text(values.column(columns, name))
  end
  local id = id_column(args, columns, is_taken)
  options.id = id and make_text(id) or false
  for _, column in ipairs(columns) do
    column.counts = nil
  end
  return flags.checked(options), counts[1]
end

---Fails if the flags say something else than a database remembers.
---@param args hiscore.cli.Arguments
---@param stored hiscore.Options
function flags.check_against(args, stored)
  local function expect(name, fits, has)
    if args[name] and not fits then
      failure.misuse("the board has %s %s, which it remembers; leave out --%s", name, has, name)
    end
  end
  for _, name in ipairs { "keep", "ties", "capacity", "id" } do
    local has = tostring(stored[name] or name ~= "id" and "unlimited")
    expect(name, tostring(args[name]) == has, has)
  end
  for name, has in pairs { order = stored.order, groups = stored.groups or {} } do
    local fits = #(args[name] or {}) == #has
    for i, word in ipairs(fits and args[name] or {}) do
      local column, direction = split_key(word)
      local found = values.column(stored.columns, column)
      if name == "order" and direction == "" then
        direction = found.type == "duration" and " asc" or " desc"
      end
      fits = fits and found[1] .. direction == has[i]
    end
    expect(name, fits, '"' .. table.concat(has, ",") .. '"')
  end
  for _, given in ipairs(args.columns and columns_of(args) or {}) do
    local column = values.column(stored.columns, given[1])
    local has = column[1] .. ":" .. column.type
    expect("columns", (given.type or column.type) == column.type, has)
  end
end

---@param options hiscore.Options
---@return string # such as "keep best; score desc; capacity 10"
function flags.describe(options)
  local order = #options.order > 0 and table.concat(options.order, ", ") or "in order of arrival"
  local parts = { order, "keep " .. options.keep }
  parts[#parts + 1] = options.id and options.id ~= "name" and "id " .. options.id or nil
  parts[#parts + 1] = options.ties ~= "ordinal" and options.ties .. " ties" or nil
  parts[#parts + 1] = options.capacity and ("capacity %d"):format(options.capacity) or nil
  parts[#parts + 1] = options.groups and "groups " .. table.concat(options.groups, ", ") or nil
  return table.concat(parts, "; ")
end

return flags
