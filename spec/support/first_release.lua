-- A process of hiscore 0.1.0 that shares a store with this one.
--
-- `kind.opener()` gives a Lua expression for this spec's store, which is empty at first.
local assert = require("luassert")
local busted = require("busted")
local helpers = require("spec.support.helpers")
local process = require("spec.support.process")
local shell = require("spec.support.shell")

local it = busted.it
local HISTORY_IS_MISSING = 3

-- Answers each line of code with a line: "ok" and its first result, or "failed" and the reason.
local SERVER = [[
  package.path, package.cpath = %q .. package.path, %q .. package.cpath
  assert(require("hiscore").new().seal == nil, "this is not 0.1.0")
  store = %s
  for line in io.lines(%q) do
    local ran, result, reason = pcall(assert((loadstring or load)(line)))
    local answer = ran and result ~= nil and "ok " .. tostring(result)
      or "failed " .. tostring(reason or result)
    assert(io.write(answer:gsub("\n", "|") .. "\n") and io.flush())
  end]]

local PLAIN = { keep = "best", capacity = 10, columns = { "name", "score" } }
local ROWS = { { "ann", 30 }, { "bob", 20 }, { "cy", 10 } }

local function with_column(column, more)
  local options = helpers.merged(PLAIN, { columns = { "name", "score", column } })
  return function(store, name)
    return assert(store:board(name, helpers.merged(options, more or {}))):close()
  end
end

local UPGRADES = {
  ["a token"] = function(_, _, board)
    return board:submit_once("token", "ann", 1)
  end,
  ["a seal"] = function(_, _, board)
    return board:seal()
  end,
  ["a token and a lifted seal"] = function(_, _, board)
    return board:submit_once("other", "ann", 1) and board:seal() and board:seal(false)
  end,
  ["`remember`"] = function(store, name)
    return assert(store:board(name, { remember = 60 })):close()
  end,
  ["a group"] = with_column({ "guild", type = "string" }, { groups = { "guild" } }),
  ["decimals"] = with_column({ "accuracy", decimals = 1 }),
  ["a time column"] = with_column({ "at", type = "time", default = "now" }),
  ["an alteration"] = function(store, name)
    return store:alter(name, { columns = { { "score", max = 50 } } })
  end,
}

-- In the old process, `board` is the one called `name`.
local WRITES = {
  "board:submit('dee', 99)",
  "board:submit('bob', 99)",
  "board:submit_all({ { name = 'eve', score = 98 }, { name = 'fay', score = 97 } })",
  "board:update('ann', { score = 96 })",
  "board:update_at(1, { name = 'gus' })",
  "board:remove('bob')",
  "board:remove_at(1)",
  "board:clear()",
  "store:board(name, { keep = 'best', capacity = 20 }):submit('hal', 95)",
  "store:board(name, { keep = 'best', capacity = 10, columns = { 'name', 'score', 'level' } })"
    .. ":submit('ivy', 94)",
  "store:drop(name) or nil",
}

-- All that a new process finds in a board.
local function contents(store, name)
  local board = assert(store:board(name, { create = false }))
  local found = { board:options(), board:serialize(), board:is_sealed(), store:names() }
  found.guilds = found[1].groups and board:groups("guild")
  board:close()
  return found
end

