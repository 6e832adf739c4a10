-- Runs a block of specs once for each store that a server can have.
local busted = require "busted"

local BOARDS = [[{
  arcade = { every = { "day", "week" } },
  laps = { order = { "time" }, groups = { "country" },
           columns = { { "time", type = "duration", min = 20 }, { "country", type = "string" } } },
  kills = { keep = "sum", writers = "players", every = { "day" } },
  gold = { keep = "sum" },
}]]

-- `block` gets `start(settings, options)`, where `settings` is Lua source for the configuration's
-- table, and overrides the boards above. It also gets the fixture of spec/support/server.lua, with
-- `store()` added, which gives the path or URL. Servers of one spec share their store.
-- With `in_process`, that is the default of its servers.
return function(title, block, in_process)
  for _, kind in ipairs { "SQLite", "Redis" } do
    busted.describe(title .. " on " .. kind, function()
      local servers = require "spec.support.server"()
      local redis = require "spec.support.redis_fixture"()

      busted.before_each(function()
        servers.redis = kind == "Redis" and redis.start() or nil
      end)

      function servers.store()
        return servers.redis and "redis://127.0.0.1:" .. servers.redis.port
          or servers.folder() .. "/game.db"
      end

      block(function(settings, options)
        options = options or {}
        if options.in_process == nil then
          options.in_process = in_process
        end
        local source = "return { store = %q, boards = %s, %s }"
        options.config = source:format(servers.store(), BOARDS, settings or "")
        return servers.start(options)
      end, servers)
    end)
  end
end
