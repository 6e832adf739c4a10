-- A game server's weekly and all-time boards in one SQLite file. Any number of copies may run at
-- once. SEASONS_TIME, a Unix time, stands in for the clock.
local folder = arg[0]:match("^(.-)[^/\\]*$")
local use_checkout = loadfile(folder .. "checkout.lua") -- not needed once installed
local not_built = use_checkout and use_checkout(folder, "sqlite")

local USAGE = "usage: seasons.lua DATABASE play ID NAME SCORE | top | friends ID... | pay"
local PRIZE = 100
local SCORES = {
  id = "player",
  columns = { { "player", type = "integer" }, { "name", type = "string" }, "score" },
  keep = "best",
  ties = "competition",
}
local PAYMENTS = {
  id = "receipt",
  order = { "coins" },
  columns = { "receipt", { "player", type = "integer" }, "coins" },
  keep = "best",
  remember = math.huge, -- a prize's retry key has to outlast every rerun of `pay`
}

---Like `assert`, but the message gains no position.
---@generic T
---@param value T?
---@param message? any
---@return T
---@return any
local function need(value, message)
  return value or error(message, 0), message
end

---@type table<string, fun(store: hiscore.Store, weekly: hiscore.Periodic, ...: string)>
local commands = {}

function commands.play(store, weekly, player, name, score)
  local row = { player = player, name = name }
  row.score = need(tonumber(score), "the score must be a number, got " .. score)
  local places = {}
  for index, board in ipairs { need(weekly:current()), (need(store:board("all-time", SCORES))) } do
    local rank, outcome, code = board:submit(row)
    if outcome == "unchanged" then -- the old row stands, but under today's name
      need(board:update(player, { name = name }))
    end
    places[index] = code == "sealed" and "too late for" or ("#%d"):format((need(rank, outcome)))
  end
  print(("%s is %s this week and %s of all time"):format(name, places[1], places[2]))
end

function commands.top(store, weekly)
  local board, period = need(weekly:current())
  local layout = { last = 10, columns = { "rank", "name", "score" } }
  io.write(period.key, "\n", board:format(layout))
  io.write("\nAll time\n", need(store:board("all-time", SCORES)):format(layout))
end

function commands.friends(_, weekly, ...)
  for _, row in ipairs(need(weekly:current()):among { ... }) do
    print(("%d. %s %s (#%d this week)"):format(row.group_rank, row.name, row.score, row.rank))
  end
end

-- The row in `payments` is the payment: a player's coins are the sum of their rows. The seal keeps
-- a late score from changing the winners, and each prize has a retry key. So reruns and rivals pay
-- nothing twice, and a run that dies halfway is finished by the next. The retry key names a
-- position, so that erasing a winner who was paid does not free the prize for another.
function commands.pay(store, weekly)
  local board, period = weekly:previous(1)
  if not board then
    need(period == nil, period)
    return print("nobody played last week")
  end
  ---@cast period hiscore.Period
  need(board:seal())
  local payments = need(store:board("payments", PAYMENTS))
  local last_paid_rank = math.ceil(#board / 100) -- those who tie for it are all paid
  local position = 0
  for rank, player in board:each() do
    if rank > last_paid_rank then
      break
    end
    position = position + 1
    local id = type(player) == "number" and ("%d"):format(player) or player
    local payment = { receipt = period.key .. "/" .. id, player = player, coins = PRIZE }
    local result, outcome = payments:submit_once(period.key .. "/" .. position, payment)
    need(result ~= nil, outcome) -- a duplicate gives false if that receipt is not there
    if outcome == "added" then
      print(("paid %d coins to player %s for %s"):format(PRIZE, id, period.key))
    end
  end
end

---@param path? string
---@param command? string
---@param ... string
local function main(path, command, ...)
  local count = select("#", ...)
  local fits = { play = count == 3, top = count == 0, friends = count > 0, pay = count == 0 }
  need(path and path:find("^[^-]") and fits[command], USAGE)
  need(not not_built, not_built)
  local time =
    need(tonumber(os.getenv("SEASONS_TIME") or os.time()), "SEASONS_TIME must be a number")
  local store = need(require("hiscore.sqlite").open(path or ""))
  local weekly = require("hiscore.periodic").new {
    store = store,
    name = "weekly",
    every = "week",
    history = 8,
    board = SCORES,
    clock = function()
      return time
    end,
  }
  commands[command](store, weekly, ...)
end

-- Whatever goes wrong, Ctrl-C included, ends in one line and no stack trace.
local succeeded, message = pcall(main, ...)
if not succeeded then
  io.stderr:write(tostring(message):gsub("%c", " ") .. "\n")
  os.exit(1)
end
