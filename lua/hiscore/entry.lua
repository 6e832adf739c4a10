-- Name entry for a gamepad or a keyboard. It draws nothing. A game may copy this file alone, so it
-- requires no other, and has Unicode ranges and checks of its own.
local entry = {}

local BLANK = " "
local MOST_ID_BYTES = 255
local ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
local NO_NAME = "???"
local OPTIONS = { alphabet = "string", default = "string", length = "number" }
local MOST_CHARACTER_BYTES = 64 -- the longest emoji takes about half of this
local JOINER = 0x200D
local LEAST_OF_LENGTH = { 0, 0x80, 0x800, 0x10000 }

-- These are ranges of code points, each as its first and its last.
-- stylua: ignore
local UNUSABLE = { -- controls, surrogates, and what is invisible or turns the text around
  0, 0x1F, 0x7F, 0x9F, 0xAD, 0xAD, 0x200B, 0x200B, 0x200E, 0x200F, 0x2028, 0x202E, 0x2060, 0x206F,
  0xD800, 0xDFFF, 0xFEFF, 0xFEFF, 0x110000, math.huge,
}
-- stylua: ignore
local BLANKS = {
  0x20, 0x20, 0xA0, 0xA0, 0x1680, 0x1680, 0x2000, 0x200A, 0x202F, 0x202F, 0x205F, 0x205F,
  0x3000, 0x3000,
}
-- stylua: ignore
local MARKS = { -- accents, the vowel signs of widely used scripts, and what modifies an emoji
  0x300, 0x36F, 0x483, 0x489, 0x591, 0x5BD, 0x5BF, 0x5BF, 0x5C1, 0x5C2, 0x610, 0x61A, 0x64B, 0x65F,
  0x670, 0x670, 0xE31, 0xE31, 0xE33, 0xE3A, 0xE47, 0xE4E, 0x1160, 0x11FF, 0x1AB0, 0x1AFF,
  0x1DC0, 0x1DFF, 0x200C, 0x200D, 0x20D0, 0x20FF, 0x3099, 0x309A, 0xFE00, 0xFE0F, 0xFE20, 0xFE2F,
  0xFF9E, 0xFF9F, 0x1F3FB, 0x1F3FF, 0xE0020, 0xE01EF,
}
local INDIC = { 0x900, 0xD7F } -- nine scripts, laid out alike in blocks of 128
local INDIC_MARKS = { 0, 3, 0x3A, 0x3C, 0x3E, 0x4D, 0x55, 0x57, 0x62, 0x63 }
local PICTURES = { 0x2190, 0x2BFF, 0x1F000, 0x1FAFF }
local FLAG_HALVES = { 0x1F1E6, 0x1F1FF }

---@param ranges number[]
---@param point integer
---@return boolean
local function is_in(ranges, point)
  for index = 1, #ranges, 2 do
    if point <= ranges[index + 1] then
      return point >= ranges[index]
    end
  end
  return false
end

---@param bytes string a first byte and the continuation bytes after it
---@return integer? point nil unless they begin with one that a name may hold
---@return string spelling
local function decode(bytes)
  local first = bytes:byte()
  local length = first < 0x80 and 1 or first < 0xE0 and 2 or first < 0xF0 and 3 or 4
  local point = first - ({ 0, 0xC0, 0xE0, 0xF0 })[length]
  for index = 2, math.min(length, #bytes) do
    point = point * 64 + bytes:byte(index) - 0x80
  end
  local is_usable = #bytes >= length
    and point >= LEAST_OF_LENGTH[length]
    and not is_in(UNUSABLE, point)
  return is_usable and point or nil, bytes:sub(1, length)
end

---Cuts any bytes into the characters that a name may hold. Every kind of blank becomes " ". What
---is unusable is left out, as is a mark on nothing.
---@param text string
---@return string[]
local function characters_of(text)
  local characters, before, is_half_flag = {}, nil, false
  for bytes in text:gmatch("[^\128-\191][\128-\191]*") do
    local point, spelling = decode(bytes)
    if not point or is_in(BLANKS, point) then
      characters[#characters + 1] = point and BLANK or nil
      before, is_half_flag = nil, false
    else
      local joins = is_in(MARKS, point)
        or (is_in(INDIC, point) and is_in(INDIC_MARKS, point % 128))
        or (before == JOINER and is_in(PICTURES, point))
        or (is_half_flag and is_in(FLAG_HALVES, point))
      if not joins then
        characters[#characters + 1] = spelling
      elseif before and #characters[#characters] + #spelling <= MOST_CHARACTER_BYTES then
        characters[#characters] = characters[#characters] .. spelling
      end
      before = (before or not joins) and point or nil
      is_half_flag = not joins and is_in(FLAG_HALVES, point)
    end
  end
  return characters
end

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

---Unless `holds`, raises at the caller's caller, or at `level`.
---@type fun(holds: any, what: string, expected: string, value: any, level?: integer)
local function check(holds, what, expected, value, level)
  if not holds then
    local shown = type(value) == "string" and ("%q"):format(value)
      or type(value) == "number" and tostring(value)
      or type(value)
    error(("%s must be %s, got %s"):format(what, expected, shown), level or 3)
  end
end

---@param self any
local function check_self(self)
  check(getmetatable(self) == Entry, "self", "a name entry (call methods with a colon)", self, 4)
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
  check(type(text) == "string", "text", "a string", text)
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
  check(options == nil or type(options) == "table", "options", "a table", options)
  options = options or {}
  for name, value in pairs(options) do
    local wanted = OPTIONS[name] or error(("unknown option %q"):format(tostring(name)), 2)
    check(type(value) == wanted, "option '" .. name .. "'", "a " .. wanted, value)
  end
  local length = options.length or 3
  local fits = length >= 1 and length <= MOST_ID_BYTES and length % 1 == 0
  check(fits, "length", "a whole number from 1 to " .. MOST_ID_BYTES, length)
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
  check(#wheel > 1, "alphabet", "UTF-8 text with a visible character", options.alphabet)
  local default = id_of(characters_of(options.default or NO_NAME))
  check(default, "default", "UTF-8 text with a visible character", options.default)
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
