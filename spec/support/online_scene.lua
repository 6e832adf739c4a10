-- A game with hiscore.online and a real server, and the steps that the client's specs share.
local busted = require "busted"
local process = require "spec.support.process"
local socket = require "socket"

local CONFIG = [[
return {
  store = %q,
  boards = {
    arcade = { every = { "day" } },
    ["level-*"] = { every = { "day" } },
    last = { keep = "last" },
    kills = { keep = "sum", writers = "players" },
    prizes = { keep = "sum" },
    laps = { order = { "time" }, groups = { "car" }, columns = {
      { "time", type = "number", min = 0.1 }, { "car", type = "string" },
      { "seed", type = "integer", default = 0 } } },
  },
  check_name = function(name) return name ~= "Rude", "be nice" end,
  check_score = function(_, _, values) return values.score ~= 666, "no cheating" end,
  limits = { %s },
}
]]

-- `kind` is "SQLite", the default, or "Redis".
return function(kind)
  local servers = require "spec.support.server"()
  local redis = require "spec.support.redis_fixture"()
  local games = require "spec.support.games"()
  local real_time = os.time
  local server, game = {}, {}
  local scene = { servers = servers, games = games, server = server, game = game }

  -- `server` and `game` stand for the current spec's.
  local function stand_for(proxy, target)
    setmetatable(proxy, { __index = target, __newindex = target })
  end

  local location = "game.db"

  function scene.start(limits)
    location = kind == "Redis" and "redis://127.0.0.1:" .. redis.start().port or location
    stand_for(server, servers.start { config = CONFIG:format(location, limits or "") })
    stand_for(game, games.start(server.url))
  end

  -- Starts the server again, with one piece of its configuration replaced if that is given.
  function scene.reconfigure(old, new)
    server.kill()
    local config = CONFIG:format(location, ""):gsub(old or "^", new or "")
    stand_for(server, servers.start { config = config, port = server.port })
  end

  -- The game's clock moves only when a spec moves it. The server has the real one.
  busted.before_each(function()
    scene.now = real_time()
    rawset(os, "time", function(date)
      return date and real_time(date) or scene.now
    end)
  end)

  busted.after_each(function()
    rawset(os, "time", real_time)
    scene.listener = scene.listener and scene.listener:close() and nil
  end)

  function scene.wait(seconds)
    scene.now = scene.now + seconds
    games.settle()
  end

  local function call(options, method, ...)
    local told, arguments = {}, { ... }
    arguments[#arguments + 1] = function(result, message, code)
      busted.assert.is_nil(next(told), "the listener was called twice")
      told.result, told.message, told.code = result, message, code
    end
    arguments[#arguments + 1] = options
    busted.assert.is_true(game.client[method](game.client, (table.unpack or unpack)(arguments)))
    return told
  end

  -- Calls a method with a listener added. The table that this returns gets what that is told.
  function scene.ask(...)
    return call(nil, ...)
  end

  function scene.answer_with(options, ...)
    local told = call(options, ...)
    games.settle()
    return told
  end

  function scene.answer(...)
    local told = scene.ask(...)
    games.settle()
    return told
  end

  function scene.describe_rows(rows)
    local lines = {}
    for i, row in ipairs(rows) do
      lines[i] = ("%d %s %s"):format(row.rank, row.name, row.values.score or row.values.car)
    end
    return table.concat(lines, ", ")
  end

  function scene.on_server(board)
    return scene.describe_rows(
      select(2, server.request("GET", "/v1/boards/" .. board .. "/scores")).rows
    )
  end

  function scene.fetched(board, query)
    scene.now = scene.now + 1
    game.client:rows(board, query)
    games.settle()
    local rows, state, me = game.client:rows(board, query)
    busted.assert.equal("fresh", state)
    return scene.describe_rows(rows), me
  end

  function scene.as_admin(method, body)
    local path = "/v1/players/" .. game.client:player().id
    busted.assert.equal(200, (server.request(method, path, { token = servers.ADMIN, body = body })))
  end

  function scene.on_store(command, board, ...)
    local store = servers.folder() .. "/game.db"
    local result =
      process.run { process.lua, "tools/hiscore", command, store, "--board", board, ... }
    busted.assert.equal(0, result.status, result.stderr)
  end

  function scene.rival(name, board, values)
    local player, path = server.register(name), "/v1/boards/" .. board .. "/scores"
    local options = { token = player.token, body = { values = values } }
    busted.assert.equal(200, (server.request("POST", path, options)))
    return player.id
  end

  function scene.lose_replies()
    game.loses = function()
      return true
    end
  end

  -- Sends the game's requests to a socket that accepts them and says nothing.
  function scene.divert()
    scene.listener = scene.listener or assert(socket.bind("127.0.0.1", 0))
    scene.listener:settimeout(0)
    game.via = "http://127.0.0.1:" .. select(2, scene.listener:getsockname())
  end

  -- Answers the game's next request as a captive portal or a proxy might.
  function scene.intercept(status, body)
    scene.divert()
    scene.now = scene.now + 60
    local connection = games.play_until(function()
      return scene.listener:accept()
    end)
    connection:send(("HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s"):format(status, #body, body))
    games.settle()
    connection:close()
    game.via = nil
  end

  return scene
end
