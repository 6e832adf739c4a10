-- hiscore 0.1.0, in the same process as today's. This module is false without the history.
--
--   local old = require "bench.first_release"
--   local sqlite = old and old.require "hiscore.sqlite"
--
-- Its modules get a `require` of their own, so neither release sees the other's. Their libraries
-- use different keys in the registry. Give each release its own database file: SQLite's locks
-- belong to the process.
local process = require "spec.support.process"
local rounds = require "bench.rounds"

local HISTORY_IS_MISSING = 3

local version = package.loaded.jit and "jit" or _VERSION:match("%d+%.%d+")
local built = process.run { "sh", "tools/first_release", version }
if built.status == HISTORY_IS_MISSING then
  rounds.print("\n0.1.0 is left out: it is built from the repository's history, which is missing.")
  return false
end
assert(built.status == 0, built.stderr)

local release = { name = "0.1.0", folder = built.stdout:match("[^\n]+") }
local loaded, globals = {}, setmetatable({}, { __index = _G })

---@param name string
---@return function
local function loader_of(name)
  local path = name:gsub("%.", "/")
  if name == "hiscore" or name == "hiscore.sqlite_driver" then
    local library = ("%s/lib/%s.so"):format(release.folder, path)
    return assert(package.loadlib(library, "luaopen_" .. name:gsub("%.", "_")))
  end
  local chunk = assert(loadfile(("%s/lua/%s.lua"):format(release.folder, path), "t", globals))
  local setfenv = rawget(_G, "setfenv")
  return setfenv and setfenv(chunk, globals) or chunk
end

---@param name string
---@return any
function release.require(name)
  if not name:find("^hiscore") then
    return (require(name))
  end
  loaded[name] = loaded[name] or loader_of(name)(name)
  return loaded[name]
end
globals.require = release.require

return release
