-- A busted output handler: a line a spec file, each failure in full, then "N passed, N failed".
local busted = require "busted"
local base = require "busted.outputHandlers.base"

local function print_problem(kind, problem)
  local trace = problem.element.trace or {}
  local place = trace.short_src and (" (%s:%s)"):format(trace.short_src, trace.currentline) or ""
  local message = problem.message
  if type(message) ~= "string" then
    message = require("pl.pretty").write(message)
  end
  print(("\n%s: %s%s\n%s"):format(kind, problem.name, place, tostring(message)))
end

return function()
  local handler = base()
  local before

  -- Errors outside a test, such as a spec file that does not load, count as failures too.
  local function counts()
    return handler.successesCount, #handler.failures + #handler.errors
  end

  busted.subscribe({ "file", "start" }, function(file)
    before = { time = busted.monotime(), counts() }
    io.write(("%-44s"):format(file.name))
    io.flush()
    return nil, true
  end)

  busted.subscribe({ "file", "end" }, function()
    local passed, failed = counts()
    local verdict = failed > before[2] and "FAIL" or "ok"
    local run = passed + failed - before[1] - before[2]
    print(("%-4s %5d %6.1f s"):format(verdict, run, busted.monotime() - before.time))
    return nil, true
  end)

  busted.subscribe({ "exit" }, function()
    for _, pending in ipairs(handler.pendings) do
      print("Skipped: " .. pending.name)
    end
    for _, failure in ipairs(handler.failures) do
      print_problem("Failure", failure)
    end
    for _, problem in ipairs(handler.errors) do
      print_problem("Error", problem)
    end
    print(("\n%d passed, %d failed"):format(counts()))
    io.flush()
    return nil, true
  end)

  return handler
end
