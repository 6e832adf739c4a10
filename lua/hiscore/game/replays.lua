-- A game's replays. A row refers to one by its id, which starts with its first player's, in a
-- column that the server adds. These records are a stored format:
--
--   u/ID/NUMBER   A piece of the bytes. Pieces keep the batches of a copy small.
--   v/ID          When it was stored, or 0 once its rows are written too; a random stamp; its size;
--                 its score's `played_at`; and the names of the stored boards that it was sent for.
--   w/BOARD/ID    Says that a row of that stored board may refer to it.
--   x/TIME/STAMP  A doubt: the starts of keys under w/ whose rows may have gone.
--   y/BOARD       Says that a served board or a family has the column.
--   copying       The Unix time until which a copy of a Redis store needs every replay to stay.
--
-- Rows and records cannot always change together. So a replay is stored before its rows, and a
-- doubt is written before any row goes, and stays until the replays that it covers are swept.
local definitions = require "hiscore.private.definitions"
local failure = require "hiscore.private.failure"
local secrets = require "hiscore.game.secrets"
local tasks = require "hiscore.private.tasks"

local check = failure.check

local COLUMN, PIECE, PAGE = "_replay", 16384, 16
local ID = "%f[%x]" .. ("%x"):rep(32) .. "%f[%X]"
local PATIENCE = 60 -- seconds after which a writer is taken to have died

---@class hiscore.game.Replay
---@field id string
---@field size integer
---@field played_at integer
---@field names string[]
---@field bytes? string until it is stored
---@field stored_at? integer once it is

---@class hiscore.game.Replays
---@field private storage hiscore.game.Storage
---@field private players hiscore.game.Players
---@field private swept? string the last key that `tidy` looked at
local Replays = { COLUMN = COLUMN, ID = ID }
Replays.__index = Replays

---@param storage hiscore.game.Storage
---@param players hiscore.game.Players
---@return hiscore.game.Replays
function Replays.new(storage, players)
  return setmetatable({ storage = storage, players = players }, Replays)
end

---@param options hiscore.Options in full
---@return boolean
function Replays.are_in(options)
  return definitions.find_column(options, COLUMN) ~= nil
end

---@param options hiscore.Options in full
function Replays.add_column(options)
  table.insert(options.columns, { COLUMN, type = "string", label = "replay" })
end

---@param replay hiscore.game.Replay
---@param keeps boolean false to delete them
---@return table # the changes to all its records but that under v/
local function parts_of(replay, keeps)
  local changes = {}
  for at = 1, replay.size, PIECE do
    local key = ("u/%s/%06d"):format(replay.id, math.floor(at / PIECE))
    changes[key] = keeps and replay.bytes:sub(at, at + PIECE - 1)
  end
  for _, name in ipairs(replay.names) do
    changes["w/" .. name .. "/" .. replay.id] = keeps and "1"
  end
  return changes
end

---@param replay hiscore.game.Replay
---@param stored_at integer
---@return string
local function encode(replay, stored_at)
  local stamp, names = secrets.random(4), table.concat(replay.names, " ")
  return ("%d\t%s\t%d\t%d\t%s"):format(stored_at, stamp, replay.size, replay.played_at, names)
end

---@param id string
---@return hiscore.game.Replay?
---@return string|false copying, string|false record which may be damaged
function Replays:get(id)
  local found = self.storage:read { "v/" .. id, "copying" }
  local record, copying = found[1] or "", found[2]
  local stored_at, size, played_at, names = record:match("^(%d+)\t%x+\t(%d+)\t(%d+)\t(.*)")
  if not names then
    return nil, copying, found[1]
  end
  local replay = { id = id, size = tonumber(size), names = {} }
  replay.stored_at, replay.played_at = tonumber(stored_at), tonumber(played_at)
  for name in names:gmatch("%S+") do
    table.insert(replay.names, name)
  end
  return replay, copying, record
end

