local dkjson = require "dkjson"
local on_each_store = require "spec.support.server_stores"

local ARCADE, KEY = "/v1/boards/arcade/scores", { ["idempotency-key"] = "k" }

local function day_of(time)
  return os.date("!%Y-%m-%d", time)
end

on_each_store("submitting", function(start, servers)
  it("gives the rank and outcome on the board and in each period", function()
    local server, now = start(), os.time()
    local ann, bob = server.register("Ann"), server.register("Bob")
    server.submit(ann, "arcade", { score = 20 }, now)
    local result = server.submit(bob, "arcade", { score = 10 }, now)
    for _, period in pairs(result.periods) do
      assert.is_true(period.starts <= now and now < period.ends and period.seed < 2 ^ 31)
      period.starts, period.ends, period.seed = nil, nil, nil
    end
    assert.same({
      rank = 2,
      outcome = "added",
      periods = {
        day = { key = day_of(now), outcome = "added", rank = 2 },
        week = { key = os.date("!%G-W%V", now), outcome = "added", rank = 2 },
      },
    }, result)
    result = server.submit(bob, "arcade", { score = 30 }, now)
    assert.same({ 1, "updated", 2 }, { result.rank, result.outcome, result.previous_rank })
    assert.equal("unchanged", server.submit(bob, "arcade", { score = 5 }).outcome)
  end)

  it("counts a key once for each player, on each board, across servers", function()
    local first, second, now = start(), start(), os.time()
    local ann, bob = first.register("Ann"), first.register("Bob")
    assert.equal("added", first.submit(ann, "kills", { score = 3 }, now, "m1").outcome)
    local again = second.submit(ann, "kills", { score = 3 }, now, "m1")
    assert.same({ "duplicate", "duplicate" }, { again.outcome, again.periods.day.outcome })
    second.submit(bob, "kills", { score = 2 }, now, "m1")
    second.submit(ann, "kills", { score = 4 }, now, "m2")
    assert.equal("1 Ann 7, 2 Bob 2", (first.rows("kills")))
    assert.equal("1 Ann 7, 2 Bob 2", (first.rows("kills", "period=" .. day_of(now))))
  end)

  it("refuses a key that comes again with another score, and counts that nowhere", function()
    local first, second = start(), start()
    local ann, now = first.register("Ann"), os.time()
    first.submit(ann, "kills", { score = 3 }, now - 86400 - 3600, "k")
    for _, body in ipairs {
      { values = { score = 3 }, played_at = now },
      { values = { score = 4 }, played_at = now - 86400 - 3600 },
    } do
      local reply =
        second.refuses("422 invalid", "POST", "/v1/boards/kills/scores", ann.token, body, KEY)
      assert.equal("conflict", reply.cause)
    end
    assert.same({ "1 Ann 3", "" }, { first.rows("kills"), (first.rows("kills", "period=day")) })
  end)

  it("picks the periods by played_at alone, and closes them after the grace", function()
    local server = start [[boards = {
      lenient = { every = { "day" }, grace = 2 * 86400 }, strict = { every = { "day" }, grace = 0 },
    }]]
    local ann, time = server.register("Ann"), os.time() - 86400
    local late = server.submit(ann, "lenient", { score = 1 }, time).periods.day
    assert.same({ day_of(time), "added", 1 }, { late.key, late.outcome, late.rank })
    assert.equal("1 Ann 1", (server.rows("lenient", "period=" .. late.key)))
    assert.equal("", (server.rows("lenient", "period=day")))

    local closed = server.submit(ann, "strict", { score = 1 }, time)
    assert.equal("added", closed.outcome)
    local day = closed.periods.day
    assert.same({ day_of(time), "closed", false }, { day.key, day.outcome, day.rank })
    assert.equal("", (server.rows("strict", "period=day")))
    server.refuses("404 not_found", "GET", "/v1/boards/strict/scores?period=" .. late.key)
  end)

  it("drops no period early for a clock that is ahead", function()
    local now = os.time()
    local settings = "boards = { a = { every = { 3600 }, epoch = %d, history = 0 } }"
    local server = start(settings:format(now + 50))
    local ann = server.register("Ann")
    server.submit(ann, "a", { score = 1 })
    assert.equal("0", server.submit(ann, "a", { score = 2 }, now + 55).periods["3600s"].key)
    assert.equal("1 Ann 1", (server.rows("a", "period=3600s")))
    assert.equal("1 Ann 2", (server.rows("a", "period=0")))
  end)

  it("refuses a time that is ahead, or too old to know that it counts once", function()
    local server, now = start(), os.time()
    local ann, old = server.register("Ann"), now - 8 * 86400
    local body = { values = { score = 1 }, played_at = now + 120 }
    assert.near(now, server.refuses("422 clock", "POST", ARCADE, ann.token, body).now, 30)
    body.played_at = old
    server.refuses("422 expired", "POST", "/v1/boards/kills/scores", ann.token, body, KEY)
    assert.equal("added", server.submit(ann, "arcade", { score = 1 }, old).outcome)
    assert.equal("added", server.submit(ann, "kills", { score = 1 }, now + 50).outcome)
  end)

  it("keeps every digit, and leaves absent values out", function()
    local server = start [[boards = { exact = { columns = {
      "score", { "seed", type = "integer" }, { "lap", type = "duration" },
      { "at", type = "time", default = "now" }, { "car", type = "string" },
    } } }]]
    local path, token = "/v1/boards/exact/scores", server.register("Ann").token
    for _, values in ipairs {
      '"score":0.30000000000000004,"seed":"-9223372036854775808","lap":61.125,"at":1700000000',
      '"score":123456789012345.67,"seed":9007199254740991,"at":1700000001,"car":"007"',
      '"score":1e+300,"seed":"9007199254740993","at":1700000002,"car":"\\"<é>\\\\"',
    } do
      server.ok("POST", path, token, '{"values":{' .. values .. "}}")
      assert.matches('"values":{' .. values .. "}", select(4, server.request("GET", path)), 1, true)
    end
    -- As a number it has already lost a digit.
    local rounded = '{"values":{"score":1e301,"seed":9007199254740993}}'
    server.refuses("422 invalid", "POST", path, token, rounded)
    server.ok("POST", path, token, '{"values":{"score":1e302,"car":null},"played_at":1700000003}')
    assert.same({ score = 1e302, at = 1700000003 }, server.ok("GET", path).rows[1].values)
  end)

  it("says what a wrong name or header could have been", function()
    local server = start "boards = { arcade = { every = { 'week', 'day' } }, laps = {} }"
    local token, score = server.register("Ann").token, { values = { score = 1 } }
    local function says(ending, ...)
      assert.equal(ending, server.refuses(...).error:sub(-#ending))
    end
    says(
      '"arcde"; the server has "arcade", "laps"',
      "404 not_found",
      "GET",
      "/v1/boards/arcde/scores"
    )
    says('period; it has "week", "day"', "404 not_found", "GET", ARCADE .. "?period=daily")
    says("period; it has none", "404 not_found", "GET", "/v1/boards/laps/scores?period=day")
    says('"group", "period"', "400 bad_request", "GET", ARCADE .. "?limit=3")
    says(
      'takes "first_sent_at", "period", "played_at", "player", "replay", "sent_as", "values"',
      "400 bad_request",
      "POST",
      ARCADE,
      token,
      { score = 1 }
    )
    says('takes "score"', "400 bad_request", "POST", ARCADE, token, { values = { points = 1 } })
    for _, header in ipairs { token, "Bearer" } do
      says(
        'Bearer TOKEN"',
        "401 unauthorized",
        "POST",
        ARCADE,
        nil,
        score,
        { authorization = header }
      )
    end
    assert.equal("no_token", server.refuses("401 unauthorized", "POST", ARCADE, nil, score).cause)
    local lost = server.refuses("404 not_found", "GET", "/v1/v1/boards")
    assert.matches('no route "/v1/v1/boards"; check the URL', lost.error, 1, true)
  end)

  it("refuses a wrong body, with its reason, and stores nothing of it", function()
    local server = start()
    local token, laps = server.register("Ann").token, "/v1/boards/laps/scores"
    for _, case in ipairs {
      { "400 bad_request", "JSON object", "" },
      { "400 bad_request", "JSON object", '{"values":{"time":30}' },
      { "400 bad_request", "JSON object", '{"values":{"time":NaN}}' },
      { "400 bad_request", "JSON object", ("["):rep(5000) },
      { "400 bad_request", "not a list", "[1]" },
      { "400 bad_request", '"values" is missing', "{}" },
      { "400 bad_request", 'unknown field "time"', '{"time":30}' },
      { "400 bad_request", 'unknown column "player"', '{"values":{"time":30,"player":"x"}}' },
      { "400 bad_request", '"time" is missing', '{"values":{"country":"NZ"}}' },
      { "400 bad_request", "type number", '{"values":{"time":"30"}}' },
      { "400 bad_request", "type string", '{"values":{"time":30,"country":5}}' },
      { "400 bad_request", "type number", '{"values":{"time":30},"played_at":"now"}' },
      { "422 invalid", "time", '{"values":{"time":19.9}}' },
      { "422 invalid", "time", '{"values":{"time":1e999}}' },
      { "422 invalid", "played_at", '{"values":{"time":30},"played_at":-1}' },
      { "422 invalid", "country", '{"values":{"time":30,"country":"a\\u0000b"}}' },
      { "422 invalid", "64 bytes", '{"values":{"time":30,"country":"' .. ("x"):rep(65) .. '"}}' },
    } do
      assert.matches(case[2], server.refuses(case[1], "POST", laps, token, case[3]).error, 1, true)
    end
    local body = { values = { time = 30 } }
    server.refuses("400 bad_request", "POST", laps, token, body, { ["idempotency-key"] = "a" })
    server.refuses("400 bad_request", "POST", laps .. "?count=1", token, body)
    server.refuses("404 not_found", "POST", "/v1/boards/_players/scores", token, body)
    assert.equal("", (server.rows("laps")))
  end)

  it("asks check_score, and answers 503 if that fails, without its trace", function()
    local server = start [[check_score = function(player, board, values)
      assert(values.score ~= 13, "unlucky")
      return values.score < 100, ("%s: not %d on %s"):format(player.name, values.score, board)
    end]]
    local ann = server.register("Ann")
    local reply =
      server.refuses("422 refused", "POST", ARCADE, ann.token, { values = { score = 100 } })
    assert.equal("Ann: not 100 on arcade", reply.error)
    reply =
      server.refuses("503 unavailable", "POST", ARCADE, ann.token, { values = { score = 13 } })
    assert.not_matches("unlucky", reply.error)
    assert.matches("503 check_score failed: [^\n]*unlucky", server.log())
    assert.equal("added", server.submit(ann, "arcade", { score = 5 }).outcome)
  end)

  it("lets the admin remove a player's rows from one board, in every period", function()
    local server = start()
    local ann = server.register("Ann")
    server.submit(ann, "arcade", { score = 1 })
    server.submit(ann, "kills", { score = 1 })
    for _, path in ipairs { ARCADE, ARCADE .. "/" .. ann.id } do
      server.refuses("400 bad_request", "DELETE", path, servers.ADMIN, { period = "day" })
    end
    for _, removed in ipairs { 3, 0 } do
      assert.same(
        { removed = removed },
        server.ok("DELETE", ARCADE .. "/" .. ann.id, servers.ADMIN)
      )
    end
    assert.equal("", (server.rows("arcade", "period=week")))
    assert.equal("1 Ann 1", (server.rows("kills")))
  end)
end, "in process")

on_each_store("reading", function(start)
  -- P1 is the fastest, and the odd ones are from NZ.
  local function with_laps(count)
    local server, players = start(), {}
    for i = 1, count do
      players[i] = server.register("P" .. i)
      server.submit(players[i], "laps", { time = 20 + i, country = i % 2 == 1 and "NZ" or "a:b" })
    end
    return server, players
  end

  it("lists the boards", function()
    local boards = start().ok("GET", "/v1/boards").boards
    assert.same({ "arcade", { "day", "week" }, 4 }, { boards[1].name, boards[1].periods, #boards })
    assert.same({
      name = "laps",
      columns = {
        { name = "time", type = "duration", label = "time" },
        { name = "country", type = "string", label = "country" },
      },
      order = { "time asc" },
      keep = "best",
      groups = { "country" },
      periods = {},
    }, boards[4])
  end)

  it("gives an empty board as an empty list, with its period", function()
    local server = start()
    assert.matches(',"total":0,"rows":%[%]}\n$', select(4, server.request("GET", ARCADE)))
    local period = server.ok("GET", ARCADE .. "?period=day").period
    assert.same({ day_of(period.starts), 86400 }, { period.key, period.ends - period.starts })
    assert.is_true(period.starts <= os.time())
  end)

  it("pages, centres on a player, and adds the caller's row", function()
    local server, players = with_laps(12)
    local _, reply = server.rows("laps", "", players[12].token)
    assert.same({ 12, 10 }, { reply.total, #reply.rows })
    local values = { time = 32, country = "a:b" }
    assert.same(
      { rank = 12, position = 12, player = players[12].id, name = "P12", values = values },
      reply.me
    )
    assert.equal("11 P11 31, 12 P12 32", (server.rows("laps", "first=11")))
    assert.equal("", (server.rows("laps", "first=2000000000")))
    assert.equal(
      "4 P4 24, 5 P5 25, 6 P6 26",
      (server.rows("laps", "count=3&around=" .. players[5].id))
    )
    assert.equal("7 P7 27", (server.rows("laps", "count=1&around=me", players[7].token)))
    local unranked = server.register("New")
    local rows, for_unranked = server.rows("laps", "count=1&around=me", unranked.token)
    assert.same({ "1 P1 21" }, { rows, for_unranked.me })
  end)

  it("ranks within a group, among friends, and both", function()
    local server, players = with_laps(6)
    local rows, reply = server.rows("laps", "group=country:a%3Ab", players[4].token)
    assert.same({ "1 P2 22, 2 P4 24, 3 P6 26", 3, 2 }, { rows, reply.total, reply.me.rank })
    assert.equal("", (server.rows("laps", "group=country:FR")))

    local friends = ("among=%s,%s,%s,%s"):format(
      players[5].id,
      players[2].id,
      players[3].id,
      players[5].id
    )
    rows, reply = server.rows("laps", friends .. ",0123456789abcdef", players[5].token)
    assert.same({ "1 P2 22, 2 P3 23, 3 P5 25", 3, 3 }, { rows, reply.total, reply.me.position })
    assert.equal("1 P3 23, 2 P5 25", (server.rows("laps", friends .. "&group=country:NZ")))
  end)

  it("refuses a wrong query, route or method", function()
    local server, id = start(), "0123456789abcdef"
    for _, query in ipairs {
      "limit=5",
      "count=0",
      "count=101",
      "count=1.5",
      "count=1&count=2",
      "first=-1",
      "first=99999999999999999999",
      "first=1&around=" .. id,
      "around=Ann",
      "around=me",
      "among=" .. (id .. ","):rep(101),
      "among=Ann",
      "group=score:1",
      "group=country",
    } do
      server.refuses("400 bad_request", "GET", "/v1/boards/laps/scores?" .. query)
    end
    for _, path in ipairs {
      "/v1",
      "/v1/boards/absent/scores",
      "/v1/boards/_players/scores",
      "/v1/boards/arcade@day@" .. day_of(os.time()) .. "/scores",
      ARCADE .. "?period=month",
      ARCADE .. "?period=1999-01-01",
      ARCADE .. "?period=%00",
    } do
      server.refuses("404 not_found", "GET", path)
    end
    local _, headers =
      server.refuses("405 method_not_allowed", "PUT", ARCADE, nil, dkjson.encode {})
    assert.equal("DELETE, GET, HEAD, OPTIONS, POST", headers.allow)
  end)
end, "in process")
