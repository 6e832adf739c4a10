-- The SQLite store beside plain SQLite (peers/plain_sqlite.c). Both get the same writes.
local open_plain = require "plain_sqlite"
local rounds = require "bench.rounds"
local sqlite = require "hiscore.sqlite"
local workload = require "bench.workload"

local SIDES = { "hiscore", "plain" }
local BATCH_ROWS, SMALL_ROWS, MISSED_WRITES = 100000, 10000, 100
-- Enough for a round to pay its share of the WAL's checkpoints.
local SUBMITS_A_ROUND = 500

---@class bench.Databases
---@field rows integer
---@field covering boolean whether the plain side's score index also holds the names
---@field random fun(limit: integer): integer
---@field paths table<string, string> by side

---@param databases bench.Databases
---@param side string
---@param sync boolean
---@return any # a board, or its plain counterpart
local function open(databases, side, sync)
  if side == "plain" then
    return open_plain(databases.paths.plain, sync, databases.covering)
  end
  local store = assert(sqlite.open(databases.paths.hiscore, { sync = sync }))
  local board = assert(store:board("bench", { keep = "last" }))
  store:close()
  return board
end

---Runs `work` on both sides, opened for it.
---@param databases bench.Databases
---@param sync boolean
---@param work fun(tables: table<string, any>): any
---@return any
local function with_both(databases, sync, work)
  local tables = { hiscore = open(databases, "hiscore", sync) }
  tables.plain = open(databases, "plain", sync)
  local result = work(tables)
  local sum = 0
  for _, name, score in tables.hiscore:each() do
    sum = sum + #name + score
  end
  assert(#tables.hiscore == databases.rows and sum == tables.plain:scan(), "the rows disagree")
  tables.hiscore:close()
  tables.plain:close()
  return result
end

---@param databases bench.Databases
---@param count integer
---@param first? integer the first new player; without it, known players are drawn
---@return { name: string, score: integer }[]
local function draw(databases, count, first)
  local list, random = {}, databases.random
  for i = 1, count do
    local player = first and first + i - 1 or random(databases.rows)
    list[i] = { name = workload.name(player), score = random(1000000000) }
  end
  return list
end

---@param target any
---@param list table[]
local function submit_each(target, list)
  for _, row in ipairs(list) do
    assert(target:submit(row.name, row.score))
  end
end

local submit_all = {
  hiscore = function(board, list)
    assert(board:submit_all(list))
  end,
  plain = function(plain, list)
    plain:execute("BEGIN IMMEDIATE")
    submit_each(plain, list)
    plain:execute("COMMIT")
  end,
}

---@param title string
---@param times table<string, number[]>
local function print_times(title, times)
  local ratio = rounds.ratio(times.hiscore, times.plain)
  rounds.print_row {
    title,
    rounds.show(rounds.median(times.hiscore)),
    ("%s (%.3g)"):format(rounds.show(rounds.median(times.plain)), ratio),
  }
end

---@param databases bench.Databases
---@return table<string, number[]> # seconds a batch
local function fill(databases)
  return with_both(databases, true, function(tables)
    local lists = {}
    return rounds.run(SIDES, function(side, round)
      local before = (round - 1) * BATCH_ROWS
      lists[round - 1] = nil
      lists[round] = lists[round]
        or draw(databases, math.min(BATCH_ROWS, databases.rows - before), before + 1)
      return (rounds.time(submit_all[side], tables[side], lists[round]))
    end, math.ceil(databases.rows / BATCH_ROWS))
  end)
end

---@param databases bench.Databases
---@param sync boolean
---@return table<string, number[]>
local function time_submits(databases, sync)
  return with_both(databases, sync, function(tables)
    local lists = {}
    return rounds.run(SIDES, function(side, round)
      lists[round] = lists[round] or draw(databases, SUBMITS_A_ROUND)
      return rounds.time(submit_each, tables[side], lists[round]) / SUBMITS_A_ROUND
    end)
  end)
end

---@param databases bench.Databases
---@return table<string, number[]>
local function time_ranks(databases)
  return with_both(databases, false, function(tables)
    local board = tables.hiscore
    return rounds.run(SIDES, function(side)
      local target, list = tables[side], draw(databases, side == "plain" and 5 or 2000)
      local ranks = {}
      local seconds = rounds.time(function()
        for i, row in ipairs(list) do
          ranks[i] = target:rank(row.name)
        end
      end)
      -- The two break ties differently, so a rank is right if that position has the score.
      for i, row in ipairs(list) do
        assert(board:at(ranks[i]).score == board:score(row.name), "the ranks disagree")
      end
      return seconds / #list
    end)
  end)
end

---@param databases bench.Databases
---@return table<string, number[]>
local function time_opening(databases)
  return rounds.run(SIDES, function(side)
    local seconds, target = rounds.time(function()
      local opened = open(databases, side, true)
      assert(side == "plain" and opened:scan() > 0 or #opened == databases.rows)
      return opened
    end)
    target:close()
    return seconds
  end, 5)
end

---The first read on one connection after writes on another.
---@param databases bench.Databases
local function print_catching_up(databases)
  local times = with_both(databases, false, function(tables)
    local reader = open(databases, "hiscore", false)
    local times = rounds.run({ reader }, function()
      local list = draw(databases, MISSED_WRITES)
      submit_each(tables.hiscore, list)
      submit_all.plain(tables.plain, list)
      local seconds, rank = rounds.time(reader.rank, reader, list[#list].name)
      assert(rank == tables.hiscore:rank(list[#list].name), "the reader is behind")
      return seconds
    end)
    reader:close()
    return times[reader]
  end)
  local title = ("catch up on %d writes, %d rows"):format(MISSED_WRITES, databases.rows)
  rounds.print_row { title, rounds.show(rounds.median(times)), "" }
end

---@param databases bench.Databases closed, so that no WAL is left
---@param when string
local function print_sizes(databases, when)
  local cells = { ("file of %d rows, %s"):format(databases.rows, when) }
  for i, side in ipairs(SIDES) do
    local file = assert(io.open(databases.paths[side], "rb"))
    cells[i + 1] = ("%.3g MB"):format(file:seek("end") / 1e6)
    file:close()
  end
  rounds.print_row(cells)
end

---@param databases bench.Databases
local function print_growth(databases)
  local updates = 0
  for _, goal in ipairs { 100000, 300000 } do
    with_both(databases, false, function(tables)
      while updates < goal do
        local list = draw(databases, 1000)
        submit_all.hiscore(tables.hiscore, list)
        submit_all.plain(tables.plain, list)
        updates = updates + #list
      end
    end)
    print_sizes(databases, ("after %d updates"):format(goal))
  end
end

---@param rows integer
---@param covering boolean
---@param work fun(databases: bench.Databases)
local function with_databases(rows, covering, work)
  local paths = { hiscore = os.tmpname(), plain = os.tmpname() }
  local ran, message =
    pcall(work, { rows = rows, covering = covering, random = workload.random(29), paths = paths })
  for _, path in pairs(paths) do
    for _, suffix in ipairs { "", "-wal", "-shm" } do
      os.remove(path .. suffix)
    end
  end
  assert(ran, message)
end

---@param rows integer
return function(rows)
  local function compare(databases)
    local peer = databases.covering and "covering index" or "score index"
    rounds.print_row({ ("%d rows"):format(rows), "hiscore.sqlite", "plain SQLite, " .. peer }, true)
    print_times(("submit_all of %d new rows"):format(math.min(rows, BATCH_ROWS)), fill(databases))
    print_sizes(databases, "new")
    print_times("submit, sync on", time_submits(databases, true))
    print_times("submit, sync off", time_submits(databases, false))
    print_times("rank; COUNT", time_ranks(databases))
    print_times("open; ordered scan", time_opening(databases))
    print_catching_up(databases)
  end
  with_databases(rows, true, compare)
  with_databases(rows, false, compare)
  with_databases(SMALL_ROWS, false, function(databases)
    fill(databases)
    print_catching_up(databases)
    print_sizes(databases, "new")
    print_growth(databases)
  end)
end
