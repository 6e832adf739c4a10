-- What only Redis's index must get right, where it and a board are written one after the other.
describe("the index on Redis", function()
  local fixture = require "spec.support.redis_fixture"()
  local store, other, before_command

  before_each(function()
    local server = fixture.start()
    local send = fixture.host_client(server)
    local function call(...)
      if before_command then
        before_command()
      end
      return send(...)
    end
    before_command = nil
    store, other = assert(fixture.connect(nil, { call = call })), assert(fixture.connect(server))
  end)

  local function indexed(name, options)
    assert(store:board(name, options) and store.catalogue:index(name))
    return assert(store:board(name))
  end

  local function round_trips(work)
    work() -- loads the scripts
    local count = 0
    function before_command()
      count = count + 1
    end
    work()
    before_command = nil
    return count
  end

  it("costs a plain board nothing, and others one command between them with enlist", function()
    local plain = assert(store:board "plain")
    local boards =
      { indexed "a", indexed("b", { keep = "sum" }), indexed("c", { capacity = 9 }), plain }
    local function submit_to_all()
      for _, board in ipairs(boards) do
        assert(board:submit('a"n', 1))
      end
    end
    assert.equal(
      4 + 1,
      round_trips(function()
        assert(store.catalogue:enlist('a"n', boards))
        submit_to_all()
      end)
    )
    assert.same({ "a", "b", "c" }, other.catalogue:boards_of 'a"n')
    assert.equal(4 + 3, round_trips(submit_to_all))
  end)

  it("has each row's entry at every moment of a write", function()
    local board, seen = indexed "b", assert(other:board "b")
    function before_command()
      for _, row in ipairs(seen:range()) do
        assert.same({ "b" }, other.catalogue:boards_of(row.name))
      end
    end
    assert(board:submit("ann", 1) and board:update("ann", { name = "bob" }))
    assert(store.catalogue:exchange("b", { cy = {} }, { { id = "cy", line = "cy\t1" } }))
    assert.equal(2, #board)
  end)

  it("misses nobody who submits while a board is indexed, or an id unlisted", function()
    local board, count = assert(other:board "b"), 0
    function before_command()
      count = count + 1
      assert(board:submit("p" .. 1000 - count, 1))
    end
    assert(store.catalogue:index "b")
    for _, row in ipairs(board:range()) do
      assert.same({ "b" }, other.catalogue:boards_of(row.name))
    end
    for moment = 1, 6 do
      before_command = nil
      assert(board:submit("ann", 1) and board:remove "ann")
      function before_command()
        moment = moment - 1
        assert(moment ~= 0 or board:submit("ann", 1))
      end
      assert(store.catalogue:unlist "ann")
      assert.same({ "b" }, other.catalogue:boards_of "ann")
    end
  end)

  it("stays true for coroutines that share a board, and take turns at each command", function()
    local board, runs = assert(store:board("b", { keep = "sum" })), {}
    assert(other.catalogue:index "b")
    before_command = coroutine.yield
    for number = 1, 6 do
      runs[number] = coroutine.create(function()
        local id = "p" .. number % 3
        assert(store.catalogue:enlist(id, { board }) and board:submit(id, 1))
      end)
    end
    while runs[1] do
      local run = table.remove(runs, 1)
      assert(coroutine.resume(run))
      runs[#runs + 1] = coroutine.status(run) ~= "dead" and run or nil
    end
    for _, id in ipairs { "p0", "p1", "p2" } do
      assert.same({ 2, { "b" } }, { other:board("b"):score(id), other.catalogue:boards_of(id) })
    end
  end)
end)
