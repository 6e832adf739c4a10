local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local served = require "hiscore.cli.served"
local values = require "hiscore.cli.values"

local update = {
  summary = "Change columns of a player's best row.",
  example = "game.db --board arcade Ann score=900",
}

---@param command table
function update.declare(command)
  place.declare(command)
  command:argument("ID", "The player."):target("player")
  local help = "The new values. A new id renames the player, except in a served game."
  command:argument("COLUMN=VALUE", help):target("values"):args("+")
  flags.declare(command)
end

---@param args hiscore.cli.Arguments
function update.run(args)
  local found, fields = place.open(args, "write"), {}
  for _, word in ipairs(args.values) do
    values.set_once(fields, values.assignment(found:options().columns, word))
  end
  if found.served then
    local board, id = found.served, args.player
    local updated =
      served.about(found.game, id, moderation.update, board, id, fields, found.period, os.time())
    return output.say('Updated %s of "%s".', output.count(updated, "row"), id)
  end
  found:row_of(args.player)
  local rank
  found:write(function(board)
    rank = failure.check(board:update(args.player, fields))
  end)
  if not rank then
    failure.stop('"%s" was removed meanwhile', args.player)
  end
  local outcome = found.keeps_order and 'Updated "%s".' or 'Updated "%s", now at rank %d.'
  output.say(outcome, args.player, rank)
end

return update
