-- Records a score, if given one. Prints a line about that, and then the top ten.
local hiscore = require("hiscore")

local name, score = ...
local board, problem =
  hiscore.open("scores.tsv", { capacity = 10, keep = "best", name_length = 20 })
if not board then
  error(problem, 0)
end

local verdict = ""
if name then
  local rank, detail = board:submit(name, tonumber(score) or error("score must be a number", 0))
  if rank == nil then
    error(detail, 0)
  end
  verdict = not rank and "Not a high score."
    or detail == "unchanged" and "Your best score stands."
    or ("Saved. You are number %d."):format(rank)
end
print(verdict)
-- A name has no control characters, so no tab.
for rank, player, points in board:each() do
  print(rank, player, points)
end
