local files = require("spec.support.files")
local hiscore = require("hiscore")

local function rows_of(board)
  local rows = {}
  for _, name, score in board:each() do
    rows[#rows + 1] = name .. "=" .. ("%.14g"):format(score)
  end
  return table.concat(rows, " ")
end

local function read(text, options)
  return rows_of((assert(hiscore.parse(text, options))))
end

local function assert_refused(text, options, ...)
  local board, message, code = hiscore.parse(text, options)
  assert.is_nil(board and rows_of(board))
  assert.equal("parse", code)
  for _, words in ipairs({ ... }) do
    assert.matches(words, message, 1, true)
  end
end

local function utf16(latin1, big_endian)
  return (
    latin1:gsub(".", function(byte)
      return big_endian and "\0" .. byte or byte .. "\0"
    end)
  )
end

describe("an ordinary file gives the same board as a clean one", function()
  local ordinary = {
    ["CRLF"] = "Ann Lee\t1500\r\nZoë\t12\r\n",
    ["CR, and no last line end"] = "Ann Lee\t1500\rZoë\t12",
    ["a BOM"] = "\239\187\191name;score\nAnn Lee;1500\nZoë;12\n",
    ["UTF-16LE"] = "\255\254" .. utf16("Ann Lee\t1500\r\nZo\235\t12\r\n"),
    ["UTF-16BE"] = "\254\255" .. utf16("Ann Lee,1500\nZo\235,12\n", true),
    ["blank and separator-only rows"] = '\n  \nAnn Lee,1500\n,,\n"",""\n \t\nZoë,12\n\n',
    ["runs of tabs"] = "Ann Lee\t\t1500\nZoë\t\t\t12\n",
    ["tabs on one line and spaces on another"] = "Ann Lee\t1500\nZoë      12\n",
    ["semicolons"] = "Ann Lee;1500\nZoë;12\n",
    ["colons"] = "Ann Lee: 1500\nZoë:12\n",
    ["colons and tabs"] = "Ann Lee:\t1500\nZoë:\t12\n",
    ["a title with a number"] = "Top 10\n------\nName Score\nAnn Lee 1500\nZoë 12\n",
    ["colons and thousands"] = "Ann Lee: 1,500\nZoë: 12\n",
    ["blanks"] = "Ann Lee 1500\nZoë 12\n",
    ["blanks and thousands"] = "Ann Lee 1,500\nZoë 12\n",
    ["quotes"] = '"name","score"\n"Ann Lee","1,500"\n"Zoë","12"\n',
    ["blanks around values"] = ' name , score \n "Ann Lee" , 1500\n Zoë ,12 \n',
    ["a trailing separator"] = "Ann Lee;1500;\nZoë;12;\n",
    ["a sep= line"] = "sep=;\nname;score\nAnn Lee;1500\nZoë;12\n",
    ["titles and rules"] = "Best, 2024\n\n=====\nNAME   SCORE\n"
      .. "----- -----\nAnn Lee  1500\nZoë 12\n---",
    ["an underlined title"] = "High scores\n-----------\nAnn Lee,1500\nZoë,12\n",
    ["a code fence"] = "```csv\nname,score\nAnn Lee,1500\nZoë,12\n```\n",
    ["labels in another case and order"] = "SCORE;Name\n1500;Ann Lee\n12;Zoë\n",
    ["extra columns"] = "#;name;team;score\n1;Ann Lee;red;1500\n2;Zoë;;12\n",
    ["a printed table"] = "rank name score\n1 Ann Lee 1500\n2 Zoë 12\n",
    ["the score first"] = "1500\tAnn Lee\n12\tZoë\n",
    ["the score first, with blanks"] = "1500 Ann Lee\n12 Zoë\n",
    ["other spellings of numbers"] = "Ann Lee\t1.5e3\nZoë\t+012.0\n",
    ["no-break spaces in thousands"] = "Ann Lee;1\194\160500\nZoë;12\n",
    ["unsorted rows"] = "Zoë;12\nAnn Lee;1500\n",
  }
  for what, text in pairs(ordinary) do
    it("with " .. what, function()
      for _, options in ipairs({ {}, { format = "tsv" }, { format = "csv", on_error = "skip" } }) do
        if not (what == "blanks and thousands" and options.format == "csv") then
          assert.equal("Ann Lee=1500 Zoë=12", read(text, options))
        end
      end
    end)
  end

  it("with a template and careless spacing", function()
    local options = {
      columns = { "name", { "gender", type = "string" }, "score" },
      format = "{name} ({gender}) {score}",
    }
    local text = " Ann Lee  ( F )\t1,500 \r\n   \r\n-----\nZoë(M)12"
    local board = assert(hiscore.parse(text, options))
    assert.equal("Ann Lee (F) 1500\r\nZoë (M) 12\r\n", (board:serialize():gsub("\n", "\r\n")))
    options = { format = "{name}\n{score}" }
    assert.equal("Ann Lee=1500 Zoë=12", read("Ann Lee\n\n1500 \n \nZoë\n 12", options))
  end)

  it("and keeps what only looks like furniture", function()
    assert.equal("Total=7 ann=5", read("ann;5\nTotal;7\n"))
    assert.equal("Total=9 ann=5 bob=4", read('ann;5\nbob;4\n"Total";9\n'))
    assert.equal('"Ace" Jo=9 123=5', read('9\t"Ace" Jo\n5\t123\n'))
    assert.equal("Player 1=100 bob=5", read("Player 1 100\nbob 5\n"))
    assert.equal("ann=1234567", read("ann\t1,234,567\n"))
  end)

  it("when it has no header and is older than a column", function()
    local columns = { "name", { "level", default = 1 }, "score" }
    local board = assert(hiscore.parse("ann\t30\nbob\t20\n", { columns = columns }))
    assert.equal("name\tlevel\tscore\nann\t1\t30\nbob\t1\t20\n", board:serialize())
    columns = { "name", "score", { "level", default = 1 } }
    assert.equal(
      "Ann Lee=100 Player 1=50",
      read("Ann Lee 100\nPlayer 1 50\n", { columns = columns })
    )
  end)

  it("with times of day and durations", function()
    local options = { columns = { "name", "score", { "when", type = "string" } } }
    assert.equal("ann=10", read("ann,10,2024-01-01 12:30\n", options))
    options = { columns = { "name", { "time", type = "duration" } }, order = { "time" } }
    for _, text in ipairs({ "ann: 1:23\nbob: 2:05", "ann 1:23\nbob 2:05", "ann,1:23\nbob,2:05" }) do
      assert.equal("ann=83 bob=125", read(text, options))
    end
    assert_refused("ann 1:23\nbob 0:60\ncy 2:00\n", options, "text:")
  end)
end)

describe("a file that reads two ways names the line and the way out", function()
  it("for padded fractions beside bare numbers, in any layout", function()
    local integers = { columns = { "name", { "score", type = "integer" } } }
    for _, separator in ipairs({ "\t", ",", " ", ": " }) do
      local text = ("ann|90\nbob|12.345\ncy|-1.200\n"):gsub("|", separator)
      assert_refused(text, {}, "text:3:", '"-1.200"', "decimal")
      assert_refused(text, { on_error = "skip" }, "text:3:", '"-1.200"', "decimal")
      assert.equal("ann=90 bob=12.345 cy=-1.2", read(text, { decimal = "." }))
      assert.equal("bob=12345 ann=90 cy=-1200", read(text, { decimal = "," }))
    end
    assert_refused("ann\t1.000\nbob\t7\n", integers, "text:1:", '"1.000"', "decimal")
    assert_refused("ann=1.000\nbob=7\n", { format = "{name}={score}" }, "text:1:", "decimal")
  end)

  it("but not for fractions that keep to one style", function()
    for text, expected in pairs({
      ["a\t90.000\nb\t1.200\nc\t0\n"] = "a=90 b=1.2 c=0",
      ["a\t90\nb\t1.234\n"] = "a=90 b=1.234",
      ["a\t90\nb\t1.200\nc\t0.5\n"] = "a=90 b=1.2 c=0.5",
      ["a\t1900\nb\t7\nc\t1.200\n"] = "a=1900 b=7 c=1.2",
    }) do
      assert.equal(expected, read(text))
    end
    local laps = { columns = { "name", { "score", type = "duration" } } }
    assert.equal("a=59 b=61.25", read("a\t59\nb\t61.250\n", laps))
  end)

  it("for a mark that may group thousands", function()
    assert_refused("ann;12\nbob;1.500\n", {}, "text:2:", '"1.500"', "decimal")
    assert_refused("ann;1,500\n", {}, "text:1:", "decimal")
    assert.equal("bob=1.5", read("bob;1.500\n", { decimal = "." }))
    assert.equal("bob=1500 ann=12.75", read("bob\t1.500\nann\t12,75\n", { decimal = "," }))
    assert.equal("bob=1500", read("bob\t1.500\n", { decimal = "," }))
    assert.equal("bob=1500", read("bob 1.500\n", { decimal = ",", format = "{name} {score}" }))
  end)

  it("for a decimal comma", function()
    assert_refused("ann;12,5\n", {}, "text:1:", 'decimal = ","')
    assert_refused("ann\t1\nbob\t1.234,5\n", {}, "text:2:", 'decimal = ","')
  end)

  it("for a last row that adds up the others", function()
    local text = "name,score\nann,10\nbob,5.5\nTotal,15.5\n,\n"
    assert_refused(text, {}, "text:4:", "adds up", "on_error")
    assert_refused('"ann","10"\n"TOTAL:","10"\n', {}, "text:2:", "adds up")
    assert.equal("ann=10 bob=5.5", read(text, { on_error = "skip" }))
  end)

  it("for a comma that may be inside a number", function()
    assert_refused("ann 1,234\nbob 2,500\n", {}, "text:1:", 'format = "csv"')
    assert.equal("ann 1=234", read("ann 1,234\n", { format = "csv" }))
    assert.equal("Player 2=90 Player 1=10", read("Player 1,10\nPlayer 2,90\n"))
  end)

  it("for a number that may be a column of its own", function()
    assert_refused("ann 3 100\nbob 2 90\n", {}, "text:1:", "template")
    assert_refused("1. ann 100\n2. bob 90\n", {}, "text:1:", "template")
    assert_refused("ann 100 5\nbob 90 3\ncy 80\n", {}, "text:1:", "template")
    assert_refused("ann 100 2024-01-01 12:30\n", {}, "text:1:", "template")
    assert_refused("ann=100\n", {}, "text:1:", "template")
    assert_refused("ann - 100\n", {}, "text:1:")
  end)

  it("for a title that ends in a number", function()
    assert_refused("Top 10\n------\nann 100\n", {}, "text:1:", "title", "on_error")
    assert_refused("High scores 2026\n\nann 100\nbob 80\n", {}, "text:1:", "title")
    assert.equal("ann=9 bob=8 cy=7", read("ann 9\n\nbob 8\n\ncy 7\n"))
    assert.equal("ann=9", read("Season,2026\n\nName,Score\nann,9\n"))
    assert.equal("ann=9 bob=8 cy=7", read("ann 9\n---\nbob 8\n---\ncy 7\n"))
  end)

  it("for a header in other words", function()
    assert_refused("Player,Points\nann,10\n", {}, "text:1:", "header = true")
    assert_refused("Name,Points\nann,10\n", {}, "text:1:", '"score"', "label")
    assert.equal("ann=10", read("Player,Points\nann,10\n", { header = true }))
    assert_refused("Points,Name\n10,ann\n", { header = true }, "text:1:", "label")
  end)
end)

describe("a broken file", function()
  it("never has a number half read", function()
    local text = "ann,10\nbob,1x\ncy,30\n"
    assert_refused(text, {}, "text:2:", '"1x"', "on_error")
    local board, report = hiscore.parse(text, { on_error = "skip" })
    assert.equal("cy=30 ann=10", rows_of(board))
    assert.same(
      { line = 2, reason = 'score "1x" is not a number', text = "bob,1x" },
      report.skipped[1]
    )
    local malformed = { "1,23", "1,2345,678", "12,345,67", "1 234", "0x10", "nan", "1..2" }
    for _, number in ipairs(malformed) do
      assert_refused("ann\t10\nbob\t" .. number .. "\n", {}, "text:2:")
    end
  end)

  it("does not pass off an id that a spreadsheet rounded", function()
    local options = { columns = { { "name", type = "integer" }, "score" } }
    assert_refused("7.65612E+16,5\n", options, "text:1:", "lost digits")
  end)

  it("does not have a field swallowed by a name", function()
    assert_refused("ann,10,12:30\n", {}, "text:1:", "commas")
    assert_refused("ann\t3\t100\n", {}, "text:1:", "tabs")
    assert_refused("ann, 3, 100\n", {}, "text:1:", "commas")
    assert_refused("ann\t10\nbob\t9\nPlayer 1\n", {}, "text:3:")
  end)

  it("is refused in a code page that nobody named, wherever that shows", function()
    for text, line in pairs {
      ["\200\226\224\237,5\n"] = 1,
      ["Ann,7\r\nZo\235,5\r\n"] = 2,
      ["name,score,Gr\246\223e\nAnn,5,1\n"] = 1,
      ["name,score,town\nAnn,5,K\246ln\n"] = 2,
    } do
      assert_refused(text, {}, "text:" .. line .. ":", "encoding = ")
    end
    local board, report = hiscore.parse("Ann,7\nZo\235,5\n", { on_error = "recover" })
    assert.same({ 1, "Zo\235,5" }, { #board, report.skipped[1].text })
    assert.matches("encoding = ", report.skipped[1].reason)
  end)

  it("is not taken for Windows-1252 if it is damaged UTF-8", function()
    local text = "Zoë,40\nZo\235,30\n"
    assert_refused(text, {}, "text:2:", "encoding")
    assert.equal("ZoÃ«=40 Zoë=30", read(text, { encoding = "windows-1252" }))
  end)

  it("is told from UTF-16 without a BOM", function()
    assert_refused(utf16("ann,10\n"), { on_error = "skip" }, "text:1:", "utf-16le")
    assert.equal("ann=10", read(utf16("ann,10\n"), { encoding = "utf-16le" }))
    assert.equal("😀=1", read("\255\254=\216\0\222,\0001\0"))
    assert_refused("\255\254=\216,\0001\0", {}, "text:1:", "UTF-8")
  end)
end)

describe("a file board", function()
  local folder
  before_each(function()
    folder = files.scratch()
  end)
  after_each(function()
    files.remove(folder)
  end)

  local layouts = {
    { "score;name\r\n10;ann\r\n", "score;name\r\n10;ann\r\n1.2340;Cy Lee\r\n" },
    { "sep=;\nann;9,5\n", "sep=;\nann;9,5\nCy Lee;1,234\n", { decimal = "," } },
    { "10\tann\n", "10\tann\n1.234\tCy Lee\n" },
    { '10,"25 x"\n', "10,25 x\n1.234,Cy Lee\n" },
    { "ann: 10\n", "ann:10\nCy Lee:1.234\n" },
    { "ann 10\n", 'ann 10\n"Cy Lee" 1.234\n' },
    { "\239\187\191ann,10\n", "\239\187\191ann,10\nCy Lee,1.234\n" },
    { "10;ann\n", "10\tann\n1.234\tCy Lee\n", { format = "tsv" } },
    { "Zo\235,10\n", "\239\187\191Zoë,10\nCy Lee,1.234\n", { encoding = "windows-1252" } },
  }
  for i, layout in ipairs(layouts) do
    it("keeps its file's layout, and reads it back (" .. i .. ")", function()
      local path = folder .. "/scores.txt"
      files.write(path, layout[1])
      local board = assert(hiscore.open(path, layout[3]))
      assert(board:submit("Cy Lee", 1.234))
      assert.equal(layout[2], files.read(path))
      assert.same(board:range(), hiscore.load(path, layout[3]):range())
    end)
  end

  it("keeps a copy of a file that it transcoded or took titles from", function()
    for name, text in pairs({ old = "Zo\235,40\n", titled = "Top\nname,score\nann,1\n" }) do
      files.write(folder .. "/" .. name, text)
      assert(hiscore.open(folder .. "/" .. name, { encoding = "windows-1252" }):submit("bob", 1))
      assert.equal(text, files.read(folder .. "/" .. name .. ".bak"))
    end
  end)

  it("never drops the rows of a code page, even when it skips or recovers", function()
    local path = folder .. "/old"
    for _, text in ipairs { "Ann,7\n\200\226\224\237,5\n", "7\tAnn\n5\tJos\233" } do
      for _, on_error in ipairs { "skip", "recover" } do
        files.write(path, text)
        local board = assert(hiscore.open(path, { on_error = on_error }))
        assert.matches("encoding = ", (select(2, board:submit("bob", 1))))
        assert.equal("parse", (select(3, board:save(path))))
        assert.equal("parse", (select(3, hiscore.load(path, { on_error = on_error }):save(path))))
        assert.equal(text, files.read(path))
        files.write(path, "Ann,7\n")
        assert(board:submit("bob", 1))
      end
    end
  end)

  it("recovers from damaged UTF-8, and keeps a copy", function()
    local texts = { "Ann,7\nZo\195", "Ann,7\n\255\1,5\n", "\239\187\191Ann,7\nZo\235,5\n" }
    for i, text in ipairs(texts) do
      local path = folder .. "/" .. i
      files.write(path, text)
      assert(hiscore.open(path, { on_error = "recover" }):submit("bob", 1))
      assert.equal(text, files.read(path .. ".bak"))
    end
  end)

  it("refuses an endless file without reading it all", function()
    for _, options in ipairs({ {}, { encoding = "utf-16le" }, { format = "{name} {score}" } }) do
      assert.equal("parse", select(3, hiscore.load("/dev/zero", options)))
    end
  end)

  it("reads a file whole that is long enough to be probed", function()
    local path = folder .. "/long.csv"
    local row = 'ann;"' .. ("x\n"):rep(4000) .. '";1\n'
    files.write(path, row:rep(600))
    local columns = { "name", { "note", type = "string" }, "score" }
    assert.equal(600, #assert(hiscore.load(path, { columns = columns })))
  end)
end)

describe("input past a limit is refused, even when skipping", function()
  local past = {
    ["one long line"] = { ("x"):rep(2 ^ 20 + 1), "1 MiB" },
    ["an endless quote"] = { '"' .. ("x\n"):rep(2 ^ 20), "1 MiB" },
    ["endless quotes"] = { ('"'):rep(2 ^ 21), "1 MiB" },
    ["a long rule"] = { ("-"):rep(2 ^ 21), "1 MiB" },
    ["too many fields"] = { ("x;"):rep(1025), "1024 fields" },
  }
  for what, case in pairs(past) do
    it("with " .. what, function()
      assert_refused("ann;1\n" .. case[1], { on_error = "skip" }, "text:2:", case[2])
    end)
  end
end)
