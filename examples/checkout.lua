-- Lets the examples run from a checkout, before anything is installed: puts its lua/ and
-- build/VERSION/ (or the folder in HISCORE_BUILD) first on the search paths. Returns the
-- command that makes that build.

---@type string the folder of this file: empty, or ending in a separator
local folder = ...
local version = rawget(_G, "jit") and "jit" or _VERSION:match("%d+%.%d+")
local build = os.getenv("HISCORE_BUILD") or ""

---@param word string
---@return string
local function shell_word(word)
  return word:find("[^%w/._-]") and "'" .. word:gsub("'", "'\\''") .. "'" or word
end

local command = folder == "examples/" and "make" or "make -C " .. shell_word(folder .. "..")
command = command .. " LUA=lua" .. version
if build == "" then
  build = folder .. "../build/" .. version
else
  command = command .. " BUILD=" .. shell_word(build)
end
local extension = package.config:sub(1, 1) == "\\" and "dll" or "so"

package.path = folder .. "../lua/?.lua;" .. package.path
package.cpath = build .. "/?." .. extension .. ";" .. package.cpath
return command
