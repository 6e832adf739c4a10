-- Starfall's boards. From the project's root: make serve SERVE=examples/love/server.lua
return {
  title = "Starfall",
  boards = {
    arcade = {},
    daily = { title = "Daily challenge", every = { "day" }, keep = "first" },
  },
}
