-- What the columns that were found in a file are for: their names, the players, the key, the ranks.
local values = require "hiscore.cli.values"

local found_columns = {}

local RESERVED = { rank = true, position = true, group_rank = true }
local RANK_LABELS = " rank ranking position pos place placing standing no nr # "
local IDENTIFIERS = " id uid uuid guid playerid userid steamid bib email surname lastname "
-- The surest first.
local ID_LABELS = {
  " name ",
  " player playername user username nick nickname gamertag initials driver ",
  " playerid userid ",
  " id ",
}

---@param column hiscore.Column
---@param labels string between blanks
---@return boolean
local function is_labelled(column, labels)
  local word = (column.label or column[1]):lower():gsub("[%s_.-]", "")
  return labels:find(" " .. word .. " ", 1, true) ~= nil
end

---@param label string
---@return string? # a column's name that is as like the label as can be
local function name_for(label)
  local name = label:match("^%s*(.-)%s*$"):gsub("[%s%c]+", "_")
  if name:lower() == "name" or name:lower() == "score" then
    return name:lower()
  end
  return #name > 0 and #name <= 64 and not RESERVED[name] and name or nil
end

---Gives a survey's columns the names and types that suit a board to be written to.
---@param columns hiscore.FoundColumn[]
function found_columns.settle(columns)
  local is_taken = {}
  for _, column in ipairs(columns) do
    local counts = column.counts
    local is_real = counts.integers + counts.decimals + counts.doubles == counts.values
    if column.type == "integer" and counts.long_integers == 0 then
      column.type = "number"
    elseif is_real and counts.doubles > 0 and counts.inexact == 0 then
      column.type = "number"
    end
    local name = column.label and name_for(column.label)
    column[1] = not is_taken[name] and name or column[1]
    is_taken[column[1]] = true
  end
end

---Whether most of the values are numbers or durations. One bad score does not make a column text.
---@param column hiscore.FoundColumn
---@return boolean
function found_columns.holds_numbers(column)
  return 2 * (column.counts.numbers + column.counts.clocks) > column.counts.values
end

---Whether the label is that of something that tells people apart.
---@param column hiscore.Column
---@return any
function found_columns.identifies(column)
  return is_labelled(column, IDENTIFIERS) or column[1]:find("[%l_]I[Dd]$") or column[1]:find("_id$")
end

---Whether the label or the rows bear out the column's usual order.
---@param column hiscore.FoundColumn
---@return boolean
function found_columns.shows_order(column)
  local only_falls = column.counts.falls > 0 and column.counts.rises == 0
  return is_labelled(column, " points pts highscore ") or only_falls ~= (column.counts.clocks > 0)
end

---Another column that may be the id, in place of the one that was guessed.
---@param survey hiscore.Survey
---@param options hiscore.Options
---@return hiscore.Column?
function found_columns.rival_id(survey, options)
  local id = options.id and values.find_column(survey.columns, options.id)
  local is_said = id and is_labelled(id, table.concat(ID_LABELS))
  for _, column in ipairs(id and survey.columns or {}) do
    local fits = found_columns.identifies(column) or not is_said and column.counts.numbers > 0
    if fits and column ~= id and not values.find_column(values.keys(options), column[1]) then
      return column
    end
  end
end

---The column that only numbers the rows by their standing, and where it is.
---@param survey hiscore.Survey
---@return hiscore.FoundColumn?, integer?
function found_columns.ranks(survey)
  for index, column in ipairs(survey.columns) do
    local counts = column.counts
    local counts_up = counts.last_place <= survey.rows or counts.falls == 0
    local is_first = index == 1 and #survey.columns > 2 and not survey.has_header
    local numbers_rows = counts.falls == 0 and counts.rises > 0 and counts.last_place == survey.rows
    local is_shown = is_first and numbers_rows or is_labelled(column, RANK_LABELS)
    if is_shown and counts_up and 2 * counts.places > counts.values then
      return column, index
    end
  end
end

---The columns that could name the players: those whose label says so, or else those of text.
---@param columns hiscore.FoundColumn[] without `counts`, if the flags named them
---@param is_taken table<hiscore.Column, boolean> the keys and the groups
---@return hiscore.Column[]
function found_columns.id_candidates(columns, is_taken)
  local candidates = {}
  for tier = 1, #ID_LABELS + 1 do
    for _, column in ipairs(columns) do
      local counts = column.counts
      local is_text = (column.type or "string") == "string"
        and not (counts and counts.values > 0 and counts.clocks + counts.times == counts.values)
      local fits = ID_LABELS[tier] and is_labelled(column, ID_LABELS[tier])
        or not ID_LABELS[tier] and is_text
      candidates[#candidates + 1] = fits and not is_taken[column] and column or nil
    end
    if candidates[1] then
      break
    end
  end
  return candidates
end

---What a survey counted in the file's column that the reader will take for one of `columns`.
---@param survey hiscore.Survey
---@param columns hiscore.Column[]
---@param column hiscore.Column a key
---@return table?
function found_columns.counts_of(survey, columns, column)
  local found = values.find_column(survey.columns, column[1])
  for index, candidate in ipairs(not (found or survey.has_header) and columns or {}) do
    found = candidate == column and survey.columns[index] or found
  end
  local is_swapped = #survey.columns == 2 and not survey.has_header
  if is_swapped and not (found and found_columns.holds_numbers(found)) then
    found = found_columns.holds_numbers(survey.columns[1]) and survey.columns[1] or found
  end
  return found and found.counts
end

return found_columns
