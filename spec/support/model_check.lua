-- Makes the same seeded calls on a board and on the model, and raises at the first difference.
-- Needs no test framework. `run` and `run_deep` take:
--   make_board  function(options) giving an empty board
--   verify      function(board) that raises on a broken invariant and returns the tree's height;
--               optional for `run`
--   has_tokens  whether the board takes tokens and a seal
--   shape, keep, ties, capacity, seed, and `steps` (run) or `rows` (run_deep)
local Model = require("spec.support.model")
local hiscore = require("hiscore")
local Random = require("spec.support.random")

local unpack = table.unpack or unpack

local LIMIT = 1000000 -- the bound of every numeric column
local TAGS = { "red", "Red", "blue", "Green", "" }
local GROUP_VALUES = { country = { "de", "fr", "fra", "" }, cohort = { -1, 0, 7, 10 } }

local function bounded(name, column_type, sum)
  return { name, type = column_type, min = -LIMIT, max = LIMIT, sum = sum }
end

local NAME, TAG = { "name", type = "string" }, { "tag", type = "string" }
local SHAPES = {
  ["one key"] = {
    id = "name",
    order = { "score desc" },
    columns = { NAME, bounded("score", "number") },
  },
  ["mixed keys"] = {
    id = "name",
    order = { "score desc", "time asc", "level desc" },
    columns = {
      bounded("level", "integer"),
      NAME,
      bounded("time", "number"),
      bounded("score", "integer"),
      bounded("coins", "number"),
      { "tag", type = "string", default = "none" },
    },
  },
  ["no keys"] = { id = "name", order = {}, columns = { NAME, bounded("coins", "integer"), TAG } },
  ["integer ids"] = {
    id = "user",
    order = { "moves asc" },
    columns = {
      { "user", type = "integer" },
      bounded("moves", "integer"),
      bounded("level", "integer", false),
    },
  },
  ["groups, decimals and times"] = {
    id = "name",
    order = { "score desc" },
    groups = { "country", "cohort" },
    columns = {
      NAME,
      { "score", type = "number", decimals = 1, min = -LIMIT, max = LIMIT },
      { "country", type = "string" },
      { "cohort", type = "integer" },
      { "lap", type = "duration", decimals = 2 },
      { "seen", type = "time" },
    },
  },
  ["nameless rows"] = {
    id = false,
    order = { "time asc", "score desc" },
    columns = { bounded("time", "number"), bounded("score", "number"), TAG },
  },
}

-- Comparing

local function show(value)
  if type(value) ~= "table" then
    return type(value) == "string" and ("%q"):format(value) or tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = tostring(key) .. "=" .. show(item)
  end
  table.sort(parts)
  return ("{" .. table.concat(parts, ", ") .. "}"):sub(1, 600)
end

-- Describes the first place where two values differ, or gives nil.
local function difference(expected, actual)
  if type(expected) ~= "table" or type(actual) ~= "table" then
    return expected ~= actual and (": expected %s, got %s"):format(show(expected), show(actual))
      or nil
  end
  for key, value in pairs(expected) do
    local found = value ~= actual[key] and difference(value, actual[key])
    if found then
      return "[" .. show(key) .. "]" .. found
    end
  end
  for key, value in pairs(actual) do
    if expected[key] == nil then
      return "[" .. show(key) .. "]" .. difference(nil, value)
    end
  end
  return nil
end

