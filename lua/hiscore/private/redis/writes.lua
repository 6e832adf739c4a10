-- The actions of a Redis board that write. Those that submit many rows are in batches.lua.
local hiscore = require "hiscore"
local compare_and_set = require "hiscore.private.redis.compare_and_set"

local read_verdict = hiscore._internal.redis.read_verdict
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

---@type table<string, hiscore.redis.Action>
local writes = {}

---What `submit` returns, for a script's outcome, rank, earlier rank and position.
---@param results? any[]
---@param message? string
---@param code? string
---@return any ...
local function submitted(results, message, code)
  if not results then
    return nil, message, code
  elseif not results[4] then
    return results[2] ~= 0 and results[2] or false, results[1]
  end
  return results[2], results[1], results[3] ~= 0 and results[3] or nil, results[4]
end

function writes.submit(link, request)
  return submitted(compare_and_set.submit(link, request, 1, "submit"))
end

function writes.preview(link, request)
  return submitted(compare_and_set.submit(link, request, 1, "preview"))
end

function writes.submit_once(link, request)
  local results, message, code = compare_and_set.submit(link, request, 1, "submit_once")
  if code == "invalid" then -- a repeat is a duplicate, whatever its values
    local id = link.options.id and link.codec:id(request.rows, 1) or ""
    local found, problem, kind = link:run("query", "duplicate", request.token, id)
    if not found or found[1] then
      return submitted(found, problem, kind)
    end
  end
  return submitted(results, message, code)
end

---A player's best row, for `modify`.
---@param link hiscore.redis.Link
---@param id string
---@return table? seen, string? message, string? code
local function look_up(link, id)
  local found, message, code = link:run("read", "players", id)
  if not found then
    return nil, message, code
  elseif link:was_sealed() then
    return link:refusal("sealed")
  elseif not found[1] then
    return {}
  end
  local member, position, rank = unpack(found[1])
  local rows, problem, kind = link:checked(link.codec:rows({ member }, position, rank))
  local line = member:sub(link.line_at)
  return rows and { row = rows[1], line = line, rank = rank, position = position }, problem, kind
end

---Does what the `change` of `modify` asked for.
---@param link hiscore.redis.Link
---@param id string|number
---@param seen table from `look_up`
---@param verdict? hiscore.Request|false
---@return any[]?, string?, string?
local function carry_out(link, id, seen, verdict)
  if verdict == false and seen.line then
    return link:run("write", "withdraw", seen.line)
  elseif not verdict then
    return { "unchanged", seen.rank, seen.rank, seen.position }
  end
  local line, keys, code = link:checked(link.codec:modify(verdict.rows, 1, seen.line, id))
  if not line then
    return nil, keys, code
  end
  return link:try_adding({ line }, "submit", "submit", "unique", "", seen.line or "", keys, line)
end

function writes.modify(link, request, id, change)
  local may_retry = compare_and_set.retry_timer(link)
  while true do
    local seen, message, code = look_up(link, request[2])
    if not seen then
      return nil, message, code
    end
    local result = change(seen.row)
    local verdict, codec = read_verdict(link.codec, id, result), link.codec
    local results
    results, message, code = carry_out(link, id, seen, verdict)
    if not (results and results[1] == "stale" or link:was_outdated(codec, code)) then
      return submitted(results, message, code)
    end
    results, message, code = may_retry()
    if not results then
      return nil, message, code
    end
  end
end

function writes.update(link, request)
  local results, message, code = compare_and_set.run(link, function(seen)
    ---@type string?, string, string?
    local line, keys, reason = "", "", nil
    if seen then
      line, keys, reason = link:checked(link.codec:update(request.rows, 1, seen))
    end
    if not line then
      return nil, keys, reason
    end
    seen = seen or compare_and_set.NO_LINE
    local lines, by, which = { line ~= "" and line or nil }, request[1], request[2]
    return link:try_adding(lines, "write", "update", by, which, link.uniqueness, seen, keys, line)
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
  local results, message, code = link:run("read", "window", unpack(request))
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

function writes.remove_range(link, request)
  local count, message, code = link:run("write", "remove_range", request[2], request[3])
  if not count then
    return nil, message, code
  end
  return count
end

---@return true?, string?, string?
local function confirmed(is_done, message, code)
  if not is_done then
    return nil, message, code
  end
  return true
end

function writes.clear(link)
  return confirmed(link:run("write", "clear"))
end

function writes.seal(link, request)
  return confirmed(link:run("write", "seal", request.is_sealed and "sealed" or "open"))
end

return writes
