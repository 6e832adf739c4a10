-- Many boards in one SQLite file, shared by any number of processes on one machine.
local driver = require "hiscore.sqlite_driver"
local hiscore = require "hiscore"

-- This comes before the private modules, which another release of hiscore may lack.
local internal = hiscore._internal.sqlite
if not internal or internal.backend_version ~= driver.backend_version then
  local problem = "this hiscore-sqlite does not fit the hiscore that is installed (%s); "
    .. "install hiscore and hiscore-sqlite from the same release"
  error(problem:format(hiscore._VERSION), 0)
end

local database_store = require "hiscore.private.database"
local definitions = require "hiscore.private.definitions"

local DEFAULTS = database_store.DEFAULTS

-- `_files` is for the command.
local sqlite = { _files = { flush_names = driver.flush_names } }

---@param path string of a new file or folder
---@param model string whose permissions it gets
---@param replaced string whose permissions it does not exceed
---@param is_folder boolean
---@return true?, string?
function sqlite._files.create_like(path, model, replaced, is_folder)
  local done, message = internal.make_folders(path)
  if not done then
    return nil, message
  end
  return driver.create_like(path, model, replaced, is_folder)
end

---One end of a copy. Its connection is its own, so Lua code may run during its transaction.
---@param twin any from the driver's `begin_copy`
---@return table
local function copy_end(twin)
  return {
    close = function()
      twin:close()
    end,
  }
end

