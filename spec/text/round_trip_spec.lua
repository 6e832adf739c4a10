local files = require "spec.support.files"
local hiscore = require "hiscore"
local process = require "spec.support.process"
local round_trip = require "spec.support.round_trip"

local SEED = tonumber(os.getenv("HISCORE_SEED") or "") or 1

describe("a round trip with seed " .. SEED, function()
  local folder
  setup(function()
    folder = files.scratch()
  end)
  teardown(function()
    files.remove(folder)
  end)

  for title, options in pairs(round_trip.FORMATS) do
    for _, shape in ipairs(round_trip.SHAPES) do
      it("keeps " .. shape.title .. " in " .. title, function()
        assert.equal(200, round_trip.through_text(shape, options, SEED, 200))
      end)
    end
  end

  for title, options in pairs(round_trip.TEMPLATES) do
    it("keeps rows in a template: " .. title, function()
      assert.is_true(round_trip.through_text(round_trip.PLAIN, options, SEED, 200) > 150)
    end)
  end

  for title, layout in pairs(round_trip.LAYOUTS) do
    it("keeps what is submitted to a file with " .. title, function()
      local path = folder .. "/scores.txt"
      assert.equal(180, round_trip.through_file(path, layout[1], layout[2] or {}, SEED, 60))
    end)
  end

  it("does not let quotes grow", function()
    local path, board = folder .. "/quotes.csv", hiscore.new()
    board:submit('b"o,b', 1)
    for _ = 1, 3 do
      assert(board:save(path))
      assert.equal('name,score\n"b""o,b",1\n', files.read(path))
      board = assert(hiscore.load(path))
      assert.equal('b"o,b', board:at(1).name)
    end
  end)

  describe("under a decimal-comma locale", function()
    local LOCALE = "de_DE.ISO-8859-1"
    setup(function()
      local path = folder .. "/" .. LOCALE
      local result = process.run { "localedef", "-i", "de_DE", "-f", "ISO-8859-1", path }
      assert(result.status == 0, "localedef failed; try `make setup`: " .. result.stderr)
    end)

    -- The script is compiled before the locale changes, as Lua 5.1 reads numerals by the locale.
    local function run_in_locale(script)
      local prelude = ([[
        package.path, package.cpath = %q, %q
        local folder, seed = %q, %d
        local hiscore, round_trip = require "hiscore", require "spec.support.round_trip"
        assert(os.setlocale(%q), "no such locale")
        -- LuaJIT formats numbers without the C library.
        assert(os.setlocale(nil, "numeric"):find("^de_DE") and (jit or tostring(1 / 2) == "0,5"))
      ]]):format(package.path, package.cpath, folder, SEED, LOCALE)
      files.write(folder .. "/child.lua", prelude .. script .. "\nio.write('done')")
      local result = process.run { process.lua, folder .. "/child.lua", env = { LOCPATH = folder } }
      assert.same({ status = 0, stdout = "done", stderr = "" }, result)
    end

    it("keeps a fraction, in an identical file", function()
      local board = hiscore.new()
      board:submit("ann", 12.75)
      assert(board:save(folder .. "/c.tsv"))
      run_in_locale [[
        local board = assert(hiscore.load(folder .. "/c.tsv"))
        assert(board:score("ann") == 12.75)
        assert(board:save(folder .. "/de.tsv"))
      ]]
      assert.equal("name\tscore\nann\t12.75\n", files.read(folder .. "/c.tsv"))
      assert.equal(files.read(folder .. "/c.tsv"), files.read(folder .. "/de.tsv"))
    end)

    it("keeps every format and layout", function()
      run_in_locale [[
        for _, options in pairs(round_trip.FORMATS) do
          for _, shape in ipairs(round_trip.SHAPES) do
            round_trip.through_text(shape, options, seed, 40)
          end
        end
        for _, options in pairs(round_trip.TEMPLATES) do
          assert(round_trip.through_text(round_trip.PLAIN, options, seed, 40) > 20)
        end
        for _, layout in pairs(round_trip.LAYOUTS) do
          round_trip.through_file(folder .. "/de.txt", layout[1], layout[2] or {}, seed, 10)
        end
      ]]
    end)
  end)
end)
