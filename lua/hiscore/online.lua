-- A game's side of `hiscore serve`. It is one file that needs no other part of hiscore, so that
-- hosts without C can use it.
--
-- The save is JSON: {"version": 1, "servers": {URL: ACCOUNT}}, with the fields of ACCOUNT below.
local online = {}

local SAVE_VERSION = 1
local MOST_QUEUED, MOST_BYTES, MOST_LISTINGS, READS_A_SECOND = 1000, 16000, 64, 2
local LONGEST_BOARD_NAME = 64 -- as on the server
-- In seconds.
local PATIENCE, LONGEST_BACK_OFF, LONGEST_RETRY_AFTER = 30, 60, 3600
local REFRESH_AFTER, STALE_AFTER = 15, 30

-- The types of fields. One with "?" may be absent.
local OPTIONS = {
  url = "string",
  name = "string?",
  request = "function",
  load = "function",
  save = "function",
  json = "table?",
}
local QUERY = {
  first = "number?",
  count = "number?",
  around = "string?",
  among = "table?",
  group = "string?",
  period = "string?",
}
local ACCOUNT = {
  token = "string?",
  name = "string?", -- outlives a token that the server forgot
  banned = "boolean?",
  serial = "number", -- how many scores were ever queued
  queue = "table?", -- of jobs; some encoders write an empty list as null
}
local JOBS = {
  -- The values are JSON text already, since hosts' encoders drop digits.
  score = { kind = "string", board = "string", values = "string", at = "number", key = "string" },
  rename = { kind = "string", name = "string" },
  erase = { kind = "string" },
}

-- The server's refusals. A proxy or a captive portal can send any status, but not with its code.
local STATUSES = {
  bad_request = 400,
  unauthorized = 401,
  banned = 403,
  forbidden = 403,
  not_found = 404,
  too_large = 413,
  clock = 422,
  expired = 422,
  invalid = 422,
  refused = 422,
  sealed = 422,
}

---@alias hiscore.online.Request { method: string, url: string, headers: table, body: string? }
---A failure is `done(nil, message)`. The names of the headers are in lower case.
---@alias hiscore.online.Done fun(status: integer?, body: string?, headers: table<string, string>?)
---@alias hiscore.online.OnResult fun(result: any, message: string?, code: string?)

---@class hiscore.online.Options
---@field url string
---@field name? string of a new player; default "Player"
---@field request fun(request: hiscore.online.Request, done: hiscore.online.Done)
---@field load fun(): string?, string? the save; nil if there is none; or nil and a message
---@field save fun(text: string): any, string? true once all of it is kept, or nil and a message
---@field json? { encode: (fun(value: any): string), decode: fun(text: string): any }

---@class hiscore.online.Reply
---@field status? integer
---@field body table empty unless the reply was a JSON object
---@field message string what to say if it is not a success
---@field code? string of one of the server's refusals
---@field is_final? boolean whether a repeat would only meet the same refusal
---@field retry_after? number

---@param what string
---@param fields any
---@param types table<string, string>
---@return string? complaint
local function misfit(what, fields, types)
  if type(fields) ~= "table" then
    return ("%s must be a table, not %s"):format(what, type(fields))
  end
  for name in pairs(fields) do
    if not types[name] then
      return ("unknown field %q in %s"):format(tostring(name), what)
    end
  end
  for name, wanted in pairs(types) do
    local found = type(fields[name])
    if found ~= wanted:match("%a+") and not (found == "nil" and wanted:find("?", 1, true)) then
      return ("%s must be a %s, not %s"):format(name, wanted:match("%a+"), found)
    end
  end
end

---Blames the caller of the function that calls this.
---@param complaint string|false|nil
local function raise_if(complaint)
  if complaint then
    error(complaint, 3)
  end
end

---@param number number
---@return string
local function digits(number)
  if math.type and math.type(number) == "integer" then
    return ("%d"):format(number)
  end
  return (("%.17g"):format(number):gsub("[^%w+-]+", ".")) -- whatever the locale's decimal point
end

