-- The steps that the catalogue and a copy share. They run within a transaction, and raise failures.
local calls = require "hiscore.private.sqlite.calls"
local definitions = require "hiscore.private.definitions"
local failure = require "hiscore.private.failure"
local tables = require "hiscore.private.tables"

local check, run = failure.check, calls.run

local ROWS_A_TIDYING = 250 -- Each is on another page of the index of players.

local boards = { BATCH = 1000, HIGHEST = 2 ^ 60 }

---@param database any
---@param name string
---@return { id: integer, text: string, is_sealed: boolean, is_indexed: boolean }?
function boards.find(database, name)
  local row = run(database, "find_board", name)
  return row[1]
    and { id = row[1], text = row[2], is_sealed = row[3] == 1, is_indexed = row[4] == 1 }
end

---@param database any
---@param prefix? string
---@return string[]
function boards.names(database, prefix)
  return run(database, "names", prefix or "", (prefix or "") .. "\255")
end

---@param database any
---@param id integer
---@return integer
function boards.version(database, id)
  return run(database, "board_state", id)[1] or 0
end

---@param database any
---@param id integer
function boards.delete(database, id)
  run(database, "clear_tokens", id)
  check(database:restart(id, 0))
  run(database, "drop_board", id)
end

---Deletes a few milliseconds' worth of a retired board.
---@param database any
---@return boolean has_more
function boards.tidy(database)
  local id = run(database, "first_retired")[1]
  if not id then
    return false
  end
  local arrival = run(database, "row_past", id, ROWS_A_TIDYING)[1]
  local version = run(database, "change_past", id, boards.BATCH)[1]
  local hash = run(database, "token_past", id, 0, boards.BATCH)[1]
  run(database, "trim_rows", id, arrival or boards.HIGHEST)
  run(database, "trim_changes", id, version or boards.HIGHEST)
  run(database, "forget_tokens", id, 0, hash or boards.HIGHEST, boards.HIGHEST)
  if not (arrival or version or hash) then
    run(database, "forget_retired", id)
  end
  return run(database, "first_retired")[1] ~= nil
end

---The log starts with a gap after any `version`, so that the handles of an earlier board with that
---id read it again.
---@param database any
---@param definition hiscore.Definition
---@param state { id: integer?, version: integer?, is_sealed: boolean?, is_indexed: boolean? }
---@return integer id
function boards.add(database, definition, state)
  local name, text, capacity = definition.name, definition.text, definition.options.capacity
  run(database, "add_board", name, text, capacity, state.id, state.is_sealed, state.is_indexed)
  local id = run(database, "find_board", name)[1]
  check(database:restart(id, state.version and state.version + 2 or 1))
  return id
end

---Which field of a stored line is the id.
---@param definition hiscore.Definition
---@return integer
function boards.id_field(definition)
  local column = definitions.find_column(definition.stored, definition.stored.id)
  if column and column.type == "string" then
    return assert(tables.index_of(definition.fields, column[1]))
  end
  return failure.raise("invalid", "board %q has no string ids to index", definition.name)
end

return boards
