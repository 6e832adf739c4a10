-- A list of strings as one, for lists that may be too long for `unpack`. It runs on the server and
-- in the client.
local words = {}

---@param list string[]
---@return string
function words.join(list)
  local parts = {}
  for i = 1, #list do
    parts[i] = #list[i] .. ":" .. list[i]
  end
  return table.concat(parts)
end

---@param text string
---@return string[]
function words.split(text)
  local list, at = {}, 1
  while at <= #text do
    local length, start = text:match("^(%d+):()", at)
    at = start + length
    list[#list + 1] = text:sub(start, at - 1)
  end
  return list
end

return words
