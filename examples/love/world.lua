-- The world table, the daily challenge and recovery codes, on a `hiscore serve`.
local world = {}

local ROWS, LAST_NAME_FILE = 10, "last-name.txt"

---@alias starfall.Day { key: string, seed: integer, ends_in: integer }

---@class starfall.WorldRow
---@field rank integer
---@field name string
---@field score number
---@field is_mine boolean
---@field replay? string Its id.

---@class starfall.WorldTable
---@field rows starfall.WorldRow[]
---@field caption string
---@field day? starfall.Day Today's challenge, once the server has given it.
---@field problem? string
---@field is_empty boolean False until the server has answered.

local first ---@type hiscore.Online
local client ---@type hiscore.Online The profile of whoever played last, after `join`.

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

---@param player hiscore.Online
---@param name string
local function switch_to(player, name)
  client, world.problem = player, nil
  love.filesystem.write(LAST_NAME_FILE, name)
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
---@param replay string From which the server works out the score for itself.
---@param day? starfall.Day Of the challenge that was played.
function world.record(name, score, replay, day)
  if not client then
    return
  end
  local player = profile(name)
  switch_to(player, name)
  if not player:player() and player:pending() == 0 then
    player:rename(name, function(result, message)
      note_refusal(result, message)
      if not result then -- The score would wait for ever under that name.
        player:rename("Player")
      end
    end)
  end
  -- With its key, a run that ends after midnight counts for the day whose stars it had.
  local options = { replay = replay, period = day and day.key }
  note_refusal(player:submit(day and "daily" or "arcade", { score = score }, note_refusal, options))
end

---@param rank integer
---@return string
local function ordinal(rank)
  local is_teen = rank % 100 >= 11 and rank % 100 <= 13
  return rank .. (not is_teen and ({ "st", "nd", "rd" })[rank % 10] or "th")
end

---The top rows. A player who is further down takes the last place.
---@param title string
---@param board string
---@param period? string
---@return starfall.WorldTable
local function read(title, board, period)
  local top, state, me, problem, about = client:rows(board, { count = ROWS, period = period })
  local rows = {}
  for position, row in ipairs(top) do
    row = position == ROWS and me and me.position > ROWS and me or row
    rows[position] = {
      rank = row.rank,
      name = row.name or "",
      score = row.values.score,
      is_mine = me ~= nil and row.player == me.player,
      replay = row.replay,
    }
  end
  local notes, pending = {}, client:pending()
  notes[1] = problem and "offline" or state == "loading" and "loading" or nil
  notes[#notes + 1] = pending > 0 and pending .. " to send" or nil
  local caption = title
    .. (me and about and (": %s of %d"):format(ordinal(me.rank), about.total) or "")
    .. (notes[1] and (" (%s)"):format(table.concat(notes, ", ")) or "")
  local day = about and about.period
  day = day and day.ends_in > 0 and day or nil
  local is_empty = about ~= nil and about.total == 0
  return { rows = rows, caption = caption, day = day, problem = problem, is_empty = is_empty }
end

---@return starfall.WorldTable?
function world.table()
  return client and read("The world", "arcade")
end

---@return starfall.WorldTable
function world.daily()
  return read("Today", "daily", "day")
end

---Never waits, so ask in each frame until the bytes have come.
---@param row starfall.WorldRow
---@return string? replay
---@return string? problem
function world.replay(row)
  local replay, _, problem = client:replay(row)
  return replay, problem and "No replay: " .. problem
end

---@return string? name Of whoever played last, once the server knows them.
function world.name()
  return (client:player() or {}).name
end

---Gets a new recovery code for that player, which ends their earlier one.
---@param on_result fun(code: string?, message: string?)
function world.code(on_result)
  client:code(on_result)
end

---@param code string
---@param on_result fun(name: string?, message: string?)
function world.sign_in(code, on_result)
  first:sign_in(code, function(player, message)
    if player then
      switch_to(first, player.name)
    end
    on_result(player and player.name, message)
  end)
end

return world
