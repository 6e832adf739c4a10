local periodic = require "hiscore.periodic"
local process = require "spec.support.process"
local programs = require "spec.support.programs"
local sqlite = require "hiscore.sqlite"

describe("examples/seasons.lua", function()
  local scratch = require "spec.support.scratch"()
  local MONDAY, WEEK = 1735516800, 7 * 86400 -- 2025-W01
  local SCRIPT = process.root .. "/examples/seasons.lua"

  local function run_at(time, command)
    command.cwd, command.env = scratch.path, { SEASONS_TIME = time }
    return process.run(command)
  end

  local function seasons(time, ...)
    return run_at(time, { process.lua, SCRIPT, "game.db", ... })
  end

  it("keeps a weekly and an all-time board by player id", function()
    seasons(MONDAY, "play", "1", "Ann", "50")
    seasons(MONDAY + WEEK, "play", "9007199254740993", "Bob", "30")
    programs.assert_prints(
      "Anna is #2 this week and #1 of all time\n",
      seasons(MONDAY + WEEK, "play", "1", "Anna", "20")
    )
    seasons(MONDAY + WEEK, "play", "3", "Cy", "25")
    programs.assert_prints(
      "1. Bob 30 (#1 this week)\n2. Anna 20 (#3 this week)\n",
      seasons(MONDAY + WEEK, "friends", "1", "9007199254740993", "77")
    )
    assert.matches(
      "^2025%-W02\n.*1 +Bob +30.*All time.*1 +Anna +50",
      seasons(MONDAY + WEEK, "top").stdout
    )
  end)

  -- The higher a player's id, the higher their score. Returns the store.
  local function play_first_week(players)
    seasons(MONDAY, "play", "1", "Ann", "1")
    local store = assert(sqlite.open(scratch.path .. "/game.db"))
    local rows = {}
    for player = 2, players do
      rows[#rows + 1] = { player = player, name = "p", score = player }
    end
    local weekly = periodic.new { store = store, name = "weekly", every = "week" }
    assert(weekly:get("2025-W01"):submit_all(rows))
    return store
  end

  local function payments_in(store)
    local lines = {}
    for index, row in ipairs(assert(store:board("payments")):range()) do
      lines[index] = ("%d=%d\n"):format(row.player, row.coins)
    end
    return table.concat(lines)
  end

  it("pays last week's top 1% once, across two processes and a rerun", function()
    local store = play_first_week(5000)
    local twice = '"$@" >a & "$@" >b; wait; cat a b'
    local both =
      run_at(MONDAY + WEEK, { "sh", "-c", twice, "sh", process.lua, SCRIPT, "game.db", "pay" })
    assert.equal("", both.stderr)
    local paid, expected = {}, {}
    for player in both.stdout:gmatch("paid 100 coins to player (%d+) for 2025%-W01\n") do
      paid[#paid + 1] = tonumber(player)
    end
    table.sort(paid)
    for index = 1, 50 do
      expected[index] = 4950 + index
    end
    assert.same(expected, paid)
    programs.assert_prints("", seasons(MONDAY + WEEK, "pay"))
    assert.equal(50, #store:board("payments"))
    assert.equal(50, store:board("payments"):count(100, 100))
  end)

  it("pays no prize again after a late score, or after its winner is erased", function()
    local store = play_first_week(100)
    seasons(MONDAY + WEEK, "pay")
    programs.assert_prints(
      "Zed is too late for this week and #1 of all time\n",
      seasons(MONDAY + WEEK - 1, "play", "500", "Zed", "9000")
    )
    programs.assert_prints("", seasons(MONDAY + WEEK, "pay"))
    assert.equal("100=100\n", payments_in(store))
    assert(store:erase(100))
    programs.assert_prints("", seasons(MONDAY + WEEK, "pay"))
  end)

  it("finishes paying the same winners after a crash and a late score", function()
    local store = play_first_week(300)
    local die_after_one_prize = "function print() os.exit(9) end"
    local crashed =
      run_at(MONDAY + WEEK, { process.lua, "-e", die_after_one_prize, SCRIPT, "game.db", "pay" })
    assert.same({ 9, "300=100\n" }, { crashed.status, payments_in(store) })
    seasons(MONDAY + WEEK - 1, "play", "500", "Zed", "9000")
    seasons(MONDAY + WEEK, "pay")
    assert.equal("300=100\n299=100\n298=100\n", payments_in(store))
  end)

  it("pays all who tie for the last prize, and a winner again in another week", function()
    for _, week in ipairs { MONDAY, MONDAY + WEEK } do
      seasons(week, "play", "1", "Ann", "5")
      seasons(week, "play", "2", "Bob", "5")
      seasons(week + WEEK, "pay")
    end
    assert.equal(
      "1=100\n2=100\n1=100\n2=100\n",
      payments_in(assert(sqlite.open(scratch.path .. "/game.db")))
    )
  end)

  it("does not pay again a receipt that was written without a token", function()
    local store = play_first_week(100)
    local columns = { "receipt", { "player", type = "integer" }, "coins" }
    local options = { id = "receipt", order = { "coins" }, columns = columns, keep = "best" }
    assert(
      store
        :board("payments", options)
        :submit { receipt = "2025-W01/100", player = 100, coins = 100 }
    )
    programs.assert_prints("", seasons(MONDAY + WEEK, "pay"))
    assert.equal("100=100\n", payments_in(store))
  end)

  it("pays nobody for a week without games", function()
    seasons(MONDAY, "play", "1", "Ann", "1")
    programs.assert_prints("nobody played last week\n", seasons(MONDAY + 2 * WEEK, "pay"))
  end)

  it("refuses bad input in one line", function()
    programs.assert_refuses_like("usage: ", programs.run("seasons", scratch.path, { "game.db" }))
    programs.assert_refuses(
      "the score must be a number, got x",
      seasons(MONDAY, "play", "1", "A", "x")
    )
    programs.assert_refuses_like("[^\n]*player", seasons(MONDAY, "play", "one", "A", "1"))
  end)
end)
