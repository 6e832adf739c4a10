local links = require("hiscore.private.redis.board").links
local stores = require "hiscore.private.database"
local trips = require "spec.support.redis_trips"

describe("Redis boards that are opened with shared options", function()
  local fixture = require "spec.support.redis_fixture"()
  local store, a, b

  before_each(function()
    store = assert(fixture.connect(fixture.start()))
    local options = stores.share { keep = "best" }
    for _, name in ipairs { "first", "first", "a", "b" } do
      assert(store:board(name, options)):submit("Old", 1)
    end
    a, b = assert(store:board("a", options)), assert(store:board("b", options))
    assert.equal(links[a].codec, links[b].codec)
  end)

  it("each have their own rows, rules and entries in the index", function()
    assert(store.catalogue:index("b", b))
    assert(store:alter("a", { columns = { { "score", max = 5 } } }))
    assert.is_nil(a:submit("Ann", 7))
    assert.equal(1, b:submit("Ann", 7))
    assert.same({ 1, 2 }, { #a, #b })
    assert.same({ "b" }, store.catalogue:boards_of("Ann"))
    local count = trips.count(function()
      assert(store.catalogue:index("b", b))
    end)
    assert.equal(0, count)
  end)

  it("are closed and dropped one by one", function()
    a:close()
    a:close()
    fixture.assert_raises("closed", a.count, a)
    assert(store:drop("a"))
    assert.equal(1, b:submit("Ann", 7))
  end)
end)
