local dkjson = require "dkjson"

describe("hiscore.online and clocks", function()
  local scene = require "spec.support.online_scene"()
  local server, game, wait = scene.server, scene.game, scene.wait
  local ask, answer, on_server = scene.ask, scene.answer, scene.on_server
  local lose_replies, start = scene.lose_replies, scene.start

  local DAY = 86400

  before_each(function()
    start()
  end)

  local function last_sent()
    return dkjson.decode(game.requests[#game.requests].body)
  end

  for _, skew in ipairs { -8 * DAY, -25 * 3600, 3 * DAY } do
    it(("counts for today when the game's is out by %d seconds"):format(skew), function()
      local real = scene.now
      scene.now = real + skew
      assert.equal(1, answer("submit", "arcade", { score = 1 }).result.periods.day.rank)
      assert.near(real, last_sent().played_at, 30)
      scene.now = scene.now + skew -- It is set wrong once more, while the game runs.
      assert.equal("added", answer("submit", "kills", { score = 1 }).result.outcome)
      assert.near(real, last_sent().played_at, 30)
    end)
  end

  it("counts a score for all time after eight days offline, and keeps its stamp", function()
    answer("rename", "Ann")
    local real = scene.now
    server.kill()
    scene.now = real - 8 * DAY
    game.restart()
    answer("submit", "kills", { score = 1 })
    server.restart()
    scene.now = real
    game.restart()
    wait(0)
    assert.equal("1 Ann 1", on_server("kills"))
    assert.equal(real - 8 * DAY, last_sent().played_at)
  end)

  it("corrects an earlier run's stamp if it is from the future", function()
    local real = scene.now
    scene.now = real + 3 * DAY
    ask("submit", "arcade", { score = 1 })
    game.restart()
    wait(0)
    assert.near(real, last_sent().played_at, 30)
  end)

  it("is asked for again if the game's jumps while the server answers", function()
    answer("rename", "Ann")
    local real = scene.now
    game.restart():update()
    scene.now = real + DAY
    game.loses = function(request)
      return request.method == "POST"
    end
    answer("submit", "kills", { score = 1 })
    assert.near(real, last_sent().played_at, 30)
  end)

  it("corrects a stamp from the future that another copy of the game queued", function()
    answer("rename", "Ann")
    local real = scene.now
    ask("submit", "kills", { score = 1 })
    game.save = game.save:gsub('("at":)%d+', ("%%1%d"):format(real + DAY))
    lose_replies()
    wait(0)
    assert.near(real, last_sent().played_at, 30)
  end)

  it("sends for a game that calls update only every few minutes", function()
    ask("submit", "kills", { score = 1 })
    for _ = 1, 6 do
      scene.now = scene.now + 300
      scene.games.frame(0.5)
    end
    assert.equal("1 Ann 1", on_server("kills"))
  end)

  describe("after a send that may have counted", function()
    local function shift_stamps(seconds)
      answer("rename", "Ann")
      lose_replies()
      answer("submit", "kills", { score = 1 })
      game.loses = nil
      local stamp = last_sent().played_at + seconds
      game.save = game.save:gsub('(at":)%d+', ("%%1%d"):format(stamp))
      game.restart()
      wait(0)
      assert.same({ stamp, stamp }, { last_sent().played_at, last_sent().first_sent_at })
      assert.equal("1 Ann 1", on_server("kills"))
    end

    it("parks a score from the future, with its stamp", function()
      shift_stamps(DAY)
      assert.equal(1, (select(3, game.client:pending())))
    end)

    it("lets a score expire", function()
      shift_stamps(-8 * DAY)
      assert.matches("too old", (select(2, game.client:pending())))
      assert.not_matches('"values"', game.save)
    end)
  end)
end)
