local mime = require "mime"
local process = require "spec.support.process"
local shell = require "spec.support.shell"

local SETTINGS = [[boards = {
  ghost = { every = { "day" }, replays = "public" }, secret = { replays = "private" }, plain = {},
}, limits = { writes = math.huge }]]
local MOST = 256 * 1024

local function some_bytes(length)
  local bytes = {}
  for byte = 0, 255 do
    bytes[#bytes + 1] = string.char(byte)
  end
  return table.concat(bytes):rep(math.ceil(length / 256)):sub(1, length)
end

require "spec.support.server_stores"("replays over HTTP", function(start, servers)
  local server, ann, bob

  before_each(function()
    server = start(SETTINGS)
    ann, bob = server.register "Ann", server.register "Bob"
  end)

  local function path(board)
    return "/v1/boards/" .. board .. "/scores"
  end

  local function send(board, score, bytes)
    server.ok(
      "POST",
      path(board),
      ann.token,
      { values = { score = score }, replay = mime.b64(bytes) }
    )
    return server.ok("GET", path(board)).rows[1].replay
  end

  local function command(line)
    local words = ("cd %s && %s %s/tools/hiscore "):format(
      servers.folder(),
      process.lua,
      process.root
    )
    return (
      shell.capture(words .. line:gsub("STORE", servers.store()) .. ' 2>&1; echo "status $?"')
    )
  end

  it("gives a row's replay as a download, and never in a listing or on a page", function()
    local bytes = "<script>alert(1)</script>" .. some_bytes(MOST - 25)
    local id = send("ghost", 5, bytes)
    local status, body, headers = server.request("GET", "/v1/replays/" .. id)
    assert.equal(200, status)
    assert.is_true(body == bytes)
    assert.equal("application/octet-stream", headers["content-type"])
    assert.equal("attachment", headers["content-disposition"])
    assert.equal("nosniff", headers["x-content-type-options"])
    local row =
      { rank = 1, position = 1, player = ann.id, name = "Ann", replay = id, values = { score = 5 } }
    assert.same(row, server.ok("GET", path "ghost" .. "?period=day", ann.token).me)
    assert.same({ row }, server.ok("GET", path "ghost" .. "?among=" .. ann.id).rows)
    local standing = { board = "ghost", rank = 1, total = 1, replay = id, values = { score = 5 } }
    assert.same({ standing }, server.ok("GET", "/v1/players/me/scores", ann.token).scores)
    local page = select(2, server.request("GET", "/boards/ghost"))
    assert.truthy(page:find("Ann") and not page:find(id) and not page:lower():find("replay"))
    local listed = server.ok("GET", "/v1/boards").boards[1]
    assert.same({ "public", 1 }, { listed.replays, #listed.columns })
  end)

  it("takes a replay whose slashes are escaped, or that is empty", function()
    for score, case in ipairs { { "\\/\\/8=", "\255\255" }, { "", "" } } do
      server.ok(
        "POST",
        path "ghost",
        ann.token,
        ('{"replay" : "%s", "values": {"score": %d}}'):format(case[1], score)
      )
      local id = server.ok("GET", path "ghost").rows[1].replay
      assert.equal(case[2], (select(2, server.request("GET", "/v1/replays/" .. id))))
    end
  end)

  it("has no replay for a row that came without one, nor for one that was outdone", function()
    local id = send("ghost", 5, "five")
    server.submit(ann, "ghost", { score = 6 })
    assert.is_nil(server.ok("GET", path "ghost").rows[1].replay)
    for _, wrong in ipairs { id, "x", id .. "0", ("0"):rep(32), "%00" } do
      server.refuses("404 not_found", "GET", "/v1/replays/" .. wrong)
    end
  end)

  it("keeps a private replay, or a banned player's, for that player and the admin", function()
    local ids = { send("secret", 5, "five"), send("ghost", 5, "five") }
    server.ok("PATCH", "/v1/players/" .. ann.id, servers.ADMIN, { banned = true })
    for _, id in ipairs(ids) do
      server.refuses("401 unauthorized", "GET", "/v1/replays/" .. id)
      server.refuses("403 forbidden", "GET", "/v1/replays/" .. id, bob.token)
      for _, token in ipairs { ann.token, servers.ADMIN } do
        assert.equal("five", server.ok("GET", "/v1/replays/" .. id, token))
      end
    end
    server.ok("PATCH", "/v1/players/" .. ann.id, servers.ADMIN, { banned = false })
    server.refuses("403 forbidden", "GET", "/v1/replays/" .. ids[1], bob.token)
    assert.equal("five", server.ok("GET", "/v1/replays/" .. ids[2]))
    server.ok("POST", "/v1/players/" .. ann.id .. "/merge", servers.ADMIN, { into = bob.id })
    assert.equal("five", server.ok("GET", "/v1/replays/" .. ids[1], bob.token))
  end)

  it("refuses a bad replay, and counts nothing", function()
    local function refuses(expected, board, replay, more)
      local body = { values = { score = 1 }, replay = replay, period = more }
      return server.refuses(expected, "POST", path(board), ann.token, body).cause
    end
    assert.equal("replay", refuses("413 too_large", "ghost", (mime.b64(some_bytes(MOST + 1)))))
    assert.equal("replay", refuses("413 too_large", "ghost", (mime.b64(some_bytes(2 * MOST)))))
    for _, wrong in ipairs { "a", "ab!d", "YQ", "YQ==YQ==", "YW\nJj", "-_-_", 'a"b', 5, {} } do
      refuses("400 bad_request", "ghost", wrong)
    end
    assert.equal("no_replays", refuses("400 bad_request", "plain", "YQ=="))
    refuses("413 too_large", "plain", (mime.b64(some_bytes(20000))))
    refuses("413 too_large", "ghost", "YQ==", ("x"):rep(17000))
    refuses("413 too_large", "ghost", nil, ("x"):rep(17000))
    server.refuses(
      "413 too_large",
      "POST",
      "/v1/players",
      nil,
      { name = "Cy", replay = ("Y"):rep(20000) }
    )
    server.refuses(
      "400 bad_request",
      "POST",
      path "ghost",
      ann.token,
      { values = { score = 1, _replay = "a" } }
    )
    assert.equal("", (server.rows "ghost"))
  end)

  it("goes through the command's copy, restore, export, import and check", function()
    local id = send("ghost", 5, some_bytes(MOST))
    assert.matches("1 replay, no damage\nstatus 0", command "check STORE")
    assert.matches(id, command "show STORE --board ghost")
    assert.matches("status 0", command "export STORE --board ghost ghost.csv")
    assert.matches("status 0", command "import ghost.csv STORE --board secret")
    assert.is_nil(server.ok("GET", path "secret").rows[1].replay)
    assert.matches(
      "status 1",
      command("submit STORE --board ghost " .. ann.id .. " 7 replay=" .. id)
    )
    assert.matches("status 0", command "copy STORE backup.db")
    assert.matches("status 0", command("erase STORE " .. ann.id))
    server.refuses("404 not_found", "GET", "/v1/replays/" .. id)
    assert.matches("1 replay, no damage\nstatus 0", command "check backup.db")
    assert.matches("status 0", command "restore backup.db STORE")
    assert.is_true(some_bytes(MOST) == server.ok("GET", "/v1/replays/" .. id))
    local store = require("hiscore.sqlite").open(servers.folder() .. "/backup.db")
    assert(store.catalogue:write { ["v/" .. id] = false })
    store:close()
    assert.matches(
      id .. " of the player " .. ann.id .. " is missing.*status 1",
      command "check backup.db"
    )
  end)
end)
