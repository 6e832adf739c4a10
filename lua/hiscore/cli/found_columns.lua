-- Gives the columns that a survey found the names and types that suit a board to be written to.
local RESERVED = { rank = true, position = true, group_rank = true }

---@param label string
---@return string? # a column's name that is as like the label as can be
local function name_for(label)
  local name = label:match("^%s*(.-)%s*$"):gsub("[%s%c]+", "_")
  if name:lower() == "name" or name:lower() == "score" then
    return name:lower()
  end
  return #name > 0 and #name <= 64 and not RESERVED[name] and name or nil
end

---Whether a numeral is a double's own, as a board writes it. A code such as 12e-3456 is not.
---@param text string
---@return boolean
local function is_written_double(text)
  local number = text:find("^%-?%d[%d.e+-]*$") and tonumber(text)
  local spelled = text:gsub("(e[-+])(%d)$", "%10%2")
  for _, format in ipairs(number and { "%.15g", "%.16g", "%.17g", "%.0f" } or {}) do
    if format:format(number) == spelled then
      return true
    end
  end
  return false
end

---@param text string
---@return boolean
local function is_short_integer(text)
  return #text <= 15
end

---@param rows table[]
---@param name string
---@param test fun(text: string): boolean
---@return boolean
local function all_pass(rows, name, test)
  for _, row in ipairs(rows) do
    if row[name] and not test(row[name]) then
      return false
    end
  end
  return true
end

---@param surveyed hiscore.Survey
---@param decimal? string
---@return hiscore.Column[]? # nil for bare names and scores
return function(surveyed, decimal)
  local tests = { integer = is_short_integer, string = decimal ~= "," and is_written_double }
  local is_taken = {}
  for _, column in ipairs(surveyed.columns or {}) do
    local test = tests[column.type]
    if test and all_pass(surveyed.texts, column[1], test) then
      column.type = "number"
    end
    local name = column.label and name_for(column.label)
    column[1] = not is_taken[name] and name or column[1]
    is_taken[column[1]] = true
  end
  return surveyed.columns
end
