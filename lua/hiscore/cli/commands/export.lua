local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local formulas = require "hiscore.cli.formulas"
local hiscore = require "hiscore"
local locations = require "hiscore.private.locations"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local served = require "hiscore.cli.served"
local values = require "hiscore.cli.values"

local printable = require("hiscore.private.text").printable

local export = {
  summary = "Write a board as TSV, CSV or JSON.",
  example = "game.db --board arcade arcade.csv",
}

local FORMATS = { tsv = true, csv = true, json = true }

---@param command table
function export.declare(command)
  place.declare(command)
  command
    :argument("FILE", 'What to write: a .tsv, .csv or .json file, or "-" for standard output.')
    :target("file")
  command:flag("--replace", "Replace FILE if it exists.")
  flags.declare(command, "To write: tsv, csv or json. Or the template of the file that is read.")
end

---@param board hiscore.Board
---@param path string
---@return integer rows
local function write_json(board, path)
  local rows, parts = board:range(), {} -- at once, since others may be writing
  require "hiscore.cli.json_list"(board:options().columns, rows, function(text, done)
    if path == "-" then
      output.write(text)
    else
      parts[#parts + 1] = text
    end
    if path ~= "-" or not output.is_terminal(1) then
      output.progress("Exporting", done, #rows)
    end
  end)
  if path ~= "-" then
    failure.check(hiscore._internal.programs.save_text(path, table.concat(parts)))
  end
  return #rows
end

---@param board hiscore.Board
---@param format string
---@param path string
local function write_text(board, format, path)
  local plain = { format = format, header = true, decimal = ".", encoding = "utf-8" }
  local text = failure.check(board:serialize(plain))
  if formulas.may_be_in(text, format == "tsv") then
    text = failure.check(formulas.guard(board, format == "tsv"):serialize(plain))
  end
  if path ~= "-" then
    failure.check(hiscore._internal.programs.save_text(path, text))
  else
    output.write(output.is_terminal(1) and printable(text, true) or text)
  end
end

---@param args hiscore.cli.Arguments
---@return string
local function choose_format(args)
  local extension = args.file:lower():match("%.(%a+)$")
  local format = FORMATS[args.format] and args.format or args.file == "-" and "tsv" or extension
  if FORMATS[extension] and extension ~= format then
    failure.misuse("FILE ends in .%s, so leave out --format %s", extension, format)
  elseif not FORMATS[format] or (format == "json" and args.file ~= "-" and extension ~= "json") then
    failure.misuse('FILE must end in .tsv, .csv or .json, or be "-"')
  elseif place.is_same_as_file(args) then
    failure.misuse("that would overwrite %s; choose another FILE", args.place)
  elseif args.file == "-" then
    return format
  end
  local target, folder = locations.locate(args.file), args.file:match("^(.*/)")
  if target.kind ~= "file" then
    failure.misuse('%s is a store, not a file; "hiscore copy" fills a store', args.file)
  elseif folder and not locations.locate(folder).exists then
    failure.stop("there is no folder %s; check the path", folder)
  elseif target.exists and not args.replace then
    local advice = '%s exists; --replace overwrites it, and "hiscore import" adds rows to it'
    failure.misuse(advice, args.file)
  end
  return format
end

---@param args hiscore.cli.Arguments
function export.run(args)
  local format = choose_format(args)
  args.format = not FORMATS[args.format] and args.format or nil
  local found = place.open(args, "read")
  local board = found.board --[[@as hiscore.Board]]
  if found:has_players() then
    local rows = board:range()
    board = values.list(served.add_names(found.game, board:options(), rows), rows)
  end
  local count = #board
  output.progress("Exporting " .. output.count(count, "row"))
  if format == "json" then
    count = write_json(board, args.file)
  else
    write_text(board, format, args.file)
  end
  if args.file ~= "-" then
    output.say("Wrote %s to %s.", output.count(count, "row"), args.file)
  end
end

return export
