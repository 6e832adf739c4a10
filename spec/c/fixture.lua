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

-- Rich rows suit the options of `rules.is_rich`. One in five is in no guild.
function fixture.rows(first, last, is_rich)
  local rows = {}
  for number = first, last do
    local note = "note " .. number
    local row = { name = fixture.name(number), score = fixture.score(number), note = note }
    if is_rich then
      row.score, row.cohort, row.at = row.score + 0.25, number % 7, 1774976400 + number
      row.guild = number % 5 > 0 and fixture.name(number % 2 + 2) or nil
    end
    rows[#rows + 1] = row
  end
  return rows
end

function fixture.options(rules)
  local options = {
    columns = { "name", "score", { "note", type = "string", default = "none" } },
    order = { "score desc" },
    keep = rules.keep,
    ties = rules.ties,
    capacity = rules.capacity,
    remember = rules.remember,
  }
  if rules.is_rich then
    options.groups = { "guild", "cohort" }
    options.columns[2] = { "score", decimals = 1 }
    options.columns[4] = { "guild", type = "string" }
    options.columns[5] = { "cohort", type = "integer" }
    options.columns[6] = { "at", type = "time" }
  end
  return options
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

-- One of several lasting connections to `path`, or nil unless that names a database or is the port
-- of a Redis server.
function fixture.store(path, role)
  if tonumber(path or "") then
    stores[role] = stores[role]
      or assert(require("hiscore.redis").connect { port = tonumber(path) })
    return stores[role]
  elseif path and path:find("%.db$") then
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
    if not value.try_count then -- a Redis board has no rows in the process
      hiscore._internal.specs.verify(value)
    end
    local has_seal, is_sealed = pcall(value.is_sealed, value)
    return assert(value:serialize()) .. (has_seal and is_sealed and "sealed" or "")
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
-- Any other work is a name and a function `run`.
function fixture.invoke(board, call)
  local method = call[1]
  if call.run then
    return call.run()
  elseif hiscore[method] then
    return hiscore[method](unpack(call, 2))
  elseif method == "each" then
    local total = 0
    for rank, name, score in board:each(unpack(call, 2)) do
      total = total + rank + #name + score
    end
    return total
  elseif method == "in_group" then
    return fixture.invoke(board:group(call[2], call[3]), call[4])
  end
  return board[method](board, unpack(call, 2))
end

local known, other = fixture.name(3), fixture.name(5)

local function returning(result)
  return function()
    return result
  end
end

local writes = {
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
  { "modify", other, returning { score = 20000, note = ("a longer note "):rep(8) } },
  { "modify", "stranger", returning { score = 7000 } },
  { "modify", other, returning(nil) },
  { "modify", other, returning(false) },
  { "remove", known },
  { "remove_at", 1 },
  { "remove_range", 2, 13 },
  { "clear" },
}

local rich_writes = {
  { "submit", { name = "newcomer", score = 20000.25, guild = "new", cohort = 99, at = 0 } },
  { "submit", { name = known, score = 20000.25, guild = fixture.name(2), cohort = 1 } },
  { "submit_all", fixture.rows(8, 30, true) },
  { "update", known, { guild = "new", cohort = 99 } },
  { "modify", known, returning { score = 0.05, guild = "newer" } },
  { "remove", known },
  { "remove_range", 2, 13 },
  { "clear" },
}

-- These need more than a text file holds.
fixture.tokens_and_seals = {
  { "submit_once", "token", "newcomer", 20000 },
  { "submit_once", ("long"):rep(32), known, -1 },
  { "seal" },
  { "seal", false },
  { "is_sealed" },
}

-- The writes that suit `rules`.
function fixture.writes_for(rules)
  local calls = { unpack(rules.is_rich and rich_writes or writes) }
  if rules.keep ~= "sum" then
    local cloud = { keep = "all", is_rich = rules.is_rich }
    local rows = fixture.rows(8, 20, rules.is_rich)
    rows[2].name = rows[1].name
    table.insert(calls, #calls, { "merge", fixture.board(cloud, rows) })
  end
  return calls
end

local reads = {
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
  { "between", 1000, 6000, 2, 4 },
  { "preview", "newcomer", 20000 },
  { "preview", known, 20000 },
  { "fold", ("Zoé ǄĲ ß "):rep(200) },
  { "format_duration", 3725.125, { decimals = 2 } },
  { "percentile", known },
  { "each", 1, 12 },
  { "sorted", { "note", "name" }, 1, 6 },
  { "sorted", { "name" }, 1, 1 }, -- early enough for a sample
  { "format" },
  { "format", { last = 5, columns = { "rank", "name" }, widths = { 4, 12 } } },
  { "options" },
  { "serialize" },
  { "serialize", { format = "csv" } },
  { "serialize", { format = "{name}|{score}|{note}" } },
}

local rich_reads = {
  { "groups", "guild" },
  { "groups", "cohort" },
  { "preview", { name = known, score = 20000.25, guild = "new", cohort = 99 } },
  { "format" },
  { "serialize" },
  { "options" },
  { "in_group", "guild", "nobody's", { "top", 5 } },
  { "in_group", "cohort", 3, { "around", known } },
}
for _, call in ipairs(reads) do
  if call[1] ~= "preview" and not hiscore[call[1]] and not (call[1] == "serialize" and call[2]) then
    rich_reads[#rich_reads + 1] = { "in_group", "guild", fixture.name(3), call }
  end
end

function fixture.reads_for(rules)
  return rules.is_rich and rich_reads or reads
end

return fixture
