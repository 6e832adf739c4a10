-- spec/project/docs_spec.lua runs each recipe as it stands.
local sqlite = require "hiscore.sqlite"

describe("the recipes on SQLite:", function()
  local scratch, count = require "spec.support.scratch"(), 0

  require "spec.support.recipes"(function()
    count = count + 1
    local path = scratch.path .. "/" .. count .. ".db"
    return function()
      return sqlite.open(path, { sync = false })
    end
  end)
end)
