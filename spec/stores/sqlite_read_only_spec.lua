local files = require "spec.support.files"
local shell = require "spec.support.shell"
local sqlite = require "hiscore.sqlite"

describe("a read-only SQLite store", function()
  local scratch = require "spec.support.scratch"()
  local READ_ONLY = { read_only = true }

  it("creates no file, folder or table", function()
    local path = scratch.path .. "/folder/game.db"
    assert.equal("not_found", select(3, sqlite.open(path, READ_ONLY)))
    assert.equal("not_found", select(3, sqlite.check(path)))
    assert.same({}, files.list(scratch.path))
    files.write(scratch.path .. "/blank.db", "")
    assert.equal("not_found", select(3, sqlite.open(scratch.path .. "/blank.db", READ_ONLY)))
    assert.equal("", files.read(scratch.path .. "/blank.db"))
    assert.error_matches(function()
      sqlite.open(path, { read_only = "yes" })
    end, "'read_only' must be a boolean")
  end)

  it("follows writers and refuses writes, on a live database and on a backup", function()
    local live, backup = scratch.path .. "/game.db", scratch.path .. "/backup.db"
    assert(assert(assert(sqlite.open(live)):board("top")):submit("Ann", 1))
    shell.check(("sqlite3 %s \"VACUUM INTO '%s'\""):format(shell.quote(live), backup))
    for _, path in ipairs { live, backup } do
      local before = files.read(path)
      local store = assert(sqlite.open(path, READ_ONLY))
      local board = assert(store:board("top"))
      assert.equal("io", select(3, board:submit("Bob", 2)))
      assert.equal("io", select(3, store:board("new")))
      assert.equal("io", select(3, store:drop("top")))
      assert.is_true(sqlite.check(path))
      assert.is_true(before == files.read(path))

      assert(assert(assert(sqlite.open(path)):board("top")):submit("Cy", 3))
      assert.same({ 1, 2 }, { board:rank("Cy"), #board })
    end
  end)
end)
