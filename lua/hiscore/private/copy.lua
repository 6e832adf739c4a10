-- Copies one database's boards and records into another, a batch at a time. Rows travel as their
-- stored lines, so no rule of a board is applied to them again.
local definitions = require "hiscore.private.definitions"
local protect = require "hiscore.private.protect"

local MOST_TRIES = 5

---Each call of a reader or a writer may instead return nil, a message and a code. A reader's
---"outdated" says that the board in hand was dropped or redefined, and the copy starts again.
---@class hiscore.CopyReader
---@field names function (): in order
---@field board function (name): a table with its `text`, `is_sealed`, `is_indexed`, any `id`, and
---the `count` of its rows that are not set aside; false if it is gone. The next calls are for
---that board.
---@field rows function (name): the next arrivals and lines, alternating; empty at the end
---@field tokens function (name): the next tokens and Unix times, alternating; empty at the end
---@field aside function (name): an indexed board's next rows that are set aside, which `rows`
---leaves out, each as `{ id, arrival, line, aside }`; empty at the end
---@field records function (): the next keys and values, alternating; empty at the end
---@field hold? function comes before each batch, where the reader has no snapshot
---@field close function

---@class hiscore.CopyWriter
---@field board function (definition, is_sealed, id, is_indexed): starts the board that later
---batches are for. The writer indexes its rows by the ids in their lines.
---@field rows function (batch)
---@field aside function (batch), after the rows
---@field tokens function (batch)
---@field records function (batch), after every board
---@field finish function
---@field close function without `finish`, leaves nothing that could be taken for a whole copy

---@param reader hiscore.CopyReader
---@param visit fun(board: table): any, string?, string?
---@return integer? boards, string? message, string? code
local function each_board(reader, visit)
  local names, problem, kind = reader:names()
  local count = 0
  for _, name in ipairs(names or {}) do
    local done, message, code = reader:board(name)
    if done then
      count, done.name = count + 1, name
      done, message, code = visit(done)
    end
    if done == nil then
      return nil, message, code
    end
  end
  return names and count, problem, kind
end

---@param reader hiscore.CopyReader
---@param writer hiscore.CopyWriter
---@param part "rows"|"aside"|"tokens"|"records"
---@param name? string of the board
---@param report? fun(rows: integer)
---@return any done, string? message, string? code
local function copy_part(reader, writer, part, name, report)
  while true do
    if reader.hold then
      reader:hold()
    end
    local batch, problem, kind = reader[part](reader, name)
    if not batch or #batch == 0 then
      return batch, problem, kind
    end
    local done, message, code = writer[part](writer, batch)
    if not done then
      return nil, message, code
    elseif report then
      report(math.floor(#batch / 2))
    end
  end
end

---@param reader hiscore.CopyReader
---@param writer hiscore.CopyWriter
---@param board table from `each_board`
---@param report fun(rows: integer) hears of each batch, and at least once
---@return any done, string? message, string? code
local function copy_board(reader, writer, board, report)
  local definition, problem, kind = definitions.stored(board.name, board.text)
  if not definition then
    return nil, problem, kind
  end
  definition.text = board.text
  local done, message, code = writer:board(definition, board.is_sealed, board.id, board.is_indexed)
  for _, part in ipairs { "rows", "aside", "tokens" } do
    if done and (part ~= "aside" or board.is_indexed) then
      done, message, code =
        copy_part(reader, writer, part, board.name, part == "rows" and report or nil)
    end
  end
  if done and board.count == 0 then
    report(0)
  end
  return done, message, code
end

---@param reader hiscore.CopyReader
---@param writer hiscore.CopyWriter
---@param progress? function
---@return integer? boards, string? message, string? code
local function copy_boards(reader, writer, progress)
  local rows_done, total = 0, 0
  local boards, message, code = each_board(reader, function(board)
    total = total + board.count
    return true
  end)
  if boards then
    boards, message, code = each_board(reader, function(board)
      return copy_board(reader, writer, board, function(rows)
        rows_done = rows_done + rows
        if progress then
          progress(rows_done, math.max(total, rows_done), board.name)
        end
      end)
    end)
  end
  local done = boards --[[@as any]]
  if done then
    done, message, code = copy_part(reader, writer, "records")
  end
  if done then
    done, message, code = writer:finish()
  end
  return done and boards or nil, message, code
end

---@param source hiscore.Catalogue
---@param target hiscore.Catalogue
---@param progress? fun(rows_done: integer, rows_total: integer, board_name: string)
---@param mode? "add" if the target may have other boards
---@return integer? boards, string? message, string? code
return function(source, target, progress, mode)
  local count, message, code
  for _ = 1, MOST_TRIES do
    local reader, writer, returned
    returned, count, message, code = protect(function()
      reader, message, code = source:reader()
      if reader then
        writer, message, code = target:writer(mode)
      end
      if not writer then
        return nil, message, code
      end
      return copy_boards(reader, writer, progress)
    end)
    for _, copy_end in ipairs { reader, writer } do
      copy_end:close()
    end
    if not returned then
      error(count, 0)
    elseif count then
      return count
    elseif code ~= "outdated" then
      return nil, message, code
    end
  end
  return nil, message, "busy"
end
