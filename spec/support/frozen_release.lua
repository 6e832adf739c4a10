-- The samples in spec/frozen/0.3.0, which that release wrote: one game on each kind of store, and
-- the save of a LÖVE game that played on it. Never change them.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local shell = require "spec.support.shell"

local FOLDER = "spec/frozen/0.3.0/"
local CLOCK = "local time = os.time; local shift = %d - time(); "
  .. "function os.time(date) return date and time(date) or time() + shift end"

-- Fills the store of spec/support/server_stores.lua, whose `start` and `servers` these are.
return function(start, servers)
  local kind = servers.redis and "redis" or "sqlite"
  for _, command in ipairs(servers.redis and dofile(FOLDER .. "redis.data") or {}) do
    servers.redis.command((table.unpack or unpack)(command))
  end
  if not servers.redis then
    files.write(servers.store(), files.read(FOLDER .. "game.db"))
  end
  local sample = dkjson.decode(files.read(FOLDER .. kind .. "_expected.json"))
  sample.save_folder, sample.url = FOLDER .. kind .. "_love/", "http://scores.invalid:8080"

  -- Lua source that sets a process's clock to so many seconds after the sample was written.
  function sample.clock(seconds)
    return CLOCK:format(sample.now + seconds)
  end

  -- The verifier fails, so only a score that it passed at the time can count. The board `bonus` is
  -- new, and a parked score is waiting for it.
  function sample.serve(seconds)
    local boards = "boards = (function(all) all.proven.verify, all.bonus = { 'false' }, {} "
      .. "return all end)((function() %s end)())"
    local before = "export LUA_INIT=" .. shell.quote(sample.clock(seconds))
    return start(boards:format(files.read(FOLDER .. "boards.data")), { before = before })
  end

  -- A replay of the samples, which differ only in size.
  function sample.replay(size)
    local bytes = {}
    for i = 1, size do
      bytes[i] = string.char(i <= 256 and i - 1 or 97 + math.floor(i / 100) % 26)
    end
    return table.concat(bytes)
  end

  return sample
end
