-- Commands and scripts over either client, with every failure turned into a message and a code.
local protect = require "hiscore.private.protect"
local scripts = require "hiscore.private.redis.scripts"
local tasks = require "hiscore.private.tasks"
local words = require "hiscore.private.redis.scripts.words"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

-- The first word of a server's error, and its code.
local CODES = {
  ERR = "io",
  OOM = "io",
  READONLY = "io",
  MISCONF = "io",
  NOREPLICAS = "io",
  NOSCRIPT = "io",
  NOTDURABLE = "io", -- from scripts/durability.lua
  WRONGTYPE = "schema",
  NOAUTH = "network",
  WRONGPASS = "network",
  NOPERM = "network",
  MOVED = "network",
  ASK = "network",
  BUSY = "busy",
  LOADING = "busy",
  TRYAGAIN = "busy",
  CLUSTERDOWN = "busy",
  MASTERDOWN = "busy",
}
-- The commands whose reply is 0 or 1 here, which some hosts' clients turn into a boolean.
local COUNTING = { EXISTS = true, UNLINK = true }
-- The scripts that do not start with scripts/durability.lua.
local ONLY_READS = { fetch = true, query = true, read = true }

---@class hiscore.redis.Server
---@field client { call: function, close: function, openings?: integer, is_cluster?: boolean }
---@field private sync boolean the store's, for calls that have none of their own
---@field private checked table<string, boolean> keys whose node passed in that second
---@field private checked_at? integer
local Server = {}
Server.__index = Server

-- The scripts' SHA-1 digests, which are the same on every server: a new store need not ask again.
---@type table<string, string>
local digests = {}

---The word must start the message, or follow a prefix such as "file:line: ". Further in, it could
---be a client's own, about a write that did run.
---@param problem any
---@return string?
local function error_word(problem)
  -- Before Redis 7, the error of a script's command comes wrapped in another.
  problem = tostring(problem):gsub("ERR Error running script.*: %-?(%u+ )", "%1")
  for word in (": " .. problem):gmatch(": %-?(%u+)%f[ ]") do
    if CODES[word] then
      return word
    end
  end
end

---Whether an error proves that nothing was written. Most with ERR do not: a proxy sends one when it
---gives up waiting, and so does a script that stops midway. An access list, too, can stop a script
---at any command, whereas a full or read-only server stops it at its first write.
---@param problem string
---@return boolean
local function is_refusal(problem)
  local word = error_word(problem)
  if word == "ERR" then
    return (problem:find("ERR unknown command") or problem:find("ERR max number of clients")) ~= nil
  end
  return word ~= nil and not (word == "NOPERM" and problem:find("user_script"))
end

---Makes a host's `call` behave as the default client's does.
---@param call function
---@return { call: function, close: function }
function Server.client_over(call)
  local client = { close = function() end }
  function client.call(_, _, command)
    local returned, reply, problem, sent = protect(call, unpack(command))
    if returned and type(reply) == "boolean" and not problem and COUNTING[command[1]] then
      return reply and 1 or 0
    elseif returned and reply then
      return reply
    end
    problem = tostring(returned and (problem or "no reply") or reply)
    if error_word(problem) then
      return false, problem, sent ~= false
    end
    return nil, problem, sent ~= false
  end
  return client
end

---@param client { call: function, close: function }
---@param sync boolean
---@return hiscore.redis.Server
function Server.new(client, sync)
  return setmetatable({ client = client, sync = sync, checked = {} }, Server)
end

---@param key string
---@param command string[]
---@param writes boolean whether a failure must say if it may have run; it is then sent only once
---@param timeout? number
---@return any reply
---@return string? message
---@return string? code
---@return string? word the first of the server's error, which is its own code
function Server:command(key, command, writes, timeout)
  local reply, problem, sent = self.client:call(key, command, writes, timeout)
  if reply then
    return reply
  end
  self.checked_at = nil -- the next write may reach another server
  if writes and sent and not (reply == false and is_refusal(problem)) then
    return nil, "Redis: " .. problem .. "; the write may or may not be stored", "uncertain"
  elseif reply == false then
    local word = error_word(problem)
    return nil, "Redis: " .. problem, CODES[word] or "io", word
  end
  return nil, "Redis: " .. problem, "network"
end

---@param server hiscore.redis.Server
---@param name string
---@param key string
---@param timeout? number
---@return string? message, string? code
local function learn_digest(server, name, key, timeout)
  -- With a key, unlike SCRIPT LOAD, so that any cluster client knows where to send it.
  local command = { "EVAL", "return redis.sha1hex(ARGV[1])", "1", key, scripts[name] }
  local digest, message, code = server:command(key, command, false, timeout)
  if not digest then
    return message, code
  elseif type(digest) ~= "string" or not digest:find("^" .. ("%x"):rep(40) .. "$") then
    return "Redis: the client did not return the server's reply", "network"
  end
  digests[name] = digest
end

---With `sync`, a write has its script check the server's settings. That would slow a submit by
---half, so it is done once a second for each key, and after any failure.
---@param name string of a script
---@param key string
---@param arguments string[]
---@param timeout? number
---@param sync? boolean
---@return any reply
---@return string? message
---@return string? code
function Server:run(name, key, arguments, timeout, sync)
  if not digests[name] and tasks.current() then -- which must keep its place, and needs no digest
    tasks.start(function() end, learn_digest, self, name, key, timeout)
  elseif not digests[name] then
    local message, code = learn_digest(self, name, key, timeout)
    if message then
      return nil, message, code
    end
  end
  local command =
    { script = scripts[name], "EVALSHA", digests[name] or "", "1", key, unpack(arguments) }
  local is_guarded = not ONLY_READS[name]
  local writes = is_guarded and name ~= "check"
  local must_last = is_guarded and (sync or sync == nil and self.sync)
  if must_last and self.checked_at ~= os.time() then
    self.checked, self.checked_at = {}, os.time()
  end
  if is_guarded then
    command[#command + 1] = must_last and not self.checked[key] and "check" or ""
    command.must_last = must_last
  end
  local checked = self.checked -- a pass says nothing of what has failed meanwhile
  local reply, message, code, word = self:command(key, command, writes, timeout)
  if word == "NOSCRIPT" then
    command[1], command[2] = "EVAL", scripts[name]
    command[#command] = must_last and "check" or command[#command]
    reply, message, code = self:command(key, command, writes, timeout)
  end
  if reply and command.must_last and command[#command] == "check" then
    checked[key] = true
  end
  return reply, message, code
end

---Adds members to a sorted set, or removes them. That is safe to repeat, so it is never uncertain.
---@param command "ZADD"|"ZREM"
---@param key string
---@param members string[]
---@param timeout? number
---@param sync? boolean
---@return true?, string?, string?
function Server:change_set(command, key, members, timeout, sync)
  if not members[1] then
    return true
  end
  local done, message, code =
    self:run("change_set", key, { command, words.join(members) }, timeout, sync)
  return done and true, message, code == "uncertain" and "network" or code
end

---Sends a write that is no script, once the key's node has passed the check of `sync`.
---@param command string[] whose second word is the key
---@return any, string?, string?
function Server:write(command)
  local key = command[2]
  if self.sync then
    local has_passed, message, code = self:run("check", key, {})
    if not has_passed then
      return nil, message, code
    end
  end
  return self:command(key, command, true)
end

function Server:close()
  self.client:close()
end

return Server
