-- Players have files like those in spec/frozen/. Add samples, but never change one.
local files = require "spec.support.files"
local hiscore = require "hiscore"

local COLUMNS = {
  "name",
  "score",
  { "time", type = "duration" },
  { "coins", type = "integer" },
  { "note", type = "string", label = "Last words" },
}
local ROWS = {
  { name = "Zoë", score = 2 ^ 53, time = 66.03, coins = "9223372036854775807", note = "plain" },
  { name = "Smith, J", score = 1500, time = 0.5, coins = -7, note = "two\nlines" },
  { name = 'b"o,b', score = 12.75, note = "" },
  { name = "=1+1", score = 1.234, coins = 0, note = " tab\there " },
  { name = "name", score = 1.234, note = "'@home" },
  { name = "123", score = 1e-300 },
  { name = "sep=;", score = 0 },
  { name = "Total", score = -0.1 },
}

local SAMPLES = {
  ["header.tsv"] = { format = "tsv", columns = COLUMNS },
  ["header.csv"] = { format = "csv", columns = COLUMNS },
  ["bare.tsv"] = { format = "tsv", columns = COLUMNS, header = false },
  ["bare.csv"] = { format = "csv", columns = COLUMNS, header = false },
  ["line.txt"] = { format = "{score} ({name})" },
  ["two_lines.txt"] = { format = "{name}\n{score}" },
}

-- The strings that a sample has in quotes, and that now stand bare.
local UNQUOTED = { ["bare.tsv"] = { "Smith, J", "123" }, ["bare.csv"] = { "123" } }

local function sample_board(options)
  local board = hiscore.new(options)
  for _, row in ipairs(ROWS) do
    assert(board:submit(options.columns and row or { name = row.name, score = row.score }))
  end
  return board
end

for name, options in pairs(SAMPLES) do
  local path = "spec/frozen/" .. name
  describe(path, function()
    it("still reads", function()
      local expected = sample_board(options):range()
      assert.same(expected, assert(hiscore.load(path, options)):range())
      if options.columns then
        assert.same(expected, assert(hiscore.load(path, { columns = COLUMNS })):range())
      end
    end)

    it("is still written byte for byte, but for needless quotes", function()
      local expected = files.read(path)
      for _, text in ipairs(UNQUOTED[name] or {}) do
        local count
        expected, count = expected:gsub('"' .. text .. '"', text)
        assert.equal(1, count)
      end
      assert.equal(expected, sample_board(options):serialize())
    end)
  end)
end

describe("spec/frozen/times.tsv", function()
  local options = { columns = { "name", { "score", decimals = 2 }, { "date", type = "time" } } }
  local board = hiscore.new(options)
  assert(board:submit_all {
    { name = "Ann", score = 12.345, date = 1798761599 },
    { name = "Bo", score = 3, date = 0 },
    { name = "Cy", score = 0.1 },
  })

  it("still reads, and is still written byte for byte", function()
    assert.same(board:range(), assert(hiscore.load("spec/frozen/times.tsv", options)):range())
    assert.equal(files.read("spec/frozen/times.tsv"), board:serialize())
  end)
end)
