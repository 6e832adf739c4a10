local dkjson = require "dkjson"

describe("a parked score of hiscore.online", function()
  local scene = require "spec.support.online_scene"()
  local server, game, wait = scene.server, scene.game, scene.wait
  local ask, answer, on_server = scene.ask, scene.answer, scene.on_server
  local intercept, start, reconfigure = scene.intercept, scene.start, scene.reconfigure

  before_each(function()
    start()
  end)

  local RAISE = 'assert(values.score ~= 13, "a bug") return values.score ~= 666'

  it("is kept through a wrong configuration, and tried at each start and hourly", function()
    local told = {
      not_found = ask("submit", "bonus", { score = 1 }),
      bad_request = ask("submit", "arcade", { points = 1 }),
      forbidden = ask("submit", "prizes", { score = 3 }),
    }
    answer("submit", "kills", { score = 1 })
    for code, refusal in pairs(told) do
      assert.equal(code, refusal.code)
    end
    assert.same({ 0, told.forbidden.message, 3 }, { game.client:pending() })
    wait(3600)
    reconfigure("prizes = {", 'prizes = { writers = "players",')
    wait(3599)
    assert.equal("", on_server("prizes"))
    wait(1)
    assert.equal("1 Ann 3", on_server("prizes"))
    reconfigure("prizes =", "bonus = {}, prizes =")
    game.restart()
    wait(0)
    assert.same({ "1 Ann 1", 1 }, { on_server("bonus"), (select(3, game.client:pending())) })
  end)

  it("is kept through a proxy's wrong prefix, as are a name and an erasure", function()
    answer("rename", "Ann")
    local function misdirect(request)
      request.url = request.url:gsub("/v1/", "/scores/v1/")
    end
    game.rewrites = misdirect
    game.restart()
    for _ = 1, 20 do
      assert.equal("not_found", answer("submit", "kills", { score = 1 }).code)
    end
    answer("rename", "Bo")
    assert.equal(20, (select(3, game.client:pending())))
    game.rewrites = nil
    wait(3600)
    assert.equal("1 Bo 20", on_server("kills"))
    game.rewrites = misdirect
    local told = answer("erase")
    game.rewrites = nil
    wait(60)
    assert.same({ true, "" }, { told.result, on_server("kills") })
  end)

  it("goes ahead of a later score once its board is there", function()
    answer("submit", "bonus", { score = 1 })
    reconfigure("prizes =", 'bonus = { keep = "last" }, prizes =')
    answer("submit", "bonus", { score = 2 })
    wait(3600)
    assert.equal("1 Ann 2", on_server("bonus"))
  end)

  it("holds up only the later scores of a board whose order matters", function()
    reconfigure("return values.score ~= 666", RAISE)
    for _, board in ipairs { "kills", "last" } do
      assert.equal("unavailable", answer("submit", board, { score = 13 }).code)
      answer("submit", board, { score = 1 })
    end
    assert.same({ "1 Ann 1", "" }, { on_server("kills"), on_server("last") })
    local waiting, _, parked = game.client:pending()
    assert.same({ 0, 3 }, { waiting, parked })
    reconfigure()
    wait(3600)
    assert.same({ "1 Ann 14", "1 Ann 1" }, { on_server("kills"), on_server("last") })
  end)

  it("leaves room for other boards, however many scores wait behind it", function()
    reconfigure("return values.score ~= 666", RAISE)
    answer("submit", "last", { score = 13 })
    local saved = dkjson.decode(game.save)
    local queue = saved.servers[server.url].accounts[1].queue
    for index = 2, 1001 do
      queue[index] = {
        kind = "score",
        key = "k" .. index,
        board = "last",
        values = '{"score":13}',
        at = scene.now,
      }
    end
    game.save = dkjson.encode(saved)
    game.restart()
    wait(0)
    assert.equal("added", answer("submit", "arcade", { score = 5 }).result.outcome)
  end)

  it("may have met a 405, but not an outage", function()
    answer("rename", "Ann")
    game.rewrites = function(request)
      request.url = request.url:gsub("/v1/boards/arcade/scores", "/healthz")
    end
    assert.equal("method_not_allowed", answer("submit", "arcade", { score = 1 }).code)
    assert.equal("added", answer("submit", "kills", { score = 1 }).result.outcome)
    ask("submit", "kills", { score = 1 })
    intercept(503, '{"error":"the store is down","code":"unavailable"}')
    assert.same({ 1, "the store is down", 1 }, { game.client:pending() })
  end)

  it("is dropped after 30 days by the server's clock, not by the game's", function()
    answer("submit", "bonus", { score = 1 })
    wait(365 * 86400)
    assert.equal(1, (select(3, game.client:pending())))
    game.save = game.save:gsub('"since":(%d+)', function(since)
      return ('"since":%d'):format(since - 31 * 86400)
    end)
    game.restart()
    wait(0)
    assert.equal(0, (select(3, game.client:pending())))
  end)

  it("has a bound of its own, past which the oldest goes", function()
    answer("submit", "bonus", { score = 77 })
    local saved = dkjson.decode(game.save)
    local queue = saved.servers[server.url].accounts[1].queue
    for index = 2, 1000 do
      queue[index] = dkjson.decode(dkjson.encode(queue[1]))
      queue[index].key, queue[index].values = "key" .. index, '{"score":1}'
    end
    game.save = dkjson.encode(saved)
    game.restart()
    assert.equal("added", answer("submit", "kills", { score = 1 }).result.outcome)
    answer("submit", "bonus", { score = 2 })
    assert.equal(1000, (select(3, game.client:pending())))
    assert.not_matches(":77}", game.save)
  end)
end)
