-- The text of the scripts that run on the server. They are the files in scripts/, which this process
-- never runs. The server has no `require`, so each call of it gives way to the file that it names.

---@param module string
---@return string
local function source_of(module)
  for template in package.path:gmatch("[^;]+") do
    local file = io.open((template:gsub("%?", (module:gsub("%.", "/")))), "rb")
    if file then
      local source = assert(file:read("*a"))
      file:close()
      return (
        source:gsub("\n%s*%-%-[^\n]*", ""):gsub('require "([%w_.]+)"', function(required)
          return "(function() " .. source_of(required) .. " end)()"
        end)
      )
    end
  end
  error(("hiscore.redis needs the source of %s on package.path"):format(module), 0)
end

return {
  define = source_of "hiscore.stores.redis.scripts.define",
  read = source_of "hiscore.stores.redis.scripts.read",
  write = source_of "hiscore.stores.redis.scripts.write",
}
