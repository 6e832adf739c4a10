local join = require "hiscore.game.merge"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"
local stores = require "hiscore.cli.stores"

local merge = {
  summary = "Join two of a server's players, on every board.",
  example = "game.db 5f3a9c01d27be846 c81d07e2a94f6b35",
}

---@param command table
function merge.declare(command)
  stores.declare(command)
  command:argument("FROM", "The id of the player who goes."):target("player")
  command:argument("INTO", "The id of the player who stays."):target("into")
end

---@param args hiscore.cli.Arguments
function merge.run(args)
  local game, from = served.open(args.store, "write"), args.player
  served.player(game, args.into)
  local into, moved = served.about(game, from, join, game, from, args.into)
  output.say('Merged %s into "%s", with %s.', from, into.name, output.count(moved, "row"))
end

return merge
