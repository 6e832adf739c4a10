-- Generates the tables of unicode.c from the Unicode Character Database (Debian: unicode-data).
--
--   lua tools/unicode_tables.lua /usr/share/unicode > csrc/base/unicode_tables.h

local folder = arg[1] or "/usr/share/unicode"

local LAST_CODE_POINT = 0x10FFFF
local START_UNIT = 2048 -- a run's first code point stands above 11 bits of data
local LONGEST_FOLD_RUN = 512
local FOLD_SAME, FOLD_SHIFT, FOLD_TEXT = 0, 1, 2

---Numbers a list of words from 0.
---@param words string
---@return table<string, integer>
local function enumerate(words)
  local numbers, count = {}, 0
  for word in words:gmatch("%S+") do
    numbers[word], count = count, count + 1
  end
  return numbers
end

local BREAK_NAMES = [[
  ANY CR LF CONTROL EXTEND ZWJ REGIONAL_INDICATOR PREPEND SPACINGMARK L V T LV LVT PICTOGRAPH
]]
local BREAK = enumerate(BREAK_NAMES)
local CLASS = enumerate("OTHER CAPITAL LETTER MARK SPACE") -- as in hs_character_class

-- Combining classes that spell a word (viramas and vowel signs) rather than accent a letter.
local SPELLING_MARKS = enumerate("0 9 84 91 103 118 129 130 132")
-- Compatibility forms that players use as letters: ligatures, full width, circled and so on.
local LETTER_FORMS = enumerate("<compat> <font> <wide> <narrow> <circle> <super> <sub> <noBreak>")
-- Small letters that the database does not relate to the ones they are filed under.
local FILED_UNDER = {
  [0x00E6] = "0061 0065", -- æ: ae
  [0x00F0] = "0064", -- ð: d
  [0x00FE] = "0074 0068", -- þ: th
  [0x0131] = "0069", -- ı: i
  [0x0138] = "006B", -- ĸ: k
  [0x014B] = "006E", -- ŋ: n
  [0x0153] = "006F 0065", -- œ: oe
  [0x0259] = "0065", -- ə: e
  [0x0491] = "0433", -- ґ: г
}

---@param name string
---@return string
local function read(name)
  local file, message = io.open(folder .. "/" .. name, "rb")
  if not file then
    io.stderr:write("unicode_tables: ", message, "\n")
    os.exit(1)
  end
  local text = file:read("*a")
  file:close()
  return text
end

