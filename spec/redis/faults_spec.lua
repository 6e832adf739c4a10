-- The default client, on servers that fail.
local child = require "spec.support.child"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"
local socket = require "socket"

local TIMEOUT, SLACK = 0.5, 0.45

describe("a Redis store", function()
  local fixture = require("spec.support.redis_fixture")()
  local assert_failure, assert_raises = fixture.assert_failure, fixture.assert_raises

  local function assert_in_time(work)
    local started = socket.gettime()
    work()
    local taken = socket.gettime() - started
    assert.is_true(taken < TIMEOUT + SLACK, taken .. " seconds")
  end

  local function assert_writes_fail(board, code, text)
    assert_failure(code, text, board:submit("Ann", 1))
    assert_failure(code, text, board:submit("Bob", 1))
    assert_failure(code, text, board:submit_all { { name = "Bob", score = 1 } })
    assert_failure(code, text, board:update("Ann", { name = "Anna" }))
    assert_failure(code, text, board:update_at(1, { score = 3 }))
    assert_failure(code, text, board:remove("Ann"))
    assert_failure(code, text, board:remove_at(1))
    assert_failure(code, text, board:clear())
  end

  local function assert_reads_raise(board, text)
    for _, method in ipairs { "rank", "score", "get", "around", "percentile" } do
      assert_raises(text, board[method], board, "Ann")
    end
    for _, method in ipairs { "count", "top", "range", "each", "format", "serialize", "refresh" } do
      assert_raises(text, board[method], board)
    end
    assert_raises(text, board.among, board, { "Ann" })
    assert_raises(text, board.qualifies, board, 1)
    assert_raises(text, function()
      return #board
    end)
  end

  local function stored(server)
    return server.command("ZRANGE", "hiscore:board:totals", 0, -1)
  end

  it("fails at once when the server is down", function()
    local server = fixture.start()
    local board, store = fixture.totals(server)
    server.stop()
    local text = "127.0.0.1:" .. server.port .. ": connection refused"
    assert_in_time(function()
      assert_reads_raise(board, text)
      assert_writes_fail(board, "network", text)
      assert_failure("network", text, store:board("totals"))
      assert_failure("network", text, store:drop("totals"))
      assert_raises(text, store.names, store)
      assert_failure("network", text, fixture.connect(server))
    end)
  end)

  it("gives up on a stalled server in time, and takes no late reply for another's", function()
    local server = fixture.start()
    local board = fixture.totals(server, { timeout = TIMEOUT })
    assert.equal(1, #board)
    shell.check("kill -STOP " .. server.pid)
    assert_in_time(function()
      assert_failure("uncertain", "timeout", board:submit("Bob", 7))
    end)
    assert_in_time(function()
      assert_raises("timeout", board.rank, board, "Ann")
    end)
    assert_in_time(function()
      assert_failure("network", "timeout", fixture.connect(server, { timeout = TIMEOUT }))
    end)
    shell.check("kill -CONT " .. server.pid)
    redis_server.wait_for("the write that was sent", function()
      return board:get("Bob")
    end)
    assert.equal("name\tscore\nAnn\t10\nBob\t7\n", board:serialize())
  end)

  it("keeps to a board's own timeout", function()
    local server = fixture.start()
    local board = assert(fixture.connect(server):board("b", { timeout = TIMEOUT }))
    shell.check("kill -STOP " .. server.pid)
    assert_in_time(function()
      assert_raises("timeout", board.count, board)
    end)
  end)

  it("is busy while another's script runs on and on", function()
    local server = fixture.start { arguments = { "--lua-time-limit", "10" } }
    local board = fixture.totals(server, { timeout = 2 })
    local before, other = stored(server), assert(socket.connect("127.0.0.1", server.port))
    assert(other:send('EVAL "while true do end" 0\r\n'))
    redis_server.wait_for("the script to start", function()
      return not pcall(server.command, "PING")
    end)
    local started = socket.gettime()
    assert_failure("busy", "BUSY", board:submit("Bob", 1))
    -- It tries for a while, but never so late that the refusal could not come back.
    assert.near(1.5, socket.gettime() - started, 0.4)
    server.command("SCRIPT", "KILL")
    assert.matches("killed", other:receive())
    other:close()
    assert.same(before, stored(server))
  end)

  it("changes nothing on a server that is out of memory, and still reads", function()
    local server = fixture.start()
    local board, store = fixture.totals(server)
    local before = stored(server)
    server.command("CONFIG", "SET", "maxmemory", 1)
    assert_writes_fail(board, "io", "OOM")
    assert_failure("io", "OOM", store:board("new", {}))
    assert.same(before, stored(server))
    assert.same({ "totals" }, store:names())
    assert.equal(10, assert(store:board("totals")):score("Ann"))
    server.command("CONFIG", "SET", "maxmemory", 0)
    assert(board:submit("Ann", 1))
    assert.equal(11, board:score("Ann"))
  end)

  it("changes nothing on a replica, reads there, and writes once it is promoted", function()
    local master = fixture.start { arguments = { "--repl-diskless-sync-delay", "0" } }
    fixture.totals(master)
    local replica = fixture.start { arguments = { "--replicaof", "127.0.0.1", master.port } }
    redis_server.wait_for("the replica to follow", function()
      return replica.command("INFO", "replication"):find("master_link_status:up")
    end)
    local store = assert(fixture.connect(replica))
    local board = assert(store:board("totals"))
    assert_writes_fail(board, "io", "READONLY")
    assert_failure("io", "READONLY", store:drop("totals"))
    assert.same(stored(master), stored(replica))
    assert.equal(10, board:score("Ann"))
    replica.command("REPLICAOF", "NO", "ONE")
    assert(board:submit("Ann", 1))
    assert.equal(11, board:score("Ann"))
  end)

  it("says that a server has too many clients, and does not blame the password", function()
    local server = fixture.start { arguments = { "--maxclients", "1" } }
    redis_server.wait_for("the only place", function()
      return fixture.connect(server)
    end)
    for _, options in ipairs { {}, { password = "sesame" } } do
      assert_failure("network", "max number of clients", fixture.connect(server, options))
    end
  end)

  describe("with a wrong password", function()
    local REFUSED = "the server refused the user name or password"

    local function assert_refused(server, options)
      local expected = ("Redis: 127.0.0.1:%d: %s"):format(server.port, REFUSED)
      assert.same({ nil, expected, "network" }, { fixture.connect(server, options) })
    end

    it("does not connect, and does not repeat it", function()
      local server = fixture.start { arguments = { "--requirepass", "sesame" } }
      assert_refused(server, { password = "barley" })
      assert_refused(server, { username = "nobody", password = "sesame" })
      assert_failure("network", "NOAUTH", fixture.connect(server))
    end)

    it("does not repeat it when the server does", function()
      local server = fixture.start { arguments = { "--rename-command", "AUTH", "LOGIN" } }
      assert_raises("barley", server.command, "AUTH", "barley")
      assert_refused(server, { password = "barley" })
    end)

    it("changes nothing once the server has another", function()
      local login = { password = "sesame" }
      local server = fixture.start { arguments = { "--requirepass", "sesame" }, login = login }
      local board = fixture.totals(server, login)
      local before = stored(server)
      server.command("CONFIG", "SET", "requirepass", "barley")
      login.password = "barley"
      server.command("CLIENT", "KILL", "TYPE", "normal")
      assert_writes_fail(board, "network", REFUSED)
      assert_reads_raise(board, REFUSED)
      assert.same(before, stored(server))
    end)
  end)

  describe("that loses a reply", function()
    -- Returns a board behind the relay, and a function that checks that the reply was lost.
    local function relayed(text, bytes)
      local server = fixture.start()
      fixture.totals(server)
      local code = "require('spec.support.redis_relay')(%d, %q, %d)"
      local pipe, pid = child.start(code:format(server.port, text, bytes))
      fixture.defer(function()
        shell.capture("kill " .. pid)
        pipe:close()
      end)
      local store = assert(fixture.connect { port = assert(tonumber(pipe:read("*l"))) })
      return assert(store:board("totals")),
        function()
          assert.equal("lost", pipe:read("*l"))
        end
    end

    for _, bytes in ipairs { 0, 12 } do
      it(("after %d bytes is uncertain, and counts a sum once"):format(bytes), function()
        local board, assert_lost = relayed("updated", bytes)
        assert_failure("uncertain", "may or may not be stored", board:submit("Ann", 5))
        assert_lost()
        assert.equal(15, board:score("Ann"))
        assert.equal(1, (board:submit("Ann", 1)))
        assert.equal(16, board:score("Ann"))
      end)
    end

    it("counts each row of a batch once", function()
      local board, assert_lost = relayed("submit_all", 0)
      local rows = { { name = "Ann", score = 5 }, { name = "Bob", score = 2 } }
      assert_failure("uncertain", "may or may not be stored", board:submit_all(rows))
      assert_lost()
      assert.equal("name\tscore\nAnn\t15\nBob\t2\n", board:serialize())
    end)

    it("removes no second row", function()
      local board, assert_lost = relayed("remove", 0)
      assert(board:submit("Bob", 2))
      assert_failure("uncertain", "may or may not be stored", board:remove_at(1))
      assert_lost()
      assert.equal("name\tscore\nBob\t2\n", board:serialize())
    end)

    it("reads on after its idle connection was reset", function()
      local board, assert_lost = relayed("Ann", -1)
      assert.equal(10, board:score("Ann"))
      assert_lost()
      assert.equal(10, board:score("Ann"))
    end)

    it("asks again for a read", function()
      local board, assert_lost = relayed("Ann", 12)
      assert.equal(10, board:score("Ann"))
      assert_lost()
    end)
  end)
end)
