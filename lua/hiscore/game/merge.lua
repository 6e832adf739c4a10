-- Joins two players. One write changes both records, so merges that cross cannot make a loop. The
-- rows then follow board by board, and a repeat moves any that are left.
local Players = require "hiscore.game.players"
local failure = require "hiscore.private.failure"
local rows = require "hiscore.game.rows"

local MOST_MERGED = 100 -- Their ids are in a record that each of the player's requests reads.

---@param game hiscore.game.Game
---@param from string
---@param into string may have been merged in turn
---@param allow? fun(into: hiscore.game.Player) for a player's own merge, which leaves alone the
---boards that take no more scores; it raises to refuse
---@return hiscore.game.Player into
---@return integer moved rows
return function(game, from, into, allow)
  local players, kept = game.players, nil
  local function join(player)
    kept = players:need(into)
    Players.expect_active(kept)
    if allow then
      allow(kept)
    end
    if player.id == kept.id then
      return not allow and failure.raise("invalid", "those are one player already") or nil
    elseif kept.merged:find(from, 1, true) then
      kept.merged = allow and kept.merged or kept.merged:gsub(from .. "%*", from)
      return { kept }
    end
    Players.expect_active(player)
    local brought = player.merged .. from .. "* "
    kept.merged = kept.merged .. (allow and brought or brought:gsub("%*", ""))
    if select(2, kept.merged:gsub(" ", "")) > MOST_MERGED then
      failure.raise("invalid", "at most %d players can be merged into one", MOST_MERGED)
    end
    if allow and player.is_locked and not kept.is_locked then -- or a merge would undo the lock
      kept.name, kept.is_locked = player.name, true
    end
    player.state, player.into, player.merged = "merged", kept.id, ""
    player.links = player.links:gsub("[ct]/%x+ ", "") -- their codes
    return { kept }
  end
  local moved = game.storage:operate(function()
    players:change(from, join, true)
    return rows.settle(game, from, nil, true)
  end)
  return assert(kept), moved
end
