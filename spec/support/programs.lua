-- What the specs of the three example programs share.
local assert = require "luassert"
local files = require "spec.support.files"
local process = require "spec.support.process"

local programs = {}

-- No search paths: a script has to find the checkout by itself.
function programs.bare_environment()
  local version = _VERSION:match("%d+%.%d+"):gsub("%.", "_")
  local env = {}
  for _, name in ipairs { "LUA_PATH", "LUA_CPATH", "LUA_INIT" } do
    env[name], env[name .. "_" .. version] = false, false
  end
  return env
end

local function script_path(name)
  return process.root .. "/examples/" .. name .. ".lua"
end

-- Runs examples/NAME.lua in `folder`. `call` holds the arguments, and optionally `stdin`;
-- `disk_full = true` makes every write to a file fail, and merges stderr into stdout.
function programs.run(name, folder, call)
  local command = { process.lua, script_path(name) }
  if call.disk_full then
    local limited = 'trap "" XFSZ; ulimit -f 0; exec "$@" 2>&1'
    command = { "sh", "-c", limited, "sh", process.lua, script_path(name) }
  end
  for _, argument in ipairs(call) do
    command[#command + 1] = argument
  end
  command.cwd, command.stdin, command.env = folder, call.stdin, programs.bare_environment()
  return process.run(command)
end

-- Runs a lone copy of the script in `folder`. With `installed`, the search paths lead to the
-- library; without, they lead nowhere.
function programs.run_copy(name, folder, argument, installed)
  files.write(folder .. "/copy.lua", files.read(script_path(name)))
  local env = programs.bare_environment()
  env.LUA_PATH, env.LUA_CPATH = folder .. "/?.lua", folder .. "/?.so"
  if installed then
    env.LUA_PATH = process.root .. "/lua/?.lua"
    env.LUA_CPATH = package.cpath:gsub("[^;]+", function(entry)
      return entry:sub(1, 1) == "/" and entry or process.root .. "/" .. entry
    end)
  end
  return process.run { process.lua, "copy.lua", argument, cwd = folder, env = env }
end

function programs.assert_not_installed(result)
  assert.same({ 1, "" }, { result.status, result.stdout })
  assert.matches("^[^\n]*module 'hiscore[%a.]*' not found[^\n]*\n$", result.stderr)
end

function programs.assert_prints(expected, result)
  assert.same({ status = 0, stdout = expected, stderr = "" }, result)
end

function programs.assert_refuses(line, result)
  assert.same({ status = 1, stdout = "", stderr = line .. "\n" }, result)
end

-- For a line whose reason is worded by the C module or the system.
function programs.assert_refuses_like(pattern, result)
  assert.same({ 1, "" }, { result.status, result.stdout })
  assert.matches("^" .. pattern .. "[^\n]+\n$", result.stderr)
end

-- An input and output in one: `read` gives `lines` in turn, and `write` appends to `text`.
function programs.console(lines)
  local console = { text = "" }
  function console.read()
    return table.remove(lines, 1)
  end
  function console.write(_, text)
    console.text = console.text .. text
    return console
  end
  return console
end

return programs
