-- A loop over `each` gives the rows as they were when it began. Call this inside a `describe`.
-- `open(options)` returns a new board, and another writer of it, which may be the board itself.
local assert = require("luassert")
local busted = require("busted")

local OPTIONS = {
  columns = { "name", "score", { "guild", type = "string" } },
  groups = { "guild" },
  keep = "last",
  ties = "competition",
}
local ROWS = 24

local function name_of(number)
  return "p" .. (number - 1) % ROWS + 1
end

-- Each gets the writer, the row in hand and the number of the step.
local WRITES = {
  ["halves the row in hand"] = function(writer, name, score)
    return writer:update(name, { score = score / 2 })
  end,
  ["removes the row in hand"] = function(writer, name)
    return writer:remove(name)
  end,
  ["renames the row in hand"] = function(writer, name)
    return writer:update(name, { name = name .. "!" })
  end,
  ["moves other rows up and down"] = function(writer, _, _, step)
    return writer:submit({ name = name_of(step * 7), score = step * 37 % 100, guild = "g1" })
  end,
  ["moves other rows between groups"] = function(writer, _, _, step)
    return writer:update(name_of(step * 5), { guild = "g" .. step % 2 })
  end,
  ["removes other rows"] = function(writer, _, _, step)
    return writer:remove(name_of(step * 5))
  end,
  ["adds rows"] = function(writer, _, score, step)
    return writer:submit({ name = "new" .. step, score = score + step % 3 - 1, guild = "g1" })
  end,
  ["clears the board and fills it again"] = function(writer, name, score, step)
    return step == 2 and writer:clear() or writer:submit({ name = name, score = score - 5 })
  end,
}

return function(open)
  for what, write in pairs(WRITES) do
    busted.it("visits each row once in a loop that " .. what, function()
      for case = 0, 3 do
        local board, rival = open(OPTIONS)
        local rows = {}
        for number = 1, ROWS do
          rows[number] =
            { name = name_of(number), score = number * 6 % 90, guild = "g" .. number % 2 }
        end
        assert(board:submit_all(rows))
        local source = case % 2 == 0 and board or board:group("guild", "g1")
        local writer = case < 2 and board or rival
        local first, last = case % 3 == 0 and 1 or 4, case == 1 and 9 or nil
        local expected, seen = {}, {}
        for index, row in ipairs(source:range(first, last)) do
          expected[index] = { row.rank, row.name, row.score }
        end
        for rank, name, score in source:each(first, last) do
          seen[#seen + 1] = { rank, name, score }
          assert(#seen <= ROWS and write(writer, name, score, #seen))
          board:refresh()
        end
        assert.same(expected, seen)
      end
    end)
  end
end
