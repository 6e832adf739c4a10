rockspec_format = "3.0"
package = "hiscore-sqlite"
version = "0.3.0-1"

-- Install from the root of a checkout, after hiscore itself:
--   luarocks make tools/rocks/hiscore-sqlite-0.3.0-1.rockspec
source = { url = "git+file://." }

description = {
  summary = "The SQLite store for hiscore",
  detailed = [[
    Keeps many high-score tables in one SQLite file, which processes on one machine can share.
  ]],
  license = "MIT",
}

dependencies = { "lua >= 5.1, < 5.6", "hiscore == 0.3.0" }

external_dependencies = { SQLITE = { header = "sqlite3.h", library = "sqlite3" } }

build = {
  type = "builtin",
  modules = {
    ["hiscore.private.sqlite.boards"] = "lua/hiscore/private/sqlite/boards.lua",
    ["hiscore.private.sqlite.calls"] = "lua/hiscore/private/sqlite/calls.lua",
    ["hiscore.private.sqlite.catalogue"] = "lua/hiscore/private/sqlite/catalogue.lua",
    ["hiscore.private.sqlite.transfer"] = "lua/hiscore/private/sqlite/transfer.lua",
    ["hiscore.sqlite"] = "lua/hiscore/sqlite.lua",
    ["hiscore.sqlite_driver"] = {
      incdirs = { "csrc", "$(SQLITE_INCDIR)" },
      libdirs = { "$(SQLITE_LIBDIR)" },
      libraries = { "sqlite3" },
      sources = {
        "csrc/sqlite/access.c",
        "csrc/sqlite/board.c",
        "csrc/sqlite/checkpoint.c",
        "csrc/sqlite/driver.c",
        "csrc/sqlite/files.c",
        "csrc/sqlite/format.c",
        "csrc/sqlite/functions.c",
        "csrc/sqlite/log.c",
        "csrc/sqlite/opening.c",
        "csrc/sqlite/queue.c",
        "csrc/sqlite/recovery.c",
        "csrc/sqlite/run.c",
        "csrc/sqlite/statements.c",
        "csrc/sqlite/tokens.c",
        "csrc/sqlite/transactions.c",
        "csrc/sqlite/turns.c",
      },
    },
  },
  copy_directories = {},
}
