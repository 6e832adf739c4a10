-- The stored boards of one periodic board, by the numbers of their periods, and their open handles.
local hiscore = require "hiscore"
local protect = require "hiscore.private.protect"
local tables = require "hiscore.private.tables"

local internal = hiscore._internal

-- After these, another call would only wait again.
local OUTAGES = { network = true, busy = true }

---@class hiscore.PeriodBoards
---@field store any one of the library's, which has `try_names`, or else the host's own
---@field prefix string of their names
---@field calendar hiscore.Calendar
---@field options? hiscore.Options
---@field private open table<integer, any> weak, so that a past board can leave memory
local Boards = {}
Boards.__index = Boards

---@param store hiscore.Store
---@param prefix string
---@param calendar hiscore.Calendar
---@param options? hiscore.Options
---@return hiscore.PeriodBoards
function Boards.new(store, prefix, calendar, options)
  local self = { store = store, prefix = prefix, calendar = calendar, options = options }
  self.open = setmetatable({}, { __mode = "v" })
  return setmetatable(self, Boards)
end

---@return hiscore.Catalogue? # nil for a wrapped store, whose boards may be wrapped too
function Boards:catalogue()
  return type(self.store) == "table" and rawget(self.store, "catalogue") or nil
end

---Whether a board is closed, or its last call found it gone. Asks nothing of the store.
---@param board hiscore.Board
---@return boolean? # nil if a board of the host's own store cannot tell
function Boards:is_stale(board)
  local catalogue = self:catalogue()
  if catalogue then
    return catalogue:is_stale(board) == true
  end
  return internal.stores.is_stale(board)
end

---@param number integer
---@return string
function Boards:name_of(number)
  return self.prefix .. self.calendar:key_of(number)
end

---@param names string[]
---@return integer[] # of the periods among them, newest first
function Boards:numbers_in(names)
  return self.calendar:numbers_in(names, self.prefix)
end

---@return integer[]? numbers of the stored periods, newest first
---@return string? message
---@return string? code
function Boards:numbers()
  local store = self.store
  if store.try_names then
    local names, message, code = store:try_names(self.prefix)
    return names and self:numbers_in(names), message, code
  end
  local is_listed, names = protect(store.names, store, self.prefix)
  if not is_listed then
    return nil, tostring(names), "io"
  end
  return self:numbers_in(names)
end

---The handle that is open, if it still works, or else a new one.
---@param number integer
---@param must_exist? boolean gives "not_found" in place of creating the board
---@return hiscore.Board? board
---@return string? message
---@return string? code
function Boards:obtain(number, must_exist)
  local board, options = self.open[number], self.options
  if self.store.try_names then
    options = must_exist and tables.merged(options or {}, { create = false }) or options
  elseif board or must_exist then -- The host's store may know nothing of `create`.
    local numbers, message, code = self:numbers()
    board = numbers and tables.index_of(numbers, number) and board
    if not numbers or (must_exist and not tables.index_of(numbers, number)) then
      return nil, message, code or "not_found"
    end
  end
  if board and self:is_stale(board) == false then
    local is_read, message, code = (board.try_count or internal.programs.refresh)(board)
    if is_read and not self:is_stale(board) then
      return board
    elseif OUTAGES[code] then
      return nil, message, code
    end
  end
  local opened, message, code = self.store:board(self:name_of(number), options)
  self.open[number] = opened
  if not opened then
    return nil, tostring(message), code
  end
  return opened
end

---The board and period of that number, or nil if it is not stored.
---@param number integer
---@return hiscore.Board? board
---@return hiscore.Period|string|nil period_or_message
---@return string? code
function Boards:find(number)
  local board, message, code = self:obtain(number, true)
  if code == "schema" then -- a past season keeps the rules that it was played under
    board, message, code = self.store:board(self:name_of(number))
  end
  if board then
    return board, self.calendar:period(number)
  elseif code == "not_found" then
    return nil
  end
  return nil, tostring(message), code
end

---@param number integer
function Boards:drop(number)
  self.open[number] = nil
  self.store:drop(self:name_of(number))
end

return Boards
