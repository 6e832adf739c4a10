-- The public pages. Links are relative, so that a proxy may serve them under any path.
local Players = require "hiscore.game.players"
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local input = require "hiscore.server.input"
local json = require "hiscore.private.json"
local listings = require "hiscore.server.listing"
local refusal = require "hiscore.server.refusal"
local stamp_of = require "hiscore.game.stamps"
local style = require "hiscore.server.style"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"
local wording = require "hiscore.private.text"

local pages = { PARAMETERS = { group = true, page = true, period = true, player = true } }

local PAGE_ROWS, INDEX_ROWS = 25, 3
local PERIOD_NAMES = { day = "Today", week = "This week", month = "This month" }
local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local MOST_CACHED_BYTES = 8 * 2 ^ 20
local POLICY = "default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'"
local HEADERS = {
  ["Cache-Control"] = "no-cache",
  ["Content-Security-Policy"] = POLICY:format(style.SHA256),
  ["Content-Type"] = "text/html; charset=utf-8",
  ["X-Content-Type-Options"] = "nosniff",
}
local DOCUMENT = [[
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>%s</style>
</head>
<body><main>
%s
</main></body>
</html>
]]
local HOME = '<a class="home" href="../">All boards</a>'

---What the links of a board's page are made from.
---@class hiscore.server.Query
---@field period? string
---@field group? string
---@field player? string
---@field page? integer

---Text that can neither be markup nor set the direction of what follows it.
---@param text string
---@return string
local function escape(text)
  return (wording.printable(text):gsub('[&<>"]', ENTITIES))
end

---@param text string
---@return string
local function isolate(text)
  return "<bdi>" .. escape(text) .. "</bdi>"
end

---@param title string
---@param parts string[] HTML
---@return string
local function document(title, parts)
  return DOCUMENT:format(escape(title), style.SHEET, table.concat(parts, "\n"))
end

---@type table<hiscore.server.App, { pages: table<string, table>, bytes: integer }>
local caches = setmetatable({}, { __mode = "k" })

---Replies with a page as it was last made, unless its stamp has changed. A full cache starts anew.
---@param app hiscore.server.App
---@param key string which page it is
---@param stamp? string without one it is not kept
---@param make fun(): string
---@return integer, table<string, string>, string
local function cached(app, key, stamp, make)
  local page = caches[app] and caches[app].pages[key]
  if not (page and page.stamp == stamp) then
    page = { stamp = stamp, html = make() }
    if not caches[app] or caches[app].bytes > MOST_CACHED_BYTES then
      caches[app] = { pages = {}, bytes = 0 }
    end
    caches[app].pages[key] = stamp and page
    caches[app].bytes = caches[app].bytes + #key + #(stamp or "") + #page.html
  end
  return 200, HEADERS, page.html
end

---@param character string
---@return string
local function percent_encoded(character)
  return ("%%%02X"):format(character:byte())
end

