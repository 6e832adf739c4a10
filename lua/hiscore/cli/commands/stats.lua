local failure = require "hiscore.cli.failure"
local flags = require "hiscore.cli.flags"
local output = require "hiscore.cli.output"
local place = require "hiscore.cli.place"
local values = require "hiscore.cli.values"

local stats = {
  summary = "Show how the scores are spread, to spot a cheat.",
  example = "game.db --board arcade",
}

-- Each label, and the share of rows that are better.
local PERCENTILES = {
  { "best", 0 },
  { "99%", 0.01 },
  { "90%", 0.1 },
  { "75%", 0.25 },
  { "median", 0.5 },
  { "25%", 0.75 },
  { "worst", 1 },
}
local MOST_BINS, BAR_WIDTH = 12, 40

---@param command table
function stats.declare(command)
  place.declare(command)
  flags.declare(command)
end

---@param found hiscore.cli.Place
---@param key hiscore.Column
local function print_percentiles(found, key)
  local board = found.board --[[@as hiscore.Board]]
  local id, count, rows = board:options().id, #board, {}
  for i, percentile in ipairs(PERCENTILES) do
    local row = board:at(math.floor(percentile[2] * (count - 1) + 0.5) + 1) or {}
    rows[i] = {
      percentile = percentile[1],
      value = row[key[1]],
      player = id and tostring(row[id] or "") or nil,
    }
  end
  local names = found:has_players() and found.game.players:names_of(rows) or {}
  for _, row in ipairs(rows) do
    row.name = names[row.player]
  end
  output.table({
    { "percentile", type = "string" },
    { "value", type = key.type, label = key.label, decimals = key.decimals },
    id and { "player", type = "string" } or nil,
    found:has_players() and { "name", type = "string" } or nil,
  }, rows)
end

---The narrowest round width, 1, 2 or 5 times a power of ten, that needs no more than MOST_BINS.
---@param low number
---@param high number
---@param is_whole boolean
---@return integer multiple, integer exponent
local function bin_width(low, high, is_whole)
  local least = high / (MOST_BINS - 1) - low / (MOST_BINS - 1)
  -- Bins must also be wider than the gaps between doubles.
  least = math.max(least, math.max(-low, high) * 1e-12, is_whole and 1 or 1e-300)
  local exponent = math.floor(math.log(least) / math.log(10))
  for _, multiple in ipairs { 1, 2, 5 } do
    if multiple * 10 ^ exponent >= least then
      return multiple, exponent
    end
  end
  return 1, exponent + 1
end

---@param board hiscore.Board
---@param key hiscore.Column
local function print_histogram(board, key)
  local best, worst = tonumber(board:at(1)[key[1]]) + 0.0, tonumber(board:at(#board)[key[1]]) + 0.0
  local low, high = math.min(best, worst), math.max(best, worst)
  local multiple, exponent =
    bin_width(low, high, key.type == "integer" or key.type == "time" or low == high)
  local width = multiple * 10 ^ exponent
  local bins, tallest, counted = {}, 1, 0
  local lowest_bin = math.floor(low / width)
  for bin = math.floor(high / width), lowest_bin, -1 do
    -- From its numeral, so that an edge is 0.3 and not 3 * 0.1.
    local edge = math.max(assert(tonumber(("%.0fe%d"):format(bin * multiple, exponent))), -1.79e308)
    local count = board:count(bin == lowest_bin and -math.huge or edge, math.huge) - counted
    table.insert(bins, best < worst and 1 or #bins + 1, { from = edge, rows = count })
    tallest, counted = math.max(tallest, count), counted + count
  end
  for _, bin in ipairs(bins) do
    bin.bar = ("█"):rep(math.ceil(bin.rows / tallest * BAR_WIDTH))
  end
  output.table({
    { "from", type = key.type ~= "integer" and key.type or "number", label = key.label .. " from" },
    { "rows" },
    { "bar", type = "string", label = "share" },
  }, bins)
end

---@param args hiscore.cli.Arguments
function stats.run(args)
  local found = place.open(args, "read")
  local board = found.board --[[@as hiscore.Board]]
  local key = values.keys(board:options())[1]
  if found.doubt then
    failure.misuse("%s", found.doubt)
  elseif not key then
    found:refuse_for_want_of("key", "--order")
  end
  output.say("%s", output.count(#board, "row"))
  if #board > 0 then
    output.write("\n")
    print_percentiles(found, key)
    output.write("\n")
    print_histogram(board, key)
  end
end

return stats
