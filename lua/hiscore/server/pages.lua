-- The public pages.
local reply = require "hiscore.server.reply"
local refusal = require "hiscore.server.refusal"

local pages = { PARAMETERS = {}, refusal = reply.refusal }

function pages.index()
  refusal.raise("not_found", "there is no such page")
end
pages.board = pages.index

return pages
