-- Work that is cut short at each of its steps, and work that another process overtakes at each.
local import = require "hiscore.game.import"
local merge = require "hiscore.game.merge"
local moderation = require "hiscore.game.moderation"

local BOARDS = { kills = { keep = "sum", every = { "day" } } }

-- Calls `try(game, other, ann, arm)` for each step, until `arm`'s action is never due in one.
-- An action may arm another, for so many steps later.
local function at_each_step(scene, try)
  for step = 1, 200 do
    scene.wipe()
    local left, action, is_cut, was_due
    local other = scene.start(BOARDS)
    local game = scene.start(
      BOARDS,
      scene.watched_store(function()
        left = left and left - 1
        was_due = was_due or left == 0
        is_cut = is_cut or left == 0 and action()
        return is_cut
      end)
    )
    local ann = scene.register(other, "Ann")
    scene.submit(other, ann, "kills", 10)
    try(game, other, ann, function(due, steps)
      left, action = steps or step, due
    end)
    if not was_due then
      return assert.is_true(step > 3)
    end
  end
  error("the work never ended")
end

local function cut()
  return true
end

local function both(scene, game)
  return { scene.rows(game, "kills"), scene.rows(game, "kills", "day") }
end

local function with_total(scene, game, name, total)
  local id = scene.register(game, name)
  scene.submit(game, id, "kills", total)
  return id
end

require "spec.support.game_stores"("work that is cut short and repeated", function(scene)
  it("counts a score once", function()
    at_each_step(scene, function(game, other, ann, arm)
      local sent = { key = "k", played_at = scene.now }
      arm(cut)
      pcall(scene.submit, game, ann, "kills", 1, sent)
      scene.submit(other, ann, "kills", 1, sent)
      assert.same({ "Ann 11", "Ann 11" }, both(scene, other))
    end)
  end)

  it("bans and unbans, and keeps a total exact", function()
    at_each_step(scene, function(game, other, ann, arm)
      arm(cut)
      local is_banned = pcall(moderation.ban, game, ann, true)
      moderation.ban(other, ann, true)
      assert.same({ "", "" }, both(scene, other))
      local _ = is_banned and pcall(moderation.ban, game, ann, false)
      local has_counted = pcall(scene.submit, other, ann, "kills", 1)
      moderation.ban(other, ann, false)
      local total = has_counted and "Ann 11" or "Ann 10"
      assert.same({ total, total }, both(scene, other))
    end)
  end)

  it("erases a player, and counts them off once", function()
    at_each_step(scene, function(game, other, ann, arm)
      arm(cut)
      pcall(moderation.erase, game, ann)
      moderation.erase(other, ann)
      assert.same({ "", "" }, both(scene, other))
      assert.same({ "erased", 0 }, { other.players:get(ann).record, other.players:count() })
    end)
  end)

  it("merges while both players submit, and counts a retry once", function()
    at_each_step(scene, function(game, other, ann, arm)
      local bob, sent = with_total(scene, other, "Bob", 100), { key = "k", played_at = scene.now }
      scene.submit(other, ann, "kills", 1, sent)
      arm(cut)
      pcall(merge, game, ann, bob)
      scene.submit(other, ann, "kills", 1, sent)
      scene.submit(other, ann, "kills", 2)
      scene.submit(other, bob, "kills", 4, sent)
      merge(other, ann, bob)
      assert.same({ "Bob 117", "Bob 117" }, both(scene, other))
      assert.equal(1, other.players:count())
    end)
  end)

  it("imports a total once, though its player is unbanned before the repeat", function()
    at_each_step(scene, function(game, other, ann, arm)
      local function run(through)
        local list = { { id = ann, values = { score = 1 } } }
        import(through:board("kills"), list, { add = true }, scene.now)
      end
      moderation.ban(other, ann, true)
      arm(cut)
      local has_run = pcall(run, game)
      moderation.ban(other, ann, false)
      local _ = has_run or run(other)
      assert.equal("Ann 11", scene.rows(other, "kills"))
    end)
  end)

  it("imports each row once, a banned player's too", function()
    at_each_step(scene, function(game, other, ann, arm)
      local function run(through)
        local list = { { id = ann, values = { score = 1 } } }
        list[2], list[3] =
          { name = "Bob", values = { score = 2 } }, { name = "Bob", values = { score = 3 } }
        import(through:board("kills"), list, { add = true }, scene.now)
      end
      moderation.ban(other, ann, true)
      arm(cut)
      local _ = pcall(run, game) or run(other)
      assert.equal("Bob 5", scene.rows(other, "kills"))
      moderation.ban(other, ann, false)
      assert.same({ "Ann 11, Bob 5", "Ann 10" }, both(scene, other))
      assert.equal(2, other.players:count())
    end)
  end)
end)

