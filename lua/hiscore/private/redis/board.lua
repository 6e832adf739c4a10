-- The userdata that stands for a Redis board, or for a view of one of its groups. Its methods are
-- Lua, so that a host's client can yield. Each has C read its arguments into a request, and hands
-- that to its action.
local batches = require "hiscore.private.redis.batches"
local hiscore = require "hiscore"
local layout = require "hiscore.private.redis.layout"
local reads = require "hiscore.private.redis.reads"
local writes = require "hiscore.private.redis.writes"

local internal = hiscore._internal.redis

---@alias hiscore.redis.Action fun(link: hiscore.redis.Link, request: hiscore.Request, ...): ...

---@type table<any, hiscore.redis.Link>
local links = setmetatable({}, { __mode = "k" })

local methods = {}

---@param class string
---@return fun(link: hiscore.redis.Link): any
local function maker(class)
  local metatable = {
    __index = methods,
    __close = function(board)
      methods.close(board)
    end,
    __metatable = class,
    __len = function(board)
      return methods.count(board)
    end,
    __tostring = function(board)
      local link = links[board]
      return ("%s (%s%s)"):format(class, link.closed and "closed, " or "", link.key)
    end,
  }
  return function(link)
    local board = internal.proxy(metatable)
    links[board] = link
    return board
  end
end

local new_board, new_view = maker("hiscore.board"), maker("hiscore.group")

---@type hiscore.redis.Action
local function group(link, request, column)
  return new_view(link:view(layout.sources(link.definition, column) .. request.value .. "\t"))
end

---A stand-in with a Redis board's rows. The reader of `merge` would fetch them from within C, where
---a host's client cannot yield.
---@param rows? hiscore.Row[] nil if it is gone
---@return any
local function stand_in(rows)
  local function range()
    return rows
  end
  return internal.proxy { __index = { try_range = range } }
end

local function pass_on(...)
  return ...
end

for name, method in pairs(internal.methods) do
  local read, action, refuse = method.read, method.action, method.refuse
  local act = action == "group" and group or reads[action] or writes[action] or batches[action]
  local is_on_views = method.is_on_views
  methods[name] = function(board, ...)
    local link = links[board]
    if not is_on_views and link and link.source ~= "" then
      refuse()
    elseif action == "merge" and link then
      local other = links[(...)] and stand_in(methods.try_range((...))) or (...)
      local request, message, code = read(link.codec, other)
      if not request then -- the other board is gone
        return nil, message, code
      end
      return act(link, request)
    elseif action == "modify" then -- a tail call would hide whom to blame for a wrong result
      return pass_on(act(link, read(link and link.codec or board, ...), ...))
    end
    return act(link, read(link and link.codec or board, ...), ...)
  end
end

function methods.close(board)
  local link = links[board]
  if link and link.source ~= "" then
    error("a group is a read-only view; call 'close' on its board", 2)
  end
  internal.close(link and link:own_codec() or board)
  link.closed = true
  return true
end

---As `count()`, but returns a failure: plain Lua 5.1 cannot catch an error across a yield.
---@private
function methods.try_count(board)
  return links[board]:count()
end

---As `range()`, but a board that is gone gives "not_found". It is for `merge`.
---@private
function methods.try_range(board)
  local rows, link = methods.range(board), links[board]
  if link.loss == "gone" then
    return link:refusal("gone")
  end
  return rows
end

return { new = new_board, links = links }
