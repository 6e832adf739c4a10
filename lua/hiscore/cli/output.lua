-- Standard output is for results, and standard error for messages and the progress bar.
local readable = require "hiscore.private.text"
local values = require "hiscore.cli.values"

local output = { count = readable.count }

local BROKEN_PIPE = 32
local BAR_WIDTH = 30

local is_terminal, drawn_bar = {}, nil

---@param descriptor 1|2
---@return boolean
function output.is_terminal(descriptor)
  if is_terminal[descriptor] == nil then
    local status = package.config:sub(1, 1) == "/" and os.execute("test -t " .. descriptor)
    is_terminal[descriptor] = status == true or status == 0
  end
  return is_terminal[descriptor]
end

function output.end_progress()
  if drawn_bar then
    io.stderr:write("\r\27[K")
    drawn_bar = nil
  end
end

---Shows how far the work is, if standard error is a terminal. Any other output wipes it.
---@param label string
---@param done? integer rows; nil for one call, whose progress cannot be seen
---@param total? integer
function output.progress(label, done, total)
  if not output.is_terminal(2) then
    return
  end
  local bar = label .. "…"
  if done and total then
    local share = total > 0 and math.min(done / total, 1) or 1
    local filled = math.floor(share * BAR_WIDTH)
    local blocks = ("█"):rep(filled) .. ("░"):rep(BAR_WIDTH - filled)
    local percent = math.floor(share * 100)
    bar = ("%s %s %3d%% of %s"):format(label, blocks, percent, output.count(total, "row"))
  end
  if bar ~= drawn_bar then
    -- Wrapping is off meanwhile, since a carriage return cannot undo it in a narrow window.
    io.stderr:write("\r\27[?7l", bar, "\27[K\27[?7h")
    drawn_bar = bar
  end
end

---@param is_written any
---@param message? string
---@param number? integer
local function check_written(is_written, message, number)
  if not is_written then
    local problem = number ~= BROKEN_PIPE and "cannot write the output: " .. message or nil
    error({ code = "io", message = problem })
  end
end

---@param text string written as it is
function output.write(text)
  output.end_progress()
  check_written(io.stdout:write(text))
  check_written(io.stdout:flush())
end

---A line of the result.
---@param format string
function output.say(format, ...)
  output.write(readable.printable(format:format(...)) .. "\n")
end

---A line on standard error.
---@param format string
function output.tell(format, ...)
  output.end_progress()
  io.stderr:write("hiscore: ", readable.printable(format:format(...)), "\n")
end

---Prints rows in their order, aligned and escaped as a board is.
---@param columns hiscore.Column[]
---@param rows table[]
function output.table(columns, rows)
  output.write(values.list(columns, rows):format())
end

return output
