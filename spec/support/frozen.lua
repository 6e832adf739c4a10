-- Holds a store to the samples in spec/frozen/0.1.0, which that release wrote. Never change them.
local assert = require "luassert"
local periodic = require "hiscore.periodic"

local frozen = { folder = "spec/frozen/0.1.0/" }
frozen.expected = dofile(frozen.folder .. "expected.data")

-- The samples list integers from 2^53 up as strings, as a Lua without integers returns them.
function frozen.rows_of(board)
  local rows = board:range()
  for _, row in ipairs(rows) do
    for name, value in pairs(row) do
      if type(value) == "number" and (value >= 2 ^ 53 or value <= -2 ^ 53) then
        row[name] = tostring(value)
      end
    end
  end
  return rows
end

local function check_boards(store, remembers_options)
  for _, sample in ipairs(frozen.expected.boards) do
    if remembers_options then
      local board = assert(store:board(sample.name))
      assert.same(require("hiscore").new(sample.options):options(), board:options())
      assert.same(sample.rows, frozen.rows_of(board))
    end
    assert.same(sample.rows, frozen.rows_of(assert(store:board(sample.name, sample.options))))
  end
end

local function check_periods(store)
  for _, sample in ipairs(frozen.expected.periods) do
    local options = { store = store, name = "arcade", board = { keep = "best" } }
    for name, value in pairs(sample.options) do
      options[name] = value
    end
    function options.clock()
      return sample.time
    end
    local board, period = assert(periodic.new(options):current())
    assert.same(sample.period, period)
    assert.same(sample.rows, frozen.rows_of(board))
  end
end

-- `store` holds a copy of the samples, and is written to.
function frozen.check_store(store, remembers_options)
  check_boards(store, remembers_options)
  check_periods(store)
  assert.same(frozen.expected.names, store:names())
  local board = assert(store:board("Easy", frozen.expected.boards[2].options))
  assert.same({ 2, "updated", 3, 4 }, { board:submit("567", 20) })
end

return frozen
