-- How a failure is told to a client.
local failure = require "hiscore.private.failure"

local refusal = {}

local UNAVAILABLE = "the server cannot answer now; try again later"

---Shipped games retry for ever on a code that is new to them, so a new reason gets a `cause`.
---@class hiscore.server.Refusal: hiscore.Failure
---@field status? integer
---@field ordered? true
---@field note? string for the log
---@field is_fault? boolean of the store or the server, and not of the request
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

---What the store said may name a path or a host, so only the log gets it.
---@param raised any
---@param is_players? boolean whether the request came with a token that was a player's
---@return hiscore.server.Refusal
function refusal.of(raised, is_players)
  ---@type hiscore.server.Refusal
  local refused = type(raised) == "table" and raised or { message = tostring(raised) }
  if refused.code == "sealed" then
    refused = { code = "sealed", message = "the board is sealed" }
  elseif refused.is_from_store or not refusal.STATUSES[refused.code] then
    local note = tostring(refused.message or raised.mistake)
    refused = { code = "unavailable", message = UNAVAILABLE, note = note, is_fault = true }
  elseif refused.cause == "no_player" and is_players then
    refused = { code = "unauthorized", message = "the player was erased", cause = "erased" }
  end
  refused.status = refusal.STATUSES[refused.code]
  return refused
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

---Runs one of the configuration's `check_` functions, if it has it.
---@param name string
---@param check? function
function refusal.ask(name, check, ...)
  if not check then
    return
  end
  -- In a coroutine that is no task, any store that it uses blocks, which it can do under a pcall.
  local has_run, is_accepted, reason = coroutine.resume(
    coroutine.create(function(...)
      return check(...)
    end),
    ...
  )
  if not has_run then
    error({
      code = "unavailable",
      cause = "check_failed",
      message = "the server could not check that; try again later",
      note = name .. " failed: " .. tostring(is_accepted),
    })
  elseif not is_accepted then
    failure.raise("refused", "%s", type(reason) == "string" and reason or "the game refuses that")
  end
end

return refusal
