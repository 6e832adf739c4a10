-- Adds a score to the category "easy" of a GNOME game. libgnome-games-support keeps a file for each
-- category, with the score, the Unix time and the player's name on each line.
local hiscore = require "hiscore"

-- Add `order = { "score asc" }` for a game where lower wins.
local board = assert(hiscore.open("easy", {
  columns = { "score", { "time", type = "integer" }, "name" },
  format = "{score} {time} {name}",
}))
assert(board:submit { name = "Ann", score = 120, time = os.time() })
