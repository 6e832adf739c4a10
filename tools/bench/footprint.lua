-- What a board costs besides its calls: memory, its slowest write, collections and loading.
local hiscore = require "hiscore"
local rounds = require "bench.rounds"
local socket = require "socket"
local workload = require "bench.workload"

local footprint = {}

local SMALL_BOARDS = 20000

---@param rows integer
function footprint.memory(rows)
  local function probe(peer, boards, each)
    local command = "%s tools/bench/memory_probe.lua %s %d %d"
    local child = assert(io.popen(command:format(arg[-1], peer, boards, each)))
    local printed = child:read("*a")
    child:close()
    return printed ~= "absent\n" and assert(tonumber(printed), "the memory probe failed") or nil
  end
  rounds.print_row({ "resident bytes", ("a row, of %d"):format(rows), "a 10-row board" }, true)
  for _, peer in ipairs { "hiscore", "lua-zset", "lzset", "array" } do
    local large = probe(peer, 1, rows)
    if large then
      local small = probe(peer, SMALL_BOARDS, 10) / SMALL_BOARDS
      rounds.print_row { peer, ("%.0f"):format(large / rows), ("%.0f"):format(small) }
    end
  end
end

---Each submit counts with its best time of three identical runs, which leaves out the moments when
---the machine was busy elsewhere, but no pause that the board causes at that row.
---@param rows integer
---@param options table
---@return number slowest, number slowest_of_any_run
local function slowest_submit(rows, options)
  local now, names, best, worst = socket.gettime, {}, {}, 0
  for row = 1, rows do
    names[row], best[row] = workload.name(row), math.huge
  end
  collectgarbage()
  for _ = 1, 3 do
    local board, random = hiscore.new(options), workload.random(11)
    for row = 1, rows do
      local name, score = names[row], random(1000000000)
      local start = now()
      board:submit(name, score)
      local seconds = now() - start
      best[row], worst = math.min(best[row], seconds), math.max(worst, seconds)
    end
    board:close()
  end
  local slowest = 0
  for _, seconds in ipairs(best) do
    slowest = math.max(slowest, seconds)
  end
  return slowest, worst
end

---@param rows integer
function footprint.pauses(rows)
  local title = ("slowest submit while growing to %d"):format(rows)
  rounds.print_row({ title, "best of 3 runs", "worst of 3 runs" }, true)
  for _, options in ipairs { { keep = "last" }, { keep = "all", ties = "dense" } } do
    local slowest, worst = slowest_submit(rows, options)
    local name = options.keep .. ", " .. (options.ties or "ordinal")
    rounds.print_row { name, rounds.show(slowest), rounds.show(worst) }
  end

  local function collection()
    local times = {}
    for i = 1, 9 do
      times[i] = rounds.time(collectgarbage)
    end
    return rounds.show(rounds.median(times))
  end
  local board = hiscore.new()
  local empty = collection()
  for row = 1, rows do
    board:submit(workload.name(row), row)
  end
  rounds.print_row({ "a full collection", "beside an empty board", "beside a full one" }, true)
  rounds.print_row { ("%d rows"):format(#board), empty, collection() }
end

---@param path string
---@return string # enough of the result to compare
local function load_in_lua(path)
  local rows, by_name = {}, {}
  for line in io.lines(path) do
    local name, score = line:match("^(.-)\t(%d+)$")
    if name then
      by_name[name] = { name = name, score = tonumber(score), arrival = #rows }
      rows[#rows + 1] = by_name[name]
    end
  end
  table.sort(rows, function(a, b)
    return a.score > b.score or (a.score == b.score and a.arrival < b.arrival)
  end)
  return #rows .. rows[1].name .. rows[math.ceil(#rows / 2)].name
end

---@param rows integer
function footprint.loading(rows)
  local path, random, board = os.tmpname(), workload.random(13), nil
  local file = assert(io.open(path, "wb"))
  file:write("name\tscore\n")
  for row = 1, rows do
    file:write(("%s\t%d\n"):format(workload.name(row), random(1000000000)))
  end
  file:close()
  local function load_in_c()
    board = assert(hiscore.load(path, { keep = "last" }))
    return #board .. assert(board:at(1)).name .. assert(board:at(math.ceil(#board / 2))).name
  end

  rounds.print_row({ ("load %d rows of TSV"):format(rows), "hiscore", "Lua and table.sort" }, true)
  for _, order in ipairs { "unsorted", "as saved" } do
    local agreed
    local times = rounds.run({ load_in_c, load_in_lua }, function(loader)
      collectgarbage()
      local seconds, result = rounds.time(loader, path)
      agreed = agreed or result
      assert(result == agreed, "the loaders disagree")
      return seconds
    end, 3)
    local ours, theirs = times[load_in_c], times[load_in_lua]
    rounds.print_row {
      order,
      rounds.show(rounds.median(ours)),
      ("%s (%.3g)"):format(rounds.show(rounds.median(theirs)), rounds.ratio(ours, theirs)),
    }
    assert(board and board:save(path, { sync = false }))
  end
  os.remove(path)
end

return footprint
