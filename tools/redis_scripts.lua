-- Prints lua/hiscore/stores/redis/scripts.lua, from the files in the folder of that name. A host
-- may load its modules from an archive or from memory, so their source cannot be read at run time.
local FOLDER = "lua/hiscore/stores/redis/scripts/"

io.write [[
-- Generated from the files in scripts/. After a change to one, run this in the project's root:
--   lua tools/redis_scripts.lua > lua/hiscore/stores/redis/scripts.lua
local sources = {}
]]
for _, name in ipairs { "board", "define", "read", "suits", "write" } do
  local file = assert(io.open(FOLDER .. name .. ".lua"))
  local code = ("\n" .. file:read("*a")):gsub("\n%s*%-%-[^\n]*", ""):gsub("\n+", "\n")
  file:close()
  io.write("\nsources.", name, " = [==[", code, "]==]\n")
end
io.write [[

-- The server has no `require`, so each call of it gives way to the source that it names.
local function joined(name)
  return (
    sources[name]:gsub('require "[%w.]+%.(%w+)"', function(required)
      return "(function() " .. joined(required) .. " end)()"
    end)
  )
end

return { define = joined "define", read = joined "read", write = joined "write" }
]]
