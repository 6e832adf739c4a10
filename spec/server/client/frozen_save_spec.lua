-- A save that 0.2.0's client wrote carries on against the store that it played on.
local dkjson = require "dkjson"
local files = require "spec.support.files"

local unpack = table.unpack or unpack
local FOLDER = "spec/frozen/0.2.0/"

require "spec.support.server_stores"("a game's frozen save", function(start, servers)
  local games = require "spec.support.games"()
  local server, game, player_id

  local function play()
    game.restart()
    games.settle()
  end

  local function own_score(board)
    local rows = select(2, server.rows(board, "among=" .. player_id)).rows
    return rows[1] and rows[1].values.score
  end

  local function serve(settings)
    local boards = "boards = (function() " .. files.read(FOLDER .. "boards.data") .. " end)(), "
    server = start(boards .. (settings or ""))
    game.via = server.url
  end

  before_each(function()
    for _, command in ipairs(servers.redis and dofile(FOLDER .. "redis.data") or {}) do
      servers.redis.command(unpack(command))
    end
    if not servers.redis then
      files.write(servers.store(), files.read(FOLDER .. "game.db"))
    end
    local save = files.read(FOLDER .. (servers.redis and "redis" or "sqlite") .. "_save.json")
    local url, account = next(dkjson.decode(save).servers)
    game, player_id = games.start(url), account.token:match("^%x+")
    game.save = save
    serve()
  end)

  -- The queue has 10 and 100 kills, of which the 10 had counted.
  local function assert_counted_once(before)
    play()
    assert.same({ id = player_id, name = "Kid", banned = false }, game.client:player())
    assert.same({ 0, nil, 0 }, { game.client:pending() })
    assert.same({ before + 100, 777 }, { own_score("kills"), own_score("arcade") })
  end

  it("keeps its player, and counts each score once", function()
    assert.equal(11, own_score("kills"))
    assert_counted_once(11)
  end)

  it("does so even if it meets an empty store first", function()
    serve('store = "empty.db"')
    play()
    assert.equal("1 Kid 110", (server.rows("kills")))
    serve()
    assert_counted_once(11)
    assert_counted_once(11)
  end)
end)
