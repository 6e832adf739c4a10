local batches = require "hiscore.cli.batches"
local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local formulas = require "hiscore.cli.formulas"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local score_file = require "hiscore.cli.score_file"
local served_import = require "hiscore.cli.served_import"
local tables = require "hiscore.private.tables"
local whole_board = require "hiscore.cli.whole_board"

local import = {
  summary = "Submit the rows of a score file or of JSON to a board.",
  example = "old.csv game.db --board arcade --create --keep best",
}

---@param command table
function import.declare(command)
  command:argument("FILE", 'What to read, or "-" for standard input.'):target("file")
  place.declare(command)
  command:flag("--create", "Create the board if there is none.")
  command:flag("--add", "Add to a board that has rows, where a second import would count twice.")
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

---@param text string
---@param args hiscore.cli.Arguments
---@param target hiscore.cli.Target
---@return hiscore.cli.Reading
local function read_rows(text, args, target)
  local name = args.file == "-" and "standard input" or args.file
  local rows = (args.format or "tsv") == "tsv" and formulas.unguard_header(text) or text
  local reading = score_file.read({ name = name, path = name, text = rows }, args, target)
  local separator = reading.separator or ""
  local is_tsv = separator == "\t"
  local has_guards = text:find("'", 1, true) and separator:find("[\t,;]")
  if reading.board and has_guards and formulas.may_be_in(text, is_tsv) then
    formulas.unguard(reading.board, is_tsv)
  end
  if reading.board and reading.doubt then
    failure.misuse("%s", reading.doubt)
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

---@param found hiscore.cli.Place
---@param args hiscore.cli.Arguments
---@return hiscore.cli.Target
local function target_of(found, args)
  if found.served then
    return function(survey)
      return served_import.holding_options(found:options(), survey, args.id)
    end
  elseif not found.board then
    return "new"
  end
  local options = batches.holding_options(found.board:options())
  if options.keep == "last" or options.keep == "first" then
    options.capacity = nil -- which rows count depends on the players that are stored
  end
  return options
end

---@param args hiscore.cli.Arguments
function import.run(args)
  if place.is_same_as_file(args) then
    failure.misuse("FILE and PLACE are the same file, so every row would be there twice")
  end
  local found = place.open(flags_of_place(args), "add")
  local text, target = read_text(args.file), target_of(found, args)
  local reading = read_rows(text, args, target)
  if found.game and target == "new" and reading.board and not args.id then
    local options = served_import.options_of_export(found.game, reading)
    reading = options and read_rows(text, args, options) or reading
  end
  local source, stored, changed = score_file.board(reading), 0, 0
  local keep = reading.options.keep
  if found.board and (keep == "all" or keep == "sum") and #found.board > 0 and not args.add then
    local advice = '%s has rows, and under keep "%s" any that it already has would count twice; '
    failure.misuse(advice .. "--add imports them all the same", found.name, keep)
  end

  local function write(board)
    output.progress("Importing")
    changed = batches.submit(source, board, found.is_file, function(rows)
      stored = rows
      output.progress("Importing", not found.is_file and rows or nil, #source)
    end)
  end
  if found.served then
    changed = served_import.submit(found, source, args.add)
  elseif found.board then
    failure.guard(function()
      found:write(write)
    end, function()
      return stored > 0 and ("at least the best %s are stored"):format(output.count(stored, "row"))
        or nil
    end)
  else
    local options = batches.holding_options(source:options())
    options.groups = reading.options.groups
    whole_board(found, options, write)
    output.tell("created %s: %s", found.name, flags.describe(options))
  end
  local rows = output.count(reading.report.rows, "row")
  output.say("Read %s, and added or updated %s.", rows, output.count(changed))
end

return import
