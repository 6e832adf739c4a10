-- The store that SQLite and Redis both present: named boards that remember their options.
local copy = require "hiscore.private.copy"
local definitions = require "hiscore.private.definitions"
local hiscore = require "hiscore"
local tables = require "hiscore.private.tables"

local internal = hiscore._internal.stores

-- DEFAULTS has the options that a store takes, and passes on to its boards.
-- While the record INDEX_REQUEST is there, new boards with the id column "player" are indexed.
local stores = { DEFAULTS = {}, INDEX_REQUEST = "index players" }
for _, option in ipairs(internal.options.store) do
  stores.DEFAULTS[option.name] = option.default
end

---@class hiscore.StoredRow
---@field id? string
---@field arrival? integer
---@field line string with the fields in the order of the definition's `fields`
---@field aside? string a mark. The row is then in no listing or count, but keeps its arrival
---number.

---What a database holds. Each call may instead return nil, a message and a code.
---@class hiscore.Catalogue
---@field find function (name): the board's id, stored options and whether it is sealed; or false
---@field define function (name, seen, definition): the id, or false if `seen` is out of date or the
---definition's `if_unwritten` does not hold
---@field attach function (name, id, definition): the board
---@field is_stale function (board): with no I/O, whether its last call found it gone or redefined
---@field stamp function (board): catches up; a value that changes with its rows or options
---@field load? function (name, options): as `store:board`, but pauses its task between slices of an
---indexed board's rows
---@field retire? function (name): as `drop`, but leaves an indexed board's rows to `tidy`
---@field forget_tokens function (name, before): deletes some that were spent before that Unix time;
---whether more may be left
---@field version? function (): a value that changes when another connection may have written
---@field drop function (name): whether there was such a board
---@field names function (prefix): in order
---@field listed function (prefix): the same in one round trip, but it may name a board that is gone
---@field count function (name, most, with_aside): its rows, up to `most`; false if it is gone
---@field tokens function (name, after): tokens and Unix times by turns, and a cursor unless that is
---all
---@field read function (keys): those records' values at one moment, with false for none
---@field scan function (prefix, after, limit): keys and values by turns, in byte order
---@field write function (changes, expected): at once, or false if a key lacks its `expected` value.
---A change is a string, false to delete, or an integer to add.
---@field index function (name, open_board): for good, lets rows be found by their string ids; false
---if it is gone
---@field boards_of function (id): the indexed boards on which it has rows, and maybe others
---@field rows_of function (name, id): its hiscore.StoredRow list, by arrival; false if the board is
---gone
---@field exchange function (name, seen, rows): makes `rows` all the rows of the ids in `seen`,
---under no rule; false unless `seen` maps each of them to what `rows_of` would give
---@field unlist function (id): forgets an id that has no rows, but for those on retired boards
---@field reader function (): a hiscore.CopyReader
---@field writer function (mode): a hiscore.CopyWriter, or "invalid" unless the store is empty.
---SQLite also has the modes "add" and "replace", for a store that is not.
---@field begin? function (never_waits): every call on the store joins one transaction, until it
---ends. If it never waits, it gives false until its turn has come.
---@field commit? function (): fails, and keeps nothing, if the database failed any call in it
---@field rollback? function
---@field tidy? function (): a few milliseconds of housekeeping; maybe whether more is left
---@field scrub? function (): removes every trace of rows that are no longer on a board
---@field close function

---@class hiscore.DatabaseStore: hiscore.Store
---@field private catalogue hiscore.Catalogue nil once closed
---@field private defaults { timeout: number, sync: boolean? }
local Store = {}
Store.__index = Store

---@param store hiscore.DatabaseStore
---@param name? any checked if `has_name`
---@param has_name? boolean
local function check_call(store, name, has_name)
  if getmetatable(store) ~= Store then
    error("self must be a store (call methods with a colon), got " .. type(store), 3)
  elseif not rawget(store, "catalogue") then
    error("attempt to use a closed store", 3)
  elseif has_name and type(name) ~= "string" then
    error("name must be a string, got " .. type(name), 3)
  end
end

---Stores the definition that `settle` makes of a board's stored options, which are nil if there is
---no such board. A message without a code is a mistake of the caller's.
---@param catalogue hiscore.Catalogue
---@param name string
---@param settings table `timeout` and `sync`, for the definition
---@param settle fun(text: string?): hiscore.Definition?, string?, string?
---@return { id: any, definition: hiscore.Definition, is_new: boolean? }?, string?, string?
local function store_definition(catalogue, name, settings, settle)
  while true do
    local id, text, failure = catalogue:find(name)
    if id == nil then
      return nil, text, failure
    end
    local definition, message, code = settle(text)
    if not definition then
      return nil, message, code
    end
    definition.options = tables.merged(definition.options, settings)
    if definition.text ~= text then
      -- This gives false if another process has changed the options since `find`.
      id, message, code = catalogue:define(name, text, definition)
    end
    if id then
      return { id = id, definition = definition, is_new = not text or definition.if_unwritten }
    end
    -- A store that takes no writes must still open the board as it is.
    if id == nil and not (definition.if_unwritten and code == "io") then
      return nil, message, code
    end
  end
