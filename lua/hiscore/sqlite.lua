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

local stores = require "hiscore.private.database"
local definitions = require "hiscore.private.definitions"
local new_catalogue = require "hiscore.private.sqlite.catalogue"
local option_checks = require "hiscore.private.options"

local DEFAULTS = stores.DEFAULTS
local OPTION_TYPES = { timeout = true, sync = true, read_only = "boolean" }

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
    local problem = option_checks.problem(options, OPTION_TYPES)
    if problem then
      error(problem, 2)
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
  local defaults = { timeout = timeout, sync = sync }
  local store = stores.new(new_catalogue(database, defaults), defaults)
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
  local damage, message, code = database:run(driver.statements.first_damage)
  database:close()
  if not damage then
    return nil, message, code
  elseif damage[1] then
    return nil, path .. ": " .. damage[1], "corrupt"
  end
  return true
end

return sqlite
