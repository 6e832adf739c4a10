-- A served game: its players, its boards and their periods. The server and the command both work
-- through this folder, and nothing outside it knows how a game is stored. Whatever fails raises a
-- hiscore.Failure.
local Board = require "hiscore.game.board"
local Family = require "hiscore.game.family"
local Players = require "hiscore.game.players"
local Replays = require "hiscore.game.replays"
local Storage = require "hiscore.game.storage"
local definitions = require "hiscore.private.definitions"
local failure = require "hiscore.private.failure"
local migration = require "hiscore.game.migration"
local redefine = require "hiscore.game.redefine"
local rows = require "hiscore.game.rows"
local rules = require "hiscore.game.rules"
local secrets = require "hiscore.game.secrets"
local tasks = require "hiscore.private.tasks"

local check = failure.check

---@class hiscore.game.Game
---@field storage hiscore.game.Storage for this folder alone
---@field players hiscore.game.Players
---@field replays hiscore.game.Replays
---@field boards? hiscore.game.Board[] those that this process serves, but for families' members
---@field families hiscore.game.Family[]
---@field only_reads? boolean
---@field private at_hand table<string, hiscore.game.Board> members, until they are collected
---@field log fun(line: string)
---@field private by_name table<string, hiscore.game.Board>
---@field private starts? number as recorded with this server's rules
---@field private swept? string the last key that `tidy` looked at
local Game = {}
Game.__index = Game

---@param store hiscore.Store
---@param log? fun(line: string)
---@return hiscore.game.Game
local function new(store, log)
  local storage = Storage.new(store)
  local self = { storage = storage, players = Players.new(storage), by_name = {} }
  self.families, self.at_hand = {}, setmetatable({}, { __mode = "v" })
  self.log, self.replays = log or function() end, Replays.new(storage, self.players)
  storage.replays = self.replays
  function storage.recover()
    if not migration.is_due(storage) then
      -- Never begun anew here: every game would be told that its token is wrong.
      check(nil, "the store has lost its players; restore it from a backup", "io")
    end
    migration.run(storage)
  end
  return setmetatable(self, Game)
end

---@param name? string with its "*"
---@return hiscore.game.Family?
function Game:family(name)
  return self.families[name]
end

