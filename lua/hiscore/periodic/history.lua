-- Decides which past periods the option `history` keeps, and drops the others.
local hiscore = require "hiscore"
local probe = require "hiscore.private.probe"
local protect = require "hiscore.private.protect"

local JUMP_SECONDS = 90 * 86400 -- a longer gap between stored periods may be a wrong clock

---@class hiscore.PeriodHistory
---@field private boards hiscore.PeriodBoards
---@field private length number how many earlier periods to keep
local History = {}
History.__index = History

---@param boards hiscore.PeriodBoards
---@param length number
---@return hiscore.PeriodHistory
function History.new(boards, length)
  return setmetatable({ boards = boards, length = length }, History)
end

---Whether a board has rows other than the starters that it began with.
---@param board hiscore.Board
---@param options? hiscore.Options that made it
---@return boolean? # nil if the board cannot be read
local function is_played(board, options)
  local count = probe.count(board)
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
function History.due(calendar, length, current, numbers, has_scores)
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

function History:due_among(opened, numbers)
  local doubt = {}
  local due, room = History.due(self.boards.calendar, self.length, opened, numbers, function(number)
    return self:has_scores({ number }, doubt)
  end)
  return due, room, doubt
end

---A remote store's list, if there is a `history` to keep. It may have too many names but never too
---few, and spares asking after each. Only an outage is a failure.
---@return string[]? listed
---@return string? message
---@return string? code
function History:list()
  local store = self.boards.store --[[@as any]]
  if self.length < math.huge and probe.is_remote(store) then
    local listed, message, code = store:try_listed()
    if listed or probe.OUTAGES[code] then
      return listed, message, code
    end
  end
end

---Whether a list has fewer than `limit` periods between two.
---@private
---@param listed? string[]
---@param limit number
---@param after number
---@param before integer
---@return boolean
function History:lists_fewer(listed, limit, after, before)
  for _, number in ipairs(self.boards:numbers_in(listed or {})) do
    limit = limit - ((number > after and number < before) and 1 or 0)
  end
  return listed and limit > 0 or false
end

---@param opened integer
---@param listed? string[]
function History:prune(opened, listed)
  if self.length == math.huge or self:lists_fewer(listed, self.length + 1, -math.huge, opened) then
    return
  end
  local names = probe.names(self.boards.store, self.boards.prefix)
  local due = self:due_among(opened, self.boards:numbers_in(names or {}))
  for _, number in ipairs(due) do
    self.boards:drop(number) -- a failure must not stop play; the next period tries again
  end
end

---Why a period could not be read; empty if all could.
---@class hiscore.Doubt
---@field message? string
---@field code? string

---A period that cannot be opened or read counts as having some, and is noted in `doubt`.
---@private
---@param numbers integer[]
---@param doubt hiscore.Doubt
---@return boolean
function History:has_scores(numbers, doubt)
  for _, number in ipairs(numbers) do
    local board, problem, code = self.boards:find(number)
    local played = board and is_played(board, self.boards.options)
    if played == nil and problem then
      doubt.message = board and ("cannot read board %q"):format(self.boards:name_of(number))
        or tostring(problem)
      doubt.code = code or "io"
      return true
    elseif played then
      return true
    end
  end
  return false
end

---Whether a past period would outlast the opening of `current`. One that is not stored gains
---nothing from a long gap before it, since dropping is what leaves such gaps.
---@param number integer
---@param current integer
---@param listed? string[]
---@return boolean? is_kept nil if the store cannot tell
---@return string? message
---@return string? code
function History:would_keep(number, current, listed)
  if self.length == math.huge or self:lists_fewer(listed, self.length, number, current) then
    return true
  end
  local names, message, code = probe.names(self.boards.store, self.boards.prefix)
  if not names then
    return nil, tostring(message), code or "io"
  end
  local numbers = self.boards:numbers_in(names)
  while #numbers > 0 and numbers[#numbers] < number do
    numbers[#numbers] = nil
  end
  local due, room, doubt = self:due_among(current, numbers)
  if numbers[#numbers] ~= number then
    return room > 0
  elseif due[#due] == number and doubt.code then
    return nil, doubt.message, doubt.code
  end
  return due[#due] ~= number
end

return History
