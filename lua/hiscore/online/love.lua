-- hiscore.online for LÖVE 11: requests run on threads, and the save is in the save directory.
--
-- love.filesystem cannot rename, so saves take turns between two files, and one is always whole.
-- Each holds "GENERATION LENGTH\nSAVE", and the generation counts up. There is no checksum, since
-- love.data.hash gives wrong results in Debian's LÖVE 11.4.
local online = require "hiscore.online"

local STEM, TURNS, REPLAYS = "hiscore-online-save.", "hiscore-turns/", "hiscore-replays/"

-- A thread for each request, so that none is left waiting for work when the game quits.
local WORKER = [[
local detached, channel, request, cpath = ...
local MOST_BYTES, PATIENCE = 2 ^ 22, request.timeout or 10
local is_secure = request.url:find("^https:")
package.cpath = cpath

-- LÖVE cannot restart while a thread holds love.filesystem, and a name lookup cannot be cut short.
-- So the thread lets go of it before it blocks, and must require nothing after that.
local is_loaded, http = pcall(require, is_secure and "https" or "socket.http")
love._modules.filesystem = nil
collectgarbage()
detached:push(true)

-- The module has no limit of time or size. Only libcurl shows that it has followed a redirect.
local function fetch_securely(url, options)
  local status, body, given = assert(http.request(url, options))
  assert(status ~= 0, "no connection, or its certificate is not trusted")
  local headers = {}
  for name, value in pairs(given) do
    headers[name:lower()] = value:match("^%s*(.*%S)")
  end
  assert(not headers.location, "it redirects to another address")
  assert(#body <= MOST_BYTES, "the reply is too long")
  return { status = status, body = body, headers = headers }
end

local function fetch()
  assert(is_loaded, http)
  if is_secure then
    -- Redirects cannot be turned off, so a request with no secret first sees who answers.
    local scout = fetch_securely(request.url:match("^.*/v1/"), {})
    request.data = request.body
    request.headers.Expect = request.body and "" -- libcurl then has no body left to pass on
    return scout.body:find('"now":%d') and fetch_securely(request.url, request)
      or { status = scout.status, body = "" }
  end
  local parts, size, deadline = {}, 0, os.time() + 2 * PATIENCE
  http.TIMEOUT = PATIENCE
  request.redirect = false -- the token is for this server alone
  request.source = request.body and package.loaded.ltn12.source.string(request.body)
  request.headers["Content-Length"] = request.body and #request.body
  function request.sink(part)
    parts[#parts + 1], size = part, size + #(part or "")
    if size > MOST_BYTES or os.time() > deadline then
      return nil, "the reply is too long"
    end
    return true
  end
  local _, status, headers = assert(http.request(request))
  return { status = status, body = table.concat(parts), headers = headers }
end

local fetched, answer = pcall(fetch)
channel:push(fetched and answer or { body = tostring(answer):gsub("^.-:%d+: ", "") })
]]

local waiting = {} ---@type table<table, hiscore.online.Done> by channel
local threads ---@type { code: table, detached: table, attached: integer, guard: userdata }?

---OpenSSL frees its state as the process exits, which crashes a thread that is using it. So this
---has glibc flush the files and leave, with the game's status, ahead of the libraries' handlers.
local function skip_exit_handlers()
  local ffi = require "ffi"
  ffi.cdef [[
    int on_exit(void *, void *), __cxa_atexit(void *, void *, void *), fflush(void *), _exit(int);
  ]]
  ffi.C.on_exit(ffi.C._exit, nil)
  ffi.C.__cxa_atexit(ffi.C.fflush, nil, nil)
end

---@param request hiscore.online.Request
---@param done hiscore.online.Done
local function start_request(request, done)
  if not threads then
    local code = love.filesystem.newFileData(WORKER, "hiscore.online.love worker")
    local detached = love.thread.newChannel()
    -- Lua finalizes the newest first, so this runs at a quit or restart while LÖVE is still whole.
    local guard = newproxy(true) ---@diagnostic disable-line: deprecated
    threads = { code = code, detached = detached, attached = 0, guard = guard }
    getmetatable(guard).__gc = function()
      while threads.attached > 0 and detached:demand(1) do
        threads.attached = threads.attached - 1
      end
      if package.loaded.https and next(waiting) then
        pcall(skip_exit_handlers) -- Other systems have no on_exit.
      end
    end
  end
  while threads.detached:pop() do
    threads.attached = threads.attached - 1
  end
  local channel, thread = love.thread.newChannel(), love.thread.newThread(threads.code)
  -- As its own argument it stays alive. LÖVE 11.4 crashes if it is collected before it runs.
  thread:start(threads.detached, channel, request, package.cpath, thread)
  thread:release() -- The collector cannot see its megabytes of stack, and would be in no hurry.
  waiting[channel], threads.attached = done, threads.attached + 1
end

local turn ---@type string? this copy's flag, while it has the turn

local function end_turn()
  if turn then
    love.filesystem.remove(turn)
    turn = nil
  end
end

---Keeps other copies of the game from saving. The turn belongs to a copy that raises a flag and
---then sees no other. Only the oldest flag stays up meanwhile, so the longest wait ends first.
local function take_turn()
  end_turn()
  local socket = require "socket"
  local began = socket.gettime()
  local mine = ("%.0f-%s"):format(began * 1e6, tostring(waiting):match("%x+$"))
  turn = TURNS .. mine
  love.filesystem.createDirectory(TURNS)
  -- If no flag can be written, the save will say why.
  while love.filesystem.write(turn, "") do
    local flags = love.filesystem.getDirectoryItems(TURNS)
    table.sort(flags)
    local other = flags[1] == mine and 2 or 1
    if not flags[other] then
      return
    elseif math.abs(socket.gettime() - began) > 1 then -- That copy crashed in its turn.
      if not love.filesystem.remove(TURNS .. flags[other]) then
        return
      end
    elseif other == 1 then
      love.filesystem.remove(turn)
    end
    socket.sleep(0.001)
  end
end

---@param stem string the files' name, up to the digit
---@return string? text nil if there is no save
---@return string? problem
---@return integer? generation
local function read_newest(stem)
  local newest, generation, found = nil, 0, 0
  for slot = 1, 2 do
    if love.filesystem.getInfo(stem .. slot, "file") then
      local content, problem = love.filesystem.read(stem .. slot)
      if not content then
        return nil, problem
      end
      found = slot
      local number, length, start = content:match("^(%d+) (%d+)\n()")
      -- A power cut can leave a file of the right length with zeros in it, which JSON never has.
      local is_whole = number and #content - start + 1 == tonumber(length)
      if is_whole and tonumber(number) > generation and not content:find("\0", 1, true) then
        newest, generation = content:sub(start), tonumber(number) --[[@as integer]]
      end
    end
  end
  -- A broken first file with no second is a first save that never finished.
  if not newest and found == 2 then
    return nil, "both files are damaged"
  end
  return newest, nil, generation
end

---Release 0.2.0 kept a pair of files for each URL. This joins them into one save of that version.
---@param url string whose files must be sound; another's damage is no reason to stop this client
---@param json table
---@return string? text, string? problem
local function read_first_version(url, json)
  local own = "hiscore-online-" .. url:gsub("/+$", ""):gsub("%W+", "_"):sub(1, 100) .. "."
  local servers = {}
  for _, name in ipairs(love.filesystem.getDirectoryItems("")) do
    local stem = name:match("^(hiscore%-online%-http.*%.)[12]$")
    if stem then
      local text, problem = read_newest(stem)
      local _, saved = pcall(json.decode, text)
      if type(saved) == "table" and saved.version == 1 and type(saved.servers) == "table" then
        for its_url, account in pairs(saved.servers) do
          servers[its_url] = account
        end
      elseif stem == own and (text or problem) then
        return text, problem
      end
    end
  end
  return next(servers) and json.encode { version = 1, servers = servers }
end

local replays = {} -- a file for each

function replays.list()
  return love.filesystem.getDirectoryItems(REPLAYS)
end

function replays.load(name)
  if love.filesystem.getInfo(REPLAYS .. name) then
    return love.filesystem.read(REPLAYS .. name)
  end
end

function replays.save(name, bytes)
  love.filesystem.createDirectory(REPLAYS)
  return love.filesystem[bytes and "write" or "remove"](REPLAYS .. name, bytes)
end

function replays.base64(bytes)
  return love.data.encode("string", "base64", bytes)
end

---Makes the `update` of a client, and of its profiles, hand over the replies that have come.
---@param client table
---@return hiscore.Online
local function with_replies(client)
  if not rawget(client, "update") then
    local update, profile = client.update, client.profile
    function client.update(self)
      for channel, done in pairs(waiting) do
        local answer = channel:pop()
        if answer then
          waiting[channel] = nil
          done(answer.status, answer.body, answer.headers)
        end
      end
      update(self)
      end_turn() -- of a load that no save followed
    end
    function client.profile(self, name)
      local is_right, other = pcall(profile, self, name)
      return is_right and with_replies(other) or error(other, 2)
    end
  end
  return client
end

---@param options table those of `hiscore.online`, of which only `url` is required
---@return hiscore.Online? client
---@return string? message
---@return string? code
return function(options)
  if type(options) ~= "table" or type(options.url) ~= "string" then
    error('the options must be a table with a url, such as { url = "http://host:8080" }', 2)
  elseif options.url:find("^https:") and not options.request then
    local is_loaded, why = pcall(require, "https")
    if not is_loaded then
      error("for an https:// url, LÖVE 11 needs the module https (lua-https): " .. why, 2)
    end
  end

  local settings, generation = { request = start_request }, 0
  -- The client loads before each save, and no other copy may save in between.
  function settings.load()
    take_turn()
    local text, problem, newest = read_newest(STEM)
    generation = newest or generation
    if text or problem then
      return text, problem
    end
    return read_first_version(options.url, options.json or require "dkjson")
  end
  function settings.save(text)
    local content = ("%d %d\n"):format(generation + 1, #text) .. text
    local written, problem = love.filesystem.write(STEM .. (generation % 2 + 1), content)
    generation = written and generation + 1 or generation
    end_turn()
    return written, problem
  end
  -- A save removes the replays that it does not name, so a game's own save cannot share these.
  settings.replays = not options.load and replays or nil
  for name, value in pairs(options) do
    settings[name] = value
  end

  local is_right, client, message, code = pcall(online.new, settings)
  end_turn()
  if not is_right then
    error(client, 2) -- at the game's line
  elseif not client then
    return nil, love.filesystem.getSaveDirectory() .. "/hiscore-online-*: " .. message, code
  end
  return with_replies(client)
end
