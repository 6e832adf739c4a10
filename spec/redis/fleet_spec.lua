local busted = require("busted")

local function new_kind()
  local fixture, kind, server = require("spec.support.redis_fixture")(), {}, nil
  busted.before_each(function()
    server = fixture.start()
  end)

  function kind.opener()
    return ("assert(require('hiscore.redis').connect({ port = %d, timeout = 30 }))"):format(
      server.port
    )
  end

  function kind.token_room()
    local members = 0
    for _, key in ipairs(server.command("KEYS", "*")) do
      members = members
        + (server.command("TYPE", key) == "zset" and server.command("ZCARD", key) or 0)
    end
    return members
  end

  return kind
end

describe("a live game on Redis", function()
  require("spec.support.live_game")(new_kind())
end)
