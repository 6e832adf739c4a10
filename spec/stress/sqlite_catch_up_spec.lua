local child = require("spec.support.child")
local files = require("spec.support.files")
local sqlite = require("hiscore.sqlite")

describe("a writer that is far behind", function()
  local database = require("spec.support.database")()

  it("leaves the lock to others while it catches up", function()
    local store = assert(sqlite.open(database.path, { sync = false, timeout = 0 }))
    local other = assert(store:board("other", { keep = "sum" }))
    assert(database.open({ keep = "last" }))
    local go, begun, done =
      database.path .. ".go", database.path .. ".begun", database.path .. ".done"
    local late = child.start(([[
      local store = assert(require("hiscore.sqlite").open(%q, { sync = false }))
      local board = assert(store:board("easy"))
      print("open")
      io.stdout:flush()
      repeat os.execute("sleep 0.02") until io.open(%q)
      io.open(%q, "w"):close()
      io.write((board:submit("ann", 0)))
      io.open(%q, "w"):close()
    ]]):format(database.path, go, begun, done))
    assert.equal("open", late:read("*l"))
    database.fill(300000)
    files.write(go, "")
    repeat
      local marker = io.open(begun)
    until marker and marker:close()

    -- Processor time that this process spent on calls that found the lock free, and taken.
    local free, taken = 0, 0
    repeat
      local start = os.clock()
      if other:remove("nobody") then
        free = free + os.clock() - start
      else
        taken = taken + os.clock() - start
      end
      local marker = io.open(done)
    until marker and marker:close()
    assert.equal("300001", late:read("*a"))
    late:close()
    other:close()
    store:close()
    assert.is_true(free > taken, "the lock was taken for most of the time")
  end)
end)
