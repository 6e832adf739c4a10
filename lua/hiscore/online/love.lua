-- hiscore.online for LÖVE 11: requests run on threads, and the save is in the save directory.
--
-- love.filesystem cannot rename, so saves take turns between two files, and one is always whole.
-- Each holds "GENERATION LENGTH\nSAVE", and the generation counts up. There is no checksum, since
-- love.data.hash gives wrong results in Debian's LÖVE 11.4.
local online = require "hiscore.online"

-- A thread for each request, so that none is left waiting for work when the game quits.
local WORKER = [[
local channel, request = ...
local MOST_BYTES, PATIENCE = 2 ^ 20, 10

local function fetch()
  local http, ltn12 = require "socket.http", require "ltn12"
  local parts, size, deadline = {}, 0, os.time() + 2 * PATIENCE
  http.TIMEOUT = PATIENCE
  request.redirect = false -- the token is for this server alone
  request.source = request.body and ltn12.source.string(request.body)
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

---@param stem string the files' name, up to the digit
---@return fun(): string?, string? load
---@return fun(text: string): boolean?, string? save
local function save_files(stem)
  local generation = 0

  local function load()
    local newest, found = nil, 0
    for slot = 1, 2 do
      if love.filesystem.getInfo(stem .. slot, "file") then
        local content, problem = love.filesystem.read(stem .. slot)
        if not content then
          return nil, problem
        end
        found = slot
        -- A power cut can leave a file of the right length with zeros in it, which JSON never has.
        local number, length, text = content:match("^(%d+) (%d+)\n([^%z]*)$")
        if text and #text == tonumber(length) and tonumber(number) > generation then
          newest, generation = text, tonumber(number) --[[@as integer]]
        end
      end
    end
    -- A broken first file with no second is a first save that never finished.
    if not newest and found == 2 then
      return nil, "both files are damaged"
    end
    return newest
  end

  local function save(text)
    local content = ("%d %d\n"):format(generation + 1, #text) .. text
    local written, problem = love.filesystem.write(stem .. (generation % 2 + 1), content)
    generation = written and generation + 1 or generation
    return written, problem
  end

  return load, save
end

---@param options { url: string, name: string?, json: table? }
---@return hiscore.Online? client
---@return string? message
---@return string? code
return function(options)
  if type(options) ~= "table" or type(options.url) ~= "string" then
    error('the options must be a table with a url, such as { url = "http://host:8080" }', 2)
  elseif options.url:lower():find("^https:") then
    error("LÖVE 11 has no TLS, so the url must start with http://", 2)
  end

  local stem = "hiscore-online-" .. options.url:gsub("/+$", ""):gsub("%W+", "_"):sub(1, 100) .. "."
  local worker = love.filesystem.newFileData(WORKER, "hiscore.online.love worker")
  local waiting = {} ---@type table<table, hiscore.online.Done> by channel
  local settings = {}
  settings.load, settings.save = save_files(stem)
  function settings.request(request, done)
    local channel, thread = love.thread.newChannel(), love.thread.newThread(worker)
    -- As its own argument it stays alive. LÖVE 11.4 crashes if it is collected before it runs.
    thread:start(channel, request, thread)
    thread:release() -- The collector cannot see its megabytes of stack, and would be in no hurry.
    waiting[channel] = done
  end
  for name, value in pairs(options) do
    settings[name] = value
  end

  local is_right, client, message, code = pcall(online.new, settings)
  if not is_right then
    error(client, 2) -- at the game's line
  elseif not client then
    return nil, ("%s/%s*: %s"):format(love.filesystem.getSaveDirectory(), stem, message), code
  end
  local update = client.update
  function client.update(self) ---@diagnostic disable-line: duplicate-set-field
    for channel, done in pairs(waiting) do
      local answer = channel:pop()
      if answer then
        waiting[channel] = nil
        done(answer.status, answer.body, answer.headers)
      end
    end
    return update(self)
  end
  return client
end
