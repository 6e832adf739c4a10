-- redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DB][?NAME=VALUE&...]. No message holds any part of it.
-- With sentinel=NAME, there may be several HOST[:PORT] with commas between.
local failure = require "hiscore.private.failure"

local TLS_PARAMETERS =
  { cafile = true, capath = true, server_name = true, certificate = true, key = true }

---@param text string
---@return hiscore.redis.Options
return function(text)
  local has_socket, url = pcall(require, "socket.url")
  if not has_socket then
    failure.raise("io", "Redis needs LuaSocket: install lua-socket, or the rock luasocket")
  end
  local address, query = text:match("^([^?]*)%??(.*)$") -- LuaSocket wants a path before a query
  local parts, sentinel = url.parse(address), ("&" .. query):match("&sentinel=([^&]+)")
  local db, addresses, host, port = (parts.path or ""):match("^/?(%d*)$"), {}, nil, nil
  for place in ((parts.authority or ""):match("[^@]*$") .. ","):gmatch("([^,]*),") do
    local one = url.parse("//" .. place)
    host, port = one.host or "", one.port or (sentinel and "26379" or "6379")
    addresses[#addresses + 1] = host .. ":" .. port
    db = host ~= "" and port:find("^%d+$") and db or nil
  end
  if addresses[2] and db and not sentinel then
    failure.raise(
      "usage",
      "a Redis URL with several hosts names Sentinels, and needs ?sentinel=NAME"
    )
  elseif not db or parts.fragment or parts.params then
    failure.raise(
      "usage",
      "a Redis URL is redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]; put a password with "
        .. "punctuation in HISCORE_REDIS_PASSWORD"
    )
  end
  local password = parts.password and url.unescape(parts.password)
    or os.getenv("HISCORE_REDIS_PASSWORD")
  local options = {
    host = not sentinel and host or nil,
    port = not sentinel and tonumber(port) or nil,
    sentinel = sentinel and { name = url.unescape(sentinel), addresses = addresses },
    db = tonumber(db),
    username = (parts.user or "") ~= "" and url.unescape(parts.user) or nil,
    password = password ~= "" and password or nil,
    tls = parts.scheme:lower() == "rediss" and {} or nil,
  }
  for name, value in query:gmatch("([^&=]+)=?([^&]*)") do
    if name == "prefix" then
      options.prefix = url.unescape(value)
    elseif name == "sync" and (value == "true" or value == "false") then
      options.sync = value == "true"
    elseif TLS_PARAMETERS[name] and options.tls then
      options.tls[name] = url.unescape(value)
    elseif not (name == "sentinel" and sentinel) then
      failure.raise(
        "usage",
        "a Redis URL takes prefix, sentinel=NAME and sync=false, and with rediss:// cafile, "
          .. "capath, certificate, key and server_name"
      )
    end
  end
  return options
end
