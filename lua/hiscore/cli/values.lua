-- A board's columns and values, from the words that a user gave.
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"

local values = { parse = require("hiscore.private.text").parse_value }

---Finds a column by its name, or else by its name or label in any case.
---@param columns hiscore.Column[]
---@param word string
---@return hiscore.Column?
function values.find_column(columns, word)
  local lowered, similar = word:lower():match("^%s*(.-)%s*$"), nil
  for _, column in ipairs(columns) do
    if column[1] == word then
      return column
    elseif column[1]:lower() == lowered or (column.label or ""):lower() == lowered then
      similar = similar or column
    end
  end
  return similar
end

---@param columns hiscore.Column[]
---@return string[]
function values.names(columns)
  local names = {}
  for i, column in ipairs(columns) do
    names[i] = column[1]
  end
  return names
end

---@param columns hiscore.Column[]
---@return string # their names, for a message
function values.listed(columns)
  return table.concat(values.names(columns), ", ")
end

---As `find_column`, but fails if there is none.
---@param columns hiscore.Column[]
---@param word string
---@return hiscore.Column
function values.column(columns, word)
  return values.find_column(columns, word)
    or failure.misuse('there is no column "%s"; the columns are %s', word, values.listed(columns))
end

---@param options hiscore.Options from `board:options()`
---@return hiscore.Column[]
function values.keys(options)
  local keys = {}
  for i, key in ipairs(options.order) do
    keys[i] = values.column(options.columns, key:match("^(.*) "))
  end
  return keys
end

---@param columns hiscore.Column[]
---@param word string COLUMN=VALUE
---@return string name, any value
function values.assignment(columns, word)
  local name, text = word:match("^([^=]+)=(.*)$")
  if not name then
    failure.misuse('"%s" should be COLUMN=VALUE', word)
  end
  local column = values.column(columns, name)
  return column[1], (failure.check(values.parse(column, text)))
end

---Sets a value of a row, and fails if the command line has already given one.
---@param row table
---@param name string
---@param value any
function values.set_once(row, name, value)
  if row[name] ~= nil then
    failure.misuse("%s is given twice", name)
  end
  row[name] = value
end

---@param columns hiscore.Column[]
---@param rows table[]
---@return hiscore.Board # that has the rows in their order
function values.list(columns, rows)
  local list = hiscore.new { id = false, order = {}, columns = columns }
  failure.check(list:submit_all(rows))
  return list
end

return values
