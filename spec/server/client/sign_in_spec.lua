local on_each_store = require "spec.support.online_stores"

on_each_store("a recovery code in hiscore.online", function(scene)
  local servers, server, game, wait = scene.servers, scene.server, scene.game, scene.wait
  local ask, answer, on_server = scene.ask, scene.answer, scene.on_server

  local MERGE = { merge = true }
  local home, code, id

  -- Bo has 100 kills on another device. The scene's game is Ann's.
  before_each(function()
    scene.start()
    home, code = scene.games.start(server.url, { name = "Bo" }), nil
    home.client:code(function(result, message)
      code = assert(result, message)
    end)
    home.client:submit("kills", { score = 100 })
    wait(0)
    id = home.client:player().id
  end)

  -- Ann has 1 kill, 2 that counted without her knowing, and 4 that were never sent.
  local function play_as_ann()
    answer("submit", "kills", { score = 1 })
    scene.lose_replies()
    local told = { answer("submit", "kills", { score = 2 }), ask("submit", "kills", { score = 4 }) }
    game.loses = nil
    return game.client:player().id, told
  end

  it("joins a new device to the player, for good, and is never saved", function()
    local told = ask("sign_in", code:lower())
    answer("submit", "kills", { score = 1 })
    assert.same({ id = id, name = "Bo", banned = false }, told.result)
    game.restart()
    answer("submit", "kills", { score = 2 })
    home.client:submit("kills", { score = 4 })
    wait(0)
    assert.equal("1 Bo 107", on_server("kills"))
    assert.is_nil((game.save .. home.save):lower():find(code:lower(), 1, true))
  end)

  it("changes nothing if it is wrong or has ended", function()
    local ann = play_as_ann()
    home.client:code(function() end)
    wait(0)
    for _, wrong in ipairs { code, "nonsense" } do
      assert.equal("unauthorized", answer("sign_in", wrong).code)
      assert.equal("unauthorized", scene.answer_with(MERGE, "sign_in", wrong).code)
    end
    assert.same({ ann, "1 Bo 100, 2 Ann 7" }, { game.client:player().id, on_server("kills") })
  end)

  it("is tried once when the server is away, or something else answers", function()
    server.kill()
    local told = { ask("code"), answer("sign_in", code) }
    server.restart()
    told[3] = ask("sign_in", code)
    scene.intercept(200, '{"code":"WELCOME"}')
    wait(60)
    for _, refusal in ipairs(told) do
      assert.equal("unavailable", refusal.code)
    end
    assert.is_nil(game.client:player())
  end)

  it("leaves the earlier player their token and their queue", function()
    local ann, told = play_as_ann()
    assert.equal(ann, answer("sign_in", code).result.earlier)
    answer("submit", "kills", { score = 8 })
    assert.equal("1 Bo 108, 2 Ann 7", on_server("kills"))
    assert.same({ "duplicate", 2 }, { told[1].result.outcome, told[2].result.rank })
    game.restart():profile(ann):submit("kills", { score = 16 })
    answer("erase")
    assert.equal("1 Ann 23", on_server("kills"))
  end)

  it("sends the queue of an earlier player who never registered as theirs", function()
    ask("submit", "kills", { score = 1 })
    game.client:sign_in(code, function()
      game.restart()
    end)
    wait(0)
    assert.same({ id, "1 Bo 100, 2 Ann 1" }, { game.client:player().id, on_server("kills") })
  end)

  it("merges the earlier player in, with each score counted once", function()
    play_as_ann()
    local player = scene.answer_with(MERGE, "sign_in", code).result
    assert.same({ id = id, name = "Bo", banned = false }, player)
    assert.equal("1 Bo 107", on_server("kills"))
  end)

  it("merges once if the reply is lost and the player tries again", function()
    play_as_ann()
    function game.loses(request)
      return request.url:find("/tokens")
    end
    assert.equal("unavailable", scene.answer_with(MERGE, "sign_in", code).code)
    game.loses = nil
    assert.equal(id, scene.answer_with(MERGE, "sign_in", code).result.id)
    assert.equal("1 Bo 107", on_server("kills"))
  end)

  it("lets an erasure that waits take only the earlier player", function()
    play_as_ann()
    local erased = ask("erase")
    assert.equal(id, scene.answer_with(MERGE, "sign_in", code).result.id)
    assert.same({ true, "1 Bo 100" }, { erased.result, on_server("kills") })
  end)

  it("lets in a player on a banned player's device, but merges nobody", function()
    answer("submit", "kills", { score = 1 })
    scene.as_admin("PATCH", { banned = true })
    assert.equal("banned", scene.answer_with(MERGE, "sign_in", code).code)
    answer("sign_in", code)
    answer("submit", "kills", { score = 2 })
    assert.same({ false, "1 Bo 102" }, { game.client:player().banned, on_server("kills") })
  end)

  it("brings back a player whose tokens were ended, with their queue", function()
    answer("submit", "kills", { score = 1 })
    local ann = game.client:player().id
    ask("submit", "kills", { score = 2 })
    local new =
      server.ok("POST", "/v1/players/" .. ann .. "/code", servers.ADMIN, { revoke = true })
    assert.same({ id = ann, name = "Ann", banned = false }, answer("sign_in", new.code).result)
    assert.equal("1 Bo 100, 2 Ann 3", on_server("kills"))
  end)

  describe("after the device's token has ended", function()
    local function revoke(player)
      local path = "/v1/players/" .. player .. "/code"
      return server.ok("POST", path, servers.ADMIN, { revoke = true }).code
    end

    it("counts each score once, through a new player and a merge", function()
      local ann, told = play_as_ann()
      local new = revoke(ann)
      wait(60)
      assert.equal("1 Bo 100, 2 Ann 4, 3 Ann 3", on_server("kills"))
      assert.equal("duplicate", told[1].result.outcome)
      assert.equal(ann, scene.answer_with(MERGE, "sign_in", new).result.id)
      assert.equal("1 Bo 100, 2 Ann 7", on_server("kills"))
    end)

    it("counts each score once when ten later devices ended it", function()
      local own = answer("code").result
      play_as_ann()
      for _ = 1, 10 do
        assert.equal(201, (server.request("POST", "/v1/tokens", { body = { code = own } })))
      end
      game.restart()
      wait(60)
      scene.answer_with(MERGE, "sign_in", own)
      assert.equal("1 Bo 100, 2 Ann 7", on_server("kills"))
    end)

    it("counts each score once when its player had been merged into another", function()
      local ann = play_as_ann()
      server.ok("POST", "/v1/players/" .. ann .. "/merge", servers.ADMIN, { into = id })
      assert.equal(id, scene.answer_with(MERGE, "sign_in", revoke(id)).result.id)
      assert.equal("1 Bo 107", on_server("kills"))
    end)

    it("counts a score once that only the new player's try delivered", function()
      answer("submit", "kills", { score = 1 })
      function game.rewrites(request)
        request.url = request.url:gsub("/kills/", "/astray/")
      end
      scene.lose_replies()
      answer("submit", "kills", { score = 2 })
      local new = revoke(game.client:player().id)
      game.rewrites, game.loses =
        nil, function(request)
          return request.url:find("/scores")
        end
      wait(60)
      assert.equal("1 Bo 100, 2 Ann 2, 3 Ann 1", on_server("kills"))
      game.loses = nil
      scene.answer_with(MERGE, "sign_in", new)
      assert.same({ 0, "1 Bo 100, 2 Ann 3" }, { game.client:pending(), (on_server("kills")) })
    end)

    it("signs in with a merge, although the game has not noticed", function()
      answer("submit", "kills", { score = 1 })
      local ann = game.client:player().id
      local told = scene.answer_with(MERGE, "sign_in", revoke(ann))
      assert.same({ result = { id = ann, name = "Ann", banned = false } }, told)
    end)
  end)

  it("has a device follow its player into the admin's merge", function()
    local ann = play_as_ann()
    server.ok("POST", "/v1/players/" .. ann .. "/merge", servers.ADMIN, { into = id })
    wait(60)
    local rows, me = scene.fetched("kills")
    assert.same({ "1 Bo 107", id }, { rows, me.player })
    assert.same({ id = id, name = "Bo", banned = false }, game.restart():player())
    assert.same({ id = id, name = "Cy", banned = false }, answer("rename", "Cy").result)
    assert.same({ true, "" }, { answer("erase").result, on_server("kills") })
  end)
end)
