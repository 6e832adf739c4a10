-- What the commands for a server's players share. They have a store but no configuration.
local Players = require "hiscore.server.players"
local failure = require "hiscore.cli.failure"
local stores = require "hiscore.cli.stores"

local moderation = {}

---@param command table from argparse
function moderation.declare(command)
  stores.declare(command)
  command:argument("ID", 'The id that "hiscore players" gives.'):target("player")
end

---@param path string
---@param access "read"|"write"
---@return hiscore.Store, hiscore.server.Players
function moderation.open(path, access)
  local location = stores.locate(path)
  local store = stores.open(location, access)
  local players = location.kind ~= "folder" and Players.open(store, false)
    or failure.stop('%s has no players: "hiscore serve" has not used it', location.name)
  return store, players
end

---@param args hiscore.cli.Arguments
---@param changes table
---@return hiscore.server.Player, hiscore.Store
function moderation.change(args, changes)
  local store, players = moderation.open(args.store, "write")
  local player = players:change(args.player, changes)
    or failure.stop('there is no player "%s"; "hiscore players" finds ids by name', args.player)
  return player, store
end

---Visits each board whose rows belong to the server's players.
---@param store hiscore.Store
---@param with_periods boolean
---@param visit fun(board: hiscore.Board, name: string)
function moderation.each_board(store, with_periods, visit)
  for _, name in ipairs(store:names()) do
    if name ~= "_players" and (with_periods or not name:find("@", 1, true)) then
      local board, message, code = store:board(name, { create = false })
      if code ~= "not_found" then
        board = failure.check(board, message, code)
        if board:options().id == "player" then
          visit(board, name)
        end
        board:close()
      end
    end
  end
end

return moderation
