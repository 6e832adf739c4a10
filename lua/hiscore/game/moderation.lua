-- What an operator does to players and boards. Each can be repeated if it was cut short.
local Lines = require "hiscore.private.lines"
local Players = require "hiscore.game.players"
local failure = require "hiscore.private.failure"
local rows = require "hiscore.game.rows"
local tasks = require "hiscore.private.tasks"

local check = failure.check

local moderation = {}

---@param game hiscore.game.Game
---@param id string
---@param is_banned boolean
---@return hiscore.game.Player player
---@return integer moved rows that were set aside, or brought back
function moderation.ban(game, id, is_banned)
  local player
  local moved = game.storage:operate(function()
    player = game.players:change(id, function(found)
      found.state = is_banned and "banned" or "active"
    end)
    return rows.settle(game, id)
  end)
  return player, moved
end

---Destroys a player, those merged into them, and all their rows. Only the ids stay, so that their
---games can be told.
---@param game hiscore.game.Game
---@param id string of a player in any state but "merged"
---@return integer destroyed
function moderation.erase(game, id)
  return game.storage:operate(function()
    local leaving = game.players:change(id, function(player)
      if player.state == "merged" then
        Players.expect_active(player) -- which raises, and says into whom
      end
      player.state = player.state == "erased" and player.state or "leaving"
    end, true)
    local destroyed = rows.settle(game, id)
    for own in (leaving.merged .. id):gmatch("%x+") do
      check(game.storage.catalogue:unlist(own))
      game.storage.replays:erase(own)
    end
    game.players:change(id, function(player)
      local others = game.players:merged_into(player)
      for _, other in ipairs(others) do
        other.state = "erased"
      end
      player.state = "erased"
      return others
    end, true)
    return destroyed
  end)
end

---A program may have given rows to an id that is no player's.
---@param game hiscore.game.Game
---@param id string
local function expect_known(game, id)
  if not check(game.storage.catalogue:boards_of(id))[1] then
    game.players:need(id)
  end
end

