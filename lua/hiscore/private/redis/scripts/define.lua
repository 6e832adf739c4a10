-- With no ARGV, returns the first two members. Otherwise ARGV starts as board.lua says, and goes on
-- with the options seen ("" for none), a capacity, the state for a board that has none, and
-- "unwritten" if the board must have had no write but its making. Stores the new options unless
-- others have replaced those seen, and returns the A member or "".
local key, call = KEYS[1], redis.call
if #ARGV == 0 then
  return call("ZRANGE", key, 0, 1)
end

local board = require "hiscore.private.redis.scripts.members"
if board.options:sub(2) ~= ARGV[7] or (board.meta ~= "" and not board.generation) then
  return { "" }
elseif ARGV[10] == "unwritten" and (board.counter ~= "1" or board.count() > 0) then
  return { "" }
elseif not board.generation then
  board.generation, board.counter, board.state = table.concat(call("TIME"), "."), 0, ""
end
board.capacity = ARGV[8]
board.restate(board.state == "" and ARGV[9] or board.state)

-- A new group column's default puts every row into a group.
local fields_of = require "hiscore.private.redis.scripts.fields"
local groups = fields_of(ARGV[6])
for i = 1, #groups - 1, 2 do
  if groups[i + 1] ~= "" and not board.first_member("U" .. groups[i]) then
    for position = 1, board.count() do
      board.add(board.split(call("ZRANGE", key, position + 1, position + 1)[1]))
      board.commit()
    end
  end
end
return { board.meta }
