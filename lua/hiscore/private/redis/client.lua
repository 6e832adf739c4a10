-- The default client: finds the node that has a key, and tries again where that is safe.
local Connection = require "hiscore.private.redis.connection"
local socket = require "socket"
local tables = require "hiscore.private.tables"

local PAUSE = 0.02
-- No retry starts in this last share of the timeout, or its last second if that is less. With no
-- time for its reply, it would turn a plain refusal into a write that may have run.
local QUIET_SHARE, LONGEST_QUIET = 0.25, 1
local MOST_ROUTES = 10000

---@class hiscore.redis.Client
---@field private settings hiscore.redis.Options
---@field private nodes string[] addresses, the first of which gets keys with no known route
---@field private connections table<string, hiscore.redis.Connection>
---@field private routes table<string, string> from a key to an address, as MOVED taught us
---@field private route_count integer
---@field private is_cluster? boolean nil until a server has said
local Client = {}
Client.__index = Client

---@param settings hiscore.redis.Options with `host`, `port` and `timeout` set
---@return hiscore.redis.Client
function Client.new(settings)
  local nodes = { ("%s:%d"):format(settings.host, settings.port) }
  local self =
    { settings = settings, nodes = nodes, connections = {}, routes = {}, route_count = 0 }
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
---@param deadline number
function Client:learn_nodes(address, deadline)
  local slots, problem = self.connections[address]:call({ "CLUSTER", "SLOTS" }, deadline)
  if slots == nil or Connection.is_turned_away(problem) then
    self:disconnect(address)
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
function Client:disconnect(address)
  if self.connections[address] then
    self.connections[address]:close()
    self.connections[address] = nil
  end
end

---One attempt on one node. Returns as `Connection:call` does.
---@param address string
---@param command table with `must_last`, its last word is for scripts/durability.lua
---@param writes boolean
---@param asking boolean
---@param deadline number
---@return any, string?, boolean?
function Client:attempt(address, command, writes, asking, deadline)
  -- A write into a dead connection could not be told from one whose reply was lost.
  local known = self.connections[address]
  if known and (known:is_inherited() or writes and known:is_stale()) then
    self:disconnect(address)
  end
  if not self.connections[address] then
    local host, port = address:match("^(.*):(%d+)$")
    local opened, problem =
      Connection.open(host, tonumber(port) --[[@as integer]], self.settings, deadline)
    self.connections[address] = opened
    problem = problem or self.is_cluster ~= false and self:learn_nodes(address, deadline) or nil
    if Connection.is_passing(problem) then
      return false, problem, false
    elseif problem then
      return nil, problem, false
    end
  end
  local connection = self.connections[address]
  ---@type any, string?, boolean?
  local reply, problem, sent = true, nil, false
  if asking then
    reply, problem = connection:call({ "ASKING" }, deadline)
  end
  if command.must_last and not connection.was_durable then -- it may be a new server
    command[#command] = "check"
  end
  if reply then
    -- Held back meanwhile: after an interrupt, this reply would be read as the next one's.
    self.connections[address] = nil
    reply, problem, sent = connection:call(command, deadline)
    self.connections[address] = connection
    if command.must_last then
      connection.was_durable = reply and true
    end
  end
  -- After a failover, the name of a server that is now read-only may lead to another.
  if reply == nil or (reply == false and tostring(problem):find("READONLY", 1, true)) then
    self:disconnect(address)
  end
  return reply, problem, sent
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
    local address = asked or self.routes[key] or self.nodes[1]
    local was_open = self.connections[address] ~= nil
    local reply, problem, sent = self:attempt(address, command, writes, asked ~= nil, deadline)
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
    elseif reply == false and not Connection.is_passing(problem) then
      return false, problem, sent
    elseif reply == nil then
      failures, problem = failures + 1, address .. ": " .. tostring(problem)
      self:set_route(key, nil)
      table.insert(self.nodes, table.remove(self.nodes, 1))
      -- A lone server gets one fresh connection. A cluster may be about to promote a replica.
      if (writes and sent) or not (self.is_cluster or ((sent or was_open) and failures == 1)) then
        return nil, problem, sent
      end
    end
    if socket.gettime() + PAUSE >= last_start then
      return reply, problem, false
    elseif not is_redirect or redirects > 2 then
      socket.sleep(PAUSE)
    end
  end
end

function Client:close()
  for address in pairs(self.connections) do
    self:disconnect(address)
  end
end

return Client
