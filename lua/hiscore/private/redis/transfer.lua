-- Redis's reader and writer for `store:copy`. private/copy.lua says what they must do.
--
-- Others may write meanwhile. A board's tokens are read after its rows, and the records
-- after every board, so no row lacks the token that was spent on it or the record of its player.
local Link = require "hiscore.private.redis.link"
local layout = require "hiscore.private.redis.layout"
local merged = require("hiscore.private.tables").merged
local stored_row = require "hiscore.private.redis.stored_row"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local WORDS_A_CALL, RECORDS_A_CALL = 1000, 500
local MEMBERS_A_REPLY = 1000 -- as scripts/query.lua gives them
local SECONDS_HELD, SECONDS_BETWEEN_HOLDS = 120, 1

local transfer = {}

local Reader = {}
Reader.__index = Reader

---@param catalogue hiscore.redis.Catalogue
---@return hiscore.CopyReader?, string?, string?
function transfer.reader(catalogue)
  local names, message, code = catalogue:names()
  local reader = setmetatable({ catalogue = catalogue, listed = names }, Reader)
  return names and reader, message, code
end

function Reader:names()
  return self.listed
end

function Reader:board(name)
  local link, message, code = self.catalogue:link(name)
  if not link then
    return link, message, code
  end
  local count, problem, kind = link:count()
  if not count then
    return nil, problem, link.loss and "outdated" or kind
  end
  self.link, self.text, self.is_indexed = link, link.definition.text, link.is_indexed
  self.meta, self.rows_left = link.meta, count
  -- Under "all" one id may have any number of rows, so those go by place unless some may be aside.
  self.is_by_id = link.is_indexed or link.uniqueness ~= ""
  self.cursor, self.token = self.is_by_id and "" or "R", "W"
  self.members, self.set_aside, self.was_met = {}, {}, {}
  return {
    text = self.text,
    is_sealed = link:was_sealed(),
    is_indexed = link.is_indexed,
    count = count,
  }
end

---Asks about the board, which must still be the one that `board` described.
---@param ... string
---@return any, string?, string?
function Reader:query(...)
  local link = self.link
  local results, message, code = link:run("query", ...)
  if link.loss or link.definition.text ~= self.text or link.is_indexed ~= self.is_indexed then
    local problem = "Redis: the board %q was dropped or redefined during the copy"
    return nil, problem:format(link.name), "outdated"
  end
  return results, message, code
end

