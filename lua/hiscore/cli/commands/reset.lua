local failure = require "hiscore.cli.failure"
local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local served = require "hiscore.cli.served"

local reset = {
  summary = "Empty a board and its periods. Without --yes, only say what would go.",
  example = "game.db --board arcade",
}

---@param command table
function reset.declare(command)
  place.declare(command)
  command:flag("--yes", "Empty it.")
end

---@param args hiscore.cli.Arguments
function reset.run(args)
  local found = place.open(args, args.yes and "write" or "read")
  local what = found.served and served.describe_loss(found)
    or ("%s, with %s"):format(found.name, output.count(#found.board, "row"))
  if not args.yes then
    return output.say("This would empty %s. Add --yes to do it.", what)
  elseif found.served then
    moderation.reset(found.served, found.period, os.time())
  else
    found:write(function(board)
      failure.check(board:clear())
    end)
  end
  output.say("Emptied %s.", what)
end

return reset
