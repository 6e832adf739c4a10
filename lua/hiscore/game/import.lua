-- Brings rows from elsewhere onto a board, each as a player's.
--
-- An import's record is a stored format: the Unix time at which it began, a hash of its rows, how
-- many of them have counted, and a random stamp. The same rows again carry on from there. With a
-- key the record stays afterwards, among those of scores.lua.
local Lines = require "hiscore.private.lines"
local Players = require "hiscore.game.players"
local Replays = require "hiscore.game.replays"
local clean_name = require "hiscore.game.names"
local failure = require "hiscore.private.failure"
local rows = require "hiscore.game.rows"
local scores = require "hiscore.game.scores"
local secrets = require "hiscore.game.secrets"

local check = failure.check

local BATCH = 1000 -- other writers get a turn after so many rows

---@class hiscore.game.Imported
---@field id? string a player's, or the id that the row had elsewhere
---@field name? string for a new player; by default the id
---@field values table by column; it becomes the row

---@class hiscore.game.ImportOptions
---@field period? string default all time
---@field add? boolean needed where rows add up, if the board has some
---@field key? string under which a repeat counts once
---@field progress? fun(done: integer, total: integer)

---@class hiscore.game.ImportResult
---@field read integer
---@field written integer rows added or updated in this run
---@field resumed integer rows that had counted in an earlier run
---@field aside integer of banned players
---@field erased integer left out, as their players were erased

---Checks every row before any is written.
---@param board hiscore.game.Board
---@param list hiscore.game.Imported[]
---@param now integer
---@return string hash
local function check_all(board, list, now)
  local hash, number, who = "", 0, nil
  local has_run, raised = pcall(function()
    for i, row in ipairs(list) do
      number, who = i, row.name or row.id
      row.name = clean_name(who or failure.raise("invalid", "it has neither an id nor a name"))
      row.values[Replays.COLUMN] = nil -- An export has the ids of replays, but not their bytes.
      hash = secrets.hash(hash .. (row.id or "") .. "\t" .. row.name .. scores.hash(row.values, 0))
      scores.complete(board, row.values, "-", now)
    end
  end)
  if not has_run then
    -- A mistake in the columns is raised as one in an argument, with the reason in brackets.
    local message = type(raised) == "table" and raised.message
      or tostring(raised):match("%((.*)%)$")
    local row = who and ('the row of "%s"'):format(who) or "row " .. number
    failure.raise("invalid", "%s: %s", row, message or error(raised, 0))
  end
  return hash:sub(1, 16)
end

