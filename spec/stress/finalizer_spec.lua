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

      it("stays sound when the `change` of a modify makes it " .. change, function()
        assert.is_true(interruptions("change", change, place, "rich") > 0, "no change ran")
      end)
    end

    for _, change in ipairs { "shrink", "close", place == "memory" and "grow" or nil } do
      it("with groups stays sound when a finalizer makes it " .. change, function()
        assert.is_true(interruptions("finalizer", change, place, "rich") > 0, "no finalizer ran")
      end)
    end
  end)
end

describe("in the middle of any call", function()
  for _, case in ipairs { { "memory", "seal" }, { "sqlite", "seal" }, { "sqlite", "alter" } } do
    for _, via in ipairs { "finalizer", "change" } do
      it(("a %s board stays sound when a %s makes it %s"):format(case[1], via, case[2]), function()
        assert.is_true(interruptions(via, case[2], case[1]) > 0, "nothing interrupted")
      end)
    end
  end
end)
