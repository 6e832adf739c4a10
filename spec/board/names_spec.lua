local hiscore = require "hiscore"

-- Invisible code points are spelled as bytes, which every Lua reads.
local ACUTE, DIAERESIS = "\204\129", "\204\136"
local JOINER, EMOJI_SELECTOR = "\226\128\141", "\239\184\143"
local NO_BREAK_SPACE, WIDE_SPACE = "\194\160", "\227\128\128"
local NEXT_LINE, LINE_SEPARATOR = "\194\133", "\226\128\168"
local HAN_IN_JAMO = "\225\132\146\225\133\161\225\134\171"
local FAMILY = "👨" .. JOINER .. "👩" .. JOINER .. "👧"

local function stored_name(name, options)
  local board = hiscore.new(options or {})
  assert(board:submit(name, 1))
  return board:at(1).name
end

local function assert_refused(name, options)
  local board = hiscore.new(options or {})
  local rank, message, code = board:submit(name, 1)
  assert.is_nil(rank)
  assert.equal("invalid", code)
  assert.equal(0, #board)
  assert.is_nil(message:find("%c"))
  -- The message is fit to print: a string column takes only valid UTF-8.
  local notes = hiscore.new({ columns = { "name", "score", { "note", type = "string" } } })
  assert.equal(1, (notes:submit({ name = "a", score = 1, note = message })))
end

describe("a string id", function()
  it("loses outer white space and keeps inner", function()
    assert.equal("Ann  Lee", stored_name(" \tAnn  Lee\r\n"))
    assert.equal("Zoë", stored_name(WIDE_SPACE .. "Zoë" .. NO_BREAK_SPACE .. LINE_SEPARATOR))
  end)

  it("keeps a last letter that ends in the same byte as a space", function()
    assert.equal("Voilà", stored_name("Voilà"))
    assert.equal("Å", stored_name("Å"))
  end)

  it("is cleaned the same way in lookups", function()
    local board = hiscore.new({ name_length = 3, keep = "best" })
    board:submit("Alice", 1)
    board:submit(" Alistair", 2)
    assert.equal(1, #board)
    assert.equal(2, board:score(WIDE_SPACE .. "Alien"))
  end)

  it("compares as bytes", function()
    local board = hiscore.new({ keep = "best" })
    for _, name in ipairs({ "Zoë", "Zoe" .. DIAERESIS, "zoë", "Zoe" }) do
      board:submit(name, 1)
    end
    assert.equal(4, #board)
  end)

  it("holds 1 to 255 bytes", function()
    assert.equal(("漢"):rep(85), stored_name(" " .. ("漢"):rep(85) .. " "))
    assert_refused(("漢"):rep(85) .. "x")
    assert_refused("")
    assert_refused(" \t" .. WIDE_SPACE)
  end)

  it("holds no control character", function()
    for _, control in ipairs({ "\0", "\t", "\n", "\27", "\127", NEXT_LINE, LINE_SEPARATOR }) do
      assert_refused("a" .. control .. "b")
    end
  end)

  for fault, bytes in pairs({
    ["a Latin-1 letter"] = "\235",
    ["a stray continuation byte"] = "\128",
    ["a cut sequence"] = "\226\130",
    ["an overlong sequence"] = "\192\175",
    ["a surrogate"] = "\237\160\128",
    ["a code point past U+10FFFF"] = "\244\144\128\128",
  }) do
    it("is refused with " .. fault, function()
      assert_refused("Zo" .. bytes)
      assert_refused("a long run of ASCII " .. bytes .. " on both sides")
    end)
  end
end)

describe("name_length", function()
  for kind, character in pairs({
    ["a letter"] = "a",
    ["a composed accent"] = "é",
    ["combining accents"] = "u" .. DIAERESIS .. ACUTE,
    ["an ideograph"] = "漢",
    ["a Hangul syllable in jamo"] = HAN_IN_JAMO,
    ["a consonant with its vowel sign"] = "कि",
    ["a skin tone"] = "👍🏽",
    ["a joined emoji"] = FAMILY,
    ["a flag"] = "🇳🇴",
    ["a keycap"] = "1" .. EMOJI_SELECTOR .. "\226\131\163",
  }) do
    it("counts " .. kind .. " as one character", function()
      for length = 1, 5 do
        local name = stored_name(character:rep(4), { name_length = length })
        assert.equal(character:rep(math.min(length, 4)), name)
      end
    end)
  end

  it("trims before and after cutting", function()
    assert.equal("Al", stored_name("   Al Green", { name_length = 3 }))
  end)

  it("applies the byte limit after cutting", function()
    assert.equal("xxx", stored_name(("x"):rep(1000), { name_length = 3 }))
    assert_refused("e" .. ACUTE:rep(200), { name_length = 3 })
  end)
end)

describe("sorting by name", function()
  -- Submits `names` best first, so that equal names stay in the order given.
  local function sorted(names)
    local board = hiscore.new({})
    for index, name in ipairs(names) do
      assert(board:submit(name, -index))
    end
    local result = {}
    for index, row in ipairs(board:sorted({ "name" })) do
      result[index] = row.name
    end
    return result
  end

  it("goes from A to Z whatever the case and accents", function()
    assert.same(
      { "adam", "Ærin", "Bob", "Émile", "eve", "Łukasz", "Mia", "Øyvind", "Pia", "Zoë" },
      sorted({ "Zoë", "Øyvind", "eve", "Pia", "Łukasz", "Bob", "Émile", "Mia", "Ærin", "adam" })
    )
    assert.same({ "анна", "Борис" }, sorted({ "Борис", "анна" }))
  end)

  for _, pair in ipairs({
    { "ALICE", "alice" },
    { "Zoë", "Zoe" .. DIAERESIS },
    { "Nguyễn", "nguyen" },
    { "ØŁĐ", "old" },
    { "ÆŒÞ", "aeoeth" },
    { "Straße", "STRASSE" },
    { "İpek", "ıpek" },
    { "ΟΔΥΣΣΕΑΣ", "οδυσσέας" },
    { "ПЁТР", "петр" },
    { "Ｆｉｎ", "ﬁn" },
    { "한", HAN_IN_JAMO },
  }) do
    it(("takes %s and %s as equal"):format(pair[1], pair[2]), function()
      assert.same(pair, sorted(pair))
      assert.same({ pair[2], pair[1] }, sorted({ pair[2], pair[1] }))
    end)
  end

  it("keeps vowel signs, which are not accents", function()
    assert.same({ "का", "कि" }, sorted({ "कि", "का" }))
  end)
end)

describe("a name in a formatted table", function()
  local function padding(name)
    local board = hiscore.new({})
    board:submit(name, 1)
    board:submit("0123456789", 0)
    local text = board:format({ columns = { "name", "score" } })
    local _, last = assert(text:find(name, 1, true))
    return #text:match("^ *", last + 1)
  end

  for name, cells in pairs({
    ["é"] = 1,
    ["e" .. ACUTE] = 1,
    ["❤"] = 1,
    ["❤" .. EMOJI_SELECTOR] = 2,
    ["漢字"] = 4,
    ["🇳🇴"] = 2,
    [FAMILY] = 2,
    [HAN_IN_JAMO] = 2,
  }) do
    it(("gives %s a width of %d"):format(name, cells), function()
      assert.equal(padding(("x"):rep(cells)), padding(name))
    end)
  end
end)
