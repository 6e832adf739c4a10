-- The boards that a process keeps open, by name, since opening one may read all its rows. Past a
-- bound on their weight, those go that have been unused for longest.

-- Making more room than is needed spreads the cost of sorting over many boards.
local SHARE_KEPT = 0.9

---@class hiscore.OpenBoards
---@field private entries table<string, { board: hiscore.Board, weight: number, used: integer }>
---@field private most number
---@field private closes? boolean
---@field private weight number
---@field private uses integer
local OpenBoards = {}
OpenBoards.__index = OpenBoards

---@param most number the weight to stay within
---@param closes? boolean whether a board that goes is closed, which frees its rows at once
---@return hiscore.OpenBoards
function OpenBoards.new(most, closes)
  local self = { entries = {}, most = most, closes = closes, weight = 0, uses = 0 }
  return setmetatable(self, OpenBoards)
end

---@param name string
---@return hiscore.Board?
function OpenBoards:get(name)
  local entry = self.entries[name]
  if entry then
    self.uses = self.uses + 1
    entry.used = self.uses
    return entry.board
  end
end

---@param name string
function OpenBoards:forget(name)
  local entry = self.entries[name]
  if entry then
    self.entries[name], self.weight = nil, self.weight - entry.weight
    if self.closes then
      entry.board:close()
    end
  end
end

function OpenBoards:clear()
  for name in pairs(self.entries) do
    self:forget(name)
  end
end

---The board stays at least until the next is put, whatever it weighs.
---@param name string
---@param board hiscore.Board
---@param weight? number default 1
function OpenBoards:put(name, board, weight)
  local entries = self.entries
  weight = weight or 1
  self:forget(name)
  if self.weight + weight > self.most then
    local names = {}
    for other in pairs(entries) do
      names[#names + 1] = other
    end
    table.sort(names, function(a, b)
      return entries[a].used > entries[b].used
    end)
    while names[1] and self.weight + weight > self.most * SHARE_KEPT do
      self:forget(table.remove(names))
    end
  end
  self.uses, self.weight = self.uses + 1, self.weight + weight
  entries[name] = { board = board, weight = weight, used = self.uses }
end

return OpenBoards
