-- Files that are easy to misread, and files that the reader does not take.
local files = require "spec.support.files"
local helpers = require "spec.support.helpers"
local hiscore = require "hiscore"

local function assert_refused(text, options, line, words)
  local board, message, code = hiscore.parse(text, options)
  assert.is_nil(board and board:serialize { format = "csv" })
  assert.equal("parse", code)
  assert.matches("^text:" .. line .. ": ", message)
  assert.matches(words, message, 1, true)
end

local function as_csv(text, options)
  local board, report = assert(hiscore.parse(text, options))
  return board:serialize { format = "csv", header = false }, report
end

describe("a separator that may be one too many for a template", function()
  local function options(format)
    return { columns = { "name", "score", "level" }, format = format or "{name} {score} {level}" }
  end

  for _, case in ipairs {
    { "Mira 70 1 \nOtto 5 3\n", "a blank" },
    { "Mira 70 1 \r\nOtto 5 3\r\n", "a blank" },
    { "Mira 70 1 \nOtto 0 3", "a blank" },
    { "Mira 70 1 \n\nOtto 0 3\n", "a blank" },
    { "Mira 70 1 \n-----\n", "a blank" },
    { "Mira 1  70\nOtto 3 80\n", "a blank", "{name} {level} {score}" },
    { " 1 70 Mira\n3 5 Otto\n", "a blank", "{level} {score} {name}" },
    { " 9 Mira 70\n10 Otto 5\n", "a blank", "{_} {name} {score}" },
    { "Mira,70,1,\nOtto,5,3\n", 'one ","', "{name},{score},{level}" },
    { "Mira,70,1, \n", 'one ","', "{name},{score},{level}" },
  } do
    it(("is named in %q"):format(case[1]), function()
      assert_refused(case[1], options(case[3]), 1, case[2] .. " too many")
    end)
  end

  it("is named when the board is too small for every row", function()
    local small = helpers.merged(options(), { capacity = 1 })
    assert_refused("Otto 5 3\nMira 70 1 \nBo 4 1\n", small, 2, "a blank too many")
  end)

  it("is an empty field in what a board could have written, which is backed up", function()
    local folder = files.scratch()
    finally(function()
      files.remove(folder)
    end)
    local path, text = folder .. "/scores.txt", "Otto 5 3\nMira 70 1 \n"
    files.write(path, text)
    local board = assert(hiscore.open(path, options()))
    assert.equal(1, board:score("Mira 70"))
    assert(board:submit("Bo", 0))
    assert.equal(text .. "Bo 0 \n", files.read(path))
    assert.equal(text, files.read(path .. ".bak"))
    assert.equal("Mira,70,\nOtto,5,3\n", (as_csv("Otto 5 3\nMira 70 \n", options())))
  end)

  it("is not backed up again for another copy's submits", function()
    local folder = files.scratch()
    finally(function()
      files.remove(folder)
    end)
    local path = folder .. "/scores.txt"
    local copies =
      { assert(hiscore.open(path, options())), (assert(hiscore.open(path, options()))) }
    for i = 1, 6 do
      assert(copies[i % 2 + 1]:submit("Player " .. i, 70))
    end
    assert.same({ "scores.txt" }, files.list(folder))
  end)
end)

describe("rows without a place", function()
  it("keep names that start with a number", function()
    local options = { columns = { "place", "name", "score" } }
    assert.equal(
      ",50 Cent,907\n,2.,739\n",
      (as_csv("2. 739\n50 Cent 907\n", options):gsub('"', ""))
    )
    assert.equal(
      ",50 Cent,907\n,2.,739\n",
      (as_csv("50 Cent 907\n2. 739\n", options):gsub('"', ""))
    )
  end)
end)

describe("a short row beside a full one", function()
  it("does not lend a word of its name to a column", function()
    local options = { columns = { "name", "level", "score" } }
    assert.is_nil(hiscore.parse("Player 1    930\nAnn    1    849\n2.    6    726\n", options))
  end)
end)

