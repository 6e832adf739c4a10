-- Fails each allocation of a group of calls in turn, and prints how many failures it caused.
-- Usage, in the interpreter built from host.c: exhaust_memory.lua FOLDER GROUP [KEEP TIES ["rich"]]
local fixture = require "spec.c.fixture"
local hiscore = require "hiscore"
local host = require "host"

local describe = fixture.describe
local folder, group = arg[1], arg[2]
local rules = { keep = arg[3], ties = arg[4], is_rich = arg[5] == "rich" }
local writes, reads = fixture.writes_for(rules), fixture.reads_for(rules)
local path = folder .. (group:find("^sqlite") and "/scores.db" or "/scores.tsv")
local FULL_LEAF, LARGE = 64, rules.is_rich and 600 or 4500
local failures = 0

local function rows_of(first, last)
  return fixture.rows(first, last, rules.is_rich)
end

local function expect(expected, actual, what)
  if expected ~= actual then
    expected, actual = tostring(expected):sub(1, 300), tostring(actual):sub(1, 300)
    error(("%s\nexpected: %s\nactual:   %s"):format(what, expected, actual), 0)
  end
end

-- Returns whether memory ran out, and the call's results unless it reported just that.
local function judge(ran_out, returned, ...)
  local first, message, code = ...
  local raised = not returned and tostring(first):find("not enough memory", 1, true)
  if ran_out and (raised or first == nil and type(message) == "string" and code == "memory") then
    failures = failures + 1
    return true, nil
  end
  assert(returned, first)
  return ran_out, { ... }
end

local function state_of(board)
  local stored = fixture.store(path, "witness") and fixture.stored(rules, path)
    or fixture.read(path)
  return describe(board) .. "\nfile: " .. tostring(stored)
end

