local Players = require "hiscore.server.players"
local flags = require "hiscore.cli.flags"
local hiscore = require "hiscore"
local moderation = require "hiscore.server.moderation"
local output = require "hiscore.cli.output"
local stores = require "hiscore.cli.stores"

local players = { summary = "Find a server's players by name.", example = "game.db ann" }

local BATCH = 10000
local STATES = { [Players.BANNED] = "banned", [Players.LEAVING] = "being deleted" }

---@param command table
function players.declare(command)
  stores.declare(command)
  command
    :argument("TEXT", "Part of a name, whatever its case and accents; or an id.")
    :target("text")
    :args("?")
  command:option("--count", "The most to list.", "50"):argname("N"):convert(flags.positive_integer)
end

---@param board hiscore.Board
---@param text string
---@param most integer
---@return table[] found, integer matches
local function search(board, text, most)
  local wanted, found, matches = hiscore.fold(text) or text, {}, 0
  for first = 1, #board, BATCH do
    output.progress("Searching", first, #board)
    for _, player in ipairs(board:range(first, first + BATCH - 1)) do
      if player.player == text or (hiscore.fold(player.name) or ""):find(wanted, 1, true) then
        matches = matches + 1
        if matches <= most then
          local id, state = player.player, STATES[player.banned]
          found[matches] = { id = id, name = player.name, created = player.created, ranks = state }
        end
      end
    end
  end
  return found, matches
end

---@param args hiscore.cli.Arguments
function players.run(args)
  local store, known = moderation.open(args.store, "read")
  local found, matches = search(known:board(), args.text or "", args.count)
  moderation.each_board(store, false, function(board, name)
    for _, row in ipairs(found) do
      local rank = board:rank(row.id)
      if rank then
        row.ranks = ("%s%s #%d"):format(row.ranks and row.ranks .. ", " or "", name, rank)
      end
    end
  end)
  output.table({
    { "id", type = "string" },
    { "name", type = "string" },
    { "created", type = "time" },
    { "ranks", type = "string" },
  }, found)
  if matches > #found then
    output.tell("%s match; --count lists more", output.count(matches, "player"))
  end
end

return players
