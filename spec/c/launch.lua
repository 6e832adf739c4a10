-- Where `make` put things, and a way to run a script in the interpreter built from host.c.
local assert = require "luassert"
local files = require "spec.support.files"
local process = require "spec.support.process"

local launch = {}

-- The folder of the module under test; .busted puts it first.
launch.build = package.cpath:match("^(.-)/%?%.so")

-- Runs `script` with a scratch folder and then `...` as its arguments. It must end well and
-- quietly; returns the number that it printed.
function launch.run(script, ...)
  local interpreter = launch.build .. "/host/lua"
  assert(files.exists(interpreter), interpreter .. " is missing: run `make host`")
  local folder = files.scratch()
  local paths = ("package.path, package.cpath = %q, %q"):format(package.path, package.cpath)
  local result = process.run { interpreter, "-e", paths, script, folder, ... }
  files.remove(folder)
  assert.equal("", result.stderr)
  assert.equal(0, result.status)
  return tonumber(result.stdout)
end

return launch
