-- Name entry for a gamepad or a keyboard. It draws nothing, and does not load the C module.
local characters_of = require "hiscore.entry.characters"
local checks = require "hiscore.private.options"

local entry = {}

local BLANK = " "
local MOST_ID_BYTES = 255
local ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
local NO_NAME = "???"
local OPTIONS = { alphabet = "string", default = "string", length = "number" }

---@class hiscore.EntryOptions
---@field length? integer how many letters; default 3
---@field alphabet? string the only letters; default A-Z and 0-9 to turn, and any to type
---@field default? string the name if nothing was entered; default "???"

---@class hiscore.Entry
---@field private slots string[]
---@field private position integer one past the last slot once typing has filled that
---@field private wheel string[] what `up` turns through, from the blank on
---@field private places table<string, integer> in the wheel
---@field private takes_any boolean
---@field private default string
local Entry = {}
Entry.__index = Entry

---@param self any
local function check_self(self)
  if getmetatable(self) ~= Entry then
    error(checks.must_be("self", "a name entry (call methods with a colon)", self), 3)
  end
end

---@param characters string[]
---@return string? # as many of them as an id holds, without outer blanks; nil if that is none
local function id_of(characters)
  local id = ""
  for _, character in ipairs(characters) do
    if #id + #character > MOST_ID_BYTES then
      break
    elseif id ~= "" or character ~= BLANK then
      id = id .. character
    end
  end
  return id:match("^.*[^ ]")
end

---@return integer # the position of the letter that `up` and `down` turn
function Entry:cursor()
  check_self(self)
  return math.min(self.position, #self.slots)
end

---@return string[] # one for each position, and " " where there is none
function Entry:letters()
  check_self(self)
  local letters = {}
  for position, letter in ipairs(self.slots) do
    letters[position] = letter
  end
  return letters
end

---@return string # always a valid id
function Entry:name()
  check_self(self)
  return id_of(self.slots) or self.default
end

---@private
---@param step integer
function Entry:turn(step)
  local cursor = self:cursor()
  local place = self.places[self.slots[cursor]] or 1
  self.slots[cursor] = self.wheel[(place - 1 + step) % #self.wheel + 1]
  self.position = cursor
end

---Turns the letter at the cursor to the next of the alphabet.
function Entry:up()
  check_self(self)
  self:turn(1)
end

function Entry:down()
  check_self(self)
  self:turn(-1)
end

function Entry:left()
  check_self(self)
  self.position = math.max(self:cursor() - 1, 1)
end

function Entry:right()
  check_self(self)
  self.position = math.min(self.position + 1, math.max(self.position, #self.slots))
end

---The character as the alphabet has it, perhaps in the other case.
---@private
---@param character string
---@return string?
function Entry:accepted(character)
  if self.takes_any or self.places[character] then
    return character
  end
  local other = character:gsub("[A-Za-z]", function(letter) -- string.upper follows the locale
    return string.char(letter:byte() + (letter:byte() < 97 and 32 or -32))
  end)
  return self.places[other] and other or nil
end

---Puts characters from the cursor on, and ignores those that do not fit or are not allowed.
---@param text string
function Entry:type(text)
  check_self(self)
  if type(text) ~= "string" then
    error(checks.must_be("text", "a string", text), 2)
  end
  -- The text may begin with an accent for the letter before it, so that is cut again with it.
  local slots, before = self.slots, self.slots[self.position - 1]
  local position = before and self.position - 1 or 1
  for index, character in ipairs(characters_of((before or "") .. text)) do
    local letter = self:accepted(character) or (index == 1 and before)
    if letter and position <= #slots then
      slots[position], position = letter, position + 1
    end
  end
  self.position = position
end

---Blanks the letter at the cursor or, if there is none, steps back and blanks that one.
function Entry:erase()
  check_self(self)
  if (self.slots[self.position] or BLANK) == BLANK then
    self.position = math.max(self.position - 1, 1)
  end
  self.slots[self.position] = BLANK
end

---Raises on a bad option.
---@param options? hiscore.EntryOptions
---@return hiscore.Entry
function entry.new(options)
  if options ~= nil and type(options) ~= "table" then
    error(checks.must_be("options", "a table", options), 2)
  end
  options = options or {}
  local problem = checks.problem(options, OPTIONS)
  if problem then
    error(problem, 2)
  end
  local length = options.length or 3
  if not (length >= 1 and length <= MOST_ID_BYTES and length % 1 == 0) then
    error(checks.must_be("length", "a whole number from 1 to " .. MOST_ID_BYTES, length), 2)
  end
  local slots, wheel, places = {}, { BLANK }, { [BLANK] = 1 }
  for position = 1, math.floor(length) do
    slots[position] = BLANK
  end
  for _, character in ipairs(characters_of(options.alphabet or ALPHABET)) do
    if not places[character] then
      wheel[#wheel + 1] = character
      places[character] = #wheel
    end
  end
  if #wheel == 1 then
    error(checks.must_be("alphabet", "UTF-8 text with a visible character", options.alphabet), 2)
  end
  local default = id_of(characters_of(options.default or NO_NAME))
  if not default then
    error(checks.must_be("default", "UTF-8 text with a visible character", options.default), 2)
  end
  return setmetatable({
    slots = slots,
    position = 1,
    wheel = wheel,
    places = places,
    takes_any = not options.alphabet,
    default = default,
  }, Entry)
end

return entry
