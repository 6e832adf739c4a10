-- Decides a submit under "sum", as core/rules.c would, or gives nothing where it might not. The
-- amounts are a line whose fields are empty where the submit says nothing. The rule has six words
-- for each field: "add" or "set"; "integer", "real" or a number of decimals; the field's place
-- among the keys, or 0; "asc" or "desc"; and its bounds, or "none".
local fields_of = require "hiscore.private.redis.scripts.fields"

-- Below this a double holds every whole number, and "%g" needs no exponent.
local LARGEST, SMALLEST = 1e15, 1e-4
local LONGEST_LINE, HALF_WORD = 1e6, 2 ^ 32

local function number_in(field)
  local number = field:find("^%-?%d+%.?%d*$") and tonumber(field)
  return number and math.abs(number) < LARGEST and number
end

local function spelled(number)
  for digits = 15, 17 do
    local text = ("%." .. digits .. "g"):format(number)
    if tonumber(text) == number then
      return text
    end
  end
end

---Two rounded numbers of at most 14 digits add up to far less than half a last place from their
---true sum, so every way of rounding agrees.
local function add_rounded(total, amount, decimals)
  local shape = "%." .. decimals .. "f"
  local is_short = (math.abs(total) + math.abs(amount)) * 10 ^ decimals < LARGEST / 10
  return is_short
    and tonumber(shape:format(total)) == total
    and tonumber(shape:format(total + amount))
end

local function add(field, amount_field, kind, least, most)
  local total, amount = number_in(field), number_in(amount_field)
  if not (total and amount) or (kind == "integer" and field:find(".", 1, true)) then
    return
  end
  ---@type number|false|nil
  local sum = total + amount
  if tonumber(kind) then
    sum = add_rounded(total, amount, kind)
  end
  if not sum or sum < (tonumber(least) or sum) or sum > (tonumber(most) or sum) then
    return
  elseif sum == total then
    return field
  elseif sum == 0 then
    return "0"
  end
  return math.abs(sum) >= SMALLEST and math.abs(sum) < LARGEST and spelled(sum)
end

---As `hs_key_word`, in hex digits.
local function key_word(number, kind, direction)
  local high, low, is_inverted =
    math.floor(number / HALF_WORD), number % HALF_WORD, direction == "desc"
  if kind ~= "integer" then
    high, low = struct.unpack(">I4I4", struct.pack(">d", math.abs(number)))
    is_inverted = is_inverted ~= (number < 0)
  end
  high = high + HALF_WORD / 2
  if is_inverted then
    high, low = HALF_WORD - 1 - high, HALF_WORD - 1 - low
  end
  return ("%08x%08x"):format(high, low)
end

return function(rule, keys, old_line, amounts_line)
  local fields, amounts, index = fields_of(old_line), fields_of(amounts_line), 0
  if amounts_line == "" or #fields ~= #amounts then
    return
  end
  for action, kind, key, direction, least, most in rule:gmatch(("(%S+) "):rep(6)) do
    index = index + 1
    ---@type any
    local field = amounts[index]
    if field ~= "" then
      -- An empty field may stand for a default, which only C knows.
      field = fields[index] ~= ""
        and (action == "set" and field or add(fields[index], field, kind, least, most))
      if not field or (key ~= "0" and not number_in(field)) then
        return
      elseif key ~= "0" then
        local word = key_word(tonumber(field), kind, direction)
        keys = keys:sub(1, key * 16 - 16) .. word .. keys:sub(key * 16 + 1)
      end
      fields[index] = field
    end
  end
  local line = table.concat(fields, "\t")
  return #line < LONGEST_LINE and keys, line
end
