-- Takes a request to its route, and turns whatever that raises into a reply and a line of log.
local access = require "hiscore.server.access"
local input = require "hiscore.server.input"
local log = require "hiscore.server.log"
local output = require "hiscore.cli.output"
local pages = require "hiscore.server.pages"
local refusal = require "hiscore.server.refusal"
local reply = require "hiscore.server.reply"
local routes = require "hiscore.server.routes"
local secrets = require "hiscore.server.secrets"

local NONE = {}
local UNAVAILABLE = "the server cannot answer now; try again later"

---@class hiscore.server.Request: hiscore.http.Request
---@field app hiscore.server.App
---@field now integer
---@field token? string
---@field is_admin boolean
---@field is_page? boolean
---@field is_ordered? boolean
---@field parameters table<string, string>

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
---@return integer, table<string, string>, string
local function dispatch(request)
  local app, route, first, second = request.app, find_route(request.path)
  local method = request.method == "HEAD" and "GET" or request.method
  request.is_page = route and route.is_page
  request.is_ordered = method == "POST" and app:is_ordered(first)
  access.follow_proxies(request, app.config.proxies)
  request.token = access.token(request)
  request.is_admin = app.admin_hash ~= nil
    and request.token ~= nil
    and secrets.hash(request.token) == app.admin_hash
  if not request.is_admin then
    app.count_request(request.network, request.now)
  end

  if not route then
    return refusal.raise(
      "not_found",
      'there is no route %s; check the URL, as routes are like "/v1/boards/NAME/scores"',
      refusal.quote(request.path)
    )
  elseif method == "OPTIONS" then
    return reply.preflight(allowed_methods(route))
  elseif not route.methods[method] then
    local refused = refusal.new("method_not_allowed", "this route takes " .. allowed_methods(route))
    refused.headers = { Allow = allowed_methods(route) }
    error(refused)
  elseif not request.body then
    refusal.raise("too_large", "a body has at most %.0f bytes", app.config.limits.body)
  elseif app:is_resting(request.now, method) then
    refusal.raise("unavailable", UNAVAILABLE)
  end
  local known = method == "GET" and route.parameters or NONE
  request.parameters = input.parameters(request.query, known, route.is_page)
  return route.methods[method](request, first, second)
end

---@param request hiscore.server.Request
---@param raised any
---@return string note, integer status, table<string, string> headers, string body
local function refuse(request, raised)
  local refused = raised
  if type(raised) ~= "table" or not raised.code then
    request.app.has_failed = true
    request.app:note_failure(request.now)
    refused = refusal.new("unavailable", UNAVAILABLE)
    refused.note = tostring(raised)
  end
  refused.ordered = request.is_ordered or nil
  return refused.note or refused.code, (request.is_page and pages.refusal or reply.refusal)(refused)
end

---The query is left out, and anything in the path that is as long as a secret.
---@param request hiscore.server.Request
---@param status integer
---@param note? string
local function log_request(request, status, note)
  local target = request.method:sub(1, 10) .. " " .. request.path:sub(1, 120)
  target = target:gsub("[^ -~]", "?"):gsub("%.%x+", ".")
  note = note and " " .. output.printable(note) or ""
  log.line(("%s %s %d%s"):format(request.address, target, status, note))
end

---@param app hiscore.server.App
---@return fun(request: hiscore.http.Request): integer, table<string, string>, string
return function(app)
  return function(request)
    ---@cast request hiscore.server.Request
    request.app, request.now = app, os.time()
    local has_run, status, headers, body = pcall(dispatch, request)
    local note
    if not has_run then
      note, status, headers, body = refuse(request, status)
    end
    if not request.is_page and body ~= "" then
      -- A game files its tokens by this id, so it must be exact where one is given or refused.
      local store_id = app:store_id(status == 201 or status == 401 or status == 503)
      if status == 401 and not store_id then
        note, status, headers, body = refuse(request, "the store's id cannot be read")
      end
      body = reply.stamped(body, store_id, os.time())
    end
    log_request(request, status, note)
    return status, headers, body
  end
end
