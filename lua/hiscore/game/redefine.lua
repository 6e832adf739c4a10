-- Brings the stored options of the served boards and their periods up to date.
local definitions = require "hiscore.private.definitions"
local failure = require "hiscore.private.failure"
local tables = require "hiscore.private.tables"

local check = failure.check

local redefine = {}

---The options with the labels and bounds that are stored, and whether those differ.
---@param wanted hiscore.Options
---@param stored hiscore.Options
---@return hiscore.Options, boolean
local function with_stored_bounds(wanted, stored)
  local options, differs = tables.merged(wanted, { columns = {} }), false
  for i, column in ipairs(wanted.columns) do
    options.columns[i] = tables.merged(column --[[@as table]])
    for _, known in ipairs(stored.columns) do
      if known[1] == column[1] and known.type == column.type then
        for _, setting in ipairs { "label", "min", "max" } do
          differs = differs or known[setting] ~= column[setting]
          options.columns[i][setting] = known[setting]
        end
      end
    end
  end
  return options, differs
end

---Raises "schema" with the cause "clash", and the name as `board`, unless the options fit.
---@param name string
---@param text string the stored options
---@param wanted hiscore.Options
---@param family? string for the failure, if the options are a family's
---@return boolean
function redefine.is_outdated(name, text, wanted, family)
  local options, differs = with_stored_bounds(wanted, check(definitions.stored(name, text)).options)
  local fits, message = definitions.settle(name, text, options)
  if not fits then
    error({ code = "schema", cause = "clash", message = message, board = name, family = family })
  end
  return differs or fits.text ~= text
end

---Takes as much of the options as fits, since a past period may have had other rules.
---@param name string
---@param text string the stored options
---@param options hiscore.Options
---@return hiscore.Definition
local function updated(name, text, options)
  local definition = check(definitions.stored(name, text))
  for _, column in ipairs(options.columns) do
    local change = { column[1], label = column.label }
    if column.type ~= "string" then
      change.min, change.max = column.min or -math.huge, column.max or math.huge
    end
    definition = definitions.alter(name, definition.text, { columns = { change } }) or definition
  end
  return definitions.settle(name, definition.text, options) or definition
end

---@param board hiscore.game.Board
---@param options hiscore.Options
function redefine.update(board, options)
  local catalogue, names = board.game.storage.catalogue, board:stored_names()
  for i = #names, 1, -1 do -- The all-time board is last, so an update that is cut short goes on.
    repeat
      local id, text = check(catalogue:find(names[i]))
      local definition = id and updated(names[i], text, options)
    until not id or definition.text == text or check(catalogue:define(names[i], text, definition))
  end
end

---Changes none of the members. Options clash only while one is stored, which the failure names.
---@param family hiscore.game.Family
---@return string # its record of options
function redefine.family(family)
  local name, options = family.rules.name, family.rules.options
  local text, member = family.game.storage:get("d/" .. name), nil
  repeat
    member = text and family:members(1, 1, member)[1]
  until not member or family.game.storage:count(member, 1)
  if not (text and member) then
    return check(definitions.settle(name, nil, options)).text
  end
  redefine.is_outdated(member, text, options, name) -- raises at a clash
  return updated(name, text, options).text
end

---Changes nothing until every board is known to fit.
---@param storage hiscore.game.Storage
---@param boards hiscore.game.Board[]
---@return string[] missing the names of those that are not stored
function redefine.boards(storage, boards)
  local missing, outdated = {}, {}
  for _, board in ipairs(boards) do
    local name = board.rules.name
    local id, text = check(storage.catalogue:find(name))
    if not id then
      missing[#missing + 1] = name
    elseif
      redefine.is_outdated(name, text, board.rules.options) or not storage:get("r/" .. name)
    then
      outdated[#outdated + 1] = board
    end
  end
  for _, board in ipairs(outdated) do
    redefine.update(board, board.rules.options)
  end
  return missing
end

return redefine
