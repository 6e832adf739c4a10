-- The last seven days: keep a board for each day, and add up seven of them in memory. Nothing is
-- ever subtracted, so nothing can drift. The sum reads every row of those days, so keep it for a
-- minute or so between requests.
--
-- Any number of workers may run this at once, also on Redis. If a function raises, or its worker
-- dies, call it again with the same arguments.
local folder = arg[0]:match("^(.-)[^/\\]*$") .. "../"
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder, "sqlite")
assert(not not_built, not_built)

local hiscore = require "hiscore"
local store = assert(require("hiscore.sqlite").open("last_seven_days.db"))
local DAY = 86400
local days = require("hiscore.periodic").new {
  store = store,
  name = "kills",
  every = "day",
  history = 14,
  board = { keep = "sum" },
}

-- `assert` would take `false, "duplicate"` for a failure, and retry a removed player for ever.
local function must(rank, message)
  assert(rank ~= nil, message)
end

local function record(retry_key, time, name, score)
  must(assert(days:at(time)):submit_once(retry_key, name, score))
end

local function last_seven_days()
  local _, today = assert(days:current()) -- This also drops the oldest days.
  local total = hiscore.new { keep = "sum" }
  for age = 6, 0, -1 do
    assert(total:submit_all(assert(days:at(today.starts - age * DAY)):range()))
  end
  return total
end

record("match 1/1", os.time() - 7 * DAY, "Ann", 100)
record("match 2/1", os.time() - 6 * DAY, "Ann", 20)
record("match 3/1", os.time(), "Ann", 3)
print(last_seven_days():score("Ann")) --> 23
