-- An arcade top 10: one record a name, ranked by score and then by level.
local hiscore = require "hiscore"

local arcade = {}

local NAME_WIDTH, NUMBER_WIDTH = 20, 10
-- The whole numbers that NUMBER_WIDTH characters can show.
local LOWEST, HIGHEST = -999999999, 9999999999

local BOARD = {
  columns = {
    "name",
    { "level", type = "integer", min = LOWEST, max = HIGHEST },
    { "score", type = "integer", min = LOWEST, max = HIGHEST },
  },
  order = { "score", "level" },
  keep = "best",
  capacity = 10,
  name_length = NAME_WIDTH,
  format = "tsv",
  header = false,
}

---Opens the table kept in `path`. A missing file is an empty table.
---@param path string
---@return hiscore.Board? board
---@return hiscore.Report|string report_or_message
---@return hiscore.ErrorCode? code
function arcade.open(path)
  return hiscore._internal.programs.open(path, BOARD)
end

---The table as text, with its heading.
---@param board hiscore.Board
---@return string
function arcade.format(board)
  return board:format { widths = { NAME_WIDTH, NUMBER_WIDTH, NUMBER_WIDTH } }
end

---@param what string
---@param value number|string
---@return number? number
---@return string? message
local function column_number(what, value)
  local number
  if type(value) == "number" then
    number = value
  elseif type(value) == "string" then
    -- `tonumber` alone would also take "0x10" and "1e3".
    number = value:match("^[+-]?%d+$") and tonumber(value)
  else
    error(("%s must be a number or a string, got %s"):format(what, type(value)), 3)
  end
  if number and number >= LOWEST and number <= HIGHEST and number % 1 == 0 then
    return number
  end
  return nil, ("The %s must be a whole number from %.0f to %.0f."):format(what, LOWEST, HIGHEST)
end

---@param rank integer|false
---@param outcome string?
---@return string
local function verdict(rank, outcome)
  if not rank then
    return "This game did not make the table."
  elseif outcome == "unchanged" then
    return ("This game did not make the table: your record at rank %d stands."):format(rank)
  end
  return ("This game made the table at rank %d."):format(rank)
end

---Asks for a name, records the game, and shows the verdict and the table.
---@param board hiscore.Board from `arcade.open`
---@param level number|string
---@param score number|string
---@param input? file* default `io.stdin`; only `read` is used
---@param output? file* default `io.stdout`; only `write` and, if present, `flush` are used
---@return "added"|"updated"|"unchanged"|"missed"|"quit"|nil outcome "quit" at end of input
---@return string? message
---@return hiscore.ErrorCode? code
function arcade.record(board, level, score, input, output)
  input, output = input or io.stdin, output or io.stdout
  local level_number, level_problem = column_number("level", level)
  local score_number, score_problem = column_number("score", score)
  if not (level_number and score_number) then
    return nil, level_problem or score_problem, "invalid"
  end

  while true do
    output:write("Enter your name: ")
    if output.flush then
      output:flush()
    end
    local name = input:read("*l")
    if not name then
      output:write("\n")
      return "quit"
    end

    local rank, outcome, code = board:submit(name, score_number, level_number)
    if rank ~= nil then
      output:write(verdict(rank, outcome) .. "\n" .. arcade.format(board))
      return outcome --[[@as "added"|"updated"|"unchanged"|"missed"]]
    elseif code ~= "invalid" then
      return nil, outcome, code --[[@as hiscore.ErrorCode]]
    end
    -- The numbers were checked above, so it is the name that was refused.
    output:write("The name must be printable UTF-8 text, and not empty.\n")
  end
end

return arcade
