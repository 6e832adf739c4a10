-- hiscore and hiscore-sqlite are two rocks, so a user can upgrade one and not the other.
local child = require("spec.support.child")
local process = require("spec.support.process")

local function assert_refused(code)
  local result = process.run(child.command(code))
  assert.equal(1, result.status)
  assert.matches("does not fit the hiscore that is installed", result.stderr)
  assert.matches("install hiscore and hiscore%-sqlite from the same release", result.stderr)
end

describe("hiscore-sqlite says what to install", function()
  it("beside a hiscore that has neither its functions nor its private modules", function()
    assert_refused([[
      hiscore._internal.sqlite = nil
      package.preload["hiscore.sqlite"] = assert(loadfile("lua/hiscore/sqlite.lua"))
      package.path = ""
      require "hiscore.sqlite"
    ]])
  end)

  for age, step in pairs({ older = -1, newer = 1 }) do
    it("beside a hiscore whose backend is " .. age, function()
      assert_refused(([[
        local internal = hiscore._internal.sqlite
        internal.backend_version = internal.backend_version + %d
        require "hiscore.sqlite"
      ]]):format(step))
    end)
  end
end)
