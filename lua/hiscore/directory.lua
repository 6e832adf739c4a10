-- A list of players (surname, gender, score) in the order they were added, and its report.
local Player = require "hiscore.directory.player"
local hiscore = require "hiscore"

local describe, field_problem, to_player = Player.describe, Player.field_problem, Player.from_row

local directory = { player = Player.new }

local BOARD = {
  id = "surname",
  order = {},
  columns = {
    "surname",
    { "gender", type = "string" },
    { "score", type = "integer", min = Player.LOWEST_SCORE, max = Player.HIGHEST_SCORE },
  },
  format = "{surname} ({gender}) {score}",
}

---@param rows hiscore.Row[]
---@return hiscore.directory.Player[]
local function to_players(rows)
  local players = {}
  for index, row in ipairs(rows) do
    players[index] = to_player(row)
  end
  return players
end

---@class hiscore.directory.List
---@field package board hiscore.Board
local List = {}
List.__index = List

---An empty list.
---@return hiscore.directory.List
function directory.new()
  return setmetatable({ board = hiscore.new(BOARD) }, List)
end

---Reads a file of lines such as `Miller (F) 17`. The gender may be in either case.
---@param path string
---@return hiscore.directory.List? players
---@return string? message
---@return hiscore.ErrorCode? code
function directory.load(path)
  local board, report, code = hiscore._internal.programs.load(path, BOARD)
  if not board then
    return nil, tostring(report), code
  end
  for position, row in ipairs(board:range()) do
    local typed = (row.gender or ""):match("^[ \t]*([MFmf])[ \t]*$")
    local gender = typed and typed:upper() or row.gender or ""
    local problem = field_problem("surname", row.surname)
      or field_problem("gender", gender)
      or (row.score == nil and "the score is missing")
    if problem then
      return nil, ("%s:%d: %s"):format(path, report.lines[position], problem), "parse"
    elseif gender ~= row.gender then
      assert(board:update_at(position, { gender = gender }))
    end
  end
  local players = setmetatable({ board = board }, List)
  return players
end

---@param board hiscore.Board
---@param surname string
---@return integer[]
local function positions_of(board, surname)
  local positions = {}
  -- A plain list numbers its rows 1, 2, 3, so a rank is a position.
  for position, candidate in board:each() do
    if candidate == surname then
      positions[#positions + 1] = position
    end
  end
  return positions
end

---@param board hiscore.Board
---@param who string|integer
---@return integer|false|nil position false for nobody, nil for a shared surname
---@return string? message
---@return "invalid"? code
local function locate(board, who)
  if type(who) == "number" and who % 1 == 0 then
    if who < 1 or who > #board then
      return false, ("there is no player at position %.0f"):format(who)
    end
    return math.floor(who)
  elseif type(who) ~= "string" then
    error("expected a surname or a list position, got " .. describe(who), 3)
  end
  local positions = positions_of(board, who)
  if #positions == 0 then
    return false, "there is no player called " .. describe(who)
  elseif #positions > 1 then
    local shared = "%s is shared by the players at positions %s; give a position"
    return nil, shared:format(describe(who), table.concat(positions, ", ")), "invalid"
  end
  return positions[1]
end

---Adds a player at the end, given as a value or as its three fields.
---@param surname string|hiscore.directory.Player|nil
---@param gender? string
---@param score? integer|string
---@return integer? position
---@return string? message
---@return hiscore.ErrorCode? code
function List:add(surname, gender, score)
  ---@type any, any, any
  local player, message, code = surname, gender, score
  -- `add(directory.player(...))` passes on a player, or the three results of its refusal.
  local refused = player == nil and code == "invalid"
  if not refused and not Player.is_player(player) then
    player, message, code = directory.player(player, message, code)
  end
  if not player then
    return nil, message, code
  end
  assert(
    self.board:submit { surname = player.surname, gender = player.gender, score = player.score }
  )
  return #self.board
end

---Changes a score. The player keeps their place.
---@param who string|integer a surname or a list position
---@param score integer
---@return integer|false|nil position false if there is no such player
---@return string? message
---@return hiscore.ErrorCode? code
function List:set_score(who, score)
  local problem = field_problem("score", score)
  if problem then
    return nil, problem, "invalid"
  end
  local position, message, code = locate(self.board, who)
  if not position then
    return position, message, code
  end
  return self.board:update_at(position, { score = score })
end

---@param who string|integer a surname or a list position
---@return hiscore.directory.Player|false|nil removed false if there is no such player
---@return string? message
---@return hiscore.ErrorCode? code
function List:remove(who)
  local position, message, code = locate(self.board, who)
  if not position then
    ---@cast position false?
    return position, message, code
  end
  local removed = to_player(self.board:remove_at(position) --[[@as hiscore.Row]])
  return removed
end

---The players with exactly this surname, in list order.
---@param surname string
---@return hiscore.directory.Player[]
function List:find(surname)
  local players = {}
  if not field_problem("surname", surname) then
    for index, position in ipairs(positions_of(self.board, surname)) do
      players[index] = to_player(assert(self.board:at(position)))
    end
  end
  return players
end

---@return integer
function List:count()
  return #self.board
end

---@return integer? score nil for an empty list
function List:high_score()
  local best = self.board:sorted({ "score desc" }, 1, 1)[1]
  return best and best.score
end

---In the order they were added.
---@return hiscore.directory.Player[]
function List:list()
  return to_players(self.board:range())
end

---From A to Z, ignoring case and accents. Ties keep list order.
---@return hiscore.directory.Player[]
function List:by_name()
  return to_players(self.board:sorted { "surname" })
end

---Highest first. Ties keep list order.
---@return hiscore.directory.Player[]
function List:by_score()
  return to_players(self.board:sorted { "score desc" })
end

---Replaces the file, atomically, with the list.
---@param path string
---@return true? saved
---@return string? message
---@return hiscore.ErrorCode? code
function List:save(path)
  return self.board:save(path)
end

---@param heading string
---@param items any[]
---@return string
local function section(heading, items)
  local lines = { heading }
  for index, item in ipairs(items) do
    lines[index + 1] = tostring(item)
  end
  return table.concat(lines, "\n") .. "\n"
end

---Four sections of text: the list, the high score, and the list by name and by score.
---@return string
function List:report()
  return table.concat({
    section("The list of players is:", self:list()),
    section("The high score is: " .. (self:high_score() or "none"), {}),
    section("The (name)-sorted list is:", self:by_name()),
    section("The (high-score)-sorted list is:", self:by_score()),
  }, "\n")
end

return directory
