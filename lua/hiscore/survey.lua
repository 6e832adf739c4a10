-- Reads a score file whose columns nobody has named. It is private to examples/convert.lua and the
-- `hiscore` command. What it finds decides that script's results, which must not change.
local hiscore = require "hiscore"
local tables = require "hiscore.tables"

---@alias hiscore.Loader fun(options: table): hiscore.Board?, any, string?

---@class hiscore.Survey
---@field board? hiscore.Board
---@field report? hiscore.Report
---@field message? string why there is no board
---@field rows integer
---@field columns? hiscore.Column[] of a list in the file's order; nil for bare names and scores
---@field texts? table[] the rows, with the columns whose type was to be found as text
---@field header? boolean the option that `columns` go with

---@alias hiscore.SurveyReader fun(columns: table[]?, header: boolean?): hiscore.Survey

---Without `columns`, the reader reads names and scores. With them, it keeps the file's order.
---@param load hiscore.Loader
---@param given hiscore.TextOptions
---@return hiscore.SurveyReader
local function reader_of(load, given)
  return function(columns, header)
    local options = tables.merged(given, { on_error = "skip", header = header })
    if columns then
      options.columns, options.id, options.order = columns, false, {}
    end
    -- A file's labels may be no valid columns. The load is left unprotected, for Ctrl-C's sake.
    local is_valid, flaw = pcall(hiscore.new, options)
    if not is_valid then
      return { message = flaw, rows = 0 }
    end
    local board, result = load(options)
    if not board then
      return { message = result, rows = 0 }
    end
    return { board = board, report = result, rows = #board, columns = columns, header = header }
  end
end

---A header that names none of the board's columns is reported whole, as ignored.
---@param read hiscore.SurveyReader
---@return string[]
local function first_fields(read)
  local probe = read({ { "no_such_column", type = "string" } }, true)
  local fields = probe.report and probe.report.ignored or {}
  if #fields == 1 then -- a board of one column has no cause to look for semicolons
    local line = table.remove(fields)
    for field in line:gmatch("[^;]+") do
      fields[#fields + 1] = field:match('^%s*"?(.-)"?%s*$')
    end
  end
  return fields
end

---@param labels string[]
---@param word string
---@return boolean
local function has_label(labels, word)
  for _, label in ipairs(labels) do
    if label:lower():match("^%s*(.-)%s*$") == word then
      return true
    end
  end
  return false
end

---@param fields string[]
---@return boolean
local function any_starts_with_digit(fields)
  for _, field in ipairs(fields) do
    if field:find("^%s*[-+]?%d") then
      return true
    end
  end
  return false
end

---The type that keeps every value of a column. As a string, -5 would gain an apostrophe in CSV; as
---a number, 007 would lose its zeros.
---@param rows table[]
---@param name string
---@param decimal? string
---@return string
local function narrowest_type(rows, name, decimal)
  local found = "integer"
  for _, row in ipairs(rows) do
    local whole, rest = (row[name] or "0"):match("^%-?(%d+)(.*)$")
    if not whole or whole:find("^0.") then
      return "string"
    elseif #whole + #rest <= 16 and rest:find(decimal == "," and "^,%d+$" or "^%.%d+$") then
      found = "number"
    elseif rest ~= "" then
      return "string"
    end
  end
  return found
end

---Reads `columns`, giving each that has no type the narrowest that loses no row.
---@param read hiscore.SurveyReader
---@param columns table[]
---@param header? boolean
---@param decimal? string
---@return hiscore.Survey
local function read_columns(read, columns, header, decimal)
  local texts = {}
  for i, column in ipairs(columns) do
    texts[i] = { column[1], label = column.label, type = column.type or "string" }
  end
  local as_text = read(texts, header)
  if not as_text.board then
    return as_text
  end
  local rows = as_text.board:range()
  for _, column in ipairs(columns) do
    column.type = column.type or narrowest_type(rows, column[1], decimal)
  end
  local typed = read(columns, header)
  local fuller = typed.rows >= as_text.rows and typed or as_text
  fuller.texts = rows
  return fuller
end

---@param template string
---@return table[]
local function template_columns(template)
  local columns = {}
  for name in template:gsub("{{", ""):gmatch("{([^{}]+)}") do
    if name ~= "_" then
      columns[#columns + 1] = { name, type = name == "score" and "number" or nil }
    end
  end
  return columns
end

---@param fields string[]
---@param header boolean whether the fields are labels
---@return table[]
local function file_columns(fields, header)
  local columns = {}
  for i, field in ipairs(fields) do
    local is_score = header and has_label({ field }, "score")
    if not header or field ~= "" then -- the reader ignores what stands under no heading
      local label = header and field or nil
      columns[#columns + 1] = { "field" .. i, label = label, type = is_score and "number" or nil }
    end
  end
  return columns
end

---Reads the file both as names with scores and as a table of any columns, and takes the fuller.
---Bad lines are skipped.
---@param path string what messages call the file
---@param options hiscore.TextOptions
---@param load hiscore.Loader
---@return hiscore.Survey
return function(path, options, load)
  local read = reader_of(load, options)
  if options.format and options.format:find("{", 1, true) then
    return read_columns(read, template_columns(options.format), nil, options.decimal)
  end
  local scores = read()
  local fault = scores.report and scores.report.skipped[1]
  if fault and fault.reason:find("^the file looks like") then
    return { message = ("%s:%d: %s"):format(path, fault.line, fault.reason), rows = 0 }
  elseif (scores.message or ""):find(": the file looks like", 1, true) then
    return scores
  end
  local fields = first_fields(read)
  local ignored = scores.report and scores.report.ignored or {}
  if #ignored > 0 and not has_label(fields, "score") then -- a title stands above the header
    fields = { "name", "score" }
    for i, label in ipairs(ignored) do
      fields[i + 2] = label
    end
  end
  local header = options.header
  if header == nil then
    header = not any_starts_with_digit(fields)
  end
  -- Two bare fields are a name and a score, and a bad score must not pass as text.
  if #fields == 0 or (scores.rows > 0 and (#fields == 1 or (#fields == 2 and not header))) then
    return scores
  elseif #fields <= 2 and not header and not scores.board then
    return scores
  elseif #fields == 1 and header and not (options.header or has_label(fields, "score")) then
    return scores
  end
  -- Left to detect a header, the reader also finds the separator that fits its labels.
  local any = read_columns(read, file_columns(fields, header), header and nil, options.decimal)
  local is_fuller = any.rows > scores.rows or (header and any.board and any.rows == scores.rows)
  return is_fuller and any or scores
end
