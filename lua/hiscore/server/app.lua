-- What a running server holds: its game, its rates, and what it knows of the store's health.
local Game = require "hiscore.game.game"
local failure = require "hiscore.private.failure"
local http = require "hiscore.http"
local locations = require "hiscore.private.locations"
local new_rate = require "hiscore.server.rates"
local refusal = require "hiscore.server.refusal"
local secrets = require "hiscore.game.secrets"
local text = require "hiscore.private.text"

-- Every other request waits while one waits for the store, so this is shorter than a board's own.
local STORE_TIMEOUT = 2
local SECONDS_AFTER_FAILED_CHORE = 30
local OWNER_ONLY = tonumber("077", 8)
local CLASH = "the setting boards.NAME clashes with the store: PROBLEM. Undo the change, or use a "
  .. 'new name. Or stop every server, run "hiscore copy STORE before-NAME.db", '
  .. '"hiscore export STORE --board NAME NAME.csv" and "hiscore drop STORE --board NAME --yes", '
  .. 'start the server, make the file fit the new rules, and run "hiscore import NAME.csv STORE '
  .. "--board NAME\". The board's periods and the rows that are set aside are then only in the copy"

---@class hiscore.server.App
---@field config hiscore.server.Config
---@field store hiscore.Store its opener closes it
---@field game hiscore.game.Game
---@field log fun(line: string)
---@field news string lines on what the start created
---@field has_failed? boolean since it was last found healthy
---@field admin_hash? string
---@field count_request fun(network: string, now: integer)
---@field count_write fun(id: string, now: integer)
---@field count_new_player fun(network: string, now: integer)
---@field private is_remote boolean
---@field private timed_out_at number
---@field private chore_failed_at number
---@field private tidied_at? integer
---@field private known_id? string
---@field private id_read_at? integer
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
    raised.message = CLASH:gsub("%u+", words)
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
  local store = open_store(location)
  local has_started, game, is_new, created = pcall(Game.start, store, config.boards, log)
  if not has_started then
    store:close()
    error(with_way_out(game, location.name), 0)
  end
  return setmetatable({
    config = config,
    store = store,
    game = game,
    log = log,
    news = describe_new(location, is_new, created),
    admin_hash = admin_token and secrets.hash(admin_token),
    count_request = new_rate("requests a minute", limits.requests, 60),
    count_write = new_rate("writes a minute", limits.writes, 60),
    count_new_player = new_rate("new players an hour", limits.players, 3600),
    is_remote = location.kind == "redis",
    timed_out_at = -math.huge,
    chore_failed_at = -math.huge,
  }, App)
end

---Calls `work(owner, now)`, which can wait, so its failure is only logged. A store that hangs is
---then left alone for a while, since requests wait behind each try.
---@param work function
---@param owner table
---@param now integer
function App:do_chore(work, owner, now)
  if math.abs(now - self.chore_failed_at) > SECONDS_AFTER_FAILED_CHORE then
    local has_run, raised = pcall(work, owner, now)
    if not has_run then
      self.chore_failed_at = now
      self:note_failure(now)
      self.log("could not tidy the store: " .. text.printable(refusal.of(raised).note or ""))
    end
  end
end

---@param now integer
---@param is_idle boolean whether no request is waiting
function App:tidy(now, is_idle)
  if now ~= self.tidied_at and not self:is_resting(now, "POST") then
    self.tidied_at = now
    self:do_chore(self.game.tidy, self.game, now)
  end
  if is_idle and not self.is_remote then
    self.store:checkpoint() ---@diagnostic disable-line: undefined-field, invisible
  end
end

---@param is_fresh boolean or else it may be a second old
---@return string? # nil if the store cannot be read
function App:store_id(is_fresh)
  local now = os.time()
  if self:is_resting(now, "GET") then
    return nil
  elseif is_fresh or now ~= self.id_read_at then
    local is_read, id = pcall(self.game.id, self.game)
    self.known_id, self.id_read_at = is_read and id or nil, is_read and now or nil
    self:note_failure(now)
  end
  return self.known_id
end

---@param name string
---@return hiscore.game.Board
function App:board(name)
  local board = self.game:board(name)
  if board then
    return board
  end
  local names, problem = {}, "there is no board %s; the server has %s"
  for _, rules in ipairs(self.config.boards) do
    names[rules.name] = true
  end
  return failure.raise("not_found", problem, refusal.quote(name), refusal.choices(names))
end

---@param started_at integer when the request began
function App:note_failure(started_at)
  if os.time() - started_at >= STORE_TIMEOUT then
    self.timed_out_at = os.time()
  end
end

---After the store has kept one request waiting, those behind it are refused at once. Only SQLite's
---readers wait for nobody.
---@param now integer
---@param method string
---@return boolean
function App:is_resting(now, method)
  return math.abs(now - self.timed_out_at) <= 1 and (self.is_remote or method ~= "GET")
end

return App
