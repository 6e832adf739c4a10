-- The stored boards of one periodic board, by the numbers of their periods, and their open handles.
local probe = require "hiscore.private.probe"
local tables = require "hiscore.private.tables"

---@class hiscore.PeriodBoards
---@field store hiscore.Store
---@field prefix string of their names
---@field calendar hiscore.Calendar
---@field options? hiscore.Options
---@field private held table<string, hiscore.Board> by stored name; weak
local Boards = {}
Boards.__index = Boards

---@param store hiscore.Store
---@param prefix string
---@param calendar hiscore.Calendar
---@param options? hiscore.Options
---@return hiscore.PeriodBoards
function Boards.new(store, prefix, calendar, options)
  local self = { store = store, prefix = prefix, calendar = calendar, options = options }
  self.held = setmetatable({}, { __mode = "v" })
  return setmetatable(self, Boards)
end

---Asks nothing of the store, and raises nothing.
---@param board hiscore.Board
---@return boolean
function Boards.is_closed(board)
  return tostring(board):find("^hiscore%.board %(closed") ~= nil
end

---@param number integer
---@return string
function Boards:name_of(number)
  return self.prefix .. self.calendar:key_of(number)
end

---@private
---@param name string
---@return boolean? is_stored nil if the store cannot tell
---@return string? message
---@return string? code
function Boards:is_stored(name)
  local names, message, code = probe.names(self.store)
  return names and tables.index_of(names, name) ~= nil, message, code
end

---@param names string[]
---@return integer[] # of the periods among them, newest first
function Boards:numbers_in(names)
  local numbers, prefix = {}, self.prefix
  for _, name in ipairs(names) do
    if name:sub(1, #prefix) == prefix then
      numbers[#numbers + 1] = self.calendar:number_of(name:sub(#prefix + 1))
    end
  end
  table.sort(numbers, function(a, b)
    return a > b
  end)
  return numbers
end

---Opens a board, and creates it if there is none.
---@private
---@param name string
---@param must_exist? boolean gives "not_found" instead
---@param listed? string[] from `History:list`
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Boards:open(name, must_exist, listed)
  local options = self.options
  if must_exist then
    options = tables.merged(options or {}, { create = false })
  end
  local board, message, code = probe.open(self.store, name, options, listed)
  if not board then
    return nil, tostring(message), code
  end
  self.held[name] = board
  return board
end

---The open handle of a stored board, if it is sure to work. One whose board was dropped and made
---anew reads as empty, and an empty board costs little to open again. Opening also mends one that
---cannot be read, or says why not.
---@private
---@param name string
---@param refreshes? boolean makes it as current as a board opened now
---@return hiscore.Board?
function Boards:held_board(name, refreshes)
  local board = self.held[name]
  local count = board and not Boards.is_closed(board) and probe.count(board, refreshes)
  return count and count > 0 and board or nil
end

---The handle that is held, or else a new one, from a store whose list of names is dear. There a
---handle whose board was dropped says so itself.
---@private
---@param name string
---@param must_exist? boolean
---@param listed? string[]
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Boards:reach_remote(name, must_exist, listed)
  local board = self.held[name]
  if board and not Boards.is_closed(board) then
    local count, message, code = probe.count(board)
    if count then
      return board
    elseif probe.OUTAGES[code] then
      return nil, message, code
    end
  end
  return self:open(name, must_exist, listed)
end

---The handle that is held, or else a new one. Creates the board if there is none.
---@param number integer
---@param listed? string[]
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Boards:obtain(number, listed)
  local name = self:name_of(number)
  if probe.is_remote(self.store) then
    return self:reach_remote(name, false, listed)
  elseif self.held[name] then
    local is_stored, message, code = self:is_stored(name)
    local board = is_stored and self:held_board(name) or nil
    if board or code then
      return board, message, code
    end
  end
  return self:open(name)
end

---The board and period of that number, or nil if it is not stored.
---@param number integer
---@param listed? string[]
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Boards:find(number, listed)
  local name = self:name_of(number)
  ---@type hiscore.Board?, string|hiscore.Report|nil, string?
  local board, message, code
  local is_remote = probe.is_remote(self.store)
  if is_remote then
    board, message, code = self:reach_remote(name, true, listed)
  else
    local is_stored, problem, kind = self:is_stored(name)
    if is_stored == nil then
      return nil, tostring(problem), kind or "io"
    elseif not is_stored then
      return nil
    end
    board = self:held_board(name, true)
    if not board then
      board, message, code = self:open(name)
    end
  end
  if code == "schema" then -- a past season keeps the rules that it was played under
    board, message, code = self.store:board(name)
  elseif code == "not_found" and is_remote then
    return nil
  end
  if not board then
    return nil, tostring(message), code
  end
  return board, self.calendar:period(number)
end

---@param number integer
function Boards:drop(number)
  local name = self:name_of(number)
  self.held[name] = nil
  self.store:drop(name)
end

return Boards
