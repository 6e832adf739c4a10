-- Lets the examples run from a checkout, before anything is installed: puts its lua/ and
-- build/VERSION/ (or the folder in HISCORE_BUILD) first on the search paths. If they do
-- not lead to the C module, returns a message with the command that builds it.

-- The folder of this file, empty or ending in a separator, and "sqlite" if a script needs that.
---@type string, "sqlite"?
local folder, sqlite = ...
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
for template in package.cpath:gmatch("[^;]+") do
  local file = io.open((template:gsub("%?", sqlite and "hiscore/sqlite_driver" or "hiscore")))
  if file then
    file:close()
    return nil
  end
end
local advice = sqlite
    and 'hiscore.sqlite is not built for this Lua: install libsqlite3-dev and run "%s".'
  or 'hiscore is not built for this Lua: run "%s".'
return advice:format(command)
