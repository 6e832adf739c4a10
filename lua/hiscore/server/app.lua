-- What a running server holds: its store, boards, players and rates.
local Board = require "hiscore.server.board"
local Game = require "hiscore.server.game"
local Held = require "hiscore.server.held"
local Players = require "hiscore.server.players"
local failure = require "hiscore.cli.failure"
local http = require "hiscore.http"
local log = require "hiscore.server.log"
local new_rate = require "hiscore.server.rates"
local output = require "hiscore.cli.output"
local redefine = require "hiscore.server.redefine"
local redis_url = require "hiscore.private.redis.url"
local refusal = require "hiscore.server.refusal"
local secrets = require "hiscore.server.secrets"
local stores = require "hiscore.cli.stores"
local tables = require "hiscore.private.tables"

-- Every other request waits while one waits for the store, so this is shorter than a board's own.
local STORE_TIMEOUT = 2
local OWNER_ONLY = tonumber("077", 8)

---@class hiscore.server.App
---@field config hiscore.server.Config
---@field boards hiscore.server.Board[]
---@field players hiscore.server.Players
---@field game hiscore.server.Game
---@field news string lines on what the start created
---@field has_failed? boolean since it was last found healthy
---@field admin_hash? string
---@field count_request fun(network: string, now: integer)
---@field count_write fun(id: string, now: integer)
---@field count_new_player fun(network: string, now: integer)
---@field private by_name table<string, hiscore.server.Board>
---@field private store hiscore.Store
---@field private held hiscore.server.Held
---@field private is_remote boolean
---@field private timed_out_at number
---@field private known_id? string
---@field private id_read_at? integer
local App = {}
App.__index = App

---@param location hiscore.cli.Location
---@return hiscore.Store
local function open_store(location)
  if location.kind == "redis" then
    local options = redis_url(location.path)
    options.timeout = STORE_TIMEOUT
    return (failure.check(require("hiscore.redis").connect(options)))
  elseif location.kind == "folder" then
    failure.stop("the setting store must be an SQLite file or a Redis URL, not a folder")
  end
  local mask = http.umask(OWNER_ONLY) -- SQLite gives its other files the database's mode.
  local store, message, code = stores.sqlite().open(location.path, { timeout = STORE_TIMEOUT })
  http.umask(mask)
  return (failure.check(store, message, code))
end

---An operator who expected scores to be there then sees at once that they are not.
---@param location hiscore.cli.Location
---@param names string[] the store's boards before the start
---@param boards hiscore.server.BoardConfig[]
---@return string
local function describe_new(location, names, boards)
  if #names == 0 then
    local place = location.kind == "redis" and location.name or http.full_path(location.path)
    return ("Created a new store in %s\n"):format(output.printable(place))
  end
  local lines = {}
  for _, board in ipairs(boards) do
    if not tables.index_of(names, board.name) then
      lines[#lines + 1] = ('Created the board "%s"\n'):format(board.name)
    end
  end
  return table.concat(lines)
end

---Periods that are past `history` are dropped deep inside a submit.
---@param store table
local function log_drops(store)
  local drop = store.drop
  function store.drop(_, name)
    local is_dropped, message, code = drop(store, name)
    if is_dropped then
      log.line(("dropped the board %s, which is past its history"):format(name))
    end
    return is_dropped, message, code
  end
end

---@param config hiscore.server.Config
---@param admin_token? string
---@return hiscore.server.App
function App.open(config, admin_token)
  local location, limits = stores.locate(config.store), config.limits
  local store = stores.close_later(open_store(location))
  log_drops(store)
  local self = setmetatable({
    store = store,
    news = describe_new(location, store:names(), config.boards),
    config = config,
    boards = {},
    by_name = {},
    held = Held.new(store),
    admin_hash = admin_token and secrets.hash(admin_token),
    count_request = new_rate("requests a minute", limits.requests, 60),
    count_write = new_rate("writes a minute", limits.writes, 60),
    count_new_player = new_rate("new players an hour", limits.players, 3600),
    is_remote = location.kind == "redis",
    timed_out_at = -math.huge,
  }, App)
  local has_scores = false
  for i, opened in ipairs(redefine(store, config.boards)) do
    has_scores = has_scores or #opened > 0
    self.boards[i] = Board.new(store, config.boards[i], opened, self.held)
    self.by_name[config.boards[i].name] = self.boards[i]
  end
  self.players = Players.open(store, not has_scores)
    or failure.stop(
      '%s has scores but no board "_players"; restore it from a backup',
      location.name
    )
  self.game = Game.new(store, self.players)
  self.game:store_id()
  return self
end

---What waits for a moment without requests.
function App:tidy()
  log.report_dropped()
  if not self.is_remote then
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
    local is_read, id = pcall(self.game.store_id, self.game)
    self.known_id, self.id_read_at = is_read and id or nil, is_read and now or nil
    self:note_failure(now)
  end
  return self.known_id
end

---Whether the order in which a board gets its scores changes its rows.
---@param name? string
---@return boolean
function App:is_ordered(name)
  local board = self.by_name[name]
  return board ~= nil and board.config.options.keep == "last"
end

---@param name string
---@return hiscore.server.Board
function App:board(name)
  return self.by_name[name]
    or refusal.raise(
      "not_found",
      "there is no board %s; the server has %s",
      refusal.quote(name),
      refusal.choices(self.by_name)
    )
end

---Removes a player's rows from the whole store, so that none comes back with an old configuration.
---@param id string
function App:remove_rows(id)
  for _, board in ipairs(self.boards) do
    board:remove_all_time(id)
  end
  self.held:remove(id, function(name)
    return name ~= "_players" and not self.by_name[name]
  end)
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
