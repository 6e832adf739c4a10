-- Reads and writes players' records. On SQLite those that were read are cached; on Redis, a check
-- of a cache would cost as much as the reading.
--
-- Two records show whether what was read still holds. `changed` gets a random value whenever
-- players change, since a counter could come back to a value after a restore. If just one did, the
-- value before and that player's id may follow, after tabs. `newest` is the key of the last player
-- to register, so a store that lacks the newest whom we know of has been put back.
local check = require("hiscore.private.failure").check
local hiscore = require "hiscore"
local secrets = require "hiscore.game.secrets"

local MOST_CACHED = 131072 -- about 30 MB
local READ_AHEAD, PREFIX = 250, "p/"
-- The cache is a board, where the collector has nothing to trace, and C can find the names.
local CACHE = {
  id = "player",
  order = {},
  keep = "last",
  columns = {
    { "player", type = "string" },
    { "name", type = "string" },
    { "record", type = "string" },
  },
}

---@class hiscore.game.PlayerRecords
---@field private storage hiscore.game.Storage
---@field private cache hiscore.Board
---@field private version any the store's when the cache was last found right; nil after a write
---@field private header? string as it was then, as are the next two
---@field private changed? string
---@field private newest? string|false
---@field private ahead? string the key after which reading ahead goes on
---@field private generation integer
local Records = {}
Records.__index = Records

---@param storage hiscore.game.Storage
---@return hiscore.game.PlayerRecords
function Records.new(storage)
  return setmetatable({ storage = storage, cache = hiscore.new(CACHE), generation = 0 }, Records)
end

---@param id string
---@return string
function Records.key(id)
  return PREFIX .. id
end

---@param record string
---@return string? # nil if the player is erased, or the record damaged
function Records.name_in(record)
  return record:match("^%l+\t%d+\t%d\t([^\t]*)\t")
end

---Not for use within a transaction.
---@return integer # which differs whenever a record that was read may have changed
function Records:stamp()
  local storage = self.storage
  local version = storage.is_atomic and storage.catalogue:version() or nil
  if not version or version ~= self.version then
    local known = self.newest
    local found = storage:read { "changed", "newest", "count", known or nil }
    local changed, before, id = (found[1] or ""):match("^(%x*)\t?(%x*)\t?(.*)")
    -- A game that has neither record cannot be told from its backups.
    local is_same_game = storage.header == self.header and (found[4] or found[1] and not known)
    if not (is_same_game and changed == self.changed) then
      self.generation = self.generation + 1
      if is_same_game and before == self.changed and id ~= "" then
        self.cache:remove(id)
      else
        self.cache:clear()
        self.ahead = (tonumber(found[3]) or 0) < MOST_CACHED and PREFIX or nil
      end
    end
    self.version, self.header, self.changed, self.newest =
      version, storage.header, changed, found[2]
  end
  return self.generation
end

---@return hiscore.Board? # the players who are cached, if they can be known to be right
function Records:cached()
  local storage = self.storage
  if not (self.version and self.version == storage.catalogue:version()) then
    if not storage.is_atomic or storage.in_transaction then
      return nil
    end
    self:stamp()
  end
  return self.cache
end

---@param ids string[]
---@return (string|false)[] # in their order
function Records:read(ids)
  local cache, records, keys = self:cached(), {}, {}
  for i = 1, #ids do
    local row = cache and cache:get(ids[i])
    records[i] = row and row.record or false
    if not row then
      keys[#keys + 1] = Records.key(ids[i])
    end
  end
  if cache and not keys[1] then
    return records
  end
  local found, taken = self.storage:read(keys), 0
  -- Where all players fit, a miss also reads on in order, which is several times cheaper a player.
  local read = {}
  if cache and self.ahead and self.storage.records == self.storage.catalogue then
    read = check(self.storage.catalogue:scan(PREFIX, self.ahead, READ_AHEAD))
    self.ahead = read[2 * READ_AHEAD - 1]
  end
  for i = 1, #ids do
    if not records[i] then
      taken = taken + 1
      records[i], read[#read + 1], read[#read + 2] = found[taken], keys[taken], found[taken]
    end
  end
  -- After another's commit, these players may be newer than `newest`.
  if cache and self.version == self.storage.catalogue:version() then
    if #cache >= MOST_CACHED then
      cache:clear()
    end
    for i = 1, #read, 2 do
      local name = read[i + 1] and Records.name_in(read[i + 1])
      if name then
        cache:submit { player = read[i]:sub(#PREFIX + 1), name = name, record = read[i + 1] }
      end
    end
  end
  return records
end

---As the storage's `write`.
---@param changes table<string, any> with `newest` if they only add that player
---@param expected table<string, string|false>
---@param id? string if they only change that player
---@return boolean
function Records:write(changes, expected, id)
  local storage = self.storage
  return storage:atomically(function()
    self.version = nil -- so the cache rests until the transaction is over, however it ends
    changes.changed = not changes.newest and secrets.random(8) or nil
    if id and changes.changed and storage.is_atomic then
      local before = (storage:get("changed") or ""):match("^%x*")
      changes.changed = table.concat({ changes.changed, before, id }, "\t")
    end
    local is_written = storage:write(changes, expected)
    self.header = is_written and self.header or nil -- A second try must read afresh.
    return is_written
  end, true)
end

return Records
