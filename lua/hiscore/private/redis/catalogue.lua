-- The boards under one prefix. This is a stored format: a board is the key PREFIX .. "board:" ..
-- NAME, and PREFIX .. "names" lists them, wherever in a cluster they are (scripts/names.lua).
-- records.lua and index.lua each have one more key.
--
-- The list and a board cannot change together across nodes. So a name is listed before its board is
-- made and whenever it is opened, and counts only while the board exists.
local Link = require "hiscore.private.redis.link"
local boards = require "hiscore.private.redis.board"
local definitions = require "hiscore.private.definitions"
local layout = require "hiscore.private.redis.layout"
local tables = require "hiscore.private.tables"

---@class hiscore.redis.Catalogue: hiscore.Catalogue
---@field server hiscore.redis.Server
---@field prefix string
---@field names_key string
---@field records_key string
---@field index_key string
---@field sweep table how far `tidy` has come
local Catalogue = tables.merged(
  require "hiscore.private.redis.index",
  require "hiscore.private.redis.records",
  require "hiscore.private.redis.rows",
  require "hiscore.private.redis.transfer",
  { build = require "hiscore.private.redis.whole_board" }
)
Catalogue.__index = Catalogue

---@param server hiscore.redis.Server
---@param prefix string
---@return hiscore.redis.Catalogue
function Catalogue.new(server, prefix)
  return setmetatable({
    server = server,
    prefix = prefix,
    names_key = prefix .. "names",
    records_key = prefix .. "records",
    index_key = prefix .. "index",
    sweep = { after = "", is_live = {} },
  }, Catalogue)
end

---@param name string
---@return string
function Catalogue:key_of(name)
  return self.prefix .. "board:" .. name
end

---Passes on a script's reply about the list, which is 0 if its key holds something else.
---@return any, string?, string?
local function from_list(catalogue, reply, message, code)
  if reply == 0 or code == "schema" then
    local problem = "Redis: %s is another program's, or a copy into this store has not finished"
    return nil, problem:format(catalogue.names_key), "schema"
  end
  return reply, message, code
end

---@param step "add"|"remove"
---@param name string
---@param sync? boolean
---@return any, string?, string?
function Catalogue:change_list(step, name, sync)
  return from_list(self, self.server:run("names", self.names_key, { step, name }, nil, sync))
end

---@param name string
---@return boolean?, string?, string?
function Catalogue:exists(name)
  local count, message, code =
    self.server:command(self:key_of(name), { "EXISTS", self:key_of(name) }, false)
  return count and count == 1, message, code
end

---As `find`, but leaves the list alone.
---@param name string
---@return string|false|nil meta, string? text_or_message, string? code
function Catalogue:head(name)
  local key = self:key_of(name)
  local head, message, code = self.server:run("fetch", key, { "range", "-", "+", "2" })
  if not head then
    return nil, message, code
  elseif not head[1] then
    return false
  end
  local is_known, problem, kind = Link.check_meta(key, head[1])
  if not is_known then
    return nil, problem, kind
  elseif not (head[2] or ""):find(head[1]:find("^A1") and "^B" or "^C") then
    return Link.damage(key, "its options are missing")
  end
  return head[1], head[2]:sub(2)
end

function Catalogue:find(name)
  local meta, text, code = self:head(name)
  if meta then
    local _, problem, kind = self:change_list("add", name, false) -- which a replica may refuse
    if kind == "schema" then
      return nil, problem, kind
    end
    return meta, text, meta:find(" sealed", 1, true) ~= nil
  end
  return meta, text, code
end

---A link to a board as it is stored, or false if there is none.
---@param name string
---@return hiscore.redis.Link|false|nil, string?, string?
function Catalogue:link(name)
  local meta, text, failure = self:head(name)
  if not meta then
    return meta, --[[@as false?]]
      text,
      failure
  end
  ---@cast text string
  local definition, message, code = definitions.stored(name, text)
  if not definition then
    return nil, message, code
  end
  definition.text, definition.options.timeout, definition.options.sync = text, nil, nil
  return Link.new(self, meta, definition)
end

---@param name string
---@param seen? string
---@param definition hiscore.Definition
---@param state "open"|"copying" for a new board
---@return string[]?, string?, string?
function Catalogue:store_options(name, seen, definition, state)
  local arguments = layout.preamble(definition, "")
  arguments[7], arguments[9] = seen or "", state
  arguments[8] = ("%d"):format(definition.options.capacity or 0)
  arguments[10] = definition.if_unwritten and "unwritten" or ""
  return self.server:run("define", self:key_of(name), arguments, nil, definition.options.sync)
end

function Catalogue:define(name, seen, definition)
  local reply, message, code = self:change_list("add", name, definition.options.sync)
  if reply then
    reply, message, code = self:store_options(name, seen, definition, "open")
  end
  if reply and reply[1] ~= "" then
    self:change_list("add", name, false) -- in case a drop has just taken it off
  end
  return reply and reply[1] ~= "" and reply[1], message, code
end

function Catalogue:attach(_, meta, definition)
  return boards.new(Link.new(self, meta, definition))
end

function Catalogue.is_stale(_, board)
  local link = boards.links[board]
  return link.closed or link.lost_index or link.loss ~= nil
end

---A server that has gone back to an earlier copy repeats its counter, but on a new connection.
function Catalogue:stamp(board)
  local link = boards.links[board]
  local state, message, code = link:run("query", "state")
  if not state and code ~= "not_found" then
    return nil, message, code
  end
  return ("%d %s %s"):format(self.server.client.openings or 0, link.meta, link.definition.text)
end

---Whether calls that tasks make side by side reach the server in that order.
---@return boolean
function Catalogue:has_one_node()
  return self.server.client.is_cluster == false
end

function Catalogue:drop(name)
  local found, message, code = self:find(name)
  if not found and code ~= "corrupt" then -- a damaged board is still ours to drop
    return found, message, code
  end
  local removed, reason, kind = self.server:write { "UNLINK", self:key_of(name) }
  if removed and self:change_list("remove", name, false) and self:exists(name) ~= false then
    self:change_list("add", name, false) -- another process has made it again
  end
  return removed and removed == 1, reason, kind
end

function Catalogue:listed(start)
  return from_list(self, self.server:run("fetch", self.names_key, { "names", start or "" }))
end

function Catalogue:names(start)
  local listed, message, code = self:listed(start)
  local names = {}
  for _, name in ipairs(listed or {}) do
    local exists, reason, kind = self:exists(name)
    if exists == nil then
      return nil, reason, kind
    end
    names[#names + 1] = exists and name or nil
  end
  return listed and names, message, code
end

---A board that is still in use connects again.
function Catalogue:close()
  self.server:close()
end

return Catalogue
