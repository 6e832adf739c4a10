-- What the Lua modules, the command and the server do with plain tables. It is private to them.
local tables = {}

---@param list any[]
---@param wanted any
---@return integer?
function tables.index_of(list, wanted)
  for index, value in ipairs(list) do
    if value == wanted then
      return index
    end
  end
end

---A new table with the fields of all. Where they share one, the last has its way.
---@param ... table
---@return table
function tables.merged(...)
  local result = {}
  for _, source in ipairs { ... } do
    for key, value in pairs(source) do
      result[key] = value
    end
  end
  return result
end

return tables
