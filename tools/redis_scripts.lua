-- Prints lua/hiscore/private/redis/scripts.lua, from the files in the folder of that name. A host
-- may load its modules from an archive or from memory, so their source cannot be read at run time.
local FOLDER = "lua/hiscore/private/redis/scripts/"

---A script without comments or layout. The server has no `require`, so each call of it gives way to
---the file that it names.
---@param name string
---@return string
local function joined(name)
  local file = assert(io.open(FOLDER .. name .. ".lua"))
  local code = ("\n" .. file:read("*a")):gsub("\n%s*%-%-[^\n]*", "")
  file:close()
  assert(not code:find("%-%-"), name .. ".lua must have each comment on a line of its own")
  code = code:gsub("\n%s*", " "):gsub('require "[%w.]+%.([%w_]+)"', function(required)
    return "(function()" .. joined(required) .. "end)()"
  end)
  return code
end

io.write '-- Generated from the files in scripts/ by "make redis-scripts".\n'
io.write "-- luacheck: no max line length\nreturn {\n"
local guard = ("local refusal = (function()%send)() if refusal then return refusal end"):format(
  joined("durability")
)
local NAMES = "change_set check define fetch names plain_submit query read records submit write"
for name in NAMES:gmatch("%S+") do
  local only_reads = name == "fetch" or name == "query" or name == "read"
  io.write("  ", name, " = [==[", only_reads and "" or guard, joined(name), "]==],\n")
end
io.write "}\n"
