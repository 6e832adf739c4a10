-- Plays examples/love under Xvfb, packed as it would be shipped: one .love that holds
-- build/dist/love/. Needs `make server`, `make LUA=luajit`, `make dist`, love, xvfb, xauth,
-- libgl1-mesa-dri and zip.
local files = require "spec.support.files"
local game = require "spec.support.love_game"
local manual = require "spec.support.manual"
local process = require "spec.support.process"
local socket = require "socket"

local TODAY = os.date("!%Y-%m-%d")
local LAUNCH = os.date("!%Y-%m-%d", 1767268800 - 3600 * game.HOURS_WEST) -- the starters' date

local STARTERS = {
  "Vega 5000",
  "Sirius 4000",
  "Altaïr 3000",
  "Rigel 2000",
  "Capella 1500",
  "Deneb 1000",
  "Boötes 750",
  "Mira 500",
  "Castor 250",
  "Pollux 100",
}

-- The ten rows on screen: the starters, and `row` of today at `position` if given.
local function top_ten(position, row, highlighted)
  local rows = {}
  for index, starter in ipairs(STARTERS) do
    rows[index] = starter .. " " .. LAUNCH
  end
  if row then
    table.insert(rows, position, row .. " " .. TODAY)
  end
  for rank = 1, 10 do
    rows[rank] = (highlighted and rank == position and "*" or "") .. rank .. " " .. rows[rank]
  end
  return table.concat(rows, "\n", 1, 10)
end

local function rows_of(screen)
  return screen:match("\n(%*?1 .*)\n%a+: play")
end

local function world_of(screen)
  return screen:match("\nThis computer%s(.*)\n%a+: play")
end

-- The name that is being entered, whose letters are drawn one by one.
local function name_of(screen)
  local spaced = screen:match("your name[^\n]*\n([^\n]*)")
  return (spaced:gsub("([^\128-\191][\128-\191]*) ", "%1"):gsub(" +$", ""))
end

local function assert_shows(text, screen)
  assert.matches(text, screen, 1, true)
end

local function succeed(command)
  local result = process.run(command)
  assert.equal(0, result.status, command[1] .. " failed: " .. result.stderr)
  return result.stdout
end

