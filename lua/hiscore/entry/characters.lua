-- Cuts any bytes into the characters that a name may hold, without the tables of the C module.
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

---Every kind of blank becomes " ". What is unusable is left out, as is a mark on nothing.
---@param text string
---@return string[]
return function(text)
  local characters, before, is_half_flag = {}, nil, false
  for bytes in text:gmatch("[^\128-\191][\128-\191]*") do
    local point, spelling = decode(bytes)
    if not point or is_in(BLANKS, point) then
      characters[#characters + 1] = point and " " or nil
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
