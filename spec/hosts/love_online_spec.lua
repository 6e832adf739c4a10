-- hiscore.online.love in real LÖVE, without a window.
-- Needs `make server`, love, lua-sec and openssl.
local files = require "spec.support.files"
local process = require "spec.support.process"
local shell = require "spec.support.shell"
local socket = require "socket"

local CONF = files.read("spec/hosts/scripts/love_conf.lua")
-- A game is a script that ends by itself. If it returns "restart", LÖVE runs it again.
local MAIN = [[
local function join(url, moved_from)
  return assert(require "hiscore.online.love" { url = url, name = "Ann", moved_from = moved_from })
end
local function send(client, pumped)
  while client:pending() > 0 do
    (pumped or client):update()
    love.timer.sleep(0.002)
  end
end
function love.run()
  return function() return (function() %s end)() or 0 end
end]]
local NOWHERE = "http://127.0.0.1:1"
local CONFIG = [[return { limits = { replay = 2 ^ 21 }, boards = {
  arcade = { keep = "sum", writers = "players" }, ghosts = { replays = "private" } } }]]
-- The first run queues a replay with every byte in it. The second sends it and fetches it again.
local GHOST = [[
  local client, bytes = join(%q), ""
  for byte = 0, 255 do bytes = bytes .. string.char(byte) end
  bytes = bytes:rep(5000) .. "\0"
  local function count() return #love.filesystem.getDirectoryItems("hiscore-replays") end
  if client:pending() == 0 then
    assert(client:submit("ghosts", { score = 1 }, nil, { replay = bytes }))
    io.write(count(), " ")
    return "restart"
  end
  send(client)
  local fetched
  repeat
    client:update()
    love.timer.sleep(0.002)
    fetched = client:replay(client:rows("ghosts")[1] or {})
  until fetched
  io.write(count(), " ", tostring(fetched == bytes))
]]

