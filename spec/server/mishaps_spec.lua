-- What a server does when its store, its configuration or a request is not as it should be.
local files = require "spec.support.files"
local on_each_store = require "spec.support.server_stores"
local shell = require "spec.support.shell"
local sqlite = require "hiscore.sqlite"

local DAY = 86400
local ARCADE, KILLS = "/v1/boards/arcade/scores", "/v1/boards/kills/scores"
local KEY = { ["idempotency-key"] = "k" }

local function body_of(server, path, token)
  return (select(2, server.request("GET", path, { token = token })))
end

on_each_store("a server", function(start, servers)
  local command = require "spec.support.command"()

  local function with_store(use)
    local store = servers.redis and require("hiscore.redis").connect { port = servers.redis.port }
      or sqlite.open(servers.store())
    use(store)
    store:close()
  end

  it("gives the store's id and the time in every reply, and a copy keeps the id", function()
    local server = start()
    local id = select(2, server.request("POST", "/v1/players", { body = { name = "Ann" } })).store
    assert.matches("^" .. ("%x"):rep(32) .. "$", id)
    server.restart()
    for _, path in ipairs { "/healthz", "/v1/boards", ARCADE, "/v1/players/me", "/v1/nowhere" } do
      local reply = body_of(server, path)
      assert.equal(id, reply.store, path)
      assert.near(os.time(), reply.now, 30)
    end
    assert.not_equal(id, body_of(servers.start(), "/healthz").store)
    local copy = servers.folder() .. "/copy.db"
    command.succeeds(("copy %s %s"):format(shell.quote(servers.store()), shell.quote(copy)))
    assert.equal(id, body_of(start(("store = %q"):format(copy)), "/healthz").store)
  end)

  it("names the store that refused a token, even just after a swap", function()
    local server = start()
    local ann = server.register("Ann")
    with_store(function(store)
      server.ok("GET", ARCADE)
      assert(store.catalogue:write { ["p/" .. ann.id] = false, ["~game"] = "2\tabcd\t00" })
    end)
    local reply = server.refuses("401 unauthorized", "GET", ARCADE, ann.token)
    assert.same({ "abcd" }, { reply.store, reply.cause })
  end)

  it("tells a deleted player's game so, and keeps only the id", function()
    local server = start()
    local ann, bob = server.register("Ann"), server.register("Bob")
    server.ok("DELETE", "/v1/players/me", ann.token)
    server.restart()
    assert.equal("erased", server.refuses("401 unauthorized", "POST", ARCADE, ann.token, {}).cause)
    assert.is_nil(server.refuses("401 unauthorized", "GET", ARCADE, bob.id .. ".00").cause)
    with_store(function(store)
      assert.same({ "erased" }, store.catalogue:read { "p/" .. ann.id })
    end)
  end)

  it("tells a check that raised from an outage, and says where order matters", function()
    local server = start [[boards = { arcade = {}, level = { keep = "last" } },
      check_score = function(_, _, values) return values.score < 5 or error("secret") end]]
    local ann, body = server.register("Ann"), { values = { score = 5 } }
    local reply = server.refuses("503 unavailable", "POST", ARCADE, ann.token, body)
    assert.same({ "check_failed" }, { reply.cause, reply.ordered })
    assert.not_matches("secret", reply.error)
    assert.matches("check_score failed: [^\n]*secret", server.log())
    local level = "/v1/boards/level/scores"
    assert.is_true(server.refuses("503 unavailable", "POST", level, ann.token, body).ordered)
    body.values.car = "red"
    assert.is_true(server.refuses("400 bad_request", "POST", level, ann.token, body).ordered)
  end)

  it("counts an old score once, for all time, if it was first sent lately", function()
    local server = start()
    local ann, now = server.register("Ann"), os.time()
    local body = { values = { score = 3 }, played_at = now - 8 * DAY, first_sent_at = now }
    local reply = server.ok("POST", KILLS, ann.token, body, KEY)
    assert.same({ "added", "closed" }, { reply.outcome, reply.periods.day.outcome })
    assert.equal("duplicate", server.ok("POST", KILLS, ann.token, body, KEY).outcome)
    body.first_sent_at = now - 8 * DAY
    server.refuses("422 expired", "POST", KILLS, ann.token, body, KEY)
  end)

  it("needs a key only where a repeat would count twice", function()
    local server = start [[boards = { best = {}, last = { keep = "last" },
      sum = { keep = "sum", writers = "players" }, all = { keep = "all", capacity = 5 } }]]
    local ann, body = server.register("Ann"), { values = { score = 3 } }
    for _, name in ipairs { "sum", "all" } do
      local path = "/v1/boards/" .. name .. "/scores"
      local reply = server.refuses("400 bad_request", "POST", path, ann.token, body)
      assert.matches("Idempotency-Key", reply.error, 1, true)
      assert.equal("", (server.rows(name)))
    end
    server.submit(ann, "best", body.values, nil, false)
    server.submit(ann, "last", body.values, nil, false)
  end)

  it("keeps every period unless history is set, and logs a drop", function()
    local boards = "boards = { arcade = { every = { 'day' }, grace = math.huge, %s } }"
    local server = start(boards:format(""))
    local ann, keys = server.register("Ann"), {}
    for ago = 10, 0, -1 do
      keys[ago] = server.submit(ann, "arcade", { score = 1 }, os.time() - ago * DAY).periods.day.key
    end
    assert.equal("1 Ann 1", (server.rows("arcade", "period=" .. keys[10])))
    server = start(boards:format("history = 9"))
    server.tick()
    server.refuses("404 not_found", "GET", ARCADE .. "?period=" .. keys[10])
    assert.matches("dropped the board arcade@day@" .. keys[10], server.log(), 1, true)
  end)

  it("keeps a capacity that is taken out, until math.huge lifts it", function()
    for _, case in ipairs { { "1", "added" }, { "nil", "missed" }, { "math.huge", "added" } } do
      local server =
        start(("boards = { arcade = { every = { 'month' }, capacity = %s } }"):format(case[1]))
      local result = server.submit(server.register("Ann"), "arcade", { score = 1 })
      assert.same({ case[2], case[2] }, { result.outcome, select(2, next(result.periods)).outcome })
    end
  end)

  it("refuses a negative duration unless min allows it", function()
    local board = "{ order = { 'time' }, columns = { { 'time', type = 'duration', %s } } }"
    local server = start(
      ("boards = { laps = %s, gaps = %s }"):format(board:format(""), board:format("min = -60"))
    )
    local ann, body = server.register("Ann"), { values = { time = -30 } }
    server.refuses("422 invalid", "POST", "/v1/boards/laps/scores", ann.token, body)
    assert.equal(1, server.submit(ann, "gaps", body.values).rank)
  end)

  it("serves no column that was taken out of the configuration", function()
    local boards = "boards = { arcade = { every = { 'day' }, columns = { 'score', %s } }"
    local server = start(boards:format("{ 'town', type = 'string' } }, groups = { 'town'") .. "}")
    local ann = server.register("Ann")
    server.submit(ann, "arcade", { score = 1, town = "Oslo" })
    server = start(boards:format("") .. "}")
    for _, query in ipairs { "", "period=day", "among=" .. ann.id } do
      for _, path in ipairs { ARCADE, "/boards/arcade", "/" } do
        local status, _, _, text = server.request("GET", path .. "?" .. query)
        assert.same({ 200, "Ann" }, { status, text:match("Ann"), text:match("Oslo") }, text)
      end
    end
    server.refuses("400 bad_request", "GET", ARCADE .. "?group=town:Oslo")
    assert.equal("updated", server.submit(ann, "arcade", { score = 2 }).periods.day.outcome)
  end)

  it("answers 503 for a board that is lost, and begins it anew only at a start", function()
    local server = start(nil, { in_process = false })
    local ann = server.register("Ann")
    server.submit(ann, "arcade", { score = 1 })
    with_store(function(store)
      assert(store:drop("arcade"))
    end)
    local body = { values = { score = 2 } }
    assert.is_nil(server.refuses("503 unavailable", "POST", ARCADE, ann.token, body).cause)
    server.refuses("503 unavailable", "GET", ARCADE)
    server.refuses("503 unavailable", "GET", "/healthz")
    assert.matches('the board "arcade" is lost', server.log())
    server.submit(ann, "kills", body.values)
    server.restart()
    assert.matches('\nCreated the board "arcade"\n$', server.output())
    assert.equal("", (server.rows("arcade")))
  end)

  it("is unhealthy while writes fail, and healthy again with no player writing", function()
    local server = start(nil, { before = "trap '' XFSZ", in_process = false })
    local function allow_writes(is_allowed)
      if servers.redis then
        servers.redis.command("CONFIG", "SET", "min-replicas-to-write", is_allowed and "0" or "1")
      else
        local size = is_allowed and "unlimited" or "4096"
        shell.check(("prlimit --pid %s --fsize=%s:"):format(server.pid, size))
      end
    end
    server.ok("GET", "/healthz")
    allow_writes(false)
    assert.is_string(server.refuses("503 unavailable", "GET", "/healthz").store)
    server.ok("GET", ARCADE)
    allow_writes(true)
    server.ok("GET", "/healthz")
  end)
end, "in process")

