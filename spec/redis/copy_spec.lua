-- Copies between SQLite and Redis, and those that do not finish.
local helpers = require "spec.support.helpers"
local sqlite = require "hiscore.sqlite"

local fails, raises = helpers.fails, helpers.raises

-- The id is not the first column, as it is on Redis.
local OLD =
  { keep = "best", ties = "dense", columns = { { "note", type = "string" }, "score", "name" } }
local NEW = helpers.merged(OLD, {
  columns = helpers.merged(OLD.columns, { [4] = { "guild", type = "string", default = "none" } }),
  groups = { "guild" },
})

describe("a copy", function()
  local fixture = require "spec.support.redis_fixture"()
  local scratch = require "spec.support.scratch"()
  local server

  local function open_sqlite(name)
    local store = assert(sqlite.open(scratch.path .. "/" .. name))
    fixture.defer(function()
      store:close()
    end)
    return store
  end

  local function connect(prefix, call)
    return assert(fixture.connect(not call and server or nil, { prefix = prefix, call = call }))
  end

  local function filled(store, count)
    local old, rows = assert(store:board("league", OLD)), {}
    for index = 1, count do
      rows[index] = { name = 'p"' .. index * 7 % 1201, score = index % 3, note = 'a\t"' .. index }
    end
    assert(old:submit_all(rows))
    local new = assert(store:board("league", NEW))
    for index = 1, count do
      assert(new:submit_once("\255\0" .. index, { name = "ann", score = 2, guild = "red" }))
    end
    assert(new:seal() and store:board("plain"):submit("bob", 1))
    return store
  end

  local function assert_alike(store, copy)
    assert.same(store:names(), copy:names())
    for _, name in ipairs(store:names()) do
      assert.same(store:board(name):range(), copy:board(name):range())
      assert.same(store:board(name):options(), copy:board(name):options())
    end
    local league = assert(copy:board "league")
    assert.same(store:board("league"):groups "guild", league:groups "guild")
    assert.is_true(league:is_sealed())
  end

  before_each(function()
    server = fixture.start()
  end)

  it("goes from Redis to SQLite and back with nothing changed", function()
    local first, middle, last = filled(connect "a:", 1100), open_sqlite "s.db", connect "b:"
    assert.same({ 2, 2 }, { first:copy(middle), (middle:copy(last)) })
    assert_alike(first, middle)
    assert_alike(first, last)
    for _, name in ipairs { "league", "plain" } do
      local members = server.command("ZRANGE", "b:board:" .. name, 0, -1)
      local expected = server.command("ZRANGE", "a:board:" .. name, 0, -1)
      members[1], expected[1] = members[1]:sub(1, 2), expected[1]:sub(1, 2)
      assert.same(expected, members)
    end
  end)

  it("is whole or refused wherever its process dies, and can be made again", function()
    local source, send = filled(open_sqlite "s.db", 3), fixture.host_client(server)
    local budget = 0
    repeat
      budget = budget + 1
      local prefix, left = budget .. ":", budget
      local is_done = source:copy(connect(prefix, function(...)
        left = left - 1
        if left < 0 then
          return nil, "dead"
        end
        return send(...)
      end))
      local target = connect(prefix)
      if not is_done then
        if #server.command("KEYS", prefix .. "*") > 0 then
          raises({ "copy" }, target.names, target)
          for _, name in ipairs { "league", "plain", "new" } do
            assert.matches("copy", (select(2, target:board(name))))
          end
        end
        assert.equal(2, source:copy(target))
      end
      assert_alike(source, target)
    until is_done
    assert.is_true(budget > 10)
  end)

  it("leaves no key behind when it fails", function()
    local source = filled(open_sqlite "s.db", 3)
    raises({ "stop" }, source.copy, source, connect "b:", function(_, _, name)
      assert(name ~= "plain", "stop")
    end)
    assert.same({}, server.command("KEYS", "*"))
  end)

  it("gives way to a later copy into the same store", function()
    local source, is_first = filled(connect "a:", 3), true
    assert.is_nil((source:copy(connect "b:", function()
      assert(not is_first or source:copy(connect "b:"))
      is_first = false
    end)))
    assert_alike(source, connect "b:")
  end)

  it("is busy when its source is written to", function()
    local source, target = filled(connect "a:", 3), open_sqlite "s.db"
    local function write()
      assert(source:board("plain"):submit("cy", 1))
    end
    fails("busy", "stop its writers", source:copy(target, write))
    assert.same({}, target:names())
  end)

  it("leaves another program's keys alone", function()
    local source = filled(connect "a:", 3)
    server.command("SET", "b:names", "theirs")
    server.command("ZADD", "c:names", 0, "theirs")
    server.command("SET", "d:board:plain", "theirs")
    for _, prefix in ipairs { "b:", "c:", "d:" } do
      assert.is_nil((source:copy(connect(prefix))))
      assert.equal(1, #server.command("KEYS", prefix .. "*"))
    end
    assert.equal("theirs", server.command("GET", "b:names"))
    assert.same({ "theirs" }, server.command("ZRANGE", "c:names", 0, -1))
    assert.equal("theirs", server.command("GET", "d:board:plain"))
  end)
end)