-- A call's results, less what may differ: a message's wording and a quotient's last digits.
local function results_of(target, method, ...)
  local results = { target[method](target, ...) }
  if method == "each" then
    local iterator, state, control = results[1], results[2], results[3]
    results = {}
    repeat
      local values = { iterator(state, control) }
      control = values[1]
      results[#results + 1] = values
    until control == nil
  elseif method == "percentile" and results[1] then
    results[1] = ("%.9f"):format(results[1])
  elseif results[3] == "invalid" or results[3] == "sealed" then
    results[2] = type(results[2])
  end
  return results
end

-- A board and its model, side by side

local Pair = {}
Pair.__index = Pair

function Pair.new(settings, players, spread)
  local shape = assert(SHAPES[settings.shape], "unknown shape")
  local options = {
    id = shape.id,
    order = shape.order,
    columns = shape.columns,
    groups = shape.groups,
    keep = settings.keep,
    ties = settings.ties,
    capacity = settings.capacity,
  }
  local pair = setmetatable({
    settings = settings,
    shape = shape,
    options = options,
    views = {}, -- kept from their first use, since they must stay live
    board = assert(settings.make_board(options)),
    model = Model.new(options),
    random = Random.new(settings.seed),
    players = players,
    spread = spread,
    is_key = {},
    calls = 0,
    seen = {}, -- how often each method, outcome and refusal came up
  }, Pair)
  for _, key in ipairs(pair.model.keys) do
    pair.is_key[key.name] = true
  end
  return pair
end

function Pair:expect(expected, actual, method, arguments)
  self.calls = self.calls + 1
  local found = difference(expected, actual)
  if found then
    local message = "call %d, %s %s: results%s\nin the run %s"
    error(message:format(self.calls, method, show(arguments), found, show(self.settings)), 0)
  end
end

function Pair:call(method, ...)
  local actual = results_of(self.board, method, ...)
  local expected = results_of(self.model, method, ...)
  self:expect(expected, actual, method, { ... })
  local event = method
  if expected[3] == "invalid" or expected[3] == "sealed" then
    event = method .. " " .. expected[3]
  elseif type(expected[2]) == "string" and method ~= "score" then
    event = method .. " " .. expected[2]
  end
  self.seen[event] = (self.seen[event] or 0) + 1
end

-- The same pair, seen through one group.
function Pair:in_group(name, value)
  local key = name .. "=" .. value
  self.views[key] = self.views[key] or self.board:group(name, value)
  local view = { board = self.views[key], model = self.model:group(name, value) }
  return setmetatable(view, { __index = self })
end

-- Compares every row, and returns the tree's height.
function Pair:audit()
  self:expect(#self.model.rows, #self.board, "#", {})
  self:call("range")
  for _, name in ipairs(self.shape.groups or {}) do
    self:call("groups", name)
    for _, value in ipairs(GROUP_VALUES[name]) do
      local group = self:in_group(name, value)
      group:expect(#group.model.rows, #group.board, "#", { name, value })
      group:call("range")
    end
  end
  return self.settings.verify and self.settings.verify(self.board)
end

-- Random arguments

function Pair:id_for(number)
  if self.shape.id == "user" then
    return (number - 3) * 1000003
  end
  return (number % 2 == 0 and "p" or "P") .. number
end

function Pair:any_id()
  return self:id_for(self.random:integer(1, self.players))
end

function Pair:any_position()
  return self.random:integer(-1, #self.model.rows + 2)
end

function Pair:maybe(value)
  return not self.random:one_in(4) and value or nil
end

function Pair:value_for(column)
  if column[1] == self.shape.id then
    return self:any_id()
  elseif GROUP_VALUES[column[1]] then
    return self.random:pick(GROUP_VALUES[column[1]])
  elseif column.type == "time" then
    return 1774976400 + self.random:integer(0, 3)
  elseif column.type == "duration" then
    return self.random:integer(0, 1000) / 200
  elseif column.decimals then
    return self.random:integer(-4 * self.spread, 4 * self.spread) / 20
  elseif column.type == "string" then
    return self.random:pick(TAGS)
  end
  local whole = self.random:integer(-self.spread, self.spread)
  return column.type == "number" and whole / 2 or whole
end

function Pair:any_row()
  local row = {}
  for _, column in ipairs(self.shape.columns) do
    local name = column[1]
    local required = name == self.shape.id or (self.is_key[name] and self.settings.keep ~= "sum")
    if required or not self.random:one_in(4) then
      row[name] = self:value_for(column)
    end
  end
  return row
end

function Pair:any_changes()
  local fields = {}
  for _, column in ipairs(self.shape.columns) do
    if self.random:one_in(3) then
      fields[column[1]] = self:value_for(column)
    end
  end
  return fields
end

function Pair:any_keys()
  local values = {}
  for index, key in ipairs(self.model.keys) do
    for _, column in ipairs(self.shape.columns) do
      if column[1] == key.name then
        values[index] = self:value_for(column)
      end
    end
  end
  return unpack(values)
end

function Pair:any_batch(size)
  local batch = {}
  for index = 1, size do
    batch[index] = self:any_row()
  end
  return batch
end

function Pair:any_bound()
  if self.random:one_in(5) then
    return self.random:pick({ math.huge, -math.huge })
  end
  return self.random:integer(-2 * self.spread, 2 * self.spread) / 2
end

-- Puts one value out of bounds, whatever total it may be added to.
function Pair:spoil(fields)
  local column
  repeat
    column = self.random:pick(self.shape.columns)
  until column.max or column == NAME
  fields[column[1]] = column == NAME and "" or 3 * LIMIT
  return fields
end

-- Random calls

-- A function for `modify` that leaves the row, removes it, builds on it, or replaces it.
function Pair:any_change(id)
  local roll, fields = self.random:integer(1, 8), self:any_row()
  local keys = { self:any_keys() }
  for index, key in ipairs(self.model.keys) do
    fields[key.name] = keys[index]
  end
  fields[self.shape.id] = roll == 3 and self:any_id() or roll == 4 and id or nil
  return function(row)
    if roll <= 2 then
      return ({ false })[roll]
    elseif roll >= 7 and row then
      for _, key in ipairs(roll == 8 and self.model.keys or {}) do
        row[key.name] = row[key.name] + 1
      end
      return row
    end
    return fields
  end
end

function Pair:merge_something()
  local other = hiscore.new(self.options)
  assert(other:submit_all(self.model:range(self:any_position(), self:any_position())))
  assert(other:submit_all(self:any_batch(self.random:integer(0, 6))))
  self:call("merge", other)
end

function Pair:any_token()
  return "match " .. self.random:integer(1, 12)
end

-- The writes that a seal refuses, with values that are right.
function Pair:score_something()
  local roll, keep = self.random:integer(1, 7), self.settings.keep
  -- Under "last" and "first" a full board takes a merge's rows in an order of its own.
  local is_reordered = self.settings.capacity and (keep == "last" or keep == "first")
  local merges = keep ~= "sum" and not is_reordered
  if roll <= 2 and self.shape.id then
    local id = self:any_id()
    self:call("modify", id, self:any_change(id))
  elseif roll <= 4 and self.settings.has_tokens then
    self:call("submit_once", self:any_token(), self:any_row())
  elseif roll == 5 and merges then
    self:merge_something()
  else
    self:call(roll == 6 and "submit" or "preview", self:any_row())
  end
end

function Pair:write_while_sealed()
  self:call("seal")
  self:score_something()
  self:call("submit_all", self:any_batch(2))
  self:call("update_at", self:any_position(), self:any_changes())
  self:call("is_sealed")
  self:call("seal", false)
end

function Pair:write_something()
  local roll, has_tokens = self.random:integer(1, 100), self.settings.has_tokens
  if roll <= 25 then
    self:score_something()
  elseif roll <= 27 then
    local first = self:any_position()
    self:call("remove_range", first, self:maybe(first + self.random:integer(-1, 3)))
  elseif roll <= 31 and has_tokens then
    self:write_while_sealed()
  elseif roll <= 33 and has_tokens then
    self:call("submit_once", self:any_token(), self:spoil(self:any_row()))
  else
    self:write_plainly()
  end
end

function Pair:write_plainly()
  local roll, id = self.random:integer(1, 100), self.shape.id
  if roll <= 30 then
    self:call("submit", self:any_row())
  elseif roll <= 55 and id then
    self:call("submit", self:any_id(), self:any_keys())
  elseif roll <= 55 then
    self:call("submit", self:any_keys())
  elseif roll <= 58 then
    self:call("submit", self:spoil(self:any_row()))
  elseif roll <= 63 then
    self:call("submit_all", self:any_batch(self.random:integer(0, 12)))
  elseif roll <= 68 then
    local batch = self:any_batch(self.random:integer(1, 30))
    self:spoil(self.random:pick(batch))
    self:call("submit_all", batch)
  elseif roll <= 77 and id then
    self:call("update", self:any_id(), self:any_changes())
  elseif roll <= 85 then
    self:call("update_at", self:any_position(), self:any_changes())
  elseif roll <= 87 and #self.model.rows > 0 then
    self:call("update_at", self.random:integer(1, #self.model.rows), self:spoil(self:any_changes()))
  elseif roll <= 93 and id then
    self:call("remove", self:any_id())
  elseif roll == 100 and self.random:one_in(3) then
    self:call("clear")
  else
    self:call("remove_at", self:any_position())
  end
end

function Pair:read_by_position()
  local random = self.random
  local method = random:pick({ "count", "at", "top", "range", "page", "each", "sorted" })
  local first = self:any_position()
  local last = first + random:integer(-1, 70)
  if method == "count" then
    self:call(method)
  elseif method == "at" then
    self:call(method, first)
  elseif method == "top" then
    self:call(method, self:maybe(random:integer(0, 15)))
  elseif method == "page" then
    self:call(method, random:integer(1, 6), self:maybe(random:integer(1, 8)))
  elseif method == "sorted" then
    local order = { random:pick(self.shape.columns)[1] .. random:pick({ " asc", " desc" }) }
    self:call(method, order, self:maybe(first), self:maybe(last))
  else
    self:call(method, self:maybe(first), self:maybe(last))
  end
end

function Pair:read_by_key()
  if #self.model.keys == 0 or self.random:one_in(2) then
    self:call("qualifies", self:any_keys())
  elseif self.random:one_in(3) then
    local first, last =
      self:maybe(self.random:integer(-1, 4)), self:maybe(self.random:integer(0, 9))
    self:call("between", self:any_bound(), self:any_bound(), first, last)
  else
    self:call(self.random:pick({ "between", "count" }), self:any_bound(), self:any_bound())
  end
end

function Pair:read_by_id()
  local random = self.random
  local method = random:pick({ "rank", "score", "get", "percentile", "around", "among" })
  if method == "around" then
    local above, below = self:maybe(random:integer(0, 4)), self:maybe(random:integer(0, 4))
    self:call(method, self:any_id(), above, below)
  elseif method == "among" then
    local ids = {}
    for index = 1, random:integer(0, 8) do
      ids[index] = self:any_id()
    end
    self:call(method, ids)
  else
    self:call(method, self:any_id())
  end
end

function Pair:read_something()
  local roll = self.random:integer(1, self.shape.id and 5 or 3)
  if roll <= 2 then
    self:read_by_position()
  elseif roll == 3 then
    self:read_by_key()
  else
    self:read_by_id()
  end
end

-- Deep runs. The model's ranks take linear time, so most writes there compare positions only.

function Pair:submit_quickly(row)
  if self.random:one_in(400) then
    return self:call("submit", row)
  end
  local _, outcome, _, position = self.board:submit(row)
  self:expect({ self.model:write(row) }, { outcome, position }, "submit", { row })
end

function Pair:remove_quickly(position)
  local row = self.model.rows[position]
  if self.shape.id and self.random:one_in(2) then
    return self:call("remove", row[self.shape.id])
  end
  local removed = self.board:remove_at(position)
  self:expect(true, self.model:same_columns(row, removed), "remove_at", { position })
  self.model:delete(position)
end

-- Offers a batch that fails at its last row. The model, which must not change, is left alone.
function Pair:fail_batch(size)
  local batch = self:any_batch(size)
  self:spoil(batch[size])
  local results = results_of(self.board, "submit_all", batch)
  self:expect({ nil, "string", "invalid" }, results, "submit_all", { size })
  return self:audit()
end

local model_check = {}

model_check.shapes = {
  "one key",
  "mixed keys",
  "no keys",
  "integer ids",
  "nameless rows",
  "groups, decimals and times",
}

-- Whether a board may have these options together.
function model_check.allows(shape, keep, capacity)
  return (keep == "all" or SHAPES[shape].id ~= false) and not (keep == "sum" and capacity)
end

-- Every kind of call on a small board full of ties. Returns how often each kind came up.
function model_check.run(settings)
  local pair = Pair.new(settings, settings.players or 25, 3)
  for step = 1, settings.steps do
    pair:write_something()
    pair:read_something()
    for _, name in ipairs(pair.shape.groups or {}) do
      pair:in_group(name, pair.random:pick(GROUP_VALUES[name])):read_something()
    end
    if step % 10 == 0 then
      pair:audit()
    end
  end
  pair:audit()
  pair.board:close()
  return pair.seen
end

-- Grows a board to `rows`, churns it and drains it. Returns the tree's height at each stage.
function model_check.run_deep(settings)
  local size = settings.rows
  local pair = Pair.new(settings, 4 * size, settings.spread or 1500)
  local model, random, heights = pair.model, pair.random, {}

  pair:call("submit_all", pair:any_batch(20))
  heights.after_failed_growth = pair:fail_batch(size + math.floor(size / 4))

  while #model.rows < size do
    pair:submit_quickly(pair:any_row())
  end
  heights.grown = pair:audit()
  heights.after_failed_churn = pair:fail_batch(size)

  for _ = 1, size / 5 do
    pair:submit_quickly(pair:any_row())
  end
  for _ = 1, 12 do
    pair:read_something()
    pair:call("update_at", pair:any_position(), pair:any_changes())
  end
  pair:audit()

  -- Draining at each end and in the middle makes nodes merge with either neighbour.
  local removals = 0
  while #model.rows > 10 do
    local count, stage = #model.rows, math.floor(removals / 1500) % 3
    pair:remove_quickly(stage == 0 and random:integer(1, count) or stage == 1 and 1 or count)
    removals = removals + 1
    if removals % 250 == 0 then
      settings.verify(pair.board)
    end
    if removals % 3000 == 0 then
      pair:audit()
    end
  end
  heights.drained = pair:audit()
  pair.board:close()
  return heights
end

return model_check
