-- Boards and calls for the scripts that disturb a call halfway.
local hiscore = require "hiscore"

local unpack = table.unpack or unpack

local fixture = {}

-- Every third name is too long for Lua to intern, so that pushing it always allocates.
function fixture.name(number)
  return "player " .. number .. (number % 3 == 0 and ("-"):rep(40) or "")
end

-- Scattered, with some ties.
function fixture.score(number)
  return number * 7919 % 10007 - number * 7919 % 10007 % 3
end

function fixture.rows(first, last)
  local rows = {}
  for number = first, last do
    local note = "note " .. number
    rows[#rows + 1] = { name = fixture.name(number), score = fixture.score(number), note = note }
  end
  return rows
end

function fixture.options(rules)
  return {
    columns = { "name", "score", { "note", type = "string", default = "none" } },
    order = { "score desc" },
    keep = rules.keep,
    ties = rules.ties,
    capacity = rules.capacity,
  }
end

function fixture.read(path)
  local file = io.open(path, "rb")
  if not file then
    return nil
  end
  local text = file:read("*a")
  file:close()
  return text
end

function fixture.write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
end

local stores = {}

-- One of several lasting connections to `path`, or nil unless that names a database.
function fixture.store(path, role)
  if path and path:find("%.db$") then
    stores[role] = stores[role]
      or assert(require("hiscore.sqlite").open(path, { sync = false, timeout = 0.05 }))
    return stores[role]
  end
end

-- What is stored at `path`, as text.
function fixture.stored(rules, path)
  local store = fixture.store(path, "witness")
  local board = assert(store and store:board("board") or hiscore.load(path, fixture.options(rules)))
  local text = fixture.describe(board)
  board:close()
  return text
end

-- A board of `rows`, in memory or made anew in the file or database at `path`.
function fixture.board(rules, rows, path)
  local options = fixture.options(rules)
  local store = fixture.store(path, "subject")
  local board
  if store then
    assert(store:drop("board") ~= nil)
    board = assert(store:board("board", options))
  elseif path then
    os.remove(path)
    options.sync, options.timeout = false, 0.05
    board = assert(hiscore.open(path, options))
  else
    board = hiscore.new(options)
  end
  assert(board:submit_all(rows))
  return board
end

-- Any value as text, such that equal values give equal text.
function fixture.describe(value)
  if type(value) == "userdata" then
    hiscore._internal.specs.verify(value)
    return assert(value:serialize())
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local fields = {}
  for key, field in pairs(value) do
    fields[#fields + 1] = key .. "=" .. fixture.describe(field)
  end
  table.sort(fields)
  return "{" .. table.concat(fields, ",") .. "}"
end

-- A call is a method's name and its arguments, made beforehand so that only the module allocates.
function fixture.invoke(board, call)
  local method = call[1]
  if hiscore[method] then
    return hiscore[method](unpack(call, 2))
  elseif method == "each" then
    local total = 0
    for rank, name, score in board:each(unpack(call, 2)) do
      total = total + rank + #name + score
    end
    return total
  end
  return board[method](board, unpack(call, 2))
end

local known, other = fixture.name(3), fixture.name(5)

fixture.writes = {
  { "submit", "newcomer", 20000 },
  { "submit", "newcomer", fixture.score(5) },
  { "submit", "newcomer", -1 },
  { "submit", known, 20000 },
  { "submit", known, -1 },
  { "submit", { name = known, score = 5000, note = ("a longer note "):rep(8) } },
  { "submit_all", fixture.rows(8, 30) },
  { "update", known, { score = 20000, note = "changed" } },
  { "update", known, { name = "renamed" } },
  { "update_at", 2, { name = "renamed", score = -5 } },
  { "remove", known },
  { "remove_at", 1 },
  { "clear" },
}

fixture.reads = {
  { "count", 100, 9000 },
  { "qualifies", 5000 },
  { "rank", known },
  { "score", known },
  { "get", known },
  { "at", 2 },
  { "top", 5 },
  { "range", 2, 6 },
  { "page", 2, 3 },
  { "around", known },
  { "among", { other, known, "nobody" } },
  { "between", 1000, 6000 },
  { "percentile", known },
  { "each", 1, 12 },
  { "sorted", { "note", "name" }, 1, 6 },
  { "format" },
  { "format", { last = 5, columns = { "rank", "name" }, widths = { 4, 12 } } },
  { "options" },
  { "serialize" },
  { "serialize", { format = "csv" } },
  { "serialize", { format = "{name}|{score}|{note}" } },
}

return fixture
