-- The manual's examples run and its links lead somewhere. spec/redis/docs_spec.lua has the rest.
local files = require "spec.support.files"
local manual = require "spec.support.manual"
local programs = require "spec.support.programs"
local shell = require "spec.support.shell"

describe("the example", function()
  local scratch = require "spec.support.scratch"()

  for _, example in ipairs(manual.examples()) do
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
