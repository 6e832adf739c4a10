-- What a game writes for itself: a sorted array of rows, and a table from name to row.

---@class bench.Row
---@field name string
---@field score integer
---@field arrival integer

---@param a bench.Row
---@param b bench.Row
---@return boolean
local function precedes(a, b)
  return a.score > b.score or (a.score == b.score and a.arrival < b.arrival)
end

---@param rows bench.Row[]
---@param row bench.Row
---@return integer
local function position_of(rows, row)
  local low, high = 1, #rows + 1
  while low < high do
    local middle = math.floor((low + high) / 2)
    if precedes(rows[middle], row) then
      low = middle + 1
    else
      high = middle
    end
  end
  return low
end

---Merges `fresh` into the rows, and drops those that they replace.
---@param board { rows: bench.Row[], by_name: table<string, bench.Row> }
---@param fresh bench.Row[]
local function merge(board, fresh)
  table.sort(fresh, precedes)
  local old, merged, i, j = board.rows, {}, 1, 1
  while old[i] or fresh[j] do
    local row
    if old[i] and not (fresh[j] and precedes(fresh[j], old[i])) then
      row, i = old[i], i + 1
    else
      row, j = fresh[j], j + 1
    end
    merged[#merged + 1] = board.by_name[row.name] == row and row or nil
  end
  board.rows = merged
end

---@param count integer
---@return bench.Peer
return function(count)
  local boards, arrival = {}, 0
  for i = 1, count do
    boards[i] = { rows = {}, by_name = {} }
  end
  local main = boards[1]
  local peer = {}

  local function new_row(board, name, score)
    arrival = arrival + 1
    board.by_name[name] = { name = name, score = score, arrival = arrival }
    return board.by_name[name]
  end

  function peer.add(calls, first, last)
    for i = first, last do
      local board = boards[calls.board[i]]
      local old = board.by_name[calls.name[i]]
      if old then
        table.remove(board.rows, position_of(board.rows, old))
      end
      local row = new_row(board, calls.name[i], calls.score[i])
      table.insert(board.rows, position_of(board.rows, row), row)
    end
  end
  peer.update = peer.add

  function peer.absorb(calls, first, last)
    local fresh = {}
    for i = first, last do
      local board = boards[calls.board[i]]
      fresh[board] = fresh[board] or {}
      table.insert(fresh[board], new_row(board, calls.name[i], calls.score[i]))
    end
    for board, rows in pairs(fresh) do
      merge(board, rows)
    end
  end

  function peer.rank(calls, first, last)
    local name, sum = calls.name, 0
    for i = first, last do
      sum = sum + position_of(main.rows, main.by_name[name[i]])
    end
    return sum
  end

  function peer.score(calls, first, last)
    local name, sum = calls.name, 0
    for i = first, last do
      sum = sum + main.by_name[name[i]].score
    end
    return sum
  end

  function peer.list(calls, first, last)
    local start, seen = calls.score, nil
    for i = first, last do
      for position = start[i], start[i] + 9 do
        seen = main.rows[position].name
      end
    end
    return seen
  end

  function peer.answer(name)
    return position_of(main.rows, main.by_name[name]), main.by_name[name].score
  end

  return peer
end
