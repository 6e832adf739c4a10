-- Games that use hiscore.online over LuaSocket, each with a save that outlives its client.
local busted = require "busted"
local http = require "socket.http"
local ltn12 = require "ltn12"
local mime = require "mime"
local online = require "hiscore.online"
local socket = require "socket"
local url = require "socket.url"

local PATIENCE = 30

-- LuaSocket raises a table that holds the message.
local function reason(raised)
  return type(raised) == "table" and raised[1] or raised
end

local function send(request)
  local target = url.parse(request.url)
  local headers = { Host = target.authority, Connection = "close" }
  for name, value in pairs(request.headers) do
    headers[name] = value
  end
  headers["content-length"] = request.body and #request.body
  local connection = http.open(target.host, tonumber(target.port), socket.tcp)
  connection:sendrequestline(request.method, request.url:match("^http://[^/]*(.*)$"))
  connection:sendheaders(headers)
  if request.body then
    connection:sendbody(headers, ltn12.source.string(request.body))
  end
  return connection
end

local function receive(connection)
  local status, parts = connection:receivestatusline(), {}
  local headers = connection:receiveheaders()
  connection:receivebody(headers, (ltn12.sink.table(parts)))
  return status, table.concat(parts), headers
end

return function()
  local games, playing, waiting, has_sent = {}, {}, {}, false

  -- Hands over the replies that have come, waiting up to `seconds` for one.
  local function deliver(seconds)
    local sockets = {}
    for connected in pairs(waiting) do
      sockets[#sockets + 1] = connected
    end
    for _, ready in ipairs((socket.select(sockets, nil, seconds))) do
      local flight = waiting[ready]
      waiting[ready] = nil
      local has_come, status, body, headers = pcall(receive, flight.connection)
      ready:close()
      if not has_come then
        flight.done(nil, reason(status))
      elseif flight.game.loses and flight.game.loses(flight.request, status, body) then
        flight.done(nil, "the reply was lost")
      else
        flight.done(status, body, headers)
      end
    end
  end

  -- Returns { client, save, replays, requests, restart() }. `options` go over the client's.
  -- A spec may set `via` (a URL that gets the requests instead), `loses` (a function that says
  -- whether a reply is lost on its way), `rewrites` (one that changes a request) and
  -- `save_problem`.
  function games.start(address, options)
    local game = { requests = {}, replays = {} }
    local settings = { url = address, name = "Ann" }
    function settings.load()
      return game.save
    end
    function settings.save(text)
      if game.save_problem then
        return nil, game.save_problem
      end
      game.save = text
      return true
    end
    settings.replays = { base64 = mime.b64 }
    function settings.replays.load(name)
      return game.replays[name]
    end
    function settings.replays.save(name, bytes)
      game.replays[name] = bytes
      return true
    end
    function settings.replays.list()
      local names = {}
      for name in pairs(game.replays) do
        names[#names + 1] = name
      end
      return names
    end
    -- The options of a second copy.
    game.disk = { load = settings.load, save = settings.save, replays = settings.replays }
    function settings.request(request, done)
      table.insert(game.requests, request)
      has_sent = true
      request.url = request.url:gsub("^https?://[^/]*", game.via or "%0")
      if game.rewrites then
        game.rewrites(request)
      end
      local is_sent, connection = pcall(send, request)
      if not is_sent then
        return done(nil, reason(connection))
      end
      waiting[connection.c] =
        { game = game, request = request, connection = connection, done = done }
    end
    -- As after a crash: the new client has only the save. Returns what `online.new` did.
    function game.restart(changes)
      for name, value in pairs(changes or {}) do
        settings[name] = value
      end
      local client, message, code = online.new(settings)
      game.client = client
      return client, message, code
    end
    assert(game.restart(options))
    table.insert(playing, game)
    return game
  end

  function games.frame(seconds)
    for _, game in ipairs(playing) do
      if game.client then
        game.client:update()
      end
    end
    deliver(seconds or 0.002)
  end

  -- Runs frames until `condition()` is true, and returns that.
  function games.play_until(condition)
    local deadline = socket.gettime() + PATIENCE
    repeat
      games.frame()
      local result = condition()
      if result then
        return result
      end
    until socket.gettime() > deadline
    error("gave up waiting", 2)
  end

  -- Runs frames until no request is on its way.
  function games.settle()
    local quiet = 0
    games.play_until(function()
      quiet = (next(waiting) or has_sent) and 0 or quiet + 1
      has_sent = false
      return quiet == 3
    end)
  end

  busted.after_each(function()
    for connected in pairs(waiting) do
      connected:close()
    end
    playing, waiting = {}, {}
  end)
  return games
end
