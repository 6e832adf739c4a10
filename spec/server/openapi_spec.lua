-- Holds docs/openapi.json to the routes, and to what a server takes and answers.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local refusal = require "hiscore.server.refusal"
local routes = require "hiscore.server.routes"

local function decode(text)
  return assert(dkjson.decode(text, 1, dkjson.null))
end

local api = decode(files.read("docs/openapi.json"))

local function resolve(node)
  local target = node["$ref"] and api or node
  for step in (node["$ref"] or ""):gmatch("/([^/]+)") do
    target = assert(target[step], node["$ref"])
  end
  return target
end

local function is_of_type(value, wanted)
  if type(wanted) == "table" then
    return is_of_type(value, wanted[1]) or is_of_type(value, wanted[2])
  elseif wanted == "integer" then
    return type(value) == "number" and value % 1 == 0
  end
  return wanted == (type(value) == "table" and getmetatable(value).__jsontype or type(value))
end

local function set_of(list)
  local set = {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

-- Raises unless the value fits. It is stricter than JSON Schema: every member must be described.
local function check(schema, value, where, seen)
  seen[schema], schema = true, resolve(schema)
  local fits = (not schema.type or is_of_type(value, schema.type))
    and (schema.const == nil or schema.const == value)
    and (not schema.enum or set_of(schema.enum)[value])
  local matches = 0
  for _, choice in ipairs(schema.oneOf or {}) do
    matches = matches + (pcall(check, choice, value, where, seen) and 1 or 0)
  end
  if not fits or schema.oneOf and matches ~= 1 then
    error(("%s may not be %s"):format(where, dkjson.encode(value)))
  end
  for _, name in ipairs(schema.required or {}) do
    assert(value[name] ~= nil, where .. " lacks " .. name)
  end
  for key, member in pairs(type(value) == "table" and value or {}) do
    local own = schema.items or (schema.properties or {})[key] or schema.additionalProperties
    local path = where .. "." .. key
    check(own or error(path .. " is not described"), member, path, seen)
  end
end

-- By "METHOD PATH".
local operations = {}
for path, item in pairs(api.paths) do
  for method, operation in pairs(item) do
    operations[method:upper() .. " " .. path] = method ~= "parameters" and operation or nil
  end
end

local function parameters_in(place, owner)
  local names = {}
  for _, parameter in ipairs(owner.parameters or {}) do
    names[resolve(parameter).name] = resolve(parameter)["in"] == place or nil
  end
  return names
end

describe("docs/openapi.json", function()
  local servers = require "spec.support.server"()

  it("has the routes' paths, methods and parameters, and no others", function()
    local served, described = {}, {}
    for _, route in ipairs(routes) do
      local words = {}
      for word in route.path:gmatch("{(%a+)}") do
        words[word] = true
      end
      for method in pairs(route.methods) do
        local query = (route.parameters or {})[method] or {}
        served[method .. " " .. route.path] = { path = words, query = query }
      end
    end
    for name, operation in pairs(operations) do
      local path = parameters_in("path", api.paths[name:match(" (.*)")])
      described[name] = { path = path, query = parameters_in("query", operation) }
    end
    assert.same(served, described)
  end)

  it("has every error code, with its status", function()
    local statuses = {}
    for _, code in ipairs(api.components.schemas.Error.properties.code.oneOf) do
      statuses[code.const] = tonumber(code.description:match("^(%d+): "))
    end
    assert.same(refusal.STATUSES, statuses)
  end)

  it("describes what each route takes and answers, and no property that is never there", function()
    local server = servers.start {
      in_process = true,
      config = [[return { title = "Rally", boards = {
        ["level-*"] = { verify = { "true" } }, laps = {
        title = "Laps", replays = "public", opens = 0, closes = "2999-01-01T00:00:00Z",
        every = { "day" }, keep = "last", order = { "time" }, groups = { "country" },
        columns = { { "time", type = "duration" }, { "country", type = "string" } },
      } } }]],
    }
    local seen, words = {}, { name = "laps" }

    local function call(name, expected, options, query)
      local method, path = name:match("(%S+) (.*)")
      local operation, url = operations[name], path:gsub("{(%a+)}", words) .. (query or "")
      local status, body, headers, text = server.request(method, url, options)
      assert.equal(expected, status, name .. ": " .. text)
      if options and options.body then
        local schema = operation.requestBody.content["application/json"].schema
        check(schema, decode(dkjson.encode(options.body)), name .. " request", seen)
      end
      local response = operation.responses[status < 400 and tostring(status) or "default"]
      local media = resolve(response).content[headers["content-type"]:match("^[^;]*")]
      check(media.schema, type(body) == "table" and decode(text) or text, name, seen)
      seen[response] = true
      return body
    end

    local player = call("POST /v1/players", 201, { body = { name = "nova" } })
    local own, admin = { token = player.token }, { token = servers.ADMIN }
    local function submit(expected, token, body)
      body.values = { time = 61.5, country = "NZ" }
      return call("POST /v1/boards/{name}/scores", expected, { token = token, body = body })
    end
    words.id = player.id
    submit(200, player.token, { sent_as = { player.id }, replay = "YQ==" })
    words.replay = call("GET /v1/boards/{name}/scores", 200).rows[1].replay
    call("GET /v1/replays/{replay}", 200)
    call("GET /v1/players/{id}/scores", 200)
    local late = submit(
      200,
      servers.ADMIN,
      { player = player.id, played_at = 86400, first_sent_at = os.time() }
    )
    assert.is_false(late.periods.day.rank)
    submit(422, player.token, { played_at = os.time() + 3600 })
    call("GET /v1/boards/{name}/scores", 200, own, "?around=me&group=country:NZ")
    call("GET /v1/boards/{name}/scores", 200, nil, "?period=day&first=5")
    for _, path in ipairs { "/v1/boards", "/healthz", "/", "/boards/{name}" } do
      call("GET " .. path, 200)
    end
    call("GET /v1/players/{id}", 200, own)
    call("GET /v1/boards", 200, nil, "?family=level-*")
    call("GET /v1/players/{id}/scores", 200, nil, "?boards=laps,level-*")
    seen[api.components.schemas.Standings.properties.next] = true -- which needs 1,001 boards
    local function as_admin(name, body)
      return call(name, 200, { token = servers.ADMIN, body = body })
    end
    submit(200, servers.ADMIN, { player = player.id, period = "day" })
    as_admin("PATCH /v1/boards/{name}/scores/{id}", { values = { time = 60 } })
    as_admin("DELETE /v1/boards/{name}/scores/{id}")
    as_admin("POST /v1/players/{id}/reinstate")
    local rows = { { id = "7", name = "Old", values = { time = 70 } } }
    as_admin("POST /v1/boards/{name}/import", { rows = rows, period = "day", add = true })
    as_admin("DELETE /v1/boards/{name}/scores")
    as_admin("PATCH /v1/boards/{name}", { sealed = true })
    call("POST /v1/boards/{name}/import", 422, { token = servers.ADMIN, body = { rows = rows } })
    local change =
      { token = servers.ADMIN, body = { name = "moth", banned = true, name_locked = true } }
    call("PATCH /v1/players/{id}", 200, change)
    as_admin("PATCH /v1/players/{id}", { banned = false })
    as_admin("POST /v1/players/{id}/name", { name = "moth" })
    local outsider = { token = servers.ADMIN, body = { name = "kit", outside_id = "steam:1" } }
    local kit = call("POST /v1/players", 201, outsider)
    call("POST /v1/tokens", 201, { body = { code = kit.code, merge = player.token } })
    as_admin("POST /v1/players/{id}/merge", { into = kit.id })
    words.id = kit.id
    as_admin("POST /v1/players/{id}/code", { revoke = true })
    call("DELETE /v1/players/{id}", 200, admin)
    call("GET /v1/players/{id}", 401, own)

    for name, operation in pairs(operations) do
      if name ~= "GET /" then -- which passes over any parameter
        call(name, 400, nil, "?page=0")
      end
      for status, response in pairs(operation.responses) do
        assert(seen[response] or name == "GET /", name .. " never gave " .. status)
      end
      local security = (operation.security or api.security)[1]
      local method, path = name:match("(%S+) (.*)")
      local status = server.request(method, (path:gsub("{(%a+)}", words)))
      assert.equal(security ~= nil and security.token ~= nil, status == 401, name .. "'s security")
    end
    for name, schema in pairs(api.components.schemas) do
      for key, property in pairs(schema.properties or {}) do
        assert(seen[property], name .. "." .. key .. " was never there")
      end
    end
  end)
end)