---@param database any
---@return string[]?, string?, string?
local function names_in(database)
  local lines, message, code = database:names()
  local names = {}
  for name in (lines or ""):gmatch("[^\n]+") do
    names[#names + 1] = name
  end
  return lines and names, message, code
end

---@param twin any
---@return table
local function reader_of(twin)
  local reader, boards = copy_end(twin), {}

  function reader.names()
    return names_in(twin)
  end

  function reader.board(_, name)
    local id, text, is_upgraded, is_sealed = twin:find(name)
    if not id then
      return nil, text or ("there is no board %q"):format(name), is_upgraded or "not_found"
    end
    boards[name] = { id = id, rows = "unread", tokens = is_upgraded and "unread" or "read" }
    local count, message, code = twin:count(id)
    return count and { text = text, id = id, is_sealed = is_sealed, count = count }, message, code
  end

  -- Both come as "NUMBER LENGTH TEXT". In a batch a row's number is first, and a token's second.
  for kind, number_place in pairs { rows = 1, tokens = 2 } do
    reader[kind] = function(_, name)
      local board, batch, position = boards[name], {}, 1
      if board[kind] == "read" then
        return batch
      end
      local packed, has_more, code =
        twin:batch(kind == "tokens", board[kind] == "unread" and board.id)
      if not packed then
        return nil, has_more, code
      end
      board[kind] = has_more and "begun" or "read"
      while position <= #packed do
        local number, length, start = packed:match("^(%S+) (%d+) ()", position)
        local count = #batch
        position = start + tonumber(length)
        batch[count + number_place] = tonumber(number)
        batch[count + 3 - number_place] = packed:sub(start, position - 1)
      end
      return batch
    end
  end

  return reader
end

---@param twin any
---@param mode "empty"|"add"|"replace" what it does about boards that are there
---@return table?, string?, string?
local function writer_of(twin, mode)
  local names, problem, kind = names_in(twin)
  if not names or (mode == "empty" and #names > 0) then
    twin:close()
    return nil,
      problem or "the target of a copy must be empty, but it has boards",
      kind or "invalid"
  end
  local writer, id, is_marked, replaced = copy_end(twin), nil, false, {}
  for _, name in ipairs(mode == "replace" and names or {}) do
    local old_id, version, code = twin:discard(name)
    if not old_id then
      twin:close()
      return nil, version, code
    end
    replaced[name] = { id = old_id, version = version }
  end

  local function add_each(method, batch)
    for index = 1, #batch, 2 do
      local done, message, code = twin[method](twin, id, batch[index], batch[index + 1])
      if not done then
        return nil, message, code
      end
    end
    return true
  end

  -- Open handles know a board by its id, so they carry on if the copy is in their board's place.
  function writer.board(_, definition, is_sealed, source_id)
    local name, capacity = definition.name, definition.options.capacity
    if mode == "add" and twin:find(name) then
      return nil, ("there is already a board %q"):format(name), "invalid"
    end
    local old = replaced[name] or { id = mode == "empty" and source_id }
    local message, code
    id, message, code = twin:add_board(name, definition.text, capacity, old.id, old.version)
    is_marked = is_sealed or definition.upgrades
    if id and is_marked then
      return twin:mark(id, is_sealed)
    end
    return id and true, message, code
  end

  function writer.rows(_, batch)
    return add_each("add_row", batch)
  end

  function writer.tokens(_, batch)
    if not is_marked then
      local message, code
      is_marked, message, code = twin:mark(id, false)
      if not is_marked then
        return nil, message, code
      end
    end
    return add_each("add_token", batch)
  end

  function writer.finish()
    return twin:commit()
  end

  return writer
end

---@param database any from the driver. Its file is closed with the last of its boards.
---@return hiscore.Catalogue
local function catalogue_of(database)
  local catalogue = {}
  for _, method in ipairs { "find", "drop", "scrub", "close" } do
    catalogue[method] = function(_, ...)
      return database[method](database, ...)
    end
  end

  function catalogue.define(_, name, seen, definition)
    local capacity = definition.options.capacity
    local text, upgrades = definition.text, definition.upgrades
    return database:define(name, seen, text, capacity, upgrades, definition.if_unwritten)
  end

  function catalogue.attach(_, name, id, definition)
    local options = definition.options
    return internal.attach(
      options,
      definition.fields,
      database:backend(id, name, definition.text, options.timeout, options.sync),
      function(text)
        local newer, message, code = definitions.follow(definition, text)
        return newer and hiscore.new(newer.options), message, code
      end
    )
  end

  function catalogue.names()
    return names_in(database)
  end

  local function begin_copy(wrap, mode)
    local twin, message, code = database:begin_copy(mode ~= nil)
    if not twin then
      return nil, message, code
    end
    return wrap(twin, mode)
  end

  function catalogue.reader()
    return begin_copy(reader_of)
  end

  function catalogue.writer(_, is_adding)
    return begin_copy(writer_of, is_adding and "add" or "empty")
  end

  function catalogue.replacer()
    return begin_copy(writer_of, "replace")
  end

  return catalogue
end

---@param path any
local function check_path(path)
  if type(path) ~= "string" or path == "" or path:find("\0", 1, true) then
    error("path must be a string, neither empty nor with a NUL byte, got " .. type(path), 3)
  end
end

---Opens a database. Unless `read_only`, creates it and its folders if there is none.
---@param path string
---@param options? { timeout: number?, sync: boolean?, read_only: boolean? }
---@return hiscore.DatabaseStore? store
---@return string? message
---@return string? code
function sqlite.open(path, options)
  check_path(path)
  local for_boards, is_read_only = options, false
  if type(options) == "table" then
    for option in pairs(options) do
      if DEFAULTS[option] == nil and option ~= "read_only" then
        error(("unknown option %q"):format(tostring(option)), 2)
      end
    end
    if options.read_only ~= nil and type(options.read_only) ~= "boolean" then
      error("option 'read_only' must be a boolean, got " .. type(options.read_only), 2)
    end
    for_boards, is_read_only = { timeout = options.timeout, sync = options.sync }, options.read_only
  end
  local checked = definitions.check(for_boards)
  local timeout, sync = checked.timeout or DEFAULTS.timeout, checked.sync ~= false
  local database, message, code = true, nil, nil
  if not is_read_only then
    database, message, code = internal.make_folders(path)
  end
  if database then
    database, message, code = driver.open(path, timeout, sync, is_read_only)
  end
  if not database then
    return nil, message, code
  end
  local store = database_store.new(catalogue_of(database), { timeout = timeout, sync = sync })
  -- Private, and never waits. It gives whether the main file alone has every write, or a failure.
  return rawset(store, "checkpoint", function()
    return database:checkpoint()
  end), nil
end

---Has SQLite examine every page of a database, including those that no board reads.
---@param path string
---@return true? is_sound
---@return string? message
---@return string? code
function sqlite.check(path)
  check_path(path)
  local database, problem, kind = driver.open(path, DEFAULTS.timeout, true, true)
  if not database then
    return nil, problem, kind
  end
  local is_sound, message, code = database:check()
  database:close()
  return is_sound, message, code
end

return sqlite
