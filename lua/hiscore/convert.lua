-- Loads a score file whose columns nobody has described, so that it can be saved in another format.
local survey_of = require "hiscore.private.survey"
local tables = require "hiscore.private.tables"

local convert = {}

---As `hiscore.load`, but finds the columns, and skips bad lines unless all are.
---@param path string
---@param options? hiscore.TextOptions
---@return hiscore.Board? board
---@return hiscore.Report|string|nil report_or_message
---@return string? code
function convert.load(path, options)
  local given = tables.merged(options or {})
  given.on_error = given.encoding and "skip" -- a wrong encoding is more than some bad lines
  local survey, problem, kind = survey_of(path, given)
  if not survey or survey.too_wide then
    return nil, survey and survey.too_wide or problem, kind or "parse"
  elseif not survey.is_bare then
    given.columns, given.id, given.order = survey.columns, false, {}
    for _, column in ipairs(survey.columns) do
      column.counts = nil
    end
  end
  given.on_error, given.header = "skip", survey.header
  local board, report, code = survey.load(given)
  local foreign, fault = survey.is_foreign(board and report), board and report.skipped[1]
  if foreign then
    return nil, foreign, "parse"
  elseif fault and #board == 0 then
    return nil, ("%s:%d: %s"):format(path, fault.line, fault.reason), "parse"
  end
  return board, report, code
end

return convert
