local child = require("spec.support.child")
local concurrency = require("spec.support.concurrency")
local files = require("spec.support.files")
local Random = require("spec.support.random")
local redis = require("hiscore.redis")
local redis_server = require("spec.support.redis_server")
local sqlite = require("hiscore.sqlite")

describe("a Redis board", function()
  local server, store

  setup(function()
    server = redis_server.start()
    store = assert(redis.connect({ port = server.port }))
  end)
  teardown(function()
    server.stop()
  end)

  local function opener(name)
    local code = "require('hiscore.redis').connect({ port = %d, timeout = 30 }):board(%q, options)"
    return code:format(server.port, name)
  end

  it("ends a loop that keeps moving rows ahead of itself", function()
    local board, rows, steps = assert(store:board("decay", { keep = "last" })), {}, 0
    for i = 1, 1001 do
      rows[i] = { name = "p" .. i, score = i }
    end
    assert(board:submit_all(rows))
    for _, name in board:each() do
      steps = steps + 1
      assert.is_true(steps <= #rows)
      assert(board:submit(name, -steps))
    end
  end)

  it("sends a batch in few calls though its players miss and are evicted", function()
    for _, keep in ipairs({ "best", "last" }) do
      local options, random, rows = { keep = keep, capacity = 10 }, Random.new(5), {}
      local board, model = assert(store:board(keep, options)), require("hiscore").new(options)
      for i = 1, 1000 do
        rows[i] = { name = "p" .. random:integer(1, 100), score = random:integer(1, 9999) }
      end
      server.command("CONFIG", "RESETSTAT")
      assert.equal(model:submit_all(rows), board:submit_all(rows))
      local calls = server.command("INFO", "commandstats"):match("evalsha:calls=(%d+)")
      assert.is_true(tonumber(calls) <= 8, calls)
      assert.same(model:range(), board:range())
    end
  end)

  it("adds totals on the server exactly as a board in memory does", function()
    local random = Random.new(3)
    for index, column in ipairs {
      { "score", min = -900, max = 900 },
      { "score", decimals = 2 },
      { "score", type = "integer" },
    } do
      local order = { index == 2 and "score asc" or "score" }
      local options = { keep = "sum", order = order, columns = { "name", column } }
      local board = assert(store:board("exact" .. index, options))
      local model = require("hiscore").new(options)
      for _ = 1, 600 do
        local scale = index == 3 and 10 ^ random:integer(0, 12) or 0.1 ^ random:integer(0, 5)
        local name, amount = "p" .. random:integer(1, 9), random:integer(-999, 999) * scale
        assert.same({ model:submit(name, amount) }, { board:submit(name, amount) })
        assert.equal(model:score(name), board:score(name))
      end
      assert.same(model:range(), board:range())
    end
  end)

  it("loses nothing when 8 processes add to one player's total", function()
    local code = [[
      local options = { keep = "sum" }
      local board = assert(%s)
      assert(board:submit("ready", 1))
      while board:score("ready") < 8 do require("socket").sleep(0.005) end
      local row, overtaken = { name = "ann", score = %d }, 0
      for _ = 1, 50 do
        local before = board:score("ann") or 0
        assert(board:submit(row))
        assert(board:submit_all { row, row } == 2)
        overtaken = overtaken + (board:score("ann") > before + 3 * row.score and 1 or 0)
      end
      io.write(overtaken)]]
    local pipes, expected, overtaken = {}, 0, 0
    for writer = 1, 8 do
      pipes[writer] = child.start(code:format(opener("totals"), writer))
      expected = expected + 150 * writer
    end
    for _, pipe in ipairs(pipes) do
      local printed = pipe:read("*a")
      pipe:close()
      overtaken = overtaken + assert(tonumber(printed), printed)
    end
    assert.equal(expected, assert(store:board("totals")):score("ann"))
    assert.is_true(overtaken > 0, "the writers never overlapped")
  end)

  it("tells each of 8 processes the rank that its row keeps", function()
    concurrency.race(opener("race"), 8, 200)
  end)

  it("keeps what a killed writer was told is stored", function()
    concurrency.kill(opener("killed"), 5)
  end)

  for _, ties in ipairs({ "ordinal", "competition", "dense" }) do
    it("copied from SQLite has the same rows and " .. ties .. " ranks", function()
      local folder = files.scratch()
      local database = assert(sqlite.open(folder .. "/scores.db", { sync = false }))
      finally(function()
        database:close()
        files.remove(folder)
      end)
      local source = assert(database:board(ties, {
        keep = "best",
        ties = ties,
        order = { "score", "time asc" },
        columns = { "name", { "score", type = "integer" }, "time", { "note", type = "string" } },
      }))
      local random, rows = Random.new(11), {}
      for index = 1, 2500 do
        rows[index] = {
          name = 'Zoë "' .. random:integer(1, 2000),
          score = "92233720368547758" .. ("%02d"):format(random:integer(0, 7)),
          time = random:integer(1, 9) / 10,
          note = random:one_in(3) and "a\tb\n" or nil,
        }
      end
      assert(source:submit_all(rows))
      local copy = assert(store:board(ties, source:options()))
      assert.equal(#source, copy:submit_all(source:range()))
      assert.same(source:range(), copy:range())
      assert.same(source:range(), copy:range(1, #source))
      source:close()
    end)
  end
end)
