local check = require "hiscore.cli.commands.check"
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
local locations = require "hiscore.private.locations"
local output = require "hiscore.cli.output"
local replace = require "hiscore.private.restore"
local staging = require "hiscore.cli.staging"
local stores = require "hiscore.cli.stores"

local restore = {
  summary = "Put a backup in the place of a database, and keep what it replaces.",
  example = "backup.db game.db",
}

---@param command table
function restore.declare(command)
  command:argument("BACKUP", "An SQLite file or a Redis URL."):target("source")
  command:argument("STORE", "The same. It may be in use, missing or damaged."):target("store")
end

---@param done integer
---@param total integer
local function progress(done, total)
  output.progress("Restoring", done, total)
end

---@param stem string
---@return hiscore.Location # where nothing is yet
local function place_to_keep(stem)
  local path = ("%s-replaced-%s"):format(stem:gsub("%.db$", ""), os.date("!%Y%m%d-%H%M%S"))
  local location, number = locations.locate(path .. ".db"), 1
  while location.exists do
    number = number + 1
    location = locations.locate(("%s-%d.db"):format(path, number))
  end
  return location
end

---@param kept hiscore.Location
local function tell_kept(kept)
  output.say("Kept what was there as %s.", kept.name)
end

---@param location hiscore.Location
---@return boolean # whether every board can be read from an SQLite file
local function is_sound(location)
  if location.kind ~= "sqlite" or not location.exists then
    return false
  end
  local sound, message, code = locations.sqlite().check(location.path)
  if code == "corrupt" or code == "not_found" then
    return false
  end
  failure.check(sound, message, code)
  local store = stores.open(location, "read")
  local is_listed, names = pcall(store.names, store)
  sound = is_listed and not check.first_damage(location, store, names)
  store:close()
  return sound
end

---@param backup hiscore.DatabaseStore
---@param to hiscore.Location
---@param model? string for its permissions, if it is missing
local function restore_sqlite(backup, to, model)
  local kept = place_to_keep(to.path)
  if is_sound(to) then
    local store = stores.open(to, "write") --[[@as hiscore.DatabaseStore]]
    local function keep()
      staging.build(kept, to.path, function(copy)
        failure.check(store:copy(copy --[[@as hiscore.DatabaseStore]]))
      end)
      tell_kept(kept)
    end
    failure.check(replace.sqlite(backup, store, keep, progress))
    return
  end
  to.kind = "sqlite"
  staging.build(to, to.exists and to.path or model, function(store)
    failure.check(backup:copy(store --[[@as hiscore.DatabaseStore]], progress))
  end, function()
    if staging.move_database(to.path, kept.path) then
      tell_kept(kept)
    end
  end)
end

---@param backup hiscore.DatabaseStore
---@param to hiscore.Location
local function restore_redis(backup, to)
  local store = stores.open(to, "write") --[[@as any]]
  local names, message, code = store:try_names()
  failure.check(names or code == "schema" or nil, message, code) -- a copy that was cut short
  for _, name in ipairs(names or {}) do
    if check.first_damage(to, store, { name }) then
      local key = replace.set_aside(store, name)
      output.say('Kept the damaged board "%s" as the key %s.', name, key)
    end
  end
  if names and names[1] then
    local kept = place_to_keep("redis")
    staging.build(kept, stores.model_of(to), function(copy)
      failure.check(store:copy(copy))
    end)
    tell_kept(kept)
  end
  replace.redis(backup, store, progress)
end

---@param args hiscore.cli.Arguments
function restore.run(args)
  local from, to = locations.locate(args.source), locations.locate(args.store)
  if from.kind == "folder" or to.kind == "folder" then
    failure.misuse('restore takes SQLite files and Redis URLs; for a folder, use "hiscore copy"')
  elseif from.path == to.path or hiscore.same_file(from.path, to.path) then
    failure.misuse("%s is both the backup and the store", to.name)
  elseif not to.path:find("%.db$") then -- with that ending, any file is a damaged database
    locations.expect_store(to)
  end
  if from.kind == "sqlite" and from.exists then
    local sound, message = locations.sqlite().check(from.path)
    failure.check(sound, ("%s; use another backup"):format(tostring(message)))
  end
  local backup = stores.open(from, "read") --[[@as hiscore.DatabaseStore]]
  local names = backup:names()
  local damage = not names[1] and "it has no boards" or check.first_damage(from, backup, names)
  if damage then
    failure.stop("%s cannot be restored: %s; use another backup", from.name, damage)
  end
  if to.kind ~= "redis" then
    restore_sqlite(backup, to, stores.model_of(from))
  elseif from.kind == "sqlite" then
    restore_redis(backup, to)
  else -- Two URLs may lead to one store, so the backup is read before anything is dropped.
    staging.borrow(function(snapshot)
      failure.check(backup:copy(snapshot --[[@as hiscore.DatabaseStore]]))
      restore_redis(snapshot --[[@as hiscore.DatabaseStore]], to)
    end)
  end
  output.say("Restored %s from %s to %s.", output.count(#names, "board"), from.name, to.name)
end

return restore
