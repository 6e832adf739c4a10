local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"

local unban = {
  summary = "Lift a ban, and bring back the rows that it set aside.",
  example = "game.db 5f3a9c01d27be846",
  declare = served.declare_player,
}

---@param args hiscore.cli.Arguments
function unban.run(args)
  local game, id = served.open(args.store, "write"), args.player
  local player, moved = served.about(game, id, moderation.ban, game, id, false)
  output.say('"%s" may play again, and has %s back.', player.name, output.count(moved, "row"))
end

return unban
