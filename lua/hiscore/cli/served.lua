-- What the commands share where a store holds a served game.
local Game = require "hiscore.game.game"
local failure = require "hiscore.cli.failure"
local locations = require "hiscore.private.locations"
local moderation = require "hiscore.game.moderation"
local output = require "hiscore.cli.output"
local stores = require "hiscore.cli.stores"
local values = require "hiscore.cli.values"

local served = {}

local BATCH = 1000

---@param command table from argparse
function served.declare_player(command)
  stores.declare(command)
  command:argument("ID", 'The id that "hiscore players" gives.'):target("player")
end

---@param command table from argparse
function served.declare_period(command)
  command
    :option("--period", 'Of a served board: the present "day", "week" and so on, or a key.')
    :argname("PERIOD")
    :overwrite(false)
end

---@param location hiscore.Location
---@param store hiscore.Store
---@param only_reads? boolean
---@return hiscore.game.Game? # if a server has used the store
function served.find(location, store, only_reads)
  return location.kind ~= "folder" and Game.open(store, only_reads) or nil
end

---@param path string
---@param access "read"|"write"
---@return hiscore.game.Game
function served.open(path, access)
  local location = locations.locate(path)
  return served.find(location, stores.open(location, access), access == "read")
    or failure.stop('%s has no players: "hiscore serve" has not used it', location.name)
end

---@param game hiscore.game.Game
---@param id string that is no player's
---@return string # a message, with whom it may have meant
function served.no_player(game, id)
  local ids, found, matches = {}, game.players:namesakes(id)
  for i, player in ipairs(found) do
    ids[i] = player.id
  end
  local others = matches > #ids and ' and others that "hiscore players" lists' or ""
  local way_out = ids[1] and "give the id of a player of that name: " .. table.concat(ids, ", ")
    or '"hiscore players" finds ids by name'
  return ('there is no player "%s"; %s%s'):format(id, way_out, others)
end

---Makes a call of the game's about the player `id`. If there is none, it fails with `no_player`.
---@param game hiscore.game.Game
---@param id string
---@param call function
---@return any, any # what it returns
function served.about(game, id, call, ...)
  local has_run, first, second = pcall(call, ...)
  if has_run then
    return first, second
  elseif type(first) == "table" and first.cause == "no_player" then
    failure.stop(served.no_player(game, id))
  end
  error(first, 0)
end

---Fails with `no_player` if there is none.
---@param game hiscore.game.Game
---@param id string
---@return hiscore.game.Player
function served.player(game, id)
  return (served.about(game, id, game.players.need, game.players, id))
end

---@param options hiscore.Options of a served board
---@return string # what the column of the players' names is called beside its own
function served.name_column(options)
  local name = "name"
  while values.find_column(options.columns, name) do
    name = "player_" .. name
  end
  return name
end

---Puts the players' names beside their ids.
---@param game hiscore.game.Game
---@param options hiscore.Options
---@param rows hiscore.Row[] each gains a name
---@return hiscore.Column[] # without bounds, which stored rows may be past
function served.add_names(game, options, rows)
  local columns, name = {}, served.name_column(options)
  for i, column in ipairs(options.columns) do
    columns[i] = { column[1], label = column.label, type = column.type, decimals = column.decimals }
  end
  table.insert(columns, 2, { name, type = "string" })
  for first = 1, #rows, BATCH do
    local batch = {}
    for i = first, math.min(first + BATCH - 1, #rows) do
      batch[#batch + 1] = rows[i]
    end
    local names = game.players:names_of(batch)
    for _, row in ipairs(batch) do
      row[name] = names[row.player]
    end
  end
  return columns
end

---@param found hiscore.cli.Place of a served board
---@return string # what `reset` or `drop` takes
function served.describe_loss(found)
  local boards, rows = moderation.survey(assert(found.served), found.period, os.time()), 0
  for _, board in ipairs(boards) do
    rows = rows + board.count
  end
  if not boards[1] then
    failure.stop('there is no %s; "hiscore boards" lists them', found.name)
  end
  local periods = boards[2] and " and " .. output.count(#boards - 1, "period") or ""
  return ("%s%s, with %s"):format(found.name, periods, output.count(rows, "row"))
end

return served
