-- The hiscore.Catalogue of an SQLite store. csrc/sqlite/format.h describes the tables.
local boards = require "hiscore.private.sqlite.boards"
local calls = require "hiscore.private.sqlite.calls"
local definitions = require "hiscore.private.definitions"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local stores = require "hiscore.private.database"
local tasks = require "hiscore.private.tasks"
local transfer = require "hiscore.private.sqlite.transfer"

local internal = hiscore._internal
local atomic, check, returning, run = calls.atomic, failure.check, calls.returning, calls.run

---@class hiscore.sqlite.Catalogue: hiscore.Catalogue
---@field database any from the driver. Its file is closed with the last of its boards.
---@field followed table<hiscore.Board, { is_outdated: boolean?, stamp: fun(): number }>
---@field defaults { timeout: number, sync: boolean? } the store's
---@field swept table<string, integer> the hash up to which `forget_tokens` has come on a board
local Catalogue = {}
Catalogue.__index = Catalogue

Catalogue.find = returning(function(self, name)
  local board = boards.find(self.database, name)
  if not board then
    return false
  end
  return board.id, board.text, board.is_sealed
end)

Catalogue.names = returning(function(self, prefix)
  return boards.names(self.database, prefix)
end)

Catalogue.listed = Catalogue.names

Catalogue.define = atomic("write", function(self, name, seen, definition)
  local database = self.database
  local board = boards.find(database, name)
  if (board and board.text) ~= seen then
    return false
  elseif not board then
    return boards.add(database, definition, {})
  elseif definition.if_unwritten and run(database, "is_written", board.id)[1] then
    return false
  end
  run(database, "alter_board", board.id, definition.text, definition.options.capacity)
  local version = boards.version(database, board.id)
  if definition.if_unwritten then
    check(database:restart(board.id, version + 2))
  else
    check(database:log(board.id, version + 1))
  end
  return board.id
end)

Catalogue.drop = atomic("write", function(self, name)
  local board = boards.find(self.database, name)
  if board then
    boards.delete(self.database, board.id)
  end
  return board ~= nil
end)

Catalogue.retire = atomic("write", function(self, name)
  local database = self.database
  local board = boards.find(database, name)
  if board and board.is_indexed then
    check(database:log(board.id, boards.version(database, board.id) + 1))
    run(database, "drop_board", board.id)
    run(database, "retire", board.id)
  elseif board then
    boards.delete(database, board.id) -- `unlist` could not find a player's rows there.
  end
  return board ~= nil
end)

local tidy = atomic("write", function(self)
  return boards.tidy(self.database)
end)

Catalogue.tidy = returning(function(self)
  return run(self.database, "first_retired")[1] ~= nil and check(tidy(self))
end)

function Catalogue:attach(name, id, definition, in_slices)
  local options = definition.options
  local backend, stamp =
    self.database:backend(id, name, definition.text, options.timeout, options.sync, in_slices)
  local state = { stamp = stamp } -- The board keeps this, through the function below.
  local board, problem, kind = internal.sqlite.attach(
    options,
    definition.fields,
    backend,
    function(text)
      local newer, message, code = definitions.follow(definition, text)
      state.is_outdated = not newer
      return newer and hiscore.new(newer.options), message, code
    end
  )
  if not board then
    return nil, problem, kind
  end
  self.followed[board] = state
  return board
end

function Catalogue:stamp(board)
  local done, message, code = internal.programs.refresh(board)
  return done and self.followed[board].stamp(), message, code
end

local function attach_in_slices(self, name, id, definition)
  local board, message, code =
    Catalogue.attach(self, name, id, definition, not self.database:is_held())
  while board and self.followed[board].stamp() == 0 do
    tasks.pause()
    local stamp, problem, kind = self:stamp(board)
    if not stamp then
      board:close()
      return nil, problem, kind
    end
  end
  return board, message, code
end

function Catalogue:load(name, options)
  local slicing = setmetatable({ attach = attach_in_slices }, { __index = self })
  return stores.new(slicing, self.defaults):board(name, options)
end

function Catalogue:is_stale(board)
  local state = self.followed[board]
  return state and state.is_outdated or internal.stores.is_stale(board)
end

Catalogue.count = returning(function(self, name, most, with_aside)
  return run(self.database, "count_rows", name, most ~= math.huge and most, with_aside)[1] or false
end)

Catalogue.tokens = returning(function(self, name, after)
  local board = boards.find(self.database, name)
  local batch = board and run(self.database, "tokens_after", board.id, after, boards.BATCH) or {}
  return batch, #batch == 2 * boards.BATCH and batch[#batch - 1] or nil
end)

-- Tokens are in no order of time, so each call goes on through them from where the last one ended.
Catalogue.forget_tokens = atomic("write", function(self, name, before)
  local board, from, to = boards.find(self.database, name), self.swept[name] or 0, nil
  if board then
    to = run(self.database, "token_past", board.id, from, boards.BATCH)[1]
    run(self.database, "forget_tokens", board.id, from, to or boards.HIGHEST, before)
  end
  self.swept[name] = to
  return to ~= nil
end)

