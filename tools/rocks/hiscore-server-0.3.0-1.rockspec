rockspec_format = "3.0"
package = "hiscore-server"
version = "0.3.0-1"

-- Install from the root of a checkout, with `make install`.
source = { url = "git+file://." }

description = {
  summary = "Online leaderboards for hiscore",
  detailed = [[
    Adds "serve" to the hiscore command: boards and players over HTTP, with a public page.
  ]],
  license = "MIT",
}

dependencies = {
  "lua >= 5.1, < 5.6",
  "hiscore-cli == 0.3.0",
  "hiscore-sqlite == 0.3.0",
  "lua-cjson",
  "luaossl",
  "luasocket",
}

external_dependencies = { MICROHTTPD = { header = "microhttpd.h", library = "microhttpd" } }

build = {
  type = "builtin",
  modules = {
    ["hiscore.http"] = {
      incdirs = { "csrc", "$(MICROHTTPD_INCDIR)" },
      libdirs = { "$(MICROHTTPD_LIBDIR)" },
      libraries = { "microhttpd" },
      sources = {
        "csrc/http/address.c",
        "csrc/http/clients.c",
        "csrc/http/daemon.c",
        "csrc/http/exchange.c",
        "csrc/http/keeper.c",
        "csrc/http/process.c",
      },
    },
    ["hiscore.server.access"] = "lua/hiscore/server/access.lua",
    ["hiscore.server.admin_routes"] = "lua/hiscore/server/admin_routes.lua",
    ["hiscore.server.app"] = "lua/hiscore/server/app.lua",
    ["hiscore.server.board_routes"] = "lua/hiscore/server/board_routes.lua",
    ["hiscore.server.config"] = "lua/hiscore/server/config.lua",
    ["hiscore.server.input"] = "lua/hiscore/server/input.lua",
    ["hiscore.server.listing"] = "lua/hiscore/server/listing.lua",
    ["hiscore.server.log"] = "lua/hiscore/server/log.lua",
    ["hiscore.server.pages"] = "lua/hiscore/server/pages.lua",
    ["hiscore.server.pages.board"] = "lua/hiscore/server/pages/board.lua",
    ["hiscore.server.pages.html"] = "lua/hiscore/server/pages/html.lua",
    ["hiscore.server.pages.periods"] = "lua/hiscore/server/pages/periods.lua",
    ["hiscore.server.pages.score_table"] = "lua/hiscore/server/pages/score_table.lua",
    ["hiscore.server.pages.words"] = "lua/hiscore/server/pages/words.lua",
    ["hiscore.server.player_routes"] = "lua/hiscore/server/player_routes.lua",
    ["hiscore.server.rates"] = "lua/hiscore/server/rates.lua",
    ["hiscore.server.refusal"] = "lua/hiscore/server/refusal.lua",
    ["hiscore.server.replay_routes"] = "lua/hiscore/server/replay_routes.lua",
    ["hiscore.server.reply"] = "lua/hiscore/server/reply.lua",
    ["hiscore.server.router"] = "lua/hiscore/server/router.lua",
    ["hiscore.server.routes"] = "lua/hiscore/server/routes.lua",
    ["hiscore.server.run"] = "lua/hiscore/server/run.lua",
    ["hiscore.server.style"] = "lua/hiscore/server/style.lua",
    ["hiscore.server.submit_route"] = "lua/hiscore/server/submit_route.lua",
    ["hiscore.server.verifiers"] = "lua/hiscore/server/verifiers.lua",
    ["hiscore.verify"] = "lua/hiscore/verify.lua",
  },
  copy_directories = {},
}