---Reads on into `members` and `set_aside`. A row whose id changes may be met twice.
---@return any, string?, string?
function Reader:read_page()
  local link, after = self.link, self.cursor
  local page, message, code = self:query(self.is_by_id and "by_id" or "members", after)
  if not page then
    return nil, message, code
  end
  self.cursor = self.is_by_id and page[2] ~= "" and page[2] or page[MEMBERS_A_REPLY]
  for _, member in ipairs(self.is_by_id and page[1] or page) do
    local id, text = member:match("^X([^\t]*)\t?(.*)")
    local arrival = id and text:match("^%d*") or link:arrival(member)
    if id and not self.was_met[arrival] then
      table.insert(self.set_aside, merged(stored_row.decode(link, text), { id = layout.id_in(id) }))
    elseif not self.was_met[arrival] then
      self.members[#self.members + 1], self.rows_left = member, self.rows_left - 1
    end
    self.was_met[arrival] = true
  end
  if not self.cursor and self.rows_left ~= 0 and link.meta == self.meta then
    return link:refusal("damaged")
  end
  return true
end

---@param list any[]
---@return any[] # a batch, which has left the list
local function take(list)
  local batch = {}
  for index = math.min(#list, MEMBERS_A_REPLY), 1, -1 do
    batch[index] = table.remove(list)
  end
  return batch
end

function Reader:rows()
  local link, members, batch = self.link, self.members, {}
  local capacity = link.options.capacity or math.huge
  -- A later row may push out one that was read, so a capped board is read whole.
  while self.cursor and (capacity < math.huge or not members[1]) do
    local done, message, code = self:read_page()
    if not done then
      return nil, message, code
    end
  end
  if #members > capacity then
    table.sort(members)
    for index = #members, capacity + 1, -1 do
      members[index] = nil
    end
  end
  local page = take(members)
  local _, message, code = link:checked(link.codec:rows(page, 1, 1))
  if code then -- so that a damaged row is not passed on
    return nil, message, code
  end
  for index, member in ipairs(page) do
    batch[2 * index - 1] = tonumber(link:arrival(member))
    batch[2 * index] = layout.with_id_moved(link.definition, member:sub(link.line_at), false)
  end
  return batch
end

function Reader:aside()
  return take(self.set_aside)
end

function Reader:tokens()
  if not self.token then
    return {}
  end
  local members, message, code = self:query("members", self.token)
  self.token = members and members[MEMBERS_A_REPLY] -- Writers may never leave a page empty.
  return members and layout.tokens(members), message, code
end

function Reader:records()
  local batch, message, code = self.catalogue:scan("", self.last_key, RECORDS_A_CALL)
  self.last_key = batch and batch[#batch - 1] or self.last_key
  return batch, message, code
end

---A game that has the record "copying" deletes nothing that a row may need until the time there.
---A server that takes no writes is copied all the same.
function Reader:hold()
  local now = os.time()
  if math.abs(now - (self.held_at or 0)) >= SECONDS_BETWEEN_HOLDS then
    self.held_at = now
    if (self.catalogue:read { "copying" } or {})[1] then
      self.held_until = ("%d"):format(now + SECONDS_HELD)
      self.catalogue:write { copying = self.held_until }
    end
  end
end

function Reader:close()
  if self.held_until then -- Another copy that is under way has time to hold them again.
    local soon = ("%d"):format(os.time() + 10 * SECONDS_BETWEEN_HOLDS)
    self.catalogue:write({ copying = soon }, { copying = self.held_until })
  end
end

local Writer = {}
Writer.__index = Writer

local NOT_EMPTY = "Redis: the target of a copy must be empty, and have no other writer"

---Makes a step of scripts/names.lua.
---@param step string
---@param word? string
---@return string[]? listed the mark, and then the names
---@return string? message
---@return string? code
function Writer:step(step, word)
  local listed, message, code =
    self.catalogue.server:run("names", self.catalogue.names_key, { step, word or "", self.mark })
  if listed and not listed[1] then
    return nil, NOT_EMPTY, "invalid"
  end
  return listed, message, code
end

---Removes what a copy that has not finished has stored. `tidy` sees to its entries in the index.
---@param listed string[] from `step`
---@return true?, string?, string?
function Writer:discard(listed)
  local keys = { self.catalogue.records_key }
  for index = 2, #listed do
    keys[#keys + 1] = self.catalogue:key_of(listed[index])
  end
  for _, key in ipairs(keys) do
    local done, message, code = self.catalogue.server:command(key, { "UNLINK", key }, true)
    if not done then
      return nil, message, code
    end
  end
  return true
end

---A store that holds only a copy which was cut short counts as empty.
---@param catalogue hiscore.redis.Catalogue
---@return hiscore.CopyWriter?, string?, string?
function transfer.writer(catalogue)
  local listed = catalogue:listed() or {}
  local contents, message, code = catalogue:names()
  if contents and not contents[1] then
    contents, message, code = catalogue:scan("", nil, 1)
  end
  if contents and contents[1] then
    return nil, NOT_EMPTY, "invalid"
  elseif not contents and (code ~= "schema" or catalogue:listed()) then
    return nil, message, code
  end
  local writer = setmetatable({ catalogue = catalogue }, Writer)
  local earlier, problem, kind = writer:step("begin", ("%d"):format(#listed))
  if not earlier then
    return nil, problem, kind
  end
  writer.mark = earlier[1]
  local done, reason, failure = writer:discard(earlier)
  return done and writer, reason, failure
end

---@return any, string?, string?
function Writer:end_board()
  local link = self.link
  self.link = nil
  if not link then
    return true
  end
  return link:run("write", "end_copy", self.state)
end

function Writer:board(definition, is_sealed, _, is_indexed)
  local catalogue, name = self.catalogue, definition.name
  definition.options.timeout, definition.options.sync = nil, nil -- the store's apply
  local done, message, code = self:end_board()
  if done then
    done, message, code = catalogue:exists(name)
    if done then -- it is not on the list, but it is no less someone's
      return nil, NOT_EMPTY, "invalid"
    end
  end
  if not code then
    done, message, code = self:step("list", name)
  end
  if done then
    done, message, code = catalogue:store_options(name, nil, definition, "copying")
  end
  if not done then
    return nil, message, code
  elseif done[1] == "" then
    return nil, NOT_EMPTY, "invalid"
  end
  self.link = Link.new(catalogue, done[1], definition)
  self.state = is_sealed and "sealed" or "open"
  if is_indexed then
    return self.link:run("write", "mark_index", "indexed")
  end
  return true
end

function Writer:rows(batch)
  local rows = {}
  for index = 1, #batch, 2 do
    rows[#rows + 1] = { arrival = batch[index], line = batch[index + 1] }
  end
  return self:aside(rows)
end

function Writer:aside(rows)
  local packed, lines, code = stored_row.pack(self.link, rows)
  if not packed then
    return nil, lines, code
  end
  return self.link:try_adding(lines, "write", "copy_rows", packed)
end

function Writer:records(batch)
  local changes = {}
  for index = 1, #batch, 2 do
    changes[batch[index]] = batch[index + 1]
  end
  return self.catalogue:write(changes)
end

function Writer:tokens(batch)
  for first = 1, #batch, WORDS_A_CALL do
    local part = { unpack(batch, first, math.min(first + WORDS_A_CALL - 1, #batch)) }
    for index = 2, #part, 2 do
      part[index] = ("%.0f"):format(part[index])
    end
    local done, message, code = self.link:run("write", "copy_tokens", unpack(part))
    if not done then
      return nil, message, code
    end
  end
  return true
end

function Writer:finish()
  local done, message, code = self:end_board()
  if done then
    done, message, code = self:step("finish")
  end
  self.is_finished = done ~= nil
  return done, message, code
end

function Writer:close()
  local listed = not self.is_finished and self:step("check")
  if listed and self:discard(listed) then
    self:step("give up")
  end
end

return transfer
