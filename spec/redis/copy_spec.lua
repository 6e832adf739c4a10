-- Copies between SQLite and Redis, and those that do not finish.
local helpers = require "spec.support.helpers"
local moderation = require "hiscore.game.moderation"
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

  -- A store in which `write` runs between any two commands.
  local function overtaken(write)
    local send = fixture.host_client(server)
    return connect("a:", function(...)
      write()
      return send(...)
    end)
  end

  local function crowded(options, name)
    local board, rows = assert(connect("a:"):board(name or "b", options)), {}
    for index = 1, 2500 do
      rows[index] = { name = ("p%04d"):format(index), score = index }
    end
    assert(board:submit_all(rows))
    return board
  end

  local function copied(source)
    local target = open_sqlite "s.db"
    assert(source:copy(target))
    return assert(target:board("b", { create = false })), target
  end

  it("has each player once, and the token of every score in it, while rows move", function()
    local board, spent, turn = crowded { keep = "sum" }, {}, 0
    local copy = copied(overtaken(function()
      turn = turn + 1
      for name, amount in pairs { [turn] = 5000, [2501 - turn] = -5000 } do
        spent[#spent + 1] = { "t" .. #spent, ("p%04d"):format(name), amount }
        assert(board:submit_once(spent[#spent][1], spent[#spent][2], amount))
      end
    end))
    assert.equal(2500, #copy)
    for _, score in ipairs(spent) do
      local before = copy:score(score[2])
      local _, outcome = copy:submit_once(score[1], score[2], score[3])
      assert.is_true(before == tonumber(score[2]:sub(2)) or outcome == "duplicate")
    end
    assert.equal(5001, copy:score "p0001")
  end)

  for _, keep in ipairs { "best", "all" } do
    it("stays within the capacity of a board that keeps " .. keep, function()
      local board, turn = crowded { keep = keep, capacity = 2500 }, 0
      local copy, target = copied(overtaken(function()
        turn = turn + 1 -- One leaves from the first page, and one arrives on the last.
        assert(board:remove(("p%04d"):format(keep == "all" and 2501 - turn or turn)))
        assert(board:submit("z" .. turn, keep == "all" and -turn or 3000 + turn))
      end))
      assert.equal(2500, target.catalogue:count "b")
      assert.equal(1250, copy:score "p1250")
    end)
  end

  it("has a row once whose id changes", function()
    local board, turn = crowded { keep = "best" }, 0
    local copy = copied(overtaken(function()
      turn = turn + 1
      assert(board:update(("p%04d"):format(turn), { name = "z" .. turn }))
    end))
    assert.equal(2500, #copy)
  end)

  for _, kind in ipairs { "SQLite", "Redis" } do
    it("goes on to " .. kind .. " when boards are dropped or redefined meanwhile", function()
      local store, target = connect "a:", kind == "Redis" and connect "b:" or open_sqlite "s.db"
      for _, name in ipairs { "a", "b", "c" } do
        crowded({ keep = "best" }, name)
      end
      assert.equal(
        1,
        store:copy(target, function(_, _, name)
          if name == "a" then
            assert(store:drop "a")
          else
            assert(store:drop "c" ~= nil)
            local columns = { "name", "score", "level" }
            assert(
              store
                :board("b", { columns = columns })
                :submit { name = "p2500", score = 9000, level = 7 }
            )
          end
        end)
      )
      assert.same({ "b" }, target:names())
      assert.same(store:board("b"):range(), target:board("b"):range())
    end)
  end

  it("is busy when a board is never the same for long enough", function()
    local store, target = connect "a:", open_sqlite "s.db"
    assert(store:board("b"):submit("ann", 1))
    local function remake()
      assert(store:drop "b" and store:board("b"):submit("ann", 1))
    end
    fails("busy", "dropped or redefined", store:copy(target, remake))
    assert.same({}, target:names())
  end)

  it("passes over no row that a damaged board's ids leave out", function()
    crowded { keep = "best" }
    server.command("ZREMRANGEBYLEX", "a:board:b", "[Tp0007", "(Tp0008")
    fails("corrupt", "damaged", connect("a:"):copy(open_sqlite "s.db"))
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

require "spec.support.game_stores"("a copy of a game that is being played", function(scene)
  local BOARDS = { kills = { keep = "sum", every = { "day" } } }

  it("has each row's player, each row once, and no score that a retry counts again", function()
    local game, ids, sent = scene.start(BOARDS), {}, {}
    local board = game:board "kills"
    local rows = {}
    for index = 1, 1500 do
      ids[index] = scene.register(game, "P" .. index)
      rows[index] = { player = ids[index], score = 100 }
    end
    scene.submit(game, ids[1], "kills", 0)
    assert(scene.store():board("kills"):submit_all(rows))
    local source = scene.watched_store(function()
      local turn = #sent + 1
      sent[turn] = scene.register(game, "New")
      scene.submit(game, sent[turn], "kills", 1, { key = "k", played_at = scene.now })
      moderation.remove(board, ids[turn], {}, scene.now)
      moderation.reinstate(game, ids[math.max(turn - 3, 1)])
    end)
    local target = assert(sqlite.open(scene.path, { sync = false }))
    finally(function()
      target:close()
    end)
    assert.equal(2, source:copy(target))

    local restored = scene.start(BOARDS, target)
    for _, id in ipairs(ids) do
      assert.equal(1, #target.catalogue:rows_of("kills", id))
    end
    assert.is_true(target.catalogue:count("kills", nil, true) > #target:board "kills")
    local known = 0
    for _, id in ipairs(sent) do
      if restored.players:get(id) then
        known = known + 1
        scene.submit(restored, id, "kills", 1, { key = "k", played_at = scene.now })
      end
    end
    assert.is_true(known > 10)
    for _, period in ipairs { false, "day" } do
      local listed = scene.rows(restored, "kills", period or nil)
      assert.matches("New 1", listed)
      assert.not_matches("New 2", listed)
      assert.not_matches("nil", listed)
    end
  end)
end, "Redis")
