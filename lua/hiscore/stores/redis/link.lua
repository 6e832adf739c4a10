-- What ties one board to its key: its codec, and the calls of the scripts.
local hiscore = require "hiscore"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local KEY_DIGITS = 16

---@class hiscore.redis.Link
---@field server hiscore.redis.Server
---@field key string
---@field options table
---@field codec hiscore.Codec
---@field width integer of a row's keys, in digits
---@field meta string the A member, as last seen
---@field preamble string[] what every call to a script starts with
---@field uniqueness string not empty if a player has only one row
---@field timeout number
---@field closed? boolean
local Link = {}
Link.__index = Link

---@param server hiscore.redis.Server
---@param key string
---@param meta string
---@param definition hiscore.Definition
---@return hiscore.redis.Link
function Link.new(server, key, meta, definition)
  local options = definition.options
  local fields = { options.id or nil }
  for _, field in ipairs(definition.fields) do
    fields[#fields + 1] = field ~= options.id and field or nil
  end
  local width = #options.order * KEY_DIGITS
  return setmetatable({
    server = server,
    key = key,
    options = options,
    codec = hiscore._internal.redis.codec(options, fields),
    width = width,
    meta = meta,
    preamble = {
      meta:match("^A1 (%S+)"),
      tostring(width),
      options.ties,
      options.id and "named" or "",
      "B" .. definition.text,
    },
    uniqueness = options.keep == "all" and "" or "unique",
    timeout = options.timeout,
  }, Link)
end

---@param key string
---@param reason string
---@return nil, string, string
function Link.damage(key, reason)
  return nil, ("Redis: the key %s is damaged: %s"):format(key, reason), "corrupt"
end

---Whether a key's first member is one that this release can use.
---@param key string
---@param meta string
---@return boolean?, string?, string?
function Link.check_meta(key, meta)
  if meta:find("^A1 %S+ %d+ %d+$") then
    return true
  elseif meta:find("^A1 ") then
    return Link.damage(key, "its first member cannot be read")
  end
  local problem = "Redis: the key %s is another program's, or has a newer format"
  return nil, problem:format(key), "schema"
end

-- By the word in a script's reply: the code and the message of a call that was not done.
local REFUSALS = {
  gone = { "not_found", "the board at %s was dropped" },
  damaged = { "corrupt", "the key %s is damaged: its members do not fit together" },
  ["half done"] = {
    "uncertain",
    "a write to %s stopped midway at a damaged row; the write may or may not be stored",
  },
  ["other options"] = {
    "schema",
    "the stored options of the board at %s have changed, as when the server goes back to an"
      .. " earlier copy; open it again with store:board",
  },
}

---@param script "read"|"write"
---@param ... string the name of the call, and its arguments
---@return any results
---@return string? message
---@return string? code
function Link:run(script, ...)
  local arguments = {
    self.preamble[1],
    self.preamble[2],
    self.preamble[3],
    self.preamble[4],
    self.preamble[5],
    ...,
  }
  local reply, message, code = self.server:run(script, self.key, arguments, self.timeout)
  if not reply then
    return nil, message, code
  end
  local meta, word, results = unpack(reply)
  if not REFUSALS[word] then
    self.meta = meta
    return results
  elseif word == "gone" then
    if meta ~= "" and not Link.check_meta(self.key, meta) then
      return Link.check_meta(self.key, meta)
    end
    self.meta = ""
  end
  return nil, "Redis: " .. REFUSALS[word][2]:format(self.key), REFUSALS[word][1]
end

---Raises on failure, so that an outage never looks like an absent player.
---@param ... string
---@return any # nil if the board was dropped, which reads as empty
function Link:read(...)
  local results, message, code = self:run("read", ...)
  if not results and code ~= "not_found" then
    error(message, 0)
  end
  return results
end

---Passes on what a method of the codec returned, and names the key if a row was damaged.
---@return any, any, string?
function Link:checked(result, detail, code)
  if code == "corrupt" then
    return Link.damage(self.key, detail)
  end
  return result, detail, code
end

---The same for a read, which raises.
---@return any
function Link:needed(...)
  local result, message = self:checked(...)
  return result or error(message, 0)
end

return Link
