-- The store under a served game, and the format of what the game keeps there.
--
-- This is a stored format, in its second version; migration.lua has the first. A served board is
-- an indexed board whose id column is `player`, and a period is a board named as periodic.lua says.
-- All else is a record, whose fields are separated by tabs:
--
--   ~game          "2", the store's public id, and its secret. It sorts last, so a copy that is
--                  under way is not yet a game.
--   count          How many players there are.
--   starts         How many times a server has started, which a restore takes back.
--   p/ID           A player: see players.lua.
--   c/, t/, o/     Codes and outside ids: see codes.lua.
--   changed, newest  What tells that a player has changed: see player_records.lua.
--   r/BOARD        The rules that a board's options do not hold: see rules.lua.
--   served         The names of the boards and families of the latest server to start.
--   d/, m/, n/     A family's options and members: see family.lua.
--   k/BOARD/HASH   A retry key that was used for a score: see scores.lua.
--   e/BOARD        The Unix time at which the board was last emptied.
--   i/BOARD/HASH   An import that has not finished: see import.lua.
--   u/ to y/, copying  Replays: see replays.lua.
--   index players  Has the library index its new boards of players: see private/database.lua.
--   operations     A counter whose only use is to be written.
--   probe          Whatever the last check of health wrote.
local Commits = require "hiscore.game.commits"
local OpenBoards = require "hiscore.private.open_boards"
local failure = require "hiscore.private.failure"
local tasks = require "hiscore.private.tasks"

local check = failure.check

local MOST_PRESENT_BOARDS, MOST_PAST_ROWS, ROWS_A_HANDLE = 12000, 250000, 100
local PAGE = 1000

---@class hiscore.game.Storage
---@field store hiscore.Store
---@field catalogue any
---@field records any the catalogue, or what stands in for it while an old store is only read
---@field replays hiscore.game.Replays
---@field is_atomic boolean whether `atomically` makes one transaction
---@field header? string the record of the game, as last read
---@field recover fun() mends a store that has lost that record, or raises
---@field private present hiscore.OpenBoards those that take scores
---@field private past hiscore.OpenBoards
---@field private is_indexed table<hiscore.Board, true>
---@field in_transaction? boolean whether what is read may yet be undone
---@field private commits? hiscore.game.Commits
---@field private loading table<string, hiscore.Task[]> who else waits for a board being read
local Storage = { HEADER = "~game", VERSION = "2", PAGE = PAGE }
Storage.__index = Storage

---@param store any an SQLite or Redis store
---@return hiscore.game.Storage
function Storage.new(store)
  local is_atomic = store.catalogue.begin ~= nil
  local self = setmetatable({
    store = store,
    catalogue = store.catalogue,
    records = store.catalogue,
    is_atomic = is_atomic,
    loading = {},
    present = OpenBoards.new(MOST_PRESENT_BOARDS, is_atomic),
    past = OpenBoards.new(MOST_PAST_ROWS, is_atomic),
    is_indexed = setmetatable({}, { __mode = "k" }),
  }, Storage)
  self.commits = is_atomic and Commits.new(store.catalogue, self) or nil
  return self
end

---@param key string
---@return string?
function Storage:get(key)
  return check(self.records:read { key })[1] or nil
end

---Reads records together with the game's own. If that is gone too, the store was emptied or put
---back to an older format, and a missing record would prove nothing.
---@param keys string[]
---@return (string|false)[]
function Storage:read(keys)
  local count = #keys
  keys[count + 1] = Storage.HEADER
  local values = check(self.records:read(keys))
  if not values[count + 1] then
    self.recover()
    values = check(self.records:read(keys))
  end
  self.header, keys[count + 1], values[count + 1] = values[count + 1], nil, nil
  return values
end

---@return string # the game's own record, as it is now
function Storage:read_header()
  self:read {}
  return self.header
end

---@param changes table<string, string|integer|false>
---@param expected? table<string, string|false>
---@return boolean # false if a record was not as expected
function Storage:write(changes, expected)
  return self:atomically(function()
    return check(self.catalogue:write(changes, expected))
  end, true)
end

---@param prefix string
---@param visit fun(key: string, value: string)
function Storage:each(prefix, visit)
  local after
  repeat
    local page = check(self.records:scan(prefix, after, PAGE))
    for i = 1, #page, 2 do
      visit(page[i], page[i + 1])
    end
    after = page[2 * PAGE - 1]
  until not after
