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

local INDEX_ROWS = 3
local SECTION = "<section><header><h2>%s</h2><p>%s</p></header>%s</section>"

---@param request hiscore.server.Request
---@return string
local function index_page(request)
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
      local heading = html.link("boards/" .. rules.name, html.isolate(words.title(rules)))
      return SECTION:format(heading, wording.count(listing.total, "score"), score_table(listing))
    end
  end
  local title = config.title or "Leaderboards"
  local content = table.concat(tasks.all(sections), "\n")
  return html.document(title, { html.header(title, ""), '<div class="boards">', content, "</div>" })
end

---@param request hiscore.server.Request
function pages.index(request)
  local game = request.app.game
  return html.cached(request.app, "", stamp_of(game, game.boards, nil, request.now), function()
    return index_page(request)
  end)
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
  local path = request.path:lower()
  local name, target = path:match("^/boards/([^/]+)/?$") or path:match("^/([^/]+)/?$"), ""
  if name and request.app.game:board(name) then
    local query = html.address(request.parameters, {}):gsub("&amp;", "&"):gsub("^%?$", "")
    target = "boards/" .. name .. query
  elseif name ~= "boards" then
    failure.raise("not_found", "there is no board or page at this address")
  end
  return 302, tables.merged(html.HEADERS, { Location = root_of(request) .. target }), ""
end

---@param request hiscore.server.Request
---@param name string
function pages.board(request, name)
  local board = request.app.game:board(name)
  if not board then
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
