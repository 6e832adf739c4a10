-- Builds an SQLite file or a folder under a name of its own, so that a command which is killed
-- leaves its target whole or absent.
local failure = require "hiscore.cli.failure"
local locations = require "hiscore.private.locations"
local stores = require "hiscore.cli.stores"

local staging = {}

---@param path string
---@return boolean
local function exists(path)
  return locations.locate(path).exists
end

---@param path string of a database
local function remove_database(path)
  for _, suffix in ipairs { "", "-wal", "-shm" } do
    os.remove(path .. suffix)
  end
end

---Renames a database with its WAL, which SQLite would mix into the next one to have the name.
---@param path string of which any file may be missing
---@param new_path string
---@return boolean has_moved_any
function staging.move_database(path, new_path)
  local has_moved_any = false
  for _, suffix in ipairs { "", "-wal" } do
    if exists(path .. suffix) then
      has_moved_any = failure.check(os.rename(path .. suffix, new_path .. suffix))
    end
  end
  os.remove(path .. "-shm")
  return has_moved_any
end

---@param partial string
---@param path string that of `location`, without a slash at its end
---@param location hiscore.Location
local function publish(partial, path, location)
  if location.kind == "sqlite" then
    if exists(path) then
      failure.stop("%s was made by another process meanwhile", location.name)
    end
    os.rename(path .. "-wal", ("%s-wal.old-%d"):format(path, os.time()))
    os.remove(path .. "-shm")
  end
  local is_renamed, message = os.rename(partial, path)
  if not is_renamed then
    failure.stop("%s cannot be replaced in one step (%s); name a new one", location.name, message)
  end
end

---Makes a store at `location`, where nothing may be but an empty folder.
---@param location hiscore.Location of a folder or an SQLite file
---@param model? string a path whose permissions it gets; if nothing is there, it is private
---@param fill fun(store: hiscore.Store)
---@param make_way? function runs once the store is whole, just before it takes its name
function staging.build(location, model, fill, make_way)
  local final, is_folder = location.path:gsub("(.)/+$", "%1"), location.kind == "folder"
  -- An address tells two processes apart that start in the same second.
  local path = ("%s.partial-%d-%s"):format(final, os.time(), tostring({}):sub(-8))
  local new_paths = stores.missing_paths(path)
  ---@type any
  local access = (model or not is_folder) and locations.sqlite()._files
  failure.guard(function()
    if model then
      failure.check(access.create_like(path, model, location.path, is_folder))
    end
    ---@type any
    local store =
      stores.open({ kind = location.kind, exists = false, path = path, name = path }, "create")
    fill(store)
    if not is_folder and not failure.check(store:checkpoint()) then
      failure.stop("another process is using %s", path)
    end
    store:close()
    if make_way then
      make_way()
    end
    if exists(path) then -- a folder without boards is never made
      publish(path, final, location)
    end
    if access then
      failure.check(access.flush_names(path:match("^.*/") or "."))
    end
  end, function()
    if is_folder and exists(path) then
      local store = stores.open(locations.locate(path), "write")
      for _, name in ipairs(store:names()) do
        failure.check(store:drop(name))
      end
    end
    stores.close_all()
    remove_database(path)
    stores.remove(new_paths)
  end)
end

---Lends `use` a private SQLite store, which goes afterwards.
---@param use fun(store: hiscore.Store)
function staging.borrow(use)
  local path = os.tmpname()
  failure.guard(function()
    local store = stores.close_later(locations.sqlite().open(path, { sync = false }))
    use(store)
    store:close()
  end, function()
    stores.close_all()
    remove_database(path)
  end)
  remove_database(path)
end

return staging
