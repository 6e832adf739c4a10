-- A text menu that takes scores and lists the best of them.
local hiscore = require "hiscore"

local menu = {}

local ENTER, LIST, EXIT = 1, 2, 3
local CAPACITY = 50
local HIGHEST_SCORE = 2147483647

local BOARD = {
  columns = { "name", { "score", type = "integer", min = 0, max = HIGHEST_SCORE } },
  capacity = CAPACITY,
}

local OPTIONS = [[
Options:
(1) Enter a new score
(2) Print top n scores
(3) Exit
]]

---@class (private) hiscore.menu.Question
---@field prompt string
---@field allowed string shown after a refused answer
---@field parse fun(line: string): any the answer, or nil to refuse the line

---@param low number
---@param high number
---@return fun(line: string): number?
local function whole_number(low, high)
  return function(line)
    local digits = line:match("^%s*%+?(%d+)%s*$")
    local number = digits and tonumber(digits)
    return number and number >= low and number <= high and number or nil
  end
end

---A bad name is refused before its score is typed.
---@param line string
---@return string?
local function valid_name(line)
  return hiscore._internal.values.clean_id(line) and line or nil
end

---@type table<string, hiscore.menu.Question>
local QUESTIONS = {
  option = {
    prompt = "Select an option [1-3]: ",
    allowed = "The option must be 1, 2 or 3.",
    parse = whole_number(ENTER, EXIT),
  },
  name = {
    prompt = "Enter name: ",
    allowed = "The name must be 1 to 255 bytes of printable UTF-8 text.",
    parse = valid_name,
  },
  score = {
    prompt = "Enter score: ",
    allowed = ("The score must be a whole number from 0 to %d."):format(HIGHEST_SCORE),
    parse = whole_number(0, HIGHEST_SCORE),
  },
  count = {
    prompt = "How many scores to list? (n>0): ",
    allowed = "n must be a whole number greater than 0.",
    parse = whole_number(1, math.huge),
  },
}

---Repeats the question until its answer is allowed.
---@param question hiscore.menu.Question
---@param input file*
---@param output file*
---@return any answer nil at end of input
local function ask(question, input, output)
  while true do
    output:write(question.prompt)
    if output.flush then
      output:flush()
    end
    local line = input:read("*l")
    if not line then
      output:write("\n")
      return nil
    end
    local answer = question.parse(line)
    if answer then
      return answer
    end
    output:write(question.allowed .. "\n")
  end
end

---@param board hiscore.Board
---@param count number
---@param output file*
local function print_top(board, count, output)
  if #board == 0 then
    output:write("There are no scores yet.\n")
    return
  end
  local scores = board:top(math.min(count, #board))
  for place = 1, #scores do
    -- The last line of a table shows a name with nothing hidden, and cannot reorder this line.
    local shown = board:format { columns = { "name" }, first = place, last = place }
    local name = shown:match("\n([^\n]*)\n$")
    output:write(("#%d %s %d\n"):format(place, name, scores[place].score))
  end
end

---The menu's board: kept in `path`, or in memory without one.
---@param path? string
---@return hiscore.Board? board
---@return hiscore.Report|string|nil report_or_message
---@return hiscore.ErrorCode? code
function menu.open(path)
  if path == nil then
    return hiscore.new(BOARD)
  end
  return hiscore._internal.programs.open(path, BOARD)
end

---Runs the menu until Exit, the end of input, or a score that cannot be saved.
---@param board hiscore.Board from `menu.open`
---@param input? file* default `io.stdin`; only `read` is used
---@param output? file* default `io.stdout`; only `write` and, if present, `flush` are used
---@return true? finished
---@return string? message
---@return hiscore.ErrorCode? code
function menu.run(board, input, output)
  input, output = input or io.stdin, output or io.stdout
  output:write(OPTIONS)
  local option = ask(QUESTIONS.option, input, output)
  while option and option ~= EXIT do
    if option == ENTER then
      local name = ask(QUESTIONS.name, input, output)
      local score = name and ask(QUESTIONS.score, input, output)
      if not score then
        break
      end
      local rank, message, code = board:submit(name, score)
      if rank == nil then
        return nil, message, code --[[@as hiscore.ErrorCode]]
      elseif not rank then
        output:write(("That score is not among the best %d.\n"):format(CAPACITY))
      end
    elseif option == LIST then
      local count = ask(QUESTIONS.count, input, output)
      if not count then
        break
      end
      -- Another program may have added scores to the file.
      local refreshed, message, code = hiscore._internal.programs.refresh(board)
      if not refreshed then
        return nil, message, code
      end
      print_top(board, count, output)
    end
    option = ask(QUESTIONS.option, input, output)
  end
  return true
end

return menu
