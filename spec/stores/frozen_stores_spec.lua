-- What release 0.1.0 stored or tolerated still opens, whole.
local files = require "spec.support.files"
local frozen = require "spec.support.frozen"
local hiscore = require "hiscore"
local shell = require "spec.support.shell"

describe("a frozen sample of", function()
  local scratch = require "spec.support.scratch"()

  local function copy(name)
    local path = scratch.path .. "/copy"
    shell.check(("cp -R %s %s"):format(frozen.folder .. name, shell.quote(path)))
    return path
  end

  it("a folder has its boards and periods", function()
    frozen.check_store(assert(hiscore.folder(copy("folder"))), false)
  end)

  it("a database has its boards, options and periods", function()
    local store = assert(require("hiscore.sqlite").open(copy("boards.db")))
    frozen.check_store(store, true)
  end)

  for _, sample in ipairs(frozen.expected.files) do
    local found = "found/" .. sample.name .. ".txt"
    local written = "written/" .. sample.name .. ".txt"
    local options = sample.name == "windows1252" and { encoding = "windows-1252" } or sample.options

    it(found .. " reads as it did, before and after 0.1.0 wrote to it", function()
      local before = assert(hiscore.load(frozen.folder .. found, options))
      assert.same(sample.rows, frozen.rows_of(before))
      local after = assert(hiscore.load(frozen.folder .. written, sample.options))
      assert.same(sample.rows_after, frozen.rows_of(after))
    end)

    it(found .. " takes the write that it took then", function()
      local path = copy(found)
      local board = assert(hiscore.open(path, options))
      for _, row in ipairs(sample.rows_after) do
        if row.name == "Cy, 2" then
          assert(board:submit(row))
        end
      end
      assert.are_not.equal(files.read(frozen.folder .. found), files.read(path))
      assert.same(sample.rows_after, frozen.rows_of(assert(hiscore.load(path, sample.options))))
    end)
  end
end)
