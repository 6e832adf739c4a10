-- What a game server counts on when its workers crash and race. Each check is also run on the naive
-- way of doing the same, which it must catch.
--
-- `kind.opener()` gives a Lua expression for this spec's store, which is empty at first, and
-- `kind.token_room()` a number that grows by at least one with each token in it.
local assert = require("luassert")
local busted = require("busted")
local child = require("spec.support.child")
local Random = require("spec.support.random")
local shell = require("spec.support.shell")
local steady_traffic = require("spec.support.steady_traffic")

local it = busted.it
local PERIODS, PLAYERS, WORKERS = { "daily", "weekly", "all-time" }, 7, 4

-- Plays its matches from FIRST to LAST, and acknowledges each with the count of its duplicates.
local MATCHES = [[
  local boards = {}
  for index, period in ipairs({ "daily", "weekly", "all-time" }) do
    boards[index] = assert(store:board(period))
  end
  for match = FIRST, LAST do
    local token, player, duplicates = WORKER .. ":" .. match, "p" .. match % PLAYERS, 0
    for _, board in ipairs(boards) do
      local _, outcome = assert(SUBMIT)
      duplicates = duplicates + (outcome == "duplicate" and 1 or 0)
    end
    assert(io.write(duplicates .. "\n") and io.flush())
  end]]

-- Raises five ratings. All workers have read the first before any writes it.
-- Prints how often `change` ran.
local RATINGS = [[
  local board, ready, runs = assert(store:board("ratings")), assert(store:board("ready")), 0
  local deadline, name = os.time() + 60
  local function change(row)
    runs = runs + 1
    assert(runs > 1 or ready:submit("worker", 1))
    while runs == 1 and #ready < 8 do
      assert(os.time() < deadline, "another worker never started")
      os.execute("sleep 0.01")
    end
    return { name = name, score = (row and row.score or 0) + 1 }
  end
  for call = 0, CALLS - 1 do
    name = "p" .. call * WORKER % 5
    assert(UPDATE)
  end
  io.write(runs)]]

-- Adds players until it is told that the season is over. Prints how many got in.
local LATECOMERS = [[
  local board, notices = assert(store:board("SEASON")), assert(store:board("notices"))
  for number = 1, 1e5 do
    local row = { name = "WORKER-" .. number, score = number }
    local other = hiscore.new()
    other:submit(row)
    local done, message, code = nil, nil, "sealed"
    if not notices:get("SEASON") then done, message, code = WRITE end
    if not done then
      assert(code == "sealed", message)
      return io.write(number - 1)
    elseif number == 1 then
      assert(io.write("writing\n") and io.flush())
    end
  end]]

local SEALED_WRITES = {
  "board:submit(row)",
  "board:submit_all({ row })",
  "board:submit_once(row.name, row)",
  "board:modify(row.name, function() return row end)",
  "board:merge(other)",
}

local function read_number(pipe, format)
  local printed = pipe:read(format)
  return tonumber(printed or "") or error("a worker said: " .. tostring(printed), 2)
end

local function finish(pipe)
  local number = read_number(pipe, "*a")
  pipe:close()
  return number
end

