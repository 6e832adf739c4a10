-- What ties one board to its key: its codec, and the calls of the scripts.
local definitions = require "hiscore.private.definitions"
local hiscore = require "hiscore"
local layout = require "hiscore.private.redis.layout"

local internal = hiscore._internal.redis

---@class hiscore.redis.Link
---@field server hiscore.redis.Server
---@field name string
---@field key string
---@field index_key string
---@field enlisted table<string, integer> when `catalogue:enlist` listed each id for its next write
---@field definition hiscore.Definition whose `name` may be that of another board that shares it
---@field options table
---@field codec hiscore.Codec a new one whenever the options change
---@field arrival_at integer where the arrival number starts in an R member
---@field line_at integer where the line starts in one
---@field meta string the A member, as last seen
---@field preamble string[] what every call to a script starts with
---@field rule string by which the server decides a submit
---@field is_plain boolean whether scripts/plain_submit.lua can take its submits
---@field source string of the rows that it reads: a group's, or "" for all
---@field uniqueness string `keep` if a player has only one row, or else ""
---@field remember number
---@field timeout number
---@field sync? boolean
---@field closed? boolean
---@field is_indexed boolean as of the last reply
---@field stamp string what scripts/plain_submit.lua expects of the A member
---@field lost_index? boolean whether the server went back to before the board was indexed
---@field loss? "gone"|"redefined" what the last reply said had become of the board
local Link = {}
Link.__index = Link

---@param link hiscore.redis.Link
---@param definition hiscore.Definition
---@param generation string
local function adopt(link, definition, generation)
  local options = definition.options
  local codec = internal.codec(options, layout.fields(definition))
  local preamble = layout.preamble(definition, generation)
  link.definition, link.options = definition, options
  link.codec, link.preamble, link.rule = codec, preamble, layout.rule(definition, codec)
  link.is_plain = options.keep ~= "sum"
    and options.ties ~= "dense"
    and not options.capacity
    and preamble[6] == ""
  link.remember = math.min(options.remember or internal.default_remember, 2 ^ 40)
  if link.closed then
    internal.close(codec)
  end
end

---@param link hiscore.redis.Link
---@param meta string
local function note_meta(link, meta)
  local is_indexed = meta:find(" index", 1, true) ~= nil
  if is_indexed ~= link.is_indexed then
    link.lost_index, link.is_indexed = link.lost_index or link.is_indexed, is_indexed
    link.stamp = link.preamble[1] .. (is_indexed and " open indexed" or " open")
  end
  link.meta = meta
end

---@param catalogue hiscore.redis.Catalogue
---@param meta string
---@param definition hiscore.Definition
---@return hiscore.redis.Link
function Link.new(catalogue, meta, definition)
  local options, common, name = definition.options, definition.common or {}, definition.name
  local arrival_at = 2 + #options.order * layout.KEY_DIGITS
  if not common.__index then -- A link inherits all that does not depend on which board it is.
    local model = setmetatable({
      server = catalogue.server,
      index_key = catalogue.index_key,
      arrival_at = arrival_at,
      line_at = arrival_at + layout.ARRIVAL_DIGITS,
      source = "",
      uniqueness = options.keep == "all" and "" or options.keep,
      timeout = options.timeout,
      sync = options.sync,
    }, Link)
    adopt(model, definition, "")
    common.__index = model
  end
  local link = setmetatable({ name = name, key = catalogue:key_of(name), enlisted = {} }, common)
  local start = link.preamble
  link.preamble = { meta:match("^%S+ (%S+)"), start[2], start[3], start[4], start[5], start[6] }
  note_meta(link, meta)
  return link
end

---@return hiscore.Codec # that no other link uses, so that it may be closed
function Link:own_codec()
  if self.definition.common then
    adopt(self, self.definition, self.preamble[1])
  end
  return self.codec
end

---The same link in all but its source.
---@param source string
---@return hiscore.redis.Link
function Link:view(source)
  return setmetatable({ source = source }, { __index = self, __newindex = self })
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
  local state = meta:match("^A[23] %S+ %d+ %d+ (%l+)$")
    or meta:match("^A3 %S+ %d+ %d+ (%l+) index%l+$")
  if meta:find("^A1 %S+ %d+ %d+$") or state == "open" or state == "sealed" then
    return true
  elseif state == "copying" then
    return Link.damage(key, "it is part of a copy that has not finished")
  elseif meta:find("^A[123] ") then
    return Link.damage(key, "its first member cannot be read")
  end
  local problem = "Redis: the key %s is another program's, or has a newer format"
  return nil, problem:format(key), "schema"
end

