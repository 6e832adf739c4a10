local batches = require "hiscore.cli.batches"
local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local formulas = require "hiscore.cli.formulas"
local hiscore = require "hiscore"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local score_file = require "hiscore.cli.score_file"
local tables = require "hiscore.tables"
local values = require "hiscore.cli.values"

local import = {
  summary = "Submit the rows of a score file or of JSON to a board.",
  example = "old.csv game.db --board arcade --create --keep best",
}

---@param command table
function import.declare(command)
  command:argument("FILE", 'What to read, or "-" for standard input.'):target("file")
  place.declare(command)
  command:flag("--create", "Create the board if there is none.")
  flags.declare(command, 'Of FILE: tsv, csv, json or a template such as "{name}: {score}".')
end

---@param path string
---@return string
local function read_text(path)
  local file = path == "-" and io.stdin or failure.check(io.open(path, "rb"))
  local text, message = file:read("*a")
  if not text then
    failure.stop("%s: %s", path, message)
  elseif text:find("^SQLite format 3%z") then
    failure.stop('%s is an SQLite database; use "hiscore export" or "hiscore copy"', path)
  end
  return text
end

---@param args hiscore.cli.Arguments
---@param text string
---@return boolean
local function is_json(args, text)
  if args.format then
    return args.format == "json"
  end
  local start = text:match("^[\239\187\191%s]*(.?%s*.?)"):gsub("%s", "")
  return (args.file:lower():find("%.json$") or start:find("^%[[%[{%]]") or start:find('^{["}]'))
    ~= nil
end

---@param name string
---@param text string
---@param args hiscore.cli.Arguments
---@param options? hiscore.Options of the board, if it exists
---@return hiscore.cli.Reading
local function read_json(name, text, args, options)
  if args.header or args.decimal or args.encoding or args.on_error then
    failure.misuse("--header, --decimal, --encoding and --on-error do not apply to JSON")
  end
  local json_file = require "hiscore.cli.json_file"
  local file = json_file.decode(name, text)
  if not options then
    local pair_names =
      values.names(flags.board_options({ id = args.id, order = args.order }).columns)
    options =
      flags.board_options(args, not args.columns and json_file.columns(file, pair_names) or nil)
  end
  local board = hiscore.new(options)
  return { options = options, board = board, report = json_file.fill(file, board) }
end

---@param name string
---@param text string
---@param args hiscore.cli.Arguments
---@param options? hiscore.Options of the board, if it exists
---@return hiscore.cli.Reading
local function read_rows(name, text, args, options)
  local function load(reading_options)
    local board, report, code = hiscore.parse(text, reading_options)
    return board,
      board and report or tostring(report):gsub("^text", (name:gsub("%%", "%%%%"))),
      code
  end
  local reading = options and score_file.read_as(load, options, flags.text_options(args))
    or score_file.read(name, load, args)
  if options and not reading.board then -- where --columns cannot help
    local advice = "label the file's columns " .. table.concat(values.names(options.columns), ", ")
    reading.report = reading.report:gsub(failure.LABEL_ADVICE, (advice:gsub("%%", "%%%%")))
  end
  local is_csv = args.format == "csv" or not (args.format or text:find("^[^\n\t]*\t"))
  if reading.board and is_csv and formulas.may_be_in(text) then
    formulas.unguard(reading.board)
  end
  return reading
end

---The flags without those that describe FILE.
---@param args hiscore.cli.Arguments
---@return hiscore.cli.Arguments
local function flags_of_place(args)
  local kept = tables.merged(args)
  kept.format, kept.header, kept.decimal, kept.encoding, kept.on_error = nil, nil, nil, nil, nil
  return kept
end

---@param args hiscore.cli.Arguments
function import.run(args)
  if place.is_same_as_file(args) then
    failure.misuse("FILE and PLACE are the same file, so every row would be there twice")
  end
  local found = place.open(flags_of_place(args), "add")
  local name, text = args.file == "-" and "standard input" or args.file, read_text(args.file)
  local options = found.board and batches.holding_options(found.board:options())
  if options and options.keep == "last" then
    options.capacity = nil -- a poor score still replaces the player's stored one
  end
  local reading = (is_json(args, text) and read_json or read_rows)(name, text, args, options)
  local source, stored, changed = score_file.board(name, reading), 0, 0

  local function write(board)
    output.progress("Importing")
    changed = batches.submit(source, board, found.is_file, function(rows)
      stored = rows
      output.progress("Importing", not found.is_file and rows or nil, #source)
    end)
  end
  if found.board then
    failure.guard(function()
      write(found.board)
    end, function()
      return stored > 0 and ("at least the best %s are stored"):format(output.count(stored, "row"))
        or nil
    end)
  else
    options = batches.holding_options(source:options())
    options.groups = reading.options.groups
    found:create(options, write, function(board)
      return batches.is_start_of(source, board)
    end)
  end
  local rows = output.count(reading.report.rows, "row")
  output.say("Read %s, and added or updated %s.", rows, output.count(changed))
end

return import
