-- The conf.lua of a game without a window, which exits on an error.
local love = require "love"

function love.conf(config)
  config.identity, config.window = "game", false
  for name in ("graphics audio joystick system"):gmatch("%S+") do
    config.modules[name] = false
  end
end

function love.errorhandler(message)
  io.write(message)
  os.exit(1)
end
