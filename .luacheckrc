std = "min"
max_line_length = 100
include_files = { "**/*.lua", "**/hiscore", "**/*.rockspec", ".busted", ".luacheckrc" }
exclude_files = { "build" }

-- What only some Luas have. Code that uses one of these provides for its absence.
read_globals = {
  "jit",
  "loadstring",
  "newproxy",
  "setfenv",
  "unpack",
  "utf8",
  math = { fields = { "maxinteger", "mininteger", "tointeger", "type" } },
  table = { fields = { "unpack" } },
}

files["spec"] = { std = "+busted" }
-- Annotations declare functions without bodies, on tables that nothing reads.
files["lua/meta"] = { unused_args = false, ignore = { "241" } }
-- These run on the Redis server, whose Lua is 5.1.
files["lua/hiscore/private/redis/scripts/"] = {
  std = "lua51",
  new_read_globals = { "redis", "struct", "KEYS", "ARGV" },
}
files["examples/luanti"] = { read_globals = { "core" } }
files["examples/love"] = { globals = { "love" } }
files["lua/love_loader.lua"] = { read_globals = { "love" } }
files["lua/hiscore/online/love.lua"] = { read_globals = { "love" } }
files["examples/openresty"] = { globals = { "ngx" } }
files["spec/hosts/love_player.lua"] = { globals = { "love" } }
