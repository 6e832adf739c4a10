-- The README's examples work on each other's files, so they run here in order, in one folder.
local files = require "spec.support.files"
local hiscore = require "hiscore"
local manual = require "spec.support.manual"
local sqlite = require "hiscore.sqlite"

describe("README.md #system", function()
  local command = require "spec.support.command"()
  local page = files.read("README.md")

  it("imports its top 10 into a board that its own options open", function()
    local top10 = manual.examples()[1]
    assert.equal("README.md", top10.page)
    manual.check(top10, command.path("."))

    local printed = {}
    for script in page:gmatch("```sh(\n.-)```") do
      for arguments in script:gmatch("\nhiscore ([^\n]+)") do
        printed[#printed + 1] = command.succeeds(arguments)
      end
    end
    assert.matches("1 +Bob +1200\n +2 +Alice +1000\n", printed[1])

    command.write("options.lua", "return " .. top10.code:match("hiscore%.open%(.-(%b{})"))
    local path, name = page:match("\nhiscore import %S+ (%S+) %-%-board (%S+)")
    local store = assert(sqlite.open(command.path(path)))
    finally(function()
      store:close()
    end)
    local options = dofile(command.path("options.lua"))
    local imported = assert(store:board(name, options))
    assert.equal(2, imported:count())
    assert.same(assert(hiscore.open(command.path("scores.tsv"), options)):top(10), imported:top(10))
  end)
end)
