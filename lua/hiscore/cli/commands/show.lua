local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local served = require "hiscore.cli.served"
local tables = require "hiscore.private.tables"
local values = require "hiscore.cli.values"

local show = {
  summary = "Show the top of a board, a page, or the rows around a player.",
  example = "game.db --board arcade --around Ann --count 5",
}

---@param command table
function show.declare(command)
  place.declare(command)
  command:option("--count", "How many rows.", "10"):argname("N"):convert(flags.positive_integer)
  local page = command:option("--page", "Which page of that many."):argname("N")
  local around = command:option("--around", "Put this player in the middle."):argname("ID")
  command:mutex(page:convert(flags.positive_integer), around)
  command:option("--group", "Rank only the rows with that value."):argname("COLUMN=VALUE")
  command:flag("--json", "Print a JSON list of rows.")
  flags.declare(command)
end

---@param found hiscore.cli.Place
---@param args hiscore.cli.Arguments
---@return hiscore.View
local function choose_view(found, args)
  local board = found.board --[[@as hiscore.Board]]
  if not args.group then
    return board
  end
  local options = board:options()
  local column, value = values.assignment(options.columns, args.group)
  if not tables.index_of(options.groups or {}, column) then
    failure.misuse('%s has no groups by "%s"; "hiscore boards" lists its rules', found.name, column)
  end
  return board:group(column, value)
end

---@param found hiscore.cli.Place
---@param view hiscore.View
---@param args hiscore.cli.Arguments
---@return hiscore.Row[]
local function choose_rows(found, view, args)
  if args.around then
    found:row_of(args.around)
    local above = math.floor((args.count - 1) / 2)
    local rows = view:around(args.around, above, args.count - 1 - above)
    return rows[1] and rows or failure.stop('"%s" is not in the group %s', args.around, args.group)
  end
  local rows, pages = view:page(args.page or 1, args.count)
  if args.page and args.page > math.max(pages, 1) then
    output.tell("that is past the end: the board has %s", output.count(pages, "page"))
  end
  return rows
end

---@param args hiscore.cli.Arguments
function show.run(args)
  if args.group and not args.group:find("^[^=]+=") then
    failure.misuse('--group "%s" should be COLUMN=VALUE', args.group)
  end
  local found = place.open(args, "read")
  local view = choose_view(found, args)
  local rows, options = choose_rows(found, view, args), view:options()
  if found:has_players() then
    options.columns = served.add_names(found.game, options, rows)
  end
  if args.json then
    table.insert(options.columns, 1, { "rank" })
    table.insert(options.columns, 2, { "position" })
    return require "hiscore.cli.json_list"(options.columns, rows, output.write)
  elseif found:has_players() then
    table.insert(options.columns, 1, { "_rank", label = "rank", type = "integer" })
    for _, row in ipairs(rows) do
      row._rank = row.rank
    end
    return output.table(options.columns, rows)
  end
  local names = values.names(options.columns)
  table.insert(names, 1, #options.order > 0 and "rank" or "position")
  local first = rows[1] and rows[1].position or 1
  output.write(view:format { columns = names, first = first, last = first + #rows - 1 })
end

return show
