local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local hiscore = require "hiscore"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local scores = require "hiscore.game.scores"
local served = require "hiscore.cli.served"
local values = require "hiscore.cli.values"

local submit = { summary = "Submit a score.", example = "scores.tsv Ann 1200 --keep best --create" }

local OUTCOMES = {
  added = 'Added "%s" at rank %d.',
  updated = 'Updated "%s", now at rank %d.',
  unchanged = 'Left "%s" as before, at rank %d.',
  missed = 'Left "%s" out: the board is full of better scores.',
  sealed = 'Left "%s" out: the period is sealed.',
}

---@param command table
function submit.declare(command)
  place.declare(command)
  command:argument("ID", "The player."):target("player")
  command
    :argument("KEY", 'The keys, and any COLUMN=VALUE. Put "--" before a negative key.')
    :target("values")
    :args("+")
  command:flag("--create", "Create the board if there is none.")
  flags.declare(command)
end

---A list has no keys, so bare values are its score, or else its numbers.
---@param options hiscore.Options
---@return hiscore.Column[]
local function columns_for_bare_values(options)
  local columns = values.keys(options)
  columns[1] = columns[1] or values.find_column(options.columns, "score")
  if columns[1] then
    return columns
  end
  for _, column in ipairs(options.columns) do
    if column.type ~= "string" and column[1] ~= options.id then
      columns[#columns + 1] = column --[[@as hiscore.Column]]
    end
  end
  return columns
end

---@param options hiscore.Options
---@param args hiscore.cli.Arguments
---@return table
local function row_from(options, args)
  if not options.id then
    failure.misuse("the board has no column of players; in a file, name one with --id")
  end
  local row, keys, given = { [options.id] = args.player }, columns_for_bare_values(options), 0
  for _, word in ipairs(args.values) do
    if word:find("=") then
      values.set_once(row, values.assignment(options.columns, word))
    else
      given = given + 1
      if not keys[given] then
        local names = values.listed(keys)
        failure.misuse('"%s" is one key too many (%s); write others as COLUMN=VALUE', word, names)
      end
      values.set_once(row, keys[given][1], failure.check(values.parse(keys[given], word)))
    end
  end
  for _, key in ipairs(given > 0 and #options.order == 0 and keys or {}) do
    if row[key[1]] == nil then
      local names = values.listed(keys)
      failure.misuse("the file has several columns of numbers (%s); write COLUMN=VALUE", names)
    end
  end
  return row
end

---A file does not say what a player's next score does, unless some player has several rows.
---@param found hiscore.cli.Place
---@param args hiscore.cli.Arguments
local function check_keep_is_known(found, args)
  local board = found.board --[[@as hiscore.Board]]
  local is_guarded = found.is_file and args.player:find("^[-=+@]") and board:get("'" .. args.player)
  if is_guarded and not board:get(args.player) then
    local advice = '%s seems to be an export; "hiscore import --create" makes a score file of it'
    failure.stop(advice, found.name)
  elseif args.keep or not found.is_file or not board:get(args.player) then
    return
  end
  local id, is_seen = board:options().id, {}
  for _, row in ipairs(board:range()) do
    if is_seen[row[id]] then
      return
    end
    is_seen[row[id]] = true
  end
  local advice = '"%s" already has a row in %s; say what this score does with --keep best, last, '
  failure.misuse(advice .. "first, sum or all", args.player, found.name)
end

---@param board hiscore.game.Board
---@param period? string
---@param args hiscore.cli.Arguments
local function submit_to_game(board, period, args)
  local row = row_from(board.rules.options, args)
  local player = served.player(board.game, args.player)
  local results = scores.submit(board, player, { values = row, period = period }, os.time())
  for i, result in ipairs(results) do
    local line = OUTCOMES[result.outcome] or 'Left "%s" out: it refused the score.'
    local period_label = i > 1 and result.part.period.key .. ": " or ""
    output.say("%s" .. line, period_label, player.name, result.rank)
  end
end

---@param args hiscore.cli.Arguments
function submit.run(args)
  local found = place.open(args, "add")
  if found.served then
    return submit_to_game(found.served, found.period, args)
  end
  local options = found.board and found.board:options() or flags.board_options(args)
  local row, rank, outcome = row_from(options, args), nil, nil
  local function write(board)
    rank, outcome = failure.check(board:submit(row))
  end
  if found.board then
    check_keep_is_known(found, args)
    found:write(write)
  else
    write(hiscore.new(options)) -- a refused score must not leave an empty board behind
    options.format, options.header = args.format, flags.text_options(args).header
    found:create(options, write)
  end
  if found.keeps_order then
    output.say('Added "%s" at the end. With --order, the file would be sorted.', args.player)
  else
    output.say(OUTCOMES[outcome], args.player, rank)
  end
end

return submit
