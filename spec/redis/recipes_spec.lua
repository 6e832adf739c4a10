local redis = require "hiscore.redis"
local redis_server = require "spec.support.redis_server"

describe("the recipes on Redis:", function()
  local server
  local count = 0

  setup(function()
    server = redis_server.start {}
  end)
  teardown(function()
    server.stop()
  end)

  require "spec.support.recipes"(function()
    count = count + 1
    local options = { port = server.port, prefix = count .. ":" }
    return function()
      return redis.connect(options)
    end
  end)
end)
