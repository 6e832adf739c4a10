local on_each_store = require "spec.support.server_stores"

local NOBODY = "0123456789abcdef"

on_each_store("a server's players", function(start, servers)
  local ADMIN = servers.ADMIN

  it("register, read and rename themselves, and a rename shows on every board", function()
    local server = start()
    local ann, other = server.register("  Ann "), server.register("Ann")
    assert.equal("Ann", ann.name)
    assert.matches("^" .. ("%x"):rep(16) .. "%." .. ("%x"):rep(64) .. "$", ann.token)
    assert.equal(ann.id, ann.token:sub(1, 16))
    assert.not_equal(ann.id, other.id)

    local me = server.ok("GET", "/v1/players/me", ann.token)
    assert.same(
      { id = ann.id, name = "Ann", banned = false, name_locked = false, created = me.created },
      me
    )
    assert.near(os.time(), me.created, 30)
    assert.same(me, server.ok("GET", "/v1/players/" .. ann.id, ann.token))

    server.submit(ann, "arcade", { score = 20 })
    server.submit(other, "arcade", { score = 10 })
    assert.equal("Zoë", server.ok("PATCH", "/v1/players/me", ann.token, { name = "Zoë" }).name)
    assert.equal("1 Zoë 20, 2 Ann 10", (server.rows("arcade")))
    assert.equal("1 Zoë 20, 2 Ann 10", (server.rows("arcade", "period=week")))
  end)

  it("may do only what is theirs", function()
    local server = start()
    local ann = server.register("Ann")
    local score, path = { values = { score = 1 } }, "/v1/players/" .. ann.id
    local for_ann = { values = { score = 1 }, player = ann.id, played_at = os.time() }
    local today = { values = { score = 1 }, period = "day" }
    local key = { ["idempotency-key"] = "k" }
    local banned = server.register("Cheat")
    server.ok("PATCH", "/v1/players/" .. banned.id, ADMIN, { banned = true })
    local callers = {
      { "a stranger" },
      { "a wrong token", ann.id .. "." .. ("0"):rep(64) },
      { "another player", server.register("Bob").token },
      { "a banned player", banned.token },
      { "Ann", ann.token },
      { "the admin", ADMIN },
    }
    -- A status for each of those callers, in their order.
    -- stylua: ignore
    local cases = {
      { "200 200 200 200 200 200", "GET", "/healthz" },
      { "200 200 200 200 200 200", "GET", "/v1/boards" },
      { "201 201 201 201 201 201", "POST", "/v1/players", { name = "New" } },
      { "200 401 200 200 200 200", "GET", "/v1/boards/arcade/scores" },
      { "401 401 200 403 200 400", "POST", "/v1/boards/arcade/scores", score },
      { "401 401 403 403 403 200", "POST", "/v1/boards/arcade/scores", for_ann },
      { "401 401 403 403 403 400", "POST", "/v1/boards/gold/scores", score },
      { "401 401 403 403 403 200", "POST", "/v1/boards/gold/scores", for_ann },
      { "401 401 200 200 200 404", "GET", "/v1/players/me" },
      { "401 401 403 403 200 200", "GET", path },
      { "401 401 403 403 403 404", "GET", "/v1/players/" .. NOBODY },
      { "401 401 200 403 200 404", "PATCH", "/v1/players/me", { name = "Renamed" } },
      { "401 401 403 403 200 200", "PATCH", path, { name = "Ann" } },
      { "401 401 403 403 403 404", "PATCH", "/v1/players/me", { banned = false } },
      { "401 401 403 403 403 200", "PATCH", path, { banned = false } },
      { "401 401 403 403 403 200", "PATCH", path, { name_locked = false } },
      { "401 401 403 403 403 400", "POST", "/v1/boards/arcade/scores", today },
      { "401 401 403 403 403 200", "PATCH", "/v1/boards/arcade/scores/" .. ann.id, score },
      { "401 401 403 403 403 200", "DELETE", "/v1/boards/arcade/scores/" .. ann.id },
      { "401 401 403 403 403 200", "POST", path .. "/reinstate" },
      { "401 401 403 403 403 200", "POST", "/v1/boards/arcade/import", { rows = {} } },
      { "401 401 403 403 403 200", "PATCH", "/v1/boards/arcade", { sealed = false } },
      { "401 401 403 403 403 200", "DELETE", "/v1/boards/arcade/scores" },
      { "401 401 403 403 200 200", "DELETE", path },
      { "401 401 200 403 401 404", "DELETE", "/v1/players/me" },
    }
    for _, case in ipairs(cases) do
      local statuses = {}
      for i, caller in ipairs(callers) do
        local options = { token = caller[2], body = case[4], headers = case[4] == for_ann and key }
        statuses[i] = server.request(case[2], case[3], options)
      end
      assert.equal(case[1], table.concat(statuses, " "), case[2] .. " " .. case[3])
    end
  end)

  it("cannot change a name that the admin has set, until it is unlocked", function()
    local server = start()
    local ann = server.register("Ann")
    local path = "/v1/players/" .. ann.id
    assert.is_true(server.ok("PATCH", path, ADMIN, { name = "Player" }).name_locked)
    server.refuses("403 forbidden", "PATCH", path, ann.token, { name = "Ann" })
    assert.equal("Player", server.ok("PATCH", path, ADMIN, { name_locked = false }).name)
    assert.equal("Ann", server.ok("PATCH", path, ann.token, { name = "Ann" }).name)
  end)

  it("are told that they were erased, if that happens during their submit", function()
    local admin = start()
    local ann = admin.register("Ann")
    package.loaded.erase_in_spec = function(player)
      return admin.ok("DELETE", "/v1/players/" .. player.id, ADMIN)
    end
    local racer = start "check_score = package.loaded.erase_in_spec"
    package.loaded.erase_in_spec = nil
    local path, score = "/v1/boards/arcade/scores", { values = { score = 9 } }
    assert.equal("erased", racer.refuses("401 unauthorized", "POST", path, ann.token, score).cause)
    assert.equal("", (admin.rows("arcade")))
  end)

  it("have no admin without HISCORE_ADMIN_TOKEN", function()
    local server = start(nil, { admin = false })
    local path = "/v1/players/" .. server.register("Ann").id
    server.refuses("401 unauthorized", "GET", path, ADMIN)
    server.refuses("401 unauthorized", "GET", path, "")
    server.refuses("401 unauthorized", "GET", path, nil, nil, { authorization = "Basic YTpi" })
  end)

  it("lose their rows in every period to a ban, and get them back after it", function()
    local server = start "boards = { arcade = { every = { 'day', 3600 }, grace = 1e6 } }"
    local ann, bob = server.register("Ann"), server.register("Bob")
    local queries = { "" }
    for _, time in ipairs { os.time() - 86400, os.time() } do
      server.submit(bob, "arcade", { score = 1 }, time)
      local day = server.submit(ann, "arcade", { score = 2 }, time).periods.day
      queries[#queries + 1] = "period=" .. day.key
      assert.equal("1 Ann 2, 2 Bob 1", (server.rows("arcade", queries[#queries])))
    end
    queries[#queries + 1] = "period=3600s"

    local path = "/v1/players/" .. ann.id
    for _ = 1, 2 do
      assert.is_true(server.ok("PATCH", path, ADMIN, { banned = true }).banned)
    end
    local score = { values = { score = 9 } }
    server.refuses("403 banned", "POST", "/v1/boards/arcade/scores", ann.token, score)
    for _, query in ipairs(queries) do
      assert.equal("1 Bob 1", (server.rows("arcade", query)), query)
    end
    assert.is_false(server.ok("PATCH", path, ADMIN, { banned = false }).banned)
    for _, query in ipairs(queries) do
      assert.equal("1 Ann 2, 2 Bob 1", (server.rows("arcade", query)), query)
    end
    assert.equal("updated", server.submit(ann, "arcade", { score = 3 }).outcome)
  end)

  it("are deleted with their rows, and their token with them", function()
    local server = start()
    local ann, bob = server.register("Ann"), server.register("Bob")
    for _, board in ipairs { "arcade", "kills" } do
      server.submit(ann, board, { score = 2 })
      server.submit(bob, board, { score = 1 })
    end
    assert.same({ id = ann.id, deleted = true }, server.ok("DELETE", "/v1/players/me", ann.token))
    server.refuses("401 unauthorized", "GET", "/v1/players/me", ann.token)
    server.refuses("404 not_found", "GET", "/v1/players/" .. ann.id, ADMIN)
    server.ok("DELETE", "/v1/players/" .. ann.id, ADMIN)
    for _, board in ipairs { "arcade", "kills" } do
      assert.equal("1 Bob 1", (server.rows(board)))
      assert.equal("1 Bob 1", (server.rows(board, "period=day")))
    end
  end)

  it("cannot outrun a ban that another server makes during their submit", function()
    local admin = start(nil, { in_process = false })
    local ann = admin.register("Ann")
    local racer = start(([[check_score = function(player)
      return require("socket.http").request {
        method = "PATCH", url = "%s/v1/players/" .. player.id,
        headers = { authorization = "Bearer %s", ["content-length"] = 15 },
        source = require("ltn12").source.string('{"banned":true}'),
      }
    end]]):format(admin.url, ADMIN))
    local score = { values = { score = 9 } }
    racer.refuses("403 banned", "POST", "/v1/boards/arcade/scores", ann.token, score)
    assert.equal("", (admin.rows("arcade")))
    assert.equal("", (admin.rows("arcade", "period=day")))
  end)

  it("are refused a name that is invisible, steers text, is too long or is not liked", function()
    local server = start "check_name = function(name) return name ~= 'Rude', 'be kind' end"
    local ann = server.register(("é"):rep(24))
    local refused = {
      [""] = "422 invalid",
      ["   "] = "422 invalid",
      ["\226\128\139\226\129\160"] = "422 invalid", -- zero-width space, word joiner
      ["\227\133\164"] = "422 invalid", -- Hangul filler
      ["\226\160\128"] = "422 invalid", -- blank braille
      ["\240\157\133\153\239\191\188"] = "422 invalid", -- null notehead, object replacement
      ["Ann\226\128\174"] = "422 invalid", -- right-to-left override
      ["A\226\129\166nn"] = "422 invalid", -- left-to-right isolate
      ["A\nnn"] = "422 invalid",
      ["A\27[2J"] = "422 invalid",
      ["\255"] = "422 invalid",
      [("é"):rep(25)] = "422 invalid",
      ["Rude"] = "422 refused",
    }
    for name, expected in pairs(refused) do
      server.refuses(expected, "POST", "/v1/players", nil, { name = name })
      server.refuses(expected, "PATCH", "/v1/players/me", ann.token, { name = name })
    end
    local reply = server.refuses("422 refused", "POST", "/v1/players", nil, { name = "Rude" })
    assert.equal("be kind", reply.error)
    for _, name in ipairs { "שלום", "李", '<b>"\\', "567", "👩‍👩‍👧" } do
      assert.equal(name, server.ok("GET", "/v1/players/me", server.register(name).token).name)
    end
  end)
end, "in process")
