-- What the `hiscore` command does on every kind of place.
local assert = require "luassert"
local busted = require "busted"
local dkjson = require "dkjson"

local it = busted.it

local SCORES = "name,score,land\nAnn,50,NZ\nBob,40,FR\nCy,30,NZ\nDee,20,FR\nEve,10,NZ\n"
local COLUMNS = " --columns name,score,id:integer,note:string"
local AWKWARD = [=[[
  {"name": "=1+1", "score": 1e300, "id": "9223372036854775807", "note": "a\tb\r\nc \"d\", e"},
  {"name": "＝2", "score": 1234.5678, "id": "-9223372036854775808", "note": "\n@x"},
  {"name": "'＠3", "score": 1.2, "id": "9007199254740993", "note": ""},
  {"name": "007", "score": 0.30000000000000004, "id": 7, "note": "'=x"},
  {"name": "Total", "score": 1e-07, "note": "\u001b[2J"},
  {"name": "name", "score": 0, "id": -1},
  {"name": "שלום, \"Zoë\" 👩‍👩‍👧", "score": -2.5, "id": 0, "note": "-5"}
]]=]

-- `kind` has `name`, and `store(n)`, which gives the words for a fresh store, or nil for files.
return function(command, kind)
  local is_database = kind.name == "sqlite" or kind.name == "redis"
  local function place_of(board)
    return kind.store and kind.store(1) .. " --board " .. board or board .. ".tsv"
  end
  local function filled()
    local rules = " --create --groups land" .. (is_database and " --keep best" or " --add")
    command.succeeds("import - " .. place_of("top") .. rules, SCORES)
    return place_of("top")
  end
  local function names(arguments)
    local list = {}
    for i, row in ipairs(dkjson.decode((command.succeeds("show --json " .. arguments)))) do
      list[i] = row.rank .. row.name
    end
    return table.concat(list, " ")
  end

  it("shows the top, a page, a player's neighbours and a group", function()
    local place = filled()
    local expected = "rank  name  score  land\n-----------------------\n   3  Cy       30  NZ\n"
      .. "   4  Dee      20  FR\n"
    assert.equal(expected, (command.succeeds("show --count 2 --page 2 " .. place)))
    assert.equal("1Ann 2Bob 3Cy 4Dee 5Eve", names(place))
    assert.equal("3Cy 4Dee 5Eve", names(place .. " --around Dee --count 3"))
    assert.equal("1Bob 2Dee", names(place .. " --group land=FR"))
    assert.equal("", names(place .. " --page 9"))
    command.refuses(1, 'no player "Zed"', "show --around Zed " .. place)
    command.refuses(1, "not in the group", "show --around Ann --group land=FR " .. place)
  end)

  it("gives percentiles and a histogram that counts every row", function()
    local printed = command.succeeds("stats " .. filled())
    assert.matches("^5 rows\n", printed)
    assert.matches("\nmedian +30 +Cy\n", printed)
    local counted = 0
    for count in printed:match("share\n%-+\n(.*)"):gmatch(" +%d+ +(%d+)[^\n]*\n") do
      counted = counted + tonumber(count)
    end
    assert.equal(5, counted)
  end)

  it("submits, updates and removes", function()
    local place = filled()
    assert.equal(
      'Added "Fay" at rank 2.\n',
      (command.succeeds("submit " .. place .. " Fay 45 land=IT"))
    )
    command.succeeds("submit " .. place .. " -- Gus -1.5")
    command.succeeds("update " .. place .. " Eve score=60 land=SE")
    assert.equal('Removed 1 row of "Bob".\n', (command.succeeds("remove " .. place .. " Bob")))
    local expected = "Eve 60 SE, Ann 50 NZ, Fay 45 IT, Cy 30 NZ, Dee 20 FR, Gus -1.5 "
    assert.equal(expected, command.rows(place))
  end)

  it("keeps a player's first score with --keep first", function()
    local place = place_of("once") .. " --keep first"
    command.succeeds("import - --create " .. place, "name,score\nAnn,2\nBob,3\nAnn,9\nBob,1\n")
    command.succeeds("import - " .. place, '[["Cy", 1], ["Cy", 8], ["Bob", 7]]')
    command.succeeds("submit " .. place .. " Ann 50")
    assert.equal("Bob 3, Ann 2, Cy 1", command.rows(place))
  end)

  it("imports past the stored players of a full board that keeps first scores", function()
    local place = place_of("full") .. " --keep first --capacity 2"
    command.succeeds("import - --create " .. place, "name,score\nAnn,5\nBob,1\n")
    command.succeeds("import - " .. place, "name,score\nAnn,9\nBob,8\nCy,3\n")
    assert.equal("Ann 5, Cy 3", command.rows(place))
  end)

  it("refuses a wrong value, column or player, and changes nothing", function()
    local place = filled()
    local before = command.rows(place)
    command.refuses(1, 'score "1x" is not a number', "submit " .. place .. " Fay 1x")
    command.refuses(1, "name is empty", "submit " .. place .. " '' 1")
    command.refuses(2, "one key too many", "submit " .. place .. " Fay 1 2")
    command.refuses(2, 'no column "age"', "update " .. place .. " Ann age=3")
    command.refuses(2, "COLUMN=VALUE", "update " .. place .. " Ann 3")
    command.refuses(1, 'no player "ann"', "update " .. place .. " ann score=3")
    command.refuses(1, 'no player "Zed"', "remove " .. place .. " Zed")
    command.refuses(1, "standard input:3:", "import - " .. place, "name,score\nx,1\ny,2z\n")
    command.refuses(1, "item 2", "import - " .. place, '[["x", 1], ["y", "2z"]]')
    assert.equal(before, command.rows(place))
  end)

  it("creates nothing by reading, by writing without --create, or for a bad score", function()
    for _ = 1, 2 do -- before the store exists, and after
      local place = place_of("typo")
      for _, line in ipairs { "show %s", "stats %s", "export %s -", "remove %s A", "seal %s" } do
        command.refuses(1, "there is no ", line:format(place))
      end
      command.refuses(1, "", "check " .. place)
      command.refuses(1, "--create", "submit " .. place .. " Ann 1")
      command.refuses(1, "--create", "import - " .. place, SCORES)
      command.refuses(1, "name is empty", "submit --create " .. place .. " '' 1")
      command.refuses(1, "1x", "import --create - " .. place, "name,score\nAnn,1x\n")
      filled()
    end
  end)

  it("leaves every file as it was when it reads", function()
    local place = filled()
    local before = command.snapshot()
    for _, line in ipairs { "show %s", "stats %s", "check %s", "export %s -" } do
      command.succeeds(line:format(place))
    end
    assert.equal(before, command.snapshot())
  end)

  for _, format in ipairs { "tsv", "csv", "json" } do
    it("gets the same rows back through " .. format, function()
      local first, second = place_of("first"), place_of("second")
      command.succeeds("import - --create " .. first .. COLUMNS, AWKWARD)
      command.succeeds("export " .. first .. " out." .. format)
      command.succeeds(("import out.%s --create %s"):format(format, second))
      local expected = dkjson.decode(AWKWARD)
      assert.same(
        expected,
        (dkjson.decode((command.succeeds("export --format json " .. second .. " -"))))
      )
    end)
  end

  it("empties a board, but only with --yes", function()
    local place = filled()
    assert.matches("with 5 rows. Add --yes", command.succeeds("reset " .. place), 1, true)
    assert.equal("1Ann 2Bob 3Cy 4Dee 5Eve", names(place))
    command.succeeds("reset --yes " .. place)
    assert.equal("", names(place))
  end)

  it("seals a board of a database, and says why a file cannot be", function()
    local place = filled()
    if not is_database then
      command.refuses(1, "cannot be sealed", "seal " .. place)
      return
    end
    command.succeeds("seal " .. place)
    assert.matches("; sealed\n", (command.succeeds("boards " .. kind.store(1))))
    command.refuses(1, "--undo", "submit " .. place .. " Fay 1")
    command.succeeds("seal --undo " .. place)
    command.succeeds("submit " .. place .. " Fay 1")
  end)

  if not kind.store then
    it("is no store", function()
      for _, line in ipairs { "boards %s", "erase %s Ann", "copy %s b.db", "show %s --board x" } do
        command.refuses(1, "not a folder or an SQLite database", line:format(filled()))
      end
    end)
    return
  end

  it("lists and checks the boards of a store", function()
    filled()
    command.succeeds("submit --create " .. place_of("Easy") .. " Ann 1")
    local listing = command.succeeds("boards " .. kind.store(1))
    assert.matches("\nEasy +1  name, score[^\n]*\ntop +5  name, score, land", listing)
    assert.equal(is_database, listing:find("score desc; keep best; groups land\n") ~= nil)
    local report = command.succeeds("check " .. kind.store(1))
    assert.equal("Easy: 1 row, no damage\ntop: 5 rows, no damage\n", report)
    command.refuses(2, 'it has "Easy", "top"', "show " .. kind.store(1))
  end)

  it("erases a player from every board of a database", function()
    local place = filled()
    command.succeeds("submit --create " .. place_of("other") .. " Ann 1")
    if not is_database then
      command.refuses(1, "hiscore remove", "erase " .. kind.store(1) .. " Ann")
      return
    end
    assert.equal(
      'Erased 2 rows of "Ann".\n',
      (command.succeeds("erase " .. kind.store(1) .. " Ann"))
    )
    assert.equal("1Bob 2Cy 3Dee 4Eve", names(place))
  end)

  it("copies to every kind of store and back, but never into one with boards", function()
    local rows = command.rows(filled())
    for number, target in ipairs { "copy.db", "copy/" } do
      local printed = command.succeeds(("copy %s %s"):format(kind.store(1), target))
      assert.equal("Copied 1 board with 5 rows to " .. target .. ".\n", printed)
      command.succeeds(("copy %s %s"):format(target, kind.store(number + 1)))
      assert.equal(rows, command.rows(kind.store(number + 1) .. " --board top"))
      command.refuses(1, "already has boards", ("copy %s %s"):format(target, kind.store(1)))
    end
    assert.equal(rows, command.rows(place_of("top")))
  end)

  if is_database then
    it("takes flags that agree with a board's rules, and never changes those", function()
      local place = filled()
      command.succeeds("submit --create --keep best --order score " .. place .. " Ann 1")
      command.refuses(2, "the board has keep best", "submit --keep sum " .. place .. " Ann 1")
      command.refuses(2, "capacity unlimited", "show --capacity 3 " .. place)
      command.refuses(2, '"score desc"', "show --order 'score asc' " .. place)
      command.refuses(2, "no groups by", "show --group name=Ann " .. place)
    end)
  end
end