return function(kind)
  local version = package.loaded.jit and "jit" or _VERSION:match("%d+%.%d+")
  local built = process.run({ "sh", "tools/first_release", version })
  if built.status == HISTORY_IS_MISSING then
    return busted.pending("is NOT TESTED: " .. built.stderr)
  end
  assert(built.status == 0, built.stderr)
  local release = built.stdout:match("[^\n]+")

  local scratch, store, endings = require("spec.support.scratch")(), nil, {}
  busted.before_each(function()
    store = (loadstring or load)("return " .. kind.opener())() -- luacheck: ignore 113
  end)
  busted.after_each(function()
    while #endings > 0 do
      table.remove(endings)()
    end
    store:close()
  end)

  local function open(name, options)
    local board = assert(store:board(name, options))
    endings[#endings + 1] = function()
      board:close()
    end
    return board
  end

  -- Returns a function that has the old process run code, and gives its answer.
  local function start_old()
    local fifo = scratch.path .. "/orders" .. #endings
    shell.check("mkfifo " .. shell.quote(fifo))
    local orders = assert(io.open(fifo, "r+")) -- which does not wait for a reader
    local code =
      SERVER:format(release .. "/lua/?.lua;", release .. "/lib/?.so;", kind.opener(), fifo)
    local answers =
      assert(io.popen(shell.quote(process.lua) .. " -e " .. shell.quote(code) .. " 2>&1"))
    local function ask(line, ...)
      assert(orders:write(line:format(...), "\n") and orders:flush())
      return answers:read("*l")
    end
    endings[#endings + 1] = function()
      ask("os.exit(0, true)")
      orders:close()
      answers:close()
    end
    assert.equal("ok true", ask("return true"))
    return ask
  end

  local function upgrade_others()
    local number = 0
    for _, upgrade in pairs(UPGRADES) do
      number = number + 1
      assert(upgrade(store, "other" .. number, helpers.fill(open("other" .. number, PLAIN), ROWS)))
    end
  end

  local function use_old_board(old, name)
    local opening =
      "name = %q board = assert(store:board(name, { keep = 'best', capacity = 10 })) return #board"
    return old(opening, name)
  end

  for _, others in ipairs({ "no other board", "upgraded boards" }) do
    it("makes every write to a plain board, beside " .. others, function()
      local running = start_old()
      assert.equal("ok 0", use_old_board(running, "theirs"))
      if others == "upgraded boards" then
        upgrade_others()
      end
      for _, old in ipairs({ running, start_old() }) do
        for _, write in ipairs(WRITES) do
          local board = helpers.fill(open("plain", PLAIN), ROWS)
          local before = board:serialize()
          assert.equal("ok 3", use_old_board(old, "plain"))
          assert.matches("^ok", old("return " .. write))
          assert.are_not.equal(before, open("plain"):serialize(), write)
          local theirs = old("return store:board(name):serialize()")
          assert.equal("ok " .. open("plain"):serialize():gsub("\n", "|"), theirs)
          assert(store:drop("plain"))
        end
        assert.equal(
          "ok " .. table.concat(store:names()),
          old("return table.concat(store:names())")
        )
      end
    end)
  end

  it("follows the new calls that need no upgrade, on a board that it made", function()
    local old = start_old()
    assert.equal("ok 0", use_old_board(old, "plain"))
    assert.equal("ok 1", old("return board:submit('ann', 5)"))
    upgrade_others()
    local board = open("plain")
    assert(board:merge(helpers.fill(require("hiscore").new(), ROWS)))
    assert(board:modify("cy", function(row)
      return { score = row.score + 100 }
    end))
    assert(board:preview("dee", 1) and board:remove_range(3, 3) == 1 and not board:is_sealed())
    assert(store:erase("ann") > 1 and board:seal(false))
    assert.equal("ok 2", old("return board:submit('eve', 7)"))
    assert.equal("ok name\tscore|cy\t110|eve\t7|", old("return board:serialize()"))
    assert.equal("cy eve", helpers.names(board:range()))
  end)

  for what, upgrade in pairs(UPGRADES) do
    for _, when in ipairs({ "already running", "started later" }) do
      it(("%s, cannot write to a board with %s"):format(when, what), function()
        local old = when == "already running" and start_old()
        for number in ipairs(WRITES) do
          local name = "board" .. number
          local board = helpers.fill(open(name, PLAIN), ROWS)
          assert(
            not old or old("_G[%q] = store:board(%q) return #_G[%q]", name, name, name) == "ok 3"
          )
          assert(upgrade(store, name, board))
        end
        old = old or start_old()
        for number, write in ipairs(WRITES) do
          local name = "board" .. number
          local before = contents(store, name)
          local answer =
            old("name = %q board = _G[name] or store:board(name) return " .. write, name)
          assert.same(before, contents(store, name), write)
          assert.equal("failed", answer:match("%a+"), write)

          local board = open(name)
          assert(board:seal(false))
          local outcome = select(2, board:submit_once("token", "zed", 40))
          assert.equal(what == "a token" and "duplicate" or "added", outcome, write)
        end
      end)
    end
  end

  it("cannot write to a board that was created with something new", function()
    local old = start_old()
    for _, what in ipairs({ "a group", "decimals", "a time column" }) do
      assert(UPGRADES[what](store, "new"))
      helpers.fill(open("new"), ROWS)
      local before = contents(store, "new")
      for _, write in ipairs(WRITES) do
        local answer = old("name = 'new' board = store:board(name) return " .. write)
        assert.same(before, contents(store, "new"), write)
        assert.equal("failed", answer:match("%a+"), write)
      end
      assert(store:drop("new"))
    end
  end)
end
