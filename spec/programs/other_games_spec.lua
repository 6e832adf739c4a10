local files = require "spec.support.files"
local manual = require "spec.support.manual"

-- By script: a file like that game's own, and a pattern for it after the script has run.
local GAMES = {
  sick = { "highscores.txt", "200\tBo Li\n9\t123\n", "^200\tBo Li\n120\tAnn\n9\t123\n$" },
  breakout = { "breakout.lst", "BOB\n200\nCY\n9\n", "^BOB\n200\nAnn\n120\nCY\n9\n$" },
  gnome = { "easy", "9 17 Cy\n200 18 Bo Li\n", "^200 18 Bo Li\n120 %d+ Ann\n9 17 Cy\n$" },
}

describe("examples/other_games/", function()
  local scratch = require "spec.support.scratch"()

  for _, script in ipairs(files.list("examples/other_games")) do
    it(script .. " adds a score in the game's own layout", function()
      local game = GAMES[script:match("^(.*)%.lua$")]
      local path, code =
        scratch.path .. "/" .. game[1], files.read("examples/other_games/" .. script)
      files.write(path, game[2])
      manual.check({ code = code, output = "" }, scratch.path)
      assert.matches(game[3], files.read(path))
    end)
  end
end)
