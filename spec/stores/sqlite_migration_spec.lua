-- Databases in formats 1 and 2, which the frozen samples are.
local faults = require("spec.c.faults")
local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local process = require("spec.support.process")
local sqlite = require("hiscore.sqlite")

local SAMPLES = { "version1.db", "version2.db", "server1.db", "0.1.0/boards.db", "0.2.0/game.db" }
local USER_VERSION_BYTE = 64

describe("an SQLite database in an earlier format", function()
  local database = require("spec.support.database")()
  local sql = database.sql

  local function lay(sample, path)
    path = path or database.path
    os.remove(path .. "-wal")
    os.remove(path .. "-shm")
    files.write(path, files.read("spec/frozen/" .. sample))
    return path
  end

  local function open(path, read_only)
    return assert(sqlite.open(path, { sync = false, read_only = read_only }))
  end

  -- Every board's options, seal, rows and tokens, as the store gives them.
  local function contents(store)
    local all = {}
    for _, name in ipairs(store:names()) do
      local board = assert(store:board(name))
      all[name] =
        { board:options(), board:is_sealed(), board:range(), store.catalogue:tokens(name) }
      board:close()
    end
    return all
  end

  local function contents_of(path, read_only)
    local store = open(path, read_only)
    return contents(store), store:close()
  end

  -- The same as SQLite gives it, so that no mistake of the library's is on both sides.
  local function stored(list_of_boards)
    local has_tokens = sql("SELECT count(*) FROM sqlite_master WHERE name = 'tokens'") == "1"
    return {
      sql("SELECT id, name, options, capacity FROM " .. list_of_boards),
      sql("SELECT board, arrival, line FROM rows; SELECT seq FROM sqlite_sequence"),
      has_tokens and sql("SELECT board, hash, hex(token), spent FROM tokens") or "",
    }
  end

  for _, sample in ipairs(SAMPLES) do
    it("migrates whole: " .. sample, function()
      local expected, before = contents_of(lay(sample), true), stored("boards")
      assert.is_not_nil(next(expected))
      assert.same(expected, (contents_of(database.path)))
      assert.same(before, stored("catalogue"))
      assert.equal("3\nok", sql("PRAGMA user_version; PRAGMA integrity_check"))
    end)

    it("is read and copied, and left as it was, when opened only to read: " .. sample, function()
      local backup, target = open(lay(sample), true), open(database.folder .. "/target.db")
      assert.same({ false, false }, backup.catalogue:read({ "a", "b" }))
      assert.same({}, backup.catalogue:boards_of("ann"))
      helpers.fails("io", "cannot be written", backup.catalogue:write({ a = "b" }))
      assert(backup:copy(target))
      assert.same(contents(backup), contents(target))
      backup:close()
      target:close()
      assert.is_true(sqlite.check(database.path))
      assert.is_true(files.read(database.path) == files.read("spec/frozen/" .. sample))
    end)

    it("#system migrates whole after being killed at any write: " .. sample, function()
      local expected = contents_of(lay(sample), true)
      local code = ("assert(require('hiscore.sqlite').open(%q)):close()"):format(database.path)
      local versions = {}
      for at, call in ipairs(faults.run(code).calls) do
        if call.name ~= "open" and call.name ~= "close" and call.name ~= "read" then
          lay(sample)
          assert.equal(137, faults.run(code, "KILL", at).status)
          versions[files.read(database.path):byte(USER_VERSION_BYTE)] = true
          assert.same(expected, (contents_of(database.path)))
        end
      end
      assert.same({ [1] = true, [3] = true }, versions)
    end)
  end

  for _, sample in ipairs({ "version1.db", "version2.db" }) do
    it("is migrated again when restored under open boards: " .. sample, function()
      local backup = lay(sample, database.folder .. "/backup.db")
      local store = open(lay(sample))
      local name, expected = store:names()[1], contents(store)
      local board, catalogue = assert(store:board(name)), store.catalogue
      for _, first_call in ipairs({
        function()
          return #board > 0
        end,
        function()
          return board:remove("nobody")
        end,
        function()
          return catalogue:read({ "key" })[1] == false
        end,
        function()
          return catalogue:begin() and catalogue:commit()
        end,
      }) do
        assert(board:clear() and catalogue:write({ key = "value" }))
        database.restore(backup)
        assert(first_call())
        assert.equal("3", sql("PRAGMA user_version"))
        assert.same(expected[name][3], board:range())
      end
      board:close()
      store:close()
    end)
  end

  it("is followed through its migration by a process that only reads", function()
    lay("version2.db")
    sql("PRAGMA journal_mode = WAL")
    local reader = open(database.path, true)
    local board = assert(reader:board("plain"))
    assert.same({ false }, reader.catalogue:read({ "key" }))
    local writer = open(database.path)
    assert(writer.catalogue:write({ key = "value" }) and writer:board("plain"):submit("zed", 9))
    assert.same({ "value" }, reader.catalogue:read({ "key" }))
    assert.equal(9, (board:score("zed")))
  end)

  it("fails a process of an earlier release once it is migrated", function()
    lay("version2.db")
    -- Every transaction of those releases starts with one of the first three.
    local statements = {
      "SELECT (SELECT max(version) FROM changes WHERE board = 1), capacity"
        .. " FROM boards WHERE id = 1",
      "SELECT * FROM boards WHERE name = 'plain'",
      "SELECT name FROM boards ORDER BY name",
      "INSERT INTO rows VALUES (1, 1000, 'zed')",
      "INSERT INTO changes VALUES (1000, 1000, NULL, NULL, NULL, NULL)",
    }
    local function succeeds(statement)
      return process.run({ "sqlite3", database.path, "BEGIN; " .. statement }).status == 0
    end
    for _, statement in ipairs(statements) do
      assert.is_true(succeeds(statement), statement)
    end
    open(database.path):close()
    for _, statement in ipairs(statements) do
      assert.is_false(succeeds(statement), statement)
    end
  end)
end)
