-- The `hiscore` command: parses its arguments, runs one of commands/, and reports a failure.
local argparse = require "argparse"
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
local locations = require "hiscore.private.locations"
local output = require "hiscore.cli.output"
local stores = require "hiscore.cli.stores"

---@class hiscore.cli.Command
---@field summary string
---@field example string its arguments
---@field declare fun(command: table) adds the arguments to argparse's command
---@field run fun(args: hiscore.cli.Arguments)

local COMMANDS = {
  "boards",
  "show",
  "stats",
  "submit",
  "update",
  "remove",
  "seal",
  "erase",
  "reset",
  "drop",
  "import",
  "export",
  "copy",
  "restore",
  "check",
  "serve",
  "verify",
  "players",
  "ban",
  "unban",
  "reinstate",
  "rename",
  "code",
  "merge",
}

---@return table parser, table<string, hiscore.cli.Command>
local function make_parser()
  local parser = argparse("hiscore", "Looks at, mends, moves and backs up high-score boards.")
    :epilog('"hiscore COMMAND --help" gives a command\'s arguments and an example.')
    :command_target("command")
    :help_max_width(80)
    :usage_max_width(80)
  parser:flag("--version", "Show the release and exit.")
  local commands = {}
  for _, name in ipairs(COMMANDS) do
    local command = require("hiscore.cli.commands." .. name)
    local example = ("Example:\n   hiscore %s %s"):format(name, command.example)
    command.declare(parser:command(name, command.summary):epilog(example))
    commands[name] = command
  end
  parser:add_complete_command { summary = "Print the completions for bash, zsh or fish." }
  return parser, commands
end

---@param words string[]
---@return boolean # whether one comes before any "--", and is not the value of a flag
local function has_negative_number(words)
  for i, word in ipairs(words) do
    if word == "--" or word:find("^%-[%d.]") and not (words[i - 1] or ""):find("^%-%-") then
      return word ~= "--"
    end
  end
  return false
end

---@param words string[]
local function run(words)
  local parser, commands = make_parser()
  if #words == 0 then
    io.stderr:write(parser:get_help(), "\n")
    error({ code = "usage" })
  elseif words[1] == "--version" then
    return output.say("hiscore %s", hiscore._VERSION)
  end
  local is_parsed, args = parser:pparse(words)
  if not is_parsed then
    local problem = args:gsub("\n", ". "):gsub("%?$", "")
    if has_negative_number(words) then
      failure.misuse('a negative number looks like a flag: put "--" before it, after all the flags')
    end
    local command = commands[words[1]] and words[1] .. " " or ""
    failure.misuse('%s; see "hiscore %s--help"', problem, command)
  end
  commands[args.command].run(args)
end

---@param words string[] the command line, without the program
---@return integer status
return function(words)
  local succeeded, raised = pcall(run, words)
  local message = not succeeded and failure.describe(raised)
  if message then
    for _, word in ipairs(words) do -- A URL may be anywhere among them, and so in any message.
      message = locations.hide_password(message, word)
    end
    output.tell("%s", message)
  end
  output.end_progress()
  stores.close_all()
  return succeeded and 0 or failure.status(raised)
end
