-- Puts one database's boards in the place of another's, while that one is in use.
local copy = require "hiscore.private.copy"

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
  local writer, message, code = store.catalogue:replacer()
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
---@param store any
---@param name string
---@return string? new_key, string? message, string? code
function restore.set_aside(store, name)
  local catalogue = store.catalogue
  local key = catalogue:key_of(name)
  local new_key = ("%sdamaged:%d:{%s}"):format(catalogue.prefix, os.time(), key)
  local done, message, code = catalogue.server:check(key)
  if done then
    done, message, code = catalogue.server:command(key, { "RENAME", key, new_key }, true)
  end
  return done and new_key, message, code
end

---Starts again if a running game makes a board or a record between the drops and the copy.
---@param backup any
---@param store any
---@param progress function
---@return integer? boards, string? message, string? code
function restore.redis(backup, store, progress)
  local boards, message, code
  local server, key = store.catalogue.server, store.catalogue.records_key
  for _ = 1, MOST_TRIES do
    -- First, and at once: a server that found only some of its players would refuse the others.
    local done, reason, failed = server:check(key)
    if done then
      done, reason, failed = server:command(key, { "UNLINK", key }, true)
    end
    if not done then
      return nil, reason, failed
    end
    for _, name in ipairs(store:try_names() or {}) do -- An unfinished copy lists nothing.
      local existed, problem, kind = store:drop(name)
      if existed == nil then
        return nil, problem, kind
      end
    end
    boards, message, code = backup:copy(store, progress)
    if code ~= "invalid" then
      break
    end
  end
  return boards, message, code
end

return restore
