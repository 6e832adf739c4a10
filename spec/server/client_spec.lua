-- hiscore.online against real servers.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local online = require "hiscore.online"
local process = require "spec.support.process"
local socket = require "socket"

local CONFIG = [[
return {
  store = "game.db",
  boards = {
    arcade = { every = { "day" } },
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

describe("hiscore.online", function()
  local servers = require "spec.support.server"()
  local games = require "spec.support.games"()
  local real_time = os.time
  local server, game, listener, now

  local function start(limits)
    server = servers.start { config = CONFIG:format(limits or "") }
    game = games.start(server.url)
  end

  -- The game's clock moves only when a spec moves it. The server has the real one.
  before_each(function()
    now = real_time()
    rawset(os, "time", function()
      return now
    end)
  end)

  after_each(function()
    rawset(os, "time", real_time)
    listener = listener and listener:close() and nil
  end)

  local function wait(seconds)
    now = now + seconds
    games.settle()
  end

  -- Calls a method with a listener added. The table that this returns gets what that is told.
  local function ask(method, ...)
    local told, arguments = {}, { ... }
    arguments[#arguments + 1] = function(result, message, code)
      assert.is_nil(next(told), "the listener was called twice")
      told.result, told.message, told.code = result, message, code
    end
    assert.is_true(game.client[method](game.client, (table.unpack or unpack)(arguments)))
    return told
  end

  local function answer(...)
    local told = ask(...)
    games.settle()
    return told
  end

  local function describe_rows(rows)
    local lines = {}
    for i, row in ipairs(rows) do
      lines[i] = ("%d %s %s"):format(row.rank, row.name, row.values.score or row.values.car)
    end
    return table.concat(lines, ", ")
  end

  local function on_server(board)
    return describe_rows(select(2, server.request("GET", "/v1/boards/" .. board .. "/scores")).rows)
  end

  local function fetched(board, query)
    now = now + 1
    game.client:rows(board, query)
    games.settle()
    local rows, state, me = game.client:rows(board, query)
    assert.equal("fresh", state)
    return describe_rows(rows), me
  end

  local function as_admin(method, body)
    local path = "/v1/players/" .. game.client:player().id
    assert.equal(200, (server.request(method, path, { token = servers.ADMIN, body = body })))
  end

  local function on_store(command, board, ...)
    local store = servers.folder() .. "/game.db"
    local result =
      process.run { process.lua, "tools/hiscore", command, store, "--board", board, ... }
    assert.equal(0, result.status, result.stderr)
  end

  local function rival(name, board, values)
    local player, path = server.register(name), "/v1/boards/" .. board .. "/scores"
    local options = { token = player.token, body = { values = values } }
    assert.equal(200, (server.request("POST", path, options)))
    return player.id
  end

  local function lose_replies()
    game.loses = function()
      return true
    end
  end

  -- Sends the game's requests to a socket that accepts them and says nothing.
  local function divert()
    listener = listener or assert(socket.bind("127.0.0.1", 0))
    listener:settimeout(0)
    game.via = "http://127.0.0.1:" .. select(2, listener:getsockname())
  end

  -- Answers the game's next request as a captive portal or a proxy might.
  local function intercept(status, body)
    divert()
    now = now + 60
    local connection = games.play_until(function()
      return listener:accept()
    end)
    connection:send(("HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s"):format(status, #body, body))
    games.settle()
    connection:close()
    game.via = nil
  end

  it("is one file, which works with no C and no other part of hiscore", function()
    local folder = servers.folder()
    files.write(folder .. "/online.lua", files.read("lua/hiscore/online.lua"))
    local script = [[
      local json = require "dkjson"
      require, package, io = nil, nil, nil
      local client = dofile("online.lua").new {
        url = "http://127.0.0.1:1", json = json, load = function() end,
        save = function() return true end,
        request = function(request) print(request.method, request.url, request.body) end,
      }
      client:submit("arcade", { score = 1 })
      client:update()
    ]]
    local result = process.run { process.lua, "-e", script, cwd = folder }
    assert.equal("", result.stderr)
    assert.equal('POST\thttp://127.0.0.1:1/v1/players\t{"name":"Player"}\n', result.stdout)
  end)

  it("writes a decimal point in a locale that has a comma", function()
    local folder, locale = servers.folder(), "de_DE.ISO-8859-1"
    process.run { "localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder .. "/" .. locale }
    local script = [[
      assert(os.setlocale("", "numeric"):find("^de_DE"))
      dofile("lua/hiscore/online.lua").new {
        url = "http://127.0.0.1:1", load = function() end, save = io.write, request = print,
      }:submit("laps", { time = 3 / 2 })
    ]]
    local result =
      process.run { process.lua, "-e", script, env = { LOCPATH = folder, LC_ALL = locale } }
    assert.equal("", result.stderr)
    assert.matches('{\\"time\\":1.5}', result.stdout, 1, true)
  end)

  describe("the player", function()
    before_each(function()
      start()
    end)

    it("is registered by the first score, and remembered", function()
      assert.equal("", (fetched("arcade")))
      assert.is_nil(game.client:player())
      local result = answer("submit", "arcade", { score = 120 }).result
      assert.same({ 1, "added", 1 }, { result.rank, result.outcome, result.periods.day.rank })
      local player = game.client:player()
      assert.same({ id = player.id:match("^%x+$"), name = "Ann", banned = false }, player)
      game.restart { name = "Other", url = server.url .. "/" }
      assert.same(player, game.client:player())
      answer("submit", "arcade", { score = 130 })
      assert.equal("1 Ann 130", on_server("arcade"))
    end)

    it("is another for each URL, as is the queue", function()
      answer("submit", "kills", { score = 1 })
      local player, other = game.client:player(), servers.start {}
      ask("submit", "kills", { score = 2 })
      game.restart { url = other.url }
      assert.same({ 0 }, { game.client:pending(), game.client:player() })
      answer("submit", "arcade", { score = 5 })
      game.restart { url = server.url }
      games.settle()
      assert.same(player, game.client:player())
      assert.equal("1 Ann 3", on_server("kills"))
    end)

    it("can be renamed, before and after registering", function()
      assert.equal('Zoë "Z"', answer("rename", ' Zoë "Z" ').result.name)
      answer("submit", "arcade", { score = 1 })
      assert.same({ message = "be nice", code = "refused" }, answer("rename", "Rude"))
      assert.equal('1 Zoë "Z" 1', on_server("arcade"))
      answer("rename", "Bo")
      assert.equal("1 Bo 1", on_server("arcade"))
      assert.equal("Bo", game.restart():player().name)
    end)

    it("ends with the last name that the LÖVE example was given in an outage", function()
      local function launch()
        local adapter = package.loaded["hiscore.online.love"]
        package.loaded["hiscore.online.love"] = function()
          return game.restart()
        end
        local world = dofile("examples/love/world.lua")
        world.join(server.url)
        package.loaded["hiscore.online.love"] = adapter
        return world
      end
      answer("rename", "Ann")
      server.kill()
      launch().record("Bo", 1)
      launch().record("Ann", 2)
      server.restart()
      games.settle()
      assert.equal("1 Ann 2", on_server("arcade"))
    end)

    it("keeps scores while a refused name waits for a better one", function()
      game.restart { name = "Rude" }
      ask("submit", "arcade", { score = 7 })
      assert.equal("invalid", answer("rename", "").code)
      assert.same({ 1, "be nice" }, { game.client:pending() })
      answer("rename", "Kind")
      assert.equal("1 Kind 7", on_server("arcade"))
    end)

    it("is erased with their rows and queue, and the next score is a new player's", function()
      answer("rename", "Bo")
      answer("submit", "arcade", { score = 1 })
      local id = game.client:player().id
      assert.truthy(select(2, fetched("arcade")))
      local dropped = ask("submit", "kills", { score = 1 })
      assert.same({ result = true }, answer("erase"))
      assert.equal("erased", dropped.code)
      assert.is_nil((select(3, game.client:rows("arcade"))))
      assert.equal("", on_server("arcade") .. on_server("kills"))
      assert.equal(404, (server.request("GET", "/v1/players/" .. id, { token = servers.ADMIN })))
      assert.is_nil(game.save:find(id) or game.save:find("Bo"))
      answer("submit", "arcade", { score = 2 })
      assert.equal("1 Ann 2", on_server("arcade"))
    end)

    it("is erased also across an outage, a restart and a lost reply", function()
      answer("submit", "arcade", { score = 1 })
      server.kill()
      answer("erase")
      server.restart()
      game.restart()
      lose_replies()
      games.settle()
      game.loses = nil
      wait(1)
      wait(2)
      assert.equal("", on_server("arcade"))
      assert.same({ serial = 1, queue = {} }, dkjson.decode(game.save).servers[server.url])
    end)

    it("is erased in full if the server died halfway, whatever a read is told", function()
      answer("submit", "arcade", { score = 1 })
      server.kill()
      local told = answer("erase")
      local leaving = require("hiscore.server.players").LEAVING
      on_store("update", "_players", game.client:player().id, "banned=" .. leaving)
      server.restart()
      game.client:rows("arcade")
      games.settle()
      assert.equal("the token is not known", (select(4, game.client:rows("arcade"))))
      wait(1)
      assert.same({ true, "" }, { told.result, on_server("arcade") })
    end)

    it("is erased while the first score is on its way", function()
      ask("submit", "arcade", { score = 1 })
      game.client:update()
      assert.same({ result = true }, answer("erase"))
      assert.equal("DELETE", game.requests[#game.requests].method)
      assert.equal("", on_server("arcade"))
    end)

    it("registers again after a 401, under the same name", function()
      answer("rename", "Bo")
      local id = game.client:player().id
      as_admin("DELETE")
      local told = answer("submit", "arcade", { score = 3 })
      wait(1)
      assert.equal("added", told.result.outcome)
      assert.not_equal(id, game.client:player().id)
      assert.equal("1 Bo 3", on_server("arcade"))
    end)

    it("goes on reading after the server forgot them", function()
      answer("submit", "arcade", { score = 3 })
      rival("Bo", "arcade", { score = 1 })
      as_admin("DELETE")
      game.client:rows("arcade", { around = "me" })
      games.settle()
      assert.equal("1 Bo 1", (fetched("arcade", { around = "me" })))
      assert.is_nil(game.client:player())
    end)

    it("never registers again after a ban", function()
      answer("submit", "arcade", { score = 3 })
      as_admin("PATCH", { banned = true })
      assert.equal("banned", answer("submit", "arcade", { score = 4 }).code)
      assert.equal("banned", answer("erase").code)
      assert.is_true(game.restart():player().banned)
      as_admin("DELETE")
      local told = answer("submit", "arcade", { score = 5 })
      wait(1)
      assert.equal("banned", told.code)
      game.restart()
      game.requests = {}
      assert.equal("banned", answer("erase").code)
      assert.equal("banned", answer("rename", "Cy").code)
      assert.equal("banned", answer("submit", "arcade", { score = 6 }).code)
      assert.same({}, game.requests)
    end)

    it("plays on once a ban is lifted", function()
      answer("rename", "Ann")
      as_admin("PATCH", { banned = true })
      answer("submit", "arcade", { score = 4 })
      as_admin("PATCH", { banned = false })
      assert.equal(1, answer("submit", "arcade", { score = 5 }).result.rank)
      assert.is_false(game.client:player().banned)
    end)
  end)

  describe("a score", function()
    before_each(function()
      start()
    end)

    it("is saved before submit returns, and is sent and reported only by update", function()
      ask("submit", "kills", { score = 2 })
      assert.same({}, game.requests)
      assert.equal(1, game.restart():pending())
      games.settle()
      assert.equal("1 Ann 2", on_server("kills"))
      assert.equal(0, game.restart():pending())
    end)

    it("goes in order, across an outage and a restart", function()
      server.kill()
      for _, score in ipairs { 5, 9, 2 } do
        answer("submit", "last", { score = score })
      end
      assert.same({ 3, "cannot reach the server: connection refused" }, { game.client:pending() })
      server.restart()
      game.restart()
      game.requests = {}
      answer("submit", "last", { score = 4 })
      local sent = {}
      for i = 2, #game.requests do
        sent[i - 1] = dkjson.decode(game.requests[i].body).values.score
      end
      assert.same({ 5, 9, 2, 4 }, sent)
      assert.equal("1 Ann 4", on_server("last"))
      assert.same({ 0 }, { game.client:pending() })
    end)

    it("is tried again after pauses that double, up to a minute", function()
      server.kill()
      answer("submit", "kills", { score = 1 })
      local tries = {}
      for second = 1, 200 do
        local before = #game.requests
        now = now + 1
        game.client:update()
        game.client:update()
        tries[#tries + 1] = #game.requests > before and second or nil
      end
      assert.same({ 1, 3, 7, 15, 31, 63, 123, 183 }, tries)
      server.restart()
      wait(-3600) -- A clock that is put back does not stretch the pause.
      assert.equal("1 Ann 1", on_server("kills"))
    end)

    it("counts once when its reply is lost, also after a restart", function()
      answer("rename", "Ann")
      lose_replies()
      local told = answer("submit", "kills", { score = 3 })
      game.loses = nil
      local earlier = game.save
      wait(1)
      assert.equal("duplicate", told.result.outcome)
      game.save = earlier
      assert.equal(1, game.restart():pending())
      games.settle()
      assert.equal("1 Ann 3", on_server("kills"))
    end)

    it("is not mistaken for an earlier one after the save is restored", function()
      answer("rename", "Ann")
      local backup = game.save
      answer("submit", "kills", { score = 1 })
      game.save = backup
      game.restart()
      answer("submit", "kills", { score = 1 })
      assert.equal("1 Ann 2", on_server("kills"))
    end)

    it("leaves word of a refusal in pending, until the next success", function()
      local refusal = answer("submit", "arcad", { score = 1 })
      assert.same({ 0, assert(refusal.message) }, { game.client:pending() })
      answer("submit", "arcade", { score = 1 })
      assert.same({ 0 }, { game.client:pending() })
    end)

    it("leaves the queue on a final refusal, and the next one goes", function()
      local told = {
        not_found = ask("submit", "no/such board?", { score = 1 }),
        bad_request = ask("submit", "arcade", { points = 1 }),
        forbidden = ask("submit", "prizes", { score = 1 }),
        invalid = ask("submit", "laps", { time = 0, car = "A" }),
        refused = ask("submit", "arcade", { score = 666 }),
      }
      on_store("seal", "last")
      told.sealed = ask("submit", "last", { score = 1 })
      now = now - 8 * 86400
      told.expired = ask("submit", "kills", { score = 1 })
      answer("submit", "arcade", { score = 1 })
      for code, refusal in pairs(told) do
        assert.equal(code, refusal.code)
        assert.is_string(refusal.message)
      end
      assert.equal("1 Ann 1", on_server("arcade"))
    end)

    it("stays queued whatever a captive portal or a proxy answers", function()
      local told = ask("submit", "kills", { score = 1 })
      local function impostors()
        for _, status in ipairs { 200, 201, 302, 400, 401, 403, 404, 413, 422, 502 } do
          for _, body in ipairs { "<html>Log in</html>", '{"error":"no","code":"x"}', "[1]", "" } do
            intercept(status, body)
            assert.equal(1, (game.client:pending()))
          end
        end
      end
      impostors()
      assert.is_nil(game.client:player())
      now = now + 60
      games.play_until(function()
        game.via = game.requests[41] and "http://127.0.0.1:" .. select(2, listener:getsockname())
        return game.client:player()
      end)
      listener:accept():close()
      games.settle()
      local player = game.client:player()
      impostors()
      assert.matches("something other than the server", (select(2, game.client:pending())))
      assert.same({}, told)
      wait(60)
      assert.same(player, game.client:player())
      assert.equal("1 Ann 1", on_server("kills"))
    end)

    it("is sent again if no reply comes in 30 seconds", function()
      divert()
      ask("submit", "kills", { score = 1 })
      games.frame()
      now = now + 29
      games.frame()
      assert.same({ 1 }, { game.client:pending() })
      now = now + 1
      games.frame()
      assert.same({ 1, "cannot reach the server: timeout" }, { game.client:pending() })
      listener, game.via = listener:close() and nil, nil
      wait(1)
      assert.equal("1 Ann 1", on_server("kills"))
    end)

    it("stays queued if the host's request raises", function()
      game.restart {
        request = function()
          error("no network", 0)
        end,
      }
      answer("submit", "kills", { score = 1 })
      assert.same({ 1, "cannot reach the server: no network" }, { game.client:pending() })
    end)

    it("is restamped if the game's clock is ahead", function()
      now = now + 3 * 86400
      local first, second =
        ask("submit", "arcade", { score = 1 }), ask("submit", "arcade", { score = 2 })
      games.settle()
      wait(1)
      assert.same({ "added", 1 }, { first.result.outcome, second.result.periods.day.rank })
      local stamp = dkjson.decode(game.requests[#game.requests].body).played_at
      assert.is_true(math.abs(stamp - real_time()) < 30)
    end)

    it("keeps every digit and character, through the save too", function()
      local seed, car = math.maxinteger or "9223372036854775807", '"\\ <b>é 🏎'
      ask("submit", "laps", { time = 0.1 + 0.2, car = car, seed = seed })
      game.restart()
      games.settle()
      assert.same(
        { time = 0.1 + 0.2, car = car, seed = "9223372036854775807" },
        select(2, fetched("laps")).values
      )
    end)

    it("is refused at 1,000 queued, when a name still is not", function()
      ask("submit", "kills", { score = 1 })
      local saved = dkjson.decode(game.save)
      local queue = saved.servers[server.url].queue
      for index = 2, 999 do
        queue[index] = queue[1]
      end
      game.save = dkjson.encode(saved)
      assert.is_true(game.restart():submit("kills", { score = 1 }))
      assert.same(
        { nil, "1000 scores are waiting for the server already", "full" },
        { game.client:submit("kills", { score = 1 }) }
      )
      assert.is_true(game.client:rename("Bo"))
      assert.equal(1000, game.restart():pending())
    end)

    it("is refused at once if it cannot be sent", function()
      for _, value in ipairs { 0 / 0, math.huge, -math.huge, ("x"):rep(16001) } do
        assert.equal("invalid", (select(3, game.client:submit("arcade", { score = value }))))
      end
      -- Its URL would be turned away by a reply without a code, and so hold up the queue for ever.
      assert.equal("invalid", (select(3, game.client:submit(("é"):rep(7000), { score = 1 }))))
      assert.is_nil(game.save)
    end)

    it("is not lost or repeated by a listener that raises or submits", function()
      game.client:submit("kills", { score = 1 }, function()
        game.client:submit("kills", { score = 10 })
        error("the game's bug", 0)
      end)
      assert.error(games.settle, "the game's bug")
      games.settle()
      assert.equal("1 Ann 11", on_server("kills"))
    end)
  end)

  it("waits as long as a 429 says", function()
    start("writes = 1")
    answer("submit", "kills", { score = 1 })
    answer("submit", "kills", { score = 1 })
    assert.same({ 1, "the limit is 1 writes a minute" }, { game.client:pending() })
    local sent = #game.requests
    server.restart()
    wait(40)
    assert.equal(sent, #game.requests)
    wait(20)
    assert.equal("1 Ann 2", on_server("kills"))
  end)

  it("keeps a score while the server takes no more players", function()
    start("max_players = 1")
    server.register("Bo")
    answer("submit", "kills", { score = 1 })
    assert.same({ 1, "the server takes no more players" }, { game.client:pending() })
  end)

  it("drops a score that is over the server's limit for a body", function()
    start("body = 100")
    assert.equal("too_large", answer("submit", "laps", { time = 1, car = ("x"):rep(200) }).code)
  end)

  describe("rows", function()
    before_each(function()
      start()
    end)

    it("are loading, then fresh, then stale and kept in an outage", function()
      rival("Bo", "arcade", { score = 9 })
      assert.same({ {}, "loading" }, { game.client:rows("arcade") })
      assert.same({ "1 Bo 9" }, { fetched("arcade") })
      server.kill()
      game.client:rows("arcade")
      wait(15)
      local rows, state, _, problem = game.client:rows("arcade")
      assert.same({ "1 Bo 9", "stale" }, { describe_rows(rows), state })
      assert.matches("cannot reach the server", problem)
      server.restart()
      rival("Cy", "arcade", { score = 10 })
      assert.equal("1 Cy 10, 2 Bo 9", (fetched("arcade")))
      now = now + 30
      assert.equal("stale", (select(2, game.client:rows("arcade"))))
    end)

    it("show the player's own score as soon as it has counted", function()
      rival("Bo", "arcade", { score = 9 })
      fetched("arcade", { count = 1 })
      answer("submit", "arcade", { score = 4 })
      local rows, me = fetched("arcade", { count = 1 })
      assert.same({ "1 Bo 9", "2 Ann 4" }, { rows, describe_rows { me } })
    end)

    it("follow each kind of query", function()
      local ids = {}
      for score, name in ipairs { "Bo", "Cy", "Di" } do
        ids[name] = rival(name, "arcade", { score = 10 * score })
      end
      assert.equal("1 Di 30", (fetched("arcade", { around = "me", count = 1 })))
      answer("submit", "arcade", { score = 15 })
      assert.equal("3 Ann 15", (fetched("arcade", { around = "me", count = 1 })))
      assert.equal("2 Cy 20", (fetched("arcade", { around = ids.Cy, count = 1 })))
      assert.equal("2 Cy 20, 3 Ann 15", (fetched("arcade", { first = 4 / 2, count = 2 })))
      assert.equal("1 Di 30, 2 Bo 10", (fetched("arcade", { among = { ids.Bo, ids.Di } })))
      assert.equal("", (fetched("arcade", { among = {} })))
      assert.equal("1 Di 30", (fetched("arcade", { period = "day", count = 1 })))
      rival("Ed", "laps", { time = 1, car = "A" })
      rival("Flo", "laps", { time = 2, car = "A&count=1 é+" })
      assert.equal("1 Flo A&count=1 é+", (fetched("laps", { group = "car:A&count=1 é+" })))
    end)

    it("tell of a query that is refused, while others go on", function()
      game.client:rows("nothing")
      fetched("arcade")
      local _, state, _, problem = game.client:rows("nothing")
      assert.equal("loading", state)
      assert.matches("nothing", problem)
    end)

    it("tell of a query that is too long for a URL, while others go on", function()
      local friends = {}
      for index = 1, 2000 do
        friends[index] = ("%016x"):format(index)
      end
      fetched("arcade")
      game.client:rows("arcade", { among = friends })
      wait(1)
      assert.equal("fresh", (select(2, game.client:rows("arcade"))))
      local _, _, _, problem = game.client:rows("arcade", { among = friends })
      assert.equal("the query is too long", problem)
      assert.equal(1, #game.requests)
    end)

    it("tell of a query that is too long for a proxy", function()
      game.restart {
        request = function(_, done)
          done(414, "<html>")
        end,
      }
      game.client:rows("arcade")
      wait(1)
      assert.equal("the query is too long", (select(4, game.client:rows("arcade"))))
    end)

    it("ignore a captive portal", function()
      rival("Bo", "arcade", { score = 9 })
      fetched("arcade")
      intercept(200, '{"rows":"Log in"}')
      local rows, state = game.client:rows("arcade")
      assert.same({ "1 Bo 9", "stale" }, { describe_rows(rows), state })
    end)

    it("are fetched every 15 seconds while a game draws them, and not after", function()
      for frame = 1, 600 do
        game.client:rows("arcade")
        games.frame(0)
        if frame % 10 == 0 then
          games.settle()
          now = now + 1
        end
      end
      assert.equal(4, #game.requests)
      wait(0)
      wait(100)
      wait(100)
      assert.equal(5, #game.requests)
    end)

    it("are fetched twice a second at most, the newest query first", function()
      for first = 1, 500 do
        game.client:rows("arcade", { first = first })
        games.frame(0)
        if first == 100 then
          games.settle()
        end
      end
      assert.equal(2, #game.requests)
      wait(1)
      assert.matches("first=500", game.requests[3].url)
      for _ = 1, 50 do
        wait(1)
      end
      assert.equal(2 + 64, #game.requests) -- the others were forgotten
    end)
  end)

  describe("the save", function()
    before_each(function()
      start()
    end)

    it("of version 1 is read", function()
      local player = server.register("Bo")
      game.save = ([[{"version":1,"servers":{%q:{"token":%q,"name":"Bo","serial":1,"queue":[
        {"kind":"rename","name":"Cy"},
        {"kind":"score","board":"kills","values":"{\"score\":3}","at":%d,"key":"1-a"}
      ]}}}]]):format(server.url, player.token, now)
      game.restart()
      games.settle()
      assert.equal("1 Cy 3", on_server("kills"))
    end)

    it("is left alone if it is damaged, unreadable or from a later release", function()
      ask("submit", "kills", { score = 1 })
      local whole = game.save
      local function code_for(text)
        game.save = text
        local client, _, code = game.restart()
        assert.same({ nil, text }, { client, game.save })
        return code
      end
      for length = 1, #whole - 1 do
        assert.equal("parse", code_for(whole:sub(1, length)))
      end
      for _, field in ipairs { "servers", "serial", "queue", "kind", "at", "key", "values" } do
        assert.equal("parse", code_for((whole:gsub('"' .. field .. '"', '"x"'))))
      end
      for _, queue in ipairs { '"queue":[null,%1]', '"queue":{"1":%1}' } do
        assert.equal("parse", code_for((whole:gsub('"queue":%[(.*)%]', queue))))
      end
      assert.equal("version", code_for((whole:gsub('"version":1', '"version":2'))))
      local function load()
        return nil, "no disk"
      end
      assert.same(
        { nil, "cannot read the online save: no disk", "io" },
        { game.restart { load = load } }
      )
    end)

    it("that raises has failed, so a score that is submitted again counts once", function()
      local is_broken = false
      game.restart {
        save = function()
          return not is_broken or error("disk full", 0)
        end,
      }
      ask("submit", "kills", { score = 1 })
      is_broken = true
      assert.same(
        { nil, "cannot write the online save: disk full", "io" },
        { game.client:submit("kills", { score = 10 }) }
      )
      games.settle()
      assert.same({ 1, "cannot write the online save: disk full" }, { game.client:pending() })
      is_broken = false
      ask("submit", "kills", { score = 10 })
      wait(1)
      assert.equal("1 Ann 11", on_server("kills"))
    end)

    it("that fails refuses the score, and holds back what would be forgotten", function()
      ask("submit", "kills", { score = 1 })
      game.save_problem = "disk full"
      assert.same(
        { nil, "cannot write the online save: disk full", "io" },
        { game.client:submit("kills", { score = 10 }) }
      )
      games.settle()
      assert.same({ 1, "cannot write the online save: disk full" }, { game.client:pending() })
      assert.equal("", on_server("kills")) -- since the new player's token is not saved
      game.save_problem = nil
      wait(1)
      assert.equal("1 Ann 1", on_server("kills"))
    end)
  end)

  -- spec/hosts/love_spec.lua has the real LÖVE.
  describe("in a stand-in for LÖVE", function()
    local disk, last_written, threads

    local function launch()
      return assert(require "hiscore.online.love" { url = "http://127.0.0.1:1" })
    end

    before_each(function()
      disk, threads = {}, {}
      local filesystem, thread = { newFileData = tostring }, {}
      function filesystem.getSaveDirectory()
        return "saves"
      end
      function filesystem.read(name)
        return disk[name]
      end
      filesystem.getInfo = filesystem.read
      function filesystem.write(name, content)
        disk[name], last_written = content, name
        return true
      end
      function thread.newChannel()
        return {}
      end
      function thread.newThread()
        local calls = {}
        table.insert(threads, calls)
        return setmetatable({}, {
          __index = function(_, method)
            return function()
              table.insert(calls, method)
            end
          end,
        })
      end
      rawset(_G, "love", { filesystem = filesystem, thread = thread })
    end)

    after_each(function()
      rawset(_G, "love", nil)
    end)

    it("blames the game's line for a wrong option", function()
      local _, message = pcall(function()
        return (require "hiscore.online.love" { url = "127.0.0.1:1" })
      end)
      assert.matches("^spec/server/client_spec.lua:%d+: url must be like", message)
    end)

    it("opens the frozen save of version 1, with its player and queue", function()
      for _, name in ipairs(files.list("spec/frozen/online1")) do
        disk[name] = files.read("spec/frozen/online1/" .. name)
      end
      local client = launch()
      assert.same({ id = "0123456789abcdef", name = "Zoë", banned = false }, client:player())
      assert.equal(2, client:pending())
    end)

    it("keeps the earlier save if a power cut leaves zeros in the later", function()
      local client = launch()
      for score = 1, 3 do
        assert.is_true(client:submit("arcade", { score = score }))
      end
      assert.equal(3, launch():pending())
      disk[last_written] = disk[last_written]:sub(1, -101) .. ("\0"):rep(100)
      assert.equal(2, launch():pending())
    end)

    it("does not leave a request's thread to the collector", function()
      local client = launch()
      client:rows("arcade")
      client:update()
      assert.same({ { "start", "release" } }, threads)
    end)
  end)

  it("raises on the game's line for a wrong argument", function()
    local client = games.start("http://127.0.0.1:1").client
    local function options(url)
      return { url = url, request = print, load = print, save = print }
    end
    for message, call in pairs {
      ["the options must be a table, not nil"] = { online.new },
      ['unknown field "uri" in the options'] = { online.new, { uri = "" } },
      ['not "host:80"'] = { online.new, options("host:80") },
      ['not "http://a b"'] = { online.new, options("http://a b") },
      ["values must be a table, not number"] = { client.submit, client, "arcade", 120 },
      ["values must be by column"] = { client.submit, client, "arcade", { 120 } },
      ["won must be a number or a string"] = { client.submit, client, "arcade", { won = true } },
      ["name must be a string, not nil"] = { client.rename, client },
      ["on_result must be a function, not string"] = { client.erase, client, "x" },
      ["board must be a string, not nil"] = { client.rows, client },
      ['unknown field "page" in the query'] = { client.rows, client, "arcade", { page = 1 } },
      ["count must be a number, not string"] = { client.rows, client, "arcade", { count = "1" } },
    } do
      local _, raised = pcall(function()
        call[1](call[2], call[3], call[4])
      end)
      assert.matches("client_spec%.lua:%d+: ", raised)
      assert.matches(message, raised, 1, true)
    end
  end)
end)
