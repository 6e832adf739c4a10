local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local served = require "hiscore.cli.served"

local remove = {
  summary = "Remove a player's rows from a board.",
  example = "game.db --board arcade Mallory",
}

---@param command table
function remove.declare(command)
  place.declare(command)
  command:argument("ID", "The player."):target("player")
  command
    :option("--position", "Of a served board: only their row at that position.")
    :argname("N")
    :convert(flags.positive_integer)
  flags.declare(command)
end

---@param args hiscore.cli.Arguments
function remove.run(args)
  local found, id, removed = place.open(args, "write"), args.player, nil
  if found.served then
    local choice = { period = found.period, position = args.position }
    removed = served.about(found.game, id, moderation.remove, found.served, id, choice, os.time())
  elseif args.position then
    failure.misuse("--position goes with a board that a server serves, which %s is not", found.name)
  else
    found:row_of(id)
    found:write(function(board)
      removed = failure.check(board:remove(id))
    end)
  end
  if removed == 0 then
    failure.stop('"%s" has no rows on %s', id, found.name)
  end
  local way_back = found.served and ' "hiscore reinstate" undoes that.' or ""
  output.say('Removed %s of "%s".%s', output.count(removed, "row"), id, way_back)
end

return remove
