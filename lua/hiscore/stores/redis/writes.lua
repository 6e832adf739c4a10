-- The actions of a Redis board that write.
--
-- The codec decides a write from the line last seen, and the script makes it only if the row still
-- has that line. So a sum is added once, however many writers race for it.
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local ROWS_A_CALL = 250
local NO_LINE = "\n" -- no row has it, so a try that has seen it only fetches the real one

---@type table<string, hiscore.redis.Action>
local writes = {}

---Calls `try` with the line seen, again for as long as the script finds that stale.
---@param link hiscore.redis.Link
---@param seen string "" for no row
---@param try fun(seen: string): any[]?, string?, string?
---@return any[]? results
---@return string? message
---@return string? code
local function compare_and_set(link, seen, try)
  local started, tries = os.time(), 0
  repeat
    local results, message, code = try(seen)
    if not results or results[1] ~= "stale" then
      return results, message, code
    end
    seen, tries = results[2], tries + 1
  until tries > 1 and os.time() - started > link.timeout
  return nil, "Redis: other writers kept changing the row for longer than the timeout", "busy"
end

---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param number integer of the row in the request
---@param seen string
---@return string? line
---@return string keys or the message
---@return string? code
local function decide_submit(link, request, number, seen)
  return link:checked(link.codec:submit(request.rows, number, seen ~= "" and seen or nil))
end

---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param number integer
---@return any[]? results
---@return string? message
---@return string? code
local function send_submit(link, request, number)
  -- Taking the player for new saves a round trip if they are.
  local is_guess = true
  return compare_and_set(link, "", function(seen)
    local line, keys, code = decide_submit(link, request, number, seen)
    if not line and is_guess and link.options.keep == "sum" then
      -- An amount that no new player could have may still suit a total.
      local id = link.codec:id(request.rows, number)
      line, seen = id ~= "" and id or nil, NO_LINE
    end
    is_guess = false
    if not line then
      return nil, keys, code
    end
    return link:run("write", "submit", link.uniqueness, seen, code and "" or keys, line)
  end)
end

function writes.submit(link, request)
  local results, message, code = send_submit(link, request, 1)
  if not results then
    return nil, message, code
  elseif results[1] == "missed" then
    return false, "missed"
  end
  return results[2], results[1], results[3] ~= 0 and results[3] or nil, results[4]
end

---Decides every row before any is sent, so that a bad one stops them all.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@return string[]? plan five words a row: the line seen, keys and line, and those for a newcomer
---@return string? message
---@return string? code
local function plan_batch(link, request)
  local count, ids, lines, plan = request.count or 0, {}, {}, {}
  for number = 1, link.uniqueness ~= "" and count or 0 do
    ids[number] = link.codec:id(request.rows, number)
  end
  for first = 1, #ids, ROWS_A_CALL do
    local last = math.min(first + ROWS_A_CALL - 1, #ids)
    local found, message, code = link:run("read", "lines", unpack(ids, first, last))
    if not found then
      return nil, message, code
    end
    for index, line in ipairs(found) do
      lines[ids[first + index - 1]] = line
    end
  end
  for number = 1, count do
    local seen = lines[ids[number]] or ""
    local line, keys, code = decide_submit(link, request, number, seen)
    if not line then
      return nil, ("row %d: %s"):format(number, keys), code
    elseif ids[number] then
      lines[ids[number]] = line
    end
    local fresh_line, fresh_keys
    if seen ~= "" and link.options.capacity then
      fresh_line, fresh_keys = decide_submit(link, request, number, "")
    end
    for _, word in ipairs { seen, keys, line, fresh_line and fresh_keys or "", fresh_line or "" } do
      plan[#plan + 1] = word
    end
  end
  return plan
end

function writes.submit_all(link, request)
  local plan, message, code = plan_batch(link, request)
  if not plan then
    return nil, message, code
  end
  local count, done, written = request.count or 0, 0, 0
  local results
  repeat -- once even for no rows, since a dropped board must say so
    local last = math.min(done + ROWS_A_CALL, count)
    results, message, code =
      link:run("write", "submit_all", link.uniqueness, unpack(plan, done * 5 + 1, last * 5))
    if results then
      done, written = done + results[1], written + results[2]
    end
    if results and done < last then -- that row's player has changed since the plan
      results, message, code = send_submit(link, request, done + 1)
      if results then
        local is_written = results[1] == "added" or results[1] == "updated"
        done, written = done + 1, written + (is_written and 1 or 0)
      end
    end
  until not results or done == count
  if results then
    return written
  elseif done > 0 then
    return nil, ("%s (the first %d rows are stored)"):format(message, done), "uncertain"
  end
  return nil, message, code
end

function writes.update(link, request)
  local results, message, code = compare_and_set(link, NO_LINE, function(seen)
    ---@type string?, string, string?
    local line, keys, reason = "", "", nil
    if seen ~= NO_LINE then
      line, keys, reason = link:checked(link.codec:update(request.rows, 1, seen))
    end
    if not line then
      return nil, keys, reason
    end
    return link:run("write", "update", request[1], request[2], link.uniqueness, seen, keys, line)
  end)
  if not results then
    return nil, message, code
  elseif results[1] == "taken" then
    return link.codec:taken(request.rows, 1)
  end
  return results[1] == "updated" and results[2]
end

function writes.remove(link, request)
  local results, message, code = link:run("write", "remove", request[1], request[2])
  if not results then
    return nil, message, code
  end
  return results[1]
end

function writes.remove_at(link, request)
  -- A damaged row could not be returned, so it must not be removed.
  local results, message, code = link:run("read", "window", unpack(request, 1, 4))
  if results then
    results, message, code = link:checked(link.codec:rows(unpack(results, 1, 3)))
  end
  if results then
    results, message, code = link:run("write", "remove", request[1], request[2])
  end
  if not results then
    return nil, message, code
  end
  return results[1] > 0
    and link:needed(link.codec:rows({ results[2] }, request[2] + 0, results[3]))[1]
end

function writes.clear(link)
  local is_done, message, code = link:run("write", "clear")
  if not is_done then
    return nil, message, code
  end
  return true
end

return writes
