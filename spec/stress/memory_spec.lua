local launch = require "spec.c.launch"

-- The script checks each failed call, and its interpreter that nothing leaks.
local function survives(...)
  local failures = launch.run("spec/c/exhaust_memory.lua", ...)
  assert.is_true(failures > 0, "no allocation failed")
end

describe("when each allocation fails in turn", function()
  for _, keep in ipairs { "all", "best", "last", "sum", "first" } do
    for _, ties in ipairs { "ordinal", "competition", "dense" } do
      local rules = (" (keep %s, %s ties)"):format(keep, ties)
        .. (ties == "dense" and "" or " #core")

      it("a write to a small board is whole or absent" .. rules, function()
        survives("writes", keep, ties)
      end)

      it("a board grows through splits of its nodes unharmed" .. rules, function()
        survives("growth", keep, ties)
      end)
    end

    it("a board and its groups change together or not at all (keep " .. keep .. ")", function()
      survives("writes", keep, keep == "last" and "ordinal" or "dense", "rich")
    end)

    it("a token is spent with its score or not at all (keep " .. keep .. ")", function()
      survives("tokens", keep, "dense")
    end)

    it("a file and its board stay as they were (keep " .. keep .. ")", function()
      survives("file", keep, "dense")
    end)
  end

  for _, keep in ipairs { "all", "best" } do
    it("a read gives its whole answer or none (keep " .. keep .. ")", function()
      survives("reads", keep, "competition")
    end)

    it("a view gives its whole answer or none (keep " .. keep .. ")", function()
      survives("reads", keep, "dense", "rich")
    end)

    it("groups grow through splits of their nodes unharmed (keep " .. keep .. ")", function()
      survives("growth", keep, "dense", "rich")
    end)

    it("new, parse, load, open and save finish or do nothing (keep " .. keep .. ")", function()
      survives("text", keep, "dense")
    end)
  end

  it("a loop that writes gives no wrong row", function()
    survives("loops", "all", "dense")
  end)

  it("tokens pile up and are forgotten unharmed", function()
    survives("old_tokens", "sum", "ordinal")
  end)

  it("a first run gets all its starters, and never loses a damaged file", function()
    survives("first_run", "best", "dense", "rich")
  end)

  it("a folder lists, opens and drops its boards, or can be asked again", function()
    survives("folder", "best", "ordinal")
  end)

  it("a first run in a folder gets its starters and keeps a damaged file", function()
    survives("first_run_in_folder", "best", "ordinal")
  end)

  it("catching up with another writer loses none of its rows", function()
    survives("catch_up", "best", "ordinal")
  end)
end)

describe("a board in memory", function()
  it("stops gathering tokens once `remember` has passed #system", function()
    assert.is_true(launch.run("spec/c/spend_tokens.lua") < 3)
  end)
end)
