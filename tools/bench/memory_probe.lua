-- Prints the resident bytes that BOARDS boards of ROWS rows take in PEER, or "absent" if that is
-- not installed. Run in a fresh process, on Linux. Usage: memory_probe.lua PEER BOARDS ROWS
local skip_list = require "bench.peers.skip_list"
local workload = require "bench.workload"

local new_hiscore = require "bench.peers.hiscore"
local makers = {
  hiscore = function(count)
    return (new_hiscore(count, { keep = "last" }))
  end,
  ["lua-zset"] = skip_list.zset,
  lzset = skip_list.lzset,
  array = require "bench.peers.array",
}

---@return number
local function resident_bytes()
  collectgarbage()
  collectgarbage()
  local status = assert(io.open("/proc/self/status"))
  local kibibytes = status:read("*a"):match("VmRSS:%s*(%d+)")
  status:close()
  return kibibytes * 1024
end

local boards, rows = assert(tonumber(arg[2])), assert(tonumber(arg[3]))
local random = workload.random(7)
local before = resident_bytes()
local peer = makers[arg[1]](boards)
if not peer then
  print("absent")
  return
end
-- Names are made as they are needed, so that they count only for a peer that keeps them in Lua.
local batch = peer.absorb and boards == 1 and 100000 or 1
local calls = { board = {}, name = {}, score = {} }
for board = 1, boards do
  for row = 1, rows do
    local at = (row - 1) % batch + 1
    calls.board[at], calls.name[at] = board, workload.name(row)
    calls.score[at] = random(1000000000)
    if at == batch or row == rows then
      local loop = batch > 1 and peer.absorb or peer.add
      loop(calls, 1, at)
    end
  end
end
print(resident_bytes() - before)
os.exit(0) -- before the peers' finalizers print anything