end

---Calls functions that only read. On Redis they run side by side, and share their round trips.
---SQLite has none, so there a task for each would be wasted.
---@param works function[]
---@return any[] # the first result of each
function Storage:together(works)
  if not self.is_atomic then
    return tasks.all(works)
  end
  local results = {}
  for i, work in ipairs(works) do
    results[i] = work()
  end
  return results
end

---Runs `work` in one transaction, where the store has them. Elsewhere its steps must be safe to cut
---short and repeat.
---@param work function
---@param shares? boolean as for `Commits:atomically`
---@return any # its result
function Storage:atomically(work, shares)
  if self.commits then
    return self.commits:atomically(work, shares)
  end
  return work()
end

---As `atomically`, for a change that may find nothing left to do. After a failover that ended in
---"uncertain", the old master would show a write that is about to be lost; a write of our own waits
---for the new one.
---@param work function
---@return any # its result
function Storage:operate(work)
  if not self.is_atomic then
    self:write { operations = 1 }
  end
  return self:atomically(work)
end

---Reads a board. A server does so in slices, and once for all the requests that want it.
---@private
---@param name string
---@param options? hiscore.Options
---@param is_past? boolean those go one at a time, as the bound counts none until it is read
---@return boolean has_tried false if it has waited for another's try instead
---@return hiscore.Board? board, any message, string? code
function Storage:load(name, options, is_past)
  local line = is_past and "" or name
  local task, others = self.is_atomic and tasks.current(), self.loading[line]
  if not task then
    return true, self.store:board(name, options)
  elseif others then
    others[#others + 1] = task
    return false, tasks.wait()
  end
  self.loading[line] = {}
  local has_run, board, message, code =
    tasks.try(self.catalogue.load, self.catalogue, name, options)
  for _, other in ipairs(self.loading[line]) do
    tasks.wake(other)
  end
  self.loading[line] = nil
  return has_run or error(board, 0), board, message, code
end

---A handle that is good until the next call.
---@param name string
---@param options? hiscore.Options with `create`
---@param is_past? boolean whether it takes no more scores
---@return hiscore.Board? board nil if it is not stored
---@return string? message if it has other rules
function Storage:open(name, options, is_past)
  local open = is_past and self.past or self.present
  local board = open:get(name)
  if board and not self.catalogue:is_stale(board) then
    return board
  end
  self:forget(name)
  local has_tried, message, code
  has_tried, board, message, code = self:load(name, options, is_past)
  if not has_tried then
    return self:open(name, options, is_past)
  elseif code == "not_found" or code == "schema" then
    return nil, code == "schema" and message --[[@as string]] or nil
  end
  board = check(board, message, code)
  open:put(name, board, is_past and ROWS_A_HANDLE + (self.is_atomic and board:count() or 0) or 1)
  return board
end

---@param name string
function Storage:forget(name)
  self.present:forget(name)
  self.past:forget(name)
end

function Storage:close()
  self.present:clear()
  self.past:clear()
end

---Deletes a board. A server on SQLite leaves its rows for `Game:tidy` to free.
---@param name string
---@param is_in_slices? boolean
---@return boolean existed
function Storage:drop(name, is_in_slices)
  self:forget(name)
  return self:atomically(function()
    if is_in_slices and self.is_atomic then
      return check(self.catalogue:retire(name))
    end
    return check(self.store:drop(name))
  end)
end

---Repeats a call of the catalogue that does a little at a time, for as long as it has more to do.
---@param method string
---@param name? string of a board; this and the next are its arguments
---@param time? number
function Storage:in_slices(method, name, time)
  local function slice()
    return check(self.catalogue[method](self.catalogue, name, time))
  end
  while self:atomically(slice) do
    tasks.pause()
  end
end

---Comes before a write, so that the player's rows can be found again.
---@param name string
---@param board hiscore.Board
function Storage:index(name, board)
  self.is_indexed[board] = self.is_indexed[board] or check(self.catalogue:index(name, board)) or nil
end

---@param name string
---@param most? integer
---@return integer? # its rows, with those set aside; nil if it is not stored
function Storage:count(name, most)
  return check(self.catalogue:count(name, most, true)) or nil
end

return Storage
