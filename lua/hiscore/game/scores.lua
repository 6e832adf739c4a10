-- Takes one score onto a board and its periods, exactly once.
--
-- The record of a key is a stored format: the Unix time of its first use, a hash of the score
-- (empty if that is not known), and "done" or "begun". Where a transaction covers all the boards,
-- it is written as done. Elsewhere it stays begun, or "verified" if a verifier passed the score,
-- and each board remembers the key's hash for itself.
local Players = require "hiscore.game.players"
local Replays = require "hiscore.game.replays"
local failure = require "hiscore.private.failure"
local json = require "hiscore.private.json"
local rows = require "hiscore.game.rows"
local rules = require "hiscore.game.rules"
local secrets = require "hiscore.game.secrets"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"

local check = failure.check

local scores = {}

---@class hiscore.game.Score
---@field values table by column; it becomes the row
---@field played_at? number
---@field first_sent_at? number
---@field key? string under which a repeat counts once
---@field sent_as? string[] the ids of other players as whom it may have counted under that key
---@field period? string the operator's choice of the only period that it counts for
---@field begun_in? string the key of the period in which a player's run began
---@field quota? hiscore.game.Quota
---@field approve? fun(values: table, played_at: integer) raises to refuse the values, which are as
---they would be stored
---@field replay? string
---@field verify? fun(run: hiscore.game.Run) as `approve`, but it may wait, and no repeat calls it

---@class hiscore.game.Run
---@field board hiscore.game.Board
---@field player string
---@field values table as they are stored
---@field played_at integer
---@field names string[] of the stored boards that it is for
---@field replay? string

---@class hiscore.game.Result
---@field part hiscore.game.Part
---@field outcome string
---@field rank integer|false
---@field previous_rank? integer
---@field refusal? hiscore.Failure

---@param board_name string
---@param key_hash string
---@return string
function scores.record_key(board_name, key_hash)
  return "k/" .. board_name .. "/" .. key_hash
end

---@param board hiscore.game.Board
---@param score hiscore.game.Score
---@param now integer
---@return integer played_at
local function checked_time(board, score, now)
  local played_at, keep = score.played_at or now, board.rules.options.keep
  local first_sent_at = score.first_sent_at or played_at
  if played_at < 0 or first_sent_at < 0 then
    failure.raise("invalid", "played_at and first_sent_at are Unix times in seconds")
  elseif played_at > now + rules.MOST_SECONDS_AHEAD then
    failure.raise("clock", "played_at is ahead of the server's clock")
  elseif now - first_sent_at > board.rules.remember and keep ~= "best" and keep ~= "first" then
    failure.raise("expired", "the score is too old to tell whether it has counted")
  end
  return math.floor(played_at)
end

