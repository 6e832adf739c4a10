-- Adds a score to highscores.txt of the LÖVE library SICK: a score, a tab and a name on each line.
local hiscore = require "hiscore"

-- A board reads that without options, but a template keeps names unquoted, as SICK needs them.
local board = assert(hiscore.open("highscores.txt", { format = "{score}\t{name}" }))
assert(board:submit("Ann", 120))