describe("the LÖVE game", function()
  local scratch = require "spec.support.scratch"()
  local save_directory, score_file

  before_each(function()
    local source = scratch.path .. "/source"
    game.copy(source)
    succeed { "cp", "-R", "build/dist/love/.", source }
    succeed { "zip", "-0qr", "../starfall.love", ".", cwd = source }
    save_directory = scratch.path .. "/données/love/starfall"
    score_file = save_directory .. "/scores.tsv"
  end)

  local function run_shipped(script, url)
    local nowhere = "/nonexistent/?"
    return game.run(
      scratch.path,
      script,
      { scratch.path .. "/starfall.love", url, path = nowhere, cpath = nowhere }
    )
  end

  -- `script` must end on the table, from where Escape quits.
  local function run(script, url)
    return run_shipped(script .. "\nplayer.press('escape')", url)
  end

  local function write_scores(text)
    succeed { "mkdir", "-p", save_directory }
    files.write(score_file, text)
  end

  it("records a name and the date, and shows them on the next run", function()
    local started = os.time()
    local first = run [[
      player.look("start")
      player.play(280)
      player.press("backspace")
      player.type(" ")
      player.press("return")
      player.look("blank")
      player.press("backspace")
      player.type("Zoé€")
      player.look("typed")
      player.press("backspace")
      player.press("backspace")
      player.type("ë Ångström-Smith")
      player.press("return")
      player.look("saved")
    ]]
    assert.equal(top_ten(), rows_of(first.start))
    assert_shows("GAME OVER\n280 points: you are number 9!\nType your name\n", first.blank)
    assert.equal("", name_of(first.blank))
    assert.equal("Zoé€", name_of(first.typed))
    assert.equal(top_ten(9, "Zoë Ångström 280", true), rows_of(first.saved))
    local saved = files.read(score_file)
    local stamp = saved:match("\nMira\t500\t%S+\nZoë Ångström\t280\t(%S+)\nCastor\t250\t")
    assert.is_true(stamp >= os.date("!%Y-%m-%dT%H:%M:%SZ", started), stamp)
    assert.is_true(stamp <= os.date("!%Y-%m-%dT%H:%M:%SZ"), stamp)

    local second = run [[
      player.look("start")
      player.play(30)
      player.look("missed")
    ]]
    assert.equal(top_ten(9, "Zoë Ångström 280"), rows_of(second.start))
    assert_shows("Game over: 30 is not a high score", second.missed)
    assert.equal(rows_of(second.start), rows_of(second.missed))
    assert.equal(saved, files.read(score_file))
  end)

  it("shows a failed save, and lets the player try again", function()
    -- A folder in the place of the temporary file stops even root from saving.
    local screens = run [[
      local obstacle = "scores.tsv.lock.tmp"
      player.play(150)
      player.type("Åsa")
      assert(love.filesystem.createDirectory(obstacle))
      player.press("return")
      player.look("failed")
      assert(love.filesystem.remove(obstacle))
      player.press("return")
      player.look("saved")
    ]]
    assert.equal("Åsa", name_of(screens.failed))
    assert.matches("\nEnter: try again .*\nNot saved: .*scores%.tsv", screens.failed)
    assert.equal(top_ten(10, "Åsa 150", true), rows_of(screens.saved))
    assert.not_matches("Not saved", screens.saved)
    assert_shows("\nÅsa\t150\t", files.read(score_file))
  end)

  it("is played from start to quit with a gamepad alone, which is plugged in late", function()
    local screens = run_shipped [[
      local obstacle = "scores.tsv.lock.tmp"
      player.look("unplugged")
      local pad = player.plug_in()
      player.look("start")

      pad.play(280, "stick")
      pad.press("a")
      player.look("blank")
      pad.press("up up up right up right down right up x x")
      for _, y in ipairs { -0.3, -0.7, -0.5, -0.7, 0, -1, 0 } do -- two pushes, and some trembling
        pad.tilt(0, y)
      end
      player.look("entered")
      assert(love.filesystem.createDirectory(obstacle))
      pad.press("a")
      player.look("failed")
      assert(love.filesystem.remove(obstacle))
      pad.press("a")
      player.look("saved")

      pad.play(360, "d-pad")
      pad.press("left left")
      pad.hold("up", 20)
      player.look("again")
      assert(love.filesystem.createDirectory(obstacle))
      pad.press("a b")
      player.look("skipped")

      pad.press("start")
      player.look("round")
      pad.press("b")
      player.look("ended")
      pad.press("b")
      error("B did not quit")
    ]]
    assert_shows("Enter: play", screens.unplugged)
    assert.matches("A: play +Stick or D%-pad: move +B: quit", screens.start)
    assert.matches("^GAME OVER\n280 points.*\nA: save +X: erase +B: skip", screens.blank)
    assert.equal("CAB", name_of(screens.entered))
    assert.matches("A: try again .* B: skip\nNot saved: ", screens.failed)
    assert.equal(top_ten(9, "CAB 280", true), rows_of(screens.saved))
    assert.matches("^[H-K]AB$", name_of(screens.again)) -- a second of holding
    assert_shows("Your 360 was not recorded", screens.skipped)
    assert.equal(top_ten(9, "CAB 280"), rows_of(screens.skipped))
    assert_shows("B: end the game", screens.round)
    assert_shows("Game over: 0 is not a high score", screens.ended)
    assert_shows("\nCAB\t280\t", files.read(score_file))
  end)

  it("goes back to the keyboard when a gamepad is pulled out in mid-move", function()
    local screens = run [[
      local pad = player.plug_in()
      pad.press("a")
      local middle = player.tray_x()
      pad.tilt(1, 0)
      pad.unplug()
      local stopped = player.tray_x()
      player.wait(3)
      assert(stopped > middle and player.tray_x() == stopped, "the tray did not stop")
      player.look("round")
      player.press("left")
      assert(player.tray_x() < stopped, "the left arrow did not move the tray")
      player.press("escape")
    ]]
    assert_shows("Esc: end the game", screens.round)
  end)

  it("moves a star evenly in frames that are shorter or longer than a step", function()
    run [[
      player.press("return")
      for _, rate in ipairs { 144, 50 } do
        function love.timer.step() return 1 / rate end
        for _ = 1, 30 do
          local y = player.lowest_star().y
          player.wait(1)
          local speed = (player.lowest_star().y - y) * rate
          assert(speed > 185 and speed < 195, speed)
        end
      end
      player.press("escape")
    ]]
  end)

  it("opens the file of 0.1.0 whole, and gives its rows no date", function()
    local old = "name\tscore\n" .. table.concat(STARTERS, "\n"):gsub(" ", "\t") .. "\n"
    write_scores((old:gsub("Vega", "Zoë")))
    local screens = run [[
      player.look("start")
      player.play(150)
      player.type("Cy")
      player.press("return")
      player.look("saved")
    ]]
    local function as_old(text)
      return (text:gsub(" " .. LAUNCH:gsub("%-", "%%-"), ""):gsub("Vega", "Zoë"))
    end
    assert.equal(as_old(top_ten()), rows_of(screens.start))
    assert.matches("Esc: quit$", screens.start)
    assert.equal(as_old(top_ten(10, "Cy 150", true)), rows_of(screens.saved))
    local saved = files.read(score_file)
    assert.matches("^name\tscore\tdate\nZoë\t5000\t\n.*\nCastor\t250\t\nCy\t150\t%d", saved)
  end)

  describe("with a file that", function()
    local SCRIPT = [[
      player.look("start")
      player.play(150)
      player.type("Cy")
      player.press("return")
      player.look("saved")
    ]]

    it("has a damaged line, says so, and keeps the other rows and a copy", function()
      local damaged = "name\tscore\nAnn\t12\nBob\t1x\n"
      write_scores(damaged)
      local screens = run(SCRIPT)
      assert_shows("The score file is damaged, so some scores may be missing.", screens.start)
      assert.equal("*1 Cy 150 " .. TODAY .. "\n2 Ann 12", rows_of(screens.saved))
      assert.not_matches("damaged", screens.saved)
      assert.equal(damaged, files.read(score_file .. ".bak"))
    end)

    it("is all zeros, says so, sets it aside and starts anew", function()
      local zeros = ("\0"):rep(200)
      write_scores(zeros)
      local screens = run(SCRIPT)
      assert_shows("starts anew. The old file is now " .. score_file .. ".bad", screens.start)
      assert.equal(top_ten(10, "Cy 150", true), rows_of(screens.saved))
      assert.equal(zeros, files.read(score_file .. ".bad"))
      assert_shows("\nCy\t150\t", files.read(score_file))
    end)

    it("is another board's, plays on with a warning and leaves it alone", function()
      local foreign = "name\tlaps\nAnn\t12\n"
      write_scores(foreign)
      local screens = run(SCRIPT)
      assert_shows("Scores will not be saved: " .. score_file .. ":1:", screens.saved)
      assert.equal(top_ten(10, "Cy 150", true), rows_of(screens.saved))
      assert.equal(foreign, files.read(score_file))
    end)
  end)

  describe("in a checkout", function()
    local SCRIPT = [[player.look("start") player.press("escape")]]
    local checkout

    before_each(function()
      checkout = scratch.path .. "/checkout"
      game.check_out(checkout)
    end)

    it("starts with the command of 0.1.0", function()
      local screens = game.run(
        scratch.path,
        SCRIPT,
        { "examples/love", cwd = checkout, cpath = "build/jit/?.so" }
      )
      assert.equal(top_ten(), rows_of(screens.start))
    end)

    it("starts with no variables set, also with a URL", function()
      local server = assert(socket.bind("127.0.0.1", 0))
      local url = "http://127.0.0.1:" .. select(2, server:getsockname())
      finally(function()
        server:close()
      end)
      local screens = game.run(scratch.path, SCRIPT, { "examples/love", url, cwd = checkout })
      assert_shows(top_ten() .. "\nThis computer The world", screens.start)
    end)
  end)

  describe("with a server's URL", function()
    local servers = require "spec.support.server"()
    local CONFIG =
      [[return { boards = { arcade = { keep = "sum", writers = "players", replays = "private" } },
      check_name = function(name) return name ~= "Rude", "be nice" end }]]

    local function rival(server, name, score)
      server.submit(server.register(name), "arcade", { score = score })
    end

    local function online_saves()
      local paths = {}
      for _, name in ipairs(files.list(save_directory)) do
        paths[#paths + 1] = name:find("^hiscore%-online%-") and save_directory .. "/" .. name or nil
      end
      return paths
    end

    it("scores while the server is down, restarts, and is on the board when it is back", function()
      local server = servers.start { config = CONFIG }
      rival(server, "Bo", 900)
      server.kill()
      local first = run(
        [[
        player.play(150)
        player.type("Zoë")
        player.press("return")
        player.play(30)
        player.look("entry")
        player.press("return")
        player.wait_for("offline")
        player.look("down")
      ]],
        server.url
      )
      assert_shows("30 points for the world table", first.entry)
      assert_shows("\n10 Zoë 150 " .. TODAY .. "\nThis computer", first.down)
      assert.equal("The world (offline, 2 to send)", world_of(first.down))

      server.restart()
      local script = 'player.wait_for("Zoë 180\\nThe world: 2nd of 2\\n") player.look("back")'
      for _ = 1, 2 do
        local shown = world_of(run(script, server.url).back)
        assert.equal("1 Bo 900\n*2 Zoë 180\nThe world: 2nd of 2", shown)
      end
      local _, board = server.request("GET", "/v1/boards/arcade/scores")
      assert.same(
        { 2, "Zoë", 180 },
        { board.total, board.rows[2].name, board.rows[2].values.score }
      )
    end)

    it("gives each name a row of its own, also after an outage and a restart", function()
      local server = servers.start { config = CONFIG }
      server.kill()
      run(
        [[
        player.play(30)
        player.type("MUM")
        player.press("return")
        require("world").record("MUM", 470)
        require("world").record("KID", 100)
      ]],
        server.url
      )
      server.restart()
      local screens = run(
        [[
        player.wait_for("1 MUM 500\n*2 KID 100\nThe world: 2nd of 2\n")
        player.play(30)
        player.look("entry")
        player.press("escape")
        require("world").record("MUM", 1)
        player.wait_for("*1 MUM 501")
        player.look("table")
      ]],
        server.url
      )
      assert.equal("KID", name_of(screens.entry))
      assert.equal("*1 MUM 501\n2 KID 100\nThe world: 1st of 2", world_of(screens.table))
    end)

    it("shows a player's row below the top, long names, and a refused name", function()
      local server = servers.start { config = CONFIG }
      for place = 1, 12 do
        rival(server, place == 1 and ("W"):rep(24) or "Rival " .. place, 5000 - place)
      end
      local screens = run(
        [[
        player.play(30)
        player.type("Rude")
        player.press("return")
        player.wait_for("*13 Player 30")
        player.look("table")
      ]],
        server.url
      )
      assert.matches("^1 W+… 4999\n.*\n9 Rival 9 4991\n%*13 Player 30\n", world_of(screens.table))
      assert_shows("The world: 13th of 13", screens.table)
      assert_shows("The world table refused that: be nice", screens.table)
    end)

    it(
      "has a daily challenge, with everyone's stars, a countdown and one run that counts",
      function()
        local server = game.serve(servers)
        for place = 1, 60 do
          local body = { name = "Rival " .. place }
          local _, made =
            server.request("POST", "/v1/players", { token = servers.ADMIN, body = body })
          body = { player = made.id, values = { score = place < 30 and 1000 - place or 1 } }
          server.ok("POST", "/v1/boards/daily/scores", servers.ADMIN, body)
        end
        local screens = run(
          [[
        player.press("tab")
        player.wait_for("New stars in")
        player.play(30)
        player.type("Ann")
        player.press("return")
        player.wait_for("Today: 30th of 61\n")
        player.play(150)
        player.press("return")
        player.wait_for("Today: 30th of 61\n")
        player.look("daily")
        player.press("escape")
        player.wait_for("This computer The world\n")
        player.look("table")
        player.press("tab")
        player.press("return")
        io.write("<first>\n", player.lowest_star().x, "\n</first>\n")
        love.event.quit()
      ]],
          server.url
        )
        assert.matches(
          "\n9 Rival 9 991\n%*30 Ann 30\n.*\nNew stars in 1[01]:%d%d:%d%d\n",
          screens.daily
        )
        assert_shows(top_ten() .. "\nThis computer The world\n", screens.table)

        local _, today = server.request("GET", "/v1/boards/daily/scores?period=day&first=30")
        assert.same({ "Ann", 30 }, { today.rows[1].name, today.rows[1].values.score })
        local script = [[
        local round = require("round").new(%d)
        round:step(0)
        io.write("<first>\n", round.stars[1].x, "\n</first>\n")
      ]]
        assert.equal(run(script:format(today.period.seed)).first, screens.first)
      end
    )

    it("shows a recovery code, which other computers take by keyboard and by gamepad", function()
      local server = servers.start { config = CONFIG }
      local shown = run(
        [[
        require("world").record("Ann", 500)
        player.wait_for("*1 Ann 500")
        for _, key in ipairs { "tab", "tab", "down", "return" } do player.press(key) end
        player.wait_for("Write it down")
        player.look("code")
        love.event.quit()
      ]],
        server.url
      )
      local code = ("local code = %q\n"):format((shown.code:match("\n(%w+%-[%w-]+)\n")))

      files.remove(save_directory)
      local typed = run(code .. [[
        for _, key in ipairs { "tab", "tab", "return" } do player.press(key) end
        player.type("wrong")
        player.press("return")
        player.wait_for("W R O N G")
        player.look("wrong")
        for _ = 1, 5 do player.press("backspace") end
        player.type(code:lower())
        player.press("return")
        player.wait_for("Welcome back, Ann")
        player.play(30)
        player.press("return")
        player.wait_for("*1 Ann 530\nThe world: 1st of 1")
      ]], server.url)
      assert.matches("Esc: back\nNot signed in: .*wrong", typed.wrong)

      files.remove(save_directory)
      run(code .. [[
        local pad = player.plug_in()
        pad.press("y y a")
        for letter in code:gmatch("%w") do
          local turns = tonumber(letter, 36) + 1
          pad.press((turns < 19 and ("up "):rep(turns) or ("down "):rep(37 - turns)) .. "right")
        end
        pad.press("a")
        player.wait_for("Welcome back, Ann")
      ]], server.url)
      run('player.wait_for("*1 Ann 530")', server.url)
    end)

    it("never waits for a server that accepts and does not answer", function()
      local silent = assert(socket.bind("127.0.0.1", 0))
      finally(function()
        silent:close()
      end)
      local screens = run(
        [[
        local world, longest = require "world", 0
        for _, name in ipairs { "update", "record", "table" } do
          local call = world[name]
          world[name] = function(...)
            local started = love.timer.getTime()
            local result = call(...)
            longest = math.max(longest, love.timer.getTime() - started)
            return result
          end
        end
        player.play(30)
        player.type("Ann")
        player.press("return")
        player.look("table")
        io.write("<longest>\n", longest, "\n</longest>\n")
        io.write("<quit>\n", require("socket").gettime(), "\n</quit>\n")
      ]],
        "http://127.0.0.1:" .. select(2, silent:getsockname())
      )
      -- A call that waited, or a quit that did, would take the 10 seconds of a request's timeout.
      assert.is_true(socket.gettime() - tonumber(screens.quit) < 5)
      assert.is_true(tonumber(screens.longest) < 0.5, screens.longest)
      assert.matches("^The world %(.*, 1 to send%)$", world_of(screens.table))
      silent:settimeout(0)
      assert.matches("^GET /v1/boards/arcade/scores", silent:accept():receive())
    end)

    it("keeps the earlier save if a crash halves one, and leaves two damaged ones alone", function()
      local server = servers.start { config = CONFIG }
      server.kill()
      local function queued(script)
        return run(script .. ' player.wait_for("offline") player.look("table")', server.url).table
      end
      assert_shows("3 to send", queued [[for _ = 1, 3 do require("world").record("Ann", 1) end]])
      local saves = online_saves()
      table.sort(saves, function(a, b)
        return #files.read(a) > #files.read(b)
      end)
      files.write(saves[1], files.read(saves[1]):sub(1, 200))
      assert_shows("2 to send", queued "")

      files.write(saves[1], files.read(saves[1]):sub(1, 200)) -- That run may have saved over it.
      files.write(saves[2], "")
      local screen = run([[player.look("table")]], server.url).table
      assert.matches("No world table: .*hiscore%-online.*both files are damaged", screen)
      assert.equal(top_ten(), rows_of(screen))
      assert.same({ 200, 0 }, { #files.read(saves[1]), #files.read(saves[2]) })
    end)

    it("can collect garbage and quit at any moment of a request", function()
      local server, source = servers.start {}, scratch.path .. "/source"
      files.write(
        source .. "/conf.lua",
        [[
        function love.conf(config)
          config.identity, config.window = "starfall", false
          config.modules.audio, config.modules.graphics = false, false
        end
      ]]
      )
      files.write(
        source .. "/main.lua",
        [[
        love.errorhandler = function(message) io.stderr:write(message) os.exit(1) end
        local world = assert(require "hiscore.online.love" { url = arg[2] })
        world:rows("arcade")
        world:submit("arcade", { score = 1 })
        world:update()
        collectgarbage()
        love.timer.sleep(arg[3] / 10000)
        love.event.quit()
      ]]
      )
      for delay = 0, 99 do
        succeed {
          "timeout",
          "60",
          "love",
          source,
          server.url,
          tostring(delay),
          env = { XDG_DATA_HOME = scratch.path },
        }
      end
    end)

    it("can be the manual's ten lines instead", function()
      local server, lines = servers.start {}, nil
      for _, example in ipairs(manual.examples()) do
        lines = lines or example.page == "docs/online.md" and example.code
      end
      local source = scratch.path .. "/source"
      files.write(source .. "/game_main.lua", (lines:gsub("http://127.0.0.1:8080", server.url)))
      succeed { "zip", "-q", "../starfall.love", "game_main.lua", cwd = source }
      run [[
        function love.graphics.print(text, x, y)
          love.graphics.printf(text, love.graphics.getFont(), x, y, 800)
        end
        player.press("space")
        player.wait_for("1. Ann 1200")
        love.event.quit()
      ]]
    end)
  end)
end)
