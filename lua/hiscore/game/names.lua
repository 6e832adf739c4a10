-- What a player may be called.
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local text = require "hiscore.private.text"

local clean_id = hiscore._internal.values.clean_id

-- Symbols that are drawn as nothing: blank Braille, the null notehead and the object replacement.
local BLANKS = { "\226\160\128", "\240\157\133\153", "\239\191\188" }

---@param name string
---@param most_characters? number
---@return string # without white space around it
return function(name, most_characters)
  local trimmed, visible = clean_id(name), hiscore.fold(name) or ""
  for _, blank in ipairs(BLANKS) do
    visible = visible:gsub(blank, "")
  end
  if not trimmed then
    failure.raise("invalid", "a name is 1 to 255 bytes of UTF-8, without control characters")
  elseif (most_characters or 255) < 255 and clean_id(name, most_characters) ~= trimmed then
    failure.raise("invalid", "a name has at most %d characters", most_characters)
  elseif not clean_id(visible) then
    failure.raise("invalid", "a name must have something visible in it")
  end
  for _, control in ipairs(text.STEERING) do
    if name:find(control) then
      failure.raise("invalid", "a name may not hold direction controls")
    end
  end
  return trimmed --[[@as string]]
end
