local failure = require "hiscore.cli.failure"
local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"

local seal = {
  summary = "Close a board of a database to new scores.",
  example = "game.db --board season-1",
}

---@param command table
function seal.declare(command)
  place.declare(command)
  command:flag("--undo", "Open the board again.")
end

---@param args hiscore.cli.Arguments
function seal.run(args)
  local found = place.open(args, "write")
  if found.is_file then
    failure.stop("a score file holds only rows, so it cannot be sealed; use SQLite or Redis")
  elseif found.served then
    moderation.seal(found.served, found.period, not args.undo, os.time())
  else
    failure.check(found.board:seal(not args.undo))
  end
  output.say(args.undo and "Opened %s again." or "Sealed %s.", found.name)
end

return seal
