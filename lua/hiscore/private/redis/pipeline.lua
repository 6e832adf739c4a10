-- The connection that tasks share to one node. Their commands gather until the turn's end, leave in
-- one write, and are answered in order. Nothing here blocks, but for looking up a name.
local Connection = require "hiscore.private.redis.connection"
local socket = require "socket"
local tasks = require "hiscore.private.tasks"

-- A turn can only wait for a socket to be readable. For anything else, it looks this often.
local GLANCE = 0.001
local WOULD_BLOCK = { timeout = true, wantread = true, wantwrite = true }
local yield = coroutine.yield

---A Connection for a coroutine that yields where a socket would block: true if it waits to read.
---@class hiscore.redis.Yielding: hiscore.redis.Connection
local Yielding = setmetatable({}, Connection)
Yielding.__index = Yielding

---It stands in for its own socket, and leaves the deadlines to `Pipeline:poll`.
function Yielding:timed()
  return self
end

---LuaSocket tries only a name's first address when it may not wait.
function Yielding:connect(host, port)
  local addresses, problem = socket.dns.getaddrinfo(host)
  for _, address in ipairs(addresses or {}) do
    self:close()
    self.socket, problem = socket.tcp()
    if not self.socket then
      break
    end
    self.socket:settimeout(0, "t")
    problem = select(2, self.socket:connect(address.addr, port))
    while problem == "timeout" and not self.socket:getpeername() do
      problem = self.socket:getoption("error") or yield(false) or problem
    end
    if not problem or problem == "timeout" then
      return true
    end
  end
  return nil, problem
end

function Yielding:dohandshake()
  self.socket:settimeout(0, "t")
  local shaken, problem = self.socket:dohandshake()
  if WOULD_BLOCK[problem] then
    yield(problem == "wantread")
    return self:dohandshake()
  end
  return shaken, problem
end

function Yielding:send(bytes, from)
  local sent, problem, last = self.socket:send(bytes, from)
  if WOULD_BLOCK[problem] then
    yield(false)
    return self:send(bytes, last + 1)
  end
  return sent, problem
end

function Yielding:receive(pattern, start)
  local bytes, problem, part = self.socket:receive(pattern, start)
  if WOULD_BLOCK[problem] then
    yield(problem ~= "wantwrite")
    return self:receive(pattern, part)
  end
  return bytes, problem
end

---Has the calls of a Connection. Once one call fails or is overdue, all that wait fail with it.
---@class hiscore.redis.Pipeline
---@field private connection hiscore.redis.Yielding
---@field private calls table[] those that wait, in order
---@field private sent integer how many of them have left, or begun to
---@field private loaded table<string, true> the scripts that the node has been sent
---@field private reader thread which first opens the connection
---@field private writer? thread once it is open
---@field private poller hiscore.Poller
---@field is_closed? boolean
---@field was_durable? boolean
local Pipeline = {}
Pipeline.__index = Pipeline

---Returns only once something has broken.
function Pipeline:write()
  while true do
    while self.sent == #self.calls do
      yield(true)
    end
    local texts = {}
    for index = self.sent + 1, #self.calls do
      texts[#texts + 1] = self.calls[index].text
    end
    self.sent = #self.calls
    local sent, problem = self.connection:send(table.concat(texts))
    if not sent then
      return nil, problem
    end
  end
end

---Returns only what broke, or false and why the node would not have the connection.
---@param open fun(connection: hiscore.redis.Connection): boolean?, string?
function Pipeline:read(open)
  local reply, problem = open(self.connection)
  if not reply then
    return reply, problem
  end
  self.writer = coroutine.create(self.write)
  while true do
    while self.sent == 0 do
      yield(true)
    end
    reply, problem = self.connection:read_answer(self.calls[1].before)
    if reply == nil then
      return nil, problem
    end
    self.sent = self.sent - 1
    tasks.wake(table.remove(self.calls, 1).task, reply, problem, true)
  end
end

---@param reply false?
---@param problem any
function Pipeline:fail(reply, problem)
  for index, call in ipairs(self.calls) do
    tasks.wake(call.task, reply, tostring(problem), index <= self.sent)
  end
  self.calls, self.sent = {}, 0
  self:close()
end

---@return number? seconds, integer? descriptor
function Pipeline:poll()
  if self:is_inherited() then
    return self:fail(nil, "the process has forked")
  end
  local patience = math.huge
  for step = 1, 2 do -- in this order, since a connection that has just opened can be written to
    local routine = step == 1 and self.reader or self.writer
    if routine then
      local has_run, is_reading, problem = coroutine.resume(routine, self)
      if not has_run then
        return self:fail(nil, is_reading)
      elseif problem then
        return self:fail(is_reading, problem)
      end
      patience = is_reading and patience or GLANCE
    end
  end
  local now = socket.gettime()
  for _, call in ipairs(self.calls) do
    patience = math.min(patience, call.deadline - now)
  end
  if patience <= 0 then
    return self:fail(nil, "timeout")
  elseif self.calls[1] then
    return patience, math.floor(self.connection.socket:getfd())
  end
  return self.is_closed and self:close() or nil
end

---@param open fun(connection: hiscore.redis.Connection): boolean?, string?
---@return hiscore.redis.Pipeline
function Pipeline.new(open)
  local self = { connection = Connection.new(Yielding), calls = {}, sent = 0, loaded = {} }
  self.reader = coroutine.create(function()
    return Pipeline.read(self, open)
  end)
  function self.poller()
    return Pipeline.poll(self)
  end
  return setmetatable(self, Pipeline)
end

---A script goes in full the first time, since a command that had to be sent again would run late.
---@param command table EVALSHA has its `script`, and may lack the digest
---@param deadline number
---@param before? table
---@return any, string?, boolean?
function Pipeline:call(command, deadline, before)
  if self.is_closed then
    return nil, "closed", false
  elseif command.script and not (self.loaded[command.script] and command[2] ~= "") then
    command[1], command[2], self.loaded[command.script] = "EVAL", command.script, true
  end
  local text = Connection.encode(command, before)
  self.calls[#self.calls + 1] =
    { task = tasks.current(), text = text, deadline = deadline, before = before }
  tasks.poll(self.poller)
  return tasks.wait()
end

---@return boolean
function Pipeline:is_stale()
  return not self.calls[1] and self.connection:is_stale()
end

---@return boolean
function Pipeline:is_inherited()
  return self.connection:is_inherited()
end

---The calls that wait are still answered.
function Pipeline:close()
  self.is_closed = true
  if not self.calls[1] then
    self.connection:close()
  end
end

---@param seconds number
function Pipeline.sleep(seconds)
  local task, due = tasks.current(), socket.gettime() + seconds
  if not task then
    return socket.sleep(seconds)
  end
  tasks.poll(function()
    local left = math.min(due - socket.gettime(), seconds)
    return left > 0 and left or tasks.wake(task)
  end)
  tasks.wait()
end

return Pipeline
