-- The routes of the public pages: the front page, and where other addresses lead.
local board_page = require "hiscore.server.pages.board"
local failure = require "hiscore.private.failure"
local html = require "hiscore.server.pages.html"
local listings = require "hiscore.server.listing"
local score_table = require "hiscore.server.pages.score_table"
local stamp_of = require "hiscore.game.stamps"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"
local wording = require "hiscore.private.text"
local words = require "hiscore.server.pages.words"

local pages = { PARAMETERS = { group = true, page = true, period = true, player = true } }

local INDEX_ROWS, INDEX_MEMBERS, PAGE_MEMBERS = 3, 9, 250
local SECTION = "<section><header><h2>%s</h2><p>%s</p></header>%s</section>"

---@param names string[] of a family's members
---@param folder string what comes before them in a link
---@param last? string a link to follow theirs
---@return string
local function member_links(names, folder, last)
  local links = {}
  for i, name in ipairs(names) do
    links[i] = html.link(folder .. name, words.title { name = name })
  end
  return links[1] and '<nav class="choices">' .. table.concat(links) .. (last or "") .. "</nav>"
    or '<p class="empty">No scores yet.</p>'
end

---@param rules hiscore.game.Rules
---@param count string
---@param content string HTML
---@return string
local function section(rules, count, content)
  local heading = html.link("boards/" .. rules.name, html.isolate(words.title(rules)))
  return SECTION:format(heading, count, content)
end

---@param request hiscore.server.Request
---@param families string their sections
---@return string
local function index_page(request, families)
  local config, sections = request.app.config, {}
  local top = { count = ("%d"):format(math.min(INDEX_ROWS, config.limits.rows)) }
  for i, board in ipairs(request.app.game.boards) do
    sections[i] = function()
      return listings.read(request, board, top)
    end
  end
  for i, listing in ipairs(tasks.all(sections)) do
    sections[i] = function()
      local rules = listings.name(listing).board.rules
      return section(rules, wording.count(listing.total, "score"), score_table(listing))
    end
  end
  local title = config.title or "Leaderboards"
  local content = table.concat(tasks.all(sections), "\n") .. families
  return html.document(title, { html.header(title, ""), '<div class="boards">', content, "</div>" })
end

---@param request hiscore.server.Request
function pages.index(request)
  local game = request.app.game
  local works = {
    function()
      return stamp_of(game, game.boards, nil, request.now) or false
    end,
  }
  for i, family in ipairs(game.families) do
    works[i + 1] = function()
      local names, total = family:members(1, INDEX_MEMBERS)
      local all =
        html.link("boards/" .. family.rules.name, ("All %s →"):format(wording.count(total)))
      local links = member_links(names, "boards/", total > #names and all or nil)
      return section(family.rules, wording.count(total, "board"), links)
    end
  end
  local found = tasks.all(works)
  local families = table.concat(found, "\n", 2)
  return html.cached(request.app, "", found[1] and found[1] .. families or nil, function()
    return index_page(request, families)
  end)
end

---Here `page` is the member that the page follows, so that a late page costs what the first does.
---@param request hiscore.server.Request
---@param family hiscore.game.Family
local function family_page(request, family)
  local game, name, title = request.app.game, family.rules.name, words.title(family.rules)
  local member = game:board(request.parameters.page or "")
  local after = member and member.family == name and member.rules.name or nil
  local names, total = family:members(1, PAGE_MEMBERS + 1, after)
  local has_more = #names > PAGE_MEMBERS and table.remove(names)
  local later = has_more and html.link("?page=" .. names[#names], "Next") or ""
  return 200,
    html.HEADERS,
    html.document(title, {
      html.HOME,
      html.header(title, wording.count(total, "board")),
      member_links(names, "./"),
      html.stepper("Pages", after and html.link("?", "First") or "", "", later),
    })
end

---@param request hiscore.server.Request
---@return string # the front page's address, relative to the request's
local function root_of(request)
  local depth = select(2, request.path:gsub("/", "")) - 1
  return depth > 0 and ("../"):rep(depth) or "./"
end

---Redirects an address that is nearly a page's.
---@param request hiscore.server.Request
function pages.stray(request)
  local game, path, target = request.app.game, request.path:lower():gsub("/$", ""), ""
  local name = path:match("^/boards/([^/]+)$") or path:sub(2)
  if path ~= "/boards" then
    if not (game:board(name) or game:family(name)) then
      failure.raise("not_found", "there is no board or page at this address")
    end
    local query = html.address(request.parameters, {}):gsub("&amp;", "&"):gsub("^%?$", "")
    target = "boards/" .. name .. query
  end
  return 302, tables.merged(html.HEADERS, { Location = root_of(request) .. target }), ""
end

---@param request hiscore.server.Request
---@param name string
function pages.board(request, name)
  local board, family = request.app.game:board(name), request.app.game:family(name)
  if family then
    return family_page(request, family)
  elseif not board then
    return pages.stray(request)
  end
  return board_page(request, board)
end

---@param refused hiscore.server.Refusal
---@param request hiscore.server.Request
---@return integer, table<string, string>, string
function pages.refusal(refused, request)
  local title = refused.code:gsub("_", " "):gsub("^.", string.upper)
  local is_of_board = refused.status == 400 and request.path:find("^/boards/[^/]+$")
  return refused.status,
    tables.merged(html.HEADERS, refused.headers or {}),
    html.document(title, {
      html.link(root_of(request), "All boards", 'class="home"'),
      ('<h1>%s</h1><p class="empty">%s.</p>'):format(title, html.escape(refused.message)),
      is_of_board and html.note("The link may be damaged.", html.link("?", "Show the board"))
        or nil,
    })
end

return pages
