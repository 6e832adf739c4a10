-- `make dist` without Zig. It runs in a copy of the checkout, since other specs use build/dist/.
local files = require "spec.support.files"
local process = require "spec.support.process"
local shell = require "spec.support.shell"

local PLAY = [[
local board = assert(require("hiscore").open(love.filesystem.getSaveDirectory() .. "/scores.tsv"))
io.write((board:submit("Ann", 1)))
function love.run() end
]]

describe("`make dist` without Zig", function()
  local checkout, made

  local function make_dist(zig)
    local env = { MAKEFLAGS = false }
    return process.run { "make", "dist", "ZIG=" .. zig, "CFLAGS=-O0", cwd = checkout, env = env }
  end

  local function play_packed(main)
    files.write(checkout .. "/main.lua", main)
    files.write(checkout .. "/conf.lua", files.read("spec/hosts/scripts/love_conf.lua"))
    local pack =
      "zip -q game.love main.lua conf.lua && cd build/dist/love && zip -qr ../../../game.love ."
    shell.check("cd " .. shell.quote(checkout) .. " && " .. pack)
    local nowhere = "/nonexistent/?"
    local env = { XDG_DATA_HOME = checkout, LUA_PATH = nowhere, LUA_CPATH = nowhere }
    return process.run({ "timeout", "60", "love", checkout .. "/game.love", env = env }).stdout
  end

  setup(function()
    checkout = files.scratch()
    shell.check("cp -R LICENSE Makefile csrc lua tools " .. shell.quote(checkout))
    made = make_dist ""
    assert.equal(0, made.status, made.stderr)
  end)

  teardown(function()
    files.remove(checkout)
  end)

  it("builds for this machine alone, and says what the others need", function()
    local libraries = files.list(checkout .. "/build/dist/love/hiscore/libraries")
    assert.same({ "hiscore-linux-x64.so" }, libraries)
    assert.matches("for this machine alone %(linux%-x64%).*Windows and macOS.*Zig", made.stdout)
  end)

  it("makes a folder that loads from a .love", function()
    assert.equal("1", play_packed(PLAY))
  end)

  it("makes a game that says on another system which library it lacks", function()
    local said =
      play_packed('require("love.system").getOS = function() return "Windows" end ' .. PLAY)
    assert.matches("^hiscore has no library for Windows with x64", said)
    assert.matches('hiscore%-windows%-x64%.dll is not in the game.*"make dist".*Zig', said)
  end)

  it("is not what a mistaken path to Zig gives", function()
    local result = make_dist "no/zig"
    assert.not_equal(0, result.status)
    assert.matches("there is no Zig at no/zig", result.stderr)
  end)
end)
