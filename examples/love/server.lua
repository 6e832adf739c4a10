-- Starfall's boards. From the project's root: make serve SERVE=examples/love/server.lua
local verify = { "lua", "examples/love/verifier.lua" }

return {
  title = "Starfall",
  boards = {
    arcade = { verify = verify, replays = "public" }, -- so that anyone can watch the leader
    -- These replays stay private, since one would show the day's stars before the run that counts.
    daily = { title = "Daily challenge", every = { "day" }, keep = "first", verify = verify },
  },
}
