-- Starting, changing the configuration, and outages.
local on_each_store = require "spec.support.server_stores"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"
local socket = require "socket"
local sqlite = require "hiscore.sqlite"

local ARCADE = "/v1/boards/arcade/scores"

describe("a wrong configuration", function()
  local command = require "spec.support.command"()

  -- stylua: ignore
  for settings, named in pairs {
    ["stor = 'x.db'"] = "the setting stor is unknown",
    ["store = 'boards/'"] = "the setting store must be an SQLite file",
    ["boards = {}"] = "the setting boards needs a board",
    ["boards = { 'arcade' }"] = "each board; write it like { arcade = {} }",
    ["port = 9000"] = "the setting port is unknown; give it as --port N",
    ["boards = { a = { order = 'time' } }"] = 'not a string; write it like { "time asc" }',
    ["boards = { a = { columns = { 'player', 'score' } } }"] = 'must leave out "player"',
    ["boards = { Arcade = {} }"] = "the setting boards.Arcade needs a name",
    ["boards = { _players = {} }"] = "the setting boards._players needs a name",
    ["boards = { a = { evry = {} } }"] = "the setting boards.a.evry is unknown",
    ["boards = { a = { every = 'day' } }"] = "the setting boards.a.every must be a table",
    ["boards = { a = { every = { 'year' } } }"] = "the setting boards.a is wrong",
    ["boards = { a = { every = { 'day', 'day' } } }"] = "boards.a.every may hold each kind",
    ["boards = { a = { keep = 'all' } }"] = "the setting boards.a.capacity is needed",
    ["boards = { a = { keep = 'first', capacity = 9 } }"] = "the setting boards.a.capacity would",
    ["boards = { a = { keep = 'most' } }"] = "keep",
    ["boards = { a = { writers = 'all' } }"] = "the setting boards.a.writers must be",
    ["boards = { a = { history = 1.5 } }"] = "the setting boards.a.history must be",
    ["boards = { a = { grace = -1 } }"] = "the setting boards.a.grace must be",
    ["boards = { a = { every = { 60 }, utc_offset = 60 } }"] = "boards.a.utc_offset does not go",
    ["boards = { a = { every = { 'day' }, epoch = 60 } }"] = "boards.a.epoch does not go",
    ["boards = { a = { week_start = 'sunday' } }"] = "boards.a.week_start does not go",
    ["boards = { a = { every = { 'day' }, utc_offset = tostring } }"] = "boards.a is wrong",
    ["boards = { a = { columns = { 'score', { 'x:y', type = 'string' } }, groups = { 'x:y' } } }"] =
      "boards.a.groups cannot hold",
    ["boards = { ['a*b'] = {} }"] = "the setting boards.a*b needs a name",
    ["boards = { a = { opens = 'soon' } }"] = "the setting boards.a.opens must be a Unix time",
    ["boards = { a = { opens = 9, closes = 9 } }"] = "the setting boards.a.closes must be later",
    ["title = '\\255'"] = "the setting title must be a line of UTF-8",
    ["limits = { body = 0 }"] = "the setting limits.body must be a whole number",
    ["limits = { size = 1 }"] = "the setting limits.size is unknown",
    ["proxies = { 'nginx' }"] = "the setting proxies must list addresses",
    ["proxies = { '10.0.0.0/33' }"] = "the setting proxies must list addresses or ranges",
    ["tls = { certificate = 'absent.pem', key = 'absent.pem' }"] = "tls.certificate must be",
    ["check_name = true"] = "the setting check_name must be a function",
  } do
    it("stops the server before it makes anything: " .. settings, function()
      command.write("server.conf", "return { " .. settings .. " }")
      command.refuses(1, named, "serve server.conf --port 0")
    end)
  end

  it("is one that is missing, is not Lua or returns nothing", function()
    command.refuses(1, "absent.conf", "serve absent.conf")
    command.write("server.conf", "return {\n  store = game.db,\n}")
    command.refuses(1, "server.conf:2:", "serve server.conf")
    command.write("server.conf", "boards = {}")
    command.refuses(1, "must end in", "serve server.conf")
    command.refuses(2, "not a port", "serve --port 70000")
  end)

  it("is a port that is taken", function()
    local taken = assert(socket.bind("127.0.0.1", 0))
    local result = command.shell("hiscore serve --port " .. select(2, taken:getsockname()))
    taken:close()
    assert.equal(1, result.status)
    assert.matches("^hiscore: cannot serve on 127.0.0.1:%d+: [^\n]*in use[^\n]*\n$", result.stderr)
  end)
end)

