-- The catalogue's calls on records. scripts/records.lua has the format.
local precedes = require "hiscore.private.redis.scripts.precedes"
local words = require "hiscore.private.redis.scripts.words"

local records = {}

---@param catalogue hiscore.redis.Catalogue
---@param keys string[]
---@return (string|false)[]?, string?, string?
function records.read(catalogue, keys)
  local values, message, code =
    catalogue.server:run("fetch", catalogue.records_key, { "records", words.join(keys) })
  for index, member in ipairs(values or {}) do
    values[index] = member ~= "" and member:sub(#keys[index] + 2)
  end
  return values, message, code
end

---@param catalogue hiscore.redis.Catalogue
---@param prefix string
---@param after? string
---@param limit integer
---@return string[]?, string?, string?
function records.scan(catalogue, prefix, after, limit)
  local from = after and not precedes(after, prefix) and after .. "\1" or prefix
  local range = { "range", "[" .. from, "(" .. prefix .. "\255", ("%d"):format(limit) }
  local members, message, code = catalogue.server:run("fetch", catalogue.records_key, range)
  local found = {}
  for index, member in ipairs(members or {}) do
    local at = member:find("\0", 1, true) or #member + 1
    found[2 * index - 1], found[2 * index] = member:sub(1, at - 1), member:sub(at + 1)
  end
  return members and found, message, code
end

---@param values? table<string, string|integer|false>
---@return string
local function joined(values)
  local list = {}
  for key, value in pairs(values or {}) do
    list[#list + 1] = key
    list[#list + 1] = type(value) == "number" and ("+%d"):format(value)
      or value and "=" .. value
      or ""
  end
  return words.join(list)
end

---@param catalogue hiscore.redis.Catalogue
---@param changes table<string, string|integer|false>
---@param expected? table<string, string|false>
---@return boolean?, string?, string?
function records.write(catalogue, changes, expected)
  local outcome, message, code =
    catalogue.server:run("records", catalogue.records_key, { joined(changes), joined(expected) })
  if outcome == "no counter" then
    return nil, "Redis: a record that is added to must be a whole number", "invalid"
  end
  return outcome and outcome == "done", message, code
end

return records
