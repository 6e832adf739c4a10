-- Reads a request's JSON and parameters. Whatever a route does not know is refused.
local cjson = require("cjson").new()
local refusal = require "hiscore.server.refusal"

local input = {}

local LONG_DIGITS = ("%d"):rep(16)

cjson.decode_invalid_numbers(false)
cjson.decode_max_depth(8)

---Checks an object's members, and takes out those that are null.
---@param object table
---@param types table<string, string> such as "number" or "number or string"
---@param noun string what a member is called
---@return table
function input.members(object, types, noun)
  for name, value in pairs(object) do
    if type(name) ~= "string" then
      refusal.raise("bad_request", "expected an object of %ss, not a list", noun)
    elseif not types[name] then
      refusal.raise(
        "bad_request",
        "unknown %s %s; this route takes %s",
        noun,
        refusal.quote(name),
        refusal.choices(types)
      )
    elseif value == cjson.null then
      object[name] = nil
    elseif not types[name]:find(type(value) == "table" and "object" or type(value), 1, true) then
      refusal.raise(
        "bad_request",
        "the %s %s must be of type %s",
        noun,
        refusal.quote(name),
        types[name]
      )
    end
  end
  return object
end

---lua-cjson 2.1.0.14 and later clamp a whole numeral to 64 bits, but not one with a fraction.
---@param text string JSON
---@return string
local function with_long_numerals_as_doubles(text)
  if not text:find(LONG_DIGITS) then
    return text
  end
  local is_quoted = false
  return (
    text:gsub('(\\?["\\]?)([%d.eE+-]*)', function(mark, word)
      is_quoted = is_quoted ~= (mark == '"')
      return not is_quoted and #word >= 16 and word:find("^%-?%d+$") and mark .. word .. ".0"
    end)
  )
end

---@param request hiscore.server.Request
---@param types table<string, string>
---@return table
function input.body(request, types)
  local is_json, body = pcall(cjson.decode, with_long_numerals_as_doubles(request.body))
  if not is_json or type(body) ~= "table" or request.body:find("\0", 1, true) then
    refusal.raise("bad_request", "the body must be a JSON object")
  end
  return input.members(body, types, "field")
end

---@param query string[] names and values by turns
---@param known table<string, true>
---@param is_page? boolean whose links other sites add their own parameters to
---@return table<string, string>
function input.parameters(query, known, is_page)
  local parameters = {}
  for index = 1, #query, 2 do
    local name = query[index]
    if not (known[name] or is_page or name == "") then
      refusal.raise(
        "bad_request",
        "unknown parameter %s; this route takes %s",
        refusal.quote(name),
        refusal.choices(known)
      )
    elseif parameters[name] then
      refusal.raise("bad_request", "the parameter %s is there twice", refusal.quote(name))
    end
    parameters[name] = known[name] and query[index + 1]
  end
  return parameters
end

---@param parameters table<string, string>
---@param name string
---@param most number
---@return integer?
function input.whole(parameters, name, most)
  local text = parameters[name]
  local number = text and (#text <= 10 and text:find("^%d+$") and tonumber(text) or 0)
  most = math.min(most, 2 ^ 31 - 2)
  if number and (number < 1 or number > most) then
    refusal.raise("bad_request", "%s must be a whole number from 1 to %d", name, most)
  end
  return number --[[@as integer?]]
end

return input
