local failure = require "hiscore.cli.failure"
local output = require "hiscore.cli.output"

local serve = { summary = "Serve boards over HTTP.", example = "server.lua --port 8080" }

---@param word string
---@return integer? port, string? message
local function to_port(word)
  local port = word:find("^%d%d?%d?%d?%d?$") and tonumber(word)
  if not port or port > 65535 then
    return nil, ('"%s" is not a port from 0 to 65535'):format(word)
  end
  return port --[[@as integer]]
end

---@param command table
function serve.declare(command)
  command
    :argument("CONFIG", 'A Lua file. Without it, the board "arcade" is kept in hiscore.db.')
    :target("config")
    :args("?")
  command:option("--port", "The port; 0 takes a free one.", "8080"):argname("N"):convert(to_port)
  command
    :option("--bind", "The address; 0.0.0.0 lets other machines in.", "127.0.0.1")
    :argname("ADDRESS")
end

---@param args hiscore.cli.Arguments
function serve.run(args)
  -- Loaded only now, so that the other commands start quickly, and without these libraries.
  for _, module in ipairs { "cjson", "openssl.rand", "hiscore.http" } do
    local is_loaded, problem = pcall(require, module)
    if not is_loaded then
      local reason = failure.describe(problem):gsub(":$", "")
      failure.stop('%s; in a checkout, run "make setup server"', reason)
    end
  end
  local config = require("hiscore.server.config").read(args.config)
  local admin_token = os.getenv("HISCORE_ADMIN_TOKEN") or ""
  if admin_token:find("[^!-~]") then
    failure.stop("HISCORE_ADMIN_TOKEN may hold only visible ASCII characters")
  elseif admin_token ~= "" and #admin_token < 32 then
    failure.stop(
      'HISCORE_ADMIN_TOKEN needs 32 characters or more; "openssl rand -hex 32" makes one'
    )
  end
  local app = require("hiscore.server.app").open(config, admin_token ~= "" and admin_token or nil)

  -- A request's garbage is then freed while it is still in the processor's cache. Only Lua 5.4 and
  -- later have this mode.
  pcall(collectgarbage, "generational", 5)

  local tls, limits = config.tls or {}, config.limits
  local host = args.bind:find(":") and "[" .. args.bind .. "]" or args.bind
  local has_stopped, problem = require("hiscore.http").serve(
    {
      address = args.bind,
      port = args.port,
      body = limits.body,
      connections = limits.connections,
      timeout = limits.timeout,
      proxies = config.proxies,
      certificate = tls.certificate,
      key = tls.key,
    },
    require "hiscore.server.router"(app),
    function(port)
      local scheme = config.tls and "https" or "http"
      output.write(("Serving on %s://%s:%d/\n%s"):format(scheme, host, port, app.news))
    end,
    function()
      app:tidy()
    end
  )
  if not has_stopped then
    output.write(app.news)
    failure.stop("cannot serve on %s:%d: %s; see --port and --bind", host, args.port, problem)
  end
end

return serve
