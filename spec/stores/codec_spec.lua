-- What Redis boards borrow from C. It needs no server; spec/redis has the rest.
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")

local internal = hiscore._internal.redis
local FIELDS = { "name", "score" }

local function request(codec, method, ...)
  return internal.methods[method].read(codec, ...)
end

local function decide(codec, seen, ...)
  return codec:submit(request(codec, "submit", ...).rows, 1, seen)
end

local function keys_of(score, options)
  return (select(2, decide(internal.codec(options, FIELDS), nil, "ann", score)))
end

local function member(score, arrival, line)
  return ("R%s%016d%s"):format(keys_of(score), arrival, line)
end

describe("a stored line", function()
  it("holds the fields in the order given, and keeps those that the board lacks", function()
    assert.equal("30\tann", (decide(internal.codec({}, { "score", "name" }), nil, "ann", 30)))
    local older = internal.codec({ keep = "last" }, { "name", "level", "score" })
    assert.equal("ann\tcave\t30", (decide(older, "ann\tcave\t1", "ann", 30)))
  end)

  it("stays as it is spelled if a write changes no value", function()
    local columns = { "name", "score", { "level", default = 1 } }
    local codec = internal.codec({ keep = "best", columns = columns }, { "name", "score", "level" })
    assert.equal("ann\t30", (decide(codec, "ann\t30", "ann", 5)))
    assert.equal("ann\t40\t1", (decide(codec, "ann\t30", "ann", 40)))
  end)

  it("cannot come from a row that the request lacks", function()
    local codec = internal.codec({}, FIELDS)
    local rows = request(codec, "submit", "ann", 1).rows
    helpers.raises({ "no such row" }, codec.submit, codec, rows, 2)
    helpers.raises({ "no such row" }, codec.submit, codec, {}, 1)
  end)

  it("is restored to the place that its score and arrival give it", function()
    local board = hiscore.new()
    local members = { member(20, 3, "cy\t20"), member(20, 2, "bob\t20"), member(30, 7, "ann\t30") }
    assert.is_true(internal.codec({}, FIELDS):fill(members, board))
    assert.equal("name\tscore\nann\t30\nbob\t20\ncy\t20\n", board:serialize())
  end)

  it("is refused when damaged, along with the lines before it", function()
    local codec, sound = internal.codec({}, FIELDS), member(30, 1, "ann\t30")
    for _, damaged in ipairs({ member(1, 2, "bob\tmany"), member(1, 2, "b\t1\nc\t1"), "R12", 7 }) do
      local board = hiscore.new()
      helpers.fails("corrupt", "", codec:fill({ sound, damaged }, board))
      assert.equal(0, #board)
      helpers.fails("corrupt", "", codec:rows({ sound, damaged }, 1, 1))
    end
  end)
end)

describe("the keys of a row", function()
  it("sort as text in the board's order", function()
    local scores = { -1e300, -2, -0.5, 0, 0.5, 2, 1e300 }
    local ascending = { order = { "score asc" } }
    for i = 2, #scores do
      assert.is_true(keys_of(scores[i]) < keys_of(scores[i - 1]))
      assert.is_true(keys_of(scores[i], ascending) > keys_of(scores[i - 1], ascending))
    end
  end)

  it("are those that `qualifies` and a range of scores look for", function()
    local codec = internal.codec({}, FIELDS)
    assert.equal(keys_of(30), codec:keys(request(codec, "qualifies", 30).rows, 1))
    assert.same(
      { "keys", keys_of(30), keys_of(10), "1", "5" },
      request(codec, "between", 10, 30, 1, 5)
    )
  end)

  it("do not exist for an empty range or for NaN", function()
    local codec = internal.codec({}, FIELDS)
    assert.same({ "positions", "1", "0" }, request(codec, "between", 30, 10))
    helpers.invalid("NaN", codec:keys(request(codec, "qualifies", 0 / 0).rows, 1))
  end)
end)

describe("a Redis board", function()
  it("looks up only ids that a player can have", function()
    local ids = { " ann", 'b"ob', ("x"):rep(1000) }
    assert.same({ "ann", '"b""ob"', "" }, request(internal.codec({}, FIELDS), "among", ids).ids)
  end)

  it("answers `#` on every Lua", function()
    local proxy = internal.proxy({
      __len = function()
        return 7
      end,
    })
    assert.equal(7, #proxy)
  end)
end)
