local Game = require "hiscore.game.game"
local codes = require "hiscore.game.codes"
local import = require "hiscore.game.import"
local merge = require "hiscore.game.merge"
local moderation = require "hiscore.game.moderation"

local BOARDS = {
  best = {},
  first = { keep = "first" },
  last = { keep = "last" },
  all = { keep = "all" },
  sum = { keep = "sum", every = { "day" } },
}
local DAY = 86400

require "spec.support.game_stores"("a merge", function(scene)
  local game, ann, bob, cy

  before_each(function()
    scene.now = os.time() -- A merge goes by the clock.
    game = scene.start(BOARDS)
    ann, bob, cy =
      scene.register(game, "Ann"), scene.register(game, "Bob"), scene.register(game, "Cy")
  end)

  local function totals()
    return { scene.rows(game, "sum"), scene.rows(game, "sum", "day") }
  end

  local function as_player() end

  local function merge_past_a_seal()
    scene.submit(game, ann, "sum", 1)
    scene.submit(game, bob, "sum", 2)
    scene.submit(game, ann, "best", 3)
    moderation.seal(game:board("sum"), nil, true, scene.now)
    merge(game, ann, bob, as_player)
  end

  it("joins rows as keep says, whichever player stays", function()
    for _, is_forward in ipairs { true, false } do
      scene.wipe()
      game = scene.start(BOARDS)
      local old, new = scene.register(game, "Ann"), scene.register(game, "Ann")
      for name in pairs(BOARDS) do
        scene.submit(game, old, name, name == "best" and 7 or 5)
        scene.submit(game, new, name, name == "last" and 4 or 6)
      end
      local _, moved = merge(game, is_forward and old or new, is_forward and new or old)
      local found = { moved = moved, players = game.players:count() }
      for name in pairs(BOARDS) do
        found[name] = scene.rows(game, name)
      end
      assert.same({
        moved = 6,
        players = 1,
        best = "Ann 7",
        first = "Ann 5",
        last = "Ann 4",
        all = "Ann 6, Ann 5",
        sum = "Ann 11",
      }, found)
    end
  end)

  it("keeps a row's place among ties, and rows that are aside stay so", function()
    scene.submit(game, ann, "best", 5)
    scene.submit(game, cy, "best", 5)
    scene.submit(game, ann, "sum", 1)
    scene.submit(game, bob, "sum", 2)
    moderation.remove(game:board("sum"), ann, {}, scene.now)
    merge(game, ann, bob)
    assert.equal("Bob 5, Cy 5", scene.rows(game, "best"))
    assert.same({ "Bob 2", "Bob 2" }, totals())
    moderation.reinstate(game, bob)
    assert.same({ "Bob 3", "Bob 3" }, totals())
  end)

  it("sets aside a row that would make a total overflow", function()
    scene.submit(game, ann, "sum", 1.5e308)
    scene.submit(game, bob, "sum", 1.5e308)
    merge(game, ann, bob)
    assert.matches("^Bob [^,]*$", scene.rows(game, "sum"))
    assert.equal(4, moderation.erase(game, bob))
  end)

  it("resolves a chain, for imports too, and makes no loop", function()
    scene.submit(game, ann, "sum", 1)
    merge(game, ann, bob)
    merge(game, bob, cy)
    assert.equal(cy, merge(game, ann, bob).id)
    scene.refuses("invalid", merge, game, cy, ann)
    scene.refuses("invalid", merge, game, cy, cy)
    scene.refuses("not_found merged", merge, game, ann, scene.register(game, "Dee"))
    scene.refuses("not_found merged", moderation.erase, game, ann)
    import(game:board("sum"), { { id = ann, values = { score = 2 } } }, { add = true }, scene.now)
    assert.same({ "Cy 3", "Cy 1" }, totals())
    assert.equal(0, select(2, game.players:search("Ann", 9)))
  end)

  it("refuses a banned player on either side, and the 101st player", function()
    moderation.ban(game, ann, true)
    scene.refuses("banned", merge, game, ann, bob)
    scene.refuses("banned", merge, game, bob, ann)
    game.players:change(bob, function(player)
      player.merged = ("0123456789abcdef "):rep(100)
    end)
    scene.refuses("invalid", merge, game, cy, bob)
    assert.equal(3, game.players:count())
  end)

  it("by a player leaves sealed boards alone, where a ban still reaches the rows", function()
    merge_past_a_seal()
    assert.equal("Bob 3", scene.rows(game, "best"))
    moderation.ban(game, bob, true)
    assert.same({ "", "" }, totals())
    moderation.ban(game, bob, false)
    assert.same({ "Bob 2, Ann 1", "Bob 2, Ann 1" }, totals())
    merge(game, ann, bob)
    assert.same({ "Bob 3", "Bob 3" }, totals())
  end)

  it("by a player leaves closed boards and ended periods alone, once grace is over", function()
    local now = scene.now
    local boards = { sum = BOARDS.sum, late = { keep = "sum", closes = now - 60 } }
    boards.cup = { keep = "sum", closes = now - 60, grace = 30 }
    boards["cup-*"] = boards.cup
    game, scene.now = scene.start(boards), now - 2 * DAY
    local ended = game:board("sum"):part("day", scene.now).period.key
    for _, name in ipairs { "sum", "late", "cup", "cup-1" } do
      scene.submit(game, ann, name, 1)
      scene.submit(game, bob, name, 2)
    end
    scene.now = now
    scene.submit(game, ann, "sum", 4)
    local function expect_results(rows)
      assert.same(
        { rows, rows, rows },
        { scene.rows(game, "cup"), scene.rows(game, "cup-1"), scene.rows(game, "sum", ended) }
      )
    end
    merge(game, ann, bob, as_player)
    assert.same({ "Bob 7", "Bob 4" }, totals())
    assert.equal("Bob 3", scene.rows(game, "late"))
    expect_results("Bob 2, Ann 1")
    local command = Game.open(scene.store())
    moderation.ban(command, bob, true)
    expect_results("")
    moderation.ban(command, bob, false)
    expect_results("Bob 2, Ann 1")
    merge(command, bob, cy)
    expect_results("Cy 3")
  end)

  it("by a player leaves a row where it is, rather than pass a bound or overflow", function()
    local boards = { sum = BOARDS.sum }
    local columns = { { "player", type = "string" }, { "score", min = -10, max = 10 } }
    boards.capped = { keep = "sum", columns = columns }
    boards.floored, boards.roomy = boards.capped, boards.capped
    game = scene.start(boards)
    for name, score in pairs { capped = 8, floored = -8, roomy = 5, sum = 1.5e308 } do
      scene.submit(game, ann, name, score)
      scene.submit(game, bob, name, score)
    end
    merge(game, ann, bob, as_player)
    assert.equal("Ann 8, Bob 8", scene.rows(game, "capped"))
    assert.equal("Ann -8, Bob -8", scene.rows(game, "floored"))
    assert.equal("Bob 10", scene.rows(game, "roomy"))
    assert.matches("^Ann .*, Bob ", scene.rows(game, "sum"))
    merge(game, ann, bob)
    assert.equal("Bob 16", scene.rows(game, "capped"))
  end)

  it("costs the same however many boards the player who stays has", function()
    local calls = 0
    local boards = { ["level-*"] = {} }
    game = scene.start(boards)
    local watched = scene.start(
      boards,
      scene.watched_store(function()
        calls = calls + 1
      end)
    )
    local function cost(from, into, levels)
      scene.submit(game, from, "level-1", 1)
      for level = 1, levels do
        scene.submit(game, into, "level-" .. level, 1)
      end
      calls = 0
      merge(watched, from, into, as_player)
      merge(watched, into, into, as_player)
      return calls
    end
    local with_one = cost(ann, bob, 1)
    assert.is_true(cost(cy, scene.register(game, "Dee"), 30) <= with_one)
  end)

  it("leaves rows that a removal of either id reaches, or else names the merge", function()
    merge_past_a_seal()
    scene.refuses("not_found merged", moderation.remove, game:board("best"), ann, {}, scene.now)
    assert.equal(2, moderation.remove(game:board("sum"), ann, {}, scene.now))
    assert.same({ "Bob 2", "Bob 2" }, totals())
    assert.equal(2, moderation.reinstate(game, bob))
    assert.equal(4, moderation.remove(game:board("sum"), bob, {}, scene.now))
    assert.same({ "", "" }, totals())
  end)

  it("by a player keeps a name that the operator has locked", function()
    game.players:rename(ann, "Polite", true)
    merge(game, ann, bob, as_player)
    assert.equal("Polite", game.players:need(bob).name)
    scene.refuses("forbidden locked", game.players.choose_name, game.players, bob, "Rude")
  end)

  it("leaves only ids once the player is erased", function()
    local dee = codes.for_outsider(game, "steam:1", function()
      return "Dee"
    end, scene.now).id
    scene.submit(game, dee, "sum", 1)
    moderation.seal(game:board("sum"), nil, true, scene.now)
    merge(game, dee, ann, as_player)
    merge(game, ann, bob)
    local code = codes.renew(game, bob)
    game.storage:each("", function(key, value)
      for _, secret in ipairs { "steam", code, (code:gsub("-", "")) } do
        assert.is_nil((key .. value):find(secret, 1, true))
      end
    end)
    assert.equal(2, moderation.erase(game, bob))
    assert.same({ "", "" }, totals())
    local left = {}
    game.storage:each("", function(key, value)
      left[key] = key:find("^[cotp]/") and value or nil
    end)
    left["p/" .. cy] = nil
    assert.same(
      { ["p/" .. ann] = "erased", ["p/" .. bob] = "erased", ["p/" .. dee] = "erased" },
      left
    )
    assert.equal(1, game.players:count())
  end)
end)
