-- The pages of the manual, and a way to run their Lua examples.
local assert = require "luassert"
local files = require "spec.support.files"
local process = require "spec.support.process"

local manual = { pages = { "README.md", "CHANGELOG.md" } }

for _, name in ipairs(files.list("docs")) do
  if name:find("%.md$") then
    table.insert(manual.pages, "docs/" .. name)
  end
end

local function commented_output(code)
  local shown = {}
  for line in code:gmatch("%-%-> ?([^\n]*\n)") do
    shown[#shown + 1] = line
  end
  return table.concat(shown)
end

-- The programs in examples/recipes/, by name. Each has `path`, `code` and `output`.
function manual.recipes()
  local recipes = {}
  for _, file in ipairs(files.list("examples/recipes")) do
    local name, path = file:match("(.*)%.lua$"), "examples/recipes/" .. file
    if name then
      local code = files.read(path)
      recipes[name] = { path = path, code = code, output = commented_output(code) }
    end
  end
  return recipes
end

-- Each has `page`, `heading`, `name`, `code`, `output`, and `needs`: "redis", "host" or nil.
-- The output is a plain block right after the example, or else its `-->` comments, one a line.
function manual.examples()
  local examples = {}
  for _, page in ipairs(manual.pages) do
    local text = files.read(page)
    for start, code, finish in text:gmatch("()```lua\n(.-)```()") do
      local before = text:sub(1, start)
      local is_for_host = code:find("%f[%w]love%.") or code:find("%f[%w]ngx%.")
      examples[#examples + 1] = {
        page = page,
        heading = before:match(".*\n#+ ([^\n]+)"),
        name = ("%s:%d"):format(page, select(2, before:gsub("\n", "")) + 1),
        code = code,
        output = text:match("^\n\n```\n(.-)```", finish) or commented_output(code),
        needs = is_for_host and "host" or code:find("hiscore.redis", 1, true) and "redis" or nil,
      }
    end
  end
  return examples
end

-- Pages show a tab as a blank, and may pad.
local function words(text)
  return (text:gsub("[ \t]+", " "))
end

function manual.assert_shows(output, result)
  result.stdout = words(result.stdout)
  assert.same({ status = 0, stdout = words(output), stderr = "" }, result)
end

-- Runs an example in `folder`, where it has to print what its page shows and nothing else.
function manual.check(example, folder)
  local checkout = process.root .. "/examples/"
  local prelude = ("loadfile(%q)(%q) "):format(checkout .. "checkout.lua", checkout)
  if example.page == "docs/api.md" then -- which says that it leaves this line out
    prelude = prelude .. 'local hiscore = require "hiscore" '
  end
  files.write(folder .. "/example.lua", prelude .. example.code)
  manual.assert_shows(example.output, process.run { process.lua, "example.lua", cwd = folder })
end

return manual
