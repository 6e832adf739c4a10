-- What is particular to Redis about tokens, groups, altered options and format 2.
local helpers = require "spec.support.helpers"
local hiscore = require "hiscore"

local fails, names = helpers.fails, helpers.names

local KEY = "hiscore:board:b"
local GUILD = { "guild", type = "string" }

describe("a Redis board", function()
  local fixture = require "spec.support.redis_fixture"()
  local server, store, around

  -- `around` may stand in for the host's client, which it is given.
  before_each(function()
    server, around = fixture.start(), nil
    local send = fixture.host_client(server)
    local function call(...)
      if around then
        return around(send, ...)
      end
      return send(...)
    end
    store = assert(fixture.connect(nil, { call = call }))
  end)

  local function round_trips(work, ...)
    local count = 0
    function around(send, ...)
      count = count + 1
      return send(...)
    end
    assert(work(...))
    around = nil
    return count
  end

  it("keeps its seal when a newer game adds a column", function()
    assert(store:board("b"):seal())
    assert.is_true(store:board("b", { columns = { "name", "score", GUILD } }):is_sealed())
  end)

  for _, keep in ipairs { "all", "best", "last", "sum", "first" } do
    it("takes no more round trips with a token, under keep " .. keep, function()
      assert(store:board("other"):submit_all {}) -- so that the server has that script
      local board = assert(store:board("b", { keep = keep }))
      assert(board:submit("first", 1))
      for score = 1, 2 do
        local plain = round_trips(board.submit, board, "ann", score)
        assert.equal(plain, round_trips(board.submit_once, board, "t" .. score, "bob", score))
      end
      assert.equal(1, round_trips(board.submit_once, board, "t1", "bob", 1))
    end)
  end

  it("sends a batch in few round trips though a rival writes to each of its players", function()
    for keep, expected in pairs { sum = 7, best = 5, last = 2 } do
      local board, rows, rivals = assert(store:board(keep, { keep = keep })), {}, {}
      local rival = assert(fixture.connect(server):board(keep))
      for i = 1, 1000 do
        rows[i], rivals[i] = { name = "p" .. i, score = 2 }, { name = "p" .. i, score = 5 }
      end
      local trips, has_rivalled = 0, false
      function around(send, ...)
        trips = trips + 1
        if not has_rivalled and table.concat({ ... }, " "):find(" submit_all ", 1, true) then
          has_rivalled = assert(rival:submit_all(rivals))
        end
        return send(...)
      end
      assert.equal(keep == "best" and 0 or #rows, board:submit_all(rows))
      around = nil
      assert.is_true(has_rivalled and trips <= 25, keep .. ": " .. trips)
      assert.same({ expected, expected }, { board:at(1).score, board:at(#rows).score })
    end
  end)

  it("blames the caller's line for a write to a group's view", function()
    local options = { columns = { "name", "score", GUILD }, groups = { "guild" } }
    local view = assert(store:board("b", options)):group("guild", "red")
    for _, method in ipairs { "submit", "submit_once", "modify", "remove", "clear", "close" } do
      local line
      local _, message = pcall(function()
        line = debug.getinfo(1, "l").currentline + 1
        view[method](view, "ann", 1)
      end)
      local blame = "additions_spec.lua:%d: a group is a read-only view; call '%s'"
      assert.matches(blame:format(line, method), message, 1, true)
    end
  end)

  it("counts an uncertain submit_once once, whichever of its commands is lost", function()
    local board = assert(store:board("b", { keep = "sum" }))
    assert(board:submit("ann", 0))
    for index, case in ipairs { { 1, false }, { 1, true } } do
      local sent, lost, arrives = 0, case[1], case[2]
      function around(send, ...)
        sent = sent + 1
        if sent ~= lost then
          return send(...)
        end
        return nil, arrives and send(...) and "no reply" or "broken pipe"
      end
      fails("uncertain", "", board:submit_once("t" .. index, "ann", 1))
      local _, outcome = board:submit_once("t" .. index, "ann", 1)
      assert.same({ arrives and "duplicate" or "updated", index }, { outcome, board:score "ann" })
    end
  end)

  describe("with old tokens", function()
    local function plant(token, age)
      local time = server.command("TIME")[1] - age
      server.command("ZADD", KEY, 0, "V" .. token, 0, ("W%012.0f"):format(time) .. token)
    end

    it("forgets a few with each new one, and none too early", function()
      local board = assert(store:board("b", { remember = 1000 }))
      for index = 1, 5 do
        plant("old" .. index, 1001 + index)
      end
      plant("young", 900)
      for index, count in ipairs { 5, 4, 4, 5 } do
        assert(board:submit_once("new" .. index, "ann", 1))
        assert.equal(2 * count, server.command("ZLEXCOUNT", KEY, "[V", "+"))
      end
      assert.equal("duplicate", select(2, board:submit_once("young", "ann", 1)))
      assert.equal("added", select(2, board:submit_once("old1", "ann", 1)))
    end)

    it("keeps them for a week, or for as long as the board was altered to", function()
      local board = assert(store:board "b")
      local function outlives(age)
        plant("aged" .. age, age)
        assert(board:submit_once("new" .. age, "ann", 1))
        return select(2, board:submit_once("aged" .. age, "ann", 1)) == "duplicate"
      end
      assert.same({ true, false }, { outlives(604000), outlives(605000) })
      assert(store:alter("b", { remember = math.huge }))
      assert.is_true(outlives(10 ^ 9))
    end)
  end)

  it("follows a `remember` that was raised and then cut", function()
    local board = assert(store:board("b", { remember = 60 }))
    assert(store:board("b", { remember = 100 }) and store:alter("b", { remember = 30 }))
    assert(board:submit("ann", 1))
    assert.equal(30, board:options().remember)
  end)

  it("follows options that are spelled another way", function()
    local board = assert(store:board "b")
    local options = server.command("ZRANGE", KEY, 1, 1)[1]
    server.command("ZADD", KEY, 0, (options:gsub("ordinal", '"ordinal"')))
    server.command("ZREM", KEY, options)
    assert.equal(0, #board)
  end)

  it("applies bounds that are altered in mid-batch to the rest of it", function()
    local board, rows, batches = assert(store:board "b"), {}, 0
    for index = 1, 600 do
      rows[index] = { name = "p", score = index }
    end
    assert(board:submit_all {}) -- so that the server has the script
    function around(send, ...)
      batches = batches + (select(11, ...) == "submit_all" and 1 or 0)
      if batches == 2 then
        around = nil
        assert(store:alter("b", { columns = { { "score", max = 599 } } }))
      end
      return send(...)
    end
    fails("uncertain", "the first 250 rows", board:submit_all(rows))
    assert.equal(250, #board)
  end)

  it("puts older rows and older games' rows into the group of a default", function()
    local old = helpers.fill(assert(store:board("b", { ties = "dense" })), { { "ann", 3 } })
    local columns = { "name", "score", { "guild", type = "string", default = 'no\t"ne"' } }
    local new =
      assert(store:board("b", { ties = "dense", columns = columns, groups = { "guild" } }))
    assert(old:submit("bob", 2) and new:submit("cy", 1))
    assert.equal("ann bob cy", names(new:group("guild", 'no\t"ne"'):top()))
    assert(new:update("ann", { guild = "red" }) and old:remove "bob")
    assert.equal(1, new:group("guild", 'no\t"ne"'):rank "cy")
    assert.equal(2, old:remove_range(1))
    assert.equal(2, server.command("ZCARD", KEY))
  end)

  it("reads groups, and a group, past a page", function()
    local columns = { "name", "score", GUILD, { "cohort", type = "integer" } }
    local options = { ties = "dense", columns = columns, groups = { "guild", "cohort" } }
    local board, twin, rows = assert(store:board("b", options)), hiscore.new(options), {}
    for index = 1, 2300 do
      local name, guild = "p" .. index % 2000, "g" .. index % 2
      rows[index] = { name = name, score = index % 7, guild = guild, cohort = index % 1100 - 50 }
    end
    assert(board:submit_all(rows) and twin:submit_all(rows))
    assert.same(twin:groups "cohort", board:groups "cohort")
    local view, expected = board:group("guild", "g1"), twin:group("guild", "g1")
    assert.same(expected:range(), view:range())
    assert.same(expected:between(0, 6, 20, 1100), view:between(0, 6, 20, 1100))
  end)

  it("merges and modifies through a client that yields", function()
    local board = assert(store:board "b")
    local other = helpers.fill(assert(store:board "other"), { { "ann", 1 } })
    function around(send, ...)
      coroutine.yield()
      return send(...)
    end
    local work = coroutine.wrap(function()
      return board:merge(other)
        and board:modify("ann", function(row)
          return { score = row.score + other:count() }
        end)
    end)
    repeat
    until work()
    around = nil
    assert.equal(2, board:score "ann")
  end)
end)
