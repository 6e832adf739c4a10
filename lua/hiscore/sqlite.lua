-- Many boards in one SQLite file, shared by any number of processes on one machine.
local database_store = require "hiscore.database_store"
local driver = require "hiscore.sqlite_driver"
local hiscore = require "hiscore"
local stored_options = require "hiscore.stored_options"

local internal = hiscore._internal
local DEFAULT_TIMEOUT = 5

local sqlite = {}

---@param database any from the driver. Its file is closed with the last of its boards.
---@return hiscore.Catalogue
local function catalogue_of(database)
  local catalogue = {}
  for _, method in ipairs { "find", "define", "drop", "close" } do
    catalogue[method] = function(_, ...)
      return database[method](database, ...)
    end
  end

  function catalogue.attach(_, name, id, definition)
    local options = definition.options
    return internal.attach(
      options,
      definition.fields,
      database:backend(id, name, definition.text, options.timeout, options.sync)
    )
  end

  function catalogue.names()
    local lines, message = database:names()
    local names = {}
    for name in (lines or ""):gmatch("[^\n]+") do
      names[#names + 1] = name
    end
    return lines and names, message
  end

  return catalogue
end

---Opens a database, and creates it and its folders if there is none.
---@param path string
---@param options? { timeout: number?, sync: boolean? }
---@return hiscore.DatabaseStore? store
---@return string? message
---@return string? code
function sqlite.open(path, options)
  if type(path) ~= "string" or path == "" or path:find("\0", 1, true) then
    error("path must be a string, neither empty nor with a NUL byte, got " .. type(path), 2)
  end
  for option in pairs(type(options) == "table" and options or {}) do
    if option ~= "timeout" and option ~= "sync" then
      error(("unknown option %q"):format(tostring(option)), 2)
    end
  end
  local checked = stored_options.check(options)
  local timeout, sync = checked.timeout or DEFAULT_TIMEOUT, checked.sync ~= false
  local database, message, code = internal.make_folders(path)
  if database then
    database, message, code = driver.open(path, timeout, sync)
  end
  if not database then
    return nil, message, code
  end
  return database_store.new(catalogue_of(database), { timeout = timeout, sync = sync }), nil
end

return sqlite
