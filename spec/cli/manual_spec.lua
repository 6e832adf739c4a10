-- Runs each `$ ` line of a page in one folder. It must print what the page shows.
local files = require "spec.support.files"

describe("the commands in #system", function()
  local command = require "spec.support.command"()

  for page, least in pairs { ["docs/command.md"] = 4, ["examples/operators_day.md"] = 11 } do
    it(page .. " prints what the page shows", function()
      local count = 0
      for session in files.read(page):gmatch("```console\n(.-)```") do
        for line, shown in session:gsub("\n%$ ", "\n\0$ "):gmatch("%$ ([^\n]*)\n(%Z*)") do
          if line:find("^cat ") then -- the page's way to give a file
            command.write(line:sub(5), shown)
          end
          assert.equal(shown, command.shell(line .. " 2>&1").stdout, line)
          count = count + 1
        end
      end
      assert.is_true(count >= least)
    end)
  end
end)
