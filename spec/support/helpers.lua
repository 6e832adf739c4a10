-- Shorthand shared by the specs of a board's calls.
local assert = require("luassert")

local unpack = table.unpack or unpack

local helpers = {}

-- Submits each entry: a list of positional arguments, or a row.
function helpers.fill(board, entries)
  for _, entry in ipairs(entries) do
    if entry[1] == nil then
      assert.is_number((board:submit(entry)))
    else
      assert.is_number((board:submit(unpack(entry))))
    end
  end
  return board
end

-- One field of every row, joined by blanks.
function helpers.column(rows, field)
  local values = {}
  for index, row in ipairs(rows) do
    values[index] = tostring(row[field])
  end
  return table.concat(values, " ")
end

function helpers.names(rows)
  return helpers.column(rows, "name")
end

-- Asserts that `action(...)` raises a message with each of `words` in it.
function helpers.raises(words, action, ...)
  local ok, message = pcall(action, ...)
  assert.is_false(ok, "expected an error about " .. table.concat(words, ", "))
  for _, word in ipairs(words) do
    assert.matches(word, message, 1, true)
  end
end

-- Asserts that a call's results are nil, a message with `word` in it, and `expected_code`.
function helpers.fails(expected_code, word, result, message, code)
  assert.is_nil(result)
  assert.equal(expected_code, code, message)
  assert.matches(word, message, 1, true)
  return message
end

function helpers.invalid(word, ...)
  helpers.fails("invalid", word, ...)
end

helpers.merged = require("hiscore.private.tables").merged

function helpers.board_of(options, rows)
  local board = require("hiscore").new(options)
  assert(board:submit_all(rows))
  return board
end

return helpers
