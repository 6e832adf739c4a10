-- Runs Lua with the module on this machine and on those that tools/cross and tools/dist build for.
local files = require("spec.support.files")
local process = require("spec.support.process")
local shell = require("spec.support.shell")

local machines = {}

local build = process.root .. "/build/"

-- Wine names files by the locale. The overrides keep it from offering downloads or making menus.
local WINE = {
  "env",
  "DISPLAY=",
  "LC_ALL=C.UTF-8",
  "WINEDEBUG=-all",
  "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
  "WINEPREFIX=" .. build .. "windows/wine",
}

local function quoted(words)
  local result = {}
  for index, word in ipairs(words) do
    result[index] = shell.quote(word)
  end
  return table.concat(result, " ")
end

local UNDER_WINE = quoted(WINE) .. " wine " .. shell.quote(build .. "windows/")

local function under_qemu(emulator, machine)
  return quoted({ emulator, "-L", "/usr/" .. machine .. "-linux-gnu", build .. machine .. "/" })
end

local ARM = under_qemu("qemu-aarch64", "aarch64")

-- For each name, the command of its interpreter, and its library under build/.
local MACHINES = {
  native = { "lua5.4", "5.4/hiscore.so" },
  windows = { UNDER_WINE .. "lua.exe", "windows/hiscore.dll" },
  i686 = { under_qemu("qemu-i386", "i686") .. "lua", "i686/hiscore.so" },
  s390x = { under_qemu("qemu-s390x", "s390x") .. "lua", "s390x/hiscore.so" },
  ["lua5.4/linux-x64"] = { "lua5.4", "dist/lua5.4/linux-x64/hiscore.so" },
  ["luajit/linux-x64"] = { "luajit", "dist/luajit/linux-x64/hiscore.so" },
  ["lua5.4/linux-arm64"] = { ARM .. "lua", "dist/lua5.4/linux-arm64/hiscore.so" },
  ["luajit/linux-arm64"] = { ARM .. "luajit", "dist/luajit/linux-arm64/hiscore.so" },
  ["lua5.4/windows-x64"] = { UNDER_WINE .. "lua.exe", "dist/lua5.4/windows-x64/hiscore.dll" },
  ["luajit/windows-x64"] = { UNDER_WINE .. "luajit.exe", "dist/luajit/windows-x64/hiscore.dll" },
}

local function interpreter(name)
  local lua, module = MACHINES[name][1], build .. MACHINES[name][2]
  assert(files.exists(module), module .. " is missing: run make test-hosts")
  return lua, module
end

-- A shell command that runs that machine's interpreter in `folder`, with the given arguments.
function machines.command(name, folder, ...)
  local lua, module = interpreter(name)
  local cpath = module:gsub("hiscore(%.%a+)$", "?%1")
  local paths = ("package.path, package.cpath = %q, %q"):format(process.root .. "/?.lua", cpath)
  return ("cd %s && timeout 300 %s %s"):format(
    shell.quote(folder),
    lua,
    quoted({ "-e", paths, ... })
  )
end

function machines.script(name)
  return process.root .. "/spec/hosts/scripts/" .. name .. ".lua"
end

local function output_of(command, stdin)
  local result = process.run({ "sh", "-c", command, stdin = stdin })
  assert(result.status == 0, "exit status " .. result.status .. "\n" .. result.stderr)
  return (result.stdout:gsub("\r\n", "\n"))
end

-- What a script of spec/hosts/scripts prints. Raises if it fails.
function machines.run_script(name, folder, script, ...)
  return output_of(machines.command(name, folder, machines.script(script), ...))
end

-- What `code` prints, with `hiscore` loaded. It goes by standard input, since Windows would put an
-- argument in its code page.
function machines.run_code(name, folder, code)
  return output_of(
    machines.command(name, folder, "-"),
    "local hiscore = require('hiscore') " .. code
  )
end

-- Wine's own processes start here, so that they inherit no spec's pipe and keep it open.
function machines.start_wine()
  interpreter("windows")
  local wine = quoted(WINE)
  shell.check("mkdir -p " .. shell.quote(build .. "windows/wine"))
  shell.check(("(%s wineserver -p60; %s wineboot) </dev/null >/dev/null 2>&1"):format(wine, wine))
end

function machines.stop_wine()
  local wine = quoted(WINE)
  shell.check(("%s wineserver -k; %s wineserver -w"):format(wine, wine))
end

return machines
