-- Runs each `$ ` line of the manual's page in one folder. It must print what the page shows.
local files = require "spec.support.files"

describe("docs/command.md #system", function()
  local command = require "spec.support.command"()

  it("shows what an operator's day prints", function()
    local count = 0
    for session in files.read("docs/command.md"):gmatch("```console\n(.-)```") do
      for line, shown in session:gsub("\n%$ ", "\n\0$ "):gmatch("%$ ([^\n]*)\n(%Z*)") do
        if line:find("^cat ") then -- the page's way to give a file
          command.write(line:sub(5), shown)
        end
        assert.equal(shown, command.shell(line .. " 2>&1").stdout, line)
        count = count + 1
      end
    end
    assert.is_true(count > 10)
  end)
end)
