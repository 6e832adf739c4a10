-- The userdata that stands for a Redis board. Its methods are Lua, so that a host's client can
-- yield. Each has C read its arguments into a request, and hands that to its action.
local hiscore = require "hiscore"
local reads = require "hiscore.stores.redis.reads"
local writes = require "hiscore.stores.redis.writes"

local internal = hiscore._internal.redis

---@alias hiscore.redis.Action fun(link: hiscore.redis.Link, request: hiscore.Request, ...): ...

---@type table<any, hiscore.redis.Link>
local links = setmetatable({}, { __mode = "k" })

local methods = {}
for name, method in pairs(internal.methods) do
  local read, act = method.read, reads[method.action] or writes[method.action]
  methods[name] = act and function(board, ...)
    local link = links[board]
    return act(link, read(link and link.codec or board, ...), ...)
  end
end

function methods.close(board)
  local link = links[board]
  internal.close(link and link.codec or board)
  link.closed = true
  return true
end

---As `count()`, but gives nil for a failure: plain Lua 5.1 cannot catch an error across a yield.
---@private
function methods.try_count(board)
  return (links[board]:run("read", "count", "keys", "", "", ""))
end

local metatable = {
  __index = methods,
  __close = methods.close,
  __metatable = "hiscore.board",
  __len = function(board)
    return methods.count(board)
  end,
  __tostring = function(board)
    local link = links[board]
    return ("hiscore.board (%s%s)"):format(link.closed and "closed, " or "", link.key)
  end,
}

---@param link hiscore.redis.Link
---@return hiscore.Board
return function(link)
  local board = internal.proxy(metatable)
  links[board] = link
  return board
end