end

---@param name string
---@return nil, string, string
local function not_found(name)
  return nil, ("there is no board %q"):format(name), "not_found"
end

---@type table<table, { definition: hiscore.Definition? }>
local shared = setmetatable({}, { __mode = "k" })

---Marks options that never change and open many boards. Those boards share one definition, since
---settling it is most of what opening a small board costs.
---@param options hiscore.Options
---@return hiscore.Options
function stores.share(options)
  shared[options] = {}
  return options
end

---Opens a board, and creates it if there is none. Without options it has the ones it was made with.
---@param name string
---@param options? hiscore.Options
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Store:board(name, options)
  check_call(self, name, true)
  if type(options) ~= "table" or not (options.columns or options.groups) then
    definitions.check(options) -- those two may be valid only with what is stored
  end
  local clean, problem, kind = internal.clean_board_name(name)
  if not clean then
    return nil, problem, kind
  end
  local given, catalogue, starters = options or {}, self.catalogue, nil
  local settings = tables.merged(self.defaults, { timeout = given.timeout, sync = given.sync })
  local last, first_choice_for = shared[given] or {}, nil
  local stored, reason, failure = store_definition(catalogue, clean, settings, function(text)
    if not text and given.create == false then
      return not_found(clean)
    elseif last.definition and last.definition.text == text then
      return tables.merged(last.definition, { name = clean })
    end
    local settled, message, code
    -- The same text comes again only if the board has been written to.
    if text and text ~= first_choice_for then
      settled, first_choice_for = definitions.first_choice(clean, text, given), text
    end
    if not settled then
      settled, message, code = definitions.settle(clean, text, given)
    end
    local is_made = not text or settled and settled.if_unwritten
    if settled and given.starters and (is_made or definitions.names_shape(given)) then
      starters, message = definitions.starters(given) -- a bad row raises before anything is stored
      settled = starters and settled
    elseif settled and settled.text == text and not is_made then
      last.definition = tables.merged(settled, { common = {} })
    end
    return settled, message, code
  end)
  if not stored then
    return nil, failure and reason or error(reason, 2), failure
  end
  if stored.is_new and stored.definition.options.id == "player" then
    -- In a store that asks for it, a player's rows can be found whoever made the board.
    local asked, message, code = catalogue:read { stores.INDEX_REQUEST }
    if not asked then
      return nil, message, code
    elseif asked[1] then
      catalogue:index(clean) -- which refuses ids that are not strings
    end
  end
  local board, message, code = catalogue:attach(clean, stored.id, stored.definition)
  if not board then
    return nil, message, code
  elseif stored.is_new and starters then
    local written
    written, message, code = board:submit_all(starters)
    if not written then
      board:close()
      return nil, message, code
    end
  end
  return board
end

---Changes a stored board's labels, bounds and `remember`, for every process.
---@param name string
---@param options hiscore.Options
---@return true? done
---@return string? message
---@return string? code
function Store:alter(name, options)
  check_call(self, name, true)
  if type(options) ~= "table" then
    error("options must be a table, got " .. type(options), 2)
  end
  local clean, problem, kind = internal.clean_board_name(name)
  if not clean then
    return nil, problem, kind
  end
  local done, message, code = store_definition(self.catalogue, clean, self.defaults, function(text)
    if not text then
      return not_found(clean)
    end
    return definitions.alter(clean, text, options)
  end)
  if not done then
    return nil, code and message or error(message, 2), code
  end
  return true
end

---The id as a board holds it whose ids have that type and length, or nil and why it cannot.
---@param id string|number
---@param id_type string
---@param name_length? integer
---@return string|number?, string?
local function held_as(id, id_type, name_length)
  local columns = { { "id", type = id_type } }
  local options = { id = "id", columns = columns, order = {}, name_length = name_length }
  local row, message = hiscore._internal.values.row_checker(options) { id = id }
  return row and row.id, message
end

---The id as a board with those options holds it; nil if it cannot, or would shorten it.
---@param options table
---@param id string|number
---@return string|number?
local function id_as_held(options, id)
  local column = definitions.find_column(options, options.id)
  if column and (column.type == "integer" or type(id) == "string") then
    local whole = held_as(id, column.type)
    return whole == held_as(id, column.type, options.name_length) and whole or nil
  end
end

