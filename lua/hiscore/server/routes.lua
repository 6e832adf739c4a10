-- Every route. docs/openapi.json describes them, and a spec holds the two together.
local board_routes = require "hiscore.server.board_routes"
local pages = require "hiscore.server.pages"
local player_routes = require "hiscore.server.player_routes"
local submit = require "hiscore.server.submit_route"

---@class hiscore.server.Route
---@field path string each {word} is passed to the handlers, after the request
---@field methods table<string, function>
---@field parameters? table<string, true> that GET takes
---@field is_page? boolean whether its errors are pages too

---@type hiscore.server.Route[]
return {
  {
    path = "/v1/boards/{name}/scores",
    methods = { GET = board_routes.scores, POST = submit },
    parameters = {
      first = true,
      count = true,
      around = true,
      among = true,
      group = true,
      period = true,
    },
  },
  { path = "/v1/boards/{name}/scores/{id}", methods = { DELETE = board_routes.remove } },
  { path = "/v1/boards", methods = { GET = board_routes.list } },
  { path = "/v1/players", methods = { POST = player_routes.register } },
  {
    path = "/v1/players/{id}",
    methods = {
      GET = player_routes.read,
      PATCH = player_routes.change,
      DELETE = player_routes.delete,
    },
  },
  { path = "/healthz", methods = { GET = board_routes.health } },
  { path = "/", methods = { GET = pages.index }, is_page = true },
  {
    path = "/boards/{name}",
    methods = { GET = pages.board },
    parameters = pages.PARAMETERS,
    is_page = true,
  },
}
