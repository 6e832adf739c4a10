rockspec_format = "3.0"
package = "hiscore-cli"
version = "0.3.0-1"

-- Install from the root of a checkout, with `make install`.
source = { url = "git+file://." }

description = {
  summary = "The hiscore command",
  detailed = [[
    Looks at, mends, moves and backs up high-score boards from a shell. For SQLite it also needs
    hiscore-sqlite, for Redis luasocket, and to make a served game's players luaossl.
  ]],
  license = "MIT",
}

dependencies = { "lua >= 5.1, < 5.6", "hiscore == 0.3.0", "argparse >= 0.7", "dkjson >= 2.5" }

build = {
  type = "builtin",
  modules = {
    ["hiscore.cli.batches"] = "lua/hiscore/cli/batches.lua",
    ["hiscore.cli.commands.ban"] = "lua/hiscore/cli/commands/ban.lua",
    ["hiscore.cli.commands.boards"] = "lua/hiscore/cli/commands/boards.lua",
    ["hiscore.cli.commands.check"] = "lua/hiscore/cli/commands/check.lua",
    ["hiscore.cli.commands.code"] = "lua/hiscore/cli/commands/code.lua",
    ["hiscore.cli.commands.copy"] = "lua/hiscore/cli/commands/copy.lua",
    ["hiscore.cli.commands.drop"] = "lua/hiscore/cli/commands/drop.lua",
    ["hiscore.cli.commands.erase"] = "lua/hiscore/cli/commands/erase.lua",
    ["hiscore.cli.commands.export"] = "lua/hiscore/cli/commands/export.lua",
    ["hiscore.cli.commands.import"] = "lua/hiscore/cli/commands/import.lua",
    ["hiscore.cli.commands.merge"] = "lua/hiscore/cli/commands/merge.lua",
    ["hiscore.cli.commands.players"] = "lua/hiscore/cli/commands/players.lua",
    ["hiscore.cli.commands.reinstate"] = "lua/hiscore/cli/commands/reinstate.lua",
    ["hiscore.cli.commands.remove"] = "lua/hiscore/cli/commands/remove.lua",
    ["hiscore.cli.commands.rename"] = "lua/hiscore/cli/commands/rename.lua",
    ["hiscore.cli.commands.reset"] = "lua/hiscore/cli/commands/reset.lua",
    ["hiscore.cli.commands.restore"] = "lua/hiscore/cli/commands/restore.lua",
    ["hiscore.cli.commands.seal"] = "lua/hiscore/cli/commands/seal.lua",
    ["hiscore.cli.commands.serve"] = "lua/hiscore/cli/commands/serve.lua",
    ["hiscore.cli.commands.show"] = "lua/hiscore/cli/commands/show.lua",
    ["hiscore.cli.commands.stats"] = "lua/hiscore/cli/commands/stats.lua",
    ["hiscore.cli.commands.submit"] = "lua/hiscore/cli/commands/submit.lua",
    ["hiscore.cli.commands.unban"] = "lua/hiscore/cli/commands/unban.lua",
    ["hiscore.cli.commands.update"] = "lua/hiscore/cli/commands/update.lua",
    ["hiscore.cli.commands.verify"] = "lua/hiscore/cli/commands/verify.lua",
    ["hiscore.cli.failure"] = "lua/hiscore/cli/failure.lua",
    ["hiscore.cli.flags"] = "lua/hiscore/cli/flags.lua",
    ["hiscore.cli.formulas"] = "lua/hiscore/cli/formulas.lua",
    ["hiscore.cli.found_columns"] = "lua/hiscore/cli/found_columns.lua",
    ["hiscore.cli.json_file"] = "lua/hiscore/cli/json_file.lua",
    ["hiscore.cli.json_list"] = "lua/hiscore/cli/json_list.lua",
    ["hiscore.cli.main"] = "lua/hiscore/cli/main.lua",
    ["hiscore.cli.output"] = "lua/hiscore/cli/output.lua",
    ["hiscore.cli.place"] = "lua/hiscore/cli/place.lua",
    ["hiscore.cli.score_file"] = "lua/hiscore/cli/score_file.lua",
    ["hiscore.cli.served"] = "lua/hiscore/cli/served.lua",
    ["hiscore.cli.served_import"] = "lua/hiscore/cli/served_import.lua",
    ["hiscore.cli.staging"] = "lua/hiscore/cli/staging.lua",
    ["hiscore.cli.stores"] = "lua/hiscore/cli/stores.lua",
    ["hiscore.cli.values"] = "lua/hiscore/cli/values.lua",
    ["hiscore.cli.whole_board"] = "lua/hiscore/cli/whole_board.lua",
    ["hiscore.game.board"] = "lua/hiscore/game/board.lua",
    ["hiscore.game.codes"] = "lua/hiscore/game/codes.lua",
    ["hiscore.game.commits"] = "lua/hiscore/game/commits.lua",
    ["hiscore.game.family"] = "lua/hiscore/game/family.lua",
    ["hiscore.game.game"] = "lua/hiscore/game/game.lua",
    ["hiscore.game.import"] = "lua/hiscore/game/import.lua",
    ["hiscore.game.merge"] = "lua/hiscore/game/merge.lua",
    ["hiscore.game.migration"] = "lua/hiscore/game/migration.lua",
    ["hiscore.game.moderation"] = "lua/hiscore/game/moderation.lua",
    ["hiscore.game.names"] = "lua/hiscore/game/names.lua",
    ["hiscore.game.player_records"] = "lua/hiscore/game/player_records.lua",
    ["hiscore.game.players"] = "lua/hiscore/game/players.lua",
    ["hiscore.game.redefine"] = "lua/hiscore/game/redefine.lua",
    ["hiscore.game.replay_audit"] = "lua/hiscore/game/replay_audit.lua",
    ["hiscore.game.replays"] = "lua/hiscore/game/replays.lua",
    ["hiscore.game.rows"] = "lua/hiscore/game/rows.lua",
    ["hiscore.game.rules"] = "lua/hiscore/game/rules.lua",
    ["hiscore.game.scores"] = "lua/hiscore/game/scores.lua",
    ["hiscore.game.secrets"] = "lua/hiscore/game/secrets.lua",
    ["hiscore.game.stamps"] = "lua/hiscore/game/stamps.lua",
    ["hiscore.game.standings"] = "lua/hiscore/game/standings.lua",
    ["hiscore.game.storage"] = "lua/hiscore/game/storage.lua",
  },
  install = { bin = { hiscore = "lua/hiscore/cli/hiscore" } },
  copy_directories = {},
}