---@private
---@param board hiscore.game.Board
function Game:add_family(board)
  local family = Family.new(board)
  self.families[#self.families + 1], self.families[board.rules.name] = family, family
end

---@private
---@param name string
---@return hiscore.game.Family? # that with the longest start
function Game:family_of(name)
  local found
  for _, family in ipairs(rules.is_name(name) and self.families or {}) do
    local stem = family.stem
    if name:sub(1, #stem) == stem and (not found or #stem > #found.stem) then
      found = family
    end
  end
  return found
end

---@private
---@return string # the record of what this server serves
---@return hiscore.game.Board[] # the stored boards that it may have moved into or out of a family
function Game:find_moved()
  local names, is_changed, moved = {}, {}, {}
  for _, list in ipairs { self.boards, self.families } do
    for _, served in ipairs(list) do
      names[#names + 1], is_changed[served.rules.name] = served.rules.name, true
    end
  end
  for name in (self.storage:get("served") or ""):gmatch("%S+") do
    is_changed[name] = not is_changed[name] or nil
  end
  for changed in pairs(self.families[1] and is_changed or {}) do
    local stem = changed:match("^(.*)%*$")
    for _, name in ipairs(stem and check(self.storage.catalogue:listed(stem)) or { changed }) do
      local definition = self:family_of(name) and rows.definition(self.storage, name)
      moved[#moved + 1] = definition and self:board(name) or nil
    end
  end
  return table.concat(names, " "), moved
end

---Makes the store fit what is served. It changes nothing unless all of it can.
---@private
---@return string[] missing the names of the boards that are not stored
---@return fun() record_rules
function Game:fit()
  local storage, served, moved = self.storage, self:find_moved()
  local changes = { starts = 1, served = served } ---@type table<string, any>
  for _, family in ipairs(self.families) do
    family.text, family.fitted = redefine.family(family), {}
    changes["d/" .. family.rules.name] = family.text
    changes["r/" .. family.rules.name] = rules.encode(family.rules, os.time())
    changes["y/" .. family.rules.name] = family.model.has_replays and "1"
  end
  for _, board in ipairs(moved) do
    local name, options = board.rules.name, board.rules.options
    redefine.is_outdated(name, board:definition().text, options, board.family) -- raises at a clash
    changes["r/" .. name] = false
  end
  for _, board in ipairs(self.boards) do
    changes["r/" .. board.rules.name] = rules.encode(board.rules, os.time())
    changes["y/" .. board.rules.name] = board.has_replays and "1"
  end
  local function record_rules()
    for _, board in ipairs(moved) do
      local name = board.rules.name
      check(storage.catalogue:index(name))
      for _, family in ipairs(self.families) do
        if name:sub(1, #family.stem) == family.stem then
          family:enrol(name, family.rules.name == board.family)
        end
      end
    end
    storage:write(changes)
    self.starts = tonumber(storage:get("starts"))
  end
  return redefine.boards(storage, self.boards), record_rules
end

---@param storage hiscore.game.Storage
---@return boolean # whether the store is a game's, in today's format
local function has_header(storage)
  storage.header = storage:get(Storage.HEADER)
  if storage.header and storage.header:match("^[^\t]*") ~= Storage.VERSION then
    check(nil, "the game has a newer format; it needs a later hiscore", "schema")
  end
  return storage.header ~= nil
end

---Opens a game without its configuration.
---@param store hiscore.Store SQLite or Redis
---@param only_reads? boolean then a game of an older format is left as it is
---@return hiscore.game.Game? # nil if no server has used the store
function Game.open(store, only_reads)
  local catalogue = rawget(store --[[@as table]], "catalogue")
  if not catalogue then
    return nil
  end
  local self = new(store)
  local storage = self.storage
  local is_game, is_due = has_header(storage), migration.is_due(storage)
  if is_due and not only_reads then
    migration.run(storage)
  elseif is_due and not is_game then
    storage.records = migration.view(storage)
  end
  self.only_reads = only_reads
  for name in (is_game and storage:get("served") or ""):gmatch("%S*%*") do
    local text = storage:get("d/" .. name) --[[@as string]]
    local settings = rules.decode(storage:get("r/" .. name) --[[@as string]])
    local options = check(definitions.stored(name, text)).options
    self:add_family(Board.new(self, assert(rules.new(name, options, settings))))
  end
  return (is_game or is_due) and self or nil
end

---A board that takes replays no more must still clear a row's when a better score comes.
---@param storage hiscore.game.Storage
---@param served hiscore.game.Rules
local function keep_replays_column(storage, served)
  local name = served.name
  local stored
  if name:find("%*$") then
    local text = storage:get("d/" .. name)
    stored = text and check(definitions.stored(name, text))
  else
    stored = rows.definition(storage, name)
  end
  if stored and Replays.are_in(stored.options) and not Replays.are_in(served.options) then
    Replays.add_column(served.options)
  end
end

---Opens a game for a server, and makes the store fit its boards.
---@param store hiscore.Store SQLite or Redis
---@param served hiscore.game.Rules[]
---@param log fun(line: string)
---@return hiscore.game.Game game
---@return boolean is_new
---@return string[] created the names of the boards that it made
function Game.start(store, served, log)
  local self = new(store, log)
  local storage = self.storage
  self.boards = {}
  for _, settings in ipairs(served) do
    settings.is_served = true
    keep_replays_column(storage, settings)
    local board = Board.new(self, settings)
    if settings.name:find("%*$") then
      self:add_family(board)
    else
      self.boards[#self.boards + 1], self.by_name[settings.name] = board, board
    end
  end
  local is_due = migration.is_due(storage)
  local is_new = not (has_header(storage) or is_due)
  for _, board in ipairs(is_new and served or {}) do
    if (storage:count(board.name, 1) or 0) > 0 and not has_header(storage) then
      failure.raise("io", "the store has scores but no players; restore it from a backup")
    end
  end
  local created, record_rules = self:fit()
  if is_due then
    migration.run(storage)
  elseif is_new then
    migration.write_header(storage, 0)
  end
  for _, board in ipairs(self.boards) do
    local opened, clash = storage:open(board.rules.name, board.rules.options)
    storage:index(board.rules.name, (check(opened, clash, "schema")))
  end
  record_rules()
  return self, is_new, created
end

---Closes the boards, each of which would keep the database open.
function Game:close()
  self.storage:close()
end

---@return string # the store's public id, as it is now
function Game:id()
  return (self.storage:read_header():match("\t(%x*)"))
end

---@return string
function Game:secret()
  return (self.storage:read_header():match("\t%x*\t(%x*)"))
end

---A server knows the boards of its configuration. The command knows those that any server has
---recorded, and before the first has started, all whose rows are players'.
---@param name string
---@return hiscore.game.Board?
function Game:board(name)
  local board = self.by_name[name] or self.at_hand[name] ---@type hiscore.game.Board?
  if not (board or self.boards) and rules.is_name(name) then
    board = self:recorded_board(name)
  end
  local family = not board and self:family_of(name)
  if family then
    board = family.model:member(name)
    self.at_hand[name] = board
  end
  return board
end

---@private
---@param name string
---@return hiscore.game.Board?
function Game:recorded_board(name)
  local storage = self.storage
  local definition, record = rows.definition(storage, name), storage:get("r/" .. name)
  local is_served = record or not storage:get("starts")
  if is_served and definition and rows.are_players(definition.options) then
    local settings = record and rules.decode(record)
      or rules.guess(check(storage.catalogue:names(name .. "@")))
    local found = assert(rules.new(name, definition.options, settings))
    found.is_guess = not record
    self.by_name[name] = Board.new(self, found)
  end
  return self.by_name[name]
end

---@param stored_name string of a board or of one of its periods
---@return hiscore.game.Board? board
---@return string? period its key
function Game:locate(stored_name)
  local board, key = self:board(stored_name:match("^[^@]*")), stored_name:match("@.*@(.*)")
  for _, schedule in ipairs(board and key and board.rules.schedules or {}) do
    if schedule.prefix .. key == stored_name and schedule.calendar:number_of(key) then
      return board, key
    end
  end
  return board and board.rules.name == stored_name and board or nil
end

---Whether a stored board is no board to the game, and holds what must not be shown.
---@param stored_name string
---@return boolean
function Game.hides(_, stored_name)
  return stored_name == migration.OLD_PLAYERS
end

---@param id string
---@return hiscore.game.Board[] # those on whose all-time rows the player may be
function Game:boards_of(id)
  local catalogue, boards = self.storage.catalogue, {}
  local is_indexed = self.storage.records == catalogue
  local names = is_indexed and check(catalogue:boards_of(id)) or check(catalogue:names())
  for _, name in ipairs(names) do
    boards[#boards + 1] = self:board(name)
  end
  return boards
end

---Raises unless the store has every served board, and takes a write.
---@param is_large? boolean since a disk too full for a score may have room for a few bytes
function Game:probe(is_large)
  for _, board in ipairs(self.boards) do
    board:read(nil, 0, function(view)
      return view:count()
    end)
  end
  self:id()
  self.storage:write { probe = secrets.random(8):rep(is_large and 1024 or 1) }
end

---Forgets keys that no retry can bring, a page of them, and more for as long as many are old.
---@private
---@param now integer
function Game:forget_keys(now)
  repeat
    local page = check(self.storage.catalogue:scan("k/", self.swept, Storage.PAGE))
    local old, count = {}, 0
    for i = 1, #page, 2 do
      local name = page[i]:match("^k/([^/]*)")
      local board = self.by_name[name] or self:family_of(name)
      local age = now - tonumber(page[i + 1]:match("^%d+"))
      if board and age > board.rules.remember + rules.MOST_SECONDS_AHEAD then
        old[page[i]], count = false, count + 1
      end
    end
    self.swept = page[2 * Storage.PAGE - 1]
    if count > 0 then
      self.storage:write(old)
    end
    tasks.pause()
  until count < Storage.PAGE / 10
end

---Does what can wait: fits a restored store, drops old periods, and forgets old keys and replays.
---@param now integer
function Game:tidy(now)
  local storage = self.storage
  if (tonumber(storage:read({ "starts" })[1]) or 0) < self.starts then -- A backup was restored.
    local _, record_rules = self:fit()
    record_rules()
  end
  for _, board in ipairs(self.boards) do
    board:tidy(now)
  end
  for _, family in ipairs(self.families) do
    family:tidy(now)
  end
  self:forget_keys(now)
  storage.replays:tidy(now)
  if storage.is_atomic then
    storage:in_slices("tidy")
  else
    check(storage.catalogue:tidy())
  end
end

return Game
