-- A PLACE: a score file, or a board of a store. Finding one creates and changes nothing.
local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local hiscore = require "hiscore"
local locations = require "hiscore.private.locations"
local output = require "hiscore.cli.output"
local score_file = require "hiscore.cli.score_file"
local served = require "hiscore.cli.served"
local stores = require "hiscore.cli.stores"
local tables = require "hiscore.private.tables"

local MOST_NAMES_LISTED = 5

---@class hiscore.cli.Place
---@field location hiscore.Location
---@field name string for messages
---@field is_file boolean also in a folder
---@field board_name? string
---@field store? hiscore.Store
---@field board? hiscore.Board nil until it is created
---@field game? hiscore.game.Game if a server has used the store
---@field served? hiscore.game.Board then writes go to that, and `board` is only there for reading
---@field period? string of `served`
---@field keeps_order? boolean whether a file's rows are left as they stand, for want of --order
---@field doubt? string a message, if a file's rows could be best first or worst first
local Place = {}
Place.__index = Place

local place = {}

---@param command table from argparse
function place.declare(command)
  command
    :argument("PLACE", "A score file; or a folder, an SQLite file or a Redis URL, with --board.")
    :target("place")
  command:option("--board", "The board of a store."):argname("NAME"):overwrite(false)
  served.declare_period(command)
end

---@param location hiscore.Location
---@param store? hiscore.Store
---@param board_name? string
---@return hiscore.cli.Place
function place.new(location, store, board_name)
  return setmetatable({
    location = location,
    store = store,
    board_name = board_name,
    is_file = location.kind == "file" or location.kind == "folder",
    name = board_name and ('board "%s" of %s'):format(board_name, location.name) or location.name,
  }, Place)
end

---@return string # of a score file, or of a folder's board
function Place:file_path()
  if not self.board_name then
    return self.location.path
  end
  return failure.check(hiscore._internal.programs.board_path(self.location.path, self.board_name))
end

---@param is_for_writing? boolean
---@return hiscore.cli.Source
function Place:source(is_for_writing)
  local path = self:file_path()
  local function open(given)
    local options = tables.merged({ create = false }, given)
    if self.store then
      return self.store:board(self.board_name, options)
    end
    return hiscore.open(path, options)
  end
  return { name = self.name, path = path, open = is_for_writing and open or nil }
end

---Fails if a write would spoil the file.
---@param reading hiscore.cli.Reading
function Place:check_writable(reading)
  local way_out = '"hiscore import --create" makes a score file of it'
  if reading.is_json then
    failure.stop("%s is JSON, which the command only reads; %s", self.name, way_out)
  elseif reading.ranks then
    local problem = 'a write would leave the ranks in the column "%s" of %s wrong; %s, without them'
    failure.stop(problem, reading.ranks, self.name, way_out)
  elseif reading.report.ignored[1] then
    local advice = 'a write would drop the column "%s" of %s; name every column in --columns'
    failure.stop(advice, reading.report.ignored[1], self.name)
  elseif reading.doubt then
    failure.misuse("%s", reading.doubt)
  end
end

