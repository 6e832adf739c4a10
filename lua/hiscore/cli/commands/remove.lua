local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"

local remove = {
  summary = "Remove a player's rows from a board.",
  example = "game.db --board arcade Mallory",
}

---@param command table
function remove.declare(command)
  place.declare(command)
  command:argument("ID", "The player."):target("player")
  flags.declare(command)
end

---@param args hiscore.cli.Arguments
function remove.run(args)
  local found = place.open(args, "write")
  found:row_of(args.player)
  local removed
  found:write(function(board)
    removed = failure.check(board:remove(args.player))
  end)
  output.say('Removed %s of "%s".', output.count(removed, "row"), args.player)
end

return remove
