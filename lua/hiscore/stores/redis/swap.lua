-- Compare and set: the codec decides a write from the line last seen, and the script makes it only
-- if the row still has that line. So a sum is added once, however many writers race for it.
local swap = {}

-- No row has it, so a try that has seen it only fetches the real one.
swap.NO_LINE = "\n"

---Returns a function that says, after a try that others have spoilt, whether there is time for
---another. If not, it returns the failure.
---@param link hiscore.redis.Link
---@return fun(): true?, string?, string?
function swap.patience(link)
  local started, tries = os.time(), 0
  return function()
    tries = tries + 1
    if tries > 1 and os.time() - started > math.ceil(link.timeout) then
      return nil, "Redis: other writers kept changing the row for longer than the timeout", "busy"
    end
    return true
  end
end

---Calls `try`, and again for as long as the row or the options have changed. It gets the line last
---fetched, which is "" for no row.
---@param link hiscore.redis.Link
---@param try fun(seen?: string): any[]?, string?, string?
---@return any[]? results
---@return string? message
---@return string? code
function swap.run(link, try)
  local may_retry, seen = swap.patience(link), nil
  while true do
    local codec = link.codec
    local results, message, code = try(seen)
    if results and results[1] == "stale" then
      seen = results[2]
    elseif results or not link:was_outdated(codec, code) then
      return results, message, code
    end
    local has_time, problem, kind = may_retry()
    if not has_time then
      return nil, problem, kind
    end
  end
end

---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param number integer of the row in the request
---@param seen string
---@return string? line
---@return string keys or the message
---@return string? code
function swap.decide_submit(link, request, number, seen)
  return link:checked(link.codec:submit(request.rows, number, seen ~= "" and seen or nil))
end

---Sends a row of a request to a call that takes the arguments of `submit`.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param number integer
---@param call "submit"|"submit_once"|"preview"
---@return any[]? results
---@return string? message
---@return string? code
function swap.submit(link, request, number, call)
  -- Taking the player for new saves a round trip if they are.
  return swap.run(link, function(fetched)
    local seen = fetched or ""
    local line, keys, code = swap.decide_submit(link, request, number, seen)
    local is_guess = not fetched and link.options.keep == "sum"
    if not line and is_guess and link.codec:check(request.rows, number) then
      -- An amount that no new player could have may still suit a total.
      line, keys, seen = link.codec:id(request.rows, number), "", swap.NO_LINE
    end
    if not line then
      return nil, keys, code
    elseif call == "submit_once" then
      local remember = ("%.0f"):format(link.remember)
      return link:try("submit", call, link.uniqueness, seen, keys, line, request.token, remember)
    end
    return link:try(
      call == "preview" and "ask" or "submit",
      call,
      link.uniqueness,
      seen,
      keys,
      line
    )
  end)
end

return swap