on_each_store("an operator", function(start, servers)
  local command = require "spec.support.command"()
  local function run(line)
    return (command.succeeds(line:gsub("STORE", shell.quote(servers.store())), nil))
  end

  it("changes bounds at a restart, also in a period, and is stopped by any other clash", function()
    local boards = "boards = { arcade = { every = { 'day' }, columns = { { 'score', %s } } } }"
    local server = start(boards:format("max = 100"))
    local ann = server.register("Ann")
    server.submit(ann, "arcade", { score = 100 })
    server.refuses("422 invalid", "POST", ARCADE, ann.token, { values = { score = 150 } })
    server.stop()
    server = start(boards:format("min = 1"))
    assert.equal("updated", server.submit(ann, "arcade", { score = 150 }).periods.day.outcome)
    server.refuses("422 invalid", "POST", ARCADE, ann.token, { values = { score = 0 } })

    local clash = "return { store = %q, boards = { arcade = { keep = 'last' } } }"
    command.write("server.conf", clash:format(servers.store()))
    local refused = command.shell("hiscore serve server.conf --port 0")
    assert.equal(1, refused.status)
    assert.matches("boards.arcade clashes with the store", refused.stderr)
    assert.equal("1 Ann 150", (server.rows("arcade")))

    server.stop()
    local next_line = refused.stderr:gmatch('"(hiscore [^"]*)"')
    local function follow_advice()
      local result = command.shell(next_line())
      assert.equal(0, result.status, result.stderr)
    end
    for _ = 1, 3 do
      follow_advice()
    end
    server = start "boards = { arcade = { keep = 'last' } }"
    follow_advice()
    assert.is_nil(next_line())
    assert.equal("updated", server.submit(ann, "arcade", { score = 1 }).outcome)
    assert.equal("1 Ann 1", (server.rows("arcade")))
  end)

  it("changes bounds while an older process serves, whichever opens a period", function()
    local boards = "boards = { a = %s, b = %s }"
    local function start_with(max)
      local board = ("{ every = { 'day' }, columns = { { 'score', max = %d } } }"):format(max)
      return start(boards:format(board, board))
    end
    local old = start_with(100)
    local new, ann = start_with(200), old.register("Ann")
    old.submit(ann, "a", { score = 1 })
    assert.equal(1, new.submit(ann, "a", { score = 150 }).periods.day.rank)
    new.submit(ann, "b", { score = 150 })
    assert.equal(1, old.submit(ann, "b", { score = 1 }).periods.day.rank)
  end)

  it("finds no row of a banned or deleted player where the server no longer looks", function()
    local before = start()
    local ann, bob, cy = before.register("Ann"), before.register("Bob"), before.register("Cy")
    for _, player in ipairs { ann, bob, cy } do
      before.submit(player, "arcade", { score = 1 })
      before.submit(player, "kills", { score = 1 })
    end
    run("submit STORE --board other --create " .. ann.id .. " 5")
    local server = start "boards = { arcade = { every = { 'week' }, week_start = 'sunday' } }"
    server.ok("DELETE", "/v1/players/me", ann.token)
    server.ok("PATCH", "/v1/players/" .. bob.id, servers.ADMIN, { banned = true })
    assert.equal(3, server.ok("DELETE", ARCADE .. "/" .. cy.id, servers.ADMIN).removed)
    for _, query in ipairs { "", "period=day", "period=week" } do
      assert.equal("", (before.rows("arcade", query)))
    end
    assert.equal("1 Cy 1", (before.rows("kills")))
    assert.matches(ann.id, run("show STORE --board other"))
  end)

  it("finds that reading has made no board", function()
    local server = start()
    local before = run("boards STORE")
    for _, query in ipairs { "period=day", "period=week", "period=2020-01-01" } do
      server.request("GET", ARCADE .. "?" .. query)
      server.request("GET", "/boards/arcade?" .. query)
    end
    assert.equal(before, run("boards STORE"))
  end)

  it("seals a period or a board while the server runs", function()
    local server = start()
    local ann = server.register("Ann")
    local day = server.submit(ann, "kills", { score = 1 }, os.time()).periods.day
    run("seal STORE --board kills@day@" .. day.key)
    local result = server.submit(ann, "kills", { score = 1 })
    assert.same({ "updated", "sealed" }, { result.outcome, result.periods.day.outcome })
    server.submit(ann, "arcade", { score = 1 })
    run("seal STORE --board arcade")
    local reply =
      server.refuses("422 sealed", "POST", ARCADE, ann.token, { values = { score = 2 } })
    assert.equal("the board is sealed", reply.error)
    server.ok("PATCH", "/v1/players/" .. ann.id, servers.ADMIN, { banned = true })
    assert.equal("", (server.rows("arcade")))
  end)

  it("who loses the players sees 503, never 401, also after a restart", function()
    local server = start()
    local ann = server.register("Ann")
    server.submit(ann, "arcade", { score = 1 })
    local store = servers.redis and require("hiscore.redis").connect { port = servers.redis.port }
      or sqlite.open(servers.store())
    assert(store.catalogue:write { ["~game"] = false, ["p/" .. ann.id] = false })
    store:close()
    server.refuses("503 unavailable", "POST", ARCADE, ann.token, { values = { score = 2 } })
    server.refuses("503 unavailable", "GET", "/v1/players/me", ann.token)
    server.refuses("503 unavailable", "POST", "/v1/players", nil, { name = "Bob" })
    server.refuses("503 unavailable", "GET", "/healthz")
    command.write("server.conf", ("return { store = %q }"):format(servers.store()))
    command.refuses(1, "scores but no players", "serve server.conf --port 0")
  end)
end)

