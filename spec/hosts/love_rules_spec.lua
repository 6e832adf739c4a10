-- The rules of examples/love, and its verifier, on every Lua.
local Round = require "examples.love.round"
local dkjson = require "dkjson"
local process = require "spec.support.process"

local LUA55 = assert(os.getenv("HISCORE_LUA55"), "run this through `make test-hosts`")
local LUAS = { "lua5.1", "lua5.2", "lua5.3", "lua5.4", LUA55, "luajit" }

local function output_of(lua, script, stdin)
  local result = process.run { lua, script, stdin = stdin, env = { LUA_PATH = package.path } }
  assert.same({ 0, "" }, { result.status, result.stderr }, lua)
  return result.stdout
end

-- A game that catches stars for `steps` and then stands in a corner, in frames of `frame_time()`.
local function played(seed, steps, frame_time)
  local round = Round.new(seed)
  while not round:is_over() do
    round:update(frame_time and frame_time() or 1, function()
      return round.steps < steps and round.stars[1] and round.stars[1].x or 0
    end)
  end
  return round
end

describe("the LÖVE game's rules", function()
  it("play the same games on every Lua", function()
    local games = output_of("luajit", "spec/hosts/scripts/love_rules.lua")
    assert.matches("^0 36000 %d+ %d+\n", games) -- ten minutes
    assert.equal(50, select(2, games:gsub(" [1-9]%d*0 %d+\n", "")))
    for _, lua in ipairs(LUAS) do
      assert.equal(games, output_of(lua, "spec/hosts/scripts/love_rules.lua"), lua)
    end
  end)

  it("give the same game at any frame rate", function()
    local expected = played(7, 1000)
    assert.is_true(expected.score > 1000)
    for _, times in ipairs { { 1 / 240 }, { 1 / 60 }, { 1 / 59.94 }, { 0, 0.003, 0.4, 0.02 } } do
      local frame = 0
      local round = played(7, 1000, function()
        frame = frame + 1
        return times[frame % #times + 1]
      end)
      assert.same({ expected.score, expected:replay() }, { round.score, round:replay() })
    end
  end)
end)

describe("the LÖVE game's verifier", function()
  local function assert_answers(expected, replay, seed)
    local run = dkjson.encode {
      board = seed and "daily" or "arcade",
      player = "1",
      values = { score = 1 },
      played_at = 0,
      periods = { day = seed and { key = "2027-01-01", seed = tonumber(seed) } },
    }
    for _, lua in ipairs(LUAS) do
      local answer = output_of(lua, "examples/love/verifier.lua", run .. "\n" .. replay)
      assert.same(expected, (dkjson.decode(answer)), lua)
    end
  end

  it("gives the score of a game, on the daily board only if it had the day's stars", function()
    local round = played(2147483647, 1000)
    assert_answers({ values = { score = round.score } }, round:replay())
    assert_answers({ values = { score = round.score } }, round:replay(), 2147483647)
    assert_answers({ refused = "played with other stars" }, round:replay(), 8)
    assert_answers({ refused = "that day has no challenge" }, round:replay(), "none")
  end)

  it("refuses bytes that are no replay", function()
    local digits = ("9"):rep(200000)
    for _, bytes in ipairs {
      "",
      ":",
      "7",
      "\0\255\n",
      "-7:a",
      "1e3:a",
      "2147483648:a",
      digits .. ":",
    } do
      assert_answers({ refused = "not a replay" }, bytes)
    end
  end)

  it("refuses a move off the screen, after the last life or after ten minutes", function()
    local lost, perfect = played(7, 1000):replay(), played(7, math.huge):replay()
    for _, bytes in ipairs { "7:\231", "07:a", lost .. "a", perfect .. "a" } do
      assert_answers({ refused = "not a game that can be played" }, bytes)
    end
  end)
end)
