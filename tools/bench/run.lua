-- Runs the benchmarks and prints Markdown tables; `make bench` sets up the search paths.
-- Arguments, each a comma-separated list: parts=, rows=, scores=, peers=; and chart=FILE.
-- The table `parts` below has them all, and `settings` those that run unless others are named.
local beside_plain_sqlite = require "bench.sqlite"
local calls = require "bench.calls"
local draw_chart = require "bench.chart"
local footprint = require "bench.footprint"
local listing = require "bench.listing"
local live = require "bench.live"
local rounds = require "bench.rounds"
local server = require "bench.server"
local sqlite_shared = require "bench.sqlite_shared"

local PEERS = "lua-zset,lzset,array,Redis"

local settings = {
  parts = "peers,each,sorted,memory,sqlite,sqlite_reads,sqlite_crowd,sqlite_batch,redis"
    .. ",redis_writes",
  rows = "1000000",
  scores = "uniform",
  peers = PEERS,
  chart = "build/performance.svg",
}
for _, argument in ipairs(arg) do
  local name, value = argument:match("^(%l+)=(.*)$")
  assert(settings[name], "unknown argument " .. argument)
  settings[name] = value
end

---@param name string
---@return string[]
local function listed(name)
  local items = {}
  for item in settings[name]:gmatch("[^,]+") do
    items[#items + 1] = item
  end
  return items
end

local jit = rawget(_G, "jit")
local lua = jit and jit.version or _VERSION
local sizes, wanted = {}, {}
for i, rows in ipairs(listed("rows")) do
  sizes[i] = math.floor(assert(tonumber(rows), "rows must be numbers"))
end
for _, peer in ipairs(listed("peers")) do
  assert((PEERS .. ","):find(peer .. ",", 1, true), "unknown peer " .. peer)
  wanted[peer] = true
end
local largest = sizes[#sizes]

local function beside_peers()
  for _, rows in ipairs(sizes) do
    for _, scores in ipairs(listed("scores")) do
      local contenders, measures = calls.beside_peers(rows, scores, wanted)
      if rows == largest and scores == "uniform" then
        local title = ("Time of one call at %d rows, %s (shorter is better)"):format(rows, lua)
        draw_chart(settings.chart, title, contenders, measures)
      end
    end
  end
end

local parts = {
  memory = footprint.memory,
  pauses = footprint.pauses,
  load = footprint.loading,
  peers = beside_peers,
  each = listing.each,
  sorted = listing.sorted,
  options = calls.under_options,
  redis = require "bench.redis",
  redis_writes = require "bench.redis_writes",
  sqlite = beside_plain_sqlite,
  sqlite_reads = sqlite_shared.reads,
  sqlite_crowd = sqlite_shared.crowd,
  sqlite_batch = sqlite_shared.batch,
  operator = require "bench.operator",
  command = require "bench.command",
  server = server.speed,
  server_stalls = server.stalls,
  server_memory = server.memory,
  families = require "bench.families",
  replays = require "bench.replays",
  groups = live.groups,
  tokens = live.tokens,
}

rounds.print(("\n## %s\n\nIn brackets: hiscore's time divided by that peer's."):format(lua))
for _, part in ipairs(listed("parts")) do
  local start = os.time()
  assert(parts[part], "unknown part " .. part)(largest)
  rounds.print(("\nparts=%s took %d s."):format(part, os.time() - start))
  collectgarbage()
end
