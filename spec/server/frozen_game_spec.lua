-- A game that 0.2.0 served, with periods, spent keys, a ban and a sealed day, is served whole.
local dkjson = require "dkjson"
local files = require "spec.support.files"

local unpack = table.unpack or unpack
local FOLDER = "spec/frozen/0.2.0/"

require "spec.support.server_stores"("the frozen game", function(start, servers)
  local server, expected

  before_each(function()
    if servers.redis then
      for _, command in ipairs(dofile(FOLDER .. "redis.data")) do
        servers.redis.command(unpack(command))
      end
    else
      files.write(servers.store(), files.read(FOLDER .. "game.db"))
    end
    local kind = servers.redis and "redis" or "sqlite"
    expected = dkjson.decode(files.read(FOLDER .. kind .. "_expected.json"))
    server = start("boards = (function() " .. files.read(FOLDER .. "boards.data") .. " end)()")
  end)

  local function assert_listings()
    for path, listing in pairs(expected.listings) do
      local reply = server.ok("GET", "/v1/boards/" .. path)
      assert.same(listing, { total = reply.total, rows = reply.rows }, path)
    end
  end

  it("has every row of every period", assert_listings)

  it("knows its players' tokens and the ban", function()
    local players = expected.players
    assert.equal("Zoë", server.ok("GET", "/v1/players/me", players["Zoë"].token).name)
    assert.is_true(server.ok("GET", "/v1/players/me", players.Cheat.token).banned)
    server.refuses("401 unauthorized", "GET", "/v1/players/me", players.Gone.token)
  end)

  it("counts no retry of a score again", function()
    for _, sent in ipairs(expected.submits) do
      if sent.board ~= "arcade" then -- whose keys are forgotten after a week
        local player = expected.players[sent.player]
        local reply = server.submit(player, sent.board, sent.values, sent.played_at, sent.key)
        assert.equal("duplicate", reply.outcome)
      end
    end
    assert_listings()
  end)
end)
