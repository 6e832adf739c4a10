-- Reads that skip the database, and writers that queue for it.
local child = require("spec.support.child")
local helpers = require("spec.support.helpers")
local shell = require("spec.support.shell")
local sqlite = require("hiscore.sqlite")

local SUM = { keep = "sum" }
-- Places in the -shm file.
local HEADER_BYTES, QUEUE = 48, 120

describe("a shared SQLite database #system", function()
  local database = require("spec.support.database")()
  local open = database.open

  local function read_index(place, length)
    local file = assert(io.open(database.path .. "-shm", "rb"))
    file:seek("set", place)
    return file:read(length), file:close()
  end

  local function write_index(place, bytes)
    local file = assert(io.open(database.path .. "-shm", "r+b"))
    file:seek("set", place)
    file:write(bytes)
    file:close()
  end

  -- A read skips the database only within a millisecond of one that did not, hence the many rounds.
  for what, after_commit in pairs({
    ["at once"] = function() end,
    ["whose writer died between the two copies of the index's header"] = function(header)
      write_index(0, header)
    end,
    ["after which the index must be rebuilt"] = function()
      write_index(0, ("\0"):rep(2 * HEADER_BYTES))
    end,
  }) do
    it("reads a commit " .. what, function()
      local reader, writer = assert(open(SUM)), assert(open())
      for round = 1, 60 do
        local header = read_index(0, HEADER_BYTES)
        reader:count()
        reader:count()
        writer:submit("ann", 1)
        after_commit(header)
        assert.equal(round, (reader:score("ann")))
      end
    end)
  end

  it("reads a commit on each of the boards that share a connection", function()
    local store = assert(sqlite.open(database.path, { sync = false }))
    local first, second = assert(store:board("easy", SUM)), assert(store:board("easy"))
    local writer = assert(open())
    for round = 1, 100 do
      first:count()
      second:count()
      assert((round % 2 == 0 and writer or first):submit("ann", 1))
      assert.same({ round, round }, { first:score("ann"), (second:score("ann")) })
    end
    first:close()
    second:close()
    store:close()
  end)

  local function open_with_timeout(seconds)
    local store = assert(sqlite.open(database.path, { sync = false, timeout = seconds }))
    local board = assert(store:board("easy", SUM))
    store:close()
    return board
  end

  local function signal(name, id)
    shell.check(("kill -%s %d"):format(name, id))
  end

  -- Starts a process that is left in the middle of a write. Returns a function that kills it.
  local function hold_lock()
    local pipe, id = child.start(([[
      local store = assert(require("hiscore.sqlite").open(%q))
      assert(store.catalogue:begin())
      print("held")
      io.stdout:flush()
      os.execute("kill -STOP $PPID")
    ]]):format(database.path))
    assert.equal("held", pipe:read("*l"))
    return function()
      signal("KILL", id)
      pipe:close()
    end
  end

  -- Starts a process that submits once, and returns when it has taken a ticket.
  local function start_waiter(name)
    local before = read_index(QUEUE, 2)
    local pipe, id = child.start(([[
      local store = assert(require("hiscore.sqlite").open(%q, { sync = false, timeout = 30 }))
      io.write((assert(assert(store:board("easy")):submit(%q, 1))))
    ]]):format(database.path, name))
    for _ = 1, 2000 do
      if read_index(QUEUE, 2) ~= before then
        return pipe, id
      end
      shell.check("sleep 0.005")
    end
    error("the writer did not queue: " .. pipe:read("*a"))
  end

  local function finish(pipe)
    return pipe:read("*a"), pipe:close()
  end

  it("gives up on a stopped holder, and carries on once it is killed", function()
    local board, impatient = open_with_timeout(0.05), open_with_timeout(0)
    local kill_holder = hold_lock()
    local waiter = start_waiter("ann")
    local results = { { board:submit("bob", 1) }, { impatient:submit("cy", 1) } }
    kill_holder()
    for _, result in ipairs(results) do
      helpers.fails("busy", "timeout", result[1], result[2], result[3])
    end
    assert.equal("1", (finish(waiter)))
    assert.equal(2, (board:submit("bob", 1)))
    assert.equal(3, (impatient:submit("cy", 1)))
    board:close()
    impatient:close()
  end)

  for _, name in ipairs({ "STOP", "KILL" }) do
    it("passes a waiter that gets SIG" .. name, function()
      local board = assert(open(SUM))
      local kill_holder = hold_lock()
      local first, id = start_waiter("ann")
      signal(name, id)
      local second = start_waiter("bob")
      kill_holder()
      local start = os.time()
      local rank = finish(second)
      local seconds = os.time() - start
      signal("CONT", id)
      assert.equal(name == "STOP" and "2" or "", (finish(first)))
      assert.equal("1", rank)
      assert.is_true(seconds < 10, "it was held back for half of its timeout")
      assert.equal(name == "STOP" and "bob ann" or "bob", helpers.names(board:range()))
    end)
  end

  it("gives way to waiters", function()
    local board = open_with_timeout(30)
    assert(board:submit("ann", 1))
    local next_ticket = "\2\2"
    write_index(QUEUE, next_ticket .. "\1\1") -- some waiters, who are dead
    -- A turn ends only if the writer has not paused, which on a busy machine takes many tries.
    local deadline = os.clock() + 20
    repeat
      assert(board:submit("ann", 1))
    until os.clock() > deadline or read_index(QUEUE, 2) ~= next_ticket
    assert.are_not.equal(next_ticket, read_index(QUEUE, 2))
    board:close()
  end)

  it("writes whatever the queue's counters hold", function()
    local board, writes = open_with_timeout(0.2), 0
    local garbage = { "\255\127\0\0\0\0\1\1", "\0\0\9\9\0\0\1\1", "\1\1\255\255\7\7\7\7" }
    for _, counters in ipairs(garbage) do
      write_index(QUEUE, counters)
      local start = os.clock()
      repeat
        assert(board:submit("ann", 1))
        writes = writes + 1
      until os.clock() > start + 0.03
    end
    assert.equal(writes, (board:score("ann")))
    board:close()
  end)

  for what, count in pairs({ ["the log"] = 5000, ["every row"] = 20000 }) do
    it("writes on top of a large batch, for which it reads " .. what, function()
      local writer = database.fill(20000, SUM)
      local late, rows = assert(open()), {}
      for number = 1, count do
        rows[number] = { name = "p" .. number, score = 100000 }
      end
      assert(writer:submit_all(rows))
      assert.equal(1, (late:submit("p1", 100000)))
      assert.equal(200001, (writer:score("p1")))
      assert.is_true(writer:serialize() == late:serialize())
    end)
  end
end)
