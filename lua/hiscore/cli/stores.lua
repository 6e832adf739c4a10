-- The stores that a command has open, and the paths that it makes for them.
local failure = require "hiscore.cli.failure"
local locations = require "hiscore.private.locations"

local stores = {}

local opened = {}

---@param command table from argparse
function stores.declare(command)
  command:argument("STORE", "A folder, an SQLite file or a Redis URL."):target("store")
end

---Takes what opening a store or a board returned, and raises if that failed. It is closed when the
---command ends, so that SQLite's WAL goes too.
---@generic T
---@param closable T?
---@return T
function stores.close_later(closable, ...)
  opened[#opened + 1] = failure.check(closable, ...)
  return closable
end

function stores.close_all()
  while #opened > 0 do
    table.remove(opened):close()
  end
  collectgarbage() -- Any board that is still open would keep its database open.
end

---@param path string
---@return string[] # the path, and each folder above it that is missing
function stores.missing_paths(path)
  local paths = { path }
  for _ in path:gmatch("/") do
    path = path:match("^(.*[^/])/+[^/]+/*$")
    if not path or locations.locate(path).exists then
      break
    end
    paths[#paths + 1] = path
  end
  return paths
end

---@param location hiscore.Location
---@param access "read"|"write"|"create"
---@return hiscore.Store
function stores.open(location, access)
  return stores.close_later(locations.open(location, access))
end

---The path whose permissions a copy of a store gets. Redis has none, so that copy is private.
---@param location hiscore.Location
---@return string?
function stores.model_of(location)
  return location.kind == "sqlite" and location.path or location.kind == "redis" and "" or nil
end

---Closes everything, and removes the files and empty folders that a failed command made.
---@param paths string[] innermost first
function stores.remove(paths)
  stores.close_all()
  for _, path in ipairs(paths) do
    os.remove(path)
  end
end

return stores
