-- Version 2 of the save carries on against the store that it played on. The game had met a second
-- store since, so the save has scores that it keeps for the first, and one whose reply was lost.
local files = require "spec.support.files"
local online = require "hiscore.online"

local LATER = 300

require "spec.support.server_stores"("the save that 0.3.0 froze", function(start, servers)
  local games = require "spec.support.games"()
  local real_clock = online.clock

  after_each(function()
    online.clock = real_clock
  end)

  it("keeps its profiles, and does each of their jobs once", function()
    local sample = require "spec.support.frozen_release"(start, servers)
    local server, game = sample.serve(LATER), games.start(sample.url)
    function online.clock()
      return sample.now + LATER
    end
    game.via = server.url
    game.save = files.read(sample.save_folder .. "hiscore-online-save.1"):match("\n(.*)")
    for _, name in ipairs(files.list(sample.save_folder .. "hiscore-replays")) do
      game.replays[name] = files.read(sample.save_folder .. "hiscore-replays/" .. name)
    end
    local queued, problem, parked = assert(game.restart()):pending()
    assert.same({ 2, 1 }, { queued, parked })
    assert.matches("bonus", problem)
    assert.equal("1 Ann 327, 2 Kid 11, 3 Sis 5, 4 Quit 5, 5 Late 5", (server.rows("kills")))

    for _ = 1, 2 do
      assert(game.restart())
      games.settle()
      assert.same({ 0, nil, 0 }, { game.client:pending() })
      -- Of 10, 100 and 1000 kills, the 10 had counted. Quit and Late had asked to be erased.
      assert.equal("1 Kid 1111, 2 Ann 327, 3 Sister 5", (server.rows("kills")))
    end
    assert.equal("1 Kid 7", (server.rows("bonus")))
    assert.equal("1 Sister 8, 2 Ann 2", (server.rows("daily", "period=2026-12-29")))
    assert.is_true(game.client:profile("Bad"):player().banned)
    local row = select(2, server.rows("level-3")).rows[1]
    assert.equal(game.client:player().id, row.player)
    assert.equal(
      sample.replay(256),
      (select(4, server.request("GET", "/v1/replays/" .. row.replay)))
    )
  end)
end)
