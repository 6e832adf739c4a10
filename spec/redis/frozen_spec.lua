-- What release 0.1.0 stored on Redis still opens, whole.
local frozen = require "spec.support.frozen"

local unpack = table.unpack or unpack

describe("a frozen sample of Redis", function()
  local fixture = require "spec.support.redis_fixture"()

  for _, program in ipairs { "redis-server", "valkey-server" } do
    it("has its boards, options and periods on " .. program, function()
      local server = fixture.start { program = program }
      for _, command in ipairs(dofile(frozen.folder .. "redis.data")) do
        server.command(unpack(command))
      end
      frozen.check_store(assert(fixture.connect(server)), true)
    end)
  end
end)
