-- The `hiscore` command: parses its arguments, runs one of commands/, and reports a failure.
local argparse = require "argparse"
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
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
  "drop",
  "import",
  "export",
  "copy",
  "restore",
  "check",
}
local SERVER_COMMANDS = { "serve" }

---@type hiscore.cli.Command
local WITHOUT_SERVER = {
  summary = "(Needs the rock hiscore-server.)",
  example = "--help",
  declare = function(command)
    command:handle_options(false):argument("ARGUMENT"):args("*")
  end,
  run = function(args)
    failure.stop('"%s" needs the rock hiscore-server, which "make install" installs', args.command)
  end,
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
  local function add(name, command)
    local example = ("Example:\n   hiscore %s %s"):format(name, command.example)
    command.declare(parser:command(name, command.summary):epilog(example))
    commands[name] = command
  end
  for _, name in ipairs(COMMANDS) do
    add(name, require("hiscore.cli.commands." .. name))
  end
  for _, name in ipairs(SERVER_COMMANDS) do
    local is_installed, command = pcall(require, "hiscore.cli.commands." .. name)
    add(name, is_installed and command or WITHOUT_SERVER)
  end
  parser:add_complete_command { summary = "Print the completions for bash, zsh or fish." }
  return parser, commands
end

---@param words string[]
local function run(words)
  local parser, commands = make_parser()
  if #words == 0 then
    io.stderr:write(parser:get_help(), "\n")
    error({ status = 2 })
  elseif words[1] == "--version" then
    return output.say("hiscore %s", hiscore._VERSION)
  end
  local is_parsed, args = parser:pparse(words)
  if not is_parsed then
    local problem = args:gsub("\n", ". "):gsub("%?$", "")
    if problem:find("^unknown option '%-[%d.]") then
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
      message = stores.hide_password(message, word)
    end
    output.tell("%s", message)
  end
  output.end_progress()
  stores.close_all()
  return succeeded and 0 or type(raised) == "table" and raised.status or 1
end
