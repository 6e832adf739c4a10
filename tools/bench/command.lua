-- The `hiscore` command beside a script that makes only the library's calls, each as a process.
local files = require "spec.support.files"
local rounds = require "bench.rounds"
local shell = require "spec.support.shell"
local workload = require "bench.workload"

local ROUNDS = 3
local PRELUDE = 'local hiscore, sqlite = require "hiscore", require "hiscore.sqlite" '
  .. 'local function stored(path) return sqlite.open(path):board("top") end '

-- The command's arguments, and the calls beneath it. Whatever is written is called `new`.
local CASES = {
  {
    "import in.tsv new.db --board top --create",
    'stored("new.db"):submit_all(hiscore.load("in.tsv"):range())',
  },
  { "import in.tsv new.tsv --create", 'hiscore.open("new.tsv"):merge(hiscore.load("in.tsv"))' },
  {
    "import in.json new.db --board top --create",
    'stored("new.db"):submit_all((require("dkjson").decode(io.open("in.json"):read("*a"))))',
  },
  { "export in.db --board top new.tsv", 'stored("in.db"):save("new.tsv")' },
  { "export in.db --board top new.csv", 'stored("in.db"):save("new.csv")' },
  {
    "export in.db --board top new.json",
    'io.open("new.json", "w"):write(require("dkjson").encode(stored("in.db"):range()))',
  },
  { "copy in.db new.db", 'sqlite.open("in.db"):copy(sqlite.open("new.db"))' },
}

---@param rows integer
return function(rows)
  local folder, root = files.scratch(), shell.check("pwd")
  local lua = ("%s -e 'loadfile(%q)(%q)'"):format(
    shell.quote(arg[-1]),
    root .. "/examples/checkout.lua",
    root .. "/examples/"
  )
  local program = shell.quote(arg[-1]) .. " " .. shell.quote(root .. "/tools/hiscore") .. " "
  local function time(line)
    shell.check("rm -f " .. shell.quote(folder) .. "/new.*")
    return (rounds.time(shell.check, ("cd %s && %s 2>&1"):format(shell.quote(folder), line)))
  end
  local function write_rows(name, count)
    local file, random = assert(io.open(folder .. "/" .. name, "w")), workload.random(7)
    for row = 1, count do
      file:write(("%s\t%d\n"):format(workload.name(row), random(1000000000)))
    end
    file:close()
  end

  write_rows("small.tsv", 10)
  write_rows("in.tsv", rows)
  time(program .. "import in.tsv in.db --board top --create")
  time(program .. "export in.db --board top in.json")

  rounds.print_row({ ("hiscore, %d rows"):format(rows), "command", "library calls" }, true)
  local starts = {}
  for round = 1, rounds.COUNT do
    starts[round] = time(program .. "show small.tsv")
  end
  rounds.print_row { "show, 10 rows", rounds.show(rounds.median(starts)), "" }
  for _, case in ipairs(CASES) do
    local ours, theirs = program .. case[1], lua .. " -e " .. shell.quote(PRELUDE .. case[2])
    local times = rounds.run({ ours, theirs }, time, ROUNDS)
    local median = rounds.show(rounds.median(times[ours]))
    rounds.print_row { case[1], median, rounds.beside(times[ours], times[theirs]) }
  end
  files.remove(folder)
end
