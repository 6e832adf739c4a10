local dkjson = require "dkjson"

describe("hiscore.online", function()
  local scene = require "spec.support.online_scene"()
  local games, server, game = scene.games, scene.server, scene.game
  local wait, ask, answer = scene.wait, scene.ask, scene.answer
  local on_server, fetched, on_store = scene.on_server, scene.fetched, scene.on_store
  local lose_replies, divert, intercept = scene.lose_replies, scene.divert, scene.intercept
  local start = scene.start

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
      assert.same(
        { 3, "cannot reach the server: connection refused", 0 },
        { game.client:pending() }
      )
      server.restart()
      game.restart()
      game.requests = {}
      answer("submit", "last", { score = 4 })
      local sent = {}
      for _, request in ipairs(game.requests) do
        sent[#sent + 1] = tonumber((request.body or ""):match('"score":(%d+)') or "")
      end
      assert.same({ 5, 9, 2, 4 }, sent)
      assert.equal("1 Ann 4", on_server("last"))
      assert.same({ 0, nil, 0 }, { game.client:pending() })
    end)

    it("is tried again after pauses that double, up to a minute", function()
      server.kill()
      answer("submit", "kills", { score = 1 })
      local tries = {}
      for second = 1, 200 do
        local before = #game.requests
        scene.now = scene.now + 1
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
      local refusal = answer("submit", "arcade", { score = 666 })
      assert.same({ 0, assert(refusal.message), 0 }, { game.client:pending() })
      answer("submit", "arcade", { score = 1 })
      assert.same({ 0, nil, 0 }, { game.client:pending() })
    end)

    it("leaves the queue on a final refusal, and the next one goes", function()
      local told = {
        invalid = ask("submit", "laps", { time = 0, car = "A" }),
        refused = ask("submit", "arcade", { score = 666 }),
      }
      on_store("seal", "last")
      told.sealed = ask("submit", "last", { score = 1 })
      answer("submit", "arcade", { score = 1 })
      for code, refusal in pairs(told) do
        assert.equal(code, refusal.code)
        assert.is_string(refusal.message)
      end
      assert.equal("1 Ann 1", on_server("arcade"))
      assert.same({ 0, nil, 0 }, { game.client:pending() })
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
      scene.now = scene.now + 60
      games.play_until(function()
        game.via = game.requests[41]
          and "http://127.0.0.1:" .. select(2, scene.listener:getsockname())
        return game.client:player()
      end)
      scene.listener:accept():close()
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
      scene.now = scene.now + 29
      games.frame()
      assert.same({ 1, nil, 0 }, { game.client:pending() })
      scene.now = scene.now + 1
      games.frame()
      assert.same({ 1, "cannot reach the server: timeout", 0 }, { game.client:pending() })
      scene.listener, game.via = scene.listener:close() and nil, nil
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
      assert.same({ 1, "cannot reach the server: no network", 0 }, { game.client:pending() })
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
      local queue = saved.servers[server.url].accounts[1].queue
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
    assert.same({ 1, "the limit is 1 writes a minute", 0 }, { game.client:pending() })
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
    assert.same({ 1, "the server takes no more players", 0 }, { game.client:pending() })
  end)

  it("drops a score that is over the server's limit for a body", function()
    start("body = 100")
    assert.equal("too_large", answer("submit", "laps", { time = 1, car = ("x"):rep(200) }).code)
  end)
end)
