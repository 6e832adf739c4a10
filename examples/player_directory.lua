-- Reads PLAYERS and writes its report to OUTPUT, before and after a few edits in memory.
local folder = arg[0]:match("^(.-)[^/\\]*$")
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder)

local USAGE = "usage: player_directory.lua [PLAYERS [OUTPUT]]"
local HELP = [[
Reads PLAYERS, whose lines look like "Novak (F) 64", and writes a report to OUTPUT, before and
after a few edits in memory. PLAYERS defaults to the players.txt beside this script, and
OUTPUT to output.txt.
]]
local NO_PLAYERS = "there is no players.txt beside this script: copy examples/players.txt there, "
  .. 'or name a file with lines like "Novak (F) 64" as the first argument'

for _, argument in ipairs { ... } do
  if argument == "--help" or argument == "-h" then
    io.stdout:write(USAGE, "\n\n", HELP)
    return
  end
end

---Makes one edit of each kind. They go by position, since any surname may be shared or absent.
---@param players hiscore.directory.List
---@return string changes a line for each
local function edit(players)
  local changes = {}
  local function add(surname, gender, score)
    assert(players:add(surname, gender, score))
    changes[#changes + 1] = ("Added %s (%s) %d.\n"):format(surname, gender, score)
  end

  if players:count() == 0 then
    add("Moreau", "F", 23)
  end
  local first = players:list()[1]
  local score = first.score + (first.score > 50 and -50 or 50) -- always allowed, always different
  assert(players:set_score(1, score))
  local changed = "Changed the score of %s from %d to %d.\n"
  changes[#changes + 1] = changed:format(first.surname, first.score, score)
  add("Okafor", "F", 98)
  add("Lindqvist", "M", 42)
  changes[#changes + 1] = ("Removed %s.\n"):format(tostring(assert(players:remove(2))))
  return table.concat(changes)
end

---@param players_path? string
---@param output_path? string
---@param extra? string
local function main(players_path, output_path, extra)
  local given = players_path or "players.txt"
  output_path = output_path or "output.txt"
  if not (given:find("^[^-]") and output_path:find("^[^-]")) or extra then
    return nil, USAGE
  elseif not_built then
    return nil, not_built
  end
  local is_default = not players_path
  players_path = players_path or folder .. given
  local directory = require "hiscore.directory"

  local players, message, code = directory.load(players_path)
  if is_default and code == "not_found" then
    return nil, NO_PLAYERS
  elseif not players then
    return nil, message
  elseif require("hiscore").same_file(players_path, output_path) then
    return nil, output_path .. ": the report would overwrite the players; choose another OUTPUT"
  end

  local before = players:report()
  local changes = edit(players)
  local report = before .. "\nThe changes are:\n" .. changes .. "\n" .. players:report()

  local output, open_problem = io.open(output_path, "wb")
  if not output then
    return nil, open_problem
  end
  local written, write_problem = output:write(report)
  local closed, close_problem = output:close()
  if not (written and closed) then
    return nil, output_path .. ": " .. (write_problem or close_problem)
  end
  return io.stdout:write("Wrote the report to " .. output_path .. "\n")
end

-- Whatever goes wrong, Ctrl-C included, ends in one line and no stack trace.
local returned, succeeded, message = pcall(main, ...)
if not (returned and succeeded) then
  io.stderr:write(tostring(message or succeeded):gsub("%c", " ") .. "\n")
  os.exit(1)
end
