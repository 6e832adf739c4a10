-- Reads a server's configuration, checks every setting and fills in the defaults.
local Replays = require "hiscore.game.replays"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local http = require "hiscore.http"
local option_problem = require("hiscore.private.options").problem
local parse_value = require("hiscore.private.text").parse_value
local rules = require "hiscore.game.rules"
local tables = require "hiscore.private.tables"

local DEFAULT = { store = "hiscore.db", boards = { arcade = {} } }
local LIMITS = {
  boards = 10000,
  body = 16384,
  connections = 1000,
  max_players = 1000000,
  name = 24,
  new_boards = 60,
  players = 60,
  replay = 256 * 1024,
  requests = 600,
  rows = 100,
  string = 64,
  timeout = 10,
  verifiers = 2,
  verify_memory = 512 * 1024 * 1024,
  verify_seconds = 5,
  writes = 120,
}
local TYPES = {
  boards = "table",
  check_name = "function",
  check_score = "function",
  limits = "table",
  proxies = "table",
  store = "string",
  title = "string",
  tls = "table",
}
local BOARD_TYPES = {
  capacity = "number",
  closes = "number or string",
  columns = "table",
  epoch = "number",
  every = "table",
  grace = "number",
  groups = "table",
  history = "number",
  keep = "string",
  opens = "number or string",
  order = "table",
  remember = "number",
  replays = "string",
  ties = "string",
  title = "string",
  utc_offset = "number or function",
  verify = "table",
  week_start = "string",
  writers = "string",
}
-- The way out of mistakes that are common in a first configuration.
local HINTS = {
  bind = "give it as --bind ADDRESS",
  boards = "write it like { arcade = {} }",
  columns = 'write it like { "score", "level" }',
  every = 'write it like { "day" }',
  groups = 'write it like { "country" }',
  order = 'write it like { "time asc" }',
  port = "give it as --port N",
  proxies = 'write it like { "127.0.0.1" }',
  verify = 'write it like { "lua", "verify.lua" }',
}

---@class hiscore.server.Config
---@field store string
---@field boards hiscore.game.Rules[] and families, in order of name
---@field title? string
---@field limits table<string, number>
---@field most_body_bytes number with a replay, if any board takes one
---@field proxies string ranges, as `hiscore.http` packs them
---@field tls? { certificate: string, key: string } PEM
---@field check_name? function
---@field check_score? function

---@param setting string
---@param format string
---@return any # never
local function refuse(setting, format, ...)
  return failure.raise("invalid", "the setting %s %s", setting, format:format(...))
end

---@param prefix string
---@param given table
---@param types table<string, string>
local function check_types(prefix, given, types)
  local problem, name, wanted = option_problem(given, types)
  if wanted then
    local hint = HINTS[name] and "; " .. HINTS[name] or ""
    refuse(prefix .. name, "must be a %s, not a %s%s", wanted, type(given[name]), hint)
  elseif problem then
    local hint = (name == "port" or name == "bind") and HINTS[name]
    refuse(prefix .. tostring(name), "is unknown; %s", hint or "docs/server.md lists them all")
  end
end

---@param setting string
---@param list table
local function check_list(setting, list)
  for key in pairs(list) do
    if type(key) ~= "number" or key < 1 or key > #list then
      refuse(setting, "must be a list")
    end
  end
end

---The library's own message says which option is wrong.
---@param setting string
---@param call function
---@return any
local function try(setting, call, ...)
  local has_run, result = pcall(call, ...)
  return has_run and result
    or refuse(setting, "is wrong: %s", type(result) == "table" and result.mistake or result)
end

