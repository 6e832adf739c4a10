local standings = require "hiscore.game.standings"
local tasks = require "hiscore.private.tasks"
local trips = require "spec.support.redis_trips"

local DAY = 86400
local BOARDS = { ["l-*"] = { every = { "day" }, history = 1 } }

local function everything()
  return true
end

require "spec.support.game_stores"("a family", function(scene)
  local game, ann

  before_each(function()
    game = scene.start(BOARDS)
    ann = scene.register(game, "Ann")
  end)

  local function fill(count)
    for i = 1, count do
      scene.submit(game, ann, "l-" .. i, i, { key = "k", played_at = scene.now })
    end
  end

  it("keeps its limit among servers whose requests come together", function()
    local games, works, charges = { game, scene.start(BOARDS) }, {}, 0
    local quota = { most = 5 }
    function quota.charge()
      charges = charges + 1
    end
    for i = 1, 24 do
      works[i] = function()
        return tasks.try(scene.submit, games[i % 2 + 1], ann, "l-" .. i % 11, 1, { quota = quota })
      end
    end
    for _, result in ipairs((trips.run(works))) do
      assert(result[1] or result[2].cause == "boards", result[2].message)
    end
    local names, total = game:family("l-*"):members(1, 99)
    assert.same({ 5, 5, 10 }, { #names, total, #scene.store():names("l-") })

    quota.most, charges, works = 99, 0, {}
    for i = 1, 4 do
      works[i] = function()
        return scene.submit(game, ann, "l-new", 1, { quota = quota })
      end
    end
    trips.run(works)
    assert.equal(1, charges)
  end)

  it("costs a start the same however many members it has", function()
    local function calls_of_start(most)
      local calls, columns = 0, { "player", { "score", max = most } }
      local store = scene.watched_store(function()
        calls = calls + 1
      end)
      scene.start({ ["l-*"] = { columns = columns } }, store)
      return calls
    end
    fill(2)
    calls_of_start(100)
    local few = calls_of_start(200)
    fill(30)
    assert.equal(few, calls_of_start(300))
  end)

  it("drops its members' old periods and forgets their keys, a few at a time", function()
    local store = scene.store()
    fill(25)
    for _ = 1, 2 do
      scene.now = scene.now + DAY
      for i = 1, 25 do
        scene.submit(game, ann, "l-" .. i, 1)
      end
    end
    scene.now = scene.now + DAY
    game:tidy(scene.now)
    assert.equal(20 * 2 + 5 * 4, #store:names("l-"))
    game:tidy(scene.now)
    assert.equal(25 * 2, #store:names("l-"))
    assert.equal(50, #store.catalogue:scan("k/", nil, 99))
    game:tidy(scene.now + 8 * DAY)
    assert.same({}, store.catalogue:scan("k/", nil, 99))
  end)

  it("is not held to a member that was dropped behind its back", function()
    fill(2)
    assert(scene.store():drop("l-1"))
    local other = { ["l-*"] = { keep = "last" } }
    scene.refuses("schema clash", scene.start, other)
    assert(scene.store():drop("l-2"))
    game = scene.start(other)
    game:tidy(scene.now)
    assert.same({ {}, 0 }, { game:family("l-*"):members(1, 9) })
  end)

  it("gives standings a page at a time, in a few round trips", function()
    for i = 1, 1001 do
      scene.submit(game, ann, "l-" .. i, i, { played_at = 0 })
    end
    local fresh, page, has_more = scene.start(BOARDS), nil, nil
    local function in_task(after)
      local function ask()
        page, has_more = standings(fresh, ann, { is_wanted = everything, after = after }, scene.now)
      end
      return trips.count(function()
        trips.run { ask }
      end)
    end
    in_task("l-1000")
    assert.same({ 1, 1001, false }, { #page, page[1].row.score, has_more })
    local cold, warm = in_task(), in_task()
    -- Many replies may come in pieces, each of which starts a write of its own.
    assert(cold <= 200 and warm <= 20, cold .. " and " .. warm)
    assert.same({ 1000, 1000, true }, { #page, page[1000].row.score, has_more })
    assert.same({ "l-1000", "l-1001" }, (game:family("l-*"):members(1000, 5)))
    assert.same({ "l-10" }, (game:family("l-*"):members(1, 1, "l-9")))
  end)
end)
