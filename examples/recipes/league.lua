-- A weekly league. Players compete in cohorts of their own tier. The best of each cohort win coins,
-- and the winner moves up a tier.
--
-- Any number of workers may run this at once, also on Redis. If a function raises, or its worker
-- dies, call it again with the same arguments. Call `close_week` from a timer, as often as you
-- like.
--
-- Moderate a week before it ends, since a change while a cohort is half paid can pay the wrong
-- player. Erasing a player frees a seat, and may leave a cohort one too large. Drop the old weeks
-- of both series when you have finished with them.
local folder = arg[0]:match("^(.-)[^/\\]*$") .. "../"
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder, "sqlite")
assert(not not_built, not_built)

local periodic = require "hiscore.periodic"
local store = assert(require("hiscore.sqlite").open("league.db"))
local COHORT_SIZE, PRIZES, WEEK = 3, { 100, 50 }, 7 * 86400

local players = assert(store:board("players", {
  keep = "sum",
  order = { "tier", "coins" },
  remember = math.huge,
}))
local league = periodic.new {
  store = store,
  name = "league",
  every = "week",
  board = {
    keep = "sum",
    remember = 4 * WEEK,
    columns = { "name", "score", { "cohort", type = "string" } },
    groups = { "cohort" },
  },
}
-- With no sort keys, rows stay in order of arrival, and a player's first row is never replaced.
local seating = periodic.new {
  store = store,
  name = "seats",
  every = "week",
  board = {
    keep = "best",
    order = {},
    columns = { "name", { "tier", type = "integer" } },
    groups = { "tier" },
  },
}

-- `assert` would take `false, "duplicate"` for a failure, and retry a removed player for ever.
local function must(rank, message)
  assert(rank ~= nil, message)
end

-- Pays a cohort of a sealed board. The coins and the promotion are one write. Its retry key names
-- the prize and not the player, so a prize is not paid again after its winner is removed.
local function settle(board, week, cohort)
  for place, name in board:group("cohort", cohort):each(1, #PRIZES) do
    local prize = { name = name, coins = PRIZES[place], tier = place == 1 and 1 or 0 }
    must(players:submit_once(week.key .. "/" .. cohort .. "/" .. place, prize))
  end
end

local function seat(name, week)
  local last, last_week = assert(league:at(week.starts - 1))
  assert(last:seal())
  local before = last:get(name)
  if before then -- A promotion must not wait for close_week.
    settle(last, last_week, before.cohort)
  end
  local seats = assert(seating:at(week.starts))
  assert(seats:submit { name = name, tier = players:score(name) or 0 })
  local tier = seats:get(name).tier
  return ("%d-%d"):format(tier, math.ceil(seats:group("tier", tier):rank(name) / COHORT_SIZE))
end

local function play(retry_key, time, name, score)
  local board, week = assert(league:at(time))
  local row = board:get(name)
  local result = { name = name, score = score, cohort = row and row.cohort or seat(name, week) }
  local rank, message, code = board:submit_once(retry_key, result)
  if code == "sealed" then -- It never counted in its own week, so it counts in the next.
    return play(retry_key, week.ends, name, score)
  end
  must(rank, message)
end

local function close_week(time)
  local board, week = assert(league:at(time))
  assert(week.ends <= os.time(), "the week is not over")
  assert(board:seal())
  for _, cohort in ipairs(board:groups("cohort")) do
    settle(board, week, cohort.value)
  end
end

local a_week_ago = os.time() - WEEK
for index, name in ipairs { "Ann", "Bob", "Cy", "Dee" } do
  play("match 1/" .. index, a_week_ago, name, 10 * index)
end
play("match 2/1", os.time(), "Cy", 5)
close_week(a_week_ago)
play("match 3/1", a_week_ago, "Ann", 99) -- too late to win
for _, name, tier, coins in players:each() do
  print(name, tier, coins)
end
--> Cy 1 100
--> Dee 1 100
--> Bob 0 50
for _, row in ipairs(assert(league:current()):range()) do
  print(row.name, row.score, row.cohort)
end
--> Ann 99 0-1
--> Cy 5 1-1
