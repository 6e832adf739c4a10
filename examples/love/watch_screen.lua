-- The screen that plays the run of a row in the world table.
local Round = require "round"
local view = require "view"
local world = require "world"

---@param row starfall.WorldRow
---@param leave fun(headline: string?)
---@return starfall.Screen
return function(row, leave)
  local round, steer, problem

  return {
    draw = function()
      view.watch(row, round)
      view.problem(problem)
    end,
    update = function(dt)
      if not round then
        local replay
        replay, problem = world.replay(row)
        if replay then
          round, steer = Round.rewind(replay)
          problem = not round and "That is no run of this game." or nil
        end
      elseif round:is_over() then
        leave(("That run scored %d"):format(round.score))
      else
        round:update(dt, steer)
      end
    end,
    act = function(action)
      if action == "cancel" then
        leave()
      end
    end,
  }
end
