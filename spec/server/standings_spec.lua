local on_each_store = require "spec.support.server_stores"

local BOARDS = [[boards = {
  ["level-*"] = { every = { "day" } }, ["level-boss"] = {}, arcade = {}, brief = { every = { 50 } },
},]]

on_each_store("standings", function(start, servers)
  it("give anyone a player's rank on each board where they have a row", function()
    local server = start(BOARDS)
    local ann, bob = server.register('"values":'), server.register("Bob")
    for _, name in ipairs { "level-10", "level-2", "level-boss", "arcade" } do
      server.submit(ann, name, { score = 5 })
    end
    server.submit(ann, "level-3", { score = 1 }, 86400)
    server.submit(bob, "level-2", { score = 9 })
    local function standings(id, query, token)
      local reply, lines = server.ok("GET", "/v1/players/" .. id .. "/scores?" .. query, token), {}
      for i, it in ipairs(reply.scores) do
        lines[i] = ("%s %d/%d %d"):format(it.board, it.rank, it.total, it.values.score)
      end
      assert.is_nil(reply.next)
      return table.concat(lines, ", ")
    end
    local levels = "level-2 2/2 5, level-3 1/1 1, level-10 1/1 5, level-boss 1/1 5"
    assert.equal(levels, standings(ann.id, "boards=level-*"))
    assert.equal(levels, standings("me", "after=arcade", ann.token))
    assert.equal("arcade 1/1 5, level-2 2/2 5", standings(ann.id, "boards=level-2,level-9,arcade"))
    local today = standings(ann.id, "boards=level-*&period=day", servers.ADMIN)
    assert.equal("level-2 2/2 5, level-10 1/1 5", today)

    server.ok("PATCH", "/v1/players/" .. bob.id, servers.ADMIN, { banned = true })
    assert.equal("", standings("me", "", bob.token))
    assert.equal("level-2 1/1 5", standings(ann.id, "boards=level-2", bob.token))

    server.refuses("401 unauthorized", "GET", "/v1/players/me/scores")
    server.refuses("404 not_found", "GET", "/v1/players/me/scores", servers.ADMIN)
    server.refuses("404 not_found", "GET", "/v1/players/0123456789abcdef/scores")
    local path = "/v1/players/" .. ann.id .. "/scores?boards="
    for _, query in ipairs { "other", "other-*", "arcade&period=day", "level-*&period=week" } do
      server.refuses("404 not_found", "GET", path .. query)
    end
    server.refuses("400 bad_request", "GET", path .. ("arcade,"):rep(1001))
  end)
end, true)

on_each_store("a period", function(start)
  it("has its seed in no reply before it starts", function()
    local server = start(BOARDS)
    local ann, now = server.register("Ann"), os.time()
    local ahead = server.submit(ann, "brief", { score = 1 }, now + 60).periods["50s"]
    assert.same({ "added" }, { ahead.outcome, ahead.seed })
    assert.is_nil(select(2, server.rows("brief", "period=" .. ahead.key)).period.seed)
    local begun = server.submit(ann, "brief", { score = 1 }, now).periods["50s"]
    assert.is_number(begun.seed)
    assert.equal(begun.seed, select(2, server.rows("brief", "period=" .. begun.key)).period.seed)
  end)

  it("may be named by a player, and check_score is told when they played", function()
    local server = start [[boards = { daily = { every = { "day" }, grace = 1e6 } },
      check_score = function(_, _, values, played_at) return values.score == played_at end]]
    local ann, now = server.register("Ann"), os.time()
    local body = { values = { score = now }, played_at = now }
    body.period = os.date("!%Y-%m-%d", now - 86400)
    local result = server.ok("POST", "/v1/boards/daily/scores", ann.token, body)
    assert.same({ body.period, 1 }, { result.periods.day.key, result.periods.day.rank })
    assert.same({ "added", "" }, { result.outcome, (server.rows("daily", "period=day")) })
  end)
end, true)
