local on_each_store = require "spec.support.online_stores"
local shell = require "spec.support.shell"

on_each_store("hiscore.online in a game of levels and days", function(scene, kind)
  local servers, server, game, wait = scene.servers, scene.server, scene.game, scene.wait
  local ask, answer, on_server = scene.ask, scene.answer, scene.on_server

  local function standings(...)
    game.client:standings(...)
    wait(1)
    local found, state, problem = game.client:standings(...)
    assert.same({ "fresh" }, { state, problem })
    local places = {}
    for board, standing in pairs(found) do
      places[board] = ("%d of %d, %d"):format(standing.rank, standing.total, standing.values.score)
    end
    return places
  end

  local function about(board, query)
    scene.fetched(board, query)
    return (select(5, game.client:rows(board, query)))
  end

  it("gives the player's standings by board, and follows their scores", function()
    scene.start()
    assert.same({}, standings("level-*"))
    assert.same({}, game.requests)
    scene.rival("Bo", "level-1", { score = 9 })
    scene.rival("Bo", "level-3", { score = 9 })
    answer("submit", "level-1", { score = 5 })
    answer("submit", "level-2", { score = 6 })
    answer("submit", "kills", { score = 7 })
    assert.same({ {}, "loading" }, { game.client:standings("level-*") })
    assert.same({ ["level-1"] = "2 of 2, 5", ["level-2"] = "1 of 1, 6" }, standings("level-*"))
    answer("submit", "level-1", { score = 10 })
    assert.equal("1 of 2, 10", standings("level-*")["level-1"])
    assert.same({ kills = "1 of 1, 7" }, standings { "kills", "level-3" })
    assert.same({ ["level-2"] = "1 of 1, 6" }, standings({ "level-2" }, { period = "day" }))
    assert.same({}, standings {})
    game.client:standings("stage-*")
    wait(1)
    assert.matches("stage", (select(3, game.client:standings("stage-*"))))
    answer("erase")
    answer("rename", "Cy")
    assert.same({ {}, "loading" }, { game.client:standings("level-*") })
  end)

  -- For a spec that is slow on Redis, or that names its own store.
  local on_sqlite = kind == "SQLite" and it or function() end

  on_sqlite("shows standings only once every page has come", function()
    scene.start()
    answer("rename", "Ann")
    for level = 1, 1001 do
      local body = { player = game.client:player().id, values = { score = level + 1000 } }
      server.ok("POST", "/v1/boards/level-" .. level .. "/scores", servers.ADMIN, body)
    end
    function game.loses(request)
      return request.url:find("after=")
    end
    game.client:standings("level-*")
    wait(0)
    local found, state, problem = game.client:standings("level-*")
    assert.same({ {}, "loading" }, { found, state })
    assert.matches("lost", problem)
    game.loses = nil
    local places = standings("level-*")
    for level = 1, 1001 do
      assert.equal("1 of 1, " .. level + 1000, places["level-" .. level])
    end
  end)

  it("takes a board's name of 128 bytes", function()
    scene.start()
    local name = "level-" .. ("x"):rep(122)
    assert.equal(1, answer("submit", name, { score = 1 }).result.rank)
    assert.equal("invalid", (select(3, game.client:submit(name .. "x", { score = 1 }))))
  end)

  it("parks only the score that is past the rate of new boards", function()
    scene.start("new_boards = 1")
    ask("submit", "level-1", { score = 1 })
    local told = ask("submit", "level-2", { score = 2 })
    answer("submit", "level-1", { score = 3 })
    assert.same({ "rate_limited", "1 Ann 3" }, { told.code, on_server("level-1") })
    assert.same({ 0, told.message, 1 }, { game.client:pending() })
  end)

  it("parks only the score for which a family has no room", function()
    scene.start("boards = 1")
    ask("submit", "level-1", { score = 1 })
    local told = ask("submit", "level-2", { score = 2 })
    answer("submit", "level-1", { score = 3 })
    assert.same({ "full", "1 Ann 3" }, { told.code, on_server("level-1") })
    assert.same({ 0, told.message, 1 }, { game.client:pending() })
    scene.reconfigure()
    wait(3600)
    assert.equal("1 Ann 2", on_server("level-2"))
  end)

  it("drops a score for an event that has closed", function()
    scene.start()
    scene.reconfigure("prizes =", 'cup = { closes = "2020-01-01T00:00:00Z" }, prizes =')
    local told = answer("submit", "cup", { score = 1 })
    assert.equal("refused", told.code)
    assert.same({ 0, told.message, 0 }, { game.client:pending() })
    assert.not_matches("cup", game.save)
  end)

  it("gives the total, and counts a period down by the server's clock", function()
    scene.start()
    scene.rival("Bo", "arcade", { score = 1 })
    scene.rival("Cy", "arcade", { score = 2 })
    scene.now = scene.now - 3 * 86400
    assert.is_nil((select(5, game.client:rows("arcade", { count = 1 }))))
    assert.same({ total = 2 }, about("arcade", { count = 1 }))
    local period = about("arcade", { period = "day" }).period
    local _, reply = server.request("GET", "/v1/boards/arcade/scores?period=day")
    assert.same({ reply.period.key, reply.period.seed }, { period.key, assert(period.seed) })
    assert.near(reply.period.ends - reply.now, period.ends_in, 5)
    local left = period.ends_in
    scene.now = scene.now + 1
    period = select(5, game.client:rows("arcade", { period = "day" })).period
    assert.equal(math.max(left - 1, 0), period.ends_in)
  end)

  on_sqlite("moves on at midnight, and counts a run for the day on which it began", function()
    local MIDNIGHT, today = 20000 * 86400, { period = "day" }
    local function serve_at(time, port)
      local clock =
        "local time = os.time; function os.time(date) return date and time(date) or %d end"
      return servers.start {
        config = 'return { store = "game.db", boards = { daily = { every = { "day" } } } }',
        before = "export LUA_INIT=" .. shell.quote(clock:format(time)),
        port = port,
      }
    end
    local before = serve_at(MIDNIGHT - 5)
    local played = scene.games.start(before.url)
    setmetatable(game, { __index = played, __newindex = played })
    local first = about("daily", today).period
    assert.equal(5, first.ends_in)
    before.kill()
    local after = serve_at(MIDNIGHT + 1, before.port)
    scene.now = scene.now + 6
    assert.same({ "stale", 0 }, { (select(2, game.client:rows("daily", today))), first.ends_in })
    assert.equal(MIDNIGHT, about("daily", today).period.starts)
    assert.is_true(game.client:submit("daily", { score = 7 }, nil, { period = first.key }))
    game.restart()
    wait(0)
    assert.equal("1 Ann 7", (after.rows("daily", "period=" .. first.key)))
    assert.equal("", (after.rows("daily", "period=day")))
  end)
end)