-- Records

-- One statement reads up to two records, at half the cost of a transaction around two statements.
local function read_records(self, keys)
  local values = run(self.database, "read_records", keys[1], keys[2])
  for index = 3, #keys do
    values[index] = run(self.database, "read_records", keys[index])[1]
  end
  values[#keys + 1], values[#keys + 2] = nil, nil
  return values
end

local read_alone, read_together = returning(read_records), atomic("read", read_records)

function Catalogue:read(keys)
  return (#keys > 2 and read_together or read_alone)(self, keys)
end

Catalogue.scan = returning(function(self, prefix, after, limit)
  local from = after and after .. "\1" or ""
  return run(self.database, "scan_records", prefix, from, prefix .. "\255", limit or -1)
end)

local RECORD_WRITES = { string = "set_record", number = "add_to_record", boolean = "delete_record" }

Catalogue.write = atomic("write", function(self, changes, expected)
  for key, value in pairs(expected or {}) do
    if run(self.database, "read_records", key)[1] ~= value then
      return false
    end
  end
  for key, change in pairs(changes) do
    run(self.database, RECORD_WRITES[type(change)], key, change)
  end
  return true
end)

-- Indexed boards

local add_index = atomic("write", function(self, name)
  local database = self.database
  local board = boards.find(database, name)
  if board and not board.is_indexed then
    local field = boards.id_field(check(definitions.stored(name, board.text)))
    local version = boards.version(database, board.id) + 1
    run(database, "index_rows", board.id, field)
    run(database, "mark_indexed", board.id)
    check(database:log(board.id, version))
    run(database, "trim_changes", board.id, version) -- The earlier changes hold scores.
  end
  return board ~= nil
end)

Catalogue.index = returning(function(self, name)
  local board = boards.find(self.database, name)
  if board and not board.is_indexed then
    return add_index(self, name)
  end
  return board ~= nil
end)

Catalogue.boards_of = returning(function(self, player)
  return run(self.database, "boards_of", player)
end)

---@param database any
---@param name string
---@return integer? id
local function find_indexed(database, name)
  local board = boards.find(database, name)
  if board and not board.is_indexed then
    failure.raise("invalid", "board %q is not indexed", name)
  end
  return board and board.id
end

---@param database any
---@param id integer
---@param player string
---@return { arrival: integer, line: string, aside: string? }[]
local function rows_of(database, id, player)
  local values, rows = run(database, "rows_of", id, player), {}
  for at = 1, #values, 3 do
    rows[#rows + 1] = { arrival = values[at], line = values[at + 1], aside = values[at + 2] or nil }
  end
  return rows
end

Catalogue.rows_of = atomic("read", function(self, name, player)
  local id = find_indexed(self.database, name)
  return id and rows_of(self.database, id, player) or false
end)

---@param stored table[]
---@param seen table[]
---@return boolean
local function are_same_rows(stored, seen)
  for index, row in ipairs(stored) do
    local other = seen[index] or {}
    if row.arrival ~= other.arrival or row.line ~= other.line or row.aside ~= other.aside then
      return false
    end
  end
  return #stored == #seen
end

Catalogue.exchange = atomic("write", function(self, name, seen, rows)
  local database = self.database
  local id = find_indexed(database, name)
  if not id then
    return false
  end
  for player, seen_rows in pairs(seen) do
    if not are_same_rows(rows_of(database, id, player), seen_rows) then
      return false
    end
  end
  local last, version = run(database, "last_arrival", id)[1] or 0, boards.version(database, id)
  for _, row in ipairs(rows) do
    assert(seen[row.id], "a row's id is not among those seen")
    last = math.max(last, row.arrival or 0)
  end
  for player, seen_rows in pairs(seen) do
    for _, row in ipairs(seen_rows) do
      run(database, "remove_row", id, row.arrival)
    end
    version = version + 1
    check(database:log(id, version, player))
  end
  for _, row in ipairs(rows) do
    last = row.arrival and last or last + 1
    run(database, "put_row", id, row.arrival or last, row.line, row.id, row.aside)
  end
  return true
end)

-- The rows are their own index, so only those of retired boards are left to forget.
Catalogue.unlist = atomic("write", function(self, player)
  return run(self.database, "unlist", player)
end)

-- The whole store

function Catalogue:begin(never_waits)
  return self.database:begin(true, never_waits)
end

for _, method in ipairs { "commit", "rollback", "version", "scrub", "close" } do
  Catalogue[method] = function(self)
    return self.database[method](self.database)
  end
end

function Catalogue:reader()
  return transfer.reader(self.database)
end

function Catalogue:writer(mode)
  return transfer.writer(self.database, mode or "empty")
end

---@param database any from the driver
---@param defaults { timeout: number, sync: boolean? }
---@return hiscore.sqlite.Catalogue
return function(database, defaults)
  local followed = setmetatable({}, { __mode = "k" })
  return setmetatable(
    { database = database, defaults = defaults, followed = followed, swept = {} },
    Catalogue
  )
end