require "spec.support.game_stores"("work that is overtaken", function(scene)
  local function overtaking(work, ...)
    local arguments = { ... }
    return function()
      work((table.unpack or unpack)(arguments))
    end
  end

  it("leaves no row of a player who is banned during a submit", function()
    at_each_step(scene, function(game, other, ann, arm)
      arm(overtaking(moderation.ban, other, ann, true))
      pcall(scene.submit, game, ann, "kills", 1)
      if other.players:get(ann).state == "banned" then
        assert.same({ "", "" }, both(scene, other))
      end
    end)
  end)

  it("leaves no row of a player who is erased during a submit", function()
    at_each_step(scene, function(game, other, ann, arm)
      arm(overtaking(moderation.erase, other, ann))
      pcall(scene.submit, game, ann, "kills", 1)
      if other.players:get(ann).state == "erased" then
        assert.same({ "", "" }, both(scene, other))
      end
    end)
  end)

  it("ends with the rows that suit the player, when a ban and its end cross", function()
    for _, is_banned in ipairs { true, false } do
      at_each_step(scene, function(game, other, ann, arm)
        moderation.ban(other, ann, not is_banned)
        arm(overtaking(moderation.ban, other, ann, not is_banned))
        moderation.ban(game, ann, is_banned)
        local rows = other.players:get(ann).state == "active" and "Ann 10" or ""
        assert.same({ rows, rows }, both(scene, other))
      end)
    end
  end)

  it(
    "counts a score once whose player is merged meanwhile, also if its server then dies",
    function()
      for lasts = 0, 4, 2 do
        at_each_step(scene, function(game, other, ann, arm)
          local bob, sent =
            with_total(scene, other, "Bob", 100), { key = "k", played_at = scene.now }
          local function merge_and_die()
            merge(other, ann, bob)
            return lasts > 0 and arm(cut, lasts)
          end
          arm(merge_and_die)
          local has_run = pcall(scene.submit, game, ann, "kills", 1, sent)
          assert.is_true(has_run or lasts > 0)
          local _ = has_run or scene.submit(other, ann, "kills", 1, sent)
          if other.players:get(ann).state == "merged" then
            assert.same({ "Bob 111", "Bob 111" }, both(scene, other))
          end
        end)
      end
    end
  )

  it("merges exactly, whatever happens to either player meanwhile", function()
    local meddlers = {
      ["Bob 113"] = function(other, ann, bob)
        scene.submit(other, ann, "kills", 1)
        scene.submit(other, bob, "kills", 2)
      end,
      ["Cy 111"] = function(other, _, bob)
        merge(other, bob, with_total(scene, other, "Cy", 1))
      end,
      ["%a+ 110"] = function(other, ann, bob)
        pcall(merge, other, bob, ann)
      end,
    }
    for expected, meddle in pairs(meddlers) do
      at_each_step(scene, function(game, other, ann, arm)
        local bob, has_meddled = with_total(scene, other, "Bob", 100), false
        arm(function()
          has_meddled = true
          meddle(other, ann, bob)
        end)
        pcall(merge, game, ann, bob)
        for _, rows in ipairs(both(scene, other)) do
          assert.matches("^" .. (has_meddled and expected or "Bob 110") .. "$", rows)
        end
        assert.equal(other.players:need(ann).id, other.players:need(bob).id)
      end)
    end
  end)

  it("hands no row to a player who is banned or erased during a merge", function()
    for _, action in ipairs { moderation.ban, moderation.erase } do
      at_each_step(scene, function(game, other, ann, arm)
        local bob = with_total(scene, other, "Bob", 100)
        arm(overtaking(action, other, bob, true))
        local has_merged = pcall(merge, game, ann, bob)
        local rows = other.players:get(bob).state == "active" and "Bob 110"
          or has_merged and ""
          or "Ann 10"
        assert.same({ rows, rows }, both(scene, other))
      end)
    end
  end)

  it("counts a score once that two processes get together", function()
    at_each_step(scene, function(game, other, ann, arm)
      local sent = { key = "k", played_at = scene.now }
      arm(overtaking(scene.submit, other, ann, "kills", 1, sent))
      scene.submit(game, ann, "kills", 1, sent)
      assert.same({ "Ann 11", "Ann 11" }, both(scene, other))
    end)
  end)
end, "Redis")

require "spec.support.game_stores"("a repeat that finds its work done", function(scene)
  it("succeeds only on a master that can keep a write", function()
    local game = scene.start(BOARDS)
    local ann = scene.register(game, "Ann")
    local works = {
      { moderation.ban, game, ann, true },
      { moderation.remove, game:board("kills"), ann, {}, scene.now },
      { game.players.rename, game.players, ann, "Bea", true },
    }
    for _, work in ipairs(works) do
      scene.redis.command("CONFIG", "SET", "min-replicas-to-write", "0")
      work[1]((table.unpack or unpack)(work, 2))
      scene.redis.command("CONFIG", "SET", "min-replicas-to-write", "1")
      scene.refuses("io", (table.unpack or unpack)(work))
    end
  end)
end, "Redis")

require "spec.support.game_stores"("a restore", function(scene)
  it("never lets a server take a player for unknown", function()
    local game, backup = scene.start(BOARDS), assert(require("hiscore.sqlite").open(scene.path))
    local first, last, unavailable
    for _ = 1, 1500 do
      local id = scene.register(game, "Ann")
      first, last = first and first < id and first or id, last and last > id and last or id
    end
    assert(scene.store():copy(backup))
    local late = scene.register(game, "Late")
    local watched = scene.watched_store(function()
      for _, id in ipairs { first, last } do
        local has_run, raised = pcall(game.players.need, game.players, id)
        assert.is_true(has_run or raised.is_from_store)
        unavailable = unavailable or not has_run
      end
    end)
    assert(require("hiscore.private.restore").redis(backup, watched))
    backup:close()
    assert.same({ true, 1500 }, { unavailable, game.players:count() })
    assert.is_nil(game.players:get(late))
  end)
end, "Redis")
