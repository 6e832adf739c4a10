describe("hiscore.online", function()
  local scene = require "spec.support.online_scene"()
  local games, server, game = scene.games, scene.server, scene.game
  local wait, answer, describe_rows = scene.wait, scene.answer, scene.describe_rows
  local fetched, rival, intercept = scene.fetched, scene.rival, scene.intercept
  local start = scene.start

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
      scene.now = scene.now + 30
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
          scene.now = scene.now + 1
        end
      end
      assert.equal(4, #game.requests)
      wait(0)
      wait(100)
      wait(100)
      assert.equal(5, #game.requests)
    end)

    it("are fetched eight a second at most when new, the newest query first", function()
      for first = 1, 500 do
        game.client:rows("arcade", { first = first })
        games.frame(0)
      end
      games.settle()
      assert.equal(8, #game.requests)
      wait(1)
      assert.matches("first=500", game.requests[9].url)
      for _ = 1, 12 do
        wait(1)
      end
      assert.equal(8 + 64, #game.requests) -- The others are off the screen.
    end)

    it("all load when a game keeps asking for many, and are refreshed twice a second", function()
      local function count_loaded()
        local loaded = 0
        for first = 1, 200 do
          local _, state = game.client:rows("arcade", { first = first })
          loaded = loaded + (state == "loading" and 0 or 1)
        end
        return loaded
      end
      for second = 0, 24 do
        assert.equal(8 * second, count_loaded())
        wait(1)
      end
      game.requests = {}
      for _ = 1, 5 do
        assert.equal(200, count_loaded())
        wait(1)
      end
      assert.equal(10, #game.requests)
    end)
  end)
end)
