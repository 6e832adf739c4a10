local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local lock = require("spec.support.lock")
local shell = require("spec.support.shell")

-- The stored format: later releases must find these boards in these files.
local FILES = {
  ["easy"] = "easy.tsv",
  ["level_1-2"] = "level_1-2.tsv",
  ["Easy"] = "%45asy.tsv",
  ["%45asy"] = "%2545asy.tsv",
  ["caf\195\169"] = "caf%c3%a9.tsv",
  ["cafe\204\129"] = "cafe%cc%81.tsv",
  ["red/blue"] = "red%2fblue.tsv",
  ["c:\\a b"] = "c%3a%5ca%20b.tsv",
  ["CON"] = "%43%4f%4e.tsv",
  ["con"] = "%63on.tsv",
  ["lpt1"] = "%6cpt1.tsv",
  ["cone"] = "cone.tsv",
  [".."] = "%2e%2e.tsv",
  ["easy."] = "easy%2e.tsv",
  ["easy.tsv"] = "easy%2etsv.tsv",
  [("x"):rep(64)] = ("x"):rep(64) .. ".tsv",
  [("x"):rep(64) .. "nul"] = ("x"):rep(64) .. ".d/%6eul.tsv",
  [("x"):rep(65)] = ("x"):rep(64) .. ".d/x.tsv",
  [("X"):rep(255)] = (("%58"):rep(64) .. ".d/"):rep(3) .. ("%58"):rep(63) .. ".tsv",
}

