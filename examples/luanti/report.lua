-- Adds what players do to the board "luanti" of a `hiscore serve`; server.lua configures one.
-- It needs lua/hiscore/online.lua in the mod's folder. Each player has a client and a save.
local core = core ---@diagnostic disable-line: undefined-global

local MOD, BOARD = core.get_current_modname(), "luanti"
local FOLDER = core.get_worldpath() .. "/leaderboard-online"
local online = dofile(core.get_modpath(MOD) .. "/online.lua")

---@param url string
---@param http table Luanti's
---@param name string
---@return hiscore.Online? client
---@return string? message
local function connect(url, http, name)
  local file_name = "player-" .. name .. ".json"
  local path = FOLDER .. "/" .. file_name
  local client, message = online.new({
    url = url,
    name = name,
    json = { encode = core.write_json, decode = core.parse_json },
    load = function()
      local file, problem = io.open(path, "rb")
      if not file then -- Luanti's io.open gives no error number to tell a missing file by.
        local listing = "/" .. table.concat(core.get_dir_list(FOLDER), "/") .. "/"
        return nil, listing:find("/" .. file_name .. "/", 1, true) and problem
      end
      local text, unread = file:read("*a")
      file:close()
      return text, unread
    end,
    save = function(text)
      return core.safe_file_write(path, text), path
    end,
    request = function(request, done)
      local headers = {}
      for header, value in pairs(request.headers) do
        headers[#headers + 1] = header .. ": " .. value
      end
      local fetch =
        { url = request.url, method = request.method, extra_headers = headers, data = request.body }
      http.fetch(fetch, function(reply)
        if reply.succeeded then
          done(reply.code, reply.data)
        else
          done(nil, reply.timeout and "timeout" or "no connection")
        end
      end)
    end,
  })
  return client, message and path .. ": " .. message
end

---@param url string
---@param http? table Luanti's
---@param interval number seconds for which counts gather before they are queued
---@return fun(name: string, statistic: string) count
return function(url, http, interval)
  assert(http, "leaderboard.url needs a Luanti that was built with cURL")
  local clients = {} ---@type table<string, hiscore.Online> of players with something to send
  local counts = {} ---@type table<string, table<string, integer>> not queued yet
  local problems = {} ---@type table<string, string> logged already

  core.mkdir(FOLDER)
  assert(connect(url, http, "")) -- A wrong URL stops the server now, not in the middle of play.
  for _, file in ipairs(core.get_dir_list(FOLDER, false)) do
    local name = file:match("^player%-(.+)%.json$")
    if name then
      clients[name] = assert(connect(url, http, name))
    end
  end

  ---@param name string
  local function queue(name)
    local function log_failure(result, message)
      if not result then
        core.log("warning", ("%s did not report %s: %s"):format(MOD, name, message))
      end
      return result
    end
    clients[name] = clients[name] or log_failure(connect(url, http, name))
    if clients[name] and log_failure(clients[name]:submit(BOARD, counts[name], log_failure)) then
      counts[name] = nil -- Otherwise they go on gathering.
    end
  end

  local function queue_all()
    for name in pairs(counts) do
      queue(name)
    end
  end

  local function queue_regularly()
    queue_all()
    core.after(interval, queue_regularly)
  end

  core.after(interval, queue_regularly)
  core.register_on_shutdown(queue_all)
  core.register_globalstep(function()
    for name, client in pairs(clients) do
      local pending, problem, parked = client:pending()
      if pending + parked > 0 then
        client:update()
      else
        clients[name] = nil
      end
      if pending > 0 and problem and problem ~= problems[name] then
        core.log("warning", ("%s will report %s later: %s"):format(MOD, name, problem))
      end
      problems[name] = problem
    end
  end)

  return function(name, statistic)
    counts[name] = counts[name] or {}
    counts[name][statistic] = (counts[name][statistic] or 0) + 1
  end
end
