-- Servers in the spec's own folder, each a process of `hiscore serve` unless it is `in_process`.
-- They end with the spec.
local busted = require "busted"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local http = require "socket.http"
local ltn12 = require "ltn12"
local process = require "spec.support.process"
local shell = require "spec.support.shell"
local socket = require "socket"
local wait_for = require("spec.support.redis_server").wait_for

local function read_if_there(path)
  local file = io.open(path, "rb")
  local text = file and file:read("*a") or ""
  return (not file or file:close()) and text
end

local function over_http(server, method, path, headers, body)
  local parts = {}
  headers["content-length"] = body and #body
  local _, status, received = http.request {
    url = server.url .. path,
    method = method,
    headers = headers,
    source = body and ltn12.source.string(body),
    sink = ltn12.sink.table(parts),
    redirect = false,
    create = socket.tcp,
  }
  return status, received, table.concat(parts)
end

-- Returns the status, the body (decoded, if it is JSON), the headers, and the body's text.
local function request(server, method, path, options)
  options = options or {}
  local body, headers = options.body, {}
  body = type(body) == "table" and dkjson.encode(body) or body
  for name, value in pairs(options.headers or {}) do
    headers[name] = value
  end
  headers.authorization = options.token and "Bearer " .. options.token or headers.authorization
  local status, received, text = server.exchange(method, path, headers, body)
  local is_json = received and received["content-type"] == "application/json"
  return status, is_json and dkjson.decode(text) or text, received, text
end

return function()
  local running, count, keys, folder = {}, 0, 0, nil
  local servers = { ADMIN = "the-admin-token-of-32-characters", wait_for = wait_for }

  function servers.folder()
    folder = folder or files.scratch()
    return folder
  end

  -- Options: `config` (Lua source; default none), `port`, `arguments` (more words), `admin` (false
  -- for none), `before` (shell commands) and `in_process`. Returns { url, port, pid }
  -- with the functions below.
  function servers.start(options)
    options, count = options or {}, count + 1
    local base = ("%s/server%d"):format(servers.folder(), count)
    local server = { port = options.port or 0 }
    if options.config then
      files.write(base .. ".lua", options.config)
    end

    local function signal(name)
      if running[server] then
        running[server] = nil
        shell.capture(("kill -%s %s 2>&1"):format(name, server.pid))
        return tonumber(wait_for("the server to end", function()
          return read_if_there(base .. ".status"):match("^(%d+)\n")
        end))
      end
    end
    -- Both return the exit status.
    function server.kill()
      return signal("KILL")
    end
    function server.stop()
      return signal("TERM")
    end

    function server.log()
      return read_if_there(base .. ".log")
    end

    function server.output()
      return read_if_there(base .. ".out")
    end

    function server.restart()
      server.kill()
      os.remove(base .. ".status")
      os.remove(base .. ".out")
      os.remove(base .. ".pid")
      local line = "cd %s; HISCORE_ADMIN_TOKEN=%s; export HISCORE_ADMIN_TOKEN; B=%s; %s"
        .. '(%s %s serve %s --port %d %s >"$B.out" 2>>"$B.log" & echo $! >"$B.pid"; '
        .. 'wait $!; echo $? >"$B.status") >/dev/null 2>&1 &'
      shell.check(
        line:format(
          shell.quote(folder),
          options.admin == false and "" or servers.ADMIN,
          shell.quote(base),
          options.before and options.before .. "; " or "",
          shell.quote(process.lua),
          shell.quote(process.root .. "/tools/hiscore"),
          options.config and '"$B.lua"' or "",
          server.port,
          options.arguments or ""
        )
      )
      server.pid = wait_for("the server's pid", function()
        return read_if_there(base .. ".pid"):match("^(%d+)\n")
      end)
      running[server] = true
      server.url = wait_for("the server to start", function()
        if read_if_there(base .. ".status") ~= "" then
          error("the server ended: " .. server.log())
        end
        return read_if_there(base .. ".out"):match("^Serving on (%S+)/\n")
      end)
      server.port = tonumber(server.url:match("%d+$"))
    end

    function server.exchange(...)
      return over_http(server, ...)
    end

    if options.in_process then
      function server.restart()
        local admin = options.admin ~= false and servers.ADMIN or nil
        local _ = running[server] and server.kill()
        local served =
          require "spec.support.server_in_process"(options.config and base .. ".lua", folder, admin)
        running[server], server.exchange, server.log = true, served.exchange, served.log
        server.tick = served.tick
        function server.kill()
          running[server] = nil
          served.close()
        end
        server.stop = server.kill
      end
    end

    function server.request(...)
      return request(server, ...)
    end

    -- Takes out the members that every reply has.
    local function unstamped(reply)
      if type(reply) == "table" then
        busted.assert.is_number(reply.now)
        reply.store, reply.now = nil, nil
      end
      return reply
    end

    -- Returns { id, name, token }.
    function server.register(name)
      local status, player = server.request("POST", "/v1/players", { body = { name = name } })
      busted.assert.equal(201, status, dkjson.encode(player))
      return unstamped(player)
    end

    -- Returns the reply's body, which must come with 200, without `store` and `now`.
    function server.ok(method, path, token, body, headers)
      local status, reply, _, text =
        server.request(method, path, { token = token, body = body, headers = headers })
      busted.assert.equal(200, status, text)
      return unstamped(reply)
    end

    -- `expected` is such as "404 not_found". Returns the reply's body and headers.
    function server.refuses(expected, method, path, token, body, headers)
      local status, reply, received, text =
        server.request(method, path, { token = token, body = body, headers = headers })
      busted.assert.equal(expected, ("%s %s"):format(status, tostring(reply.code)), text)
      busted.assert.is_string(reply.error)
      return reply, received
    end

    -- Without a key it makes one up; false sends none.
    function server.submit(player, board, values, played_at, key)
      if key == nil then
        keys = keys + 1
        played_at, key = played_at or os.time(), "key" .. keys
      end
      local body, headers =
        { values = values, played_at = played_at }, { ["idempotency-key"] = key or nil }
      return server.ok("POST", "/v1/boards/" .. board .. "/scores", player.token, body, headers)
    end

    -- The rows as text, such as "1 Ann 20, 2 Bob 10", and the whole reply.
    function server.rows(board, query, token)
      local reply = server.ok("GET", "/v1/boards/" .. board .. "/scores?" .. (query or ""), token)
      local rows = {}
      for i, row in ipairs(reply.rows) do
        rows[i] = ("%d %s %s"):format(row.rank, row.name, row.values.score or row.values.time)
      end
      return table.concat(rows, ", "), reply
    end

    server.restart()
    return server
  end

  busted.after_each(function()
    for server in pairs(running) do
      server.kill()
    end
    if folder then
      files.remove(folder)
      folder = nil
    end
  end)
  return servers
end
