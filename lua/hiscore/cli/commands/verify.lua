local audit = require "hiscore.game.replay_audit"
local failure = require "hiscore.cli.failure"
local output = require "hiscore.cli.output"
local scores = require "hiscore.game.scores"
local serve = require "hiscore.cli.commands.serve"
local served = require "hiscore.cli.served"

local verify = {
  summary = "Play a served board's replays again, and list those that differ.",
  example = "server.lua --board daily",
}

---@param command table
function verify.declare(command)
  command:argument("CONFIG", "The server's Lua file."):target("config")
  command:option("--board", 'A board, or a family such as "level-*".'):argname("NAME"):count(1)
end

---@param args hiscore.cli.Arguments
function verify.run(args)
  serve.expect_libraries("verify")
  local config = require "hiscore.server.config"(args.config)
  local verifiers = require("hiscore.server.verifiers").new(config)
  local game = served.open(config.store, "read")
  local family, names, now, command = game:family(args.board), {}, os.time(), nil
  local board = game:board(args.board)
  for _, rules in ipairs((family or board) and config.boards or {}) do
    command = rules.name == (board and board.family or args.board) and rules.verify or command
  end
  if not command then
    local problem = '%s has no board "%s" with the setting verify, or has not been served'
    failure.stop(problem, args.config, args.board)
  end
  for _, name in ipairs(family and family:members(1, math.huge) or { args.board }) do
    for _, stored_name in ipairs(assert(game:board(name)):stored_names(nil, now)) do
      names[#names + 1] = stored_name
    end
  end

  local is_played, played, differing, bare = {}, 0, 0, 0
  audit.each_row(game, names, function(name, row, id)
    local function list(problem)
      local player_name = game.players:names_of({ row })[row.player] or ""
      output.say('%s: "%s", %s: %s', name, player_name, row.player, problem)
    end
    if not id then
      bare = bare + 1
      return list("no replay")
    end
    local key = id .. scores.hash(row, 0) -- The operator may have changed just one row.
    local run = not is_played[key]
      and audit.run_of(assert(game:board(name:match("^[^@]*"))), row, id)
    if run then
      is_played[key], played = true, played + 1
      output.progress("Verifying " .. name)
      local agrees, raised = pcall(verifiers.check, verifiers, command, run, now)
      if not agrees then
        local note = type(raised) == "table" and raised.note or error(raised, 0)
        differing = differing + 1
        list(("replay %s: %s"):format(id, note))
      end
    end
  end)
  verifiers:close()
  if bare > 0 then
    local advice = '%s without a replay could not be played; "hiscore remove" takes a forged one'
    output.tell(advice, output.count(bare, "row"))
  end
  if differing > 0 then
    failure.stop("%d of %s did not give their scores", differing, output.count(played, "replay"))
  end
  output.say("Played %s; none differs.", output.count(played, "replay"))
end

return verify
