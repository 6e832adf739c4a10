local Players = require "hiscore.server.players"
local failure = require "hiscore.cli.failure"
local moderation = require "hiscore.server.moderation"
local output = require "hiscore.cli.output"

local ban = {
  summary = "Ban a server's player, and remove their scores.",
  example = "game.db 5f3a9c01d27be846",
  declare = moderation.declare,
}

---@param args hiscore.cli.Arguments
function ban.run(args)
  local player, store = moderation.change(args, { banned = Players.BANNED })
  local removed = 0
  failure.guard(function()
    moderation.each_board(store, true, function(board)
      removed = removed + failure.check(board:remove(args.player))
    end)
  end, function()
    return "the ban holds; repeat it to remove the scores"
  end)
  output.say('Banned "%s", and removed %s.', player.name, output.count(removed, "row"))
end

return ban
