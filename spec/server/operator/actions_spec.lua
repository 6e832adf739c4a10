-- One set of specs for each command and its admin's route.
local with_operator = require "spec.support.command_operator"

local NOBODY = "0123456789abcdef"

local function row(id, name, score)
  return { id = id, name = name, values = { score = score } }
end

for _, means in ipairs { "command", "route" } do
  with_operator("an operator's " .. means, function(scene)
    local play, rows = scene.play, scene.rows
    local function does(action, arguments)
      assert(scene["by_" .. means](action, arguments))
    end
    local function cannot(action, arguments)
      assert.is_false((scene["by_" .. means](action, arguments)), action)
    end
    local function spec(title, body)
      it(title, function()
        scene.under_load(function()
          body(scene.ann, scene.bob, scene.cy)
        end)
      end)
    end
    local function periods(board)
      return { (rows(board)), (rows(board, "day")), (rows(board, "week")) }
    end

    spec("submits, updates and removes on a board and its periods, or on one", function(ann)
      does("submit", { board = "best", id = ann.id, score = 5 })
      does("submit", { board = "best", id = ann.id, score = 9, period = "week" })
      assert.same({ "Ann 5", "Ann 5", "Ann 9" }, periods("best"))
      does("update", { board = "best", id = ann.id, score = 3 })
      assert.same({ "Ann 3", "Ann 3", "Ann 9" }, periods("best"))
      does("update", { board = "best", id = ann.id, score = 2, period = "day" })
      does("remove", { board = "best", id = ann.id, period = "week" })
      assert.same({ "Ann 3", "Ann 2", "" }, periods("best"))
      does("remove", { board = "best", id = ann.id })
      assert.same({ "", "", "" }, periods("best"))
      does("reinstate", { id = ann.id })
      assert.same({ "Ann 3", "Ann 2", "Ann 9" }, periods("best"))
      cannot("submit", { board = "best", id = ann.id, score = 1, period = "month" })
      for _, action in ipairs { "submit", "update", "remove" } do
        cannot(action, { board = "best", id = NOBODY, score = 1 })
      end
    end)

    spec("removes the one row at a position", function(ann, bob)
      play(ann, "all", 9)
      play(bob, "all", 7)
      play(ann, "all", 5)
      cannot("remove", { board = "all", id = ann.id, position = 2 })
      does("remove", { board = "all", id = ann.id, position = 3 })
      assert.same({ "Ann 9, Bob 7", "Ann 9, Bob 7" }, { rows("all"), (rows("all", "day")) })
      does("reinstate", { id = ann.id })
      assert.equal("Ann 9, Bob 7, Ann 5", (rows("all", "day")))
    end)

    spec("unbans into the places among ties, past a seal, without what was removed", function(...)
      for _, player in ipairs { ... } do
        play(player, "best", 5)
        play(player, "last", 5)
      end
      local bob = scene.bob
      does("remove", { board = "last", id = bob.id })
      does("seal", { board = "best" })
      does("ban", { id = bob.id })
      assert.same({ "Ann 5, Cy 5", "Ann 5, Cy 5", "Ann 5, Cy 5" }, periods("best"))
      local score = { values = { score = 1 } }
      scene.server.refuses("403 banned", "POST", "/v1/boards/last/scores", bob.token, score)
      cannot("reinstate", { id = bob.id })
      does("unban", { id = bob.id })
      local all = "Ann 5, Bob 5, Cy 5"
      assert.same({ all, all, all }, periods("best"))
      assert.equal("Ann 5, Cy 5", (rows("last")))
      does("reinstate", { id = bob.id })
      assert.equal(all, (rows("last")))
      scene.server.refuses("422 sealed", "POST", "/v1/boards/best/scores", bob.token, score)
    end)

    spec("reinstates rows beside later scores, as keep and capacity say", function(ann, bob, cy)
      local expected = {
        best = "Ann 5, Bob 4, Cy 2",
        last = "Bob 4, Ann 3, Cy 2",
        sum = "Ann 8, Bob 4, Cy 2",
        all = "Ann 5, Bob 4, Ann 3, Cy 2",
        few = "Ann 5, Bob 4",
      }
      for board in pairs(expected) do
        play(ann, board, 5)
        does("remove", { board = board, id = ann.id })
        play(bob, board, 4)
        play(cy, board, 2)
        play(ann, board, board == "few" and 1 or 3)
      end
      play(cy, "all", 1)
      does("reinstate", { id = ann.id })
      does("reinstate", { id = ann.id })
      for board, listing in pairs(expected) do
        assert.equal(listing, (rows(board)), board)
      end
    end)

    spec("destroys what was set aside in a reset or an erasure", function(ann, bob, cy)
      for _, player in ipairs { ann, bob, cy } do
        play(player, "best", 5)
        play(player, "last", 5)
      end
      does("ban", { id = ann.id })
      does("remove", { board = "best", id = bob.id })
      does("remove", { board = "last", id = cy.id })
      does("reset", { board = "best" })
      does("erase", { id = cy.id })
      does("unban", { id = ann.id })
      does("reinstate", { id = bob.id })
      cannot("reinstate", { id = cy.id })
      cannot("erase", { id = NOBODY })
      assert.same({ "", "", "" }, periods("best"))
      assert.equal("Ann 5, Bob 5", (rows("last")))
      local refusal = scene.server.refuses("401 unauthorized", "GET", "/v1/players/me", cy.token)
      assert.equal("erased", refusal.cause)
      play(bob, "best", 1)
      assert.same({ "Bob 1", "Bob 1", "Bob 1" }, periods("best"))
    end)

    spec("locks a name, and seals one period", function(ann)
      local own = { name = "Rude" }
      does("rename", { id = ann.id, name = "Anna" })
      scene.server.refuses("403 forbidden", "PATCH", "/v1/players/me", ann.token, own)
      does("seal", { board = "best", period = "day" })
      assert.equal("sealed", play(ann, "best", 1).periods.day.outcome)
      assert.same({ "Anna 1", "", "Anna 1" }, periods("best"))
      does("unlock", { id = ann.id })
      assert.equal("Rude", scene.server.ok("PATCH", "/v1/players/me", ann.token, own).name)
    end)

    spec("imports onto known players, and the same strangers every time", function(ann, bob)
      does("ban", { id = bob.id })
      local known = { row(ann.id, "Old", 9), row(bob.id, "Bob", 8), row("u1", "Dee", 7) }
      known[4] = row("u2", "Dee", 6)
      does("import", { board = "best", rows = known })
      assert.same({ "Ann 9, Dee 7, Dee 6", "", "" }, periods("best"))
      does("import", { board = "best", period = "day", rows = { row("u2", "Dee", 1) } })
      assert.equal(select(2, rows("best"))[3].player, select(2, rows("best", "day"))[1].player)
      does("unban", { id = bob.id })
      assert.equal("Ann 9, Bob 8, Dee 7, Dee 6", (rows("best")))

      local named = { row(nil, "Eve", 2), row(nil, "Eve", 3) }
      does("import", { board = "dated", rows = named })
      cannot("import", { board = "dated", rows = named })
      does("import", { board = "dated", rows = named, add = true })
      assert.equal("Eve 10", (rows("dated")))
      cannot("import", { board = "last", rows = { row(nil, "Fay", 1), row(nil, "Gus", "x") } })
      assert.equal("", (rows("last")))
    end)
  end)
end
