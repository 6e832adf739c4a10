-- Every route. docs/openapi.json describes them, and a spec holds the two together.
local admin_routes = require "hiscore.server.admin_routes"
local board_routes = require "hiscore.server.board_routes"
local for_admin = require("hiscore.server.access").for_admin
local pages = require "hiscore.server.pages"
local player_routes = require "hiscore.server.player_routes"
local replay_routes = require "hiscore.server.replay_routes"
local submit = require "hiscore.server.submit_route"

local PERIOD = { period = true }
local LISTING =
  { first = true, count = true, around = true, among = true, group = true, period = true }

---@class hiscore.server.Route
---@field path string each {word} is passed to the handlers, after the request
---@field methods table<string, function>
---@field parameters? table<string, table<string, true>> by method
---@field is_page? boolean whether its errors are pages too
---@field takes_replays? boolean

---@type hiscore.server.Route[]
return {
  {
    path = "/v1/boards/{name}/scores",
    methods = { GET = board_routes.scores, POST = submit, DELETE = for_admin(admin_routes.reset) },
    parameters = { GET = LISTING, DELETE = PERIOD },
    takes_replays = true,
  },
  {
    path = "/v1/boards/{name}/scores/{id}",
    methods = { PATCH = for_admin(admin_routes.update), DELETE = for_admin(admin_routes.remove) },
    parameters = { PATCH = PERIOD, DELETE = { period = true, position = true } },
  },
  { path = "/v1/boards/{name}/import", methods = { POST = for_admin(admin_routes.import) } },
  {
    path = "/v1/boards/{name}",
    methods = { PATCH = for_admin(admin_routes.seal) },
    parameters = { PATCH = PERIOD },
  },
  {
    path = "/v1/boards",
    methods = { GET = board_routes.list },
    parameters = { GET = { family = true, first = true, count = true } },
  },
  {
    path = "/v1/players/{id}/scores",
    methods = { GET = board_routes.standings },
    parameters = { GET = { boards = true, period = true, after = true } },
  },
  { path = "/v1/players", methods = { POST = player_routes.register } },
  {
    path = "/v1/players/{id}",
    methods = {
      GET = player_routes.read,
      PATCH = player_routes.change,
      DELETE = player_routes.delete,
    },
  },
  { path = "/v1/players/{id}/reinstate", methods = { POST = for_admin(admin_routes.reinstate) } },
  { path = "/v1/players/{id}/name", methods = { POST = player_routes.change } },
  { path = "/v1/players/{id}/code", methods = { POST = player_routes.code } },
  { path = "/v1/players/{id}/merge", methods = { POST = for_admin(player_routes.merge) } },
  { path = "/v1/tokens", methods = { POST = player_routes.sign_in } },
  { path = "/v1/replays/{replay}", methods = { GET = replay_routes.download } },
  { path = "/healthz", methods = { GET = board_routes.health } },
  { path = "/", methods = { GET = pages.index }, is_page = true },
  {
    path = "/boards/{name}",
    methods = { GET = pages.board },
    parameters = { GET = pages.PARAMETERS },
    is_page = true,
  },
}