describe("empty places below a player", function()
  for _, rows in ipairs {
    { "1.\tMira\t\t20\n", "2.\t\t\t\t0\n" },
    { "1.\tMira\t20\n", "2.\t\t0\n" },
    { "1.  Mira  20\n", "2.        0\n" },
    { "1. Mira 20\n", "2. 0\n" },
    { "1,Mira,20\n", "2,0\n" },
  } do
    it(("are blamed and skipped in %q"):format(rows[1] .. rows[2]), function()
      for _, count in ipairs { 2, 9 } do
        for _, type in ipairs { "integer", "string" } do
          local text = rows[1] .. rows[2]:rep(count)
          local options = { columns = { { "place", type = type }, "name", "score" } }
          assert_refused(text, options, 2, "mend the line")
          options.on_error = "skip"
          local csv, report = as_csv(text, options)
          assert.matches("^1%.?,Mira,20\n$", csv)
          assert.equal(count, #report.skipped)
        end
      end
    end)
  end
end)

describe("a header with runs of tabs", function()
  local options = { id = false, order = {}, columns = {} }
  for i, name in ipairs { "pos", "who", "cash" } do
    options.columns[i] = { name, type = "string" }
  end

  it("lines up with rows that have other runs", function()
    for _, text in ipairs {
      "pos\twho\t\tcash\n\t1\tMira\t900\n",
      "pos\t\twho\tcash\n1\tMira\t\t900\n",
      "\tpos\twho\tcash\n1\tMira\t900\n",
    } do
      assert.equal("1,Mira,900\n", (as_csv(text, options)))
    end
    assert.equal("1,,900\n", (as_csv("\tpos\twho\tcash\n0\t1\t\t900\n", options)))
  end)

  it("is refused where other rows need single tabs", function()
    local text = "pos\t\twho\tcash\n1\t\tOtto\t\n2\tMira\t\t900\n"
    assert_refused(text, options, 3, "runs of tabs")
  end)
end)

describe("a refusal names the cause or the way out", function()
  for words, texts in pairs {
    ["labels are unknown"] = {
      "Wer,Punkte,Level\nMira,9,1\n",
      "Wer;Punkte\nMira;9\n",
      "Wer\tRunde1\tRunde2\nMira\t9\t1\n",
      "Wer Punkte\nMira 9\n",
    },
    ["id = false"] = { "1500", "1500\r\n-90.5\r\n", "score\n1500\n", "score,level\n1500,3\n" },
    ['type = "duration"'] = {
      "Mira 00:00:08",
      "Mira 1:08\nOtto 1:09\n",
      "Mira Lo,1:08.5\n",
      "Mira:1:08\n",
      "Mira: 0:01:08\n",
      "1:08\tMira\n",
    },
    ['two-line template "{name}\\n{score}"'] = { "Mira Lo\n90\n", "Mira\r\n90\r\nOtto\r\n5" },
    ['two-line template "{score}\\n{name}"'] = { "90\nMira Lo\n5\nOtto\n" },
    JSON = {
      '{"best":90}',
      '[{"name":"Mira","score":90}]',
      '{\n  "Mira": 90\n}\n',
      '[\n  ["Mira", 90]\n]\n',
      "[90, 80]",
      "{}",
    },
    Lua = {
      'return {{name="Mira",score=90}}',
      "-- saved\nreturn {\n  Mira = 90,\n}\n",
      'scores = {\n  { "Mira", 90 },\n}\n',
      '{["Mira"]=90}',
    },
    XML = {
      '<?xml version="1.0"?>\n<scores/>\n',
      '<scores>\n  <row name="Mira">90</row>\n</scores>\n',
    },
    INI = { "[scores]\nMira=90\n", "; saved\n[High scores]\nMira = 90\n", "best=90\n" },
  } do
    for _, text in ipairs(texts) do
      it(("%s for %q"):format(words, text), function()
        assert_refused(text, {}, 1, words)
      end)
    end
  end

  it("and takes no name in brackets for a language", function()
    for _, name in ipairs { "[ABC]Mira", "<Mira>", "{Mira}", "a=b" } do
      assert_refused(name .. ",1x\n", {}, 1, '"1x" is not a number')
    end
  end)
end)
