-- Adds a score to breakout.lst of CS50 Breakout. It has ten records, each a line with three letters
-- and a line with the score.
local hiscore = require "hiscore"

local board = assert(hiscore.open("breakout.lst", {
  format = "{name}\n{score}",
  capacity = 10,
  name_length = 3,
}))
assert(board:submit("Ann", 120))