---It depends neither on how the score was spelled, nor on the board's columns.
---@param values table
---@param played_at integer
---@param period? string
---@param replay? string
---@return string
function scores.hash(values, played_at, period, replay)
  local fields = { period }
  fields[#fields + 1] = replay and secrets.hash(replay)
  for name, value in pairs(values) do
    local text = type(value) == "number" and json.numeral(value) or value
    fields[#fields + 1] = name .. "=" .. (replay and #text .. ":" or "") .. text
  end
  table.sort(fields)
  return secrets.hash(json.numeral(played_at) .. "\t" .. table.concat(fields, "\t"), 8)
end

---Completes the values of a score, and checks them before any board is written to.
---@param board hiscore.game.Board
---@param values table
---@param id string
---@param played_at integer
---@return table # as they would be stored
function scores.complete(board, values, id, played_at)
  for _, column in ipairs(board.rules.options.columns) do
    if column.type == "time" and column.default == "now" then
      values[column[1]] = values[column[1]] or played_at
    end
  end
  values.player = id
  local as_stored = check(board.check_row(values))
  as_stored.player, as_stored[Replays.COLUMN] = nil, nil
  return as_stored
end

---The part that an operator writes to, past `grace` too.
---@param board hiscore.game.Board
---@param wanted? string
---@param now integer
---@return hiscore.game.Part
function scores.chosen_part(board, wanted, now)
  local part = board:part(wanted, now)
  if part.period and part.period.starts > now then
    failure.raise("invalid", "the period %s has not begun", part.period.key)
  elseif part.period and not board:keeps(part, now) then
    failure.raise("invalid", "the period %s is older than history keeps", part.period.key)
  end
  return part
end

---@param board hiscore.game.Board
---@param score hiscore.game.Score
---@param played_at integer
---@param now integer
---@return hiscore.game.Result[] # with an outcome only for the periods that are closed
local function plan(board, score, played_at, now)
  local results = { { part = scores.chosen_part(board, score.period, now), rank = false } }
  local begun = score.begun_in and board:part(score.begun_in, now)
  if begun and begun.period.key ~= score.begun_in then
    failure.raise("forbidden", "a player gives a period by its key, so that a retry finds it too")
  end
  local time = begun and math.min(played_at, begun.period.ends - 1) or played_at
  for i, schedule in ipairs(score.period and {} or board.rules.schedules) do
    board:expect_clock()
    local part = begun and begun.schedule == schedule and begun or board:part_at(schedule, time)
    if score.verify and part.period.starts > now then -- The run would have no seed.
      failure.raise("clock", "the period %s has not begun", part.period.key)
    end
    local is_closed = time < part.period.starts
      or board:is_past(part, now)
      or not board:keeps(part, now)
    results[i + 1] = { part = part, rank = false, outcome = is_closed and "closed" or nil }
  end
  return results
end

---@param board hiscore.game.Board
---@param results hiscore.game.Result[]
---@param id string
---@param now integer
---@return hiscore.game.Result[]
local function repeated(board, results, id, now)
  for _, result in ipairs(results) do
    if not result.outcome then
      result.outcome = "duplicate"
      result.rank = board:use(result.part, now, false, function(stored)
        return stored and stored:rank(id) or false
      end)
    end
  end
  return results
end

---A refusal by the first board is the score's. One by a period is only that period's outcome.
---@param board hiscore.game.Board
---@param result hiscore.game.Result gets the outcome
---@param row table
---@param key_hash? string
---@param now integer
local function write(board, result, row, key_hash, now)
  local rank, outcome, third = board:use(result.part, now, true, function(stored)
    if key_hash then
      return stored:submit_once(key_hash, row)
    end
    return stored:submit(row)
  end)
  if rank ~= nil then
    result.rank, result.outcome, result.previous_rank = rank, outcome, third
  elseif third == "sealed" or third == "invalid" then
    result.outcome = third
    result.refusal = failure.new(third, third == "sealed" and "the board is sealed" or outcome)
  else
    check(rank, outcome, third)
  end
end

---@param results hiscore.game.Result[]
---@return string[] # of their stored boards
local function names_of(results)
  local names = {}
  for i, result in ipairs(results) do
    names[i] = result.part.name
  end
  return names
end

---Raises unless the player is active. Outside a transaction, a ban, a merge or a deletion may have
---missed the rows of this score, or of an earlier try at it.
---@param board hiscore.game.Board
---@param player? hiscore.game.Player
---@param id string
---@param results hiscore.game.Result[]
---@param record? string of the key, if there was an earlier try
---@return hiscore.game.Player # after any merges
local function expect_active(board, player, id, results, record)
  local is_settled = player and player.state == "active" and not (record and player.merged ~= "")
  if not (is_settled or board.game.storage.is_atomic) then
    rows.settle(board.game, id, names_of(results))
  end
  player = board.game.players:follow(player)
  Players.expect_active(player)
  return player --[[@as hiscore.game.Player]]
end

---The keys that the periods knew went with them, so they could not tell a repeat.
---@param board hiscore.game.Board
---@param time string
---@return boolean
local function was_emptied_since(board, time)
  return tonumber(board.game.storage:get("e/" .. board.rules.name) or -1) > tonumber(time)
end

---One try at storing a score.
---@class hiscore.game.Attempt
---@field board hiscore.game.Board
---@field results hiscore.game.Result[]
---@field handles hiscore.Board[] of those results that are stored and still open
---@field row table
---@field key_hash? string for the boards to remember
---@field changes table the key's record, which is written first
---@field expected table that record and the player's, as they must be
---@field replay? table with the `hash` of its score, until `with_replay` completes it
---@field now integer

---Lets the key of a score that was refused be used again.
---@param attempt hiscore.game.Attempt
local function release_if_refused(attempt)
  local key = attempt.results[1].refusal and next(attempt.changes)
  if key then
    attempt.board.game.storage:write { [key] = false }
  end
end

---@param attempt hiscore.game.Attempt
---@return boolean # false if a record was not as expected
local function write_in_order(attempt)
  local board, results = attempt.board, attempt.results
  if not board.game.storage:write(attempt.changes, attempt.expected) then
    return false
  end
  for _, result in ipairs(results) do
    if not (result.outcome or results[1].refusal) then
      write(board, result, attempt.row, attempt.key_hash, attempt.now)
    end
  end
  release_if_refused(attempt)
  return true
end

---@param row? table
---@return boolean # whether adding to it could overflow
local function is_huge(row)
  for _, value in pairs(row or {}) do
    if math.abs(tonumber(value) or 0) >= 2 ^ 50 then
      return true
    end
  end
  return false
end

---The same in two round trips to Redis, and then a ban or a deletion may have missed the rows.
---@param attempt hiscore.game.Attempt
---@return boolean is_written
---@return hiscore.game.Player? player as they are after the writes
local function write_side_by_side(attempt)
  local board, results, id = attempt.board, attempt.results, attempt.row.player
  local game, first = board.game, attempt.handles[1]
  local catalogue = game.storage.catalogue
  local found = tasks.all {
    function()
      return game.storage:write(attempt.changes, attempt.expected)
    end,
    function()
      return first and not first:is_sealed() and not catalogue:is_stale(first)
    end,
    function()
      local is_sum = first and board.rules.options.keep == "sum"
      return is_sum and (board.can_refuse_totals or is_huge(attempt.row) or is_huge(first:get(id)))
    end,
    function()
      check(catalogue:enlist(id, attempt.handles))
    end,
  }
  local is_claimed, is_open, may_overflow = found[1], found[2], found[3]
  local writes, left, player = {}, 0, nil
  if is_claimed and (not is_open or may_overflow or results[1].part.period) then
    write(board, results[1], attempt.row, attempt.key_hash, attempt.now) -- If it refuses, all do.
  end
  for _, result in ipairs(is_claimed and not results[1].refusal and results or {}) do
    if not result.outcome then
      left = left + 1
      writes[left] = function()
        write(board, result, attempt.row, attempt.key_hash, attempt.now)
        left = left - 1
      end
    end
  end
  if catalogue:has_one_node() then -- which answers in the order in which it acts
    writes[#writes + 1] = function()
      local read = game.players:get(id)
      player = left == 0 and read or nil
    end
  end
  tasks.all(writes)
  release_if_refused(attempt)
  return is_claimed, player or game.players:get(id)
end

---Stores the replay of a score with it, and deletes those that it outdoes.
---@param attempt hiscore.game.Attempt
---@param player hiscore.game.Player
---@param write_all fun(attempt: hiscore.game.Attempt): boolean, hiscore.game.Player?
---@return boolean, hiscore.game.Player? # its results
local function with_replay(attempt, player, write_all)
  local board, replay = attempt.board, attempt.replay
  if not board.has_replays then
    return write_all(attempt)
  end
  local storage, names = board.game.storage, names_of(attempt.results)
  if replay then -- A retry has the same id, which nobody can work out from the replay.
    replay.id = player.id
      .. secrets.hash(storage.header .. table.concat(names, " ") .. replay.hash, 8)
    replay.names, attempt.row[Replays.COLUMN] = names, replay.id
  end
  return storage.replays:guard_scores(board, names, player.merged .. player.id, replay, function()
    return write_all(attempt)
  end)
end

---@param board hiscore.game.Board
---@param record? string of a key
---@param hash? string of the score that came with it now
---@return boolean # whether the score has counted wherever it can
local function has_counted(board, record, hash)
  local used_at, known_hash, state = (record or ""):match("^(%d+)\t(%x*)\t(%l+)$")
  if record and known_hash ~= "" and known_hash ~= hash then
    failure.raise_because("invalid", "conflict", "that retry key was used for another score")
  end
  return state == "done" or state ~= nil and was_emptied_since(board, used_at)
end

---@param board hiscore.game.Board
---@param score hiscore.game.Score
---@param id string
---@param played_at integer
---@param now integer
---@return table # its values, as they would be stored
local function approve(board, score, id, played_at, now)
  local as_stored = scores.complete(board, score.values, id, played_at)
  local opens, closes = board.rules.opens or -math.huge, board.rules.closes or math.huge
  if math.min(played_at, now) < opens then
    failure.raise_because("refused", "closed", "the board was not open yet")
  elseif played_at >= closes or now - closes > board.rules.grace then
    failure.raise_because("refused", "closed", "the board has closed")
  end
  if score.approve then
    score.approve(tables.merged(as_stored), played_at)
  end
  return as_stored
end

---@param board hiscore.game.Board
---@param player hiscore.game.Player
---@param score hiscore.game.Score
---@param played_at integer
---@return string? hash if it has a key or a replay
---@return string? key_hash if it has a key
local function identify(board, player, score, played_at)
  local storage = board.game.storage
  -- A repeat is not verified, so nobody may be able to find two scores with one hash.
  local salted = score.replay and storage.header .. score.replay
  local hash = (score.key or salted)
    and scores.hash(score.values, played_at, score.period or score.begun_in, salted)
  local key_hash = score.key and secrets.hash((player.key_owner or player.id) .. score.key, 16)
  -- Another player's key serves only if this score has used it, so nobody can spend it for them.
  for _, other in ipairs(score.key and score.sent_as or {}) do
    local theirs = secrets.hash(other .. score.key, 16)
    local known = (storage:get(scores.record_key(board.rules.name, theirs)) or ""):match("\t(%x*)")
    key_hash = (known == hash or known == "") and theirs or key_hash
  end
  return hash, key_hash
end

---Raises "not_found" with the cause "no_player" if the player has been erased meanwhile.
---@param board hiscore.game.Board
---@param player hiscore.game.Player
---@param score hiscore.game.Score
---@param now integer
---@return hiscore.game.Result[] # for all time or the chosen period, and then for each schedule
function scores.submit(board, player, score, now)
  local game, id = board.game, player.id
  local storage, played_at = game.storage, checked_time(board, score, now)
  local results = plan(board, score, played_at, now)
  expect_active(board, player, id, results)
  if score.values[Replays.COLUMN] then
    failure.raise("invalid", "a row gets its replay only from the server")
  end
  local hash, key_hash = identify(board, player, score, played_at)
  local key = key_hash and scores.record_key(board.rules.name, key_hash)
  local family = game:family(board.family)
  local may_be_new = family and not board:open(board.all_time, now)

  -- Most keys are new, so the record is read only once something says otherwise.
  local is_approved, verdict = pcall(approve, board, score, id, played_at, now)
  local record = (may_be_new or score.verify or not is_approved) and key and storage:get(key) or nil
  local verify = score.verify
  while not has_counted(board, record, hash) do
    local is_repeat = record and record:find(hash .. (score.verify and "\tverified" or ""), 1, true)
    if not (is_approved or is_repeat) then
      error(verdict, 0)
    elseif verify and not is_repeat then
      verify {
        board = board,
        player = id,
        values = verdict,
        played_at = played_at,
        names = names_of(results),
        replay = score.replay,
      }
      verify = nil
    end
    local attempt =
      { board = board, results = results, handles = {}, row = score.values, now = now }
    attempt.changes, attempt.expected = {}, {} ---@type table, table
    attempt.expected[Players.key(id)] = player.record
    -- A server that does not know of a row's replay would leave it with the next score.
    local replays_mark
    if board.rules.is_served and not board.has_replays then
      replays_mark = "y/" .. (board.family or board.rules.name)
      attempt.expected[replays_mark] = false
    end
    attempt.replay = score.replay
      and { hash = hash, bytes = score.replay, size = #score.replay, played_at = played_at }
    attempt.key_hash = (record or not storage.is_atomic) and key_hash or nil
    if key then
      local state = storage.is_atomic and "done" or score.verify and "verified" or "begun"
      attempt.changes[key] = not record and ("%d\t%s\t%s"):format(now, hash, state) or nil
      attempt.expected[key] = record or false
    end
    if family then
      attempt.expected[family:key_of(board.rules.name)] = board.rules.name
      if may_be_new then
        family:admit(board.rules.name, score.quota)
      end
    end
    for _, result in ipairs(results) do -- Reading a board must not hold up other writers.
      if not result.outcome then
        attempt.handles[#attempt.handles + 1] = board:open(result.part, now)
      end
    end

    local is_written, latest
    if storage.is_atomic then
      is_written = storage:atomically(function()
        return with_replay(attempt, player, write_in_order)
      end, true)
      latest = is_written and player or game.players:get(id)
    else
      is_written, latest = with_replay(attempt, player, write_side_by_side)
    end
    player = expect_active(board, latest, id, results, record)
    if is_written and results[1].refusal then
      error(results[1].refusal)
    elseif is_written then
      return results
    elseif replays_mark and storage:get(replays_mark) then
      check(nil, "another server has given the board replays; restart this one", "schema")
    end
    id, score.values.player = player.id, player.id
    record, may_be_new = key and storage:get(key), true
  end
  return repeated(board, results, id, now)
end

return scores
