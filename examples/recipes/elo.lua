-- Elo ratings. A match changes two rows, and a retry must not work out the change again from
-- ratings that have already moved. So the first attempt writes the change down, and every attempt
-- adds that same change, once to each player.
--
-- Any number of workers may run this at once, also on Redis. If a function raises, or its worker
-- dies, call it again with the same arguments.
--
-- Two matches that a player ends at the same moment may start from the same rating, and both count.
-- `matches` lists the oldest first, so `matches:remove_range(1, n)` trims those that nobody will
-- retry.
local folder = arg[0]:match("^(.-)[^/\\]*$") .. "../"
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder, "sqlite")
assert(not not_built, not_built)

local store = assert(require("hiscore.sqlite").open("elo.db"))
local ratings = assert(store:board("ratings", { keep = "sum" }))
local matches = assert(store:board("matches", {
  id = "match",
  keep = "best",
  order = {},
  columns = { "match", "change" },
}))

-- `assert` would take `false, "duplicate"` for a failure, and retry a removed player for ever.
local function must(rank, message)
  assert(rank ~= nil, message)
end

local function rating_of(name)
  assert(ratings:modify(name, function(row)
    return not row and { score = 1500 } or nil
  end))
  return ratings:score(name)
end

local function rate(match, winner, loser)
  local expected = 1 / (1 + 10 ^ ((rating_of(loser) - rating_of(winner)) / 400))
  assert(matches:submit { match = match, change = math.floor(32 * (1 - expected) + 0.5) })
  local change = matches:get(match).change -- The first one stands.
  must(ratings:submit_once(match .. "/winner", winner, change))
  must(ratings:submit_once(match .. "/loser", loser, -change))
end

rate("match 1", "Ann", "Bob")
rate("match 2", "Bob", "Ann")
print(ratings:score("Ann"), ratings:score("Bob")) --> 1499 1501
