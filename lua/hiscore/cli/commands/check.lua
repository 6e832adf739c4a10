local audit = require "hiscore.game.replay_audit"
local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local locations = require "hiscore.private.locations"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local score_file = require "hiscore.cli.score_file"
local served = require "hiscore.cli.served"
local stores = require "hiscore.cli.stores"

local check = {
  summary = "Read all of a file, a board or a store, and report damage.",
  example = "backup.db",
}

local BATCH = 10000
local DAMAGE = { parse = true, corrupt = true, schema = true }

---@param command table
function check.declare(command)
  place.declare(command)
  flags.declare(command)
end

---Why a board did not open, as its one fault. Any other reason than damage fails the command.
---@param message any
---@param code string?
---@return string[]
local function as_faults(message, code)
  failure.check(DAMAGE[code], message, code)
  return { message }
end

---@param found hiscore.cli.Place
---@param args hiscore.cli.Arguments
---@return string[] faults, integer? rows
local function check_file(found, args)
  args.on_error = "skip"
  local reading = score_file.read(found:source(), args)
  if not reading.board then
    return as_faults(reading.report, reading.code)
  end
  local faults = {}
  for i, skipped in ipairs(reading.report.skipped) do
    faults[i] = ("line %d: %s"):format(skipped.line, skipped.reason)
  end
  return faults, reading.report.rows
end

---@param found hiscore.cli.Place
---@param may_be_gone? boolean whether it is no failure if the board was dropped meanwhile
---@return string[] faults, integer? rows
local function check_stored(found, may_be_gone)
  local board, message, code = found.store:board(found.board_name, { create = false })
  if not board then
    return may_be_gone and code == "not_found" and {} or as_faults(message, code)
  end
  -- Opening has read all of an SQLite board. On Redis, rows are found both by id and by rank.
  local is_read, result = pcall(function()
    if found.location.kind == "redis" then
      failure.check(board:serialize())
      for first = 1, #board, BATCH do
        output.progress("Checking", first, #board)
        board:range(first, first + BATCH - 1)
      end
    end
    return #board
  end)
  board:close()
  if not is_read then
    return { failure.describe(result) }
  end
  return {}, result
end

---Reads all of those boards of a database, and prints nothing.
---@param location hiscore.Location
---@param store hiscore.Store
---@param names string[]
---@return string? damage
function check.first_damage(location, store, names)
  for _, name in ipairs(names) do
    output.progress("Checking")
    local fault = check_stored(place.new(location, store, name), true)[1]
    if fault then
      return fault
    end
  end
end

---Prints a line for the board, or one for each fault.
---@param found hiscore.cli.Place
---@param args hiscore.cli.Arguments
---@return integer faults
local function check_board(found, args)
  output.progress("Checking")
  local name = found.board_name or found.name
  local faults, rows
  if found.is_file then
    faults, rows = check_file(found, args)
  else
    faults, rows = check_stored(found)
  end
  if rows and #faults == 0 then
    output.say("%s: %s, no damage", name, output.count(rows, "row"))
  end
  for _, fault in ipairs(faults) do
    output.say("%s: %s", name, failure.with_flags(fault))
  end
  return #faults
end

---@param args hiscore.cli.Arguments
function check.run(args)
  local location, faults = locations.locate(args.place), 0
  if args.period then
    failure.misuse('check takes a period by the name that "hiscore boards" lists, as --board')
  elseif location.kind == "file" and not args.board then
    faults = check_board(place.new(location), args)
  else
    local store = stores.open(location, "read")
    local names = args.board and { args.board } or store:names()
    if not args.board then
      score_file.tell_strays(location)
    end
    for _, name in ipairs(names) do
      faults = faults + check_board(place.new(location, store, name), args)
    end
    if location.kind == "sqlite" then
      output.progress("Checking")
      failure.check(locations.sqlite().check(location.path))
    end
    local game = faults == 0 and not args.board and served.find(location, store, true)
    if game then
      output.say("%s, no damage", output.count(select(2, game.players:search("", 1)), "player"))
      local found, replays = audit.faults(game)
      for _, fault in ipairs(found) do
        output.say("%s", fault)
      end
      faults = #found
      if faults == 0 and replays > 0 then
        output.say("%s, no damage", output.count(replays, "replay"))
      end
    end
    if #names == 0 then
      output.say("%s has no boards.", location.name)
    end
  end
  if faults > 0 then
    local way_out = place.new(location).is_file and "mend the file, or give the flags that it needs"
      or "restore the store from a backup"
    failure.stop("found %s; %s", output.count(faults, "fault"), way_out)
  end
end

return check
