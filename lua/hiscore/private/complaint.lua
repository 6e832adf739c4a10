---The message for a bad option or argument.
---@param what string
---@param expected string
---@param value any
---@return string
return function(what, expected, value)
  local shown = type(value) == "string" and ("%q"):format(value)
    or type(value) == "number" and tostring(value)
    or type(value)
  return ("%s must be %s, got %s"):format(what, expected, shown)
end
