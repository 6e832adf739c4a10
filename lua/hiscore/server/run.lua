-- Runs a server until it is told to stop.
local App = require "hiscore.server.app"
local failure = require "hiscore.private.failure"
local http = require "hiscore.http"
local log = require "hiscore.server.log"
local new_router = require "hiscore.server.router"
local read_config = require "hiscore.server.config"
local tasks = require "hiscore.private.tasks"

local function turn()
  local seconds, descriptors = tasks.turn()
  log.flush()
  return seconds, descriptors
end

---@param config_path? string
---@param address string
---@param port integer
---@param admin_token? string empty for none
---@param say fun(lines: string)
return function(config_path, address, port, admin_token, say)
  local config = read_config(config_path)
  admin_token = admin_token ~= "" and admin_token or nil
  if admin_token and (#admin_token < 32 or admin_token:find("[^!-~]")) then
    local problem = "HISCORE_ADMIN_TOKEN needs 32 characters or more, all of them visible ASCII"
    failure.raise("invalid", '%s; "openssl rand -hex 32" makes one', problem)
  end
  local app = App.open(config, admin_token, function(line)
    log.line(line)
    log.flush()
  end)

  -- A request's garbage is then freed while it is still in the processor's cache. Only Lua 5.4 and
  -- later have this mode.
  pcall(collectgarbage, "generational", 5)

  local tls, host = config.tls or {}, address:find(":") and "[" .. address .. "]" or address
  local settings = {
    address = address,
    port = port,
    body = config.most_body_bytes,
    connections = config.limits.connections,
    timeout = config.limits.timeout,
    proxies = config.proxies,
    certificate = tls.certificate,
    key = tls.key,
  }
  local handle = new_router(app, http.reply, log.line)
  local has_stopped, problem = http.serve(settings, handle, function(bound)
    say(("Serving on %s://%s:%d/\n%s"):format(tls.key and "https" or "http", host, bound, app.news))
  end, function(is_idle)
    app:tick(os.time(), is_idle)
  end, turn)
  log.flush()
  app:close()
  if not has_stopped then
    say(app.news)
    failure.raise("io", "cannot serve on %s:%d: %s; see --port and --bind", host, port, problem)
  end
end
