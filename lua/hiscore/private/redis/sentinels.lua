-- Finds the master that Sentinels name, and makes sure that a planned failover keeps a write.
--
-- The old master goes on taking writes after a replica is promoted, and later discards them. So a
-- write counts only once every replica has it. If some replica is missing, it counts only if the
-- Sentinels say afterwards that none has been promoted.
local socket = require "socket"
local tasks = require "hiscore.private.tasks"

-- In seconds: how long a view is used, and how long after a failure.
local FRESH, FRESH_IN_DOUBT = 1, 0.1
local LONGEST_ANSWER, LONGEST_LAG, SILENT_FOR = 1, 2, 60

---@class hiscore.redis.View what a Sentinel says
---@field master string
---@field epoch number which grows with each failover
---@field replicas number those that are down too
---@field is_moving boolean whether a failover has begun, and the new master is not yet known
---@field peers string[] the Sentinels that it knows

---@class hiscore.redis.Sentinels
---@field private client hiscore.redis.Client to the Sentinels
---@field private name string
---@field private given string[] addresses
---@field private silent table<string, number> when each last timed out
---@field private timeout number
---@field private view? hiscore.redis.View
---@field private viewed_at number
---@field private attached integer how many replicas the master had at the last write
---@field private needed integer how many of them a write waits for
---@field private stuck table<string, string> the offsets of those that it does not, until they move
local Sentinels = {}
Sentinels.__index = Sentinels

---@param client hiscore.redis.Client
---@param sentinel hiscore.redis.Sentinel
---@param timeout number
---@return hiscore.redis.Sentinels
function Sentinels.new(client, sentinel, timeout)
  local self = { client = client, name = sentinel.name, given = sentinel.addresses }
  self.silent, self.stuck, self.timeout = {}, {}, timeout
  self.viewed_at, self.attached, self.needed = 0, 0, 0
  return setmetatable(self, Sentinels)
end

---@param reply string[] names and values by turns
---@return table<string, string>
local function fields_of(reply)
  local fields = {}
  for index = 1, #reply, 2 do
    fields[reply[index]] = reply[index + 1]
  end
  return fields
end

---@param address string
---@return hiscore.redis.View|string # or the problem
function Sentinels:ask(address)
  local deadline = socket.gettime() + math.min(self.timeout / 4, LONGEST_ANSWER)
  -- Only this command names the new master while the other replicas are being moved to it.
  local named = { "SENTINEL", "GET-MASTER-ADDR-BY-NAME", self.name } ---@type table
  local reply, problem =
    self.client:attempt(address, { "SENTINEL", "MASTER", self.name }, true, deadline, named)
  self.silent[address] = socket.gettime() > deadline - 0.01 and deadline or nil -- waits are rounded
  if type(reply) ~= "table" or type(named.reply) ~= "table" then
    return ("the Sentinel %s: %s"):format(address, problem or "it names no master")
  end
  local fields, master = fields_of(reply), table.concat(named.reply, ":")
  local peers = { address }
  reply = self.client:attempt(address, { "SENTINEL", "SENTINELS", self.name }, true, deadline)
  for _, peer in ipairs(reply or {}) do
    peer = fields_of(peer)
    peers[#peers + 1] = peer.ip .. ":" .. peer.port
  end
  return {
    master = master,
    epoch = tonumber(fields["config-epoch"]),
    replicas = tonumber(fields["num-slaves"]),
    is_moving = fields.flags:find("failover_in_progress") ~= nil
      and master == fields.ip .. ":" .. fields.port,
    peers = peers,
  }
end

---Asks every Sentinel, since only the one that leads a failover knows of it at first.
---@param is_thorough? boolean whether to wait for those that were silent lately too
---@return hiscore.redis.View?, string?
function Sentinels:survey(is_thorough)
  local now, works, is_asked = socket.gettime(), {}, {}
  for _, addresses in ipairs { self.given, self.view and self.view.peers } do
    for _, address in ipairs(addresses) do
      local is_due = is_thorough or (self.silent[address] or 0) < now - SILENT_FOR
      if is_due and not is_asked[address] then
        is_asked[address] = true
        works[#works + 1] = function()
          return self:ask(address)
        end
      end
    end
  end
  local best, problem
  for _, view in ipairs(tasks.all(works)) do
    if type(view) == "string" then
      problem = problem or view
    elseif not best or view.epoch > best.epoch then
      best = view
    elseif view.epoch == best.epoch then
      best.is_moving = best.is_moving or view.is_moving
      best.replicas = math.max(best.replicas, view.replicas)
    end
  end
  if not (best or is_thorough) and next(self.silent) then
    return self:survey(true)
  end
  self.view, self.viewed_at = best or self.view, socket.gettime()
  return best, problem
end

---While no Sentinel answers, the master is the one that they last named.
---@param has_failed boolean whether that one has just failed the caller
---@return hiscore.redis.View?, string?
function Sentinels:locate(has_failed)
  local age, problem = math.abs(socket.gettime() - self.viewed_at), nil
  if not self.view or age > ((has_failed or self.view.is_moving) and FRESH_IN_DOUBT or FRESH) then
    problem = select(2, self:survey())
  end
  return self.view, problem
end

---@param connection hiscore.redis.Connection|hiscore.redis.Pipeline
---@param address string
---@param deadline number
---@return string? problem
function Sentinels:replicate(connection, address, deadline)
  local give_up = socket.gettime() + math.min(self.timeout / 2, LONGEST_LAG)
  local acks, role, problem, needed, written
  repeat
    local wait = { "WAIT", tostring(needed or self.needed), "100" } ---@type table
    role, problem = connection:call({ "ROLE" }, deadline, wait)
    if not (role and wait.reply and role[1] == "master") then
      return wait.problem or problem or "it is no longer the master"
    end
    acks, needed, written = wait.reply, 0, written or role[2]
    for _, replica in ipairs(role[3]) do
      needed = needed + (self.stuck[replica[1] .. replica[2]] == replica[3] and 0 or 1)
    end
  until acks >= needed or socket.gettime() > give_up
  local attached = #role[3]
  if acks < math.max(attached, self.attached, self.view.replicas, 1) then
    local view, reason = self:survey(attached < self.attached or acks < needed)
    if not view or view.is_moving or view.master ~= address then
      return view and "the master is failing over" or "a replica lacks the write, and " .. reason
    end
  end
  for _, replica in ipairs(acks < needed and role[3] or {}) do
    self.stuck[replica[1] .. replica[2]] = tonumber(replica[3]) < written and replica[3] or nil
  end
  self.attached, self.needed = attached, math.min(needed, acks)
end

---Waits until a failover would keep what the connection has written. Tasks whose replies came
---together share one wait, since WAIT holds up the commands behind it.
---@param connection any
---@param address string
---@param deadline number
---@return string? problem
function Sentinels:confirm(connection, address, deadline)
  local task, others = tasks.current(), connection.confirming or {}
  if connection.confirming then
    others[#others + 1] = task
    return tasks.wait()
  elseif task then
    connection.confirming = others
    tasks.wake(task)
    tasks.wait()
    connection.confirming = nil
  end
  local problem = self:replicate(connection, address, deadline)
  for _, other in ipairs(others) do
    tasks.wake(other, problem)
  end
  return problem
end

function Sentinels:close()
  self.client:close()
end

return Sentinels
