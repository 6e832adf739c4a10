-- What only the command does in a served game.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local with_operator = require "spec.support.command_operator"

with_operator("the command in a served game", function(scene)
  local run, play, rows = scene.run, scene.play, scene.rows
  local function fails(text, line)
    local result = scene.command.shell("hiscore " .. scene.words(line))
    assert.not_equal(0, result.status, line)
    assert.matches(text, result.stderr, 1, true)
  end

  it("gives codes, signs devices out, and merges", function()
    local ann, bob, server = scene.ann, scene.bob, scene.server
    scene.play(bob, "last", 3)
    local said = scene.run(("merge STORE %s %s"):format(bob.id, ann.id))
    assert.equal(('Merged %s into "Ann", with 1 row.\n'):format(bob.id), said)
    local code = scene.run("code STORE --revoke " .. ann.id)
    server.refuses("401 unauthorized", "GET", "/v1/players/me", bob.token)
    assert.equal(201, (server.request("POST", "/v1/tokens", { body = { code = code } })))
    assert.matches(scene.cy.id, select(2, scene.by_command("merge", { id = ann.id, into = "Cy" })))
    assert.matches("merged into " .. ann.id, select(2, scene.by_command("erase", { id = bob.id })))
    assert.equal("Ann 3", (scene.rows("last")))
  end)

  it("gives names beside ids, for any period", function()
    local ann = scene.ann
    local day = play(ann, "best", 20).periods.day.key
    run("submit STORE --board best --period week " .. scene.bob.id .. " 10")
    local shown = "^rank  player +name  score\n%-+\n   1  " .. ann.id .. "  Ann      20\n$"
    for _, board in ipairs {
      "best",
      "best --period day",
      "best --period " .. day,
      "best@day@" .. day,
    } do
      assert.matches(shown, (run("show STORE --board " .. board)))
    end
    assert.same(
      { { rank = 1, position = 1, player = ann.id, name = "Ann", score = 20 } },
      (dkjson.decode((run("show STORE --board best --json"))))
    )
    assert.matches("\nworst +10  %x+  Bob\n", (run("stats STORE --board best --period week")))
    assert.matches("\n" .. ann.id .. "  Ann [^\n]*  best #1\n$", (run("players STORE aN")))
    assert.matches("\nbest +1 [^\n]*; every day, week\n", (run("boards STORE")))
    assert.matches("\n3 players, no damage\n$", (run("check STORE")))
    fails('it has "day", "week"', "show STORE --board best --period month")
  end)

  it("lists the players of a name that is given for an id", function()
    local twin = scene.server.register("ann")
    for _, line in ipairs {
      "submit STORE --board best Ann 1",
      "update STORE --board best Ann score=1",
      "remove STORE --board best Ann",
      "show STORE --board best --around Ann",
      "ban STORE Ann",
      "rename STORE Ann Bea",
      "erase STORE Ann",
    } do
      fails(twin.id, line)
    end
    fails(scene.ann.id, "reinstate STORE Ann")
    fails('"hiscore players" finds ids', "unban STORE Zed")
  end)

  it("imports an export onto the same players, in the same order", function()
    run("rename STORE " .. scene.ann.id .. " =Ann")
    for _, player in ipairs { scene.cy, scene.ann, scene.bob } do
      play(player, "best", 5)
    end
    local before = { rows("best") }
    for _, file in ipairs { "out.tsv", "out.csv", "out.json" } do
      run("export STORE --board best " .. file)
      run("reset STORE --board best --yes")
      run(("import %s STORE --board best"):format(file))
      assert.same(before, { rows("best") })
    end
    assert.matches("^player,name,score\r?\n.*'=Ann", scene.command.read("out.csv"))
  end)

  it("imports an export whose own column `name` has an empty value", function()
    play(scene.ann, "ships", 5)
    run(("submit STORE --board ships %s 9 name=Falcon"):format(scene.bob.id))
    local before = run("export STORE --board ships -")
    assert.matches("^player\tplayer_name\tscore\tname\n", before)
    for _, format in ipairs { "csv", "json" } do
      local text = run("export STORE --board ships - --format " .. format)
      run("reset STORE --board ships --yes")
      run("import - STORE --board ships", text)
      assert.equal(before, (run("export STORE --board ships -")))
    end
  end)

  it("makes a board from the game's export, which a ban and an erasure reach", function()
    for _, player in ipairs { scene.ann, scene.bob, scene.cy, scene.server.register("Cy") } do
      play(player, "last", 5)
    end
    for _, format in ipairs { "csv", "json" } do
      local text = run("export STORE --board last - --format " .. format)
      run(("import - STORE --board %s --create --keep best"):format(format), text)
    end
    run("ban STORE " .. scene.ann.id)
    run("erase STORE " .. scene.bob.id)
    local left = run("export STORE --board last -")
    assert.matches("^player\tname\tscore\n%x+\tCy\t5\n%x+\tCy\t5\n$", left)
    assert.equal(left, (run("export STORE --board csv -")))
    assert.equal(left, (run("export STORE --board json -")))
    local _, told = run("import - STORE --board own --create", "player,name,score\np1,Dee,1\n")
    assert.not_matches("id player", told)
  end)

  it("names the key that an imported file lacks", function()
    scene.command.write("points.csv", "name,pts\nDee,4\n")
    fails('points.csv has no column "score"', "import points.csv STORE --board best")
  end)

  it("names the period in the way out of its seal", function()
    local submit = ("submit STORE --board best --period day %s 1"):format(scene.ann.id)
    run("seal STORE --board best --period day")
    fails('"hiscore seal --undo --period day"', submit)
    run("seal STORE --board best --undo --period day")
    run("seal STORE --board best")
    run(submit)
  end)

  it("finds the players in files as people have them", function()
    for score, text in ipairs {
      "Dee,%d\n",
      "Name;Score\nDee;%d\n",
      "Rank,Nickname,Score\n1,Dee,%d\n",
      '{"Dee": %d}',
      '[["Dee", %d]]',
    } do
      run("import - STORE --board last", text:format(score))
      assert.equal("Dee " .. score, (rows("last")), text)
    end
    scene.command.write("numbered.csv", "id,name,score\n1,Dee,7\n2,Eve,5\n")
    fails("--id false", "import numbered.csv STORE --board last")
    scene.command.write("nameless.csv", "score\n7\n")
    fails('no column "name"', "import nameless.csv STORE --board last")
    run("import - STORE --board last --id false", "id,name,score\n1,Dee,7\n")
    run("import - STORE --board last --id bib", "bib,name,score\n1,Dee,6\n")
    run("import - STORE --board last", scene.ann.id .. ",1\n")
    assert.equal("Dee 7, Dee 6, Ann 1", (rows("last")))
  end)

  it("drops a board with its periods and what was set aside, but only with --yes", function()
    play(scene.ann, "best", 1)
    play(scene.bob, "best", 2)
    run("ban STORE " .. scene.bob.id)
    for _, name in ipairs { "reset", "drop" } do
      assert.matches("and 2 periods, with 6 rows. Add", run(name .. " STORE --board best"), 1, true)
    end
    run("drop STORE --board best --period day --yes")
    assert.same({ "Ann 1", "" }, { rows("best"), (rows("best", "day")) })
    run("drop STORE --board best --yes")
    assert.not_matches("\nbest", (run("boards STORE")))
    scene.server.restart()
    assert.matches("has 0 rows back", (run("unban STORE " .. scene.bob.id)))
  end)

  it("finds nothing set aside after a player's own deletion, or past history", function()
    play(scene.cy, "best", 1)
    run("remove STORE --board best " .. scene.cy.id)
    scene.server.ok("DELETE", "/v1/players/me", scene.cy.token)
    assert.matches("^Erased 0 rows", (run("erase STORE " .. scene.cy.id)))

    play(scene.ann, "brief", 1)
    assert.matches("set 2 rows aside", (run("ban STORE " .. scene.ann.id)))
    local period = run("boards STORE"):match("\n(brief@%S+) ")
    require("spec.support.redis_server").wait_for("the period to go", function()
      play(scene.bob, "brief", 1)
      return not run("boards STORE"):find(period, 1, true)
    end)
    assert.matches("has 1 row back", (run("unban STORE " .. scene.ann.id)))
  end)

  it("runs the example in the --help of each command for players", function()
    local listed, count = run("--help"):match("\n   verify  (.*)\n   completion "), 0
    for name in listed:gmatch("\n   (%l+)  ") do
      local example = run(name .. " --help"):match("Example:\n   hiscore ([^\n]*)")
      local ids = { scene.bob.id, scene.ann.id }
      run((example:gsub("game%.db", "STORE"):gsub(("%x"):rep(16), function()
        return table.remove(ids)
      end)))
      count = count + 1
    end
    assert.equal(7, count)
  end)

  it("leaves other boards of the store to the library", function()
    run("submit STORE --board own --create Zed 1")
    run("submit STORE --board own Ann 2")
    assert.equal('Removed 1 row of "Ann".\n', (run("remove STORE --board own Ann")))
    assert.equal('Erased 1 row of "Zed".\n', (run("erase STORE Zed")))
  end)
end)

describe("the command on a game of 0.2.0", function()
  local command = require "spec.support.command"()

  it("reads it with names, without a token's hash, and changes no byte", function()
    command.write("old.db", files.read("spec/frozen/0.2.0/game.db"))
    local before = command.snapshot()
    local listing = command.succeeds("boards old.db")
    assert.not_matches("_players", listing)
    local place = "old.db --board " .. listing:match("\n([%l%d_]+) [^\n]*  player,")
    assert.matches(
      "^player\tname\t[^\n]*\n%x+\t[^\t]",
      (command.succeeds("export " .. place .. " -"))
    )
    for _, line in ipairs { "show %s", "stats %s", "reset %s", "drop %s", "check old.db" } do
      command.succeeds(line:format(place))
    end
    assert.matches(" #1", (command.succeeds("players old.db")))
    command.refuses(1, "hiscore players", "export old.db --board _players -")
    assert.equal(before, command.snapshot())
  end)
end)
