-- A board's seal, options and tokens, as the database holds them.
local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local sqlite = require("hiscore.sqlite")

local fails = helpers.fails

describe("an SQLite board", function()
  local database = require("spec.support.database")()
  local open, fill, sql = database.open, database.fill, database.sql
  local store

  before_each(function()
    store = assert(sqlite.open(database.path, { sync = false }))
  end)
  after_each(function()
    store:close()
  end)

  it("notices a seal and an alteration that have left the log", function()
    local writer, idle = fill(3), assert(open())
    assert(writer:submit_once("token", "ann", 1) and #idle == 4)
    assert(writer:seal() and store:alter("easy", { columns = { { "score", label = "Points" } } }))
    sql("DELETE FROM changes WHERE version < (SELECT max(version) FROM changes) - 1")
    assert(store:erase("ann"))
    fails("sealed", "", idle:submit("bob", 1))
    assert.matches("Points", idle:format())
  end)

  it("keeps its seal through an alteration, and shows both to another process", function()
    local board = fill(3)
    assert(board:seal())
    database.elsewhere(([[
      local store = require("hiscore.sqlite").open(%q)
      assert(store:alter("easy", { columns = { { "score", max = 5 } } }))
      assert(board:is_sealed() and board:seal(false))
    ]]):format(database.path))
    helpers.invalid("score", board:submit("ann", 6))
    assert.equal(1, (board:submit("ann", 5)))
  end)

  it("follows a restore to before its token and its seal", function()
    local board = fill(3)
    local copy = database.backup()
    assert(board:submit_once("token", "ann", 1) and board:seal())
    database.restore(copy)
    assert.is_false(board:is_sealed())
    assert.equal("added", select(2, board:submit_once("token", "ann", 1)))
  end)

  it("is refused once a later release has migrated the database", function()
    local board = fill(3)
    sql("CREATE TABLE later (thing); PRAGMA user_version = 4")
    for _ = 1, 2 do
      fails("schema", "newer format", board:submit("bob", 1))
    end
    fails("schema", "newer format", open())
    fails("schema", "newer format", store:drop("easy"))
  end)

  it("keeps every token for `remember`, and then stops growing", function()
    local board, counts = assert(open({ keep = "sum", remember = 1500 })), {}
    for round = 1, 12 do
      for number = 1, 500 do
        assert(board:submit_once(round .. "-" .. number, "ann", 1))
      end
      for number = 1, round > 1 and 500 or 0 do
        assert(select(2, board:submit_once(round - 1 .. "-" .. number, "ann", 1)) == "duplicate")
      end
      counts[round] = tonumber(sql("UPDATE tokens SET spent = spent - 1000; SELECT changes()"))
    end
    assert.equal(6000, board:score("ann"))
    assert.equal(1000, counts[2])
    assert.is_true(counts[8] < 1700 and counts[12] < 1700, table.concat(counts, " "))
    assert(store:drop("easy"))
    assert.equal("0", sql("SELECT count(*) FROM tokens"))
  end)

  it("opens whole from the frozen sample of format 2", function()
    local path = database.folder .. "/frozen.db"
    files.write(path, files.read("spec/frozen/version2.db"))
    local frozen = assert(sqlite.open(path, { sync = false }))
    assert.same({ "once", "plain", "season" }, frozen:names())
    assert.equal(1, frozen:board("plain"):score("ann"))

    local once = assert(frozen:board("once"))
    for _, token in ipairs({ "match-1", "\0\255", ("x"):rep(128) }) do
      assert.same({ 1, "duplicate" }, { once:submit_once(token, "ann", 2) })
    end
    assert(once:submit_once("match-2", "ann", 2))
    assert.equal(8, once:score("ann"))

    local season = assert(frozen:board("season", {
      keep = "best",
      remember = 3600,
      groups = { "guild" },
      columns = {
        "name",
        { "score", decimals = 2, max = 100 },
        { "guild", type = "string" },
        { "at", type = "time", default = "now" },
      },
    }))
    assert.same({
      { name = "Zoë", score = 70.13, guild = "red", at = 1774976400, rank = 1, position = 1 },
      { name = "bob", score = 20, guild = "blue", at = 1774976401, rank = 2, position = 2 },
      { name = "ann", score = 20, guild = "red", at = 1774976402, rank = 3, position = 3 },
    }, season:range())
    assert.equal(2, season:group("guild", "red"):rank("ann"))
    local options = season:options()
    local score = options.columns[2]
    assert.same({ 60, 50, "Points" }, { options.remember, score.max, score.label })
    fails("sealed", "", season:submit({ name = "cy", score = 1 }))
    frozen:close()
  end)
end)
