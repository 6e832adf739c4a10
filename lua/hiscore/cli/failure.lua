-- What the command adds to a hiscore.Failure: the way out, and the exit status.
local base = require "hiscore.private.failure"

local failure = { check = base.check }

-- By cause, or else by code.
local WAYS_OUT = {
  banned = '"hiscore unban" lifts the ban',
  busy = "try again",
  corrupt = "restore the store from a backup",
  needs_add = "any that it already has would count twice, but --add imports them all the same",
  network = "check the URL, the password or HISCORE_REDIS_PASSWORD, and that the server is running",
  sealed = '"hiscore seal --undo" opens it again',
  uncertain = "look at the board before you repeat this",
}
local FLAGS_IN_ADVICE = { "decimal", "encoding", "format", "header", "id", "on_error" }

---Makes the way out of a seal name the period that the command works on.
---@param period string
function failure.set_period(period)
  WAYS_OUT.sealed = ('"hiscore seal --undo --period %s" opens it again'):format(period)
end

---Fails with status 1.
---@param message string a format, if there are more arguments
---@return any # never
function failure.stop(message, ...)
  return base.raise("failed", message, ...)
end

---Fails with status 2, for wrong usage.
---@param message string a format
---@return any # never
function failure.misuse(message, ...)
  return base.raise("usage", message, ...)
end

---The reader's advice names options, which are flags here.
---@param message string
---@return string
function failure.with_flags(message)
  for _, option in ipairs(FLAGS_IN_ADVICE) do
    message = message:gsub("%f[%w]" .. option .. " = ", "--" .. option:gsub("_", "-") .. " ")
  end
  message = message:gsub('give the column type = "(%a+)"', "write COLUMN:%1 in --columns")
  message = message:gsub("give %a+ column the file's label", "name the columns in --columns")
  return (message:gsub("a template as the format", "a template as --format"))
end

---The line for any error. Lua's own lose the place in the code, which means nothing to a user.
---@param raised any
---@return string?
function failure.describe(raised)
  if type(raised) == "table" then
    local way_out = WAYS_OUT[raised.cause] or WAYS_OUT[raised.code]
    local message = raised.code == "parse" and failure.with_flags(raised.message) or raised.message
    return way_out and message .. "; " .. way_out or message
  end
  local message = tostring(raised):match("^[^\n]*"):gsub("^.-%.lua:%d+: ", "")
  return message:match("^bad argument #%d+ to '[^']*' %((.*)%)$") or message
end

---@param raised any
---@return integer
function failure.status(raised)
  return type(raised) == "table" and raised.code == "usage" and 2 or 1
end

---Runs `work`. If that fails or is interrupted, runs `tidy`, and adds what it returns to the line.
---@param work function
---@param tidy fun(): string?
function failure.guard(work, tidy)
  local succeeded, raised = pcall(work)
  if not succeeded then
    local has_tidied, outcome = pcall(tidy)
    local message = failure.describe(raised) or "the output was closed"
    outcome = not has_tidied and "what was written could not be removed" or outcome
    failure.stop(outcome and ("%s (%s)"):format(message, outcome) or message)
  end
end

return failure
