local files = require "spec.support.files"
local programs = require "spec.support.programs"

describe("examples/convert.lua", function()
  local folder
  before_each(function()
    folder = files.scratch()
  end)
  after_each(function()
    files.remove(folder)
  end)

  local function convert(text, ...)
    files.write(folder .. "/in.csv", text)
    local result = programs.run("convert", folder, { "in.csv", ... })
    assert.equal(text, files.read(folder .. "/in.csv"))
    return result
  end

  local CLEAN = "name,score\nann,30\nbob,2.5\n"
  for _, case in ipairs {
    { "bare rows", "bob\t2.5\r\nann\t30\r\n", CLEAN },
    { "scores before names", "30\tann\n2.5\tbob\n", CLEAN },
    { "blanks", "ann 30\nbob 2.5\n", CLEAN },
    { "decimal commas", "ann;30\nbob;2,5\n", CLEAN, "decimal=," },
    { "a title", "Best games\nname,score\nann,30\nbob,2.5\n", CLEAN },
    {
      "a spreadsheet's title",
      "Laps,,\nwho,car,lap\na,x,1:05\nb,y,1:09\n",
      "who,car,lap\na,x,1:05\nb,y,1:09\n",
    },
    { "a label like a number", "name,score,1st\na,1,2\nb,3,4\n", "name,score,1st\na,1,2\nb,3,4\n" },
    { "a template", "ann\n30\nbob\n2.5\n", CLEAN, "format={name}\\n{score}" },
    { "an encoding", "Zo\235,4\nbo,3\n", "name,score\nZoë,4\nbo,3\n", "encoding=windows-1252" },
    {
      "extra columns, in the file's order",
      "code\tname\tscore\tdelta\n007\tbob\t1\t-5\n008\tann\t2\t3\n",
      "code,name,score,delta\n007,bob,1,-5\n008,ann,2,3\n",
    },
    {
      "codes that look like numbers",
      "a,b\n12e-3456,1.5e+3\n1,2\n",
      "a,b\n12e-3456,1.5e+3\n1,2\n",
    },
    { "unknown labels", "Team;Gold\nx;1\ny;2\n", "Team,Gold\nx,1\ny,2\n" },
    { "more bare fields", "bob\t1\t5\nann\t2\t9\n", "field1,field2,field3\nbob,1,5\nann,2,9\n" },
    { "semicolons", "lv;name;score\n3;x;1\n4;y;2\n", "lv,name,score\n3,x,1\n4,y,2\n" },
    { "times", "ann,1,12:30\nbob,9,13:00\n", "field1,field2,field3\nann,1,12:30\nbob,9,13:00\n" },
    {
      "more fields between blanks",
      "ann 3 10\nbob 2 9\n",
      "field1,field2,field3\nann,3,10\nbob,2,9\n",
    },
    {
      "runs of tabs",
      "pos\twho\t\tcash\t\tsecs\n\t1\t\tMira\t900\t50s\n\t2\t\tOtto\t80\t9s\n",
      "pos,who,cash,secs\n1,Mira,900,50s\n2,Otto,80,9s\n",
    },
    { "labels between blanks", "Player Points\nann 5\nbob 6\n", "Player,Points\nann,5\nbob,6\n" },
    { "numeric labels", "Team\t2024\nx\t1\ny\t2\n", "Team,2024\nx,1\ny,2\n", "header=true" },
  } do
    it("converts a file with " .. case[1], function()
      programs.assert_prints("Wrote 2 rows to out.csv\n", convert(case[2], "out.csv", case[4]))
      assert.equal(case[3], files.read(folder .. "/out.csv"))
    end)
  end

  it("says what it skipped", function()
    for header, line in pairs { [""] = 2, ["name,score\n"] = 3 } do
      local result = convert(header .. "cy,30\nbob,1x\nann,10\n", "out.tsv")
      assert.same({ 0, "" }, { result.status, result.stderr })
      assert.matches("^Skipped line " .. line .. ": [^\n]*1x[^\n]*\nWrote 2 rows", result.stdout)
      assert.equal("name\tscore\ncy\t30\nann\t10\n", files.read(folder .. "/out.tsv"))
    end
  end)

  it("skips a bad first row rather than take it for a header", function()
    local result = convert("bob,1x\ncy,30\nann,10\n", "out.tsv")
    assert.matches("^Skipped line 1: [^\n]*1x", result.stdout)
    assert.equal("name\tscore\ncy\t30\nann\t10\n", files.read(folder .. "/out.tsv"))
  end)

  it("says that it left out a column without a heading", function()
    local result = convert("who\t\tcash\nMira\t\t9\n", "out.csv")
    programs.assert_prints('Ignored column ""\nWrote 1 row to out.csv\n', result)
    assert.equal("who,cash\nMira,9\n", files.read(folder .. "/out.csv"))
  end)

  it("refuses JSON and Lua by name", function()
    for text, language in pairs {
      ['{"ann":1,"bob":2}'] = "JSON",
      ['{\n "ann": 1,\n "bob": 2\n}\n'] = "JSON",
      ['return {{name="Mira",score=90}}'] = "Lua",
    } do
      programs.assert_refuses_like("in.csv:1: [^\n]*" .. language, convert(text, "out.csv"))
    end
  end)

  it("never overwrites IN", function()
    local line = "./in.csv: this would overwrite IN; choose another OUT"
    programs.assert_refuses(line, convert("ann\t1\n", "./in.csv"))
  end)

  it("refuses bad input in one line, and writes nothing", function()
    programs.assert_refuses_like("usage: ", convert(CLEAN))
    programs.assert_refuses_like("usage: ", convert(CLEAN, "out.csv", "colour=red"))
    programs.assert_refuses_like("usage: ", convert(CLEAN, "out.csv", "header=maybe"))
    programs.assert_refuses("out.xls: OUT must end in .tsv or .csv", convert(CLEAN, "out.xls"))
    programs.assert_refuses_like("[^\n]*decimal", convert(CLEAN, "out.csv", "decimal=x"))
    programs.assert_refuses_like("in.csv:1: ", convert("no scores here\n", "out.csv"))
    local headed = convert(CLEAN, "out.csv", "format={name},{score}", "header=true")
    programs.assert_refuses_like("a template has no header", headed)
    local doubtful = convert("name,score\nann,90\nbob,1.200\n", "out.csv")
    programs.assert_refuses_like("in.csv:3: [^\n]*thousands", doubtful)
    programs.assert_refuses_like("in.csv:2: [^\n]*encoding", convert("a,1\nZo\235,4\n", "out.csv"))
    local missing = programs.run("convert", folder, { "absent.txt", "out.csv" })
    programs.assert_refuses_like("[^\n]*absent.txt", missing)
    assert.same({ "in.csv" }, files.list(folder))
  end)
end)
