local concurrency = require("spec.support.concurrency")
local files = require("spec.support.files")
local hiscore = require("hiscore")

describe("a file shared by processes #system", function()
  local scratch = require("spec.support.scratch")()

  local function opener(sync, timeout)
    local code = "hiscore.open(%q, { keep = options.keep, sync = %s, timeout = %s })"
    return code:format(scratch.path .. "/new/scores.tsv", tostring(sync), tostring(timeout))
  end

  it("loses none of 8 x 500 writes", function()
    concurrency.race(opener(false, 300), 8, 500) -- the lock has no queue, and sanitizers are slow
    assert.same({ "scores.tsv" }, files.list(scratch.path .. "/new"))
  end)

  it("serves every writer within the default timeout when each write is flushed", function()
    concurrency.race(opener(true), 8, 40)
  end)

  it("loses no write while others are still creating the board in a folder", function()
    local code = "hiscore.folder(%q, { sync = false }):board('easy', options)"
    concurrency.race(code:format(scratch.path .. "/a/b"), 8, 200)
  end)

  it("keeps every acknowledged score through 200 kills, with no pile of temporaries", function()
    local folder, in_mid_write = scratch.path .. "/new", 0
    local allowed =
      { ["scores.tsv"] = true, ["scores.tsv.lock"] = true, ["scores.tsv.lock.tmp"] = true }
    concurrency.kill(opener(false), 200, function()
      local left = files.list(folder)
      for _, name in ipairs(left) do
        assert.is_true(allowed[name], name)
      end
      in_mid_write = in_mid_write + (#left > 1 and 1 or 0)
    end)
    assert.is_true(in_mid_write >= 20, in_mid_write .. " kills came in mid-write")
    assert(assert(hiscore.open(folder .. "/scores.tsv")):submit("ann", 1))
    assert.same({ "scores.tsv" }, files.list(folder))
  end)
end)
