-- Some spreadsheets also run a string that starts with a line feed or a full-width = + - @. A
-- board's own CSV cannot guard those, since stored files would then read differently. So `export`
-- adds their apostrophe, and `import` takes it off.
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"

local formulas = {}

local FULL_WIDTH = "\239\188[\157\139\141\160]"

---@param value any
---@return boolean
local function starts_formula(value)
  return type(value) == "string" and (value:find("^'*\n") or value:find("^'*" .. FULL_WIDTH)) ~= nil
end

---Whether CSV may have such a string. Most has none, and is left as it is.
---@param text string
---@return boolean
function formulas.may_be_in(text)
  return (text:find("\239\188", 1, true) or text:find("[,\n]\"'*\n")) ~= nil
end

---@param board hiscore.Board
---@return hiscore.Board # a list of the same rows, guarded
function formulas.guard(board)
  local columns, rows = {}, board:range()
  for i, column in ipairs(board:options().columns) do
    columns[i] = { column[1], type = column.type, label = column.label }
    for _, row in ipairs(column.type == "string" and rows or {}) do
      if starts_formula(row[column[1]]) then
        row[column[1]] = "'" .. row[column[1]]
      end
    end
  end
  local list = hiscore.new { id = false, order = {}, columns = columns }
  failure.check(list:submit_all(rows))
  return list
end

---Changes a board in memory that was read from CSV.
---@param board hiscore.Board
function formulas.unguard(board)
  for _, row in ipairs(board:range()) do
    for name, value in pairs(row) do
      if starts_formula(value) and value:find("^'") then
        failure.check(board:update_at(row.position, { [name] = value:sub(2) }))
      end
    end
  end
end

return formulas
