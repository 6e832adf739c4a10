-- Takes a game from the first version of its format to that of storage.lua.
--
-- In the first, the players are the board `_players`, with the columns `player`, `name`, `secret`
-- (a hash), `created` and `banned`: 0, 1 for a ban, or 2 during a deletion. A retry key has no
-- record; each board that its score reached remembers it.
local Players = require "hiscore.game.players"
local Storage = require "hiscore.game.storage"
local failure = require "hiscore.private.failure"
local rows = require "hiscore.game.rows"
local scores = require "hiscore.game.scores"
local secrets = require "hiscore.game.secrets"
local stores = require "hiscore.private.database"

local check = failure.check

local OLD_PLAYERS = "_players"
local STATES = { [0] = "active", "banned", "leaving" }

local migration = { OLD_PLAYERS = OLD_PLAYERS }

---@param row hiscore.Row
---@return string
local function record_of(row)
  row.state, row.hashes = STATES[row.banned], row.secret
  return Players.encode(row)
end

---@param storage hiscore.game.Storage
---@return boolean
function migration.is_due(storage)
  local old = rows.definition(storage, OLD_PLAYERS) -- A program may have a board of that name.
  return old ~= nil and table.concat(old.fields, " ") == "player name secret created banned"
end

---@param storage hiscore.game.Storage
---@return hiscore.Board
local function open_old(storage)
  return (check(storage.store:board(OLD_PLAYERS, { create = false })))
end

---Stands in for the records of a store that may not be written to.
---@param storage hiscore.game.Storage
---@return table
function migration.view(storage)
  local old, view = open_old(storage), {}
  function view.read(_, keys)
    local values = {}
    for i, key in ipairs(keys) do
      local row = key:find("^p/.") and old:get(key:sub(3))
      values[i] = row and record_of(row) or key == Storage.HEADER and Storage.VERSION .. "\t\t"
    end
    return values
  end
  function view.scan(_, prefix, after, limit)
    local first, page = after and old:get(after:sub(3)).position + 1 or 1, {}
    for i, row in ipairs(prefix == Players.key("") and old:range(first, first + limit - 1) or {}) do
      page[2 * i - 1], page[2 * i] = Players.key(row.player), record_of(row)
    end
    return page
  end
  return view
end

---@param storage hiscore.game.Storage
---@param changes table
---@return boolean # false if another process has finished, and may have changed those records since
local function write_unless_done(storage, changes)
  return storage:write(changes, { [Storage.HEADER] = false })
end

---Makes the store a game's, unless it is one.
---@param storage hiscore.game.Storage
---@param count integer of its players
function migration.write_header(storage, count)
  local header = ("%s\t%s\t%s"):format(Storage.VERSION, secrets.random(16), secrets.random(32))
  write_unless_done(storage, {
    [Storage.HEADER] = header,
    [stores.INDEX_REQUEST] = "1",
    count = ("%d"):format(count),
  })
end

---@param storage hiscore.game.Storage
---@param name string of an all-time board
local function record_keys(storage, name)
  local cursor
  repeat
    local batch
    batch, cursor = check(storage.catalogue:tokens(name, cursor))
    local changes = {}
    for i = 1, #batch, 2 do
      if batch[i]:find("^%x+$") then
        changes[scores.record_key(name, batch[i])] = ("%.0f\t\tbegun"):format(batch[i + 1])
      end
    end
  until not (write_unless_done(storage, changes) and cursor)
end

---@param storage hiscore.game.Storage
local function convert(storage)
  local old = open_old(storage)
  check(old:seal()) -- so that no process which still runs adds a player
  for _, name in ipairs(check(storage.catalogue:names())) do
    local definition = name ~= OLD_PLAYERS and rows.definition(storage, name)
    if definition and rows.are_players(definition.options) then
      check(storage.catalogue:index(name))
      if name:find("^[a-z0-9_-]+$") then
        record_keys(storage, name)
      end
    end
  end
  local count = old:count()
  for first = 1, count, Storage.PAGE do
    local changes = {}
    for _, row in ipairs(old:range(first, first + Storage.PAGE - 1)) do
      changes[Players.key(row.player)] = record_of(row)
    end
    write_unless_done(storage, changes)
  end
  old:close()
  migration.write_header(storage, count)
end

---Whatever is cut short is done again by the next to open the store.
---@param storage hiscore.game.Storage
function migration.run(storage)
  storage:atomically(function()
    if not storage:get(Storage.HEADER) and migration.is_due(storage) then
      convert(storage)
    end
    check(storage.store:drop(OLD_PLAYERS))
  end)
end

return migration
