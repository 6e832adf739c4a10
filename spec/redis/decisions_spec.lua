-- What the server decides by itself must be what a board in memory decides.
local hiscore = require "hiscore"
local Random = require "spec.support.random"

local NAMES = { "Ann", "An", 'A"n', "Änn", "7" }
local NOTES = { "", "a", 'a"b', "a\tb", '"\t"', "x\ny", "1" }
-- stylua: ignore
local NUMBERS = {
  0, -1 / math.huge, 1, -1, 2, 3, -3, 0.1, 0.2, -0.3, 1 / 3, 2.675, -1.005, 0.5, 1e-4, -9e-5,
  1e-300, 2 ^ 32, -2 ^ 32, 2 ^ 32 - 1, 1e11 + 0.125, 1e14, 1e15 - 1, -1e15, 2 ^ 53, -2 ^ 53, 1e308,
}
-- Only a string can hold these on every Lua.
-- stylua: ignore
local INTEGERS = {
  "9223372036854775807", "-9223372036854775808", "9007199254740993", "-9007199254740993",
  "999999999999999", "-999999999999998", "4294967296", "-4294967297",
}
local NOTE = { "note", type = "string" }

local SHAPES = {
  plain = {},
  ["a low score that wins"] = { order = { "score asc" }, ties = "competition" },
  bounds = { columns = { "name", { "score", min = -2.5, max = 6 } }, ties = "ordinal" },
  decimals = { columns = { "name", { "score", decimals = 2 } }, ties = "dense" },
  integers = { columns = { "name", { "score", type = "integer" } }, capacity = 3 },
  ["64-bit integers"] = {
    columns = { "name", { "score", type = "integer" }, { "extra", type = "integer", min = -9 } },
  },
  defaults = {
    columns = {
      "score",
      { "note", type = "string", default = "a" },
      "name",
      { "extra", default = 2 },
    },
  },
  ["two keys"] = {
    columns = { "name", { "extra", decimals = 0, max = 1e14 }, "score", NOTE },
    order = { "score desc", "extra asc" },
  },
  ["a time"] = {
    columns = { "name", "score", { "extra", type = "time" } },
    order = { "extra asc", "score desc" },
  },
  groups = { columns = { "name", "score", NOTE, "extra" }, groups = { "note" }, ties = "dense" },
}

