-- A listing's rows as a table.
local html = require "hiscore.server.pages.html"
local input = require "hiscore.server.input"
local wording = require "hiscore.private.text"
local own_columns = require("hiscore.game.rules").own_columns
local words = require "hiscore.server.pages.words"

local RANK_AND_NAME = 13 -- rem

---@param column hiscore.Column
---@param value any
---@param query? hiscore.server.Query given if the value leads to its group
---@return string
local function cell(column, value, query)
  local text = value and words.value(column, value) or ""
  local content = column.type == "string" and text ~= "" and html.isolate(text) or text
  if query and text ~= "" then
    content = html.link(html.address(query, { group = column[1] .. ":" .. text }), content)
  elseif column.type == "number" or column.type == "integer" then
    content = text:gsub("%d+", wording.grouped, 1)
  end
  return ('<td data-label="%s" class="%s">%s</td>'):format(
    html.escape(words.label(column)),
    column.type,
    content
  )
end

---The keys come first, so that a phone shows one beside the name.
---@param board hiscore.game.Board
---@return hiscore.Column[]
local function shown_columns(board)
  local options, columns, is_taken = board.rules.options, {}, { player = true }
  for _, list in ipairs { options.order, own_columns(options) } do
    for _, item in ipairs(list) do
      local name = type(item) == "string" and item:match("^(.*) ") or item[1]
      if not is_taken[name] then
        columns[#columns + 1], is_taken[name] = input.columns(board)[name], true
      end
    end
  end
  return columns
end

---A generous guess, in rem, since the style sheet cannot ask whether a table fits.
---@param column hiscore.Column
---@param rows hiscore.Row[]
---@return number
local function width_of(column, rows)
  local width = #words.label(column) * 0.6
  for _, row in ipairs(rows) do
    local length = row[column[1]] and #html.escape(words.value(column, row[column[1]])) or 0
    width = math.max(width, column.type == "string" and math.min(length, 14) or length * 0.85)
  end
  return width + 1.5
end

---@param listing hiscore.server.Listing
---@param query? hiscore.server.Query without one, the table has one column of values and no links
---@return string
return function(listing, query)
  if #listing.rows == 0 then
    local is_over = listing.part.period and listing.part.period.ends <= os.time()
    return ('<p class="empty">%s</p>'):format(
      is_over and "There were no scores." or "No scores yet."
    )
  end
  local options, query_of = listing.board.rules.options, {}
  local columns = shown_columns(listing.board)
  columns = query and columns or { columns[1] }
  for _, grouped in ipairs(options.groups or {}) do
    query_of[grouped] = query
  end
  local width = RANK_AND_NAME
  local parts =
    { '<table><thead><tr><th scope="col">Rank</th><th scope="col" class="name">Player</th>' }
  for _, column in ipairs(columns) do
    local label = html.isolate(words.label(column))
    width = width + width_of(column, listing.rows)
    parts[#parts + 1] = ('<th scope="col" class="%s">%s</th>'):format(column.type, label)
  end
  parts[#parts + 1] = "</tr></thead><tbody>"
  for _, row in ipairs(listing.rows) do
    local player, mine = html.isolate(listing.names[row.player] or row.player), listing.mine
    if query then
      player = html.link(
        html.address(query, { player = row.player }) .. "#player",
        player,
        'rel="nofollow"'
      )
    end
    parts[#parts + 1] = ('\n<tr%s%s><td><span class="rank%s">%s</span></td>'):format(
      mine and mine.player == row.player and ' aria-current="true"' or "",
      mine and mine.position == row.position and ' id="player"' or "",
      row.rank <= 3 and " medal" .. row.rank or "",
      wording.count(row.rank)
    )
    parts[#parts + 1] = '<th scope="row" class="name">' .. player .. "</th>"
    for _, column in ipairs(columns) do
      parts[#parts + 1] = cell(column, row[column[1]], query_of[column[1]])
    end
    parts[#parts + 1] = "</tr>"
  end
  local frame = '<div class="scores needs%d">%s</tbody></table></div>'
  return frame:format(math.min(math.ceil(width / 5) * 5, 55), table.concat(parts))
end
