-- Changes a board in the middle of each of its calls, and prints how often that happened.
-- Usage, in the interpreter built from host.c: interrupt_calls.lua FOLDER VIA CHANGE PLACE ["rich"]
-- PLACE is "memory", "file", "sqlite" or the port of a Redis server.
local fixture = require "spec.c.fixture"

local via, change = arg[2], arg[3]
local path = ({ file = arg[1] .. "/scores.tsv", sqlite = arg[1] .. "/scores.db" })[arg[4]]
  or tonumber(arg[4]) and arg[4]
local rules = { keep = "all", ties = "dense", is_rich = arg[5] == "rich" }
local rows, more_rows = fixture.rows(1, 20, rules.is_rich), fixture.rows(21, 120, rules.is_rich)
local interruptions = 0

local changes = {
  grow = function(board)
    local written, message, code = board:submit_all(more_rows)
    assert(written or code == "sealed", message)
  end,
  shrink = function(board)
    for number = 1, 18 do
      assert(board:remove(fixture.name(number)))
    end
  end,
  clear = function(board)
    assert(board:clear())
  end,
  close = function(board)
    board:close()
  end,
  seal = function(board)
    assert(board:submit_once("token", "rival", 1) ~= nil or board:is_sealed())
    assert(board:seal())
  end,
  alter = function(board)
    assert(fixture.store(path, "rival"):alter("board", { columns = { { "note", label = "N" } } }))
    assert(board:count())
  end,
}

-- Makes the collector run a whole cycle at every chance.
local function hurry_collector()
  collectgarbage("setpause", 0)
  if _VERSION >= "Lua 5.4" then
    collectgarbage("incremental", 0, 1000, 24)
  else
    collectgarbage("setstepmul", 1000000)
  end
end

local function drop_object(finalizer)
  if newproxy then
    getmetatable(newproxy(true)).__gc = finalizer
  else
    setmetatable({}, { __gc = finalizer })
  end
end

-- A stand-in for `value` whose every table calls `tick` from its metamethods. A hollow one has
-- nothing but metamethods; the other kind also holds its fields.
local function booby_trap(value, tick, hollow)
  if type(value) ~= "table" then
    return value
  end
  local fields = {}
  for key, field in pairs(value) do
    fields[key] = booby_trap(field, tick, hollow)
  end
  return setmetatable(hollow and {} or fields, {
    __index = function(_, key)
      tick()
      return rawget(fields, key)
    end,
    __len = function()
      tick()
      return #value
    end,
    __pairs = function()
      tick()
      return next, fields
    end,
  })
end

local function call_with_traps(hollow)
  return function(board, call, tick)
    local trapped = { call[1] }
    for index = 2, #call do
      trapped[index] = booby_trap(call[index], tick, hollow)
    end
    return pcall(fixture.invoke, board, trapped)
  end
end

local function call_with_finalizers(board, call, tick)
  local calling = false
  local function finalizer()
    if calling and not tick() then
      drop_object(finalizer)
    end
  end
  collectgarbage()
  collectgarbage("restart")
  drop_object(finalizer)
  calling = true
  local returned, problem = pcall(fixture.invoke, board, call)
  calling = false
  collectgarbage("stop")
  return returned, problem
end

-- The `change` of a modify interrupts it, and then ends as `ending` does.
local function call_with_change(ending)
  return function(board, call, tick)
    return coroutine.resume(coroutine.create(function()
      return board:modify(call[2], function(row)
        tick()
        return ending(row)
      end)
    end))
  end
end

local function says_closed(returned, problem)
  return not returned and tostring(problem):find("closed", 1, true) ~= nil
end

