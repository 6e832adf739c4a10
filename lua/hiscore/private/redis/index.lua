-- The index, which says on which of the indexed boards an id has rows. This is a stored format: one
-- sorted set, in which every score is 0 and an entry is ID, GENERATION and NAME with tabs between.
--
-- The index and a board may be on different nodes. So an entry is written before its row, and the
-- index may say too much, but not too little. A board that is made again has another generation, so
-- the entries of one that is gone can be removed at any time.
local boards = require "hiscore.private.redis.board"
local definitions = require "hiscore.private.definitions"
local layout = require "hiscore.private.redis.layout"

-- What one call of `tidy` may do.
local ENTRIES_A_SWEEP, BOARDS_A_SWEEP = "1000", 20

local index = {}

---Enlists the ids of all the board's members with that first letter.
---@param link hiscore.redis.Link
---@param letter "T"|"X"
---@return true?, string?, string?
local function enlist_all(link, letter)
  local after = letter
  while true do
    local members, message, code = link:run("query", "members", after)
    if not (members and members[1]) then
      return members and true, message, code
    end
    local ids = {}
    for at, member in ipairs(members) do
      ids[at] = member:sub(2)
    end
    local done, problem, kind = link:enlist(ids)
    if not done then
      return nil, problem, kind
    end
    after = members[#members]
  end
end

---The mark comes first, so that writers enlist whatever the pass over the members misses. Only an
---exchange moves a row from X to T, and that enlists its id.
---@param catalogue hiscore.redis.Catalogue
---@param name string
---@param board? hiscore.Board that one, if it is open
---@return boolean?, string?, string?
function index.index(catalogue, name, board)
  if board and boards.links[board].meta:find(" indexed$") then
    return true
  end
  local link, message, code = catalogue:link(name)
  if not link or link.meta:find(" indexed$") then
    return link and true, message, code
  end
  local id_column = definitions.find_column(link.options, link.options.id)
  if not id_column or id_column.type ~= "string" then
    return nil, ("board %q has no string ids to index"):format(name), "invalid"
  end
  local done
  done, message, code = link:run("write", "mark_index", "indexing")
  for _, letter in ipairs { "T", "X" } do
    if done then
      done, message, code = enlist_all(link, letter)
    end
  end
  if done then
    done, message, code = link:run("write", "mark_index", "indexed")
  end
  if code == "not_found" then
    return false
  end
  return done and true, message, code
end

---Writes an id's entries for some open boards in one command. The next write for that id on each of
---them, if it comes within a second, need not.
---@param catalogue hiscore.redis.Catalogue
---@param id string
---@param open_boards hiscore.Board[]
---@return true?, string?, string?
function index.enlist(catalogue, id, open_boards)
  local field, links, entries = layout.id_field(id), {}, {}
  for _, board in ipairs(open_boards) do
    local link = boards.links[board]
    if link.is_indexed then
      links[#links + 1], entries[#links + 1] = link, link:entry(field)
    end
  end
  local done, message, code = catalogue.server:change_set("ZADD", catalogue.index_key, entries)
  for _, link in ipairs(done and links or {}) do
    link.enlisted[field] = os.time()
  end
  return done, message, code
end

---@param catalogue hiscore.redis.Catalogue
---@param id string
---@return string[]?, string?, string?
local function entries_of(catalogue, id)
  local start = layout.id_field(id) .. "\t"
  return catalogue.server:run(
    "fetch",
    catalogue.index_key,
    { "range", "[" .. start, "(" .. start .. "~", "-1" }
  )
end

---@param catalogue hiscore.redis.Catalogue
---@param id string
---@return string[]?, string?, string?
function index.boards_of(catalogue, id)
  local entries, message, code = entries_of(catalogue, id)
  local names, is_named = {}, {}
  for _, entry in ipairs(entries or {}) do
    local name = entry:match("[^\t]*$")
    names[#names + 1], is_named[name] = not is_named[name] and name or nil, true
  end
  return entries and names, message, code
end

---An entry goes if the id has no rows on that board, and comes back if it has some straight after.
---@param catalogue hiscore.redis.Catalogue
---@param id string
---@return true?, string?, string?
function index.unlist(catalogue, id)
  local entries, problem, kind = entries_of(catalogue, id)
  for _, entry in ipairs(entries or {}) do
    for _, command in ipairs { "ZREM", "ZADD" } do
      local rows, message, code = catalogue:rows_of(entry:match("[^\t]*$"), id)
      local called_for = rows and rows[1] and "ZADD" or "ZREM"
      if not code and command == called_for then
        message, code =
          select(2, catalogue.server:change_set(command, catalogue.index_key, { entry }))
      end
      if code then
        return nil, message, code
      end
    end
  end
  return entries and true, problem, kind
end

---Removes the entries of boards that are gone from the next part of the index.
---@param catalogue hiscore.redis.Catalogue
---@return true?, string?, string?
function index.tidy(catalogue)
  local server, sweep, stale, asked = catalogue.server, catalogue.sweep, {}, 0
  local entries, problem, kind =
    server:run("fetch", catalogue.index_key, { "range", "(" .. sweep.after, "+", ENTRIES_A_SWEEP })
  if not entries then
    return nil, problem, kind
  end
  for _, entry in ipairs(entries) do
    local board, generation, name = entry:match("\t(([^\t]*)\t(.*))")
    if board and sweep.is_live[board] == nil then
      local head = server:run("fetch", catalogue:key_of(name), { "range", "-", "+", "1" })
      sweep.is_live[board] = not head or (head[1] or ""):match("^%S+ (%S+)") == generation
      asked = asked + 1
    end
    stale[#stale + 1], sweep.after = sweep.is_live[board] == false and entry or nil, entry
    if asked == BOARDS_A_SWEEP then
      break
    end
  end
  if not entries[1] then
    catalogue.sweep = { after = "", is_live = {} }
  end
  return server:change_set("ZREM", catalogue.index_key, stale)
end

return index
