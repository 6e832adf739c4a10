-- build/dist/love/ in real LÖVE, without a window, and its Windows part under Wine.
local files = require "spec.support.files"
local machines = require "spec.support.machines"
local process = require "spec.support.process"
local shell = require "spec.support.shell"

local CONF = files.read("spec/hosts/scripts/love_conf.lua")
local PLAY = [[
local board = assert(require("hiscore").open(love.filesystem.getSaveDirectory() .. "/scores.tsv"))
assert(board:submit("Ann", 1))
io.write(#board)
]]
local LIBRARY = "/hiscore/libraries/hiscore-linux-x64.so"

describe("the folder for a LÖVE game", function()
  local scratch = require "spec.support.scratch"()
  local source, packed, copies

  local function pack(main)
    files.write(source .. "/main.lua", (main or PLAY) .. " function love.run() end")
    shell.check(("cd %s && zip -qr -0 ../game.love ."):format(shell.quote(source)))
  end

  local function run(command)
    command.env = {
      XDG_DATA_HOME = scratch.path .. "/données",
      LUA_PATH = "/nonexistent/?.lua",
      LUA_CPATH = "/nonexistent/?.so",
    }
    table.insert(command, 1, "timeout")
    table.insert(command, 2, "60")
    return process.run(command).stdout
  end

  local function contents_of_copies()
    local contents = {}
    for i, name in ipairs(files.list(copies)) do
      contents[i] = files.read(copies .. "/" .. name)
    end
    return contents
  end

  local function age_copies()
    shell.check("touch -d '2 hours ago' " .. shell.quote(copies) .. "/*")
  end

  before_each(function()
    source, packed = scratch.path .. "/source", scratch.path .. "/game.love"
    copies = scratch.path .. "/données/love/game/hiscore-library"
    shell.check("cp -R build/dist/love " .. shell.quote(source))
    files.write(source .. "/conf.lua", CONF)
    pack()
  end)

  it("loads from a folder, in place", function()
    assert.equal("1", run { "love", source })
    assert.is_false(files.exists(copies))
  end)

  it("loads from a .love alone, and copies the library once", function()
    files.remove(source)
    assert.equal("1", run { "love", packed })
    local names = files.list(copies)
    age_copies()
    assert.equal("2", run { "love", packed })
    assert.same({ names[1] }, files.list(copies))
  end)

  it("loads in a fused game", function()
    local fused = shell.quote(scratch.path .. "/fused")
    shell.check(('cat "$(command -v love)" %s >%s'):format(shell.quote(packed), fused))
    shell.check("chmod +x " .. fused)
    assert.equal("1", run { scratch.path .. "/fused" })
    assert.equal(1, #files.list(scratch.path .. "/données/game/hiscore-library"))
  end)

  it("loads from a subfolder on the game's require path, and in a thread", function()
    shell.check(("cd %s && mkdir lib && mv hiscore lib"):format(shell.quote(source)))
    files.remove(packed)
    pack(([[
      love.filesystem.setRequirePath("lib/?.lua;lib/?/init.lua")
      local thread = love.thread.newThread(%q)
      thread:start()
      thread:wait()
      assert(not thread:getError(), thread:getError())
    ]]):format(PLAY) .. PLAY)
    assert.equal("12", run { "love", packed })
  end)

  for what, flag in pairs { ["with"] = "-bg", ["without"] = "-b" } do
    it("loads as bytecode " .. what .. " the path that it was compiled from", function()
      shell.check(("cd %s && mkdir lib && mv hiscore lib"):format(shell.quote(source)))
      local loader = shell.quote(source .. "/lib/hiscore/init.lua")
      shell.check(("env -u LUA_PATH luajit %s %s %s"):format(flag, loader, loader))
      files.remove(packed)
      pack('love.filesystem.setRequirePath("?.lua;lib/?/init.lua")' .. PLAY)
      assert.equal("1", run { "love", packed })
      pack 'io.write((require("lib.hiscore").new():submit("Ann", 1)))'
      assert.equal("1", run { "love", packed })
    end)
  end

  it("loads when it is run as a file, without a module's name", function()
    pack 'io.write((love.filesystem.load("hiscore/init.lua")().new():submit("Ann", 1)))'
    assert.equal("1", run { "love", packed })
  end)

  it("loads again from the same copy when the game restarts itself", function()
    pack(PLAY .. [[
      if #board < 3 then
        function love.run() return function() return "restart" end end
        return
      end
    ]])
    assert.equal("123", run { "love", packed })
    assert.equal(1, #files.list(copies))
  end)

  it("is not needed by a game that ships the library beside its .love, as with 0.1.0", function()
    files.write(scratch.path .. "/hiscore.so", files.read(source .. LIBRARY))
    files.remove(source .. "/hiscore")
    files.remove(packed)
    pack('package.cpath = love.filesystem.getSourceBaseDirectory() .. "/?.so"' .. PLAY)
    assert.equal("1", run { "love", packed })
  end)

  it("has every module that a game can use, and none for a database", function()
    pack [[
      local names = "arcade convert directory entry menu online online.love periodic"
      for name in names:gmatch("%S+") do
        require("hiscore." .. name)
      end
      io.write(type(require("dkjson").encode), " ", tostring((pcall(require, "hiscore.redis"))))
    ]]
    assert.equal("function false", run { "love", packed })
  end)

  it("lets eight copies of a game start at once", function()
    for _ = 1, 3 do
      files.remove(scratch.path .. "/données")
      local script = 'for i in 1 2 3 4 5 6 7 8; do love "$0" & done; wait'
      local counts = {}
      for count in run({ "sh", "-c", script, packed }):gmatch(".") do
        counts[#counts + 1] = count
      end
      table.sort(counts)
      assert.equal("12345678", table.concat(counts))
    end
  end)

  it("starts after losing the race to make each of the save directory's folders", function()
    pack([[
      local create, races = love.filesystem.createDirectory, 4
      function love.filesystem.createDirectory(path)
        races = races - 1
        return races < 0 and create(path)
      end
    ]] .. PLAY)
    assert.equal("1", run { "love", packed })
  end)

  it("takes up an update of the library, and later deletes the old copy", function()
    local show = 'io.write(require("hiscore")._VERSION)'
    pack(show)
    local version = run { "love", packed }
    local updated = files.read(source .. LIBRARY):gsub(version:gsub("%.", "%%.") .. "%z", "9.9.9\0")
    files.write(source .. LIBRARY, updated)
    files.remove(packed)
    pack(show)
    assert.equal("9.9.9", run { "love", packed })
    assert.equal(2, #files.list(copies))
    age_copies()
    assert.equal("9.9.9", run { "love", packed })
    assert.is_true(#files.list(copies) == 1 and contents_of_copies()[1] == updated)
  end)

  for what, damage in pairs {
    ["cut short"] = function(bytes)
      return bytes:sub(1, 20000)
    end,
    ["emptied"] = function()
      return ""
    end,
    ["overwritten in part"] = function(bytes)
      return bytes:sub(1, 60000) .. ("\0"):rep(100000) .. bytes:sub(160001)
    end,
  } do
    it("replaces a copy that was " .. what, function()
      run { "love", packed }
      local copy = copies .. "/" .. files.list(copies)[1]
      files.write(copy, damage(files.read(copy)))
      age_copies()
      assert.equal("2", run { "love", packed })
      assert.is_true(#files.list(copies) == 1)
      assert.is_true(contents_of_copies()[1] == files.read(source .. LIBRARY))
    end)
  end

  it("names the folder in which it could not make a copy", function()
    shell.check("mkdir -p " .. shell.quote(copies:match("^(.*)/")))
    files.write(copies, "not a folder")
    assert.matches("could not load its library through " .. copies, run { "love", packed }, 1, true)
  end)

  it("leaves no copy of a library that will not load", function()
    files.write(source .. LIBRARY, ("not a library"):rep(100))
    files.remove(packed)
    pack()
    assert.matches("invalid ELF header", run { "love", packed })
    assert.same({}, files.list(copies))
  end)

  it("says what to do on another system, where the online client still loads", function()
    pack [[
      require("love.system").getOS = function() return "Android" end
      io.write(type(require("hiscore.online").new), " ")
      require "hiscore"
    ]]
    local said = run { "love", packed }
    assert.matches("^function hiscore has no library for Android with x64", said)
    assert.matches('use only "hiscore.online"', said, 1, true)
  end)

  it("loads on Windows from a save directory that the code page cannot spell", function()
    machines.start_wine()
    finally(machines.stop_wine)
    shell.check(
      ("cd %s && mkdir -p 山田/hiscore-library && ln -s 山田 saves"):format(
        shell.quote(scratch.path)
      )
    )
    local script = machines.script("love_stand_in")
    local said = machines.run_code(
      "luajit/windows-x64",
      scratch.path,
      ([[
      local game = dofile(%q)(%q)
      assert(game.new ~= hiscore.new, "it found the library that was loaded already")
      io.write(game.new():submit("Ann", 1), "!")
    ]]):format(script, "Z:" .. scratch.path .. "/山田")
    )
    assert.matches("^1.*!$", said)
    assert.matches("windows%-x64%.dll$", files.list(scratch.path .. "/山田/hiscore-library")[1])
  end)
end)
