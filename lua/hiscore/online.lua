-- A game's side of `hiscore serve`. It is one file that needs no other part of hiscore, so that
-- hosts without C can use it.
--
-- The save, version 1, is JSON: {"version": 1, "servers": {URL: ACCOUNT}}. An account is a
-- hiscore.online.Account, below. Any of its fields may be absent, as may an empty list.

local online = {}

local SAVE_VERSION = 1
local MOST_JOBS, MOST_JOB_BYTES, MOST_QUERIES = 1000, 16000, 64
local READS_A_SECOND = 2
-- In seconds.
local PATIENCE, LONGEST_BACK_OFF, LONGEST_RETRY_AFTER = 30, 60, 3600
local REFRESH_AFTER, STALE_AFTER = 15, 30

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

-- The refusals that a repeat would only meet again, with the status that the server gives each.
local FINAL = {
  bad_request = 400,
  banned = 403,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  too_large = 413,
  expired = 422,
  invalid = 422,
  refused = 422,
  sealed = 422,
}

---@class hiscore.online.Request
---@field method string
---@field url string
---@field headers table<string, string>
---@field body? string

---A failure is `done(nil, message)`. The names of the headers are in lower case.
---@alias hiscore.online.Done fun(status: integer?, body: string?, headers: table<string, string>?)
---@alias hiscore.online.OnResult fun(result: table?, message: string?, code: string?)

---@class hiscore.online.Options
---@field url string
---@field name? string of a new player; default "Player"
---@field request fun(request: hiscore.online.Request, done: hiscore.online.Done)
---@field load fun(): string?, string? the save; nil if there is none; or nil and a message
---@field save fun(text: string): any, string? true once all of it is kept, or nil and a message
---@field json? { encode: (fun(value: any): string), decode: fun(text: string): any }

---@class hiscore.online.Query
---@field first? integer
---@field count? integer
---@field around? string a player's id, or "me"
---@field among? string[] players' ids, or "me"
---@field group? string "COLUMN:VALUE"
---@field period? string

---@class hiscore.online.Row
---@field rank integer
---@field position integer
---@field player string
---@field name string
---@field values table<string, number|string>

---@class hiscore.online.Job
---@field kind "score"|"rename"|"erase"
---@field board? string
---@field values? string JSON text, since hosts' encoders drop digits
---@field played_at? integer
---@field key? string
---@field name? string

---@class hiscore.online.Account
---@field id? string
---@field token? string
---@field name? string outlives a token that the server forgot
---@field banned? boolean
---@field serial integer how many scores were ever queued
---@field queue hiscore.online.Job[]

---@class hiscore.online.Reply
---@field status? integer
---@field body table empty unless the reply was a JSON object
---@field message string what to say if it is not a success
---@field retry_after? number

---Carries one request at a time. Writes have one and reads another, so neither holds up the other.
---@class hiscore.online.Lane
---@field failures integer
---@field paused_at integer
---@field pause number
---@field problem? string
---@field flight? { sent_at: integer, answer: table?, handle: fun(reply: hiscore.online.Reply) }

---@class hiscore.online.Listing
---@field rows hiscore.online.Row[]
---@field me? hiscore.online.Row
---@field problem? string
---@field asked integer the turn at which the game last asked for it
---@field sent integer the turn at which it was last requested
---@field answered_at? integer
---@field loaded? boolean
---@field edition? integer

---@class hiscore.Online
---@field package options hiscore.online.Options
---@field package url string
---@field package json table
---@field package saved table the whole save
---@field package account hiscore.online.Account
---@field package unsaved boolean
---@field package salt string
---@field package listeners table<hiscore.online.Job, hiscore.online.OnResult>
---@field package results fun()[] calls of listeners that are due
---@field package writes hiscore.online.Lane
---@field package reads hiscore.online.Lane
---@field package listings table<string, hiscore.online.Listing> by path
---@field package edition integer goes up when this player changes what the boards show
---@field package turn integer orders the calls of `rows` and the reads
---@field package read_second integer
---@field package read_count integer in that second
local Client = {}
Client.__index = Client

-- Arguments

---@param what string
---@param value any
---@param wanted string a type, with "?" if nil will do
---@return string? complaint
local function mistyped(what, value, wanted)
  if type(value) ~= wanted and type(value) .. "?" ~= wanted then
    if value ~= nil or wanted:sub(-1) ~= "?" then
      return ("%s must be a %s, not %s"):format(what, wanted:match("%a+"), type(value))
    end
  end
end

