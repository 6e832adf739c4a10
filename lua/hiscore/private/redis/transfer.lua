-- Redis's reader and writer for `store:copy`. private/copy.lua says what they must do.
local Link = require "hiscore.private.redis.link"
local definitions = require "hiscore.private.definitions"
local fields_of = require "hiscore.private.redis.scripts.fields"
local index_of = require("hiscore.private.tables").index_of
local layout = require "hiscore.private.redis.layout"
local pages = require "hiscore.private.redis.pages"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local WORDS_A_CALL, TIME_DIGITS = 1000, 12

local transfer = {}

---A line travels with its id in the id's own field, but Redis has it first.
---@param link hiscore.redis.Link
---@param line string
---@param is_arriving boolean
---@return string
local function with_id_moved(link, line, is_arriving)
  local own = index_of(link.definition.fields, link.options.id) or 1
  if own == 1 then
    return line
  end
  local fields = fields_of(line)
  for index = #fields + 1, own do
    fields[index] = ""
  end
  local id = table.remove(fields, is_arriving and own or 1)
  table.insert(fields, is_arriving and 1 or own, id)
  return table.concat(fields, "\t")
end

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
  local meta, text, code = self.catalogue:find(name)
  if meta == false then
    return nil, ("Redis: the board %q was dropped during the copy"):format(name), "not_found"
  elseif not meta then
    return nil, text, code
  end
  local definition, message, count
  definition, message, code = definitions.stored(name, text)
  if not definition then
    return nil, message, code
  end
  definition.text, definition.options.timeout = text, nil
  local link = Link.new(self.catalogue.server, self.catalogue:key_of(name), meta, definition)
  local every_row = { "positions", "1", layout.LAST_POSITION }
  self.boards[name] = { link = link, meta = meta, next_page = pages(link, every_row), token = "W" }
  count, message, code = link:run("read", "count", unpack(every_row))
  return count and { text = text, is_sealed = link:was_sealed(), count = count }, message, code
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
    batch[#batch + 1] = with_id_moved(link, member:sub(link.line_at), false)
  end
  return batch
end

function Reader:tokens(name)
  local board, batch = self.boards[name], {}
  local members, message, code = board.link:run("ask", "tokens", board.token)
  if not members then
    return nil, message, code
  elseif board.link.meta ~= board.meta then
    local problem = "Redis: the board %q was written to during the copy; stop its writers first"
    return nil, problem:format(name), "busy"
  end
  for _, member in ipairs(members) do
    batch[#batch + 1] = member:sub(2 + TIME_DIGITS)
    batch[#batch + 1] = tonumber(member:sub(2, 1 + TIME_DIGITS))
    board.token = member
  end
  return batch
end

function Reader.close() end

local Writer = {}
Writer.__index = Writer

local NOT_EMPTY = "Redis: the target of a copy must be empty, and have no other writer"

---Makes a step of scripts/claim.lua.
---@param step string
---@param word? string
---@return string[]? listed the mark, and then the names
---@return string? message
---@return string? code
function Writer:claim(step, word)
  local key = self.catalogue.prefix .. "names"
  local listed, message, code =
    self.catalogue.server:run("claim", key, { step, self.mark or "", word })
  if listed and not listed[1] then
    return nil, NOT_EMPTY, "invalid"
  end
  return listed, message, code
end

---Removes the boards of a copy that has not finished.
---@param listed string[] from `claim`
---@return true?, string?, string?
function Writer:discard(listed)
  for index = 2, #listed do
    local key = self.catalogue:key_of(listed[index])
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
  local listed = catalogue:on_names("SCARD") or 0
  local names, message, code = catalogue:names()
  if names and names[1] then
    return nil, NOT_EMPTY, "invalid"
  elseif not names and code ~= "schema" then
    return nil, message, code
  end
  local writer = setmetatable({ catalogue = catalogue }, Writer)
  local earlier, problem, kind = writer:claim("begin", ("%d"):format(listed))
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
  return link:run("write", "end_copy", ("%.0f"):format(self.last_arrival), self.state)
end

function Writer:board(definition, is_sealed)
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
    done, message, code = self:claim("list", name)
  end
  if done then
    done, message, code = catalogue:store_options(name, nil, definition, "copying")
  end
  if not done then
    return nil, message, code
  elseif done[1] == "" then
    return nil, NOT_EMPTY, "invalid"
  end
  self.link = Link.new(catalogue.server, catalogue:key_of(name), done[1], definition)
  self.state = is_sealed and "sealed" or definition.upgrades and "open" or ""
  self.last_arrival = 0
  return true
end

---@param call string
---@param words string[]
---@return true?, string?, string?
function Writer:send(call, words)
  for first = 1, #words, WORDS_A_CALL do
    local last = math.min(first + WORDS_A_CALL - 1, #words)
    local done, message, code = self.link:run("write", call, unpack(words, first, last))
    if not done then
      return nil, message, code
    end
  end
  return true
end

function Writer:rows(batch)
  local words = {}
  for index = 1, #batch, 2 do
    local arrival, line = batch[index], with_id_moved(self.link, batch[index + 1], true)
    local keys, message, code = self.link.codec:stored_keys(line)
    if not keys then
      return nil, ("board %q: %s"):format(self.link.definition.name, message), code
    end
    words[index], words[index + 1] = keys .. ("%016.0f"):format(arrival), line
    self.last_arrival = math.max(self.last_arrival, arrival)
  end
  return self:send("copy_rows", words)
end

function Writer:tokens(batch)
  local words = {}
  for index = 1, #batch, 2 do
    words[index], words[index + 1] = batch[index], ("%.0f"):format(batch[index + 1])
  end
  self.state = self.state == "" and "open" or self.state
  return self:send("copy_tokens", words)
end

function Writer:finish()
  local done, message, code = self:end_board()
  if done then
    done, message, code = self:claim("finish")
  end
  self.is_finished = done ~= nil
  return done, message, code
end

function Writer:close()
  local listed = not self.is_finished and self:claim("check")
  if listed and self:discard(listed) then
    self:claim("give up")
  end
end

return transfer