---Calls `visit` for each code point of a database file, with the other fields of its line.
---@param name string
---@param visit fun(code_point: integer, fields: string[])
local function each_entry(name, visit)
  for line in read(name):gmatch("[^\n]+") do
    local first, last, rest = line:match("^(%x+)%.*(%x*)%s*;([^#]*)")
    if first then
      local fields = {}
      for field in (rest .. ";"):gmatch("%s*(.-)%s*;") do
        fields[#fields + 1] = field
      end
      for code_point = tonumber(first, 16), tonumber(last == "" and first or last, 16) do
        visit(code_point, fields)
      end
    end
  end
end

---@param name string A file that gives each code point one value.
---@return table<integer, string>
local function read_values(name)
  local values = {}
  each_entry(name, function(code_point, fields)
    values[code_point] = fields[1]
  end)
  return values
end

---@param name string
---@param property string
---@return table<integer, boolean>
local function read_set(name, property)
  local set = {}
  each_entry(name, function(code_point, fields)
    set[code_point] = set[code_point] or fields[1] == property
  end)
  return set
end

local version = read("PropList.txt"):match("PropList%-([%d.]+)%.txt")
local categories = read_values("extracted/DerivedGeneralCategory.txt")
local breaks = read_values("auxiliary/GraphemeBreakProperty.txt")
local east_asian_widths = read_values("EastAsianWidth.txt")
local directions = read_values("extracted/DerivedBidiClass.txt")
local joining_types = read_values("extracted/DerivedJoiningType.txt")
local syllabic_categories = read_values("IndicSyllabicCategory.txt")
local selectors = read_set("PropList.txt", "Variation_Selector")
local white_space = read_set("PropList.txt", "White_Space")
local visible_formats = read_set("PropList.txt", "Prepended_Concatenation_Mark")
local ignorable = read_set("DerivedCoreProperties.txt", "Default_Ignorable_Code_Point")
local emoji = read_set("emoji/emoji-data.txt", "Emoji")
local wide_emoji = read_set("emoji/emoji-data.txt", "Emoji_Presentation")
local pictographs = read_set("emoji/emoji-data.txt", "Extended_Pictographic")

---@type table<integer, { name: string, combining: string, decomposition: string }>
local characters = {}
each_entry("UnicodeData.txt", function(code_point, fields)
  characters[code_point] = { name = fields[1], combining = fields[3], decomposition = fields[5] }
end)

---@type table<integer, string>
local case_folds = {}
each_entry("CaseFolding.txt", function(code_point, fields)
  if fields[1] == "C" or fields[1] == "F" then
    case_folds[code_point] = fields[2]
  end
end)

---@param code_point integer
---@return integer
local function class_of(code_point)
  local category = categories[code_point]
  if category == "Lu" or category == "Lt" then
    return CLASS.CAPITAL
  elseif category == "Zs" then
    return CLASS.SPACE
  end
  local major = category:sub(1, 1)
  return major == "L" and CLASS.LETTER or major == "M" and CLASS.MARK or CLASS.OTHER
end

---@param code_point integer
---@return integer
local function break_of(code_point)
  local name = pictographs[code_point] and "PICTOGRAPH" or (breaks[code_point] or "ANY"):upper()
  -- unicode.c tells the two kinds of Hangul syllable apart by arithmetic.
  return assert(BREAK[name == "LVT" and "LV" or name], name)
end

local ZERO_WIDTH = enumerate("Mn Me Cf Cc Zl Zp")
local SOFT_HYPHEN = 0xAD

---@param code_point integer
---@return integer
local function width_of(code_point)
  local east_asian = east_asian_widths[code_point]
  if visible_formats[code_point] or code_point == SOFT_HYPHEN then
    return 1
  elseif ZERO_WIDTH[categories[code_point]] then
    return 0
  elseif breaks[code_point] == "V" or breaks[code_point] == "T" then
    return 0 -- drawn inside the cells of the leading jamo
  end
  return (east_asian == "W" or east_asian == "F" or wide_emoji[code_point]) and 2 or 1
end

---@param code_point integer
---@return integer
local function property_bits(code_point)
  return class_of(code_point)
    + break_of(code_point) * 8
    + width_of(code_point) * 128
    + (emoji[code_point] and 512 or 0)
    + (white_space[code_point] and 1024 or 0)
end

local RIGHT_TO_LEFT = enumerate("R AL AN")
local CURSIVE = enumerate("D L R C")

---@param code_point integer
---@return integer
local function display_bits(code_point)
  local shaped = class_of(code_point) == CLASS.LETTER
    and (CURSIVE[joining_types[code_point]] or syllabic_categories[code_point])
  return (RIGHT_TO_LEFT[directions[code_point]] and 1 or 0)
    + (ignorable[code_point] and 2 or 0)
    + (selectors[code_point] and 4 or 0)
    + (shaped and 8 or 0)
end

---@param bits_of fun(code_point: integer): integer
---@return integer[]
local function runs_of(bits_of)
  local runs, previous = {}, -1
  for code_point = 0, LAST_CODE_POINT do
    local bits = bits_of(code_point)
    if bits ~= previous then
      runs[#runs + 1], previous = code_point * START_UNIT + bits, bits
    end
  end
  return runs
end

---One step of folding: code points in hexadecimal, or nil if this one stays.
---@param code_point integer
---@return string?
local function fold_step(code_point)
  local character = characters[code_point]
  if not character then
    return nil
  end
  local form, parts = character.decomposition:match("^(%S*>?) ?(.*)")
  if form:find("^%x") then
    return character.decomposition
  elseif ignorable[code_point] or not SPELLING_MARKS[character.combining] then
    return ""
  end
  local base = character.name:match("^LATIN SMALL LETTER (%u) WITH ")
    or character.name:match("^LATIN SMALL LETTER (%u) BAR$")
  return case_folds[code_point]
    or FILED_UNDER[code_point]
    or (base and ("%X"):format(base:lower():byte()))
    or (LETTER_FORMS[form] and parts)
    or nil
end

---@param code_point integer
---@param folded integer[] Gains the result, and is returned.
---@return integer[]
local function fold(code_point, folded)
  local step = fold_step(code_point)
  if not step then
    folded[#folded + 1] = code_point
    return folded
  end
  for part in step:gmatch("%x+") do
    fold(tonumber(part, 16), folded)
  end
  return folded
end

---@param code_points integer[]
---@return string
local function to_utf8(code_points)
  local text = ""
  for _, value in ipairs(code_points) do
    local tail, lead, room = "", 0, 0x80
    while value >= room do
      tail = string.char(0x80 + value % 0x40) .. tail
      value = math.floor(value / 0x40)
      room = math.min(room, 0x40) / 2
      lead = 0x100 - 2 * room
    end
    text = text .. string.char(lead + value) .. tail
  end
  return text
end

---@return integer[] runs
---@return integer[] targets
---@return integer[] texts
local function fold_tables()
  local runs, targets, texts, text_offsets = {}, {}, {}, {}
  local first, count, kind = 0, 1, FOLD_SAME
  targets[1] = 0

  ---@param text string
  ---@return integer
  local function intern(text)
    if not text_offsets[text] then
      text_offsets[text] = #texts
      texts[#texts + 1] = #text
      for at = 1, #text do
        texts[#texts + 1] = text:byte(at)
      end
    end
    return text_offsets[text]
  end

  ---The kind that the open run has once it takes in this mapping, or nil if it cannot.
  ---@param is_text boolean
  ---@param step integer From the run's target to the new one.
  ---@return integer?
  local function extended_kind(is_text, step)
    if is_text or kind == FOLD_TEXT then
      return is_text and kind == FOLD_TEXT and step == 0 and FOLD_TEXT or nil
    end
    local wanted = step == 0 and FOLD_SAME or step == count and FOLD_SHIFT or nil
    return (count == 1 or wanted == kind) and wanted or nil
  end

  for code_point = 0x80, LAST_CODE_POINT do
    if fold_step(code_point) then
      local folded = fold(code_point, {})
      local is_text = #folded ~= 1
      local target = is_text and intern(to_utf8(folded)) or folded[1]
      local adjoins = code_point == first + count and count < LONGEST_FOLD_RUN
      local extended = adjoins and extended_kind(is_text, target - targets[#targets])
      if extended then
        count, kind = count + 1, extended
      else
        runs[#targets] = first * START_UNIT + (count - 1) * 4 + kind
        first, count, kind = code_point, 1, is_text and FOLD_TEXT or FOLD_SAME
        targets[#targets + 1] = target
      end
    end
  end
  runs[#targets] = first * START_UNIT + (count - 1) * 4 + kind
  return runs, targets, texts
end

---Writes items separated by commas, in lines of at most 100 columns.
---@param opening string
---@param items string[]
---@param closing string
local function write_list(opening, items, closing)
  io.write(opening, "\n")
  local line = ""
  for _, item in ipairs(items) do
    if #line + #item >= 100 then
      io.write(line, "\n")
      line = ""
    end
    line = line .. item .. ","
  end
  io.write(line, "\n", closing, "\n\n")
end

---@param comment string
---@param declaration string
---@param values integer[]
local function write_array(comment, declaration, values)
  local items = {}
  for index, value in ipairs(values) do
    items[index] = (value < 256 and "%d" or "0x%X"):format(value)
  end
  write_list(("/* %s */\nstatic const %s[] = {"):format(comment, declaration), items, "};")
end

io.write(([[
/* Generated by unicode_tables.lua: do not edit. Only unicode.c includes this.
 * Derived from the Unicode Character Database %s, copyright Unicode, Inc., under the Unicode
 * license (https://www.unicode.org/terms_of_use.html). */
// clang-format off
#ifndef HS_UNICODE_TABLES_H
#define HS_UNICODE_TABLES_H

#include <stdint.h>

/* A run holds its first code point in the high bits. */
#define UCD_START_SHIFT 11

#define UCD_CLASS(run) ((run) & 7U)
#define UCD_BREAK(run) ((run) >> 3 & 15U)
#define UCD_WIDTH(run) ((run) >> 7 & 3U)
#define UCD_EMOJI(run) ((run) >> 9 & 1U)
#define UCD_WHITE_SPACE(run) ((run) >> 10 & 1U)

#define UCD_RIGHT_TO_LEFT(run) ((run) & 1U)
#define UCD_INVISIBLE(run) ((run) >> 1 & 1U)
#define UCD_SELECTOR(run) ((run) >> 2 & 1U)
#define UCD_SHAPED(run) ((run) >> 3 & 1U) /* a letter of a script in which joiners have an effect */

#define UCD_FOLD_KIND(run) ((run) & 3U)
#define UCD_FOLD_LAST(run) ((run) >> 2 & 511U) /* as an offset from the first */

enum {
    UCD_FOLD_SAME,  /* all become the target */
    UCD_FOLD_SHIFT, /* the first becomes the target, and the others follow it */
    UCD_FOLD_TEXT   /* all become the text at that offset in ucd_fold_texts */
};

]]):format(version))

local break_items = {}
for name in BREAK_NAMES:gmatch("%S+") do
  break_items[#break_items + 1] = "UCD_" .. name
end
write_list("typedef enum ucd_break {", break_items, "} ucd_break;")

local runs, targets, texts = fold_tables()
write_array("Each run lasts until the next.", "uint32_t ucd_properties", runs_of(property_bits))
write_array("Each run lasts until the next.", "uint32_t ucd_display", runs_of(display_bits))
write_array("A code point outside every run folds to itself.", "uint32_t ucd_fold_runs", runs)
write_array("One for each run.", "uint32_t ucd_fold_targets", targets)
write_array("Each is a length, then that many bytes of UTF-8.", "uint8_t ucd_fold_texts", texts)
io.write("#endif\n")
