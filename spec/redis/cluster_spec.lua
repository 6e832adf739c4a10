local child = require("spec.support.child")
local helpers = require("spec.support.helpers")
local redis = require("hiscore.redis")
local redis_server = require("spec.support.redis_server")

local KEY = "hiscore:board:totals"

for _, program in ipairs({ "redis-server", "valkey-server" }) do
  describe("a cluster of " .. program, function()
    local cluster, store, board

    setup(function()
      cluster = redis_server.start_cluster({ program = program })
    end)
    teardown(function()
      cluster.stop()
    end)
    before_each(function()
      store = assert(redis.connect({ port = cluster.port, timeout = 30 }))
      for _, name in ipairs(store:names()) do
        assert(store:drop(name))
      end
      board = assert(store:board("totals", { keep = "sum" }))
    end)
    after_each(function()
      store:close()
    end)

    local function another_node(node)
      return cluster.nodes[node == cluster.nodes[1] and 2 or 1]
    end

    local function redirections(node, word)
      return tonumber(node.command("INFO", "errorstats"):match(word .. ":count=(%d+)") or 0)
    end

    -- Moves the board's slot to another node, and calls `during(stage, source)` after each step.
    local function reshard(during)
      local source = cluster.owner(KEY)
      local target, slot = another_node(source), source.command("CLUSTER", "KEYSLOT", KEY)
      target.command("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
      source.command("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
      during("migrating", source)
      assert.equal("OK", source.command("MIGRATE", "127.0.0.1", target.port, KEY, 0, 5000))
      during("migrated", source)
      target.command("CLUSTER", "SETSLOT", slot, "NODE", target.id)
      for _, node in ipairs(cluster.nodes) do
        node.command("CLUSTER", "SETSLOT", slot, "NODE", target.id)
      end
      during("moved", source)
      assert.equal(target, cluster.owner(KEY))
    end

    it("lists the boards of every node, from any node", function()
      local expected = {}
      for index = 1, 20 do
        expected[index] = ("b%02d"):format(index)
        assert(store:board(expected[index]))
      end
      expected[#expected + 1] = "totals"
      for _, node in ipairs(cluster.nodes) do
        assert.is_true(#node.command("KEYS", "hiscore:board:*") > 0)
        local other = assert(redis.connect({ port = node.port }))
        assert.same(expected, other:names())
        other:close()
      end
    end)

    it("serves every kind of call at each stage of a resharding", function()
      reshard(function(stage, source)
        local asked = redirections(source, "ASK")
        helpers.fill(board, { { "cy", 1 } })
        assert.is_true(board:clear())
        helpers.fill(board, { { "ann", 1 }, { "bob", 2 }, { "ann", 2 } })
        assert.equal("3 2", helpers.column(assert(store:board("totals")):top(), "score"))
        assert.same({ "totals" }, store:names())
        assert.equal(stage == "migrated", redirections(source, "ASK") > asked)
      end)
    end)

    it("moves a board's tokens and groups with it", function()
      local columns = { "name", "score", { "guild", type = "string" } }
      board =
        assert(store:board("totals", { keep = "sum", columns = columns, groups = { "guild" } }))
      local row = { name = "ann", score = 1, guild = "{red}" }
      assert(board:submit_once("first", row))
      reshard(function(stage)
        assert(board:clear() and board:submit_once(stage, row))
        assert.same({ 1, "duplicate" }, { board:submit_once("first", row) })
        assert.equal(1, board:group("guild", "{red}"):score("ann"))
      end)
    end)

    it("counts each write of a running process once, through two reshardings", function()
      local writer = child.start(([[
        local store = assert(require("hiscore.redis").connect { port = %d, timeout = 30 })
        local board, count, deadline = assert(store:board("totals")), 0, os.time() + 60
        while not board:rank("stop") and os.time() < deadline do
          assert(board:submit("ann", 1))
          count = count + 1
        end
        io.write(count)]]):format(cluster.port))
      local function await_writes()
        local before = board:score("ann") or 0
        redis_server.wait_for("more writes", function()
          return (board:score("ann") or 0) > before + 20
        end)
      end
      reshard(await_writes)
      reshard(await_writes)
      assert(board:submit("stop", 0))
      local printed = writer:read("*a")
      writer:close()
      assert.equal(printed, tostring(board:score("ann")))
    end)

    -- Last, since it takes a node away.
    it("keeps what a replica had received, and writes on once it is promoted", function()
      local master = cluster.owner(KEY)
      local replica = cluster.add_replica(master)
      local direct = assert(redis.connect({ port = master.port, timeout = 30 }))
      local direct_board = assert(direct:board("totals"))
      for _ = 1, 50 do
        assert(board:submit("ann", 1))
      end
      -- Replication is asynchronous: a write that the replica lacks dies with the master.
      local function offset(node)
        return tonumber(node.command("INFO", "replication"):match("master_repl_offset:(%d+)"))
      end
      local written = offset(master)
      redis_server.wait_for("the replica to catch up", function()
        return offset(replica) >= written
      end)
      master.stop()

      assert.same({ 1, "updated", 1, 1 }, { board:submit("ann", 1) })
      assert.same({ 2, "added", nil, 2 }, { direct_board:submit("bob", 51) })
      assert.equal("51 51", helpers.column(board:top(), "score"))
      assert.equal(replica, cluster.owner(KEY, replica))
      assert.same({ "totals" }, direct:names())
      direct:close()
    end)
  end)
end
