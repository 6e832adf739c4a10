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

local database_store = require "hiscore.stores.database"
local definitions = require "hiscore.stores.definitions"

local DEFAULTS = database_store.DEFAULTS

local sqlite = {}

---@param database any from the driver. Its file is closed with the last of its boards.
---@return hiscore.Catalogue
local function catalogue_of(database)
  local catalogue = {}
  for _, method in ipairs { "find", "drop", "close" } do
    catalogue[method] = function(_, ...)
      return database[method](database, ...)
    end
  end

  function catalogue.define(_, name, seen, definition)
    return database:define(name, seen, definition.text, definition.options.capacity)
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
    local lines, message, code = database:names()
    local names = {}
    for name in (lines or ""):gmatch("[^\n]+") do
      names[#names + 1] = name
    end
    return lines and names, message, code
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
    if DEFAULTS[option] == nil then
      error(("unknown option %q"):format(tostring(option)), 2)
    end
  end
  local checked = definitions.check(options)
  local timeout, sync = checked.timeout or DEFAULTS.timeout, checked.sync ~= false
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
