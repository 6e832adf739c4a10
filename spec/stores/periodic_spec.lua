local hiscore = require "hiscore"
local child = require "spec.support.child"
local periodic = require "hiscore.periodic"
local process = require "spec.support.process"
local sqlite = require "hiscore.sqlite"

describe("hiscore.periodic", function()
  local scratch = require "spec.support.scratch"()
  local HOUR, DAY, WEEK, YEAR = 3600, 86400, 7 * 86400, 365 * 86400
  local MONDAY = 1735516800 -- 2024-12-30, in 2025-W01
  local now

  local function new(options)
    options.clock = function()
      return now
    end
    return periodic.new(options)
  end

  local function period_at(time, options)
    now = time
    return (select(2, new(options):current()))
  end

  local function keys(boards)
    local list = {}
    for index, period in ipairs(boards:periods()) do
      list[index] = period.key
    end
    return table.concat(list, " ")
  end

  local function play(boards, time)
    now = time
    assert(boards:current():submit("Ann", time))
  end

  it("agrees with the C library on days, ISO weeks and months", function()
    for every, format in pairs { day = "!%Y-%m-%d", week = "!%G-W%V", month = "!%Y-%m" } do
      local boards = new { every = every, history = 0 }
      for time = 0, 2 ^ 31 - 1, 5 * DAY + 4001 do
        now = math.floor(time)
        local board, period = boards:current()
        local key = os.date(format, now)
        assert(period.key == key and boards:get(key) == board, key)
        assert(os.date(format, period.ends - 1) == key and os.date(format, period.ends) ~= key, key)
      end
    end
  end)

  it("names a week after its ISO year, and knows the century rule", function()
    assert.same(
      { key = "2025-W01", starts = MONDAY, ends = MONDAY + WEEK },
      period_at(MONDAY, { every = "week" })
    )
    assert.equal("2020-W53", period_at(1609632000, { every = "week" }).key) -- 2021-01-03
    assert.equal("2100-03-01", period_at(4107456000 + DAY, { every = "day" }).key)
    assert.equal("1969-12-31", period_at(-0.5, { every = "day" }).key)
  end)

  it("starts a week on any day, under the ISO key of its fourth day", function()
    local days = { "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday" }
    for index, day in ipairs(days) do
      local boards = new { every = "week", week_start = day }
      for week = -210, 2 do
        local starts = MONDAY + week * WEEK + (index - 1) * DAY
        now = starts + WEEK - 1
        local board, period = boards:current()
        local key = os.date("!%G-W%V", starts + 3 * DAY)
        assert.same({ key = key, starts = starts, ends = starts + WEEK }, period)
        assert.equal(board, (boards:get(key)))
      end
    end
  end)

  it("counts seconds from the epoch", function()
    local options = { every = 600, epoch = 1000 }
    assert.same({ key = "2", starts = 2200, ends = 2800 }, period_at(2799.5, options))
    assert.same({ key = "-1", starts = 400, ends = 1000 }, period_at(999, options))
  end)

  -- Hours from MONDAY: the change, the offsets around it, and the bounds of 2024-12-30.
  for name, case in pairs {
    ["forward at 02:00"] = { 1, 1, 2, -1, 22 },
    ["back at 03:00"] = { 1, 2, 1, -2, 23 },
    ["forward at midnight"] = { 3, -3, -2, 3, 26 },
    ["forward over midnight"] = { 2.5, -3, -2, 2.5, 26 },
    ["back at midnight"] = { 2, -2, -3, 3, 27 },
    ["back over midnight"] = { 2.5, -2, -3, 2, 27 },
  } do
    it("follows daylight saving that goes " .. name, function()
      local options = { every = "day" }
      function options.utc_offset(time)
        return (time < MONDAY + case[1] * HOUR and case[2] or case[3]) * HOUR
      end
      local starts, ends = MONDAY + case[4] * HOUR, MONDAY + case[5] * HOUR
      for time = starts, ends - 1, 900 do
        assert.same({ key = "2024-12-30", starts = starts, ends = ends }, period_at(time, options))
      end
      assert.equal(starts, period_at(starts - 1, options).ends)
    end)
  end

  it("ends a month at the given offset under any TZ", function()
    for _, zone in ipairs { "UTC0", "PST8PDT", "NZST-12", "IST-5:30" } do
      local command = child.command([[
        for time = 1743454799, 1743454800 do
          local function clock() return time end
          local options = { every = "month", utc_offset = 10800, clock = clock }
          print(select(2, require("hiscore.periodic").new(options):current()).key)
        end]])
      command.env = { TZ = zone }
      assert.equal("2025-03\n2025-04\n", process.run(command).stdout)
    end
  end)

  it("raises on bad options and arguments", function()
    for message, options in pairs {
      ['every must be .*got "year"'] = { every = "year" },
      ["every must be .*got 0"] = { every = 0 },
      ["every must be .*got nil"] = {},
      ['unknown option "evry"'] = { evry = "day" },
      ["week_start must be"] = { every = "week", week_start = 1 },
      ["utc_offset must be"] = { every = "day", utc_offset = DAY },
      ["utc_offset must be .* in seconds.*got %-5"] = { every = "day", utc_offset = -5 },
      ["utc_offset does not apply"] = { every = 60, utc_offset = HOUR },
      ["epoch applies only"] = { every = "day", epoch = 0 },
      ["epoch must be"] = { every = 60, epoch = 0.5 },
      ["history must be"] = { every = "day", history = -1 },
      ["clock must be"] = { every = "day", clock = 5 },
      ["store must be"] = { every = "day", name = "a", store = "scores" },
      ["name must be a string"] = { every = "day", store = hiscore.folder(scratch.path) },
      ["control character"] = { every = "day", name = "a\nb" },
      ["keep"] = { every = "day", board = { keep = "some" } },
    } do
      assert.error_matches(function()
        periodic.new(options)
      end, message)
    end
    local daily = new { every = "day" }
    now = 0 / 0
    for message, call in pairs {
      ["result of clock must be"] = { daily.current, daily },
      ["with a colon"] = { daily.current },
      ["count must be"] = { daily.previous, daily, -1 },
      ["key must be"] = { daily.get, daily, 1 },
    } do
      assert.error_matches(function()
        call[1](call[2], call[3])
      end, message)
    end
  end)

  it("works on a store that knows neither a prefix nor `create`", function()
    local boards, store = { other = hiscore.new() }, {}
    function store.board(_, name)
      boards[name] = boards[name] or hiscore.new()
      return boards[name]
    end
    function store.names()
      return require("pl.tablex").keys(boards)
    end
    function store.drop(_, name)
      boards[name] = nil
    end
    local weekly = new { store = store, name = "a", every = "week", history = 1 }
    for week = 0, 2 do
      play(weekly, MONDAY + week * WEEK)
    end
    assert.is_nil(weekly:previous(2))
    assert.equal("2025-W03 2025-W02", keys(weekly))
    store:drop("a@week@2025-W03")
    now = now + 5
    assert.equal(0, #weekly:current())
  end)

  it("lets a store yield, and does not call it on the hot path", function()
    local folder, store = hiscore.folder(scratch.path), {}
    for _, method in ipairs { "board", "names", "drop" } do
      store[method] = function(_, ...)
        coroutine.yield()
        return folder[method](folder, ...)
      end
    end
    local weekly = new { store = store, name = "a", every = "week", history = 1 }
    local resume = coroutine.wrap(function()
      for week = 0, 2 do
        play(weekly, MONDAY + week * WEEK)
      end
      return weekly:previous() and keys(weekly)
    end)
    local result
    repeat
      result = resume()
    until result
    assert.equal("2025-W03 2025-W02", result)
    assert.equal(1, #weekly:current()) -- outside a coroutine, a store call would raise
  end)

  it(
    "returns the failure of a store that has worked before, but raises once it is closed",
    function()
      local path = scratch.path .. "/boards"
      local store = assert(hiscore.folder(path, { sync = false }))
      local daily = new { store = store, name = "a", every = "day" }
      play(daily, MONDAY)
      assert(os.rename(path, path .. ".away"))
      assert(io.open(path, "w")):close()
      now = now + 5
      for method, argument in pairs { current = false, previous = 0, get = "2024-12-30" } do
        local board, message, code = daily[method](daily, argument)
        assert.same({ nil, "io" }, { board, code })
        assert.matches("boards", message)
      end
      store:close()
      for _, method in ipairs { "current", "previous" } do
        assert.error_matches(function()
          daily[method](daily)
        end, "closed")
      end
    end
  )

  for kind, open in pairs {
    memory = function() end,
    ["a folder"] = function()
      return assert(hiscore.folder(scratch.path, { sync = false }))
    end,
    SQLite = function()
      return assert(sqlite.open(scratch.path .. "/game.db", { sync = false }))
    end,
  } do
    describe("in " .. kind, function()
      local function three_weeks(history)
        local weekly = new { store = open(), name = "a", every = "week", history = history }
        for week = 0, 2 do
          play(weekly, MONDAY + week * WEEK)
        end
        return weekly
      end

      it("rolls over, and reads the past without creating it", function()
        local weekly = three_weeks()
        collectgarbage()
        assert.equal(MONDAY, weekly:previous(2):score("Ann"))
        assert.equal(MONDAY + WEEK, weekly:get("2025-W02"):score("Ann"))
        assert.is_nil(weekly:previous(3))
        for _, key in ipairs { "2024-W52", "2024-W53", "2025-W1", "", ("9"):rep(30) .. "-W01" } do
          assert.is_nil(weekly:get(key))
        end
        now = now + 2 * WEEK
        assert.is_nil(weekly:previous())
        assert.equal("2025-W03 2025-W02 2025-W01", keys(weekly))
      end)

      it("keeps `history` earlier periods", function()
        local weekly = three_weeks(1)
        assert.equal("2025-W03 2025-W02", keys(weekly))
        play(weekly, MONDAY + 5 * WEEK)
        assert.equal("2025-W06 2025-W03", keys(weekly))
      end)

      for _, history in ipairs { 0, 2 } do
        it("survives a clock that jumps, with history " .. history, function()
          local weekly = three_weeks(history)
          for _, years in ipairs { 50, 60, 70, 50000, -55, -3000 } do
            for week = 0, 3 do
              play(weekly, MONDAY + years * YEAR + week * WEEK)
            end
          end
          now = MONDAY + 2 * WEEK
          assert.equal(now, weekly:current():score("Ann"))
          assert.equal(history > 0, weekly:previous() ~= nil)
        end)
      end

      for _, history in ipairs { 0, 2 } do
        it("keeps the last scores through a short jump, with history " .. history, function()
          local weekly = three_weeks(history)
          for week = 5, 9 do
            now = MONDAY + week * WEEK
            weekly:current()
          end
          now = MONDAY + 2 * WEEK
          assert.equal(now, weekly:current():score("Ann"))
        end)
      end

      if kind == "memory" then
        return
      end

      it("goes on after a caller has closed the current board", function()
        local weekly = three_weeks(2)
        weekly:get(select(2, weekly:current()).key):close()
        assert.is_number((weekly:current():submit("Bob", 1)))
      end)

      it("reads a past period that had other options", function()
        local store = open()
        play(new { store = store, name = "a", every = "week", board = { capacity = 100 } }, MONDAY)
        local weekly = new { store = store, name = "a", every = "week", board = { capacity = 10 } }
        now = MONDAY + WEEK
        assert.equal(MONDAY, weekly:previous():score("Ann"))
      end)

      it("keeps apart other periodic boards and plain ones", function()
        local store = open()
        assert(store:board("a@week@notes"))
        for _, options in ipairs {
          { name = "a", every = "week" },
          { name = "a", every = "week", week_start = "sunday" },
          { name = "a@week", every = "day" },
          { name = "a", every = DAY, epoch = MONDAY },
        } do
          options.store, options.history = store, 0
          play(new(options), MONDAY)
        end
        assert.same({
          "a@86400s+1735516800@0",
          "a@week-sunday@2025-W01",
          "a@week@2025-W01",
          "a@week@day@2024-12-30",
          "a@week@notes",
        }, store:names())
      end)

      it("lets past boards leave memory", function()
        local weekly = three_weeks()
        local seen = setmetatable({ (weekly:previous()), (weekly:current()) }, { __mode = "v" })
        collectgarbage()
        collectgarbage()
        assert.is_nil(seen[1])
        assert.equal(seen[2], (weekly:current()))
        assert.equal(1, #weekly:previous())
      end)

      it("notices periods that another store dropped or made anew", function()
        local weekly, other = three_weeks(), open()
        local past = weekly:previous()
        assert(other:drop("a@week@2025-W02"))
        assert.is_nil(weekly:previous())
        assert.equal("not_found", select(3, past:submit("Bob", 1)))
        assert(other:drop("a@week@2025-W03"))
        play(weekly, now + 5)
        assert(other:drop("a@week@2025-W03"))
        assert(other:board("a@week@2025-W03"):submit("Bob", 1))
        play(weekly, now + 5)
        assert.equal(2, #weekly:current())
      end)
    end)
  end
end)
