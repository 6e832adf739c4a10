-- Runs a block of the client's specs once for each store. It gets a scene and the store's kind.
local busted = require "busted"

return function(title, block)
  for _, kind in ipairs { "SQLite", "Redis" } do
    busted.describe(title .. " on " .. kind, function()
      block(require "spec.support.online_scene"(kind), kind)
    end)
  end
end
