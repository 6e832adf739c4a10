-- A fresh SQLite database for each spec of the block that calls this.
local busted = require("busted")
local assert = require("luassert")
local child = require("spec.support.child")
local process = require("spec.support.process")
local shell = require("spec.support.shell")
local sqlite = require("hiscore.sqlite")

return function()
  local scratch = require("spec.support.scratch")()
  local database, boards = {}, {}

  -- The board "easy", on a connection of its own. Fails as `open` or `board` does.
  function database.open(options)
    local store, message, code = sqlite.open(database.path, { sync = false })
    if not store then
      return nil, message, code
    end
    local board
    board, message, code = store:board("easy", options)
    store:close()
    boards[#boards + 1] = board
    return board, message, code
  end

  function database.close_all()
    while #boards > 0 do
      table.remove(boards):close()
    end
  end

  -- Runs SQL in another process, and returns what it prints.
  function database.sql(statements)
    return shell.check(
      ("sqlite3 %s %s"):format(shell.quote(database.path), shell.quote(statements))
    )
  end

  -- The manual's commands. `backup` returns the path of the copy.
  function database.backup(name)
    local copy = database.folder .. "/" .. (name or "copy.db")
    database.patiently(("VACUUM INTO '%s'"):format(copy))
    return copy
  end

  function database.restore(copy)
    database.patiently((".restore '%s'"):format(copy))
  end

  function database.patiently(command)
    local words = 'sqlite3 -cmd ".timeout 5000" %s %s'
    return shell.check(words:format(shell.quote(database.path), shell.quote(command)))
  end

  -- Runs `code` in another process, with the board as `board`, and returns what it prints.
  function database.elsewhere(code)
    local opening =
      "local board = assert(assert(require('hiscore.sqlite').open(%q)):board('easy')) "
    local result = process.run(child.command(opening:format(database.path) .. code))
    assert.equal("", result.stderr)
    return result.stdout
  end

  -- A board of `count` players, p1 with 1 point and so on.
  function database.fill(count, options)
    local board, rows = assert(database.open(options)), {}
    for number = 1, count do
      rows[number] = { name = "p" .. number, score = number }
    end
    assert.equal(count, board:submit_all(rows))
    return board
  end

  -- Lua code for a child process that opens the same board.
  function database.opener(sync)
    local code = "assert(require('hiscore.sqlite').open(%q, { sync = %s, timeout = 30 }))"
    return code:format(database.path, tostring(sync)) .. ":board('easy', { keep = 'best' })"
  end

  busted.before_each(function()
    database.folder, database.path = scratch.path, scratch.path .. "/scores.db"
  end)
  busted.after_each(database.close_all)
  return database
end