describe("hiscore.online.love", function()
  local scratch = require "spec.support.scratch"()
  local servers = require "spec.support.server"()
  local source, saves

  before_each(function()
    source, saves = scratch.path .. "/source", scratch.path .. "/love/game/"
    local copy = "mkdir -p %s && cp -R lua/hiscore /usr/share/lua/5.1/dkjson.lua %s"
    shell.check(copy:format(shell.quote(source), shell.quote(source)))
    files.write(source .. "/conf.lua", CONF)
  end)

  -- Returns what the game wrote. `launch` is a shell script that has the game's folder in $0.
  local function play(script, launch)
    files.write(source .. "/main.lua", MAIN:format(script))
    local env = { XDG_DATA_HOME = scratch.path, LUA_PATH = false, LUA_CPATH = false }
    local result =
      process.run { "timeout", "60", "sh", "-c", launch or 'exec love "$0"', source, env = env }
    assert.equal(0, result.status, result.stdout .. result.stderr)
    return result.stdout
  end

  local function pending(url)
    return tonumber(play(("io.write((join(%q):pending()))"):format(url or NOWHERE)))
  end

  local function give_frozen_save()
    local copy = "mkdir -p %s && cp spec/frozen/online1/* %s"
    shell.check(copy:format(shell.quote(saves), shell.quote(saves)))
  end

  it("blames the game's line for a wrong option or profile", function()
    local said = play [[
      print(select(2, pcall(function() join("127.0.0.1:1") end)))
      print(select(2, pcall(function() join("http://127.0.0.1:1"):profile(5) end)))
    ]]
    assert.matches("^main.lua:%d+: url must be like[^\n]*\nmain.lua:%d+: ", said)
  end)

  describe("restarts and quits", function()
    -- Each run leaves a request behind. `url` and `wait`, which lets it get somewhere, are Lua.
    local function restart(times, url, wait, launch)
      local script = [[
        local client = join(%s)
        assert(client:submit("arcade", { score = 1 }))
        client:rows("arcade")
        client:update()
        %s
        io.write(client:pending(), " ")
        return client:pending() < %d and "restart"
      ]]
      return play(script:format(url, wait, times), launch)
    end

    local function listen(backlog)
      local listener = assert(socket.bind("127.0.0.1", 0, backlog))
      finally(function()
        listener:close()
      end)
      return ('"http://127.0.0.1:%d"'):format((select(2, listener:getsockname())))
    end

    it("at any moment of a thread's start", function()
      local said = restart(40, listen(128), "love.timer.sleep((client:pending() - 1) / 10000)")
      assert.matches(" 39 40 $", said)
    end)

    -- Waiting out the 10 seconds of each run's requests would pass the limit of `play`.
    it("while a server accepts and says nothing", function()
      assert.matches(" 8 $", restart(8, listen(128), "love.timer.sleep(0.03)"))
    end)

    it("while a server lets nobody connect", function()
      assert.matches(" 8 $", restart(8, listen(0), "love.timer.sleep(0.03)"))
    end)

    it("while a server drips headers without end", function()
      files.write(
        source .. "/drip.lua",
        [[
        local socket, peers = require "socket", {}
        local listener = assert(socket.bind("127.0.0.1", 0))
        listener:settimeout(0.01)
        io.open("port", "w"):write((select(2, listener:getsockname()))):close()
        for _ = 1, 6000 do
          local peer = listener:accept()
          peers[#peers + 1] = peer and peer:send("HTTP/1.1 200 OK\r\n") and peer
          for _, each in ipairs(peers) do each:send("A: b\r\n") end
        end
      ]]
      )
      local launch = 'cd "$0"; lua5.4 drip.lua >&2 & until [ -s port ]; do sleep 0.01; done; '
        .. "love .; status=$?; kill $!; exit $status"
      local url = '"http://127.0.0.1:" .. love.filesystem.read("port")'
      assert.equal("1 2 3 ", restart(3, url, "love.timer.sleep(0.1)", launch))
    end)

    it("while a call that cannot be cut short, such as a name lookup, never returns", function()
      local adapter = source .. "/hiscore/online/love.lua"
      local stuck, count =
        files.read(adapter):gsub("http%.request%(request%)", "package.loaded.socket.sleep(600)")
      assert.equal(1, count)
      files.write(adapter, stuck)
      assert.equal("1 2 3 ", restart(3, listen(128), "love.timer.sleep(0.03)"))
    end)
  end)

  describe("with an https URL", function()
    local TRUSTING = 'cd "$0"; SSL_CERT_FILE=cert.pem love .'
    local UNTIL_IT_FAILS = [[
      local client = join(%s)
      assert(client:submit("arcade", { score = 1 }))
      repeat client:update() love.timer.sleep(0.002) until select(2, client:pending())
      io.write((select(2, client:pending())))
    ]]

    local function start()
      local tls = '{ tls = { certificate = "%s/cert.pem", key = "%s/key.pem" },'
      return servers.start { config = CONFIG:gsub("{", tls:format(source, source), 1) }
    end

    before_each(function()
      files.write(source .. "/https.lua", files.read("spec/hosts/scripts/love_https.lua"))
      shell.check(
        ("cd %s && openssl req -x509 -newkey ec"):format(shell.quote(source))
          .. " -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -keyout key.pem"
          .. " -out cert.pem 2>&1"
      )
    end)

    it("submits, renames, reads and erases", function()
      local script = [[
        local client = join(%q)
        local function names(wanted)
          repeat
            client:update()
            love.timer.sleep(0.002)
            local rows, state = client:rows("arcade")
          until state == "fresh" and (rows[1] or {}).name == wanted
          io.write(wanted or "nobody", " ")
        end
        assert(client:submit("arcade", { score = 7 }))
        names("Ann")
        assert(client:rename("Zoë"))
        names("Zoë")
        assert(client:erase())
        names(nil)
      ]]
      assert.equal("Ann Zoë nobody ", play(script:format(start().url), TRUSTING))
    end)

    it("sends and fetches a replay whole", function()
      assert.equal("1 0 true", play(GHOST:format(start().url), TRUSTING))
    end)

    it("keeps its scores from a server that it does not trust", function()
      local url = start().url
      local said = play(UNTIL_IT_FAILS:format(("%q"):format(url)))
      assert.matches("^cannot reach the server: .*certificate is not trusted$", said)
      assert.equal(1, pending(url))
    end)

    it("never falls back to http", function()
      local url = servers.start({ config = CONFIG }).url:gsub("^http", "https")
      assert.matches("^cannot reach", play(UNTIL_IT_FAILS:format(("%q"):format(url)), TRUSTING))
    end)

    it("sends no token or body after a redirect", function()
      give_frozen_save()
      files.write(source .. "/redirect.lua", files.read("spec/hosts/scripts/redirect.lua"))
      local launch = 'cd "$0"; lua5.4 redirect.lua >&2 & until [ -s port ]; do sleep 0.01; done; '
        .. TRUSTING
        .. "; status=$?; kill $!; exit $status"
      local url = '"https://127.0.0.1:" .. love.filesystem.read("port"), "http://127.0.0.1:1"'
      assert.matches("^something other than the server", play(UNTIL_IT_FAILS:format(url), launch))
      local seen = files.read(source .. "/elsewhere.log"):lower()
      assert.matches("^get /elsewhere", seen)
      assert.not_matches("authorization", seen)
      assert.not_matches("content%-length", seen)
    end)

    it("restarts and quits while the module never returns", function()
      -- Like OpenSSL under a handshake, it crashes a process that runs its exit handler.
      files.write(
        source .. "/https.lua",
        [[
        local ffi, sleep = require "ffi", require("socket").sleep
        ffi.cdef "int on_exit(void *, void *); void abort(void);"
        ffi.C.on_exit(ffi.C.abort, nil)
        return { request = function() sleep(600) end }
      ]]
      )
      local said = play [[
        local client = join "https://127.0.0.1:1"
        assert(client:submit("arcade", { score = 1 }))
        client:update()
        love.timer.sleep(0.03)
        io.write(client:pending(), " ")
        return client:pending() < 3 and "restart"
      ]]
      assert.equal("1 2 3 ", said)
    end)

    it("raises if there is neither the module nor a request option", function()
      files.remove(source .. "/https.lua")
      local said = play [[
        local function request(asked) io.write(asked.url, "\n") end
        local options = { url = "https://127.0.0.1:1", request = request }
        local client = require "hiscore.online.love"(options)
        client:rows("arcade")
        client:update()
        io.write(select(2, pcall(function() join "https://127.0.0.1:1" end)))
      ]]
      assert.matches("^https://127.0.0.1:1/v1/.*\nmain.lua:%d+: .* needs the module https", said)
    end)
  end)

  describe("keeps a save", function()
    it("from 0.2.0, with its player and queue", function()
      give_frozen_save()
      local script = [[
        local client = join "http://127.0.0.1:1"
        io.write(client:player().id, " ", client:player().name, " ", (client:pending()))
        assert(client:submit("arcade", { score = 1 }))
      ]]
      assert.equal("0123456789abcdef Zoë 2", play(script))
      assert.equal("0123456789abcdef Zoë 3", play(script))
    end)

    it("from 0.2.0 when another server's client saves first", function()
      give_frozen_save()
      play 'assert(join("http://localhost:1"):submit("arcade", { score = 1 }))'
      assert.same({ 2, 1 }, { pending(), pending("http://localhost:1") })
    end)

    it("from 0.2.0 when the port or the host has changed", function()
      give_frozen_save()
      local said = play [[
        io.write(join("http://127.0.0.1:2"):player().name, " ")
        io.write(tostring((join("http://localhost:1"):player())), " ")
        io.write(join("http://localhost:1", "http://127.0.0.1:1"):player().name)
      ]]
      assert.equal("Zoë nil Zoë", said)
    end)

    it("apart from a second server's on its host, whichever is opened first", function()
      local orders = { "old, new = join(OLD), join(NEW)", "new, old = join(NEW), join(OLD)" }
      for _, order in ipairs(orders) do
        files.remove(saves)
        give_frozen_save()
        play([[
          local OLD, NEW = "http://127.0.0.1:1", "http://127.0.0.1:2"
          local ]] .. order .. [[
          assert(new:submit("arcade", { score = 1 }))
          assert(old:submit("arcade", { score = 1 }))
        ]])
        assert.same({ 3, 1 }, { pending(), pending("http://127.0.0.1:2") })
      end
    end)

    it("from 0.2.0 that is damaged, and refuses only its own URL", function()
      give_frozen_save()
      for _, name in ipairs(files.list(saves)) do
        files.write(saves .. name, "3 445\n{")
      end
      local said = play 'print(require "hiscore.online.love" { url = "http://127.0.0.1:1" })'
      assert.matches("both files are damaged\tio", said)
      assert.equal(0, pending("http://localhost:1"))
    end)

    it("whose later file a power cut left with zeros", function()
      play [[
        local client = join "http://127.0.0.1:1"
        for score = 1, 3 do assert(client:submit("arcade", { score = score })) end
      ]]
      assert.equal(3, pending())
      local later = saves .. "hiscore-online-save.1"
      files.write(later, files.read(later):sub(1, -101) .. ("\0"):rep(100))
      assert.equal(2, pending())
    end)

    it("that four copies of a game write at once", function()
      local script = [[
        local client = join "http://127.0.0.1:1"
        love.filesystem.append("ready", ".")
        while #love.filesystem.read("ready") < 4 do love.timer.sleep(0.001) end
        for score = 1, 25 do assert(client:submit("arcade", { score = score })) end
      ]]
      shell.check("mkdir -p " .. shell.quote(saves))
      play(script, 'for i in 1 2 3 4; do love "$0" & done; wait')
      assert.equal(100, pending())
    end)

    it("after a copy crashed in its turn", function()
      play [[
        local client, write = join "http://127.0.0.1:1", love.filesystem.write
        assert(client:submit("arcade", { score = 1 }))
        function love.filesystem.write(name, text)
          return text == "" and write(name, text) or os.exit(0)
        end
        client:submit("arcade", { score = 2 })
      ]]
      assert.equal(1, #files.list(saves .. "hiscore-turns"))
      assert.equal(1, pending())
      assert.same({}, files.list(saves .. "hiscore-turns"))
    end)
  end)

  it("keeps the player and the queue when the port changes, and then the host", function()
    local script = [[
      local client = join(%q, %s)
      assert(client:submit("arcade", { score = 1 }))
      send(client)
      assert(client:submit("arcade", { score = 10 }))
    ]]
    local server = servers.start { config = CONFIG }
    play(script:format(server.url, "nil"))
    local moved = servers.start { config = CONFIG }
    server.stop()
    play(script:format(moved.url, "nil"))
    play(script:format(moved.url:gsub("127.0.0.1", "localhost"), ("%q"):format(moved.url)))
    assert.equal("1 Ann 23", (moved.rows("arcade")))
  end)

  it("keeps a replay through a restart, and sends and fetches it whole", function()
    assert.equal("1 0 true", play(GHOST:format(servers.start({ config = CONFIG }).url)))
  end)

  it("plays on two servers at once", function()
    local urls, pair = {}, {}
    for i = 1, 2 do
      pair[i] = servers.start { config = CONFIG:gsub("{", '{ store = "' .. i .. '.db",', 1) }
      urls[i] = pair[i].url
    end
    local script = [[
      local one, two = join(%q), join(%q)
      assert(one:submit("arcade", { score = 1 }))
      assert(two:submit("arcade", { score = 10 }))
      send(two)
      send(one)
    ]]
    for _ = 1, 2 do
      play(script:format(urls[1], urls[2]))
    end
    assert.same({ "1 Ann 2", "1 Ann 20" }, { pair[1].rows("arcade"), (pair[2].rows("arcade")) })
  end)

  it("sends for every profile from the update of any", function()
    local server = servers.start { config = CONFIG }
    play(([[
      local client = join(%q)
      local mum, kid = client:profile("MUM"), client:profile("MUM"):profile("KID")
      assert(mum:submit("arcade", { score = 500 }))
      send(mum, kid)
      assert(kid:submit("arcade", { score = 100 }))
      send(kid, client)
    ]]):format(server.url))
    assert.equal("1 MUM 500, 2 KID 100", (server.rows("arcade")))
  end)

  it("encodes with the compiler off, and leaves that as it was", function()
    local said = play [[
      local json = { decode = require("dkjson").decode }
      function json.encode(value)
        assert(not jit.status(), "the compiler is on")
        return require("dkjson").encode(value)
      end
      local client = require "hiscore.online.love" { url = "http://127.0.0.1:1", json = json }
      for _, switch in ipairs { jit.on, jit.off } do
        switch()
        assert(client:submit("arcade", { score = 1 }))
        io.write(tostring((jit.status())), " ")
      end
    ]]
    assert.equal("true false ", said)
  end)

  it("does not leave a request's thread to the collector", function()
    local said = play [[
      local new_thread, thread = love.thread.newThread, nil
      function love.thread.newThread(code)
        thread = new_thread(code)
        return thread
      end
      local client = join "http://127.0.0.1:1"
      client:rows("arcade")
      client:update()
      io.write(tostring(thread:release()))
    ]]
    assert.equal("false", said)
  end)
end)
