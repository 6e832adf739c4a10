-- Each scenario is stopped at each of its file calls in turn, and a model of the disk then drops
-- what was not flushed. A disk may also store names or bytes early, so that is tried too.
local Disk = require("spec.support.disk")
local faults = require("spec.c.faults")
local files = require("spec.support.files")
local hiscore = require("hiscore")
local shell = require("spec.support.shell")

local OLD = "name\tscore\nann\t30\nbob\t20\n"
local PADDED = "name\tscore\nann\t\t30\nbob\t\t20\n"
local NEW = "name\tscore\nann\t30\ncy\t25\nbob\t20\n"
local ONLY_CY = "name\tscore\ncy\t25\n"

local SUBMIT = "assert(assert(hiscore.open(path, { sync = sync })):submit('cy', 25))"
local SAVE = ("assert(assert(hiscore.parse(%q, { sync = sync })):save(path))"):format(NEW)
local IN_FOLDER = "local store = hiscore.folder(path:match('.*/'), { sync = sync }) "
  .. "assert(assert(store:board('scores')):submit('cy', 25))"

local FULL_SET = { ["scores.tsv"] = PADDED }
for _, suffix in ipairs({ "", ".1", ".2", ".3", ".4", ".new1", ".new2", ".new3", ".new4" }) do
  FULL_SET["scores.tsv.bak" .. suffix] = "backup" .. suffix
end

local SCENARIOS = {
  { name = "a submit", code = SUBMIT, before = { ["scores.tsv"] = OLD } },
  { name = "a first write that makes folders", code = SUBMIT, folders = "a/b/", new = ONLY_CY },
  { name = "a first write in a folder store", code = IN_FOLDER, folders = "a/", new = ONLY_CY },
  {
    name = "a write with a backup",
    code = SUBMIT,
    before = { ["scores.tsv"] = PADDED },
    keeps = true,
  },
  { name = "a write that moves backups up", code = SUBMIT, before = FULL_SET, keeps = true },
  { name = "a save", code = SAVE, before = { ["scores.tsv"] = OLD } },
  { name = "a save that makes folders", code = SAVE, folders = "a/b/" },
}

-- The state of the names and that of the bytes which a cut leaves.
local SURVIVORS = { { "flushed", "flushed" }, { "now", "flushed" }, { "flushed", "now" } }

describe("a power cut #system", function()
  local scratch = require("spec.support.scratch")()

  local function lay_out(root, contents)
    shell.check(("rm -rf %s && mkdir %s"):format(shell.quote(root), shell.quote(root)))
    for name, bytes in pairs(contents) do
      if name:find("/") then
        shell.check("mkdir -p " .. shell.quote(root .. "/" .. name:match(".*/")))
      end
      files.write(root .. "/" .. name, bytes)
    end
  end

  local function real_files(root)
    local found = {}
    for name in
      shell.check("find " .. shell.quote(root) .. " -type f -printf '%P\\n'"):gmatch("[^\n]+")
    do
      found[name] = files.read(root .. "/" .. name)
    end
    return found
  end

  -- What is wrong with the files that are `left`, if anything.
  local function harm(scenario, name, left, acknowledged)
    local before, is_new = scenario.before or {}, left[name] == (scenario.new or NEW)
    if not is_new and (left[name] or "") ~= (before[name] or "") then
      return "torn"
    elseif acknowledged and not is_new then
      return "forgotten"
    end
    local held = {}
    for other, bytes in pairs(left) do
      held[bytes] = held[bytes] or not other:find("%.lock")
    end
    for _, bytes in pairs(scenario.keeps and before or {}) do
      if not held[bytes] then
        return "no backup"
      end
    end
  end

  -- Returns the kinds of harm that any cut does, each with the first case of it.
  local function cut_everywhere(scenario, sync)
    local root = shell.check("realpath " .. shell.quote(scratch.path)) .. "/disk"
    local name, before = (scenario.folders or "") .. "scores.tsv", scenario.before or {}
    local path = root .. "/" .. name
    local code = ("local path, sync = %q, %s "):format(path, tostring(sync)) .. scenario.code
    local harms, at, acknowledged = {}, 0, false
    while not acknowledged do
      at = at + 1
      lay_out(root, before)
      local result = faults.run_with(code, { FAULT = "KILL", FAULT_AT = at, FAULT_EFFECTS = 1 })
      acknowledged = result.status == 0
      assert.equal(acknowledged and 0 or 137, result.status, result.stderr)
      local disk = Disk.new(root, before)
      for _, effect in ipairs(result.effects) do
        disk:apply(effect)
      end
      assert.same(real_files(root), disk:files("now", "now"), "the model missed a call")

      for _, kept in ipairs(SURVIVORS) do
        local kind = harm(scenario, name, disk:files(kept[1], kept[2]), acknowledged)
        if kind then
          harms[kind] = harms[kind] or ("call %d, names %s, bytes %s"):format(at, kept[1], kept[2])
        end
      end
      lay_out(root, disk:files("flushed", "flushed"))
      assert(assert(hiscore.open(path, { sync = false, timeout = 0 })):submit("zed", 1))
    end
    assert.is_true(at > 5, "too few calls were traced")
    return harms
  end

  for _, scenario in ipairs(SCENARIOS) do
    it("leaves the old board or, once acknowledged, the new: " .. scenario.name, function()
      assert.same({}, cut_everywhere(scenario, true))
    end)
  end

  it("can tear a file or undo an acknowledged write with sync = false", function()
    local harms = cut_everywhere(SCENARIOS[1], false)
    assert.is_string(harms.torn)
    assert.is_string(harms.forgotten)
  end)
end)
