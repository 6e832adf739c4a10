local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"
local trips = require "spec.support.redis_trips"

describe("Redis in tasks", function()
  local fixture = require "spec.support.redis_fixture"()

  local function times(count, work)
    local works = {}
    for index = 1, count do
      works[index] = function()
        return work(index)
      end
    end
    return trips.run(works)
  end

  local function add_ones(board, count)
    return times(count, function()
      return board:submit("Ann", 1)
    end)
  end

  it("sends what has gathered in one write, and runs it in order, whatever is loaded", function()
    local server = fixture.start()
    local board, store = fixture.totals(server)
    assert.equal(10, board:score("Ann"))
    server.command("SCRIPT", "FLUSH")
    assert.equal(10, board:score("Ann"))
    local results
    local count = trips.count(function()
      results = times(40, function(index)
        return index % 2 == 1 and board:submit("Ann", 1) or board:score("Ann")
      end)
    end)
    assert.equal(1, count)
    assert.is_true(store.catalogue:has_one_node())
    for index = 2, 40, 2 do
      assert.equal(10 + index / 2, results[index][1])
    end
    assert.equal(30, board:score("Ann"))
  end)

  it("carries more than a socket holds, in both directions", function()
    local catalogue = assert(fixture.connect(fixture.start())).catalogue
    local value = ("a\r\n\0"):rep(2 ^ 18)
    local results = times(24, function(index)
      assert(catalogue:write { ["k" .. index] = value .. index })
      return catalogue:read({ "k" .. index })[1] == value .. index
    end)
    for _, result in ipairs(results) do
      assert.is_true(result[1])
    end
  end)

  it("logs in by a host's name, and connects again after a hang-up", function()
    local login = { password = "secret" }
    local server = fixture.start { arguments = { "--requirepass", "secret" }, login = login }
    local board = fixture.totals(server, { host = "localhost", password = "secret", db = 3 })
    for _ = 1, 2 do
      add_ones(board, 5)
      server.command("CLIENT", "KILL", "TYPE", "normal")
    end
    assert.equal(20, board:score("Ann"))
  end)

  it("waits for a silent server side by side, and never sends a write again", function()
    local server = fixture.start()
    local board = fixture.totals(server, { timeout = 0.2 })
    add_ones(board, 1)
    shell.check("kill -STOP " .. server.pid)
    local results, waits = add_ones(board, 20)
    shell.check("kill -CONT " .. server.pid)
    for _, result in ipairs(results) do
      fixture.assert_failure("uncertain", "timeout", result[1], result[2], result[3])
    end
    assert.is_true(waits >= 1 and waits < 20)
    redis_server.wait_for("the writes", function()
      return board:score("Ann") == 31
    end)
    add_ones(board, 1)
    assert.equal(32, board:score("Ann"))
  end)

  it("knows that a dead server ran nothing", function()
    local server = fixture.start()
    local board = fixture.totals(server)
    add_ones(board, 1)
    server.stop()
    for _, result in ipairs((add_ones(board, 5))) do
      fixture.assert_failure("network", "refused", result[1], result[2], result[3])
    end
  end)

  it("refuses every write to a server that is not durable", function()
    local server = fixture.start()
    local board = fixture.totals(server)
    server.command("CONFIG", "SET", "appendonly", "no")
    for _, result in ipairs((add_ones(board, 5))) do
      fixture.assert_failure("io", "appendonly", result[1], result[2], result[3])
    end
  end)

  it("follows a cluster's redirections while a slot moves", function()
    local cluster = redis_server.start_cluster { masters = 2 }
    fixture.defer(cluster.stop)
    local board, key = fixture.totals(cluster), "hiscore:board:totals"
    local from = cluster.owner(key)
    local to = cluster.nodes[from == cluster.nodes[1] and 2 or 1]
    local slot = ("%d"):format(from.command("CLUSTER", "KEYSLOT", key))
    to.command("CLUSTER", "SETSLOT", slot, "IMPORTING", from.id)
    from.command("CLUSTER", "SETSLOT", slot, "MIGRATING", to.id)
    from.command("MIGRATE", "127.0.0.1", to.port, key, 0, 5000)
    add_ones(board, 10)
    to.command("CLUSTER", "SETSLOT", slot, "NODE", to.id)
    from.command("CLUSTER", "SETSLOT", slot, "NODE", to.id)
    add_ones(board, 10)
    assert.equal(30, board:score("Ann"))
  end)
end)

describe("A Redis catalogue", function()
  local fixture = require "spec.support.redis_fixture"()

  it("has a stamp that changes with a board, and when the server goes back", function()
    local server = fixture.start()
    local board, store = fixture.totals(server)
    local key, stamp = "hiscore:board:totals", store.catalogue:stamp(board)
    local backup = server.command("DUMP", key)
    assert.equal(stamp, store.catalogue:stamp(board))
    fixture.totals(server)
    assert.not_equal(stamp, store.catalogue:stamp(board))
    stamp = store.catalogue:stamp(board)
    server.command("RESTORE", key, 0, backup, "REPLACE")
    server.command("CLIENT", "KILL", "TYPE", "normal")
    assert(board:submit("Bo", 1))
    assert.not_equal(stamp, store.catalogue:stamp(board))
  end)

  it("forgets old tokens in batches", function()
    local board, store = fixture.totals(fixture.start())
    for token = 1, 501 do
      assert(board:submit_once("t" .. token, "Ann", 1))
    end
    assert.is_false(store.catalogue:forget_tokens("totals", os.time() - 100))
    assert.equal(1002, #store.catalogue:tokens("totals"))
    assert.is_true(store.catalogue:forget_tokens("totals", os.time() + 100))
    assert.is_false(store.catalogue:forget_tokens("totals", os.time() + 100))
    assert.same({}, (store.catalogue:tokens("totals")))
  end)
end)
