-- Writers race while the database is read, copied, backed up and restored, also by the writers.
--
-- Each write adds a row of its own, and 1 to its writer's total. The length of a file serves as a
-- clock. A restore may undo only the writes that ended after its backup began, and began before the
-- restore ended. Every other write must be stored, and be in each backup that followed it.
local child = require("spec.support.child")
local files = require("spec.support.files")
local hiscore = require("hiscore")
local Random = require("spec.support.random")
local shell = require("spec.support.shell")
local sqlite = require("hiscore.sqlite")

local SEED = tonumber(os.getenv("HISCORE_SEED") or "") or 1
local WRITERS, ROUNDS = 3, 12

local WRITER = [[
  local path, writer, seed = %q, %d, %d
  local random = require("spec.support.random").new(seed)
  local function read(name)
    local file = io.open(name, "rb")
    return file and file:read("*a"), file and file:close()
  end
  local function now() return #read(path .. ".clock") end
  local function open()
    local store = assert(require("hiscore.sqlite").open(path, { sync = false, timeout = 30 }))
    local board = assert(store:board("easy"))
    store:close()
    return board
  end
  local log, board, number = assert(io.open(path .. ".log" .. writer, "w")), open(), 0
  log:setvbuf("line")
  while not read(path .. ".stop") do
    number = number + 1
    local name, began = writer .. "-" .. number, now()
    local stored, message, code = board:submit_all {
      { name = name, score = 1 }, { name = "total" .. writer, score = 1 },
    }
    assert(stored or code == "uncertain", message)
    log:write(name, " ", began, " ", now(), " ", code or "stored", "\n")
    local dice = random:integer(1, 60)
    if dice <= 3 then
      read(path .. ({ "", "-wal", "-shm" })[dice])
    elseif dice == 4 then
      board:close()
      board = open()
    elseif dice == 5 then
      open():close()
    elseif dice <= 8 then
      os.execute("sleep 0.005")
    end
    board:top(3)
  end
  hiscore._internal.specs.verify(board)
  board:close()
]]

describe("a database backed up and restored under its writers #system, seed " .. SEED, function()
  local database = require("spec.support.database")()

  -- The set of writes in a database, which must open, and agree with its totals.
  local function writes_in(path)
    local store = assert(sqlite.open(path, { sync = false, timeout = 30 }))
    local board = assert(store:board("easy"))
    local writes, balance = {}, {}
    for _, row in ipairs(board:range()) do
      local writer = row.name:match("^total(%d)") or row.name:match("^%d")
      local is_total = row.name:find("^total")
      balance[writer] = (balance[writer] or 0) + (is_total and row.score or -row.score)
      writes[row.name] = not is_total or nil
    end
    for writer, left in pairs(balance) do
      assert.equal(0, left, path .. ": the total of writer " .. writer)
    end
    hiscore._internal.specs.verify(board)
    board:close()
    store:close()
    return writes
  end

  local function race(restore)
    local random, path, clock = Random.new(SEED), database.path, 0
    local function tick()
      local file = assert(io.open(path .. ".clock", "a"))
      assert(file:write("."))
      file:close()
      clock = clock + 1
      return clock
    end
    local function let_them_write()
      shell.check("sleep 0.0" .. random:integer(2, 6))
    end

    tick()
    assert(database.open({ keep = "sum" })):close()
    local pipes, backups, restores = {}, {}, {}
    for writer = 1, WRITERS do
      pipes[writer] = child.start(WRITER:format(path, writer, random:next()))
    end
    local succeeded, problem = pcall(function()
      for round = 1, ROUNDS do
        let_them_write()
        local backup = { began = tick() }
        backup.path = database.backup("backup" .. round)
        backups[round] = backup
        let_them_write()
        shell.capture("cat " .. shell.quote(path) .. "* >/dev/null 2>&1")
        writes_in(path)
        if round % 2 == 0 then
          local copy = database.folder .. "/incoming"
          files.write(copy, files.read(backup.path))
          restores[#restores + 1] = { backup = backup, began = tick() }
          restore(copy)
          restores[#restores].ended = tick()
        end
      end
      let_them_write()
    end)
    files.write(path .. ".stop", "")
    local complaints = ""
    for _, pipe in ipairs(pipes) do
      complaints = complaints .. pipe:read("*a")
      pipe:close()
    end
    assert(succeeded, problem)
    assert.equal("", complaints)
    assert.equal("ok", database.sql("PRAGMA integrity_check"))

    local stored, kept, undone = writes_in(path), 0, 0
    for _, backup in ipairs(backups) do
      backup.writes = writes_in(backup.path)
    end
    for writer = 1, WRITERS do
      local log = files.read(path .. ".log" .. writer)
      for name, began, ended in log:gmatch("(%S+) (%d+) (%d+) stored") do
        began, ended = tonumber(began), tonumber(ended)
        local may_be_undone, must_be_undone = false, false
        for _, event in ipairs(restores) do
          if began < event.ended and not event.backup.writes[name] then
            may_be_undone = may_be_undone or ended >= event.backup.began
            must_be_undone = must_be_undone or ended < event.began
          end
        end
        for _, backup in ipairs(backups) do
          if ended < backup.began and not (backup.writes[name] or may_be_undone) then
            error(name .. " is missing from " .. backup.path)
          end
        end
        if stored[name] then
          assert(not must_be_undone, name .. " outlived a restore")
          kept = kept + 1
        else
          assert(may_be_undone, name .. " is lost")
          undone = undone + 1
        end
      end
    end
    assert.is_true(kept > ROUNDS and undone > ROUNDS, kept .. " kept, " .. undone .. " undone")
  end

  it("accounts for every acknowledged write, with .restore", function()
    race(database.restore)
  end)

  it("accounts for every acknowledged write, when the backup is renamed in", function()
    race(function(copy)
      assert(os.rename(copy, database.path))
    end)
  end)
end)
