local child = require("spec.support.child")
local faults = require("spec.c.faults")
local files = require("spec.support.files")
local hiscore = require("hiscore")
local helpers = require("spec.support.helpers")
local process = require("spec.support.process")
local Random = require("spec.support.random")
local shell = require("spec.support.shell")
local sqlite = require("hiscore.sqlite")

local fails = helpers.fails
local BEST = { keep = "best" }

describe("an SQLite store", function()
  local database = require("spec.support.database")()
  local open, fill, sql = database.open, database.fill, database.sql

  local function refuses_untouched(code, words)
    database.close_all()
    local before = files.read(database.path)
    local message = fails(code, words, open())
    assert.matches("scores.db", message, 1, true)
    collectgarbage()
    assert.is_true(before == files.read(database.path), "the file changed")
    assert.same({ "scores.db" }, files.list(database.folder))
  end

  local function sound_bytes()
    fill(2000)
    database.close_all()
    return files.read(database.path)
  end

  describe("refuses, and leaves untouched,", function()
    it("a file that is not a database", function()
      for _, text in ipairs({ "name\tscore\nann\t1\n", ("text "):rep(4096), "7" }) do
        files.write(database.path, text)
        refuses_untouched("corrupt", "not a database")
      end
    end)

    it("another program's database", function()
      for _, statements in ipairs({
        "CREATE TABLE boards (id)",
        "PRAGMA application_id = 7",
        "PRAGMA journal_mode = WAL; CREATE TABLE notes (text); PRAGMA user_version = 1",
      }) do
        os.remove(database.path)
        sql(statements)
        refuses_untouched("schema", "another program")
      end
    end)

    it("a newer format", function()
      fill(3)
      sql("PRAGMA user_version = 4")
      refuses_untouched("schema", "newer format")
    end)

    it("a truncated file", function()
      local bytes = sound_bytes()
      for _, length in ipairs({
        1,
        15,
        99,
        100,
        4096,
        8192,
        #bytes - 4096,
        #bytes - 900,
        #bytes - 1,
      }) do
        files.write(database.path, bytes:sub(1, length))
        refuses_untouched("corrupt", "")
      end
    end)

    it("damaged pages", function()
      local bytes = sound_bytes()
      for _, filler in ipairs({ "\0", "\255" }) do
        files.write(database.path, bytes:sub(1, 4096) .. filler:rep(#bytes - 4096))
        refuses_untouched("corrupt", "malformed")
      end
    end)

    it("a row that its board cannot hold", function()
      fill(3, BEST)
      for _, line in ipairs({
        "'p2' || char(9) || '1x'",
        "'p2' || char(9) || 'nan'",
        "'p1' || char(9) || '2'",
        "'p2'",
        "''",
        "'\"p2'",
        "x'ff0932'",
        "x'70000932'",
        "hex(zeroblob(600000))",
      }) do
        sql("UPDATE rows SET line = " .. line .. " WHERE arrival = 2")
        refuses_untouched("corrupt", "damaged")
      end
    end)

    it("two rows with one arrival number", function()
      fill(5)
      sql("UPDATE rows SET arrival = 2.5 WHERE arrival = 4")
      refuses_untouched("corrupt", "row 2 is out of order")
    end)

    it("a row with an impossible arrival number", function()
      fill(1)
      for _, arrival in ipairs({ "0", "-1", "'x'", "~(1 << 63)", "1 << 63" }) do
        sql("UPDATE rows SET arrival = " .. arrival)
        refuses_untouched("corrupt", "damaged")
      end
    end)
  end)

  it("raises on a programmer's mistake, and creates nothing", function()
    helpers.raises({ "path" }, sqlite.open, "")
    helpers.raises({ "unknown option", "keep" }, sqlite.open, database.path, BEST)
    helpers.raises({ "timeout" }, sqlite.open, database.path, { timeout = -1 })
    assert.same({}, files.list(database.folder))
  end)

  it('takes ":memory:" for the name of a file', function()
    local command = child.command(([[
      package.path = %q .. package.path
      assert(require("hiscore.sqlite").open(":memory:")):close()
    ]]):format(process.root .. "/lua/?.lua;"))
    command.cwd = database.folder
    assert.same({ status = 0, stdout = "", stderr = "" }, process.run(command))
    assert.same({ ":memory:" }, files.list(database.folder))
  end)

  it("names the lowest SQLite when built against an older one", function()
    files.write(database.folder .. "/sqlite3.h", "#define SQLITE_VERSION_NUMBER 3028000\n")
    local result =
      process.run({ "cc", "-E", "-Icsrc", "-I" .. database.folder, "csrc/sqlite/statements.c" })
    assert.matches("needs SQLite 3.31 or later", result.stderr, 1, true)
    assert.are_not.equal(0, result.status)
  end)

  it("does not pile up the descriptors of forgotten stores and boards", function()
    local command = child.command(([[
      local ballast = ("x"):rep(5e7)
      for number = 1, 600 do
        local path = %q .. number %% 100
        local store = assert(require("hiscore.sqlite").open(path, { sync = false }))
        assert(assert(store:board("easy")):submit("ann", #ballast))
        if number %% 3 > 0 then store:close() end
      end
    ]]):format(database.path))
    for index, word in ipairs({ "sh", "-c", 'ulimit -n 256; exec "$@"', "sh" }) do
      table.insert(command, index, word)
    end
    assert.same({ status = 0, stdout = "", stderr = "" }, process.run(command))
  end)

  it("reports a read-only folder", function()
    fill(3)
    database.close_all()
    local before = files.read(database.path)
    for _, path in ipairs({ database.path, database.folder .. "/new.db" }) do
      local code = "print(require('hiscore.sqlite').open(%q))"
      local command = child.command(code:format(path))
      if shell.check("id -u") == "0" then -- root would be allowed to write anything
        table.insert(command, 1, "setpriv")
        table.insert(command, 2, "--bounding-set=-dac_override")
        table.insert(command, 3, "--inh-caps=-dac_override")
      end
      shell.check("chmod 555 " .. shell.quote(database.folder))
      local output = process.run(command).stdout
      shell.check("chmod 755 " .. shell.quote(database.folder))
      assert.matches("^nil\t.*%.db: the database or its folder cannot be written.*\tio\n$", output)
    end
    assert.same({ "scores.db" }, files.list(database.folder))
    assert.is_true(before == files.read(database.path))
  end)

  it("gives up on a lock held past the timeout, and reads meanwhile", function()
    fill(3)
    local store = assert(sqlite.open(database.path, { timeout = 0.05 }))
    local board = assert(store:board("easy"))
    local marker = database.folder .. "/held"
    local holder = assert(io.popen("sqlite3 " .. shell.quote(database.path), "w"))
    finally(function()
      if io.type(holder) == "file" then
        holder:close()
      end
    end)
    holder:write("BEGIN IMMEDIATE;\n.system touch ", shell.quote(marker), "\n")
    holder:flush()
    local wait = "for n in $(seq 1000); do [ -e %s ] && exit; sleep 0.01; done; false"
    shell.check(wait:format(shell.quote(marker)))
    fails("busy", "timeout", board:submit("ann", 9))
    fails("busy", "timeout", store:drop("easy"))
    fails("busy", "timeout", store:board("hard"))
    assert.equal("p3 p2 p1", helpers.names(board:range()))
    holder:close()
    assert.same({ "easy" }, store:names())
    assert.equal(1, (board:submit("ann", 9)))
  end)

  it("does not call sound options damaged when memory runs out", function()
    local definitions = require("hiscore.private.definitions")
    local text = assert(definitions.settle("easy", nil, BEST)).text
    local parse = hiscore.parse
    finally(function()
      hiscore.parse = parse
    end)
    for _, message in ipairs({ "not enough memory", "stack overflow (not enough memory)" }) do
      hiscore.parse = function()
        error(message, 0)
      end
      helpers.raises({ message }, definitions.settle, "easy", text, {})
    end
  end)

  it("reports damaged options, or opens a board with them", function()
    fill(3, { capacity = 5, columns = { "name", "score", { "level", type = "integer", min = 0 } } })
    local definitions = require("hiscore.private.definitions")
    local text, random = sql("SELECT options FROM catalogue"), Random.new(6)
    local refused = 0
    local scraps = { "", "\t", "\n", '"', "0", "9", "-", ".5", "x", "\0", "\255", "e99" }
    for _ = 1, 1500 do
      local at = random:integer(1, #text)
      local damaged = text:sub(1, at - 1)
        .. scraps[random:integer(1, #scraps)]
        .. text:sub(at + random:integer(0, 12))
      local definition, message, code = definitions.settle("easy", damaged, {})
      if definition then
        assert.equal(0, #hiscore.new(definition.options))
      else
        fails("corrupt", "damaged", definition, message, code)
        refused = refused + 1
      end
    end
    assert.is_true(refused > 750)
    sql("UPDATE catalogue SET options = 'nonsense'")
    fails("corrupt", 'options of board "easy" are damaged', open())
    assert.is_true(sqlite.open(database.path):drop("easy"))
  end)

  it("never crashes on stray bytes in its pages", function()
    fill(300, BEST)
    database.close_all()
    local bytes, random, refused = files.read(database.path), Random.new(7), 0
    for _ = 1, 200 do
      local damaged = bytes
      for _ = 1, 4 do
        local at = random:integer(4097, #bytes)
        damaged = damaged:sub(1, at - 1)
          .. string.char(random:integer(0, 255))
          .. damaged:sub(at + 1)
      end
      files.write(database.path, damaged)
      local board, message, code = open()
      if board then
        hiscore._internal.specs.verify(board)
      else
        fails("corrupt", "", board, message, code)
        refused = refused + 1
      end
      database.close_all()
      collectgarbage()
    end
    assert.is_true(refused > 20)
  end)

  describe("catches up", function()
    it("from what it missed alone", function()
      local writer = fill(2000, BEST)
      local reader = assert(open())
      sql("UPDATE rows SET line = 'unreadable' WHERE arrival = 7")
      assert(writer:submit("p1", 5000))
      assert.equal(1, reader:rank("p1"))
      assert.equal(2000, #reader)
      fails("corrupt", "row 7", open())
    end)

    it("from the rows, when the log has moved on", function()
      local writer = fill(10, BEST)
      local reader = assert(open())
      assert.equal(1, writer:remove("p3"))
      for score = 1, 1500 do
        assert(writer:submit("p1", score))
      end
      assert.equal("1", sql("SELECT min(version) > 100 FROM changes"))
      assert.equal(2, (reader:submit("p2", 99)))
      assert.same(writer:range(), reader:range())
      assert.equal(9, #reader)
    end)

    it("from the rows, when the log has a hole", function()
      local reader = assert(open())
      local writer = fill(5)
      sql("DELETE FROM changes WHERE version = 4")
      assert.same(writer:range(), reader:range())
    end)

    it("from the rows, after reporting a damaged log", function()
      local writer = fill(3, BEST)
      for score, damage in ipairs({
        "added_line = 'x'",
        "removed = 999",
        "removed_line = 'p9' || char(9) || 1",
        "removed = NULL",
      }) do
        local reader = assert(open())
        assert(writer:submit("p1", 10 + score))
        sql(
          "UPDATE changes SET " .. damage .. " WHERE version = (SELECT max(version) FROM changes)"
        )
        helpers.raises({ "scores.db", "damaged" }, reader.top, reader)
        assert.same(writer:range(), reader:range())
      end
    end)
  end)

  it("stays bounded under updates", function()
    local board, sizes = fill(100, BEST), {}
    for round = 1, 2 do
      for number = 1, 5000 do
        assert(board:submit("p" .. number % 100 + 1, round * 10000 + number))
      end
      sizes[round] = tonumber(sql("PRAGMA page_count"))
    end
    assert.is_true(sizes[2] <= sizes[1] + 4 and sizes[2] < 40, table.concat(sizes, " "))
    assert.is_true(#files.read(database.path .. "-wal") < 9e6) -- a checkpoint is due at 8 MB
  end)

  it("stores 100,000 rows in one transaction", function()
    assert(open()):close()
    fill(100000)
    -- Each frame of the WAL holds a page, and only a commit's gives the size of the database.
    local wal, commits = files.read(database.path .. "-wal"), 0
    for frame = 33, #wal, 24 + 4096 do
      commits = commits + (wal:sub(frame + 4, frame + 7) == "\0\0\0\0" and 0 or 1)
    end
    assert.equal(1, commits)
    assert.equal(100000, assert(open()):rank("p1"))
  end)

  it("flushes every write, or with sync = false only at checkpoints", function()
    assert(open(BEST)):close()
    local function flushes(sync)
      local code =
        "local board = %s for n = 1, 20 do assert(board:submit('%s' .. n, n)) end board:close()"
      local result, count = faults.run(code:format(database.opener(sync), tostring(sync))), 0
      assert.equal(0, result.status)
      for _, call in ipairs(result.calls) do
        count = count + (call.name == "fsync" and call.path:find("%-wal$") and 1 or 0)
      end
      return count
    end
    assert.is_true(flushes(true) >= 20)
    local unsynced = flushes(false)
    assert.is_true(unsynced >= 1 and unsynced <= 3, unsynced)
  end)

  it("is unchanged by a commit that finds no room, and writes again afterwards", function()
    fill(3, BEST):close()
    local command = child.command("local board = " .. database.opener(false) .. [[
      local rows = {}
      for n = 1, 10000 do rows[n] = { name = "p" .. n, score = 10 + n } end
      print(select(3, board:submit_all(rows)), #board, board:score("p1"), (board:submit("ann", 9)))
    ]])
    for index, word in ipairs({ "sh", "-c", 'trap "" XFSZ; ulimit -f 200; exec "$@"', "sh" }) do
      table.insert(command, index, word)
    end
    assert.same({ status = 0, stdout = "io\t3\t1\t1\n", stderr = "" }, process.run(command))
    assert.equal("ann p3 p2 p1", helpers.names(assert(open()):range()))
  end)

  it("still reads, and writes to, a database of format 1", function()
    files.write(database.path, files.read("spec/frozen/version1.db"))
    local store = assert(sqlite.open(database.path, { sync = false }))
    assert.same({ "easy", "red/blue" }, store:names())
    local board = assert(store:board("easy"))
    assert.same({
      { name = "Zoë", score = 30.5, level = 2, note = 'two\n"lines"', rank = 1, position = 1 },
      { name = "bob", score = 20, level = 1, rank = 2, position = 2 },
      { name = "ann", score = 20, level = 1, rank = 2, position = 3 },
    }, board:range())
    assert.equal(5, board:options().capacity)
    assert.equal(3, #assert(store:board("easy", { keep = "best", ties = "dense", capacity = 3 })))
    assert.same({ 2, "added", nil, 4 }, { board:submit("cy", 20) })
    assert.same(
      { { id = 7, time = 66.03, rank = 1, position = 1 } },
      store:board("red/blue"):range()
    )
  end)
end)
