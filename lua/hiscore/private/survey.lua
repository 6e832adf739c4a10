-- Finds the columns of a score file that nobody has described.
local hiscore = require "hiscore"
local tables = require "hiscore.private.tables"

local MOST_COLUMNS = 32
local BOM = "\239\187\191" -- which outranks the option `encoding`

---@class hiscore.FoundColumn: hiscore.Column
---@field counts table as csrc/text/findings.h describes them

---@class hiscore.Survey
---@field columns hiscore.FoundColumn[] each with the narrowest type that keeps its spelling
---@field rows integer
---@field is_bare? boolean whether to read names and scores, in place of `columns`
---@field has_header? boolean
---@field header? boolean the option that `columns` go with
---@field separator? string
---@field language? string such as "JSON", if the file starts as that does
---@field is_foreign fun(report?: hiscore.Report): string? a message, if a reading bears that out
---@field load fun(options: table): hiscore.Board?, any, string? reads the rows into memory
---@field too_wide? string a message, if a board cannot hold every column

---@param counts table
---@return string
local function narrowest_type(counts)
  if counts.integers == counts.values then
    return "integer"
  elseif counts.integers + counts.decimals == counts.values and counts.inexact == 0 then
    return counts.may_be_thousands and "string" or "number"
  end
  return "string"
end

---@param template string
---@return table[]
local function template_columns(template)
  local columns = {}
  for name in template:gsub("{{", ""):gmatch("{([^{}]+)}") do
    if name ~= "_" then
      columns[#columns + 1] = { name, type = name == "score" and "number" or "string" }
    end
  end
  return columns
end

---Two fields without a header are a name and a score, so that a bad score cannot pass as text. So
---are those two labels under a title.
---@param found hiscore.Findings
---@return boolean
local function is_bare(found)
  local first, second = found[1], found[2]
  if found.language or #found ~= 2 then
    return found.language ~= nil or (not found.header and #found < 2)
  elseif found.header then
    local labels = ("%s %s"):format(first.label or "", second.label or ""):lower()
    return found.untitled ~= nil and (labels == "name score" or labels == "score name")
  end
  return first.numbers + second.numbers > 0
    or first.clocks + first.times + second.clocks + second.times == 0
end

---@param path string
---@param options hiscore.TextOptions
---@param text? string in place of the file's, and then `path` is only what messages call it
---@return hiscore.Survey? survey
---@return string? message
---@return string? code
return function(path, options, text)
  local named = (options.format or ""):find("{", 1, true) and template_columns(options.format)
  local list = named and named[1] and { columns = named, id = false, order = {} } or {}
  local found, message, code =
    hiscore._internal.programs.survey(path, tables.merged(options, list), text)
  if not found then
    return nil, message, code
  end
  local columns = {}
  for i, counts in ipairs(found) do
    local column = named and named[i] or { "field" .. i, label = counts.label }
    local is_score = (column.label or column[1]):lower():find("^%s*score%s*$")
    column.type = is_score and "number" or narrowest_type(counts)
    column.counts = counts
    -- The reader ignores what stands under no heading.
    columns[#columns + 1] = (counts.label or not found.header) and column or nil
  end
  local survey = { columns = columns, rows = found.rows, header = options.header }
  survey.separator, survey.language = found.separator, found.language
  survey.has_header, survey.is_bare = found.header ~= nil, not named and is_bare(found)
  -- Left to detect a header, the reader also finds the separator that fits its labels.
  if not (named or survey.is_bare) then
    survey.header = ({ quoted = true, none = false })[found.header or "none"]
  end
  function survey.load(given)
    if not (text or found.untitled) then
      return hiscore.load(path, given)
    end
    local rows = found.untitled and BOM .. found.untitled or text or ""
    return hiscore._internal.programs.parse(rows, given, path)
  end
  function survey.is_foreign(report)
    local is_whole = report and report.rows > 0 and #report.ignored + #report.skipped == 0
    local problem = "%s:1: the file looks like %s, not like rows of scores"
    return found.language and not is_whole and problem:format(path, found.language) or nil
  end
  if found.width > MOST_COLUMNS and not found.language then
    local problem = "%s has %d columns, but a board holds at most %d"
    survey.too_wide = problem:format(path, found.width, MOST_COLUMNS)
  end
  return survey
end
