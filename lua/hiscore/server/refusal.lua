-- How a request is refused: by raising a table. Any other error is logged, and answered with 503.
local refusal = {}

---@class hiscore.server.Refusal
---@field status integer
---@field code string
---@field message string for the client, so it says nothing of the server's machine
---@field cause? string a finer reason, since shipped games retry for ever on a code that is new
---@field ordered? true
---@field note? string for the log
---@field headers? table<string, string>

refusal.STATUSES = {
  bad_request = 400,
  unauthorized = 401,
  banned = 403,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  too_large = 413,
  clock = 422,
  expired = 422,
  invalid = 422,
  refused = 422,
  sealed = 422,
  rate_limited = 429,
  full = 503,
  unavailable = 503,
}

---@param code string
---@param message string
---@return hiscore.server.Refusal
function refusal.new(code, message)
  return { status = refusal.STATUSES[code], code = code, message = message }
end

---@param code string
---@param format string
---@return any ... never
function refusal.raise(code, format, ...)
  error(refusal.new(code, format:format(...)))
end

---A client's word, made short and safe to repeat in a message.
---@param word any
---@return string
function refusal.quote(word)
  return '"' .. tostring(word):sub(1, 40):gsub("[^ -~]", "?") .. '"'
end

---The names that a client could have written, for the end of a message.
---@param names table<string, any>
---@return string
function refusal.choices(names)
  local quoted = {}
  for name in pairs(names) do
    quoted[#quoted + 1] = '"' .. name .. '"'
  end
  table.sort(quoted)
  return #quoted > 0 and table.concat(quoted, ", ") or "none"
end

---Takes what a call of the library returned, and raises if it failed.
---@generic T
---@param result T?
---@return T result, any ...
function refusal.check(result, ...)
  if result == nil then
    local message, code = ...
    if code == "sealed" then -- The store's own message says where it keeps the board.
      refusal.raise(code, "the board is sealed")
    end
    error(code == "invalid" and refusal.new(code, message) or message, 0)
  end
  return result, ...
end

---Runs one of the configuration's `check_` functions, if it has it.
---@param name string
---@param check? function
function refusal.ask(name, check, ...)
  if not check then
    return
  end
  local has_run, is_accepted, reason = pcall(check, ...)
  if not has_run then
    local refused = refusal.new("unavailable", "the server could not check that; try again later")
    refused.cause, refused.note = "check_failed", name .. " failed: " .. tostring(is_accepted)
    error(refused)
  elseif not is_accepted then
    refusal.raise("refused", "%s", type(reason) == "string" and reason or "the game refuses that")
  end
end

return refusal
