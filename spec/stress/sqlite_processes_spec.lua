local concurrency = require("spec.support.concurrency")
local faults = require("spec.c.faults")
local launch = require("spec.c.launch")

describe("a database shared by processes #system", function()
  local database = require("spec.support.database")()

  it("loses none of 8 x 2,000 writes, whose ranks all agree", function()
    concurrency.race(database.opener(false), 8, 2000)
    assert.equal("ok", database.sql("PRAGMA integrity_check"))
  end)

  it("keeps every acknowledged score through 200 kills", function()
    concurrency.kill(database.opener(false), 200)
    assert.equal("ok", database.sql("PRAGMA integrity_check"))
  end)
end)

describe("a database whose disk fails to sync a commit #system", function()
  local database = require("spec.support.database")()

  it("calls the write uncertain, and goes on agreeing with other connections", function()
    local code = "local board = "
      .. database.opener(true)
      .. [[

      assert(board:submit("ann", 30))
      io.stderr:write("mark /\n")
      local rank, _, code = board:submit("bob", 20)
      assert(board:submit("cy", 10))
      io.write(rank or code, "\n", board:serialize())
    ]]
    local function run(...)
      local result = faults.run(code, ...)
      assert.equal(0, result.status)
      return result
    end

    local marked, commit
    for number, call in ipairs(run().calls) do
      marked = marked or call.name == "mark"
      if marked and call.name == "fsync" then
        commit = number - 1 -- the mark is not a call
        break
      end
    end
    assert(os.remove(database.path))

    local outcome, rows = run("EIO", assert(commit)).stdout:match("^(.-)\n(.*)$")
    local board = assert(database.open())
    assert.equal("uncertain", outcome)
    assert.equal(rows, board:serialize())
    assert.same({ 30, 10 }, { board:score("ann"), (board:score("cy")) })
    assert.equal("ok", database.sql("PRAGMA integrity_check"))
  end)
end)

describe("a database open across a fork", function()
  for scenario, rows in pairs({
    exits = 600,
    closes = 600,
    inherits = 1200,
    reads = 1200,
    reopens = 1200,
    outlives = 1800,
  }) do
    it("loses nothing when the child " .. scenario, function()
      assert.equal(rows, launch.run("spec/c/fork_sqlite.lua", scenario))
    end)

    it("loses nothing with two Lua states when the child " .. scenario, function()
      assert.equal(rows, launch.run("spec/c/fork_sqlite.lua", scenario, "two states"))
    end)
  end
end)

describe("an SQLite board", function()
  for _, group in ipairs({ "writes", "catch_up", "store", "tokens", "alter", "erase", "copy" }) do
    it("survives the failure of each allocation: " .. group, function()
      assert.is_true(
        launch.run("spec/c/exhaust_memory.lua", "sqlite_" .. group, "best", "dense") > 0
      )
    end)
  end

  it("with groups survives the failure of each allocation", function()
    for _, group in ipairs({ "sqlite_writes", "sqlite_catch_up" }) do
      assert.is_true(launch.run("spec/c/exhaust_memory.lua", group, "all", "dense", "rich") > 0)
    end
  end)

  for _, change in ipairs({ "shrink", "clear", "close" }) do
    it("stays sound when a finalizer makes it " .. change .. " in mid-call", function()
      assert.is_true(launch.run("spec/c/interrupt_calls.lua", "finalizer", change, "sqlite") > 0)
    end)

    it("stays sound when the `change` of a modify makes it " .. change, function()
      assert.is_true(launch.run("spec/c/interrupt_calls.lua", "change", change, "sqlite") > 0)
    end)
  end
end)
