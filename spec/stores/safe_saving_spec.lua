-- No file board, and no `save`, destroys scores that it was not asked to.
local files = require("spec.support.files")
local helpers = require("spec.support.helpers")
local hiscore = require("hiscore")
local sqlite = require("hiscore.sqlite")

local fails, fill = helpers.fails, helpers.fill
local GUILDS = { columns = { "name", "score", { "guild", type = "string" } }, groups = { "guild" } }

describe("safe saving:", function()
  local database = require("spec.support.database")()
  local path

  before_each(function()
    path = database.folder .. "/scores.tsv"
  end)

  local function open(options)
    return (assert(hiscore.open(path, options)))
  end

  local function has_backup()
    return table.concat(files.list(database.folder), " "):find(".bak", 1, true) ~= nil
  end

  describe("a file in another order than its board's", function()
    local GOLF = "name\tscore\nann\t68\nbob\t72\ncy\t80\n"

    for _, options in ipairs({ { capacity = 3 }, { capacity = 4 }, { keep = "best" } }) do
      it("is backed up before " .. next(options) .. " can drop a row", function()
        files.write(path, GOLF)
        assert(open(options):submit("dee", 75))
        assert(open(options):submit("ann", 90))
        assert.equal(GOLF, files.read(path .. ".bak"))
      end)
    end

    it("is otherwise backed up once a row is removed", function()
      files.write(path, GOLF)
      local board = open()
      assert(board:submit("dee", 75))
      assert.is_false(has_backup())
      assert.equal(2, board:remove_range(3))
      assert.equal(4, #hiscore.load(path .. ".bak"))
    end)

    it("is the only kind that is", function()
      files.write(path, GOLF)
      assert(open({ capacity = 3, order = { "score asc" } }):submit("dee", 75))
      assert.is_false(has_backup())
    end)
  end)

  it("a database and the files beside it are neither replaced nor renamed", function()
    local early = assert(hiscore.open(database.path, { on_error = "recover" }))
    database.fill(3)
    local before = files.list(database.folder)
    for _, suffix in ipairs({ "", "-wal", "-shm", "-journal" }) do
      local target = database.path .. suffix
      fails("io", "SQLite database", hiscore.new():save(target))
      fails("io", "SQLite database", hiscore.open(target, { on_error = "recover" }))
    end
    fails("io", "SQLite database", early:submit("ann", 1))
    assert.same(before, files.list(database.folder))
    assert.equal("3", database.elsewhere("io.write(#board)"))
    assert.is_true(hiscore.new():save(path .. "-journal"))
  end)

  describe("a save to the board's own file", function()
    it("keeps another writer's score, however the path is spelled", function()
      local board = open()
      for number, spelling in ipairs({ path, database.folder .. "/./scores.tsv" }) do
        assert(open():submit("rival" .. number, number))
        assert.is_true(board:save(spelling))
        assert.equal(number, #hiscore.load(path))
      end
      assert.is_false(has_backup())
    end)

    it("backs up the rows that a group leaves out", function()
      local board = open(GUILDS)
      assert(open(GUILDS):submit({ name = "ann", score = 1, guild = "red" }))
      assert.is_true(board:group("guild", "blue"):save(path))
      assert.equal(1, hiscore.load(path .. ".bak", GUILDS):score("ann"))
    end)
  end)

  it("a save backs up the file that was loaded, if the load left something out", function()
    for name, text in pairs { car = "name,score,car\nA,5,x\n", bad = "A,5\nB,x\n" } do
      local own = path .. name
      files.write(own, text)
      files.write(path, "Z,1\n")
      local board = assert(hiscore.load(own, { on_error = "skip" }))
      for _, target in ipairs { path, database.folder .. "/./scores.tsv" .. name, own } do
        assert(board:save(target))
      end
      assert(hiscore.load(own):save(own))
      assert.equal(text, files.read(own .. ".bak"))
      assert.is_nil((io.open(own .. ".bak.1") or io.open(path .. ".bak")))
    end
  end)

  it("a board whose file was deleted is not exported as empty", function()
    local board = fill(open(), { { "ann", 1 } })
    os.remove(path)
    assert(board:save(path))
    assert.equal(1, #hiscore.load(path))
    os.remove(path)
    board:refresh()
    fails("not_found", "dropped", board:save(path .. ".night"))
    assert(board:submit("bob", 2))
    assert(board:save(path .. ".night"))
  end)

  for kind, open_store in pairs({ folder = hiscore.folder, database = sqlite.open }) do
    it("a board that was dropped from a " .. kind .. " is not exported as empty", function()
      local place = database.folder .. "/store"
      local board = fill(assert(open_store(place)):board("easy", GUILDS), { { "ann", 1 } })
      assert(board:save(path))
      assert(assert(open_store(place)):drop("easy"))
      board:refresh()
      for _, source in ipairs({ board, board:group("guild", "red") }) do
        fails("not_found", "dropped", source:save(path))
        fails("not_found", "dropped", source:serialize())
        fails("not_found", "dropped", hiscore.new(GUILDS):merge(source))
      end
      assert.equal(1, #hiscore.load(path, GUILDS))
    end)
  end
end)
