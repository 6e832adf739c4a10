-- The private calls of a store's catalogue, which are the same on SQLite and on Redis.
-- `new_store()` makes an empty store, and returns a function that opens it.
local busted = require "busted"

local assert, describe, it = busted.assert, busted.describe, busted.it

return function(new_store)
  local open, store, catalogue
  busted.before_each(function()
    open = new_store()
    store = open()
    catalogue = store.catalogue
  end)

  local function indexed(name, options)
    local board = assert(store:board(name, options))
    assert.is_true(catalogue:index(name))
    return board
  end

  local function ids(board)
    local list = {}
    for index, row in ipairs(board:range()) do
      list[index] = row.name
    end
    return table.concat(list, " ")
  end

  local function boards_of(id, of)
    local names = assert((of or catalogue):boards_of(id))
    table.sort(names)
    return names
  end

  -- Sets all of an id's rows aside, or with no mark puts them back.
  local function set_aside(name, id, mark)
    local seen, rows = assert(catalogue:rows_of(name, id)), {}
    for index, row in ipairs(seen) do
      rows[index] = { id = id, arrival = row.arrival, line = row.line, aside = mark }
    end
    assert.is_true(catalogue:exchange(name, { [id] = seen }, rows))
  end

  describe("records", function()
    it("hold any bytes, for every handle", function()
      local large = ("\0\255x"):rep(350000)
      assert.same({ false }, catalogue:read { "a" })
      assert.is_true(catalogue:write { a = "\0=+", ["a b"] = "", large = large })
      assert.same({ "\0=+", false, "" }, open().catalogue:read { "a", "a ", "a b" })
      assert.is_true(large == catalogue:read({ "large" })[1])
      assert.is_true(catalogue:write { a = false, none = false, ["a b"] = "new" })
      assert.same({ false, "new" }, catalogue:read { "a", "a b" })
      assert.same({}, catalogue:read {})
    end)

    it("change all together, and only if those expected are there", function()
      assert(catalogue:write { a = "1", empty = "" })
      for _, expected in ipairs { { a = "2" }, { a = false }, { b = "" }, { empty = false } } do
        assert.is_false(catalogue:write({ a = "x", b = "y", n = 1 }, expected))
      end
      assert.same({ "1", false, false }, catalogue:read { "a", "b", "n" })
      assert.is_true(catalogue:write({ a = "x", b = "y" }, { a = "1", b = false, empty = "" }))
      assert.same({ "x", "y" }, catalogue:read { "a", "b" })
    end)

    it("count", function()
      assert(catalogue:write { n = 2, m = "40" })
      assert(catalogue:write { n = -5, m = 5000000000 })
      assert.same({ "-3", "5000000040" }, catalogue:read { "n", "m" })
    end)

    it("are scanned in the order of their bytes", function()
      assert(catalogue:write { a = "0", b = "1", ["b "] = "\0", bB = "3", ba = "4", c = "5" })
      assert.same({ "b", "1", "b ", "\0", "bB", "3", "ba", "4" }, catalogue:scan("b", nil, 9))
      assert.same({ "b ", "\0", "bB", "3" }, catalogue:scan("b", "b", 2))
      assert.same({ "b", "1" }, catalogue:scan("b", "A", 1))
      assert.same({}, catalogue:scan("b", "ba", 9))
      assert.same({}, catalogue:scan("b", "d", 9))
      assert.same({ "c", "5" }, catalogue:scan("", "ba", 9))
    end)

    it("come and go by the thousand", function()
      local changes, keys = {}, {}
      for number = 1, 9000 do
        keys[number], changes["k" .. number] = "k" .. number, tostring(number)
      end
      assert.is_true(catalogue:write(changes))
      assert.equal("9000", catalogue:read(keys)[9000])
    end)
  end)

  describe("the index", function()
    it("has the rows from before it, and only those of indexed boards", function()
      assert(store:board("plain"):submit("ann", 1))
      local rows = { { name = 'a "b"', score = 1 } }
      for number = 2, 1100 do
        rows[number] = { name = "p" .. number, score = number }
      end
      assert(store:board("old"):submit_all(rows))
      assert.same({ true, true }, { catalogue:index "old", (catalogue:index "old") })
      assert.is_false(catalogue:index "none")
      assert.same(
        { { "old" }, { "old" }, {} },
        { boards_of 'a "b"', boards_of "p999", boards_of "ann" }
      )
    end)

    it("is refused for a board without string ids", function()
      assert(store:board("nameless", { id = false, columns = { "score" } }))
      assert(store:board("numbered", { columns = { { "name", type = "integer" }, "score" } }))
      assert.equal("invalid", select(3, catalogue:index "nameless"))
      assert.equal("invalid", select(3, catalogue:index "numbered"))
    end)

    it("follows every kind of write, by a handle from before the mark", function()
      local other = require("hiscore").new()
      other:submit("new", 1)
      local writes = {
        submit = { "new", 1 },
        submit_once = { "token", "new", 1 },
        submit_all = { { { name = "new", score = 1 } } },
        merge = { other },
        update = { "old", { name = "new" } },
        modify = {
          "new",
          function()
            return { score = 1 }
          end,
        },
      }
      local names = {}
      for method, arguments in pairs(writes) do
        for _, keep in ipairs { "best", "all" } do
          local name = method .. keep
          local board = assert(open():board(name, { keep = keep }))
          assert(board:submit("old", 5))
          assert(catalogue:index(name))
          assert(board[method](board, (table.unpack or unpack)(arguments)))
          names[#names + 1] = name
        end
      end
      table.sort(names)
      assert.same(names, boards_of "new")
    end)

    it("forgets a dropped board, and an id that has no rows", function()
      local stays = indexed "stays"
      for _, board in ipairs { stays, indexed "goes", indexed "again" } do
        assert(board:submit("ann", 1) and board:submit("bob", 1))
      end
      assert(store:drop "goes" and store:drop "again")
      assert(indexed("again"):submit("bob", 1))
      for _ = 1, catalogue.tidy and 3 or 0 do
        assert.is_not_nil(catalogue:tidy())
      end
      assert.same({ { "stays" }, { "again", "stays" } }, { boards_of "ann", boards_of "bob" })
      assert(stays:remove "bob")
      assert.is_true(catalogue:unlist "bob")
      assert.same({ "again" }, boards_of "bob")
    end)
  end)

  describe("an id's rows", function()
    it("come by arrival, with their fields in the stored order", function()
      local board = indexed("all", { keep = "all", id = "name", columns = { "score", "name" } })
      assert(board:submit("ann", 1) and board:submit("bob", 5) and board:submit("ann", 9))
      local rows = catalogue:rows_of("all", "ann")
      assert.same({ 2, "1\tann", "9\tann" }, { #rows, rows[1].line, rows[2].line })
      assert.is_true(rows[1].arrival < rows[2].arrival)
      assert.same({}, catalogue:rows_of("all", "an"))
      assert.is_false(catalogue:rows_of("none", "ann"))
      assert.is_false(catalogue:exchange("none", { ann = {} }, {}))
    end)

    it("are set aside and put back in their place, under a seal too", function()
      local columns = { "name", "score", { "team", type = "string" } }
      local board =
        indexed("b", { keep = "all", ties = "dense", columns = columns, groups = { "team" } })
      for _, row in ipairs { { 'a"n', 9 }, { 'a"n', 5 }, { "bob", 5 } } do
        assert(board:submit { name = row[1], score = row[2], team = "red" })
      end
      assert(board:seal())
      local other, before = assert(open():board "b"), board:range()
      set_aside("b", 'a"n', "ban 1")
      assert.same({ "bob", 1, 1, 1 }, { ids(other), #other, other:rank "bob", catalogue:count "b" })
      assert.same({ "bob" }, { ids(other:group("team", "red")), (other:at(2)) })
      assert.equal("ban 1", catalogue:rows_of("b", 'a"n')[2].aside)
      assert.same({ "b" }, boards_of 'a"n')
      set_aside("b", 'a"n', nil)
      assert.same(before, other:range())
      assert.equal('a"n a"n bob', ids(other:group("team", "red")))
    end)

    it("are exchanged only if they are as seen", function()
      local board = indexed("b", { keep = "best" })
      assert(board:submit("ann", 1))
      local seen = { ann = catalogue:rows_of("b", "ann"), bob = {} }
      assert(board:submit("ann", 2))
      assert.is_false(catalogue:exchange("b", seen, {}))
      seen.ann = catalogue:rows_of("b", "ann")
      assert(board:submit("bob", 2))
      assert.is_false(catalogue:exchange("b", seen, {}))
      assert.equal("ann bob", ids(board))
    end)

    it("move to another id, and may pass the capacity and the bounds", function()
      local board =
        indexed("b", { keep = "all", capacity = 2, columns = { "name", { "score", max = 9 } } })
      assert(board:submit("ann", 5) and board:submit("bob", 5))
      local seen = { ann = catalogue:rows_of("b", "ann"), cy = {} }
      assert.is_true(catalogue:exchange("b", seen, {
        { id = "cy", arrival = seen.ann[1].arrival, line = "cy\t5" },
        { id = "ann", line = "ann\t5" },
        { id = "ann", line = "ann\t50" },
      }))
      assert.same({ "ann cy bob ann", "ann cy bob ann" }, { ids(board), ids(open():board "b") })
      assert.same({ "b" }, boards_of "cy")
      assert.equal(2, board:remove_range(3, 4))
      assert.equal("ann cy", ids(board))
    end)

    it("that are set aside go with clear and erase", function()
      for _, name in ipairs { "cleared", "with a token", "erased" } do
        local board = indexed(name)
        assert(
          name == "with a token" and board:submit_once("t", "ann", 1) or board:submit("ann", 1)
        )
        set_aside(name, "ann", "x")
        assert(name == "erased" and store:erase "ann" or board:clear())
        assert.same({}, catalogue:rows_of(name, "ann"))
      end
    end)
  end)

  it("copies records, the index and rows set aside, whose arrivals stay their own", function()
    local board = indexed("b", { id = "name", columns = { "score", "name" } })
    assert(board:submit("ann", 1) and board:submit('b"b', 1) and catalogue:write { key = "\0" })
    set_aside("b", 'b"b', "ban")
    local target = new_store()()
    assert.equal(1, store:copy(target))
    assert.same({ "\0" }, target.catalogue:read { "key" })
    assert(target:board("b"):submit("cy", 1))
    for _, id in ipairs { "ann", 'b"b', "cy" } do
      assert.same({ "b" }, boards_of(id, target.catalogue))
    end
    local aside = target.catalogue:rows_of("b", 'b"b')
    assert.same(catalogue:rows_of("b", 'b"b'), aside)
    assert.is_true(target.catalogue:rows_of("b", "cy")[1].arrival > aside[1].arrival)
  end)

  it("takes no copy while it has records", function()
    assert(catalogue:write { key = "mine" })
    assert.equal("invalid", select(3, new_store()():copy(store)))
    assert.same({ "mine" }, catalogue:read { "key" })
  end)

  it("lists the names that start alike", function()
    for _, name in ipairs { "a@2", "a", "a@10", "a@é", "aA", "b" } do
      assert(store:board(name))
    end
    assert(store:drop "a@2")
    assert.same({ "a@10", "a@é" }, store:names "a@")
    assert.same({ "a@10", "a@é" }, catalogue:listed "a@")
    assert.same({}, store:names "c")
  end)

  it("counts a board's rows, and gives its tokens", function()
    local board, found, cursor = assert(store:board "b"), {}, nil
    for number = 1, 3 do
      assert(board:submit_once("t\0" .. number, "p" .. number, 1))
    end
    assert.same(
      { 3, 2, 3 },
      { catalogue:count "b", catalogue:count("b", 2), (catalogue:count("b", 9)) }
    )
    assert.is_false(catalogue:count "none")
    repeat
      local batch
      batch, cursor = catalogue:tokens("b", cursor)
      for index = 1, #batch, 2 do
        found[batch[index]] = math.abs(batch[index + 1] - os.time()) < 600
      end
    until not cursor
    assert.same({ ["t\0001"] = true, ["t\0002"] = true, ["t\0003"] = true }, found)
  end)

  it("knows that a board is stale once a call has found it gone", function()
    local board = assert(store:board "b")
    assert(open():drop "b")
    assert.is_false(catalogue:is_stale(board))
    assert.equal(0, #board)
    assert.is_true(catalogue:is_stale(board))
    board = assert(store:board "b")
    assert.is_false(catalogue:is_stale(board))
    board:close()
    assert.is_true(catalogue:is_stale(board))
  end)
end
