local codes = require "hiscore.game.codes"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"

local code = {
  summary = "Give a server's player a new recovery code.",
  example = "game.db 5f3a9c01d27be846",
}

---@param command table
function code.declare(command)
  served.declare_player(command)
  command:flag("--revoke", "Also end the tokens of all their devices.")
end

---@param args hiscore.cli.Arguments
function code.run(args)
  local game, id = served.open(args.store, "write"), args.player
  output.say("%s", (served.about(game, id, codes.renew, game, id, args.revoke)))
end

return code