---@param args hiscore.cli.Arguments
---@param is_for_writing boolean
---@return hiscore.Board?
function Place:find_file(args, is_for_writing)
  if args.group then -- any column of a file will do
    args.groups = { args.group:match("^[^=]*") }
  end
  local reading = score_file.read(self:source(is_for_writing), args)
  if reading.code == "not_found" then
    return nil
  elseif reading.board and is_for_writing then
    self:check_writable(reading)
    self.keeps_order = not args.order
      and (#reading.options.order == 0 or not score_file.is_in_order(reading))
  elseif reading.board and reading.doubt then
    self.keeps_order, self.doubt = true, reading.doubt
  end
  if self.keeps_order and ((args.keep or "all") ~= "all" or args.capacity) then
    failure.misuse("%s", self.doubt or score_file.NEEDS_ORDER:format(self.name))
  elseif self.keeps_order then
    score_file.read_unsorted(reading)
  end
  return score_file.board(reading)
end

---Sets `board`, if there is one.
---@param args hiscore.cli.Arguments
---@param is_for_writing boolean
---@return hiscore.Board?
function Place:find(args, is_for_writing)
  output.progress("Reading")
  if self.is_file then
    self.board = self:find_file(args, is_for_writing)
  else
    local board, message, code = self.store:board(self.board_name, { create = false })
    if code ~= "not_found" then
      if not board then
        message = ("%s: %s"):format(self.name, message)
      end
      self.board = stores.close_later(board, message, code)
      flags.check_against(args, self.board:options())
    end
  end
  return self.board
end

---Sets `game`, `served` and `period`, as far as they apply.
---@param period? string
---@param only_reads boolean
---@return hiscore.game.Board?
function Place:find_served(period, only_reads)
  self.game = self.store and served.find(self.location, self.store, only_reads)
  if self.game and self.game:hides(self.board_name) then
    failure.stop('%s is the server\'s own; "hiscore players" lists its players', self.name)
  elseif self.game then
    self.served, self.period = self.game:locate(self.board_name)
  end
  if period and (self.period or not self.served) then
    failure.misuse("--period goes with a board that a server serves, which %s is not", self.name)
  elseif period then
    self.period, self.name = period, ('period "%s" of %s'):format(period, self.name)
    failure.set_period(period)
  end
  return self.served
end

---@return hiscore.Options
function Place:options()
  return (self.served and self.served.rules.options) or self.board:options()
end

---@return boolean # whether the ids are those of a served game's players
function Place:has_players()
  return self.game ~= nil and self:options().id == "player"
end

---Whether `change` takes a row off a board in memory, or alters one.
---@param board hiscore.Board
---@param change fun(board: hiscore.Board)
---@return boolean
local function loses_a_row(board, change)
  local lines = {}
  local function count_lines(step)
    for line in failure.check(board:serialize { format = "tsv" }):gmatch("[^\n]+") do
      lines[line] = (lines[line] or 0) + step
    end
  end
  count_lines(1)
  change(board)
  count_lines(-1)
  for _, missing in pairs(lines) do
    if missing > 0 then
      return true
    end
  end
  return false
end

---Has `change` write to the board. A file is backed up first if a rehearsal loses one of its rows.
---@param change fun(board: hiscore.Board)
function Place:write(change)
  local board = self.board --[[@as hiscore.Board]]
  if self.is_file and #board > 0 then
    local path = self:file_path()
    if loses_a_row(failure.check(hiscore.load(path, board:options())), change) then
      failure.check(hiscore._internal.programs.back_up(path))
    end
  end
  change(board)
end

---Creates the board, and its store if need be, and has `fill` write to it. If that fails they go
---again, unless another process has written to them too. Several processes may do this at once,
---which whole_board.lua would refuse.
---@param options hiscore.Options
---@param fill fun(board: hiscore.Board)
function Place:create(options, fill)
  local new_paths = not self.location.exists and stores.missing_paths(self.location.path)
  failure.guard(function()
    if self.board_name then
      failure.check(hiscore._internal.stores.clean_board_name(self.board_name))
      self.store = self.store or stores.open(self.location, "create")
      self.board = stores.close_later(self.store:board(self.board_name, options))
    else
      self.board = stores.close_later(hiscore.open(self.location.path, options))
    end
    fill(self.board --[[@as hiscore.Board]])
  end, function()
    local count = self.board and #self.board or 0
    if count > 0 then
      return "the new board has " .. output.count(count, "row")
    elseif self.store then
      failure.check(not self.board or self.store:drop(self.board_name))
      if new_paths and #self.store:names() == 0 then
        stores.remove(new_paths)
      end
    end
  end)
  output.tell("created %s: %s", self.name, flags.describe(options))
end

---@param store hiscore.Store
---@return string
local function list_boards(store)
  local names = store:names()
  if #names > MOST_NAMES_LISTED then
    return '"hiscore boards" lists its ' .. output.count(#names, "board")
  end
  return #names == 0 and "it has no boards" or ('it has "%s"'):format(table.concat(names, '", "'))
end

---Opens the PLACE of a command. It has neither `board` nor `served` only if it was given --create.
---@param args hiscore.cli.Arguments
---@param access "read"|"write"|"add" of which "add" takes --create
---@return hiscore.cli.Place
function place.open(args, access)
  local location = locations.locate(args.place)
  local self = place.new(location, nil, args.board)
  if args.board then
    locations.expect_store(location)
    self.store = location.exists and stores.open(location, access == "read" and "read" or "write")
      or nil
  elseif location.kind ~= "file" then
    local boards = location.exists and "; " .. list_boards(stores.open(location, "read")) or ""
    failure.misuse("%s is a store, so name a board with --board%s", location.name, boards)
  end
  if args.create and not (location.exists or args.board) and args.place:lower():find("%.json$") then
    failure.misuse('a score file is TSV or CSV; "hiscore export" writes JSON')
  elseif self:find_served(args.period, access == "read") then
    if access == "write" and self.served:is_unmade() then
      failure.stop("%s has had no score yet", self.name)
    end
    -- To an import, --id names a column of its file.
    local rules = tables.merged(args, { id = not args.file and args.id or false })
    flags.check_against(rules, self:options())
    output.progress("Reading")
    self.board = access == "read" and self.served:read(self.period, os.time(), stores.close_later)
      or nil
  elseif not (location.exists and self:find(args, access ~= "read")) and not args.create then
    local way_out = self.store and list_boards(self.store) or "check the path"
    way_out = access == "add" and way_out .. "; --create makes it" or way_out
    failure.stop("there is no %s; %s", location.exists and self.name or location.name, way_out)
  end
  return self
end

---Whether FILE is where the rows of PLACE are, also if that is a board of a folder.
---@param args hiscore.cli.Arguments
---@return boolean
function place.is_same_as_file(args)
  local path = args.board and hiscore._internal.programs.board_path(args.place, args.board)
  return hiscore.same_file(args.file, args.place)
    or hiscore.same_file(args.file, path or args.place)
end

---@param what string
---@param flag string that gives it
function Place:refuse_for_want_of(what, flag)
  local way_out = self.is_file and "name one with" or "import its rows into a new board with"
  failure.misuse("%s has no %s; %s %s", self.name, what, way_out, flag)
end

---@param id string
---@return hiscore.Row # the player's best
function Place:row_of(id)
  if not self.board:options().id then
    self:refuse_for_want_of("column of players", "--id")
  end
  if self.served and not self.board:get(id) then
    served.player(self.game, id)
  end
  return self.board:get(id)
    or failure.stop('there is no player "%s" on %s; ids match exactly, case too', id, self.name)
end

return place
