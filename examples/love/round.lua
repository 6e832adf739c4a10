-- The rules of one game: stars fall ever faster, and an unbroken run of catches is worth more.
-- The server plays them too, so the same moves must give the same score on every Lua. Hence they
-- take fixed steps, make their own random numbers, and use only sums that need no rounding.

---@class starfall.Round
---@field x integer The middle of the tray.
---@field previous_x integer Where it was a step ago.
---@field speed number How far the stars fell in the last step.
---@field lag number The part of a step that has passed since. Only drawing depends on it.
---@field steps integer
---@field score integer
---@field lives integer
---@field streak integer Catches since the last drop.
---@field stars { x: integer, y: number }[] Lowest first.
---@field bursts { x: integer, step: integer, points: integer? }[] No points means a drop.
---@field private last_step integer
---@field private seed integer
---@field private random integer
---@field private moves string[] A byte for each step: the tray's notch.
---@field private until_star number
---@field private star_x integer
local Round = { WIDTH = 800, HEIGHT = 600, TRAY_Y = 540, TRAY_WIDTH = 110, BURST_STEPS = 36 }
Round.__index = Round

---@alias starfall.Steer fun(): number Says where the tray goes in the next step.

local STEPS_PER_SECOND = 60
local MAX_STEPS = 10 * 60 * STEPS_PER_SECOND
local MIDDLE, LEFTMOST, NOTCH, LAST_NOTCH = 400, 55, 3, 230 -- so that a place fits in a byte
local STAR_RADIUS, STAR_GAP, STAR_MARGIN = 14, 190, 40
local STAR_SPREAD = 300 -- keeps the next star within reach of the arrow keys
local PRIME, MULTIPLIER = 2147483647, 48271 -- their product is exact, as an integer or a double

local function clamp(value, low, high)
  return math.max(low, math.min(high, value))
end

---@param seed integer Below 2^31. The same one gives the same stars.
---@return starfall.Round
function Round.new(seed)
  return setmetatable({
    x = MIDDLE,
    previous_x = MIDDLE,
    speed = 0,
    lag = 0,
    steps = 0,
    score = 0,
    lives = 3,
    streak = 0,
    stars = {},
    bursts = {},
    last_step = MAX_STEPS,
    seed = seed,
    random = seed % (PRIME - 1) + 1,
    moves = {},
    until_star = 0,
    star_x = MIDDLE,
  }, Round)
end

---@return boolean
function Round:is_over()
  return self.lives == 0 or self.steps == self.last_step
end

---@private
function Round:add_star()
  self.random = self.random * MULTIPLIER % PRIME
  local x = self.star_x + self.random % (2 * STAR_SPREAD + 1) - STAR_SPREAD
  self.star_x = clamp(x, STAR_MARGIN, Round.WIDTH - STAR_MARGIN)
  table.insert(self.stars, { x = self.star_x, y = -STAR_RADIUS })
end

---@private
---@param x integer Where the star came down.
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
  table.insert(self.bursts, { x = x, step = self.steps, points = points })
end

---@param x number Where the tray goes: the nearest notch, which is all that a replay keeps.
function Round:step(x)
  local notch = clamp(math.floor((x - LEFTMOST) / NOTCH + 0.5), 0, LAST_NOTCH)
  self.steps = self.steps + 1
  self.moves[self.steps] = string.char(notch)
  self.previous_x, self.x = self.x, LEFTMOST + NOTCH * notch

  self.speed = (1600 + self.steps) / 512
  self.until_star = self.until_star - self.speed
  if self.until_star <= 0 then
    self.until_star = STAR_GAP
    self:add_star()
  end
  for _, star in ipairs(self.stars) do
    star.y = star.y + self.speed
  end
  if self.stars[1].y >= Round.TRAY_Y - STAR_RADIUS then
    self:land(table.remove(self.stars, 1).x)
  end
  if self.bursts[1] and self.steps - self.bursts[1].step >= Round.BURST_STEPS then
    table.remove(self.bursts, 1)
  end
end

---Takes the steps that are due after a frame, which may be none or many.
---@param dt number
---@param steer starfall.Steer
function Round:update(dt, steer)
  self.lag = self.lag + dt * STEPS_PER_SECOND
  while self.lag >= 1 and not self:is_over() do
    self.lag = self.lag - 1
    self:step(steer())
  end
end

---@return string replay The seed in digits, a colon, and the moves.
function Round:replay()
  return ("%d:"):format(self.seed) .. table.concat(self.moves)
end

---Starts a replay's game again, and steers it as the player did.
---@param replay string Any bytes.
---@return starfall.Round? round Nil if they do not start as a replay does.
---@return starfall.Steer? steer
function Round.rewind(replay)
  local digits, moves = replay:match("^(%d+):(.*)")
  local seed = digits and tonumber(digits) --[[@as integer?]]
  if not seed or seed > PRIME then
    return nil
  end
  local round = Round.new(seed)
  round.last_step = math.min(#moves, MAX_STEPS)
  return round, function()
    return LEFTMOST + NOTCH * moves:byte(round.steps + 1)
  end
end

---@param replay string Any bytes.
---@param seed? integer The one that the game must have had.
---@return integer? score
---@return string? problem
function Round.score_of(replay, seed)
  local round, steer = Round.rewind(replay)
  if not round or not steer then
    return nil, "not a replay"
  elseif seed and seed ~= round.seed then
    return nil, "played with other stars"
  end
  while not round:is_over() do
    round:step(steer())
  end
  if round:replay() ~= replay then -- as with a move off the screen, or after the end
    return nil, "not a game that can be played"
  end
  return round.score
end

return Round
