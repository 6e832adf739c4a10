-- What a running server holds: its game, its rates, and what it knows of the store's health.
local Game = require "hiscore.game.game"
local Verifiers = require "hiscore.server.verifiers"
local failure = require "hiscore.private.failure"
local http = require "hiscore.http"
local locations = require "hiscore.private.locations"
local new_rate = require "hiscore.server.rates"
local refusal = require "hiscore.server.refusal"
local secrets = require "hiscore.game.secrets"
local tasks = require "hiscore.private.tasks"
local text = require "hiscore.private.text"

-- A request that waits holds a connection, so this is shorter than a board's own.
local STORE_TIMEOUT = 2
local SECONDS_AFTER_FAILED_TIDY = 30
local OWNER_ONLY = tonumber("077", 8)
local CLASH = "the setting boards.SETTING clashes with the store: PROBLEM. Undo the change, or "
  .. 'use a new name. Or stop every server, run "hiscore copy STORE before-NAME.db", '
  .. '"hiscore export STORE --board NAME NAME.csv" and "hiscore drop STORE --board NAME --yes", '
  .. 'start the server, make the file fit the new rules, and run "hiscore import NAME.csv STORE '
  .. "--board NAME\". The board's periods and the rows that are set aside are then only in the copy"

---@class hiscore.server.App
---@field config hiscore.server.Config
---@field store hiscore.Store
---@field game hiscore.game.Game
---@field verifiers hiscore.server.Verifiers
---@field log fun(line: string)
---@field news string lines on what the start created
---@field has_failed? boolean since it was last found healthy
---@field registering integer new players who wait for their commit
---@field admin_hash? string
---@field admin_length? integer
---@field count_request fun(network: string, now: integer)
---@field count_write fun(id: string, now: integer)
---@field count_new_player fun(network: string, now: integer)
---@field count_new_board fun(network: string, now: integer)
---@field is_remote boolean
---@field store_id? string as it was last read; nil if that failed
---@field private is_reading_id? boolean
---@field private is_tidying? boolean
---@field private tidied_at? integer
---@field private tidy_failed_at number
local App = {}
App.__index = App

---@param location hiscore.Location
---@return hiscore.Store
local function open_store(location)
  if location.kind == "folder" then
    failure.raise("io", "the setting store must be an SQLite file or a Redis URL, not a folder")
  end
  location.kind = location.kind == "redis" and "redis" or "sqlite" -- whatever its name ends in
  local mask = http.umask(OWNER_ONLY) -- SQLite gives its other files the database's mode.
  local is_open, store = pcall(locations.open, location, "create", STORE_TIMEOUT)
  http.umask(mask)
  return is_open and store or error(store, 0)
end

---@param raised any by the start of a game
---@param store_name string
---@return any
local function with_way_out(raised, store_name)
  if type(raised) == "table" and raised.cause == "clash" then
    local word = store_name:find("[^%w/.:_-]") and "'" .. store_name:gsub("'", "'\\''") .. "'"
    local words = { NAME = raised.board, PROBLEM = raised.message, STORE = word or store_name }
    words.SETTING = raised.family or raised.board
    raised.message = CLASH:gsub("%u+", words)
      .. (raised.family and '. Do so for each member; "hiscore boards" lists them' or "")
  end
  return raised
end

---An operator who expected scores to be there then sees at once that they are not.
---@param location hiscore.Location
---@param is_new boolean
---@param created string[]
---@return string
local function describe_new(location, is_new, created)
  if is_new then
    local place = location.kind == "redis" and location.name or http.full_path(location.path)
    return ("Created a new store in %s\n"):format(text.printable(place))
  end
  return (table.concat(created, " "):gsub("(%S+) ?", 'Created the board "%1"\n'))
end

---@param config hiscore.server.Config
---@param admin_token? string
---@param log fun(line: string)
---@return hiscore.server.App
function App.open(config, admin_token, log)
  local location, limits = locations.locate(config.store), config.limits
  local store, verifiers = open_store(location), Verifiers.new(config)
  local has_started, game, is_new, created = pcall(Game.start, store, config.boards, log)
  if not has_started then
    verifiers:close()
    store:close()
    error(with_way_out(game, location.name), 0)
  end
  return setmetatable({
    config = config,
    registering = 0,
    store = store,
    game = game,
    verifiers = verifiers,
    log = log,
    news = describe_new(location, is_new, created),
    admin_hash = admin_token and secrets.hash(admin_token),
    admin_length = admin_token and #admin_token,
    count_request = new_rate("requests a minute", limits.requests, 60),
    count_write = new_rate("writes a minute", limits.writes, 60),
    count_new_player = new_rate("new players an hour", limits.players, 3600),
    count_new_board = new_rate("new boards an hour", limits.new_boards, 3600, "boards"),
    is_remote = location.kind == "redis",
    store_id = game:id(),
    tidy_failed_at = -math.huge,
  }, App)
end

---@param ending fun(id?: string) gets nil if the store cannot be read
function App:read_store_id(ending)
  tasks.start(function(is_read, id)
    self.store_id = is_read and id or nil
    ending(self.store_id)
  end, self.game.id, self.game)
end

---A failure is only logged, and then not at every second.
---@param now integer
function App:start_tidying(now)
  self.is_tidying, self.tidied_at = true, now
  tasks.start(function(has_run, raised)
    self.is_tidying = false
    if not has_run then
      self.tidy_failed_at = now
      self.log("could not tidy the store: " .. text.printable(refusal.of(raised).note or ""))
    end
  end, self.game.tidy, self.game, now)
end

---Starts the work that no request asks for, unless it is still under way.
---@param now integer
---@param is_idle boolean whether no request is waiting
function App:tick(now, is_idle)
  if not self.is_reading_id then
    self.is_reading_id = true
    self:read_store_id(function()
      self.is_reading_id = false
    end)
  end
  local may_retry = math.abs(now - self.tidy_failed_at) > SECONDS_AFTER_FAILED_TIDY
  if may_retry and now ~= self.tidied_at and not self.is_tidying then
    self:start_tidying(now)
  end
  if is_idle and not self.is_remote then
    self.store:checkpoint() ---@diagnostic disable-line: undefined-field, invisible
  end
end

---@param name string
---@return hiscore.game.Board
function App:board(name)
  return self.game:board(name) or self:refuse_board(name)
end

---@param name string
---@return any # never
function App:refuse_board(name)
  local family = self.game:family(name)
  if family then
    local advice = '"%s" is a family; name one of its boards, such as "%s1"'
    failure.raise("not_found", advice, name, family.stem)
  end
  local names, problem = {}, "there is no board %s; the server has %s"
  for _, rules in ipairs(self.config.boards) do
    names[rules.name] = true
  end
  return failure.raise("not_found", problem, refusal.quote(name), refusal.choices(names))
end

function App:close()
  self.verifiers:close()
  self.game:close()
  self.store:close()
end

return App
