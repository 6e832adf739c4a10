-- The world table, on a `hiscore serve`. Until `join`, these functions do nothing.
local world = {}

local BOARD, ROWS = "arcade", 10

---@class starfall.WorldTable
---@field rows { rank: integer, name: string, score: number, is_mine: boolean }[]
---@field caption string

local client ---@type hiscore.Online?

world.problem = nil ---@type string?

---@param url string
---@return string? name The one that the server has for this player.
function world.join(url)
  local problem
  client, problem = require "hiscore.online.love" { url = url }
  world.problem = problem and "No world table: " .. problem
  local player = client and client:player()
  return player and player.name
end

---@return boolean
function world.is_joined()
  return client ~= nil
end

function world.update()
  if client then
    client:update()
  end
end

---@param result any
---@param message? string
local function note_refusal(result, message)
  if not result then
    world.problem = "The world table refused that: " .. message
  end
end

---The score is sent when the server can be reached, which may be in a later run of the game.
---@param name string
---@param score integer
function world.record(name, score)
  if not client then
    return
  end
  world.problem = nil
  -- Another name may be waiting with the scores.
  if name ~= (client:player() or {}).name or client:pending() > 0 then
    note_refusal(client:rename(name, note_refusal))
  end
  note_refusal(client:submit(BOARD, { score = score }, note_refusal))
end

---The top rows. A player who is further down takes the last place.
---@return starfall.WorldTable?
function world.table()
  if not client then
    return nil
  end
  local top, state, me, problem = client:rows(BOARD, { count = ROWS })
  local rows = {}
  for position, row in ipairs(top) do
    row = position == ROWS and me and me.position > ROWS and me or row
    local is_mine = me ~= nil and row.player == me.player
    rows[position] =
      { rank = row.rank, name = row.name or "", score = row.values.score, is_mine = is_mine }
  end
  local notes, pending = {}, client:pending()
  notes[1] = problem and "offline" or state == "loading" and "loading" or nil
  notes[#notes + 1] = pending > 0 and pending .. " to send" or nil
  local caption = notes[1] and ("The world (%s)"):format(table.concat(notes, ", ")) or "The world"
  return { rows = rows, caption = caption }
end

return world
