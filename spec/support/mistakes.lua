-- Every kind of board must refuse the same mistakes in the words of a board in memory.
local assert = require("luassert")
local busted = require("busted")
local hiscore = require("hiscore")

local unpack = table.unpack or unpack

local SHAPES = {
  ["with names"] = {
    keep = "best",
    name_length = 9,
    columns = { "name", { "score", max = 100 }, { "note", type = "string" } },
  },
  ["of totals"] = {
    keep = "sum",
    columns = { { "name", type = "integer" }, { "score", type = "integer", min = 0, max = 100 } },
  },
  ["with groups"] = {
    groups = { "note" },
    columns = {
      "name",
      { "score", decimals = 0, max = 100 },
      { "note", type = "string", default = "1" },
      { "at", type = "time" },
    },
  },
  ["without names or keys"] = { id = false, order = {}, columns = { "score" } },
}
local NIL = {}
local VALUES = {
  NIL,
  true,
  -1,
  1,
  1.5,
  101,
  0 / 0,
  "",
  "1",
  "a\0b",
  {},
  { 7, x = 1 },
  { "score sideways" },
  { name = "2" },
  { name = ' "q"' },
  { name = "1", score = 99 },
  { score = 0 / 0 },
  { note = "\255" },
  { { name = "1", score = 1 }, { name = "2", score = 101 } },
  { format = "{nope}" },
  { columns = { "nope" } },
  { widths = { 0 } },
  "note",
  ("x"):rep(129),
  { name = "1", score = 1, at = 1.5 },
  hiscore.parse("1\t101\n"),
  function(row)
    return row and { score = 101 }
  end,
  function()
    return { colour = 1 }
  end,
  function()
    return 5
  end,
}
local NEEDS_MORE_THAN_ROWS = { submit_once = true, seal = true, is_sealed = true }

local function outcome(...)
  local results = { n = select("#", ...), ... }
  if type(results[2]) == "function" then
    results[2] = "an iterator"
  elseif type(results[2]) == "userdata" then
    results[2] = results[2]:range()
  end
  return results
end

-- With a colon from a known line, and then without one.
local function outcomes(board, method, ...)
  local source =
    "local board = ...; return (function(...) return ... end)(board:%s(select(2, ...)))"
  local game = assert((loadstring or load)(source:format(method), "=game"))
  local first = outcome(pcall(game, board, ...))
  return { first, not first[1] and outcome(pcall(board[method], board, ...)) }
end

local function methods(kind)
  local names = {}
  for name in pairs(debug.getmetatable(hiscore.new()).__index) do
    if not (kind.holds_only_rows and NEEDS_MORE_THAN_ROWS[name]) then
      names[#names + 1] = name ~= "close" and name ~= "options" and name or nil
    end
  end
  table.sort(names)
  return names
end

local function refill(board, previous_method)
  assert(previous_method ~= "seal" or board:seal(false))
  assert(board:clear())
  for index, name in ipairs({ "1", "2", '"q"' }) do
    board:submit({ name = board:options().id and name or nil, score = index })
  end
end

return function(make_board, kind)
  for title, options in pairs(SHAPES) do
    busted.it(title .. " answers wrong arguments as one in memory does", function()
      local board, twin, refusals = make_board(options), hiscore.new(options), 0
      local previous
      for _, method in ipairs(methods(kind)) do
        refill(board, previous)
        refill(twin, previous)
        previous = method
        for _, first in ipairs(VALUES) do
          local may_be_right = first == "1" or first == 1 or (first == "note" and method == "group")
          for _, second in ipairs(may_be_right and VALUES or { NIL }) do
            local given = { first ~= NIL and first or nil, second ~= NIL and second or nil }
            -- A path that is right would make a file.
            given[1] = method == "save" and type(given[1]) == "string" and "/dev/null/x" or given[1]
            local expected = outcomes(twin, method, unpack(given, 1, 2))
            assert.same(expected, outcomes(board, method, unpack(given, 1, 2)), method)
            refusals = refusals + ((not expected[1][1] or expected[1][4]) and 1 or 0)
          end
        end
      end
      assert.is_true(refusals > 500)
    end)
  end

  busted.it("answers a wrong self, and any call once closed, as one in memory does", function()
    local board, twin = make_board({}), hiscore.new()
    assert.same({ pcall(twin.close, 5) }, { pcall(board.close, 5) })
    assert.same({ twin:close() }, { board:close() })
    for _, method in ipairs(methods(kind)) do
      assert.same({ pcall(twin[method], "ann") }, { pcall(board[method], "ann") })
      assert.same(outcomes(twin, method, 1), outcomes(board, method, 1))
    end
  end)
end
