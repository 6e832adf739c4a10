-- Redis sorted sets, pipelined, on a loopback server that lives as long as the peer.
local redis_server = require "spec.support.redis_server"
local socket = require "socket"

local PIPELINE = 1000

---@param connection table
---@return any
local function read_reply(connection)
  local line = assert(connection:receive("*l"))
  local kind, rest = line:sub(1, 1), line:sub(2)
  assert(kind ~= "-", rest)
  if kind == "*" then
    local items = {}
    for i = 1, tonumber(rest) do
      items[i] = read_reply(connection)
    end
    return items
  end
  return kind == "$" and assert(connection:receive("*l")) or rest
end

---@return bench.Peer
return function()
  local server = redis_server.start { arguments = { "--appendonly", "no" } }
  local connection, message = socket.connect("127.0.0.1", server.port)
  if not connection then
    server.stop()
    error(message)
  end
  connection:setoption("tcp-nodelay", true)

  ---@param command fun(calls: bench.Calls, i: integer): string
  ---@param value fun(reply: any): number
  ---@return bench.Loop
  local function pipelined(command, value)
    return function(calls, first, last)
      local sum = 0
      for start = first, last, PIPELINE do
        local lines = {}
        for i = start, math.min(last, start + PIPELINE - 1) do
          lines[#lines + 1] = command(calls, i)
        end
        assert(connection:send(table.concat(lines, "\r\n") .. "\r\n"))
        for _ = 1, #lines do
          sum = sum + value(read_reply(connection))
        end
      end
      return sum
    end
  end

  local peer = { close = server.stop }
  peer.add = pipelined(function(calls, i)
    return ("ZADD %d %d %s"):format(calls.board[i], calls.score[i], calls.name[i])
  end, tonumber)
  peer.update = peer.add
  peer.rank = pipelined(function(calls, i)
    return "ZREVRANK 1 " .. calls.name[i]
  end, function(reply)
    return reply + 1
  end)
  peer.score = pipelined(function(calls, i)
    return "ZSCORE 1 " .. calls.name[i]
  end, tonumber)
  local seen
  local list = pipelined(function(calls, i)
    return ("ZREVRANGE 1 %d %d"):format(calls.score[i] - 1, calls.score[i] + 8)
  end, function(names)
    seen = names[#names]
    return 0
  end)

  function peer.list(calls, first, last)
    list(calls, first, last)
    return seen
  end

  function peer.answer(name)
    local calls = { name = { name } }
    return peer.rank(calls, 1, 1), peer.score(calls, 1, 1)
  end

  return peer
end
