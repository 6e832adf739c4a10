-- What the client of 0.2.0, which is in games that have shipped, sends and looks for.
local process = require "spec.support.process"

describe("a server, to a client of 0.2.0", function()
  local servers = require "spec.support.server"()
  local server, token, id

  local CONFIG = [[return {
    store = "game.db",
    boards = { kills = { keep = "sum", writers = "players" }, prizes = { keep = "sum" } },
    check_score = function(_, _, values) return values.score ~= 666 end,
  }]]

  local function send(method, path, body, key)
    local headers = { ["content-type"] = body and "application/json", ["idempotency-key"] = key }
    return server.request(method, "/v1/" .. path, { token = token, body = body, headers = headers })
  end

  local function submit(board, values, key, age)
    local body = ('{"values":%s,"played_at":%d}'):format(values, os.time() - (age or 0))
    return send("POST", "boards/" .. board .. "/scores", body, key)
  end

  local function refusal(status, reply)
    assert.is_string(reply.error)
    return status .. " " .. reply.code, reply
  end

  before_each(function()
    server, token = servers.start { config = CONFIG }, nil
    local status, reply = send("POST", "players", '{"name":"Ann"}')
    token, id = reply.token, reply.token:match("^(%x+)%.[!-~]+$")
    assert.same({ 201, "Ann", reply.id }, { status, reply.name, id })
  end)

  it("takes its scores, reads, names and erasures", function()
    local body = ('{"values":{"score":5},"played_at":%d}'):format(os.time())
    for _, outcome in ipairs { "added", "duplicate" } do
      local status, reply = send("POST", "boards/kills/scores", body, "1-a")
      assert.same({ 200, outcome, 1 }, { status, reply.outcome, reply.rank })
    end
    local status, reply = send("PATCH", "players/me", '{"name":"Bo"}')
    assert.same({ 200, id, "Bo" }, { status, reply.id, reply.name })
    for _, query in ipairs { "", "around=me&count=3", "among=" .. id .. "&first=1" } do
      status, reply = send("GET", "boards/kills/scores?" .. query)
      assert.same({ 200, 1, id }, { status, reply.total, reply.me.player })
      local row = reply.rows[1]
      assert.same({ 1, 1, "Bo", 5 }, { row.rank, row.position, row.name, row.values.score })
    end
    status, reply = send("DELETE", "players/me")
    assert.same({ 200, id }, { status, reply.id })
    assert.equal("401 unauthorized", (refusal(submit("kills", '{"score":1}', "2-a"))))
  end)

  -- It sends a score again for ever on any other status and code.
  it("refuses with the pairs that it knows", function()
    local ONE, DAY = '{"score":1}', 86400
    assert.equal("400 bad_request", (refusal(submit("kills", '{"points":1}', "1-a"))))
    assert.equal("403 forbidden", (refusal(submit("prizes", ONE, "2-a"))))
    assert.equal("404 not_found", (refusal(submit("nowhere", ONE, "3-a"))))
    assert.equal("422 refused", (refusal(submit("kills", '{"score":666}', "4-a"))))
    assert.equal("422 expired", (refusal(submit("kills", ONE, "5-a", 8 * DAY))))
    assert.equal("422 invalid", (refusal(send("PATCH", "players/me", '{"name":""}'))))
    assert.equal("413 too_large", (refusal(submit("kills", ONE .. (" "):rep(17000), "6-a"))))
    local pair, reply = refusal(submit("kills", ONE, "7-a", -DAY))
    assert.equal("422 clock", pair)
    assert.near(os.time(), reply.now, 60)
    local store = servers.folder() .. "/game.db"
    process.run { process.lua, "tools/hiscore", "seal", store, "--board", "kills" }
    assert.equal("422 sealed", (refusal(submit("kills", ONE, "8-a"))))
    server.ok("PATCH", "/v1/players/" .. id, servers.ADMIN, { banned = true })
    assert.equal("403 banned", (refusal(submit("kills", ONE, "9-a"))))
  end)
end)
