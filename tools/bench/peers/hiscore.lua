local hiscore = require "hiscore"

---A ranking under test. Each timed method runs calls `first` to `last` in a loop of its own.
---@class bench.Peer
---@field add bench.Loop
---@field update bench.Loop
---@field rank bench.Loop
---@field score bench.Loop
---@field list bench.Loop returns the last name that it saw
---@field answer fun(name: string): integer, integer the rank and the score on the first board
---@field absorb? bench.Loop takes calls in bulk, for a peer too slow to make them all
---@field close? fun()

---@alias bench.Loop fun(calls: bench.Calls, first: integer, last: integer): any

---@param count integer of boards
---@param options table
---@return bench.Peer, hiscore.Board
local function new_peer(count, options)
  local boards = {}
  for i = 1, count do
    boards[i] = hiscore.new(options)
  end
  local board = boards[1]
  local peer = {}

  function peer.add(calls, first, last)
    local which, name, score = calls.board, calls.name, calls.score
    for i = first, last do
      boards[which[i]]:submit(name[i], score[i])
    end
  end
  peer.update = peer.add

  function peer.rank(calls, first, last)
    local name, sum = calls.name, 0
    for i = first, last do
      sum = sum + board:rank(name[i])
    end
    return sum
  end

  function peer.score(calls, first, last)
    local name, sum = calls.name, 0
    for i = first, last do
      sum = sum + board:score(name[i])
    end
    return sum
  end

  function peer.list(calls, first, last)
    local start, seen = calls.score, nil
    for i = first, last do
      for _, name in board:each(start[i], start[i] + 9) do
        seen = name
      end
    end
    return seen
  end

  function peer.answer(name)
    return board:rank(name), board:score(name)
  end

  return peer, board
end

return new_peer
