-- The actions of a Redis board that submit many rows. Each is atomic only row by row.
local hiscore = require "hiscore"
local layout = require "hiscore.private.redis.layout"
local paging = require "hiscore.private.redis.paging"
local compare_and_set = require "hiscore.private.redis.compare_and_set"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local ROWS_A_CALL, WORDS_A_ROW = 250, 6

---@type table<string, hiscore.redis.Action>
local batches = {}

---Makes a read for many ids, and joins its results.
---@param link hiscore.redis.Link
---@param script "query"|"read"
---@param call "lines"|"players"
---@param ids string[]
---@return any[]?, string?, string?
local function read_each(link, script, call, ids)
  local results = {}
  for first = 1, #ids, ROWS_A_CALL do
    local last = math.min(first + ROWS_A_CALL - 1, #ids)
    local found, message, code = link:run(script, call, unpack(ids, first, last))
    if not found then
      return nil, message, code
    end
    for _, result in ipairs(found) do
      results[#results + 1] = result
    end
  end
  return results
end

---Decides every row before any is sent, so that a bad one stops them all.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param numbers integer[] of the request's rows
---@return string[]? plan each row's words, for the script's `submit_all`
---@return string? message
---@return string? code
local function plan_batch(link, request, numbers)
  local ids, lines, plan = {}, {}, {}
  for index = 1, link.uniqueness ~= "" and #numbers or 0 do
    ids[index] = link.codec:id(request.rows, numbers[index])
  end
  local found, problem, kind = read_each(link, "query", "lines", ids)
  if not found then
    return nil, problem, kind
  end
  for index, line in ipairs(found) do
    lines[ids[index]] = line
  end
  for index, number in ipairs(numbers) do
    local seen = lines[ids[index]] or ""
    local line, keys, code = compare_and_set.decide_submit(link, request, number, seen)
    if not line then
      return nil, ("row %d: %s"):format(number, keys), code
    elseif ids[index] then
      lines[ids[index]] = line
    end
    local fresh_line, fresh_keys
    if seen ~= "" and link.options.capacity then
      fresh_line, fresh_keys = compare_and_set.decide_submit(link, request, number, "")
    end
    local amounts = compare_and_set.amounts(link, request, number)
    fresh_keys = fresh_line and fresh_keys or ""
    for _, word in ipairs { seen, keys, line, amounts, fresh_keys, fresh_line or "" } do
      plan[#plan + 1] = word
    end
  end
  return plan
end

---Renews the plan for the next call's rows, since a rival who changed one has often changed more.
---If that fails, the old plan stands, and the row at fault fails in its turn.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param numbers integer[]
---@param plan string[]
---@param done integer
local function plan_again(link, request, numbers, plan, done)
  local next_rows = { unpack(numbers, done + 1, math.min(done + ROWS_A_CALL, #numbers)) }
  for index, word in ipairs(plan_batch(link, request, next_rows) or {}) do
    plan[done * WORDS_A_ROW + index] = word
  end
end

---Plans and sends some rows, until one fails or the options change.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param numbers integer[]
---@return integer done, integer written, string? message, string? code
local function send_batch(link, request, numbers)
  local codec, done, written = link.codec, 0, 0
  local plan, message, code = plan_batch(link, request, numbers)
  local rule = link.uniqueness == "sum" and link.rule or ""
  while plan and not code do -- once even for no rows, since a dropped board must say so
    if link.codec ~= codec then
      return done, written, nil, "outdated"
    end
    local last = math.min(done + ROWS_A_CALL, #numbers)
    local from, to = done * WORDS_A_ROW + 1, last * WORDS_A_ROW
    local lines = {}
    for at = from + 2, to, WORDS_A_ROW do
      lines[#lines + 1] = plan[at]
    end
    local results
    results, message, code =
      link:try_adding(lines, "submit", "submit_all", link.uniqueness, rule, unpack(plan, from, to))
    if results then
      done, written = done + results[1], written + results[2]
    end
    if results and done < last then -- that row's player has changed since the plan
      results, message, code = compare_and_set.submit(link, request, numbers[done + 1], "submit")
      if results then
        local is_written = results[1] == "added" or results[1] == "updated"
        done, written = done + 1, written + (is_written and 1 or 0)
        plan_again(link, request, numbers, plan, done)
      end
    end
    if done == #numbers then
      break
    end
  end
  return done, written, message, code
end

---As on other boards, a batch hears of the seal before it hears of a bad row.
---@param link hiscore.redis.Link
---@param message? string
---@param code? string
---@return nil, string?, string?
local function refusal(link, message, code)
  if code == "invalid" and link:was_sealed() then
    return link:refusal("sealed")
  end
  return nil, message, code
end

---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param numbers integer[]
---@return integer?, string?, string?
local function submit_rows(link, request, numbers)
  local stored, total = 0, 0
  while true do
    local codec, rest = link.codec, {}
    for index = stored + 1, #numbers do
      rest[#rest + 1] = numbers[index]
    end
    local done, written, message, code = send_batch(link, request, rest)
    stored, total = stored + done, total + written
    if not code then
      return total
    elseif not link:was_outdated(codec, code) then
      if stored == 0 then
        return refusal(link, message, code)
      end
      return nil, ("%s (the first %d rows are stored)"):format(message, stored), "uncertain"
    end
  end
end

function batches.submit_all(link, request)
  local numbers = {}
  for number = 1, request.count or 0 do
    numbers[number] = number
  end
  return submit_rows(link, request, numbers)
end

---The distinct results of a method of the codec for a request's rows, less its refusals.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@param method "id"|"keys"
---@return string[]
local function distinct(link, request, method)
  local list, is_listed = {}, {}
  for number = 1, request.count or 0 do
    local word = link.codec[method](link.codec, request.rows, number)
    if word and not is_listed[word] then
      list[#list + 1], is_listed[word] = word, true
    end
  end
  return list
end

---The members of the rows that bear on a merge: those that tie with an incoming row if a player has
---many, or else those of the incoming players.
---@param link hiscore.redis.Link
---@param request hiscore.Request
---@return string[]?, string?, string?
local function rows_that_matter(link, request)
  if link.uniqueness ~= "" then
    local found, message, code = read_each(link, "read", "players", distinct(link, request, "id"))
    for index, player in ipairs(found or {}) do
      found[index] = player[1]
    end
    return found, message, code
  end
  local members = {}
  for _, keys in ipairs(distinct(link, request, "keys")) do
    local next_page = paging(link, { "keys", keys, keys, "1", layout.LAST_POSITION })
    repeat
      local page, message, code = next_page()
      if code then
        return nil, message, code
      end
      for _, member in ipairs(page and page[1] or {}) do
        members[#members + 1] = member
      end
    until not page
  end
  return members
end

function batches.merge(link, request)
  local codec = link.codec
  local found, message, code = rows_that_matter(link, request)
  local held = hiscore.new(link.options)
  if found then
    found, message, code = link:checked(link.codec:fill(found, held))
  end
  if found then
    found, message, code = link.codec:plan_merge(request.rows, held)
  end
  if found then
    return submit_rows(link, request, found)
  elseif link:was_outdated(codec, code) then
    return batches.merge(link, request)
  end
  return refusal(link, message, code)
end

return batches
