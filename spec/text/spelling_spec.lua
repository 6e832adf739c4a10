-- A write leaves a file as the program that owns it spelled it.
local files = require "spec.support.files"
local hiscore = require "hiscore"

local WHEN = { columns = { "name", "score", { "when", type = "string" } } }
local ARCADE = { columns = { "name", "level", "score" }, format = "tsv", header = false }

describe("a write to a file", function()
  local folder, path
  before_each(function()
    folder = files.scratch()
    path = folder .. "/scores.txt"
  end)
  after_each(function()
    files.remove(folder)
  end)

  local function after_submit(text, options, name)
    files.write(path, text)
    local board = assert(hiscore.open(path, options))
    assert(board:submit { name = name or "Otto", score = 1 })
    assert.same(board:range(), assert(hiscore.load(path, options)):range())
    return files.read(path)
  end

  for _, case in ipairs {
    { "Name,Score\nMira,9\n", "Otto,1\n" },
    { "SCORE\tNAME\r\n9\tMira\r\n", "1\tOtto\r\n" },
    { '"Name";"Score"\nMira;9\n', "Otto;1\n" },
    { "Name Score\nMira 9\n", "Otto 1\n" },
    { "Name,Score\n", "Otto,1\n" },
    { "Wer,Punkte\nMira,9\n", "Otto,1\n", { header = true } },
    { "name,score\nMira,9\n", "Otto,1\n", { columns = { "name", { "score", label = "Pts" } } } },
    { "Mira:9\n4711:5\n", "Otto:1\n" },
    { "Mira 9\n4711 5\n", "Otto 1\n" },
    { "Mira;9\n007;5\na,b;4\n", "Otto;1\n" },
    { "9\tMira\n5\t4711\n", "1\tOtto\n" },
    { "Player 1,9\n4711,5\na;b,4\n", "Otto,1\n" },
    { "name,score\na;b,4\n", "Otto,1\n" },
    { "Mira,9,2020-01-02 03:04:05\n", "Otto,1,\n", WHEN },
    { "Mira\t9\t03:04\n", "Otto\t1\t\n", WHEN },
    { "Mira;9;2020-01-02T03:04:05Z\n", "Otto;1;\n", WHEN },
    { "567\t3\t7\na,b\t3\t6\nc:\t1\t5\n---\t1\t4\n1:30\t1\t3\n", "Otto\t\t1\n", ARCADE },
  } do
    it(("only adds its row to %q"):format(case[1]), function()
      assert.equal(case[1] .. case[2], after_submit(case[1], case[3]))
      assert.is_nil(io.open(path .. ".bak"))
    end)
  end

  it("keeps the headings beside a new column, and under another separator", function()
    assert.equal("Name,Score,when\nOtto,1,\n", after_submit("Name,Score\n", WHEN))
    local options = { header = true, format = "csv" }
    assert.equal('"Wer, wo",Punkte\nOtto,1\n', after_submit("Wer, wo\tPunkte\n", options))
  end)

  it("backs up a header that is too long to keep", function()
    local text = ("x"):rep(1025) .. ",Punkte\n"
    assert.equal("name,score\nOtto,1\n", after_submit(text, { header = true }))
    assert.equal(text, files.read(path .. ".bak"))
  end)

  it("quotes a string that would be misread, or run by a spreadsheet", function()
    assert.equal('"Mira:"\t1\n', after_submit("", { header = false }, "Mira:"))
    assert.equal('"a;2",1\n', after_submit("", { header = false, format = "csv" }, "a;2"))
    assert.equal('name,score\n"a;=B1",1\n', after_submit("name,score\n", nil, "a;=B1"))
  end)
end)