---@param setting string
---@param given table
---@return hiscore.Options
local function board_options(setting, given)
  local options = { id = "player", keep = given.keep or "best" }
  for _, name in ipairs { "capacity", "groups", "order", "remember", "ties" } do
    options[name] = given[name]
  end
  if given.columns then
    check_list(setting .. ".columns", given.columns)
    options.columns = { "player" } ---@type (string|table)[]
    for i, column in ipairs(given.columns) do
      if (type(column) == "table" and column[1] or column) == "player" then
        refuse(setting .. ".columns", 'must leave out "player", which the server adds')
      elseif type(column) == "table" and column.type == "duration" then
        column = tables.merged({ min = 0 }, column) -- or a negative lap would be the best
      end
      options.columns[i + 1] = column
    end
  end
  options = try(setting, hiscore._internal.stores.check_options, options)
  if options.keep == "all" and not options.capacity then
    refuse(setting .. ".capacity", 'is needed with keep = "all"')
  elseif options.keep == "first" and options.capacity then
    refuse(setting .. ".capacity", 'would give a second try under keep = "first"')
  elseif table.concat(options.groups or {}):find(":", 1, true) then
    refuse(setting .. ".groups", 'cannot hold a name with ":", which ends it in a query')
  end
  options.capacity = given.capacity -- even math.huge, which lifts the stored one
  return options
end

---@param setting string
---@param given table
local function check_periods(setting, given)
  local is_taken, is_used, history = {}, {}, given.history or 0
  check_list(setting .. ".every", given.every or {})
  for _, every in ipairs(given.every or {}) do
    local is_seconds = type(every) == "number"
    if is_taken[is_seconds or every] then -- their keys would be alike
      refuse(setting .. ".every", "may hold each kind of period once")
    end
    is_taken[is_seconds or every], is_used[is_seconds and "epoch" or "utc_offset"] = true, true
  end
  is_used.week_start = is_taken.week
  for _, name in ipairs { "epoch", "utc_offset", "week_start" } do
    if given[name] and not is_used[name] then
      refuse(setting .. "." .. name, "does not go with any period in every")
    end
  end
  if history < 0 or history ~= math.huge and history % 1 ~= 0 then
    refuse(setting .. ".history", "must be a whole number from 0 up, or math.huge")
  end
end

