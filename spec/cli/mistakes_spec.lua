-- Ordinary slips at the command line, and ordinary files, lose and misread nothing.
local dkjson = require "dkjson"

describe("the command #system", function()
  local command = require "spec.support.command"()
  local GOLF = "name,score\nAnn,68\nBob,70\nCy,70\nDee,75\nEve,80\n"

  local function created(text, flags)
    command.shell("rm -f new.db*")
    local told =
      select(2, command.succeeds("import - new.db --board b --create " .. (flags or ""), text))
    return command.succeeds("export new.db --board b - --format csv"), told
  end

  it("replaces a file by an export only when told to, and keeps its mode", function()
    command.write("old.csv", "Ann,1\n")
    for _, name in ipairs { "live.tsv", "live.csv", "live.json" } do
      command.write(name, "Bob\t2\n")
      command.shell("chmod 600 " .. name)
      command.refuses(2, "--replace", "export old.csv " .. name)
      command.succeeds("export old.csv --replace " .. name)
      assert.equal("Ann 1", command.rows(name))
      assert.matches("^%-rw%-%-%-%-%-%-%-", command.shell("ls -l " .. name).stdout)
    end
  end)

  it("counts an import twice only with --add", function()
    for place, rows in pairs {
      ["f.tsv"] = "Ann 5, Ann 5",
      ["s/ --board b"] = "Ann 5, Ann 5",
      ["g.db --board b --keep sum"] = "Ann 10",
    } do
      command.succeeds("import - --create " .. place, "Ann,5\n")
      command.refuses(2, "--add", "import - --create " .. place, "Ann,5\n")
      command.succeeds("import - --add " .. place, "Ann,5\n")
      assert.equal(rows, command.rows(place))
    end
    command.succeeds("import - f.tsv --keep best", "Ann,5\n")
  end)

  it("takes the players from the column that says so, or the only text, or asks", function()
    for _, header in ipairs { "country,player,score", "land,User Name,score", "id,nick,score" } do
      assert.equal(
        header .. "\nNZ,Bob,6\nNZ,Ann,5\n",
        (created(header .. "\nNZ,Ann,5\nNZ,Bob,6\n", "--keep best"))
      )
    end
    assert.equal(
      "lap,pilot,score\n1:05,Bob,6\n1:05,Ann,5\n",
      (created("lap,pilot,score\n1:05,Ann,5\n1:05,Bob,6\n", "--keep best"))
    )
    for _, text in ipairs {
      "land,pilot,score\nNZ,Ann,5\n",
      '[{"land":"NZ","pilot":"Ann","score":5}]',
    } do
      command.refuses(
        2,
        "land or pilot; name one with --id",
        "import - f.tsv --create --keep best",
        text
      )
    end
  end)

  for name, case in pairs {
    ["a label that starts with a digit"] = { "name,score,1st_half\nAnn,10,3\n" },
    ["a year as a label"] = { "name,score,2024\nAnn,10,3\n" },
    ["years as labels"] = { "Player,2023,2024\nAnn,10,3\n", nil, "--order 2024" },
    ["a title that ends in a number"] = {
      "Season,2026\n\nName,Points\nAnn,100\n",
      "Name,Points\nAnn,100\n",
    },
    ["a count of retirements"] = { "Team,Pts,DNF\nA,10,3\n", nil, "--order Pts" },
    ["positions that are no ranks"] = { "name,position,score\nAnn,7,10\nBob,11,5\n" },
    ["apostrophes of its own"] = {
      "name\tscore\n'-'\t2\n-A-\t1\n",
      "name,score\n''-',2\n'-A-,1\n",
    },
    ["numbered players"] = {
      "id,name,points\n1,Ann,5\n2,Bob,9\n",
      "id,name,points\n2,Bob,9\n1,Ann,5\n",
    },
    ["only unknown labels"] = { "team,1st,2nd\nA,10,3\n", nil, "--order 1st" },
    ["blanks after commas"] = {
      "name, score, level, car\nBo, 9, 2, y\nAnn Lee, 4, 1, x\nCy, 3, 1, z\nDi, 2, 1, z\n",
      "name,score,level,car\nBo,9,2,y\nAnn Lee,4,1,x\nCy,3,1,z\nDi,2,1,z\n",
    },
    ["titles"] = {
      "[scores]\nMarch, 2026,\nname,score,car\nAnn,1,x\n",
      "name,score,car\nAnn,1,x\n",
    },
    ["ranks"] = { "Rank,Name,Score\n1,Ann,10\n2,Bob,5\n", "name,score\nAnn,10\nBob,5\n" },
    ["places"] = { "Pos.;Team;Pts\n1st;A;10\n2nd;B;5\n", "Team,Pts\nA,10\nB,5\n" },
    ["one column of numbers"] = { "name,points\nAnn,5\nBob,9\n", "name,points\nBob,9\nAnn,5\n" },
  } do
    it("imports a file with " .. name, function()
      assert.equal(case[2] or case[1], (created(case[1], case[3])))
    end)
  end

  it("asks for the id before it merges rows by one that is in doubt", function()
    for _, text in ipairs {
      "steamid,country,score\n76561198000000001,NZ,10\n76561198000000002,NZ,8\n",
      "player_id,player_name,score\n101,Ann,10\n102,Ann,8\n",
      "startnr,club,score\n7,A,10\n9,A,8\n",
      "Name,Surname,Score\nAnn,Lee,10\nAnn,Wu,8\n",
      '{"u1":{"name":"Ann","score":5},"u2":{"name":"Ann","score":7}}',
    } do
      command.refuses(2, "--id", "import - f.tsv --create --keep best", text)
      command.refuses(2, "--id", "import - f.tsv --create --keep sum", text)
    end
    local text = "id,name,score\n1,Ann,10\n2,Ann,8\n"
    assert.equal(text, (created(text, "--keep best --id id")))
  end)

  it("asks which end is best, where neither the label nor the rows show it", function()
    for _, text in ipairs {
      "name,time\nAnn,61.5\nBob,70\nAnn,58\n",
      "name,strokes\nAnn,68\n",
      "name,survived\nAnn,2:00\nBob,1:00\n",
      "name,level,winnings\nAnn,1,$900\nBob,2,$50\n",
      "name,year,result\nAnn,2026,50%\nBob,2025,98%\n",
    } do
      command.refuses(2, "--order", "import - f.tsv --create --keep best", text)
    end
    assert.matches("kills desc", (select(2, created("name,kills\nAnn,9\nBob,2\n"))))
  end)

  it("does not take a first row without a score for a header", function()
    command.refuses(1, ":1:", "import - f.tsv --create", "Ann,DNF\nBob,8\nCy,7\n")
    command.write("f.csv", "Ann,Reds,n/a\nBob,Blues,80\n")
    assert.matches('"field1":"Ann"', (command.succeeds("show f.csv --json")))
  end)

  it("names the score files that a copy of a folder leaves out", function()
    command.shell("mkdir s; for f in Hard.tsv normal.csv easy.tsv; do echo Ann,5 > s/$f; done")
    local told = select(2, command.succeeds("copy s t/"))
    assert.truthy(told:find("Hard.tsv") and told:find("normal.csv") and not told:find("easy"))
  end)

  it("says when --keep drops rows of a file", function()
    command.write("f.csv", "Ann,10\nAnn,9\n")
    assert.matches("1 row of", (select(2, command.succeeds("submit f.csv Cy 1 --keep best"))))
  end)

  it("asks which member of a JSON object holds the scores", function()
    for _, other in ipairs {
      '"scores":{"Ann":5},"recent":[["Cy",1]]',
      '"top":{"Ann":5},"recent":[["Cy",1]]',
      '"scores":{"Ann":5},"players":[]',
    } do
      command.refuses(1, "several", "import - f.tsv --create", "{" .. other .. "}")
    end
  end)

  it("shows a file without a header in the types that its values have", function()
    command.write("f.tsv", "Ann\t1:23.5\n")
    assert.matches('"field2":"1:23.5"', (command.succeeds("show f.tsv --json")))
    command.write("f.tsv", "Ann\t30\t90\nBob\t1.234\t1.200\n")
    assert.matches('"field2":1.234,"field3":"1.200"', (command.succeeds("show f.tsv --json")))
  end)

  it("asks which of several columns of numbers ranks a new board", function()
    command.refuses(
      2,
      "(kills, deaths) with --order",
      "import - f.tsv --create",
      "name,kills,deaths\nAnn,5,1\n"
    )
    assert.matches("in order of arrival", (select(2, created("name,car\nAnn,x\n", "--order ''"))))
  end)

  it("never writes to a file whose ranks would then be wrong", function()
    command.write("f.csv", "Rank,Name,Score\n1,Ann,10\n")
    for _, line in ipairs { "submit f.csv Cy 50", "remove f.csv Ann", "import - f.csv" } do
      command.refuses(1, 'ranks in the column "Rank"', line)
    end
    command.write("f.csv", "1,Ann,10\n")
    command.refuses(2, "COLUMN=VALUE", "submit f.csv Cy 50")
    command.write("f.csv", "1,Ann,10\n2,Bob,9\n")
    command.refuses(1, "ranks", "submit f.csv Cy 50 --order field3")
  end)

  it("does not guess which end of ascending rows is the best", function()
    command.write("golf.csv", GOLF)
    command.succeeds("export golf.csv golf.json")
    command.write("bare.txt", (GOLF:gsub("^.-\n", ""):gsub("(%a+),(%d+)", "%2 %1")))
    command.write("pairs.json", '[["Ann",68],["Bob",70],["Cy",70],["Dee",75],["Eve",80]]')
    command.write("names.json", '{"Ann":68,"Bob":70,"Cy":70,"Dee":75,"Eve":80}')
    for _, file in ipairs { "golf.csv", "golf.json", "pairs.json", "names.json", "bare.txt" } do
      assert.equal("Ann 68, Bob 70, Cy 70, Dee 75, Eve 80", command.rows(file))
      assert.equal("Ann", dkjson.decode((command.succeeds("show --json " .. file)))[1].name)
      command.refuses(2, '--order "score asc"', "stats " .. file)
      command.refuses(2, "--order", "import " .. file .. " new.tsv --create")
    end
    command.refuses(2, "--order", "submit golf.csv Fay 60")
    command.refuses(2, "--order", "remove golf.csv Ann")
    assert.matches("rank 1", (command.succeeds("submit golf.csv --order 'score asc' Fay 60")))
  end)

  it("asks what a player's second score does, unless the file shows it", function()
    command.write("f.tsv", "Alice\t900\nBob\t5\n")
    command.refuses(2, "--keep", "submit f.tsv Alice 1500")
    command.succeeds("submit f.tsv Alice 1500 --keep all")
    command.succeeds("submit f.tsv Bob 6")
    assert.equal("Alice 1500, Alice 900, Bob 6, Bob 5", command.rows("f.tsv"))
    assert.equal("f.tsv\n", command.shell("ls").stdout)
  end)

  for _, line in ipairs {
    "submit %s Ann 10 --keep best",
    "submit %s Cy 10 --capacity 2",
    "update %s Ann score=1",
    "remove %s Bob",
    "import in.csv %s --keep last",
  } do
    it("backs a file up before " .. line, function()
      local text = "name\tscore\nAnn\t9\nBob\t5\n"
      command.shell("mkdir s; echo Ann,1 > in.csv")
      for path, place in pairs { ["f.tsv"] = "f.tsv", ["s/b.tsv"] = "s --board b" } do
        command.write(path, text)
        command.succeeds(line:format(place))
        assert.equal(text, command.read(path .. ".bak"))
      end
    end)
  end

  for _, text in ipairs {
    '{"version": 2, "scores": [{"name": "Ann", "score": 120}, {"name": "Bob", "score": 5}]}',
    '{"data": {"top": [["Ann", 120], ["Bob", 5]]}}',
    '{"scores": {"Ann": 120, "Bob": 5}}',
    '{"scores": {"Ann": 120, "Bob": 5}, "achievements": []}',
    '{"scores": {"Ann": 120, "Bob": 5}, "settings": {"volume": 3}}',
    '[[120, "Ann"], [5, "Bob"]]',
    '{"name": "Ann", "score": 120}\n{"name": "Bob", "score": 5}\n',
    '{"Bob": {"score": 5}, "Ann": {"score": 120}}',
  } do
    it("shows and imports " .. text, function()
      command.write("save.dat", text)
      assert.equal("Ann 120, Bob 5", command.rows("save.dat"))
      assert.matches("1  Ann +120", (command.succeeds("show save.dat")))
      assert.equal("name,score\nAnn,120\nBob,5\n", (created(text)))
      command.refuses(1, "only reads", "submit save.dat Cy 1")
    end)
  end

  it("guards formulas in an export to TSV, but not in a board's own", function()
    local own = "name\tscore\t+/-\n=1+1\t3\t@x\n'=1+1\t2\t-y\n"
    command.write("f.tsv", own)
    command.succeeds("export f.tsv out.tsv")
    assert.equal("name\tscore\t'+/-\n'=1+1\t3\t'@x\n''=1+1\t2\t'-y\n", command.read("out.tsv"))
    command.succeeds("import out.tsv back.tsv --create --keep best")
    assert.equal(own, command.read("back.tsv"))
  end)

  it("names the cause when it cannot read a file", function()
    local wide = "name,score" .. (",x"):rep(38) .. "\nAnn,1" .. (",2"):rep(38) .. "\n"
    for text, cause in pairs {
      [wide] = "has 40 columns, but a board holds at most 32; name the ones to read in --columns",
      ["[scores]\nAnn=5\n"] = "looks like INI",
      ["[scores]\nAnn,5\n"] = '--on-error "skip"',
      ['return { { name = "Ann", score = 5 } }'] = "Lua, not like rows of scores (save its rows as",
      ['<scores>\n<s name="Ann">5</s>\n</scores>'] = "XML, not like rows of scores (save its",
      ["\200\226\224\237,5\n"] = "--encoding",
    } do
      command.write("f.txt", text)
      command.refuses(1, cause, "show f.txt")
      command.refuses(1, cause, "import f.txt new.tsv --create")
    end
    assert.equal("name,score\nAnn,1\n", (created(wide, "--columns name,score")))
  end)

  it("runs every example of --help", function()
    command.write("old.csv", "Name,Score\nMallory,9999\nAnn,1200\n")
    command.succeeds("submit game.db --board season-1 --create Ann 1")
    command.succeeds("import old.csv game.db --board arcade --create --keep best")
    command.succeeds("copy game.db sound.db")
    local count = 0
    -- Those after `check` come with the server, and need a game.
    local listed = command.succeeds("--help"):match("Commands:(.-\n   check  )")
    for name in listed:gmatch("\n   (%l+)  ") do
      local example = command.succeeds(name .. " --help"):match("Example:\n   hiscore (.*)")
      command.shell("rm -f game.db* backup.db*; cp sound.db game.db")
      command.shell(name ~= "copy" and "cp sound.db backup.db" or ":")
      command.succeeds((example:gsub("%s+", " ")))
      count = count + 1
    end
    assert.is_true(count >= 12)
  end)

  for place, started in pairs {
    ["new.db --board b"] = "ls new.db*",
    ["old.db --board b"] = "[ $(wc -c < old.db-wal) -gt 200000 ]",
    ["new/ --board b"] = "ls new/b*",
    ["new.tsv"] = "ls new.tsv*",
  } do
    it("leaves all of a new board or none, when killed in an import to " .. place, function()
      command.succeeds("submit old.db --board other --create Ann 1")
      command.shell("seq 60000 -1 1 | sed 's/.*/p&,&/' > f.csv")
      local kill = [[eval "exec $HISCORE import f.csv %s --create" &
        until { %s; } >/dev/null 2>&1 || ! kill -0 $!; do :; done; kill -KILL $!; wait]]
      command.shell(kill:format(place, started))
      local result = command.shell("hiscore stats " .. place)
      assert.matches(
        result.status == 0 and "^60,000 rows" or "there is no ",
        result.stdout .. result.stderr
      )
    end)
  end
end)
