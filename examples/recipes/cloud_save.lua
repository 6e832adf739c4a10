-- Merges the cloud's rows into the device's board, and uploads the result only if no other device
-- has uploaded meanwhile. Most storage services offer that through a version or an ETag.
--
-- This suits `keep = "best"` and `"all"`. Under `"last"` the cloud's row would replace a newer one
-- on the device. A merge never removes, so a row that one device deletes comes back from the
-- others.
local folder = arg[0]:match("^(.-)[^/\\]*$") .. "../"
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder)
assert(not not_built, not_built)

local hiscore = require "hiscore"
local OPTIONS = { keep = "best", capacity = 10 }

local function synchronize(board, cloud)
  repeat
    local text, version = cloud:download()
    assert(board:merge(assert(hiscore.parse(text, OPTIONS))))
  until cloud:upload(assert(board:serialize()), version)
end

local cloud = { text = "Ann\t90\nBob\t70\n", version = 1 } -- in place of your platform's service
function cloud:download()
  return self.text, self.version
end
function cloud:upload(text, version)
  if version == self.version then
    self.text, self.version = text, version + 1
    return true
  end
end

local board = assert(hiscore.open("cloud_save.tsv", OPTIONS))
assert(board:submit("Ann", 120))
synchronize(board, cloud)
io.write(cloud.text)
--> name score
--> Ann 120
--> Bob 70
