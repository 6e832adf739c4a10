local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"

local reinstate = {
  summary = "Bring back the rows that were removed from a server's player.",
  example = "game.db 5f3a9c01d27be846",
  declare = served.declare_player,
}

---@param args hiscore.cli.Arguments
function reinstate.run(args)
  local game, id = served.open(args.store, "write"), args.player
  local count = served.about(game, id, moderation.reinstate, game, id)
  output.say('Reinstated %s of "%s".', output.count(count, "row"), id)
end

return reinstate
