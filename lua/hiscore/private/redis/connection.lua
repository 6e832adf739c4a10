-- One connection to one server, over LuaSocket and, for TLS, LuaSec.
local hiscore = require "hiscore"
local socket = require "socket"

local internal = hiscore._internal.redis

local SUBJECT_ALT_NAME = "2.5.29.17"
-- LuaSocket turns a wait into a C int of milliseconds.
local LONGEST_WAIT = 2000000
-- Where systems keep the authorities that they trust. LuaSec does not look by itself.
local SYSTEM_CA_FILES = {
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
}
local PASSING =
  { TRYAGAIN = true, CLUSTERDOWN = true, LOADING = true, MASTERDOWN = true, BUSY = true }
-- What goes before a word, and a command, of each short length, since spelling a number is slow.
local HEADS, STARTS = {}, {}
for length = 0, 255 do
  HEADS[length], STARTS[length] = "\r\n$" .. length .. "\r\n", "*" .. length
end

---@class hiscore.redis.Connection
---@field socket any
---@field private deadline number
---@field private process integer the id of the one that opened it
---@field private plain any the socket that gave its descriptor to LuaSec
---@field private finalizer? userdata of a TLS connection
---@field was_durable? boolean whether its server has taken the last write with `sync`
local Connection = {}
Connection.__index = Connection

---Whether a server sends this error to a new connection unasked, and then hangs up.
---@param problem string?
---@return boolean
function Connection.is_turned_away(problem)
  problem = problem or ""
  return (problem:find("^ERR max number of clients") or problem:find("^DENIED ")) ~= nil
end

---Whether a server says with this error that it ran nothing, and may do better soon.
---@param problem string?
---@return boolean
function Connection.is_passing(problem)
  return PASSING[tostring(problem):match("^%u+")] == true
end

---LuaSec reports a timeout as what it was waiting for.
---@param problem any
---@return string
local function describe(problem)
  return (problem == "wantread" or problem == "wantwrite") and "timeout" or tostring(problem)
end

---@param host string
---@return boolean
local function is_address(host)
  return (host:find("^[%d.]+$") or host:find(":", 1, true)) ~= nil
end

---@param tls hiscore.redis.Tls
---@return string? cafile
---@return string? capath
local function authorities(tls)
  if tls.cafile or tls.capath then
    return tls.cafile, tls.capath
  end
  local cafile, capath = os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")
  if cafile or capath then
    return cafile, capath
  end
  for _, path in ipairs(SYSTEM_CA_FILES) do
    local file = io.open(path)
    if file then
      file:close()
      return path
    end
  end
  return nil, "/etc/ssl/certs"
end

---@param name string from a certificate
---@param host string
---@return boolean
local function name_covers(name, host)
  name, host = name:lower(), host:lower()
  return name == host or (name:sub(1, 2) == "*." and name:sub(2) == host:match("^[^.]+(%..+)$"))
end

---LuaSec checks who signed a certificate, but not whom it names.
---@param certificate any
---@param host string
---@return string?
local function name_problem(certificate, host)
  local names = certificate and certificate:extensions()[SUBJECT_ALT_NAME] or {}
  for _, name in ipairs(names[is_address(host) and "iPAddress" or "dNSName"] or {}) do
    if name_covers(name, host) then
      return nil
    end
  end
  local entry = (is_address(host) and "IP:" or "DNS:") .. host
  local advice = next(names) and "its subjectAltName needs %s, or set 'server_name' to one there"
    or "it has no subjectAltName, and needs one with %s (a common name does not count)"
  return ("TLS: the certificate is not for %s: " .. advice):format(host, entry)
end

---@return any # the socket, with the time that is left
function Connection:timed()
  local left = self.deadline - socket.gettime()
  self.socket:settimeout(math.max(math.min(left, LONGEST_WAIT), 0), "t")
  return self.socket
end

---@param tls hiscore.redis.Tls
---@param host string
---@return string? problem
function Connection:start_tls(tls, host)
  local cafile, capath = authorities(tls)
  local secure, problem = require("ssl").wrap(self.socket, {
    mode = "client",
    protocol = "any",
    options = { "all", "no_sslv3", "no_tlsv1", "no_tlsv1_1" },
    verify = "peer",
    cafile = cafile,
    capath = capath,
    certificate = tls.certificate,
    key = tls.key,
  })
  if not secure then
    return "TLS: " .. tostring(problem)
  end
  self.plain, self.socket, host = self.socket, secure, tls.server_name or host
  -- Newer than LuaSec's object, so it is finalized first, as when a forked child ends.
  self.finalizer = internal.proxy {
    __gc = function()
      self:close()
    end,
  }
  if not is_address(host) then -- which the protocol does not allow here
    secure:sni(host)
  end
  local shaken, reason = self:timed():dohandshake()
  if not shaken then
    return "TLS: " .. describe(reason)
  end
  return name_problem(secure:getpeercertificate(), host)
