-- Reads a request's JSON and parameters. Whatever a route does not know is refused.
local cjson = require("cjson").new()
local failure = require "hiscore.private.failure"
local refusal = require "hiscore.server.refusal"
local rules = require "hiscore.game.rules"

local input = {}

local LONG_DIGITS = ("%d"):rep(16)
local JSON_TYPES = { string = "string", integer = "number or string", time = "number or string" }

cjson.decode_invalid_numbers(false)
cjson.decode_max_depth(8)

---@param value any
---@param wanted string
---@return boolean
local function has_type(value, wanted)
  if type(value) == "table" then
    return wanted == "object" or wanted == "list" and (value[1] ~= nil or next(value) == nil)
  end
  return wanted:find(type(value), 1, true) ~= nil
end

---@param noun string
---@param name string
---@param known table<string, any>
local function refuse_unknown(noun, name, known)
  local problem = "unknown %s %s; this route takes %s"
  failure.raise("bad_request", problem, noun, refusal.quote(name), refusal.choices(known))
end

---Checks an object's members, and takes out those that are null.
---@param object table
---@param types table<string, string> such as "number" or "number or string"
---@param noun string what a member is called
---@param needed? string a member that must be there
---@return table
function input.members(object, types, noun, needed)
  for name, value in pairs(object) do
    if type(name) ~= "string" then
      failure.raise("bad_request", "expected an object of %ss, not a list", noun)
    elseif not types[name] then
      refuse_unknown(noun, name, types)
    elseif value == cjson.null then
      object[name] = nil
    elseif not has_type(value, types[name]) then
      local problem = "the %s %s must be of type %s"
      failure.raise("bad_request", problem, noun, refusal.quote(name), types[name])
    end
  end
  if needed and object[needed] == nil then
    failure.raise("bad_request", 'the %s "%s" is missing', noun, needed)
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

---@param text string
---@return table? # nil unless it is a JSON object or list
function input.decode(text)
  local is_json, value = pcall(cjson.decode, with_long_numerals_as_doubles(text))
  return is_json and type(value) == "table" and not text:find("\0", 1, true) and value or nil
end

---@param request hiscore.server.Request
function input.expect_size(request)
  local most = request.app.config.limits.body
  if not request.body or #request.body > most then
    failure.raise("too_large", "a body has at most %.0f bytes", most)
  end
end

---@param request hiscore.server.Request
---@param types table<string, string>
---@param needed? string
---@return table
function input.body(request, types, needed)
  local body = input.decode(request.body)
    or failure.raise("bad_request", "the body must be a JSON object")
  return input.members(body, types, "field", needed)
end

---@type table<hiscore.Options, { columns: table, types: table, needed: string[] }>
local forms = setmetatable({}, {
  __mode = "k",
  __index = function(known, options)
    local form, is_key = { columns = {}, types = {}, needed = {} }, {}
    for _, key in ipairs(options.order) do
      is_key[key:match("^(.*) ")] = options.keep ~= "sum"
    end
    for _, column in ipairs(rules.own_columns(options)) do
      form.columns[column[1]] = column
      form.types[column[1]] = JSON_TYPES[column.type] or "number"
      form.needed[#form.needed + 1] = is_key[column[1]] and not column.default and column[1] or nil
    end
    known[options] = form
    return form
  end,
})

---Those that are served, which may be fewer than the store holds.
---@param board hiscore.game.Board
---@return table<string, hiscore.Column> by name
function input.columns(board)
  return forms[board.rules.options].columns
end

---Checks what the board's own rules would take for a programmer's mistake, and the limits.
---@param request hiscore.server.Request
---@param board hiscore.game.Board
---@param values table by column
---@param is_whole? boolean whether they must make a row
---@return table values
function input.values(request, board, values, is_whole)
  local form, most_bytes = forms[board.rules.options], request.app.config.limits.string
  for name, value in pairs(input.members(values, form.types, "column")) do
    if form.types[name] == "string" and #value > most_bytes then
      failure.raise("invalid", "%s has over %d bytes", name, most_bytes)
    end
  end
  for _, name in ipairs(form.needed) do
    if is_whole and values[name] == nil then
      failure.raise("bad_request", 'the column "%s" is missing from values', name)
    end
  end
  return values
end

---@param request hiscore.server.Request
---@return string?
function input.key(request)
  local key = request.headers["idempotency-key"]
  if key and (#key > 128 or not key:find("^[!-~]+$")) then
    failure.raise("bad_request", "an Idempotency-Key is 1 to 128 visible ASCII characters")
  end
  return key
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
      refuse_unknown("parameter", name, known)
    elseif parameters[name] then
      failure.raise("bad_request", "the parameter %s is there twice", refusal.quote(name))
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
    failure.raise("bad_request", "%s must be a whole number from 1 to %d", name, most)
  end
  return number --[[@as integer?]]
end

return input
