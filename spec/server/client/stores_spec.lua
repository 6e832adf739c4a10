local dkjson = require "dkjson"
local files = require "spec.support.files"

describe("hiscore.online and a server whose store changes", function()
  local scene = require "spec.support.online_scene"()
  local servers, server, game = scene.servers, scene.server, scene.game
  local wait, ask, answer = scene.wait, scene.ask, scene.answer
  local on_server, fetched, as_admin = scene.on_server, scene.fetched, scene.as_admin
  local lose_replies, start, reconfigure = scene.lose_replies, scene.start, scene.reconfigure

  before_each(function()
    start()
  end)

  local function use_store(name)
    reconfigure("game.db", name)
  end

  local function count_players()
    local store = assert(require("hiscore.sqlite").open(servers.folder() .. "/game.db"))
    local count = require("hiscore.game.game").open(store, true).players:count()
    store:close()
    return count
  end

  local function copy_store(from, to)
    server.stop()
    files.write(servers.folder() .. "/" .. to, files.read(servers.folder() .. "/" .. from))
  end

  it("stays one player when a game reads from an empty store", function()
    answer("submit", "kills", { score = 1 })
    local player = game.client:player()
    use_store("empty.db")
    assert.equal("", (fetched("kills")))
    use_store("game.db")
    answer("submit", "kills", { score = 2 })
    assert.same(
      { player, "1 Ann 3", 1 },
      { game.client:player(), on_server("kills"), count_players() }
    )
  end)

  it("sends the real store, once and in order, what wrong ones took", function()
    answer("submit", "kills", { score = 1 })
    lose_replies()
    answer("submit", "kills", { score = 10 })
    game.loses = nil
    for _, name in ipairs { "wrong.db", "other.db" } do
      use_store(name)
      ask("submit", "kills", { score = 100 })
      ask("submit", "last", { score = name == "wrong.db" and 9 or 5 })
      wait(60)
      assert.same({ 0, nil, 0 }, { game.client:pending() })
    end
    answer("rename", "Bo")
    for _ = 1, 2 do
      use_store("game.db")
      game.restart()
      wait(0)
      assert.same(
        { "1 Bo 211", "1 Bo 5", 1 },
        { on_server("kills"), on_server("last"), count_players() }
      )
      use_store("wrong.db")
      game.restart()
      wait(0)
      assert.equal("1 Bo 210", on_server("kills"))
    end
  end)

  it("does so too when another copy of the game saw the real store last", function()
    answer("submit", "kills", { score = 1 })
    use_store("wrong.db")
    ask("submit", "kills", { score = 2 })
    wait(60)
    ask("submit", "kills", { score = 4 })
    game.client:update()
    local saved = dkjson.decode(game.save)
    local stores = saved.servers[server.url].stores
    stores[1].left_at, stores[2].left_at = nil, scene.now
    game.save = dkjson.encode(saved)
    wait(0)
    use_store("game.db")
    wait(3600)
    assert.equal("1 Ann 7", on_server("kills"))
  end)

  it("keeps looking for the real store past one that knows no token", function()
    answer("submit", "kills", { score = 1 })
    use_store("wrong.db")
    ask("submit", "kills", { score = 2 })
    wait(60)
    use_store("other.db")
    wait(3600)
    use_store("game.db")
    wait(3600)
    assert.equal("1 Ann 3", on_server("kills"))
  end)

  it("forgets after 30 days what it kept for a store that is gone", function()
    answer("submit", "kills", { score = 1 })
    use_store("new.db")
    ask("submit", "kills", { score = 77 })
    wait(60)
    assert.matches(":77}", game.save)
    local long_ago = ("%d"):format(scene.now - 31 * 86400)
    game.save =
      game.save:gsub('("since":)%d+', "%1" .. long_ago):gsub('("left_at":)%d+', "%1" .. long_ago)
    game.restart()
    answer("submit", "kills", { score = 1 })
    assert.not_matches('"values"', game.save)
  end)

  it("keeps no scores for a later store that it only read, or left a day ago", function()
    answer("submit", "kills", { score = 1 })
    use_store("empty.db")
    fetched("kills")
    use_store("game.db")
    answer("submit", "kills", { score = 2 })
    assert.not_matches('"values"', game.save)
    use_store("empty.db")
    ask("submit", "kills", { score = 4 })
    wait(60)
    use_store("game.db")
    wait(3600)
    game.save = game.save:gsub('("left_at":)%d+', ("%%1%d"):format(os.time() - 2 * 86400))
    answer("submit", "kills", { score = 8 })
    assert.same({ "1 Ann 15" }, { on_server("kills"), game.save:match('"values"') })
  end)

  for _, store in ipairs { "early.db", "game.db" } do
    it(
      "drops the name and queue of a player who is erased after a restore, in " .. store,
      function()
        copy_store("game.db", "early.db")
        use_store("game.db")
        answer("rename", "Real Name")
        use_store("early.db")
        ask("submit", "kills", { score = 2 })
        wait(60)
        use_store(store)
        game.restart()
        answer("submit", "kills", { score = 1 })
        local told = ask("submit", "kills", { score = 4 })
        as_admin("DELETE")
        wait(60)
        wait(60)
        assert.same({ "erased", "" }, { told.code, on_server("kills") })
        assert.not_matches("Real Name", game.save)
      end
    )
  end

  it("takes a token that a proxy dropped for no word on the player", function()
    answer("submit", "kills", { score = 1 })
    lose_replies()
    answer("submit", "kills", { score = 100 })
    game.loses = nil
    game.rewrites = function(request)
      request.headers.Authorization = nil
    end
    wait(60)
    wait(60)
    game.rewrites = nil
    wait(60)
    assert.same({ "1 Ann 101", 1 }, { on_server("kills"), count_players() })
  end)

  it("registers anew after a restore, and tries the old token first at each start", function()
    copy_store("game.db", "early.db")
    use_store("game.db")
    answer("submit", "kills", { score = 1 })
    local player = game.client:player()
    use_store("early.db")
    ask("submit", "kills", { score = 2 })
    wait(60)
    assert.equal("1 Ann 2", on_server("kills"))
    assert.not_equal(player.id, game.client:player().id)
    use_store("game.db")
    game.restart()
    answer("submit", "kills", { score = 4 })
    assert.same({ player, "1 Ann 5" }, { game.client:player(), on_server("kills") })
  end)

  it("is not locked out by a ban and an empty store", function()
    answer("rename", "Ann")
    as_admin("PATCH", { banned = true })
    answer("submit", "kills", { score = 1 })
    as_admin("PATCH", { banned = false })
    use_store("empty.db")
    ask("submit", "kills", { score = 2 })
    wait(60)
    use_store("game.db")
    ask("submit", "kills", { score = 4 })
    wait(60)
    assert.equal("1 Ann 6", on_server("kills"))
  end)

  it("finishes an erasure when the real store is back", function()
    answer("submit", "kills", { score = 1 })
    use_store("empty.db")
    assert.is_true(answer("erase").result)
    use_store("game.db")
    fetched("kills")
    assert.equal("", on_server("kills"))
  end)

  it("backs off from registering while every new token is refused", function()
    game.rewrites = function(request)
      request.headers.Authorization = request.headers.Authorization and "Bearer 0.0"
    end
    ask("submit", "kills", { score = 1 })
    for _ = 1, 5 do
      wait(60)
    end
    assert.equal(5, select(2, game.save:gsub('"text"', "")))
    game.rewrites = nil
    wait(60)
    assert.equal("1 Ann 1", on_server("kills"))
  end)

  describe("under another URL", function()
    local player

    before_each(function()
      answer("submit", "kills", { score = 1 })
      player = game.client:player()
      lose_replies()
      answer("submit", "kills", { score = 2 })
      ask("submit", "kills", { score = 4 })
      game.loses, game.via, game.requests = nil, server.url, {}
    end)

    for title, options in pairs {
      ["carries on with https and another port"] = { url = "https://127.0.0.1:1" },
      ["carries on from moved_from"] = { url = "http://localhost:1", moved_from = true },
    } do
      it(title, function()
        game.restart { url = options.url, moved_from = options.moved_from and server.url .. "/" }
        local known = game.client:player()
        wait(0)
        game.restart()
        answer("submit", "kills", { score = 8 })
        assert.same({ "1 Ann 15", player }, { on_server("kills"), known })
      end)

      it(title .. ", for every profile", function()
        assert(game.client:profile("Kid"):submit("arcade", { score = 5 }))
        game.restart { url = options.url, moved_from = options.moved_from and server.url }
        wait(0)
        assert.equal("1 Kid 5", on_server("arcade"))
      end)
    end

    it("shows no token to another host, though it has the same store", function()
      local token = game.save:match('"(' .. player.id .. '%..-)"')
      game.restart { url = "http://localhost:1" }
      answer("submit", "last", { score = 1 })
      assert.equal("1 Ann 3", on_server("kills"))
      assert.not_equal(player.id, game.client:player().id)
      assert.is_nil(dkjson.encode(game.requests):find(token, 1, true))
    end)

    it("keeps a second server of the host apart", function()
      local second = servers.start {}
      second.kill()
      game.via = nil
      game.restart { url = second.url }
      answer("submit", "arcade", { score = 6 })
      game.restart { url = server.url }
      wait(0)
      second.restart()
      game.restart { url = second.url }
      wait(0)
      assert.same({ "1 Ann 7", "" }, { on_server("kills"), on_server("arcade") })
      assert.equal("1 Ann 6", (second.rows("arcade")))
    end)

    it("counts nothing twice if the game goes back to the old one", function()
      for _, url in ipairs { "https://127.0.0.1:1", server.url } do
        game.restart { url = url }
        wait(0)
        assert.same({ "1 Ann 7", 0 }, { on_server("kills"), (game.client:pending()) })
      end
    end)

    it("forgets the old one after 30 days", function()
      game.restart { url = "https://127.0.0.1:1" }
      wait(0)
      scene.now = scene.now + 31 * 86400
      game.restart()
      wait(0)
      assert.is_nil(dkjson.decode(game.save).servers[server.url])
    end)

    it("leaves a second server of the old host out of moved_from", function()
      local second = servers.start {}
      local other = scene.games.start(second.url, game.disk)
      assert(other.client:submit("arcade", { score = 6 }))
      other.client = nil
      for _ = 1, 2 do
        game.restart { url = "http://localhost:1", moved_from = server.url }
        wait(0)
      end
      other.restart()
      wait(0)
      assert.same({ "", "1 Ann 6" }, { on_server("arcade"), (second.rows("arcade")) })
    end)

    it("loses no score to a server that has a copy of the store", function()
      copy_store("game.db", "staging.db")
      local staging = servers.start {
        config = [[return { store = "staging.db",
          boards = { kills = { keep = "sum", writers = "players" } } }]],
      }
      game.via = nil
      server.restart()
      for _, url in ipairs { staging.url, server.url } do
        game.restart { url = url }
        wait(0)
      end
      ask("submit", "kills", { score = 500 })
      for _, url in ipairs { staging.url, server.url } do
        game.restart { url = url }
        wait(0)
      end
      assert.same({ "1 Ann 507", "1 Ann 7" }, { on_server("kills"), (staging.rows("kills")) })
    end)
  end)

  describe("before the player is registered", function()
    it("carries on under another URL, and back", function()
      ask("submit", "kills", { score = 7 })
      game.via = server.url
      for _, url in ipairs { "https://127.0.0.1:1", server.url } do
        game.restart { url = url }
        wait(0)
        assert.equal("1 Ann 7", on_server("kills"))
      end
    end)

    it("gives a second server no score of a client that is open", function()
      local told, first, second =
        ask("submit", "arcade", { score = 7 }), game.client, servers.start {}
      game.restart { url = second.url }
      wait(0)
      game.client = first
      wait(1)
      assert.same({ "added", "" }, { told.result.outcome, (second.rows("arcade")) })
    end)
  end)
end)
