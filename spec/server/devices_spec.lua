local on_each_store = require "spec.support.server_stores"

local WRONG = "7K2M-X9QD-4HTB-0RWE-N5CZ"

on_each_store("a player's devices", function(start, servers)
  local ADMIN, server, ann, bob = servers.ADMIN, nil, nil, nil

  before_each(function()
    server = start()
    ann, bob = server.register("Ann"), server.register("Bob")
  end)

  local function code_of(player)
    return server.ok("POST", "/v1/players/me/code", player.token).code
  end

  local function created(path, body, token)
    local status, reply, _, text = server.request("POST", path, { token = token, body = body })
    assert.equal(201, status, text)
    return reply
  end

  local function sign_in(code, merge)
    return created("/v1/tokens", { code = code, merge = merge })
  end

  local function outsider(id, name)
    return created("/v1/players", { name = name or "Kit", outside_id = id }, ADMIN)
  end

  local function expect_ended(code, merge)
    local body = { code = code, merge = merge }
    assert.equal(
      "wrong_code",
      server.refuses("401 unauthorized", "POST", "/v1/tokens", nil, body).cause
    )
  end

  -- The name under which a device plays, or else the cause or code of its refusal.
  local function who(device)
    local _, reply = server.request("GET", "/v1/players/me", { token = device.token })
    return reply.name or reply.cause or reply.code
  end

  local function ban(player)
    server.ok("PATCH", "/v1/players/" .. player.id, ADMIN, { banned = true })
  end

  it("sign in with the latest code, however it is typed, and the latest ten work", function()
    local earlier, code = code_of(ann), code_of(ann)
    assert.matches("^%w%w%w%w" .. ("%-%w%w%w%w"):rep(4) .. "$", code)
    expect_ended(earlier)
    local typed = { code:lower(), " " .. code:gsub("-", " ") .. "\n", (code:gsub("-", "–")) }
    typed[4] = code:gsub("0", "o"):gsub("1", "l")
    local devices = {}
    for i = 1, 10 do
      assert.equal("Ann", who(ann))
      devices[i] = sign_in(typed[i] or code)
      assert.same({ ann.id, "Ann" }, { devices[i].id, devices[i].name })
    end
    assert.same({ "unauthorized", "Ann", "Ann" }, { who(ann), who(devices[1]), who(devices[10]) })
  end)

  it("may do only what is theirs", function()
    local path, cheat = "/v1/players/" .. ann.id, server.register("Cheat")
    ban(cheat)
    -- A stranger, another player, a banned one, Ann, her second device, and the admin.
    local callers = { false, bob.token, cheat.token, ann.token, sign_in(code_of(ann)).token, ADMIN }
    for _, case in ipairs {
      { "401 403 403 200 200 200", path .. "/code" },
      { "401 200 403 200 200 404", "/v1/players/me/code" },
      { "401 403 403 200 200 200", path .. "/name", { name = "Bea" } },
      { "401 403 403 403 403 200", path .. "/name", { name = "Past the admin's lock" } },
      { "401 403 403 400 400 400", path .. "/name", { name = "Bea", banned = false } },
      { "401 403 403 403 403 201", "/v1/players", { name = "Kit", outside_id = "steam:1" } },
      { "401 401 401 401 401 401", "/v1/tokens", { code = WRONG } },
      { "401 403 403 403 403 403", path .. "/merge", { into = cheat.id } },
      { "401 403 403 403 403 404", path .. "/merge", { into = "nobody" } },
      { "401 403 403 403 403 200", "/v1/players/" .. bob.id .. "/merge", { into = ann.id } },
      { "401 403 403 403 403 200", path .. "/code", { revoke = true } },
    } do
      local statuses = {}
      for i, token in ipairs(callers) do
        statuses[i] = server.request("POST", case[2], { token = token or nil, body = case[3] })
      end
      assert.equal(case[1], table.concat(statuses, " "), case[2])
    end
  end)

  it("gain nothing by a wrong code, which counts against the address", function()
    for _, code in ipairs { WRONG, "", "%", ("x"):rep(5000) } do
      expect_ended(code, bob.token)
    end
    local body = { code = code_of(ann), merge = bob.id .. ".0" }
    server.refuses("401 unauthorized", "POST", "/v1/tokens", nil, body)
    assert.equal("Bob", who(bob))
    server = start("limits = { requests = 2 }")
    expect_ended(WRONG)
    expect_ended(WRONG)
    server.refuses("429 rate_limited", "POST", "/v1/tokens", nil, { code = WRONG })
  end)

  it("merge as they sign in, and their retries count once", function()
    local code, bobs_code, played_at = code_of(ann), code_of(bob), os.time()
    server.submit(ann, "kills", { score = 1 })
    server.submit(bob, "kills", { score = 10 }, played_at, "k")
    sign_in(code, bob.token)
    assert.equal(ann.id, sign_in(code, bob.token).id)
    assert.equal("duplicate", server.submit(bob, "kills", { score = 10 }, played_at, "k").outcome)
    local for_bob = { player = bob.id, values = { score = 10 }, played_at = played_at }
    server.ok("POST", "/v1/boards/kills/scores", ADMIN, for_bob, { ["idempotency-key"] = "k" })
    server.submit(ann, "kills", { score = 100 }, played_at, "k")
    server.submit(bob, "kills", { score = 1000 })
    assert.equal("1 Ann 1111", (server.rows("kills")))
    assert.equal(ann.id, server.ok("GET", "/v1/players/" .. bob.id, bob.token).id)
    expect_ended(bobs_code)
  end)

  it("repeat a score under an earlier player's key, but cannot take that key", function()
    local scores, played_at = "/v1/boards/kills/scores", os.time()
    local function send_as_bob(key, score)
      local body = { values = { score = score }, played_at = played_at, sent_as = { ann.id } }
      return server.ok("POST", scores, bob.token, body, { ["idempotency-key"] = key })
    end
    server.submit(ann, "kills", { score = 1 }, played_at, "counted")
    server.submit(ann, "kills", { score = 2 }, played_at, "other")
    local repeated = send_as_bob("counted", 1)
    assert.same({ "duplicate", "duplicate" }, { repeated.outcome, repeated.periods.day.outcome })
    send_as_bob("other", 10)
    send_as_bob("unused", 20)
    send_as_bob("unused", 20)
    server.submit(ann, "kills", { score = 20 }, played_at, "unused")
    assert.equal("1 Bob 30, 2 Ann 23", (server.rows("kills")))
    local many = {}
    for i = 1, 21 do
      many[i] = ann.id
    end
    for _, ids in ipairs { { 1 }, { {} }, { "Ann" }, ann.id, many } do
      local body = { values = { score = 1 }, played_at = played_at, sent_as = ids }
      server.refuses(
        "400 bad_request",
        "POST",
        scores,
        bob.token,
        body,
        { ["idempotency-key"] = "k" }
      )
    end
  end)

  it("bring their rows on a family's boards along", function()
    server = start('boards = { ["level-*"] = { every = { "day" } } }')
    server.submit(ann, "level-1", { score = 1 })
    server.submit(bob, "level-1", { score = 2 })
    server.submit(bob, "level-2", { score = 3 })
    server.ok("PATCH", "/v1/boards/level-1", ADMIN, { sealed = true })
    sign_in(code_of(ann), bob.token)
    assert.equal("1 Bob 2, 2 Ann 1", (server.rows("level-1")))
    assert.equal("1 Ann 3", (server.rows("level-2", "period=day")))
    assert.equal(2, #server.ok("GET", "/v1/players/me/scores?boards=level-*", bob.token).scores)
  end)

  it("leave a name on a sealed board, which the admin can still change", function()
    local path = "/v1/players/" .. bob.id
    server.submit(bob, "arcade", { score = 1 })
    server.ok("PATCH", "/v1/boards/arcade", ADMIN, { sealed = true })
    sign_in(code_of(ann), bob.token)
    assert.equal("Nice", server.ok("PATCH", path, ADMIN, { name = "Nice" }).name)
    server.refuses("404 not_found", "PATCH", path, ADMIN, { name = "Other", banned = true })
    assert.same({ "1 Nice 1", "Ann" }, { server.rows("arcade"), (who(bob)) })
  end)

  it("cannot leave a ban behind", function()
    local code, bobs_code = code_of(ann), code_of(bob)
    ban(ann)
    server.refuses("403 banned", "POST", "/v1/tokens", nil, { code = code })
    server.refuses("403 banned", "POST", "/v1/tokens", nil, { code = code, merge = bob.token })
    server.refuses("403 banned", "POST", "/v1/tokens", nil, { code = bobs_code, merge = ann.token })
    assert.same({ "Ann", "Bob" }, { who(ann), who(bob) })
  end)

  it("all end when they are revoked, or their player is erased", function()
    local kit = outsider("steam:1")
    local device, unspent = sign_in(kit.code, bob.token), outsider("steam:1").code
    local code =
      server.ok("POST", "/v1/players/" .. kit.id .. "/code", ADMIN, { revoke = true }).code
    assert.same({ "unauthorized", "unauthorized" }, { who(device), who(bob) })
    expect_ended(unspent)
    device = sign_in(code, ann.token)
    server.ok("DELETE", "/v1/players/me", ann.token)
    assert.same({ "erased", "erased" }, { who(device), who(ann) })
    expect_ended(code)
    assert.not_equal(kit.id, outsider("steam:1").id)
  end)

  it("sign in once with the code of an outside id", function()
    local kit, again = outsider("steam:7656"), outsider("steam:7656", "Other")
    assert.same({ kit.id, "Kit" }, { again.id, again.name, again.token })
    local device = sign_in(kit.code)
    local code = code_of(device)
    expect_ended(kit.code)
    assert.same({ kit.id, kit.id }, { sign_in(again.code).id, sign_in(code).id })
    server.ok("POST", "/v1/players/" .. kit.id .. "/merge", ADMIN, { into = ann.id })
    assert.equal(ann.id, sign_in(outsider("steam:7656").code).id)
    for _, id in ipairs { "", ("x"):rep(257) } do
      server.refuses("422 invalid", "POST", "/v1/players", ADMIN, { name = "Kit", outside_id = id })
    end
  end)

  it("get the id in their token from a PATCH, which shipped games wait for", function()
    sign_in(code_of(ann), bob.token)
    assert.equal(bob.id, server.ok("PATCH", "/v1/players/me", bob.token, { name = "Zed" }).id)
    assert.same({ "Zed", ann.id }, { who(ann), server.ok("GET", "/v1/players/me", bob.token).id })
  end)

  it("of a known outside id still sign in on a full server", function()
    server = start("limits = { max_players = 3 }")
    assert.equal(outsider("steam:1").id, outsider("steam:1").id)
    server.refuses(
      "503 full",
      "POST",
      "/v1/players",
      ADMIN,
      { name = "Kit", outside_id = "steam:2" }
    )
  end)
end, true)
