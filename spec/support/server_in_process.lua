-- A server's routes in the spec's own process, with no socket.
local App = require "hiscore.server.app"
local new_router = require "hiscore.server.router"
local read_config = require "hiscore.server.config"
local unescape = require("socket.url").unescape

-- Returns { exchange, log, close }. `exchange` gives the status, the headers and the body.
return function(config_path, folder, admin_token)
  local config, lines = read_config(config_path), {}
  if not config.store:find("^/") and not config.store:find("://") then
    config.store = folder .. "/" .. config.store
  end
  local app = App.open(config, admin_token, function(line)
    lines[#lines + 1] = line .. "\n"
  end)
  local route, served = new_router(app), {}

  function served.exchange(method, target, headers, body)
    local query, received = {}, {}
    for name, value in (target:match("%?(.*)") or ""):gmatch("([^&=]+)=?([^&]*)") do
      query[#query + 1], query[#query + 2] = unescape(name), unescape(value)
    end
    local status, sent, text = route {
      method = method,
      path = unescape(target:match("^[^?]*")),
      query = query,
      headers = headers,
      body = body or "",
      address = "127.0.0.1",
      network = "127.0.0.1",
    }
    for name, value in pairs(sent) do
      received[name:lower()] = value
    end
    return status, received, text
  end

  function served.log()
    return table.concat(lines)
  end

  function served.close()
    app.store:close()
  end

  return served
end
