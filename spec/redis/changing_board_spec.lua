-- A board that changes, or goes, under its reader.
local each_behaviour = require "spec.conformance.each"
local files = require "spec.support.files"
local hiscore = require "hiscore"
local sqlite = require "hiscore.sqlite"

describe("a Redis board", function()
  local fixture = require "spec.support.redis_fixture"()
  local scratch = require "spec.support.scratch"()
  local assert_failure = fixture.assert_failure

  it("that is gone is not exported or merged as an empty one", function()
    local server, path = fixture.start(), scratch.path .. "/nightly.tsv"
    local store = assert(fixture.connect(server))
    local options =
      { columns = { "name", "score", { "car", type = "string" } }, groups = { "car" } }
    for _, lose in ipairs {
      function()
        server.command("FLUSHALL")
      end,
      function()
        assert(store:drop("b") and store:board("b", options))
      end,
    } do
      local board, target =
        assert(store:board("b", options)), assert(store:board("target", options))
      assert(board:submit { name = "Ann", score = 1, car = "red" } and board:save(path))
      local saved = files.read(path)
      lose()
      target = assert(store:board("target", target:options()))
      for _, source in ipairs { board, board:group("car", "red") } do
        assert_failure("not_found", "lost", source:save(path))
        assert_failure("not_found", "lost", source:serialize())
        assert_failure("not_found", "", target:merge(source))
        assert_failure("not_found", "", hiscore.new(options):merge(source))
      end
      assert.equal(saved, files.read(path))
      assert.equal(0, #board)
    end
  end)

  it("does not merge an SQLite board that is gone", function()
    local database = assert(sqlite.open(scratch.path .. "/game.db", { sync = false }))
    local source = assert(database:board("b"))
    assert(source:submit("Ann", 1) and database:drop("b"))
    assert_failure(
      "not_found",
      "",
      assert(fixture.connect(fixture.start())):board("b"):merge(source)
    )
    assert(source:close() and database:close())
  end)

  describe("in a loop", function()
    each_behaviour(function(options)
      local store = assert(fixture.connect(fixture.start()))
      return assert(store:board("b", options)), assert(store:board("b"))
    end)
  end)

  describe("that is longer than `each` fetches ahead", function()
    local ROWS = 11500
    local board

    before_each(function()
      board = assert(assert(fixture.connect(fixture.start())):board("b", { keep = "last" }))
      local rows = {}
      for number = 1, ROWS do
        rows[number] = { name = "p" .. number, score = 2 * number }
      end
      assert(board:submit_all(rows))
    end)

    it("gives each row once while the loop lowers or removes the row in hand", function()
      local visits = 0
      for _, name, score in board:each() do
        assert(name == "p" .. (ROWS - visits) and score == 2 * (ROWS - visits), name)
        visits = visits + 1
        if visits % 20 == 0 then
          assert(board:update(name, { score = score / 20 }))
        elseif visits % 20 == 1 then
          assert(board:remove(name) == 1)
        end
      end
      assert.equal(ROWS, visits)
    end)

    it("gives a player who changes before their turn, and a window as it was", function()
      local whole, window, scores = board:each(), board:each(1, ROWS), {}
      assert(board:submit("p1", 7))
      for _, name, score in whole do
        scores[name] = score
      end
      assert.equal(7, scores.p1)
      assert(board:clear())
      for rank, name, score in window do
        scores[name] = { rank, score }
      end
      assert.same({ ROWS, 2 }, scores.p1)
    end)
  end)
end)
