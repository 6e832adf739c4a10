-- The libraries of `make dist`. Those for 32-bit Windows and macOS are read, but cannot be run.
local files = require "spec.support.files"
local machines = require "spec.support.machines"
local shell = require "spec.support.shell"

local function found_in(text, pattern)
  local found = {}
  for match in text:gmatch(pattern) do
    found[#found + 1] = match
  end
  return found
end

for lua, dll in pairs { luajit = "lua51.dll", ["lua5.4"] = "lua54.dll" } do
  describe("the shipped library for " .. lua, function()
    local scratch = require "spec.support.scratch"()
    local folder = "build/dist/" .. lua .. "/"
    setup(machines.start_wine)
    teardown(machines.stop_wine)

    for _, system in ipairs { "linux-x64", "linux-arm64", "windows-x64" } do
      local name = lua .. "/" .. system

      it("passes the model test on " .. system, function()
        assert.equal("ok\n", machines.run_script(name, scratch.path, "model"))
      end)

      it("keeps a board in a file on " .. system, function()
        local code = [[
          local board = assert(hiscore.open("Zoë 山田/scores.tsv", { keep = "sum" }))
          assert(board:submit("Ann", 1.5))
          for rank, name, score in board:each() do io.write(rank, " ", name, " ", score) end
        ]]
        assert.equal("1 Ann 1.5", machines.run_code(name, scratch.path, code))
        assert.equal("1 Ann 3", machines.run_code(name, scratch.path, code))
        assert.equal("name\tscore\nAnn\t3\n", files.read(scratch.path .. "/Zoë 山田/scores.tsv"))
      end)
    end

    for _, system in ipairs { "linux-x64", "linux-arm64" } do
      it("needs only glibc 2.17 on " .. system, function()
        local listing =
          shell.check("readelf -W -d --dyn-syms " .. folder .. system .. "/hiscore.so")
        local needed = found_in(listing, "Shared library: %[(.-)%]")
        assert.same({ "libpthread.so.0", "libc.so.6" }, needed) -- both are glibc
        local newest = 0
        for _, minor in ipairs(found_in(listing, "@GLIBC_2%.(%d+)")) do
          newest = math.max(newest, tonumber(minor))
        end
        assert.is_true(newest > 0 and newest <= 17, "it needs glibc 2." .. newest)
        -- The linker lets a newer function through, as one of Lua's, without a version.
        for _, symbol in ipairs(found_in(listing, " UND ([%w_]+)\n")) do
          assert.matches("^luaL?_", symbol)
        end
      end)
    end

    for system, format in pairs { ["windows-x64"] = "pei-x86-64", ["windows-x86"] = "pei-i386" } do
      it("needs only " .. dll .. " and Windows on " .. system, function()
        local listing = shell.check("objdump -p " .. folder .. system .. "/hiscore.dll")
        assert.equal(format, listing:match("file format (%S+)"))
        assert.matches("%] luaopen_hiscore\n", listing)
        local others =
          listing:gsub("DLL Name: api%-ms%-win%-crt", ""):gsub("DLL Name: KERNEL32", "")
        assert.same({ dll }, found_in(others, "DLL Name: (%S+)"))
      end)
    end

    for system, processor in pairs { ["macos-x64"] = 0x1000007, ["macos-arm64"] = 0x100000c } do
      it("is a Mach-O library that takes Lua from its host on " .. system, function()
        local bytes = files.read(folder .. system .. "/hiscore.so")
        -- luacheck: read globals string.unpack
        assert.same({ 0xfeedfacf, processor, 9 }, { string.unpack("<I4I4", bytes) })
        assert.truthy(bytes:find("\0_luaopen_hiscore\0", 1, true))
        assert.same({ "/usr/lib/libSystem.B.dylib" }, found_in(bytes, "[%w/._@]+%.dylib"))
      end)
    end
  end)
end
