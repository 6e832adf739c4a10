-- Stands in for a game's main.lua and plays it as a person would: it sees only what is drawn, and
-- acts only through LÖVE's event queue and a virtual gamepad of SDL's. The script in PLAYER_SCRIPT
-- gets `player` as its argument.
-- Without a graphics card, smoothing would take most of the time.
love.window.updateMode(love.graphics.getWidth(), love.graphics.getHeight(), { msaa = 0 })
require "game_main"
local ffi = require "ffi"

local graphics = love.graphics
local player = {}
local lines, lowest_star, tray_x, bar = {}, nil, nil, nil
local is_photographed = false

local function watch(name, observer)
  local original = graphics[name]
  graphics[name] = function(...)
    observer(...)
    return original(...)
  end
end

-- Texts at about one height make one line; a line on a bar of about its own height gets a "*".
local last_y
watch("clear", function()
  lines, lowest_star, bar, last_y = {}, nil, nil, -math.huge
  -- Nobody sees the pixels, and filling them is slow.
  graphics.setScissor(0, 0, is_photographed and graphics.getWidth() or 1, graphics.getHeight())
end)
watch("rectangle", function(mode, x, y, width, height)
  if mode == "fill" and width > 200 and width < graphics.getWidth() and height < 40 then
    bar = { top = y, bottom = y + height }
  elseif width > 100 and height < 20 then
    tray_x = x + width / 2
  end
end)
watch("printf", function(text, _, _, y)
  if math.abs(y - last_y) < 8 then
    lines[#lines] = lines[#lines] .. " " .. text
  else
    lines[#lines + 1] = (bar and y >= bar.top and y < bar.bottom and "*" or "") .. text
  end
  last_y = y
end)
watch("draw", function(_, x, y)
  if y and (not lowest_star or y > lowest_star.y) then
    lowest_star = { x = x, y = y }
  end
end)

local function send(...)
  love.event.push(...)
  coroutine.yield()
end

-- The score on screen, or nil once the game is over.
local function score()
  return tonumber(("\n" .. table.concat(lines, "\n")):match("\nScore (%d+)"))
end

function player.press(key)
  send("keypressed", key, key, false)
  send("keyreleased", key, key)
end

function player.type(text)
  for character in text:gmatch("[^\128-\191][\128-\191]*") do
    send("textinput", character)
  end
end

-- Catches stars until it has `points`, and then dodges them until the game is over.
local function chase(points, move_to)
  while score() do
    local x = lowest_star and lowest_star.x or 0
    if score() >= points then
      x = (x + graphics.getWidth() / 2) % graphics.getWidth()
    end
    move_to(x)
  end
end

-- Plays a game with Enter and the mouse.
function player.play(points)
  player.press("return")
  chase(points, function(x)
    send("mousemoved", x, 0, 0, 0, false)
  end)
end

function player.wait(frames)
  for _ = 1, frames do
    coroutine.yield()
  end
end

function player.lowest_star()
  return lowest_star
end

function player.tray_x()
  return tray_x
end

ffi.cdef [[
  int SDL_JoystickAttachVirtual(int type, int axes, int buttons, int hats);
  int SDL_JoystickDetachVirtual(int index);
  void *SDL_JoystickOpen(int index);
  int SDL_JoystickSetVirtualAxis(void *joystick, int axis, int16_t value);
  int SDL_JoystickSetVirtualButton(void *joystick, int button, uint8_t value);
]]
local SDL_GAMEPAD = 1
local BUTTONS =
  { a = 0, b = 1, x = 2, y = 3, start = 6, rb = 10, up = 11, down = 12, left = 13, right = 14 }

-- Plugs in a gamepad, which LÖVE cannot tell from a real one.
function player.plug_in()
  local index = ffi.C.SDL_JoystickAttachVirtual(SDL_GAMEPAD, 6, 15, 0)
  assert(index >= 0, "SDL has no virtual joystick")
  local joystick, pad = ffi.C.SDL_JoystickOpen(index), {}

  local function set(button, is_down)
    ffi.C.SDL_JoystickSetVirtualButton(joystick, BUTTONS[button], is_down and 1 or 0)
  end

  function pad.hold(button, frames)
    set(button, true)
    player.wait(frames)
    set(button, false)
    player.wait(1)
  end

  -- Presses each of the buttons in a string such as "up right a".
  function pad.press(buttons)
    for button in buttons:gmatch("%a+") do
      pad.hold(button, 1)
    end
  end

  -- Leaves the stick there. Both go from -1 to 1, and up is negative.
  function pad.tilt(x, y)
    ffi.C.SDL_JoystickSetVirtualAxis(joystick, 0, x * 32767)
    ffi.C.SDL_JoystickSetVirtualAxis(joystick, 1, y * 32767)
    player.wait(1)
  end

  -- Plays a game with the "stick" or the "d-pad".
  function pad.play(points, control)
    local function steer(direction)
      set("left", control == "d-pad" and direction < 0)
      set("right", control == "d-pad" and direction > 0)
      pad.tilt(control == "stick" and direction or 0, 0)
    end
    pad.press("a")
    chase(points, function(x)
      steer(x > tray_x + 20 and 1 or x < tray_x - 20 and -1 or 0)
    end)
    steer(0)
  end

  function pad.unplug()
    ffi.C.SDL_JoystickDetachVirtual(index)
    player.wait(1)
  end

  player.wait(1)
  return pad
end

-- Lets frames pass until the screen shows `text`.
function player.wait_for(text)
  local deadline = love.timer.getTime() + 30
  while not table.concat(lines, "\n"):find(text, 1, true) do
    assert(love.timer.getTime() < deadline, "no " .. text .. " in\n" .. table.concat(lines, "\n"))
    coroutine.yield()
  end
end

-- Prints the screen's text under a label.
function player.look(label)
  io.write("<", label, ">\n", table.concat(lines, "\n"), "\n</", label, ">\n")
end

function player.screenshot(file)
  is_photographed = true
  coroutine.yield()
  graphics.captureScreenshot(file)
  coroutine.yield()
  is_photographed = false
end

local script = coroutine.create(assert(loadstring(os.getenv("PLAYER_SCRIPT"))))
watch("present", function()
  if coroutine.status(script) ~= "dead" then
    assert(coroutine.resume(script, player))
  end
end)

-- The same stars in every run.
love.math.setRandomSeed(1)

-- Game time goes by frames, so the machine's speed does not matter.
function love.timer.step()
  return 0.05
end

-- LÖVE's own handler would show the error and wait.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message)), "\n")
  os.exit(1)
end
