-- Several processes write to one file while this one reads, copies, backs up and restores it.
-- HISCORE_SEED chooses other writes and actions; how they interleave is up to the system.
local child = require("spec.support.child")
local files = require("spec.support.files")
local hiscore = require("hiscore")
local Random = require("spec.support.random")
local shell = require("spec.support.shell")

local SEED = tonumber(os.getenv("HISCORE_SEED")) or 1
local WRITERS, ROUNDS, ACTIONS = 4, 3, 40
local OPTIONS = { sync = false, timeout = 30 }

-- Adds one new player after another, and logs each that is acknowledged, until `stop` exists.
local WRITER = [[
  local random = require("spec.support.random").new(seed)
  local board = assert(hiscore.open(path, { sync = false, timeout = 30 }))
  local log = assert(io.open(log_path, "w"))
  log:setvbuf("line")
  for number = 1, 3000 do
    local name, score = prefix .. number, random:integer(1, 1000)
    assert(board:submit(name, score))
    assert(log:write(name .. "\t" .. score .. "\n"))
    if random:one_in(4) then board:refresh() end
    if random:one_in(20) then os.execute("sleep 0.005") end
    if io.open(stop) then break end
  end
  board:refresh()
  io.write("done")
]]

describe("a file that is copied and restored under its writers #system, seed " .. SEED, function()
  local scratch = require("spec.support.scratch")()

  -- Adds the scores of a board to `scores`, by name. No player was submitted twice.
  local function scores_of(board, scores)
    local seen = {}
    scores = scores or {}
    for _, name, score in board:each() do
      assert.is_nil(seen[name], name)
      seen[name], scores[name] = true, score
    end
    return scores
  end

  -- Plays one round in `folder`, with that many restores.
  -- Returns how many acknowledged writes are stored, only in a backup, and neither.
  local function play(folder, random, restores)
    local path, copy, stop = folder .. "/scores.tsv", folder .. "/copy.tsv", folder .. "/stop"
    local reader = assert(hiscore.open(path, OPTIONS))
    assert(reader:submit("first", 1))
    local pipes = {}
    for writer = 1, WRITERS do
      files.write(folder .. "/log" .. writer, "")
      local start = ("local path, stop, log_path, prefix, seed = %q, %q, %q, %q, %d "):format(
        path,
        stop,
        folder .. "/log" .. writer,
        "w" .. writer .. "-",
        random:next()
      )
      pipes[writer] = child.start(start .. WRITER)
    end

    local function acknowledged()
      local scores, count = {}, 0
      for writer = 1, WRITERS do
        for name, score in files.read(folder .. "/log" .. writer):gmatch("(%S+)\t(%d+)\n") do
          scores[name], count = tonumber(score), count + 1
        end
      end
      return scores, count
    end

    local function await_writes()
      local goal, deadline = select(2, acknowledged()) + 3, os.time() + 30
      while select(2, acknowledged()) < goal do
        assert(os.time() < deadline, "the writers have stopped")
        shell.check("sleep 0.002")
      end
    end

    local copiers = {
      function()
        -- GNU cp gives up if the file is replaced just as it starts.
        shell.check("cat " .. shell.quote(path) .. " > " .. shell.quote(copy))
      end,
      function()
        files.write(copy, files.read(path))
      end,
      function()
        assert(assert(hiscore.load(path, OPTIONS)):save(copy))
      end,
    }

    -- What was acknowledged before a read must be in it, unless a restore may have undone it.
    local undone = {}
    local function check_holds_settled(settled, held, where)
      for name, score in pairs(settled) do
        assert(undone[name] or held[name] == score, name .. " is missing from " .. where)
      end
    end

    local ok, problem = pcall(function()
      copiers[1]()
      for action = 1, ACTIONS do
        await_writes()
        local settled = acknowledged()
        if action % math.floor(ACTIONS / restores) == 5 then
          local restored = scores_of(assert(hiscore.load(copy)))
          assert(assert(hiscore.load(copy, OPTIONS)):save(path))
          -- Each writer may have had one more write in the file than in its log.
          local before, last = acknowledged(), {}
          for name in pairs(before) do
            local prefix, number = name:match("^(.-%-)(%d+)$")
            last[prefix] = math.max(last[prefix] or 0, tonumber(number))
            undone[name] = not restored[name] or nil
          end
          for writer = 1, WRITERS do
            local prefix = "w" .. writer .. "-"
            undone[prefix .. (last[prefix] or 0) + 1] = true
          end
        elseif random:one_in(3) then
          random:pick(copiers)()
          check_holds_settled(settled, scores_of(assert(hiscore.load(copy))), "a copy")
        elseif random:one_in(2) then
          reader:refresh()
          check_holds_settled(settled, scores_of(reader), "a refreshed board")
        else
          check_holds_settled(settled, scores_of(assert(hiscore.open(path))), "the file")
        end
      end
    end)
    files.write(stop, "")
    for writer, pipe in ipairs(pipes) do
      pipes[writer] = pipe:read("*a")
      pipe:close()
    end
    assert.equal(("done"):rep(WRITERS), table.concat(pipes))
    assert(ok, problem)

    local stored, backed_up = scores_of(assert(hiscore.open(path))), {}
    for _, name in ipairs(files.list(folder)) do
      assert.is_nil(name:find("%.lock"), name)
      if name:find("%.bak") then
        scores_of(assert(hiscore.load(folder .. "/" .. name)), backed_up)
      end
    end
    local counts, written = { stored = 0, backed_up = 0, gone = 0 }, acknowledged()
    check_holds_settled(written, stored, "the file in the end")
    for name, score in pairs(written) do
      local fate = stored[name] == score and "stored"
        or backed_up[name] == score and "backed_up"
        or "gone"
      counts[fate] = counts[fate] + 1
    end
    return counts
  end

  -- Each of the five open boards may make a backup, so ten names are enough for two restores.
  it("has every acknowledged write in the file or, if a restore undid it, in a backup", function()
    local random, backed_up = Random.new(SEED), 0
    for round = 1, ROUNDS do
      local counts = play(scratch.path .. "/" .. round, random, 2)
      assert.equal(0, counts.gone)
      backed_up = backed_up + counts.backed_up
    end
    assert.is_true(backed_up > 0, "no restore undid anything")
  end)

  it("loses only what restores undid, when they are too many for the backups", function()
    local counts = play(scratch.path, Random.new(SEED), 6)
    assert.is_true(counts.stored > 0 and counts.backed_up > 0)
  end)
end)
