-- A menu for entering and listing scores. Given a FILE, keeps them there.
local folder = arg[0]:match("^(.-)[^/\\]*$")
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder)

local USAGE = "usage: menu.lua [FILE]"
local HELP = [[
Shows a menu for entering scores and listing the best of them. Given a FILE, it keeps the
scores there.
]]

for _, argument in ipairs { ... } do
  if argument == "--help" or argument == "-h" then
    io.stdout:write(USAGE, "\n\n", HELP)
    return
  end
end

---@param path? string
---@param extra? string
local function main(path, extra)
  if (path and not path:find("^[^-]")) or extra then
    return nil, USAGE
  elseif not_built then
    return nil, not_built
  end
  local menu = require "hiscore.menu"

  local board, message = menu.open(path)
  if not board then
    return nil, message
  end
  return menu.run(board, io.stdin, io.stdout)
end

-- Whatever goes wrong, Ctrl-C included, ends in one line and no stack trace.
local returned, succeeded, message = pcall(main, ...)
if not (returned and succeeded) then
  io.stderr:write(tostring(message or succeeded):gsub("%c", " ") .. "\n")
  os.exit(1)
end
