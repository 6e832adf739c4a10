-- Goes through all of a game's replays, for the commands that check them. It changes nothing, and
-- the game may be in use, so it looks twice before it reports a fault.
local Lines = require "hiscore.private.lines"
local Replays = require "hiscore.game.replays"
local check = require("hiscore.private.failure").check
local rows = require "hiscore.game.rows"

local audit = {}

---Visits each row of those stored boards that have replays, those set aside included.
---@param game hiscore.game.Game
---@param names string[]
---@param visit fun(name: string, row: table, id?: string) the id is that of the row's replay
function audit.each_row(game, names, visit)
  local reader = check(game.storage.catalogue:reader())
  local has_run, raised = pcall(function()
    for _, name in ipairs(names) do
      local definition = rows.definition(game.storage, name)
      if definition and Replays.are_in(definition.options) and check(reader:board(name)) then
        local lines = Lines.new(Lines.unbounded(definition.options), definition.fields)
        for _, part in ipairs { "rows", "aside" } do
          repeat
            local batch = check(reader[part](reader, name))
            for _, item in ipairs(batch) do
              local row = type(item) ~= "number" and check(lines:values(item.line or item))
              if row then
                visit(name, row, row[Replays.COLUMN] ~= "" and row[Replays.COLUMN] or nil)
              end
            end
          until not batch[1]
        end
      end
    end
  end)
  reader:close()
  return has_run or error(raised, 0)
end

---@param game hiscore.game.Game
---@param name string
---@param player string
---@param id string
---@return boolean # whether the player's row there still refers to that replay
local function still_refers(game, name, player, id)
  for _, row in ipairs(check(game.storage.catalogue:rows_of(name, player)) or {}) do
    if row.line:find(id, 1, true) then
      return true
    end
  end
  return false
end

---@param board hiscore.game.Board
---@param row table
---@param id string
---@return hiscore.game.Run? # as its verifier got it, with the row's values; nil if it has gone
function audit.run_of(board, row, id)
  local replays = board.game.storage.replays
  local replay = replays:get(id)
  local bytes = replay and replays:bytes(replay)
  if not (replay and bytes) then
    return nil
  end
  return {
    board = board,
    player = id:sub(1, 16),
    values = row,
    played_at = replay.played_at,
    names = replay.names,
    replay = bytes,
  }
end

---@param storage hiscore.game.Storage
---@param replay hiscore.game.Replay
---@return boolean # whether a sweep is due that will come to it
local function is_in_doubt(storage, replay)
  local doubts = " "
  storage:each("x/", function(_, starts)
    doubts = doubts .. starts .. " "
  end)
  for _, name in ipairs(replay.names) do
    local entry = name .. "/" .. replay.id
    for start in doubts:gmatch("%S+") do
      if entry:sub(1, #start) == start then
        return true
      end
    end
  end
  return false
end

---@param game hiscore.game.Game
---@return string[] faults, integer replays
function audit.faults(game)
  local storage, faults, is_whole, count = game.storage, {}, {}, 0
  local replays = storage.replays
  audit.each_row(game, check(storage.catalogue:names()), function(name, row, id)
    if id and not is_whole[id] then
      local replay = replays:get(id)
      is_whole[id] = replay and replays:bytes(replay) ~= nil
      if not is_whole[id] and still_refers(game, name, row.player, id) then
        local fault = "%s: the replay %s of the player %s is missing"
        faults[#faults + 1] = fault:format(name, id, row.player)
      end
    end
  end)
  storage:each("v/", function(key)
    local id = key:sub(3)
    local replay = is_whole[id] == nil and replays:get(id)
    local is_unused = replay and not next((replays:references(replay)))
    if replay and is_unused and not is_in_doubt(storage, replay) and replays:get(id) then
      faults[#faults + 1] = ("no row refers to the replay %s"):format(id)
    end
    count = count + 1
  end)
  return faults, count
end

return audit
