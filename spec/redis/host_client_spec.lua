-- `connect { call = }`: a store over the host's own client.
local Connection = require "hiscore.private.redis.connection"
local hiscore = require "hiscore"
local redis = require "hiscore.redis"
local socket = require "socket"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

-- Plain Lua 5.1 cannot yield from a metamethod or an iterator.
local YIELDS_ANYWHERE = _VERSION ~= "Lua 5.1" or rawget(_G, "jit") ~= nil

describe("a Redis store over the host's client", function()
  local fixture = require("spec.support.redis_fixture")()
  local assert_failure, assert_raises = fixture.assert_failure, fixture.assert_raises
  local server, connection

  before_each(function()
    server = fixture.start()
    connection = assert(Connection.open("127.0.0.1", server.port, {}, socket.gettime() + 10))
  end)

  after_each(function()
    connection:close()
  end)

  -- As lua-resty-redis: the reply; false and the server's error; or nil and what broke.
  local function send(...)
    local reply, problem = connection:call({ ... }, socket.gettime() + 10)
    return reply, problem
  end

  describe("that yields", function()
    local function yielding(...)
      coroutine.yield()
      local reply, problem = send(...)
      coroutine.yield()
      return reply, problem
    end

    -- Runs the tasks as coroutines, in an irregular but repeatable order.
    local function interleave(tasks)
      local threads, state = {}, 1
      for index, task in ipairs(tasks) do
        threads[index] = coroutine.create(task)
      end
      while #threads > 0 do
        state = state * 75 % 65537
        local index = state % #threads + 1
        assert(coroutine.resume(threads[index]))
        if coroutine.status(threads[index]) == "dead" then
          table.remove(threads, index)
        end
      end
    end

    local function open(options)
      local board
      interleave {
        function()
          board = assert(redis.connect({ call = yielding }):board("b", options))
        end,
      }
      return board, assert(fixture.connect(server):board("b"))
    end

    it("loses no part of a sum that several coroutines add to", function()
      local board, direct = open { keep = "sum" }
      local tasks = {}
      for index = 1, 6 do
        tasks[index] = function()
          for _ = 1, 10 do
            assert(board:submit("All", index))
            local rows = { { name = "p" .. index, score = index }, { name = "All", score = 100 } }
            assert.equal(2, board:submit_all(rows))
          end
        end
      end
      interleave(tasks)
      assert.equal(210 + 6000, direct:score("All"))
      for index = 1, 6 do
        assert.equal(10 * index, direct:score("p" .. index))
      end
    end)

    it("can do so in the middle of a list, on every Lua", function()
      local board, direct = open({})
      assert(direct:submit("ann", 5))
      local resume, result =
        coroutine.wrap(function()
          return { board:top(), board:format({ last = 1 }) }
        end), nil
      while not result do
        result = resume()
      end
      assert.same({ direct:top(), direct:format() }, result)
    end)

    local it_or_pending = YIELDS_ANYWHERE and it or pending
    it_or_pending(
      "gives every coroutine its own answer, while others write further down",
      function()
        local options = { keep = "best", ties = "competition" }
        local board, direct = open(options)
        local model, rows = hiscore.new(options), {}
        for index = 1, 1100 do -- more than one reply holds
          rows[index] = { name = "p" .. index, score = 100 + index % 400 }
        end
        assert.equal(model:submit_all(rows), direct:submit_all(rows))
        assert(model:submit("last", 0) and direct:submit("last", 0))

        local function walk(source)
          local seen = {}
          for rank, name, score in source:each(1, 1100) do
            seen[#seen + 1] = { rank, name, score }
          end
          return seen
        end
        local tasks = {
          function()
            for score = 1, 10 do
              assert.same({ 1101, "updated", 1101, 1101 }, { board:submit("last", score) })
              assert.equal(1101, board:update("last", { score = 0 }))
            end
          end,
        }
        for _ = 1, 2 do
          table.insert(tasks, function()
            assert.equal(1101, #board)
            assert.same(walk(model), walk(board))
          end)
        end
        for _, read in ipairs {
          { "count" },
          { "rank", "p7" },
          { "score", "p8" },
          { "get", "p9" },
          { "at", 500 },
          { "top", 3 },
          { "range", 2, 1090 },
          { "page", 4, 5 },
          { "around", "p20" },
          { "among", { "p1", "p401", "p3" } },
          { "between", 200, 210 },
          { "percentile", "p5" },
          { "qualifies", 300 },
          { "sorted", { "name" }, 2, 20 },
          { "format", { last = 5 } },
        } do
          table.insert(tasks, function()
            local method = read[1]
            local expected = { model[method](model, unpack(read, 2)) }
            assert.same(expected, { board[method](board, unpack(read, 2)) })
          end)
        end
        interleave(tasks)
      end
    )

    it("lets several coroutines create one board", function()
      local store, tasks = redis.connect { call = yielding }, {}
      for index = 1, 4 do
        tasks[index] = function()
          assert(assert(store:board("b", { keep = "sum" })):submit("All", index))
          assert.same({ "b" }, store:names())
        end
      end
      interleave(tasks)
      assert.equal(10, fixture.connect(server):board("b"):score("All"))
    end)
  end)

  for _, style in ipairs {
    {
      "returns its errors",
      function(...)
        return ...
      end,
    },
    {
      "raises",
      function(reply, problem)
        return reply or error(problem)
      end,
    },
    {
      "raises objects",
      function(reply, problem)
        local function describe()
          return problem
        end
        return reply or error(setmetatable({}, { __tostring = describe }))
      end,
    },
  } do
    describe("that " .. style[1], function()
      local board, breakage

      before_each(function()
        breakage = nil
        local function call(...)
          local reply, problem = send(...)
          local results = type(reply) == "table" and reply[3]
          local is_stale = type(results) == "table" and results[1] == "stale"
          if breakage and reply and not is_stale then
            reply, problem = nil, breakage
          end
          return style[2](reply, problem)
        end
        board = assert(redis.connect({ call = call }):board("b", { keep = "sum" }))
        assert(board:submit("Ann", 10))
      end)

      it("sends the scripts again after SCRIPT FLUSH", function()
        server.command("SCRIPT", "FLUSH")
        assert.equal(1, (board:submit("Ann", 5)))
        assert.equal(15, board:score("Ann"))
      end)

      it("passes on the server's refusal", function()
        server.command("CONFIG", "SET", "maxmemory", 1)
        assert_failure("io", "OOM", board:submit("Ann", 5))
        assert.equal(10, board:score("Ann"))
      end)

      it("is uncertain of a write with no reply, whatever words the client uses", function()
        for index, words in ipairs { "timeout", "the pool is BUSY now", "SSL ERR in read" } do
          breakage = words
          assert_failure("uncertain", words, board:submit("Ann", 1))
          assert_raises(words, board.rank, board, "Ann")
          breakage = nil
          assert.equal(10 + index, board:score("Ann"))
        end
      end)
    end)
  end

  it("is sure of a write that the client says it never sent", function()
    local is_down = false
    local function call(...)
      if is_down then
        return nil, "connection refused", false
      end
      return send(...)
    end
    local board = assert(redis.connect({ call = call }):board("b", {}))
    is_down = true
    assert_failure("network", "connection refused", board:submit("Ann", 1))
  end)

  it("takes a boolean for a count of keys", function()
    local function call(command, ...)
      local reply, problem = send(command, ...)
      if type(reply) == "number" and not command:find("^EVAL") then
        return reply ~= 0
      end
      return reply, problem
    end
    local store = assert(redis.connect { call = call })
    assert(store:board("a") and store:board("b") and store:board("c"))
    server.command("DEL", "hiscore:board:b")
    assert.same({ "a", "c" }, store:names())
    assert(store:board("b"))
    assert.is_true(store:drop("a"))
    assert.same({ "b", "c" }, store:names())
    assert.same({ "b", "c" }, server.command("ZRANGE", "hiscore:names", 1, -1))
  end)

  it("says so when the client returns nothing", function()
    assert_failure("network", "no reply", redis.connect({ call = function() end }):board("b"))
  end)
end)
