-- Damages a board's counters, and prints how many of the faults `verify` named.
-- Usage, in the interpreter built from host.c: damage_board.lua
local hiscore = require("hiscore")
local host = require("host")

local verify = hiscore._internal.specs.verify
local ARRIVALS, GARBAGE = 1300, 123456789
local noticed = 0

-- The counters are found by their values, so those are ones that nothing else in a board has.
local function board_of(count)
  local board = hiscore.new()
  for number = 1, ARRIVALS do
    assert(board:submit("p" .. number, number))
  end
  while #board > count do
    assert(board:remove_at(#board))
  end
  verify(board)
  return board
end

local function expect_fault(board, fault)
  local sound, message = pcall(verify, board)
  assert(not sound and message:find(fault, 1, true), message)
  noticed = noticed + 1
end

for count, node in pairs({ [37] = "a leaf", [1237] = "an inner node" }) do
  local board = board_of(count)
  host.damage(board, count, GARBAGE)
  expect_fault(board, node .. " is miscounted")
  host.damage(board, GARBAGE, count)
  verify(board)
end

local board = board_of(1237)
host.damage(board, ARRIVALS + 1, 1)
expect_fault(board, "an arrival number would be given twice")
print(noticed)
