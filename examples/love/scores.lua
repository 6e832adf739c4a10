-- The game's top 10: the file to copy into a game of your own.
local hiscore = require "hiscore"

local scores = { NAME_LENGTH = 12 }

local LAUNCH = "2026-01-01T12:00:00Z"
local OPTIONS = {
  capacity = 10,
  name_length = scores.NAME_LENGTH,
  -- A row that was saved before the game had dates has nil there.
  columns = { "name", { "score", type = "integer" }, { "date", type = "time", default = "now" } },
  on_error = "recover",
  starters = {
    { name = "Vega", score = 5000, date = LAUNCH },
    { name = "Sirius", score = 4000, date = LAUNCH },
    { name = "Altaïr", score = 3000, date = LAUNCH },
    { name = "Rigel", score = 2000, date = LAUNCH },
    { name = "Capella", score = 1500, date = LAUNCH },
    { name = "Deneb", score = 1000, date = LAUNCH },
    { name = "Boötes", score = 750, date = LAUNCH },
    { name = "Mira", score = 500, date = LAUNCH },
    { name = "Castor", score = 250, date = LAUNCH },
    { name = "Pollux", score = 100, date = LAUNCH },
  },
}

---Opens the table in the save directory. There is always a board to play with: a file that
---cannot even be recovered is left alone, and the scores then last until the game is closed.
---@return hiscore.Board board
---@return string? problem Why scores will not be saved.
---@return string? damage What to tell the player about a recovered file.
function scores.open()
  local board, report = hiscore.open(love.filesystem.getSaveDirectory() .. "/scores.tsv", OPTIONS)
  if not board then
    return hiscore.new(OPTIONS), "Scores will not be saved: " .. report
  end
  local damage
  if report.set_aside then
    damage = "The score file was damaged, so the table starts anew. The old file is now "
      .. report.set_aside
  elseif report.skipped[1] then
    damage = "The score file is damaged, so some scores may be missing. A copy of it will be kept."
  end
  return board, nil, damage
end

---Records a game. It is on disk when this returns, so there is nothing to do on quitting.
---@param board hiscore.Board
---@param name string
---@param score integer
---@return boolean finished False if nothing was stored and the player may try again.
---@return string? problem
---@return integer? position The row to highlight.
function scores.record(board, name, score)
  local rank, detail, code, position = board:submit(name, score)
  if rank then
    return true, nil, position
  elseif rank == false then
    return true, "Another window has just filled the table with better scores."
  elseif code == "uncertain" then -- trying again could add the row twice
    return true, "The score may not have been saved: " .. detail
  end
  return false, "Not saved: " .. detail
end

return scores
