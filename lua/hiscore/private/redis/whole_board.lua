-- Makes a board that appears with all its rows or not at all. It fills a key that no list names, in
-- the board's own slot of a cluster, and then renames it.
local stores = require "hiscore.private.database"
local protect = require "hiscore.private.protect"

local ABANDONED_AFTER = "86400" -- seconds

-- A user who may not rename keys can still copy a sorted set, which only takes longer.
local PUBLISH = [[
if redis.call("EXISTS", KEYS[2]) == 1 or redis.call("EXISTS", KEYS[1]) == 0 then return 0 end
local lasts = type(redis.pcall("PERSIST", KEYS[1])) == "number"
if not lasts or redis.pcall("RENAMENX", KEYS[1], KEYS[2]) ~= 1 then
  redis.call("ZUNIONSTORE", KEYS[2], 1, KEYS[1])
end
return 1]]

---@param catalogue hiscore.redis.Catalogue
---@param name string
---@param defaults table the store's
---@param build fun(store: hiscore.Store, on_open: function) makes the board there, and may raise
---@return boolean? is_made false if another process made it meanwhile
---@return string? message
---@return string? code
return function(catalogue, name, defaults, build)
  local server, key = catalogue.server, catalogue:key_of(name)
  local stamp = ("%d-%s"):format(os.time(), tostring({}):sub(-8))
  local partial = ("%s\t{%s} partial %s"):format(key, key, stamp)
  local unlisted = setmetatable({}, { __index = catalogue })
  function unlisted.key_of()
    return partial
  end
  function unlisted.change_list()
    return 1
  end
  local is_built, raised = protect(build, stores.new(unlisted, defaults), function()
    server:command(partial, { "EXPIRE", partial, ABANDONED_AFTER }, true)
  end)
  local reply, message, code
  if is_built then
    reply, message, code = catalogue:change_list("add", name) -- which counts once the board exists
  end
  if reply then
    reply, message, code = server:command(key, { "EVAL", PUBLISH, "2", partial, key }, true)
  end
  server:command(partial, { "UNLINK", partial }, true)
  if not is_built then
    error(raised, 0)
  end
  return reply and reply == 1, message, code
end