-- Changes the board at the call's `moment`-th chance; false if it had fewer.
local function interrupt(perform, call, moment, usual_problem)
  local board = fixture.board(rules, rows, path)
  local ticks, changed, change_problem = 0, false, nil
  local returned, problem = perform(board, call, function()
    ticks = ticks + 1
    if ticks == moment then
      changed, change_problem = pcall(changes[change], board)
    end
    return ticks >= moment
  end)

  local what = ("%s, %s at %d: "):format(fixture.describe(call), change, moment)
  -- A database's driver allocates inside its transaction, where a second write must be refused.
  local refused = arg[4] == "sqlite" and tostring(change_problem):find("in the middle of a call")
  assert(
    changed or refused or ticks < moment,
    what .. "the change failed: " .. tostring(change_problem)
  )
  local closed = changed and change == "close"
  local excused = problem == usual_problem or closed and says_closed(returned, problem)
  assert(returned or excused, what .. tostring(problem))
  if closed then
    assert(says_closed(pcall(board.count, board)), what .. "the board is still open")
  else
    local held = fixture.describe(board)
    if path then
      assert(held == fixture.stored(rules, path), what .. "the board and its file differ")
    end
    board:close()
  end
  return changed or refused
end

local function interrupt_everywhere(perform, call)
  -- A hollow table, or the way that a `change` ends, may be refused even in peace.
  local returned, problem = perform(fixture.board(rules, rows, path), call, function() end)
  local usual_problem = not returned and problem or nil
  local moment = 1
  while interrupt(perform, call, moment, usual_problem) do
    interruptions = interruptions + 1
    moment = moment + math.ceil(moment / (tonumber(arg[4]) and 0.5 or 6)) -- Redis takes longer
  end
end

local performers = {
  finalizer = { call_with_finalizers },
  metamethod = { call_with_traps(false), call_with_traps(true) },
  change = {
    call_with_change(function(row)
      return { score = row and row.score + 1 or 1 }
    end),
    call_with_change(function()
      return false
    end),
    call_with_change(function() end),
    call_with_change(function()
      return "no row"
    end),
    call_with_change(function()
      error("given up")
    end),
    call_with_change(coroutine.yield),
  },
}
local first_run = fixture.options(rules)
first_run.starters, first_run.on_error = fixture.rows(1, 3, rules.is_rich), "recover"
local others = {
  { "save", arg[1] .. "/copy.csv", { header = false } },
  { "refresh" },
  { "new", first_run },
  { "open", arg[1] .. "/absent.tsv", first_run },
}

-- These share the board's connection.
local store, copies = fixture.store(path, "subject"), 0
local before = fixture.describe(fixture.board(rules, rows))
local store_calls = {
  erase = function()
    assert(store:erase(fixture.name(3)))
  end,
  alter = function()
    assert(store:alter("board", { remember = 60 }))
  end,
  copy = function()
    copies = copies + 1
    local name = ("%s/copy%d.db"):format(arg[1], copies)
    local target = assert(require("hiscore.sqlite").open(name, { sync = false }))
    assert(store:copy(target))
    local copy = assert(target:board("board"))
    local copied = fixture.describe(copy)
    assert(copied == before or copied == fixture.stored(rules, path), "the copy is no snapshot")
    copy:close()
    target:close()
  end,
}
for name, run in pairs(arg[4] == "sqlite" and store_calls or {}) do
  others[#others + 1] = { name, run = run }
end

local lists = { fixture.reads_for(rules), fixture.writes_for(rules), others }
if via == "change" then
  lists = { { { "modify", fixture.name(3) }, { "modify", "stranger" } } }
elseif arg[4] ~= "file" then
  lists[#lists + 1] = fixture.tokens_and_seals
end

if via == "finalizer" then
  hurry_collector()
  collectgarbage("stop")
  -- Under this collector, LuaJIT never finishes a database's Lua if it may compile it.
  if package.loaded.jit and arg[4] ~= "memory" and arg[4] ~= "file" then
    package.loaded.jit.off()
    package.loaded.jit.flush()
  end
end
for _, perform in ipairs(performers[via]) do
  for _, calls in ipairs(lists) do
    for _, call in ipairs(calls) do
      interrupt_everywhere(perform, call)
    end
  end
end
print(interruptions)
