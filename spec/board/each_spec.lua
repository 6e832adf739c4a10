-- `each` is a C function, or under LuaJIT's compiler a Lua function over copies of rows. Both must
-- give, at each step, the row that was at the next position when the loop began.
local Random = require("spec.support.random")
local child = require("spec.support.child")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local process = require("spec.support.process")

local jit, raises = package.loaded.jit, helpers.raises
local GUILDS = {
  columns = { "name", "score", { "guild", type = "string" } },
  groups = { "guild" },
  keep = "last",
  ties = "dense",
}

local function guilds(prefix, rows)
  local board = hiscore.new(GUILDS)
  for number = 1, rows do
    assert(
      board:submit({ name = prefix .. number, score = number % 50, guild = "g" .. number % 2 })
    )
  end
  return board
end

-- Returns a function that makes one step and checks it, and says whether there was a row.
local function checked_loop(source, first, last)
  local step, rows, position = source:each(first, last), source:range(first, last), 1
  return function()
    local rank, name, score = step()
    local row = rows[position] or {}
    if rank ~= row.rank or name ~= row.name or score ~= row.score then
      assert.same({ row.rank, row.name, row.score }, { rank, name, score })
    end
    position = position + (rank and 1 or 0)
    return rank ~= nil
  end
end

local function use_compiler(is_on)
  if jit then
    jit[is_on and "on" or "off"]()
    local board = hiscore.new()
    for _ = 1, 256 do -- until `each` has asked again
      board:each()
    end
    assert.equal(is_on and "Lua" or "C", debug.getinfo(board:each()).what)
  end
end

