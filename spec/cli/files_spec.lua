describe("the command, on a file", function()
  local command = require "spec.support.command"()

  for _, case in ipairs {
    { "golf scores", "name\tscore\nAnn\t68\nBob\t70\nCy\t75\n", "Dee 60", "Dee\t60\n" },
    {
      "no score",
      "Driver,Laps,Car\r\nAnn,3,007\r\nBob,9,x\r\nCy,5,y\r\n",
      "Dee 4 car=z",
      "Dee,4,z\r\n",
    },
    { "ranks in words", "rank,name,score\nPvt,Ann,1\nSgt,Bob,5\nPvt,Cy,2\n", "Dee 9", ",Dee,9\n" },
  } do
    it("with " .. case[1] .. " keeps the columns and the order of rows", function()
      command.write("f.txt", case[2])
      assert.matches("at the end", (command.succeeds("submit f.txt " .. case[3])))
      command.succeeds("remove f.txt Bob")
      assert.equal(case[2]:gsub("[^\n]*Bob[^\n]*\n", "") .. case[4], command.read("f.txt"))
      command.refuses(2, "--order", "submit f.txt --keep best Ann 1")
    end)
  end

  it("ranks by the flags, and reads a key as a duration if it must", function()
    command.write("laps.csv", "Driver,Lap time\nAnn,1:10.5\nBob,1:06.03\nAnn,1:08\n")
    local expected = "rank  Driver  Lap time\n----------------------\n   1  Bob     1:06.030\n"
      .. "   2  Ann     1:08.000\n"
    assert.equal(expected, (command.succeeds("show laps.csv --order 'lap time' --keep best")))
    command.refuses(2, "--order", "stats laps.csv")
    command.refuses(2, "Driver, Lap_time", "show laps.csv --order speed")
  end)

  it("reads as numbers only what a board would write back", function()
    local text =
      "name,score,code,a,b\nAnn,2,12e-3456,-0.30000000000000004,-1e-7\nBob,1,5,1,-1e+300\n"
    command.write("f.csv", text)
    assert.matches(
      '"code":"12e-3456","a":-0.30000000000000004,"b":-1e-07}',
      command.succeeds("show f.csv --json"),
      1,
      true
    )
  end)

  it("makes a file even for no rows", function()
    command.succeeds("import - new.csv --create", "name,score\n")
    assert.equal("name,score\n", command.read("new.csv"))
  end)

  it("never drops a column that --columns leaves out", function()
    command.write("f.csv", "name,score,level\nAnn,1,2\n")
    command.refuses(1, 'drop the column "level"', "submit f.csv --columns name,score Bob 2")
  end)

  it("reads 64-bit scores and templates", function()
    command.write("big.tsv", "Ann\t9007199254740993\nBob\t9007199254740992\n")
    assert.equal("Ann 9007199254740993, Bob 9007199254740992", command.rows("big.tsv"))
    command.write("two.lst", "ANN\n30\nBOB\n5\n")
    command.succeeds("submit two.lst --format '{name}\\n{score}' CY 9")
    assert.equal("ANN\n30\nCY\n9\nBOB\n5\n", command.read("two.lst"))
  end)

  it("names the flag that settles a doubt, and lists bad lines", function()
    command.write("f.csv", "name,score\nAnn,90\nBob,1.200\n")
    command.refuses(
      1,
      'f.csv:3: score "1.200" could be thousands or a fraction; set --decimal',
      "show f.csv"
    )
    assert.equal("Ann 90, Bob 1.2", command.rows("f.csv --decimal ."))
    command.write("f.csv", "name,score\nAnn,x\nBob,1\nCy,2y\n")
    command.refuses(1, '--on-error "skip"', "show f.csv")
    local result = command.shell("hiscore check f.csv")
    assert.equal(1, result.status)
    assert.matches("^f.csv: line 2: [^\n]+\nf.csv: line 4: [^\n]+\n$", result.stdout)
    assert.matches("skipped f.csv:4", select(2, command.succeeds("show f.csv --on-error skip")))
  end)

  it("draws a histogram of any scores", function()
    for _, scores in ipairs { "a,5\nb,5\n", "a,0.1\nb,0.3\n", "a,1e308\nb,-1e308\n", "a,0\n" } do
      command.write("f.csv", scores)
      local bars, counted = command.succeeds("stats f.csv"):match("share\n%-+\n(.*)"), 0
      for count in bars:gmatch(" *%S+ +(%d+)[^\n]*\n") do
        counted = counted + tonumber(count)
      end
      assert.equal(select(2, scores:gsub("\n", "")), counted)
    end
  end)

  it("escapes what could steer a terminal", function()
    command.write("f.csv", 'name,score,note\n"A\226\128\174nn",1,"\27[2J"\n')
    local printed = command.succeeds("show f.csv")
      .. command.succeeds("show f.csv --json")
      .. command.succeeds("stats f.csv")
      .. command.refuses(1, "no player", "remove f.csv \"$(printf 'x\\033[2J\\342\\200\\256')\"")
    assert.not_matches("\27", printed)
    assert.not_matches("\226\128\174", printed)
  end)

  it("guards every start of a formula in CSV", function()
    local starts = { "=", "+", "-", "@", "\\t", "\\r", "\\n", "＝", "＋", "－", "＠" }
    for i, start in ipairs(starts) do
      starts[i] = ('{"name": "p%d", "score": %d, "note": "%sx"}'):format(i, 20 - i, start)
    end
    command.succeeds("import - f.tsv --create", "[" .. table.concat(starts, ",") .. "]")
    local _, guarded = command.succeeds("export f.tsv - --format csv"):gsub("p%d+,%d+,\"?'", "")
    assert.equal(#starts, guarded)
  end)

  it("refuses two values for one column", function()
    command.write("f.csv", "name,score\nAnn,1\n")
    command.refuses(2, "name is given twice", "submit f.csv Bob 2 name=Cy")
    command.refuses(2, "score is given twice", "submit f.csv Bob score=3 2")
    command.refuses(2, "score is given twice", "update f.csv Ann score=3 Score=2")
  end)

  it("knows the file of a folder's board as that board", function()
    local long = ("x"):rep(64)
    for board, file in pairs { Top = "%54op.tsv", [long .. "y"] = long .. ".d/y.tsv" } do
      command.succeeds("submit s/ --create Ann 1 --board " .. board)
      command.refuses(2, "same file", ("import s/%s s --board %s"):format(file, board))
      command.refuses(2, "would overwrite", ("export s --board %s ./s/%s"):format(board, file))
    end
    command.succeeds("import s/%54op.tsv s --board other --create")
  end)

  it("never exports one format under the extension of another", function()
    command.write("f.csv", "name,score\nAnn,1\n")
    command.refuses(2, "leave out --format csv", "export f.csv out.json --format csv")
  end)

  it("refuses a pipe, which it would take for an empty board", function()
    local result = command.shell("echo Ann,1 | hiscore show /dev/stdin")
    assert.same({ 2, "" }, { result.status, result.stdout })
    assert.matches("is a pipe", result.stderr)
  end)

  it("hides the password of a mistyped URL, and makes no file of it", function()
    for _, start in ipairs { ":", "default:", "redis//:", "redis:", " redis://:", "redis:/:" } do
      local result = command.shell(("hiscore boards '%ss3cret@127.0.0.1'"):format(start))
      assert.matches("127.0.0.1", result.stderr, 1, true)
      assert.not_matches("s3cret", result.stderr)
    end
    command.refuses(2, "not a path", "submit ' redis://:s3cret@127.0.0.1' --create Ann 1")
  end)

  it("removes the folders that it made for a copy that failed", function()
    command.shell("mkdir s empty; (echo name,score; echo Ann,x) > s/bad.tsv")
    command.refuses(1, "not a number", "copy s empty/a/b/new.db")
    command.refuses(1, "not a number", "copy s a/b/")
  end)

  it("gives a new board the first column of text as its players", function()
    command.succeeds("import - g.db --board top --create", "player,points\nAnn,5\nBob,9\n")
    assert.equal('Erased 1 row of "Ann".\n', (command.succeeds("erase g.db Ann")))
  end)

  it("imports a player's last score though the file has better ones", function()
    command.succeeds("submit g.db --board top --create --keep last --capacity 2 Ann 100")
    command.succeeds("import - g.db --board top", "Bob,5\nCy,6\nAnn,1\n")
    assert.not_matches("Ann 100", command.rows("g.db --board top"))
  end)

  it("lists a folder with the flag that its message asks for", function()
    command.shell("mkdir s")
    command.write("s/top.tsv", "name,score\nAnn,x\nBob,1\n")
    command.refuses(1, '--on-error "skip"', "boards s")
    assert.matches("top +1 ", (command.succeeds("boards s --on-error skip")))
  end)

  it("never exports over its source or a store", function()
    command.succeeds("submit f.csv --create Ann 1")
    command.succeeds("submit g.db --board top --create Ann 1")
    command.refuses(2, "would overwrite", "export f.csv ./f.csv")
    command.refuses(2, "is a store", "export f.csv g.db --format csv")
    command.refuses(2, "must end in", "export f.csv f.xls")
    command.refuses(2, "same file", "import f.csv ./f.csv")
    command.refuses(1, "hiscore copy", "import g.db f.csv")
  end)
end)

describe("importing JSON", function()
  local command = require "spec.support.command"()

  for name, text in pairs {
    objects = '[{"name":"Zoë","score":2.5},{"name":"7","score":2.5},{"name":"A","score":1}]',
    ["other spellings"] = '\239\187\191[\r\n {"Score": "2.5", "NAME": "Zo\\u00eb", "rank": 1},\r\n'
      .. ' {"name": 7, "score": 25e-1}, {"name": "A", "score": 1.0}\r\n]\r\n',
    pairs = '[["Zoë", 2.5], ["7", 2.5], ["A", 1]]',
    names = '{"A": 1, "Zoë": 2.5, "7": 2.5}',
  } do
    it("reads " .. name .. ", and keeps the order of ties", function()
      command.succeeds("import - new.tsv --create", text)
      assert.equal("Zoë 2.5, 7 2.5, A 1", command.rows("new.tsv"))
    end)
  end

  for text, cause in pairs {
    ['[{"name":"A","score":1}'] = "not valid JSON",
    ['{"A":{"score":5},"B":7}'] = "item 2: the file should hold",
    ['{"easy":[["A",1]],"hard":[]}'] = 'several lists, such as "easy" and "hard"',
    ['[{"name":"A","score":1},{"name":"B"}]'] = 'item 2: it has no "score"',
    ['[{"name":"A","score":null}]'] = 'item 1: it has no "score"',
    ['[{"name":"A","score":1,"score":2}]'] = "score is there twice",
    ['[{"name":"A","score":1,"tags":[]}]'] = "tags is not a number or a string",
    ['[["A",1,2]]'] = "it should be [name, score]",
    ['[["A",1],{"name":"B","score":2}]'] = "item 2",
    ['[["A",1e999]]'] = "item 1",
    ["\255\254[\0]\0"] = "UTF-16",
    ['{"A":1,200,"B":3}'] = "a value has no name",
    ['[{"name":"A","score":1,200}]'] = "item 1: a value has no name",
    ['["A":1]'] = 'a list holds a ":"',
    ["12"] = "should hold a list",
  } do
    it("names the cause: " .. cause, function()
      command.write("in.json", text)
      command.refuses(1, cause, "import in.json new.db --board top --create")
    end)
  end

  it("refuses the flags that only text takes", function()
    command.refuses(2, "do not apply", "import - f.tsv --create --decimal ,", '{"A": "1.200"}')
  end)

  it("says which fields the board does not have", function()
    command.succeeds("submit top.tsv --create A 1")
    local _, told =
      command.succeeds("import - top.tsv --add", '[{"name":"B","score":2,"age":3,"position":"GK"}]')
    assert.matches('left out the column "position"', told)
    assert.matches('left out the column "age"', told)
  end)
end)
