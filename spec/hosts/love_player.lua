-- Stands in for a game's main.lua and plays it as a person would: it sees only what is drawn, and
-- acts only through LÖVE's event queue. The script in PLAYER_SCRIPT gets `player` as its argument.
require "game_main"

local graphics = love.graphics
local player = {}
local lines, lowest_star, bar = {}, nil, nil

local function watch(name, observer)
  local original = graphics[name]
  graphics[name] = function(...)
    observer(...)
    return original(...)
  end
end

-- Texts at one height make one line; a line on a bar of about its own height gets a "*".
local last_y
watch("clear", function()
  lines, lowest_star, bar, last_y = {}, nil, nil, nil
end)
watch("rectangle", function(mode, _, y, width, height)
  if mode == "fill" and width > 300 and width < graphics.getWidth() and height < 40 then
    bar = { top = y, bottom = y + height }
  end
end)
watch("printf", function(text, _, _, y)
  if y == last_y then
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

-- Starts a game, catches stars until it has `points`, and then dodges them until it is over.
function player.play(points)
  player.press("return")
  while score() do
    local x = lowest_star and lowest_star.x or 0
    if score() >= points then
      x = (x + graphics.getWidth() / 2) % graphics.getWidth()
    end
    send("mousemoved", x, 0, 0, 0, false)
  end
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
  graphics.captureScreenshot(file)
  coroutine.yield()
end

local script = coroutine.create(assert(loadstring(os.getenv("PLAYER_SCRIPT"))))
watch("present", function()
  if coroutine.status(script) ~= "dead" then
    assert(coroutine.resume(script, player))
  end
end)

-- Game time goes by frames, so the machine's speed does not matter.
function love.timer.step()
  return 0.05
end

-- LÖVE's own handler would show the error and wait.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message)), "\n")
  os.exit(1)
end
