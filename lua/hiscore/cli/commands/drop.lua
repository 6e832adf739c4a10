local failure = require "hiscore.cli.failure"
local locations = require "hiscore.private.locations"
local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local served = require "hiscore.cli.served"
local stores = require "hiscore.cli.stores"
local tables = require "hiscore.private.tables"

local drop = {
  summary = "Delete a board of a store. Without --yes, only say what would go.",
  example = "game.db --board arcade",
}

local DAMAGE = { corrupt = true, schema = true }

---@param command table
function drop.declare(command)
  stores.declare(command)
  command:option("--board", "The board."):argname("NAME"):count(1):overwrite(false)
  served.declare_period(command)
  command:flag("--yes", "Delete it.")
end

---@param args hiscore.cli.Arguments
function drop.run(args)
  local location = locations.locate(args.store)
  local store = stores.open(location, args.yes and "write" or "read")
  local found = place.new(location, store, args.board)
  -- A board that cannot be read can still be dropped.
  local is_read, raised = pcall(found.find_served, found, args.period, not args.yes)
  ---@cast raised any
  if not is_read and (args.period or not DAMAGE[raised.code]) then
    error(raised, 0)
  end
  local what = found.name
  if found.served then
    what = served.describe_loss(found)
  elseif not tables.index_of(store:names(), args.board) then
    failure.stop('there is no %s; "hiscore boards" lists them', what)
  else
    pcall(function()
      what = ("%s, with %s"):format(what, output.count(#assert(found:find({}, false)), "row"))
    end)
  end
  if not args.yes then
    return output.say("This would delete %s. Add --yes to do it.", what)
  elseif found.served then
    local family = not found.period and found.game:family(found.served.family)
    if family then
      family:enrol(args.board, false)
    end
    moderation.drop(found.served, found.period, os.time())
  else
    failure.check(store:drop(args.board))
  end
  output.say("Deleted %s.", what)
end

return drop
