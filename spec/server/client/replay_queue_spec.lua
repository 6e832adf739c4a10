local dkjson = require "dkjson"
local mime = require "mime"

describe("the replays of hiscore.online, with a stand-in for the server", function()
  local scene = require "spec.support.online_scene"()
  local game, wait, ask = scene.game, scene.wait, scene.ask
  local MIB, ID = 1024 * 1024, "0123456789abcdef"
  local RAW = { ["content-type"] = "application/octet-stream" }
  local taken, downloads, store, intercept

  local function request(asked, done)
    local function reply(status, body)
      body.store, body.now = store, scene.now
      done(status, dkjson.encode(body), {})
    end
    if intercept and intercept(asked, done) then
      return
    elseif asked.url:find("/players$") then
      reply(201, { token = ID .. "." .. store, name = "Ann" })
    elseif asked.url:find("/me$") then
      reply(200, { id = ID, name = "Ann" })
    elseif asked.url:find("/replays/") then
      downloads = downloads + 1
      done(200, asked.url:sub(-1):rep(MIB), RAW)
    else
      local body = dkjson.decode(asked.body)
      taken[#taken + 1] = body.values.score .. " " .. (body.replay or "bare")
      reply(200, { outcome = "added", rank = 1 })
    end
  end

  local function play(seconds)
    for _ = 1, 5 do
      wait(seconds or 0)
      seconds = 0
    end
  end

  local function submit(score, replay, client)
    return (client or game.client):submit("ghosts", { score = score }, nil, { replay = replay })
  end

  local function count_stored()
    return #game.disk.replays.list()
  end

  -- Answers the requests that have `part` in their body or URL.
  local function answer_those(part, status, body, headers)
    function intercept(asked, done)
      if (asked.url .. (asked.body or "")):find(part, 1, true) then
        done(status, body, headers)
        return true
      end
    end
  end

  before_each(function()
    taken, downloads, store, intercept = {}, 0, "aa", nil
    local started = scene.games.start("http://127.0.0.1:1", { request = request })
    setmetatable(game, { __index = started, __newindex = started })
  end)

  it("are stored once, outside the save, and go with their own scores after a restart", function()
    local save, writes = game.disk.replays.save, 0
    function game.disk.replays.save(name, bytes)
      writes = writes + (bytes and 1 or 0)
      return save(name, bytes)
    end
    for score, replay in ipairs { "\0\255", false, ("x"):rep(9000), "" } do
      assert(submit(score, replay or nil))
    end
    assert.is_true(#game.save < 1000)
    game.restart()
    play()
    assert.same({ "1 AP8=", "2 bare", "3 " .. ("eHh4"):rep(3000), "4 " }, taken)
    assert.same({ 3, 0 }, { writes, count_stored() })
  end)

  it("are padded for a host whose base64 is not", function()
    function game.disk.replays.base64(bytes)
      return (mime.b64(bytes):gsub("=", ""))
    end
    assert(submit(1, "a"))
    play()
    assert.same({ "1 YQ==" }, taken)
  end)

  it("take 4 MiB among all profiles, past which nothing is queued or lost", function()
    assert.equal("invalid", select(3, submit(0, ("x"):rep(4 * MIB + 1))))
    assert(submit(1, ("x"):rep(4 * MIB - 1), game.client:profile("Bo")))
    assert(submit(2, "x"))
    local saved = game.save
    assert.same(
      { nil, "the replays that wait for the server may take 4 MiB in all", "full" },
      { submit(3, "x") }
    )
    assert.same({ saved, 2 }, { game.save, count_stored() })
    assert(submit(4))
  end)

  it("that are kept for another store reach it, but give way to new ones", function()
    local function move_to(id)
      store, taken = id, {}
      game.restart()
      play(60)
    end
    assert(submit(1))
    play()
    move_to("bb")
    assert(submit(2, "two"))
    play()
    move_to("aa")
    assert.same({ "2 dHdv" }, taken)
    move_to("bb")
    assert(submit(3, "three"))
    play()
    assert(submit(4, ("x"):rep(4 * MIB)))
    assert.equal(1, count_stored())
  end)

  it("go with an erasure, after a crash, and when the save fails", function()
    assert(submit(1, "one"))
    ask("erase")
    assert.equal(0, count_stored())
    game.replays["1-of-a-run-that-crashed"] = "x"
    game.restart()
    play()
    assert.equal(0, count_stored())
    assert(submit(2, "two"))
    game.save_problem = "disk full"
    assert.equal("io", select(3, submit(3, "three")))
    assert.equal(1, count_stored())
  end)

  it("refuse a score that they cannot be stored with", function()
    function game.disk.replays.save()
      return nil, "disk full"
    end
    assert.matches("disk full", select(2, submit(1, "one")))
    assert.equal(0, (game.client:pending()))
  end)

  it("park their score while unreadable, and let it go alone if cut short", function()
    local load = game.disk.replays.load
    function game.disk.replays.load()
      return nil, "no disk"
    end
    local told = scene.answer_with({ replay = "one" }, "submit", "ghosts", { score = 1 })
    play()
    assert.same({ "io", {} }, { told.code, taken })
    game.disk.replays.load, game.replays[next(game.replays)] = load, "o"
    play(3600)
    assert.same({ "1 bare" }, taken)
    assert.same({ 0, "the stored replay is lost", 0 }, { game.client:pending() })
  end)

  for cause, case in pairs {
    verifier = { 503, '{"error":"broken","code":"unavailable","cause":"verifier"}', 3600 },
    verifying = { 429, '{"error":"wait","code":"rate_limited","cause":"verifying"}', 1, "1" },
    ["a proxy's 413"] = { 413, "<html>", 3600 },
  } do
    it("are parked for " .. cause .. ", while other scores go on", function()
      answer_those("b25l", case[1], case[2], { ["retry-after"] = case[4] })
      assert(submit(1, "one") and submit(2, "two"))
      play()
      intercept = nil
      play(case[3] - 1)
      assert.same({ "2 dHdv" }, taken)
      play(1)
      assert.same({ "2 dHdv", "1 b25l" }, taken)
    end)
  end

  it("are given two minutes", function()
    local timeouts = {}
    function intercept(asked)
      timeouts[#timeouts + 1] = asked.timeout
      return asked.timeout
    end
    assert(submit(1, "one"))
    play()
    play(119)
    assert.same({ { 120 }, 1 }, { timeouts, (game.client:pending()) })
    play(1)
    assert.matches("timeout", (select(2, game.client:pending())))
  end)

  it("are fetched once, and forgotten past 4 MiB unless the game is asking", function()
    local function show(first, last)
      local count = 0
      for _ = 1, 3 do
        count = 0
        for id = first, last do
          count = count + (game.client:replay { replay = tostring(id) } and 1 or 0)
        end
        play(600)
      end
      return count
    end
    assert.same({ nil, "loading" }, { game.client:replay { replay = "1" } })
    assert.same({ 7, 7 }, { show(1, 7), downloads })
    show(1, 0)
    assert.equal(7, show(1, 7))
    assert.equal(10, downloads)
  end)

  it("are never read as the server's word, nor taken from a captive portal", function()
    answer_those("/replays/", 200, "<html>", { ["content-type"] = "text/html" })
    game.client:replay { replay = "1" }
    play()
    assert.is_nil((game.client:replay { replay = "1" }))
    local forged = '{"store":"ff","now":5}'
    answer_those("/replays/", 200, forged, RAW)
    play(60)
    assert.same({ forged, "fresh" }, { game.client:replay { replay = "1" } })
    assert(submit(1))
    assert.not_matches('"ff"', game.save)
  end)
end)
