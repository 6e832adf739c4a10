-- Requests that are in a server's hands together, and wait for its store.
local Random = require "spec.support.random"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local launch = require "spec.c.launch"
local on_each_store = require "spec.support.server_stores"
local shell = require "spec.support.shell"
local socket = require "socket"
local sqlite = require "hiscore.sqlite"

local KILLS = "/v1/boards/kills/scores"
local NO_RATES = "limits = { requests = math.huge, writes = math.huge }"

local function connect(server)
  local connection = assert(socket.connect("127.0.0.1", server.port))
  connection:settimeout(20)
  return connection
end

local function send_read(connection, query)
  connection:send(("GET %s?%s HTTP/1.0\r\n\r\n"):format(KILLS, query))
  return connection
end

local function send_registration(connection)
  connection:send('POST /v1/players HTTP/1.0\r\nContent-Length: 12\r\n\r\n{"name":"A"}')
  return connection
end

-- Adds 1 to the player's total.
local function send_submit(connection, player, key, played_at)
  local body = dkjson.encode { values = { score = 1 }, played_at = played_at or os.time() }
  local text = "POST %s HTTP/1.0\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\n"
    .. "Content-Length: %d\r\n\r\n%s"
  connection:send(text:format(KILLS, player.token, key, #body, body))
  return connection
end

-- Returns the status and the body, or nothing if the connection ended without them.
local function receive(connection)
  local status, body = (connection:receive("*a") or ""):match("^%S+ (%d+).-\r\n\r\n(.+)")
  connection:close()
  return tonumber(status or ""), body and dkjson.decode(body)
end

local function register(server, count)
  local players = {}
  for i = 1, count do
    players[i] = server.register("P" .. i)
  end
  return players
end

on_each_store("a server whose store keeps a submit waiting", function(start, servers)
  local function while_held(action)
    local store = not servers.redis and assert(sqlite.open(servers.store()))
    assert(store and store.catalogue:begin() or shell.check("kill -STOP " .. servers.redis.pid))
    local has_run, problem = pcall(action)
    if store then
      store.catalogue:rollback()
      store:close()
    else
      shell.check("kill -CONT " .. servers.redis.pid)
    end
    assert(has_run, problem)
  end

  -- The list of boards needs no store, and its answer shows that the submit has been taken up.
  local function hand_in(server, player, key)
    local connection = send_submit(connect(server), player, key)
    server.ok("GET", "/v1/boards")
    return connection
  end

  it("answers those that came later, and shows the score only with its reply", function()
    local server = start()
    local ann, waiting = server.register("Ann"), nil
    while_held(function()
      waiting = hand_in(server, ann, "k")
      if not servers.redis then
        assert.equal("", (server.rows("kills")))
      end
      assert.is_nil(socket.select({ waiting }, nil, 0)[1])
    end)
    assert.equal(200, (receive(waiting)))
    assert.equal("1 Ann 1", (server.rows("kills")))
  end)

  it("does not count that wait against the client's time", function()
    local server = start "limits = { timeout = 1 }"
    local ann = server.register("Ann")
    while_held(function()
      assert.equal(503, (receive(hand_in(server, ann, "k"))))
    end)
  end)

  it("goes on when the client has left, or has lost its place", function()
    local server = start "limits = { connections = 3 }"
    local ann = server.register("Ann")
    while_held(function()
      hand_in(server, ann, "left"):close()
      local displaced, idle = hand_in(server, ann, "displaced"), {}
      for i = 1, 4 do
        idle[i] = connect(server)
      end
      assert.is_nil((receive(displaced)))
      idle[4]:close()
    end)
    servers.wait_for("both scores", function()
      return server.rows("kills") == "1 Ann 2"
    end)
    assert.equal(0, server.stop())
  end)

  it("replies to it, and logs it, before SIGTERM ends the process", function()
    local server = start()
    local ann, waiting = server.register("Ann"), nil
    while_held(function()
      waiting = hand_in(server, ann, "k")
      shell.check("kill -TERM " .. server.pid)
      servers.wait_for("the port to close", function()
        local probe = socket.connect("127.0.0.1", server.port)
        return not (probe and probe:close())
      end)
    end)
    assert.equal(200, (receive(waiting)))
    assert.equal(0, server.stop())
    assert.matches("POST " .. KILLS .. " 200\n", server.log())
  end)
end)

describe("a server on SQLite", function()
  local servers = require "spec.support.server"()

  -- SQLite counts transactions in bytes 9 to 12 of the log's index. Here the first is enough.
  local function commits()
    return files.read(servers.folder() .. "/hiscore.db-shm"):byte(9)
  end

  it("gives the submits that came together one commit", function()
    local server = servers.start {
      config = "return { boards = { kills = { every = { 'day', 'week' } } } }",
    }
    local players, connections = register(server, 12), {}
    server.submit(server.register("First"), "kills", { score = 1 })
    for i = 1, #players do
      connections[i] = connect(server)
    end
    server.rows("kills") -- by now it has accepted them all
    shell.check("kill -STOP " .. server.pid)
    local before = commits()
    for i, player in ipairs(players) do
      send_submit(connections[i], player, "k")
    end
    shell.check("kill -CONT " .. server.pid)
    for _, connection in ipairs(connections) do
      assert.equal("added", select(2, receive(connection)).outcome)
    end
    assert.near(1.5, (commits() - before) % 256, 0.5) -- Tidying may add one.
  end)
end)

on_each_store("two servers under load", function(start, servers)
  local function failing_flushes()
    local variables = "LD_PRELOAD=%s/faults.so FAULT_ALWAYS=fsync FAULT_WHILE=failing"
      .. ' ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0"'
    return "export " .. variables:format(shell.quote(launch.build))
  end

  local function fail_commits(is_failing)
    local marker = servers.folder() .. "/failing"
    if servers.redis then
      servers.redis.command("CONFIG", "SET", "min-replicas-to-write", is_failing and "1" or "0")
    elseif is_failing then
      files.write(marker, "")
    else
      os.remove(marker)
    end
  end

  it("count each score once and take back no row, though killed and failing to commit", function()
    local random = Random.new(tonumber(os.getenv("HISCORE_SEED") or "") or 22)
    local frail = start(NO_RATES, { before = failing_flushes() })
    local running, players, played_at = { frail, start(NO_RATES) }, register(frail, 10), os.time()
    local day = "period=" .. os.date("!%Y-%m-%d", played_at)
    local seen, acknowledged, shown = {}, {}, { [""] = {}, [day] = {} }

    local function totals(body)
      local by_player = {}
      for _, row in ipairs(body.rows or {}) do
        by_player[row.player] = row.values.score
      end
      return by_player
    end

    -- Each player sends their first score without a 200 to one server or both, among others' reads.
    local function play_round(mishap)
      local submits, reads = {}, {}
      fail_commits(mishap == "failure")
      for _, player in ipairs(players) do
        for _, server in ipairs(random:one_in(2) and running or { random:pick(running) }) do
          local key, query = (acknowledged[player.id] or 0) + 1, random:pick { "", day }
          submits[send_submit(connect(server), player, key, played_at)] = { player.id, key }
          reads[send_read(connect(server), query)] = query
        end
      end
      if mishap == "kill" then
        random:pick(running).restart() -- by SIGKILL
      end
      for connection, submit in pairs(submits) do
        local status, body = receive(connection)
        seen[status == 200 and body.outcome or status or "lost"] = true
        if status == 200 then
          acknowledged[submit[1]] = submit[2]
        end
      end
      for connection, query in pairs(reads) do
        for id, total in pairs(totals(select(2, receive(connection)) or {})) do
          shown[query][id] = math.max(shown[query][id] or 0, total)
        end
      end
      fail_commits(false)
    end

    -- A score without a reply may have counted, and before any retry it must not be gone again.
    local function check_totals(most_unanswered)
      for _, server in ipairs(running) do
        for query, highest in pairs(shown) do
          local stored = totals(select(2, server.rows("kills", query)))
          for _, player in ipairs(players) do
            local total, least = stored[player.id] or 0, acknowledged[player.id] or 0
            assert(total >= (highest[player.id] or 0), "a row was shown, and then undone")
            assert(total >= least, "a score was lost")
            assert(total <= least + most_unanswered, "a score counted twice")
            highest[player.id] = total
          end
        end
      end
    end

    play_round()
    for round = 1, 24 do
      play_round(({ "failure", "kill", "none" })[round % 3 + 1])
      check_totals(1)
    end
    play_round()
    check_totals(0)
    assert.same({ true, true, true }, { seen.updated, seen.duplicate, seen[503] })
  end)
end)

on_each_store("requests that come together", function(start, servers)
  it("register no more than max_players", function()
    local server, connections, created = start "limits = { max_players = 2 }", {}, 0
    for i = 1, 8 do
      connections[i] = connect(server)
    end
    for _, connection in ipairs(connections) do
      send_registration(connection)
    end
    for _, connection in ipairs(connections) do
      created = created + (receive(connection) == 201 and 1 or 0)
    end
    assert.equal(2, created)
  end)

  it("merge only one player with a code that works once", function()
    local server, devices, connections, admitted = start(), {}, {}, 0
    local options = { token = servers.ADMIN, body = { name = "Kit", outside_id = "steam:1" } }
    local code = select(2, server.request("POST", "/v1/players", options)).code
    for i = 1, 4 do
      devices[i], connections[i] = server.register("Other"), connect(server)
    end
    for i, connection in ipairs(connections) do
      local body = dkjson.encode { code = code, merge = devices[i].token }
      connection:send(
        ("POST /v1/tokens HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s"):format(#body, body)
      )
    end
    for i, connection in ipairs(connections) do
      connections[i] = receive(connection) == 201
      admitted = admitted + (connections[i] and 1 or 0)
    end
    for i, is_admitted in ipairs(connections) do
      local name = server.ok("GET", "/v1/players/me", devices[i].token).name
      assert.equal(is_admitted and "Kit" or "Other", name)
    end
    assert.equal(1, admitted)
  end)

  it("let check_score use a store of its own", function()
    local check = [[check_score = function(_, _, values)
      local locations = require "hiscore.private.locations"
      local store = locations.open(locations.locate(%q), "read")
      return assert(store:board("kills", { create = false })):count() == 0 and values.score == 1
    end]]
    local server = start(check:format(servers.store()))
    assert.equal(200, (receive(send_submit(connect(server), server.register("Ann"), "a"))))
    assert.equal(422, (receive(send_submit(connect(server), server.register("Bob"), "b"))))
  end)
end)
