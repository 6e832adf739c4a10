local launch = require("spec.c.launch")

describe("a Redis board", function()
  local fixture = require("spec.support.redis_fixture")()

  it("survives the failure of each allocation", function()
    assert.is_true(launch.run("spec/c/disturb_redis.lua", fixture.start().port) > 0)
  end)

  local cases = { { "finalizer", "close" }, { "change", "close" }, { "change", "clear" } }
  for _, case in ipairs(cases) do
    it(("stays sound when a %s makes it %s in mid-call"):format(case[1], case[2]), function()
      local port = fixture.start().port
      assert.is_true(launch.run("spec/c/interrupt_calls.lua", case[1], case[2], port, "rich") > 0)
    end)
  end
end)
