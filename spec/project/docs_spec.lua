-- The manual's examples run and its links lead somewhere. spec/redis/docs_spec.lua has the rest.
local files = require "spec.support.files"
local manual = require "spec.support.manual"
local programs = require "spec.support.programs"
local shell = require "spec.support.shell"

-- By heading: a file like that game's own, and a pattern for it after the example has run.
local RECIPES = {
  SICK = { "highscores.txt", "200\tBo Li\n9\t123\n", "^200\tBo Li\n120\tAnn\n9\t123\n$" },
  ["CS50 Breakout"] = { "breakout.lst", "BOB\n200\nCY\n9\n", "^BOB\n200\nAnn\n120\nCY\n9\n$" },
  ["GNOME games"] = { "easy", "9 17 Cy\n200 18 Bo Li\n", "^200 18 Bo Li\n120 %d+ Ann\n9 17 Cy\n$" },
}

describe("the example", function()
  local scratch = require "spec.support.scratch"()
  local by_heading = {}

  for _, example in ipairs(manual.examples()) do
    by_heading[example.heading or ""] = example
    if example.needs then
      it("at " .. example.name .. " compiles", function()
        files.write(scratch.path .. "/example.lua", example.code)
        assert(loadfile(scratch.path .. "/example.lua"))
      end)
    else
      it("at " .. example.name .. " prints what the page shows", function()
        local folder = scratch.path .. "/examples"
        shell.check("mkdir " .. shell.quote(folder))
        files.write(folder .. "/players.txt", files.read("examples/players.txt"))
        manual.check(example, scratch.path)
      end)
    end
  end

  for heading, recipe in pairs(RECIPES) do
    it("for " .. heading .. " adds a score in the game's own layout", function()
      local path = scratch.path .. "/" .. recipe[1]
      files.write(path, recipe[2])
      manual.check(assert(by_heading[heading]), scratch.path)
      assert.matches(recipe[3], files.read(path))
    end)
  end
end)

describe("the recipe", function()
  local scratch = require "spec.support.scratch"()

  for name, recipe in pairs(manual.recipes()) do
    it(name .. " runs from the checkout, prints what it shows, and is in the manual", function()
      assert.not_equal("", recipe.output)
      manual.assert_shows(recipe.output, programs.run("recipes/" .. name, scratch.path, {}))
      assert.matches("(../" .. recipe.path .. ")", files.read("docs/api.md"), 1, true)
    end)
  end
end)

describe("the links of", function()
  local function prose(page)
    return "\n" .. files.read(page):gsub("```.-```", "")
  end

  local function has_anchor(page, anchor)
    for heading in prose(page):gmatch("\n#+ ([^\n]+)") do
      if
        heading:gsub("Ö", "ö"):lower():gsub("[^%w\128-\255 _-]", ""):gsub(" ", "-") == anchor
      then
        return true
      end
    end
    return false
  end

  for _, page in ipairs(manual.pages) do
    it(page .. " resolve", function()
      local broken = {}
      for link in prose(page):gsub("`[^`\n]*`", ""):gmatch("%]%(([^)]+)%)") do
        local path, anchor = link:match("^([^#]*)#?(.*)$")
        path = path == "" and page or (page:match(".*/") or "") .. path
        local resolves = files.exists(path) and (anchor == "" or has_anchor(path, anchor))
        if not (resolves or link:find("^%a+:")) then
          broken[#broken + 1] = link
        end
      end
      assert.same({}, broken)
    end)
  end
end)

describe("the API reference", function()
  it("names every function of the module and method of a board", function()
    local hiscore, page, missing = require "hiscore", files.read("docs/api.md"), {}
    for _, names in ipairs { hiscore, debug.getmetatable(hiscore.new()).__index } do
      for name in pairs(names) do
        if not page:find("[`.:]" .. name .. "[(`]") then
          missing[#missing + 1] = name
        end
      end
    end
    assert.same({}, missing)
  end)
end)
