-- Opens a score file, which remembers no options: they come from the flags and from its header.
local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local found_columns = require "hiscore.cli.found_columns"
local hiscore = require "hiscore"
local output = require "hiscore.cli.output"
local survey_of = require "hiscore.private.survey"
local tables = require "hiscore.private.tables"
local values = require "hiscore.cli.values"

local score_file = {}

score_file.NEEDS_ORDER = '%s is not sorted by highest score; give --order, such as "score asc"'
local GIVE_ORDER = 'give --order "%s asc" or "%s desc"'
local IS_ASCENDING = "%s is in ascending order, so the best may be first or last; " .. GIVE_ORDER
local READ_INI = 'give --format "{name}={score}", and --on-error skip to pass over sections'
local MOST_LINES_TOLD = 10
-- Fewer rows than this are often in ascending order by chance.
local LEAST_TELLING_ROWS = 5

---A file, or a text that was read from somewhere.
---@class hiscore.cli.Source
---@field name string for messages
---@field path string
---@field text? string
---@field open? fun(options: table): hiscore.Board?, any, string? given if it is to be written to

---The options of the board that an import is for, a function that chooses them, or "new".
---@alias hiscore.cli.Target hiscore.Options|(fun(survey: hiscore.Survey): hiscore.Options)|"new"

---@class hiscore.cli.Reading
---@field source hiscore.cli.Source
---@field options hiscore.Options with the text options
---@field load fun(options: table): hiscore.Board?, any, string? reads the rows into memory
---@field board? hiscore.Board
---@field report any or the message, if there is no board
---@field code? string
---@field separator? string of a text's fields
---@field ranks? string the label of a column that numbers the rows
---@field doubt? string a message, if the rows could be best first or worst first
---@field rival? hiscore.Column which may be the id, in place of the one that was guessed
---@field is_json? boolean

