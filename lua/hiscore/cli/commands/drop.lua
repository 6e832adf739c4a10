local failure = require "hiscore.cli.failure"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local stores = require "hiscore.cli.stores"
local tables = require "hiscore.private.tables"

local drop = {
  summary = "Delete a board of a store. Without --yes, only say what would go.",
  example = "game.db --board arcade",
}

---@param command table
function drop.declare(command)
  stores.declare(command)
  command:option("--board", "The board."):argname("NAME"):count(1):overwrite(false)
  command:flag("--yes", "Delete it.")
end

---@param args hiscore.cli.Arguments
function drop.run(args)
  local location = stores.locate(args.store)
  local store = stores.open(location, args.yes and "write" or "read")
  local found = place.new(location, store, args.board)
  local what = found.name
  if not tables.index_of(store:names(), args.board) then
    failure.stop('there is no %s; "hiscore boards" lists them', what)
  end
  pcall(function() -- A board that cannot be read can still be dropped.
    what = ("%s, with %s"):format(what, output.count(#assert(found:find({}, false)), "row"))
  end)
  if not args.yes then
    return output.say("This would delete %s. Add --yes to do it.", what)
  end
  failure.check(store:drop(args.board))
  output.say("Deleted %s.", what)
end

return drop