end

---Returns the reply; or false and the server's error; or nil and what broke.
---@return any, string?
function Connection:read_reply()
  local line, problem = self:timed():receive("*l")
  if not line then
    return nil, describe(problem)
  end
  local kind, number = line:sub(1, 1), tonumber(line:sub(2))
  if kind == "+" then
    return line:sub(2)
  elseif kind == "-" then
    return false, line:sub(2)
  elseif not number or (kind ~= "$" and kind ~= ":" and kind ~= "*") then
    return nil, "the reply is not in Redis's protocol"
  elseif kind == ":" then
    return number
  elseif number < 0 then
    return ""
  elseif kind == "$" then
    local bytes, reason = self:timed():receive(number + 2)
    if not bytes then
      return nil, describe(reason)
    end
    return bytes:sub(1, -3)
  end
  local items = {}
  for index = 1, number do
    items[index], problem = self:read_reply()
    if items[index] == nil then
      return nil, problem
    end
  end
  return items
end

---@param command string[]
---@param before? string[] another, to go first
---@return string
function Connection.encode(command, before)
  local parts = { STARTS[#command] or ("*" .. #command) }
  for index = 1, #command do
    local word = command[index]
    parts[2 * index], parts[2 * index + 1] = HEADS[#word] or ("\r\n$" .. #word .. "\r\n"), word
  end
  parts[#parts + 1] = "\r\n"
  return before and Connection.encode(before) .. table.concat(parts) or table.concat(parts)
end

---As `read_reply`, for what `encode` made. `before` gets its own `reply` and `problem`.
---@param before? table
---@return any, string?
function Connection:read_answer(before)
  if before then
    before.reply, before.problem = self:read_reply()
    if before.reply == nil then
      return nil, before.problem
    end
  end
  return self:read_reply()
end

---Sends a command. Returns as `read_reply` does, and then whether the server may have run it.
---@param command string[]
---@param deadline number
---@param before? table
---@return any, string?, boolean?
function Connection:call(command, deadline, before)
  self.deadline = deadline
  local sent, problem = self:timed():send(Connection.encode(command, before))
  if not sent then
    return nil, describe(problem), false
  end
  local reply, reason = self:read_answer(before)
  return reply, reason, true
end

---Whether the server has hung up since the last command.
---@return boolean
function Connection:is_stale()
  self.socket:settimeout(0, "t")
  local _, problem = self.socket:receive(1)
  return describe(problem) ~= "timeout"
end

---Whether it is the parent's, in a process that has been forked since.
---@return boolean
function Connection:is_inherited()
  return self.process ~= internal.process_id()
end

function Connection:close()
  if self.finalizer and self:is_inherited() then
    -- LuaSec would end the parent's session, unless it finds the descriptor closed.
    self.plain:setfd(self.socket:getfd())
    self.plain:close()
  end
  self.finalizer = nil
  if self.socket then
    self.socket:close()
  end
end

---@param settings hiscore.redis.Options|{ is_login_optional: boolean? }
---@return string? problem
function Connection:log_in(settings)
  if settings.password then
    local command = { "AUTH", settings.password }
    if settings.username then
      table.insert(command, 2, settings.username)
    end
    local reply, problem = self:call(command, self.deadline)
    local is_excused = Connection.is_turned_away(problem) or Connection.is_passing(problem)
    local is_refused = reply == false and not is_excused
    if is_refused and settings.is_login_optional then
      return nil -- Sentinels often need no login. One that does will say so.
    elseif is_refused then -- The server's own words may repeat the password.
      return "the server refused the user name or password"
    elseif not reply then
      return problem
    end
  end
  if settings.db and settings.db ~= 0 then
    return (select(2, self:call({ "SELECT", ("%d"):format(settings.db) }, self.deadline)))
  end
end

---@param class? table
---@return any # a connection that has yet to be opened
function Connection.new(class)
  return setmetatable({ process = internal.process_id() }, class or Connection)
end

---@param host string
---@param port integer
---@return any, string?
function Connection:connect(host, port)
  local problem
  self.socket, problem = socket.tcp()
  if not self.socket then
    return nil, problem
  end
  return self:timed():connect(host, port)
end

---@param host string
---@param port integer
---@param settings hiscore.redis.Options
---@param deadline number
---@param connection? hiscore.redis.Connection a new one
---@return hiscore.redis.Connection?, string?
function Connection.open(host, port, settings, deadline, connection)
  local self = connection or Connection.new()
  self.deadline = deadline
  local _, problem = self:connect(host, port)
  if not problem then
    self.socket:setoption("tcp-nodelay", true)
    local tls = settings.tls == true and {} or settings.tls
    problem = tls and self:start_tls(tls --[[@as table]], host) or self:log_in(settings)
  end
  if problem then
    self:close()
    return nil, problem
  end
  return self
end

return Connection
