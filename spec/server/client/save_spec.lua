describe("hiscore.online", function()
  local scene = require "spec.support.online_scene"()
  local games, server, game = scene.games, scene.server, scene.game
  local wait, ask = scene.wait, scene.ask
  local on_server, start = scene.on_server, scene.start

  describe("the save", function()
    before_each(function()
      start()
    end)

    it("of version 1 is read", function()
      local token = server.register("Bo").token
      game.save = ([[{"version":1,"servers":{%q:{"token":%q,"name":"Bo","serial":1,"queue":[
        {"kind":"rename","name":"Cy"},
        {"kind":"score","board":"kills","values":"{\"score\":3}","at":%d,"key":"1-a"}
      ]}}}]]):format(server.url, token, scene.now)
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
        assert.same({ true, text }, { client == nil, game.save })
        return code
      end
      for length = 1, #whole - 1 do
        assert.equal("parse", code_for(whole:sub(1, length)))
      end
      for _, field in ipairs {
        "servers",
        "tokens",
        "queue",
        "kind",
        "at",
        "key",
        "values",
      } do
        assert.equal("parse", code_for((whole:gsub('"' .. field .. '"', '"x"'))))
      end
      for _, queue in ipairs { '"queue":[null,%1]', '"queue":{"1":%1}' } do
        assert.equal("parse", code_for((whole:gsub('"queue":%[(%b{})%]', queue))))
      end
      assert.equal("version", code_for((whole:gsub('"version":2', '"version":3'))))
      local function load()
        return nil, "no disk"
      end
      assert.same(
        { nil, "cannot read the online save: no disk", "io" },
        { game.restart { load = load } }
      )
    end)

    it("is shared by two copies of a game, which lose and double nothing", function()
      local other = games.start(server.url, game.disk)
      server.kill()
      for _ = 1, 3 do
        ask("submit", "kills", { score = 1 })
        assert(other.client:submit("kills", { score = 10 }))
      end
      assert.equal(6, (other.client:pending()))
      server.restart()
      wait(0)
      wait(60)
      assert.equal("1 Ann 33", on_server("kills"))
      assert.same(game.client:player(), other.client:player())
      assert.equal(0, (game.restart():pending()))
    end)

    it("is left alone if a later release writes it while the game runs", function()
      game.save = '{"version":3}'
      assert.equal("io", (select(3, game.client:submit("kills", { score = 1 }))))
      wait(1)
      assert.equal('{"version":3}', game.save)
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
      assert.same({ 1, "cannot write the online save: disk full", 0 }, { game.client:pending() })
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
      assert.same({ 1, "cannot write the online save: disk full", 0 }, { game.client:pending() })
      assert.equal("", on_server("kills")) -- since the new player's token is not saved
      game.save_problem = nil
      wait(1)
      assert.equal("1 Ann 1", on_server("kills"))
    end)
  end)
end)
