-- Boards on Redis or Valkey, single or cluster, shared by any number of machines.
local Catalogue = require "hiscore.private.redis.catalogue"
local Server = require "hiscore.private.redis.server"
local stores = require "hiscore.private.database"
local checked = require "hiscore.private.options"
local tables = require "hiscore.private.tables"

local redis = {}

---@class hiscore.redis.Tls
---@field cafile? string
---@field capath? string
---@field certificate? string for a server that wants one from its clients
---@field key? string
---@field server_name? string that the certificate must name; by default each node's host

---@class hiscore.redis.Sentinel
---@field name string by which the Sentinels know the master
---@field addresses string[] of some Sentinels, each "HOST:PORT"

---@class hiscore.redis.Options
---@field call? fun(command: string, ...: string): any, string? the host's own client
---@field host? string
---@field port? integer
---@field username? string
---@field password? string
---@field db? integer
---@field tls? boolean|hiscore.redis.Tls
---@field sentinel? string|hiscore.redis.Sentinel a name, if `host` and `port` are a Sentinel's
---@field prefix? string
---@field timeout? number
---@field sync? boolean false lets a server that could lose writes take them

local DEFAULTS =
  tables.merged(stores.DEFAULTS, { host = "127.0.0.1", port = 6379, prefix = "hiscore:" })
local TYPES = {
  call = "function",
  host = "string",
  port = "number",
  username = "string",
  password = "string",
  db = "number",
  tls = "boolean or table",
  sentinel = "string or table",
  prefix = "string",
  timeout = "number",
  sync = "boolean",
}
local TLS_TYPES = {
  cafile = "string",
  capath = "string",
  certificate = "string",
  key = "string",
  server_name = "string",
}
local RANGES = { port = { 1, 65535 }, db = { 0, 2 ^ 31 - 1 } }
local WITH_CALL = { call = true, prefix = true, timeout = true, sync = true }

---@param options table
---@return string?
local function sentinel_problem(options)
  local sentinel = options.sentinel
  local problem = checked.problem(sentinel, { name = "string", addresses = "table" })
  if problem or not (sentinel.name and sentinel.addresses and sentinel.addresses[1]) then
    return "in 'sentinel': " .. (problem or "it needs a 'name' and a list of 'addresses'")
  end
  for _, address in ipairs(sentinel.addresses) do
    local port = type(address) == "string" and tonumber(address:match("^[^%s%c/@]+:(%d+)$") or "")
    if not port or port < 1 or port > 65535 then
      return "in 'sentinel': each of the 'addresses' must be \"HOST:PORT\""
    end
  end
  return (options.host or options.port) and "options 'host' and 'port' cannot go with 'addresses'"
end

---@param options table
---@return string?
local function value_problem(options)
  for name, value in pairs(options) do
    local range = RANGES[name]
    if options.call and not WITH_CALL[name] then
      return ("option '%s' cannot go with 'call', whose client has its own"):format(name)
    elseif range and (value < range[1] or value > range[2] or value % 1 ~= 0) then
      return ("option '%s' must be a whole number from %d to %d, got %s"):format(
        name,
        range[1],
        range[2],
        value
      )
    elseif name == "timeout" and (value <= 0 or value ~= value) then
      return "option 'timeout' must be a number of seconds above 0, got " .. value
    elseif name == "host" and not value:find("^[^%s%c/@]+$") then -- a URL may hold a password
      return "option 'host' must be a name or an address, not a URL"
    end
  end
  if options.username and not options.password then
    return "option 'username' needs a 'password'"
  end
  local tls = type(options.tls) == "table" and options.tls or {}
  local problem = checked.problem(tls, TLS_TYPES)
  if not problem and (tls.certificate == nil) ~= (tls.key == nil) then
    problem = "options 'certificate' and 'key' go together"
  end
  return problem and "in 'tls': " .. problem
end

---@param options? hiscore.redis.Options
---@return hiscore.DatabaseStore? store
---@return string? message
---@return string? code
function redis.connect(options)
  if options == nil then
    options = {}
  end
  local problem = type(options) ~= "table" and "options must be a table, got " .. type(options)
    or checked.problem(options, TYPES)
    or value_problem(options)
    or type(options.sentinel) == "table" and sentinel_problem(options)
  if problem then
    error(problem, 2)
  end

  local settings = tables.merged(DEFAULTS, options)
  if type(settings.sentinel) == "string" then
    local address = ("%s:%d"):format(settings.host, options.port or 26379)
    settings.sentinel = { name = settings.sentinel, addresses = { address } }
  end
  local server
  if settings.call then
    server = Server.new(Server.client_over(settings.call), settings.sync)
  else
    if not pcall(require, "socket") then
      error("hiscore.redis needs LuaSocket, or the option 'call'", 2)
    elseif settings.tls and not pcall(require, "ssl") then
      error("option 'tls' needs LuaSec", 2)
    end
    server = Server.new(require("hiscore.private.redis.client").new(settings), settings.sync)
    local reply, message, code, word = server:command(settings.prefix, { "PING" }, false)
    -- A server that cannot save refuses PING as it does writes, but it still serves reads.
    if not reply and word ~= "MISCONF" then
      server:close()
      return nil, message, code
    end
  end
  local catalogue = Catalogue.new(server, settings.prefix)
  return (stores.new(catalogue, { timeout = settings.timeout, sync = settings.sync }))
end

return redis
