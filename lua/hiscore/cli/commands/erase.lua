local failure = require "hiscore.cli.failure"
local output = require "hiscore.cli.output"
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

---A server tells the player's game of this, which would otherwise register again.
---@param store hiscore.Store
---@param player string
local function note_for_server(store, player)
  local game = player:find("^%x+$") and store:board("_game", { create = false })
  local players = game and store:board("_players", { create = false })
  if game and players and players:get(player) then
    failure.check(game:submit { key = "erased:" .. player })
  end
end

---@param args hiscore.cli.Arguments
function erase.run(args)
  local location = stores.locate(args.store)
  local store = stores.open(location, "write")
  if location.kind == "folder" then
    failure.stop('a folder keeps backups, so nothing can be erased there; use "hiscore remove"')
  end
  output.progress("Erasing")
  note_for_server(store, args.player)
  local removed = failure.check(store:erase(args.player))
  if removed == 0 then -- No failure: the traces of rows that were removed earlier are gone now.
    output.tell('no board has a player "%s"; ids match exactly, case too', args.player)
  end
  output.say('Erased %s of "%s".', output.count(removed, "row"), args.player)
end

return erase
