-- Runs the driver's statements, and turns the work of a catalogue's call into its results.
local driver = require "hiscore.sqlite_driver"
local failure = require "hiscore.private.failure"

local calls = {}

---Runs a named statement of csrc/sqlite/format.c. Raises a `hiscore.Failure`.
---@param database any from the driver
---@param name string
---@return any[] # the values of all its rows, with false for NULL
function calls.run(database, name, ...)
  return failure.check(database:run(driver.statements[name], ...))
end

local function results_of(returned, result, ...)
  if returned then
    return result, ...
  elseif type(result) ~= "table" or not result.code then
    error(result, 0)
  end
  return nil, result.message, result.code
end

---Makes a function that returns nil, a message and a code where `work` raises a failure.
---@param work function
---@return function
function calls.returning(work)
  return function(...)
    return results_of(pcall(work, ...))
  end
end

local function transact(to_write, work, self, ...)
  failure.check(self.database:begin(to_write))
  local first, second = work(self, ...)
  failure.check(self.database:commit())
  return first, second
end

---The same for a method of an object with a `database`, which runs in one transaction: its own, or
---the one that is held.
---@param access "read"|"write"
---@param work function
---@return function
function calls.atomic(access, work)
  return function(self, ...)
    if self.database:is_held() then
      return results_of(pcall(work, self, ...))
    end
    local returned, first, second = pcall(transact, access == "write", work, self, ...)
    if not returned then
      self.database:rollback()
    end
    return results_of(returned, first, second)
  end
end

return calls
