-- The two ends of a copy. Each has a connection of its own, in one transaction until it is closed.
-- So the source is a snapshot, the target gets everything or nothing, and the Lua code that runs in
-- between can still use boards.
local boards = require "hiscore.private.sqlite.boards"
local calls = require "hiscore.private.sqlite.calls"
local failure = require "hiscore.private.failure"
local tables = require "hiscore.private.tables"

local check, returning, run = failure.check, calls.returning, calls.run

local RECORDS_A_BATCH = 200 -- One may be 1 MiB.

local transfer = {}

local function close(self)
  self.database:close()
end

local Reader = { close = close }
Reader.__index = Reader

Reader.names = returning(function(self)
  return boards.names(self.database)
end)

Reader.board = returning(function(self, name)
  local board = boards.find(self.database, name)
    or failure.raise("not_found", "there is no board %q", name)
  self.places[name] = { id = board.id, rows_after = -2 ^ 53, aside = 0 }
  return tables.merged(board, { count = run(self.database, "count_rows", name)[1] })
end)

---Makes a method that reads on from where it left off, by the first of each pair of values.
---@param statement string
---@return function
local function pairs_reader(statement)
  return returning(function(self, name)
    local place = self.places[name]
    local batch = run(self.database, statement, place.id, place[statement], boards.BATCH)
    place[statement] = batch[#batch - 1] or place[statement]
    return batch
  end)
end

Reader.rows, Reader.tokens = pairs_reader "rows_after", pairs_reader "tokens_after"

Reader.aside = returning(function(self, name)
  local place, batch = self.places[name], {}
  local values = run(self.database, "aside_after", place.id, place.aside, boards.BATCH)
  for at = 1, #values, 4 do
    place.aside = values[at]
    batch[#batch + 1] =
      { arrival = values[at], line = values[at + 1], aside = values[at + 2], id = values[at + 3] }
  end
  return batch
end)

Reader.records = returning(function(self)
  local batch = run(self.database, "scan_records", "", self.next_key or "", "\255", RECORDS_A_BATCH)
  self.next_key = #batch > 0 and batch[#batch - 1] .. "\1" or self.next_key
  return batch
end)

local Writer = { close = close }
Writer.__index = Writer

-- Open handles know a board by its id, so they carry on if the copy is in their board's place.
Writer.board = returning(function(self, definition, is_sealed, source_id, is_indexed)
  local name = definition.name
  if self.mode == "add" and boards.find(self.database, name) then
    failure.raise("invalid", "there is already a board %q", name)
  end
  local state = self.replaced[name] or { id = self.mode == "empty" and source_id }
  state.is_sealed, state.is_indexed = is_sealed, is_indexed
  self.id = boards.add(self.database, definition, state)
  self.id_field = is_indexed and boards.id_field(definition)
  return true
end)

Writer.rows = returning(function(self, batch)
  for at = 1, #batch, 2 do
    run(self.database, "copy_row", self.id, batch[at], batch[at + 1], self.id_field)
  end
  return true
end)

Writer.aside = returning(function(self, batch)
  for _, row in ipairs(batch) do
    run(self.database, "put_row", self.id, row.arrival, row.line, row.id, row.aside)
  end
  return true
end)

Writer.tokens = returning(function(self, batch)
  for at = 1, #batch, 2 do
    run(self.database, "add_token", self.id, batch[at], batch[at + 1])
  end
  return true
end)

Writer.records = returning(function(self, batch)
  for at = 1, #batch, 2 do
    run(self.database, "set_record", batch[at], batch[at + 1])
  end
  return true
end)

function Writer:finish()
  return self.database:commit()
end

Writer.start = returning(function(self)
  local database = self.database
  check(database:begin(true))
  local names = boards.names(database)
  if self.mode == "replace" then
    for _, name in ipairs(names) do
      local id = run(database, "find_board", name)[1]
      self.replaced[name] = { id = id, version = boards.version(database, id) }
      boards.delete(database, id)
    end
    run(database, "clear_records")
  elseif self.mode == "empty" then
    local problem = "the target of a copy must be empty, but it has %s"
    if names[1] then
      failure.raise("invalid", problem, "boards")
    elseif run(database, "scan_records", "", "", "\255", 1)[1] then
      failure.raise("invalid", problem, "a game's records")
    end
  end
  -- A board that is copied may take a retired one's id.
  repeat
  until self.mode == "add" or not boards.tidy(database)
  return true
end)

function Reader:start()
  return self.database:begin(false)
end

---@param database any from the driver
---@param copy_end table a reader or a writer, which gets its own connection
---@return any copy_end, string? message, string? code
local function connect(database, copy_end)
  local done, message, code = database:connect_again()
  if not done then
    return nil, message, code
  end
  copy_end.database = done
  done, message, code = copy_end:start()
  if not done then
    copy_end:close()
    return nil, message, code
  end
  return copy_end
end

---@param database any from the driver
---@return hiscore.CopyReader?, string?, string?
function transfer.reader(database)
  return connect(database, setmetatable({ places = {} }, Reader))
end

---@param database any from the driver
---@param mode "empty"|"add"|"replace" what it does about boards and records that are there
---@return hiscore.CopyWriter?, string?, string?
function transfer.writer(database, mode)
  return connect(database, setmetatable({ mode = mode, replaced = {} }, Writer))
end

return transfer
