-- How a board's definition shows in its key, which scripts/board.lua describes.
local hiscore = require "hiscore"
local index_of = require("hiscore.private.tables").index_of

local internal = hiscore._internal.redis

-- LAST_POSITION is what the C module puts into a request for a range without an end.
local layout = { KEY_DIGITS = 16, ARRIVAL_DIGITS = 16, LAST_POSITION = "2147483646" }

---The stored columns in the order of a line, where the id comes first.
---@param definition hiscore.Definition
---@return string[]
function layout.fields(definition)
  local id = definition.options.id
  local fields = { id or nil }
  for _, field in ipairs(definition.fields) do
    fields[#fields + 1] = field ~= id and field or nil
  end
  return fields
end

---@param definition hiscore.Definition
---@param column string
---@return string
local function field_number(definition, column)
  return ("%02d"):format(index_of(layout.fields(definition), column))
end

---What the sources of a column's groups start with.
---@param definition hiscore.Definition
---@param column string
---@return string
function layout.sources(definition, column)
  return "U" .. field_number(definition, column)
end

---The field and the default of every stored group column, as a line. A game keeps up the groups
---that it does not know, too.
---@param definition hiscore.Definition
---@return string
local function groups_line(definition)
  local stored, words = definition.stored, {}
  local codec = stored.groups and internal.codec(stored, definition.fields)
  for _, column in ipairs(codec and stored.columns or {}) do
    local name, default = column[1], column.default
    if index_of(stored.groups, name) then
      words[#words + 1] = field_number(definition, name)
      words[#words + 1] = default and internal.methods.group.read(codec, name, default).value or ""
    end
  end
  return table.concat(words, "\t")
end

---What lets the server decide a submit for a player whom it has: the rule of scripts/total.lua or
---scripts/contest.lua. It is "" if a new line must inherit fields that this game lacks.
---@param definition hiscore.Definition
---@param codec hiscore.Codec
---@return string
function layout.rule(definition, codec)
  local options, columns, shapes = definition.options, {}, {}
  if options.keep == "sum" then
    return codec:sum_rule()
  elseif options.keep == "all" then
    return ""
  end
  local is_key = {}
  for _, term in ipairs(options.order) do
    is_key[term:match("^(.*) ")] = true
  end
  for _, column in ipairs(options.columns) do
    columns[column[1]] = column
  end
  for index, name in ipairs(layout.fields(definition)) do
    local column = columns[name]
    if not column then
      return ""
    end
    shapes[index] = (column.type == "string" and "[^\t]" or "[%d.e+-]")
      .. ((is_key[name] or column.default ~= nil) and "+" or "*")
  end
  return "^" .. table.concat(shapes, "\t") .. "$"
end

---What the arguments of a write start with: 1 the generation, 2 the width of the keys, 3 `ties`,
---4 whether rows have ids, 5 the options as a B member, and 6 the groups.
---@param definition hiscore.Definition
---@param generation string
---@return string[]
function layout.preamble(definition, generation)
  local options = definition.options
  return {
    generation,
    tostring(#options.order * layout.KEY_DIGITS),
    options.ties,
    options.id and "named" or "",
    "B" .. definition.text,
    groups_line(definition),
  }
end

return layout
