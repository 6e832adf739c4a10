-- For love_player.lua: plays 200 games, each under a name of its own, and every fourth as the daily
-- challenge. Frames are of uneven length, and undrawn for speed. Prints a line for each game.
local player = ...
local love = require "love"
local Round, world = require "round", require "world"

local FRAMES = { 0, 1 / 240, 1 / 144, 1 / 60, 1 / 59.94, 1 / 30, 0.047, 0.8 }
local random, new, round = love.math.random, Round.new, nil
function Round.new(seed)
  round = new(seed)
  return round
end

local function press(key)
  love.keypressed(key, key, false)
  love.keyreleased(key)
end

local function move_mouse(x)
  love.mousemoved(x + random() * 80 - 40)
end

local function hold_arrows(x)
  love.keyreleased("left")
  love.keyreleased("right")
  if math.abs(x - round.x) > 30 then
    love.keypressed(x < round.x and "left" or "right", nil, false)
  end
end

player.press("tab")
player.wait_for("New stars in")
player.press("escape")
-- Each name's profile would wait its turn to fetch the day again.
local today = world.daily()
function world.daily()
  return today
end

print("<runs>")
for game = 1, 200 do
  local is_daily, name = game % 4 == 0, "Run " .. game
  local steer, goal = game % 3 == 0 and hold_arrows or move_mouse, random(10, 3000)
  if is_daily then
    press("tab")
  end
  press("return")
  -- Past its goal it dodges the stars, or in every fifth game gives up.
  while not round:is_over() and not (game % 5 == 0 and round.score >= goal) do
    local x = round.stars[1] and round.stars[1].x or 400
    steer(round.score < goal and x or (x + 400) % 800)
    love.update(FRAMES[random(#FRAMES)])
  end
  hold_arrows(round.x)
  if not round:is_over() then
    press("escape")
  end
  for _ = 1, 12 do
    press("backspace")
  end
  love.textinput(name)
  press("return")
  if is_daily then
    press("escape")
  end
  local replay = love.data.encode("string", "base64", round:replay())
  print(("%s,%s,%d,%s"):format(name, is_daily and "daily" or "arcade", round.score, replay))

  while world.table().caption:find("to send") do
    world.update()
    love.timer.sleep(0.001)
  end
  assert(not world.problem, world.problem)
end
print("</runs>")
love.event.quit()
