-- Many writers, and killed writers, on any stored board. An `opener` is a Lua expression that
-- opens the board in a child process; it may use `hiscore` and `options`.
local assert = require("luassert")
local child = require("spec.support.child")
local Random = require("spec.support.random")
local shell = require("spec.support.shell")

local concurrency = {}

local function open_code(opener)
  return "local options = { keep = 'best' } local board = assert(" .. opener .. ") "
end

local function open(opener)
  local code = "local hiscore = require('hiscore') " .. open_code(opener) .. "return board"
  return assert((loadstring or load)(code))() -- luacheck: read globals loadstring
end

-- Has `writers` processes add `writes` players each, all at once, and asserts that none is lost
-- and that each was told the rank that its row has in the end. `start(code, writer)` may
-- stand in for child.start.
function concurrency.race(opener, writers, writes, start)
  local loop = "local ranks = {} for n = 1, %d do "
    .. "ranks[n] = assert(board:submit('w%d-' .. n, 1)) end io.write(table.concat(ranks, ' '))"
  local pipes, outputs = {}, {}
  for writer = 1, writers do
    pipes[writer] = (start or child.start)(open_code(opener) .. loop:format(writes, writer), writer)
  end
  for writer, pipe in ipairs(pipes) do
    outputs[writer] = pipe:read("*a")
    pipe:close()
  end

  -- The scores are equal, so the rows stand in the order in which they were written.
  local board = open(opener)
  local written, turns, previous = {}, 0, nil
  for rank, name in board:each() do
    local writer, number = name:match("^w(%d+)%-(%d+)$")
    written[writer] = written[writer] or {}
    table.insert(written[writer], rank)
    assert.equal(#written[writer], tonumber(number), name)
    turns, previous = turns + (writer == previous and 0 or 1), writer
  end
  for writer, output in ipairs(outputs) do
    assert.equal(table.concat(written[tostring(writer)] or {}, " "), output)
  end
  assert.equal(writers * writes, #board)
  assert.is_true(turns > writers, "the writers never overlapped")
  board:close()
end

-- Kills a process that raises its own player's score as fast as it can. Returns the last score
-- that it acknowledged.
local function kill_writer(opener, player, writes_first)
  local loop = "io.stdout:setvbuf('full') for n = 1, 1e6 do assert(board:submit(%q, n)) "
    .. "assert(io.write(n, '\\n')) assert(io.flush()) end"
  local pipe, pid = child.start(open_code(opener) .. loop:format(player))
  local lines = {}
  for index = 1, writes_first do
    lines[index] = pipe:read("*l")
  end
  shell.check("kill -9 " .. pid)
  for line in pipe:lines() do
    lines[#lines + 1] = line
  end
  pipe:close()
  assert.is_true(#lines >= writes_first, table.concat(lines, "\n"))
  assert.equal(tostring(#lines), lines[#lines])
  return #lines
end

-- Kills `kills` writers in turn, and asserts that every acknowledged score outlives them all.
-- Calls `after_kill()`, if given, before the board is opened again.
function concurrency.kill(opener, kills, after_kill)
  local random, scores = Random.new(kills), {}
  for round = 1, kills do
    local player = "killed" .. round
    local acknowledged = kill_writer(opener, player, random:integer(1, 5))
    if after_kill then
      after_kill()
    end
    local board = open(opener)
    local score = board:score(player)
    local detail = ("%d was acknowledged, %s is stored"):format(acknowledged, tostring(score))
    assert.is_true(score == acknowledged or score == acknowledged + 1, detail)
    scores[player] = score
    local stored = {}
    for _, name, kept in board:each() do
      stored[name] = kept
    end
    assert.same(scores, stored)
    board:close()
  end
end

return concurrency
