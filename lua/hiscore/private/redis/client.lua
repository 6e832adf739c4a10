-- The default client: finds the node that has a key, and tries again where that is safe.
local Connection = require "hiscore.private.redis.connection"
local Pipeline = require "hiscore.private.redis.pipeline"
local Sentinels = require "hiscore.private.redis.sentinels"
local socket = require "socket"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"

local PAUSE = 0.02
-- No retry starts in this last share of the timeout, or its last second if that is less. With no
-- time for its reply, it would turn a plain refusal into a write that may have run.
local QUIET_SHARE, LONGEST_QUIET = 0.25, 1
local MOST_ROUTES = 10000

---@class hiscore.redis.Client
---@field private settings hiscore.redis.Options
---@field private nodes string[] addresses, the first of which gets keys with no known route
---@field private connections table<string, hiscore.redis.Connection>
---@field private pipelines table<string, hiscore.redis.Pipeline> the same, for tasks
---@field openings integer how many connections it has made
---@field private sentinels? hiscore.redis.Sentinels
---@field private routes table<string, string> from a key to an address, as MOVED taught us
---@field private route_count integer
---@field is_cluster? boolean nil until a server has said
local Client = {}
Client.__index = Client

---@param settings hiscore.redis.Options with `host`, `port` and `timeout` set
---@return hiscore.redis.Client
function Client.new(settings)
  local nodes = { ("%s:%d"):format(settings.host, settings.port) }
  local self = { settings = settings, nodes = nodes, connections = {}, pipelines = {}, routes = {} }
  self.route_count, self.openings = 0, 0
  if settings.sentinel then
    local own = tables.merged(settings, { sentinel = false, db = 0, is_login_optional = true })
    local client = Client.new(own)
    self.sentinels = Sentinels.new(client, settings.sentinel --[[@as table]], own.timeout)
    self.is_cluster, client.is_cluster = false, false
  end
  return setmetatable(self, Client)
end

---A server leaves the host out, or gives "?", if it is the one that we used.
---@param given string
---@param via string
---@return string address
function Client:note_node(given, via)
  local host, port = given:match("^(.*):(%d+)$")
  local address = ((host == "" or host == "?") and via:match("^(.*):") or host) .. ":" .. port
  if not tables.index_of(self.nodes, address) then
    table.insert(self.nodes, address)
  end
  return address
end

---Learns a cluster's other nodes, so that losing this one does not cut us off.
---@param address string
---@param connection hiscore.redis.Connection
---@param deadline number
function Client:learn_nodes(address, connection, deadline)
  local slots, problem = connection:call({ "CLUSTER", "SLOTS" }, deadline)
  if slots == nil or Connection.is_turned_away(problem) then
    connection:close()
    return problem
  end
  if type(slots) ~= "table" then
    -- A server that is only busy has not said what it is.
    if not Connection.is_passing(problem) then
      self.is_cluster = self.is_cluster or false
    end
    return nil
  end
  self.is_cluster = true
  for _, range in ipairs(slots) do
    for index = 3, #range do
      self:note_node(("%s:%d"):format(range[index][1], range[index][2]), address)
    end
  end
end

---@param address string
---@param deadline number
---@param blank? hiscore.redis.Connection
---@return any connection or else false for a server that may do better soon, or nil
---@return string? problem
function Client:open(address, deadline, blank)
  local host, port = address:match("^(.*):(%d+)$")
  local opened, problem =
    Connection.open(host, tonumber(port) --[[@as integer]], self.settings, deadline, blank)
  if opened and self.is_cluster ~= false then
    problem = self:learn_nodes(address, opened, deadline)
  end
  if Connection.is_passing(problem) then
    return false, problem
  end
  self.openings = self.openings + 1
  return not problem and opened or nil, problem
end

