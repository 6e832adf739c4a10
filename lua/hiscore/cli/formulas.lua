-- A spreadsheet runs a string that starts with = + - @, their full-width forms, a tab or a line
-- end. A board's own CSV guards some of those with an apostrophe, and its TSV none, since stored
-- files would then read differently. So `export` adds the others, and `import` takes them off.
local failure = require "hiscore.cli.failure"
local values = require "hiscore.cli.values"

local formulas = {}

local FULL_WIDTH = "\239\188[\157\139\141\160]"

---@param value any
---@param is_tsv boolean
---@return boolean # whether it starts a formula that a board's own file leaves unguarded
local function starts_formula(value, is_tsv)
  local start = is_tsv and "^'*[-=+@\t\r\n]" or "^'*\n"
  return type(value) == "string" and (value:find(start) or value:find("^'*" .. FULL_WIDTH)) ~= nil
end

---Whether a text may have such a string. Most have none, and are left as they are.
---@param text string
---@param is_tsv boolean
---@return boolean
function formulas.may_be_in(text, is_tsv)
  local start = is_tsv and "[\t\n]\"?'*[-=+@]" or "[,\n]\"'*\n"
  local found = text:find("\239\188", 1, true) or ("\n" .. text):find(start)
  return found ~= nil or is_tsv and text:find("\"'*[\t\r\n]") ~= nil
end

---@param board hiscore.Board
---@param is_tsv boolean
---@return hiscore.Board # a list of the same rows, guarded
function formulas.guard(board, is_tsv)
  local columns, rows = {}, board:range()
  for i, column in ipairs(board:options().columns) do
    local label = (starts_formula(column.label, is_tsv) and "'" or "") .. column.label
    columns[i] = { column[1], type = column.type, label = label }
    for _, row in ipairs(column.type == "string" and rows or {}) do
      if starts_formula(row[column[1]], is_tsv) then
        row[column[1]] = "'" .. row[column[1]]
      end
    end
  end
  return values.list(columns, rows)
end

---@param text string
---@return string # with the labels in its first line as a board has them
function formulas.unguard_header(text)
  local first = text:match("^[^\n]*")
  if not (first:find("\t") and first:find("'")) or ("\t" .. first):find("\t%-?%d") then
    return text
  end
  return ("\t" .. first):gsub("(\t\"?)'('*[-=+@])", "%1%2"):sub(2) .. text:sub(#first + 1)
end

---Changes a board in memory that was read from an export.
---@param board hiscore.Board
---@param is_tsv boolean
function formulas.unguard(board, is_tsv)
  local guarded = {}
  for _, row in ipairs(board:range()) do
    for name, value in pairs(row) do
      if starts_formula(value, is_tsv) and value:find("^'") then
        guarded[#guarded + 1] = { position = row.position, name = name, value = value }
      elseif is_tsv and starts_formula(value, true) and not tonumber(value) then
        return -- An export has none without a guard, so the apostrophes are the players' own.
      end
    end
  end
  table.sort(guarded, function(a, b) -- so that no id becomes one that is yet to change
    return #a.value < #b.value
  end)
  for _, cell in ipairs(guarded) do
    failure.check(board:update_at(cell.position, { [cell.name] = cell.value:sub(2) }))
  end
end

return formulas
