-- Older formats on Redis become format 3 whole, whatever happens meanwhile.
local unpack = table.unpack or unpack

local SAMPLES = { "0.1.0/redis.data", "redis_version2.data", "0.2.0/redis.data" }
local NAMES = "hiscore:names"

describe("an older format on Redis", function()
  local fixture = require "spec.support.redis_fixture"()
  local server, send

  before_each(function()
    server = fixture.start()
    send = fixture.host_client(server)
  end)

  local function load_sample(sample)
    assert(send "FLUSHALL")
    for _, command in ipairs(dofile("spec/frozen/" .. sample)) do
      assert(send(unpack(command)))
    end
  end

  local function connect(options)
    return assert(fixture.connect(server, options))
  end

  -- Every key's bytes.
  local function dump()
    local keys = {}
    for _, key in ipairs(send("KEYS", "hiscore:*")) do
      keys[key] = send("DUMP", key)
    end
    return keys
  end

  -- All that a migration must leave as it is: each board's seal, options and other members.
  local function contents()
    local boards = {}
    for _, name in ipairs(send("SORT", NAMES, "ALPHA")) do
      local members = send("ZRANGE", "hiscore:board:" .. name, "0", "-1")
      if members[1] then
        members[1] = { members[1]:match("^A%d (%S+ %d+)"), members[1]:match("sealed") }
        members[2], boards[name] = members[2]:sub(2), members
      end
    end
    return boards
  end

  -- Opens each board, and makes a write that changes no row.
  local function migrate(store)
    for _, name in ipairs(store:names()) do
      local board = assert(store:board(name))
      local is_indexed, message, code = store.catalogue:index(name)
      if not is_indexed then
        assert(code == "invalid", message)
        local is_old = send("ZRANGE", "hiscore:board:" .. name, "0", "0")[1]:find("^A[12]")
        assert(not is_old or store.catalogue:exchange(name, {}, {}))
      end
      board:close()
    end
  end

  local function assert_migrated(before)
    assert.same(before, contents())
    assert.equal("zset", send("TYPE", NAMES))
    for name in pairs(before) do
      local head = send("ZRANGE", "hiscore:board:" .. name, "0", "1")
      assert.same({ "A3", "C" }, { head[1]:sub(1, 2), head[2]:sub(1, 1) })
    end
  end

  for _, sample in ipairs(SAMPLES) do
    it("migrates whole when cut off after any command: " .. sample, function()
      load_sample(sample)
      local before = contents()
      migrate(connect())
      assert_migrated(before)
      local index = send("ZRANGE", "hiscore:index", "0", "-1")
      assert.is_true(#index > 0)

      -- Each run dies straight after its first command that changes something, and the next takes
      -- over. A command that changes nothing leaves nothing else to be cut off in.
      load_sample(sample)
      local function changes()
        return send("INFO", "persistence"):match("rdb_changes_since_last_save:(%d+)")
      end
      local cuts, is_done = -1, false
      while not is_done do
        assert.is_true(cuts < 200, "it makes no progress")
        local start = changes()
        local function call(...)
          if changes() ~= start then
            coroutine.yield()
          end
          return send(...)
        end
        local run = coroutine.create(migrate)
        assert(coroutine.resume(run, assert(fixture.connect(nil, { call = call }))))
        assert.same(before, contents())
        cuts, is_done = cuts + 1, coroutine.status(run) == "dead"
      end
      assert.is_true(cuts > 3)
      assert_migrated(before)
      assert.same(index, send("ZRANGE", "hiscore:index", "0", "-1"))
    end)

    for state, command in pairs {
      full = { "CONFIG", "SET", "maxmemory", "1" },
      ["read-only"] = { "CONFIG", "SET", "min-replicas-to-write", "1" },
      writable = { "PING" },
    } do
      it(("is copied out untouched from a %s server: %s"):format(state, sample), function()
        load_sample(sample)
        local before, store, target = dump(), connect(), assert(fixture.connect(fixture.start()))
        assert(send(unpack(command)))
        assert.equal(#store:names(), store:copy(target))
        assert.same({ false }, store.catalogue:read { "key" })
        assert.same(before, dump())
        for _, name in ipairs(store:names()) do
          assert.same(target:board(name):range(), store:board(name):range())
        end
        if state ~= "writable" then
          assert.equal("io", select(3, store:board(store:names()[1]):clear()))
          assert.same(before, dump())
        end
      end)
    end
  end

  it("migrates again when it is restored under open boards, which become stale", function()
    load_sample "redis_version2.data"
    local store = connect()
    local catalogue, board = store.catalogue, assert(store:board "altered")
    assert(catalogue:index "altered" and board:submit("bob", 1))
    load_sample "redis_version2.data"
    assert(board:submit("cy", 2))
    assert.is_true(catalogue:is_stale(board))
    assert.matches("^A3 ", send("ZRANGE", "hiscore:board:altered", "0", "0")[1])
    assert.same({ 30, 2 }, { board:score "ann", board:score "cy", (board:score "bob") })
    assert(catalogue:index "altered")
    assert.same({ "altered" }, catalogue:boards_of "cy")
  end)

  it("leaves an old process nothing that it would write to", function()
    load_sample "0.1.0/redis.data"
    local key = "hiscore:board:Easy"
    local old_head = send("ZRANGE", key, "0", "1")
    assert(connect():board("Easy"):submit("new", 1))
    -- It makes, opens, lists and drops boards through the set of names.
    for _, command in ipairs {
      { "SADD", NAMES, "b" },
      { "SREM", NAMES, "Easy" },
      { "SMEMBERS", NAMES },
    } do
      assert.matches("^WRONGTYPE", select(2, send(unpack(command))))
    end
    -- Its scripts write only to a board that starts as it knows, or has the options that it saw.
    local head = send("ZRANGE", key, "0", "1")
    assert.matches("^A[12] ", old_head[1])
    assert.is_nil(head[1]:find("^A[12] "))
    assert.same({}, send("ZRANGEBYLEX", key, "[B", "(C"))
  end)
end)
