local arcade = require "hiscore.arcade"
local directory = require "hiscore.directory"
local files = require "spec.support.files"
local menu = require "hiscore.menu"
local process = require "spec.support.process"
local programs = require "spec.support.programs"

describe("the three programs", function()
  local scratch = require "spec.support.scratch"()

  local function assert_no_advice(result, message, code)
    assert.same({ nil, "parse" }, { result, code })
    local reason = assert(message:match("/scores:%d+: (.+)"), message)
    for _, word in ipairs { " = ", "option", "template", "label" } do
      assert.is_nil(reason:find(word, 1, true), reason)
    end
  end

  for name, case in pairs {
    ["a bad number"] = { arcade.open, "ann\t1\t1x\n" },
    ["a header that arcade does not expect"] = { arcade.open, "who\twhere\twhat\nann\t1\t2\n" },
    ["a bad player"] = { directory.load, "Miller (F) 17\nSmith (M) x\n" },
    ["an unknown header"] = { menu.open, "name\tpoints\tage\nann\t1\t2\n" },
    ["an extra field"] = { menu.open, "ann\t1\nbob\t2\ncy\t3\t4\n" },
    ["a separator in a name"] = { menu.open, "ann,5 3\nbob 4\ncy 5\n" },
    ["another layout"] = { menu.open, "ann=1\n" },
    ["a total"] = { menu.open, "ann,1\nbob,2\nTotal,3\n" },
    ["an underlined title"] = { menu.open, "Top 10\n------\nann 1\nbob 2\n" },
    ["doubtful thousands"] = { menu.open, "ann;1.000\nbob;2\n" },
    ["a decimal comma"] = { menu.open, "ann\t1,5\n" },
    ["a doubtful comma"] = { menu.open, "ann 1,234\n" },
    ["numbers in names"] = { menu.open, "ann 3 100\nbob 4 200\n" },
    ["UTF-16 without a BOM"] = { menu.open, ("ann\t1\n"):gsub(".", "%0\0") },
    ["mixed encodings"] = { menu.open, "é\t1\n\255\t2\n" },
  } do
    it("give no advice about options for " .. name, function()
      files.write(scratch.path .. "/scores", case[2])
      assert_no_advice(case[1](scratch.path .. "/scores"))
    end)
  end

  for _, name in ipairs { "arcade", "menu", "player_directory" } do
    it("give help: " .. name, function()
      for _, call in ipairs { { "--help" }, { "-h" }, { "scores", "--help" } } do
        local result = programs.run(name, scratch.path, call)
        assert.same({ 0, "" }, { result.status, result.stderr })
        assert.matches("^usage: " .. name .. "%.lua [^\n]+\n\n%u.*%.\n$", result.stdout)
      end
      assert.same({}, files.list(scratch.path))
    end)

    it("say that they cannot read what is no file: " .. name, function()
      files.write(scratch.path .. "/plain", "")
      for _, path in ipairs { ".", "./", "plain/below" } do
        local result = programs.run(name, scratch.path, { path })
        assert.equal(1, result.status)
        assert.matches("^cannot read ", result.stderr)
      end
    end)

    it("give the command that builds for the running Lua: " .. name, function()
      local root = scratch.path .. "/my checkout"
      assert.equal(0, process.run({ "mkdir", root }).status)
      assert.equal(0, process.run({ "cp", "-R", "examples", "lua", root }).status)
      local lua = " LUA=lua" .. (package.loaded.jit and "jit" or _VERSION:sub(5))
      local function assert_advises(command, cwd, prefix, build)
        local env = programs.bare_environment()
        env.HISCORE_BUILD, env.LUA_PATH, env.LUA_CPATH = build or false, "none/?", "none/?"
        programs.assert_refuses(
          'hiscore is not built for this Lua: run "' .. command .. '".',
          process.run { process.lua, prefix .. name .. ".lua", "scores", cwd = cwd, env = env }
        )
      end
      assert_advises("make" .. lua, root, "examples/")
      assert_advises("make" .. lua .. " BUILD=/none", root, "examples/", "/none")
      assert_advises("make -C .." .. lua, root .. "/examples", "")
      local elsewhere = "my checkout/examples/"
      assert_advises("make -C '" .. elsewhere .. "..'" .. lua, scratch.path, elsewhere)
    end)
  end

  it("give the command that builds for the converter and the seasons", function()
    for name, argument in pairs { convert = "out.csv", seasons = "top" } do
      local env = programs.bare_environment()
      env.HISCORE_BUILD, env.LUA_CPATH = "/none", "none/?"
      local result =
        process.run { process.lua, "examples/" .. name .. ".lua", "in", argument, env = env }
      assert.equal(1, result.status)
      assert.matches('is not built .*run "make LUA=lua%S+ BUILD=/none"%.\n$', result.stderr)
    end
  end)

  it("show in the menu what a name hides", function()
    local console = programs.console { "1", "Odo\226\128\174", "1500", "2", "1" }
    assert(menu.run(assert(menu.open()), console, console))
    assert.matches("#1 Odo\\u{202E} 1500\n", console.text, 1, true)
  end)

  it("read as if typed in the demo", function()
    local result = process.run { "sh", "tools/demo", process.lua, scratch.path }
    assert.same({ 0, "" }, { result.status, result.stderr })
    assert.matches("\nEnter your name: abc\nThis game made", result.stdout, 1, true)
    assert.matches("]: 1\nEnter name: Bob\nEnter score: 10\nSelect", result.stdout, 1, true)
  end)

  it("keep the line and the cause", function()
    local path = scratch.path .. "/scores"
    files.write(path, "ann\t1\t1\nbob\t1\t1x\n")
    assert.matches('/scores:2: score "1x" is not a [%a ]+$', (select(2, arcade.open(path))))
  end)

  it("keep a way out that needs no option", function()
    local path = scratch.path .. "/scores"
    files.write(path, "ann,1\nbob,2\nTotal,3\n")
    local way_out = "%(delete the line, or quote only its name to keep it%)$"
    assert.matches(way_out, (select(2, menu.open(path))))
  end)

  it("give none for a file that goes bad while they run", function()
    local path = scratch.path .. "/scores"
    local top, scores = assert(arcade.open(path)), assert(menu.open(path))
    files.write(path, "ann\tx\n")
    local console = programs.console { "bob" }
    assert_no_advice(arcade.record(top, 1, 1, console, console))
    for _, lines in ipairs { { "1", "bob", "1" }, { "2", "1" } } do
      console = programs.console(lines)
      assert_no_advice(menu.run(scores, console, console))
    end
  end)
end)
