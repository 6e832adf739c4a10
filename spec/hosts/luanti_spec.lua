-- examples/luanti in a real server, on loopback, with a world and a game made for each spec.
local files = require("spec.support.files")
local process = require("spec.support.process")
local scratch_folder = require("spec.support.scratch")
local shell = require("spec.support.shell")
local socket = require("socket")

-- Debian's `minetestserver` command is a wrapper that uses the system's configuration and log.
local SERVER = os.getenv("LUANTI_SERVER") or "/usr/lib/minetest/minetestserver"

local CONFIGURATION = [[
bind_address = 127.0.0.1
ipv6_server = false
server_announce = false
mg_name = singlenode
chatcommand_msg_time_threshold = 1000
port = %d
secure.trusted_mods = %s
leaderboard.save_interval = %s
leaderboard.url = %s
]]

local HEADER = "name\tdug\tplaced\tdeaths\n"

local function free_udp_port()
  local probe = assert(socket.udp())
  assert(probe:setsockname("127.0.0.1", 0))
  local _, port = probe:getsockname()
  probe:close()
  return tonumber(port)
end

describe("the Luanti mod", function()
  local scratch = scratch_folder()
  local world, mod, totals

  before_each(function()
    world = scratch.path .. "/world"
    mod, totals = world .. "/worldmods/leaderboard", world .. "/leaderboard.tsv"
    local driver = world .. "/game/mods/driver"
    shell.check(("mkdir -p %s %s"):format(shell.quote(driver), shell.quote(mod)))
    shell.check(
      "cp examples/luanti/* build/jit/hiscore.so lua/hiscore/online.lua " .. shell.quote(mod)
    )
    files.write(world .. "/world.mt", "gameid = tiny\nbackend = sqlite3\n")
    files.write(world .. "/game/game.conf", "title = Tiny\n")
    files.write(driver .. "/mod.conf", "name = driver\n")
    files.write(driver .. "/init.lua", files.read("spec/hosts/luanti_driver.lua"))
  end)

  -- Runs the server until the steps are done. `timeout` kills that one process if it hangs.
  local function serve(steps, settings)
    settings = settings or {}
    local path = scratch.path .. "/minetest.conf"
    local trusted, interval = settings.trusted or "leaderboard", settings.interval or 1000
    files.write(path, CONFIGURATION:format(free_udp_port(), trusted, interval, settings.url or ""))
    files.write(world .. "/steps.lua", "local play = ...\n" .. steps)
    local command = { "timeout", "--signal=KILL", "60", SERVER, "--config", path, "--world", world }
    command.env = { HOME = scratch.path, MINETEST_USER_PATH = scratch.path, LC_ALL = "C.UTF-8" }
    return process.run(command)
  end

  -- Returns what the players were told, and the server's log.
  local function play(steps, settings)
    local result = serve(steps, settings)
    assert.equal(0, result.status, result.stderr)
    assert.matches("listening on 127.0.0.1:", result.stderr, 1, true)
    return files.read(world .. "/transcript.txt"), result.stderr
  end

  local function assert_stops(words, settings)
    local result = serve("", settings)
    assert.equal(1, result.status, result.stderr)
    assert.matches(words, result.stderr, 1, true)
  end

  it("sums statistics, and goes on from them after a restart", function()
    local told = play([[
      play.say("Ann", "/top")
      play.dig(play.player("Ann"), 3)
      play.dig(play.player("Bob"), 5)
      play.place(play.player("Ann"), 2)
      play.die(play.player("Cy"))
      play.say("Ann", "/top")
      play.say("Ann", "/rank")
    ]])
    assert.equal(
      "Nobody is on the leaderboard yet.\n"
        .. "Top players, page 1 of 1\n"
        .. "1. Bob: dug 5, placed 0, deaths 0\n"
        .. "2. Ann: dug 3, placed 2, deaths 0\n"
        .. "3. Cy: dug 0, placed 0, deaths 1\n"
        .. "2. Ann: dug 3, placed 2, deaths 0\n",
      told
    )
    told = play([[
      play.dig(play.player("Ann"), 4)
      play.say("Ann", "/rank")
      play.say("Ann", "/rank Bob")
    ]])
    assert.equal("1. Ann: dug 7, placed 2, deaths 0\n2. Bob: dug 5, placed 0, deaths 0\n", told)
    assert.equal(HEADER .. "Ann\t7\t2\t0\nBob\t5\t0\t0\nCy\t0\t0\t1\n", files.read(totals))
  end)

  it("saves on a timer, not for each node", function()
    local steps = [[
      play.dig(play.player("Ann"), 1000)
      play.note_file()
      play.wait(0.5)
      play.note_file()
    ]]
    assert.equal("no file\n" .. HEADER .. "Ann\t1000\t0\t0\n\n", (play(steps, { interval = 0.1 })))
  end)

  it("logs a failed save and tries again", function()
    local steps = [[
      local obstacle = core.get_worldpath() .. "/leaderboard.tsv"
      assert(core.mkdir(obstacle))
      play.dig(play.player("Ann"))
      play.wait(0.5)
      assert(core.rmdir(obstacle, false))
      play.wait(0.5)
      assert(io.open(obstacle), "the timer did not save again"):close()
    ]]
    local _, log = play(steps, { interval = 0.1 })
    assert.matches("leaderboard could not save: ", log, 1, true)
    assert.equal(HEADER .. "Ann\t1\t0\t0\n", files.read(totals))
  end)

  it("turns pages, and answers bad arguments", function()
    local told = play([[
      for number = 1, 11 do
        play.dig(play.player("p" .. number), number)
      end
      for _, page in ipairs({ "2", "0", "3", "1.5", "nan", ("9"):rep(400) }) do
        play.say("Ann", "/top " .. page)
      end
      play.say("Ann", "/rank")
      play.say("Ann", "/rank \255\1")
    ]])
    assert.equal(
      "Top players, page 2 of 2\n11. p1: dug 1, placed 0, deaths 0\n"
        .. ("Choose a page from 1 to 2.\n"):rep(5)
        .. "Ann is not on the leaderboard.\n\255\1 is not on the leaderboard.\n",
      told
    )
  end)

  it("counts only players", function()
    local told = play([[
      local machine = play.player("Ann")
      machine.is_fake_player = true
      play.dig(machine)
      play.dig(nil)
      play.dig(play.player(""))
      play.say("Ann", "/top")
    ]])
    assert.equal("Nobody is on the leaderboard yet.\n", told)
    assert.is_false(files.exists(totals))
  end)

  it("leaves alone a file that it cannot read in full", function()
    for text, words in pairs({
      [HEADER .. "Ann\t1\t0\t0\nBob\t1x\t0\t0\n"] = "leaderboard.tsv:3:",
      ["name\tdug\tplaced\tdeaths\tfish\nAnn\t1\t0\t0\t9\n"] = 'the column "fish"',
    }) do
      files.write(totals, text)
      assert_stops(words)
      assert.equal(text, files.read(totals))
    end
  end)

  it("says what an installation lacks", function()
    assert_stops("add it to secure.trusted_mods", { trusted = "" })
    files.remove(mod .. "/hiscore.so")
    assert_stops("needs hiscore, built for LuaJIT")
  end)

  describe("with a server's URL", function()
    local servers = require("spec.support.server")()
    local server

    before_each(function()
      server = servers.start({ config = files.read("examples/luanti/server.lua") })
    end)

    local function on_server(query)
      local lines = {}
      for i, row in
        ipairs(select(2, server.request("GET", "/v1/boards/luanti/scores" .. query)).rows)
      do
        local values = row.values
        lines[i] = ("%s %d %d %d"):format(row.name, values.dug, values.placed, values.deaths)
      end
      return table.concat(lines, ", ")
    end

    it("reports each player's play once, across an outage and restarts", function()
      local settings = { url = server.url, interval = 0.1 }
      play(
        [[
        play.dig(play.player("Ann"), 3)
        play.dig(play.player("Bob"), 5)
        play.wait_until_reported()
        play.place(play.player("Ann"), 2)
        play.wait_until_reported()
      ]],
        settings
      )
      assert.equal("Bob 5 0 0, Ann 3 2 0", on_server(""))

      server.kill()
      local told, log = play(
        [[
        play.dig(play.player("Ann"), 4)
        play.wait(1)
        play.say("Ann", "/rank")
        play.die(play.player("Cy"))
      ]],
        settings
      )
      assert.equal("1. Ann: dug 7, placed 2, deaths 0\n", told)
      assert.matches("leaderboard will report Ann later: cannot reach the server", log, 1, true)

      server.restart()
      play("play.wait_until_reported()", settings)
      assert.equal("Ann 7 2 0, Bob 5 0 0, Cy 0 0 1", on_server(""))
    end)

    it("logs what the server refuses, and reports it once the server has the board", function()
      server.stop()
      server = servers.start({ config = 'return { store = "luanti.db" }' })
      local settings = { url = server.url, interval = 0.1 }
      local _, log = play([[play.dig(play.player("Ann")) play.wait_until_reported(true)]], settings)
      assert.matches("leaderboard did not report Ann: [^\n]*luanti", log)
      server.stop()
      server =
        servers.start({ config = files.read("examples/luanti/server.lua"), port = server.port })
      play("play.wait_until_reported()", settings)
      assert.equal("Ann 1 0 0", on_server(""))
    end)

    it("stops at a wrong URL, and leaves alone a save that it cannot read", function()
      assert_stops("url must be like", { url = "127.0.0.1:1" })
      local path = world .. "/leaderboard-online/player-Ann.json"
      files.write(path, "{")
      assert_stops("player-Ann.json: the online save is damaged", { url = server.url })
      assert.equal("{", files.read(path))
    end)
  end)
end)
