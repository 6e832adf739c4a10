-- Erasing a player. First close the account and discard its queued results, since a new score would
-- add the player again. Then erase, and keep the request until that has succeeded.
--
-- Retry keys stay, which is why those of the recipes name a seat in a match and never a player.
-- docs/stores.md lists what else `erase` does not cover.
local folder = arg[0]:match("^(.-)[^/\\]*$") .. "../"
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder, "sqlite")
assert(not not_built, not_built)

local store = assert(require("hiscore.sqlite").open("erase_player.db"))

local function forget(name)
  assert(store:erase(name))
end

local season = assert(store:board("season 1", { keep = "sum" }))
season:submit_once("match 1/1", "Ann", 10)
season:submit_once("match 1/2", "Bob", 20)
assert(season:seal())
forget("Ann")
print(season:count(), season:submit_once("match 1/1", "Ann", 10)) --> 1 false duplicate