describe("a server recovers by itself", function()
  local servers = require "spec.support.server"()
  local redis = require "spec.support.redis_fixture"()

  local function wait_until_healthy(server)
    servers.wait_for("the server to recover", function()
      return server.request("GET", "/healthz") == 200
    end)
  end

  it("after Redis has hung, and after it was down", function()
    local port = redis_server.free_port()
    local options =
      { port = port, arguments = { "--dir", servers.folder(), "--appendonly", "yes" } }
    local store = redis.start(options)
    local config = "return { store = 'redis://127.0.0.1:%d', limits = { requests = math.huge } }"
    local server = servers.start { config = config:format(port) }
    local ann = server.register("Ann")
    server.submit(ann, "arcade", { score = 1 })

    shell.check("kill -STOP " .. store.pid)
    server.refuses("503 unavailable", "GET", ARCADE)
    shell.check("kill -CONT " .. store.pid)
    wait_until_healthy(server)
    store.stop()
    local reply =
      server.refuses("503 unavailable", "POST", ARCADE, ann.token, { values = { score = 2 } })
    assert.not_matches("127", reply.error)
    server.refuses("503 unavailable", "GET", "/healthz")
    redis.start(options)
    wait_until_healthy(server)
    assert.equal("updated", server.submit(ann, "arcade", { score = 3 }).outcome)
  end)

  it("after another process held the database", function()
    local server = servers.start()
    local holder =
      assert(io.popen("sqlite3 " .. shell.quote(servers.folder() .. "/hiscore.db"), "w"))
    local marker = servers.folder() .. "/held"
    holder:write("BEGIN IMMEDIATE;\n.system touch ", shell.quote(marker), "\n")
    holder:flush()
    servers.wait_for("the lock", function()
      return require("spec.support.files").exists(marker)
    end)
    server.refuses("503 unavailable", "POST", "/v1/players", nil, { name = "Ann" })
    server.ok("GET", ARCADE)
    holder:close()
    servers.wait_for("a write", function()
      return server.request("POST", "/v1/players", { body = { name = "Ann" } }) == 201
    end)
  end)

  it("after its database was restored from a backup", function()
    local server =
      servers.start { config = "return { boards = { arcade = { every = { 'day' } } } }" }
    local ann = server.register("Ann")
    local function run_sqlite(line)
      shell.check(("cd %s && sqlite3 hiscore.db '%s'"):format(shell.quote(servers.folder()), line))
    end
    run_sqlite(".backup early.db")
    server.submit(ann, "arcade", { score = 9 })
    run_sqlite(".restore early.db")
    wait_until_healthy(server)
    assert.equal("", (server.rows("arcade", "period=day")))
    assert.equal("added", server.submit(ann, "arcade", { score = 1 }).periods.day.outcome)
    assert.equal("1 Ann 1", (server.rows("arcade", "period=day")))
  end)
end)
