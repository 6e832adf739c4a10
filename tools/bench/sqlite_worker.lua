-- One of the writers of sqlite_shared.lua. Arguments: DATABASE SYNC ROWS SEED.
-- Opens the board and says so. Then it waits for DATABASE.go, which gives the times to start and to
-- stop, and prints its writes, its "busy" failures, its longest call and the time when it ended.
local socket = require "socket"
local workload = require "bench.workload"

local path, sync, rows, seed = ...
local store = assert(require("hiscore.sqlite").open(path, { sync = sync == "true" }))
local board = assert(store:board("bench"))
local random, players = workload.random(assert(tonumber(seed))), #board
assert(players == tonumber(rows))
print("open")
io.stdout:flush()

local orders
repeat
  socket.sleep(0.05)
  orders = io.open(path .. ".go")
until orders
local start, stop = assert(orders):read("*n", "*n")
socket.sleep(math.max(0, start - socket.gettime()))

local writes, busy, longest, now = 0, 0, 0, socket.gettime()
repeat
  local before = now
  local rank, message, code = board:submit(workload.name(random(players)), random(1000000000))
  assert(rank or code == "busy", message)
  now = socket.gettime()
  writes, busy = writes + (rank and 1 or 0), busy + (rank and 0 or 1)
  longest = math.max(longest, now - before)
until now >= stop
print(("%d %d %f %f"):format(writes, busy, longest, now))
