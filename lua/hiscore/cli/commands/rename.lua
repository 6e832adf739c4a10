local clean_name = require "hiscore.game.names"
local failure = require "hiscore.cli.failure"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"

local rename = {
  summary = "Rename a server's player, and lock the name.",
  example = "game.db 5f3a9c01d27be846 Ann",
}

---@param command table
function rename.declare(command)
  served.declare_player(command)
  command:argument("NAME", "The new name."):target("name"):args("?")
  command:flag("--unlock", "Let the player change the name again.")
end

---@param args hiscore.cli.Arguments
function rename.run(args)
  if not (args.name or args.unlock) then
    failure.misuse("give a NAME, or --unlock")
  end
  local name = args.name and clean_name(args.name)
  local game, id = served.open(args.store, "write"), args.player
  local player =
    served.about(game, id, game.players.rename, game.players, id, name, not args.unlock)
  local lock = args.unlock and "may change that" or "cannot change that until --unlock"
  output.say('%s is "%s", and %s.', id, player.name, lock)
end

return rename
