-- Forks with a Redis store open, and prints how many children left the parent's connection whole.
-- Usage, in the interpreter built from host.c: fork_redis.lua FOLDER PORT [CAFILE]
local host = require "host"
local redis = require "hiscore.redis"
local socket = require "socket"

local connections, tcp = 0, socket.tcp
function socket.tcp()
  connections = connections + 1
  return tcp()
end

local store =
  assert(redis.connect { port = tonumber(arg[2]), tls = arg[3] and { cafile = arg[3] } })
local board = assert(store:board("totals", { keep = "sum" }))

local function play(name)
  for total = 1, 200 do
    assert(board:submit(name, 1))
    assert(board:score(name) == total, "the reply was another process's")
  end
end

local function close()
  store:close()
end

local function only_end() end

local survived = 0
for number, work in ipairs { play, close, only_end } do
  local child = host.fork()
  if child == 0 then
    return work("child") -- the interpreter then closes its state, and runs the finalizers
  end
  play("parent " .. number)
  assert(host.wait(child), "child " .. number .. " ended badly")
  assert(board:count() == number + 1)
  survived = survived + (connections == 1 and 1 or 0)
end
print(survived)
