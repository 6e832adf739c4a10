local Players = require "hiscore.server.players"
local moderation = require "hiscore.server.moderation"
local output = require "hiscore.cli.output"

local unban = {
  summary = "Let a banned player submit again. No score comes back.",
  example = "game.db 5f3a9c01d27be846",
  declare = moderation.declare,
}

---@param args hiscore.cli.Arguments
function unban.run(args)
  output.say('"%s" may play again.', moderation.change(args, { banned = Players.ACTIVE }).name)
end

return unban
