local failure = require "hiscore.cli.failure"
local locations = require "hiscore.private.locations"
local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"
local stores = require "hiscore.cli.stores"

local erase = {
  summary = "Remove a player from every board of a database, leaving no trace.",
  example = "game.db Ann",
}

---@param command table
function erase.declare(command)
  stores.declare(command)
  command:argument("ID", "The player."):target("player")
end

---@param args hiscore.cli.Arguments
function erase.run(args)
  local location = locations.locate(args.store)
  local store = stores.open(location, "write")
  if location.kind == "folder" then
    failure.stop('a folder keeps backups, so nothing can be erased there; use "hiscore remove"')
  end
  output.progress("Erasing")
  local game = served.find(location, store)
  local is_player = game and game.players:get(args.player)
  local removed = game and is_player and moderation.erase(game, args.player) or 0
  -- Someone who is no player may still be on a board that is not the game's.
  removed = removed + failure.check(store:erase(args.player))
  if game and not is_player and removed == 0 then
    failure.stop(served.no_player(game, args.player))
  elseif game and not is_player then
    output.tell("in the served game, %s", served.no_player(game, args.player))
  elseif removed == 0 and not game then -- No failure: the traces of earlier rows are gone.
    output.tell('no board has a player "%s"; ids match exactly, case too', args.player)
  end
  output.say('Erased %s of "%s".', output.count(removed, "row"), args.player)
end

return erase
