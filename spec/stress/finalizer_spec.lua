local launch = require "spec.c.launch"

-- In a process of its own, so that a crash fails one test rather than the whole run.
local function interruptions(...)
  return launch.run("spec/c/interrupt_calls.lua", ...)
end

for _, place in ipairs { "memory", "file" } do
  describe("in the middle of any call, a " .. place .. " board", function()
    for _, change in ipairs { "grow", "shrink", "clear", "close" } do
      it("stays sound when a finalizer makes it " .. change, function()
        assert.is_true(interruptions("finalizer", change, place) > 0, "no finalizer ran")
      end)

      it("stays sound when an argument's metamethod makes it " .. change, function()
        assert.is_true(interruptions("metamethod", change, place) > 0, "no metamethod ran")
      end)
    end
  end)
end