-- Whichever allocation fails, `call` must either do all that it does with memory to spare, or
-- change nothing and work when it is tried again.
local function exhaust(prepare, call)
  local board = prepare()
  local before = state_of(board)
  local results = describe { fixture.invoke(board, call) }
  local after = state_of(board)
  board:close()

  for _, mode in ipairs { "starve", "stumble" } do
    local allocation = 0
    repeat
      allocation = allocation + 1
      board = prepare()
      local what = ("%s on %d rows, %s at %d: "):format(describe(call), #board, mode, allocation)
      local ran_out, got = judge(host[mode](allocation, fixture.invoke, board, call))
      if not got then
        expect(before, state_of(board), what .. "the failed call changed something")
        got = { fixture.invoke(board, call) }
      end
      expect(results, describe(got), what .. "wrong results")
      expect(after, state_of(board), what .. "wrong rows")
      board:close()
    until not ran_out
  end
end

local function exhaust_all(calls, size, board_path)
  local rows = rows_of(1, size)
  if rules.keep == "all" and size >= 10 then
    rows[7].name, rows[9].name = rows[3].name, rows[3].name
  end
  local function prepare()
    return fixture.board(rules, rows, board_path)
  end
  for _, call in ipairs(calls) do
    exhaust(prepare, call)
  end
end

-- Like `exhaust`, for a board too large to build anew each time. `twin` is left in peace. They
-- are compared in full after every failure past a call's first allocation, as in a split.
local function exhaust_in_place(board, twin, call)
  local allocation, got = 0, nil
  while not got do
    allocation = allocation + 1
    got = select(2, judge(host.starve(allocation, fixture.invoke, board, call)))
    if not got then
      expect(#twin, #board, "a failed call changed the count")
      hiscore._internal.specs.verify(board)
      if allocation > 1 or failures % 64 == 0 then
        expect(describe(twin), describe(board), describe(call) .. " failed and changed the rows")
      end
    end
  end
  expect(describe { fixture.invoke(twin, call) }, describe(got), describe(call))
end

local groups = {}

function groups.writes()
  for _, size in ipairs(rules.is_rich and { 0, 17 } or { 0, 10, 16, 17, FULL_LEAF }) do
    rules.capacity = nil
    exhaust_all(writes, size)
    if rules.keep ~= "sum" and size > 0 then
      rules.capacity = size
      exhaust_all(writes, size)
    end
  end
end

-- A loop that writes gives the rows that it began with, until it says that memory ran out.
function groups.loops()
  local function loop(board, rows)
    local step = 0
    for rank, name, score in board:each(2) do
      step = step + 1
      local row = rows[step]
      assert(rank == row.rank and name == row.name and score == row.score, "a wrong row")
      board:remove_at(step % 2 == 0 and 1 or #board)
      if step == 12 then
        board:clear()
      end
    end
    return step
  end
  for _, mode in ipairs { "starve", "stumble" } do
    local allocation = 0
    repeat
      allocation = allocation + 1
      local board = fixture.board(rules, rows_of(1, 30))
      local rows = board:range(2)
      local ran_out, got = judge(host[mode](allocation, loop, board, rows))
      expect(#rows, got and got[1] or #rows, "the loop ended early")
      board:close()
    until not ran_out
  end
end

function groups.growth()
  rules.capacity = rules.keep ~= "sum" and LARGE or nil
  local board, twin = fixture.board(rules, {}), fixture.board(rules, {})
  for number = 1, LARGE + 200 do
    exhaust_in_place(board, twin, { "submit", rows_of(number, number)[1] })
  end
  assert(
    hiscore._internal.specs.verify(board) >= (rules.is_rich and 2 or 3),
    "the board is too small to split its nodes"
  )
  for number = 1, LARGE, 10 do
    exhaust_in_place(board, twin, { "submit", fixture.name(number), 20000 + number })
    exhaust_in_place(board, twin, { "remove", fixture.name(number + 1) })
  end
  for _, call in ipairs(writes) do
    expect(describe(twin), describe(board), "the boards differ before " .. describe(call))
    exhaust_in_place(board, twin, call)
  end
  expect(0, #board, "rows are left")
end

function groups.reads()
  exhaust_all(reads, 0)
  exhaust_all(reads, 17)
end

-- A failed call has not spent its token if trying it again gives the usual answer.
local function exhaust_tokens(board_path)
  for _, spent in ipairs { 0, 1, 16 } do
    for _, is_sealed in ipairs { false, true } do
      local function prepare()
        local board = fixture.board(rules, rows_of(1, 16), board_path)
        for number = 1, spent do
          assert(board:submit_once(number == 2 and "token" or "old " .. number, "regular", number))
        end
        return assert(not is_sealed or board:seal()) and board
      end
      for _, call in ipairs(fixture.tokens_and_seals) do
        exhaust(prepare, call)
      end
    end
  end
end

function groups.tokens()
  exhaust_tokens(nil)
end

-- The tokens split their nodes, and later each new one also forgets old ones.
function groups.old_tokens()
  rules.remember = 1
  local board, twin = fixture.board(rules, {}), fixture.board(rules, {})
  for number = 1, 8 * FULL_LEAF do
    if number == 4 * FULL_LEAF then
      os.execute("sleep 2")
    end
    local token = fixture.name(number)
    exhaust_in_place(board, twin, { "submit_once", token, fixture.name(number), 1 })
  end
  expect(describe(twin), describe(board), "the boards differ")
  local _, outcome = board:submit_once(fixture.name(1), "late", 1)
  expect("added", outcome, "no token was forgotten")
end

function groups.first_run()
  local options = fixture.options(rules)
  options.starters = rows_of(1, 20)
  local text = hiscore.new(options):serialize()
  local function prepare()
    return fixture.board(rules, {})
  end
  exhaust(prepare, { "new", options })
  exhaust(prepare, { "parse", text, fixture.options(rules) })
  exhaust(prepare, { "open", path, options })

  -- The damaged file may be set aside by a call that then fails, but it is never lost.
  local zeros = ("\0"):rep(100)
  options.on_error, options.sync = "recover", false
  for _, mode in ipairs { "starve", "stumble" } do
    local allocation = 0
    repeat
      allocation = allocation + 1
      fixture.write(path, zeros)
      local ran_out, got = judge(host[mode](allocation, hiscore.open, path, options))
      got = got or { hiscore.open(path, options) }
      expect(text, describe(got[1]), "wrong rows at " .. allocation)
      local listing = assert(io.popen(("ls -d '%s'/*"):format(folder)))
      local aside = listing:read("*l")
      expect(nil, listing:read("*l"), "more than one file at " .. allocation)
      listing:close()
      assert(aside ~= path, "the file was not set aside")
      expect(zeros, fixture.read(aside), "the damaged file changed")
      assert(os.remove(aside))
    until not ran_out
  end
end

function groups.text()
  local options = fixture.options(rules)
  local text = fixture.board(rules, rows_of(1, 20)):serialize()
  local lenient = fixture.options(rules)
  lenient.on_error = "skip"
  local template = fixture.options(rules)
  template.format = "{name} ({note}) {score}"
  local unsorted = {}
  for number = 1, 2 * FULL_LEAF do -- some rows are too long for the pool
    local note = ("n"):rep(number % 20 == 0 and 300 or 1)
    unsorted[number] = ("p%d\t%d\t%s\n"):format(number, fixture.score(number), note)
  end
  local function prepare()
    fixture.write(path, text)
    return fixture.board(rules, rows_of(1, 17))
  end
  for _, call in ipairs {
    { "new" },
    { "new", options },
    { "parse", text, options },
    { "parse", table.concat(unsorted), options },
    { "parse", table.concat(unsorted) .. unsorted[1], options },
    { "parse", text .. "Mallory\t1x\tnone\n", lenient },
    { "parse", '\239\187\191Score; Name; Extra\r\n12; "Smith; J"; x\r\n', options },
    { "parse", "Miller (F) 17\nSmith (M) 5\n", template },
    { "load", path, options },
    { "open", path, options },
    { "save", path },
    { "save", path, { format = "csv" } },
  } do
    exhaust(prepare, call)
  end
end

function groups.file()
  exhaust_all(writes, 0, path)
  rules.capacity = rules.keep ~= "sum" and 16 or nil
  exhaust_all(writes, 16, path)
end

-- A failed call may have caught up with the other writer or not, but must not lose its rows.
function groups.catch_up()
  local theirs = fixture.board(rules, rows_of(1, 20))
  local text = theirs:serialize()
  for _, call in ipairs { { "refresh" }, { "submit", "newcomer", 20000 } } do
    if call[1] == "submit" then
      fixture.invoke(theirs, call)
    end
    local allocation = 0
    repeat
      allocation = allocation + 1
      local board = fixture.board(rules, rows_of(1, 5), path)
      local before = describe(board)
      fixture.write(path, text)
      local ran_out, got = judge(host.starve(allocation, fixture.invoke, board, call))
      if not got then
        expect(text, fixture.read(path), "a failed " .. call[1] .. " changed the file")
        if describe(board) ~= before then
          expect(text, describe(board), "a failed " .. call[1] .. " caught up in part")
        end
        assert(fixture.invoke(board, call) ~= nil)
      end
      expect(describe(theirs), describe(board), call[1] .. " left wrong rows")
      expect(describe(theirs), fixture.read(path), call[1] .. " left a wrong file")
      board:close()
    until not ran_out
  end
end

-- Whatever a failed call did, trying it again must give the usual answer, and harm no other board.
function groups.folder()
  local rows, options = rows_of(1, 5), fixture.options(rules)
  local text = describe(fixture.board(rules, rows))
  local store = assert(hiscore.folder(folder, { sync = false, timeout = 0.05 }))
  local names = { "easy", ("long"):rep(15), "medium" }
  local function prepare()
    assert(store:drop("new") ~= nil)
    for _, name in ipairs(names) do
      local board = assert(store:board(name, options))
      assert(#board > 0 or board:submit_all(rows))
      board:close()
    end
  end
  local first_run = fixture.options(rules)
  first_run.starters = rows
  for _, case in ipairs {
    { call = { "board", "new", first_run }, gives = text },
    { call = { "board", "new", { create = false } }, gives = "nil" },
    { call = { "names" }, gives = describe(names) },
    { call = { "board", names[2], options }, gives = text },
    { call = { "board", "new", options }, gives = describe(hiscore.new(options)) },
    { call = { "drop", names[2] }, gives = "true" },
  } do
    for _, mode in ipairs { "starve", "stumble" } do
      local allocation = 0
      repeat
        allocation = allocation + 1
        prepare()
        local what = ("%s, %s at %d: "):format(describe(case.call), mode, allocation)
        local ran_out, got = judge(host[mode](allocation, fixture.invoke, store, case.call))
        got = got or { fixture.invoke(store, case.call) }
        expect(case.gives, describe(got[1]), what .. "wrong result")
        expect(text, describe(store:board("easy", options)), what .. "another board changed")
        collectgarbage()
      until not ran_out
    end
  end
end

-- Whatever a failed opening did, the next one finds the starters, and the damaged file is kept.
function groups.first_run_in_folder()
  local options, zeros = fixture.options(rules), ("\0"):rep(100)
  options.starters, options.on_error = fixture.rows(1, 20), "recover"
  local started = describe(fixture.board(rules, options.starters))
  local store = assert(hiscore.folder(folder, { sync = false, timeout = 0.05 }))
  for _, call in ipairs { { "open", path, options }, { "board", "scores", options } } do
    for _, mode in ipairs { "starve", "stumble" } do
      local allocation = 0
      repeat
        allocation = allocation + 1
        fixture.write(path, zeros)
        local what = ("%s, %s at %d: "):format(call[1], mode, allocation)
        local ran_out, got = judge(host[mode](allocation, fixture.invoke, store, call))
        got = got or { fixture.invoke(store, call) }
        expect(started, describe(got[1]), what .. "wrong rows")
        expect(zeros, fixture.read(path .. ".bad"), what .. "the damaged file is lost")
        os.remove(path .. ".bad")
        collectgarbage()
      until not ran_out
    end
  end
  local function prepare()
    return fixture.board(rules, {})
  end
  exhaust(prepare, { "new", options })
  exhaust(prepare, { "fold", ("Zo\195\169"):rep(60) })
end

function groups.sqlite_writes()
  rules.capacity = 16
  exhaust_all(writes, 16, path)
end

function groups.sqlite_tokens()
  exhaust_tokens(path)
end

-- Another connection has written, so the call starts from the log, or after a clear from the rows.
function groups.sqlite_catch_up()
  for _, clears in ipairs { false, true } do
    for _, call in ipairs { { "top", 3 }, { "submit", "newcomer", 20000 } } do
      local allocation = 0
      repeat
        allocation = allocation + 1
        local board = fixture.board(rules, rows_of(1, 5), path)
        local theirs = assert(fixture.store(path, "rival"):board("board"))
        assert(clears and theirs:clear() or theirs:remove_at(2))
        assert(theirs:submit_all(rows_of(6, 20)))
        local before = describe(theirs)
        local ran_out, got = judge(host.starve(allocation, fixture.invoke, board, call))
        if not got then
          expect(before, describe(theirs), "a failed " .. call[1] .. " changed the database")
        end
        assert(theirs:submit("latecomer", 1))
        expect(describe(theirs), describe(board), call[1] .. " left wrong rows")
      until not ran_out
    end
  end
end

-- LuaJIT crashes if memory runs out while it compiles Lua, or runs what it compiled.
local function stop_compiler()
  if package.loaded.jit then
    package.loaded.jit.off()
    package.loaded.jit.flush()
  end
end

-- Fails `attempt(prepare())` at each allocation in turn, and has `check` look at what is left.
local function exhaust_store(prepare, attempt, check)
  stop_compiler()
  local allocation = 0
  repeat
    allocation = allocation + 1
    local subject = prepare()
    local ran_out, got = judge(host.stumble(allocation, attempt, subject))
    check(subject, got, " at " .. allocation)
  until not ran_out
end

local function small_board()
  return fixture.board(rules, rows_of(1, 5), path)
end

-- Both the call that alters, and the first write of a board that was open meanwhile.
function groups.sqlite_alter()
  local store = fixture.store(path, "rival")
  local change = { remember = 60, columns = { { "score", max = 10, label = "Points" } } }
  local before = describe(small_board():options())
  assert(store:alter("board", change))
  local after = describe(assert(store:board("board")):options())
  local function alter()
    return store:alter("board", change)
  end
  exhaust_store(small_board, alter, function(board, got, where)
    local options = describe(assert(store:board("board")):options())
    assert(options == after or not got and options == before, "altered in part" .. where)
    expect(true, alter(), "cannot alter again" .. where)
    expect("invalid", select(3, board:submit("ann", 11)), "the bound is ignored" .. where)
    board:close()
  end)
  exhaust_store(function()
    local board = small_board()
    return assert(alter()) and board
  end, function(board)
    return board:submit("ann", 10)
  end, function(board, got, where)
    expect(got and 6 or 5, #board, "wrong rows" .. where)
    expect("invalid", select(3, board:submit("bob", 11)), "the bound is ignored" .. where)
    board:close()
  end)
end

function groups.sqlite_erase()
  local store, twin = fixture.store(path, "rival"), fixture.board(rules, rows_of(1, 5))
  local before = describe(twin)
  assert(twin:remove(fixture.name(3)) == 1)
  local function erase()
    return store:erase(fixture.name(3))
  end
  exhaust_store(small_board, erase, function(board, got, where)
    local rows = describe(board)
    assert(rows == describe(twin) or not got and rows == before, "wrong rows" .. where)
    expect(rows == before and 1 or 0, erase(), "cannot erase again" .. where)
    expect(describe(twin), describe(board), "not erased" .. where)
    board:close()
  end)
end

function groups.sqlite_copy()
  local board, sqlite = small_board(), require "hiscore.sqlite"
  assert(board:submit_once("token", "ann", 1) and board:seal())
  local store, copy_path = fixture.store(path, "subject"), folder .. "/copy.db"
  exhaust_store(function()
    collectgarbage()
    for _, ending in ipairs { "", "-wal", "-shm" } do
      os.remove(copy_path .. ending)
    end
    return assert(sqlite.open(copy_path, { sync = false, timeout = 0.05 }))
  end, function(target)
    return store:copy(target)
  end, function(target, got, where)
    assert(not got or got[1], got and got[2])
    local copy = target:board("board", { create = false })
    if got or copy then
      expect(describe(board), describe(copy), "a part looks like the whole" .. where)
      expect("duplicate", select(2, copy:submit_once("token", "ann", 1)), "no token" .. where)
      copy:close()
    end
    target:close()
    assert(board:seal(false) and board:seal(), "the source is still held" .. where)
  end)
end

function groups.sqlite_store()
  stop_compiler()
  local before = describe(fixture.board(rules, rows_of(1, 5), path))
  local sqlite = require "hiscore.sqlite"
  local function use_store()
    local store = assert(sqlite.open(path, { sync = false, timeout = 0.05 }))
    local board, message, code = store:board("board")
    return board and #store:names() + #board, message, code
  end
  local allocation = 0
  repeat
    allocation = allocation + 1
    local ran_out, got = judge(host.stumble(allocation, use_store))
    expect(6, got and (got[1] or got[2]) or use_store(), "wrong result at " .. allocation)
    collectgarbage()
  until not ran_out
  expect(before, fixture.stored(rules, path), "opening changed the rows")
end

groups[group]()
print(failures)
