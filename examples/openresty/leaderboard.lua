-- An HTTP leaderboard that any number of workers and machines share through Redis.
--
--   POST /submit  {"name": "Alice", "score": 1000}
--   GET  /top?count=10
--   GET  /around?name=Alice&count=2
--
-- Replies are JSON. A bad request gets a 4xx with the reason in `error`, and an outage a 503.
local json = require("cjson.safe").new()
local redis = require "hiscore.redis"
local redis_call = require "redis_call"

local MOST_ROWS = 100
local MOST_SCORE = 1e14 - 1 -- cjson writes 14 digits
local REDIS_PORT = assert(tonumber(os.getenv("REDIS_PORT") or ""), "REDIS_PORT must be a port")

---@type hiscore.Options
local OPTIONS = {
  keep = "best",
  columns = { "name", { "score", type = "integer", min = 0, max = MOST_SCORE } },
}

json.decode_invalid_numbers(false)

-- With `call` this opens no connection, so it may run before nginx forks.
local store = assert(redis.connect { call = redis_call("127.0.0.1", math.floor(REDIS_PORT)) })
---@type hiscore.Board?
local held_board

---@param status integer
---@param reason? string
---@param code? string
---@return integer status
---@return string body
local function failure(status, reason, code)
  return status, json.encode { error = reason, code = code }
end

---Redis's own message names keys and addresses, so it goes to the log alone.
---@param message any
---@param code? string
---@return integer status
---@return string body
local function outage(message, code)
  ngx.log(ngx.ERR, message)
  if code == "uncertain" then
    return failure(503, "the score may or may not be stored; it is safe to send it again", code)
  end
  return failure(503, "the leaderboard is unavailable", "unavailable")
end

---Calls a method of the board. A board that was dropped, or lost in a restart of Redis, refuses
---writes and reads as empty; so after either it is opened anew and asked again. So is one whose
---options went back to those of an older snapshot.
---@param method string
---@return any ...
local function ask(method, ...)
  if held_board then
    local result, detail, code = held_board[method](held_board, ...)
    local is_empty = type(result) == "table" and #result == 0
    if code ~= "not_found" and code ~= "schema" and not is_empty then
      return result, detail, code
    end
  end
  local board, message, code = store:board("arcade", OPTIONS)
  if not board then
    return nil, message, code
  end
  held_board = board
  return board[method](board, ...)
end

---@param method "top"|"around"
---@return integer status
---@return string body
local function list(method, ...)
  local returned, rows, message = pcall(ask, method, ...) -- a read raises in an outage
  if not (returned and rows) then
    held_board = nil -- the fault may be the handle's, so the next request opens another
    return outage(message or rows)
  elseif method == "around" and #rows == 0 then
    return failure(404, "no such player")
  end
  local items = {} -- joined here, since cjson writes an empty list as {}
  for index, row in ipairs(rows) do
    items[index] = json.encode { rank = row.rank, name = row.name, score = row.score }
  end
  return 200, '{"rows":[' .. table.concat(items, ",") .. "]}"
end

---@param given any a string, or from nginx `true` for a bare key and a table for a repeated one
---@param default integer
---@return integer?
local function count_of(given, default)
  if given == nil then
    return default
  end
  local count = type(given) == "string" and given:find("^%d+$") and tonumber(given)
  return count and count <= MOST_ROWS and math.floor(count) or nil
end
local BAD_COUNT = "count must be a whole number from 0 to " .. MOST_ROWS

local function submit()
  ngx.req.read_body()
  local body = json.decode(ngx.req.get_body_data() or "")
  if type(body) ~= "table" then
    return failure(400, "the body must be a JSON object")
  elseif type(body.name) ~= "string" then
    return failure(400, "name must be a string")
  elseif type(body.score) ~= "number" or body.score % 1 ~= 0 then
    return failure(400, "score must be a whole number")
  end
  local rank, outcome, code = ask("submit", body.name, body.score)
  if rank then
    return 200, json.encode { rank = rank, outcome = outcome }
  elseif code == "invalid" then
    return failure(400, outcome)
  end
  return outage(outcome, code)
end

local function top()
  local count = count_of(ngx.req.get_uri_args().count, 10)
  if not count then
    return failure(400, BAD_COUNT)
  end
  return list("top", count)
end

local function around()
  local query = ngx.req.get_uri_args()
  local count = count_of(query.count, 2)
  if type(query.name) ~= "string" then
    return failure(400, "name must be given once")
  elseif not count then
    return failure(400, BAD_COUNT)
  end
  return list("around", query.name, count)
end

local ROUTES = {
  ["/submit"] = { method = "POST", handle = submit },
  ["/top"] = { method = "GET", handle = top },
  ["/around"] = { method = "GET", handle = around },
}

---@return integer status
---@return string body
local function respond()
  local route = ROUTES[ngx.var.uri]
  if not route then
    return failure(404, "the paths are /submit, /top and /around")
  elseif ngx.req.get_method() ~= route.method then
    ngx.header["Allow"] = route.method
    return failure(405, "the method must be " .. route.method)
  end
  return route.handle()
end

-- The same text to a JSON parser, but no markup if the reply is pasted into a page.
local ESCAPES = { ["<"] = "\\u003c", [">"] = "\\u003e", ["&"] = "\\u0026" }

local leaderboard = {}

function leaderboard.serve()
  local status, body = respond()
  ngx.status = status
  ngx.say((body:gsub("[<>&]", ESCAPES)))
end

return leaderboard
