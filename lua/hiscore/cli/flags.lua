-- The flags that stand for a board's options.
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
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
    choice("--keep", { "all", "best", "last", "sum" }, "What a player's next score does."),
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

---A board in memory. Options that do not go together are wrong usage.
---@param options hiscore.Options
---@return hiscore.Board
function flags.new_board(options)
  local is_valid, board = pcall(hiscore.new, options)
  if not is_valid then
    failure.misuse(
      "%s",
      (failure.describe(board):gsub("option '(%a+)'", "--%1"):gsub("^%-%-(%a+ of)", "the %1"))
    )
  end
  return board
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
---@param found? hiscore.Column[]
---@return hiscore.Column[]
local function columns_of(args, found)
  local columns = {}
  if args.columns then
    for i, word in ipairs(args.columns) do
      columns[i] = { word:match("^[^:]*"), type = word:match(":(.*)") }
    end
  elseif found then
    for i, column in ipairs(found) do
      columns[i] = { column[1], type = column.type, label = column.label }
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

---Without a flag it is `name`. Where one is needed, it may be the first column of text.
---@param args hiscore.cli.Arguments
---@param columns hiscore.Column[]
---@param is_key table<hiscore.Column, boolean>
---@return hiscore.Column?
local function id_column(args, columns, is_key)
  if args.id then
    return args.id ~= "false" and values.column(columns, args.id) or nil
  end
  local named = values.find_column(columns, "name")
  local is_needed = args.player or args.around or args.order or args.keep or args.columns
  if named or not (is_needed or args.create) then
    return named
  end
  for _, column in ipairs(columns) do
    if not is_key[column] and (column.type or "string") == "string" then
      return column
    end
  end
end

---The options that the flags ask for.
---@param args hiscore.cli.Arguments
---@param found? hiscore.Column[] those of a file, unless --columns names others
---@param key_type? string for keys whose type is unknown, or which were found to be text
---@return hiscore.Options
function flags.board_options(args, found, key_type)
  local columns = columns_of(args, found)
  local options = { columns = columns, order = {}, groups = args.groups and {} }
  options.keep, options.ties, options.capacity = args.keep, args.ties, args.capacity

  local is_key = {}
  for i, key in ipairs(args.order or { values.find_column(columns, "score") and "score" }) do
    local name, direction = split_key(key)
    local column = values.column(columns, name)
    if not (args.columns and column.type) and column.type ~= "integer" then
      column.type = (column.type ~= "number" or name == "score") and key_type or "number"
    end
    options.order[i], is_key[column] = column[1] .. direction, true
  end

  local function make_text(column)
    if not (args.columns and column.type) and (column.type ~= "integer" or column[1] == "name") then
      column.type = "string"
    end
    return column[1]
  end
  local id = id_column(args, columns, is_key)
  options.id = id and make_text(id) or false
  for i, name in ipairs(args.groups or {}) do
    options.groups[i] = make_text(values.column(columns, name))
  end
  return flags.new_board(options):options()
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
  parts[#parts + 1] = options.ties ~= "ordinal" and options.ties .. " ties" or nil
  parts[#parts + 1] = options.capacity and ("capacity %d"):format(options.capacity) or nil
  parts[#parts + 1] = options.groups and "groups " .. table.concat(options.groups, ", ") or nil
  return table.concat(parts, "; ")
end

return flags
