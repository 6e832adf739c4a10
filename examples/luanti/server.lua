-- For `hiscore serve`, not for Luanti: the board that report.lua adds to.
return {
  store = "luanti.db",
  boards = {
    luanti = {
      keep = "sum",
      writers = "players",
      every = { "week" },
      ties = "competition",
      order = { "dug", "placed", "deaths asc" },
    },
  },
  -- All of a world's players come from its one address.
  limits = { requests = 6000, players = 600 },
}