---@param catalogue hiscore.Catalogue
---@param name string
---@param player string|number
---@param defaults table the store's
---@return integer? removed, string? message, string? code
local function erase_from(catalogue, name, player, defaults)
  local id, text, failure = catalogue:find(name)
  if not id then
    return id == false and 0 or nil, text, failure
  end
  local definition, message, code = definitions.stored(name, text)
  local held = definition and id_as_held(definition.options, player)
  if not (definition and held) then
    return definition and 0, message, code
  end
  definition.options = tables.merged(definition.options, defaults)
  local board, removed
  board, message, code = catalogue:attach(name, id, definition)
  if board then
    removed, message, code = board:remove(held)
    board:close()
  end
  return code == "not_found" and 0 or removed, message, code
end

---Removes the rows that are set aside, which no board shows.
---@param catalogue hiscore.Catalogue
---@param player string
---@return integer? removed, string? message, string? code
local function erase_aside(catalogue, player)
  local names, problem, kind = catalogue:boards_of(player)
  local total = 0
  for _, name in ipairs(names or {}) do
    repeat
      local rows, message, code = catalogue:rows_of(name, player)
      local done = rows ~= nil or nil
      if rows and #rows > 0 then
        done, message, code = catalogue:exchange(name, { [player] = rows }, {})
        total = total + (done and #rows or 0)
      end
      if done == nil then
        return nil, message, code
      end
    until done
  end
  if names then
    names, problem, kind = catalogue:unlist(player)
  end
  return names and total, problem, kind
end

---Removes a player from every board.
---@param id string|integer
---@return integer? removed how many rows
---@return string? message
---@return string? code
function Store:erase(id)
  check_call(self)
  if type(id) ~= "string" and type(id) ~= "number" then
    error("id must be a string or an integer, got " .. type(id), 2)
  end
  local held, flaw = held_as(id, type(id) == "string" and "string" or "integer")
  if not held then -- a count of 0 would say that the player is gone
    return nil, flaw, "invalid"
  end
  local catalogue, total = self.catalogue, 0
  local names, problem, kind = catalogue:names()
  if not names then
    return nil, problem, kind
  end
  for _, name in ipairs(names) do
    local removed, message, code = erase_from(catalogue, name, id, self.defaults)
    if removed then
      total = total + removed
    elseif code == "corrupt" or code == "schema" then
      problem, kind = message, code -- One board that cannot be read must not shield the rest.
    else
      return nil, message, code
    end
  end
  if type(held) == "string" then
    local removed, message, code = erase_aside(catalogue, held)
    if not removed then
      return nil, message, code
    end
    total = total + removed
  end
  if catalogue.scrub then
    local done, message, code = catalogue:scrub()
    if not done then
      return nil, message, code
    end
  end
  if problem then
    return nil, problem, kind
  end
  return total
end

---Copies every board into an empty store.
---@param target hiscore.DatabaseStore
---@param progress? fun(rows_done: integer, rows_total: integer, board_name: string)
---@return integer? boards how many
---@return string? message
---@return string? code
function Store:copy(target, progress)
  check_call(self)
  if getmetatable(target) ~= Store then
    local problem = "target must be an SQLite or Redis store, got %s; a folder's files hold nothing"
      .. " but rows, so use hiscore.sqlite"
    error(problem:format(type(target)), 2)
  elseif progress ~= nil and type(progress) ~= "function" then
    error("progress must be a function, got " .. type(progress), 2)
  end
  check_call(target)
  return copy(self.catalogue, target.catalogue, progress)
end

---As `names`, but returns a failure.
---@private
---@param prefix? string
---@return string[]?, string?, string?
function Store:try_names(prefix)
  check_call(self)
  return self.catalogue:names(prefix)
end

---@param prefix? string
---@return string[] # sorted
function Store:names(prefix)
  check_call(self)
  if prefix ~= nil and type(prefix) ~= "string" then
    error("prefix must be a string, got " .. type(prefix), 2)
  end
  local names, message = self.catalogue:names(prefix)
  return names or error(message, 2)
end

---@param name string
---@return boolean? existed
---@return string? message
---@return string? code
function Store:drop(name)
  check_call(self, name, true)
  local clean, message, code = internal.clean_board_name(name)
  if not clean then
    return nil, message, code
  end
  return self.catalogue:drop(clean)
end

---Boards already opened stay usable.
---@return true
function Store:close()
  local catalogue = self.catalogue
  self.catalogue = nil
  if catalogue then
    catalogue:close()
  end
  return true
end
Store.__close = Store.close

---@param catalogue hiscore.Catalogue
---@param defaults { timeout: number, sync: boolean? } for its boards
---@return hiscore.DatabaseStore
function stores.new(catalogue, defaults)
  return setmetatable({ catalogue = catalogue, defaults = defaults }, Store)
end

return stores