---@generic T
---@param list T[]
---@param first integer
---@return T[]
local function batch_of(list, first)
  local batch = {}
  for i = first, math.min(first + BATCH - 1, #list) do
    batch[i - first + 1] = list[i]
  end
  return batch
end

---Gives the rows of merged players to those into whom they were merged.
---@param game hiscore.game.Game
---@param batch hiscore.game.Imported[]
---@return table<string, hiscore.game.Player> players, string[] ids
local function follow_merges(game, batch)
  local ids, players = {}, {}
  for i, row in ipairs(batch) do
    ids[i] = row.values.player
  end
  local found = game.players:get_all(ids)
  for i, id in ipairs(ids) do
    local player = game.players:follow(found[id])
    ids[i] = player and player.id or id
    players[ids[i]], batch[i].values.player = player, ids[i]
  end
  return players, ids
end

---Gives each row its player's id. A stranger's follows from the store's secret, so it is the same
---in every import.
---@param game hiscore.game.Game
---@param list hiscore.game.Imported[]
local function identify(game, list)
  local secret = game:secret()
  for first = 1, #list, BATCH do
    local batch, given = batch_of(list, first), {}
    for _, row in ipairs(batch) do
      given[#given + 1] = row.id and Players.is_id(row.id) and row.id or nil
    end
    local known = game.players:get_all(given)
    for _, row in ipairs(batch) do
      local origin = row.id and "id\t" .. row.id or "name\t" .. row.name
      row.values.player = known[row.id] and row.id or secrets.hash(secret .. origin, 8)
    end
  end
end

---Raises if a total would pass a bound, which only the rows together can show.
---@param storage hiscore.game.Storage
---@param board hiscore.game.Board
---@param name string
---@param list hiscore.game.Imported[]
local function check_totals(storage, board, name, list)
  local stored, totals = rows.definition(storage, name), {}
  local definition = stored or board:definition()
  local lines = Lines.new(definition.options, definition.fields)
  for _, row in ipairs(list) do
    local id = row.values.player
    local held = stored and not totals[id] and check(storage.catalogue:rows_of(name, id))
    for _, own in ipairs(held or {}) do
      totals[id] = not own.aside and own.line or totals[id]
    end
    local total, message = lines:submit(row.values, totals[id])
    totals[id] = total
    if not total then
      failure.raise("invalid", 'the row of "%s": %s', row.name, message)
    end
  end
end

---Makes the players who are new.
---@param game hiscore.game.Game
---@param batch hiscore.game.Imported[]
---@param now integer
---@return table<string, hiscore.game.Player> by id
local function players_of(game, batch, now)
  while true do
    local expected, players, ids = {}, follow_merges(game, batch)
    local changes = { count = 0 } ---@type table<string, any>
    for i, id in ipairs(ids) do
      local key = Players.key(id)
      if not (players[id] or changes[key]) then
        changes[key] = Players.encode { state = "active", created = now, name = batch[i].name }
        changes.count, expected[key] = changes.count + 1, false
      end
    end
    if changes.count == 0 then
      return players
    end
    game.players.records:write(changes, expected)
  end
end

---Gives a banned player a row that is aside, unless they have one under that retry key.
---@param storage hiscore.game.Storage
---@param name string
---@param values table
---@param retry_key string
local function add_aside(storage, name, values, retry_key)
  local definition = assert(rows.definition(storage, name))
  local line =
    check(Lines.new(Lines.unbounded(definition.options), definition.fields):submit(values))
  local mark = rows.BANNED .. " " .. retry_key
  rows.change(storage, name, values.player, function(own)
    for _, row in ipairs(own) do
      if row.aside == mark then
        return 0
      end
    end
    own[#own + 1] = { id = values.player, line = line, aside = mark }
    return 1
  end)
end

---@param board hiscore.game.Board
---@param part hiscore.game.Part
---@param batch hiscore.game.Imported[]
---@param stamp string tells this batch from any other
---@param result hiscore.game.ImportResult
---@param now integer
local function write_batch(board, part, batch, stamp, result, now)
  local game, keep = board.game, board.rules.options.keep
  local storage, players, list, ids = game.storage, players_of(game, batch, now), {}, {}
  local stored = assert(board:open(part, now, true))
  storage:index(part.name, stored)
  for i, row in ipairs(batch) do
    local id, retry_key = row.values.player, stamp .. "-" .. i
    ids[i] = id
    local state = players[id].state
    result.aside = result.aside + (state == "banned" and 1 or 0)
    -- A total needs its retry key even if its player is banned, and is set aside afterwards.
    if state == "banned" and (storage.is_atomic or keep ~= "sum") then
      add_aside(storage, part.name, row.values, retry_key)
    elseif state ~= "active" and state ~= "banned" then
      result.erased = result.erased + 1
    elseif storage.is_atomic or (keep ~= "sum" and keep ~= "all") then
      list[#list + 1] = row.values
    else
      local _, outcome = check(stored:submit_once(retry_key, row.values))
      result.written = result.written + ((outcome == "added" or outcome == "updated") and 1 or 0)
    end
  end
  local owners = {}
  for _, player in pairs(players) do
    owners[#owners + 1] = player.merged .. player.id
  end
  storage.replays:guard_scores(board, { part.name }, table.concat(owners, " "), nil, function()
    result.written = result.written + check(stored:submit_all(list))
  end)
  for id, player in pairs(storage.is_atomic and {} or game.players:get_all(ids)) do
    if player.state ~= "active" or players[id].state ~= "active" then
      rows.settle(game, id, { part.name })
    end
  end
end

---Raises "invalid" with the cause "needs_add" where the rows could be there already.
---@param board hiscore.game.Board
---@param list hiscore.game.Imported[]
---@param options hiscore.game.ImportOptions
---@param now integer
---@return hiscore.game.ImportResult
return function(board, list, options, now)
  local storage, keep = board.game.storage, board.rules.options.keep
  local part, hash = scores.chosen_part(board, options.period, now), check_all(board, list, now)
  local key = options.key and scores.record_key(board.rules.name, secrets.hash(options.key, 16))
    or "i/" .. part.name .. "/" .. hash
  hash = options.period and secrets.hash(hash .. part.name, 8) or hash
  local record = storage:get(key)
  identify(board.game, list)
  if not record then
    local adds_up = keep == "sum" or keep == "all"
    if adds_up and not options.add and (storage:count(part.name, 1) or 0) > 0 then
      failure.raise_because("invalid", "needs_add", "the board has rows, which these would add to")
    elseif board.can_refuse_totals then
      for first = 1, #list, BATCH do
        follow_merges(board.game, batch_of(list, first))
      end
      check_totals(storage, board, part.name, list)
    end
    local begun = ("%.0f\t%s\t0\t%s"):format(now, hash, secrets.random(8))
    storage:write({ [key] = begun }, { [key] = false })
    record = storage:get(key) or ""
  end
  local start, known_hash, counted, stamp = record:match("^(%d+\t(%x*)\t)(%d+)\t(%x+)$")
  if known_hash ~= hash then
    failure.raise_because("invalid", "conflict", "that retry key was used for other rows")
  end
  local result = { read = #list, written = 0, resumed = tonumber(counted), aside = 0, erased = 0 }
  local stored = board:open(part, now) -- Reading a board must not hold up other writers.
  if stored and stored:is_sealed() then
    storage:write { [key] = result.resumed > 0 and record or false }
    failure.raise("sealed", "the board is sealed")
  end
  for first = result.resumed + 1, #list, BATCH do
    local batch, last = batch_of(list, first), math.min(first + BATCH - 1, #list)
    local next_record = ("%s%d\t%s"):format(start, last, stamp)
    storage:atomically(function()
      write_batch(board, part, batch, stamp .. "-" .. first, result, now)
      if not storage:write({ [key] = next_record }, { [key] = record }) then
        check(nil, "another process is importing the same rows", "busy")
      end
    end)
    record = next_record
    if options.progress then
      options.progress(last, #list)
    end
  end
  if not options.key then
    storage:write { [key] = false }
  end
  return result
end
