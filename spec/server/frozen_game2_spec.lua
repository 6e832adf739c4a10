-- Version 2 of a served game, in format 3 of each store, is served whole. Only Redis has a key that
-- is "verified" and a deletion that was cut short, and only SQLite a board that is retired.
local files = require "spec.support.files"
local mime = require "mime"
local process = require "spec.support.process"

local LATER, TEN_YEARS = 300, 10 * 365 * 86400
-- Redis ages the keys of the other boards by its own clock.
local REMEMBERS = { kills = true, runs = true, daily = true, ghosts = true, proven = true }

require "spec.support.server_stores"("the game that 0.3.0 froze", function(start, servers)
  local ADMIN = servers.ADMIN
  local redis = require "spec.support.redis_fixture"()
  local sample, players, server

  before_each(function()
    sample = require "spec.support.frozen_release"(start, servers)
    players = sample.players
  end)

  local function open_store()
    if servers.redis then
      return assert(redis.connect(servers.redis))
    end
    local store = assert(require("hiscore.sqlite").open(servers.store()))
    redis.defer(function()
      store:close()
    end)
    return store
  end

  local function command(...)
    local env = { LUA_INIT = sample.clock(LATER) }
    local result = process.run { env = env, process.lua, "tools/hiscore", ... }
    assert.equal(0, result.status, result.stderr)
    return result.stdout
  end

  local function assert_listings()
    for path, listing in pairs(sample.listings) do
      local reply = server.ok("GET", "/v1/boards/" .. path)
      local seed = reply.period and reply.period.seed
      assert.same(listing, { total = reply.total, rows = reply.rows, seed = seed }, path)
    end
  end

  local function retry(sent, values)
    local replay = sent.replay and mime.b64(sample.replay(sent.replay))
    local _, reply = server.request("POST", "/v1/boards/" .. sent.board .. "/scores", {
      token = players[sent.player].token,
      body = { values = values or sent.values, played_at = sent.played_at, replay = replay },
      headers = { ["idempotency-key"] = sent.key },
    })
    return reply.outcome or reply.cause or reply.code
  end

  local function replay_of(board, token)
    local id = select(2, server.rows(board)).rows[1].replay
    return (select(4, server.request("GET", "/v1/replays/" .. id, { token = token })))
  end

  local function sign_in(code)
    local _, reply = server.request("POST", "/v1/tokens", { body = { code = code } })
    return reply.token and server.ok("GET", "/v1/players/me", reply.token).id or reply.cause
  end

  it("has the library's board, with its groups, retry key, seal and altered bound", function()
    local league = assert(open_store():board "league")
    assert.equal(
      "name\tscore\tcohort\tat\nann\t30.3\t-1\t2026-03-31T17:00:00Z\ncy\t20\t1\t\nbob\t20\t1\t\n",
      league:serialize()
    )
    assert.same({ 2, 1 }, { league:rank "bob", league:group("cohort", 1):rank "bob" })
    assert.same({ 1, "duplicate" }, { league:submit_once("match\0\255", "ann", 1) })
    redis.assert_failure("sealed", "sealed", league:submit("ann", 1))
    assert(league:seal(false))
    redis.assert_failure("invalid", "50", league:submit("ann", 20))
    assert.same({ 1, "updated", 2, 1 }, { league:submit("bob", 20) })
    league:close()
  end)

  it("tells the command its rules before any server has started", function()
    assert.not_matches("retired", command("boards", servers.store()))
    command("check", servers.store())
    command("submit", servers.store(), "--board", "kills", players["Zoë"].id, "999")
    assert.matches("Zoë +999", command("show", servers.store(), "--board", "kills@day@2026-12-29"))
  end)

  it("finishes an import that was cut short, and counts no row twice", function()
    local path = servers.folder() .. "/old.csv"
    files.write(path, "name,score\nOld,1000\nLast,5\n")
    command("import", path, servers.store(), "--board", "legacy")
    files.write(path, "name,score\nLast,2\n")
    command("import", path, servers.store(), "--board", "legacy", "--add")
    server = sample.serve(LATER)
    assert.equal("1 Old 1000, 2 Last 7", (server.rows("legacy")))
  end)

  for when, seconds in pairs { ["minutes later"] = LATER, ["ten years later"] = TEN_YEARS } do
    it("has every row and seed, and counts no retry again, " .. when, function()
      server = sample.serve(seconds)
      assert.equal(sample.store, select(2, server.request("GET", "/v1/boards")).store)
      assert_listings()
      for _, sent in ipairs(sample.submits) do
        if REMEMBERS[sent.board] and sent.player ~= "Cheat" then
          assert.equal("duplicate", retry(sent), sent.key)
          assert.equal("conflict", retry(sent, { score = 77 }), sent.key)
        end
      end
      assert_listings()
    end)
  end

  describe("has", function()
    before_each(function()
      server = sample.serve(LATER)
    end)

    it("every state of a player", function()
      local ann = players.Ann
      local tokens = { ann.token, ann.second_token, players.Twin.token, players.Phone.token }
      for _, token in ipairs(tokens) do
        assert.equal(ann.id, server.ok("GET", "/v1/players/me", token).id)
      end
      assert.is_true(server.ok("GET", "/v1/players/me", players.Cheat.token).banned)
      local renamed = server.refuses(
        "403 forbidden",
        "PATCH",
        "/v1/players/me",
        players.Rude.token,
        { name = "X" }
      )
      assert.equal("locked", renamed.cause)
      server.ok("DELETE", "/v1/players/" .. players.Leaving.id, ADMIN)
      for _, gone in ipairs { players.Gone, players.Leaving } do
        local reply = server.refuses("401 unauthorized", "GET", "/v1/players/me", gone.token)
        assert.equal("erased", reply.cause)
      end
      assert.equal("1 Ann 500, 2 Zoë 400, 3 Polite 50", (server.rows("arcade")))
    end)

    it("its codes and outside id", function()
      local ann, outsider = players.Ann, players.Outsider
      assert.same({ ann.id, ann.id }, { sign_in(ann.code), sign_in(ann.code) })
      assert.same({ outsider.id, "wrong_code" }, { sign_in(outsider.code), sign_in(outsider.code) })
      local body = { name = "Other", outside_id = "steam:76561198000000001" }
      local _, again = server.request("POST", "/v1/players", { token = ADMIN, body = body })
      assert.equal(outsider.id, again.id)
    end)

    it("the rows that are set aside, with their places and replays", function()
      local function sealed_day()
        return (server.rows("arcade", "period=2026-12-28"))
      end
      server.ok("PATCH", "/v1/players/" .. players.Cheat.id, ADMIN, { banned = false })
      assert.equal("1 Cheat 500, 2 Ann 500, 3 Zoë 300", sealed_day())
      assert.matches("^1 Cheat 21, 2 Ann", (server.rows("laps"))) -- imported during the ban
      assert.equal(sample.replay(9), replay_of("level-1"))
      server.ok("POST", "/v1/players/" .. players.Removed.id .. "/reinstate", ADMIN)
      assert.equal("1 Cheat 500, 2 Removed 500, 3 Ann 500, 4 Zoë 300", sealed_day())
    end)

    it("its sealed day, and an import's retry key", function()
      local reply = server.submit(players.Ann, "arcade", { score = 600 }, sample.now - 86400)
      assert.same({ "updated", "sealed" }, { reply.outcome, reply.periods.day.outcome })
      local rows = {
        { id = players.Cheat.id, values = { time = 21, country = "NZ" } },
        { name = "Imported", values = { time = 80 } },
      }
      local path, key = "/v1/boards/laps/import", { ["idempotency-key"] = "import-1" }
      assert.same({ read = 2, written = 0 }, server.ok("POST", path, ADMIN, { rows = rows }, key))
      server.refuses("422 invalid", "POST", path, ADMIN, { rows = { rows[2] } }, key)
    end)

    it("its family's members, and its replays but for one that is in doubt", function()
      local names = {}
      for i, board in ipairs(server.ok("GET", "/v1/boards?family=level-*").boards) do
        names[i] = board.name
      end
      assert.same({ "level-1", "level-2" }, names)
      local catalogue = open_store().catalogue
      servers.wait_for("the doubt to be resolved", function()
        return not assert(catalogue:scan("x/", nil, 1))[1]
      end)
      -- Of Zoë's two replays, one lost its row to the capacity of `ghosts`.
      assert.equal(2, #assert(catalogue:scan("u/" .. players["Zoë"].id, nil, 9)))
      assert.equal(sample.replay(42), replay_of("proven", players["Zoë"].token))
      assert.equal(sample.replay(13), replay_of("ghosts"))
      assert.is_true(sample.replay(16500) == replay_of("level-1"))
    end)
  end)
end)