---One attempt on one node. Returns as `Connection:call` does.
---@param address string
---@param command table with `must_last`, its last word is for scripts/durability.lua
---@param writes boolean
---@param deadline number
---@param before? table a command to go first
---@return any, string?, boolean?
function Client:attempt(address, command, writes, deadline, before)
  local is_shared = tasks.current() ~= nil
  local pool = is_shared and self.pipelines or self.connections
  local connection = pool[address] ---@type any
  -- A write into a dead connection could not be told from one whose reply was lost.
  local is_unfit = connection
    and (connection.is_closed or connection:is_inherited() or writes and connection:is_stale())
  if is_unfit then
    connection:close()
    connection, pool[address] = nil, nil
  end
  if not connection and is_shared then
    connection = Pipeline.new(function(blank)
      return self:open(address, deadline, blank)
    end)
  elseif not connection then
    local problem
    connection, problem = self:open(address, deadline)
    if not connection then
      return connection, problem, false
    end
  end
  if command.must_last and not connection.was_durable then -- it may be a new server
    command[#command] = "check"
  end
  -- A blocking connection leaves the pool during its call. If that is interrupted, its reply would
  -- otherwise be taken for the next call's.
  pool[address] = is_shared and connection or nil
  local reply, problem, sent = connection:call(command, deadline, before)
  if command.must_last then
    connection.was_durable = reply and true
  end
  if reply and writes and self.sentinels then
    problem = self.sentinels:confirm(connection, address, deadline)
    reply = not problem and reply or nil
  end
  -- After a failover, the name of a server that is now read-only may lead to another.
  if reply == nil or (reply == false and tostring(problem):find("READONLY", 1, true)) then
    connection:close()
  elseif not is_shared then
    pool[address] = connection
  end
  return reply, reply == false and before and before.problem or problem, sent
end

---@param key string
---@param address? string
function Client:set_route(key, address)
  if self.route_count >= MOST_ROUTES then
    self.routes, self.route_count = {}, 0
  end
  self.routes[key], self.route_count = address, self.route_count + 1
end

---Returns the reply; or false and the server's error, or nil and what broke, and then whether the
---server may have run the command. A write that may have run is never sent again.
---@param key string
---@param command string[]
---@param writes boolean
---@param timeout? number
---@return any, string?, boolean?
function Client:call(key, command, writes, timeout)
  local allowed = timeout or self.settings.timeout --[[@as number]]
  local deadline = socket.gettime() + allowed
  local last_start = deadline - math.min(allowed * QUIET_SHARE, LONGEST_QUIET)
  local asked, failures, redirects = nil, 0, 0
  while true do
    local view, problem, reply, sent
    if self.sentinels then
      view, problem = self.sentinels:locate(failures > 0)
      if not view then
        return nil, problem, false
      end
    end
    local address = view and view.master or asked or self.routes[key] or self.nodes[1]
    local known = (tasks.current() and self.pipelines or self.connections)[address] --[[@as any]]
    local was_open = known and not known.is_closed
    if writes and view and view.is_moving then
      reply, problem = false, "TRYAGAIN the master is failing over"
    else
      reply, problem, sent =
        self:attempt(address, command, writes, deadline, asked and { "ASKING" })
    end
    if reply then
      return reply
    end
    local word, target = tostring(problem):match("^(%u+) %d+ (%S*:%d+)$")
    local is_redirect = reply == false and (word == "MOVED" or word == "ASK")
    asked = nil
    if is_redirect then
      redirects, target = redirects + 1, self:note_node(target, address)
      if word == "ASK" then
        asked = target
      else
        self:set_route(key, target)
      end
    elseif view and reply == false and tostring(problem):find("READONLY", 1, true) then
      failures = failures + 1
    elseif reply == false and not Connection.is_passing(problem) then
      return false, problem, sent
    elseif reply == nil then
      failures, problem = failures + 1, address .. ": " .. tostring(problem)
      self:set_route(key, nil)
      if self.nodes[1] == address then
        table.insert(self.nodes, table.remove(self.nodes, 1))
      end
      -- A lone server gets one fresh connection. Others may be about to promote a replica.
      local may_recover = self.is_cluster or view or ((sent or was_open) and failures == 1)
      if (writes and sent) or not may_recover then
        return nil, problem, sent
      end
    end
    if socket.gettime() + PAUSE >= last_start then
      return reply, problem, false
    elseif not is_redirect or redirects > 2 then
      Pipeline.sleep(PAUSE)
    end
  end
end

function Client:close()
  if self.sentinels then
    self.sentinels:close()
  end
  for _, pool in ipairs { self.connections, self.pipelines } do
    for address, connection in pairs(pool) do
      pool[address] = nil
      connection:close()
    end
  end
end

return Client
