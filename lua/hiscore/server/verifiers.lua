-- Runs the programs that play scores again, a few at a time, and holds their answers against the
-- claims. A request waits for its own verifier alone.
local http = require "hiscore.http"
local input = require "hiscore.server.input"
local json = require "hiscore.private.json"
local reply = require "hiscore.server.reply"
local rules = require "hiscore.game.rules"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"

local MOST_WAITING = 100 -- Each holds a replay in memory.
local MOST_STARTED_EARLY = 16
local MOST_QUOTED = 400
-- Any other variable may be a secret.
local INHERITED = "HOME LANG LC_ALL LD_LIBRARY_PATH LUA_CPATH PATH TMPDIR TZ"

---@alias hiscore.server.Keeper { descriptor: integer?, pid: integer? }

---@class hiscore.server.Verifiers
---@field private limits table<string, number>
---@field private variables string each ends in a NUL
---@field private idle hiscore.server.Keeper[]
---@field private running integer
---@field private line hiscore.Task[]
---@field private is_waiting table<string, true> by player
local Verifiers = {}
Verifiers.__index = Verifiers

---@param keeper hiscore.server.Keeper
---@return hiscore.server.Keeper # the same, with a new process if one can be had
local function restart(keeper)
  if keeper.descriptor then
    http.end_keeper(keeper.descriptor, keeper.pid)
  end
  keeper.descriptor, keeper.pid = http.start_keeper()
  return keeper
end

---Call it before any board is read, since each keeper is a copy of the process.
---@param config hiscore.server.Config
---@return hiscore.server.Verifiers
function Verifiers.new(config)
  local self = { limits = config.limits, idle = {}, running = 0, line = {}, is_waiting = {} }
  -- After a Lua's own paths come ours, under which any finds `hiscore.verify`.
  self.variables = "LUA_PATH=" .. (os.getenv("LUA_PATH") or ";") .. ";" .. package.path .. "\0"
  for name in INHERITED:gmatch("%S+") do
    local value = os.getenv(name)
    self.variables = self.variables .. (value and name .. "=" .. value .. "\0" or "")
  end
  for _, board in ipairs(config.boards) do
    while board.verify and #self.idle < math.min(config.limits.verifiers, MOST_STARTED_EARLY) do
      table.insert(self.idle, restart {})
    end
  end
  return setmetatable(self, Verifiers)
end

function Verifiers:close()
  for _, keeper in ipairs(self.idle) do
    if keeper.descriptor then
      http.end_keeper(keeper.descriptor, keeper.pid)
    end
  end
  self.idle = {}
end

---@param text string that a verifier printed
---@return string # short, and on one line
local function excerpt(text)
  return text:sub(1, MOST_QUOTED):gsub("%s+", " "):match("^.*%S") or ""
end

---@param note string
---@param seconds? string until the game should try again; within `grace`, or its day may close
---@return any # never
local function give_up(note, seconds)
  local message = "the server could not verify that; try again later"
  error({
    code = "unavailable",
    cause = "verifier",
    message = message,
    note = note,
    headers = { ["Retry-After"] = seconds or "300" },
  })
end

---@private
---@param player string
---@return hiscore.server.Keeper
function Verifiers:take_turn(player)
  if self.running < self.limits.verifiers then
    self.running = self.running + 1
    return table.remove(self.idle) or {}
  elseif self.is_waiting[player] then
    local message, headers =
      "another of your scores waits to be verified", { ["Retry-After"] = "1" }
    error({ code = "rate_limited", cause = "verifying", message = message, headers = headers })
  elseif #self.line >= MOST_WAITING then
    give_up("too many scores wait for a verifier", "5")
  end
  self.line[#self.line + 1], self.is_waiting[player] = tasks.current(), true
  local keeper = tasks.wait()
  self.is_waiting[player] = nil
  return keeper
end

---@param descriptor integer
---@return string|false|nil problem, string? output, string? errors
local function await_report(descriptor)
  local task = tasks.current()
  if not task then
    return http.report(descriptor, true)
  end
  tasks.poll(function()
    local problem, output, errors = http.report(descriptor)
    if problem == nil then
      return math.huge, descriptor
    end
    tasks.wake(task, problem, output, errors)
  end)
  return tasks.wait()
end

---@private
---@param command string[]
---@param player string
---@param text string its input
---@return string output
function Verifiers:run(command, player, text)
  local words, limits = table.concat(command, "\0") .. "\0" .. self.variables, self.limits
  local keeper, problem, output, errors = self:take_turn(player), nil, nil, nil
  for _ = 1, 2 do -- A keeper that has died shows only now.
    local descriptor = keeper.descriptor
    if
      descriptor
      and http.order(descriptor, words, #command, text, limits.verify_seconds, limits.verify_memory)
    then
      problem, output, errors = await_report(descriptor)
      break
    end
    restart(keeper)
  end
  if self.line[1] then
    tasks.wake(table.remove(self.line, 1), keeper)
  else
    self.idle[#self.idle + 1], self.running = keeper, self.running - 1
  end
  if problem ~= "" then
    local said = errors and errors ~= "" and ": " .. excerpt(errors) or ""
    give_up("the verifier " .. (problem or "could not be run") .. said)
  end
  return output --[[@as string]]
end

---@param run hiscore.game.Run
---@param given table
---@return boolean
local function agrees(run, given)
  local board = run.board
  for _, key in ipairs(board.rules.options.order) do
    if given[key:match("^(.*) ")] == nil then
      return false
    end
  end
  -- As they would be stored, since a time or a long integer may come as a string.
  local row = tables.merged(run.values, given)
  row.player = run.player
  local has_run, as_stored = pcall(board.check_row, row)
  for name in pairs(given) do
    local is_column = input.columns(board)[name] ~= nil
    if not (has_run and as_stored and is_column) or as_stored[name] ~= run.values[name] then
      return false
    end
  end
  return true
end

---Raises "refused" with the cause "unverified", unless the verifier gives the run's values. The
---failure's `note` has both sides.
---@param command string[]
---@param run hiscore.game.Run
---@param now integer
function Verifiers:check(command, run, now)
  local board = run.board
  local columns, periods = rules.own_columns(board.rules.options), {}
  for _, name in ipairs(run.names) do
    local part = board:find_part(name:match("@.*@(.*)"), now)
    if part and part.period then
      local period = reply.object("key", part.period.key, "seed", board:seed(part, now))
      periods[#periods + 1] = ('"%s":%s'):format(part.schedule.name, period)
    end
  end
  local claimed = json.row_encoder(columns, reply.quote)(run.values)
  -- stylua: ignore
  local line = reply.object(
    "board", board.rules.name,
    "player", run.player,
    "values", { claimed },
    "played_at", run.played_at,
    "periods", { "{" .. table.concat(periods, ",") .. "}" }
  )
  local output = self:run(command, run.player, line .. "\n" .. run.replay)
  local answer, quoted = input.decode(output) or {}, excerpt(output)
  local reason = type(answer.refused) == "string" and answer.refused
  if not reason and type(answer.values) ~= "table" then
    give_up("the verifier printed no answer: " .. quoted)
  elseif reason or not agrees(run, answer.values) then
    local is_plain = reason and #reason <= MOST_QUOTED and reason:find("^[ -~]+$")
    error({
      code = "refused",
      cause = "unverified",
      message = is_plain and reason or "the replay does not give that score",
      note = ("%s claimed %s, but the verifier gave %s"):format(run.player, claimed, quoted),
    })
  end
end

return Verifiers
