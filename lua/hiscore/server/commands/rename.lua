local clean_name = require "hiscore.server.names"
local failure = require "hiscore.cli.failure"
local moderation = require "hiscore.server.moderation"
local output = require "hiscore.cli.output"

local rename = {
  summary = "Rename a server's player, on every board.",
  example = "game.db 5f3a9c01d27be846 Ann",
}

---@param command table
function rename.declare(command)
  moderation.declare(command)
  command:argument("NAME", "The new name."):target("name")
end

---@param args hiscore.cli.Arguments
function rename.run(args)
  local is_valid, name = pcall(clean_name, args.name, math.huge)
  if not is_valid then
    failure.stop("%s", failure.describe(name))
  end
  output.say('%s is now "%s".', args.player, moderation.change(args, { name = name }).name)
end

return rename
