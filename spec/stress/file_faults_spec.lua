-- Each scenario runs once to list its file calls, and then once for every fault of every call.
local faults = require("spec.c.faults")
local files = require("spec.support.files")
local hiscore = require("hiscore")
local shell = require("spec.support.shell")

local FAULTS = {
  open = { "EIO", "EINTR" },
  read = { "EIO", "EINTR", "SHORT" },
  write = { "EIO", "EINTR", "SHORT", "ENOSPC", "FULL", "KILL" },
  close = { "EIO", "EINTR" },
  fsync = { "EIO", "EINTR", "KILL" },
  fchmod = { "EIO" },
  rename = { "EIO", "KILL" },
  flock = { "EIO", "EINTR" },
  unlock = { "EIO" },
  mkdir = { "ENOSPC" },
}

local OLD = "name\tscore\nann\t30\nbob\t20\n"
local NEW = "name\tscore\nann\t30\ncy\t25\nbob\t20\n"
local ONLY_CY = "name\tscore\ncy\t25\n"

-- Prints the outcome, and then the board if there is one.
local SUBMIT = [[
  local board, message, code = hiscore.open(path, { capacity = 3 })
  if board then
    local rank
    rank, message, code = board:submit("cy", 25)
    code = rank and "ok" or code
  end
  assert(code == "ok" or message:find(root, 1, true), message)
  io.write(code, "\n", board and board:serialize() or "")
]]
local SAVE = [[
  local board = assert(hiscore.parse("name\tscore\nann\t30\ncy\t25\nbob\t20\n"))
  local saved, _, code = board:save(path)
  io.write(saved and "ok" or code, "\n")
]]

local SCENARIOS = {
  {
    name = "open and submit",
    code = SUBMIT,
    old = OLD,
    new = NEW,
    old_board = OLD,
    reaches = "close fchmod flock fsync open read rename unlock write",
  },
  {
    name = "a first write that makes folders",
    code = SUBMIT,
    folders = "/a/b",
    new = ONLY_CY,
    old_board = "name\tscore\n",
    reaches = "close flock fsync mkdir open rename unlock write",
  },
  {
    name = "a first write that keeps a .bak",
    code = SUBMIT,
    old = OLD .. "dee\t10\neve\t5\n",
    new = NEW,
    old_board = OLD .. "dee\t10\n",
    backs_up = true,
    reaches = "close fchmod flock fsync open read rename unlock write",
  },
  {
    name = "save",
    code = SAVE,
    old = OLD,
    new = NEW,
    reaches = "close fchmod flock fsync open read rename unlock write",
  },
}

-- Every file under `root` with its content, and every empty folder.
local function snapshot(root)
  local found = {}
  local command = "find %s -mindepth 1 -type f -print -o -empty -printf '%%p/\\n'"
  for path in shell.check(command:format(shell.quote(root))):gmatch("[^\n]+") do
    found[path] = path:sub(-1) == "/" or files.read(path)
  end
  return found
end

local function expected_code(call, fault, replaced, path)
  if fault == "EINTR" or fault == "SHORT" or call.name == "unlock" then
    return "ok"
  elseif call.name == "close" then
    return call.path == path .. ".lock.tmp" and "io" or "ok"
  end
  return replaced and "uncertain" or "io"
end

describe("a fault in any file call #system leaves the old file or the new one:", function()
  local scratch = require("spec.support.scratch")()

  for _, scenario in ipairs(SCENARIOS) do
    it(scenario.name, function()
      local root = shell.check("realpath " .. shell.quote(scratch.path))
      local path = root .. (scenario.folders or "") .. "/scores.tsv"

      local function run(fault, at)
        shell.check("rm -rf " .. shell.quote(root) .. "/*")
        if scenario.old then
          files.write(path, scenario.old)
        end
        local code = ("local root, path = %q, %q "):format(root, path) .. scenario.code
        return faults.run(code, fault, at)
      end

      local function check_kill(result, replaced, case)
        assert.equal(137, result.status, case)
        assert.equal(replaced and scenario.new or scenario.old, snapshot(root)[path], case)
        assert(assert(hiscore.open(path, { sync = false })):submit("zed", 1))
        for name in pairs(snapshot(root)) do
          assert.is_true(name == path or name == path .. ".bak", case .. " left " .. name)
        end
      end

      local function check(result, call, code, case)
        local is_new = code ~= "io"
        local printed_code, board = result.stdout:match("^(.-)\n(.*)$")
        assert.equal(0, result.status, case)
        assert.equal(code, printed_code, case)
        if scenario.old_board and (is_new or board ~= "") then
          assert.equal(is_new and scenario.new or scenario.old_board, board, case)
        end
        local expected = { [path] = is_new and scenario.new or scenario.old }
        if is_new and scenario.backs_up then
          expected[path .. ".bak"] = scenario.old
        end
        if call.name == "flock" and code == "io" then
          expected[path .. ".lock"] = "" -- only its holder may delete a lock
        end
        assert.same(expected, snapshot(root), case)
      end

      local clean = run()
      check(clean, {}, "ok", "no fault")
      local replaced, seen, names = false, {}, {}
      for at, call in ipairs(clean.calls) do
        for _, fault in ipairs(FAULTS[call.name]) do
          local case = ("%s in call %d, %s %s"):format(fault, at, call.name, call.path)
          local result = run(fault, at)
          assert.same({ name = call.name, path = call.path, struck = true }, result.calls[at], case)
          if fault == "KILL" then
            check_kill(result, replaced, case)
          else
            check(result, call, expected_code(call, fault, replaced, path), case)
          end
        end
        replaced = replaced or call.name == "rename" and call.path == path
        names[#names + 1] = not seen[call.name] and call.name or nil
        seen[call.name] = true
      end
      table.sort(names)
      assert.equal(scenario.reaches, table.concat(names, " "))
    end)
  end
end)
