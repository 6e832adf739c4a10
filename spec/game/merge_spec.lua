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

require "spec.support.game_stores"("a merge", function(scene)
  local game, ann, bob, cy

  before_each(function()
    game = scene.start(BOARDS)
    ann, bob, cy =
      scene.register(game, "Ann"), scene.register(game, "Bob"), scene.register(game, "Cy")
  end)

  local function totals()
    return { scene.rows(game, "sum"), scene.rows(game, "sum", "day") }
  end

  local function as_player() end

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
    scene.submit(game, ann, "sum", 1)
    scene.submit(game, bob, "sum", 2)
    scene.submit(game, ann, "best", 3)
    moderation.seal(game:board("sum"), nil, true, scene.now)
    merge(game, ann, bob, as_player)
    assert.equal("Bob 3", scene.rows(game, "best"))
    moderation.ban(game, bob, true)
    assert.same({ "", "" }, totals())
    moderation.ban(game, bob, false)
    assert.same({ "Bob 2, Ann 1", "Bob 2, Ann 1" }, totals())
    merge(game, ann, bob)
    assert.same({ "Bob 3", "Bob 3" }, totals())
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
