-- The catalogue's calls on one board that is not open. Each gives false if there is no such board.
local layout = require "hiscore.private.redis.layout"
local stored_row = require "hiscore.private.redis.stored_row"
local words = require "hiscore.private.redis.scripts.words"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local TOKENS_A_CALL = 500

---@type table<string, fun(link: hiscore.redis.Link, ...): any, string?, string?>
local calls = {}

function calls.count(link, most, with_aside)
  local count, message, code = link:count()
  if count and with_aside then
    local aside
    aside, message, code = link:run("query", "count_aside")
    count = aside and count + aside
  end
  return count and math.min(count, most or count), message, code
end

function calls.tokens(link, after)
  local members, message, code = link:run("query", "members", after or "W")
  return members and layout.tokens(members), members and members[#members] or message, code
end

function calls.forget_tokens(link, before)
  local count, message, code =
    link:run("write", "forget_tokens", ("%.0f"):format(before), tostring(TOKENS_A_CALL))
  return count and count == TOKENS_A_CALL, message, code
end

function calls.rows_of(link, id)
  local rows, message, code = link:run("query", "rows_of", layout.id_field(id))
  for index, text in ipairs(rows or {}) do
    rows[index] = stored_row.decode(link, text)
  end
  return rows, message, code
end

function calls.exchange(link, seen, rows)
  local ids, is_seen, expected = {}, {}, {}
  for id, old_rows in pairs(seen) do
    ids[#ids + 1] = layout.id_field(id)
    is_seen[ids[#ids]] = true
    for _, row in ipairs(old_rows) do
      expected[#expected + 1] = stored_row.encode(link, row)
    end
  end
  local packed, lines, failure = stored_row.pack(link, rows)
  if not packed then
    return nil, lines, failure
  end
  for _, line in ipairs(lines) do
    if not is_seen[line:match("^[^\t]*")] then
      return nil, "a row's line has none of the ids whose rows it replaces", "invalid"
    end
  end
  local done, message, code
  repeat
    done, message, code =
      link:try_adding(lines, "write", "exchange", words.join(expected), packed, unpack(ids))
  until code ~= "outdated"
  return done and done == 1, message, code
end

local on_boards = {}
for name, call in pairs(calls) do
  on_boards[name] = function(catalogue, board_name, ...)
    local result, detail, code = catalogue:link(board_name)
    if result then
      result, detail, code = call(result, ...)
    end
    if code == "not_found" then
      return false
    end
    return result, detail, code
  end
end
return on_boards
