-- Brings a configured board's stored options up to date, as the server starts.
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
local values = require "hiscore.cli.values"

---The options with the labels and bounds that are stored, so that opening finds any other clash.
---@param wanted hiscore.Options
---@param stored hiscore.Options
---@return hiscore.Options
local function with_stored_bounds(wanted, stored)
  local options = hiscore.new(wanted):options()
  options.capacity = wanted.capacity
  for _, column in ipairs(options.columns) do
    local known = values.find_column(stored.columns, column[1])
    if known and known[1] == column[1] and known.type == column.type then
      column.label, column.min, column.max = known.label, known.min, known.max
    end
  end
  return options
end

---@param store hiscore.Store
---@param config hiscore.server.BoardConfig
---@return hiscore.Board # the all-time board, created if need be
local function open(store, config)
  local board, message, code = store:board(config.name, config.options)
  if code == "schema" then
    local stored = failure.check(store:board(config.name, { create = false }))
    local options = with_stored_bounds(config.options, stored:options())
    stored:close()
    board, message, code = store:board(config.name, options)
  end
  if code == "schema" then
    failure.stop(
      "the setting boards.%s clashes with the store, so undo the change or use a new name: %s",
      config.name,
      message
    )
  end
  return (failure.check(board, message, code))
end

---@param store hiscore.Store
---@param config hiscore.server.BoardConfig
---@param name string of the all-time board or a period's
local function alter(store, config, name)
  for _, column in ipairs(config.options.columns) do
    local change = { column[1], label = column.label }
    if column.type ~= "string" then
      change.min, change.max = column.min or -math.huge, column.max or math.huge
    end
    local is_altered, message, code = store:alter(name, { columns = { change } })
    -- A past period may lack the column, or have just been dropped.
    failure.check(is_altered or code == "schema" or code == "not_found" or nil, message, code)
  end
end

---Alters nothing until every board is known to fit.
---@param store hiscore.Store
---@param configs hiscore.server.BoardConfig[]
---@return hiscore.Board[]
return function(store, configs)
  local boards, by_name = {}, {}
  for i, config in ipairs(configs) do
    boards[i], by_name[config.name] = open(store, config), config
  end
  for _, name in ipairs(store:names()) do
    local config = by_name[name:match("^[^@]*")]
    if config then
      alter(store, config, name)
    end
  end
  return boards
end
