local Family = require "hiscore.game.family"
local flags = require "hiscore.cli.flags"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"
local stores = require "hiscore.cli.stores"

local players = { summary = "Find a server's players by name.", example = "game.db ann" }

local STATES = { banned = "banned", leaving = "being deleted" }
local MOST_RANKS = 5

---@param command table
function players.declare(command)
  stores.declare(command)
  command
    :argument("TEXT", "Part of a name, whatever its case and accents; or an id.")
    :target("text")
    :args("?")
  command:option("--count", "The most to list.", "50"):argname("N"):convert(flags.positive_integer)
end

---@param args hiscore.cli.Arguments
function players.run(args)
  local game = served.open(args.store, "read")
  output.progress("Searching")
  local found, matches = game.players:search(args.text or "", args.count)
  local rows = {}
  for i, player in ipairs(found) do
    local ranks = {}
    for _, board in ipairs(game:boards_of(player.id)) do
      local rank = board:read(nil, os.time(), function(view)
        return view:rank(player.id)
      end)
      ranks[#ranks + 1] = rank and ("%s #%d"):format(board.rules.name, rank) or nil
    end
    table.sort(ranks, function(a, b)
      return Family.order_of(a) < Family.order_of(b)
    end)
    if #ranks > MOST_RANKS then
      local more = ("and %s more"):format(output.count(#ranks - MOST_RANKS))
      ranks = { table.concat(ranks, ", ", 1, MOST_RANKS), more }
    end
    ranks[#ranks + 1] = STATES[player.state]
    rows[i] = {
      id = player.id,
      name = player.name,
      created = player.created,
      ranks = table.concat(ranks, ", "),
    }
  end
  output.table({
    { "id", type = "string" },
    { "name", type = "string" },
    { "created", type = "time" },
    { "ranks", type = "string" },
  }, rows)
  if matches > #found then
    output.tell("%s match; --count lists more", output.count(matches, "player"))
  end
end

return players
