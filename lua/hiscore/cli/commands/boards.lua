local flags = require "hiscore.cli.flags"
local locations = require "hiscore.private.locations"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local served = require "hiscore.cli.served"
local stores = require "hiscore.cli.stores"
local values = require "hiscore.cli.values"

local boards = { summary = "List the boards of a store.", example = "game.db" }

---@param command table
function boards.declare(command)
  stores.declare(command)
  flags.declare(command)
end

---@param args hiscore.cli.Arguments
function boards.run(args)
  local location = locations.locate(args.store)
  local store, rows = stores.open(location, "read"), {}
  local game = served.find(location, store, true)
  for _, name in ipairs(store:names()) do
    local found = place.new(location, store, name)
    local board = not (game and game:hides(name))
      and found:find(found.is_file and args or {}, false)
    if board then
      local options = board:options()
      local rules = not found.is_file and flags.describe(options) or nil
      local known = game and game:board(name)
      for i, schedule in ipairs(known and known.rules.schedules or {}) do
        rules = rules .. (i == 1 and "; every " or ", ") .. schedule.name
      end
      rows[#rows + 1] = {
        board = name,
        rows = #board,
        columns = values.listed(options.columns),
        rules = rules and board:is_sealed() and rules .. "; sealed" or rules,
      }
      board:close()
    end
  end
  local columns = { { "board", type = "string" }, { "rows" }, { "columns", type = "string" } }
  columns[4] = location.kind ~= "folder" and { "rules", type = "string" } or nil
  output.table(columns, rows)
end

return boards
