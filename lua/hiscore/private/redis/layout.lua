-- How a board's definition shows in its key, which scripts/board.lua describes.
local definitions = require "hiscore.private.definitions"
local fields_of = require "hiscore.private.redis.scripts.fields"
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

---Outside Redis a line has its id in the id's own field, but a stored one has it first.
---@param definition hiscore.Definition
---@param line string
---@param is_arriving boolean
---@return string
function layout.with_id_moved(definition, line, is_arriving)
  local own = index_of(definition.fields, definition.options.id) or 1
  if own == 1 then
    return line
  end
  local fields = fields_of(line)
  for index = #fields + 1, own do
    fields[index] = ""
  end
  local id = table.remove(fields, is_arriving and own or 1)
  table.insert(fields, is_arriving and 1 or own, id)
  return table.concat(fields, "\t")
end

---@param members string[] W members
---@return any[] # their tokens and times, by turns
function layout.tokens(members)
  local batch = {}
  for index, member in ipairs(members) do
    batch[2 * index - 1], batch[2 * index] = member:sub(14), tonumber(member:sub(2, 13))
  end
  return batch
end

local ANY_NAMES = internal.codec(hiscore._internal.stores.check_options(), { "name", "score" })

---A string id as the first field of a line has it.
---@param id string
---@return string
function layout.id_field(id)
  return internal.methods.rank.read(ANY_NAMES, id)[2]
end

---The reverse of `id_field`.
---@param field string
---@return string
function layout.id_in(field)
  local quoted = field:match('^"(.*)"$')
  return quoted and quoted:gsub('""', '"') or field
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
---scripts/best_or_last.lua. It is "" if a new line must inherit fields that this game lacks.
---@param definition hiscore.Definition
---@param codec hiscore.Codec
---@return string
function layout.rule(definition, codec)
  local options, shapes = definition.options, {}
  if options.keep == "sum" then
    return codec:sum_rule()
  elseif options.keep == "all" then
    return ""
  end
  local is_key = {}
  for _, term in ipairs(options.order) do
    is_key[term:match("^(.*) ")] = true
  end
  for index, name in ipairs(layout.fields(definition)) do
    local column = definitions.find_column(options, name)
    if not column then
      return ""
    end
    shapes[index] = (column.type == "string" and "[^\t]" or "[%d.e+-]")
      .. ((is_key[name] or column.default ~= nil) and "+" or "*")
  end
  return "^" .. table.concat(shapes, "\t") .. "$"
end

---What the arguments of a write start with: 1 the generation, 2 the width of the keys, 3 `ties`,
---4 whether rows have ids, 5 the options as a C member, and 6 the groups.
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
    "C" .. definition.text,
    groups_line(definition),
  }
end

return layout
