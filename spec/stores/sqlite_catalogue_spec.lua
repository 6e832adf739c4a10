-- The private calls of an SQLite store's catalogue.
local sqlite = require("hiscore.sqlite")

describe("an SQLite catalogue", function()
  local scratch = require("spec.support.scratch")()
  local made = 0

  require("spec.conformance.catalogue")(function()
    made = made + 1
    local path = ("%s/%d.db"):format(scratch.path, made)
    return function(options)
      return assert(sqlite.open(path, options or { sync = false }))
    end
  end)
end)