---@param board hiscore.game.Board
---@param id string
---@param part hiscore.game.Part
---@return string[] # that period; or the player's periods, newest first, and then all time
local function names_with(board, id, part)
  local names, prefix = { part.name }, board.rules.name .. "@"
  for _, name in ipairs(part.period and {} or check(board.game.storage.catalogue:boards_of(id))) do
    if name:sub(1, #prefix) == prefix then
      table.insert(names, 1, name)
    end
  end
  return names
end

---@param board hiscore.game.Board
---@param name string
---@return hiscore.Lines? # nil if it is not stored; Redis's index names a dropped board for a while
local function lines_of(board, name)
  local definition = rows.definition(board.game.storage, name)
  return definition and Lines.new(definition.options, definition.fields)
end

---@param values table
---@param model table
---@param columns table whose keys say which to compare
---@return boolean
local function agree(values, model, columns)
  for column in pairs(columns) do
    if values[column] ~= model[column] then
      return false
    end
  end
  return true
end

---The player's best row that is not aside, of those that `is_wanted` takes.
---@param own hiscore.game.Row[]
---@param lines hiscore.Lines
---@param is_wanted? fun(values: table): boolean
---@return hiscore.game.Row?
local function best_of(own, lines, is_wanted)
  local best
  for _, row in ipairs(own) do
    if not row.aside and (not is_wanted or is_wanted(check(lines:values(row.line)))) then
      best = best and check(lines:keys(best.line)) <= check(lines:keys(row.line)) and best or row
    end
  end
  return best
end

---Sets aside the row at a position, and the same score in the latest period of each kind that has
---it.
---@param board hiscore.game.Board
---@param id string
---@param wanted? string
---@param position integer
---@param now integer
---@return integer removed
local function remove_one(board, id, wanted, position, now)
  local model = board:read(wanted, now, function(view)
    return view:at(position)
  end)
  if not model or model.player ~= id then
    failure.raise("not_found", "the row at position %d is not that player's", position)
  end
  model.rank, model.position = nil, nil
  local removed, is_done = 0, {}
  for _, name in ipairs(names_with(board, id, board:part(wanted, now))) do
    local kind = name:match("^[^@]*@?[^@]*")
    local lines = not is_done[kind] and lines_of(board, name)
    if lines then
      local count = rows.change(board.game.storage, name, id, function(own)
        local row = best_of(own, lines, function(values)
          return agree(values, model, model)
        end)
        if row then
          row.aside = rows.REMOVED
        end
        return row and 1 or 0
      end)
      removed, is_done[kind] = removed + count, count > 0
    end
  end
  return removed
end

---Sets a player's rows aside, with those that a merge left under another id.
---@param board hiscore.game.Board
---@param id string
---@param choice { period: string?, position: integer? } without a period, it covers them all
---@param now integer
---@return integer removed
function moderation.remove(board, id, choice, now)
  local storage, part = board.game.storage, board:part(choice.period, now)
  expect_known(board.game, id)
  if choice.position then
    board:open(part, now) -- Reading a board must not hold up other writers.
  end
  return storage:operate(function()
    if choice.position then
      return remove_one(board, id, choice.period, choice.position, now)
    end
    local removed, player = 0, board.game.players:get(id)
    -- An id that is no player's may be any text, so it is taken whole.
    for own in player and (player.merged .. id):gmatch("%x+") or id:gmatch(".+") do
      for _, name in ipairs(names_with(board, own, part)) do
        removed = removed + rows.set_aside(storage, name, own, rows.REMOVED)
      end
    end
    if removed == 0 and player and player.state == "merged" then
      Players.expect_active(player) -- which raises, and says into whom
    end
    return removed
  end)
end

---Brings back what `remove` took, on every board.
---@param game hiscore.game.Game
---@param id string
---@return integer reinstated
function moderation.reinstate(game, id)
  return game.storage:operate(function()
    local player, count = game.players:get(id), 0
    Players.expect_active(player)
    for own in (assert(player).merged .. id):gmatch("%x+") do
      for _, name in ipairs(check(game.storage.catalogue:boards_of(own))) do
        count = count + rows.bring_back(game.storage, name, own, rows.REMOVED)
      end
    end
    rows.settle(game, id)
    return count
  end)
end

---Changes the player's best row on one stored board, of those that agree with the model.
---@param board hiscore.game.Board
---@param name string
---@param id string
---@param changes table by column
---@param model table
---@return integer updated
local function update_on(board, name, id, changes, model)
  local lines = lines_of(board, name)
  if not (lines and lines:has_columns(changes)) then
    return 0
  end
  return rows.change(board.game.storage, name, id, function(own)
    local row = best_of(own, lines, function(values)
      return agree(values, model, changes)
    end)
    if row then
      local line, keys = check(lines:update(changes, row.line))
      row.arrival, row.line = keys == lines:keys(row.line) and row.arrival or nil, line
    end
    return row and 1 or 0
  end)
end

---Changes a player's best row, whatever `keep` says. Without a period, it also changes those of
---their rows in the periods that have the same values in those columns.
---@param board hiscore.game.Board
---@param id string
---@param changes table by column
---@param period? string
---@param now integer
---@return integer updated
function moderation.update(board, id, changes, period, now)
  local storage, part = board.game.storage, board:part(period, now)
  expect_known(board.game, id)
  if changes.player then
    failure.raise("invalid", "a row cannot go to another player")
  elseif changes[storage.replays.COLUMN] then
    failure.raise("invalid", "a row's replay cannot be changed")
  end
  return storage:operate(function()
    local lines = lines_of(board, part.name)
      or failure.raise("not_found", "there is no such board or period")
    local best = best_of(check(storage.catalogue:rows_of(part.name, id)) or {}, lines)
      or failure.raise("not_found", "the player has no row there")
    check(lines:update(changes, best.line))
    local model, updated = check(lines:values(best.line)), 0
    for _, name in ipairs(names_with(board, id, part)) do
      updated = updated + update_on(board, name, id, changes, model)
    end
    return updated
  end)
end

---@param board hiscore.game.Board
---@param period? string without one, the all-time board and every period
---@param now integer
---@return { name: string, count: integer }[] # the stored boards that `reset` or `drop` would take
function moderation.survey(board, period, now)
  local found = {}
  for _, name in ipairs(board:stored_names(period, now)) do
    local count = board.game.storage:count(name)
    found[#found + 1] = count and { name = name, count = count }
    tasks.pause()
  end
  return found
end

---In a transaction the board is made anew, which need not read its rows.
---@param board hiscore.game.Board
---@param now integer
local function empty(board, now)
  local storage, name = board.game.storage, board.rules.name
  if not (storage.is_atomic and board.rules.is_served) then
    return check(board:use(board.all_time, now, true, function(all_time)
      return all_time:clear()
    end))
  end
  local definition, is_sealed =
    rows.definition(storage, name), board:open(board.all_time, now):is_sealed()
  storage:drop(name, true)
  check(storage.catalogue:define(name, nil, definition))
  moderation.seal(board, nil, is_sealed, now)
end

---Destroys a board's rows and its periods, with what was set aside.
---@param board hiscore.game.Board
---@param period? string to destroy only that one
---@param keeps_board boolean whether the all-time board stays, empty
---@param now integer
---@return integer destroyed
local function destroy(board, period, keeps_board, now)
  local storage, destroyed = board.game.storage, 0
  local found, is_served = moderation.survey(board, period, now), board.rules.is_served
  local function work()
    local names = board:stored_names(period, now) -- A period may have begun during the count.
    for i = #names, 1, -1 do
      if keeps_board and names[i] == board.rules.name then
        empty(board, now)
      else
        storage:drop(names[i], is_served)
      end
    end
    local changes, name = {}, board.rules.name
    if not period then
      changes["e/" .. name] = ("%.0f"):format(now)
      changes["r/" .. name] = keeps_board and storage:get("r/" .. name) or false
    end
    for _, gone in ipairs(found) do
      destroyed = destroyed + gone.count
      storage:each("i/" .. gone.name .. "/", function(key)
        changes[key] = false
      end)
    end
    storage:write(changes)
    return destroyed
  end
  local starts =
    { board:part(period, now).name .. "/", not period and board.rules.name .. "@" or nil }
  return (
    storage.replays:guard(board.has_replays and starts or {}, function()
      return storage:operate(work)
    end)
  )
end

---Empties a board and its periods, or one period.
---@param board hiscore.game.Board
---@param period? string
---@param now integer
---@return integer destroyed
function moderation.reset(board, period, now)
  return destroy(board, period, true, now)
end

---Deletes a board with its periods, or one period.
---@param board hiscore.game.Board
---@param period? string
---@param now integer
---@return integer destroyed
function moderation.drop(board, period, now)
  return destroy(board, period, false, now)
end

---@param board hiscore.game.Board
---@param period? string without one the all-time board, whose seal refuses every score
---@param is_sealed boolean
---@param now integer
function moderation.seal(board, period, is_sealed, now)
  local part = board:part(period, now)
  board:open(part, now) -- Reading a board must not hold up other writers.
  board.game.storage:operate(function()
    check(board:use(part, now, true, function(stored)
      return stored:seal(is_sealed)
    end))
  end)
end

return moderation
