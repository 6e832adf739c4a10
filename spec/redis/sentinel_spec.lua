local redis = require "hiscore.redis"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"
local socket = require "socket"
local trips = require "spec.support.redis_trips"
local url = require "hiscore.private.redis.url"

local wait_for = redis_server.wait_for

describe("Sentinel", function()
  local fixture = require "spec.support.redis_fixture"()

  local function field(reply, name)
    for index = 1, #reply, 2 do
      if reply[index] == name then
        return reply[index + 1]
      end
    end
  end

  -- Returns a master, its replicas, and Sentinels that know them all.
  local function start(replica_count, sentinel_count, lines)
    local master = fixture.start { arguments = { "--repl-diskless-sync-delay", "0" } }
    local replicas, sentinels = {}, {}
    for index = 1, replica_count do
      replicas[index] = fixture.start { arguments = { "--replicaof", "127.0.0.1", master.port } }
    end
    wait_for("the replicas", function()
      return #master.command("ROLE")[3] == replica_count
    end)
    for index = 1, sentinel_count do
      sentinels[index] = redis_server.start_sentinel(master, lines or "")
      fixture.defer(sentinels[index].stop)
    end
    for _, sentinel in ipairs(sentinels) do
      wait_for("a Sentinel to know the others", function()
        local ready = 0
        for _, replica in ipairs(sentinel.command("SENTINEL", "REPLICAS", "main")) do
          ready = ready + (field(replica, "master-link-status") == "ok" and 1 or 0)
        end
        local others = #sentinel.command("SENTINEL", "SENTINELS", "main")
        return ready == replica_count and others == sentinel_count - 1
      end)
    end
    return master, replicas, sentinels
  end

  local function named(sentinel)
    return tonumber(sentinel.command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main")[2])
  end

  -- Submits new players, in tasks and outside, until the board is on a new master. Then checks that
  -- it has every one whose submit succeeded.
  local function assert_loses_nothing(master, sentinels, disturb)
    local board = fixture.totals(sentinels[1], { sentinel = "main" })
    local acknowledged, count, until_time = {}, 0, nil
    local function submit()
      count = count + 1
      local name = "p" .. count
      local rank, message, code = board:submit(name, 1)
      assert(rank or code == "uncertain" or code == "network", message)
      acknowledged[#acknowledged + 1] = rank and name
      return rank
    end
    trips.run { submit, submit }
    disturb()
    wait_for("the new master", function()
      trips.run { submit, submit, submit }
      local has_moved = named(sentinels[#sentinels]) ~= master.port
      until_time = until_time or has_moved and socket.gettime() + 0.2
      return submit() and until_time and socket.gettime() > until_time
    end)
    local new = assert(fixture.connect { port = named(sentinels[#sentinels]) }):board("totals")
    assert.equal(#acknowledged, #new:among(acknowledged))
    assert.is_true(#acknowledged > 2)
  end

  for replica_count = 1, 2 do
    it(("loses nothing in a planned failover with %d replicas"):format(replica_count), function()
      local master, _, sentinels = start(replica_count, replica_count)
      assert_loses_nothing(master, sentinels, function()
        sentinels[#sentinels].command("SENTINEL", "FAILOVER", "main")
      end)
    end)
  end

  it("writes again after the master has crashed", function()
    local master, _, sentinels = start(1, 1, "sentinel down-after-milliseconds main 500")
    assert_loses_nothing(master, sentinels, master.stop)
  end)

  it("goes on without a replica, and without Sentinels only while none is missing", function()
    local _, replicas, sentinels = start(2, 1)
    local board = fixture.totals(sentinels[1], { sentinel = "main", timeout = 2 })
    shell.check("kill -STOP " .. replicas[1].pid)
    assert(board:submit("Ann", 1))
    replicas[2].stop()
    assert(board:submit("Ann", 1))
    shell.check("kill -STOP " .. sentinels[1].pid)
    fixture.assert_failure("uncertain", "a replica lacks the write", board:submit("Ann", 1))

    _, _, sentinels = start(1, 1)
    board = fixture.totals(sentinels[1], { sentinel = "main" })
    sentinels[1].stop()
    socket.sleep(1.1)
    assert(board:submit("Ann", 1))
  end)

  it("needs only the rights that the manual lists, and passes over a dead Sentinel", function()
    local manual = require("spec.support.files").read("docs/stores.md")
    local master, _, sentinels = start(1, 1)
    for server, rights in pairs {
      [master] = manual:match("PASSWORD ([^\n]*%+eval[^\n]*)") .. " " .. manual:match(
        "%+wait[^`]*"
      ),
      [sentinels[1]] = manual:match("%+sentinel|[^`]*"),
    } do
      local words = { "ACL", "SETUSER", "app", "on", ">secret" }
      for word in rights:gmatch("%S+") do
        words[#words + 1] = word
      end
      server.command((table.unpack or unpack)(words))
    end
    local text = ("redis://app:secret@127.0.0.1:%d,localhost:%d/2?sentinel=main"):format(
      redis_server.free_port(),
      sentinels[1].port
    )
    local board = fixture.totals(nil, url(text))
    assert.same({}, sentinels[1].command("ACL", "LOG"))
    sentinels[1].command("ACL", "DELUSER", "app")
    socket.sleep(1.1)
    assert(board:submit("Ann", 1))
    assert.equal(21, fixture.totals(nil, url(text)):score("Ann"))
  end)

  it("says what is wrong with a name, an address or a URL", function()
    local master, _, sentinels = start(0, 1)
    local assert_failure, assert_raises = fixture.assert_failure, fixture.assert_raises
    assert_failure("network", "No such master", fixture.connect(sentinels[1], { sentinel = "x" }))
    assert_failure("network", "unknown command", fixture.connect(master, { sentinel = "main" }))
    assert_raises("'addresses'", redis.connect, { sentinel = { name = "main" } })
    assert_raises("HOST:PORT", redis.connect, { sentinel = { name = "main", addresses = { "a" } } })
    assert.matches("sentinel=NAME", select(2, pcall(url, "redis://a,b")).message)
    assert.same({ "::1:26379", "b:1" }, url("redis://[::1],b:1?sentinel=m").sentinel.addresses)
  end)
end)
