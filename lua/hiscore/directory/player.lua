-- A player of the directory: a value whose fields are checked whenever they are set.
local hiscore = require "hiscore"

local LOWEST_SCORE, HIGHEST_SCORE = 1, 100
local LONGEST_SURNAME = 255 -- bytes: the limit of a board's id

---A value made fit for a one-line message.
---@param value any
---@return string
local function describe(value)
  if type(value) ~= "string" then
    return tostring(value)
  elseif #value > LONGEST_SURNAME then
    return ("%d bytes"):format(#value)
  end
  local classes = hiscore._internal.programs.character_classes(value)
  if not classes or classes:find("C") then
    value = value:gsub("[^ -~]", function(byte)
      return ("\\x%02X"):format(byte:byte())
    end)
  end
  return '"' .. value .. '"'
end

---@type table<string, { type: string, rule: string, allows: fun(value: any): any }>
local FIELDS = {
  surname = {
    type = "string",
    rule = ("one word with a capital first letter, of at most %d bytes"):format(LONGEST_SURNAME),
    allows = function(surname)
      -- Hyphens, apostrophes and full stops count as part of a word.
      local letters = surname:gsub("[-'.]", "x"):gsub("’", "x")
      local classes = #surname <= LONGEST_SURNAME
        and hiscore._internal.programs.character_classes(letters)
      return classes and classes:find("^U[ULM]*$")
    end,
  },
  gender = {
    type = "string",
    rule = '"M" or "F"',
    allows = function(gender)
      return gender == "M" or gender == "F"
    end,
  },
  female = {
    type = "boolean",
    rule = "true or false",
    allows = function()
      return true
    end,
  },
  score = {
    type = "number",
    rule = ("a whole number from %d to %d"):format(LOWEST_SCORE, HIGHEST_SCORE),
    allows = function(score)
      return score >= LOWEST_SCORE and score <= HIGHEST_SCORE and score % 1 == 0
    end,
  },
}

---Why a field cannot hold `value`, if so. A wrong type raises, blaming the caller's caller.
---@param name string
---@param value any
---@return string? problem
local function field_problem(name, value)
  local field = FIELDS[name]
  if not field then
    error("a player has no field " .. describe(name), 3)
  elseif type(value) ~= field.type then
    error(("%s must be a %s, got %s"):format(name, field.type, type(value)), 3)
  elseif not field.allows(value) then
    return ("%s must be %s, got %s"):format(name, field.rule, describe(value))
  end
  return nil
end

---A value: changing one never changes the list it came from. Assigning a bad field raises.
---@class hiscore.directory.Player
---@field surname string
---@field female boolean
---@field gender "M"|"F" another view of `female`
---@field score integer

-- The fields sit under this private key, so that every assignment reaches __newindex.
local STATE = {}
local Player = {}

function Player.__index(player, name)
  if name == "gender" then
    return player[STATE].female and "F" or "M"
  end
  return player[STATE][name]
end

function Player.__newindex(player, name, value)
  local problem = field_problem(name, value)
  if problem then
    error(problem, 2)
  elseif name == "gender" then
    player[STATE].female = value == "F"
  else
    player[STATE][name] = name == "score" and math.floor(value) or value
  end
end

function Player.__tostring(player)
  return ("%s (%s) %d"):format(player.surname, player.gender, player.score)
end

function Player.__eq(left, right)
  return getmetatable(left) == getmetatable(right) and tostring(left) == tostring(right)
end

---@param row table surname, gender and score, already checked
---@return hiscore.directory.Player
local function to_player(row)
  local state = { surname = row.surname, female = row.gender == "F", score = math.floor(row.score) }
  return setmetatable({ [STATE] = state }, Player)
end

---Makes a player.
---@param surname string
---@param gender "M"|"F"
---@param score integer
---@return hiscore.directory.Player? player
---@return string? message
---@return "invalid"? code
local function new_player(surname, gender, score)
  local problem = field_problem("surname", surname)
    or field_problem("gender", gender)
    or field_problem("score", score)
  if problem then
    return nil, problem, "invalid"
  end
  local player = to_player { surname = surname, gender = gender, score = score }
  return player
end

---@param value any
---@return boolean
local function is_player(value)
  return getmetatable(value) == Player
end

return {
  LOWEST_SCORE = LOWEST_SCORE,
  HIGHEST_SCORE = HIGHEST_SCORE,
  describe = describe,
  field_problem = field_problem,
  from_row = to_player,
  is_player = is_player,
  new = new_player,
}
