local files = require("spec.support.files")
local hiscore = require("hiscore")
local machines = require("spec.support.machines")
local shell = require("spec.support.shell")

describe("Windows, under Wine,", function()
  local scratch = require("spec.support.scratch")()
  setup(machines.start_wine)
  teardown(machines.stop_wine)

  local ANN = "name\tscore\nAnn\t1\n"
  local BOTH = "name\tscore\nBob\t2\nAnn\t1\n"
  local ADD_BOB = "assert(assert(hiscore.open('scores.tsv')):submit('Bob', 2))"

  local function at(name)
    return scratch.path .. "/" .. name
  end

  local function run(code)
    return machines.run_code("windows", scratch.path, code)
  end

  -- Runs `code` without waiting. Closing the pipe ends its input, and returns true if it succeeded.
  local function start(code)
    local prepared = "local hiscore = require('hiscore') " .. code
    return assert(io.popen(machines.command("windows", scratch.path, "-e", prepared), "w"))
  end

  local function await(name)
    local poll = "for _ in $(seq 600); do test -e %s && exit; sleep 0.05; done; exit 1"
    shell.check(poll:format(shell.quote(at(name))))
  end

  -- Another program, which keeps the file open until the pipe is closed.
  local function hold(name, mode)
    local code = "local file <close> = assert(io.open('%s', '%s')) "
      .. "io.open('held', 'w'):close() io.read() os.remove('held')"
    local holder = start(code:format(name, mode))
    await("held")
    return holder
  end

  it("passes the model test", function()
    assert.equal("\\\n", run("print(package.config:sub(1, 1))"))
    assert.equal("ok\n", machines.run_script("windows", scratch.path, "model"))
  end)

  local long = ("a folder with a long name/"):rep(14) .. "scores.tsv"
  for what, path in pairs({
    ["a UTF-8 path"] = "Zoë 山田 🎮/очки.tsv",
    ["backslashes and new folders"] = "saves\\slot 1/deep\\scores.tsv",
    ["a path of more than 260 characters"] = long,
  }) do
    it("keeps a board at " .. what, function()
      run(([[
        local path = %q
        assert(assert(hiscore.open(path)):submit("Ann", 1))
        assert(assert(hiscore.open(path)):submit("Bob", 2))
        assert(#assert(hiscore.load(path)) == 2)
      ]]):format(path))
      local folder, name = path:gsub("\\", "/"):match("^(.*)/(.*)$")
      assert.equal(BOTH, files.read(at(folder .. "/" .. name)))
      assert.same({ name }, files.list(at(folder)))
    end)
  end

  it("takes a drive letter, the long-path prefix and the system's code page", function()
    run(([[
      local folder = %q
      local board = hiscore.new()
      assert(board:save(folder .. "\\drive.tsv"))
      assert(board:save("\\\\?\\" .. folder .. "\\prefix.tsv"))
      assert(board:save("zo\235.tsv"))
    ]]):format("Z:" .. scratch.path:gsub("/", "\\")))
    assert.same({ "drive.tsv", "prefix.tsv", "zoë.tsv" }, files.list(scratch.path))
  end)

  it("creates nothing until the first write", function()
    local output = run([[
      print(#assert(hiscore.open("new/scores.tsv")), select(3, hiscore.load("new/scores.tsv")))
    ]])
    assert.equal("0\tnot_found\n", output)
    assert.same({}, files.list(scratch.path))
  end)

  it("refuses a path that cannot be a file, and leaves nothing", function()
    files.write(at("file"), "")
    local output = run([[
      for _, path in ipairs({ ".", "new/", "NUL", "new/a?b.tsv", "file/a.tsv", "Q:/a/b.tsv" }) do
        print((select(3, hiscore.new():save(path))))
      end
    ]])
    assert.equal(("io\n"):rep(6), output)
    assert.same({ "file" }, files.list(scratch.path))
  end)

  it("keeps the original as .bak when loading dropped a row", function()
    files.write(at("scores.tsv"), BOTH)
    files.write(at("scores.tsv.bak"), "older")
    run("assert(assert(hiscore.open('scores.tsv', { capacity = 1 })):submit('Cy', 3))")
    assert.equal("name\tscore\nCy\t3\n", files.read(at("scores.tsv")))
    assert.equal("older", files.read(at("scores.tsv.bak")))
    assert.equal(BOTH, files.read(at("scores.tsv.bak.1")))
  end)

  it("backs up the rows of a file that is emptied, ten times at most", function()
    run([[
      local board = assert(hiscore.open("scores.tsv"))
      for score = 1, 13 do
        assert(io.open("scores.tsv", "w")):close()
        assert(board:submit("Ann", score))
      end
    ]])
    assert.equal(11, #files.list(scratch.path))
    assert.equal("name\tscore\nAnn\t1\n", files.read(at("scores.tsv.bak")))
    assert.equal("name\tscore\nAnn\t12\n", files.read(at("scores.tsv.bak.new1")))
    assert.equal("name\tscore\nAnn\t8\n", files.read(at("scores.tsv.bak.new5")))
  end)

  it("leaves a read-only file alone", function()
    files.write(at("scores.tsv"), ANN)
    shell.check("chmod a-w " .. shell.quote(at("scores.tsv")))
    local output = run([[
      local board = assert(hiscore.open("scores.tsv"))
      local rank, message, code = board:submit("Bob", 2)
      print(rank, message:match("read%-only"), code, #board)
    ]])
    assert.equal("nil\tread-only\tio\t1\n", output)
    assert.equal(ANN, files.read(at("scores.tsv")))
    assert.same({ "scores.tsv" }, files.list(scratch.path))
  end)

  it("clears what a crash left, without writing through it", function()
    files.write(at("other"), "kept")
    files.write(at("scores.tsv"), ANN)
    files.write(at("scores.tsv.lock"), "")
    shell.check("cd " .. shell.quote(scratch.path) .. " && ln other scores.tsv.lock.tmp")
    run(ADD_BOB)
    assert.equal(BOTH, files.read(at("scores.tsv")))
    assert.equal("kept", files.read(at("other")))
    assert.same({ "other", "scores.tsv" }, files.list(scratch.path))
  end)

  it("keeps apart the boards of a folder whose names Windows would confuse", function()
    local names =
      { "Easy", "easy", "CON", "con", "nul", "com1", "red/blue", "a:b", "end.", "山田" }
    names[#names + 1] = ("É"):rep(127)
    run(([[
      local store, count = assert(hiscore.folder("boards")), 0
      for name in (%q):gmatch("[^|]+") do
        count = count + 1
        assert(assert(store:board(name)):submit("Ann", count))
      end
      local dropped = assert(store:board("EASY"))
      assert(dropped:submit("Ann", 0))
      assert(store:drop("EASY"))
      assert(select(3, dropped:submit("Ann", 0)) == "not_found")
      assert(#store:names() == count)
    ]]):format(table.concat(names, "|")))
    local store = assert(hiscore.folder(at("boards")))
    assert.equal(#names, #store:names())
    for index, name in ipairs(names) do
      assert.equal(index, store:board(name):score("Ann"), name)
    end
    store:close()
  end)

  it("waits while another program holds the file", function()
    files.write(at("scores.tsv"), ANN)
    local holder = hold("scores.tsv", "rb")
    local writer = start("assert(hiscore.open('scores.tsv', { timeout = 60 }):submit('Bob', 2))")
    await("scores.tsv.lock.tmp")
    shell.check("sleep 1")
    local meanwhile = files.read(at("scores.tsv"))
    assert.is_true(holder:close())
    assert.is_true(writer:close())
    assert.equal(ANN, meanwhile)
    assert.equal(BOTH, files.read(at("scores.tsv")))
  end)

  for _, name in ipairs({ "scores.tsv", "scores.tsv.lock" }) do
    it("is busy when " .. name .. " is held past the timeout, and loses nothing", function()
      files.write(at("scores.tsv"), ANN)
      local holder = hold(name, "ab")
      -- On Windows os.clock is the time that has passed.
      local output = run([[
        local board = assert(hiscore.open("scores.tsv", { timeout = 0.8 }))
        local start = os.clock()
        local rank, _, code = board:submit("Cy", 3)
        local waited = os.clock() - start
        print(rank, code, #board, waited > 0.7 and waited < 4.5)
      ]])
      assert.is_true(holder:close())
      assert.equal("nil\tbusy\t1\ttrue\n", output)
      run(ADD_BOB)
      assert.equal(BOTH, files.read(at("scores.tsv")))
      assert.same({ "scores.tsv" }, files.list(scratch.path))
    end)
  end

  it("loses no score among concurrent writers", function()
    local WRITERS, WRITES = 4, 100
    local code = [[
      local me, writes = 'w%d', %d
      io.open(me, 'w'):close()
      io.read()
      local board = assert(hiscore.open('new/scores.tsv', { timeout = 120 }))
      for n = 1, writes do assert(board:submit(me .. '-' .. n, 1)) board:refresh() end
    ]]
    local pipes, succeeded = {}, 0
    for writer = 1, WRITERS do
      pipes[writer] = start(code:format(writer, WRITES))
      await("w" .. writer)
    end
    for _, pipe in ipairs(pipes) do
      assert(pipe:write("go\n")):flush()
    end
    for _, pipe in ipairs(pipes) do
      succeeded = succeeded + (pipe:close() and 1 or 0)
    end
    assert.equal(WRITERS, succeeded)

    -- The scores are equal, so the rows stand in the order in which they were written.
    local board = assert(hiscore.load(at("new/scores.tsv")))
    local written, turns, previous = {}, 0, nil
    for _, name in board:each() do
      local writer, number = name:match("^(w%d+)%-(%d+)$")
      written[writer] = (written[writer] or 0) + 1
      assert.equal(written[writer], tonumber(number), name)
      turns, previous = turns + (writer == previous and 0 or 1), writer
    end
    assert.equal(WRITERS * WRITES, #board)
    assert.is_true(turns > WRITERS, "the writers never overlapped")
    assert.same({ "scores.tsv" }, files.list(at("new")))
  end)
end)
