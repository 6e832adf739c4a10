-- What the server does with connections, whatever its store.
local shell = require "spec.support.shell"
local socket = require "socket"

local ARCADE = "/v1/boards/arcade/scores"

describe("a server", function()
  local servers = require "spec.support.server"()

  local function start(settings, arguments)
    return servers.start { config = "return { " .. settings .. " }", arguments = arguments }
  end

  local function connect(server, text)
    local connection = assert(socket.connect("127.0.0.1", server.port))
    connection:settimeout(10)
    assert(connection:send(text or ""))
    return connection
  end

  local function is_closed(connection, seconds)
    connection:settimeout(seconds)
    return select(2, connection:receive(1)) ~= "timeout"
  end

  local function from(address)
    return { headers = { ["x-forwarded-for"] = address } }
  end

  it("serves the board arcade from hiscore.db, on loopback, without a configuration", function()
    local server = servers.start()
    assert.matches("^http://127%.0%.0%.1:", server.url)
    server.submit(server.register("Ann"), "arcade", { score = 5 })
    server.rows("arcade")
    assert.equal(0, server.stop())
    assert.equal(
      "hiscore.db",
      shell.check("cd " .. shell.quote(servers.folder()) .. " && echo *.db*")
    )
    local stored = assert(require("hiscore.sqlite").open(servers.folder() .. "/hiscore.db"))
    assert.equal(5, stored:board("arcade"):at(1).score)
    stored:close()
  end)

  it("lets a browser's game call it, and answers HEAD", function()
    local server = servers.start()
    local status, _, headers = server.request("OPTIONS", ARCADE)
    assert.same({ 204, "*" }, { status, headers["access-control-allow-origin"] })
    assert.matches("POST", headers["access-control-allow-methods"])
    assert.matches("Authorization.*Idempotency%-Key", headers["access-control-allow-headers"])
    _, headers = server.refuses("401 unauthorized", "POST", ARCADE, nil, {})
    assert.equal("*", headers["access-control-allow-origin"])
    assert.equal(200, (server.request("HEAD", ARCADE)))
  end)

  it("logs a line for each request, and neither logs nor stores a token", function()
    local server = servers.start()
    local ann = server.register("Ann")
    server.request("GET", "/v1/players/" .. ann.token .. "?token=" .. ann.token)
    server.request("GET", "/a%0Ab%1b[2J", { token = servers.ADMIN })
    server.stop()
    local stamp = "%d+%-%d+%-%d+T[%d:]+Z 127%.0%.0%.1 "
    local lines = {
      "POST /v1/players 201",
      "GET /v1/players/%x+%. 400 bad_request",
      "GET /a%?b%?%[2J 404 not_found",
    }
    assert.matches("^" .. stamp .. table.concat(lines, "\n" .. stamp) .. "\n$", server.log())
    local search = "grep -rlF -e %s -e %s %s"
    local found = shell.capture(search:format(ann.token:sub(18), servers.ADMIN, servers.folder()))
    assert.equal("", found)
  end)

  it("refuses a large body, however it is sent, without waiting for a huge one", function()
    local server = servers.start()
    local function padded(size)
      return '{"name":"Ann"}' .. (" "):rep(size - 14)
    end
    assert.equal(201, (server.request("POST", "/v1/players", { body = padded(16384) })))
    server.refuses("413 too_large", "POST", "/v1/players", nil, padded(16385))
    local start_of = "POST /v1/players HTTP/1.1\r\nHost: x\r\n"
    local huge = connect(server, start_of .. "Content-Length: 99999999999\r\n\r\n")
    assert.matches(" 413 ", (huge:receive()))
    local chunks = ("2000\r\n" .. padded(0x2000) .. "\r\n"):rep(3) .. "0\r\n\r\n"
    local chunked = connect(server, start_of .. "Transfer-Encoding: chunked\r\n\r\n" .. chunks)
    assert.matches(" 413 ", (chunked:receive()))
  end)

  it("cuts off a client that drips its request, and serves others meanwhile", function()
    local server = start "limits = { timeout = 1 }"
    local slow, began = connect(server, "GET /healthz HTTP/1.1\r\nX: "), socket.gettime()
    repeat
      server.ok("GET", "/healthz")
      slow:send("x")
    until is_closed(slow, 0.2) or socket.gettime() - began > 20
    assert.near(5.5, socket.gettime() - began, 4.6)
  end)

  it("makes room for a newcomer when idle connections have taken every place", function()
    local server, idle = start "limits = { connections = 5, timeout = 60 }", {}
    for i = 1, 40 do
      idle[i] = connect(server)
    end
    server.ok("GET", "/healthz")
    assert.is_true(is_closed(idle[1], 5))
    assert.is_false(is_closed(idle[40], 0.1))
  end)

  for title, proxies in pairs { ["its own"] = "", ["the oldest, if a proxy"] = '"127.0.0.0/31"' } do
    it("makes room for an address with many connections by closing " .. title, function()
      local server =
        start("limits = { connections = 8, timeout = 60 }, proxies = { " .. proxies .. " }")
      local other, idle = assert(socket.connect("127.0.0.1", server.port, "127.0.0.2", 0)), {}
      for i = 1, 40 do
        idle[i] = connect(server)
      end
      server.ok("GET", "/healthz")
      assert.is_true(is_closed(idle[1], 5))
      assert.equal(proxies ~= "", is_closed(other, 0.1))
    end)
  end

  it("finishes the request in hand on SIGTERM", function()
    local server = servers.start()
    local head = "POST /v1/players HTTP/1.1\r\nHost: x\r\nContent-Length: 14\r\n\r\n"
    local connection = connect(server, head .. '{"name"')
    server.ok("GET", "/healthz")
    shell.check("kill -TERM " .. server.pid)
    servers.wait_for("the port to close", function()
      local probe = socket.connect("127.0.0.1", server.port)
      return not (probe and probe:close())
    end)
    connection:send(':"Ann"}')
    assert.matches(" 201 ", (connection:receive()))
    assert.equal(0, server.stop())
  end)

  it("limits requests, writes and new players, but not the admin's", function()
    local server = start "limits = { requests = 9, writes = 2, players = 2 }"
    local ann, bob = server.register("Ann"), server.register("Bob")
    local _, headers =
      server.refuses("429 rate_limited", "POST", "/v1/players", nil, { name = "Cy" })
    assert.near(3600, tonumber(headers["retry-after"]), 30)
    server.submit(ann, "arcade", { score = 1 })
    server.ok("PATCH", "/v1/players/me", ann.token, { name = "Anne" })
    server.refuses("429 rate_limited", "POST", ARCADE, ann.token, { values = { score = 3 } })
    server.submit(bob, "arcade", { score = 2 })
    server.ok("GET", ARCADE)
    assert.equal("1 Bob 2, 2 Anne 1", (server.rows("arcade")))
    _, headers = server.refuses("429 rate_limited", "GET", ARCADE)
    assert.near(45, tonumber(headers["retry-after"]), 15)
    assert.equal(429, (server.request("GET", ARCADE, from "192.0.2.1")))
    server.ok("GET", ARCADE, servers.ADMIN)
  end)

  it(
    "believes X-Forwarded-For only as far as its proxies wrote it, and groups IPv6 by /64",
    function()
      local server = start [[limits = { requests = 1 },
        proxies = { "127.0.0.1", "192.0.2.9", "172.16.0.0/12", "fd00::/8" }]]
      for _, case in ipairs {
        { 200, "192.0.2.1" },
        { 429, "192.0.2.2, 192.0.2.1" },
        { 429, "::ffff:192.0.2.1, 192.0.2.9" },
        { 200, "2001:db8:0:1::1" },
        { 429, "2001:DB8:0:1:ffff::2" },
        { 200, "2001:db8:0:2::1" },
        { 200, "192.0.2.4:50001" },
        { 429, "192.0.2.4:50002, 172.31.255.1:80, [fd12::1]:443" },
        { 200, "192.0.2.4, 172.32.0.1" },
        { 429, "[2001:db8:0:2::7]:50001" },
        { 429, "[2001:db8:0:2::7]" },
        { 200, "nonsense" },
        { 429, "192.0.2.3, more nonsense" },
      } do
        assert.equal(case[1], server.request("GET", "/healthz", from(case[2])), case[2])
      end
    end
  )

  it("stops taking players at max_players, and lets math.huge lift a limit", function()
    local server = start [[
      boards = { cars = { columns = { "score", { "car", type = "string" } } } },
      limits = { max_players = 1, name = math.huge, rows = math.huge, string = math.huge,
                 body = math.huge, connections = math.huge, timeout = math.huge },
    ]]
    local long = server.register(("n"):rep(200))
    server.refuses("503 full", "POST", "/v1/players", nil, { name = "Bob" })
    server.submit(long, "cars", { score = 1, car = ("\\"):rep(16000) })
    assert.equal("1 " .. long.name .. " 1", (server.rows("cars", "count=100000000")))
  end)

  it("speaks TLS, from version 1.2", function()
    local folder = shell.quote(servers.folder())
    shell.check(
      ("cd %s && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"):format(
        folder
      )
        .. " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>&1"
    )
    local server = start 'tls = { certificate = "cert.pem", key = "key.pem" }'
    assert.matches("^https://", server.url)
    local fetch = "curl -sS --noproxy '*' --cacert %s/cert.pem %s/healthz"
    assert.matches('"status":"ok"}', shell.check(fetch:format(folder, server.url)))
    local greet =
      "openssl s_client -connect 127.0.0.1:%d -%s -cipher DEFAULT@SECLEVEL=0 2>&1 </dev/null"
    for version, is_spoken in pairs { tls1 = false, tls1_1 = false, tls1_2 = true } do
      local transcript = shell.capture(greet:format(server.port, version))
      assert.equal(is_spoken, transcript:find("BEGIN CERTIFICATE") ~= nil, transcript)
    end
  end)
end)

describe("a rate", function()
  local new_rate = require "hiscore.server.rates"

  it("starts anew after its window", function()
    local count = new_rate("calls", 1, 60)
    count("a", 1000)
    assert.same({ ["Retry-After"] = "1" }, select(2, pcall(count, "a", 1059)).headers)
    count("a", 1060)
    assert.is_false((pcall(count, "a", 1061)))
  end)

  it("keeps no more for 400,000 addresses than for 200,000, and still limits a busy one", function()
    local count, sizes = new_rate("calls", 1, 60), {}
    count("busy", 0)
    for address = 1, 400000 do
      count(address, 0)
      if address % 20000 == 0 then
        assert.is_false((pcall(count, "busy", 0)))
      end
      if address % 200000 == 0 then
        collectgarbage()
        sizes[#sizes + 1] = collectgarbage("count")
      end
    end
    assert.is_true(sizes[2] < sizes[1] * 1.2)
  end)
end)
