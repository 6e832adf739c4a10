-- The Redis store beside bare commands, from the same client, on a loopback server of its own.
local Client = require "hiscore.private.redis.client"
local redis = require "hiscore.redis"
local redis_server = require "spec.support.redis_server"
local rounds = require "bench.rounds"
local workload = require "bench.workload"

local BARE_KEY, BATCH_ROWS, CALLS_A_ROUND, PAIRS_A_COMMAND = "bare", 50000, 500, 250

---@param port integer
---@param rows integer
local function compare(port, rows)
  local board = assert(assert(redis.connect { port = port }):board("bench", { keep = "last" }))
  local client = Client.new { host = "127.0.0.1", port = port, timeout = 5 }
  local random = workload.random(31)

  ---@param command string[]
  ---@param writes boolean
  local function bare(command, writes)
    return assert(client:call(BARE_KEY, command, writes))
  end

  ---The commands that the server has read since the last time, not counting those within scripts.
  local function trips()
    local stats = bare({ "INFO", "commandstats" }, false)
    bare({ "CONFIG", "RESETSTAT" }, false)
    return (stats:match("cmdstat_evalsha:calls=(%d+)") or 0)
      + (stats:match("cmdstat_eval:calls=(%d+)") or 0)
  end

  ---Both sides make the same calls; `draw` gives a round's list.
  local function measure(title, count, draw, ours, theirs)
    local lists, calls = {}, 0
    trips()
    local times = rounds.run({ ours, theirs }, function(side, round)
      lists[round] = lists[round] or draw(round)
      calls = calls + (side == ours and #lists[round] or 0)
      return rounds.time(side, lists[round]) / #lists[round]
    end, count)
    local ratio = rounds.ratio(times[ours], times[theirs])
    rounds.print_row {
      title,
      rounds.show(rounds.median(times[ours])),
      ("%.3g"):format(trips() / calls),
      ("%s (%.3g)"):format(rounds.show(rounds.median(times[theirs])), ratio),
    }
  end

  local function one_by_one(title, ours, theirs)
    local function draw()
      local list = {}
      for i = 1, CALLS_A_ROUND do
        list[i] = { name = workload.name(random(rows)), score = random(1000000000) }
      end
      return list
    end
    local function over_list(call)
      return function(list)
        for _, row in ipairs(list) do
          assert(call(row))
        end
      end
    end
    measure(title, rounds.COUNT, draw, over_list(ours), over_list(theirs))
  end

  rounds.print_row(
    { ("%d rows"):format(rows), "hiscore.redis", "round trips", "bare command" },
    true
  )
  measure("a row of submit_all; ZADD of 250", math.ceil(rows / BATCH_ROWS), function(round)
    local list = {}
    for player = (round - 1) * BATCH_ROWS + 1, math.min(round * BATCH_ROWS, rows) do
      list[#list + 1] = { name = workload.name(player), score = random(1000000000) }
    end
    return list
  end, function(list)
    assert(board:submit_all(list))
  end, function(list)
    for first = 1, #list, PAIRS_A_COMMAND do
      local command = { "ZADD", BARE_KEY }
      for i = first, math.min(first + PAIRS_A_COMMAND - 1, #list) do
        command[#command + 1], command[#command + 2] = tostring(-list[i].score), list[i].name
      end
      bare(command, true)
    end
  end)
  one_by_one("rank; ZRANK", function(row)
    return board:rank(row.name)
  end, function(row)
    return bare({ "ZRANK", BARE_KEY, row.name }, false)
  end)
  one_by_one("submit, known player; ZADD", function(row)
    return board:submit(row.name, row.score)
  end, function(row)
    return bare({ "ZADD", BARE_KEY, tostring(-row.score), row.name }, true)
  end)
  one_by_one("top 10; ZRANGE", function()
    return board:top()
  end, function()
    return bare({ "ZRANGE", BARE_KEY, "0", "9", "WITHSCORES" }, false)
  end)

  for _ = 1, CALLS_A_ROUND do
    local name = workload.name(random(rows))
    local there = assert(board:at(bare({ "ZRANK", BARE_KEY, name }, false) + 1))
    assert(there.score == assert(board:at(assert(board:rank(name)))).score, "the ranks disagree")
  end
end

---@param rows integer
return function(rows)
  local server = redis_server.start()
  local ran, message = pcall(compare, server.port, rows)
  server.stop()
  assert(ran, message)
end