---@param what string
---@param fields any
---@param types table<string, string>
---@return string? complaint
local function misfilled(what, fields, types)
  if type(fields) ~= "table" then
    return mistyped(what, fields, "table")
  end
  for name in pairs(fields) do
    if not types[name] then
      return ("%s has the unknown field %q"):format(what, tostring(name))
    end
  end
  for name, wanted in pairs(types) do
    local complaint = mistyped(name, fields[name], wanted)
    if complaint then
      return complaint
    end
  end
end

---Blames the caller of the function that calls this.
---@param complaint? string
local function raise_if(complaint)
  if complaint then
    error(complaint, 3)
  end
end

---@param self any
---@return string? complaint
local function not_client(self)
  return getmetatable(self) ~= Client and "call a client's methods with a colon" or nil
end

-- Text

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
  return (
    text:gsub("[^A-Za-z0-9_-]", function(byte)
      return ("%%%02X"):format(byte:byte())
    end)
  )
end

---@param json table
---@param text any
---@return table?
local function decode(json, text)
  local decoded, value = pcall(json.decode, text)
  return decoded and type(value) == "table" and value or nil
end

---@param json table
---@param values table<string, number|string>
---@return string? text
---@return string? problem
local function encode_values(json, values)
  local members = {}
  for column, value in pairs(values) do
    local text
    if type(value) == "string" then
      text = json.encode(value)
    elseif value ~= value or math.abs(value) == math.huge then
      return nil, column .. " is not a finite number"
    elseif math.type and math.type(value) == "integer" and math.abs(value + 0.0) >= 2 ^ 53 then
      text = '"' .. digits(value) .. '"'
    else
      text = digits(value)
    end
    members[#members + 1] = json.encode(column) .. ":" .. text
  end
  return "{" .. table.concat(members, ",") .. "}"
end

---A token or a key goes into a header.
---@param value any
---@return boolean
local function is_word(value)
  return type(value) == "string" and value:find("^[!-~]+$") ~= nil
end

-- The save

---@param job any
---@return boolean
local function is_job(job)
  if type(job) ~= "table" then
    return false
  elseif job.kind == "score" then
    return type(job.board) == "string"
      and type(job.values) == "string"
      and type(job.played_at) == "number"
      and is_word(job.key)
  end
  return job.kind == "erase" or job.kind == "rename" and type(job.name) == "string"
end

---@param account any
---@return boolean
local function is_account(account)
  local fields = {
    id = "string?",
    token = "string?",
    name = "string?",
    banned = "boolean?",
    serial = "number?",
    queue = "table?",
  }
  if misfilled("account", account, fields) then
    return false
  end
  for _, job in pairs(account.queue or {}) do
    if not is_job(job) then
      return false
    end
  end
  return not account.token or is_word(account.token) and account.id ~= nil
end

---@param options hiscore.online.Options
---@param json table
---@param url string
---@return table? saved with an account for `url`
---@return string? message
---@return string? code
local function read_save(options, json, url)
  local text, problem = options.load()
  if not text and problem then
    return nil, "cannot read the online save: " .. tostring(problem), "io"
  end
  local saved = { version = SAVE_VERSION, servers = {} }
  if text and text ~= "" then
    saved = decode(json, text) or {}
  end
  if type(saved.version) == "number" and saved.version > SAVE_VERSION then
    return nil, "the online save is from a later release of hiscore", "version"
  end
  local account = type(saved.servers) == "table" and (saved.servers[url] or {})
  if saved.version ~= SAVE_VERSION or not is_account(account) then
    return nil, "the online save is damaged", "parse"
  end
  ---@cast account table
  account.serial, account.queue = account.serial or 0, account.queue or {}
  saved.servers[url] = account
  return saved
end

---@param self hiscore.Online
---@return true? saved
---@return string? message
local function write_save(self)
  local saved, problem = self.options.save(self.json.encode(self.saved))
  if not saved then
    return nil, "cannot write the online save: " .. tostring(problem or "no reason was given")
  end
  self.unsaved = false
  return true
end

-- Requests

---A clock that was set back ends every wait, rather than stretch it.
---@param seconds number
---@param since integer
---@return boolean
local function have_passed(seconds, since)
  local now = os.time()
  return now < since or now >= since + seconds
end

---@param lane hiscore.online.Lane
---@param problem? string
---@param retry_after? number
local function back_off(lane, problem, retry_after)
  lane.pause = math.min(2 ^ lane.failures, LONGEST_BACK_OFF)
  if retry_after and retry_after > lane.pause then
    lane.pause = math.min(retry_after, LONGEST_RETRY_AFTER)
  end
  lane.failures, lane.paused_at, lane.problem = lane.failures + 1, os.time(), problem
end

---@param lane hiscore.online.Lane
local function recover(lane)
  lane.failures, lane.pause, lane.problem = 0, 0, nil
end

---@param lane hiscore.online.Lane
---@return boolean
local function is_free(lane)
  return not lane.flight and have_passed(lane.pause, lane.paused_at)
end

---@param self hiscore.Online
---@param lane hiscore.online.Lane
---@param call { method: string, path: string, body: string?, key: string? }
---@param handle fun(reply: hiscore.online.Reply) called once, from a later `update`
local function send(self, lane, call, handle)
  local flight = { sent_at = os.time(), handle = handle }
  lane.flight = flight
  local function done(status, body, headers)
    flight.answer = flight.answer or { status = status, body = body, headers = headers }
  end
  local token = self.account.token
  local headers = {
    ["Authorization"] = token and "Bearer " .. token,
    ["Content-Type"] = call.body and "application/json",
    ["Idempotency-Key"] = call.key,
  }
  local request =
    { method = call.method, url = self.url .. call.path, headers = headers, body = call.body }
  local started, problem = pcall(self.options.request, request, done)
  if not started then
    done(nil, problem)
  end
end

---@param self hiscore.Online
---@param lane hiscore.online.Lane
local function receive(self, lane)
  local flight = lane.flight
  if not flight or not (flight.answer or have_passed(PATIENCE, flight.sent_at)) then
    return
  end
  lane.flight = nil
  local answer = flight.answer or { body = "timeout" }
  local reply = { status = answer.status, body = {} }
  if answer.status then
    reply.body = decode(self.json, answer.body) or {}
    reply.retry_after = tonumber(answer.headers and answer.headers["retry-after"] or "")
    reply.message = type(reply.body.error) == "string" and reply.body.error
      or ("something other than the server answered, with status %s"):format(answer.status)
  else
    reply.message = "cannot reach the server: " .. tostring(answer.body or "no reason was given")
  end
  flight.handle(reply)
end

---A proxy or a captive portal can send any status, but not with the server's code.
---@param reply hiscore.online.Reply
---@param status? integer
---@param code any
---@return boolean
local function is_refusal(reply, status, code)
  local body = reply.body
  return status ~= nil and reply.status == status and body.code == code and body.error ~= nil
end

---@param reply hiscore.online.Reply
---@return boolean
local function is_final(reply)
  return is_refusal(reply, FINAL[reply.body.code], reply.body.code)
end

---@param self hiscore.Online
---@param changes table<string, string|boolean> where false removes a field
local function change_account(self, changes)
  for field, value in pairs(changes) do
    if self.account[field] ~= (value or nil) then
      self.account[field] = value or nil
      self.unsaved, self.edition = true, self.edition + 1
    end
  end
end

-- Writes

---@param self hiscore.Online
---@param job hiscore.online.Job
---@param result? table
---@param message? string
---@param code? string
local function report(self, job, result, message, code)
  local listener = self.listeners[job]
  self.listeners[job] = nil
  if listener then
    table.insert(self.results, function()
      listener(result, message, code)
    end)
  end
end

---@param self hiscore.Online
---@param job hiscore.online.Job which `erase` may have taken off the queue already
---@param result? table
---@param message? string
---@param code? string
local function finish(self, job, result, message, code)
  for index, queued in ipairs(self.account.queue) do
    if queued == job then
      table.remove(self.account.queue, index)
      break
    end
  end
  self.unsaved, self.edition = true, self.edition + 1
  recover(self.writes)
  report(self, job, result, message, code)
end

---@param self hiscore.Online
---@param job hiscore.online.Job
local function finish_erase(self, job)
  local id = self.account.id
  change_account(self, { id = false, token = false, name = false, banned = false })
  for _, listing in pairs(self.listings) do
    listing.me = nil
  end
  finish(self, job, { id = id })
end

---@param self hiscore.Online
---@param job hiscore.online.Job the one that needs a player
local function register(self, job)
  local name = job.name or self.account.name or self.options.name or "Player"
  local call = { method = "POST", path = "/v1/players", body = self.json.encode({ name = name }) }
  send(self, self.writes, call, function(reply)
    local body = reply.body
    if reply.status == 201 and is_word(body.id) and is_word(body.token) then
      name = type(body.name) == "string" and body.name or name
      change_account(self, { id = body.id, token = body.token, name = name })
      if job.kind == "rename" then
        finish(self, job, self:player())
      end
    elseif job.kind == "rename" and is_final(reply) then
      finish(self, job, nil, reply.message, body.code)
    else -- A refused name says nothing against a score, which waits for a better one.
      back_off(self.writes, reply.message, reply.retry_after)
    end
  end)
end

---@param self hiscore.Online
---@param job hiscore.online.Job
---@param reply hiscore.online.Reply anything but a success
local function handle_failure(self, job, reply)
  local account, body = self.account, reply.body
  if is_final(reply) then
    change_account(self, { banned = account.banned or body.code == "banned" })
    return finish(self, job, nil, reply.message, body.code)
  elseif is_refusal(reply, 401, "unauthorized") then
    if job.kind == "erase" and not account.banned then -- the reply to an earlier try was lost
      return finish_erase(self, job)
    end
    change_account(self, { id = false, token = false })
  elseif is_refusal(reply, 422, "clock") and type(body.now) == "number" then
    for _, queued in ipairs(account.queue) do
      queued.played_at = queued.played_at and math.min(queued.played_at, body.now)
    end
    self.unsaved = true
  end
  back_off(self.writes, reply.message, reply.retry_after)
end

---@param self hiscore.Online
---@param job hiscore.online.Job
local function perform(self, job)
  local call = { method = "DELETE", path = "/v1/players/me" }
  if job.kind == "rename" then
    call.method, call.body = "PATCH", self.json.encode({ name = job.name })
  elseif job.kind == "score" then
    call.method, call.path = "POST", "/v1/boards/" .. escape(job.board) .. "/scores"
    call.body = ('{"values":%s,"played_at":%s}'):format(job.values, digits(job.played_at))
    call.key = job.key
  end
  local id = self.account.id
  send(self, self.writes, call, function(reply)
    local body = reply.status == 200 and reply.body or {}
    if job.kind == "score" and type(body.outcome) == "string" and body.rank ~= nil then
      change_account(self, { banned = false })
      finish(self, job, body)
    elseif job.kind == "rename" and body.id == id then
      local name = type(body.name) == "string" and body.name or job.name
      change_account(self, { banned = false, name = name })
      finish(self, job, { id = id, name = name, banned = false })
    elseif job.kind == "erase" and body.id == id then
      finish_erase(self, job)
    else
      handle_failure(self, job, reply)
    end
  end)
end

---@param self hiscore.Online
local function start_write(self)
  -- Nothing is sent ahead of the save: with a token lost, a score could count for two players.
  if self.unsaved then
    local saved, problem = write_save(self)
    if not saved then
      return back_off(self.writes, problem)
    end
  end
  local account = self.account
  local job = account.queue[1]
  if not job then
    recover(self.writes)
  elseif account.token then
    perform(self, job)
  elseif account.banned then
    finish(self, job, nil, "this player is banned", "banned")
  elseif job.kind == "erase" then
    finish_erase(self, job)
  else
    register(self, job)
  end
end

---Makes `queue`, which has the new `job`, the account's queue if it can be saved.
---@param self hiscore.Online
---@param queue hiscore.online.Job[]
---@param job hiscore.online.Job
---@param on_result? hiscore.online.OnResult
---@return true? queued
---@return string? message
---@return string? code
local function enqueue(self, queue, job, on_result)
  if #queue > MOST_JOBS then
    return nil, ("%d calls are waiting for the server already"):format(MOST_JOBS), "full"
  elseif #(job.board or "") + #(job.values or job.name or "") > MOST_JOB_BYTES then
    return nil, ("a score or a name may take %d bytes"):format(MOST_JOB_BYTES), "invalid"
  end
  local before = self.account.queue
  self.account.queue = queue
  local saved, problem = write_save(self)
  if not saved then
    self.account.queue = before
    return nil, problem, "io"
  end
  self.listeners[job] = on_result
  return true
end

---@param self hiscore.Online
---@param wanted fun(job: hiscore.online.Job): boolean
---@return hiscore.online.Job[]
local function jobs_where(self, wanted)
  local jobs = {}
  for _, job in ipairs(self.account.queue) do
    jobs[#jobs + 1] = wanted(job) and job or nil
  end
  return jobs
end

---@return true
local function any()
  return true
end

-- Reads

---@param self hiscore.Online
---@param board string
---@param query hiscore.online.Query
---@return string
local function path_of(self, board, query)
  local function id_of(player)
    return player ~= "me" and player or self.account.id or ("0"):rep(16) -- nobody's
  end
  local parameters = {}
  for name, value in pairs(query) do
    if name == "among" then
      local ids = {}
      for index, player in ipairs(value) do
        ids[index] = id_of(player)
      end
      value = table.concat(ids, ",")
    elseif name == "around" then
      value = id_of(value)
    elseif type(value) == "number" then
      value = digits(value)
    end
    parameters[#parameters + 1] = name .. "=" .. escape(value)
  end
  table.sort(parameters)
  local path = "/v1/boards/" .. escape(board) .. "/scores"
  return parameters[1] and path .. "?" .. table.concat(parameters, "&") or path
end

---@param self hiscore.Online
---@param path string
---@return hiscore.online.Listing
local function add_listing(self, path)
  local count, oldest = 0, nil
  for other, listing in pairs(self.listings) do
    count = count + 1
    if not oldest or listing.asked < self.listings[oldest].asked then
      oldest = other
    end
  end
  if oldest and count >= MOST_QUERIES then
    self.listings[oldest] = nil
  end
  self.listings[path] = { rows = {}, asked = 0, sent = 0 }
  return self.listings[path]
end

---@param self hiscore.Online
---@param listing hiscore.online.Listing
---@param seconds number
---@return boolean
local function is_older(self, listing, seconds)
  return listing.edition ~= self.edition or have_passed(seconds, listing.answered_at)
end

---@param self hiscore.Online
---@return string? path of the listing that is due and has waited longest, or else was asked last
local function next_read(self)
  local chosen, best
  for path, listing in pairs(self.listings) do
    if listing.asked > listing.sent and is_older(self, listing, REFRESH_AFTER) then
      local is_tied = best and listing.sent == best.sent
      if not best or listing.sent < best.sent or is_tied and listing.asked > best.asked then
        chosen, best = path, listing
      end
    end
  end
  return chosen
end

---@param self hiscore.Online
local function start_read(self)
  if self.read_second ~= os.time() then
    self.read_second, self.read_count = os.time(), 0
  end
  local path = self.read_count < READS_A_SECOND and next_read(self)
  if not path then
    return
  end
  local listing, edition, token = self.listings[path], self.edition, self.account.token
  self.read_count, listing.sent = self.read_count + 1, self.turn
  send(self, self.reads, { method = "GET", path = path }, function(reply)
    local body = reply.body
    if reply.status == 200 and type(body.rows) == "table" and type(body.total) == "number" then
      listing.rows, listing.loaded, listing.problem = body.rows, true, nil
      listing.me = token == self.account.token and type(body.me) == "table" and body.me or nil
    elseif is_final(reply) then -- of this query alone, so the others go on
      listing.problem = reply.message
    else
      if is_refusal(reply, 401, "unauthorized") and token == self.account.token then
        change_account(self, { id = false, token = false })
      end
      return back_off(self.reads, reply.message, reply.retry_after)
    end
    listing.edition, listing.answered_at = edition, os.time()
    recover(self.reads)
  end)
end

-- The calls

---Sends, receives and calls back. Call it once a frame.
function Client:update()
  raise_if(not_client(self))
  receive(self, self.writes)
  receive(self, self.reads)
  if is_free(self.writes) then
    start_write(self)
  end
  if is_free(self.reads) then
    start_read(self)
  end
  -- Last, and one by one, since a listener may raise or call the client.
  for _ = 1, #self.results do
    local result = table.remove(self.results, 1)
    if result then
      result()
    end
  end
end

---Queues a score. It is in the save when this returns true.
---@param board string
---@param values table<string, number|string> by column
---@param on_result? hiscore.online.OnResult
---@return true? queued
---@return string? message
---@return string? code
function Client:submit(board, values, on_result)
  raise_if(not_client(self) or mistyped("board", board, "string"))
  raise_if(mistyped("values", values, "table") or mistyped("on_result", on_result, "function?"))
  for column, value in pairs(values) do
    raise_if(mistyped("a column's name", column, "string"))
    if type(value) ~= "number" and type(value) ~= "string" then
      raise_if(("%s must be a number or a string, not %s"):format(column, type(value)))
    end
  end
  local text, problem = encode_values(self.json, values)
  if not text then
    return nil, problem, "invalid"
  end
  local account, now = self.account, os.time()
  account.serial = account.serial + 1
  -- The serial alone would repeat after a save is restored, or in a second window.
  local key = ("%s-%s-%s"):format(digits(account.serial), digits(now), self.salt)
  local job = { kind = "score", board = board, values = text, played_at = now, key = key }
  local queue = jobs_where(self, any)
  table.insert(queue, job)
  return enqueue(self, queue, job, on_result)
end

---Queues a change of name, ahead of the scores that wait.
---@param name string
---@param on_result? hiscore.online.OnResult
---@return true? queued
---@return string? message
---@return string? code
function Client:rename(name, on_result)
  raise_if(not_client(self) or mistyped("name", name, "string"))
  raise_if(mistyped("on_result", on_result, "function?"))
  local job, queue, index = { kind = "rename", name = name }, jobs_where(self, any), 1
  while queue[index] and queue[index].kind ~= "score" do
    index = index + 1
  end
  table.insert(queue, index, job)
  return enqueue(self, queue, job, on_result)
end

---Queues the deletion of the player and their rows, in place of the scores and names that wait.
---@param on_result? hiscore.online.OnResult
---@return true? queued
---@return string? message
---@return string? code
function Client:erase(on_result)
  raise_if(not_client(self) or mistyped("on_result", on_result, "function?"))
  local job, before = { kind = "erase" }, self.account.queue
  local queue = jobs_where(self, function(queued)
    return queued.kind == "erase"
  end)
  table.insert(queue, job)
  local queued, message, code = enqueue(self, queue, job, on_result)
  for _, dropped in ipairs(queued and before or {}) do
    if dropped.kind ~= "erase" then
      report(self, dropped, nil, "the player was erased", "erased")
    end
  end
  return queued, message, code
end

---The rows as last known. Asking is what keeps them up to date.
---@param board string
---@param query? hiscore.online.Query
---@return hiscore.online.Row[] rows
---@return "loading"|"fresh"|"stale" state
---@return hiscore.online.Row? me
---@return string? problem why the last try to fetch them failed
function Client:rows(board, query)
  raise_if(not_client(self) or mistyped("board", board, "string"))
  raise_if(query ~= nil and misfilled("query", query, QUERY) or nil)
  for _, player in ipairs(query and query.among or {}) do
    raise_if(mistyped("an id in among", player, "string"))
  end
  local path = path_of(self, board, query or {})
  local listing = self.listings[path] or add_listing(self, path)
  self.turn = self.turn + 1
  listing.asked = self.turn
  local problem = listing.problem or self.reads.problem
  local state = "loading"
  if listing.loaded then
    state = (problem or is_older(self, listing, STALE_AFTER)) and "stale" or "fresh"
  end
  return listing.rows, state, listing.me, problem
end

---@return { id: string?, name: string, banned: boolean }? player nil until they are registered
function Client:player()
  raise_if(not_client(self))
  local account = self.account
  if account.id or account.banned then
    return { id = account.id, name = account.name, banned = account.banned or false }
  end
end

---@return integer count of the scores that the server has yet to take or refuse
---@return string? problem why the last try to send failed
function Client:pending()
  raise_if(not_client(self))
  local count = 0
  for _, job in ipairs(self.account.queue) do
    count = count + (job.kind == "score" and 1 or 0)
  end
  return count, self.writes.problem
end

---Reads the save, and sends nothing yet. A save that cannot be used is left alone.
---@param options hiscore.online.Options
---@return hiscore.Online? client
---@return string? message
---@return string? code
function online.new(options)
  raise_if(misfilled("options", options, OPTIONS))
  local url = options.url:gsub("/+$", "")
  if not (is_word(url) and url:find("^https?://[^/?#][^?#]*$")) then
    raise_if(('url must be like "http://host:8080", not %q'):format(options.url))
  end
  local json = options.json or require "dkjson"
  raise_if(mistyped("json.encode", json.encode, "function"))
  raise_if(mistyped("json.decode", json.decode, "function"))
  local saved, message, code = read_save(options, json, url)
  if not saved then
    return nil, message, code
  end
  return setmetatable({
    options = options,
    url = url,
    json = json,
    saved = saved,
    account = saved.servers[url],
    unsaved = false,
    -- Not from math.random, which would disturb a game that seeds it.
    salt = (tostring(saved) .. os.clock()):gsub("^table", ""):gsub("%X", ""),
    listeners = {},
    results = {},
    writes = { failures = 0, paused_at = 0, pause = 0 },
    reads = { failures = 0, paused_at = 0, pause = 0 },
    listings = {},
    edition = 0,
    turn = 0,
    read_second = 0,
    read_count = 0,
  }, Client)
end

return online
