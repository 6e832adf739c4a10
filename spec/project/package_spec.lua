local launch = require "spec.c.launch"
local shell = require "spec.support.shell"

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  table.sort(list)
  return list
end

local function read_rockspec(path)
  local rock = {}
  local chunk = assert(loadfile(path, "t", rock))
  if setfenv then
    setfenv(chunk, rock)
  end
  chunk()
  return rock
end

local function dynamic_symbols(library, option)
  local listing = shell.check("nm -D " .. option .. " " .. library)
  return words(listing:gsub("[^\n]* ([^@\n]+)%S*", "%1"))
end

local function library_of(module)
  return shell.quote(launch.build .. "/" .. module:gsub("%.", "/") .. ".so")
end

-- The rocks share private modules, so they work only with their own release.
local function pinned(rock)
  return rock .. " == " .. require("hiscore")._VERSION
end

-- `files` is the test by which `find` tells this rock's files from the others'.
local ROCKS = {
  {
    path = "hiscore-0.3.0-1.rockspec",
    module = "hiscore",
    files = "! -path '*/sqlite[/.]*' ! -path '*/cli/*' ! -path '*/game/*'"
      .. " ! -path '*/server/*' ! -path '*/http/*' ! -path lua/hiscore/verify.lua",
    dependencies = { "lua >= 5.1, < 5.6" },
  },
  {
    path = "tools/rocks/hiscore-sqlite-0.3.0-1.rockspec",
    module = "hiscore.sqlite_driver",
    files = "-path '*/sqlite[/.]*'",
    dependencies = { "lua >= 5.1, < 5.6", pinned "hiscore" },
    external_dependencies = { SQLITE = { header = "sqlite3.h", library = "sqlite3" } },
  },
  {
    path = "tools/rocks/hiscore-cli-0.3.0-1.rockspec",
    files = "'(' -path '*/cli/*' -o -path '*/game/*' ')'",
    dependencies = { "lua >= 5.1, < 5.6", pinned "hiscore", "argparse >= 0.7", "dkjson >= 2.5" },
  },
  {
    path = "tools/rocks/hiscore-server-0.3.0-1.rockspec",
    module = "hiscore.http",
    files = "'(' -path '*/server/*' -o -path '*/http/*' -o -path lua/hiscore/verify.lua ')'",
    dependencies = {
      "lua >= 5.1, < 5.6",
      pinned "hiscore-cli",
      pinned "hiscore-sqlite",
      "lua-cjson",
      "luaossl",
      "luasocket",
    },
    external_dependencies = { MICROHTTPD = { header = "microhttpd.h", library = "microhttpd" } },
  },
}

for _, wanted in ipairs(ROCKS) do
  describe(wanted.path, function()
    local rock = read_rockspec(wanted.path)
    local compiled = rock.build.modules[wanted.module]

    it("lists exactly its Lua modules", function()
      local expected = compiled and { [wanted.module] = compiled } or {}
      local found = shell.check("find lua/hiscore -name '*.lua' " .. wanted.files)
      for _, path in ipairs(words(found)) do
        expected[path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", ".")] = path
      end
      assert.same(expected, rock.build.modules)
    end)

    it("has the library's version", function()
      assert.equal(require("hiscore")._VERSION .. "-1", rock.version)
    end)

    it("depends on no more than it needs", function()
      assert.same(wanted.dependencies, rock.dependencies)
      assert.same(wanted.external_dependencies, rock.external_dependencies)
    end)

    if not compiled then
      return
    end

    it("lists exactly its C sources", function()
      local found = shell.check("find csrc -name '*.c' " .. wanted.files)
      assert.same(words(found), words(table.concat(compiled.sources, " ")))
    end)

    it("has a library that exports only its opener", function()
      local opener = "luaopen_" .. wanted.module:gsub("%.", "_")
      assert.same({ opener }, dynamic_symbols(library_of(wanted.module), "--defined-only"))
    end)

    it("has no writable static data, which threads would share", function()
      local command = { "nm -f sysv" }
      for i, source in ipairs(compiled.sources) do
        command[i + 1] = shell.quote(launch.build .. source:gsub("^csrc(.*)c$", "/objects%1o"))
      end
      local listing = shell.check(table.concat(command, " "))
      local writable = {}
      for name, section in listing:gmatch("\n([%a_][^%s|]*) *|[^\n]*OBJECT|[^\n]*|(%S+)") do
        local constant = section:find("^%.rodata") or section:find("^%.data%.rel%.ro")
        -- Names that start with two underscores are the sanitizers' own.
        if not constant and not name:find("^__") then
          writable[#writable + 1] = name
        end
      end
      assert.matches("\nluaopen_[^\n]*FUNC|[^\n]*|%.text", listing) -- so this is nm's layout
      assert.same({}, writable)
    end)
  end)
end

describe("the base library", function()
  it("takes no memory from the C library", function()
    local imports = {}
    for _, name in ipairs(dynamic_symbols(library_of("hiscore"), "--undefined-only")) do
      imports[name] = true
    end
    assert.is_true(imports.lua_getallocf)
    for _, name in ipairs { "malloc", "calloc", "realloc", "strdup", "aligned_alloc" } do
      assert.is_nil(imports[name], name)
    end
  end)

  it("leaves SQLite to the driver", function()
    local function links_sqlite(module)
      -- The libraries that it needs, and the symbols that it takes from them.
      return shell.check("objdump -pT " .. library_of(module)):find("sqlite3") ~= nil
    end
    assert.is_false(links_sqlite("hiscore"))
    assert.is_true(links_sqlite("hiscore.sqlite_driver"))
  end)
end)
