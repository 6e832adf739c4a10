-- Servers and stores for the specs of the block that calls this, which all end with their spec.
local Connection = require "hiscore.private.redis.connection"
local busted = require "busted"
local redis = require "hiscore.redis"
local redis_server = require "spec.support.redis_server"
local socket = require "socket"

return function()
  local fixture, endings = {}, {}

  function fixture.defer(ending)
    table.insert(endings, ending)
  end

  function fixture.start(options)
    local server = redis_server.start(options)
    fixture.defer(server.stop)
    return server
  end

  -- A `call` that behaves as lua-resty-redis does, over one connection.
  function fixture.host_client(server)
    local connection = assert(Connection.open("127.0.0.1", server.port, {}, socket.gettime() + 10))
    fixture.defer(function()
      connection:close()
    end)
    return function(...)
      local reply, problem = connection:call({ ... }, socket.gettime() + 10)
      return reply, problem
    end
  end

  -- Returns as `redis.connect` does. With the option `call`, there is no `server`.
  function fixture.connect(server, options)
    local settings = { port = server and server.port }
    for name, value in pairs(options or {}) do
      settings[name] = value
    end
    local store, message, code = redis.connect(settings)
    if store then
      fixture.defer(function()
        store:close()
      end)
    end
    return store, message, code
  end

  -- A board of totals on which Ann has 10, and its store.
  function fixture.totals(server, options)
    local store = assert(fixture.connect(server, options))
    local board = assert(store:board("totals", { keep = "sum" }))
    assert(board:submit("Ann", 10))
    return board, store
  end

  -- Checks what a call returned: nil, a message that contains `text`, and `code`.
  function fixture.assert_failure(code, text, result, message, given_code)
    busted.assert.is_nil(result)
    busted.assert.matches(text, message, 1, true)
    busted.assert.equal(code, given_code, message)
  end

  function fixture.assert_raises(text, work, ...)
    local returned, message = pcall(work, ...)
    busted.assert.is_false(returned)
    busted.assert.matches(text, message, 1, true)
  end

  busted.after_each(function()
    while #endings > 0 do
      table.remove(endings)()
    end
  end)
  return fixture
end
