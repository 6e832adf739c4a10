-- The default client, on servers that work.
local child = require "spec.support.child"
local files = require "spec.support.files"
local launch = require "spec.c.launch"
local process = require "spec.support.process"
local redis = require "hiscore.redis"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"
local socket = require "socket"

describe("the Redis client", function()
  local fixture = require("spec.support.redis_fixture")()
  local assert_failure, assert_raises = fixture.assert_failure, fixture.assert_raises

  local function output_of(code, env)
    local command = child.command("local redis = require 'hiscore.redis' " .. code)
    command.env = env
    local result = process.run(command)
    assert.equal("", result.stderr)
    return result.stdout
  end

  describe("options", function()
    it("raises for a wrong one, names it, and never shows a password", function()
      local server = fixture.start()
      local url = "redis://:7654321@127.0.0.1:" .. server.port
      for _, case in ipairs {
        { { pasword = "7654321" }, 'unknown option "pasword"' },
        { { password = 7654321 }, "'password' must be a string, got number" },
        { { host = url }, "'host' must be a name or an address" },
        { { port = tostring(server.port) }, "'port' must be a number, got string" },
        { { port = server.port + 0.5 }, "'port' must be a whole number from 1 to 65535" },
        { { port = server.port + 65536 }, "'port' must be a whole number from 1 to 65535" },
        { { db = -1 }, "'db' must be a whole number" },
        { { db = 0 / 0 }, "'db' must be a whole number" },
        { { timeout = 0 }, "'timeout' must be a number of seconds above 0" },
        { { timeout = 0 / 0 }, "'timeout' must be a number of seconds above 0" },
        { { prefix = 1 }, "'prefix' must be a string, got number" },
        { { username = "game" }, "'username' needs a 'password'" },
        { { tls = "yes" }, "'tls' must be a boolean or table, got string" },
        { { tls = { verify = false } }, "in 'tls': unknown option \"verify\"" },
        { { tls = { certificate = "a.pem" } }, "'certificate' and 'key' go together" },
        { { call = print }, "'port' cannot go with 'call'" },
      } do
        local returned, message = pcall(fixture.connect, server, case[1])
        assert.is_false(returned, case[2])
        assert.matches(case[2], message, 1, true)
        assert.is_nil(message:find("7654321"))
      end
      assert_raises("options must be a table, got number", redis.connect, server.port)
    end)

    it("takes an endless timeout", function()
      assert.equal(10, fixture.totals(fixture.start(), { timeout = math.huge }):score("Ann"))
    end)

    it("keeps databases and prefixes apart", function()
      local server = fixture.start()
      fixture.totals(server, { db = 3, prefix = "game:" })
      assert.same({}, fixture.connect(server, { prefix = "game:" }):names())
      assert.same({}, fixture.connect(server, { db = 3 }):names())
      assert.same({ "totals" }, fixture.connect(server, { db = 3, prefix = "game:" }):names())
      assert_failure("network", "out of range", fixture.connect(server, { db = 99 }))
    end)

    it("logs in as a user who has only the prefix's keys and no CLUSTER command", function()
      local server = fixture.start()
      server.command("ACL", "SETUSER", "game", "on", ">two words", "~game:*", "+@all", "-cluster")
      local login = { username = "game", password = "two words", prefix = "game:" }
      assert.equal(10, fixture.totals(server, login):score("Ann"))
      login.prefix = "other:"
      assert_failure("network", "NOPERM", fixture.connect(server, login):board("totals"))
    end)
  end)

  it("connects anew in a forked child, and leaves the parent's connection alone", function()
    assert.equal(3, launch.run("spec/c/fork_redis.lua", fixture.start().port))
  end)

  describe("with TLS", function()
    local folder

    lazy_setup(function()
      folder = files.scratch()
      local make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        .. " -keyout NAME.key -out NAME.pem -subj /CN=NAME "
      local signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext "
      for _, certificate in ipairs {
        { "ca", "" },
        { "stranger", "" },
        { "local", signed .. "subjectAltName=IP:127.0.0.1" },
        { "bare", signed .. "keyUsage=digitalSignature" },
        { "named", signed .. "'subjectAltName=DNS:scores.test,DNS:*.nodes.test'" },
      } do
        local command = make:gsub("NAME", certificate[1]) .. certificate[2]
        shell.check(("cd %s && %s 2>&1"):format(shell.quote(folder), command))
      end
    end)

    lazy_teardown(function()
      files.remove(folder)
    end)

    local function path(name)
      return folder .. "/" .. name
    end

    local function start(certificate, checks_clients)
      local port, arguments = redis_server.free_port(), {}
      for name, value in pairs {
        port = 0,
        ["tls-port"] = port,
        ["tls-cert-file"] = path(certificate .. ".pem"),
        ["tls-key-file"] = path(certificate .. ".key"),
        ["tls-ca-cert-file"] = path("ca.pem"),
        ["tls-auth-clients"] = checks_clients and "yes" or "no",
      } do
        table.insert(arguments, "--" .. name)
        table.insert(arguments, value)
      end
      local login = { tls = { cafile = path("ca.pem") } }
      return fixture.start { port = port, arguments = arguments, login = login }
    end

    it("works with a trusted certificate, also after losing the connection", function()
      local server = start("local")
      local board = fixture.totals(server, { tls = { cafile = path("ca.pem") } })
      server.command("CLIENT", "KILL", "TYPE", "normal")
      assert.equal(1, (board:submit("Ann", 1)))
      server.command("CLIENT", "KILL", "TYPE", "normal")
      assert.equal(11, board:score("Ann"))
    end)

    it("works in tasks, with more than a socket holds", function()
      local server = start("local")
      local store = assert(fixture.connect(server, { tls = { cafile = path("ca.pem") } }))
      local value = ("ab"):rep(2 ^ 22)
      local function write_and_read()
        return assert(store.catalogue:write { k = value }) and store.catalogue:read({ "k" })[1]
      end
      for _ = 1, 2 do
        local results = require("spec.support.redis_trips").run { write_and_read, write_and_read }
        assert.is_true(results[1][1] == value and results[2][1] == value)
        server.command("CLIENT", "KILL", "TYPE", "normal")
      end
    end)

    it("refuses a certificate that no trusted authority signed", function()
      local server = start("local")
      for _, tls in ipairs { true, { cafile = path("stranger.pem") } } do
        assert_failure("network", "verify failed", fixture.connect(server, { tls = tls }))
      end
      local missing = { tls = { cafile = path("missing.pem") } }
      assert_failure("network", "TLS: error loading CA", fixture.connect(server, missing))
    end)

    it("trusts the authorities that SSL_CERT_FILE names", function()
      local code = "print(#assert(redis.connect { port = %d, tls = true }):names())"
      local env = { SSL_CERT_FILE = path("ca.pem") }
      assert.equal("0\n", output_of(code:format(start("local").port), env))
    end)

    it("refuses a certificate for another name", function()
      local server = start("named")
      local function connect(name)
        return fixture.connect(server, { tls = { cafile = path("ca.pem"), server_name = name } })
      end
      assert_failure("network", "not for 127.0.0.1", connect(nil))
      for _, name in ipairs { "other.test", "nodes.test", "a.b.nodes.test", "named" } do
        assert_failure("network", "not for " .. name, connect(name))
      end
      assert.same({}, assert(connect("Scores.test")):names())
      assert.same({}, assert(connect("a.nodes.test")):names())
    end)

    it("leaves the parent's session alone after a fork", function()
      local server = start("local")
      assert.equal(3, launch.run("spec/c/fork_redis.lua", server.port, path("ca.pem")))
    end)

    it("takes the name from a URL", function()
      local url = "rediss://127.0.0.1:%d?server_name=scores.test&cafile=%s"
      local options =
        require("hiscore.private.redis.url")(url:format(start("named").port, path("ca.pem")))
      assert.same({}, assert(fixture.connect(nil, options)):names())
    end)

    it("refuses a server that speaks nothing later than TLS 1.1", function()
      local server, tls = start("local"), { cafile = path("ca.pem") }
      server.command(
        "CONFIG",
        "SET",
        "tls-ciphers",
        "DEFAULT:@SECLEVEL=0",
        "tls-protocols",
        "TLSv1 TLSv1.1"
      )
      -- OpenSSL's own settings would refuse it too, and hide what the client asks for.
      files.write(
        path("lax.cnf"),
        "openssl_conf = a\n[a]\nssl_conf = b\n[b]\nsystem_default = c\n[c]\n"
          .. "MinProtocol = TLSv1\nCipherString = DEFAULT:@SECLEVEL=0\n"
      )
      local code = "print(select(2, redis.connect { port = %d, tls = { cafile = %q } }))"
      local output =
        output_of(code:format(server.port, tls.cafile), { OPENSSL_CONF = path("lax.cnf") })
      assert.matches("TLS: .*protocol", output)
    end)

    it("says what a certificate with only a common name lacks", function()
      local server, tls = start("bare"), { cafile = path("ca.pem") }
      local lacks = "it has no subjectAltName, and needs one with "
      assert_failure("network", lacks .. "IP:127.0.0.1", fixture.connect(server, { tls = tls }))
      tls.server_name = "bare"
      assert_failure("network", lacks .. "DNS:bare", fixture.connect(server, { tls = tls }))
    end)

    it("shows its own certificate to a server that wants one", function()
      local server, tls = start("local", true), { cafile = path("ca.pem") }
      assert_failure("network", "127.0.0.1:" .. server.port, fixture.connect(server, { tls = tls }))
      tls.certificate, tls.key = path("named.pem"), path("named.key")
      assert.equal(10, fixture.totals(server, { tls = tls }):score("Ann"))
    end)

    it("reports a stalled server as a timeout, in a reply and in the handshake", function()
      local server = start("local")
      local options = { tls = { cafile = path("ca.pem") }, timeout = 0.5 }
      local board = fixture.totals(server, options)
      shell.check("kill -STOP " .. server.pid)
      assert_raises(": timeout", board.count, board)
      assert_failure("network", "TLS: timeout", fixture.connect(server, options))
    end)
  end)

  it("loads LuaSocket and LuaSec only when they are used, and says which is missing", function()
    local code = [[
      local port = %d
      redis.connect { call = print }
      print(package.loaded.socket)
      package.preload.socket, package.preload.ssl = error, error
      print(select(2, pcall(redis.connect, { port = port })))
      package.preload.socket, package.loaded.socket = nil, nil
      assert(redis.connect { port = port })
      print(package.loaded.ssl)
      print(select(2, pcall(redis.connect, { port = port, tls = true })))
    ]]
    assert.equal(
      "nil\nhiscore.redis needs LuaSocket, or the option 'call'\nnil\noption 'tls' needs LuaSec\n",
      output_of(code:format(fixture.start().port))
    )
  end)

  it("logs in and selects its database again after a restart", function()
    local kept = files.scratch()
    fixture.defer(function()
      files.remove(kept)
    end)
    local options = {
      arguments = { "--requirepass", "sesame", "--dir", kept },
      login = { password = "sesame" },
    }
    local server = fixture.start(options)
    local board = fixture.totals(server, { password = "sesame", db = 2 })
    local function restart()
      server.command("SAVE")
      server.stop()
      options.port = server.port
      server = fixture.start(options)
    end
    restart()
    assert.same({ 1, "updated", 1, 1 }, { board:submit("Ann", 5) })
    restart()
    assert.equal(15, board:score("Ann"))
  end)

  it("sends its scripts again after SCRIPT FLUSH", function()
    local server = fixture.start()
    local board, store = fixture.totals(server)
    assert.equal(10, board:score("Ann"))
    server.command("SCRIPT", "FLUSH")
    assert.equal(1, (board:submit("Ann", 5)))
    assert.equal(15, board:score("Ann"))
    assert.equal(1, #assert(store:board("totals")))
  end)

  describe("round trips", function()
    -- Returns a function that gives the number of commands sent since it was last called.
    local function monitor(server)
      local watcher = assert(socket.connect("127.0.0.1", server.port))
      fixture.defer(function()
        watcher:close()
      end)
      watcher:settimeout(10)
      assert(watcher:send("MONITOR\r\n"))
      assert.equal("+OK", watcher:receive())
      return function()
        server.command("ECHO", "mark")
        local count, line = 0, assert(watcher:receive())
        while not line:find('"ECHO" "mark"$') do
          count = count + (line:find("^%S+ %[%d+ lua%]") and 0 or 1)
          line = assert(watcher:receive())
        end
        return count
      end
    end

    it("are one for a new store's first read, once the process has read before", function()
      local server = fixture.start()
      assert.equal(1, #fixture.totals(server))
      local board = assert(fixture.connect(server):board("totals"))
      local sent = monitor(server)
      assert.equal(1, #board)
      assert.equal(1, sent())
    end)

    it(
      "are one more, once, for a handle whose board has been updated since it was opened",
      function()
        local server = fixture.start()
        local board, store = fixture.totals(server)
        assert.equal(1, #board)
        local columns = { "name", { "car", type = "string" }, "score" }
        assert(store:board("totals", { keep = "sum", columns = columns }))
        local sent = monitor(server)
        assert(board:submit("Bob", 5) and board:rank("Bob") and board:top())
        assert.equal(4, sent())
        assert(board:submit("Cy", 5) and board:rank("Bob") and board:top())
        assert.equal(3, sent())
      end
    )

    for _, keep in ipairs { "all", "best", "last", "sum", "first" } do
      it("are one for a read and for a submit, with keep = " .. keep, function()
        local server = fixture.start()
        local board = assert(fixture.connect(server):board("b", { keep = keep, ties = "dense" }))
        assert.equal(1, (board:submit("Ann", 10)))
        assert(#board == 1 and not board:is_sealed()) -- so that the server has the scripts
        local sent = monitor(server)
        assert(board:submit("Bob", 5))
        assert.equal(1, sent())
        for _, score in ipairs { 20, 1 } do
          assert(board:submit("Bob", score))
          assert.equal(1, sent())
        end
        for method, arguments in pairs {
          count = {},
          rank = { "Ann" },
          score = { "Ann" },
          get = { "Ann" },
          at = { 1 },
          top = {},
          range = {},
          page = { 1 },
          around = { "Ann" },
          among = { { "Ann", "Bob" } },
          between = { 0, 100 },
          percentile = { "Ann" },
          qualifies = { 7 },
          each = {},
          format = {},
        } do
          board[method](board, arguments[1], arguments[2])
          assert.equal(1, sent(), method)
        end
      end)
    end
  end)
end)
