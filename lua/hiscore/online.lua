-- A game's side of `hiscore serve`. It is one file that needs no other part of hiscore, so that
-- hosts without C can use it. Its parts, in order: the save's format, Save, Lane, Link (what a
-- game's profiles share), Profile (one player's writes and reads), and Client (the game's calls).
local online = {}

---The Unix time in whole seconds. A host without `os` replaces this.
---@return integer
function online.clock()
  return os.time()
end

-- The LuaJIT of early 2022, as in LÖVE 11.4, can end a `pairs` loop early while it compiles it,
-- which would drop part of the save. So it compiles neither this file nor the JSON encoder.
local jit = rawget(_G, "jit")
if jit then
  jit.off(true, true)
end

local SAVE_VERSION = 2
local MOST_JOBS, MOST_BYTES, IDLE_LISTINGS = 1000, 16000, 64
local MOST_REPLAY_BYTES = 4 * 1024 * 1024 -- in a server's queues, and again in a profile's cache
local READS_A_SECOND = { new = 8, refresh = 2 }
local LONGEST_BOARD_NAME, MOST_SECONDS_AHEAD, MOST_SENDERS = 128, 60, 20 -- as on the server
-- In seconds.
local PATIENCE, LONGEST_BACK_OFF, LONGEST_RETRY_AFTER = 30, 60, 3600
local REPLAY_PATIENCE = 120 -- for a slow line, and a wait for the verifier
local REFRESH_AFTER, STALE_AFTER, GREET_AFTER = 15, 30, 60
local RETRY_PARKED_AFTER, DAY, KEEP_FOR = 3600, 86400, 30 * 86400
local UNKNOWN = "unknown" -- in place of the id of a store that has not given one
local ME = "/v1/players/me"
local ERASED, BANNED = "the player was erased", "the player is banned"

-- The types of fields. One with "?" may be absent.
local OPTIONS = {
  url = "string",
  moved_from = "string?",
  name = "string?",
  request = "function",
  load = "function",
  save = "function",
  json = "table?",
  replays = "table?",
}
local REPLAYS = { load = "function", save = "function", list = "function", base64 = "function" }
local QUERY = {
  first = "number?",
  count = "number?",
  around = "string?",
  among = "table?",
  group = "string?",
  period = "string?",
}
local PERIOD, RUN = { period = "string?" }, { period = "string?", replay = "string?" }

-- The server's refusals. A proxy or a captive portal can send any status, but not with its code.
local STATUSES = {
  bad_request = 400,
  unauthorized = 401,
  banned = 403,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  too_large = 413,
  clock = 422,
  expired = 422,
  invalid = 422,
  refused = 422,
  sealed = 422,
  rate_limited = 429,
  full = 503,
  unavailable = 503,
}
-- The refusals that judge a job itself. Any other tells of a state that may pass.
local VERDICTS =
  { banned = true, expired = true, invalid = true, refused = true, sealed = true, too_large = true }
-- The causes of a 503 or a 429 that concern one job, and not the whole server.
local NO_OUTAGE = { boards = true, check_failed = true, verifier = true, verifying = true }

---@alias hiscore.online.Request
---| { method: string, url: string, headers: table, body: string?, timeout: integer? }
---A failure is `done(nil, message)`. The names of the headers are in lower case.
---@alias hiscore.online.Done fun(status: integer?, body: string?, headers: table<string, string>?)
---@alias hiscore.online.OnResult fun(result: any, message: string?, code: string?)

---@class hiscore.online.Options
---@field url string
---@field moved_from? string the URL on another host whose players and queues this one takes over
---@field name? string of a new player; default "Player"
---@field request fun(request: hiscore.online.Request, done: hiscore.online.Done)
---@field load fun(): string?, string? the save; nil if there is none; or nil and a message
---@field save fun(text: string): any, string? true once all of it is kept, or nil and a message
---@field json? { encode: (fun(value: table): string), decode: fun(text: string): any }
---@field replays? table<string, function> those of REPLAYS, which keep replays beside the save

---@class hiscore.online.Reply
---@field status? integer
---@field body table empty unless the reply was a JSON object
---@field bytes? string of a replay that was asked for
---@field message string what to say if it is not a success
---@field code? string of one of the server's refusals
---@field is_refusal? boolean whether the server has done nothing, and a prompt repeat is useless
---@field retry_after? number
---@field token? string of the request

---@param name string
---@param value any
---@param wanted string a type, with "?" if the value may be absent
---@return string? complaint
local function wrong(name, value, wanted)
  if type(value) ~= wanted:match("%a+") and not (value == nil and wanted:find("?", 1, true)) then
    return ("%s must be a %s, not %s"):format(name, wanted:match("%a+"), type(value))
  end
end

---@param what string
---@param fields any
---@param types table<string, string>
---@return string? complaint
local function misfit(what, fields, types)
  local complaint = wrong(what, fields, "table")
  for name in pairs(complaint and {} or fields) do
    if not types[name] then
      return ("unknown field %q in %s"):format(tostring(name), what)
    end
  end
  for name, wanted in pairs(types) do
    complaint = complaint or wrong(name, fields[name], wanted)
  end
  return complaint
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

---@param url string
---@return string? host nil unless it is a server's URL
local function host_of(url)
  local authority = not url:find("[^!-~]") and url:match("^https?://([^/?#]+)[^?#]*$")
  return authority and authority:gsub("^.*@", ""):gsub(":%d*$", ""):lower() or nil
end

---@param reply hiscore.online.Reply
---@return boolean # whether it is the server's account of the player whose token was sent
local function is_own_player(reply)
  local id = reply.status == 200 and reply.body.id
  -- A merged player's token starts with another id.
  return type(id) == "string" and (reply.body.store ~= nil or id == reply.token:match("^%x+"))
end

---@param token? table of the save
---@return string? id
local function player_of(token)
  return token and (token.player or token.text:match("^%x+"))
end

---@param reply hiscore.online.Reply
---@return string? token that the server has given out
local function new_token(reply)
  local token = reply.status == 201 and reply.body.token
  return type(token) == "string" and token:match("^%x+%.[!-~]+$") or nil
end

---@param query table
---@return string
local function query_string(query)
  local parameters = {}
  for name, value in pairs(query) do
    value = type(value) == "number" and digits(value) or value
    value = type(value) == "table" and table.concat(value, ",") or value
    parameters[#parameters + 1] = name .. "=" .. escape(value)
  end
  table.sort(parameters)
  return table.concat(parameters, "&")
end

---@param json table
---@param value table
---@return string
local function encode(json, value)
  local is_compiling = jit and jit.status()
  if is_compiling then
    jit.off()
  end
  local has_run, text = pcall(json.encode, value)
  if is_compiling then
    jit.on()
  end
  assert(has_run, text)
  return text
end

---Some hosts encode only tables.
---@param json table
---@param text string
---@return string
local function quote(json, text)
  return (encode(json, { text }):match('".*"'))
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
  local now = online.clock()
  return now < since or now - since >= seconds
end

---@param list table[]
---@param field string
---@param value any
---@return table? item, integer? index
local function find(list, field, value)
  for index, item in ipairs(list) do
    if item[field] == value then
      return item, index
    end
  end
end

---@param fields table
---@return table
local function copy_of(fields)
  local copy = {}
  for name, value in pairs(fields) do
    copy[name] = value
  end
  return copy
end

---@param list table[]
---@param is_unwanted fun(item: table, place: integer): any asked from the last item to the first
local function remove_if(list, is_unwanted)
  for place = #list, 1, -1 do
    if is_unwanted(list[place], place) then
      table.remove(list, place)
    end
  end
end

-- The save's format. It is JSON, and its times are the server's as far as they are known.
-- "KIND[]" is a list and "KIND{}" a map. Some encoders write an empty one as null.
local FORMAT = {
  save = { version = "number", servers = "site{}" },
  site = { -- by URL
    stores = "store[]", -- in the order in which they were met
    accounts = "account[]",
    forerunners = "boolean{}", -- the URLs on this host that may prove to be this server
    succeeded_at = "number?", -- when another URL did, unless this one was opened since
  },
  store = { id = "string", left_at = "number?" }, -- which only the last to answer lacks
  account = {
    profile = "string?",
    name = "string?",
    banned = "string?", -- by this store
    tokens = "token[]", -- oldest first
    queue = "job[]",
  },
  token = {
    text = "string",
    store = "string",
    player = "string?", -- the id that the server last gave for it
    is_leaving = "boolean?", -- to be erased when its store is back
  },
  job = {
    kind = "string", -- "score", "rename" or "erase"
    key = "string?", -- which version 1 has only for scores
    name = "string?",
    board = "string?",
    values = "string?", -- JSON text already, since hosts' encoders drop digits
    at = "number?",
    period = "string?",
    replay = "number?", -- its size; the bytes are stored apart, under the job's key
    unanswered = "number?", -- how many sends may have counted
    sent_at = "number?", -- the first of those
    sent_to = "string?", -- their store; UNKNOWN for several
    token = "string?", -- the first one's
    parked = "parked?",
    kept = "kept?",
  },
  parked = { since = "number", message = "string", code = "string", is_ordered = "boolean?" },
  -- A job that one store took while others, which may be the real ones, were away.
  kept = { since = "number", taken_by = "string", owed = "boolean{}" },

  save1 = { version = "number", servers = "account1{}" }, -- by URL
  account1 = {
    token = "string?",
    name = "string?",
    banned = "boolean?",
    serial = "number",
    queue = "job[]",
  },
}

---Also fills in the lists and maps that are absent.
---@param value any
---@param kind string
---@return any is_right
local function conforms(value, kind)
  local name, suffix = kind:match("^(%w+)(.*)$")
  local fields = FORMAT[name]
  if value == nil or not (fields or #suffix == 2) then
    return type(value) == name or value == nil and suffix == "?"
  elseif type(value) ~= "table" then
    return false
  end
  local count = 0
  for key, member in pairs(value) do
    count = count + 1
    local is_placed = suffix == "[]" and value[count] or suffix == "{}" and type(key) == "string"
    if not (is_placed and conforms(member, name) or #suffix < 2 and fields[key]) then
      return false
    end
  end
  for field, its_kind in pairs(#suffix < 2 and fields or {}) do
    if value[field] == nil and its_kind:find("[]}]$") then
      value[field] = {}
    elseif not conforms(value[field], its_kind) then
      return false
    end
  end
  if kind == "job" then
    local is_whole = value.key and value.board and value.values and value.at
    return value.kind == "erase"
      or value.kind == "rename" and value.name
      or value.kind == "score" and is_whole
  end
  return true
end

---@param saved table
---@param url string
---@param profile? string
---@return table account, table site made if they are new
local function account_in(saved, url, profile)
  local site = saved.servers[url] or { stores = {}, accounts = {}, forerunners = {} }
  saved.servers[url] = site
  if not find(site.accounts, "profile", profile) then
    table.insert(site.accounts, { profile = profile, tokens = {}, queue = {} })
  end
  return assert(find(site.accounts, "profile", profile)), site
end

---@param job table
---@param store? string
---@return "queued"|"parked"|"kept" # kept for another store
local function state_of(job, store)
  return job.kept and not job.kept.owed[store] and "kept" or job.parked and "parked" or "queued"
end

---@param sites table<any, table>
---@param store? string
---@return table<string, table> jobs that have a replay, by key
---@return { queued: number, parked: number, kept: number } sizes of those replays
local function replays_in(sites, store)
  local jobs, sizes = {}, { queued = 0, parked = 0, kept = 0 }
  for _, site in pairs(sites) do
    for _, account in ipairs(site.accounts) do
      for _, job in ipairs(account.queue) do
        if job.replay then
          jobs[job.key], sizes[state_of(job, store)] = job, sizes[state_of(job, store)] + job.replay
        end
      end
    end
  end
  return jobs, sizes
end

---Notes that a store is here and that the others have left, and forgets those that are long gone.
---@param site table
---@param id string of the store that has answered
---@param now number
local function note_arrival(site, id, now)
  site.stores[#site.stores + 1] = not find(site.stores, "id", id) and { id = id } or nil
  remove_if(site.stores, function(store)
    store.left_at = store.id ~= id and (store.left_at or now) or nil
    return now - (store.left_at or now) > KEEP_FOR
  end)
end

---Copies into a list the items of another that it lacks.
---@param list table[]
---@param items table[]
---@param field string that tells items apart
---@param is_ahead? boolean
local function merge(list, items, field, is_ahead)
  for place, item in ipairs(items) do
    if not find(list, field, item[field]) then
      table.insert(list, math.min(is_ahead and place or math.huge, #list + 1), copy_of(item))
    end
  end
end

---Gives a URL the players of another site, behind its own.
---@param saved table
---@param url string
---@param old_site table
---@param now? number given if it gets the queues too
local function inherit(saved, url, old_site, now)
  for _, old in ipairs(old_site.accounts) do
    local account, site = account_in(saved, url, old.profile)
    if not account.tokens[1] then
      account.name, account.banned = old.name, account.banned or old.banned
    end
    merge(account.tokens, old.tokens, "text")
    if now then
      merge(site.stores, old_site.stores, "id", true)
      merge(account.queue, old.queue, "key", true)
      -- The old URL may be a server of its own, as when this one has a copy of its store. So it
      -- keeps its jobs, as ones that may have counted.
      for _, job in ipairs(old.queue) do
        job.unanswered, job.sent_at, job.sent_to = job.unanswered or 1, job.sent_at or now, UNKNOWN
      end
      old_site.succeeded_at = now
    end
  end
end

---@param servers table<string, table> of a save of version 1
---@return table saved
local function upgrade(servers)
  local saved = { version = SAVE_VERSION, servers = {} }
  for url, old in pairs(servers) do
    local account, site = account_in(saved, url)
    account.name, account.queue, account.banned = old.name, old.queue, old.banned and UNKNOWN or nil
    account.tokens[1] = old.token and { text = old.token, store = UNKNOWN }
    site.stores[1] = old.token and { id = UNKNOWN }
    for index, job in ipairs(old.queue) do
      job.key = job.key or url .. " " .. index
    end
    local first = old.token and find(old.queue, "kind", "score")
    if first then -- Scores went one at a time, so no other can have counted.
      first.unanswered, first.sent_to, first.token = 1, UNKNOWN, old.token
    end
  end
  return saved
end

---The save, which other copies of the game may write too. So a change is a function, to be applied
---to whatever the save holds when it is written, and it has no other effect.
---@class hiscore.online.Save
---@field options hiscore.online.Options
---@field json table
---@field data table
---@field changes fun(data: table)[] that are not written yet
---@field base? string the text that was last read or written
local Save = {}
Save.__index = Save

---Starts over from a text, and applies the changes that it lacks.
---@param text? string
---@return string? problem, string? code
function Save:rebase(text)
  local data = text and decode(self.json, text) or { version = 1, servers = {} }
  if type(data.version) == "number" and data.version > SAVE_VERSION then
    return "the online save is from a later release of hiscore", "version"
  elseif data.version == 1 and conforms(data, "save1") then
    data = upgrade(data.servers)
  elseif data.version ~= SAVE_VERSION or not conforms(data, "save") then
    return "the online save is damaged", "parse"
  end
  self.data, self.base = data, text
  for _, apply in ipairs(self.changes) do
    apply(data)
  end
end

---@return string? problem, string? code
function Save:read()
  local has_run, text, problem = pcall(self.options.load)
  if not has_run or not text and problem then
    return "cannot read the online save: " .. tostring(problem or text), "io"
  elseif text and text ~= "" and text ~= self.base then
    return self:rebase(text)
  end
end

---Reads the save, and writes it if it lacks a change. Replays are listed and stored between the
---two, while the host keeps other copies out, so one that the new save lacks is nobody's.
---@param apply? fun(data: table) one more change, which is given up if it cannot be written
---@param key? string of the job that it adds
---@param replay? string of that job
---@return string? problem
function Save:sync(apply, key, replay)
  local problem = self:read()
  if problem or not (apply or self.changes[1]) then
    return problem
  elseif apply then
    apply(self.data)
  end
  local replays, stored, text = self.options.replays, {}, nil
  local has_run, result, reason = pcall(function()
    text, stored = encode(self.json, self.data), replays and replays.list() or {}
    if replays and replay then
      assert(replays.save(key, replay))
    end
    return self.options.save(text)
  end)
  if has_run and result then
    self.base, self.changes = text, {}
  else
    self:rebase(self.base)
    problem = "cannot write the online save: " .. tostring(reason or result)
  end
  local wanted = replays_in(self.data.servers)
  for _, name in ipairs(problem and { replay and key } or stored) do
    if replays and not wanted[name] then
      pcall(replays.save, name, nil) -- After a failure, the next save tries again.
    end
  end
  return problem
end

---Makes a change that the next `sync` writes.
---@param apply fun(data: table)
function Save:change(apply)
  table.insert(self.changes, apply)
  apply(self.data)
end

---Requests that back off together. Each profile's writes have a lane, and all reads have another.
---@class hiscore.online.Lane
---@field failures integer
---@field paused_at integer
---@field pause number
---@field problem? string
---@field flights { sent_at: integer, call: table, answer: table?, handle: function }[]
local Lane = {}
Lane.__index = Lane

---@return hiscore.online.Lane
function Lane.new()
  return setmetatable({ failures = 0, paused_at = 0, pause = 0, flights = {} }, Lane)
end

---@param problem? string
---@param retry_after? number
function Lane:back_off(problem, retry_after)
  local asked = retry_after and retry_after > 0 and math.min(retry_after, LONGEST_RETRY_AFTER) or 0
  self.pause = math.max(math.min(2 ^ self.failures, LONGEST_BACK_OFF), asked)
  self.failures, self.paused_at, self.problem = self.failures + 1, online.clock(), problem
end

function Lane:recover()
  self.failures, self.pause, self.problem = 0, 0, nil
end

---@return boolean
function Lane:is_paused()
  return not have_passed(self.pause, self.paused_at)
end

---Handles the replies that have come, or are overdue.
---@param json table
function Lane:receive(json)
  for index = #self.flights, 1, -1 do
    local flight = self.flights[index]
    if flight.answer or have_passed(flight.call.timeout or PATIENCE, flight.sent_at) then
      table.remove(self.flights, index)
      local answer = flight.answer or { body = "timeout" }
      local status, headers = answer.status, answer.headers or {}
      -- A replay is a player's text, so it is never read as the server's.
      local is_raw = status == 200 and flight.call.is_download
      local is_replay = not answer.headers or headers["content-type"] == "application/octet-stream"
      local body = status and not is_raw and decode(json, answer.body) or {}
      local reason = type(body.error) == "string" and body.error
      local is_garbled = body.cause == "no_token" -- by a proxy, so it says nothing of the player
      local code = reason and not is_garbled and STATUSES[body.code] == status and body.code or nil
      flight.handle {
        status = status,
        body = body,
        bytes = is_raw and is_replay and answer.body or nil,
        code = code,
        is_refusal = code and (status ~= 429 and status ~= 503 or NO_OUTAGE[body.cause]),
        retry_after = tonumber(headers["retry-after"] or ""),
        message = reason
          or status and "something other than the server answered, with status " .. status
          or "cannot reach the server: " .. tostring(answer.body),
      }
    end
  end
end

---What the profiles of a game share: the save, and what is known of the server.
---@class hiscore.online.Link
---@field options hiscore.online.Options
---@field json table
---@field url string
---@field save hiscore.online.Save
---@field store string the id of the one that answers
---@field offset integer from the game's clock to the server's
---@field server_time? number of the last reply that set the clock
---@field reply_time? number as `server_time`, but also of a reply that came late
---@field stamps table<string, integer> the game's time of each score since then, by key
---@field run string tells this run's keys from all others
---@field serial integer how many jobs this run has queued
---@field profiles hiscore.online.Profile[]
---@field due fun()[] calls of listeners
---@field reads hiscore.online.Lane
---@field edition integer goes up when a profile changes what the boards show
---@field turn integer orders the calls of `rows` and the reads
---@field second? integer of the last update
---@field tick integer counts such seconds, whatever the clock jumps
---@field read_counts table<string, integer> in this second
local Link = {}
Link.__index = Link

local open_links = setmetatable({}, { __mode = "v" }) -- of this process, by URL

---@return integer # by the server's clock, once that is known
function Link:now()
  return online.clock() + self.offset
end

---@return string
function Link:new_key()
  self.serial = self.serial + 1
  return ("%d-%s"):format(self.serial, self.run)
end

---The time by which things grow too old to keep, which no jump of the game's clock moves.
---@return number
function Link:date()
  return self.reply_time or self:now()
end

---@return table # valid until the save is next read
function Link:site()
  return (select(2, account_in(self.save.data, self.url)))
end

---A new URL borrows the tokens of its host. It may be a second server there, so the queues wait
---for `take_over`.
function Link:move_in()
  local now, moved_from = self:now(), (self.options.moved_from or self.url):gsub("/+$", "")
  self.save:change(function(data)
    local is_new, _, site = not data.servers[self.url], account_in(data, self.url)
    local is_back = site.succeeded_at
    site.succeeded_at = nil
    for url, other in pairs(data.servers) do
      local is_neighbour = other ~= site and host_of(url) == host_of(self.url)
      if now - (other.succeeded_at or now) > KEEP_FOR then
        data.servers[url] = nil
      elseif url == moved_from and other ~= site then
        inherit(data, self.url, other, now)
        data.servers[url] = nil
      elseif is_neighbour and (is_new or is_back) then
        inherit(data, self.url, other)
        site.forerunners[url] = is_new and not other.succeeded_at or nil
      end
    end
  end)
end

---Takes on, once, the queues of each forerunner that proves to be this server. Nothing can prove
---that of one that has never answered, so it counts unless the game has it open too.
---@param store? string of a reply
---@param token? string that it accepted
function Link:take_over(store, token)
  for url in pairs(self:site().forerunners) do
    local old, now = self.save.data.servers[url] or { stores = {}, accounts = {} }, self:date()
    local is_same = find(old.stores, "id", store)
    for _, account in ipairs(find(old.stores, "id", UNKNOWN) and old.accounts or {}) do
      is_same = is_same or find(account.tokens, "text", token)
    end
    if not old.stores[1] and open_links[url] then
      collectgarbage() -- A client that the game has let go of is not open.
    end
    if is_same or not old.stores[1] then
      local is_apart = not is_same and open_links[url] ~= nil
      self.save:change(function(data)
        local _, site = account_in(data, self.url)
        if site.forerunners[url] and data.servers[url] and not is_apart then
          inherit(data, self.url, data.servers[url], now)
        end
        site.forerunners[url] = nil
      end)
    end
  end
end

---Takes the server's time, and corrects the stamps from this run or from the future.
---@param now number
function Link:set_clock(now)
  local previous, stamps = self.server_time, self.stamps
  self.offset, self.server_time, self.stamps = math.floor(now) - online.clock(), now, {}
  for _, profile in ipairs(self.profiles) do
    for _, job in ipairs(profile:account().queue) do
      local stamp, at = stamps[job.key], job.at
      -- An older stamp between two replies is right, even if the game's clock was set since.
      local is_right = stamp and previous and have_passed(PATIENCE, stamp) and at >= previous
      if stamp and not (is_right and at <= now) then
        at = math.min(stamp + self.offset, now)
      elseif at and at > now + MOST_SECONDS_AHEAD then
        at = now
      end
      if at ~= job.at and not job.sent_at then
        profile:change(function(account)
          local queued = find(account.queue, "key", job.key) or {}
          queued.at = queued.sent_at and queued.at or at
        end)
      end
    end
  end
end

---@param store string
function Link:set_store(store)
  if store ~= self.store then
    self.store = store
    for _, profile in ipairs(self.profiles) do
      profile.rejected, profile.retried, profile.greeting, profile.looked_at = {}, {}, nil, nil
    end
  end
  local now = self:date()
  if store ~= UNKNOWN and (find(self:site().stores, "id", store) or { left_at = now }).left_at then
    self.save:change(function(data)
      note_arrival(select(2, account_in(data, self.url)), store, now)
    end)
  end
end

---@param lane hiscore.online.Lane
---@param call table `method` and `path`; maybe `token`, `body`, `key`, `timeout` and `is_download`
---@param handle fun(reply: hiscore.online.Reply) called once, from a later `update`
function Link:send(lane, call, handle)
  local flight = { sent_at = online.clock(), call = call }
  function flight.handle(reply)
    local now, store = reply.body.now, reply.body.store
    store = type(store) == "string" and store:match("^%x+$")
    self.reply_time = store and type(now) == "number" and now or self.reply_time
    if type(now) == "number" and (store and flight.prompt_at or reply.code == "clock") then
      self:set_clock(now + online.clock() - (flight.prompt_at or online.clock()))
    end
    local is_accepted = reply.status == 200 and (reply.body.id or reply.body.outcome)
    if store or is_accepted or reply.code == "unauthorized" then
      self:set_store(store or UNKNOWN)
    end
    self:take_over(store or nil, is_accepted and call.token or nil)
    reply.token = call.token
    handle(reply)
    for _, profile in ipairs(self.profiles) do
      profile.is_idle = false
    end
  end
  table.insert(lane.flights, flight)
  local function done(status, body, headers)
    -- A reply that may have lain about, as while the machine slept, does not tell the time.
    flight.prompt_at = not have_passed(PATIENCE, flight.sent_at) and online.clock() or nil
    flight.answer = flight.answer or { status = status, body = body, headers = headers }
  end
  local headers = {
    ["Authorization"] = call.token and "Bearer " .. call.token,
    ["Content-Type"] = call.body and "application/json",
    ["Idempotency-Key"] = call.key,
  }
  local request = { method = call.method, url = self.url .. call.path, headers = headers }
  request.body, request.timeout = call.body, call.timeout
  local has_started, problem = pcall(self.options.request, request, done)
  if not has_started then
    done(nil, problem)
  end
end

---@class hiscore.online.Profile
---@field link hiscore.online.Link
---@field name? string
---@field writes hiscore.online.Lane
---@field listeners table<string, hiscore.online.OnResult> by the job's key
---@field errands table[] jobs that go first, are tried once, and hold their own `on_result`
---@field retried table<string, { at: integer, pause: number }> each parked job's wait in this run
---@field bare? { key: string, message: string, code: string } the score to send without its replay
---@field rejected table<string, true> the tokens that this store does not know
---@field rejected_at? integer when the last was added
---@field is_just_rejected? boolean whether the last reply added to those
---@field untried? string a new token, until the server has accepted one
---@field greeting? { token: string, at: integer } the last that the server accepted
---@field is_greeting_late? boolean whether the last was set aside for coming late
---@field looked_at? integer when a greeting was last sent
---@field client? hiscore.Online once the game has opened it
---@field is_watched? boolean whether it has called `player` since the last greeting
---@field is_idle? boolean whether there is nothing to write in this second
---@field refusal? string of the last job that was finished
---@field listings table<string, table> by path and owner
local Profile = {}
Profile.__index = Profile

---@param name? string
---@return hiscore.online.Profile
function Link:profile(name)
  if not find(self.profiles, "name", name) then
    local profile = { link = self, name = name, writes = Lane.new(), errands = {} }
    profile.listeners, profile.retried, profile.rejected, profile.listings = {}, {}, {}, {}
    table.insert(self.profiles, setmetatable(profile, Profile))
  end
  return (assert(find(self.profiles, "name", name)))
end

---@return table # valid until the save is next read
function Profile:account()
  return (account_in(self.link.save.data, self.link.url, self.name))
end

---@param apply fun(account: table, site: table) as for `Save:change`
function Profile:change(apply)
  self.link.save:change(function(data)
    apply(account_in(data, self.link.url, self.name))
  end)
end

---The token to use or try: the oldest that may be this store's, or else any other of this host.
---@param rejected table<string, true>
---@return table?
function Profile:token(rejected)
  local other
  for _, token in ipairs(self:account().tokens) do
    if not (token.is_leaving or rejected[token.text]) then
      if token.store == self.link.store or token.store == UNKNOWN then
        return token
      end
      other = other or token
    end
  end
  return other
end

---@param key string
---@param result any
---@param message? string
---@param code? string
function Profile:report(key, result, message, code)
  local listener, due = self.listeners[key], self.link.due
  self.listeners[key] = nil
  due[#due + 1] = listener and function()
    listener(result, message, code)
  end
end

---Ends the first errand.
---@param result any
---@param message? string
---@param code? string
function Profile:answer(result, message, code)
  local errand = table.remove(self.errands, 1)
  self.listeners[errand.key] = errand.on_result
  self:report(errand.key, result, message, code)
end

---Reports the jobs that have left the queue without a reply to this client.
---@param message string
---@param code string
function Profile:report_missing(message, code)
  local queued = {}
  for _, job in ipairs(self:account().queue) do
    queued[job.key] = not job.kept
  end
  for key in pairs(self.listeners) do
    if not queued[key] then
      self:report(key, nil, message, code)
    end
  end
end

---Drops the oldest of the parked jobs and of the kept ones, past their bounds.
---@param account table
---@param store string
---@param now number
local function trim_queue(account, store, now)
  local counts = { queued = 0, parked = 0, kept = 0 }
  remove_if(account.queue, function(job)
    local state = state_of(job, store)
    counts[state] = counts[state] + 1
    return state ~= "queued" and counts[state] > MOST_JOBS
      or state == "kept" and (now - job.kept.since > KEEP_FOR or not next(job.kept.owed))
  end)
end

---Ends a job on this store, and reports the rest of the arguments.
---@param job table
---@param result any
---@param message? string
---@param code? string
function Profile:finish(job, result, message, code)
  local link, key, store, now = self.link, job.key, self.link.store, self.link:date()
  self:change(function(account, site)
    local queued, place = find(account.queue, "key", key)
    if not queued then
      return
    end
    local kept = queued.kept or { since = now, taken_by = store, owed = {} }
    if result and not queued.kept and queued.kind ~= "erase" and store ~= UNKNOWN then
      note_arrival(site, store, now) -- Another copy of the game may have seen another.
      -- A store that came later is less likely the real one, and keeping makes the save heavy.
      local is_later = false
      for _, other in ipairs(site.stores) do
        is_later = is_later or other.id == store
        local is_recent = find(account.tokens, "store", other.id)
          and now - (other.left_at or 0) < DAY
        kept.owed[other.id] = (not is_later or is_recent) and true or nil
      end
    end
    account.name = not (result and queued.kind == "erase") and account.name or nil
    queued.kept, queued.parked, kept.owed[store] = kept, nil, nil
    if queued.sent_to == store then
      queued.unanswered, queued.sent_at, queued.sent_to, queued.token = nil, nil, nil, nil
    end
    remove_if(account.queue, function(other, its_place) -- A parked name must not undo this one.
      return result and its_place < place and queued.name and other.name and other.parked
    end)
    trim_queue(account, store, now)
  end)
  link.edition, self.retried[key], self.bare = link.edition + 1, nil, nil
  self.writes:recover()
  self.refusal = message -- A game without on_result has no other word of it.
  self:report(key, result, message, code)
end

---Sets a job aside. Where order matters, a board's scores are parked and woken together.
---@param job table
---@param message string
---@param code string
---@param is_ordered? boolean
---@param retry_after? number
function Profile:park(job, message, code, is_ordered, retry_after)
  local store, now, keys = self.link.store, self.link:date(), {}
  local pause = math.min(math.max(retry_after or RETRY_PARKED_AFTER, 1), RETRY_PARKED_AFTER)
  self.bare = nil
  if job.parked and now - job.parked.since > KEEP_FOR then
    return self:finish(job, nil, message, code)
  end
  for _, other in ipairs(self:account().queue) do
    local is_alike = is_ordered and other.board == job.board and other.kind == job.kind
    if (other.key == job.key or is_alike) and state_of(other, store) ~= "kept" then
      keys[other.key], self.retried[other.key] = true, { at = online.clock(), pause = pause }
      self:report(other.key, nil, message, code)
    end
  end
  self:change(function(account)
    for _, other in ipairs(account.queue) do
      if keys[other.key] then
        local since = other.parked and other.parked.since or now
        other.parked = { since = since, message = message, code = code, is_ordered = is_ordered }
      end
    end
    trim_queue(account, store, now)
  end)
  self.writes:recover()
end

---Deals with any reply but a success.
---@param job table
---@param reply hiscore.online.Reply
function Profile:fail(job, reply)
  local code = reply.code or ""
  if job.on_result then -- The refusal may be of a code, which says nothing of this player.
    self.greeting = nil
    return self:answer(nil, reply.message, reply.code or "unavailable")
  end
  self.greeting = reply.is_refusal and self.greeting or nil
  if code == "unauthorized" then
    self:reject(reply)
  elseif code == "banned" then
    local store = self.link.store
    self:change(function(account)
      account.banned = store
    end)
  end
  local is_final = VERDICTS[code] or reply.is_refusal and reply.body.cause == "needs_replay"
  if is_final or code == "forbidden" and job.kind == "rename" then
    self:finish(job, nil, reply.message, code)
  elseif reply.is_refusal and code ~= "unauthorized" and job.kind ~= "erase" then
    -- A board that is missing cannot say whether order matters on it.
    local is_ordered = reply.body.ordered == true or code == "not_found" or nil
    self:park(job, reply.message, code, is_ordered, reply.retry_after)
  else
    self.writes:back_off(reply.message, reply.retry_after)
  end
end

---Takes note of a 401. Only the word that its player was erased makes the client give up a token.
---@param reply hiscore.online.Reply
function Profile:reject(reply)
  local token = reply.token or ""
  if self.greeting and self.greeting.token == token then -- Older ones may be good again.
    self.rejected, self.greeting = {}, nil
  end
  self.rejected[token], self.rejected_at, self.looked_at = true, online.clock(), nil
  if reply.body.cause == "erased" and not find(self:account().queue, "kind", "erase") then
    self:change(function(account)
      local _, index = find(account.tokens, "text", token)
      if index then
        table.remove(account.tokens, index)
        account.name, account.queue = nil, {}
      end
    end)
    self:report_missing(ERASED, "erased")
  end
end

---Takes the id, the name and the ban from the server's account of a token's player.
---@param token string
---@param player table empty if the server has only accepted the token
function Profile:accept(token, player)
  local account, store = self:account(), self.link.store
  local known, banned = find(account.tokens, "text", token), player.banned == true and store or nil
  local name = type(player.name) == "string" and player.name or account.name
  local id = player.id or player_of(known)
  local is_same = name == account.name and banned == account.banned and id == player_of(known)
  if not known or known.store == store and is_same then
    return
  end
  self:change(function(current, site)
    local held = find(current.tokens, "text", token)
    if held and held.store == UNKNOWN and store ~= UNKNOWN then -- That store has an id after all.
      remove_if(site.stores, function(other)
        return other.id == UNKNOWN or other.id == store
      end)
      table.insert(site.stores, 1, { id = store })
      for _, owner in ipairs(site.accounts) do
        for _, job in ipairs(owner.queue) do
          if job.kept and job.kept.owed[UNKNOWN] then
            job.kept.owed[UNKNOWN], job.kept.owed[store] = nil, job.kept.taken_by ~= store or nil
          end
        end
      end
    end
    if held then
      current.name, current.banned, held.store, held.player = name, banned, store, id
    end
  end)
end

---Asks who a token's player is. That shows the store and the time, and that a score which is sent
---next is unlikely to be left in doubt.
---@param token string
---@param job? table the one that waits for this
function Profile:greet(token, job)
  local call = { method = "GET", path = ME, token = token }
  local sent_at = online.clock()
  self.looked_at, self.is_watched = sent_at, false
  self.link:send(self.writes, call, function(reply)
    if is_own_player(reply) then
      self:accept(token, reply.body)
      self.looked_at, self.untried = online.clock(), nil
      -- The clock may have jumped meanwhile. Twice running, it is a game that updates rarely.
      self.is_greeting_late = not self.is_greeting_late and have_passed(PATIENCE, sent_at)
      self.greeting = not self.is_greeting_late and { token = token, at = online.clock() } or nil
    elseif reply.code == "unauthorized" then
      self:reject(reply)
      self.is_just_rejected = true
      if token == self.untried then -- Registering again at once would never end.
        self.writes:back_off(reply.message)
      end
    elseif job then
      self:fail(job, reply)
    end
  end)
end

---@return string
function Profile:name_to_register()
  return self:account().name or self.name or self.link.options.name or "Player"
end

---@param job table the one that needs a player
function Profile:register(job)
  local link, name = self.link, job.name or self:name_to_register()
  local call = { method = "POST", path = "/v1/players", body = encode(link.json, { name = name }) }
  link:send(self.writes, call, function(reply)
    local token = new_token(reply)
    if token then
      local store, now = reply.body.store and link.store or UNKNOWN, link:date()
      self.untried = token
      self:change(function(account, site)
        note_arrival(site, store, now)
        table.insert(account.tokens, { text = token, store = store })
        account.name = tostring(reply.body.name)
      end)
    elseif job.kind ~= "score" or reply.code == "not_found" then
      self:fail(job, reply)
    else -- A refused name says nothing against a score, which waits for a better one.
      self.writes:back_off(reply.message, reply.retry_after)
    end
  end)
end

---@param token string
---@param errand table
function Profile:ask_code(token, errand)
  local call = { method = "POST", path = ME .. "/code", token = token, body = "{}" }
  self.link:send(self.writes, call, function(reply)
    if reply.status == 200 and type(reply.body.code) == "string" and reply.body.store then
      return self:answer(reply.body.code)
    end
    self:fail(errand, reply)
  end)
end

---Moves the player to another profile, which goes on sending their jobs.
---@param name string of that profile
---@param keys table<string, true> of the jobs
function Profile:step_aside(name, keys)
  local link, players_name = self.link, self:name_to_register()
  link.save:change(function(data)
    local account, aside = account_in(data, link.url, self.name), account_in(data, link.url, name)
    local staying = {}
    for _, job in ipairs(account.queue) do
      table.insert((keys[job.key] or job.token) and aside.queue or staying, job)
    end
    merge(aside.tokens, account.tokens, "text", true)
    aside.name, aside.banned = players_name, account.banned
    account.tokens, account.queue = {}, staying
  end)
  for key in pairs(keys) do
    link:profile(name).listeners[key], self.listeners[key] = self.listeners[key], nil
  end
end

---@param token? table the present player's
---@param errand table
function Profile:sign_in(token, errand)
  local link = self.link
  local body =
    encode(link.json, { code = errand.code, merge = errand.merge and token and token.text })
  link:send(self.writes, { method = "POST", path = "/v1/tokens", body = body }, function(reply)
    local text, store, now = new_token(reply), link.store, link:date()
    if not text then
      return self:fail(errand, reply)
    end
    local id, earlier = tostring(reply.body.id), player_of(token or self:token({}))
    local is_apart = errand.is_erasing or not errand.merge and earlier ~= id
    local aside = is_apart and (earlier or next(errand.earlier)) or nil
    aside = aside and aside == self.name and errand.key or aside
    if aside then
      self:step_aside(aside, errand.earlier)
    end
    self:change(function(account, site)
      note_arrival(site, store, now)
      table.insert(account.tokens, 1, { text = text, store = store, player = id })
      account.name, account.banned = tostring(reply.body.name), nil
    end)
    link.save:sync() -- The game may quit when it is told. After a failure, `write` tries again.
    link.edition, self.greeting, self.looked_at, self.refusal = link.edition + 1, nil, nil, nil
    self:answer { id = id, name = self:account().name, banned = false, earlier = aside }
  end)
end

---@param token string
---@param job? table nil for the rest of an erasure that has been reported
function Profile:delete(token, job)
  local call = { method = "DELETE", path = ME, token = token }
  self.link:send(self.writes, call, function(reply)
    local is_deleted = is_own_player(reply)
    if is_deleted or reply.code == "unauthorized" then
      self:change(function(account)
        remove_if(account.tokens, function(other)
          other.is_leaving = other.is_leaving or other.text == token or nil
          return other.text == token and (is_deleted or reply.body.cause == "erased")
        end)
        account.banned = nil
      end)
    elseif job then
      return self:fail(job, reply)
    end
    self.rejected[token] = true
  end)
end

---@param token string
---@param job table
function Profile:send_name(token, job)
  local body = encode(self.link.json, { name = job.name })
  local call = { method = "POST", path = ME .. "/name", token = token, body = body }
  self.link:send(self.writes, call, function(reply)
    if is_own_player(reply) then
      self:accept(token, reply.body)
      return self:finish(job, self:identity())
    end
    self:fail(job, reply)
  end)
end

---@param job table
---@return string? replay in base64; nil if it is lost, as by a power cut. A failure raises.
function Link:encode_replay(job)
  local replays = assert(self.options.replays, "the option replays is missing")
  local bytes, problem = replays.load(job.key)
  assert(bytes or not problem, problem)
  local text = bytes and #bytes == job.replay and (bytes == "" and "" or replays.base64(bytes))
  return text and text .. ("="):rep(-#text % 4) or nil -- Some hosts leave the padding out.
end

---A score whose replay is refused or lost goes without it, since its board may not need one.
---@param token string
---@param waiting table the job
function Profile:send_score(token, waiting)
  local link, store, now, key = self.link, self.link.store, self.link:now(), waiting.key
  local bare, replay = self.bare and self.bare.key == key and self.bare or nil, nil
  if waiting.replay and not bare then
    local is_read, text = pcall(link.encode_replay, link, waiting)
    if not is_read then
      return self:park(waiting, "cannot read the replay: " .. tostring(text), "io", true)
    end
    replay, bare = text, not text and { message = "the stored replay is lost", code = "io" } or nil
  end
  local problem = link.save:sync(function(data)
    local job = find(account_in(data, link.url, self.name).queue, "key", key) or {}
    if not job.unanswered then
      job.sent_at, job.sent_to, job.token = now, store, token
      -- Another copy of the game may have queued it since the clock was last set.
      job.at = link.server_time and math.min(job.at or now, now) or job.at
    end
    job.unanswered, job.sent_to =
      (job.unanswered or 0) + 1, job.sent_to == store and store or UNKNOWN
  end)
  local job = find(self:account().queue, "key", key)
  if problem or not job then
    return self.writes:back_off(problem)
  end
  local sender = not self.rejected[job.token] and job.token or token
  local path = "/v1/boards/" .. escape(job.board) .. "/scores"
  -- A key belongs to the id in its token, so the score may have counted under one that has ended.
  local others = {}
  for _, held in ipairs(job.unanswered > 1 and self:account().tokens or {}) do
    local id = held.text:sub(1, 16)
    local is_known = (sender .. table.concat(others, " ")):find(id, 1, true)
    others[#others + 1] = not is_known and #others < MOST_SENDERS and id or nil
  end
  local rest = job.sent_at and ',"first_sent_at":' .. digits(job.sent_at) or ""
  rest = rest .. (others[1] and ',"sent_as":' .. encode(link.json, others) or "")
  rest = store ~= UNKNOWN and rest or "" -- A server that gives no store's id refuses those fields.
  rest = rest .. (job.period and ',"period":' .. quote(link.json, job.period) or "")
  local body = ('{"values":%s,"played_at":%s%s'):format(job.values, digits(job.at), rest)
  body = replay and body .. ',"replay":"' .. replay .. '"}' or body .. "}"
  local call = { method = "POST", path = path, token = sender, key = key, body = body }
  call.timeout = replay and REPLAY_PATIENCE
  link:send(self.writes, call, function(reply)
    if reply.status == 200 and reply.body.outcome and reply.body.rank ~= nil then
      self:accept(token, {})
      return self:finish(job, reply.body, bare and bare.message, bare and bare.code)
    elseif reply.is_refusal or reply.code == "rate_limited" then
      self:change(function(account)
        local queued = find(account.queue, "key", key) or {}
        queued.unanswered = (queued.unanswered or 0) > 1 and queued.unanswered - 1 or nil
        if not queued.unanswered then
          queued.sent_at, queued.sent_to, queued.token = nil, nil, nil
        end
      end)
    end
    local queued = find(self:account().queue, "key", key) or job
    local cause = reply.is_refusal and reply.body.cause
    if reply.code == "clock" and not queued.sent_at then
      link:set_clock(link:now())
      self.writes:back_off(reply.message)
    elseif replay and (reply.code == "too_large" or cause == "no_replays") then
      self.bare = { key = key, message = reply.message, code = reply.code }
    elseif bare and cause == "needs_replay" then
      self:finish(queued, nil, bare.message, bare.code)
    elseif replay and reply.status == 413 then -- Smaller ones may pass.
      self:park(queued, "the replay is too large for a proxy", "too_large")
    else
      self:fail(queued, reply)
    end
  end)
end

---@return table? job the first that need not wait, or the parked one that must go ahead of it
function Profile:next_job()
  local ahead = {} -- by board
  for _, job in ipairs(self:account().queue) do
    local state, retried = state_of(job, self.link.store), self.retried[job.key]
    local board = job.board or job
    if state == "parked" and retried and not have_passed(retried.pause, retried.at) then
      ahead[board] = ahead[board] or job.parked.is_ordered and job
    elseif state ~= "kept" then
      return ahead[board] or job
    end
  end
end

---With no job to send, finishes erasures, and looks whether the player or the store has changed.
function Profile:tend()
  if
    self:account().queue[1] and have_passed(RETRY_PARKED_AFTER, self.rejected_at or online.clock())
  then
    self.rejected, self.rejected_at = {}, nil -- The store that is owed scores may be back.
  end
  local account, token = self:account(), self:token(self.rejected)
  for _, other in ipairs(account.tokens) do
    local is_here = other.store == self.link.store or other.store == UNKNOWN
    if other.is_leaving and is_here and not self.rejected[other.text] then
      return self:delete(other.text)
    end
  end
  local pause = self.client and (self.is_watched or not self.greeting) and GREET_AFTER
    or (account.queue[1] or next(self.link:site().forerunners)) and RETRY_PARKED_AFTER
  if token and pause and have_passed(pause, self.looked_at or math.huge) then
    return self:greet(token.text)
  end
  self.is_idle = true
end

---@return any # whether the server has lately accepted the token in use
function Profile:is_greeted()
  local token, last = self:token(self.rejected), self.greeting
  return token and last and last.token == token.text and not have_passed(GREET_AFTER, last.at)
end

---Takes the next step towards an empty queue.
function Profile:write()
  local link, is_just_rejected = self.link, self.is_just_rejected
  self.is_just_rejected = false
  local first = self.errands[1] or self:next_job()
  if first or link.save.changes[1] then
    -- Nothing is sent ahead of the save: with a token lost, a score could count for two players.
    local saves_itself = first and first.kind == "score" and self:is_greeted()
    local problem = link.save[saves_itself and "read" or "sync"](link.save)
    if problem then
      return self.writes:back_off(problem)
    end
  end
  if next(self.listeners) then
    self:report_missing("another copy of the game has dealt with it", "elsewhere")
  end
  local account, job = self:account(), self.errands[1] or self:next_job()
  if not job then
    self.writes:recover()
    return self:tend()
  elseif job.kind == "erase" or not (is_just_rejected or self:token(self.rejected)) then
    self.rejected = {} -- The right store may be back, where a new player would be a second one.
  end
  local token = self:token(self.rejected)
  if job.kind == "sign_in" and not (token and job.merge) then
    self:sign_in(token, job)
  elseif not token and (account.banned == link.store or account.banned == UNKNOWN) then
    if job.on_result then
      self:answer(nil, BANNED, "banned")
    elseif account.tokens[1] and job.kind ~= "erase" then -- The store may yet relent.
      self:park(job, BANNED, "banned")
    else
      self:finish(job, nil, BANNED, "banned")
    end
  elseif job.kind == "erase" and token then
    self:delete(token.text, job)
  elseif job.kind == "erase" then
    self:finish(job, true)
  elseif not token then
    self:register(job)
  elseif not self:is_greeted() then
    self:greet(token.text, job)
  elseif job.kind == "sign_in" then
    self:sign_in(token, job)
  elseif job.kind == "code" then
    self:ask_code(token.text, job)
  elseif job.kind == "rename" then
    self:send_name(token.text, job)
  else
    self:send_score(token.text, job)
  end
end

---A score goes last, a name ahead of the scores, and an erasure in place of both.
---@param job table
---@param on_result? hiscore.online.OnResult
---@param replay? string
---@return true? queued, string? message, string? code
function Profile:enqueue(job, on_result, replay)
  local link, alike = self.link, 0
  local problem = link.save:read()
  local _, sizes = replays_in({ link:site() }, link.store)
  local room = MOST_REPLAY_BYTES - sizes.queued - sizes.parked - #(replay or "")
  for _, queued in ipairs(self:account().queue) do
    alike = alike + (queued.kind == job.kind and not (queued.parked or queued.kept) and 1 or 0)
  end
  if alike >= MOST_JOBS then
    return nil, ("%d %ss are waiting for the server already"):format(alike, job.kind), "full"
  elseif #(job.board or "") > LONGEST_BOARD_NAME then -- a refusal of a long URL is never final
    return nil, ("a board's name may take %d bytes"):format(LONGEST_BOARD_NAME), "invalid"
  elseif #(job.values or job.name or "") + #(job.period or "") > MOST_BYTES then
    return nil, ("a score or a name may take %d bytes"):format(MOST_BYTES), "invalid"
  elseif replay and room < 0 then
    local code = #replay > MOST_REPLAY_BYTES and "invalid" or "full"
    return nil, "the replays that wait for the server may take 4 MiB in all", code
  end
  job.key, job.replay = link:new_key(), replay and #replay
  problem = problem
    or link.save:sync(function(data)
      local queue = account_in(data, link.url, self.name).queue
      remove_if(queue, function(queued)
        return job.kind == "erase" and queued.kind ~= "erase"
      end)
      local place = #queue + 1
      while job.kind ~= "score" and place > 1 and queue[place - 1].kind == "score" do
        place = place - 1
      end
      table.insert(queue, place, copy_of(job))
      -- The replays of scores that have counted here make room for one that has not.
      for _, other in pairs((replays_in { link:site() })) do
        if sizes.kept > room and state_of(other, link.store) == "kept" then
          sizes.kept, other.replay = sizes.kept - other.replay, nil
        end
      end
    end, job.key, replay)
  if problem then
    return nil, problem, "io"
  end
  self.listeners[job.key], self.is_idle = on_result, false
  link.stamps[job.key] = job.at and job.at - link.offset
  if job.kind == "erase" then
    self:report_missing(ERASED, "erased")
  end
  if job.kind ~= "score" then -- somebody is waiting for these
    self.writes.pause = 0
  end
  return true
end

---An errand is never saved: a code is a secret, and a new one that nobody sees ends the old one.
---@param errand table
---@return true
function Profile:add_errand(errand)
  errand.key = self.link:new_key()
  table.insert(self.errands, errand)
  self.greeting = not errand.merge and self.greeting or nil -- An ended token would fail the merge.
  self.is_idle, self.writes.pause = false, 0
  return true
end

---@return { id: string?, name: string, banned: boolean }?
function Profile:identity()
  local account, token = self:account(), self:token(self.rejected) or self:token({})
  if token or account.banned then
    return { id = player_of(token), name = account.name or "", banned = account.banned ~= nil }
  end
end

---@param listing table
---@param seconds number
---@return boolean
function Profile:is_older(listing, seconds)
  local is_outdated = listing.edition ~= self.link.edition or listing.store ~= self.link.store
  local is_over = self.link:now() >= (listing.ends or math.huge)
  local is_lasting = listing.bytes and listing.store == self.link.store -- A replay never changes.
  return not is_lasting and (is_outdated or is_over or have_passed(seconds, listing.answered_at))
end

---@param listing table
---@param pages? { edition: integer, standings: table, after: string? } that have come so far
function Profile:fetch(listing, pages)
  local link, token = self.link, self:token(self.rejected)
  if listing.owner and listing.owner ~= (token and token.text) then
    self.listings[listing.path .. listing.owner] = nil
    return
  end
  pages = pages or { edition = link.edition, standings = {} }
  local path = token and listing.path or listing.path:gsub("%?.*", "%0&"):gsub("around=me&", "")
  path = pages.after and path .. "&after=" .. escape(pages.after) or path
  listing.sent, listing.is_in_flight = link.turn, true
  local call = { method = "GET", path = path, token = token and token.text }
  call.is_download, call.timeout = listing.is_replay, listing.is_replay and REPLAY_PATIENCE
  link:send(link.reads, call, function(reply)
    local body = reply.body
    listing.is_in_flight = false
    if reply.bytes then
      listing.bytes, listing.problem = reply.bytes, nil
    elseif reply.status == 200 and type(body.rows) == "table" and type(body.total) == "number" then
      listing.rows, listing.me, listing.problem = body.rows, body.me, nil
      local period, me = type(body.period) == "table" and body.period or nil, body.me
      listing.about = { total = body.total, period = period }
      listing.ends = period and period.ends > link:now() and period.ends or nil
      if
        type(me) == "table" and (me.name ~= self:account().name or me.player ~= player_of(token))
      then
        self.greeting, self.looked_at = nil, nil
      end
    elseif reply.status == 200 and type(body.scores) == "table" and body.store then
      for _, standing in ipairs(body.scores) do
        pages.standings[standing.board] = standing
      end
      if type(body.next) == "string" and body.next ~= pages.after then
        pages.after = body.next
        return self:fetch(listing, pages)
      end
      listing.rows, listing.problem = pages.standings, nil
    elseif reply.code == "unauthorized" and token then
      listing.sent = 0 -- It goes again at once, without that token.
      return self:reject(reply)
    elseif reply.is_refusal or listing.is_replay and body.cause == "no_token" then
      listing.bytes, listing.problem = nil, reply.message -- of this query alone, so others go on
    elseif reply.status == 414 then -- likewise, from a proxy
      listing.problem = "the query is too long"
    else
      if not link.reads:is_paused() then -- Reads that fail together count as one failure.
        link.reads:back_off(reply.message, reply.retry_after)
      end
      return
    end
    listing.edition, listing.store, listing.answered_at = pages.edition, link.store, online.clock()
    link.reads:recover()
  end)
end

---Notes that the game wants a listing.
---@param path string
---@param owner? string the token, for a listing that is one player's alone
---@return table listing, "loading"|"fresh"|"stale" state, string? problem
function Profile:want(path, owner)
  if #path > MOST_BYTES then -- The server would hang up on it, which looks like an outage.
    return {}, "loading", "the query is too long"
  end
  local link, key = self.link, path .. (owner or "")
  local listing = self.listings[key] or { path = path, owner = owner, sent = 0 }
  link.turn = link.turn + 1
  self.listings[key], listing.asked, listing.tick = listing, link.turn, link.tick
  local problem = listing.problem or link.reads.problem
  if not listing.rows then
    return listing, "loading", problem
  end
  return listing, (problem or self:is_older(listing, STALE_AFTER)) and "stale" or "fresh", problem
end

---Of the listings that are wanted and due, fetches the one that has waited longest. Of new ones,
---that is the last asked for, since the others may be off the screen already.
---@return boolean has_sent
function Link:read()
  local best, its_profile, its_pace
  for _, profile in ipairs(self.profiles) do
    local room = MOST_REPLAY_BYTES -- A replay that is still asked for stays, even without room.
    for key, listing in pairs(profile.listings) do
      room = room - #(listing.bytes or "")
      local pace = listing.answered_at and "refresh" or "new"
      local idle = self.turn - listing.asked < IDLE_LISTINGS and 0 or self.tick - listing.tick
      if idle > GREET_AFTER or listing.bytes and room < 0 and self.tick - listing.tick > 1 then
        profile.listings[key] = nil
      elseif
        idle <= 1
        and listing.asked > listing.sent
        and not listing.is_in_flight
        and self.read_counts[pace] < READS_A_SECOND[pace]
        and profile:is_older(listing, REFRESH_AFTER)
      then
        local is_tied = best and listing.sent == best.sent
        if not best or listing.sent < best.sent or is_tied and listing.asked > best.asked then
          best, its_profile, its_pace = listing, profile, pace
        end
      end
    end
  end
  if best then
    self.read_counts[its_pace] = self.read_counts[its_pace] + 1
    its_profile:fetch(best)
  end
  return best ~= nil
end

---@class hiscore.Online
---@field package own hiscore.online.Profile
local Client = {}
Client.__index = Client

---Sends, receives and calls back, for every profile. Call it once a frame.
function Client:update()
  local link, writer = self.own.link, nil
  if link.second ~= online.clock() then
    link:take_over()
    link.second, link.tick, link.read_counts =
      online.clock(), link.tick + 1, { new = 0, refresh = 0 }
    for _, account in ipairs(link:site().accounts) do
      link:profile(account.profile).is_idle = false
    end
  end
  link.reads:receive(link.json)
  for _, profile in ipairs(link.profiles) do
    writer = profile.writes.flights[1] and profile or writer
    profile.writes:receive(link.json)
    while profile.errands[1] and profile.writes:is_paused() and not profile.writes.flights[1] do
      profile:answer(nil, profile.writes.problem, "unavailable")
    end
  end
  -- One profile writes at a time, and goes on until it has to wait: index 0 lets it go first.
  for index = 0, #link.profiles do
    local profile = link.profiles[index] or writer
    local is_free = not (writer and writer.writes.flights[1])
    if profile and is_free and not profile.is_idle and not profile.writes:is_paused() then
      writer = profile
      profile:write()
    end
  end
  local most_flights = link.reads.failures > 0 and 1 or READS_A_SECOND.new
  repeat
    local may_read = #link.reads.flights < most_flights and not link.reads:is_paused()
  until not (may_read and link:read())
  -- Last, and one by one, since a listener may raise or call the client.
  while link.due[1] do
    table.remove(link.due, 1)()
  end
end

---The client of another local player, on the same save.
---@param name string tells the profiles apart, and is the name that the player registers under
---@return hiscore.Online
function Client:profile(name)
  raise_if(wrong("name", name, "string"))
  local own = self.own.link:profile(name)
  own.client = own.client or setmetatable({ own = own }, Client)
  return own.client
end

---Queues a score. It is in the save when this returns true.
---@param board string
---@param values table<string, number|string> by column
---@param on_result? hiscore.online.OnResult
---@param options? { period: string?, replay: string? } the key of the run's period, and its bytes
---@return true? queued, string? message, string? code
function Client:submit(board, values, on_result, options)
  raise_if(wrong("board", board, "string") or wrong("values", values, "table"))
  raise_if(wrong("on_result", on_result, "function?"))
  raise_if(options ~= nil and misfit("the options", options, RUN))
  local period, replay = options and options.period, options and options.replay
  raise_if(replay and not self.own.link.options.replays and "the client has no option replays")
  local members = {}
  for column, value in pairs(values) do
    raise_if(type(column) ~= "string" and "values must be by column, as in { score = 120 }")
    local text
    if type(value) == "string" then
      text = quote(self.own.link.json, value)
    elseif type(value) ~= "number" then
      raise_if(("%s must be a number or a string, not %s"):format(column, type(value)))
    elseif value ~= value or math.abs(value) == math.huge then
      return nil, column .. " is not a finite number", "invalid"
    else
      local is_long = math.type and math.type(value) == "integer" and math.abs(value / 1) >= 2 ^ 53
      text = is_long and '"' .. digits(value) .. '"' or digits(value)
    end
    members[#members + 1] = quote(self.own.link.json, column) .. ":" .. text
  end
  local text = "{" .. table.concat(members, ",") .. "}"
  local job = { kind = "score", board = board, values = text, at = self.own.link:now() }
  job.period = period
  return self.own:enqueue(job, on_result, replay)
end

---Queues a change of name, ahead of the scores that wait.
---@param name string
---@param on_result? hiscore.online.OnResult
---@return true? queued, string? message, string? code
function Client:rename(name, on_result)
  raise_if(wrong("name", name, "string") or wrong("on_result", on_result, "function?"))
  return self.own:enqueue({ kind = "rename", name = name }, on_result)
end

---Queues the deletion of the player and their rows, in place of the scores and names that wait.
---@param on_result? hiscore.online.OnResult
---@return true? queued, string? message, string? code
function Client:erase(on_result)
  raise_if(wrong("on_result", on_result, "function?"))
  return self.own:enqueue({ kind = "erase" }, on_result)
end

---Asks for a new recovery code, which ends the earlier one.
---@param on_result hiscore.online.OnResult
---@return true
function Client:code(on_result)
  raise_if(wrong("on_result", on_result, "function"))
  return self.own:add_errand { kind = "code", on_result = on_result }
end

---Becomes the player whose recovery code this is. What is queued already is the earlier player's.
---@param code string
---@param on_result? hiscore.online.OnResult
---@param options? { merge: boolean? } whether the earlier player is merged into that one
---@return true
function Client:sign_in(code, on_result, options)
  raise_if(wrong("code", code, "string") or wrong("on_result", on_result, "function?"))
  raise_if(options ~= nil and misfit("the options", options, { merge = "boolean?" }))
  local errand = { kind = "sign_in", code = code, on_result = on_result or function() end }
  local queue = self.own:account().queue
  -- An erasure that waits must reach neither the new player nor, by a merge, their rows.
  errand.earlier, errand.is_erasing = {}, find(queue, "kind", "erase") ~= nil
  errand.merge = options and options.merge and not errand.is_erasing or nil
  for _, job in ipairs(queue) do
    errand.earlier[job.key] = true
  end
  return self.own:add_errand(errand)
end

---The rows as last known. Asking is what keeps them up to date.
---@param board string
---@param query? table the parameters of the server's route, with a list for `among`
---@return table[] rows
---@return "loading"|"fresh"|"stale" state
---@return table? me
---@return string? problem why the last try to fetch them failed
---@return { total: integer, period: table? }? about
function Client:rows(board, query)
  raise_if(wrong("board", board, "string"))
  raise_if(query ~= nil and misfit("the query", query, QUERY))
  local path = "/v1/boards/" .. escape(board) .. "/scores?" .. query_string(query or {})
  local listing, state, problem = self.own:want(path)
  local player, period = self.own:identity(), listing.about and listing.about.period
  if period then
    period.ends_in = math.max(period.ends - self.own.link:now(), 0)
  end
  local is_mine = player and type(listing.me) == "table" and listing.me.player == player.id
  return listing.rows or {}, state, is_mine and listing.me or nil, problem, listing.about
end

---The player's place on each of many boards, as last known. Asking keeps it up to date.
---@param boards string|string[] a family, such as "level-*", or names
---@param query? { period: string? }
---@return table<string, { rank: integer, total: integer, values: table }> standings by board
---@return "loading"|"fresh"|"stale" state
---@return string? problem
function Client:standings(boards, query)
  raise_if(type(boards) ~= "table" and wrong("boards", boards, "string"))
  raise_if(query ~= nil and misfit("the query", query, PERIOD))
  local token = self.own:token(self.own.rejected)
  if not token or type(boards) == "table" and not boards[1] then
    return {}, "fresh"
  end
  local path = ME .. "/scores?" .. query_string { boards = boards, period = query and query.period }
  local listing, state, problem = self.own:want(path, token.text)
  return listing.rows or {}, state, problem
end

---The replay of a row or a standing, once it has come. Asking is what fetches it.
---@param row { replay: string? }
---@return string? bytes
---@return "loading"|"fresh"|"missing" state
---@return string? problem
function Client:replay(row)
  raise_if(wrong("row", row, "table"))
  if type(row.replay) ~= "string" then
    return nil, "missing", "the row has no replay"
  end
  local listing, _, problem = self.own:want("/v1/replays/" .. escape(row.replay))
  listing.is_replay = true
  if listing.bytes and listing.store == self.own.link.store then
    return listing.bytes, "fresh"
  end
  return nil, listing.problem and "missing" or "loading", problem
end

---@return { id: string?, name: string, banned: boolean }? player nil until they are registered
function Client:player()
  self.own.is_watched = true
  return self.own:identity()
end

---@return integer count of the scores that wait for the server, without the parked ones
---@return string? problem why the last try to send failed, or was refused
---@return integer parked
function Client:pending()
  local counts, reason = { queued = 0, parked = 0, kept = 0 }, nil
  for _, job in ipairs(self.own:account().queue) do
    local state = state_of(job, self.own.link.store)
    counts[state] = counts[state] + (job.kind == "score" and 1 or 0)
    reason = state == "parked" and job.parked.message or reason
  end
  return counts.queued, self.own.writes.problem or self.own.refusal or reason, counts.parked
end

---Reads the save, and sends nothing yet. A save that cannot be used is left alone.
---@param options hiscore.online.Options
---@return hiscore.Online? client, string? message, string? code
function online.new(options)
  raise_if(misfit("the options", options, OPTIONS))
  raise_if(options.replays and misfit("replays", options.replays, REPLAYS))
  for _, name in ipairs { "url", "moved_from" } do
    local url, complaint = options[name], '%s must be like "http://host:8080", not %q'
    raise_if(url and not host_of(url) and complaint:format(name, url))
  end
  local json, url = options.json or require "dkjson", options.url:gsub("/+$", "")
  local save = setmetatable({ options = options, json = json, changes = {} }, Save)
  save:rebase()
  local problem, code = save:read()
  if problem then
    return nil, problem, code
  end
  local link = setmetatable({
    options = options,
    json = json,
    url = url,
    save = save,
    offset = 0,
    stamps = {},
    -- Not from math.random, which would disturb a game that seeds it.
    run = digits(online.clock())
      .. "-"
      .. (tostring(save) .. (os and os.clock() or "")):gsub("%X", ""),
    serial = 0,
    profiles = {},
    due = {},
    reads = Lane.new(),
    edition = 0,
    turn = 0,
    tick = 0,
  }, Link)
  link:move_in()
  local last_to_answer = find(link:site().stores, "left_at", nil)
  open_links[url], link.store = link, last_to_answer and last_to_answer.id or UNKNOWN
  local own = link:profile()
  own.client = setmetatable({ own = own }, Client)
  return own.client
end

return online
