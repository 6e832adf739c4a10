-- Runs Lua 5.4 with the module on this machine and on those that tools/cross builds for.
local files = require("spec.support.files")
local process = require("spec.support.process")
local shell = require("spec.support.shell")

local machines = { names = { "native", "windows", "i686", "s390x" } }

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

local function interpreter(name)
  if name == "native" then
    -- luacheck: read globals package.searchpath
    return quoted({ process.lua }), assert(package.searchpath("hiscore", package.cpath))
  end
  local folder = build .. name
  local module = folder .. (name == "windows" and "/hiscore.dll" or "/hiscore.so")
  assert(files.exists(module), module .. " is missing: run sh tools/cross")
  if name == "windows" then
    return quoted(WINE) .. " wine " .. shell.quote(folder .. "/lua.exe"), module
  end
  local emulator = name == "i686" and "qemu-i386" or "qemu-s390x"
  return quoted({ emulator, "-L", "/usr/" .. name .. "-linux-gnu", folder .. "/lua" }), module
end

-- A shell command that runs that machine's interpreter in `folder`, with the given arguments.
function machines.command(name, folder, ...)
  local lua, module = interpreter(name)
  local cpath = (module:sub(1, 1) == "/" and "" or process.root .. "/")
    .. module:gsub("hiscore(%.%a+)$", "?%1")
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
