---Whether one string comes before another by their bytes, since Lua's `<` follows the locale. It
---runs on the server and in the client.
---@param a string
---@param b string
---@return boolean
return function(a, b)
  local at = 1
  while at <= #a and a:byte(at) == b:byte(at) do
    at = at + 1
  end
  return (a:byte(at) or -1) < (b:byte(at) or -1)
end