---@param setting string
---@param given table
---@param options hiscore.Options gain the replays' column
---@return ("public"|"private")?
local function replays_of(setting, given, options)
  local replays = given.replays or given.verify and "private"
  if not replays then
    return nil
  elseif replays ~= "public" and replays ~= "private" then
    refuse(setting .. ".replays", 'must be "public" or "private"')
  elseif given.verify and (options.keep == "sum" or options.keep == "all") then
    refuse(
      setting .. ".verify",
      'does not go with keep = "%s", where one replay could count again and again',
      options.keep
    )
  end
  check_list(setting .. ".verify", given.verify or {})
  for i = 1, given.verify and math.max(#given.verify, 1) or 0 do
    if type(given.verify[i]) ~= "string" or given.verify[i]:find("\0", 1, true) then
      refuse(setting .. ".verify", "must list a program and its arguments; %s", HINTS.verify)
    end
  end
  for _, column in ipairs(options.columns) do
    if column[1] == "replay" or column[1] == Replays.COLUMN then
      refuse(setting .. ".columns", 'must leave out "%s", which the server adds', column[1])
    end
  end
  Replays.add_column(options)
  try(setting, hiscore._internal.stores.check_options, options)
  return replays
end

---@param setting string
---@param title? string
---@return string?
local function checked_title(setting, title)
  if title and not (title:find("%S") and hiscore.fold(title) and not title:find("%c")) then
    refuse(setting, "must be a line of UTF-8 text")
  end
  return title
end

---@param setting string
---@param given? string|number
---@return integer?
local function time_of(setting, given)
  local time = given and parse_value({ setting, type = "time" }, tostring(given))
  if given and not time then
    refuse(setting, 'must be a Unix time, or a time such as "2027-03-05T18:00:00Z"')
  end
  return time --[[@as integer?]]
end

---@param name any
---@param given any
---@return hiscore.game.Rules
local function board_config(name, given)
  local setting = "boards." .. tostring(name)
  if type(name) ~= "string" then
    refuse("boards", "needs a name for each board; %s", HINTS.boards)
  elseif not rules.is_name((name:gsub("%*$", "0"))) then
    local wanted = 'up to 128 of a-z, 0-9, "_" and "-", not starting with those two'
    refuse(setting, 'needs a name of %s; a family\'s ends in "*"', wanted)
  elseif type(given) ~= "table" then
    refuse(setting, "must be a table, not a %s", type(given))
  end
  check_types(setting .. ".", given, BOARD_TYPES)
  local options, grace = board_options(setting, given), given.grace or 0
  local writers = given.writers or options.keep == "sum" and "admin" or "players"
  if writers ~= "players" and writers ~= "admin" then
    refuse(setting .. ".writers", 'must be "players" or "admin"')
  elseif grace < 0 or grace ~= grace then
    refuse(setting .. ".grace", "must be 0 or more")
  end
  check_periods(setting, given)
  local settings = tables.merged(given, {
    writers = writers,
    replays = replays_of(setting, given, options),
    title = checked_title(setting .. ".title", given.title),
    opens = time_of(setting .. ".opens", given.opens),
    closes = time_of(setting .. ".closes", given.closes),
  })
  if (settings.closes or math.huge) <= (settings.opens or -math.huge) then
    refuse(setting .. ".closes", "must be later than opens")
  end
  local made, problem = rules.new(name, options, settings)
  made = made or refuse(setting, "is wrong: %s", problem)
  -- A retry key must outlast its score's `played_at` by that long, even if it was spent before it.
  options.remember = made.remember + rules.MOST_SECONDS_AHEAD
  for _, schedule in ipairs(made.schedules) do -- This tries a `utc_offset` that is a function.
    try(setting, schedule.calendar.number_at, schedule.calendar, os.time())
  end
  return made
end

---@param given table
---@return table<string, number>
local function limits_of(given)
  local limits, types = tables.merged(LIMITS, given), {}
  for name in pairs(LIMITS) do
    types[name] = "number"
  end
  check_types("limits.", given, types)
  for name in pairs(limits) do
    local is_whole = limits[name] == math.huge or limits[name] >= 1 and limits[name] % 1 == 0
    if not (is_whole or name == "verify_seconds" and limits[name] > 0) then
      refuse("limits." .. name, "must be a whole number from 1 up, or math.huge")
    end
  end
  return limits
end

---@param given table
---@return { certificate: string, key: string }
local function read_tls(given)
  check_types("tls.", given, { certificate = "string", key = "string" })
  local tls = {}
  for _, name in ipairs { "certificate", "key" } do
    local file, message = io.open(given[name] or refuse("tls." .. name, "is missing"), "rb")
    if file then
      tls[name], message = file:read("*a")
      file:close()
    end
    if not tls[name] then
      refuse("tls." .. name, "must be the path of a PEM file: %s", message)
    end
  end
  return tls
end

---@param proxies table
---@return string
local function ranges_of(proxies)
  local ranges = {}
  check_list("proxies", proxies)
  for i, proxy in ipairs(proxies) do
    local address, bits = tostring(proxy):match("^(.*)/(%d%d?%d?)$")
    ranges[i] = http.range(address or tostring(proxy), bits and tonumber(bits) --[[@as integer?]])
      or refuse("proxies", 'must list addresses or ranges, such as "127.0.0.1" or "10.0.0.0/8"')
  end
  return table.concat(ranges)
end

---@param path string
---@return table
local function run_file(path)
  local chunk, problem = loadfile(path)
  local has_run, given = pcall(chunk or failure.raise("invalid", "%s", problem))
  if not has_run then
    failure.raise("invalid", "%s", tostring(given))
  elseif type(given) ~= "table" then
    failure.raise("invalid", '%s must end in "return { ... }"', path)
  end
  return given
end

---@param path? string
---@return hiscore.server.Config
return function(path)
  local given = path and run_file(path) or {}
  check_types("", given, TYPES)
  local checked = {
    store = given.store or DEFAULT.store,
    title = checked_title("title", given.title),
    boards = {},
    limits = limits_of(given.limits or {}),
    proxies = ranges_of(given.proxies or {}),
    tls = given.tls and read_tls(given.tls),
    check_name = given.check_name,
    check_score = given.check_score,
  }
  local in_base64 = 0
  for name, board in pairs(given.boards or DEFAULT.boards) do
    table.insert(checked.boards, board_config(name, board))
    in_base64 = (board.replays or board.verify) and checked.limits.replay * 4 / 3 + 4 or in_base64
  end
  checked.most_body_bytes = checked.limits.body + in_base64
  if #checked.boards == 0 then
    refuse("boards", "needs a board, such as { arcade = {} }")
  end
  table.sort(checked.boards, function(a, b)
    return a.name < b.name
  end)
  return checked
end