---The flags for a new board, which must rank by something.
---@param name string
---@param survey hiscore.Survey
---@param args hiscore.cli.Arguments
---@param ranks? hiscore.Column
---@return hiscore.cli.Arguments
local function with_order(name, survey, args, ranks)
  if args.order or values.find_column(flags.board_options(args, survey).columns, "score") then
    return args
  end
  local numbers, is_shown = {}, false
  for _, column in ipairs(args.columns and {} or survey.columns) do
    local is_id = values.find_column({ column }, args.id or "id")
      or found_columns.identifies(column)
    local may_rank = found_columns.holds_numbers(column) or 2 * column.counts.places > survey.rows
    if may_rank and not is_id and column ~= ranks then
      numbers[#numbers + 1], is_shown = column[1], found_columns.shows_order(column)
    end
  end
  if #numbers ~= 1 then
    local choice = numbers[1] and " (" .. table.concat(numbers, ", ") .. ")" or ""
    local advice = '%s has no column "score"; name the key%s with --order, or give --order "" for '
    failure.misuse(advice .. "a plain list", name, choice)
  elseif not is_shown then
    local key = numbers[1]
    failure.misuse("%s does not show which end is best; " .. GIVE_ORDER, name, key, key)
  end
  return tables.merged(args, { order = numbers })
end

---The options for a file's rows, and what is in doubt about them.
---@param name string
---@param survey hiscore.Survey
---@param args hiscore.cli.Arguments
---@param target? hiscore.cli.Target
---@return table # the start of a reading
local function plan(name, survey, args, target)
  if target and target ~= "new" then
    return { options = type(target) == "function" and target(survey) or target }
  end
  local ranks, index = found_columns.ranks(survey)
  local named = table.concat(args.order or {}, " ") .. " " .. (args.id or "")
  for word in named:gmatch("%S+") do
    ranks = ranks and not values.find_column({ ranks }, word) and ranks or nil
  end
  ranks = not args.columns and ranks or nil
  -- Without a label, or past the number of rows, they may as well be the players' numbers.
  if target and ranks and survey.has_header and ranks.counts.last_place <= survey.rows then
    table.remove(survey.columns, index)
  end
  local options, key =
    flags.board_options(target and with_order(name, survey, args, ranks) or args, survey)
  local planned = { options = options, ranks = ranks and (ranks.label or ranks[1]) }
  planned.rival = not (args.id or args.columns) and found_columns.rival_id(survey, options) or nil
  local is_telling = survey.rows >= LEAST_TELLING_ROWS or (ranks and ranks.counts.falls == 0)
  if not args.order and key and is_telling and key.rises > 0 and key.falls + key.clocks == 0 then
    local column = values.keys(options)[1][1]
    planned.doubt = IS_ASCENDING:format(name, column, column)
  end
  return planned
end

---Sets `board`, `report` and `code`.
---@param reading hiscore.cli.Reading
local function load_rows(reading)
  flags.checked(reading.options)
  local load = reading.source.open or reading.load
  reading.board, reading.report, reading.code = load(reading.options)
end

---@param options hiscore.Options
---@return hiscore.Column[] # the id, if there is one, and then the keys
local function needed_columns(options)
  local needed = values.keys(options)
  if options.id then
    table.insert(needed, 1, values.column(options.columns, options.id))
  end
  return needed
end

---@param source hiscore.cli.Source
---@param args hiscore.cli.Arguments
---@return string? # the whole text, if it is JSON
local function json_text(source, args)
  local function is_json(text)
    if args.format then
      return args.format == "json"
    end
    local start = text:match("^[\239\187\191%s]*(.?%s*.?)"):gsub("%s", "")
    return start:find("^%[[%[{%]]") or start:find('^{["}]') or source.path:lower():find("%.json$")
  end
  if source.text then
    return is_json(source.text) and source.text or nil
  end
  local file = io.open(source.path, "rb")
  if file then
    local start = file:read(4096) or ""
    local text = is_json(start) and start .. (file:read("*a") or "") or nil
    file:close()
    return text
  end
end

---@param source hiscore.cli.Source
---@param text string
---@param args hiscore.cli.Arguments
---@param target? hiscore.cli.Target
---@return hiscore.cli.Reading
local function read_json(source, text, args, target)
  if args.header or args.decimal or args.encoding or args.on_error == "skip" and target then
    failure.misuse("--header, --decimal, --encoding and --on-error do not apply to JSON")
  end
  local json_file = require "hiscore.cli.json_file"
  local known = type(target) == "table" and target
  local implied = known or flags.board_options { id = args.id, order = args.order }
  local file = json_file.decode(source.name, text, implied.id or "name")
  local reading = known and { options = known }
    or plan(source.name, json_file.survey(file, values.names(implied.columns), args), args, target)
  local needed = needed_columns(hiscore.new(reading.options):options())
  function reading.load(options)
    local board = hiscore.new(options)
    return board, json_file.fill(file, board, needed)
  end
  reading.source, reading.is_json = source, true
  reading.board, reading.report = reading.load(reading.options)
  return reading
end

---Fails if a header lacks the id or a key of the board that its rows are for.
---@param name string
---@param survey hiscore.Survey
---@param options hiscore.Options
local function check_labels(name, survey, options)
  for _, column in ipairs(survey.has_header and needed_columns(options) or {}) do
    local found = values.find_column(survey.columns, column.label)
    if not (found or values.find_column(survey.columns, column[1])) then
      local names = values.listed(options.columns)
      failure.stop('%s has no column "%s"; label the file\'s columns %s', name, column[1], names)
    end
  end
end

---Takes two passes: one finds the columns, and one the rows.
---@param source hiscore.cli.Source
---@param args hiscore.cli.Arguments
---@param target? hiscore.cli.Target
---@return table # a reading, or only its `report` and `code`
local function read_text(source, args, target)
  local text_options, is_described = flags.text_options(args), target and target ~= "new"
  flags.checked { encoding = args.encoding, decimal = args.decimal }
  local survey, message, code = survey_of(source.path, text_options, source.text)
  if not survey then
    return { report = message, code = code }
  elseif survey.too_wide and not (is_described or args.columns) then
    local way_out = survey.has_header and "name the ones to read in --columns" or "delete some"
    return { report = survey.too_wide .. "; " .. way_out, code = "parse" }
  end
  found_columns.settle(survey.columns)
  local reading = plan(source.name, survey, args, target)
  if not (is_described or args.columns or survey.is_bare) then
    -- Told of a header, the reader passes any titles until it finds the id or a key.
    local can_find = survey.has_header and (reading.options.id or reading.options.order[1])
    text_options.header = can_find and true or survey.header
  end
  reading.options = tables.merged(reading.options, text_options)
  reading.source, reading.load, reading.separator = source, survey.load, survey.separator
  load_rows(reading)
  local foreign = survey.is_foreign(reading.board and reading.report)
  if foreign then
    local way_out = survey.language == "INI" and READ_INI
      or "save its rows as CSV or JSON, in UTF-8"
    return { report = ("%s (%s)"):format(foreign, way_out), code = "parse" }
  elseif is_described and not (reading.board or survey.too_wide) then
    check_labels(source.name, survey, reading.options)
  elseif reading.board and source.open and reading.report.dropped > 0 then
    local warning = "--keep or --capacity leaves out %s of %s; a write makes a backup first"
    output.tell(warning, output.count(reading.report.dropped, "row"), source.name)
  end
  return reading
end

---Reads the file with all the columns that it has, unless --columns or `target` names them.
---@param source hiscore.cli.Source
---@param args hiscore.cli.Arguments
---@param target? hiscore.cli.Target
---@return hiscore.cli.Reading
function score_file.read(source, args, target)
  local json = json_text(source, args)
  local reading = json and read_json(source, json, args, target) or read_text(source, args, target)
  local board, options = reading.board, reading.options
  if board and reading.rival and options.keep ~= "all" and #board < reading.report.rows then
    local advice = "the players of %s could be in the column %s or %s; name one with --id"
    failure.misuse(advice, source.name, options.id, reading.rival[1])
  end
  return reading
end

---Reads the rows again, and leaves them in the order in which the file has them.
---@param reading hiscore.cli.Reading
function score_file.read_unsorted(reading)
  reading.options.order = {}
  load_rows(reading)
end

---Whether the file has its rows in the order of the board that was read from it.
---@param reading hiscore.cli.Reading
---@return boolean
function score_file.is_in_order(reading)
  local texts = {}
  for i, order in ipairs { reading.options.order, {} } do
    local options = tables.merged(reading.options, { order = order, keep = "all" })
    options.capacity = nil
    local board = i == 1 and reading.report.dropped == 0 and reading.board
      or failure.check(reading.load(options))
    texts[i] = board:serialize { format = "tsv" }
  end
  return texts[1] == texts[2]
end

---Fails if there is no board, and otherwise says what the reading left out.
---@param reading hiscore.cli.Reading
---@return hiscore.Board
function score_file.board(reading)
  local board, report = failure.check(reading.board, reading.report, reading.code)
  local name = reading.source.name
  for i, skipped in ipairs(report.skipped) do
    if i > MOST_LINES_TOLD then
      local lines = output.count(#report.skipped, "line")
      output.tell('skipped %s in all, which "hiscore check" lists', lines)
      break
    end
    output.tell("skipped %s:%d: %s", name, skipped.line, failure.with_flags(skipped.reason))
  end
  for _, label in ipairs(report.ignored) do
    local reason = label == reading.ranks and "whose ranks follow from the order"
      or "which the board does not have"
    output.tell('left out the column "%s" of %s, %s', label, name, reason)
  end
  return board
end

---Names the score files in a folder that are none of its boards.
---@param location hiscore.Location
function score_file.tell_strays(location)
  local strays = location.kind == "folder" and hiscore._internal.programs.strays(location.path)
  for file in (strays or ""):gmatch("(%Z+%.[CTct][Ss][Vv])%z") do
    output.tell('left out "%s", which is not named as a board; "hiscore import" reads it', file)
  end
end

return score_file
