local behaviour = require "spec.support.command_behaviour"
local redis_server = require "spec.support.redis_server"

describe("the command on Redis", function()
  local command, fixture = require "spec.support.command"(), require "spec.support.redis_fixture"()
  local server

  describe("without a password", function()
    before_each(function()
      server = fixture.start()
    end)

    behaviour(command, {
      name = "redis",
      store = function(number)
        return ("redis://127.0.0.1:%d/%d"):format(server.port, number)
      end,
    })

    for signal, status in pairs { INT = 1, KILL = 137 } do
      it("leaves no board when SIG" .. signal .. " cuts short its first import", function()
        local script = [[
          seq 60000 -1 1 | sed 's/.*/p&,&/' >f.csv
          eval "$HISCORE import f.csv redis://127.0.0.1:%d --board top --create &"
          size='local key = redis.call("KEYS", "*partial*")[1]
            return key and redis.call("ZCARD", key) or 0'
          until [ "$(redis-cli -p %d eval "$size" 0)" -gt 3000 ]; do sleep 0.01; done
          kill -%s $!; wait $!]]
        assert.equal(status, command.shell(script:format(server.port, server.port, signal)).status)
        assert.equal(0, server.command("EXISTS", "hiscore:board:top"))
        local left = server.command("KEYS", "*partial*")
        assert.equal(signal == "KILL", left[1] ~= nil and server.command("TTL", left[1]) > 0)
      end)
    end

    it("imports a new board that never expires, also for a user who may not rename", function()
      for board, right in pairs { first = "+@all", second = "-renamenx" } do
        server.command("ACL", "SETUSER", "default", right)
        local place = ("redis://127.0.0.1:%d --board %s"):format(server.port, board)
        command.succeeds("import - --create " .. place, "Ann,2\nBob,1\n")
        assert.equal("Ann 2, Bob 1", command.rows(place))
        assert.equal(-1, server.command("TTL", "hiscore:board:" .. board))
      end
      assert.same({}, server.command("KEYS", "*partial*"))
    end)

    it("writes to a server without an append-only file only with sync=false", function()
      server.command("CONFIG", "SET", "appendonly", "no")
      local line = "submit --create --board top 'redis://127.0.0.1:%d%s' Ann 1"
      command.refuses(1, "sync=false", line:format(server.port, ""))
      command.refuses(2, "sync=false", line:format(server.port, "?sync=no"))
      command.succeeds(line:format(server.port, "?sync=false"))
    end)

    it("takes a prefix, and reports a board whose key was damaged", function()
      local url = ("'redis://127.0.0.1:%d?prefix=my%%3A'"):format(server.port)
      command.succeeds("import - --create --board top " .. url, "Ann,2\nBob,1\n")
      command.succeeds("submit --create --board wrecked " .. url .. " Ann 1")
      server.command("SET", "my:board:wrecked", "x")
      local result = command.shell("hiscore check " .. url)
      assert.equal(1, result.status)
      assert.matches("^top: 2 rows, no damage\nwrecked: ", result.stdout)
    end)
  end)

  it("takes the password from the URL or the environment, and never prints it", function()
    local password = "s3cr:et/@ x"
    server =
      fixture.start { arguments = { "--requirepass", password }, login = { password = password } }
    local address = "127.0.0.1:" .. server.port
    local url = "redis://:s3cr%3Aet%2F%40%20x@" .. address
    local printed, told = command.succeeds("submit --create --board top " .. url .. " Ann 1")
    local line =
      "HISCORE_REDIS_PASSWORD='%s'; export HISCORE_REDIS_PASSWORD; hiscore boards redis://%s"
    assert.matches("\ntop +1 ", command.shell(line:format(password, address)).stdout)
    for _, case in ipairs {
      { 1, "check the URL, the password", "boards redis://" .. address },
      { 1, "check the URL, the password", "boards redis://:s3crXX@" .. address },
      { 1, "there is no board", "show --board absent " .. url },
      { 2, "HISCORE_REDIS_PASSWORD", "boards 'redis://:" .. password .. "@" .. address .. "'" },
      { 2, "unknown command", url },
      { 2, "not a whole number", "show --count " .. url },
      { 2, "takes prefix", "boards redis://" .. address .. "?password=s3cr" },
      { 2, "nor a redis://", "boards reddis://:s3cr@" .. address },
      { 1, "No such file", "import " .. url .. " new.tsv --create" },
    } do
      told = told .. command.refuses(case[1], case[2], case[3])
    end
    assert.not_matches("s3cr", printed .. told)
  end)

  it("says in one line that the server is down, and leaves no copy behind", function()
    local url = "redis://127.0.0.1:" .. redis_server.free_port()
    for _, line in ipairs { "boards %s", "show %s --board x", "copy %s new.db", "check %s" } do
      command.refuses(1, "connection refused", line:format(url))
    end
  end)
end)
