-- A server's routes in the spec's own process, with no socket.
local App = require "hiscore.server.app"
local new_router = require "hiscore.server.router"
local read_config = require "hiscore.server.config"
local socket = require "socket"
local tasks = require "hiscore.private.tasks"
local unescape = require("socket.url").unescape

-- Returns { exchange, tick, log, close }. `exchange` gives the status, the headers and the body.
return function(config_path, folder, admin_token)
  local config, lines = read_config(config_path), {}
  if not config.store:find("^/") and not config.store:find("://") then
    config.store = folder .. "/" .. config.store
  end
  local function log(line)
    lines[#lines + 1] = line .. "\n"
  end
  local app, served = App.open(config, admin_token, log), {}
  local route = new_router(app, function(request, status, headers, body, opening)
    request.reply = { status, headers, opening and opening .. body:sub(2) .. "\n" or body }
  end, log)

  local function turn_until(is_done)
    while not is_done() do
      local seconds = tasks.turn()
      socket.sleep(is_done() and 0 or math.min(seconds, 0.0002))
    end
  end

  -- What a server does each second.
  function served.tick()
    app.tidied_at = nil
    app:tick(os.time(), false)
    turn_until(function()
      return not (app.is_tidying or app.is_reading_id)
    end)
  end

  function served.exchange(method, target, headers, body)
    local query, received = {}, {}
    for name, value in (target:match("%?(.*)") or ""):gmatch("([^&=]+)=?([^&]*)") do
      query[#query + 1], query[#query + 2] = unescape(name), unescape(value)
    end
    local request = {
      method = method,
      path = unescape(target:match("^[^?]*")),
      query = query,
      headers = headers,
      body = body or "",
      address = "127.0.0.1",
      network = "127.0.0.1",
    }
    route(request)
    turn_until(function()
      return request.reply
    end)
    for name, value in pairs(request.reply[2]) do
      received[name:lower()] = value
    end
    return request.reply[1], received, request.reply[3]
  end

  function served.log()
    return table.concat(lines)
  end

  function served.close()
    app:close()
  end

  return served
end
