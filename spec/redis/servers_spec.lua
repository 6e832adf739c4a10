-- Servers that are locked down, or in a state where they serve only some commands.
local files = require "spec.support.files"
local redis_server = require "spec.support.redis_server"
local socket = require "socket"

local LOGIN = { username = "app", password = "PASSWORD", db = 2 }

-- A server whose settings have the manual's user.
local function start_with_user(fixture, program)
  local folder = files.scratch()
  files.write(folder .. "/user.conf", files.read("docs/stores.md"):match("\nuser app [^\n]*\n"))
  local server =
    fixture.start { program = program, arguments = { "--include", folder .. "/user.conf" } }
  files.remove(folder)
  return server
end

for _, program in ipairs { "redis-server", "valkey-server" } do
  describe("a store on " .. program, function()
    local fixture = require("spec.support.redis_fixture")()

    it("needs no more than the manual's access list", function()
      local server = start_with_user(fixture, program)
      local board, store = fixture.totals(server, LOGIN)
      assert(board:submit("Bob", 1) and board:update("Bob", { score = 20 }))
      assert.same({ 2, 1 }, { board:rank("Ann"), board:remove("Ann") })
      assert.same({ "totals" }, store:names())
      local catalogue = store.catalogue
      assert(catalogue:index "totals" and catalogue:write { key = 1 } and catalogue:read { "key" })
      assert(catalogue:exchange("totals", { Bob = catalogue:rows_of("totals", "Bob") }, {}))
      assert(catalogue:unlist "Bob" and board:submit_once("token", "Cy", 1))
      assert(board:clear() and store:drop("totals") and catalogue:tidy())
      assert.same({}, store:names())
      assert.is_true(catalogue:build("whole", {}, function(partial, on_open)
        assert(partial:board "whole")
        on_open()
      end))
      for _, denial in ipairs(server.command("ACL", "LOG")) do
        assert.equal("cluster|slots", denial[8])
      end
    end)

    for user, options in pairs { ["any user"] = {}, ["that list"] = LOGIN } do
      it("leaves the freeing of a cleared board to the background, for " .. user, function()
        local server = start_with_user(fixture, program)
        local board, rows = fixture.totals(server, options), {}
        for index = 1, 200 do
          rows[index] = { name = "p" .. index, score = index }
        end
        assert(board:submit_all(rows) and board:clear())
        assert.is_nil(server.command("INFO", "commandstats"):find("zremrangebyrank"))
        redis_server.wait_for("the rows to be freed", function()
          return server.command("INFO", "memory"):find("lazyfreed_objects:1")
        end)
        assert.same({ 1, "added", nil, 1 }, { board:submit("Ann", 1) })
        assert.equal(1, #board)
      end)
    end

    it("clears a board for a user who may not unlink it", function()
      local server = fixture.start { program = program }
      local board = fixture.totals(server)
      server.command("ACL", "SETUSER", "default", "-unlink")
      assert.is_true(board:clear())
      assert.equal(0, #board)
    end)

    it(
      "clears a board of any name on a cluster, also while its slot is being given away",
      function()
        local cluster = redis_server.start_cluster { program = program, masters = 2 }
        fixture.defer(cluster.stop)
        local store = assert(fixture.connect(cluster))
        for _, name in ipairs { "plain", "{tag}", "a{b", "a}b", "a{}b{c}" } do
          local board, key = assert(store:board(name)), "hiscore:board:" .. name
          local source = cluster.owner(key)
          local target = cluster.nodes[source == cluster.nodes[1] and 2 or 1]
          local slot = source.command("CLUSTER", "KEYSLOT", key)
          source.command("CONFIG", "RESETSTAT")
          assert(board:clear() and board:submit("Ann", 1))
          local unlinked = source.command("INFO", "commandstats"):find("unlink") ~= nil
          assert.equal(name == "plain" or name == "{tag}", unlinked)
          target.command("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
          source.command("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
          assert(board:clear() and board:submit("Bob", 1))
          assert.equal("OK", source.command("MIGRATE", "127.0.0.1", target.port, key, 0, 5000))
          assert(board:submit("Cy", 1) and board:clear() and board:submit("Di", 1))
          assert.equal("name\tscore\nDi\t1\n", board:serialize())
        end
      end
    )

    it("unlinks a cleared board with a stray brace in its name", function()
      local server = fixture.start { program = program }
      assert(fixture.connect(server):board("a{b"):clear())
      assert.matches("cmdstat_unlink", server.command("INFO", "commandstats"))
    end)

    it("connects and reads after a failed snapshot", function()
      local folder = files.scratch()
      local arguments = { "--dir", folder, "--save", "3600 1" }
      local server = fixture.start { program = program, arguments = arguments }
      fixture.totals(server)
      files.remove(folder)
      server.command("BGSAVE")
      redis_server.wait_for("the snapshot to fail", function()
        return not pcall(server.command, "PING")
      end)
      local store = assert(fixture.connect(server))
      local board = assert(store:board("totals", { keep = "sum" }))
      assert.same({ "totals" }, store:names())
      assert.same({ 1, 10 }, { board:rank("Ann"), board:score("Ann") })
      fixture.assert_failure("io", "MISCONF", board:submit("Bob", 1))
    end)

    it("is busy, and waits, when a long script keeps it from selecting its database", function()
      local server = fixture.start { program = program, arguments = { "--lua-time-limit", "10" } }
      local board, store = fixture.totals(server, { db = 2, timeout = 0.5 })
      store:close() -- the board has to connect again
      local other = assert(socket.connect("127.0.0.1", server.port))
      assert(other:send('EVAL "while true do end" 0\r\n'))
      redis_server.wait_for("the script to start", function()
        return not pcall(server.command, "PING")
      end)
      fixture.assert_failure("busy", "BUSY", fixture.connect(server, { db = 2, timeout = 0.5 }))
      fixture.assert_failure("busy", "BUSY", board:submit("Bob", 1))
      server.command("SCRIPT", "KILL")
      other:close()
      assert.equal("name\tscore\nAnn\t10\n", board:serialize())
    end)
  end)
end
