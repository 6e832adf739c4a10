-- Imports a file onto a served board: finds the columns that say whose each row is.
local Players = require "hiscore.game.players"
local batches = require "hiscore.cli.batches"
local failure = require "hiscore.cli.failure"
local found_columns = require "hiscore.cli.found_columns"
local import = require "hiscore.game.import"
local output = require "hiscore.cli.output"
local served = require "hiscore.cli.served"
local tables = require "hiscore.private.tables"
local values = require "hiscore.cli.values"

local served_import = {}

-- The surest first.
local ID_LABELS = { "player_id", "playerid", "user_id", "userid", "player", "id" }
local NAME_LABELS = { "name", "player_name", "username", "nickname", "nick", "gamertag" }
-- Stands in for a default of "now", which would make a repeat of the import look like other rows.
local NO_TIME = 0
local SAMPLED_ROWS = 100
local NOTES = {
  { "resumed", "carried on after the %s that an earlier run had imported" },
  { "aside", "set aside %s of banned players" },
  { "erased", "left out %s of erased players" },
}

---@param survey hiscore.Survey
---@param options hiscore.Options of the board
---@param id_flag? string
---@return hiscore.Column? ids, hiscore.Column? names
local function find_players(survey, options, id_flag)
  local spare = {}
  for _, column in ipairs(survey.columns) do
    local own = values.find_column(options.columns, column.label or column[1])
    spare[#spare + 1] = not (own and own[1] ~= options.id) and column or nil
  end
  local function take(labels)
    for _, label in ipairs(labels) do
      local column = values.find_column(spare, label)
      if column then
        return table.remove(spare, tables.index_of(spare, column))
      end
    end
  end
  local named = id_flag and id_flag ~= "false" and values.column(spare, id_flag)
  local ids = take(named and { named[1] } or id_flag and {} or ID_LABELS)
  local names = take { served.name_column(options) } or take(NAME_LABELS)
  local is_bare = ids and not id_flag and values.find_column({ ids }, "id")
  if is_bare and ids.counts.places == survey.rows and ids.counts.last_place == survey.rows then
    -- Row numbers would make one player of the first rows of any two files.
    local advice = 'the column "id" may only number the rows; give --id id if it tells the players '
    failure.misuse(advice .. "apart, or else --id false")
  elseif not (ids or names) then
    names = found_columns.id_candidates(spare, {})[1] or { served.name_column(options) }
  end
  return ids, names
end

---The options under which the file's rows wait in memory.
---@param board hiscore.Options
---@param survey hiscore.Survey
---@param id_flag? string
---@return hiscore.Options
function served_import.holding_options(board, survey, id_flag)
  local ids, names = find_players(survey, board, id_flag)
  local options, name = tables.merged(board, { columns = {} }), served.name_column(board)
  local columns = options.columns
  columns[1] = ids and { board.id, type = "string", label = ids.label or ids[1] }
  columns[#columns + 1] = names and { name, type = "string", label = names.label or names[1] }
  for _, column in ipairs(board.columns) do
    ---@cast column hiscore.Column
    local is_stamp = column.type == "time" and column.default == "now"
    local held = tables.merged(column, is_stamp and { default = NO_TIME } or {})
    held.min = not is_stamp and held.min or nil
    columns[#columns + 1] = column[1] ~= board.id and held or nil
  end
  options.id, options.capacity = columns[1][1], nil
  return batches.holding_options(options)
end

---A new board that is made of a game's export has its players, so that `erase` and `ban` reach it.
---Their names are the game's to give.
---@param game hiscore.game.Game
---@param reading hiscore.cli.Reading whose id was guessed
---@return hiscore.Options? # nil unless the file is such an export
function served_import.options_of_export(game, reading)
  local is_export = false
  for _, row in ipairs(reading.board:range(1, SAMPLED_ROWS)) do
    is_export = is_export or row.player ~= nil and game.players:get(tostring(row.player)) ~= nil
  end
  if not is_export then
    return nil
  end
  local options = tables.merged(reading.options, { id = "player" })
  options.columns = tables.merged(options.columns)
  local names = table.remove(options.columns, 2)
  if names and names[1] ~= served.name_column(options) then
    table.insert(options.columns, 2, names)
  end
  values.column(options.columns, "player").type = "string"
  return options
end

---@param found hiscore.cli.Place
---@param source hiscore.Board with the options of `holding_options`
---@param add? boolean
---@return integer # how many rows were added or updated
function served_import.submit(found, source, add)
  local options = found:options()
  local list, name_column = {}, served.name_column(options)
  for i, row in ipairs(source:range()) do
    local name = row[name_column] ~= "" and row[name_column] or nil
    local id = row[options.id] or Players.is_id(name) and name or nil
    row[options.id], row[name_column], row.rank, row.position = nil, nil, nil, nil
    for _, column in ipairs(options.columns) do
      if column.default == "now" and row[column[1]] == NO_TIME then
        row[column[1]] = nil
      end
    end
    list[i] = { id = id, name = name, values = row }
  end
  local result ---@type hiscore.game.ImportResult
  local stored = 0
  local function progress(done, total)
    stored = done
    output.progress("Importing", done, total)
  end
  failure.guard(function()
    local choices = { period = found.period, add = add, progress = progress }
    result = import(assert(found.served), list, choices, os.time())
  end, function()
    return stored > 0 and "repeat the import to carry on; no row counts twice" or nil
  end)
  for _, note in ipairs(NOTES) do
    if result[note[1]] > 0 then
      output.tell(note[2], output.count(result[note[1]], "row"))
    end
  end
  return result.written
end

return served_import
