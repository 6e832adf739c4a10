-- Tells, for less than a read costs, whether what a board shows may have changed.
local check = require("hiscore.private.failure").check

---Covers the boards' rows and options, the players' names, and for a period also which are stored
---and which is the present one. Take it before reading what it is to stand for.
---@param game hiscore.game.Game
---@param boards hiscore.game.Board[]
---@param wanted? string as for a board's `part`
---@param now number
---@return string? # nil for a period that is not stored
return function(game, boards, wanted, now)
  local catalogue, works, is_stored = game.storage.catalogue, {}, true
  local function stamp_of(stored)
    is_stored = is_stored and stored ~= nil
    return stored and check(catalogue:stamp(stored))
  end
  for _, board in ipairs(boards) do
    local part = board:part(wanted, now)
    works[#works + 1] = function()
      return board:use(part, now, false, stamp_of)
    end
    if part.schedule then
      works[#works + 1] = function()
        local present = board:part_at(part.schedule, now).name
        return present .. table.concat(check(catalogue:listed(part.schedule.prefix)))
      end
    end
  end
  works[#works + 1] = function()
    return game.players.records:stamp()
  end
  local stamps = game.storage:together(works)
  return is_stored and table.concat(stamps, "\n") or nil
end
