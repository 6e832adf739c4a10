-- The rules of one game: stars fall ever faster, and an unbroken run of catches is worth more.

---@class starfall.Round
---@field x number The middle of the tray.
---@field score integer
---@field lives integer
---@field streak integer Catches since the last drop.
---@field stars { x: number, y: number }[] Lowest first.
---@field bursts { x: number, age: number, points: integer? }[] No points means a drop.
---@field private time number
---@field private until_star number
---@field private last_x number
---@field private generator table
local Round = { WIDTH = 800, HEIGHT = 600, TRAY_Y = 540, TRAY_WIDTH = 110, BURST_SECONDS = 0.6 }
Round.__index = Round

local TRAY_SPEED = 640
local STAR_RADIUS = 14
local STAR_SPREAD = 300 -- keeps the next star within reach of the arrow keys

---@param x number
---@param margin number
---@return number
local function on_screen(x, margin)
  return math.max(margin, math.min(Round.WIDTH - margin, x))
end

---@param seed? integer The same one gives the same stars on every computer.
---@return starfall.Round
function Round.new(seed)
  return setmetatable({
    x = Round.WIDTH / 2,
    score = 0,
    lives = 3,
    streak = 0,
    stars = {},
    bursts = {},
    time = 0,
    until_star = 0,
    last_x = Round.WIDTH / 2,
    generator = love.math.newRandomGenerator(seed or love.math.random(2 ^ 30)),
  }, Round)
end

---@param x number
function Round:move_to(x)
  self.x = on_screen(x, Round.TRAY_WIDTH / 2)
end

---@private
---@param x number Where the star came down.
function Round:land(x)
  local points
  if math.abs(x - self.x) <= Round.TRAY_WIDTH / 2 + STAR_RADIUS then
    self.streak = self.streak + 1
    points = 10 * math.min(self.streak, 10)
    self.score = self.score + points
  else
    self.streak = 0
    self.lives = self.lives - 1
  end
  table.insert(self.bursts, { x = x, age = 0, points = points })
end

---@param dt number
---@param direction integer -1 for left, 1 for right, or 0.
function Round:update(dt, direction)
  self.time = self.time + dt
  local pace = 1 + self.time / 30
  self:move_to(self.x + direction * TRAY_SPEED * dt)

  self.until_star = self.until_star - dt * pace
  if self.until_star <= 0 then
    self.until_star = 1
    self.last_x = on_screen(self.last_x + self.generator:random(-STAR_SPREAD, STAR_SPREAD), 40)
    table.insert(self.stars, { x = self.last_x, y = -STAR_RADIUS })
  end

  for _, star in ipairs(self.stars) do
    star.y = star.y + 190 * pace * dt
  end
  if self.stars[1] and self.stars[1].y >= Round.TRAY_Y - STAR_RADIUS then
    self:land(table.remove(self.stars, 1).x)
  end

  for _, burst in ipairs(self.bursts) do
    burst.age = burst.age + dt
  end
  while self.bursts[1] and self.bursts[1].age > Round.BURST_SECONDS do
    table.remove(self.bursts, 1)
  end
end

return Round
