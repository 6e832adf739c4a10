-- Forks with a database open, and prints how many rows it holds in the end.
-- Usage, in the interpreter built from host.c: fork_sqlite.lua FOLDER SCENARIO
local host = require "host"
local sqlite = require "hiscore.sqlite"

local path = arg[1] .. "/scores.db"

local function open()
  local store = assert(sqlite.open(path, { sync = false, timeout = 30 }))
  local board = assert(store:board("easy", { keep = "best" }))
  store:close()
  return board
end

local function write(board, prefix)
  for number = 1, 200 do
    assert(board:submit(prefix .. number, number))
  end
end

-- Stands in for a second Lua state: its connections are unknown to the first.
local function open_in_other_state()
  local registry, hidden = debug.getregistry(), {}
  for key, value in pairs(registry) do
    if tostring(key):find("^hiscore%.sqlite.*connections$") then
      hidden[key] = value
    end
  end
  registry[assert(next(hidden))] = nil
  registry[hidden] = true -- the first state's connections still point into it
  package.loaded["hiscore.sqlite"], package.loaded["hiscore.sqlite_driver"] = nil, nil
  local store = assert(require("hiscore.sqlite").open(path))
  local board = assert(store:board("easy"))
  store:close()
  hidden.board = board -- no collector may close it in a child
  return board
end

local inherited = open()
local bystander = arg[3] == "two states" and open_in_other_state()
write(inherited, "before")

local scenarios = {
  exits = function() end,
  closes = function()
    inherited:close()
  end,
  inherits = function(prefix)
    assert(inherited:score("before200") == 200)
    write(inherited, prefix)
  end,
  reads = function(prefix)
    assert(inherited:score("before200") == 200)
    local own = open()
    for number = 1, 200 do
      assert(not inherited:score(prefix .. number))
      assert(own:submit(prefix .. number, number))
      assert(inherited:score(prefix .. number) == number, "a read was stale")
    end
  end,
  reopens = function(prefix)
    local own = open()
    inherited:close()
    write(own, prefix)
  end,
  -- The parent takes itself for the last user, unless the child has locks of its own.
  outlives = function(prefix)
    write(inherited, prefix)
    repeat
      local marker = io.open(path .. ".closed")
    until marker and marker:close()
    write(inherited, prefix .. "late")
    if bystander then
      os.exit(0) -- closing would save even a WAL that the parent has deleted
    end
  end,
}

local children = {}
for index = 1, 3 do
  assert(inherited:rank("before200") == 1)
  children[index] = host.fork()
  if children[index] == 0 then
    return scenarios[arg[2]]("child" .. index .. "-")
  end
end
local wrote, problem = pcall(write, inherited, "during")
if arg[2] == "outlives" then
  inherited:close()
  if bystander then
    bystander:close()
  end
  assert(io.open(path .. ".closed", "w")):close()
end
for _, child in ipairs(children) do
  assert(host.wait(child), "a child failed")
end
assert(wrote, problem)

local board = arg[2] == "outlives" and open() or inherited
write(board, "after")
local held = board:serialize()
-- Another program sees what is really in the files.
local check = assert(
  io.popen(("sqlite3 '%s' 'PRAGMA integrity_check; SELECT count(*) FROM rows'"):format(path))
)
local verdict = check:read("*a")
check:close()
assert(verdict == "ok\n" .. #board .. "\n", verdict)
board:close()
board = open()
assert(board:serialize() == held, "the stored rows differ")
print(#board)
