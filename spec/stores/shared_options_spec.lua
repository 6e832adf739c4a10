local files = require "spec.support.files"
local sqlite = require "hiscore.sqlite"
local stores = require "hiscore.private.database"

describe("boards that are opened with shared options", function()
  it("each have their own rows and stored rules", function()
    local folder = files.scratch()
    local store = assert(sqlite.open(folder .. "/scores.db"))
    finally(function()
      store:close()
      files.remove(folder)
    end)
    local options = stores.share { keep = "best" }
    local function submit(name, score)
      local board = assert(store:board(name, options))
      local rank = board:submit("p" .. score, score)
      board:close()
      return rank
    end
    assert(store:board("other", { keep = "last" })):close()
    assert.same({ 1, 2, 1, 2 }, { submit("a", 9), submit("a", 8), submit("b", 2), submit("b", 1) })
    assert.equal("schema", select(3, store:board("other", options)))
    assert(store:alter("b", { columns = { { "score", max = 5 } } }))
    assert.equal(3, submit("a", 7))
    assert.is_nil(submit("b", 7))
  end)
end)
