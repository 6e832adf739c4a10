local periodic = require "hiscore.periodic"

local DAY = 86400

describe("periods on Redis", function()
  local fixture = require("spec.support.redis_fixture")()
  local now

  local function series(store)
    local function clock()
      return now
    end
    return periodic.new { store = store, name = "a", every = "day", history = 1, clock = clock }
  end

  -- Periods with a score yesterday and today, which are due to ask the store again.
  local function played(store)
    local daily = series(store)
    for day = 0, 1 do
      now = day * DAY
      assert(daily:current():submit("Ann", 1))
    end
    now = now + 5
    return daily
  end

  it("return an outage, as they do before they have worked", function()
    local server = fixture.start()
    local daily = played(assert(fixture.connect(server)))
    server.stop()
    fixture.assert_failure("network", "refused", daily:current())
    fixture.assert_failure("network", "refused", daily:previous())
    fixture.assert_failure("network", "refused", daily:get("1970-01-02"))
    fixture.assert_raises("refused", daily.periods, daily)
    fixture.start { port = server.port }
    assert(daily:current():submit("Ann", 1))
  end)

  it("take few round trips, however many boards the store has", function()
    local send, trips = fixture.host_client(fixture.start()), 0
    local store = assert(fixture.connect(nil, {
      call = function(...)
        trips = trips + 1
        return send(...)
      end,
    }))
    for board = 1, 20 do
      assert(store:board("other" .. board))
    end
    local daily = played(store)
    assert.equal(1, #daily:current()) -- so that the script's digest is known
    for method, argument in pairs { current = false, previous = 1, get = "1970-01-01", at = 0 } do
      for _, periods in ipairs { daily, series(store) } do -- the second holds no board yet
        now, trips = now + 60, 0
        local board = assert(periods[method](periods, argument))
        assert.is_true(trips <= 3, method .. ": " .. trips)
        assert.equal(1, board:score "Ann")
      end
    end
  end)

  it("list a period again that the list has lost", function()
    local server = fixture.start()
    local store = assert(fixture.connect(server))
    played(store)
    server.command("DEL", "hiscore:names")
    assert(series(store):current() and series(store):at(0))
    assert.same({ "a@day@1970-01-01", "a@day@1970-01-02" }, store:names())
  end)

  for name, case in pairs {
    ["current"] = { "current", 0 },
    ["a rollover"] = { "current", DAY },
    ["previous"] = { "previous", 0 },
  } do
    it("never raise, at whichever command of " .. name .. " an outage begins", function()
      local server = fixture.start()
      local send, allowed, left = fixture.host_client(server), 0, nil
      local function call(...)
        coroutine.yield()
        left = left - 1
        if left < 0 then
          return nil, "connection refused", false
        end
        return send(...)
      end
      local function try()
        left = math.huge
        server.command("FLUSHALL")
        local daily = played(assert(fixture.connect(nil, { call = call })))
        local held = assert(daily:previous())
        now, left = now + case[2], allowed
        local board, message, code = daily[case[1]](daily)
        if not board then
          fixture.assert_failure("network", "refused", board, message, code)
        end
        return held
      end
      repeat
        local resume = coroutine.wrap(try)
        repeat
        until resume()
        allowed = allowed + 1
      until left >= 0
      assert.is_true(allowed > 1)
    end)
  end
end)
