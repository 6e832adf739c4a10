-- Stands in for the module https (love2d/lua-https), over LuaSec. It has the worst habits of that
-- module's backends: it follows redirects with the headers and the body, reports a failure as the
-- status 0, and leaves blanks round the values of headers, whose names have capitals.
local http = require "socket.http"
local ltn12 = require "ltn12"
local tls = require "ssl.https"

local function request(url, options)
  local parts, headers = {}, { ["Content-Length"] = options.data and #options.data }
  for name, value in pairs(options.headers or {}) do
    headers[name] = value ~= "" and value or nil
  end
  local is_done, status, received = http.request {
    url = url,
    method = options.method,
    headers = headers,
    source = options.data and ltn12.source.string(options.data),
    sink = ltn12.sink.table(parts),
    redirect = false,
    create = tls.tcp { verify = "peer", cafile = os.getenv("SSL_CERT_FILE") },
  }
  if not is_done then
    return 0, "", {}
  elseif received.location then
    return request(received.location, options)
  end
  local given = {}
  for name, value in pairs(received) do
    given[name:upper()] = " " .. value .. "\r"
  end
  return status, table.concat(parts), given
end

return { request = request }