---The address of this board with some parameters changed, ready for an attribute.
---@param query hiscore.server.Query
---@param changes table<string, string|integer|false> false leaves one out
---@return string
local function address(query, changes)
  local words = {}
  for _, name in ipairs { "period", "group", "player", "page" } do
    local value = changes[name] == nil and query[name] or changes[name]
    if value then
      words[#words + 1] = name .. "=" .. tostring(value):gsub("[^%w:_-]", percent_encoded)
    end
  end
  return "?" .. table.concat(words, "&amp;")
end

---@param href string
---@param content string HTML
---@param attribute? string
---@return string
local function link(href, content, attribute)
  return ('<a href="%s"%s>%s</a>'):format(href, attribute and " " .. attribute or "", content)
end

---@param seconds integer
---@return string
local function minute(seconds)
  return os.date("!%Y-%m-%d %H:%M", seconds) --[[@as string]]
end

---@param column hiscore.Column
---@param value any
---@return string
local function plain_text(column, value)
  if type(value) == "string" then
    return value
  elseif column.type == "duration" then
    return hiscore.format_duration(value, { decimals = column.decimals })
  elseif column.type == "time" then
    return minute(value)
  elseif column.type == "integer" then
    return ("%d"):format(value)
  end
  return column.decimals and ("%." .. column.decimals .. "f"):format(value) or json.numeral(value)
end

---@param column hiscore.Column
---@param value any
---@param query? hiscore.server.Query given if the value leads to its group
---@return string
local function cell(column, value, query)
  local text = value and plain_text(column, value) or ""
  local content = column.type == "string" and isolate(text) or text
  if query and text ~= "" then
    content = link(address(query, { group = column[1] .. ":" .. text }), content)
  elseif column.type == "number" or column.type == "integer" then
    content = text:gsub("%d+", wording.grouped, 1)
  end
  return ('<td class="%s">%s</td>'):format(column.type, content)
end

---The keys come first, so that a phone shows them without scrolling.
---@param board hiscore.game.Board
---@return hiscore.Column[]
local function shown_columns(board)
  local options, columns, is_taken = board.rules.options, {}, { player = true }
  for _, list in ipairs { options.order, options.columns } do
    for _, item in ipairs(list) do
      local name = type(item) == "string" and item:match("^(.*) ") or item[1]
      if not is_taken[name] then
        columns[#columns + 1], is_taken[name] = input.columns(board)[name], true
      end
    end
  end
  return columns
end

---@param listing hiscore.server.Listing
---@param row hiscore.Row
---@return string
local function name_of(listing, row)
  return isolate(listing.names[row.player] or row.player)
end

---@param name string the board's
---@param listing hiscore.server.Listing
---@param query? hiscore.server.Query without one, the table has one column of values and no links
---@return string
local function score_table(name, listing, query)
  if #listing.rows == 0 then
    return '<p class="empty">No scores yet.</p>'
  end
  local options, query_of = listing.board.rules.options, {}
  local columns = shown_columns(listing.board)
  columns = query and columns or { columns[1] }
  for _, grouped in ipairs(options.groups or {}) do
    query_of[grouped] = query
  end
  local html = {
    ('<div class="scores" role="region" aria-label="Scores of %s" tabindex="0">'):format(name),
    '<table><thead><tr><th scope="col">Rank</th><th scope="col" class="name">Player</th>',
  }
  for _, column in ipairs(columns) do
    local label = isolate(column.label or column[1]) .. (column.type == "time" and " (UTC)" or "")
    html[#html + 1] = ('<th scope="col" class="%s">%s</th>'):format(column.type, label)
  end
  html[#html + 1] = "</tr></thead><tbody>"
  for _, row in ipairs(listing.rows) do
    local player, mine = name_of(listing, row), listing.mine
    if query then
      player = link(address(query, { player = row.player }) .. "#player", player, 'rel="nofollow"')
    end
    html[#html + 1] = ('\n<tr%s%s><td><span class="rank%s">%s</span></td>'):format(
      mine and mine.player == row.player and ' aria-current="true"' or "",
      mine and mine.position == row.position and ' id="player"' or "",
      row.rank <= 3 and " medal" .. row.rank or "",
      wording.count(row.rank)
    )
    html[#html + 1] = '<th scope="row" class="name">' .. player .. "</th>"
    for _, column in ipairs(columns) do
      html[#html + 1] = cell(column, row[column[1]], query_of[column[1]])
    end
    html[#html + 1] = "</tr>"
  end
  return table.concat(html) .. "</tbody></table></div>"
end

---@param label string
---@param before string HTML, as are the next two
---@param middle string
---@param after string
---@return string
local function stepper(label, before, middle, after)
  local html = '<nav class="steps" aria-label="%s"><div>%s</div><p>%s</p><div>%s</div></nav>'
  return html:format(label, before, middle, after)
end

---Leads to the stored periods on either side of this one.
---@param board hiscore.game.Board
---@param part hiscore.game.Part of a period
---@param query hiscore.server.Query
---@param now integer
---@return string
local function period_steps(board, part, query, now)
  local period, earlier, following = assert(part.period), board:neighbours(part)
  local is_over = period.ends <= now
  local later = following and following.ends <= now and following.key
    or is_over and part.schedule.name
  local ending = (is_over and "Ended %s UTC" or "Ends %s UTC"):format(minute(period.ends))
  return stepper(
    "Other periods",
    earlier and link(address(query, { period = earlier.key }), "Earlier") or "",
    ("<b>%s</b> <small>%s</small>"):format(period.key, ending),
    later and link(address(query, { period = later }), "Later") or ""
  )
end

---@param board hiscore.game.Board
---@param part hiscore.game.Part
---@param query hiscore.server.Query
---@param now integer
---@return string
local function period_choice(board, part, query, now)
  local current, steps, period = 'aria-current="true"', "", part.period
  local tabs =
    { link(address(query, { period = false }), "All time", not period and current or nil) }
  for i, schedule in ipairs(board.rules.schedules) do
    local text, mark = PERIOD_NAMES[schedule.name] or "This round", nil
    if period and part.schedule == schedule then
      steps = period_steps(board, part, query, now)
      mark = period.ends > now and current or nil
    end
    tabs[i + 1] = link(address(query, { period = schedule.name }), text, mark)
  end
  local html = '<nav class="tabs" aria-label="Periods">%s</nav>%s'
  return #tabs > 1 and html:format(table.concat(tabs), steps) or ""
end

---@param page integer
---@param last integer
---@param query hiscore.server.Query
---@return string
local function page_steps(page, last, query)
  local function to(number, text)
    local is_there = number ~= page and number >= 1 and number <= last
    return is_there and link(address(query, { page = number }), text) or ""
  end
  local before, after = to(1, "First") .. to(page - 1, "Previous"), to(page + 1, "Next")
  local middle = ("Page %s of %s"):format(wording.count(page), wording.count(last))
  return last > 1 and stepper("Pages", before, middle, after .. to(last, "Last")) or ""
end

---Says which group and which player the address names.
---@param listing hiscore.server.Listing
---@param query hiscore.server.Query
---@return string
local function notes(listing, query)
  local html, note, mine = "", '<p class="note"><span>%s</span> %s</p>', listing.mine
  if query.group then
    local name, text = query.group:match("^([^:]*):(.*)$")
    local label = input.columns(listing.board)[name].label or name
    local everyone = link(address(query, { group = false }), "Show everyone")
    html =
      note:format(("Ranks within %s <b>%s</b>"):format(isolate(label), isolate(text)), everyone)
  end
  if mine then
    local text = ("<b>%s</b> has rank %s."):format(name_of(listing, mine), wording.count(mine.rank))
    html = html .. note:format(text, link(address(query, {}) .. "#player", "Show the row"))
  elseif query.player then
    html = html .. note:format("That player has no score here.", "")
  end
  return html
end

---@param request hiscore.server.Request
---@param board hiscore.game.Board
---@param query hiscore.server.Query
---@param page integer
---@param size integer
---@return hiscore.server.Listing
local function list_page(request, board, query, page, size)
  return listings.read(request, board, {
    first = ("%d"):format((page - 1) * size + 1),
    count = ("%d"):format(size),
    group = query.group,
    period = query.period,
  }, query.player)
end

---@param request hiscore.server.Request
---@return string
local function index_page(request)
  local size, sections = math.min(INDEX_ROWS, request.app.config.limits.rows), {}
  for i, board in ipairs(request.app.game.boards) do
    sections[i] = function()
      return list_page(request, board, {}, 1, size)
    end
  end
  for i, listing in ipairs(tasks.all(sections)) do
    sections[i] = function()
      local name = listings.name(listing).board.rules.name
      return ("<section><header><h2>%s</h2><p>%s</p></header>%s</section>"):format(
        link("boards/" .. name, name),
        wording.count(listing.total, "score"),
        score_table(name, listing)
      )
    end
  end
  local html = table.concat(tasks.all(sections), "\n")
  return document("Leaderboards", { '<h1>Leaderboards</h1><div class="boards">', html, "</div>" })
end

---@param request hiscore.server.Request
function pages.index(request)
  local game = request.app.game
  return cached(request.app, "", stamp_of(game, game.boards, nil, request.now), function()
    return index_page(request)
  end)
end

---Without `asked` it shows the linked player's page. A page past the end is the last one, since a
---board may have shrunk or begun a new period since the link was made.
---@param request hiscore.server.Request
---@param board hiscore.game.Board
---@param query hiscore.server.Query
---@param asked? integer
---@param size integer
---@return string
local function board_page(request, board, query, asked, size)
  local listing = list_page(request, board, query, asked or 1, size)
  local last = math.max(math.ceil(listing.total / size), 1)
  local page =
    math.min(asked or listing.mine and math.ceil(listing.mine.position / size) or 1, last)
  if page ~= (asked or 1) then
    listing = list_page(request, board, query, page, size)
  end
  local name, period = board.rules.name, listing.part.period
  local choice = tasks.all({
    function()
      return period_choice(board, listing.part, query, request.now)
    end,
    function()
      listings.name(listing)
    end,
  })[1]
  return document(("%s · %s"):format(name, period and period.key or "All time"), {
    HOME,
    ("<header><h1>%s</h1><p>%s</p></header>"):format(name, wording.count(listing.total, "score")),
    choice,
    notes(listing, query),
    score_table(name, listing, query),
    page_steps(page, last, query),
  })
end

---@param request hiscore.server.Request
---@param name string
function pages.board(request, name)
  local app, given = request.app, request.parameters
  local board, size = app:board(name), math.min(PAGE_ROWS, app.config.limits.rows)
  local asked = input.whole(given, "page", math.floor((2 ^ 31 - 2) / size))
  local query = { period = given.period, group = given.group, player = given.player }
  if query.player and not Players.is_id(query.player) then
    failure.raise("bad_request", "player takes a player's id, not %s", refusal.quote(query.player))
  end
  local stamp = stamp_of(app.game, { board }, query.period, request.now)
  return cached(app, name .. address(query, { page = asked or false }), stamp, function()
    return board_page(request, board, query, asked, size)
  end)
end

---@param refused hiscore.server.Refusal
---@return integer, table<string, string>, string
function pages.refusal(refused)
  local title = refused.code:gsub("_", " "):gsub("^.", string.upper)
  local body = ('<h1>%s</h1><p class="empty">%s.</p>'):format(title, escape(refused.message))
  return refused.status,
    tables.merged(HEADERS, refused.headers or {}),
    document(title, { HOME, body })
end

return pages
