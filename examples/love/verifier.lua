-- The server runs this for each score, which counts only if its replay gives the same one.
require "hiscore.verify"(function(run)
  local Round = require "round"
  local seed = run.periods.day and run.periods.day.seed -- A player cannot choose the day's stars.
  if run.board == "daily" and not seed then
    return nil, "that day has no challenge"
  end
  local score, problem = Round.score_of(run.replay, seed)
  return score and { score = score }, problem
end)
