-- Prints how many seconds' tokens a board in memory holds under steady traffic.
-- Usage, in the interpreter built from host.c: spend_tokens.lua
local hiscore = require "hiscore"
local host = require "host"
local steady_traffic = require "spec.support.steady_traffic"

print(steady_traffic(function(_, options)
  return hiscore.new(options)
end, function()
  collectgarbage()
  return (host.live())
end))
