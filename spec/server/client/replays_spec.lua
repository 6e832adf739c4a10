local files = require "spec.support.files"
local on_each_store = require "spec.support.online_stores"
local process = require "spec.support.process"

local BOARDS = [[
  ghosts = { replays = "public" }, secrets = { replays = "private" },
  proven = { keep = "first", verify = { %q, "verify.lua" } }, prizes =]]
-- A run scores its replay's length.
local VERIFIER = [[
require "hiscore.verify"(function(run)
  assert(run.replay ~= "bug" or io.open("mended"), "a bug")
  return { score = #run.replay }
end)]]
local BYTES, LARGE = '\0\255\r\n"{}', ("x"):rep(4 * 1024 * 1024)

on_each_store("hiscore.online with replays", function(scene)
  local game, wait, on_server = scene.game, scene.wait, scene.on_server

  before_each(function()
    scene.start()
    files.write(scene.servers.folder() .. "/verify.lua", VERIFIER)
    scene.reconfigure("prizes =", BOARDS:format(process.lua))
  end)

  local function submit(board, score, replay)
    return scene.answer_with({ replay = replay }, "submit", board, { score = score })
  end

  local function replay_of(board, client)
    client:rows(board)
    wait(1)
    local row = client:rows(board)[1]
    client:replay(row)
    wait(1)
    return client:replay(row)
  end

  it("gives a public replay to anyone, and a private one to its player", function()
    submit("ghosts", 1, BYTES)
    submit("secrets", 1, BYTES .. "2")
    assert.same({}, game.disk.replays.list())
    assert.same({ BYTES .. "2", "fresh" }, { replay_of("secrets", game.client) })
    local visitor, rival = game.client:profile("Bo"), game.client:profile("Cy")
    assert(rival:rename("Cy"))
    for client, reason in pairs { [visitor] = "Authorization", [rival] = "private" } do
      local bytes, state, problem = replay_of("secrets", client)
      assert.same({ nil, "missing", reason }, { bytes, state, problem:match(reason) })
      assert.same({ BYTES, "fresh" }, { replay_of("ghosts", client) })
    end
  end)

  it("counts a score whose replay is refused, and says why it was", function()
    for score, case in ipairs {
      { "arcade", BYTES, "bad_request" },
      { "arcade", LARGE, "too_large" },
      { "ghosts", LARGE, "too_large" },
    } do
      local told = submit(case[1], score, case[2])
      assert.same({ 1, case[3] }, { told.result.rank, told.code })
      assert.same({ 0, told.message, 0 }, { game.client:pending() })
      assert.equal("1 Ann " .. score, on_server(case[1]))
    end
    assert.equal("missing", (select(2, replay_of("ghosts", game.client))))
  end)

  it("reports for good a score that cannot be verified", function()
    assert.equal("refused", submit("proven", 99, "four").code)
    assert.equal("bad_request", submit("proven", 4).code)
    local told = submit("proven", #LARGE, LARGE)
    assert.same({ code = "too_large", message = "a replay has at most 262144 bytes" }, told)
    assert.same({ 0, told.message, 0 }, { game.client:pending() })
    assert.equal("added", submit("proven", 4, "four").result.outcome)
  end)

  it("keeps a run, and its place in line, while the verifier is broken", function()
    assert.equal("unavailable", submit("proven", 3, "bug").code)
    submit("proven", 5, "later")
    assert.equal("added", submit("ghosts", 1, BYTES).result.outcome)
    files.write(scene.servers.folder() .. "/mended", "")
    game.restart()
    wait(0)
    assert.same({ "1 Ann 3", "bug" }, { on_server("proven"), (replay_of("proven", game.client)) })
    assert.same({}, game.disk.replays.list())
  end)

  it("keeps the replay of a score whose reply is lost", function()
    scene.answer("rename", "Ann")
    scene.lose_replies()
    local told = submit("proven", #BYTES, BYTES)
    game.loses = nil
    wait(60)
    assert.equal("duplicate", told.result.outcome)
    assert.equal(BYTES, (replay_of("proven", game.client)))
  end)
end)