local function behaviour()
  local database = require("spec.support.database")()

  require("spec.conformance.each")(function(options)
    local board = hiscore.new(options)
    return board, board
  end)

  it("outlasts writes in many loops at once, over boards and views", function()
    local random, boards = Random.new(5), { guilds("a", 400), guilds("b", 12), guilds("c", 150) }
    for _, most_loops in ipairs({ 1, 3, 20 }) do
      local loops = {}
      for _ = 1, 12000 do
        local board, slot = random:pick(boards), random:integer(1, most_loops)
        if random:one_in(150) then
          assert(board:update_at(random:integer(1, #board), { score = random:integer(0, 50) }))
        elseif random:one_in(600) then
          assert(board:submit(board:remove_at(1)))
        elseif not loops[slot] or not loops[slot]() or random:one_in(500) then
          local source = random:pick({ board, board:group("guild", "g" .. random:integer(0, 2)) })
          local first = random:pick({ 1, 1, 3, random:integer(1, 420) })
          loops[slot] =
            checked_loop(source, first, first + random:pick({ -1, 0, 9, 127, 128, 999 }))
        end
      end
    end
  end)

  it("gives every shape of row, and then one nil for ever", function()
    local BIG = _VERSION < "Lua 5.3" and "9007199254740993" or tonumber("9007199254740993")
    local function results(...)
      return { n = select("#", ...), ... }
    end
    for keys = 0, 5 do
      for _, id in ipairs({ { "string", "ann" }, { "integer", BIG }, {} }) do
        local options = { columns = { { "who", type = id[1] or "string" } }, order = {} }
        options.id, options.keep = id[1] and "who" or false, "all"
        local row, values = { who = id[2] or "nobody" }, { id[2] }
        for key = 1, keys do
          options.columns[key + 1], options.order[key] = "key" .. key, "key" .. key
          row["key" .. key], values[#values + 1] = key + 0.5, key + 0.5
        end
        local board = hiscore.new(options)
        for _ = 1, 200 do
          assert(board:submit(row))
        end
        local step = board:each()
        for rank = 1, 200 do
          assert.same(
            results(rank, (rawget(_G, "unpack") or table.unpack)(values)),
            results(step())
          )
        end
        assert(board:submit(row))
        assert.same({ n = 1 }, results(step()))
        assert.same({ n = 1 }, results(step()))
      end
    end
  end)

  it("blames the loop for a closed board, even after its last row", function()
    for _, closing_rank in ipairs({ 1, 2 }) do
      local board = guilds("a", 2)
      raises({ "each_spec.lua", "attempt to use a closed board" }, function()
        for rank in board:each() do
          assert(rank ~= closing_rank or board:close())
        end
      end)
    end
  end)

  it("never gives a new board the rows of a collected one", function()
    for number = 1, 30 do
      assert.equal(number .. ":3", (select(2, guilds(number .. ":", 3):each()())))
      collectgarbage()
    end
  end)

  it("keeps its rows when another process gives a new row an old arrival number", function()
    local board, open = database.open(), database.open
    helpers.fill(board, { { "ann", 30 }, { "bob", 20 }, { "cy", 10 } })
    assert(board:remove("cy"))
    local step = board:each()
    assert(open():submit("dee", 25))
    board:refresh()
    assert.same({ { 1, "ann", 30 }, { 2, "bob", 20 }, {} }, { { step() }, { step() }, { step() } })
  end)

  describe("on a store", function()
    local openers = {
      file = function()
        return assert(hiscore.open(database.folder .. "/scores.tsv", { sync = false }))
      end,
      SQLite = database.open,
    }
    for kind, open in pairs(openers) do
      it("is not shifted by another writer's rows: " .. kind, function()
        local board, rival = open(), open()
        helpers.fill(board, { { "ann", 30 }, { "bob", 20 }, { "cy", 10 } })
        local step = board:each()
        assert.same({ 1, "ann", 30 }, { step() })
        assert(rival:submit("dee", 25))
        assert.is_true(board:refresh())
        assert.same({ 2, "bob", 20 }, { step() })
        assert(rival:submit("eve", 22))
        assert(board:submit("fay", 1))
        assert.same({ 3, "cy", 10 }, { step() })
      end)
    end
  end)
end

for _, is_on in ipairs(jit and { true, false } or { false }) do
  describe(is_on and "each, with the compiler on," or "each", function()
    setup(function()
      use_compiler(is_on)
    end)
    teardown(function()
      use_compiler(true)
    end)
    behaviour()
  end)
end

describe("each, in a process of its own,", function()
  local function run(code, before_loading)
    local command = child.command(code)
    command[3] = (before_loading or "") .. command[3]
    local result = process.run(command)
    assert.equal("", result.stderr)
    return result.stdout
  end

  it("needs neither `jit` nor `load` nor any other global", function()
    for _, loaded in ipairs({ "", "package.loaded.jit = nil " }) do
      local code = [[
        local write, board, sum = io.write, hiscore.new(), 0
        local globals, next = _G, next
        for name in next, globals do globals[name] = nil end
        for i = 1, 300 do board:submit("p" .. i, i) end
        for _, _, score in board:each() do sum = sum + score end
        write(sum)]]
      assert.equal("45150", run(code, loaded .. "jit, load, loadstring, debug = nil "))
    end
  end)

  it("stops recording writes for a loop that was abandoned", function()
    local code = [[
      local board = hiscore.new({ columns = { "name", "score", "level" }, keep = "last" })
      for i = 1, 50000 do board:submit("p" .. i, i) end
      local memory, fields, most = hiscore._internal.specs.memory, {}, 0
      local before = memory()
      for _ in board:each() do break end
      for level = 1, 50000 do
        fields.level = level
        board:update("p1", fields)
        most = math.max(most, memory() - before)
      end
      io.write(tostring(most < 2e6 and memory() - before < 1000))]]
    assert.equal("true", run(code))
  end)

  it("gives whole rows of its own board while finalizers loop and write", function()
    local code = [[
      local boards, finalized = {}, 0
      for b = 1, 10 do
        boards[b] = hiscore.new({ keep = "last" })
        for i = 1, 200 do boards[b]:submit(b .. ":" .. i, -i) end
      end
      local function check(b, last)
        local seen = 0
        for rank, name, score in boards[b]:each(1, last) do
          seen = seen + 1
          assert(rank == seen and name == b .. ":" .. rank and score == -rank)
        end
        assert(seen == last)
      end
      local function drop()
        local function finalizer()
          finalized = finalized + 1
          for b = 1, finalized % 3 * 5 do check(b, 2) end
          if finalized % 2 == 0 then
            boards[1]:remove("1:7")
            boards[1]:submit("1:7", -7)
          end
          if finalized < 3000 then drop() end
        end
        if newproxy then getmetatable(newproxy(true)).__gc = finalizer
        else setmetatable({}, { __gc = finalizer }) end
      end
      collectgarbage("setpause", 0)
      collectgarbage("setstepmul", 1000)
      drop()
      collectgarbage()
      for _ = 1, 20000 do
        if finalized >= 3000 then break end
        check(1, 200)
        check(1, 10)
      end
      io.write(finalized)]]
    assert.is_true(tonumber(run(code)) > 100)
  end)

  -- A preview leaves the rows as they were, but not the tree's nodes.
  it("gives the right rows while finalizers preview", function()
    local code = [[
      local board, finalized = nil, 0
      local function drop()
        local function finalizer()
          if board then
            finalized = finalized + 1
            board:preview("new", -(finalized * 37 % #board) - 0.5)
          end
          drop()
        end
        if newproxy then getmetatable(newproxy(true)).__gc = finalizer
        else setmetatable({}, { __gc = finalizer }) end
      end
      drop()
      collectgarbage("setpause", 0)
      collectgarbage("setstepmul", 0)
      for rows = 59, 128 do
        local filled, seen = hiscore.new(), 0
        collectgarbage("stop")
        for i = rows, 1, -1 do filled:submit("p" .. i, -i) end
        board = filled
        collectgarbage("restart")
        collectgarbage()
        for rank, name, score in filled:each() do
          seen = seen + 1
          assert(rank == seen and name == "p" .. rank and score == -rank)
        end
        board = nil
        assert(seen == rows)
      end
      io.write(finalized)]]
    assert.is_true(tonumber(run(code)) >= 70)
  end)

  if jit then
    it("leaves few traces behind a draw loop", function()
      local code = [[
        local board, traces = hiscore.new(), 0
        for i = 1, 100 do board:submit("p" .. i, i) end
        jit.attach(function(event) traces = traces + (event == "stop" and 1 or 0) end, "trace")
        for _ = 1, 100000 do
          for _ in board:each(1, 10) do end
        end
        io.write(traces)]]
      local traces = tonumber(run(code))
      assert.is_true(traces > 0 and traces < 20, traces .. " traces")
    end)
  end
end)