describe("a Redis board and one in memory", function()
  local fixture = require "spec.support.redis_fixture"()

  local function random_row(random, options)
    local function number()
      local is_integer = options.columns and options.columns[2].type == "integer"
      return random:one_in(2) and random:integer(-3, 3)
        or random:pick(is_integer and random:one_in(2) and INTEGERS or NUMBERS)
    end
    local row = { name = random:pick(NAMES), score = number() }
    for _, column in ipairs(options.columns or {}) do
      local name = column[1] or column
      if name == "extra" and (options.order or not random:one_in(3)) then
        row.extra = number()
      elseif name == "note" and not random:one_in(3) then
        row.note = random:pick(NOTES)
      end
    end
    return row
  end

  for title, shape in pairs(SHAPES) do
    it("agree on every submit, with " .. title, function()
      local store, random = assert(fixture.connect(fixture.start())), Random.new(14)
      for _, keep in ipairs { "all", "best", "last", "sum", "first" } do
        local options = { keep = keep }
        for option, value in pairs(shape) do
          options[option] = value
        end
        options.capacity = keep ~= "sum" and options.capacity or nil
        local board, model = assert(store:board(keep, options)), hiscore.new(options)
        local function both(method, ...)
          local expected, results = { model[method](model, ...) }, { board[method](board, ...) }
          if expected[3] == "sealed" then -- each store has its own words for that
            expected[2] = results[2]
          end
          assert.same(expected, results)
        end
        for step = 1, 400 do
          local row, dice = random_row(random, options), random:integer(1, 20)
          if dice <= 2 then
            both("remove", row.name)
          elseif dice == 3 and step > 200 then
            both("seal", random:one_in(4))
          elseif dice <= 7 and step > 100 then
            both("submit_once", "t" .. random:integer(1, 150), row)
          elseif dice == 8 then
            both("submit_all", { row, random_row(random, options) })
          else
            both("submit", row)
          end
          both("top", 8)
        end
        for _, note in ipairs(options.groups and NOTES or {}) do
          assert.same(model:group("note", note):range(), board:group("note", note):range())
        end
      end
    end)
  end

  for _, keep in ipairs { "best", "last", "sum", "first" } do
    it("agree beside an older game, under keep " .. keep, function()
      local store, random = assert(fixture.connect(fixture.start())), Random.new(15)
      local old = assert(store:board("b", { keep = keep }))
      local options = { keep = keep, columns = { "name", "score", NOTE, { "extra", default = 2 } } }
      local model = hiscore.new(options)
      assert(old:submit("Ann", 1) and model:submit("Ann", 1))
      local new = assert(store:board("b", options))
      for _ = 1, 400 do
        local row = random_row(random, options)
        if random:one_in(8) then
          assert.equal(model:remove(row.name), new:remove(row.name))
        elseif random:one_in(2) then
          assert.same({ model:submit(row) }, { new:submit(row) })
        else -- the older game leaves the columns that it lacks as they are
          local held = keep ~= "sum" and model:get(row.name) or {}
          assert.same({
            model:submit {
              name = row.name,
              score = row.score,
              note = held.note,
              extra = held.extra,
            },
          }, { old:submit(row.name, row.score) })
        end
        assert.same(model:range(), new:range())
      end
    end)
  end

  it("differ on a damaged row, which a submit may replace or keep, and a read finds", function()
    local server = fixture.start()
    local store = assert(fixture.connect(server))
    for _, keep in ipairs { "last", "sum" } do
      local key, columns = "hiscore:board:" .. keep, { "name", "score", "extra" }
      local board = assert(store:board(keep, { keep = keep, columns = columns }))
      assert(board:submit { name = "Ann", score = 1, extra = 2 })
      local row = server.command("ZRANGE", key, 2, 2)[1]
      server.command("ZREM", key, row)
      server.command("ZADD", key, 0, row .. "e")
      fixture.assert_raises("damaged", board.get, board, "Ann")
      assert.equal("updated", (select(2, board:submit("Ann", 5))))
      assert.equal(keep == "last", (pcall(board.get, board, "Ann")))
    end
  end)

  for title, options in pairs {
    plain = { keep = "all" },
    indexed = {
      keep = "all",
      ties = "dense",
      columns = { "name", "score", NOTE },
      groups = { "note" },
    },
  } do
    it("agree on renaming and removing many pages of a player's rows, when " .. title, function()
      local server, random, rows = fixture.start(), Random.new(16), {}
      local board, model = assert(fixture.connect(server):board("b", options)), hiscore.new(options)
      -- Ann's rows lie in runs, and An's far apart.
      for i = 1, 4010 do
        local name, note = i % 10 == 0 and "An" or "Ann", options.groups and random:pick(NOTES)
        rows[i] = { name = name, score = random:integer(1, 3000), note = note }
      end
      assert(board:submit_all(rows) and model:submit_all(rows))
      for _, step in ipairs {
        { "update", "An", { name = 'B"ob' } },
        { "update", "Ann", { name = "An", score = 7 } },
        { "remove", 'B"ob' },
        { "remove", "An" },
      } do
        local method, name, changes = step[1], step[2], step[3]
        assert.same(
          { model[method](model, name, changes) },
          { board[method](board, name, changes) }
        )
        assert.same(model:top(#rows), board:top(#rows))
        for _, player in ipairs { "An", "Ann", 'B"ob' } do
          assert.equal(model:rank(player) or false, board:rank(player) or false)
        end
        if options.groups then
          assert.same(model:group("note", "a"):range(), board:group("note", "a"):range())
        end
      end
      assert.equal(2, server.command("ZCARD", "hiscore:board:b"))
    end)
  end
end)
