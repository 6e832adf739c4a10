-- Writes JSON. A library quotes the strings: lua-cjson for the server, and dkjson for the command.
-- Both keep only 14 digits of a number, and no order of members, so the rest is done here.
local json = {}

local EXACT_LIMIT = 2 ^ 53
local number_type = rawget(math, "type")

---The shortest numeral that reads back as the same double.
---@param number number
---@return string
function json.numeral(number)
  if number_type and number_type(number) == "integer" then
    return number .. "" -- several times as fast as a float's format
  elseif number % 1 == 0 and number > -EXACT_LIMIT and number < EXACT_LIMIT then
    return ("%.0f"):format(number)
  end
  for _, format in ipairs { "%.15g", "%.16g" } do
    local numeral = format:format(number)
    if tonumber(numeral) == number then
      return numeral
    end
  end
  return ("%.17g"):format(number)
end

---Makes a function that encodes the members that are not nil, in their order. It takes names and
---values by turns. A table holds one value that is JSON already.
---@param quote fun(text: string): string a JSON library's
---@return fun(...: any): string
function json.object_encoder(quote)
  return function(...)
    local members, words = {}, { ... }
    for index = 1, select("#", ...), 2 do
      local value = words[index + 1]
      if value ~= nil then
        local kind = type(value)
        value = kind == "table" and value[1]
          or kind == "number" and json.numeral(value)
          or kind == "string" and quote(value)
          or tostring(value)
        members[#members + 1] = quote(words[index]) .. ":" .. value
      end
    end
    return "{" .. table.concat(members, ",") .. "}"
  end
end

---@param items any[]
---@param encode? fun(item: any): string without it they are JSON already
---@return string[] # a value for an object encoder
function json.list(items, encode)
  local encoded = {}
  for index, item in ipairs(items) do
    encoded[index] = encode and encode(item) or item
  end
  return { "[" .. table.concat(encoded, ",") .. "]" }
end

---Makes a function that encodes those columns of a row as an object. It leaves out absent values,
---and writes integers from 2^53 up as strings, since most readers would round them.
---@param columns hiscore.Column[]
---@param quote fun(text: string): string a JSON library's
---@return fun(row: table): string
function json.row_encoder(columns, quote)
  local prefixes = {}
  for i, column in ipairs(columns) do
    prefixes[i] = quote(column[1]) .. ":"
  end
  return function(row)
    local members
    for i = 1, #columns do
      local column = columns[i]
      local value = row[column[1]]
      if value then
        if type(value) == "string" then
          value = quote(value)
        elseif column.type == "integer" and (value >= EXACT_LIMIT or value <= -EXACT_LIMIT) then
          value = ('"%d"'):format(value)
        else
          value = json.numeral(value)
        end
        members = members and members .. "," .. prefixes[i] .. value or "{" .. prefixes[i] .. value
      end
    end
    return (members or "{") .. "}"
  end
end

return json
