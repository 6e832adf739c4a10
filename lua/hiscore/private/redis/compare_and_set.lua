-- Compare and set: the codec decides a write from the line last seen, and the script makes it only
-- if the row still has that line. So a sum is added once, however many writers race for it.
--
-- A submit also brings a rule, by which the script decides the common cases itself. Those take one
-- round trip, and no rival can spoil them.
local compare_and_set = {}

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

-- No row has this line, so a try that claims to have seen it writes nothing and gets the real one.
compare_and_set.NO_LINE = "\n"

---Returns a function that says, after a try that others have spoilt, whether there is time for
---another. If not, it returns the failure.
---@param link hiscore.redis.Link
---@return fun(): true?, string?, string?
function compare_and_set.retry_timer(link)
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
function compare_and_set.run(link, try)
  local may_retry, seen = compare_and_set.retry_timer(link), nil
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
function compare_and_set.decide_submit(link, request, number, seen)
  return link:checked(link.codec:submit(request.rows, number, seen ~= "" and seen or nil))
end

---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param number integer
---@return string # for the rule of a sum; otherwise ""
function compare_and_set.amounts(link, request, number)
  return link.uniqueness == "sum" and link.codec:amounts(request.rows, number) or ""
end

---Tries scripts/plain_submit.lua. Returns the results or the failure; or false, and the player's
---line if it has come.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param number integer
---@return any[]|false|nil results
---@return string? message_or_line
---@return string? code
local function submit_plainly(link, request, number)
  local line, keys = link.codec:submit(request.rows, number)
  if not line then
    return false
  end
  if link.is_indexed then
    local done, message, code = link:enlist { line }
    if not done then
      return nil, message, code
    end
  end
  local start, token = link.preamble, request.token
  local player = start[4] ~= "" and "T" .. line:match("^[^\t]*") .. "\t" or ""
  local arguments =
    { link.stamp, start[5], start[3], link.uniqueness, link.rule, player, keys, line }
  if token then
    arguments[9], arguments[10] = token, ("%.0f"):format(link.remember)
  end
  local reply, message, code =
    link.server:run("plain_submit", link.key, arguments, link.timeout, link.sync)
  if type(reply) ~= "string" then
    return reply and false, type(reply) == "table" and reply[1] or message, code
  end
  local outcome, rank, previous, position, meta = reply:match("^(%l+) (%d+) (%d+) (%d+) (.*)")
  link.meta, link.loss = meta, nil
  return { outcome, tonumber(rank), tonumber(previous), position ~= "0" and tonumber(position) }
end

---Sends a row of a request to a call that takes the arguments of `submit`.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param number integer
---@param call "submit"|"submit_once"|"preview"
---@return any[]? results
---@return string? message
---@return string? code
function compare_and_set.submit(link, request, number, call)
  local first_seen
  if link.is_plain and call ~= "preview" then
    local results, message, code = submit_plainly(link, request, number)
    if results ~= false and code ~= "outdated" then
      return results, message, code
    end
    first_seen = message
  end
  return compare_and_set.run(link, function(fetched)
    fetched = fetched or first_seen
    local seen = fetched or ""
    local line, keys, code = compare_and_set.decide_submit(link, request, number, seen)
    local is_guess = not fetched and link.options.keep == "sum"
    if not line and is_guess and link.codec:check(request.rows, number) then
      -- An amount that no new player could have may still suit a total.
      line, keys, seen = link.codec:id(request.rows, number), "", compare_and_set.NO_LINE
    end
    if not line then
      return nil, keys, code
    end
    local keep, amounts = link.uniqueness, compare_and_set.amounts(link, request, number)
    -- Except under "sum", the rule needs the line of a newcomer.
    local rule = (keep == "sum" or seen == "") and link.rule or ""
    local words = { call, keep, rule, seen, keys, line, amounts }
    if call == "preview" then
      return link:try("query", unpack(words))
    elseif call == "submit_once" then
      words[8], words[9] = request.token, ("%.0f"):format(link.remember)
    end
    return link:try_adding({ line }, "submit", unpack(words))
  end)
end

return compare_and_set