return function(kind)
  local store, boards
  busted.before_each(function()
    store, boards = (loadstring or load)("return " .. kind.opener())(), {} -- luacheck: ignore 113
  end)
  busted.after_each(function()
    for _, board in ipairs(boards) do
      board:close()
    end
    store:close()
  end)

  local function open(name, options)
    boards[#boards + 1] = assert(store:board(name, options))
    return boards[#boards]
  end

  -- Starts `code`, with `values` in place of its words in capitals.
  local function start(code, values)
    return child.start("local store = " .. kind.opener() .. code:gsub("%u%u+", values))
  end

  -- Each worker starts again from the first match that it did not acknowledge. Returns the totals
  -- that were played, and how many submits were duplicates.
  local function play_through_kills(submit, kills)
    local random, played, duplicates = Random.new(kills), {}, 0
    for _, period in ipairs(PERIODS) do
      open(period, { keep = "sum" })
    end
    local function acknowledge(worker, count)
      played[worker], duplicates = played[worker] + 1, duplicates + count
    end

    for round = 0, kills / WORKERS do
      local pipes, pids, is_last = {}, {}, round == kills / WORKERS
      for worker = 1, WORKERS do
        played[worker] = played[worker] or 0
        pipes[worker], pids[worker] = start(MATCHES, {
          WORKER = worker,
          PLAYERS = PLAYERS,
          SUBMIT = submit,
          FIRST = played[worker] + 1,
          LAST = played[worker] + (is_last and 1 or 1000000), -- more than its pipe holds
        })
      end
      -- One at a time, since on SQLite a worker that never pauses keeps the others waiting.
      for worker, pipe in ipairs(pipes) do
        for _ = 1, is_last and 1 or random:integer(1, 3) do
          acknowledge(worker, read_number(pipe, "*l"))
        end
        if not is_last then
          shell.check("kill -9 " .. pids[worker])
        end
        for line in pipe:lines() do
          acknowledge(worker, assert(tonumber(line), line))
        end
        pipe:close()
      end
    end

    local totals = {}
    for _, last in ipairs(played) do
      for match = 1, last do
        totals["p" .. match % PLAYERS] = (totals["p" .. match % PLAYERS] or 0) + match
      end
    end
    return totals, duplicates
  end

  local function totals_of(period)
    local totals = {}
    for _, name, score in open(period):each() do
      totals[name] = score
    end
    return totals
  end

  it("keeps three periods' totals exact through 200 kills, with submit_once", function()
    local totals, duplicates = play_through_kills("board:submit_once(token, player, match)", 200)
    for _, period in ipairs(PERIODS) do
      assert.same(totals, totals_of(period))
    end
    assert.is_true(duplicates >= 20, duplicates .. " submits were repeated")
  end)

  it("counts matches twice after kills, with plain submit", function()
    assert.are_not.same(play_through_kills("board:submit(player, match)", 40), totals_of("daily"))
  end)

  -- Returns the sum of the ratings that 8 processes leave, and how often they computed one.
  local function raise_ratings(update, calls)
    local board, pipes, runs = open("ratings", { keep = "last" }), {}, 0
    open("ready")
    for worker = 1, 8 do
      pipes[worker] = start(RATINGS, { WORKER = worker, UPDATE = update, CALLS = calls })
    end
    for _, pipe in ipairs(pipes) do
      runs = runs + finish(pipe)
    end
    local sum = 0
    for _, _, rating in board:each() do
      sum = sum + rating
    end
    return sum, runs
  end

  it("loses none of 8 x 1,000 changes to ratings, with modify", function()
    local sum, runs = raise_ratings("board:modify(name, change)", 1000)
    assert.equal(8000, sum)
    assert.is_true(runs > 8000, "the workers never clashed")
  end)

  it("loses changes to ratings, with get and submit", function()
    assert.is_true(raise_ratings("board:submit(change(board:get(name)))", 10) < 80)
  end)

  -- Ends a season under each kind of write. Returns how many rows got in after `close` returned.
  local function late_rows(number, close)
    local season, pipes, accepted = "season" .. number, {}, 0
    local board, notices = open(season, { keep = "best" }), open("notices")
    for worker, write in ipairs(SEALED_WRITES) do
      pipes[worker] = start(LATECOMERS, { SEASON = season, WORKER = worker, WRITE = write })
    end
    for _, pipe in ipairs(pipes) do
      assert.equal("writing", pipe:read("*l"))
    end
    assert(close(board, notices, season))
    local final = #board
    for _, pipe in ipairs(pipes) do
      accepted = accepted + finish(pipe)
    end
    assert.equal(accepted, #board)
    return accepted - final
  end

  it("lets no kind of write in after seal has returned", function()
    for season = 1, 10 do
      assert.equal(
        0,
        late_rows(season, function(board)
          return board:seal()
        end)
      )
    end
  end)

  it("lets writes in late, with a notice that workers check first", function()
    local function post_notice(_, notices, season)
      return notices:submit(season, 1)
    end
    local season = 1
    while late_rows(season, post_notice) == 0 do
      season = season + 1
      assert.is_true(season < 100, "no write came late")
    end
  end)

  it("stops gathering tokens once `remember` has passed", function()
    steady_traffic(open, kind.token_room)
  end)
end
