local process = require "spec.support.process"
local sqlite = require "hiscore.sqlite"

describe("the command's copy, restore and drop #system", function()
  local command = require "spec.support.command"()
  local opened = {}

  local function open(name, options)
    local store = assert(sqlite.open(command.path("game.db"), { sync = false }))
    opened[#opened + 1] = assert(store:board(name, options))
    store:close()
    return opened[#opened]
  end

  local function close_all()
    while opened[1] do
      table.remove(opened):close()
    end
  end
  after_each(close_all)

  local function mode(path)
    return (command.shell("stat -c %a " .. path).stdout:gsub("\n", ""))
  end

  local function restore()
    return command.succeeds("restore backup.db game.db"):match("Kept what was there as (%S+)%.\n")
  end

  it("restores under open boards, and keeps what it replaces", function()
    local top, sum = open("top"), open("sum", { keep = "sum" })
    assert(top:submit("Ann", 1))
    assert(sum:submit_once("first", "Ann", 1))
    command.succeeds("copy game.db backup.db")
    assert(top:submit("Bob", 2))
    assert(top:seal())
    assert(sum:submit_once("second", "Ann", 10))
    local later = open("later")
    command.shell("chmod 640 game.db")
    local kept = restore()
    assert.equal("Bob 2, Ann 1", command.rows(kept .. " --board top"))
    assert.equal("640", mode(kept))
    assert.same({ 1, false }, { #top, top:is_sealed() })
    sum:submit_once("first", "Ann", 1)
    sum:submit_once("second", "Ann", 10)
    assert.equal(11, sum:score("Ann"))
    assert.equal("not_found", select(3, later:submit("Ann", 1)))
    assert.not_equal(kept, restore())
  end)

  for name, damage in pairs {
    missing = "rm game.db",
    empty = ": >game.db",
    ["no database"] = "echo text >game.db",
    ["cut short"] = "truncate -s 9000 game.db",
    ["damaged in a row"] = [[sqlite3 game.db "UPDATE rows SET line = 'x' || char(9) || 'y'"]],
    ["without a table"] = "sqlite3 game.db 'DROP TABLE catalogue'",
  } do
    it("restores a store that is " .. name, function()
      assert(open("top"):submit("Ann", 1))
      close_all()
      command.succeeds("copy game.db backup.db")
      local before = command.shell(damage .. "; cat game.db").stdout
      local kept = restore()
      assert.is_true(before == (kept and command.read(kept) or ""))
      assert.equal("Ann 1", command.rows("game.db --board top"))
    end)
  end

  it("restores a store that was removed under an open board", function()
    local top = open("top")
    open("another")
    assert(top:submit("Ann", 1))
    command.succeeds("copy game.db backup.db")
    assert(top:submit("Bob", 2))
    os.remove(command.path("game.db"))
    restore()
    assert(top:submit("Cy", 3))
    assert.equal("Cy 3, Ann 1", command.rows("game.db --board top"))
  end)

  it("refuses a backup that is missing, empty or damaged, and a file that is no store", function()
    assert(open("top"):submit("Ann", 1))
    close_all()
    assert(sqlite.open(command.path("none.db"))):close()
    command.write("scores.tsv", "Ann\t1\n")
    command.write("cut.db", command.read("game.db"):sub(1, 9000))
    command.shell([[cp game.db bad.db; sqlite3 bad.db "UPDATE rows SET line = 'x' || char(9) || 'y'"
      sqlite3 foreign.db 'CREATE TABLE t (a)']])
    command.refuses(1, "there is no store", "restore bakcup.db game.db")
    command.refuses(1, "no boards", "restore none.db game.db")
    command.refuses(1, "use another backup", "restore cut.db game.db")
    command.refuses(1, "use another backup", "restore bad.db game.db")
    command.refuses(2, "both", "restore game.db ./game.db")
    command.refuses(1, "not a folder or an SQLite", "restore game.db scores.tsv")
    command.refuses(1, "another program", "restore game.db foreign.db")
  end)

  it("gives a copy the mode of its database", function()
    assert(open("top"):submit("Ann", 1))
    for file, folder in pairs { ["600"] = "700", ["664"] = "775" } do
      command.shell(("chmod %s game.db"):format(file))
      command.succeeds(("copy game.db new/%s.db"):format(file))
      command.succeeds(("copy game.db %s/"):format(file))
      assert.same({ file, folder }, { mode("new/" .. file .. ".db"), mode(file) })
    end
    command.shell("mkdir -m 700 private")
    command.succeeds("copy game.db private")
    assert.equal("700", mode("private"))
  end)

  it("leaves no part of a copy that is killed", function()
    assert(open("a"):submit("Ann", 1))
    assert(open("b"):submit("Bob", 1))
    close_all()
    command.succeeds("copy game.db folder/")
    assert(sqlite.open(command.path("empty.db"))):close()
    -- The process ends at its second board, as abruptly as by a signal.
    command.write(
      "die.lua",
      [[local output, reports = require "hiscore.cli.output", 0
      function output.progress(label)
        reports = reports + (label:find("^Copying") and not label:find(" 1 of") and 1 or 0)
        if reports == 2 or label:find("2 of") then os.exit(137) end
      end
      require "hiscore.cli.main"(arg)]]
    )
    for _, source in ipairs { "game.db", "folder/" } do
      for _, target in ipairs { "new.db", "new/", "empty.db" } do
        local paths = ("package.path, package.cpath = %q, %q"):format(package.path, package.cpath)
        local words = { process.lua, "-e", paths, command.path("die.lua"), "copy" }
        words[6], words[7] = command.path(source), command.path(target)
        assert.equal(137, process.run(words).status)
        assert.equal("", command.shell("ls -d new.db new").stdout)
        assert.matches("no boards", (command.succeeds("check empty.db")))
      end
    end
    command.succeeds("copy folder/ empty.db")
    assert.equal("Bob 1", command.rows("empty.db --board b"))
  end)

  it("drops a board only with --yes", function()
    for _, store in ipairs { "game.db", "folder/" } do
      command.succeeds("submit --create --board top " .. store .. " Ann 1")
      local before = command.snapshot()
      assert.matches("would delete .* 1 row", (command.succeeds("drop --board top " .. store)))
      assert.equal(before, command.snapshot())
      command.refuses(1, "there is no board", "drop --yes --board tpo " .. store)
      command.succeeds("drop --yes --board top " .. store)
      command.refuses(1, "there is no board", "show --board top " .. store)
    end
  end)
end)
