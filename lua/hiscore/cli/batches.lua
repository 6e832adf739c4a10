-- Writes the rows of a board in memory to a stored one.
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
local output = require "hiscore.cli.output"

-- Small enough that a live game's writers get their turn in between.
local BATCH = 10000

local batches = {}

---The options under which a file's rows can wait in memory. Bounds hold only for whole totals.
---@param options hiscore.Options of the board that the rows are for
---@return hiscore.Options
function batches.holding_options(options)
  for _, column in ipairs(options.keep == "sum" and options.columns or {}) do
    column.min, column.max = nil, nil
  end
  options.groups, options.remember = nil, nil
  options.format, options.header, options.decimal, options.encoding = nil, nil, nil, nil
  options.on_error, options.timeout, options.sync = nil, nil, nil
  return options
end

---Fails if a total would be refused, which must not come to light halfway.
---@param source hiscore.Board
---@param target hiscore.Board
local function check_totals(source, target)
  local options = target:options()
  local trial = hiscore.new(options)
  for first = 1, #source, BATCH do
    local rows, ids = source:range(first, first + BATCH - 1), {}
    for i, row in ipairs(rows) do
      ids[i] = row[options.id]
    end
    for _, total in ipairs(target:among(ids)) do
      trial:submit(total) -- One that is already past a bound is left to the real write.
    end
    failure.check(trial:submit_all(rows))
    trial:clear()
    output.progress("Checking", first, #source)
  end
end

---@param source hiscore.Board
---@param target hiscore.Board
---@param is_file boolean a file takes all the rows in one write
---@param on_batch fun(rows_stored: integer)
---@return integer # how many rows were added or updated
function batches.submit(source, target, is_file, on_batch)
  if not is_file and #source > BATCH and target:options().keep == "sum" then
    check_totals(source, target)
  end
  if is_file and #target == 0 and target:options().keep ~= "sum" then
    return (failure.check(target:merge(source))) -- the same, without a table for each row
  end
  local size, changed = is_file and math.max(#source, 1) or BATCH, 0
  for first = 1, #source, size do
    on_batch(first - 1)
    local rows = source:range(first, first + size - 1)
    changed = changed + failure.check(target:submit_all(rows))
  end
  return changed
end

return batches
