-- examples/openresty on a real nginx in front of a real Redis, both our own and on loopback.
local files = require "spec.support.files"
local http = require "socket.http"
local json = require "dkjson"
local ltn12 = require "ltn12"
local redis = require "hiscore.redis"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"
local url = require "socket.url"

describe("the OpenResty example", function()
  local server, folder, port, pid

  -- Returns the status, the decoded body, the headers and the body's text.
  local function request(path, body)
    local chunks = {}
    local _, status, headers = assert(http.request {
      url = ("http://127.0.0.1:%d%s"):format(port, path),
      method = body and "POST" or "GET",
      headers = body and { ["content-length"] = #body },
      source = body and ltn12.source.string(body),
      sink = ltn12.sink.table(chunks),
    })
    local text = table.concat(chunks)
    assert.equal("application/json", headers["content-type"], text)
    return status, assert(json.decode(text), text), headers, text
  end

  local function submit(name, score)
    return request("/submit", json.encode { name = name, score = score })
  end

  local function rows(path)
    local status, reply, _, text = request(path)
    assert.equal(200, status, text)
    return reply.rows
  end

  -- Repeats `send`, which returns as `request` does, until each worker has answered it.
  local function on_both_workers(send, status, reply)
    local first
    for _ = 1, 200 do
      local got_status, got_reply, headers = send()
      assert.same({ status, reply }, { got_status, got_reply })
      first = first or headers["x-worker"]
      if headers["x-worker"] ~= first then
        return
      end
    end
    error("only one worker answered")
  end

  local function is_running()
    return files.exists(folder .. "/nginx.pid") -- written after it listens, and removed last
  end

  setup(function()
    shell.check("sh tools/nginx")
    shell.check("MAKEFLAGS= make --silent LUA=luajit BUILD=build/jit build/jit/hiscore.so")
  end)

  before_each(function()
    server, folder = redis_server.start(), files.scratch()
    port = redis_server.free_port()
    local command = "sh examples/openresty/serve %s %d %d >%s 2>&1 & echo $!"
    local log = shell.quote(folder .. "/log")
    pid = shell.check(command:format(shell.quote(folder), port, server.port, log))
    assert(pcall(redis_server.wait_for, "nginx", is_running), files.read(folder .. "/log"))
  end)

  after_each(function()
    if server then
      server.stop()
    end
    if pid then
      shell.capture("kill " .. pid) -- the master, which stops its workers
      redis_server.wait_for("nginx to stop", function()
        return not is_running()
      end)
      files.remove(folder)
    end
    server, pid = nil, nil
  end)

  it("keeps each player's best, and lists the top and a player's neighbours", function()
    assert.equal('{"rows":[]}\n', select(4, request("/top")))
    for index = 1, 12 do
      assert.same({ rank = 1, outcome = "added" }, (select(2, submit("p" .. index, index))))
    end
    assert.same({ rank = 8, outcome = "unchanged" }, (select(2, submit("p5", 1))))
    assert.same({ rank = 1, outcome = "updated" }, (select(2, submit("p1", 99999999999999))))
    assert.equal(10, #rows("/top"))
    assert.same({ { rank = 1, name = "p1", score = 99999999999999 } }, rows("/top?count=1"))
    assert.same({
      { rank = 8, name = "p6", score = 6 },
      { rank = 9, name = "p5", score = 5 },
      { rank = 10, name = "p4", score = 4 },
    }, rows("/around?name=p5&count=1"))
  end)

  it("shows one board on both workers, also after it was dropped", function()
    local store = assert(redis.connect { host = "127.0.0.1", port = server.port })
    for _, name in ipairs { "Ann", "Bob" } do
      assert.equal(200, (submit(name, 5)))
      on_both_workers(function()
        return request("/top")
      end, 200, { rows = { { rank = 1, name = name, score = 5 } } })
      assert.is_true(store:drop("arcade"))
    end
    store:close()
  end)

  it("keeps names as text", function()
    for _, name in ipairs { "123", "null", 'a "b" \\', "<b>x</b> &amp;", "Zoë 日本", "a+b=c%" } do
      assert.equal(200, (submit(name, 1)))
      local _, reply, _, text = request("/around?count=0&name=" .. url.escape(name))
      assert.equal(name, reply.rows[1].name)
      assert.is_nil(text:find("[<>&]"))
    end
  end)

  it("refuses a bad request with the reason, and stores nothing", function()
    for _, case in ipairs {
      { 400, "JSON object", "/submit", "" },
      { 400, "JSON object", "/submit", '{"name":' },
      { 400, "JSON object", "/submit", '{"name":"a","score":NaN}' },
      { 400, "name must be a string", "/submit", '{"name":123,"score":1}' },
      { 400, "empty", "/submit", '{"name":" ","score":1}' },
      { 400, "UTF-8", "/submit", '{"name":"\255","score":1}' },
      { 400, "control", "/submit", '{"name":"a\\nb","score":1}' },
      { 400, "255", "/submit", '{"name":"' .. ("x"):rep(256) .. '","score":1}' },
      { 400, "whole number", "/submit", '{"name":"a"}' },
      { 400, "whole number", "/submit", '{"name":"a","score":"1"}' },
      { 400, "whole number", "/submit", '{"name":"a","score":1.5}' },
      { 400, "whole number", "/submit", '{"name":"a","score":1e999}' },
      { 400, "score", "/submit", '{"name":"a","score":-1}' },
      { 400, "score", "/submit", '{"name":"a","score":1e14}' },
      { 400, "score", "/submit", '{"name":"a","score":1e300}' },
      { 413, "4 KiB", "/submit", (" "):rep(5000) },
      { 400, "count", "/top?count=101" },
      { 400, "count", "/top?count" },
      { 400, "count", "/around?name=a&count=-1" },
      { 400, "name", "/around" },
      { 400, "name", "/around?name=a&name=b" },
      { 404, "no such player", "/around?name=a" },
      { 404, "no such player", "/around?name=%FF" },
      { 404, "paths", "/" },
      { 405, "POST", "/submit" },
      { 405, "GET", "/top", "{}" },
    } do
      local status, reply, _, text = request(case[3], case[4])
      assert.equal(case[1], status, text)
      assert.matches(case[2], reply.error, 1, true)
      assert.is_nil(text:find("\255", 1, true))
    end
    assert.same({}, rows("/top"))
  end)

  it("reuses its connections to Redis", function()
    for index = 1, 30 do
      assert.equal(200, (submit("Ann", index)))
    end
    local stats = server.command("INFO", "stats")
    assert.is_true(tonumber(stats:match("total_connections_received:(%d+)")) < 10)
  end)

  it("says that a write is uncertain when its reply does not come", function()
    assert.equal(200, (submit("Ann", 1)))
    on_both_workers(function()
      return submit("Ann", 1)
    end, 200, { rank = 1, outcome = "unchanged" })
    shell.check("kill -STOP " .. server.pid)
    local status, reply = submit("Bob", 2)
    assert.same({ 503, "uncertain" }, { status, reply.code })
    shell.check("kill -CONT " .. server.pid)
    assert.equal(200, (submit("Bob", 2)))
    assert.equal(2, #rows("/top"))
  end)

  it("answers 503 while Redis is down, and knows that nothing was sent", function()
    assert.equal(200, (submit("Ann", 1)))
    on_both_workers(function()
      return submit("Ann", 1)
    end, 200, { rank = 1, outcome = "unchanged" })
    server.stop()
    local down = { error = "the leaderboard is unavailable", code = "unavailable" }
    for _, call in ipairs {
      { "/top" },
      { "/around?name=Ann" },
      { "/submit", '{"name":"Bob","score":2}' },
    } do
      on_both_workers(function()
        return request(call[1], call[2])
      end, 503, down)
    end
  end)
end)
