local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"

local ban = {
  summary = "Ban a server's player, and set their rows aside.",
  example = "game.db 5f3a9c01d27be846",
  declare = served.declare_player,
}

---@param args hiscore.cli.Arguments
function ban.run(args)
  local game, id = served.open(args.store, "write"), args.player
  local player, moved = served.about(game, id, moderation.ban, game, id, true)
  output.say('Banned "%s", and set %s aside.', player.name, output.count(moved, "row"))
end

return ban
