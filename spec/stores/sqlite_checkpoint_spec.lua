local child = require "spec.support.child"
local files = require "spec.support.files"
local process = require "spec.support.process"
local shell = require "spec.support.shell"
local sqlite = require "hiscore.sqlite"

describe("SQLite's checkpoints #system", function()
  local database = require "spec.support.database"()

  local function opening(timeout)
    local code = "local store = assert(require('hiscore.sqlite').open(%q, "
      .. "{ sync = false, timeout = %s })) local board = assert(store:board('easy')) "
    return code:format(database.path, timeout)
  end

  -- Runs `code` under spec/c/stall_checkpoint.c, and returns what it prints.
  local function run_watched(code, env)
    local library = database.folder .. "/stall.so"
    local compile = "cc -shared -fPIC -Wl,-z,nodelete -o %s spec/c/stall_checkpoint.c -lsqlite3"
    shell.check(compile:format(shell.quote(library)))
    local loading = ("assert(package.loadlib(%q, 'luaopen_stall_checkpoint'))() "):format(library)
    local command = child.command(loading .. opening(0.05) .. code)
    command.env = env
    local result = process.run(command)
    assert.same({ 0, "" }, { result.status, result.stderr })
    return result.stdout
  end

  it("lose nothing if another process writes while one is held up", function()
    local other = child.command(
      opening(0.02)
        .. "print(select(3, board:submit('other' .. #board, 1)) == 'busy' and '-' or '+')"
    )
    for index, word in ipairs(other) do
      other[index] = shell.quote(word)
    end
    local printed = run_watched(
      "for number = 1, 1400 do assert(board:submit('p' .. number, number)) end",
      { MEANWHILE = table.concat(other, " ") }
    )
    assert.matches("[+-]", printed)
    assert.equal(1400 + select(2, printed:gsub("%+", "")), #assert(database.open()))
    assert.is_true(sqlite.check(database.path))
    assert.not_matches("unguarded", printed)
  end)

  for name, code in pairs {
    erasing = "store:erase('Ann')",
    closing = "board:close() store:close()",
    ["saving a removed WAL"] = "os.remove(path .. '-wal') board:submit('Bob', 1)",
  } do
    it("copy nothing without the write lock when " .. name, function()
      local start = ("local path = %q assert(board:submit('Ann', 1)) "):format(database.path)
      assert.equal("", run_watched(start .. code, { CONTENDED = "1" }))
    end)
  end

  it("keep the WAL small under several writers", function()
    local board, pipes = assert(database.open()), {}
    for number = 1, 3 do
      local code = "for n = 1, 2000 do assert(board:submit('%d-' .. n, n)) end"
      pipes[number] = child.start(opening(30) .. code:format(number))
    end
    for _, pipe in ipairs(pipes) do
      assert.equal("", pipe:read("*a"))
      pipe:close()
    end
    assert.equal(6000, #board)
    assert.is_true(#files.read(database.path .. "-wal") < 17 * 2 ^ 20)
  end)

  it("put everything into the main file on request, without waiting for a writer", function()
    local store, other = assert(sqlite.open(database.path)), assert(sqlite.open(database.path))
    local source = assert(sqlite.open(database.folder .. "/source.db"))
    assert(source:board("hard")):close()
    assert(source:copy(other, function()
      assert.is_false(store:checkpoint())
    end))
    local board = assert(store:board("easy"))
    assert(board:submit("Ann", 1))
    assert.is_true(store:checkpoint())
    shell.check(("cd %s && cp scores.db plain.db"):format(shell.quote(database.folder)))
    local plain = assert(sqlite.open(database.folder .. "/plain.db"))
    assert.equal(1, assert(plain:board("easy")):score("Ann"))
    for _, open in ipairs { board, store, other, source, plain } do
      open:close()
    end
  end)
end)
