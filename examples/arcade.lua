-- Prints the arcade top 10 kept in FILE. Given a level and a score, records that game first.
local folder = arg[0]:match("^(.-)[^/\\]*$")
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder)

local USAGE = "usage: arcade.lua FILE [LEVEL SCORE]"
local HELP = [[
Prints the arcade top 10 that is kept in FILE. Given a LEVEL and a SCORE, which are whole
numbers, it first asks for a name and records that game.
]]

for _, argument in ipairs { ... } do
  if argument == "--help" or argument == "-h" then
    io.stdout:write(USAGE, "\n\n", HELP)
    return
  end
end

---@param path? string
---@param level? string
---@param score? string
---@param extra? string
local function main(path, level, score, extra)
  if not (path and path:find("^[^-]")) or (level and not score) or extra then
    return nil, USAGE
  elseif not_built then
    return nil, not_built
  end
  local arcade = require "hiscore.arcade"

  local board, message = arcade.open(path)
  if not board then
    return nil, message
  elseif level and score then
    return arcade.record(board, level, score, io.stdin, io.stdout)
  end
  return io.stdout:write(arcade.format(board))
end

-- Whatever goes wrong, Ctrl-C included, ends in one line and no stack trace.
local returned, succeeded, message = pcall(main, ...)
if not (returned and succeeded) then
  io.stderr:write(tostring(message or succeeded):gsub("%c", " ") .. "\n")
  os.exit(1)
end