describe("a server", function()
  local servers = require "spec.support.server"()
  local command = require "spec.support.command"()

  local function in_folder(line)
    return shell.check(("cd %s && %s"):format(shell.quote(servers.folder()), line))
  end

  it("says where it creates a store, which only its user can read", function()
    local server = servers.start { before = "umask 022" }
    server.register("Ann")
    local news = ("\nCreated a new store in %s/hiscore.db\n"):format(in_folder("pwd -P"))
    assert.matches(news, server.output(), 1, true)
    assert.equal("600\n600\n600", in_folder("stat -c %a hiscore.db*"))
    server.restart()
    assert.not_matches("Created", server.output())
  end)

  it("drops a period that is past history by itself, also while it is never idle", function()
    local server = servers.start {
      config = [[return {
        limits = { requests = math.huge }, boards = { a = { every = { 2 }, history = 0 } },
      }]],
    }
    local key = server.submit(server.register("Ann"), "a", { score = 1 }).periods["2s"].key
    local deadline = os.time() + 20
    while server.request("GET", "/v1/boards/a/scores?period=" .. key) == 200 do
      assert(os.time() < deadline, "it was never dropped")
    end
    assert.matches("dropped the board a@[^\n]*@" .. key, server.log())
  end)

  it("does not start with a short admin token", function()
    command.write("server.conf", "return { store = 'no store/' }")
    local result =
      command.shell("export HISCORE_ADMIN_TOKEN=" .. ("a"):rep(31) .. "; hiscore serve server.conf")
    assert.equal(1, result.status)
    assert.matches("needs 32 characters", result.stderr)
  end)

  it("has every score in the database file itself once it is idle", function()
    local server = servers.start()
    server.submit(server.register("Ann"), "arcade", { score = 7 })
    servers.wait_for("a whole copy", function()
      in_folder("rm -f copy.db* && cp hiscore.db copy.db")
      local line = "show " .. shell.quote(servers.folder() .. "/copy.db") .. " --board arcade"
      return command.shell("hiscore " .. line).stdout:find("Ann +7")
    end)
  end)

  it("goes on when nobody reads its log, and counts the lines that it drops", function()
    local pipe = servers.folder() .. "/log"
    local server = servers.start {
      config = "return { limits = { requests = math.huge } }",
      before = 'mkfifo log; ln -s log "$B.log"; exec 9<>log',
    }
    for _ = 1, 600 do
      assert.equal(404, (server.request("GET", "/" .. ("x"):rep(120))))
    end
    local reader, lines = assert(io.open(pipe)), 0
    local dropped
    while not dropped and lines < 600 do
      dropped = reader:read("*l"):match("dropped (%d+) lines")
      lines = lines + (dropped and 0 or 1)
    end
    if lines + dropped == 599 then -- The last line follows its reply, so it may have found room.
      lines = lines + (reader:read("*l"):find(" 404 ") and 1 or 0)
    end
    reader:close()
    assert.equal(600, lines + dropped)
    assert.equal(0, server.stop())
  end)

  it("reads a long numeral, even if its JSON library would clamp it to 64 bits", function()
    local server = servers.start {
      config = [[
        local cjson = require "cjson"
        local decode = cjson.decode
        function cjson.new() return cjson end
        function cjson.decode(text)
          return decode((text:gsub(":" .. ("%d"):rep(20) .. "+}", ":9223372036854775807}")))
        end
        return {}
      ]],
    }
    local name = '\\":' .. ("5"):rep(17)
    local ann = server.register(name)
    assert.equal(name, ann.name)
    server.ok("POST", ARCADE, ann.token, '{"values":{"score":500000000000000000000}}')
    assert.equal(5e20, select(2, server.rows("arcade")).rows[1].values.score)
  end)

  it("is backed up by the manual's cron line", function()
    servers.start().register("Ann")
    local line = files.read("docs/running.md"):match("\n0 4 [^\n]*/hiscore (copy [^\n]*)")
    command.shell(
      ("cd %s && hiscore %s"):format(shell.quote(servers.folder()), (line:gsub("\\", "")))
    )
    assert.matches("^backups/[%d-]+%.db$", in_folder("ls backups/*"))
  end)
end)
