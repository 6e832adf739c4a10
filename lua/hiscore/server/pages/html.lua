-- What every page is made of, and how it is sent. Links are relative, so that a proxy may serve
-- the pages under any path.
local style = require "hiscore.server.style"
local wording = require "hiscore.private.text"

local html = { HOME = '<a class="home" href="../">All boards</a>' }

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local MOST_CACHED_BYTES = 8 * 2 ^ 20
local POLICY = "default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'"
html.HEADERS = {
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

---What the links of a board's page are made from.
---@class hiscore.server.Query
---@field period? string
---@field group? string COLUMN:VALUE, or COLUMN for the list of its groups
---@field player? string
---@field page? integer

---Text that can neither be markup nor set the direction of what follows it.
---@param text string
---@return string
function html.escape(text)
  return (wording.printable(text):gsub('[&<>"]', ENTITIES))
end

---@param text string
---@return string
function html.isolate(text)
  return "<bdi>" .. html.escape(text) .. "</bdi>"
end

---@param title string
---@param parts string[] HTML
---@return string
function html.document(title, parts)
  return DOCUMENT:format(html.escape(title), style.SHEET, table.concat(parts, "\n"))
end

---@type table<hiscore.server.App, { pages: table<string, table>, bytes: integer }>
local caches = setmetatable({}, { __mode = "k" })

---Replies with a page as it was last made, unless its stamp has changed. A full cache starts anew.
---@param app hiscore.server.App
---@param key string which page it is
---@param stamp? string without one it is not kept
---@param make fun(): string
---@return integer, table<string, string>, string
function html.cached(app, key, stamp, make)
  local page = caches[app] and caches[app].pages[key]
  if not (page and page.stamp == stamp) then
    page = { stamp = stamp, html = make() }
    if not caches[app] or caches[app].bytes > MOST_CACHED_BYTES then
      caches[app] = { pages = {}, bytes = 0 }
    end
    caches[app].pages[key] = stamp and page
    caches[app].bytes = caches[app].bytes + #key + #(stamp or "") + #page.html
  end
  return 200, html.HEADERS, page.html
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
function html.address(query, changes)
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
function html.link(href, content, attribute)
  return ('<a href="%s"%s>%s</a>'):format(href, attribute and " " .. attribute or "", content)
end

---@param label string
---@param before string HTML, as are the next two
---@param middle string
---@param after string
---@return string
function html.stepper(label, before, middle, after)
  local nav = '<nav class="steps" aria-label="%s"><div>%s</div><p>%s</p><div>%s</div></nav>'
  return nav:format(label, before, middle, after)
end

---@param page integer
---@param last integer
---@param query hiscore.server.Query
---@return string
function html.page_steps(page, last, query)
  local function to(number, text)
    local is_there = number ~= page and number >= 1 and number <= last
    return is_there and html.link(html.address(query, { page = number }), text) or ""
  end
  local before, after = to(1, "First") .. to(page - 1, "Previous"), to(page + 1, "Next")
  local middle = ("Page %s of %s"):format(wording.count(page), wording.count(last))
  return last > 1 and html.stepper("Pages", before, middle, after .. to(last, "Last")) or ""
end

---@param title string
---@param count string
---@return string
function html.header(title, count)
  return ("<header><h1>%s</h1><p>%s</p></header>"):format(html.isolate(title), count)
end

---@param sentence string HTML, as is the link
---@param link? string
---@return string
function html.note(sentence, link)
  return ('<p class="note"><span>%s</span> %s</p>'):format(sentence, link or "")
end

---A page past the end is the last one, since a list may have shrunk since the link was made.
---@param asked? integer
---@param total integer
---@param size integer
---@return integer page, integer last
function html.page_of(asked, total, size)
  local last = math.max(math.ceil(total / size), 1)
  return math.min(asked or 1, last), last
end

return html
