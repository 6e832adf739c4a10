-- One player's places on many boards.
local Family = require "hiscore.game.family"
local check = require("hiscore.private.failure").check
local tasks = require "hiscore.private.tasks"

local PAGE = 1000

---@class hiscore.game.Standing
---@field board hiscore.game.Board
---@field part hiscore.game.Part
---@field order string
---@field row? hiscore.Row
---@field total? integer

---@class hiscore.game.StandingsQuery
---@field is_wanted fun(name: string): boolean
---@field period? string boards that have no such period are left out
---@field after? string a board's name

---@param game hiscore.game.Game
---@param id string
---@param query hiscore.game.StandingsQuery
---@param now integer
---@return hiscore.game.Standing[] # in natural order, where the index says that there may be a row
local function candidates(game, id, query, now)
  local list, is_listed, is_seen, after = {}, {}, {}, Family.order_of(query.after or "")
  for _, stored_name in ipairs(check(game.storage.catalogue:boards_of(id))) do
    is_listed[stored_name], is_seen[stored_name:match("^[^@]*")] = true, true
  end
  for name in pairs(is_seen) do
    local order = Family.order_of(name)
    local board = order > after and query.is_wanted(name) and game:board(name)
    local part = board and board:find_part(query.period, now)
    if part and is_listed[part.name] then
      list[#list + 1] = { board = board, part = part, order = order }
    end
  end
  table.sort(list, function(a, b)
    return a.order < b.order
  end)
  return list
end

---@param standing hiscore.game.Standing gets its row and total
---@param id string
---@param now integer
local function look_up(standing, id, now)
  standing.board:use(standing.part, now, false, function(stored)
    standing.board.game.storage:together {
      function()
        standing.row = stored and stored:get(id)
      end,
      function()
        standing.total = stored and stored:count()
      end,
    }
  end)
end

---@param game hiscore.game.Game
---@param id string
---@param query hiscore.game.StandingsQuery
---@param now integer
---@return hiscore.game.Standing[] page
---@return boolean has_more
return function(game, id, query, now)
  local list, found, done = candidates(game, id, query, now), {}, 0
  while list[done + 1] and #found <= PAGE do
    -- Redis is asked about all at once. SQLite reads whole boards, so those go one by one.
    local size, works = game.storage.is_atomic and 1 or PAGE + 1 - #found, {}
    for i = 1, math.min(size, #list - done) do
      works[i] = function()
        look_up(list[done + i], id, now)
      end
    end
    game.storage:together(works)
    for i = done + 1, done + #works do
      found[#found + 1] = list[i].row and list[i] or nil
    end
    done = done + #works
    if done % 20 == 0 then
      tasks.pause()
    end
  end
  local has_more = #found > PAGE
  found[PAGE + 1] = nil
  return found, has_more
end
