-- What a player may be called.
local hiscore = require "hiscore"
local output = require "hiscore.cli.output"
local refusal = require "hiscore.server.refusal"

-- Symbols that are drawn as nothing: blank Braille, the null notehead and the object replacement.
local BLANKS = { "\226\160\128", "\240\157\133\153", "\239\191\188" }

---@param name string
---@param length? number in visible characters
---@return string? # the name as a board would hold it: trimmed, and cut to that length
local function as_id(name, length)
  local board = hiscore.new { name_length = length }
  return board:submit(name, 0) and board:at(1).name or nil
end

---@param name string
---@param most_characters number
---@return string # without white space around it
return function(name, most_characters)
  local trimmed, visible = as_id(name), hiscore.fold(name) or ""
  for _, blank in ipairs(BLANKS) do
    visible = visible:gsub(blank, "")
  end
  if not trimmed then
    refusal.raise("invalid", "a name is 1 to 255 bytes of UTF-8, without control characters")
  elseif most_characters < 255 and as_id(name, most_characters) ~= trimmed then
    refusal.raise("invalid", "a name has at most %d characters", most_characters)
  elseif not as_id(visible) then
    refusal.raise("invalid", "a name must have something visible in it")
  end
  for _, control in ipairs(output.STEERING) do
    if name:find(control) then
      refusal.raise("invalid", "a name may not hold direction controls")
    end
  end
  return trimmed --[[@as string]]
end
