-- Puts one database's boards in the place of another's, while that one is in use.
local copy = require "hiscore.private.copy"
local failure = require "hiscore.private.failure"

local restore = {}

local MOST_TRIES = 20

---One transaction, in which a board keeps its id, so that open handles carry on. `keep` runs under
---its lock, so every write is either in what that keeps or comes after the restore.
---@param backup any a hiscore.DatabaseStore
---@param store any
---@param keep function
---@param progress function
---@return integer? boards, string? message, string? code
function restore.sqlite(backup, store, keep, progress)
  local writer, message, code = store.catalogue:writer("replace")
  if not writer then
    return nil, message, code
  end
  local target = {
    writer = function()
      keep()
      return writer
    end,
  }
  local returned, boards, problem, kind = pcall(copy, backup.catalogue, target, progress)
  writer:close()
  if not returned then
    error(boards, 0)
  end
  return boards, problem, kind
end

---Takes a damaged board out of a Redis store. The braces keep it on its node of a cluster.
---Raises a failure.
---@param store any
---@param name string
---@return string new_key
function restore.set_aside(store, name)
  local catalogue = store.catalogue
  local key = catalogue:key_of(name)
  local new_key = ("%sdamaged:%d:{%s}"):format(catalogue.prefix, os.time(), key)
  failure.check(catalogue.server:write { "RENAME", key, new_key })
  return new_key
end

---Starts again if a running game makes a board or a record between the drops and the copy.
---Raises a failure.
---@param backup any
---@param store any
---@param progress function
---@return integer boards
function restore.redis(backup, store, progress)
  local boards, message, code
  for _ = 1, MOST_TRIES do
    -- First, and at once: a server that found only some of its players would refuse the others.
    failure.check(store.catalogue.server:write { "UNLINK", store.catalogue.records_key })
    for _, name in ipairs(store:try_names() or {}) do -- An unfinished copy lists nothing.
      failure.check(store:drop(name))
    end
    boards, message, code = backup:copy(store, progress)
    if code ~= "invalid" then
      break
    end
  end
  return failure.check(boards, message, code)
end

return restore