-- By the word in a script's reply: the code and the message of a call that was not done.
local REFUSALS = {
  gone = { "not_found", "the board at %s was dropped, or the server has lost it" },
  sealed = { "sealed", "the board at %s is sealed" },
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

---@param word string
---@return nil, string, string
function Link:refusal(word)
  return nil, "Redis: " .. REFUSALS[word][2]:format(self.key), REFUSALS[word][1]
end

---Takes on the stored options, if they are an update or an alteration of the link's own. The
---generation does not prove it, since a server can go back to an earlier copy of a board.
---@param link hiscore.redis.Link
---@param text string
---@return boolean
local function follow(link, text)
  local known = link.definition
  local would_open = definitions.settle(known.name, text, known.options)
  local new = would_open and definitions.follow(known, text)
  if not new or (new.options.capacity or math.huge) < (known.options.capacity or math.huge) then
    return false
  end
  new.text = text -- as the scripts compare it, however this release would spell it
  adopt(link, new, link.preamble[1])
  return true
end

---Makes a call that the codec has decided. If the options have changed, or the board has become
---indexed, the link follows and the code is "outdated".
---@param script "read"|"query"|"submit"|"write"
---@param ... string the name of the call, and its arguments
---@return any results
---@return string? message
---@return string? code
function Link:try(script, ...)
  local start = self.preamble
  local scope = (script == "read" or script == "query") and self.source or start[6]
  local ids = self.is_indexed and "enlisted" or start[4]
  local arguments = { start[1], start[2], start[3], ids, start[5], scope, ... }
  local reply, message, code = self.server:run(script, self.key, arguments, self.timeout, self.sync)
  if not reply then
    return nil, message, code
  end
  local meta, word, results = reply[1], reply[2], reply[3]
  self.loss = nil
  if not REFUSALS[word] then
    note_meta(self, meta)
    if word == "indexed" then
      return nil, nil, "outdated"
    end
    return results
  elseif word == "other options" and follow(self, results) then
    return nil, nil, "outdated"
  elseif word == "gone" then
    self.meta, self.loss = "", "gone"
    if meta ~= "" and not Link.check_meta(self.key, meta) then
      return Link.check_meta(self.key, meta)
    end
  elseif word == "other options" then
    self.loss = "redefined"
  end
  return self:refusal(word)
end

---The member of the index that says that an id may have rows here. index.lua has the format.
---@param id string as a line has it
---@return string
function Link:entry(id)
  return id .. "\t" .. self.preamble[1] .. "\t" .. self.name
end

---Puts ids in the index, if the board is indexed. It must come straight before any `try` that may
---give them rows, with nothing between the two that yields.
---@param lines string[] or only their ids
---@return true?, string?, string?
function Link:enlist(lines)
  if not self.is_indexed then
    return true
  end
  local codec, entries = self.codec, {}
  for _, line in ipairs(lines) do
    local id = line:match("^[^\t]*")
    -- If the write that was announced never came, the entry may have been removed since.
    if (self.enlisted[id] or 0) < os.time() - 1 then
      entries[#entries + 1] = self:entry(id)
    end
    self.enlisted[id] = nil
  end
  local done, message, code =
    self.server:change_set("ZADD", self.index_key, entries, self.timeout, self.sync)
  if done and self.codec ~= codec then -- another coroutine has followed new options
    return nil, nil, "outdated"
  end
  return done, message, code
end

---As `try`, for a write that may give a row to the id of each line.
---@param lines string[]
---@param script "submit"|"write"
---@param ... string
---@return any, string?, string?
function Link:try_adding(lines, script, ...)
  local done, message, code = self:enlist(lines)
  if not done then
    return nil, message, code
  end
  return self:try(script, ...)
end

---As `try`, for a call that holds under any options.
---@param script "read"|"query"|"submit"|"write"
---@param ... string
---@return any results
---@return string? message
---@return string? code
function Link:run(script, ...)
  local results, message, code
  repeat
    results, message, code = self:try(script, ...)
  until code ~= "outdated"
  return results, message, code
end

---@return integer?, string?, string?
function Link:count()
  return self:run("read", "count", "positions", "1", layout.LAST_POSITION)
end

---@param member string an R member
---@return string # the digits of its arrival number
function Link:arrival(member)
  return member:sub(self.arrival_at, self.line_at - 1)
end

---Whether a failure came from options that are no longer stored, as bounds that have been altered.
---@param codec hiscore.Codec that the link had then
---@param code? string
---@return boolean
function Link:was_outdated(codec, code)
  if code == "invalid" then
    self:run("query", "state")
  end
  return code == "outdated" or (code == "invalid" and self.codec ~= codec)
end

---As of the last reply.
---@return boolean
function Link:was_sealed()
  return self.meta:find(" sealed", 1, true) ~= nil
end

---Raises for a read that failed, so that an outage never looks like an absent player.
---@return any # nil if the board was dropped, which reads as empty
function Link.found(results, message, code)
  if code and code ~= "not_found" then
    error(message, 0)
  end
  return results
end

---@param ... string
---@return any
function Link:read(...)
  return Link.found(self:run("read", ...))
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
