-- How the game, the server and the command give up: by raising a table that says why.
local failure = {}

---@class hiscore.Failure
---@field code string a code of the library's, one of the server's, or "usage"
---@field message string
---@field cause? string a finer reason than the code
---@field is_from_store? boolean then the message may name a path, and is not for a player

---@param code string
---@param message string a format, if there are more arguments
---@return hiscore.Failure
function failure.new(code, message, ...)
  return { code = code, message = select("#", ...) > 0 and message:format(...) or message }
end

---@param code string
---@param message string a format, if there are more arguments
---@return any ... never
function failure.raise(code, message, ...)
  error(failure.new(code, message, ...))
end

---@param code string
---@param cause string
---@param message string a format, if there are more arguments
---@return any ... never
function failure.raise_because(code, cause, message, ...)
  local raised = failure.new(code, message, ...)
  raised.cause = cause
  error(raised)
end

---@param message string
---@param code? string
---@return hiscore.Failure
function failure.of_store(message, code)
  return { code = code or "io", message = message, is_from_store = code ~= "invalid" }
end

---Takes what a call of the library returned, and raises if it failed.
---@generic T
---@param result T?
---@return T result, any ...
function failure.check(result, ...)
  if result == nil then
    error(failure.of_store(...))
  end
  return result, ...
end

return failure
