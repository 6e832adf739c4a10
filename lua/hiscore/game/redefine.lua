-- Brings the stored options of the served boards and their periods up to date.
local definitions = require "hiscore.private.definitions"
local failure = require "hiscore.private.failure"
local rows = require "hiscore.game.rows"
local tables = require "hiscore.private.tables"

local check = failure.check

---The options with the labels and bounds that are stored, and whether those differ.
---@param wanted hiscore.Options
---@param stored hiscore.Options
---@return hiscore.Options, boolean
local function with_stored_bounds(wanted, stored)
  local options, differs = tables.merged(wanted, { columns = {} }), false
  for i, column in ipairs(wanted.columns) do
    options.columns[i] = tables.merged(column --[[@as table]])
    for _, known in ipairs(stored.columns) do
      for _, setting in ipairs { "label", "min", "max" } do
        if known[1] == column[1] and known.type == column.type then
          differs = differs or known[setting] ~= column[setting]
          options.columns[i][setting] = known[setting]
        end
      end
    end
  end
  return options, differs
end

---@param storage hiscore.game.Storage
---@param options hiscore.Options
---@param name string of the all-time board or a period's
local function update(storage, options, name)
  for _, column in ipairs(options.columns) do
    local change = { column[1], label = column.label }
    if column.type ~= "string" then
      change.min, change.max = column.min or -math.huge, column.max or math.huge
    end
    local is_altered, message, code = storage.store:alter(name, { columns = { change } })
    -- A past period may lack the column, or have just been dropped.
    check(is_altered or code == "schema" or code == "not_found" or nil, message, code)
  end
  local stored = rows.definition(storage, name)
  local updated = stored and definitions.settle(name, stored.text, options)
  if stored and updated and updated.text ~= stored.text then
    check(storage.catalogue:define(name, stored.text, updated))
  end
end

---Changes nothing until every board is known to fit. One that does not raises "schema" with the
---cause "clash", and its name as `board`.
---@param storage hiscore.game.Storage
---@param boards hiscore.game.Board[]
---@return string[] missing the names of those that are not stored
return function(storage, boards)
  local missing, outdated = {}, {}
  for _, board in ipairs(boards) do
    local name = board.rules.name
    local stored = rows.definition(storage, name)
    if stored then
      local options, differs = with_stored_bounds(board.rules.options, stored.options)
      local fits, message = definitions.settle(name, stored.text, options)
      if not fits then
        error({ code = "schema", cause = "clash", message = message, board = name })
      end
      differs = differs or fits.text ~= stored.text or not storage:get("r/" .. name)
      outdated[#outdated + 1] = differs and board or nil
    end
    missing[#missing + 1] = not stored and name or nil
  end
  for _, board in ipairs(outdated) do
    local names = board:stored_names()
    for i = #names, 1, -1 do -- The all-time board is last, so a start that is cut short goes on.
      update(storage, board.rules.options, names[i])
    end
  end
  return missing
end
