-- The manual's backup and restore, and the handles that stay open across them.
local files = require "spec.support.files"
local periodic = require "hiscore.periodic"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"

local function with(...)
  return { keep = "sum", columns = { "name", "score", ... } }
end
local LEVEL, CAR = { "level", type = "integer" }, { "car", type = "string" }

for _, kind in ipairs { "redis", "valkey" } do
  describe("a store on " .. kind .. " that goes back to a backup", function()
    local fixture = require("spec.support.redis_fixture")()
    local folder, server, store

    local function start(...)
      local arguments = { "--dir", folder .. "/data", "--repl-diskless-sync-delay", 0, ... }
      local port = server and server.port
      server = fixture.start { program = kind .. "-server", port = port, arguments = arguments }
      redis_server.wait_for("the data to load", function()
        return pcall(server.command, "DBSIZE")
      end)
    end

    local function back_up()
      local command = "%s-cli -h 127.0.0.1 -p %d --rdb %s 2>&1"
      shell.check(command:format(kind, server.port, shell.quote(folder .. "/backup.rdb")))
    end

    local function restore()
      server.stop()
      shell.check(("cd %s && cp backup.rdb data/dump.rdb"):format(shell.quote(folder)))
      start("--appendonly", "no")
      server.command("CONFIG", "SET", "appendonly", "yes")
    end

    before_each(function()
      folder, server = files.scratch(), nil
      fixture.defer(function()
        files.remove(folder)
      end)
      shell.check("mkdir " .. shell.quote(folder .. "/data"))
      start("--appendonly", "yes")
      store = assert(fixture.connect(server))
    end)

    it("has the boards and rows of then, for open handles too, and keeps them", function()
      local first, second = fixture.totals(server), assert(store:board("totals"))
      local dropped = assert(store:board("dropped"))
      assert(dropped:submit("Cy", 3))
      back_up()
      assert(first:submit("Ann", 1000) and store:drop("dropped"))
      local later = assert(store:board("later"))
      restore()

      assert(second:submit("Bob", 1))
      assert.equal("name\tscore\nAnn\t10\nBob\t1\n", first:serialize())
      assert(first:submit("Ann", 1))
      assert.same({ "dropped", "totals" }, store:names())
      assert.equal(3, dropped:score("Cy"))
      fixture.assert_failure("not_found", "dropped", later:submit("Ann", 1))

      redis_server.wait_for("the new append-only file", function()
        local info = server.command("INFO", "persistence")
        return info:find("aof_rewrite_in_progress:0") and info:find("aof_rewrite_scheduled:0")
      end)
      server.stop()
      start("--appendonly", "yes")
      assert.equal("name\tscore\nAnn\t11\nBob\t1\n", second:serialize())
    end)

    local function assert_refused(board)
      local before = server.command("ZRANGE", "hiscore:board:b", 0, -1)
      for method, arguments in pairs {
        submit = { { name = "Bob", score = 1 } },
        submit_all = { { { name = "Bob", score = 1 } } },
        update = { "Ann", { score = 1 } },
        update_at = { 1, { score = 1 } },
        remove = { "Ann" },
        remove_at = { 1 },
        clear = {},
      } do
        local call = board[method]
        if arguments[2] then
          fixture.assert_failure("schema", "open it again", call(board, arguments[1], arguments[2]))
        else
          fixture.assert_failure("schema", "open it again", call(board, arguments[1]))
        end
      end
      for _, method in ipairs { "rank", "score", "get", "around", "percentile" } do
        fixture.assert_raises("open it again", board[method], board, "Ann")
      end
      for _, method in ipairs { "count", "top", "range", "each", "serialize", "refresh" } do
        fixture.assert_raises("open it again", board[method], board)
      end
      assert.same(before, server.command("ZRANGE", "hiscore:board:b", 0, -1))
    end

    it("refuses a handle whose column is gone, also once another has its field", function()
      local oldest = assert(store:board("b", with()))
      assert(oldest:submit("Ann", 10))
      back_up()
      local board = assert(store:board("b", with(LEVEL)))
      restore()
      assert_refused(board)
      assert(store:board("b", with(CAR)):update("Ann", { car = "7" }))
      assert_refused(board)

      assert(store:board("b", with(LEVEL)):update("Ann", { level = 8 }))
      assert_refused(board)
      assert(oldest:submit("Ann", 1))
      local row = store:board("b"):get("Ann")
      assert.same({ 11, "7", 8 }, { row.score, row.car, row.level })
    end)

    it("refuses a handle whose column came back, only if it has other rules", function()
      assert(store:board("b", with()):submit("Ann", 10))
      back_up()
      local board = assert(store:board("b", with(LEVEL)))
      local text, bounded = { "level", type = "string" }, { "level", type = "integer", max = 5 }
      for _, level in ipairs { text, bounded } do
        restore()
        assert(store:board("b", with(level)))
        assert_refused(board)
      end
      restore()
      assert(store:board("b", with(LEVEL, CAR)))
      assert.equal(1, board:update("Ann", { level = 7 }))
      assert.same({ 1, 7 }, { board:rank("Ann"), board:get("Ann").level })
    end)

    it("refuses a handle whose capacity has shrunk, rather than evict", function()
      assert(store:board("b", { capacity = 1 }):submit("Ann", 0))
      back_up()
      local board = assert(store:board("b", { capacity = 5 }))
      restore()
      assert_refused(board)
      assert(store:board("b", { capacity = 5 }))
      assert.equal(1, (board:submit("Bob", 1)))
      assert.equal(2, #board)
    end)

    it("has its current period opened again", function()
      local now = 0
      local function daily(options)
        local function clock()
          return now
        end
        return periodic.new {
          store = store,
          name = "a",
          every = "day",
          board = options,
          clock = clock,
        }
      end
      assert(daily(with()):current():submit("Ann", 10))
      back_up()
      local updated = daily(with(LEVEL))
      assert(updated:current())
      restore()
      now = 5
      assert.equal(1, updated:current():update("Ann", { level = 7 }))
      assert.equal(7, updated:current():get("Ann").level)
    end)
  end)
end
