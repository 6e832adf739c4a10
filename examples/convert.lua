-- Converts the score file IN to OUT, a .tsv or .csv file, and says what it left out.
local folder = arg[0]:match("^(.-)[^/\\]*$")
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder)
local loaded, hiscore = pcall(require, "hiscore")

local USAGE = "usage: convert.lua IN OUT [format=F] [decimal=D] [encoding=E] [header=true|false]"
local READING_OPTIONS = { format = true, decimal = true, encoding = true, header = true }
local BOOLEANS = { ["true"] = true, ["false"] = false }
local ESCAPES = { n = "\n", t = "\t", ["\\"] = "\\" }

---@class convert.Reading
---@field board? hiscore.Board
---@field report? hiscore.Report
---@field message? string why there is no board
---@field rows integer

---@param words string[]
---@return table
local function parse_options(words)
  local options = {}
  for _, word in ipairs(words) do
    local name, value = word:match("^(%l+)=(.+)$")
    if not READING_OPTIONS[name] or (name == "header" and BOOLEANS[value] == nil) then
      error(USAGE, 0)
    elseif name == "header" then
      options.header = BOOLEANS[value]
    else
      options[name] = value:gsub("\\(.)", ESCAPES)
    end
  end
  if options.header and (options.format or ""):find("{", 1, true) then
    error("a template has no header: leave out header=true, and that line is skipped", 0)
  end
  return options
end

-- Without `columns`, reads names and scores. With them, reads a list that keeps the file's order.
---@param path string
---@param given table
---@param columns? table[]
---@param header? boolean
---@return convert.Reading
local function read(path, given, columns, header)
  local options = { on_error = "skip", header = header }
  for name, value in pairs(given) do
    if options[name] == nil then
      options[name] = value
    end
  end
  if columns then
    options.columns, options.id, options.order = columns, false, {}
  end
  local _, board, result = pcall(hiscore.load, path, options)
  if type(board) == "userdata" then
    return { board = board, report = result, rows = #board }
  end
  return { message = board or result, rows = 0 }
end

-- A header that names none of the board's columns is reported whole, as ignored.
---@param path string
---@param options table
---@return string[]
local function first_fields(path, options)
  local probe = read(path, options, { { "no_such_column", type = "string" } }, true)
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

-- The type that keeps every value of a column. As a string, -5 would gain an apostrophe in CSV; as
-- a number, 007 would lose its zeros.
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

-- Reads `columns`, giving each that has no type the narrowest that loses no row.
---@param path string
---@param options table
---@param columns table[]
---@param header? boolean
---@return convert.Reading
local function read_columns(path, options, columns, header)
  local untyped = {}
  for _, column in ipairs(columns) do
    untyped[#untyped + 1] = not column.type and column or nil
    column.type = column.type or "string"
  end
  local as_text = read(path, options, columns, header)
  if not as_text.board then
    return as_text
  end
  local rows = as_text.board:range()
  for _, column in ipairs(untyped) do
    column.type = narrowest_type(rows, column[1], options.decimal)
  end
  local typed = read(path, options, columns, header)
  return typed.rows >= as_text.rows and typed or as_text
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

-- Reads the file both as names with scores and as a table of any columns, and takes the fuller.
---@param path string
---@param options table
---@return convert.Reading
local function read_any(path, options)
  if options.format and options.format:find("{", 1, true) then
    return read_columns(path, options, template_columns(options.format))
  end
  local scores = read(path, options)
  local fault = scores.report and scores.report.skipped[1]
  if fault and fault.reason:find("^the file looks like") then
    return { message = ("%s:%d: %s"):format(path, fault.line, fault.reason), rows = 0 }
  elseif (scores.message or ""):find(": the file looks like", 1, true) then
    return scores
  end
  local fields = first_fields(path, options)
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
  local any = read_columns(path, options, file_columns(fields, header), header and nil)
  local is_fuller = any.rows > scores.rows or (header and any.board and any.rows == scores.rows)
  return is_fuller and any or scores
end

---@param text string
---@return string
local function one_line(text)
  return (text:gsub("%c", " ")) .. "\n"
end

---@param input? string
---@param output? string
---@param ... string options
local function main(input, output, ...)
  if not (input and output and input:find("^[^-]")) then
    error(USAGE, 0)
  elseif not loaded then
    error(not_built or hiscore, 0)
  end
  local options = parse_options { ... }
  local format = output:lower():match("%.([ct]sv)$")
  if not format then
    error(output .. ": OUT must end in .tsv or .csv", 0)
  elseif hiscore.same_file(input, output) then
    error(output .. ": this would overwrite IN; choose another OUT", 0)
  end

  local reading = read_any(input, options)
  local board, report = reading.board, reading.report
  if not (board and report) then
    error(reading.message, 0)
  elseif #board == 0 and report.skipped[1] then
    error(("%s:%d: %s"):format(input, report.skipped[1].line, report.skipped[1].reason), 0)
  end
  local plain = { format = format, header = true, decimal = ".", encoding = "utf-8" }
  local saved, message = board:save(output, plain)
  if not saved then
    error(message, 0)
  end
  for _, skipped in ipairs(report.skipped) do
    io.write(one_line(("Skipped line %d: %s"):format(skipped.line, skipped.reason)))
  end
  for _, label in ipairs(report.ignored) do
    io.write(one_line(('Ignored column "%s"'):format(label)))
  end
  io.write(one_line(("Wrote %d row%s to %s"):format(#board, #board == 1 and "" or "s", output)))
end

local succeeded, message = pcall(main, ...)
if not succeeded then
  io.stderr:write(one_line(tostring(message)))
  os.exit(1)
end
