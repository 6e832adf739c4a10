local process = require "spec.support.process"

describe("the Redis scripts", function()
  it("are generated from the files in scripts/ as those are now", function()
    local generated = process.run { process.lua, "tools/redis_scripts.lua", cwd = process.root }
    local file = assert(io.open(process.root .. "/lua/hiscore/private/redis/scripts.lua"))
    local committed = file:read("*a")
    file:close()
    assert.is_true(generated.stdout == committed, "run the command at the top of scripts.lua")
  end)

  it("load in a host that has its modules in an archive, and none on package.path", function()
    local host = [[
      package.path = ""
      table.insert(package.searchers or package.loaders, 1, function(name)
        return (loadfile("lua/" .. name:gsub("%.", "/") .. ".lua"))
      end)
      io.write(type(require("hiscore.redis").connect))
    ]]
    local env = { LUA_CPATH = package.cpath }
    local result = process.run { process.lua, "-e", host, cwd = process.root, env = env }
    assert.same({ "", "function" }, { result.stderr, result.stdout })
  end)
end)