---@param replay hiscore.game.Replay
---@return string? # nil unless all of them are there
function Replays:bytes(replay)
  local pieces = {}
  self.storage:each("u/" .. replay.id .. "/", function(_, piece)
    pieces[#pieces + 1] = piece
  end)
  local bytes = table.concat(pieces)
  return #bytes == replay.size and bytes or nil
end

---@param replay hiscore.game.Replay
---@return table<string, "shown"|"aside"> # by stored board, the rows that refer to it
---@return hiscore.game.Player? player whose it is now
function Replays:references(replay)
  local first, found, works = replay.id:sub(1, 16), {}, {}
  local player = self.players:follow(self.players:get(first))
  for i, name in ipairs(replay.names) do
    works[i] = function()
      -- In the direction in which a merge moves rows, so that none is missed on its way.
      for id in (player and player.merged .. player.id or first):gmatch("%x+") do
        local rows, message, code = self.storage.catalogue:rows_of(name, id)
        for _, row in ipairs(code ~= "invalid" and check(rows, message, code) or {}) do
          if found[name] ~= "shown" and row.line:find(replay.id, 1, true) then
            found[name] = row.aside and "aside" or "shown"
          end
        end
      end
    end
  end
  self.storage:together(works)
  return found, player
end

---Deletes a replay if no row refers to it, and otherwise the entries of the boards that do not.
---@private
---@param entry string a key under w/
---@param now integer
---@return boolean # false if a copy is under way
function Replays:settle(entry, now)
  local id = entry:sub(-32)
  while true do
    local replay, copying, record = self:get(id)
    if (tonumber(copying) or 0) > now then
      return false
    elseif replay and replay.stored_at + PATIENCE > now then
      return true -- Its own submit will sweep.
    end
    local changes = { [entry] = false }
    local expected = { copying = copying, ["v/" .. id] = record }
    if replay then
      local found, player = self:references(replay)
      if found[entry:sub(3, -34)] then
        return true
      elseif not next(found) then
        changes = parts_of(replay, false)
        changes["v/" .. id] = false
      end
      expected[self.players.key(player and player.id or "")] = player and player.record
    end
    if self.storage:write(changes, expected) then
      return true
    end
  end
end

---@private
---@param start string
---@param after? string
---@param now integer
---@return string? last its last key, if there may be more
---@return boolean is_settled
function Replays:sweep_page(start, after, now)
  local page, works = check(self.storage.catalogue:scan("w/" .. start, after, PAGE)), {}
  local is_settled = true
  for i = 1, #page, 2 do
    works[#works + 1] = function()
      is_settled = self:settle(page[i], now) and is_settled
    end
  end
  if tasks.current() or not works[1] then
    tasks.all(works) -- whose writes share a commit
  else
    self.storage:atomically(function()
      tasks.all(works)
    end)
  end
  return page[2 * PAGE - 1], is_settled
end

---Sweeps what a doubt covers, and then deletes it.
---@private
---@param key string
---@param starts string
---@param now integer
function Replays:resolve(key, starts, now)
  for start in starts:gmatch("%S+") do
    local last, is_settled
    repeat
      last, is_settled = self:sweep_page(start, last, now)
      if not is_settled then
        return
      elseif last then
        tasks.pause()
      end
    until not last
  end
  self.storage:write { [key] = false }
end

---Runs work that may take rows away, and then deletes the replays that only those referred to.
---@param starts string[] of "BOARD/ID", for all such replays
---@param work function
---@param changes? table a score's records, to write first; its reply need not wait for the sweep
---@return any, any # its results
function Replays:guard(starts, work, changes)
  if not (starts[1] or changes) then
    return work()
  end
  local key = ("x/%012d/%s"):format(os.time(), secrets.random(8))
  local may_return = changes and tasks.current()
  changes = changes or {}
  changes[key] = table.concat(starts, " ")
  self.storage:write(changes)
  local first, second = work()
  if may_return then
    tasks.start(function() end, self.resolve, self, key, changes[key], os.time())
  else
    self:resolve(key, changes[key], os.time())
  end
  return first, second
end

---As `guard`, for a write of scores, which may bring a replay.
---@param board hiscore.game.Board
---@param names string[] of the stored boards
---@param ids string of the players, with those merged into them
---@param replay? hiscore.game.Replay
---@param work function
---@return any, any # its results
function Replays:guard_scores(board, names, ids, replay, work)
  if not board.has_replays then
    return work()
  end
  local now, starts = os.time(), {}
  local changes = replay and parts_of(replay, true) or {}
  for _, name in ipairs(names) do
    -- Under "all" no score replaces another, so only its own replay is in doubt.
    local doubted = board.rules.options.keep == "all" and (replay and replay.id or "") or ids
    for id in doubted:gmatch("%x+") do
      starts[#starts + 1] = name .. "/" .. id
    end
    if (board.rules.options.capacity or math.huge) < math.huge then
      -- Anybody's row may be pushed off, so a minute's scores share a doubt, which `tidy` takes.
      changes[("x/%012d/%s"):format(now - now % 60 + 60, name)] = name .. "/"
    end
  end
  if not replay then
    return self:guard(starts, work, changes)
  end
  local key = "v/" .. replay.id
  changes[key], changes.copying = encode(replay, now), 0
  return self:guard(starts, function()
    local first, second = work()
    if not self.storage:write({ [key] = encode(replay, 0) }, { [key] = changes[key] }) then
      changes[key] = encode(replay, 0) -- Another try at this score may have swept it.
      self.storage:write(changes)
    end
    return first, second
  end, changes)
end

---Deletes a player's replays at once, even those that a sweep would leave for now.
---@param player string
function Replays:erase(player)
  self.storage:each("v/" .. player, function(key)
    local replay = self:get(key:sub(3))
    local changes = replay and parts_of(replay, false) or {}
    changes[key] = false
    self.storage:write(changes)
  end)
end

---Resolves the doubts that their writers have left. It also goes slowly through all the replays,
---since a program may have removed rows with the library.
---@param now integer
function Replays:tidy(now)
  local doubts = check(self.storage.catalogue:scan("x/", nil, self.storage.PAGE))
  for i = 1, #doubts, 2 do
    if tonumber(doubts[i]:match("%d+")) + PATIENCE < now then
      self:resolve(doubts[i], doubts[i + 1], now)
      tasks.pause()
    end
  end
  self.swept = self:sweep_page("", self.swept, now)
end

return Replays
