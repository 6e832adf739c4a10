local tasks = require "hiscore.private.tasks"

describe("tasks", function()
  local log

  before_each(function()
    log = {}
  end)

  local function note(...)
    table.insert(log, { ... })
  end

  -- Waits for the next turn, as for a reply, and returns the number of that turn's flush.
  local function new_line()
    local waiting, flushes = {}, 0
    local function flush()
      flushes = flushes + 1
      for _, task in ipairs(waiting) do
        tasks.wake(task, flushes)
      end
      waiting = {}
    end
    return function()
      table.insert(waiting, tasks.current())
      tasks.poll(flush)
      return tasks.wait()
    end
  end

  it("end at once if they never wait, with their results or their error", function()
    tasks.start(note, math.max, 1, 2)
    tasks.start(note, error, "no", 0)
    assert.same({ { true, 2 }, { false, "no" } }, log)
  end)

  it("share their waits, also within one", function()
    local ask = new_line()
    tasks.start(note, ask)
    tasks.start(note, function()
      return tasks.all { ask, ask }, ask()
    end)
    assert.same({}, log)
    assert.same({ math.huge, {} }, { tasks.turn() })
    assert.same({ { true, 1 }, { true, { 1, 1 }, 2 } }, log)
  end)

  it("catch an error that follows a wait, after the others have ended", function()
    local ask = new_line()
    tasks.start(note, tasks.try, tasks.all, {
      function()
        error(ask(), 0)
      end,
      function()
        note(ask() + ask())
      end,
    })
    tasks.turn()
    assert.same({ { 3 }, { true, false, 1 } }, log)
  end)

  it("take one slice of long work in each turn", function()
    tasks.start(note, function()
      tasks.pause()
      tasks.pause()
    end)
    assert.same({ 0, 0 }, { tasks.turn(), #log })
    assert.same({ math.huge, 1 }, { tasks.turn(), #log })
  end)

  it("simply run where there is none", function()
    tasks.pause()
    assert.same({ "a", "b" }, tasks.all { ("a"):gmatch("a"), ("b"):gmatch("b") })
  end)
end)
