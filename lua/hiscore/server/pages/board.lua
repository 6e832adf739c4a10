-- A board's page, and the list of its groups.
local Players = require "hiscore.game.players"
local html = require "hiscore.server.pages.html"
local input = require "hiscore.server.input"
local listings = require "hiscore.server.listing"
local periods = require "hiscore.server.pages.periods"
local score_table = require "hiscore.server.pages.score_table"
local stamp_of = require "hiscore.game.stamps"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"
local wording = require "hiscore.private.text"
local words = require "hiscore.server.pages.words"

local address, isolate, link = html.address, html.isolate, html.link

local PAGE_ROWS, PAGE_GROUPS = 25, 250
local INSTEAD = " These are the scores of all time."

---Leads to the groups, and says which group and which player the address names.
---@param listing hiscore.server.Listing
---@param query hiscore.server.Query
---@return string
local function notes(listing, query)
  local columns, links, mine = input.columns(listing.board), {}, listing.mine
  for i, name in ipairs(listing.board.rules.options.groups or {}) do
    local label = isolate(words.label(columns[name]))
    links[i] = link(address(query, { group = name }), "By " .. label)
  end
  local said = links[1]
      and '<nav class="tabs" aria-label="Groups">' .. table.concat(links) .. "</nav>"
    or ""
  if query.group then
    local name, text = query.group:match("^([^:]*):(.*)$")
    local within = ("Ranks within %s <b>%s</b>"):format(
      isolate(words.label(columns[name])),
      isolate(text)
    )
    said = said .. html.note(within, link(address(query, { group = false }), "Show everyone"))
  end
  if mine then
    local name = isolate(listing.names[mine.player] or mine.player)
    local text = ("<b>%s</b> has rank %s."):format(name, wording.count(mine.rank))
    return said .. html.note(text, link(address(query, {}) .. "#player", "Show the row"))
  end
  return said .. (query.player and html.note("That player has no score here.") or "")
end

---@param board hiscore.game.Board
---@param part hiscore.game.Part
---@param count string
---@param content string[] HTML
---@return string
local function framed(board, part, count, content)
  local title, family = words.title(board.rules), board.game:family(board.family)
  local up = family
    and link("./" .. board.family, isolate(words.title(family.rules)), 'class="home"')
  local period = part.period and words.period(board.rules, part) or "All time"
  return html.document(
    title .. " · " .. period,
    { html.HOME .. (up or ""), html.header(title, count), table.concat(content, "\n") }
  )
end

---@param request hiscore.server.Request
---@param board hiscore.game.Board
---@param query hiscore.server.Query
---@param asked? integer
---@param remarks string HTML
---@return string
local function groups_page(request, board, query, asked, remarks)
  local name, links = assert(query.group), {}
  local column = input.columns(board)[name]
  local groups = board:read(query.period, request.now, function(stored)
    return stored:groups(name)
  end)
  local page, last = html.page_of(asked, #groups, PAGE_GROUPS)
  for i = (page - 1) * PAGE_GROUPS + 1, math.min(page * PAGE_GROUPS, #groups) do
    local text = words.value(column, groups[i].value)
    local to = address(query, { group = name .. ":" .. text })
    links[#links + 1] = link(to, isolate(text == "" and "(blank)" or text))
  end
  local everyone = link(address(query, { group = false }), "Show everyone")
  return framed(board, board:part(query.period, request.now), wording.count(#groups, "group"), {
    remarks,
    html.note(("Choose a group by %s."):format(isolate(words.label(column))), everyone),
    '<nav class="choices" aria-label="Groups">' .. table.concat(links) .. "</nav>",
    html.page_steps(page, last, query),
  })
end

---Without `asked` it shows the linked player's page.
---@param request hiscore.server.Request
---@param board hiscore.game.Board
---@param query hiscore.server.Query
---@param asked? integer
---@param remarks string HTML
---@return string
local function scores_page(request, board, query, asked, remarks)
  local size = math.min(PAGE_ROWS, request.app.config.limits.rows)
  local function read(page)
    return listings.read(request, board, {
      first = ("%d"):format((page - 1) * size + 1),
      count = ("%d"):format(size),
      group = query.group,
      period = query.period,
    }, query.player)
  end
  local listing = read(asked or 1)
  local players = board.game.players
  local heir = query.player and not listing.mine and players:follow(players:get(query.player))
  if heir and heir.id ~= query.player then
    query.player = heir.id
    listing = read(asked or 1)
  end
  local mine = listing.mine and math.ceil(listing.mine.position / size)
  local page, last = html.page_of(asked or mine, listing.total, size)
  listing = page == (asked or 1) and listing or read(page)
  local choice = tasks.all({
    function()
      return periods.choice(board, listing.part, query, request.now)
    end,
    function()
      listings.name(listing)
    end,
  })[1]
  return framed(board, listing.part, wording.count(listing.total, "score"), {
    remarks,
    choice,
    notes(listing, query),
    score_table(listing, query),
    html.page_steps(page, last, query),
  })
end

---A link that is old or damaged still gives the board, with a remark.
---@param request hiscore.server.Request
---@param board hiscore.game.Board
return function(request, board)
  local app, now = request.app, request.now
  local query, remarks = tables.merged(request.parameters), ""
  local asked = input.whole(query, "page", math.floor((2 ^ 31 - 2) / PAGE_ROWS))
  query.page = nil
  if query.player and not Players.is_id(query.player) then
    query.player, remarks = nil, html.note("The link is damaged, so it names no player.")
  end
  if not board:find_part(query.period, now) then
    query.period, remarks = nil, remarks .. html.note("The board has no such period." .. INSTEAD)
  end
  local stamp, part =
    stamp_of(app.game, { board }, query.period, now), board:part(query.period, now)
  local family = app.game:family(board.family)
  if family and not stamp and not board:open(board.all_time, now) then
    -- The name is left out, since whoever made the link chose it.
    local title = words.title(family.rules)
    local up =
      html.note("That board has no scores yet.", link("./" .. board.family, "Show the others"))
    return 404, html.HEADERS, html.document(title, { html.HOME, html.header(title, ""), up })
  elseif not stamp and part.period and (now < part.period.starts or now >= part.period.ends) then
    query.period, asked = nil, nil
    remarks = remarks .. html.note(periods.why_missing(board, part, now) .. INSTEAD)
  end
  local key = board.rules.name .. address(query, { page = asked or false }) .. remarks
  return html.cached(app, key, stamp, function()
    local is_choice = tables.index_of(board.rules.options.groups or {}, query.group)
    return (is_choice and groups_page or scores_page)(request, board, query, asked, remarks)
  end)
end
