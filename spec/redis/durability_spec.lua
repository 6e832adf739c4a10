-- With `sync`, only a server that keeps what it acknowledges takes writes.
local redis_server = require "spec.support.redis_server"

local FLAWS = {
  appendonly = {
    { "CONFIG", "SET", "appendonly", "no" },
    { "CONFIG", "SET", "appendonly", "yes" },
  },
  ["allkeys-lru"] = {
    { "CONFIG", "SET", "maxmemory-policy", "allkeys-lru" },
    { "CONFIG", "SET", "maxmemory-policy", "volatile-lru" },
  },
  ["+info"] = {
    { "ACL", "SETUSER", "default", "-info" },
    { "ACL", "SETUSER", "default", "+info" },
  },
}
local STOCK = { arguments = { "--appendonly", "no" } }
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

describe("a server that could lose writes", function()
  local fixture = require "spec.support.redis_fixture"()
  local assert_failure = fixture.assert_failure

  for _, program in ipairs { "redis-server", "valkey-server" } do
    for setting, commands in pairs(FLAWS) do
      it(("takes none until it is put right: %s, %s"):format(program, setting), function()
        local server = fixture.start { program = program }
        fixture.totals(server)
        server.command(unpack(commands[1]))
        local store = assert(fixture.connect(server))
        local board = assert(store:board("totals", { keep = "sum" }))
        assert_failure("io", setting, board:submit("Ann", 1))
        assert_failure("io", "sync = false", board:submit_once("token", "Ann", 1))
        assert_failure("io", setting, board:submit_all { { name = "Ann", score = 1 } })
        assert_failure("io", setting, board:clear())
        assert_failure("io", setting, board:seal())
        assert_failure("io", setting, store:erase("Ann"))
        assert_failure("io", setting, store:drop("totals"))
        assert_failure("io", setting, store:alter("totals", { remember = 60 }))
        assert_failure("io", setting, store:board("new"))
        assert.same({ "totals" }, server.command("ZRANGE", "hiscore:names", 1, -1))
        assert.equal(10, board:score("Ann"))
        server.command(unpack(commands[2]))
        assert(board:submit("Ann", 1))
        assert.equal(11, board:score("Ann"))
      end)
    end
  end

  it("takes them from a store or a board with sync = false, and can be copied out", function()
    local server = fixture.start(STOCK)
    local _, risky = fixture.totals(server, { sync = false })
    assert_failure("io", "appendonly", assert(risky:board("totals", { sync = true })):clear())
    local store = assert(fixture.connect(server))
    assert(assert(store:board("plain", { sync = false })):submit("Ann", 1))
    assert_failure("io", "appendonly", assert(store:board("plain")):submit("Bob", 1))
    assert.equal(2, store:copy(assert(fixture.connect(fixture.start()))))
    local target = assert(fixture.connect(server, { prefix = "copy:" }))
    assert_failure("io", "appendonly", store:copy(target))
    assert.equal(2, store:copy(assert(fixture.connect(server, { prefix = "copy:", sync = false }))))
  end)

  it("is noticed on a new connection, and by a writer that stays connected", function()
    local server = fixture.start()
    local board = fixture.totals(server)
    server.command(unpack(FLAWS.appendonly[1]))
    server.command("CLIENT", "KILL", "TYPE", "normal")
    assert.equal(10, board:score("Ann"))
    assert_failure("io", "appendonly", board:submit("Ann", 1))
    server.command(unpack(FLAWS.appendonly[2]))
    assert(board:submit("Ann", 1))
    server.command(unpack(FLAWS["allkeys-lru"][1]))
    redis_server.wait_for("a refusal", function()
      return select(3, board:submit("Ann", 1)) == "io"
    end)
  end)

  it("is noticed through a host's client and a proxy", function()
    local server = fixture.start()
    local proxy = redis_server.start_proxy(server)
    fixture.defer(proxy.stop)
    fixture.totals(nil, { call = fixture.host_client(proxy) })
    server.command(unpack(FLAWS.appendonly[1]))
    local store = assert(fixture.connect(nil, { call = fixture.host_client(proxy) }))
    assert_failure("io", "appendonly", assert(store:board("totals")):submit("Ann", 1))
  end)

  it("stops only its own boards in a cluster", function()
    local cluster = redis_server.start_cluster { masters = 2 }
    fixture.defer(cluster.stop)
    local safe, refusals = cluster.owner("hiscore:names"), 0
    cluster.nodes[safe == cluster.nodes[1] and 2 or 1].command(unpack(FLAWS.appendonly[1]))
    local store = assert(fixture.connect(cluster))
    for number = 1, 8 do
      local board, _, code = store:board("b" .. number)
      assert.equal(cluster.owner("hiscore:board:b" .. number) == safe, board ~= nil)
      refusals = refusals + (code == "io" and 1 or 0)
    end
    assert.is_true(refusals > 0 and refusals < 8)
  end)
end)
