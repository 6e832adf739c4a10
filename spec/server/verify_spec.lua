local dkjson = require "dkjson"
local files = require "spec.support.files"
local mime = require "mime"
local process = require "spec.support.process"
local shell = require "spec.support.shell"
local socket = require "socket"

-- A replay is the shell code that the verifier runs, with its line of JSON in $run.
local SHELL = 'read -r run; echo $$ >>pids; eval "$(cat)"'
local GOOD = [[echo '{"values": {"score": 5}}']]
local HELD = "until [ -e go ]; do sleep 0.02; done; " .. GOOD
-- A child, one in a session of its own, and a child of that.
local FORKS = "sleep 60 & echo $! >>pids; mkfifo ready$$; "
  .. "setsid sh -c 'sleep 60 & echo $! >>pids; echo >$0; wait' ready$$ & "
  .. "echo $! >>pids; read _ <ready$$; "
local LUA = [[require "hiscore.verify"(function(run)
  print("a game's own noise")
  if run.replay:find("%D") then return nil, "those are no moves" end
  return { time = #run.replay / 64 + (io.open("new-rules") and 1 or 0) }
end)]]
local SETTINGS = [[boards = {
  run = { every = { "day" }, columns = { "score", { "car", type = "string" } },
          verify = { "sh", "-c", %q } },
  ["lap-*"] = { order = { "time" }, every = { "day" }, columns = { { "time", type = "duration" } },
                verify = { %q, "verify.lua" } },
  lost = { verify = { "no-such-program" } },
  plain = {},
}, limits = { writes = math.huge, verify_memory = 64 * 2 ^ 20, %s }]]

require "spec.support.server_stores"("a verified board", function(start, servers)
  local server, ann, now

  local function serve(limits)
    files.write(servers.folder() .. "/verify.lua", LUA)
    local before = "export GAME_SECRET=hush"
    server = start(
      SETTINGS:format(SHELL, process.lua, limits or "verify_seconds = 60"),
      { before = before }
    )
    ann, now = server.register "Ann", os.time()
  end

  local function read(name)
    return (shell.capture(("cat %s/%s 2>/dev/null"):format(servers.folder(), name)))
  end

  local function runs()
    return select(2, read("pids"):gsub("\n", ""))
  end

  local function is_alive(pid)
    return shell.capture("cat /proc/" .. pid .. "/stat 2>/dev/null"):find("%) [^Z]") ~= nil
  end

  local function body_of(replay, values)
    return {
      values = values or { score = 5 },
      replay = replay and mime.b64(replay),
      played_at = now,
    }
  end

  -- Such as "422 unverified".
  local function send(replay, values, board, key)
    local options =
      { token = ann.token, body = body_of(replay, values), headers = { ["idempotency-key"] = key } }
    local status, reply =
      server.request("POST", "/v1/boards/" .. (board or "run") .. "/scores", options)
    return status .. " " .. (reply.outcome or reply.cause or reply.code), reply
  end

  -- Returns a function that waits for the status.
  local function begin_to_send(player, replay)
    local connection, body =
      assert(socket.connect("127.0.0.1", server.port)), dkjson.encode(body_of(replay))
    local request = "POST /v1/boards/run/scores HTTP/1.0\r\n"
      .. "Authorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
    assert(connection:send(request:format(player.token, #body, body)))
    return function()
      local line = connection:receive()
      connection:close()
      return line and tonumber(line:match(" (%d+)"))
    end,
      connection
  end

  local function wait_for_runs(count)
    servers.wait_for("the verifiers to start", function()
      return runs() == count
    end)
  end

  it("gives the verifier the run, and none of the server's secrets", function()
    serve()
    local outcome, reply =
      send('echo "$run" >run; env >env; ls /proc/$$/fd >fds; ' .. GOOD, { score = 5, car = 'a"b' })
    assert.equal("200 added", outcome)
    local day = { key = reply.periods.day.key, seed = reply.periods.day.seed }
    local values = { score = 5, car = 'a"b' }
    assert.same(
      { board = "run", player = ann.id, values = values, played_at = now, periods = { day = day } },
      dkjson.decode(read "run")
    )
    assert.matches("PATH=", read "env")
    assert.is_nil(read("env"):find("hush") or read("env"):find(servers.ADMIN, 1, true))
    assert.matches("^0\n1\n1?0?\n?2\n$", read "fds") -- The shell keeps its own output in 10.
    local id = server.ok("GET", "/v1/boards/run/scores").rows[1].replay
    server.refuses("401 unauthorized", "GET", "/v1/replays/" .. id)
  end)

  it("counts a score only if the verifier gives every key, and all that it gives agrees", function()
    serve()
    for _, values in ipairs {
      '{"score": 6}',
      "{}",
      '{"car": "a"}',
      '{"score": 5, "car": "b"}',
      '{"score": "5"}',
      '{"score": null}',
      '{"score": 5, "wings": 1}',
      '{"score": 5, "player": "x"}',
      "[5]",
    } do
      assert.equal(
        "422 unverified",
        (send(("echo '{\"values\": %s}'"):format(values), { score = 5, car = "a" })),
        values
      )
    end
    assert.matches(
      ann.id .. ' claimed {"score":5,"car":"a"}, but the verifier gave {"values": {"score": 6}}',
      server.log(),
      1,
      true
    )
    local outcome, reply = send [[echo '{"refused": "too fast"}']]
    assert.same({ "422 unverified", "too fast" }, { outcome, reply.error })
    assert.equal("400 needs_replay", (send(nil)))
    assert.equal("", (server.rows "run"))
    assert.equal(
      "200 added",
      (send([[echo '{"values": {"score": 5.0, "car": "a"}}']], { score = 5, car = "a" }))
    )
  end)

  it("runs none for a repeat, for the admin, or for a score that is refused anyway", function()
    serve()
    assert.equal("200 added", (send(GOOD, nil, nil, "key")))
    assert.equal("200 duplicate", (send(GOOD, nil, nil, "key")))
    assert.equal("422 conflict", (send(GOOD .. " ", nil, nil, "key")))
    assert.equal("400 bad_request", (send(GOOD, { wings = 1 })))
    server.ok(
      "POST",
      "/v1/boards/run/scores",
      servers.ADMIN,
      { player = ann.id, values = { score = 9 } }
    )
    assert.equal(1, runs())
    assert.equal("1 Ann 9", (server.rows "run"))
  end)

  it("ends a verifier that goes wrong with all its children, and counts nothing", function()
    serve "verify_seconds = 2"
    assert.equal("503 verifier", (send(FORKS .. "trap '' TERM; sleep 60")))
    assert.matches("ran out of time", server.log())
    server.stop()
    serve()
    local runs_before = runs()
    for _, case in ipairs {
      { "exited with status 3: oops", GOOD .. "; echo oops >&2; exit 3" },
      { "was ended by signal 11", FORKS .. "kill -SEGV $$" },
      { "printed 64 KiB or more", "yes" },
      { "printed 64 KiB or more", "yes >&2" },
      { "printed no answer: nonsense", "echo nonsense" },
      { "printed no answer", ":" },
      {
        "not enough memory",
        ("exec %s -e 't = {} while true do t[#t + 1] = (\"x\"):rep(2 ^ 20) .. #t end'"):format(
          process.lua
        ),
      },
      { "could not be run", "kill -KILL $PPID; exec sleep 60" },
    } do
      local before = #server.log()
      assert.equal("503 verifier", (send(case[2])), case[2])
      assert.matches(case[1], server.log():sub(before), 1, true)
    end
    assert.equal("503 verifier", (send("x", nil, "lost")))
    assert.matches("no-such-program: No such file", server.log(), 1, true)
    assert.equal("", (server.rows "run"))
    assert.equal("200 added", (send(FORKS .. GOOD)))
    assert.equal(runs_before + 9 + 2 * 3, runs())
    for pid in read("pids"):gmatch("%d+") do
      assert.is_false(is_alive(pid), pid)
    end
    server.ok("GET", "/healthz")
  end)

  it("leaves no verifier behind when the server is killed", function()
    serve()
    local status =
      begin_to_send(ann, "echo $PPID >>pids; setsid sleep 60 & echo $! >>pids; sleep 60")
    wait_for_runs(3)
    server.kill()
    assert.is_nil(status())
    for pid in read("pids"):gmatch("%d+") do
      servers.wait_for("the verifier to end", function()
        return not is_alive(pid)
      end)
    end
  end)

  it("runs two at once, lets each player have one waiting, and holds up nobody else", function()
    serve()
    local bob = server.register "Bob"
    local statuses = { (begin_to_send(ann, HELD)), (begin_to_send(ann, HELD)) }
    wait_for_runs(2)
    local first, one = begin_to_send(ann, HELD)
    local second, other = begin_to_send(ann, HELD)
    local is_first_refused = socket.select({ one, other }, nil, 30)[1] == one
    assert.equal(429, (is_first_refused and first or second)())
    statuses[3], statuses[4] = is_first_refused and second or first, (begin_to_send(bob, HELD))
    assert.equal("added", server.submit(bob, "plain", { score = 1 }).outcome)
    assert.same({ "", 2 }, { server.rows "run", runs() })
    files.write(servers.folder() .. "/go", "")
    for _, status in ipairs(statuses) do
      assert.equal(200, status())
    end
    assert.equal(4, runs())
  end)

  it("takes a verifier made with hiscore.verify, which the command runs again", function()
    serve()
    assert.equal("200 added", (send(("1"):rep(200000), { time = 200000 / 64 }, "lap-1")))
    assert.equal("200 added", (send("1234567", { time = 7 / 64 }, "lap-2")))
    assert.equal("422 unverified", (send("1234567", { time = 0.1 }, "lap-3")))
    assert.equal("those are no moves", select(2, send("\0x", { time = 1 }, "lap-3")).error)
    assert.equal(2, server.ok("GET", "/v1/boards?family=lap-*").total)
    local function verify(board)
      local line =
        "cd %s && %s %s/tools/hiscore verify server*.lua --board '%s' 2>&1; echo \"status $?\""
      return (shell.capture(line:format(servers.folder(), process.lua, process.root, board)))
    end
    assert.equal("Played 2 replays; none differs.\nstatus 0\n", verify "lap-*")
    server.ok(
      "PATCH",
      "/v1/boards/lap-2/scores/" .. ann.id .. "?period=day",
      servers.ADMIN,
      { values = { time = 9 } }
    )
    assert.matches(
      "^lap%-2@day@.*" .. ann.id .. '.*claimed {"time":9}.*1 of 2 replays.*status 1',
      verify "lap-2"
    )
    files.write(servers.folder() .. "/new-rules", "")
    assert.matches("3 of 3 replays.*status 1", verify "lap-*")
    server.ok(
      "POST",
      "/v1/boards/run/scores",
      servers.ADMIN,
      { player = ann.id, values = { score = 9 } }
    )
    assert.matches(
      '^run: "Ann", ' .. ann.id .. ": no replay\n.*2 rows without a replay",
      verify "run"
    )
    assert.matches('no board "plain" with the setting verify.*status 1', verify "plain")
    assert.matches("^1 Ann 3125", (server.rows "lap-1"))
  end)
end)
