-- Takes a request to its route, and turns whatever that raises into a reply and a line of log.
local access = require "hiscore.server.access"
local failure = require "hiscore.private.failure"
local input = require "hiscore.server.input"
local pages = require "hiscore.server.pages"
local refusal = require "hiscore.server.refusal"
local reply = require "hiscore.server.reply"
local routes = require "hiscore.server.routes"
local secrets = require "hiscore.game.secrets"
local tasks = require "hiscore.private.tasks"
local text = require "hiscore.private.text"

local NONE = {}
local ORDERED = { first = true, last = true }
local PLAIN_METHODS = { GET = true, POST = true }

---@class hiscore.server.Request: hiscore.http.Request
---@field app hiscore.server.App
---@field now integer
---@field token? string
---@field caller? hiscore.game.Player once the token has been checked
---@field is_admin boolean
---@field is_page? boolean
---@field is_download? true
---@field is_ordered? true whether it is for a board whose rows depend on the order of its scores
---@field parameters table<string, string>

---@type hiscore.server.Route
local STRAY = {
  path = "",
  methods = { GET = pages.stray },
  parameters = { GET = pages.PARAMETERS },
  is_page = true,
}

local patterns = {}
for i, route in ipairs(routes) do
  patterns[i] = "^" .. route.path:gsub("{%a+}", "([^/]+)") .. "$"
end

---@param path string
---@return hiscore.server.Route?, string?, string?
local function find_route(path)
  for i, pattern in ipairs(patterns) do
    local found, _, first, second = path:find(pattern)
    if found then
      return routes[i], first, second
    end
  end
  -- A game whose URL is wrong asks for /v1 further down, and needs JSON.
  return not (path:find("^/v1/?$") or path:find("/v1/.")) and STRAY or nil
end

---@param route hiscore.server.Route
---@return string
local function allowed_methods(route)
  local methods = { "OPTIONS", route.methods.GET and "HEAD" }
  for method in pairs(route.methods) do
    methods[#methods + 1] = method
  end
  table.sort(methods)
  return table.concat(methods, ", ")
end

---@param request hiscore.server.Request
---@param route? hiscore.server.Route
---@param first? string
---@param second? string
---@return integer, table<string, string>, string
local function dispatch(request, route, first, second)
  local app = request.app
  local method = request.method == "HEAD" and "GET" or request.method
  request.is_page = route and route.is_page
  local board = method == "POST" and first and app.game:board(first)
  request.is_ordered = board and ORDERED[board.rules.options.keep] or nil
  access.follow_proxies(request, app.config.proxies)
  request.token = access.token(request)
  request.is_admin = request.token ~= nil
    and #request.token == app.admin_length -- which spares a player's request the hash
    and secrets.hash(request.token) == app.admin_hash
  if not request.is_admin then
    app.count_request(request.network, request.now)
  end

  if not route then
    return failure.raise(
      "not_found",
      'there is no route %s; check the URL, as routes are like "/v1/boards/NAME/scores"',
      refusal.quote(request.path)
    )
  elseif method == "OPTIONS" then
    return reply.preflight(allowed_methods(route))
  elseif not route.methods[method] then
    local allowed = allowed_methods(route)
    local message = "this route takes " .. allowed
    error({ code = "method_not_allowed", message = message, headers = { Allow = allowed } })
  elseif not (route.takes_replays and board and board.rules.replays) then
    input.expect_size(request)
  end
  if method == "DELETE" and request.body ~= "" then
    input.body(request, NONE) -- A field may have been meant to narrow the deletion.
  end
  local known = (route.parameters or NONE)[method] or NONE
  request.parameters = input.parameters(request.query, known, route.is_page)
  return route.methods[method](request, first, second)
end

---@param request hiscore.server.Request
---@param raised any
---@return string note, integer status, table<string, string> headers, string body
local function refuse(request, raised)
  local refused = refusal.of(raised, request.caller ~= nil)
  if refused.is_fault then
    request.app.has_failed = true
  end
  refused.ordered = request.is_ordered
  if request.is_page then
    return refused.note or refused.code, pages.refusal(refused, request)
  end
  return refused.note or refused.code, reply.refusal(refused)
end

---The query is left out, and anything in the path that is as long as a secret.
---@param request hiscore.server.Request
---@param status integer
---@param note? string
---@param is_plain? boolean whether the path is known to be fit for the log
---@return string
local function log_line(request, status, note, is_plain)
  local method, path = request.method, request.path
  if not (PLAIN_METHODS[method] and is_plain) then
    method = method:sub(1, 10):gsub("[^ -~]", "?"):gsub("%.%x+", ".")
    path = path:sub(1, 120):gsub("[^ -~]", "?"):gsub("%.%x+", ".")
  end
  note = note and " " .. text.printable(note) or ""
  local code = status == 200 and "200" or status -- which spares most lines a number's conversion
  return request.address .. " " .. method .. " " .. path .. " " .. code .. note
end

---@param app hiscore.server.App
---@param send function as `http.reply`
---@param log fun(line: string, now: integer)
---@return fun(request: hiscore.http.Request) # starts its task
return function(app, send, log)
  local common = {} -- the paths of most requests, each with what `find_route` gives
  for _, rules in ipairs(app.config.boards) do
    for _, path in ipairs { "/v1/boards/" .. rules.name .. "/scores", "/boards/" .. rules.name } do
      common[path] = not path:find("*", 1, true) and { find_route(path) } or nil
    end
  end

  local function finish(request, store_id, note, status, headers, body)
    local is_json, now = not (request.is_page or request.is_download) and body ~= "", os.time()
    if is_json and status == 401 and not store_id then
      note, status, headers, body = refuse(request, "the store's id cannot be read")
    end
    log(log_line(request, status, note, common[request.path] ~= nil), now)
    send(request, status, headers, body, is_json and reply.opening(store_id, now) or nil)
  end

  ---A task's ending may not raise, and its client must not be left waiting.
  local function guard(step, request, ...)
    if not pcall(step, request, ...) then
      send(request)
    end
  end

  local function conclude(request, has_run, status, headers, body)
    local note
    if not has_run then
      note, status, headers, body = refuse(request, status)
    end
    -- A game files its tokens by the store's id, so it must be exact where one is given or refused.
    local is_exact = status == 201 or status == 401 or status == 503
    if request.is_page or app.store_id and not is_exact then
      return finish(request, app.store_id, note, status, headers, body)
    end
    app:read_store_id(function(store_id)
      guard(finish, request, store_id, note, status, headers, body)
    end)
  end

  return function(request)
    ---@cast request hiscore.server.Request
    request.app, request.now = app, os.time()
    local found = common[request.path] or { find_route(request.path) }
    tasks.start(function(...)
      guard(conclude, request, ...)
    end, dispatch, request, found[1], found[2], found[3])
  end
end
