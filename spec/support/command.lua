-- Runs the `hiscore` command as a real process, in a folder of each spec's own.
local assert = require "luassert"
local files = require "spec.support.files"
local process = require "spec.support.process"
local programs = require "spec.support.programs"
local shell = require "spec.support.shell"

return function()
  local scratch = require "spec.support.scratch"()
  local command = {}
  local program = shell.quote(process.lua) .. " " .. shell.quote(process.root .. "/tools/hiscore")

  function command.path(name)
    return scratch.path .. "/" .. name
  end

  function command.write(name, text)
    files.write(command.path(name), text)
  end

  function command.read(name)
    return files.read(command.path(name))
  end

  -- Runs a line of shell in which `hiscore` is the command, as is `$HISCORE` after `eval`.
  function command.shell(line, stdin)
    local env = programs.bare_environment()
    env.HISCORE, env.HISCORE_REDIS_PASSWORD = program, false
    local script = ('hiscore() { %s "$@"; }; %s'):format(program, line)
    return process.run { "sh", "-c", script, cwd = scratch.path, env = env, stdin = stdin }
  end

  -- Returns standard output and standard error.
  function command.succeeds(arguments, stdin)
    local result = command.shell("hiscore " .. arguments, stdin)
    assert.equal(0, result.status, arguments .. ": " .. result.stderr)
    return result.stdout, result.stderr
  end

  -- The names and checksums of all that is in the folder.
  function command.snapshot()
    local listing = "cd %s && find . | LC_ALL=C sort && find . -type f -exec cksum {} + | sort"
    return shell.check(listing:format(shell.quote(scratch.path)))
  end

  -- It must fail with one line that holds `text`, and leave every file as it was.
  function command.refuses(status, text, arguments, stdin)
    local before = command.snapshot()
    local result = command.shell("hiscore " .. arguments, stdin)
    assert.same(
      { status, "" },
      { result.status, result.stdout },
      arguments .. ": " .. result.stderr
    )
    assert.matches("^hiscore: [^\n]+\n$", result.stderr)
    assert.matches(text, result.stderr, 1, true)
    assert.not_matches("%.lua:%d", result.stderr)
    assert.equal(before, command.snapshot())
    return result.stderr
  end

  -- The rows of a place, as "name score" between commas.
  function command.rows(place)
    local rows = command.succeeds("export " .. place .. " -"):gsub("^.-\n", "")
    return (rows:gsub("\t", " "):gsub("\n$", ""):gsub("\n", ", "))
  end

  return command
end
