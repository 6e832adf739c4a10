local files = require "spec.support.files"
local launch = require "spec.c.launch"
local process = require "spec.support.process"

local PRELUDE = [[
local function load_copy(name)
  return assert(package.loadlib("./" .. name .. ".so", "luaopen_hiscore"))()
end
local function use(hiscore, name)
  local board, store = hiscore.new(), assert(hiscore.folder(name))
  local stored = assert(store:board("top"))
  return function()
    local count = #board
    assert(board:submit("ann", 1) and stored:submit("ann", 1))
    assert(#board == count + 1 and board:top()[1].name == "ann" and board:format():find("ann"))
    assert(store:names()[1] == "top" and hiscore.new():submit("bob", 1))
    collectgarbage()
  end
end
]]

describe("copies of the library in one Lua state", function()
  local scratch = require "spec.support.scratch"()

  local function run(script)
    local library = files.read(launch.build .. "/hiscore.so")
    files.write(scratch.path .. "/one.so", library)
    files.write(scratch.path .. "/two.so", library)
    local result = process.run { process.lua, "-e", PRELUDE .. script, cwd = scratch.path }
    assert.same({ status = 0, stdout = "", stderr = "" }, result)
  end

  it("all work, also when one is loaded again", function()
    run [[
      local checks = {}
      for i, name in ipairs { "one", "two", "one" } do
        checks[i] = use(load_copy(name), "folder" .. i)
        for _, check in ipairs(checks) do check() end
      end
    ]]
  end)

  it("refuse each other's objects", function()
    run [[
      local one, two = load_copy("one"), load_copy("two")
      assert(select(2, pcall(one.new().count, two.new())):find("a board"))
      assert(select(2, pcall(one.folder("a").names, two.folder("b"))):find("a store"))
    ]]
  end)

  it("neither read nor write the names that release 0.1.0 registers", function()
    run [[
      local registry = debug.getregistry()
      local names = { "hiscore.state", "hiscore.scratch", "hiscore.board", "hiscore.folder" }
      local check = use(load_copy("one"), "first")
      for _, name in ipairs(names) do
        assert(registry[name] == nil, name)
        registry[name] = {}
      end
      check()
      use(load_copy("two"), "second")()
      for _, name in ipairs(names) do
        assert(next(registry[name]) == nil, name)
      end
    ]]
  end)
end)
