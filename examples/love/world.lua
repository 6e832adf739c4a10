-- The world table, on a `hiscore serve`. Until `join`, these functions do nothing.
local world = {}

local BOARD, ROWS, LAST_NAME_FILE = "arcade", 10, "last-name.txt"

---@class starfall.WorldTable
---@field rows { rank: integer, name: string, score: number, is_mine: boolean }[]
---@field caption string

local first ---@type hiscore.Online
local client ---@type hiscore.Online? The profile of whoever played last.

world.problem = nil ---@type string?

---Each name is a player of its own. A save may have a player outside the profiles too.
---@param name string
---@return hiscore.Online
local function profile(name)
  return (first:player() or {}).name == name and first or first:profile(name)
end

---@param url string
---@return string? name The one that was entered last.
function world.join(url)
  local joined, problem = require "hiscore.online.love" { url = url }
  if not joined then
    world.problem = "No world table: " .. problem
    return nil
  end
  local name = love.filesystem.read(LAST_NAME_FILE) or (joined:player() or {}).name
  first = joined
  client = name and name ~= "" and profile(name) or first
  return name
end

---@return boolean
function world.is_joined()
  return client ~= nil
end

function world.update()
  if client then
    client:update() -- for every profile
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
  local player = profile(name)
  client, world.problem = player, nil
  love.filesystem.write(LAST_NAME_FILE, name)
  if not player:player() and player:pending() == 0 then
    player:rename(name, function(result, message)
      note_refusal(result, message)
      if not result then -- The score would wait for ever under that name.
        player:rename("Player")
      end
    end)
  end
  note_refusal(player:submit(BOARD, { score = score }, note_refusal))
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
