-- Opens a score file, which remembers no options: they come from the flags and from its header.
local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local found_columns = require "hiscore.cli.found_columns"
local output = require "hiscore.cli.output"
local survey = require "hiscore.survey"

local score_file = {}

score_file.NEEDS_ORDER = '%s is not sorted by highest score; give --order, such as "score asc"'
local MOST_LINES_TOLD = 10

---@class hiscore.cli.Reading
---@field options hiscore.Options with the text options
---@field board? hiscore.Board
---@field report any or the message, if there is no board
---@field code? string

---@param load hiscore.Loader
---@param options hiscore.Options
---@param text_options hiscore.TextOptions
---@return hiscore.cli.Reading
function score_file.read_as(load, options, text_options)
  for name, value in pairs(text_options) do
    options[name] = value
  end
  flags.new_board(options)
  local board, report, code = load(options)
  return { options = options, board = board, report = report, code = code }
end

---@param reading hiscore.cli.Reading
---@return boolean
local function is_whole(reading)
  return reading.board ~= nil and #reading.report.ignored + #reading.report.skipped == 0
end

---Reads the file with all the columns that it has, unless --columns names them.
---@param name string what messages call the file
---@param load hiscore.Loader
---@param args hiscore.cli.Arguments
---@return hiscore.cli.Reading
function score_file.read(name, load, args)
  local text_options, found = flags.text_options(args), nil
  local function read(key_type)
    return score_file.read_as(load, flags.board_options(args, found, key_type), text_options)
  end

  local reading
  if args.columns or not (args.format or ""):find("{", 1, true) then
    reading = read()
    if is_whole(reading) or (reading.code or "parse") ~= "parse" then
      return reading
    end
  end
  if not args.columns then
    output.progress("Finding the columns")
    local surveyed = survey(name, text_options, load)
    found = found_columns(surveyed, args.decimal)
    if text_options.header == nil then
      text_options.header = surveyed.header
    end
    if not reading and not found then
      return { options = {}, report = failure.describe(surveyed.message), code = "parse" }
    end
    reading = found and read() or reading
  end
  -- A key is a number, unless only another type reads every line.
  for _, key_type in ipairs(args.order and { "integer", "duration", "time" } or { "integer" }) do
    local retyped = not (reading.board and #reading.report.skipped == 0) and read(key_type)
    if retyped and retyped.board and #retyped.report.skipped == 0 then
      return retyped
    end
  end
  return reading
end

---Whether the file has its rows in the order of the board that was read from it.
---@param load hiscore.Loader
---@param reading hiscore.cli.Reading
---@return boolean
function score_file.is_in_order(load, reading)
  local texts = {}
  for i, order in ipairs { reading.options.order, {} } do
    local options = reading.board:options()
    options.order, options.keep, options.capacity = order, "all", nil
    local board = i == 1 and reading.report.dropped == 0 and reading.board
      or failure.check(load(options))
    texts[i] = board:serialize { format = "tsv" }
  end
  return texts[1] == texts[2]
end

---Fails if there is no board, and otherwise says what the reading left out.
---@param name string
---@param reading hiscore.cli.Reading
---@return hiscore.Board
function score_file.board(name, reading)
  local board, report = failure.check(reading.board, reading.report, reading.code)
  for i, skipped in ipairs(report.skipped) do
    if i > MOST_LINES_TOLD then
      output.tell(
        'skipped %s in all, which "hiscore check" lists',
        output.count(#report.skipped, "line")
      )
      break
    end
    output.tell("skipped %s:%d: %s", name, skipped.line, failure.with_flags(skipped.reason))
  end
  for _, label in ipairs(report.ignored) do
    output.tell('left out the column "%s" of %s, which the board does not have', label, name)
  end
  return board
end

return score_file
