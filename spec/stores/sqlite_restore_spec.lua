-- What other programs, and other code in the same process, may do to a database that is open.
local child = require("spec.support.child")
local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local launch = require("spec.c.launch")
local shell = require("spec.support.shell")
local sqlite = require("hiscore.sqlite")

local fails = helpers.fails
local SUM = { keep = "sum" }

local function totals(board)
  local found = {}
  for _, row in ipairs(board:range()) do
    found[row.name] = row.score
  end
  return found
end

describe("an open SQLite database #system", function()
  local database = require("spec.support.database")()
  local open, sql = database.open, database.sql

  -- What is stored once every handle has closed.
  local function assert_stored(expected)
    database.close_all()
    assert.same(expected, totals(assert(open())))
    assert.equal("ok", sql("PRAGMA integrity_check"))
  end

  local function open_board(name, options)
    local store = assert(sqlite.open(database.path, { sync = false }))
    local board = assert(store:board(name, options))
    store:close()
    return board
  end

  for _, suffixes in ipairs({ { "" }, { "-wal" }, { "-shm" }, { "", "-wal", "-shm" } }) do
    it("loses nothing when its process reads db" .. table.concat(suffixes, ", db"), function()
      local board = assert(open(SUM))
      for round = 1, 3 do
        assert(board:submit("ann", 1))
        for _, suffix in ipairs(suffixes) do
          files.read(database.path .. suffix)
        end
        sql("SELECT count(*) FROM rows")
        assert(board:submit("ann", 1))
        database.elsewhere("assert(board:submit('bob', 1))")
        assert.same({ ann = 2 * round, bob = round }, totals(board))
      end
      assert_stored({ ann = 6, bob = 3 })
    end)
  end

  it("does not acknowledge a write whose file is removed before its commit", function()
    assert.is_true(launch.run("spec/c/meddle_sqlite.lua", "remove") > 0, "no write was caught")
  end)

  it("refuses a write whose lock its process has dropped", function()
    assert.is_true(launch.run("spec/c/meddle_sqlite.lua", "close") > 0, "no write was caught")
  end)

  it("is one whole file once the last handle has closed", function()
    local first, second = assert(open(SUM)), assert(open())
    assert(first:submit("ann", 1))
    first:close()
    sql("SELECT count(*) FROM rows")
    assert(second:submit("ann", 1))
    second:close()
    assert.same({ "scores.db" }, files.list(database.folder))
    assert_stored({ ann = 2 })
  end)

  for _, pattern in ipairs({ "scores.db", "scores.db*" }) do
    it("refuses writes after rm " .. pattern .. ", until there is a database again", function()
      local board = assert(open(SUM))
      assert(board:submit("ann", 1))
      shell.check("rm " .. shell.quote(database.folder) .. "/" .. pattern)
      fails("io", "removed or replaced", board:submit("ann", 2))
      fails("io", "removed or replaced", board:submit("ann", 2))
      assert.is_nil((io.open(database.path)))
      assert(assert(open(SUM)):submit("bob", 4))
      assert(board:submit("ann", 8))
      assert_stored({ ann = 8, bob = 4 })
    end)

    it("joins the database that another process makes after rm " .. pattern, function()
      local board = assert(open())
      assert(board:submit("ann", 1))
      shell.check("rm " .. shell.quote(database.folder) .. "/" .. pattern)
      database.elsewhere("assert(board:submit('bob', 4))")
      assert(board:submit("cy", 8))
      assert_stored({ bob = 4, cy = 8 })
    end)
  end

  for _, pattern in ipairs({ "-wal", "-shm", "-*" }) do
    it("keeps its scores after rm scores.db" .. pattern, function()
      local first, second = assert(open(SUM)), assert(open())
      assert(first:submit("ann", 1))
      shell.check("rm " .. shell.quote(database.path) .. pattern)
      assert(second:submit("ann", 2))
      assert(first:submit("ann", 4))
      assert.equal("7", database.elsewhere("io.write((board:score('ann')))"))
      assert_stored({ ann = 7 })
    end)
  end

  local function move(from, to, suffixes)
    for _, suffix in ipairs(suffixes) do
      assert(os.rename(from .. suffix, to .. suffix))
    end
  end

  -- Starts the sqlite3 program on a snapshot, and returns a function that ends it.
  local function hold_snapshot()
    local marker = database.folder .. "/reading"
    local pipe = assert(io.popen("sqlite3 " .. shell.quote(database.path) .. " >/dev/null", "w"))
    pipe:write("BEGIN; SELECT count(*) FROM rows;\n.once '", marker, "'\nSELECT 1;\n")
    pipe:flush()
    repeat
      local file = io.open(marker)
    until file and file:close()
    return function()
      pipe:close()
    end
  end

  local function open_impatient()
    local store = assert(sqlite.open(database.path, { sync = false, timeout = 0.05 }))
    local board = assert(store:board("easy", SUM))
    store:close()
    return board
  end

  it("keeps every score when its files are moved one by one under a reader", function()
    local board, moved = open_impatient(), database.path .. ".moved"
    assert(board:submit("ann", 1))
    local release = hold_snapshot()
    assert(board:submit("bob", 2))
    move(database.path, moved, { "" })
    fails("io", "put the database back", board:submit("ann", 4))
    board:close()
    move(database.path, moved, { "-wal", "-shm" })
    release()
    database.path = moved
    assert_stored({ ann = 1, bob = 2 })
  end)

  it("stays with another program when it is moved away and back", function()
    local board = assert(open(SUM))
    local release = hold_snapshot()
    assert(board:submit("ann", 1))
    move(database.path, database.path .. ".moved", { "" })
    fails("io", "removed or replaced", board:submit("ann", 2))
    move(database.path .. ".moved", database.path, { "" })
    assert(board:submit("ann", 4))
    assert.equal("1", sql("PRAGMA wal_checkpoint(FULL)"):sub(1, 1)) -- the reader still counts
    release()
    assert_stored({ ann = 5 })
  end)

  it("keeps the WAL of a moved file whose name another has taken", function()
    local board, moved = assert(open(SUM)), database.path .. ".moved"
    assert(board:submit("ann", 1))
    move(database.path, moved, { "" })
    assert(assert(open(SUM)):submit("bob", 2))
    assert_stored({ bob = 2 })
    shell.check(("mv %s-wal.old-* %s-wal"):format(shell.quote(database.path), shell.quote(moved)))
    database.path = moved
    assert_stored({ ann = 1 })
  end)

  it("holds on to a removed WAL until a reader lets it be saved", function()
    local board = open_impatient()
    local release = hold_snapshot()
    assert(board:submit("ann", 1))
    assert(os.remove(database.path .. "-wal"))
    fails("busy", "close the other programs", board:submit("ann", 2))
    release()
    assert(board:submit("ann", 4))
    board:close()
    assert_stored({ ann = 5 })
  end)

  for _, suffix in ipairs({ "-wal", "-shm" }) do
    it("keeps newcomers out while a removed " .. suffix .. " file is in use", function()
      local board = assert(open(SUM))
      assert(board:submit("ann", 1))
      assert(os.remove(database.path .. suffix))
      local code = "io.write((select(3, require('hiscore.sqlite').open(%q, { timeout = 0.05 }))))"
      local newcomer = child.start(code:format(database.path))
      assert.equal("busy", newcomer:read("*a"))
      newcomer:close()
      assert(board:submit("ann", 2))
      assert_stored({ ann = 3 })
    end)
  end

  local disturbances = {
    ["its WAL is removed"] = function()
      os.remove(database.path .. "-wal")
    end,
    ["its index is removed"] = function()
      os.remove(database.path .. "-shm")
    end,
    ["it is moved away and back"] = function()
      for _ = 1, 200 do
        move(database.path, database.path .. ".moved", { "" })
        move(database.path .. ".moved", database.path, { "" })
      end
    end,
  }
  for what, disturb in pairs(disturbances) do
    it("keeps the scores of three writers, who carry on, when " .. what, function()
      assert(open(SUM)):close()
      local writers = {}
      for number = 1, 3 do
        writers[number] = child.start(([[
          local store = assert(require("hiscore.sqlite").open(%q, { sync = false }))
          local board = assert(store:board("easy"))
          store:close()
          local name, stop, stored, doubtful = "p%d", %q, 0, 0
          print("open")
          io.stdout:flush()
          repeat
            local rank, _, code = board:submit(name, 1)
            stored = stored + (rank and 1 or 0)
            doubtful = doubtful + (code == "uncertain" and 1 or 0)
          until io.open(stop)
          assert(board:submit(name, 1))
          board:close()
          io.write(stored + 1, " ", doubtful)
        ]]):format(database.path, number, database.folder .. "/stop"))
        writers[number]:read("*l")
      end
      for _ = 1, 5 do
        shell.check("sleep 0.03")
        disturb()
      end
      files.write(database.folder .. "/stop", "")
      local reports = {}
      for number, writer in ipairs(writers) do
        reports[number] = writer:read("*a")
        writer:close()
      end
      local found = totals(assert(open()))
      for number, report in ipairs(reports) do
        local stored, doubtful = report:match("^(%d+) (%d+)$")
        local extra = found["p" .. number] - tonumber((assert(stored, report)))
        assert(extra >= 0 and extra <= tonumber(doubtful), report .. ", off by " .. extra)
      end
      assert.equal("ok", sql("PRAGMA integrity_check"))
    end)
  end

  it("does not take a touch or a VACUUM for the loss of anything", function()
    local board = assert(open(SUM))
    for _, statement in ipairs({ "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)", "ANALYZE" }) do
      assert(board:submit("ann", 1))
      shell.check("touch " .. shell.quote(database.path) .. "*")
      sql(statement)
      assert(board:submit("ann", 1))
    end
    assert_stored({ ann = 6 })
  end)

  local backups = {
    ["VACUUM INTO"] = database.backup,
    [".backup"] = function()
      sql((".backup '%s/copy.db'"):format(database.folder))
      return database.folder .. "/copy.db"
    end,
  }
  local restores = {
    [".restore"] = database.restore,
    ["the backup API"] = function(copy)
      shell.check(("sqlite3 %s \".backup '%s'\""):format(shell.quote(copy), database.path))
    end,
    ["renaming"] = function(copy)
      assert(os.rename(copy, database.path))
    end,
    ["removing and copying"] = function(copy)
      shell.check("rm " .. shell.quote(database.path) .. "*")
      files.write(database.path, files.read(copy))
    end,
  }
  local function copy_over(copy)
    files.write(database.path, files.read(copy))
  end

  for made_by, backup in pairs(backups) do
    -- Only the copies that VACUUM INTO makes can be told from the file that they overwrite.
    restores.copying = made_by == "VACUUM INTO" and copy_over or nil
    for put_back_by, restore in pairs(restores) do
      describe(("saved by %s and restored by %s"):format(made_by, put_back_by), function()
        -- The other handle brings the version to one below the first's, to the same, and past it.
        for writes = 0, 2 do
          it("forgets what was undone, after writes: " .. writes, function()
            local first, second = assert(open(SUM)), assert(open())
            assert(first:submit("ann", 10))
            local copy = backup()
            assert(first:submit("ann", 1000))
            restore(copy)
            for _ = 1, writes do
              assert(second:submit("bob", 1))
            end
            shell.check("sleep 0.002")
            local bob = writes > 0 and writes or nil
            assert.same({ ann = 10, bob = bob }, totals(first))
            assert(first:submit("ann", 1))
            assert_stored({ ann = 11, bob = bob })
          end)
        end

        it("is followed by a handle that only reads", function()
          local reader, writer = assert(open(SUM)), assert(open())
          assert(writer:submit("ann", 10))
          local copy = backup()
          assert(writer:submit("ann", 1000))
          for _ = 1, 3 do
            assert.equal(1010, (reader:score("ann")))
          end
          restore(copy)
          local start = os.clock()
          repeat
            local score = reader:score("ann")
          until score == 10 or os.clock() > start + 0.005
          assert.equal(10, (reader:score("ann")))
        end)

        it("is whole if its handles only close", function()
          local board = assert(open(SUM))
          assert(board:submit("ann", 10))
          local copy = backup()
          assert(board:submit("ann", 1000))
          restore(copy)
          assert_stored({ ann = 10 })
        end)

        if put_back_by ~= "copying" then
          it("is whole for a process that opens it before the others notice", function()
            local board = assert(open(SUM))
            assert(board:submit("ann", 10))
            local copy = backup()
            database.fill(500)
            restore(copy)
            database.elsewhere("assert(board:submit('bob', 1))")
            assert(board:submit("ann", 1))
            assert_stored({ ann = 11, bob = 1 })
          end)
        end

        it("keeps a handle out of a board that has taken its id", function()
          assert(open(SUM))
          local copy = backup()
          local late = open_board("late", SUM)
          assert(late:submit("ann", 1))
          restore(copy)
          local other = open_board("other", SUM)
          assert(other:submit("bob", 1))
          fails("not_found", "dropped", late:submit("ann", 1))
          assert.same({}, totals(late))
          assert.same({ bob = 1 }, totals(other))
          late:close()
          other:close()
        end)

        it("keeps a handle out of a namesake with other rules", function()
          assert(open(SUM))
          local copy = backup()
          local late = open_board("late", SUM)
          restore(copy)
          open_board("late", { keep = "all" }):close()
          fails("schema", "restored", late:submit("ann", 1))
          late:close()
        end)

        it("refuses a column that is gone, or that another has replaced", function()
          local function with(column)
            return { columns = { "name", "score", column }, keep = "best" }
          end
          local older = assert(open(with(nil)))
          local copy = backup()
          local newer = assert(open(with({ "level", type = "integer" })))
          restore(copy)
          fails(
            "schema",
            "open the board again",
            newer:submit({ name = "ann", score = 1, level = 7 })
          )
          local cars = assert(open(with({ "car", type = "string" })))
          assert(cars:submit({ name = "bob", score = 2, car = "9" }))
          fails(
            "schema",
            "open the board again",
            newer:submit({ name = "ann", score = 1, level = 7 })
          )
          helpers.raises({ "restored" }, newer.get, newer, "bob")
          assert(older:submit("bob", 3))
          assert.equal("9", cars:get("bob").car)
          assert_stored({ bob = 3 })
        end)
      end)
    end
  end

  it("goes on with a dropped board that a restore brings back", function()
    local board = assert(open(SUM))
    assert(board:submit("ann", 10))
    local copy = database.backup()
    local store = assert(sqlite.open(database.path))
    assert.is_true(store:drop("easy"))
    store:close()
    assert.same({}, totals(board))
    database.restore(copy)
    assert(board:submit("ann", 1))
    assert_stored({ ann = 11 })
  end)

  it("follows a restore to a lower capacity", function()
    assert(open({ capacity = 2 }))
    local copy = database.backup()
    local board = assert(open({ capacity = 5 }))
    database.restore(copy)
    database.fill(2)
    assert(board:submit("ann", 9))
    assert_stored({ ann = 9, p2 = 2 })
  end)
end)
