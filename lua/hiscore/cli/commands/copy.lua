local batches = require "hiscore.cli.batches"
local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local locations = require "hiscore.private.locations"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local score_file = require "hiscore.cli.score_file"
local staging = require "hiscore.cli.staging"
local stores = require "hiscore.cli.stores"

local copy = {
  summary = "Copy every board into an empty store, to back up or move.",
  example = "game.db backup.db",
}

---@param command table
function copy.declare(command)
  command:argument("STORE", "A folder, an SQLite file or a Redis URL."):target("source")
  command
    :argument("TARGET", 'The same, with no boards. A new one ends in ".db" or "/".')
    :target("target")
  flags.declare(command)
end

---Opens a board whose rows can be submitted to another, with the options for that one.
---@param found hiscore.cli.Place
---@param args hiscore.cli.Arguments
---@param is_for_folder boolean
---@return hiscore.Board board, hiscore.Options options
local function open_source(found, args, is_for_folder)
  if not found.is_file then
    local board = found:find({}, false) or failure.stop("%s was dropped meanwhile", found.name)
    local options = batches.holding_options(board:options())
    for _, column in ipairs(options.columns) do -- stored rows may be past a tightened bound
      column.min, column.max = nil, nil
    end
    return board, options
  end
  local reading = score_file.read(found:source(), args)
  local board = score_file.board(reading)
  if not args.order and not score_file.is_in_order(reading) then
    if not is_for_folder then
      failure.misuse(score_file.NEEDS_ORDER, found.name)
    end
    score_file.read_unsorted(reading)
    board = score_file.board(reading)
  end
  local options = batches.holding_options(board:options())
  options.groups = reading.options.groups
  return board, options
end

---A folder holds only rows, so to or from one a copy submits them.
---@param from hiscore.Location
---@param source hiscore.Store
---@param target hiscore.Store
---@param is_for_folder boolean
---@param args hiscore.cli.Arguments
---@return integer boards, integer rows
local function copy_rows(from, source, target, is_for_folder, args)
  local names, rows = source:names(), 0
  for i, name in ipairs(names) do
    local board, options = open_source(place.new(from, source, name), args, is_for_folder)
    local twin = stores.close_later(target:board(name, options))
    local label = ("Copying board %d of %d"):format(i, #names)
    output.progress(label)
    rows = rows
      + batches.submit(board, twin, is_for_folder, function(done)
        output.progress(label, not is_for_folder and done or nil, #board)
      end)
    board:close()
    twin:close()
  end
  return #names, rows
end

---@param args hiscore.cli.Arguments
function copy.run(args)
  local from, to = locations.locate(args.source), locations.locate(args.target)
  local source, boards, rows = stores.open(from, "read"), 0, 0
  locations.expect_store(to)
  local target = to.exists and stores.open(to, "write")
  if target then
    local is_listed, names = pcall(target.names, target) -- An unfinished copy lists nothing.
    if is_listed and #names > 0 then
      failure.stop("%s already has boards; copy into a new or empty store", to.name)
    end
  end
  local function copy_database(database, into)
    boards = failure.check(database:copy(into, function(done, total)
      rows = done
      output.progress("Copying", done, total)
    end))
  end
  local function fill(store)
    if from.kind == "folder" or to.kind == "folder" then
      boards, rows = copy_rows(from, source, store, to.kind == "folder", args)
    else
      copy_database(source, store)
    end
  end
  if not target or to.kind == "folder" then
    staging.build(to, stores.model_of(from) or target and to.path or nil, fill)
  elseif from.kind == "folder" then -- Only a database's copy is all or nothing.
    staging.borrow(function(store)
      fill(store)
      copy_database(store, target)
    end)
  else
    fill(target)
  end
  score_file.tell_strays(from)
  if to.kind == "folder" and from.kind ~= "folder" then
    output.tell("a folder holds only rows: rules, seals and retry keys were not copied")
  elseif from.kind == "folder" and to.kind ~= "folder" then
    output.tell('a folder holds only rows: "hiscore boards" shows the rules that they now have')
  end
  local copied = ("%s with %s"):format(output.count(boards, "board"), output.count(rows, "row"))
  output.say("Copied %s to %s.", copied, to.name)
end

return copy
