-- The API's replies, as the status, headers and body that a route returns.
local cjson = require "cjson"
local json = require "hiscore.private.json"
local tables = require "hiscore.private.tables"

local reply = { quote = cjson.encode, object = json.object_encoder(cjson.encode) }

-- Any site may call the API, since it takes no cookies.
local HEADERS = {
  ["Access-Control-Allow-Origin"] = "*",
  ["Cache-Control"] = "no-store",
  ["Content-Type"] = "application/json",
  ["X-Content-Type-Options"] = "nosniff",
}

---@param body string
---@param status? integer
---@return integer, table<string, string>, string
function reply.json(body, status)
  return status or 200, HEADERS, body
end

---Bytes that no browser shows or runs.
---@param bytes string
---@return integer, table<string, string>, string
function reply.download(bytes)
  local headers = tables.merged(HEADERS, {
    ["Content-Disposition"] = "attachment",
    ["Content-Security-Policy"] = "sandbox",
    ["Content-Type"] = "application/octet-stream",
  })
  return 200, headers, bytes
end

---@param refused hiscore.server.Refusal
---@return integer, table<string, string>, string
function reply.refusal(refused)
  local headers = tables.merged(HEADERS, refused.headers or {})
  headers["Access-Control-Expose-Headers"] = "Retry-After"
  headers["WWW-Authenticate"] = refused.status == 401 and "Bearer" or nil
  -- stylua: ignore
  return refused.status, headers, reply.object(
    "error", refused.message,
    "code", refused.code,
    "cause", refused.cause,
    "ordered", refused.ordered
  )
end

local opening, opening_id, opening_time = "", nil, nil

---How every JSON reply begins.
---@param store_id? string
---@param now integer
---@return string
function reply.opening(store_id, now)
  if now ~= opening_time or store_id ~= opening_id then
    opening = reply.object("store", store_id, "now", now):sub(1, -2) .. ","
    opening_id, opening_time = store_id, now
  end
  return opening
end

---@param methods string
---@return integer, table<string, string>, string
function reply.preflight(methods)
  local headers = tables.merged(HEADERS, {
    ["Access-Control-Allow-Headers"] = "Authorization, Content-Type, Idempotency-Key",
    ["Access-Control-Allow-Methods"] = methods,
    ["Access-Control-Max-Age"] = "86400",
    ["Allow"] = methods,
  })
  return 204, headers, ""
end

return reply
