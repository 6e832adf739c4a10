local sqlite = require "hiscore.sqlite"

describe("the command's process #system", function()
  local command = require "spec.support.command"()

  local function write_rows(name, count, score)
    local lines = {}
    for number = 1, count do
      lines[number] = ("p%d\t%d\n"):format(number, score or count + 1 - number)
    end
    command.write(name, table.concat(lines))
  end

  it("has help with an example for each command, and completions", function()
    local count = 0
    for name in command.succeeds("--help"):match("Commands:(.*)"):gmatch("\n   (%l+)  ") do
      if name ~= "completion" then
        count = count + 1
        assert.matches("Example:\n   hiscore " .. name, (command.succeeds(name .. " --help")))
      end
    end
    assert.is_true(count >= 21)
    for _, shell in ipairs { "bash", "zsh", "fish" } do
      assert.matches("around", (command.succeeds("completion " .. shell)))
    end
    assert.equal("hiscore " .. require("hiscore")._VERSION .. "\n", (command.succeeds("--version")))
  end)

  it("gives status 2 and one line for wrong usage", function()
    write_rows("f.tsv", 1)
    for arguments, text in pairs {
      ["shw f.tsv"] = "Did you mean 'show'",
      ["show"] = 'see "hiscore show --help"',
      ["show f.tsv --count 0"] = "whole number",
      ["show f.tsv --page 2 --around p1"] = "can not be used together",
      ["show f.tsv --keep most"] = "must be one of",
      ["show f.tsv --encoding ebcdic"] = "--encoding",
      ["show f.tsv --keep sum --capacity 3"] = "--capacity",
      ["show f.tsv --columns name,score:money"] = "type",
      ["submit f.tsv Ann -5"] = 'put "--" before it',
      ["show http://example.invalid/"] = "redis://",
    } do
      command.refuses(2, text, arguments)
    end
    command.refuses(1, 'ends in ".db" or "/"', "submit game --board top --create Ann 1")
  end)

  it("gives a way out that works", function()
    command.write("points.csv", "Player,Points\nAnn,12\n")
    command.succeeds("submit g.db --board top --create Bob 1")
    command.refuses(1, "label the file's columns name, score", "import points.csv g.db --board top")
    command.refuses(1, "there is no folder typo/", "export g.db --board top typo/out.csv")
    command.refuses(2, "leave out --format json", "export g.db --board top out.csv --format json")
    command.refuses(1, '"show"', "boards points.csv")
    command.refuses(2, 'the type of column "a"', "show points.csv --columns a:money")
    command.succeeds("import points.csv g.db --board list --create --order ''")
    command.refuses(2, "into a new board with --order", "stats g.db --board list")
    command.refuses(2, "writes JSON", "submit n.json Ann 5 --create")
    command.refuses(2, "writes JSON", "import points.csv n.json --create")
    command.write("f.tsv", "name\tscore\n'@cy\t3\n")
    command.refuses(1, "an export", "submit f.tsv @cy 50 --keep best")
    command.refuses(2, "that a server serves", "show g.db --board top --period day")
    command.refuses(2, "that a server serves", "remove g.db --board top Bob --position 1")
    command.refuses(1, "has no players", "ban g.db Bob")
    assert.matches("case too", (select(2, command.succeeds("erase g.db bob"))))
  end)

  it("checks a folder, and names the files in it that are no boards", function()
    command.succeeds("submit s/ --board top --create Ann 1")
    command.write("s/normal.csv", "Ann,1\n")
    assert.matches("normal.csv", (select(2, command.succeeds("check s/"))), 1, true)
  end)

  it("ends quietly on a closed pipe, and fails on a full disk", function()
    write_rows("f.tsv", 30000)
    for _, prefix in ipairs { "", "trap '' PIPE; " } do
      local result = command.shell(prefix .. "hiscore export f.tsv - --format json | head -n 1")
      assert.same({ "[\n", "" }, { result.stdout, result.stderr })
    end
    command.refuses(1, "cannot write the output", "show f.tsv >/dev/full")
  end)

  it("stops at Ctrl-C with one line, and removes the board that it was making", function()
    write_rows("f.tsv", 200000)
    local result = command.shell([[
      eval "$HISCORE import f.tsv new.db --board top --create &"
      until [ "$(cat new.db*-wal 2>/dev/null | wc -c)" -gt 500000 ]; do sleep 0.01; done
      kill -INT $!; wait $!; echo $?; ls]])
    assert.same({ "1\nf.tsv\n", "hiscore: interrupted!\n" }, { result.stdout, result.stderr })
  end)

  it("shows progress only on a terminal", function()
    write_rows("f.tsv", 20001)
    local line = [[script -qec "$HISCORE import f.tsv new.db --board top --create" /dev/null]]
    assert.matches(
      "Importing [^\r]* 49%% of 20,001 rows.*\r\27%[Khiscore: created",
      command.shell(line).stdout
    )
    assert.equal("", select(2, command.succeeds("copy new.db other.db")))
  end)

  it("refuses a total past its bound before the first batch", function()
    local store = assert(sqlite.open(command.path("g.db")))
    local board =
      assert(store:board("top", { keep = "sum", columns = { "name", { "score", max = 9 } } }))
    assert(board:submit("p10001", 5))
    board:close()
    store:close()
    write_rows("f.tsv", 10001, 5)
    command.refuses(1, "9", "import f.tsv g.db --board top --add")
  end)

  it("reads a backup without changing a byte, and finds damage that no board meets", function()
    write_rows("f.tsv", 900)
    command.succeeds("import f.tsv g.db --board top --create")
    command.succeeds("submit g.db --board top Ann 1")
    assert.equal(0, command.shell([[sqlite3 g.db "VACUUM INTO 'backup.db'"]]).status)
    local sound = command.read("backup.db")
    command.succeeds("check backup.db")
    command.succeeds("copy backup.db restored.db")
    assert.is_true(sound == command.read("backup.db"))

    -- The header's count of free pages, which reading never uses.
    command.write("backup.db", sound:sub(1, 36) .. "\0\0\0\7" .. sound:sub(41))
    local result = command.shell("hiscore check backup.db")
    assert.equal(1, result.status)
    assert.matches("^hiscore: [^\n]*the database is damaged: [^\n]*backup\n$", result.stderr)
    command.write("backup.db", sound:sub(1, 9000))
    command.refuses(1, "restore the store", "show backup.db --board top")
    command.refuses(1, "restore the store", "copy backup.db new.db")
    command.write("backup.db", "")
    command.refuses(1, "there is no store", "boards backup.db")
  end)
end)
