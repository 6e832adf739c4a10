-- Reads a server's configuration, checks every setting and fills in the defaults.
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
local http = require "hiscore.http"
local periodic = require "hiscore.periodic"
local tables = require "hiscore.private.tables"

local config = {}

-- A score may be stamped this many seconds ahead of the server's clock.
config.MOST_SECONDS_AHEAD = 60

local DEFAULT = { store = "hiscore.db", boards = { arcade = {} } }
local LIMITS = {
  body = 16384,
  connections = 1000,
  max_players = 1000000,
  name = 24,
  players = 60,
  requests = 600,
  rows = 100,
  string = 64,
  timeout = 10,
  writes = 120,
}
local TYPES = {
  boards = "table",
  check_name = "function",
  check_score = "function",
  limits = "table",
  proxies = "table",
  store = "string",
  tls = "table",
}
local BOARD_TYPES = {
  capacity = "number",
  columns = "table",
  epoch = "number",
  every = "table",
  grace = "number",
  groups = "table",
  history = "number",
  keep = "string",
  order = "table",
  remember = "number",
  ties = "string",
  utc_offset = "number or function",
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
}

---@class hiscore.server.Schedule
---@field name string "day", "week", "month", or such as "3600s"
---@field options hiscore.PeriodicOptions without a store

---@class hiscore.server.BoardConfig
---@field name string
---@field options hiscore.Options with the id column
---@field schedules hiscore.server.Schedule[]
---@field grace number
---@field remember number
---@field writers "players"|"admin"

---@class hiscore.server.Config
---@field store string
---@field boards hiscore.server.BoardConfig[] in order of name
---@field limits table<string, number>
---@field proxies string ranges, as `hiscore.http` packs them
---@field tls? { certificate: string, key: string } PEM
---@field check_name? function
---@field check_score? function

---@param setting string
---@param format string
---@return any # never
local function refuse(setting, format, ...)
  return failure.stop("the setting %s %s", setting, format:format(...))
end

---@param prefix string
---@param given table
---@param types table<string, string|number> a number stands for its type
local function check_types(prefix, given, types)
  for name, value in pairs(given) do
    local wanted = type(types[name]) == "number" and "number" or types[name] --[[@as string?]]
    if not wanted then
      local is_flag = name == "port" or name == "bind"
      refuse(
        prefix .. tostring(name),
        "is unknown; %s",
        is_flag and HINTS[name] or "docs/server.md lists them all"
      )
    elseif not wanted:find(type(value), 1, true) then
      local hint = HINTS[name] and "; " .. HINTS[name] or ""
      refuse(prefix .. name, "must be a %s, not a %s%s", wanted, type(value), hint)
    end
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
---@param make function
---@param options table
---@return any
local function try(setting, make, options)
  local is_made, made = pcall(make, options)
  return is_made and made or refuse(setting, "is wrong: %s", failure.describe(made))
end

---Also calls a `utc_offset` that is a function, which would otherwise fail only in a request.
---@param options hiscore.PeriodicOptions
---@return hiscore.Period
local function present_period(options)
  return periodic.new(options):period(os.time())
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
  options = try(setting, hiscore.new, options):options()
  if options.keep == "all" and not options.capacity then
    refuse(setting .. ".capacity", 'is needed with keep = "all"')
  elseif table.concat(options.groups or {}):find(":", 1, true) then
    refuse(setting .. ".groups", 'cannot hold a name with ":", which ends it in a query')
  end
  options.capacity = given.capacity -- even math.huge, which lifts the stored one
  return options
end

---@param setting string
---@param given table
---@return hiscore.server.Schedule[]
local function schedules_of(setting, given)
  local schedules, is_taken, is_used = {}, {}, {}
  check_list(setting .. ".every", given.every or {})
  for i, every in ipairs(given.every or {}) do
    local is_seconds = type(every) == "number"
    local options = {
      every = every,
      history = given.history,
      epoch = is_seconds and given.epoch or nil,
      utc_offset = not is_seconds and given.utc_offset or nil,
      week_start = every == "week" and given.week_start or nil,
    }
    try(setting, present_period, options)
    for name in pairs(options) do
      is_used[name] = true
    end
    if is_taken[is_seconds or every] then -- their keys would be alike
      refuse(setting .. ".every", "may hold each kind of period once")
    end
    is_taken[is_seconds or every] = true
    schedules[i] = { name = is_seconds and ("%ds"):format(every) or every, options = options }
  end
  for _, name in ipairs { "epoch", "utc_offset", "week_start" } do
    if given[name] and not is_used[name] then
      refuse(setting .. "." .. name, "does not go with any period in every")
    end
  end
  return schedules
end

---@param name any
---@param given any
---@return hiscore.server.BoardConfig
local function board_config(name, given)
  local setting = "boards." .. tostring(name)
  if type(name) ~= "string" then
    refuse("boards", "needs a name for each board; %s", HINTS.boards)
  elseif #name > 64 or not name:find("^[a-z0-9][a-z0-9_-]*$") then
    refuse(
      setting,
      'needs a name of up to 64 of a-z, 0-9, "_" and "-", not starting with those two'
    )
  elseif type(given) ~= "table" then
    refuse(setting, "must be a table, not a %s", type(given))
  end
  check_types(setting .. ".", given, BOARD_TYPES)
  local options, grace = board_options(setting, given), given.grace or 3600
  local writers = given.writers or options.keep == "sum" and "admin" or "players"
  if writers ~= "players" and writers ~= "admin" then
    refuse(setting .. ".writers", 'must be "players" or "admin"')
  elseif grace < 0 or grace ~= grace then
    refuse(setting .. ".grace", "must be 0 or more")
  end
  local remember = options.remember or (7 * 86400)
  -- A token must outlast its score's `played_at` by that long, even if it was spent before it.
  options.remember = remember + config.MOST_SECONDS_AHEAD
  return {
    name = name,
    options = options,
    schedules = schedules_of(setting, given),
    grace = grace,
    remember = remember,
    writers = writers,
  }
end

---@param given table
---@return table<string, number>
local function limits_of(given)
  check_types("limits.", given, LIMITS)
  local limits = {}
  for name, default in pairs(LIMITS) do
    limits[name] = given[name] or default
    if limits[name] ~= math.huge and not (limits[name] >= 1 and limits[name] % 1 == 0) then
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
  local has_run, given = pcall(chunk or failure.stop("%s", problem))
  if not has_run then
    failure.stop("%s", tostring(given))
  elseif type(given) ~= "table" then
    failure.stop('%s must end in "return { ... }"', path)
  end
  return given
end

---@param path? string
---@return hiscore.server.Config
function config.read(path)
  local given = path and run_file(path) or {}
  check_types("", given, TYPES)
  local checked = {
    store = given.store or DEFAULT.store,
    boards = {},
    limits = limits_of(given.limits or {}),
    proxies = ranges_of(given.proxies or {}),
    tls = given.tls and read_tls(given.tls),
    check_name = given.check_name,
    check_score = given.check_score,
  }
  for name, board in pairs(given.boards or DEFAULT.boards) do
    table.insert(checked.boards, board_config(name, board))
  end
  if #checked.boards == 0 then
    refuse("boards", "needs a board, such as { arcade = {} }")
  end
  table.sort(checked.boards, function(a, b)
    return a.name < b.name
  end)
  return checked
end

return config
