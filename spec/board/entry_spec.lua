local entry = require("hiscore.entry")
local files = require("spec.support.files")
local hiscore = require("hiscore")
local process = require("spec.support.process")
local raises = require("spec.support.helpers").raises

local ACUTE, FLAG = "\204\129", "\240\159\135\171\240\159\135\183"
local FAMILY = "\240\159\145\169\226\128\141\240\159\145\167"

local function press(field, buttons)
  for button in buttons:gmatch("%a+") do
    field[button](field)
  end
  return table.concat(field:letters()) .. field:cursor()
end

local function typed(text, options)
  local field = entry.new(options)
  field:type(text)
  return field
end

describe("hiscore.entry", function()
  it("turns letters through the alphabet and a blank, and stops at both ends", function()
    local field = entry.new()
    assert.equal("   1", press(field, "left"))
    assert.equal("B9 2", press(field, "up up right down"))
    assert.equal("B9A3", press(field, "right right right up"))
    assert.equal("B A2", press(field, "left up"))
    assert.equal("B A", field:name())
    assert.equal("é1", press(entry.new({ length = 1, alphabet = "äéä" }), "down"))
  end)

  it("types until it is full, and erases backwards", function()
    local field = typed("Zoéy")
    assert.equal("Zoé3", press(field, ""))
    assert.equal("Zo 3", press(field, "erase"))
    assert.equal("   1", press(field, "erase erase erase"))
    assert.equal("ABD3", press(typed("ABC"), "up"))
  end)

  it("keeps an accent, a flag or a joined emoji as one letter, however it arrives", function()
    local whole = { "e" .. ACUTE, FLAG, FAMILY }
    assert.same(whole, typed(table.concat(whole)):letters())
    local field = entry.new()
    for point in table.concat(whole):gmatch("[^\128-\191][\128-\191]*") do
      field:type(point)
    end
    assert.same(whole, field:letters())
    field:erase()
    assert.equal(whole[1] .. FLAG, field:name())
  end)

  it("types only its alphabet, in either case", function()
    assert.equal("ABC", typed("a-xBc", { alphabet = "ABC" }):name())
  end)

  it("gives the default for an empty name", function()
    assert.equal("???", entry.new():name())
    assert.equal("Player", typed(" \t\n", { default = "Player" }):name())
  end)

  it("always gives a name that a board takes unchanged", function()
    local pieces = { "a", " ", "\0", "\t", "\255", "\195", "é", ACUTE, FLAG, FAMILY, "\194\160" }
    for _, invisible in ipairs({ "\139", "\140", "\141", "\168", "\174" }) do
      pieces[#pieces + 1] = "\226\128" .. invisible
    end
    pieces[#pieces + 1] = "\227\133\164" -- the Hangul filler, which draws nothing
    pieces[#pieces + 1] = "\226\160\128" -- the blank Braille pattern
    local function check(name)
      local board = hiscore.new()
      assert(board:submit(name, 1))
      assert.equal(name, board:range()[1].name)
    end
    for _, first in ipairs(pieces) do
      for _, second in ipairs(pieces) do
        check(typed(first .. second .. first):name())
        check(typed((first .. second):rep(255), { length = 255 }):name())
      end
    end
  end)

  it("hands out a copy of its letters", function()
    local field = typed("A")
    field:letters()[1] = "B"
    assert.equal("A", field:name())
  end)

  it("names a wrong option or argument", function()
    raises({ "options" }, entry.new, 3)
    raises({ "size" }, entry.new, { size = 3 })
    for _, length in ipairs({ 0, 1.5, 256, 0 / 0, "3" }) do
      raises({ "length" }, entry.new, { length = length })
    end
    for _, text in ipairs({ "", " ", "\255", 7 }) do
      raises({ "alphabet" }, entry.new, { alphabet = text })
      raises({ "default" }, entry.new, { default = text })
    end
    local field = entry.new()
    raises({ "text" }, field.type, field, 7)
    raises({ "colon" }, field.up)
  end)

  describe("as a lone copy", function()
    local scratch = require("spec.support.scratch")()

    it("needs no other module, and blames its caller for a mistake", function()
      files.write(scratch.path .. "/entry.lua", files.read("lua/hiscore/entry.lua"))
      local game = [[
        package.path, package.cpath = "./?.lua", ""
        local entry = require "entry"
        local field = entry.new()
        field:type("Zoë!")
        print(field:name())
        print(select(2, pcall(function() entry.new { size = 3 } end)))
        print(select(2, pcall(function() entry.new { length = 0 } end)))
        print(select(2, pcall(function() field.up() end)))
      ]]
      files.write(scratch.path .. "/game.lua", game)
      local result = process.run({ process.lua, "game.lua", cwd = scratch.path })
      assert.same({ 0, "" }, { result.status, result.stderr })
      assert.matches(
        "^Zoë\ngame.lua:6: unk.*\ngame.lua:7: length.*\ngame.lua:8: self",
        result.stdout
      )
    end)
  end)
end)
