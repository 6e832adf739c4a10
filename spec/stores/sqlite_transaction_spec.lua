-- A transaction that the catalogue holds, and that every call on the store joins.
local Random = require("spec.support.random")
local faults = require("spec.c.faults")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local sqlite = require("hiscore.sqlite")

local fails = helpers.fails

describe("a held SQLite transaction", function()
  local database = require("spec.support.database")()
  local store, other, catalogue

  before_each(function()
    store = assert(sqlite.open(database.path, { sync = false }))
    other = assert(sqlite.open(database.path, { sync = false, timeout = 0 }))
    catalogue = store.catalogue
  end)
  after_each(function()
    store:close()
    other:close()
  end)

  local function indexed(name, options)
    local board = assert(store:board(name, options))
    assert(catalogue:index(name))
    return board
  end

  it("shows its writes to its own store at once, and to others at the commit", function()
    local board, second, outside = indexed("easy"), store:board("easy"), other:board("easy")
    assert(catalogue:begin() and board:submit("ann", 1) and second:submit("bob", 2))
    assert(catalogue:write({ key = "value" }) and store:board("new"):submit("cy", 3))
    assert.same({ 2, 2, 0 }, { #board, #second, #outside })
    assert.same({ "easy" }, other:names())
    fails("busy", "", outside:submit("dee", 1))
    assert(catalogue:commit())
    assert.same({ 2, 1 }, { #outside, #other:board("new") })
    assert.same({ "value" }, other.catalogue:read({ "key" }))
  end)

  it("keeps nothing of a write that is refused, not even its token, and goes on", function()
    local board = indexed("easy", { columns = { "name", "score", { "note", type = "string" } } })
    local sealed, long = indexed("sealed"), { name = "cy", score = 3, note = ('"'):rep(600000) }
    assert(sealed:seal() and catalogue:begin() and board:submit_once("a", "ann", 1))
    fails("invalid", "", board:submit_once("b", "bob", 0 / 0))
    fails("invalid", "", board:submit_once("b", long))
    fails("invalid", "", board:submit_all({ { name = "dee", score = 4 }, long }))
    fails("sealed", "", sealed:submit("ann", 1))
    assert.equal("duplicate", select(2, board:submit_once("a", "ann", 1)))
    assert(catalogue:commit())
    assert.equal("ann", helpers.names(other:board("easy"):range()))
    assert.equal("added", select(2, board:submit_once("b", "bob", 2)))
    assert.equal("duplicate", select(2, board:submit_once("a", "ann", 1)))
  end)

  it("cannot be committed after any other failure", function()
    local board, dropped = indexed("easy"), indexed("dropped")
    assert(other:drop("dropped") and catalogue:begin() and board:submit("ann", 1))
    fails("not_found", "", dropped:submit("ann", 1))
    fails("not_found", "", board:submit("bob", 1))
    fails("not_found", "", catalogue:write({ key = "value" }))
    fails("not_found", "", catalogue:commit())
    assert.same({ 0, false }, { #board, catalogue:read({ "key" })[1] })
    assert(board:submit("cy", 1))
  end)

  it("is rolled back when its store is closed", function()
    local board = indexed("easy")
    assert(catalogue:begin() and board:submit("ann", 1) and store:close())
    assert(other:board("easy"):submit("bob", 1))
    assert.equal("bob", helpers.names(board:range()))
  end)

  it("is undone on an indexed board without reading the other rows", function()
    local board = indexed("easy")
    assert(board:submit("ann", 1) and board:submit("bob", 2))
    database.sql("UPDATE rows SET line = 'ann' || char(9) || 77 WHERE player = 'ann'")
    assert(catalogue:begin() and board:submit("bob", 5) and board:submit("cy", 6))
    local opened_within = assert(store:board("easy"))
    assert(board:seal() and catalogue:rollback())
    assert.same(
      { 2, 1, 2, false },
      { #board, board:score("ann"), board:score("bob"), board:is_sealed() }
    )
    assert.equal("ann bob", helpers.names(opened_within:range()))
  end)

  it("logs no line of an indexed board", function()
    local board = assert(store:board("easy"))
    assert(board:submit("ann", 1) and catalogue:index("easy") and board:submit("ann", 2))
    assert.equal(
      "0|1",
      database.sql("SELECT count(coalesce(added_line, removed_line)), count(player) FROM changes")
    )
  end)

  for _, keep in ipairs({ "best", "all" }) do
    it("leaves every handle as the database is, whatever it did: keep " .. keep, function()
      local options, random = { keep = keep, ties = "dense", capacity = 30 }, Random.new(3)
      local handles = { store:board("easy", options), store:board("easy"), other:board("easy") }
      local function player()
        return "p" .. random:integer(1, 40)
      end
      local function toggle_ban()
        local id = player()
        local seen, rows = catalogue:rows_of("easy", id), {}
        for index, row in ipairs(seen or {}) do
          local aside = (not row.aside or #seen > 1) and "ban" or nil
          rows[index] = { id = id, arrival = row.arrival, line = row.line, aside = aside }
        end
        return seen and assert(catalogue:exchange("easy", { [id] = seen }, rows))
      end
      local function act(board)
        local roll = random:integer(1, 100)
        if roll <= 55 then
          assert(board:submit(player(), random:integer(1, 9)) ~= nil)
        elseif roll <= 65 then
          assert(board:remove(player()))
        elseif roll <= 72 then
          board:update(player(), { name = player() })
        elseif roll <= 88 then
          toggle_ban()
        elseif roll == 89 then
          assert(board:clear())
        elseif roll == 90 then
          assert(catalogue:index("easy"))
        else
          board:count()
        end
      end
      for _ = 1, 400 do
        assert(catalogue:begin())
        for _ = 1, random:integer(0, 6) do
          act(handles[random:integer(1, 2)])
        end
        assert(catalogue[random:integer(1, 2) == 1 and "commit" or "rollback"](catalogue))
        act(handles[3])
        local fresh, board = assert(other:board("easy")), handles[random:integer(1, 3)]
        assert.same(fresh:range(), board:range())
        hiscore._internal.specs.verify(board)
        fresh:close()
      end
      assert.are_not.equal("0", database.sql("SELECT count(player) FROM rows"))
    end)
  end

  it("#system leaves its boards as the database is when the disk fails its commit", function()
    assert(indexed("easy"):submit("ann", 1) and store:board("plain"):submit("ann", 1))
    local code = ([[
      local store = assert(require("hiscore.sqlite").open(%q))
      local easy, plain, catalogue = store:board("easy"), store:board("plain"), store.catalogue
      local before = easy:score("ann")
      assert(catalogue:begin() and easy:submit("ann", before + 1))
      assert(plain:submit("ann", before + 1))
      io.stderr:write("mark /\n")
      local done, _, code = catalogue:commit()
      io.stderr:write("mark /\n")
      print(done or code, easy:score("ann") - before, plain:score("ann") - before,
        store:board("easy"):score("ann") - before)
    ]]):format(database.path)
    local first, last
    for at, call in ipairs(faults.run(code).calls) do
      first, last =
        first or call.name == "mark" and at or nil, call.name == "mark" and at - 2 or last
    end
    local outcomes = {}
    for at = first, last do
      outcomes[(faults.run(code, "EIO", at).stdout:gsub("%.0", ""))] = true
    end
    outcomes["true\t1\t1\t1\n"] = nil -- SQLite ignores a failure to flush the folder.
    assert.same({ ["io\t0\t0\t0\n"] = true, ["uncertain\t0\t0\t0\n"] = true }, outcomes)
  end)
end)
