-- Usage: meddle_sqlite.lua FOLDER ACTION
-- No Lua code runs within a write, so the allocator acts on the database's files: at each
-- allocation of a write in turn. Prints how many writes were caught between beginning and commit.
local host = require "host"
local sqlite = require "hiscore.sqlite"

local folder, action = ...

local function open(path)
  local store = assert(sqlite.open(path, { sync = false }))
  local board = assert(store:board("easy", { keep = "sum" }))
  store:close()
  return board
end

-- Each checks the outcome of Bob's write, and returns whether it was caught in the middle.
local checks = {}

function checks.remove(_, _, rank, message, code)
  assert(not rank, "a write to a removed file was acknowledged")
  assert(message:find("removed or replaced", 1, true), message)
  assert(code == "uncertain" or code == "io", code)
  return code == "uncertain"
end

-- Closing any descriptor of a file drops the locks that its process holds on it.
function checks.close(board, path, rank, message, code)
  assert(rank or code == "busy" and message:find("-shm", 1, true), message)
  assert(board:submit("ann", 1))
  board:close()
  local stored = open(path)
  assert(stored:score("ann") == 1, "the next write was lost")
  assert(stored:count() == (rank and 2 or 1), "what is stored is not what was acknowledged")
  stored:close()
  return not rank
end

local caught, allocation = 0, 0
repeat
  allocation = allocation + 1
  local path = ("%s/%d.db"):format(folder, allocation)
  local board, target = open(path), action == "close" and path .. "-shm" or path
  local meddled, ok, rank, message, code =
    host.meddle(allocation, action, target, board.submit, board, "bob", 1)
  assert(ok, rank)
  if meddled and checks[action](board, path, rank, message, code) then
    caught = caught + 1
  end
  board:close()
until not meddled
print(caught)
