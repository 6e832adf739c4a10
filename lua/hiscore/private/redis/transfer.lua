-- Redis's reader and writer for `store:copy`. private/copy.lua says what they must do.
local Link = require "hiscore.private.redis.link"
local layout = require "hiscore.private.redis.layout"
local paging = require "hiscore.private.redis.paging"
local stored_row = require "hiscore.private.redis.stored_row"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local WORDS_A_CALL, RECORDS_A_CALL = 1000, 500

local transfer = {}

local Reader = {}
Reader.__index = Reader

---@param catalogue hiscore.redis.Catalogue
---@return hiscore.CopyReader?, string?, string?
function transfer.reader(catalogue)
  local names, message, code = catalogue:names()
  local reader = setmetatable({ catalogue = catalogue, listed = names, boards = {} }, Reader)
  return names and reader, message, code
end

function Reader:names()
  return self.listed
end

function Reader:board(name)
  local link, message, code = self.catalogue:link(name)
  if link == false then
    return nil, ("Redis: the board %q was dropped during the copy"):format(name), "not_found"
  elseif not link then
    return nil, message, code
  end
  local every_row = { "positions", "1", layout.LAST_POSITION }
  self.boards[name] =
    { link = link, meta = link.meta, next_page = paging(link, every_row), token = "W", aside = "X" }
  local count
  count, message, code = link:run("read", "count", unpack(every_row))
  return count and {
    text = link.definition.text,
    is_sealed = link:was_sealed(),
    is_indexed = link.is_indexed,
    count = count,
  },
    message,
    code
end

function Reader:rows(name)
  local link, batch = self.boards[name].link, {}
  local page, message, code = self.boards[name].next_page()
  if page then -- so that a damaged row is not passed on
    message, code = select(2, link:checked(link.codec:rows(page[1], 1, 1)))
  end
  if code then
    return nil, message, code
  end
  for _, member in ipairs(page and page[1] or {}) do
    batch[#batch + 1] = tonumber(member:sub(link.arrival_at, link.line_at - 1))
    batch[#batch + 1] = layout.with_id_moved(link.definition, member:sub(link.line_at), false)
  end
  return batch
end

function Reader:aside(name)
  local board = self.boards[name]
  local rows, message, code = board.link:run("query", "members", board.aside)
  for index, member in ipairs(rows or {}) do
    local id, text = member:match("^X([^\t]*)\t?(.*)")
    board.aside, rows[index] = member, stored_row.decode(board.link, text)
    rows[index].id = layout.id_in(id)
  end
  return rows, message, code
end

function Reader:tokens(name)
  local board = self.boards[name]
  local members, message, code = board.link:run("query", "members", board.token)
  if not members then
    return nil, message, code
  elseif board.link.meta ~= board.meta then
    local problem = "Redis: the board %q was written to during the copy; stop its writers first"
    return nil, problem:format(name), "busy"
  end
  board.token = members[#members] or board.token
  return layout.tokens(members)
end

function Reader:records()
  local batch, message, code = self.catalogue:scan("", self.last_key, RECORDS_A_CALL)
  self.last_key = batch and batch[#batch - 1] or self.last_key
  return batch, message, code
end

function Reader.close() end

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
