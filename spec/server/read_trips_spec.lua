local trips = require "spec.support.redis_trips"

describe("on Redis, whatever is stored,", function()
  local servers = require "spec.support.server"()
  local redis = require "spec.support.redis_fixture"()

  for _, count in ipairs { 1, 40 } do
    it(("a read and a page take few round trips: %d boards"):format(count), function()
      local boards, store = {}, redis.start()
      for i = 1, count do
        boards[i] = ('b%d = { every = { "day" } }'):format(i)
      end
      local config = 'return { store = "redis://127.0.0.1:%d", boards = { %s } }'
      config = config:format(store.port, table.concat(boards, ", "))
      local server = servers.start { config = config, in_process = true }
      local ann, bob = server.register("Ann"), server.register("Bob")
      for i = 1, count do
        server.submit(ann, "b" .. i, { score = 1 })
      end
      local function trips_of(path, token)
        return trips.count(function()
          assert.equal(200, (server.request("GET", path, { token = token })), path)
        end)
      end

      for _, query in ipairs { "", "around=me", "around=" .. bob.id, "period=day&around=me" } do
        assert.equal(3, trips_of("/v1/boards/b1/scores?" .. query, ann.token), query)
      end
      assert.equal(2, trips_of "/v1/boards/b1/scores")
      for path, expected in pairs {
        ["/"] = 3,
        ["/boards/b1"] = 3,
        ["/boards/b1?period=day&page=9&player=" .. ann.id] = 4,
      } do
        assert.equal(expected, trips_of(path), path)
        assert.equal(1, trips_of(path), path)
      end
      for _, period in ipairs { "2001-01-01", "2999-01-01" } do
        local path = "/boards/b1?page=9&period=" .. period .. "&player=" .. ann.id
        assert.is_true(trips_of(path) <= 5, path)
      end
    end)
  end

  it("the pages of a family take at most 5 round trips, and the front page stays small", function()
    local config = [[return { store = "redis://127.0.0.1:%d",
      boards = { arcade = {}, ["level-*"] = { every = { "day" } } } }]]
    local server = servers.start { config = config:format(redis.start().port), in_process = true }
    local ann = server.register("Ann")
    for i = 1, 30 do
      server.submit(ann, "level-" .. i, { score = 1 })
    end
    server.rows("level-7")
    server.rows("level-8", "period=day")
    for _, path in ipairs {
      "/",
      "/boards/level-*",
      "/boards/level-*?page=level-20",
      "/boards/level-7",
      "/boards/level-8?period=day",
      "/boards/level-99",
      "/boards/level-98?period=day",
      "/boards/level-97?period=2001-01-01",
    } do
      local count = trips.count(function()
        assert.equal(path:find("level%-9") and 404 or 200, (server.request("GET", path)), path)
      end)
      assert.is_true(count <= 5, path .. " took " .. count)
    end
    assert.not_matches("level-10", select(2, server.request("GET", "/")), 1, true)
  end)
end)
