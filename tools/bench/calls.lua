-- The time of single calls: beside the peers, and under hiscore's costlier options.
local new_array = require "bench.peers.array"
local new_hiscore = require "bench.peers.hiscore"
local new_redis = require "bench.peers.redis"
local rounds = require "bench.rounds"
local skip_list = require "bench.peers.skip_list"
local workload = require "bench.workload"

local calls = {}

---@class bench.Contender
---@field name string
---@field peer bench.Peer
---@field load bench.Workload

---@class bench.Measure
---@field title string
---@field times table<bench.Contender, number[]> seconds a call, round by round

local MEASURES = {
  { title = "submit, new player", loop = "add", list = "add", writes = true },
  { title = "submit, known player", loop = "update", list = "update", writes = true },
  { title = "rank", loop = "rank", list = "read" },
  { title = "score", loop = "score", list = "read", comparable = true },
  { title = "top 10", loop = "list", list = "top", comparable = true },
  { title = "10 rows from anywhere", loop = "list", list = "anywhere", comparable = true },
}

-- An array moves half its rows for each write, so it is timed on this many row moves a round.
local ARRAY_BUDGET = 2e7

---@param contenders bench.Contender[]
---@param reference? hiscore.Board given if all of them hold its rows
---@return bench.Measure[]
local function measure_all(contenders, reference)
  for _, contender in ipairs(contenders) do
    local peer, fill = contender.peer, contender.load.fill
    local loop = peer.absorb or peer.add
    loop(fill, 1, #fill.name)
  end
  local results = {}
  for _, measure in ipairs(MEASURES) do
    collectgarbage()
    local sums = {}
    local times = rounds.run(contenders, function(contender, round)
      local peer, list = contender.peer, contender.load[measure.list]
      local size = math.floor(#list.score / rounds.COUNT)
      local first, timed = (round - 1) * size + 1, size
      if measure.writes and peer.absorb then
        timed = math.min(size, math.ceil(ARRAY_BUDGET / contender.load.rows))
      end
      local seconds, sum = rounds.time(peer[measure.loop], list, first, first + timed - 1)
      if timed < size then
        peer.absorb(list, first + timed, first + size - 1)
      end
      if reference and type(sum) == "string" then
        sum = reference:score(sum) -- peers break ties differently
      end
      sums[round] = sums[round] or sum
      if reference and measure.comparable and sum ~= sums[round] then
        error(("%s disagrees on %s"):format(contender.name, measure.title))
      end
      return seconds / timed
    end)
    results[#results + 1] = { title = measure.title, times = times }
  end
  return results
end

---Peers break ties differently, so a rank is right if hiscore has that score at that position.
---@param contenders bench.Contender[]
---@param board hiscore.Board
local function check_ranks(contenders, board)
  for _, contender in ipairs(contenders) do
    for i = 1, 1000 do
      local name = contender.load.read.name[i]
      local rank, score = contender.peer.answer(name)
      if score ~= board:score(name) or assert(board:at(math.floor(rank))).score ~= score then
        error(("%s disagrees on %s"):format(contender.name, name))
      end
    end
  end
end

---@param rows integer
---@param scores bench.Scores
---@param wanted table<string, boolean> the peers to run
---@return bench.Contender[], bench.Measure[]
function calls.beside_peers(rows, scores, wanted)
  local load = workload.new(rows, scores)
  local ours, board = new_hiscore(load.boards, { keep = "last" })
  local contenders = { { name = "hiscore", peer = ours, load = load } }
  local makers = {
    { "lua-zset", skip_list.zset },
    { "lzset", skip_list.lzset },
    { "array", new_array },
    { "Redis", new_redis },
  }
  local ran, results = pcall(function()
    for _, maker in ipairs(makers) do
      local peer = wanted[maker[1]] and maker[2](load.boards)
      contenders[#contenders + 1] = peer and { name = maker[1], peer = peer, load = load } or nil
      if wanted[maker[1]] and not peer then
        rounds.print(maker[1] .. " was not found, and is left out")
      end
    end
    local measured = measure_all(contenders, board)
    check_ranks(contenders, board)
    return measured
  end)
  for _, contender in ipairs(contenders) do
    if contender.peer.close then
      contender.peer.close()
    end
  end
  assert(ran, results)

  local header = { ("%d rows, %s"):format(rows, scores) }
  for i, contender in ipairs(contenders) do
    header[i + 1] = contender.name
  end
  rounds.print_row(header, true)
  for _, measure in ipairs(results) do
    local cells = { measure.title }
    for i, contender in ipairs(contenders) do
      local times = measure.times[contender]
      local ratio = rounds.ratio(measure.times[contenders[1]], times)
      cells[i + 1] = rounds.show(rounds.median(times))
        .. (i > 1 and (" (%.3g)"):format(ratio) or "")
    end
    rounds.print_row(cells)
  end
  return contenders, results
end

---@param rows integer
function calls.under_options(rows)
  local even = workload.new(rows, "uniform")
  local loads = {
    { "", even },
    { ", one player has 75%", workload.new(rows, "uniform", true) },
    { ", one score has 90%", workload.new(rows, "one score") },
  }
  local contenders = {}
  local function enter(name, load, options)
    local peer = new_hiscore(load.boards, options)
    contenders[#contenders + 1] = { name = name, peer = peer, load = load }
  end
  enter("last", even, { keep = "last" })
  enter("best", even, { keep = "best" })
  for _, ties in ipairs { "competition", "dense" } do
    enter("last, " .. ties, even, { keep = "last", ties = ties })
  end
  for _, ties in ipairs { "ordinal", "competition", "dense" } do
    for _, load in ipairs(loads) do
      enter("all, " .. ties .. load[1], load[2], { keep = "all", ties = ties })
    end
  end

  local results = measure_all(contenders)
  local header = { ('%d rows, time ÷ that of keep = "last"'):format(rows) }
  for i, measure in ipairs(results) do
    header[i + 1] = measure.title
  end
  rounds.print_row(header, true)
  for row = 2, #contenders do
    local cells = { contenders[row].name }
    for i, measure in ipairs(results) do
      local ratio = rounds.ratio(measure.times[contenders[row]], measure.times[contenders[1]])
      cells[i + 1] = ("%.2f"):format(ratio)
    end
    rounds.print_row(cells)
  end
end

return calls
