local function new_kind()
  local database, kind = require("spec.support.database")(), {}

  function kind.opener()
    local code = "assert(require('hiscore.sqlite').open(%q, { sync = false, timeout = 30 }))"
    return code:format(database.path)
  end

  function kind.token_room()
    return tonumber(database.sql("SELECT count(*) FROM tokens"))
  end

  return kind
end

describe("a live game on SQLite #system", function()
  require("spec.support.live_game")(new_kind())
end)
