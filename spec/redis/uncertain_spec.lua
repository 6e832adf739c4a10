-- An error that does not prove that nothing was written is "uncertain".
local redis = require "hiscore.redis"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"

describe("a Redis write", function()
  local fixture = require("spec.support.redis_fixture")()
  local assert_failure = fixture.assert_failure
  local KEY = "hiscore:board:totals"

  describe("through twemproxy", function()
    local server, board, store

    before_each(function()
      server = fixture.start()
      local proxy = redis_server.start_proxy(server)
      fixture.defer(proxy.stop)
      board, store = fixture.totals(nil, { call = fixture.host_client(proxy) })
    end)

    it("is uncertain when the proxy gives up on a paused server, which then stores it", function()
      shell.check("kill -STOP " .. server.pid)
      assert_failure("uncertain", "timed out", board:submit("Bob", 5))
      shell.check("kill -CONT " .. server.pid)
      redis_server.wait_for("the write that was sent", function()
        return board:score("Bob") == 5
      end)
    end)

    it("is uncertain whichever write it is, while a read raises", function()
      assert(board:remove("nobody")) -- so that the next command is the write, not its script
      shell.check("kill -STOP " .. server.pid)
      assert_failure("uncertain", "timed out", board:remove("Ann"))
      assert_failure("uncertain", "timed out", board:update("Ann", { score = 1 }))
      assert_failure("uncertain", "timed out", board:clear())
      fixture.assert_raises("timed out", board.rank, board, "Ann")
      fixture.assert_raises("timed out", store.names, store)
    end)

    it("is sure of a refusal that the proxy passes on", function()
      server.command("CONFIG", "SET", "min-replicas-to-write", 1)
      assert_failure("io", "NOREPLICAS", board:submit("Bob", 5))
    end)
  end)

  it("is uncertain after any error that a proxy may send once it has run", function()
    local send, words, runs = fixture.host_client(fixture.start()), nil, nil
    local store = assert(redis.connect {
      call = function(...)
        local reply, problem = send(...)
        if reply and words and runs(...) then
          return false, words
        end
        return reply, problem
      end,
    })
    for _, case in ipairs {
      "ERR Connection reset by peer",
      "ERR backend: BUSY for too long",
      "upstream failure",
    } do
      local board = assert(store:board("b", { keep = "all" }))
      assert(board:submit("Ann", 1) and board:clear()) -- so that no command is for a script
      words, runs =
        case, function(command, _, _, _, first, second)
          local opens = first == "range" or first == "add"
          return command == "UNLINK" or (command:find("^EVAL") and second and not opens)
        end
      assert_failure("uncertain", case, board:submit("Ann", 1))
      assert_failure("uncertain", case, board:submit_all { { name = "Bob", score = 1 } })
      assert_failure("uncertain", case, store:board("new", {}))
      assert_failure("uncertain", case, store:drop("new"))
      words = nil
      assert.same({ "b" }, store:names())
      assert.equal(2, #board)
      assert(board:clear())
    end
  end)

  for _, program in ipairs { "redis-server", "valkey-server" } do
    it("is uncertain when an access list of " .. program .. " stops it midway", function()
      local server = fixture.start { program = program }
      local board = fixture.totals(server)
      server.command("ACL", "SETUSER", "default", "-evalsha")
      assert_failure("network", "NOPERM", board:submit("Bob", 5))
      server.command("ACL", "SETUSER", "default", "+evalsha", "-zrem")
      assert_failure("uncertain", "may or may not be stored", board:submit("Bob", 5))
    end)
  end

  it("is uncertain when it meets a damaged row after storing another", function()
    local server = fixture.start()
    local send, is_armed = fixture.host_client(server), false
    local board = fixture.totals(nil, {
      call = function(...)
        if is_armed and select(11, ...) == "submit_all" then
          server.command("ZREMRANGEBYLEX", KEY, "[R", "(S")
        end
        return send(...)
      end,
    })
    is_armed = true
    local rows = { { name = "Bob", score = 1 }, { name = "Ann", score = 1 } }
    assert_failure("uncertain", "damaged row", board:submit_all(rows))
    assert.equal(1, board:score("Bob"))
    assert_failure("corrupt", "damaged", board:submit("Ann", 1))
  end)
end)
