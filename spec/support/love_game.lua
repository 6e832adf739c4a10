-- Has spec/hosts/love_player.lua play examples/love under Xvfb.
local assert = require("busted").assert
local process = require "spec.support.process"
local shell = require "spec.support.shell"

local game = {}

-- The game runs in a time zone where it is about noon, so no spec sees the date change.
game.HOURS_WEST = tonumber(os.date("!%H")) - 12

local function run_in(folder, line)
  shell.check(
    ("mkdir -p %s && cd %s && root=%s && %s"):format(
      shell.quote(folder),
      shell.quote(folder),
      shell.quote(process.root),
      line
    )
  )
end

-- Copies the game to `source`, with the player in charge of it.
function game.copy(source)
  run_in(
    source,
    [[cp -R "$root"/examples/love/. . && mv main.lua game_main.lua &&
    cp "$root"/spec/hosts/love_player.lua main.lua]]
  )
end

-- Makes a checkout in `folder` that has such a copy.
function game.check_out(folder)
  game.copy(folder .. "/examples/love")
  run_in(
    folder,
    [[cp "$root"/examples/checkout.lua examples && ln -s "$root"/lua . &&
    mkdir build && ln -s "$root"/build/jit build]]
  )
end

-- Starts one of `servers` with the game's own settings, where it is about noon too. `changes` is
-- Lua source that may change `config`.
function game.serve(servers, changes)
  run_in(servers.folder(), 'ln -s "$root"/examples .')
  local source = [[
    local config = dofile "examples/love/server.lua"
    config.boards.daily.utc_offset = %d
    %s
    return config]]
  return servers.start { config = source:format(-3600 * game.HOURS_WEST, changes or "") }
end

-- Runs LÖVE once, with its files under `home`, on `launch`: its arguments, and optionally `cwd`,
-- `path` and `cpath`. `script` must quit the game. Returns the screens that it looked at, by label.
function game.run(home, script, launch)
  local result = process.run {
    "xvfb-run",
    "-a",
    "timeout",
    "120",
    "love",
    launch[1],
    launch[2],
    cwd = launch.cwd,
    env = {
      XDG_DATA_HOME = home .. "/données",
      XDG_CACHE_HOME = home .. "/cache",
      SDL_VIDEODRIVER = "x11",
      TZ = ("NOON%+d"):format(game.HOURS_WEST),
      HISCORE_BUILD = false,
      LUA_CPATH = launch.cpath or false,
      LUA_PATH = launch.path or false,
      PLAYER_SCRIPT = "local player = ...\n" .. script,
    },
  }
  assert.equal(0, result.status, "love failed: " .. result.stderr)
  local screens = {}
  for label, text in result.stdout:gmatch("<([%w_]+)>\n(.-)\n</%1>") do
    screens[label] = text
  end
  return screens
end

return game
