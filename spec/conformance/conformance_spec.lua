local conformance = require("spec.conformance.suite")
local files = require("spec.support.files")
local hiscore = require("hiscore")
local sqlite = require("hiscore.sqlite")

local folder
local made = 0

setup(function()
  folder = files.scratch()
end)

teardown(function()
  collectgarbage()
  files.remove(folder)
end)

local function new_path()
  made = made + 1
  return folder .. "/" .. made
end

local function stores_from(open)
  return function()
    local path = new_path()
    collectgarbage("step", 1000) -- stores that were left open hold file descriptors
    return function()
      return open(path, { sync = false })
    end
  end
end

describe("in memory:", function()
  conformance({
    is_volatile = true,
    new_board = function()
      return hiscore.new
    end,
  })
end)

describe("in files:", function()
  conformance({
    needs_refresh = true,
    holds_only_rows = true,
    new_store = stores_from(hiscore.folder),
    new_board = function()
      local path = new_path() .. ".tsv"
      return function(options)
        local unsynced = { sync = false }
        for option, value in pairs(options) do
          unsynced[option] = value
        end
        return hiscore.open(path, unsynced)
      end
    end,
  })
end)

describe("in SQLite:", function()
  conformance({ remembers_options = true, new_store = stores_from(sqlite.open) })
end)
