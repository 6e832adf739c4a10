-- What it costs to look up, ban and erase one player, in games of two sizes. Each operation opens
-- the store afresh, as the command does.
local Game = require "hiscore.game.game"
local files = require "spec.support.files"
local hiscore = require "hiscore"
local import = require "hiscore.game.import"
local locations = require "hiscore.private.locations"
local moderation = require "hiscore.game.moderation"
local redis_server = require "spec.support.redis_server"
local rounds = require "bench.rounds"
local rules = require "hiscore.game.rules"

local PLAYERS_A_BOARD, OWN_BOARDS = 1000, 3

local OPERATIONS = {
  {
    "look up",
    function(game, id)
      game.players:need(id)
    end,
  },
  {
    "ban",
    function(game, id)
      assert(select(2, moderation.ban(game, id, true)) == OWN_BOARDS)
    end,
  },
  {
    "unban",
    function(game, id)
      assert(select(2, moderation.ban(game, id, false)) == OWN_BOARDS)
    end,
  },
  {
    "erase",
    function(game, id)
      assert(moderation.erase(game, id) == OWN_BOARDS)
    end,
  },
}

---Every player is on the first board, and those who are measured are on the next two as well.
---@param path string
---@param players integer
---@return { path: string, ids: string[] }
local function fill(path, players)
  local store, served = locations.open(locations.locate(path), "create"), {}
  for i = 1, math.max(players / PLAYERS_A_BOARD, OWN_BOARDS) do
    served[i] = rules.new("b" .. i, hiscore.new({ id = "player", keep = "best" }):options(), {})
  end
  local game, ids = Game.start(store, served, print), {}
  for i, board in ipairs(game.boards) do
    local rows = {}
    for number = 1, i == 1 and players or rounds.COUNT do
      local name = (i <= OWN_BOARDS and "p" or "q") .. number
      rows[number] = { name = name, values = { score = number * 7919 % players } }
    end
    import(board, rows, {}, os.time())
    for number = 1, i == 1 and rounds.COUNT or 0 do
      ids[number] = rows[number].values.player
    end
  end
  store:close()
  return { path = path, ids = ids }
end

---@param rows integer the players of the larger game
return function(rows)
  local folder, redis = files.scratch(), redis_server.start()
  local url = "redis://127.0.0.1:" .. redis.port
  local smaller = math.floor(rows / 10)
  rounds.print_row({ "one player", smaller .. " players", rows .. " players", "ratio" }, true)
  for _, paths in ipairs {
    { "SQLite", folder .. "/small.db", folder .. "/large.db" },
    { "Redis", url .. "/1", url .. "/2" },
  } do
    local small, large = fill(paths[2], smaller), fill(paths[3], rows)
    for _, operation in ipairs(OPERATIONS) do
      local times = rounds.run({ small, large }, function(size, round)
        local store
        local seconds = rounds.time(function()
          store = locations.open(locations.locate(size.path), "write")
          operation[2](Game.open(store), size.ids[round])
        end)
        store:close()
        return seconds
      end)
      rounds.print_row {
        operation[1] .. ", " .. paths[1],
        rounds.show(rounds.median(times[small])),
        rounds.show(rounds.median(times[large])),
        ("%.2f"):format(rounds.ratio(times[large], times[small])),
      }
    end
  end
  redis.stop()
  files.remove(folder)
end
