local conformance = require("spec.conformance.suite")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local periodic = require("hiscore.periodic")
local Random = require("spec.support.random")
local redis = require("hiscore.redis")
local redis_server = require("spec.support.redis_server")

local fails, fill, names, raises = helpers.fails, helpers.fill, helpers.names, helpers.raises
local unpack = table.unpack or unpack

local server, stores, prefix
local prefix_count = 0

local function new_store()
  prefix_count = prefix_count + 1
  prefix = "spec" .. prefix_count .. ":"
  local options = { port = server.port, prefix = prefix, timeout = 30 }
  return function()
    stores[#stores + 1] = assert(redis.connect(options))
    return stores[#stores]
  end
end

local function on_server(title, start, options, specs)
  describe(title, function()
    setup(function()
      server, stores = start(options), {}
    end)
    after_each(function()
      while #stores > 0 do
        table.remove(stores):close()
      end
    end)
    teardown(function()
      server.stop()
    end)
    specs()
  end)
end

-- The index of players leads to each one's best row.
local function verify(board)
  local id, seen = board:options().id, {}
  for _, row in ipairs(id and board:range() or {}) do
    if not seen[row[id]] then
      seen[row[id]] = true
      assert.same(row, board:get(row[id]))
    end
  end
  return 1
end

local function common()
  describe("the catalogue", function()
    require "spec.conformance.catalogue"(new_store)
  end)
  conformance({
    remembers_options = true,
    new_store = new_store,
    verify = verify,
    model_steps = 40,
  })

  it("holds periodic boards, and forgets the oldest", function()
    local connect, now = new_store(), 0
    local function daily()
      return periodic.new({
        store = connect(),
        name = "arcade",
        every = "day",
        history = 1,
        board = { keep = "sum" },
        clock = function()
          return now
        end,
      })
    end
    local one, two = daily(), daily()
    for day = 1, 3 do
      now = day * 86400
      assert(one:current():submit("ann", day))
      assert(two:current():submit("ann", 10))
    end
    assert.equal(13, one:current():score("ann"))
    assert.equal(12, two:previous(1):score("ann"))
    assert.equal("1970-01-04 1970-01-03", helpers.column(daily():periods(), "key"))
    assert.is_nil(one:get("1970-01-02"))
  end)
end

local function large_boards()
  for _, keep in ipairs({ "all", "best", "last", "sum", "first" }) do
    for _, ties in ipairs({ "ordinal", "competition", "dense" }) do
      it(("agree with memory under keep %s, ties %s"):format(keep, ties), function()
        local options = { keep = keep, ties = ties, order = { "score", "time asc" } }
        local board, twin = assert(new_store()():board("big", options)), hiscore.new(options)
        local random, rows, ids = Random.new(7), {}, {}
        for index = 1, 1400 do
          ids[index] = ('p"%d"'):format(index <= 1100 and index or random:integer(1, 1100))
          rows[index] = { name = ids[index], score = random:integer(-9, 9), time = index % 2 }
        end
        assert.equal(twin:submit_all(rows), board:submit_all(rows))
        for _, call in ipairs({
          { "range" },
          { "range", 2, 1090 },
          { "page", 1, 1001 },
          { "between", -8, 99 },
          { "around", ids[5], 520 },
          { "among", ids },
          { "sorted", { "name" }, 990, 1010 },
          { "serialize" },
          { "format", { first = 999, last = 1003, columns = { "rank", "name" } } },
        }) do
          local method = call[1]
          local expected = { twin[method](twin, unpack(call, 2)) }
          assert.same(expected, { board[method](board, unpack(call, 2)) }, method)
        end
        local expected, got = {}, {}
        for list, source in pairs({ [expected] = twin, [got] = board }) do
          for rank, name in source:each() do
            list[#list + 1] = rank .. name
          end
        end
        assert.same(expected, got)
      end)
    end
  end

  it("evict in a batch as memory does", function()
    local options, rows, random = { keep = "best", capacity = 40 }, {}, Random.new(3)
    for index = 1, 600 do
      rows[index] = { name = "p" .. random:integer(1, 200), score = random:integer(1, 50) }
    end
    local board, twin = assert(new_store()():board("big", options)), hiscore.new(options)
    assert.equal(twin:submit_all(rows), board:submit_all(rows))
    assert.same(twin:range(), board:range())
  end)

  it("sum in 64 bits, and store none of a batch whose last row overflows", function()
    local options = { keep = "sum", columns = { "name", { "score", type = "integer" } } }
    local board, rows = assert(new_store()():board("big", options)), {}
    fill(board, { { "ann", "9223372036854775000" }, { "bob", "9223372036854775806" } })
    for index = 1, 808 do
      rows[index] = { name = "ann", score = 1 }
    end
    helpers.invalid("row 808", board:submit_all(rows))
    assert.equal("9223372036854775000", tostring(board:score("ann")))
    rows[808] = nil
    assert.equal(807, board:submit_all(rows))
    assert.equal("9223372036854775807 9223372036854775806", helpers.column(board:top(), "score"))
  end)

  describe("read while another client writes", function()
    local PLAYERS = 2100
    local reader, writer, between_pages

    before_each(function()
      local rows = {}
      for index = 1, PLAYERS do
        rows[index] = { name = "p" .. index, score = -index }
      end
      writer = assert(new_store()():board("big", { keep = "sum" }))
      assert(writer:submit_all(rows))
      local function call(...)
        local reply, write = server.command(...), between_pages
        between_pages = nil
        return reply, write and write()
      end
      reader = assert(assert(redis.connect({ call = call, prefix = prefix })):board("big"))
      assert.equal(PLAYERS, #reader)
    end)

    it("copy each player once, though some cross the page's end", function()
      function between_pages()
        fill(writer, { { "p1", -5000 }, { "p2000", 5000 }, { "p999", -5000 } })
      end
      local copy = assert(hiscore.parse(reader:serialize(), { keep = "sum" }))
      assert.equal(PLAYERS, #copy)
      assert.same({ -1, -5999 }, { copy:score("p1"), copy:score("p999") })
      assert.is_number(copy:score("p2000"))
    end)

    it("reach the last row, though others arrive above it", function()
      function between_pages()
        fill(writer, { { "late", -1500 } })
      end
      local rows = reader:between(-math.huge, 0)
      assert.equal(PLAYERS + 1, #rows)
      assert.same(writer:at(PLAYERS + 1), rows[#rows])
    end)
  end)
end

local function stored_format()
  local ANN, BOB = "7fffffffffffffe10000000000000002", "7fffffffffffffeb0000000000000003"
  local OPTIONS =
    { keep = "best", ties = "dense", columns = { "name", { "score", type = "integer" } } }
  -- Every later release must read this.
  local VERSION_1 = {
    "A1 1700000000.5 0 3",
    "Bcolumn\tsetting\ttext\tnumber\n"
      .. "\tid\tname\t\n"
      .. "\tkeep\tbest\t\n"
      .. "\tties\tdense\t\n"
      .. "\torder\tscore desc\t\n"
      .. "\tcapacity\tnone\t\n"
      .. "name\tfield\t\t1\n"
      .. "name\ttype\tstring\t\n"
      .. "name\tlabel\tname\t\n"
      .. "score\tfield\t\t2\n"
      .. "score\ttype\tinteger\t\n"
      .. "score\tlabel\tscore\t\n"
      .. 'score\t"sum"\ttrue\t\n',
    "R" .. ANN .. "ann\t30",
    "R" .. BOB .. '"b""ob"\t20',
    "S" .. ANN:sub(1, 16),
    "S" .. BOB:sub(1, 16),
    'T"b""ob"\t' .. BOB,
    "Tann\t" .. ANN,
  }
  local store, key, board

  local function members()
    return server.command("ZRANGE", key, 0, -1)
  end

  local function replace(index, member)
    server.command("ZREM", key, VERSION_1[index])
    if member then
      server.command("ZADD", key, 0, member)
    end
  end

  before_each(function()
    store = new_store()()
    key = prefix .. "board:old"
    for _, member in ipairs(VERSION_1) do
      server.command("ZADD", key, 0, member)
    end
    board = assert(store:board("old"))
  end)

  it("of version 1 is read and written", function()
    assert.same({ name = 'b"ob', score = 20, rank = 2, position = 2 }, board:get('b"ob'))
    assert.same({ 1, "added", nil, 2 }, { board:submit("cy", 30) })
    assert.equal('ann cy b"ob', names(board:range()))
  end)

  it("of version 3, which differs in its first two members, is what a new board gets", function()
    assert(store:drop("old"))
    fill(assert(store:board("old", OPTIONS)), { { "ann", 30 }, { 'b"ob', 20 } })
    local written = members()
    written[1] = written[1]:gsub("%d+%.%d+", "1700000000.5")
    local expected =
      { "A3 1700000000.5 0 3 open", "C" .. VERSION_1[2]:sub(2), unpack(VERSION_1, 3) }
    assert.same(expected, written)
  end)

  it("of a newer version is refused and left alone", function()
    replace(1, "A4 1700000000.5 0 3")
    local before = members()
    fails("schema", "newer format", store:board("old"))
    fails("schema", "newer format", store:drop("old"))
    fails("schema", "newer format", board:submit("cy", 1))
    raises({ "newer format" }, board.top, board)
    assert.same(before, members())
  end)

  for title, damage in pairs({
    ["a first member cut short"] = { 1, "A1 1700000000.5" },
    ["no options"] = { 2 },
    ["a player with no row"] = { 3 },
    ["a score that is no number"] = { 3, "R" .. ANN .. "ann\tlots" },
    ["an open quote"] = { 3, "R" .. ANN .. 'ann\t"30' },
    ["two rows in one member"] = { 3, "R" .. ANN .. "ann\t30\n9\tcy\t1" },
    ["another player's row"] = { 3, "R" .. ANN .. "cy\t30" },
    ["a row cut short"] = { 3, "R7f" },
    ["an index entry cut short"] = { 8, "Tann\t7f" },
  }) do
    it("with " .. title .. " is corrupt, stays as it is, and can be dropped", function()
      replace(damage[1], damage[2])
      local before = members()
      fails("corrupt", key, board:submit("ann", 40))
      fails("corrupt", key, board:submit_all({ { name = "ann", score = 40 } }))
      fails("corrupt", key, board:update("ann", { name = "di" }))
      raises({ key, "damaged" }, board.get, board, "ann")
      raises({ key, "damaged" }, board.among, board, { "ann" })
      assert.same(before, members())
      assert.is_true(store:drop("old"))
    end)
  end

  it("with a damaged row is neither listed nor cut", function()
    replace(3, "R" .. ANN .. "ann\tlots")
    fails("corrupt", key, board:remove_at(1))
    raises({ key, "damaged" }, board.serialize, board)
    assert.equal(2, #board)
  end)

  it("with damaged options is corrupt", function()
    replace(2, "B\255nonsense")
    fails("corrupt", "old", store:board("old"))
  end)
end

on_server("Redis:", redis_server.start, {}, function()
  common()
  describe("boards past a page and a batch", large_boards)
  describe("a key", stored_format)
end)
on_server("Valkey:", redis_server.start, { program = "valkey-server" }, function()
  common()
  describe("a key", stored_format)
end)
on_server("a cluster:", redis_server.start_cluster, {}, common)
