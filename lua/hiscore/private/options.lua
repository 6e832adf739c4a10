-- The checks of options and arguments that are written in Lua, and their messages.
local options = {}

---@param what string
---@param expected string
---@param value any
---@return string # such as 'count must be a number, got "x"'
function options.must_be(what, expected, value)
  local shown = type(value) == "string" and ("%q"):format(value)
    or type(value) == "number" and tostring(value)
    or type(value)
  return ("%s must be %s, got %s"):format(what, expected, shown)
end

---Finds an option that is unknown or of the wrong type. The message never shows a value, which may
---be a password.
---@param given table
---@param types table<string, string|true> such as "number" or "boolean or table"; true for any
---@return string? message
---@return any name
---@return string? wanted nil if the option is unknown
function options.problem(given, types)
  for name, value in pairs(given) do
    local wanted = types[name]
    if not wanted then
      return ("unknown option %q"):format(tostring(name)), name
    elseif wanted ~= true and not wanted:find(type(value), 1, true) then
      return ("option '%s' must be a %s, got %s"):format(name, wanted, type(value)), name, wanted
    end
  end
end

return options
