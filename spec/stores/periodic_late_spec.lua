local helpers = require "spec.support.helpers"
local hiscore = require "hiscore"
local periodic = require "hiscore.periodic"
local sqlite = require "hiscore.sqlite"

local DAY, MONDAY = 86400, 1735516800 -- 2024-12-30

for _, kind in ipairs { "memory", "a folder", "SQLite" } do
  describe("periods in " .. kind, function()
    local scratch = require "spec.support.scratch"()
    local now, store

    before_each(function()
      now = MONDAY
      store = kind == "a folder" and hiscore.folder(scratch.path, { sync = false })
        or kind == "SQLite" and sqlite.open(scratch.path .. "/scores.db", { sync = false })
        or nil
    end)

    local function daily(history, board)
      local function clock()
        return now
      end
      return periodic.new {
        store = store,
        name = "daily",
        every = "day",
        history = history,
        board = board,
        clock = clock,
      }
    end

    local function keys(boards)
      return helpers.column(boards:periods(), "key")
    end

    local function play(boards, days)
      for _, day in ipairs(days) do
        now = MONDAY + day * DAY
        assert(boards:current():submit("Ann", day))
      end
    end

    it("give a late result the board of its time, created if need be", function()
      local boards = daily()
      play(boards, { 0, 2 })
      local board, period = boards:at(MONDAY + DAY - 0.5)
      assert.same({ key = "2024-12-30", starts = MONDAY, ends = MONDAY + DAY }, period)
      assert.equal(0, board:get("Ann").score)
      assert(boards:at(MONDAY + DAY):submit("Bob", 7))
      assert.equal(7, boards:previous():get("Bob").score)
      assert.equal(boards:current(), (boards:at(now + DAY - 1)))
    end)

    it("refuse a time to come, or one that history drops", function()
      local boards = daily(1)
      play(boards, { 0, 1, 2 })
      helpers.invalid("2025-01-02 has not begun", boards:at(now + DAY))
      helpers.invalid("2024-12-30 is older", boards:at(MONDAY))
      helpers.invalid("older", boards:at(0))
      assert.equal("2025-01-01 2024-12-31", keys(boards))
      helpers.invalid("older", daily(0):at(now - DAY))
    end)

    it("take any past time while history has room, and keep its board", function()
      local boards = daily(1)
      assert(boards:at(MONDAY - 30 * DAY):submit("Bob", 7))
      play(boards, { 0 })
      assert.equal(7, boards:get("2024-11-30"):score("Bob"))
      helpers.invalid("older", boards:at(MONDAY - 31 * DAY))
    end)

    it("are never pruned for a late result, and still are afterwards", function()
      local boards = daily(1)
      play(boards, { 0, 1 })
      now = now + DAY
      assert(boards:at(now))
      assert(boards:at(now - DAY))
      helpers.invalid("older", boards:at(MONDAY))
      assert.equal("2025-01-01 2024-12-31 2024-12-30", keys(boards))
      boards:current()
      assert.equal("2025-01-01 2024-12-31", keys(boards))
    end)

    it("raise for what is not a time", function()
      local boards = daily()
      for _, time in ipairs { "today", 0 / 0, math.huge, false } do
        helpers.raises({ "time must be" }, boards.at, boards, time)
      end
    end)

    it("each begin with the starters, which do not count as play", function()
      local boards = daily(1, { starters = { { name = "CPU", score = -1 } } })
      play(boards, { 0 })
      for day = 1, 3 do
        now = MONDAY + day * DAY
        assert.equal("CPU", helpers.names(boards:current():range()))
      end
      assert.equal("Ann CPU", helpers.names(boards:get("2024-12-30"):range()))
      helpers.raises({ "starters", "score" }, daily, 1, { starters = { { name = "CPU" } } })
    end)

    it("are not created under create = false", function()
      local boards = daily(nil, { create = false })
      helpers.fails("not_found", "daily", boards:current())
      helpers.fails("not_found", "daily", boards:at(now - DAY))
      assert.equal("", keys(boards))
    end)

    it("take groups, and `remember` where a board has tokens", function()
      local columns = { "name", "score", { "guild", type = "string" } }
      local grouped = daily(nil, { columns = columns, groups = { "guild" } })
      assert.same({ "guild" }, grouped:current():options().groups)
      now = now + DAY
      local boards = daily(nil, { remember = 60 })
      if kind == "a folder" then
        helpers.raises({ "SQLite" }, boards.current, boards)
      else
        assert.equal(60, boards:current():options().remember)
      end
    end)
  end)
end
