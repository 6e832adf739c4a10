-- What SQLite adds to `erase` and `copy`. The conformance spec has the rest.
local child = require("spec.support.child")
local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local process = require("spec.support.process")
local restore = require("hiscore.private.restore")
local sqlite = require("hiscore.sqlite")

local fails = helpers.fails
local NOTED = { keep = "best", columns = { "name", "score", { "note", type = "string" } } }

describe("an SQLite store", function()
  local database = require("spec.support.database")()
  local store, target, target_path

  before_each(function()
    target_path = database.folder .. "/target.db"
    store = assert(sqlite.open(database.path, { sync = false, timeout = 0.05 }))
    target = assert(sqlite.open(target_path, { sync = false }))
  end)
  after_each(function()
    store:close()
    target:close()
  end)

  -- In another process, since closing a file here could release SQLite's locks.
  local function has_traces()
    local command = { "grep", "-l", "-e", "Secretia", "-e", "private" }
    for _, name in ipairs(files.list(database.folder)) do
      command[#command + 1] = name:find("^scores%.db") and database.folder .. "/" .. name or nil
    end
    local result = process.run(command)
    assert.equal("", result.stderr)
    return result.status == 0
  end

  it("leaves no trace of an erased player in its log, free pages or WAL", function()
    local board, reader = database.fill(2000, NOTED), assert(database.open())
    for score = 1, 40 do
      assert(board:submit({ name = "Secretia", score = score, note = ("private"):rep(score * 30) }))
    end
    assert.equal(40, reader:score("Secretia"))
    database.sql([[
      PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT * FROM changes; DROP TABLE old;
      PRAGMA wal_checkpoint
    ]])
    assert(board:submit({ name = "Secretia", score = 41 }) and board:seal())
    assert.is_true(has_traces())
    assert.equal(1, store:erase("Secretia"))
    assert.is_false(has_traces())
    for _, handle in ipairs({ board, reader }) do
      assert.is_nil(handle:get("Secretia"))
      assert.same({ 2000, true }, { #handle, handle:is_sealed() })
    end
    assert(reader:seal(false) and reader:submit({ name = "ann", score = 9999 }))
    assert.equal(1, board:rank("ann"))
    assert.equal("ok", database.sql("PRAGMA integrity_check"))
  end)

  local function set_aside(catalogue, id)
    assert(catalogue:index("easy"))
    local seen = catalogue:rows_of("easy", id)
    local row = { id = id, arrival = seen[1].arrival, line = seen[1].line, aside = "ban" }
    assert(catalogue:exchange("easy", { [id] = seen }, { row }))
  end

  it("erases a row that is set aside, and its id from the index and the log", function()
    assert(database.fill(3):submit("Secretia", 1))
    set_aside(store.catalogue, "Secretia")
    assert.is_true(has_traces())
    assert.equal(1, store:erase(" Secretia "))
    assert.is_false(has_traces())
  end)

  it("restores a backup's records and rows set aside in place of its own", function()
    local board, catalogue = database.fill(3), store.catalogue
    set_aside(catalogue, "p3")
    assert(catalogue:write({ kept = "old" }) and store:copy(target))
    set_aside(catalogue, "p1")
    assert(catalogue:write({ kept = "new", later = 1 }) and #board == 1)
    assert(restore.sqlite(target, store, function() end))
    board = assert(database.open())
    assert.same({ "kept", "old" }, catalogue:scan("", nil, 9))
    assert.equal("p2 p1", helpers.names(board:range()))
    assert.equal("ban", catalogue:rows_of("easy", "p3")[1].aside)
    assert(board:submit("ann", 1))
    assert.equal(4, catalogue:rows_of("easy", "ann")[1].arrival)
  end)

  it("erases the traces of a player who was removed, or whose board was dropped", function()
    local board, dropped = database.fill(3), assert(store:board("hard"))
    assert(board:submit("Secretia", 1) and board:remove("Secretia"))
    assert(dropped:submit("Secretia", 1) and dropped:close() and store:drop("hard"))
    assert.is_true(has_traces())
    assert.equal(0, store:erase("Secretia"))
    assert.is_false(has_traces())
  end)

  it('gives "busy" while a reader keeps the traces, and can erase again', function()
    assert(database.fill(3):submit("Secretia", 1))
    assert(store:copy(target, function()
      fails("busy", "erase again", store:erase("Secretia"))
      assert.is_true(has_traces())
    end))
    assert.equal(0, store:erase("Secretia"))
    assert.is_false(has_traces())
  end)

  it("passes over boards whose ids cannot hold the one that it erases", function()
    local named = helpers.fill(assert(database.open()), { { "7", 1 } })
    local options = { columns = { { "name", type = "integer", min = 1 }, "score" } }
    local numbered = helpers.fill(assert(store:board("hard", options)), { { 7, 1 }, { 8, 1 } })
    for _, id in ipairs({ -1, "seven", "7.5", ("7"):rep(99) }) do
      assert.equal(0, store:erase(id))
    end
    assert.equal(1, store:erase(8))
    assert.equal(2, store:erase("7"))
    assert.same({ 0, 0 }, { #named, #numbered })
  end)

  it("erases from the other boards when one is damaged, and says so", function()
    database.fill(3):close()
    local hard = assert(store:board("hard"))
    assert(hard:submit("p1", 1))
    database.sql("UPDATE rows SET line = '' WHERE board = 1 AND arrival = 2")
    fails("corrupt", "damaged", store:erase("p1"))
    assert.equal(0, #hard)
  end)

  it("copies one snapshot while others write, and reports its progress", function()
    local easy, hard, steps = database.fill(2500), assert(store:board("hard")), {}
    assert(hard:submit_once("early", "ann", 1))
    local before = easy:serialize()
    local function meddle(done, total, name)
      steps[#steps + 1] = ("%d/%d %s"):format(done, total, name)
      assert(easy:clear() and hard:submit_once("late" .. done, "bob", 2))
    end
    assert.equal(2, store:copy(target, meddle))
    assert.same({ "1000/2501 easy", "2000/2501 easy", "2500/2501 easy", "2501/2501 hard" }, steps)
    assert.equal(before, target:board("easy"):serialize())
    local copy = assert(target:board("hard"))
    assert.equal("ann", helpers.names(copy:range()))
    assert.equal("duplicate", select(2, copy:submit_once("early", "ann", 1)))
    assert.equal("added", select(2, copy:submit_once("late1000", "bob", 2)))
  end)

  it("copies every token with its time", function()
    local board = assert(database.open({ keep = "sum" }))
    for number = 1, 2000 do
      assert(board:submit_once(number .. " \n\0", "ann", 1))
    end
    database.sql("UPDATE tokens SET spent = hash")
    assert(store:copy(target))
    local same = "ATTACH '%s' AS copy; SELECT count(*) FROM tokens NATURAL JOIN copy.tokens"
    assert.equal("2000", database.sql(same:format(target_path)))
  end)

  it("leaves the target empty when the copying process dies", function()
    database.fill(2500)
    local result = process.run(child.command(([[
      local open = require("hiscore.sqlite").open
      open(%q):copy(open(%q), function(done) return done == 2500 and os.exit(7) end)
    ]]):format(database.path, target_path)))
    assert.equal(7, result.status)
    assert.same({}, target:names())
    assert.equal(1, store:copy(target))
  end)

  it("refuses to copy into itself or a folder, and names a wrong argument", function()
    database.fill(3)
    helpers.invalid("empty", store:copy(store))
    helpers.raises({ "target" }, store.copy, store, require("hiscore").folder(database.folder))
    helpers.raises({ "progress" }, store.copy, store, target, 5)
    helpers.raises({ "id" }, store.erase, store, {})
    assert.equal(3, #assert(store:board("easy")))
  end)
end)
