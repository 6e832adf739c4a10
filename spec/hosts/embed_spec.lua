-- `make amalgam` and the CMake target, and examples/embed linked against each.
local files = require("spec.support.files")
local process = require("spec.support.process")
local scratch_folder = require("spec.support.scratch")
local shell = require("spec.support.shell")

-- Runs a command line that must succeed without a warning, and returns its output.
local function quietly(line, folder)
  local result = process.run({ "sh", "-c", line, cwd = folder })
  assert.equal("", result.stderr)
  assert.equal(0, result.status)
  return result.stdout
end

-- Plays examples/embed's game in `folder`, which holds it and the program `host`.
local function assert_keeps_scores(folder)
  local function play(name, score)
    return process.run({ "./host", "game.lua", "scores.tsv", name, score, cwd = folder })
  end
  assert.matches("^Ann is number 1\n", play("Ann", "120").stdout)
  local second = play("Zoë", "90")
  assert.equal(0, second.status, second.stderr)
  assert.matches("^Zoë is number 2\n.*1 +Ann +120\n +2 +Zoë +90\n$", second.stdout)

  local refused = play("", "500")
  assert.equal(1, refused.status)
  assert.matches("^Not saved: .*name", refused.stderr)
  assert.equal("name\tscore\nAnn\t120\nZoë\t90\n", files.read(folder .. "/scores.tsv"))
end

-- Debian's luaconf.h includes a header from the system's own folder.
local LUA_HEADERS = "$(pkg-config --cflags lua5.4) -idirafter /usr/include/$(gcc -print-multiarch)"

describe("the amalgam", function()
  local scratch = scratch_folder()

  setup(function()
    local result = process.run({ "make", "amalgam" })
    assert.equal(0, result.status, result.stderr)
  end)

  -- Away from the sources, so that it cannot lean on a header of theirs.
  before_each(function()
    shell.check("cp build/hiscore.c examples/embed/* " .. shell.quote(scratch.path))
  end)

  for compiler, nm in pairs({
    gcc = "nm",
    clang = "nm",
    ["x86_64-w64-mingw32-gcc"] = "x86_64-w64-mingw32-nm",
  }) do
    it("compiles alone under " .. compiler .. ", and exports only the opener", function()
      quietly(compiler .. " -std=c11 -Wall -Wextra -O2 -c hiscore.c " .. LUA_HEADERS, scratch.path)
      local external = {}
      for name in quietly(nm .. " -g --defined-only -j hiscore.o", scratch.path):gmatch("%S+") do
        external[#external + 1] = name
      end
      assert.same({ "luaopen_hiscore" }, external)
    end)
  end

  for _, lua in ipairs({ "lua5.1", "lua5.4" }) do
    it("runs in a static host on " .. lua, function()
      local build = "gcc -std=c11 -Wall -Wextra -static -o host host.c hiscore.c"
        .. (" $(pkg-config --static --cflags --libs %s)"):format(lua)
      -- Not `quietly`: the linker warns about the dlopen in Lua's own library.
      local built = process.run({ "sh", "-c", build, cwd = scratch.path })
      assert.equal(0, built.status, built.stderr)
      assert.not_matches("warning: [^\n]*%[%-W", built.stderr)
      assert.matches("no dynamic section", quietly("LC_ALL=C readelf -d host", scratch.path))
      assert_keeps_scores(scratch.path)
    end)
  end

  -- No MSVC runs here. Its default mode is most of C99, with unnamed unions.
  describe("on Windows, for MSVC's default mode,", function()
    it("is C99 but for unnamed unions, and has no array of variable length", function()
      local line = "LC_ALL=C x86_64-w64-mingw32-gcc -std=c99 -pedantic -Wvla -fsyntax-only"
        .. " -fdiagnostics-plain-output hiscore.c "
      local result = process.run({ "sh", "-c", line .. LUA_HEADERS, cwd = scratch.path })
      assert.equal(0, result.status, result.stderr)
      assert.equal("", (result.stderr:gsub("[^\n]*unnamed structs/unions[^\n]*\n", "")))
    end)

    -- Without the system's headers, since they define some of these words as macros.
    it("uses no header, keyword or built-in that it lacks", function()
      local source = files.read(scratch.path .. "/hiscore.c")
      files.write(scratch.path .. "/bare.c", (source:gsub("#include (<.->)", "INCLUDE %1")))
      local macros = "-undef -D_WIN32 -D_MSC_VER=1900 -U__SIZEOF_INT128__ -DLUA_VERSION_NUM=504"
      local code = quietly("gcc -E -P bare.c " .. macros, scratch.path)
      assert.matches("MoveFileExW", code)
      local known = " float.h math.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h"
        .. " time.h wchar.h windows.h lua.h lauxlib.h __declspec "
      local lacking = {}
      code = code:gsub("'\\?\"'", ""):gsub("\\.", ""):gsub('"[^"\n]*"', "")
      for _, pattern in ipairs({
        "INCLUDE <(.-)>",
        "%f[%w_]_[%u_][%w_]*",
        "%f[%w_]restrict%f[^%w_]",
        "%f[%w_]ssize_t",
        "%f[%w_]max_align_t",
        "%[%s*static%s",
      }) do
        for word in code:gmatch(pattern) do
          lacking[word] = not known:find(" " .. word .. " ", 1, true) or nil
        end
      end
      assert.same({}, lacking)
    end)

    -- MSVC reads a source, and writes a \u escape, in the system's code page.
    it("is ASCII", function()
      local source = files.read(scratch.path .. "/hiscore.c")
      assert.is_nil(source:match("[\128-\255][^\n]*"))
      assert.is_nil(source:match("[^\\]\\[uU]%x%x%x%x"))
    end)
  end)
end)

describe("the CMake target", function()
  local scratch = scratch_folder()

  it("builds into a parent project's program, position-independent and without a Lua", function()
    local example = shell.quote(process.root .. "/examples/embed")
    quietly("cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON " .. example, scratch.path)
    quietly("MAKEFLAGS= cmake --build . && cp " .. example .. "/game.lua .", scratch.path)
    assert_keeps_scores(scratch.path)

    local symbols = quietly("nm -g hiscore/libhiscore.a", scratch.path)
    assert.matches(" U lua_gettop\n", symbols)
    assert.not_matches(" T lua_", symbols)
    assert.not_matches("luaopen_hiscore_", symbols)
    local commands = files.read(scratch.path .. "/compile_commands.json")
    assert.matches(" %-fPIC [^\n]*/binding/hiscore%.c", commands)
  end)
end)
