-- examples/love in real LÖVE, with a server that has the example's own settings and verifier.
-- Needs `make server`, `make LUA=luajit`, love, xvfb, xauth and libgl1-mesa-dri.
local files = require "spec.support.files"
local game = require "spec.support.love_game"
local mime = require "mime"

local function run(servers, server, script)
  local checkout = servers.folder() .. "/checkout"
  if not files.exists(checkout) then
    game.check_out(checkout)
  end
  return game.run(servers.folder(), script, { "examples/love", server.url, cwd = checkout })
end

require "spec.support.server_stores"("the LÖVE game's runs", function(_, servers)
  it("are all accepted, and each is refused with another score", function()
    local settings = [[config.store = %q
      config.limits = { rows = 200, players = 1e6, requests = 1e6, writes = 1e6 }]]
    local server = game.serve(servers, settings:format(servers.store()))
    local runs = run(servers, server, files.read("spec/hosts/scripts/love_runs.lua")).runs

    local rows = {}
    for board, total in pairs { arcade = 150, daily = 50 } do
      local _, listing = server.rows(board, "count=200")
      assert.equal(total, listing.total)
      for _, row in ipairs(listing.rows) do
        rows[row.name] = row
      end
    end

    local cheat, count = server.register("Cheat"), 0
    for name, board, score, replay in runs:gmatch("([^,\n]+),(%a+),(%d+),(%S+)") do
      count = count + 1
      assert.equal(tonumber(score), rows[name].values.score, name)
      local stored = server.ok("GET", "/v1/replays/" .. rows[name].replay, servers.ADMIN)
      assert.equal(replay, (mime.b64(stored)), name)

      local forged =
        { values = { score = score + (count % 3 == 0 and -10 or 10) }, replay = replay }
      local path = "/v1/boards/" .. board .. "/scores"
      assert.equal(
        "unverified",
        server.refuses("422 refused", "POST", path, cheat.token, forged).cause
      )
    end
    assert.equal(200, count)
  end)
end)

describe("the LÖVE game's leader", function()
  local servers = require "spec.support.server"()

  it("is watched on another computer, by keyboard and by gamepad", function()
    local server = game.serve(servers)
    local first = run(
      servers,
      server,
      [[
      player.wait_for("The world\nNo scores yet\n")
      player.press("w")
      player.look("empty")
      player.play(100)
      player.type("Zoë")
      player.press("return")
      player.wait_for("*1 Zoë 100\nThe world: 1st of 1\n")
      player.press("escape")
    ]]
    )
    assert.matches("Esc: quit$", first.empty)

    files.remove(servers.folder() .. "/données")
    local screens = run(
      servers,
      server,
      [[
      player.wait_for("W: watch the leader's run")
      player.press("w")
      player.wait_for("Score 60")
      player.look("watching")
      player.wait_for("That run scored")
      player.look("watched")
      local pad = player.plug_in()
      player.wait_for("RB: watch the leader's run")
      pad.press("rb")
      player.wait_for("Score 0 Watching Zoë")
      pad.press("b")
      player.look("left")
      pad.press("b")
    ]]
    )
    assert.matches("Score 60 Watching Zoë, who scored 100\nEsc: back$", screens.watching)
    assert.matches("^STARFALL\nThat run scored 100\n", screens.watched)
    assert.matches("^STARFALL\nCatch the stars", screens.left)
  end)
end)
