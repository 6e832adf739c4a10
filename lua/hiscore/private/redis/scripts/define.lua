-- Stores the caller's options unless others have replaced those `seen` ("" for none), and returns
-- the A member or "". `state` is for a new board. `condition` is "unwritten" if the board must have
-- had no write but its making. board.lua has the format, and what ARGV starts with.
---@diagnostic disable: deprecated -- The server's Lua is 5.1, which has `unpack`.
local board = require "hiscore.private.redis.scripts.members"

local key, call = KEYS[1], redis.call
local seen, capacity, state, condition = unpack(ARGV, 7)

if board.options:sub(2) ~= seen or (board.meta ~= "" and not board.generation) then
  return { "" }
elseif condition == "unwritten" and (board.counter ~= "1" or board.count() > 0) then
  return { "" }
elseif not board.generation then
  board.generation = table.concat(call("TIME"), ".")
  board.counter, board.state, board.index = 0, state, ""
end
board.capacity = capacity
board.restate()

-- A new group column's default puts every row into a group.
local fields_of = require "hiscore.private.redis.scripts.fields"
local groups = fields_of(board.scope)
for i = 1, #groups - 1, 2 do
  if groups[i + 1] ~= "" and not board.first_member("U" .. groups[i]) then
    for position = 1, board.count() do
      board.add(board.split(call("ZRANGE", key, position + 1, position + 1)[1]))
      board.commit()
    end
  end
end
return { board.meta }