describe("a folder of boards", function()
  local scratch = require("spec.support.scratch")()
  local path, store

  before_each(function()
    path = scratch.path .. "/boards"
    store = assert(hiscore.folder(path, { sync = false }))
  end)

  it("lists the names that start with a prefix", function()
    for _, name in ipairs { "b", "a@2", "a", "a@1", "A@3" } do
      assert(store:board(name))
    end
    assert.same({ "a@1", "a@2" }, store:names("a@"))
    assert.same(store:names(), store:names(""))
    assert.same({}, store:names("a\0"))
    helpers.raises({ "prefix must be a string" }, store.names, store, {})
  end)

  it("creates nothing until a board is asked for", function()
    assert.same({}, store:names())
    assert.is_false(store:drop("easy"))
    assert.same({}, files.list(scratch.path))
    assert.equal(0, #assert(store:board("easy")))
    assert.same({ "easy" }, store:names())
    assert.same({ "easy.tsv" }, files.list(path))
  end)

  it("opens a board as hiscore.open does", function()
    assert(store:board("easy"))
    local options = { order = { "time asc" }, format = "csv" }
    helpers.fill(store:board("easy", options), { { "ann", 9 }, { "bob", 2 } })
    assert.equal("name,time\nbob,2\nann,9\n", files.read(path .. "/easy.tsv"))
    local board, report = hiscore.folder(path .. "/"):board(" easy\n", options)
    assert.equal("bob ann", helpers.names(board:range()))
    assert.equal(2, report.rows)
  end)

  it("gives each name its own portable file, lists them in order, and drops them", function()
    local names = {}
    for name in pairs(FILES) do
      assert(assert(store:board(name)):submit(name, 1))
      names[#names + 1] = name
    end
    for name, file in pairs(FILES) do
      assert.equal(name, helpers.names(assert(hiscore.load(path .. "/" .. file)):range()))
    end
    table.sort(names)
    assert.same(names, store:names())
    for _, name in ipairs(names) do
      assert.is_true(store:drop(name))
    end
    assert.same({}, files.list(path))
  end)

  it("lists nothing but boards", function()
    assert(store:board("easy"))
    local foreign = "easy.tsv.bak easy.tsv.bak.1 easy.tsv.lock easy.tsv.lock.tmp notes.txt readme "
      .. ".tsv Hard.tsv a.b.tsv con.tsv %61.tsv %2F.tsv %.tsv %4 %ff.tsv %00.tsv "
      .. "%20a.tsv sub.d/a.tsv "
      .. ("y"):rep(65)
      .. ".tsv"
    shell.check(("cd %s && mkdir sub.d folder.tsv && touch %s"):format(shell.quote(path), foreign))
    assert.same({ "easy" }, store:names())
    assert.is_false(store:drop("folder"))
  end)

  it("refuses a bad name", function()
    for _, name in ipairs({ "", " ", "a\0b", "a\tb", "\255", ("x"):rep(256) }) do
      helpers.invalid("board's name", store:board(name))
      helpers.invalid("board's name", store:drop(name))
    end
    assert.same({}, files.list(scratch.path))
  end)

  it("raises on a programmer's mistake, and creates nothing", function()
    helpers.raises({ "path" }, hiscore.folder, "")
    helpers.raises({ "unknown option", "keep" }, hiscore.folder, path, { keep = "best" })
    helpers.raises({ "timeout" }, hiscore.folder, path, { timeout = -1 })
    helpers.raises({ "name", "number 1" }, store.board, store, 1)
    helpers.raises({ "capasity" }, store.board, store, "easy", { capasity = 1 })
    helpers.raises({ "colon" }, store.board, "easy")
    helpers.raises({ "colon" }, store.names, hiscore.new())
    helpers.raises({ "colon" }, store.names)
    assert.same({}, files.list(scratch.path))
  end)

  it("reports a bad file and leaves it alone", function()
    assert(store:board("easy"))
    files.write(path .. "/easy.tsv", "name\tscore\nann\t1x\n")
    assert.equal("parse", select(3, store:board("easy")))
    assert.equal("name\tscore\nann\t1x\n", files.read(path .. "/easy.tsv"))
  end)

  it("does not take a file in its place for an empty folder", function()
    files.write(path, "")
    assert.equal("io", select(3, store:board("easy")))
    assert.equal("io", select(3, store:drop("easy")))
    helpers.raises({ "cannot list", path }, store.names, store)
  end)

  it("fails writes to a dropped board until it is made again", function()
    local board = helpers.fill(store:board("easy"), { { "ann", 1 } })
    files.write(path .. "/easy.tsv.lock.tmp", "left by a crash")
    assert.is_true(store:drop("easy"))
    assert.is_false(store:drop("easy"))
    assert.equal("not_found", select(3, board:submit("bob", 2)))
    assert.equal("not_found", select(3, board:clear()))
    assert.same({ "easy.tsv.bak" }, files.list(path))
    assert.is_true(board:refresh())
    assert.equal(0, #board)
    assert(store:board("easy"))
    assert.equal(1, (board:submit("bob", 2)))
  end)

  it("does not drop a board in the middle of a write", function()
    assert(store:board("easy"))
    lock.while_held(path .. "/easy.tsv", function()
      local hasty = hiscore.folder(path, { timeout = 0 })
      assert.equal("busy", select(3, hasty:drop("easy")))
      assert.equal("busy", select(3, hasty:board("easy"):submit("ann", 1)))
    end)
    assert.same({ "easy" }, store:names())
  end)

  it("hands its options to its boards, which may override them", function()
    store = hiscore.folder(path, { timeout = 1, sync = false })
    local options = store:board("easy", { timeout = 2 }):options()
    assert.same({ 2, false }, { options.timeout, options.sync })
    assert.equal(1, store:board("easy"):options().timeout)
  end)

  it("leaves its boards usable when it closes", function()
    local board = store:board("easy")
    assert.is_true(store:close())
    assert.is_true(store:close())
    for _, method in ipairs({ "board", "names", "drop" }) do
      helpers.raises({ "closed store" }, store[method], store, "easy")
    end
    store = nil
    collectgarbage()
    assert.equal(1, (board:submit("ann", 1)))
  end)

  if _VERSION >= "Lua 5.4" then
    it("closes at the end of a <close> variable's scope", function()
      assert(load("local store <close> = ..."))(store)
      helpers.raises({ "closed store" }, store.names, store)
    end)
  end
end)
