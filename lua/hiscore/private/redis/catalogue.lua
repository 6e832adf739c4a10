-- The boards under one prefix. This is a stored format: a board is the key PREFIX .. "board:" ..
-- NAME, and the set PREFIX .. "names" lists them, wherever in a cluster they are.
--
-- The two cannot change together across nodes. So a name is listed before its board is made and
-- whenever it is opened, and counts only while the board exists.
--
-- While `store:copy` fills the store, the list is a sorted set instead: a tab, "copy " and a stamp,
-- and then the names so far. Every release fails to use that, so a copy that was cut short has no
-- list and takes no new board.
local Link = require "hiscore.private.redis.link"
local layout = require "hiscore.private.redis.layout"
local new_board = require "hiscore.private.redis.board"
local transfer = require "hiscore.private.redis.transfer"

---@class hiscore.redis.Catalogue: hiscore.Catalogue
---@field server hiscore.redis.Server
---@field prefix string
---@field trusts_list? boolean
local Catalogue = {}
Catalogue.__index = Catalogue

---@param server hiscore.redis.Server
---@param prefix string
---@return hiscore.redis.Catalogue
function Catalogue.new(server, prefix)
  return setmetatable({ server = server, prefix = prefix }, Catalogue)
end

---@param name string
---@return string
function Catalogue:key_of(name)
  return self.prefix .. "board:" .. name
end

---@param command string on the set of names
---@param name? string
---@return any, string?, string?
function Catalogue:on_names(command, name)
  local key = self.prefix .. "names"
  local reply, message, code, word = self.server:command(key, { command, key, name }, false)
  if word == "WRONGTYPE" then
    local advice = "%s (%s is another program's, or a copy into this store has not finished)"
    message = advice:format(message, key)
  end
  return reply, message, code
end

---@param name string
---@return boolean?, string?, string?
function Catalogue:exists(name)
  local count, message, code =
    self.server:command(self:key_of(name), { "EXISTS", self:key_of(name) }, false)
  return count and count == 1, message, code
end

function Catalogue:find(name)
  local key = self:key_of(name)
  local head, message, code = self.server:run("define", key, {})
  if not head then
    return nil, message, code
  elseif not head[1] then
    return false
  elseif not Link.check_meta(key, head[1]) then
    return Link.check_meta(key, head[1])
  elseif not (head[2] or ""):find(head[1]:find("^A1") and "^B" or "^C") then
    return Link.damage(key, "its options are missing")
  end
  if not self.trusts_list then
    local _, problem, kind = self:on_names("SADD", name) -- a repair, which a replica may refuse
    if kind == "schema" then
      return nil, problem, kind
    end
  end
  return head[1], head[2]:sub(2)
end

---@param name string
---@param seen? string
---@param definition hiscore.Definition
---@param state string for a board that has none yet; "" for format 1
---@return string[]?, string?, string?
function Catalogue:store_options(name, seen, definition, state)
  local arguments = layout.preamble(definition, "")
  arguments[7], arguments[9] = seen or "", state
  arguments[8] = ("%d"):format(definition.options.capacity or 0)
  arguments[10] = definition.if_unwritten and "unwritten" or ""
  return self.server:run("define", self:key_of(name), arguments, nil, definition.options.sync)
end

function Catalogue:define(name, seen, definition)
  local reply, message, code = self.server:check(self.prefix .. "names", definition.options.sync)
  if reply then
    reply, message, code = self:on_names("SADD", name)
  end
  if reply then
    local state = definition.upgrades and "open" or ""
    reply, message, code = self:store_options(name, seen, definition, state)
  end
  if reply and reply[1] ~= "" then
    self:on_names("SADD", name) -- in case a drop has just taken it off
  end
  return reply and reply[1] ~= "" and reply[1], message, code
end

function Catalogue:attach(name, meta, definition)
  return new_board(Link.new(self.server, self:key_of(name), meta, definition))
end

function Catalogue:drop(name)
  local found, message, code = self:find(name)
  if not found and code ~= "corrupt" then -- a damaged board is still ours to drop
    return found, message, code
  end
  local key = self:key_of(name)
  local removed, reason, kind = self.server:check(key)
  if removed then
    removed, reason, kind = self.server:command(key, { "UNLINK", key }, true)
  end
  if removed and self:on_names("SREM", name) and self:exists(name) ~= false then
    self:on_names("SADD", name) -- another process has made it again
  end
  return removed and removed == 1, reason, kind
end

---Lua's `<` on strings follows the locale.
---@param a string
---@param b string
---@return boolean
local function precedes_in_bytes(a, b)
  local at = 1
  while at <= #a and a:byte(at) == b:byte(at) do
    at = at + 1
  end
  return (a:byte(at) or 0) < (b:byte(at) or 0)
end

function Catalogue:listed()
  return self:on_names("SMEMBERS")
end

function Catalogue:trusting()
  return setmetatable({ server = self.server, prefix = self.prefix, trusts_list = true }, Catalogue)
end

function Catalogue:names(start)
  local listed, message, code = self:listed()
  local names = {}
  for _, name in ipairs(listed or {}) do
    if not start or name:sub(1, #start) == start then
      local exists, reason, kind = self:exists(name)
      if exists == nil then
        return nil, reason, kind
      end
      names[#names + 1] = exists and name or nil
    end
  end
  table.sort(names, precedes_in_bytes)
  return listed and names, message, code
end

Catalogue.reader, Catalogue.writer = transfer.reader, transfer.writer

---A board that is still in use connects again.
function Catalogue:close()
  self.server:close()
end

return Catalogue
