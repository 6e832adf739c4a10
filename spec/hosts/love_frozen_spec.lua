-- Real LÖVE carries on from the files that 0.3.0's hiscore.online.love wrote.
-- Needs `make server` and love.
local files = require "spec.support.files"
local process = require "spec.support.process"
local shell = require "spec.support.shell"

local LATER = 300
local MAIN = [[
%s
function love.run()
  local client = assert(require "hiscore.online.love" { url = %q, moved_from = %q })
  local function is_waiting(name)
    return client:profile(name):player() or client:profile(name):pending() > 0
  end
  return function()
    client:update()
    love.timer.sleep(0.002)
    local queued, _, parked = client:pending()
    -- Only the later of the two files has the erasure of Late.
    return queued + parked == 0 and not is_waiting("Late") and 0 or nil
  end
end]]

require "spec.support.server_stores"("the LÖVE files that 0.3.0 froze", function(start, servers)
  it("give up their scores and their replay", function()
    local sample = require "spec.support.frozen_release"(start, servers)
    local server, home = sample.serve(LATER), servers.folder()
    local copy = 'H=%s; mkdir "$H/source" "$H/love" && cp -R %s "$H/love/game" && '
      .. 'cp -R lua/hiscore /usr/share/lua/5.1/dkjson.lua "$H/source"'
    shell.check(copy:format(shell.quote(home), sample.save_folder))
    files.write(home .. "/source/conf.lua", files.read("spec/hosts/scripts/love_conf.lua"))
    files.write(
      home .. "/source/main.lua",
      MAIN:format(sample.clock(LATER), server.url, sample.url)
    )
    local env = { XDG_DATA_HOME = home, LUA_PATH = false, LUA_CPATH = false }
    local result = process.run { "timeout", "60", "love", home .. "/source", env = env }
    assert.equal(0, result.status, result.stdout .. result.stderr)

    assert.matches("^1 Kid 1111, 2 Ann 327", (server.rows("kills")))
    assert.not_matches("Late", (server.rows("kills")))
    assert.equal("1 Kid 7", (server.rows("bonus")))
    local id = select(2, server.rows("level-3")).rows[1].replay
    assert.equal(sample.replay(256), (select(4, server.request("GET", "/v1/replays/" .. id))))
  end)
end)
