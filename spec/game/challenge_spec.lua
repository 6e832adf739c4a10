local scores = require "hiscore.game.scores"

local DAY, MONDAY = 86400, 1798416000 -- 2026-12-28
local BOARDS = {
  daily = { every = { "day", "week" }, keep = "first" },
  cup = { keep = "sum", opens = MONDAY, closes = MONDAY + DAY, grace = 100 },
}

require "spec.support.game_stores"("a challenge", function(scene)
  local game, ann

  before_each(function()
    game, scene.now = scene.start(BOARDS), MONDAY
    ann = scene.register(game, "Ann")
  end)

  local function outcomes(score, more)
    local words = {}
    for i, result in ipairs(scene.submit(game, ann, "daily", score, more)) do
      words[i] = (result.part.period and result.part.period.key .. " " or "") .. result.outcome
    end
    return table.concat(words, ", ")
  end

  it("keeps the first score of each period", function()
    outcomes(5)
    outcomes(9)
    scene.now = MONDAY + DAY
    assert.equal("unchanged, 2026-12-29 added, 2026-W53 unchanged", outcomes(7))
    assert.equal("Ann 5", scene.rows(game, "daily"))
    assert.equal("Ann 7", scene.rows(game, "daily", "day"))
  end)

  it("counts a run for the period in which it began, and for no later one", function()
    scene.now = MONDAY + 10
    local sunday = { begun_in = "2026-12-27" }
    assert.equal("added, 2026-12-27 added, 2026-W52 added", outcomes(1, sunday))
    scene.now = MONDAY + 3601
    assert.equal("unchanged, 2026-12-27 closed, 2026-W52 closed", outcomes(1, sunday))
    assert.equal("", scene.rows(game, "daily", "week"))
    assert.matches("2026-12-29 closed", outcomes(1, { begun_in = "2026-12-29" }), 1, true)
    assert.equal("", scene.rows(game, "daily", "day"))
    scene.refuses("forbidden", outcomes, 1, { begun_in = "day" })
    scene.refuses("not_found no_period", outcomes, 1, { begun_in = "2026-12" })
  end)

  it("has a seed for each period and store, once the period has begun", function()
    local function seed(server, key, now)
      local board = server:board("daily")
      return board:seed(board:part(key, now), now)
    end
    local monday = seed(game, "2026-12-28", MONDAY)
    assert.is_true(monday >= 0 and monday < 2 ^ 31 and monday % 1 == 0)
    assert.equal(monday, seed(scene.start(BOARDS), "day", MONDAY + 5))
    assert.is_nil(seed(game, "2026-12-28", MONDAY - 1))
    assert.not_equal(monday, seed(game, "2026-12-27", MONDAY))
    scene.wipe()
    assert.not_equal(monday, seed(scene.start(BOARDS), "day", MONDAY))
  end)

  it("takes scores between opens and closes, and knows a repeat afterwards", function()
    local function submit(now, played_at, key)
      local score = { values = { score = 1 }, played_at = played_at, key = key }
      return scores.submit(game:board("cup"), game.players:get(ann), score, now)[1].outcome
    end
    local closes = MONDAY + DAY
    scene.refuses("refused closed", submit, MONDAY, MONDAY - 1)
    scene.refuses("refused closed", submit, MONDAY - 1, MONDAY)
    scene.refuses("refused closed", submit, closes, closes)
    scene.refuses("refused closed", submit, closes + 101, closes - 1, "late")
    assert.equal("added", submit(MONDAY, MONDAY))
    assert.equal("updated", submit(closes + 100, closes - 1, "k"))
    assert.equal("duplicate", submit(closes + 999, closes - 1, "k"))
    assert.equal("Ann 2", scene.rows(game, "cup"))
  end)
end)
