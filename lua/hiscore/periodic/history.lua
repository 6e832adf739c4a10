-- Decides which past periods the option `history` keeps, and drops the others.
local hiscore = require "hiscore"
local protect = require "hiscore.private.protect"

local JUMP_SECONDS = 90 * 86400 -- a longer gap between stored periods may be a wrong clock

local history = {}

---Whether a board has rows other than the starters that it began with.
---@param board any
---@param options? hiscore.Options that made it
---@return boolean? # nil if the board cannot be read
local function is_played(board, options)
  local is_counted, count = protect(board.try_count or board.count, board)
  count = is_counted and count or nil
  if not (count and count > 0 and options and options.starters) then
    return count and count > 0
  end
  local new = hiscore.new(options)
  if count ~= new:count() then
    return true
  end
  local returned, rows = protect(board.range, board)
  if not returned then
    return nil
  end
  local columns = new:options().columns or {}
  for position, starter in ipairs(new:range()) do
    for _, column in ipairs(columns) do
      local is_stamp = column.type == "time" and column.default == "now"
      if not is_stamp and (rows[position] or {})[column[1]] ~= starter[column[1]] then
        return true
      end
    end
  end
  return false
end

---The stored periods that are due to go once `current` is open: all but `length` of those before
---it, and none after it. Against a wrong clock, the count starts again beyond each long gap, and
---the latest period with scores outlasts any number of empty or skipped ones.
---@param calendar hiscore.Calendar
---@param length number the option `history`
---@param current integer
---@param numbers integer[] of the stored periods, newest first
---@param has_scores fun(number: integer): boolean asked only when the answer matters
---@return integer[] due newest first
---@return number room how many more periods would be kept, directly after these
function history.due(calendar, length, current, numbers, has_scores)
  local later, room, kept, due = current, length, {}, {}
  local asked, keeps_scores = 0, false
  for _, number in ipairs(numbers) do
    if number < current then
      if calendar:start_of(later) - calendar:start_of(number + 1) > JUMP_SECONDS then
        room = math.max(length, 1)
      end
      while room <= 0 and not keeps_scores and asked < #kept do
        asked = asked + 1
        keeps_scores = has_scores(kept[asked])
      end
      local is_due = room <= 0 and (number == current - 1 or keeps_scores or not has_scores(number))
      table.insert(is_due and due or kept, number)
      later, room = number, room - 1
    end
  end
  return due, room
end

---As `history.due`, of stored boards. One that cannot be read counts as having scores.
---@param boards hiscore.PeriodBoards
---@param length number
---@param current integer
---@param numbers integer[]
---@return integer[] due, number room
---@return string? message, string? code if one could not be read
local function due_among(boards, length, current, numbers)
  local message, code
  local due, room = history.due(boards.calendar, length, current, numbers, function(number)
    local board, problem, kind = boards:find(number)
    local played = board and is_played(board, boards.options)
    if played == nil and problem then
      message = board and ("cannot read board %q"):format(boards:name_of(number)) or problem
      code = kind or "io"
      return true
    end
    return played == true
  end)
  return due,
    room,
    message, --[[@as string?]]
    code
end

---Whether fewer than `limit` periods surely lie between two. Redis says so in one round trip, from
---a list that may have too many names but never too few.
---@param boards hiscore.PeriodBoards
---@param limit number
---@param after number
---@param before integer
---@return boolean? are_fewer nil if the store fails
---@return string? message, string? code
local function has_fewer(boards, limit, after, before)
  local catalogue = boards:catalogue()
  if limit == math.huge or not (catalogue and catalogue.listed) then
    return limit == math.huge
  end
  local names, message, code = catalogue:listed(boards.prefix)
  for _, number in ipairs(boards:numbers_in(names or {})) do
    limit = limit - ((number > after and number < before) and 1 or 0)
  end
  return names and limit > 0, message, code
end

---Drops what is due. A failure must not stop play; the next period tries again.
---@param boards hiscore.PeriodBoards
---@param length number
---@param current integer
function history.prune(boards, length, current)
  if has_fewer(boards, length + 1, -math.huge, current) == false then
    for _, number in ipairs((due_among(boards, length, current, boards:numbers() or {}))) do
      boards:drop(number)
    end
  end
end

---Whether a past period would outlast the opening of `current`. One that is not stored gains
---nothing from a long gap before it, since dropping is what leaves such gaps.
---@param boards hiscore.PeriodBoards
---@param length number
---@param current integer
---@param number integer
---@return boolean? is_kept nil if the store cannot tell
---@return string? message, string? code
function history.would_keep(boards, length, current, number)
  local has_room, message, code = has_fewer(boards, length, number, current)
  if has_room ~= false then
    return has_room, message, code
  end
  local numbers, due, room
  numbers, message, code = boards:numbers()
  if not numbers then
    return nil, message, code
  end
  while #numbers > 0 and numbers[#numbers] < number do
    numbers[#numbers] = nil
  end
  due, room, message, code = due_among(boards, length, current, numbers)
  if numbers[#numbers] ~= number then
    return room > 0
  elseif due[#due] == number and code then
    return nil, message, code
  end
  return due[#due] ~= number
end

return history
