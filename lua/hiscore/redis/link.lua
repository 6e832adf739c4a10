-- What ties one board to its key: the calls to the scripts, and rows to and from stored lines.
--
-- C decides everything on a scratch board in memory. A scratch board is filled and read without a
-- call to the server in between, so coroutines can share it.
local hiscore = require "hiscore"
local scripts = require "hiscore.redis.scripts"

local internal = hiscore._internal
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local ARRIVAL_DIGITS, KEY_DIGITS = 16, 16

---@class hiscore.redis.Link
---@field server hiscore.redis.Server
---@field key string
---@field options table
---@field fields string[] of a stored line
---@field width integer of a row's keys, in digits
---@field place_pattern string matches the start of a sound row, and captures its arrival number
---@field meta string the A member, as last seen
---@field preamble string[] what every call to a script starts with
---@field rules hiscore.Board scratch, with the board's rules but no capacity
---@field rows hiscore.Board scratch that keeps every row
---@field closed? boolean
local Link = {}
Link.__index = Link

---@param options table
---@param keep string
---@return hiscore.Board
local function scratch_board(options, keep)
  local own = hiscore.new(options):options()
  own.keep, own.capacity = keep, nil
  return hiscore.new(own)
end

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
    fields = fields,
    width = width,
    place_pattern = ("^R%s(%s)"):format(("%x"):rep(width), ("%d"):rep(ARRIVAL_DIGITS)),
    meta = meta,
    preamble = {
      meta:match("^A1 (%S+)"),
      tostring(width),
      options.ties,
      options.id and "named" or "",
      "B" .. definition.text,
    },
    rules = scratch_board(options, options.keep),
    rows = scratch_board(options, "all"),
  }, Link)
end

---A count or a position as the scripts take it. They are all far below this limit.
---@param number number
---@return string
function Link.spell(number)
  return ("%.0f"):format(math.max(math.min(number, 2 ^ 32), 0))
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
  local format = "^A" .. scripts.FORMAT
  if meta:find(format .. " %S+ %d+ %d+$") then
    return true
  elseif meta:find(format .. " ") then
    return Link.damage(key, "its first member cannot be read")
  end
  return nil,
    ("Redis: the key %s is another program's, or has a newer format"):format(key),
    "schema"
end

---@param script "read"|"write"
---@param words string[]
---@return any[]? reply
---@return string? message
---@return string? code
function Link:run(script, words)
  local start = self.preamble
  local arguments = { start[1], start[2], start[3], start[4], start[5], unpack(words) }
  local reply, message, code = self.server:run(script, self.key, arguments, self.options.timeout)
  if not reply and tostring(message):find(scripts.DAMAGED, 1, true) then
    return Link.damage(self.key, scripts.DAMAGED)
  elseif not reply then
    return nil, message, code
  elseif reply[2] == scripts.OTHER_OPTIONS then
    local problem = "Redis: the stored options of the board at %s have changed, as when the server"
      .. " goes back to an earlier copy; open it again with store:board"
    return nil, problem:format(self.key), "schema"
  elseif reply[2] ~= nil then
    if reply[1] ~= self.meta then
      local capacity = tonumber(reply[1]:match("^%S+ %S+ (%d+)"))
      self.meta, self.options.capacity = reply[1], capacity ~= 0 and capacity or nil
    end
    return reply
  elseif reply[1] ~= "" and not Link.check_meta(self.key, reply[1]) then
    local _, reason, kind = Link.check_meta(self.key, reply[1])
    return nil, reason, kind
  end
  self.meta = ""
  return nil, ("Redis: the board at %s was dropped"):format(self.key), "not_found"
end

---Raises on failure, so that an outage never looks like an absent player.
---@param words string[]
---@return any[]? # nil if the board was dropped, which reads as empty
function Link:read(words)
  local reply, message, code = self:run("read", words)
  if not reply and code ~= "not_found" then
    error(message, 0)
  end
  return reply
end

---@return string # not empty if a player has only one row
function Link:uniqueness()
  return self.options.keep == "all" and "" or "unique"
end

---An id as the first field of a line. Raises for the wrong type.
---@param id any
---@return string? # nil if no player can have it
function Link:id_field(id)
  local clean = internal.clean_id(self.rules, id)
  return clean and clean:find('"', 1, true) and '"' .. clean:gsub('"', '""') .. '"' or clean
end

---@param member string
---@return string
function Link:keys_of(member)
  return member:sub(2, self.width + 1)
end

---@param member string
---@return string
function Link:place_of(member)
  return member:sub(2, self.width + ARRIVAL_DIGITS + 1)
end

---@param member string
---@return string
function Link:line_of(member)
  return member:sub(self.width + ARRIVAL_DIGITS + 2)
end

---@param board hiscore.Board
---@param lines string[] each an arrival number, a tab and a stored line
---@return boolean?, string?, string?
function Link:restore(board, lines)
  local expected = #board + #lines
  local done, message, code = internal.restore(board, self.fields, table.concat(lines, "\n"))
  if code == "corrupt" or (done and #board ~= expected) then
    return Link.damage(self.key, message or "a member is not one row")
  end
  return done, message, code
end

---Adds rows to a board in memory.
---@param board hiscore.Board
---@param members string[]
---@param held? table<string, boolean> the arrival numbers on that board, which are not added again
---@return boolean?, string?, string?
function Link:add_members(board, members, held)
  local lines = {}
  for _, member in ipairs(members) do
    local arrival = member:match(self.place_pattern)
    if not arrival then
      return Link.damage(self.key, "a row has no place")
    elseif not (held and held[arrival]) then
      lines[#lines + 1] = arrival .. "\t" .. self:line_of(member)
    end
    if held then
      held[arrival] = true
    end
  end
  return self:restore(board, lines)
end

---As `add_members`, but raises if a row is damaged.
---@param board hiscore.Board
---@param members string[]
---@param held? table<string, boolean>
function Link:pour(board, members, held)
  local done, message = self:add_members(board, members, held)
  if not done then
    error(message, 0)
  end
end

---@param members string[] in board order
---@return hiscore.Row[] # whose `rank` and `position` are yet to be set
function Link:to_rows(members)
  self.rows:clear()
  self:pour(self.rows, members)
  return self.rows:range()
end

---Has C make a write on a board that holds only the row `seen` ("" for none).
---@param seen string
---@param method "submit"|"update_at"
---@return string? line of the row afterwards
---@return string? keys or the message
---@return string? code
function Link:decide(seen, method, ...)
  local rules = self.rules
  rules:clear()
  ---@type any, string?, string?
  local done, message, code = true, nil, nil
  if seen ~= "" then
    done, message, code = self:restore(rules, { "1\t" .. seen })
  end
  if done then
    done, message, code = rules[method](rules, ...)
  end
  if not done then
    return nil, message, code
  end
  return internal.encode(rules, self.fields, seen)
end

return Link
