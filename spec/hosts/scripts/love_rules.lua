-- Plays the LÖVE example's rules, and prints for each game its seed, steps, score and a checksum
-- of every star's exact place at every step.
local Round = require "examples.love.round"

for game = 0, 49 do
  local seed = ({ 0, 1, 2147483646, 2147483647 })[game + 1] or game * 43826101
  local round, sum = Round.new(seed), 0
  while not round:is_over() do
    -- The first game is perfect, and the others aim ever worse.
    local miss = game > 0 and round.steps * game * 0.0071 or 0
    round:step(round.stars[1] and round.stars[1].x + miss * (round.steps % 3 - 1) or 0)
    for _, star in ipairs(round.stars) do
      sum = (sum * 31 + star.x + star.y * 512) % 1000000007
    end
  end
  assert(Round.score_of(round:replay(), seed) == round.score)
  print(("%d %d %s %d"):format(seed, round.steps, round.score, sum))
end
