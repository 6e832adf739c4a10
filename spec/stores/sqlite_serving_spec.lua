-- The catalogue's calls that let a server share an SQLite store without ever stalling.
local Random = require("spec.support.random")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local sqlite = require("hiscore.sqlite")
local tasks = require("hiscore.private.tasks")

describe("a served SQLite store", function()
  local database = require("spec.support.database")()
  local store, other, catalogue

  before_each(function()
    store = assert(sqlite.open(database.path, { sync = false }))
    other = assert(sqlite.open(database.path, { sync = false }))
    catalogue = store.catalogue
  end)
  after_each(function()
    store:close()
    other:close()
  end)

  local function indexed(count, options)
    local board = database.fill(count, options)
    assert(catalogue:index("easy"))
    return board
  end

  -- Gives a function that says whether `read` gives a value that it never gave before.
  local function watch(read)
    local last = assert(read())
    local seen = { [last] = true }
    return function()
      local value = assert(read())
      assert(value == last or not seen[value], "an old value came back")
      local is_new = value ~= last
      last, seen[value] = value, true
      return is_new
    end
  end

  it("has a version that only other connections change", function()
    local board, backup = store:board("easy"), database.backup()
    local has_changed = watch(function()
      return catalogue:version()
    end)
    assert(board:submit("ann", 1) and catalogue:write({ key = "value" }))
    assert.is_false(has_changed())
    assert(other.catalogue:write({ key = "other" }) and catalogue:write({ key = "own" }))
    assert.same({ true, false }, { has_changed(), has_changed() })
    assert(other.catalogue:write({ key = "again" }) and catalogue:begin())
    assert.is_true(has_changed())
    assert(catalogue:commit())
    database.restore(backup)
    assert.is_true(has_changed())
    assert(os.rename(database.backup("other.db"), database.path) and other:close())
    assert(store:names())
    assert.is_true(has_changed())
  end)

  it("stamps a board anew when it has changed, and only then", function()
    local outside, board, backup =
      indexed(3, { keep = "best" }), store:board("easy"), database.backup()
    local has_changed = watch(function()
      return catalogue:stamp(board)
    end)
    assert(other:board("hard"):submit("ann", 1) and board:submit_once("token", "p3", 1) ~= nil)
    assert.is_false(has_changed())
    assert(board:submit("ann", 1) and has_changed())
    assert(outside:submit("bob", 1) and has_changed())
    assert(outside:seal() and has_changed())
    assert(other:alter("easy", { remember = 5 }) and has_changed())
    database.restore(backup)
    assert.is_true(has_changed())
    assert(catalogue:begin() and board:submit("cy", 1) and has_changed())
    assert(catalogue:rollback() and has_changed())
    board = store:board("easy")
    assert.is_true(has_changed())
    assert(other:drop("easy") and has_changed())
    assert.is_false(has_changed())
  end)

  it("tries for the lock without waiting, and keeps its place while it reads", function()
    local board = store:board("easy")
    assert(other.catalogue:begin())
    assert.is_false(catalogue:begin(true))
    assert(other.catalogue:commit())
    local tries = 0
    while other.catalogue:begin(true) do -- a writer that leaves no gap
      tries = tries + 1
      assert(tries < 100000 and other:board("easy"):submit("ann", tries))
      assert.is_false(catalogue:begin(true))
      assert(board:count() and catalogue:read({ "a", "b" }) and other.catalogue:commit())
    end
    assert(catalogue:begin(true) or catalogue:begin(true))
    assert(board:submit("bob", 1) and catalogue:commit())
  end)

  -- Calls `between` at each pause, and gives their number before the results.
  local function load(between)
    local outcome, pauses = nil, 0
    tasks.start(function(...)
      outcome = { ... }
    end, catalogue.load, catalogue, "easy")
    while not outcome do
      pauses = pauses + 1
      between(pauses)
      tasks.turn()
    end
    assert(outcome[1], outcome[2])
    return pauses, outcome[2], outcome[3], outcome[4]
  end

  for _, keep in ipairs({ "best", "all" }) do
    it("loads a board in slices while it is written to: keep " .. keep, function()
      local outside, random = indexed(13000, { keep = keep, ties = "dense" }), Random.new(5)
      local pauses, board = load(function(pause)
        assert(catalogue:begin(true) and catalogue:commit())
        for _ = 1, 100 do
          assert(outside:submit("p" .. random:integer(1, 14000), random:integer(1, 20000)) ~= nil)
          assert(outside:remove("p" .. random:integer(1, 14000)))
        end
        assert(pause ~= 1 or other:alter("easy", { remember = 5 }))
        assert(pause ~= 2 or other:erase("p1")) -- which leaves a gap in the log
      end)
      assert.is_true(pauses >= 5)
      assert(board:submit("last", 7))
      assert.equal(outside:format(), board:format())
      hiscore._internal.specs.verify(board)
    end)
  end

  it("loads as `board` does if the board is plain, dropped or damaged", function()
    database.fill(5000)
    assert.equal(5000, #select(2, load(error)))
    helpers.fails("not_found", "", catalogue:load("none", { create = false }))
    assert(catalogue:index("easy"))
    database.sql("UPDATE rows SET line = 'x' || char(9) || 'y' WHERE arrival = 4999")
    helpers.fails("corrupt", "row 4999", catalogue:load("easy"))
    local _, board = load(function()
      assert(other:drop("easy"))
    end)
    assert.same({ 0, true }, { #board, catalogue:is_stale(board) })
  end)

  local function stored()
    return database.sql(
      "SELECT (SELECT count(*) FROM rows), (SELECT count(*) FROM tokens), count(*) FROM changes"
    )
  end

  it("retires a board at once, and deletes it bit by bit, even after a restart", function()
    local outside, board = indexed(600), store:board("easy")
    assert(board:submit_once("token", "ann", 1))
    assert(catalogue:begin() and board:count() and catalogue:retire("easy"))
    assert.equal(0, #board)
    assert(catalogue:rollback())
    assert.equal(601, #board)
    assert.same({ true, false }, { catalogue:retire("easy"), (catalogue:retire("easy")) })
    assert.same({ 0, {}, {} }, { #outside, store:names(), catalogue:boards_of("p1") })
    helpers.fails("not_found", "", outside:submit("bob", 1))
    assert(sqlite.check(database.path) and catalogue:unlist("p1") and store:erase("p2"))
    assert.matches("^599|1|", stored())
    assert.equal("added", select(2, store:board("easy"):submit_once("token", "ann", 1)))
    local tidier = other.catalogue
    assert.same({ true, true, false, false }, {
      tidier:tidy(),
      tidier:tidy(),
      tidier:tidy(),
      (tidier:tidy()),
    })
    assert.equal("1|1|2", stored())
    assert(catalogue:retire("easy"))
    assert.equal("0|0|0", stored())
  end)

  it("copies no retired board, and lets none spoil a copy that takes its id", function()
    local source = assert(sqlite.open(database.path .. "2", { sync = false }))
    assert(indexed(600):submit_once("token", "ann", 1) and catalogue:retire("easy"))
    assert.equal(0, store:copy(source))
    assert(source:board("easy"):submit("bob", 1) and source:copy(store) and source:close())
    assert.is_false(catalogue:tidy())
    assert.equal("1|0|1", stored())
  end)

  it("forgets a board's old tokens in batches", function()
    local board = store:board("easy")
    assert(store:board("hard"):submit_once("token", "ann", 1) and catalogue:begin())
    for number = 1, 2500 do
      assert(board:submit_once("t" .. number, "ann", 1) ~= nil)
    end
    assert(catalogue:commit())
    database.sql("UPDATE tokens SET spent = 99 + (token = CAST('t7' AS BLOB))")
    for _, has_more in ipairs({ true, true, false, false }) do
      assert.equal(has_more, catalogue:forget_tokens("easy", 100))
    end
    assert.same({ "t7", 100 }, (catalogue:tokens("easy")))
    assert.same({ "token", 99 }, (catalogue:tokens("hard")))
    assert.is_false(catalogue:forget_tokens("none", 100))
  end)
end)
