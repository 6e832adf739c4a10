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

---@param args hiscore.cli.Arguments
function erase.run(args)
  local location = stores.locate(args.store)
  local store = stores.open(location, "write")
  if location.kind == "folder" then
    failure.stop('a folder keeps backups, so nothing can be erased there; use "hiscore remove"')
  end
  output.progress("Erasing")
  local removed = failure.check(store:erase(args.player))
  if removed == 0 then -- No failure: the traces of rows that were removed earlier are gone now.
    output.tell('no board has a player "%s"; ids match exactly, case too', args.player)
  end
  output.say('Erased %s of "%s".', output.count(removed, "row"), args.player)
end

return erase