---@param text string
---@return string
local function escape(text)
  local escaped = text:gsub("[^A-Za-z0-9_-]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end)
  return escaped
end

---@param json table
---@param text any
---@return table # empty unless the text is a JSON object
local function decode(json, text)
  local is_decoded, value = pcall(json.decode, text)
  return is_decoded and type(value) == "table" and value or {}
end

---A clock that was set back ends every wait, rather than stretch it.
---@param seconds number
---@param since integer
---@return boolean
local function have_passed(seconds, since)
  local now = os.time()
  return now < since or now >= since + seconds
end

---Carries one request at a time. Writes have one and reads another, so neither holds up the other.
---@class hiscore.online.Lane
---@field failures integer
---@field paused_at integer
---@field pause number
---@field problem? string
---@field flight? { sent_at: integer, answer: table?, handle: fun(reply: hiscore.online.Reply) }
local Lane = {}
Lane.__index = Lane

---@return hiscore.online.Lane
function Lane.new()
  return setmetatable({ failures = 0, paused_at = 0, pause = 0 }, Lane)
end

---@param problem? string
---@param retry_after? number
function Lane:back_off(problem, retry_after)
  self.pause = math.min(2 ^ self.failures, LONGEST_BACK_OFF)
  if retry_after and retry_after > self.pause then
    self.pause = math.min(retry_after, LONGEST_RETRY_AFTER)
  end
  self.failures, self.paused_at, self.problem = self.failures + 1, os.time(), problem
end

function Lane:recover()
  self.failures, self.pause, self.problem = 0, 0, nil
end

---Handles the reply if it has come, or is overdue.
---@param json table
---@return boolean is_free whether a request may start
function Lane:receive(json)
  local flight = self.flight
  if flight and (flight.answer or have_passed(PATIENCE, flight.sent_at)) then
    self.flight = nil
    local answer = flight.answer or { body = "timeout" }
    local status, body = answer.status, answer.status and decode(json, answer.body) or {}
    local reason = type(body.error) == "string" and body.error
    local code = reason and STATUSES[body.code] == status and body.code or nil
    flight.handle {
      status = status,
      body = body,
      code = code,
      is_final = code and code ~= "unauthorized" and code ~= "clock",
      retry_after = tonumber(answer.headers and answer.headers["retry-after"] or ""),
      message = reason
        or status and "something other than the server answered, with status " .. status
        or "cannot reach the server: " .. tostring(answer.body),
    }
  end
  return not self.flight and have_passed(self.pause, self.paused_at)
end

---@class hiscore.Online
---@field package options hiscore.online.Options
---@field package url string
---@field package json table
---@field package saved table the whole save
---@field package account table this URL's part of it
---@field package is_unsaved? boolean
---@field package refusal? string of the last job that was finished
---@field package salt string
---@field package listeners table<table, hiscore.online.OnResult> by job
---@field package due fun()[] calls of listeners
---@field package writes hiscore.online.Lane
---@field package reads hiscore.online.Lane
---@field package listings table<string, table> by path
---@field package edition integer goes up when this player changes what the boards show
---@field package turn integer orders the calls of `rows` and the reads
---@field package read_second? integer
---@field package read_count? integer in that second
local Client = {}
Client.__index = Client

---@package
---@return string? problem
function Client:store()
  local has_run, result, problem = pcall(function()
    return self.options.save(self.json.encode(self.saved))
  end)
  if not (has_run and result) then
    return "cannot write the online save: " .. tostring(problem or result)
  end
  self.is_unsaved = false
end

---@package
---@param lane hiscore.online.Lane
---@param call { method: string, path: string, body: string?, key: string? }
---@param handle fun(reply: hiscore.online.Reply) called once, from a later `update`
function Client:send(lane, call, handle)
  local flight, token = { sent_at = os.time(), handle = handle }, self.account.token
  lane.flight = flight
  local function done(status, body, headers)
    flight.answer = flight.answer or { status = status, body = body, headers = headers }
  end
  local headers = {
    ["Authorization"] = token and "Bearer " .. token,
    ["Content-Type"] = call.body and "application/json",
    ["Idempotency-Key"] = call.key,
  }
  local request =
    { method = call.method, url = self.url .. call.path, headers = headers, body = call.body }
  local has_started, problem = pcall(self.options.request, request, done)
  if not has_started then
    done(nil, problem)
  end
end

---@package
---@param job table
---@param result any
---@param message? string
---@param code? string
function Client:report(job, result, message, code)
  local listener = self.listeners[job]
  self.listeners[job] = nil
  self.due[#self.due + 1] = listener and function()
    listener(result, message, code)
  end
end

---Takes a job off the queue, unless `erase` has already, and reports the rest of the arguments.
---@package
---@param job table
function Client:finish(job, ...)
  for index, queued in ipairs(self.account.queue) do
    if queued == job then
      table.remove(self.account.queue, index)
      break
    end
  end
  self.is_unsaved, self.edition = true, self.edition + 1
  self.writes:recover()
  self.refusal = select(2, ...) -- A game without on_result has no other word of it.
  self:report(job, ...)
end

---@package
---@param job table the one that needs a player
function Client:register(job)
  local account = self.account
  local name = job.name or account.name or self.options.name or "Player"
  local call = { method = "POST", path = "/v1/players", body = self.json.encode { name = name } }
  self:send(self.writes, call, function(reply)
    local token = reply.status == 201 and reply.body.token
    if type(token) == "string" and token:find("^%x+%.[!-~]+$") then
      account.token, account.name, self.is_unsaved = token, tostring(reply.body.name), true
    elseif job.kind == "rename" and reply.is_final then
      self:finish(job, nil, reply.message, reply.code)
    else -- A refused name says nothing against a score, which waits for a better one.
      self.writes:back_off(reply.message, reply.retry_after)
    end
  end)
end

---@package
---@param job table
---@param reply hiscore.online.Reply
function Client:conclude(job, reply)
  local account, body = self.account, reply.body
  local is_mine = reply.status == 200 and body.id == self:player().id
  if job.kind == "score" and reply.status == 200 and body.outcome and body.rank ~= nil then
    account.banned = nil
    return self:finish(job, body)
  elseif job.kind == "rename" and is_mine then
    account.banned, account.name = nil, tostring(body.name)
    return self:finish(job, self:player())
  elseif job.kind == "erase" and is_mine then
    account.banned, account.name, account.token = nil, nil, nil
    return self:finish(job, true)
  elseif reply.is_final then
    account.banned = account.banned or reply.code == "banned" or nil
    return self:finish(job, nil, reply.message, reply.code)
  elseif reply.code == "unauthorized" then
    account.token, self.is_unsaved = nil, true
  elseif reply.code == "clock" and type(body.now) == "number" then
    for _, queued in ipairs(account.queue) do
      queued.at = queued.at and math.min(queued.at, body.now)
    end
    self.is_unsaved = true
  end
  self.writes:back_off(reply.message, reply.retry_after)
end

---@package
function Client:write()
  -- Nothing is sent ahead of the save: with a token lost, a score could count for two players.
  local problem = self.is_unsaved and self:store()
  local account, job = self.account, self.account.queue[1]
  if problem then
    self.writes:back_off(problem)
  elseif not job then
    self.writes:recover()
  elseif account.token then
    local call = { method = "DELETE", path = "/v1/players/me", key = job.key }
    if job.kind == "rename" then
      call.method, call.body = "PATCH", self.json.encode { name = job.name }
    elseif job.kind == "score" then
      call.method, call.path = "POST", "/v1/boards/" .. escape(job.board) .. "/scores"
      call.body = ('{"values":%s,"played_at":%s}'):format(job.values, digits(job.at))
    end
    self:send(self.writes, call, function(reply)
      self:conclude(job, reply)
    end)
  elseif account.banned then
    self:finish(job, nil, "the player is banned", "banned")
  elseif job.kind == "erase" then
    account.name = nil
    self:finish(job, true)
  else
    self:register(job)
  end
end

---A score goes last, a name ahead of the scores, and an erasure in place of both.
---@package
---@param job table
---@param on_result? hiscore.online.OnResult
---@return true? queued, string? message, string? code
function Client:enqueue(job, on_result)
  local before, queue, alike, place = self.account.queue, {}, 0, 1
  for _, queued in ipairs(before) do
    if job.kind ~= "erase" or queued.kind == "erase" then
      queue[#queue + 1], alike = queued, alike + (queued.kind == job.kind and 1 or 0)
      place = (job.kind == "score" or queued.kind ~= "score") and #queue + 1 or place
    end
  end
  if alike >= MOST_QUEUED then
    return nil, ("%d %ss are waiting for the server already"):format(alike, job.kind), "full"
  elseif #(job.board or "") > LONGEST_BOARD_NAME then -- a refusal of a long URL is never final
    return nil, ("a board's name may take %d bytes"):format(LONGEST_BOARD_NAME), "invalid"
  elseif #(job.values or job.name or "") > MOST_BYTES then
    return nil, ("a score or a name may take %d bytes"):format(MOST_BYTES), "invalid"
  end
  table.insert(queue, place, job)
  self.account.queue = queue
  local problem = self:store()
  if problem then
    self.account.queue = before
    return nil, problem, "io"
  end
  self.listeners[job] = on_result
  for _, dropped in ipairs(job.kind == "erase" and before or {}) do
    if dropped.kind ~= "erase" then
      self:report(dropped, nil, "the player was erased", "erased")
    end
  end
  if job.kind ~= "score" then -- somebody is waiting for these
    self.writes.pause = 0
  end
  return true
end

---@package
---@param listing table
---@param seconds number
---@return boolean
function Client:is_older(listing, seconds)
  return listing.edition ~= self.edition or have_passed(seconds, listing.answered_at)
end

---Of the listings that are wanted and due, fetches the one that has waited longest. Of new ones,
---that is the last asked for, since the others may be off the screen already.
---@package
function Client:read()
  if self.read_second ~= os.time() then
    self.read_second, self.read_count = os.time(), 0
  end
  local path, listing
  for its_path, other in pairs(self.read_count < READS_A_SECOND and self.listings or {}) do
    if other.asked > other.sent and self:is_older(other, REFRESH_AFTER) then
      local is_tied = listing and other.sent == listing.sent
      if not listing or other.sent < listing.sent or is_tied and other.asked > listing.asked then
        path, listing = its_path, other
      end
    end
  end
  if not listing then
    return
  end
  local account, edition, token = self.account, self.edition, self.account.token
  self.read_count, listing.sent = self.read_count + 1, self.turn
  path = token and path or (path .. "&"):gsub("around=me&", "")
  self:send(self.reads, { method = "GET", path = path }, function(reply)
    local body = reply.body
    if reply.status == 200 and type(body.rows) == "table" and type(body.total) == "number" then
      listing.rows, listing.me, listing.problem = body.rows, body.me, nil
    elseif reply.is_final then -- of this query alone, so the others go on
      listing.problem = reply.message
    elseif reply.status == 414 then -- likewise, from a proxy
      listing.problem = "the query is too long"
    else
      -- A queued job finds out for itself, and an erasure that was cut short needs the token.
      if reply.code == "unauthorized" and token == account.token and not account.queue[1] then
        account.token, self.is_unsaved = nil, true
      end
      return self.reads:back_off(reply.message, reply.retry_after)
    end
    listing.edition, listing.answered_at = edition, os.time()
    self.reads:recover()
  end)
end

---Sends, receives and calls back. Call it once a frame.
function Client:update()
  if self.writes:receive(self.json) then
    self:write()
  end
  if self.reads:receive(self.json) then
    self:read()
  end
  -- Last, and one by one, since a listener may raise or call the client.
  while self.due[1] do
    table.remove(self.due, 1)()
  end
end

---Queues a score. It is in the save when this returns true.
---@param board string
---@param values table<string, number|string> by column
---@param on_result? hiscore.online.OnResult
---@return true? queued, string? message, string? code
function Client:submit(board, values, on_result)
  local given = { board = board, values = values, on_result = on_result }
  raise_if(misfit("", given, { board = "string", values = "table", on_result = "function?" }))
  local members = {}
  for column, value in pairs(values) do
    raise_if(type(column) ~= "string" and "values must be by column, as in { score = 120 }")
    local text
    if type(value) == "string" then
      text = self.json.encode(value)
    elseif type(value) ~= "number" then
      raise_if(("%s must be a number or a string, not %s"):format(column, type(value)))
    elseif value ~= value or math.abs(value) == math.huge then
      return nil, column .. " is not a finite number", "invalid"
    else
      local is_long = math.type and math.type(value) == "integer" and math.abs(value / 1) >= 2 ^ 53
      text = is_long and '"' .. digits(value) .. '"' or digits(value)
    end
    members[#members + 1] = self.json.encode(column) .. ":" .. text
  end
  local job = { kind = "score", board = board, at = os.time() }
  job.values = "{" .. table.concat(members, ",") .. "}"
  self.account.serial = self.account.serial + 1
  -- The serial alone would repeat after a save is restored from a backup.
  job.key = ("%s-%s-%s"):format(digits(self.account.serial), digits(job.at), self.salt)
  return self:enqueue(job, on_result)
end

---Queues a change of name, ahead of the scores that wait.
---@param name string
---@param on_result? hiscore.online.OnResult
---@return true? queued, string? message, string? code
function Client:rename(name, on_result)
  local given = { name = name, on_result = on_result }
  raise_if(misfit("", given, { name = "string", on_result = "function?" }))
  return self:enqueue({ kind = "rename", name = name }, on_result)
end

---Queues the deletion of the player and their rows, in place of the scores and names that wait.
---@param on_result? hiscore.online.OnResult
---@return true? queued, string? message, string? code
function Client:erase(on_result)
  raise_if(misfit("", { on_result = on_result }, { on_result = "function?" }))
  return self:enqueue({ kind = "erase" }, on_result)
end

---The rows as last known. Asking is what keeps them up to date.
---@param board string
---@param query? table the parameters of the server's route, with a list for `among`
---@return table[] rows
---@return "loading"|"fresh"|"stale" state
---@return table? me
---@return string? problem why the last try to fetch them failed
function Client:rows(board, query)
  raise_if(misfit("", { board = board }, { board = "string" }))
  raise_if(query ~= nil and misfit("the query", query, QUERY))
  local parameters = {}
  for name, value in pairs(query or {}) do
    value = type(value) == "number" and digits(value) or value
    value = name == "among" and table.concat(value --[[@as table]], ",") or value
    parameters[#parameters + 1] = name .. "=" .. escape(value)
  end
  table.sort(parameters)
  local path = "/v1/boards/" .. escape(board) .. "/scores?" .. table.concat(parameters, "&")
  if #path > MOST_BYTES then -- The server would hang up on it, which looks like an outage.
    return {}, "loading", nil, "the query is too long"
  end

  if not self.listings[path] then
    local count, oldest = 0, nil
    for its_path, other in pairs(self.listings) do
      count = count + 1
      oldest = oldest and self.listings[oldest].asked < other.asked and oldest or its_path
    end
    if oldest and count >= MOST_LISTINGS then
      self.listings[oldest] = nil
    end
    self.listings[path] = { sent = 0 }
  end
  local listing, player = self.listings[path], self:player()
  self.turn = self.turn + 1
  listing.asked = self.turn
  local problem = listing.problem or self.reads.problem
  if not listing.rows then
    return {}, "loading", nil, problem
  end
  local is_mine = player and type(listing.me) == "table" and listing.me.player == player.id
  local state = (problem or self:is_older(listing, STALE_AFTER)) and "stale" or "fresh"
  return listing.rows, state, is_mine and listing.me or nil, problem
end

---@return { id: string?, name: string, banned: boolean }? player nil until they are registered
function Client:player()
  local token, banned = self.account.token, self.account.banned or false
  if token or banned then
    return { id = token and token:match("^%x+"), name = self.account.name, banned = banned }
  end
end

---@return integer count of the scores that the server has yet to take or refuse
---@return string? problem why the last try to send failed, or was refused
function Client:pending()
  local count = 0
  for _, job in ipairs(self.account.queue) do
    count = count + (job.kind == "score" and 1 or 0)
  end
  return count, self.writes.problem or self.refusal
end

---@param account any
---@return boolean
local function is_account(account)
  if misfit("", account, ACCOUNT) then
    return false
  end
  local index = 0
  for _ in pairs(account.queue or {}) do -- A job after a gap would never be sent.
    index = index + 1
    local job = account.queue[index]
    if type(job) ~= "table" or not JOBS[job.kind] or misfit("", job, JOBS[job.kind]) then
      return false
    end
  end
  return true
end

---Reads the save, and sends nothing yet. A save that cannot be used is left alone.
---@param options hiscore.online.Options
---@return hiscore.Online? client, string? message, string? code
function online.new(options)
  raise_if(misfit("the options", options, OPTIONS))
  local url = options.url:gsub("/+$", "")
  if not url:find("^https?://[^/]") or url:find("[^!-~]") or url:find("[?#]") then
    raise_if(('url must be like "http://host:8080", not %q'):format(options.url))
  end
  local json, text, problem = options.json or require "dkjson", options.load()
  if not text and problem then
    return nil, "cannot read the online save: " .. tostring(problem), "io"
  end
  local saved = (text or "") == "" and { version = SAVE_VERSION, servers = {} }
    or decode(json, text)
  if type(saved.version) == "number" and saved.version > SAVE_VERSION then
    return nil, "the online save is from a later release of hiscore", "version"
  end
  local account = type(saved.servers) == "table" and (saved.servers[url] or { serial = 0 })
  if saved.version ~= SAVE_VERSION or not (account and is_account(account)) then
    return nil, "the online save is damaged", "parse"
  end
  saved.servers[url], account.queue = account, account.queue or {}
  local client = {
    options = options,
    url = url,
    json = json,
    saved = saved,
    account = account,
    -- Not from math.random, which would disturb a game that seeds it.
    salt = (tostring(saved) .. os.clock()):gsub("%X", ""),
    listeners = {},
    due = {},
    writes = Lane.new(),
    reads = Lane.new(),
    listings = {},
    edition = 0,
    turn = 0,
  }
  return (setmetatable(client, Client))
end

return online
