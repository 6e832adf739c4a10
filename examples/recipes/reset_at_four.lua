-- A day that starts at 4 a.m. is the day of a time zone four hours further west. For daylight
-- saving, let `utc_offset` be a function, and subtract the four hours from its result.
local folder = arg[0]:match("^(.-)[^/\\]*$") .. "../"
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder)
assert(not not_built, not_built)

local HOUR = 3600
local daily = require("hiscore.periodic").new { every = "day", utc_offset = 9 * HOUR - 4 * HOUR }

local four_in_tokyo = 1743447600 -- on 1 April 2025
print(select(2, daily:at(four_in_tokyo - 1)).key) --> 2025-03-31
print(select(2, daily:at(four_in_tokyo)).key) --> 2025-04-01
