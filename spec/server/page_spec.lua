-- The public pages of real servers, as Chromium lays them out and as HTTP delivers them.
local Players = require "hiscore.game.players"
local dkjson = require "dkjson"
local sqlite = require "hiscore.sqlite"
local start_browser = require "spec.support.browser"

local SCREENS = {
  { name = "desktop", width = 1280, height = 800, mobile = false },
  { name = "phone", width = 320, height = 640, mobile = true },
}
local LONG_NAME = ("long"):rep(16)
local DAY, OVERRIDE = 86400, "\226\128\174"

-- The boards' clock shows noon, so that no day ends during a spec.
local function config(limits)
  return ([[return {
    store = "game.db",
    limits = { %s },
    boards = {
      arcade = { every = { "day", "week", "month", 1e8 }, utc_offset = %d, grace = 1e6 },
      laps = { order = { "time" }, groups = { "team", "year" }, columns = {
        { "team", type = "string", label = "<i>Team</i>" },
        { "time", type = "duration", decimals = 2 },
        { "year", type = "integer" }, { "coins", type = "integer" },
        { "speed", decimals = 1 }, { "set", type = "time" },
      } },
      runs = { keep = "all", capacity = 10, ties = "competition" },
      %s = {},
    },
  }]]):format(limits or "", DAY / 2 - math.floor(os.time() % DAY / 60) * 60, LONG_NAME)
end

local function id_of(position)
  return ("%016x"):format(position)
end

local function open_store(servers)
  return assert(sqlite.open(servers.folder() .. "/game.db"))
end

-- Fills "arcade" with the players bot1, bot2 and so on, in that order.
local function add_bots(servers, count)
  local players, scores, store = {}, {}, open_store(servers)
  for i = 1, count do
    players[Players.key(id_of(i))] =
      Players.encode { state = "active", name = "bot" .. i, created = 0 }
    scores[i] = { player = id_of(i), score = count - i }
  end
  assert(store.catalogue:write(players))
  assert(store:board("arcade"):submit_all(scores))
  store:close()
end

describe("in Chromium", function()
  local servers = require "spec.support.server"()
  local browser, server

  setup(function()
    browser = start_browser()
  end)
  teardown(function()
    browser.close()
  end)
  before_each(function()
    server = servers.start { config = config() }
  end)

  -- Evaluates an expression of `e` for each element.
  local function each(selector, expression)
    local script = "[...document.querySelectorAll(%s)].map(e => %s)"
    return browser.evaluate(script:format(dkjson.encode(selector), expression))
  end
  local function texts(selector)
    return each(selector, "e.innerText.replace(/\\s+/g, ' ')")
  end
  local function boxes(selector)
    return each(selector, "e.getBoundingClientRect().toJSON()")
  end
  local function rows()
    return each("tbody tr", "[...e.cells].map(cell => cell.innerText)")
  end

  for _, screen in ipairs(SCREENS) do
    describe("on a " .. screen.name, function()
      before_each(function()
        browser.emulate(screen, "light")
      end)

      -- No page scrolls sideways, and none has an element that the server's markup does not.
      local function expect_sound_page()
        local page = browser.evaluate(([[({
          is_wide: document.documentElement.scrollWidth > %d,
          strays: document.querySelectorAll("script, img, i, u, [onclick], bdi *").length,
          assets: performance.getEntriesByType("resource").length,
        })]]):format(screen.width))
        assert.same({ is_wide = false, strays = 0, assets = 0 }, page)
      end
      local function open(path)
        browser.open(server.url .. path)
        expect_sound_page()
      end
      local function follow(text)
        browser.follow(text)
        expect_sound_page()
      end

      it("keeps names, values, labels and words of the query as text", function()
        local names = { "<script>f()</script>", "<img src=x>", '"><u>&amp;%s', "</table><!--" }
        local team = '" onclick="f()"><u>&page=2#+%20 é\''
        for i, name in ipairs(names) do
          server.submit(server.register(name), "laps", { time = i, team = i < 3 and team or "B" })
        end
        open("/")
        assert.same({ names[1], names[2], names[3] }, texts("tbody th"))
        follow("Laps")
        assert.same(names, texts("tbody th"))
        assert.equal("<i>team</i>", texts("thead th")[4]:lower())
        follow(team)
        assert.same({ names[1], names[2] }, texts("tbody th"))
        follow(names[2])
        assert.same({ team, names[2] }, texts(".note b"))
        follow("Show everyone")
        assert.same(names, texts("tbody th"))
        open("/boards/arcade?player=%3Cimg%20src=x%3E")
        assert.same({ "The link is damaged, so it names no player." }, texts(".note span"))
        open("/boards/laps?group=team")
        follow(team)
        assert.same({ names[1], names[2] }, texts("tbody th"))
      end)

      it("runs a right-to-left name its own way, and moves nothing around it", function()
        local names = { "מהירה 7!", "نجمة 12", "nova" }
        for i, name in ipairs(names) do
          server.submit(server.register(name), "laps", { time = i, team = OVERRIDE .. "abc" })
        end
        open("/boards/laps")
        follow(names[1])
        assert.same(names, texts("tbody th"))
        assert.equal("\\u{202E}abc", rows()[1][4])
        -- Where each character is drawn, in the order of the text.
        local lefts = [[{
          const walker = document.createTreeWalker(e, NodeFilter.SHOW_TEXT), lefts = [];
          for (const range = new Range(); walker.nextNode();) {
            for (let i = 0; i < walker.currentNode.length; i++) {
              range.setStart(walker.currentNode, i);
              range.setEnd(walker.currentNode, i + 1);
              lefts.push(range.getBoundingClientRect().left);
            }
          }
          return lefts;
        }]]
        local name = each("tbody th", lefts)[1]
        assert.is_true(name[1] > name[2] and name[2] > name[#name], "it ends on the left")
        local sentence = each(".note span", lefts)[1]
        for i = #name + 1, #sentence do
          assert.is_true(sentence[i] > math.max(sentence[1], sentence[i - 1]))
        end
        local headings = boxes("thead th")
        for row = 1, #names do
          local cells = boxes(("tbody tr:nth-child(%d) > *"):format(row))
          assert.same({ headings[2].left, headings[3].right }, { cells[2].left, cells[3].right })
          assert.is_true(cells[1].left < cells[2].left and cells[2].left < cells[3].left)
        end
      end)

      it("shows a long name whole beside its key", function()
        local name = ("W"):rep(24)
        local player = server.register(name)
        server.submit(player, "laps", { time = 66.03, team = ("M"):rep(64), set = 0 })
        server.submit(player, LONG_NAME, { score = 1234567890 })
        local linked = "/boards/laps?player=" .. player.id
        for _, path in ipairs { "/", "/boards/" .. LONG_NAME, linked } do
          open(path)
          local frame, text, key =
            boxes(".scores")[1], boxes("tbody th bdi")[1], boxes("tbody td")[2]
          assert.equal(name, texts("tbody th")[1])
          assert.is_true(text.right <= key.left and key.right <= frame.right, path)
          assert.is_true(text.width > 64, "the name is squeezed on " .. path)
        end
        assert.is_true(boxes("td:last-child")[1].right <= boxes(".scores")[1].right)
        open("/boards/laps?group=team:" .. ("M"):rep(64))
      end)

      it("says that a board is empty", function()
        open("/")
        assert.same({ "Arcade", "Laps", "L" .. LONG_NAME:sub(2), "Runs" }, texts("h2"))
        follow("Arcade")
        assert.same({ "0 scores", "No scores yet." }, texts("main p"))
        follow("Today")
        assert.same({ "No scores yet." }, texts(".empty"))
        assert.same({}, texts("table, [aria-label=Pages], .steps a"))
        follow("All boards")
        assert.same({ "Leaderboards" }, texts("h1"))
      end)

      it("goes between periods, over days on which nobody played", function()
        local dates = {}
        for _, days_ago in ipairs { 0, 1, 4 } do
          local player, played_at = server.register("bot" .. days_ago), os.time() - days_ago * DAY
          local day = server.submit(player, "arcade", { score = days_ago }, played_at).periods.day
          local year, month, date = day.key:match("(%d+)-(%d+)-(%d+)")
          local noon = os.time { year = year, month = month, day = date }
          dates[days_ago] = os.date("%d %B %Y", noon):gsub("^0", "")
        end
        local function expect(days_ago, tab, steps)
          assert.same({ "bot" .. days_ago }, texts("tbody th"))
          assert.same({ dates[days_ago] }, texts(".steps b"))
          assert.matches(days_ago == 0 and "^Ends " or "^Ended ", texts(".steps small")[1])
          assert.same({ tab }, texts(".tabs [aria-current]"))
          assert.same(steps, texts(".steps a"))
        end
        open("/boards/arcade")
        assert.same(
          { "All time", "Today", "This week", "This month", "This round" },
          texts("nav a")
        )
        follow("Today")
        expect(0, "Today", { "Earlier" })
        follow("Earlier")
        follow("Earlier")
        expect(4, nil, { "Later" })
        follow("Later")
        expect(1, nil, { "Earlier", "Later" })
        follow("Later")
        expect(0, "Today", { "Earlier" })
        follow("All time")
        assert.same({ "bot4", "bot1", "bot0" }, texts("tbody th"))
        assert.same({ "All time" }, texts(".tabs [aria-current]"))
      end)

      it("turns pages", function()
        add_bots(servers, 76)
        local function expect(page, first, last, steps)
          local shown = rows()
          assert.same({ tostring(first), "bot" .. first, tostring(76 - first) }, shown[1])
          assert.equal(last - first + 1, #shown)
          assert.same({ ("Page %d of 4"):format(page) }, texts(".steps p"))
          assert.equal(steps, table.concat(texts(".steps a"), " "))
        end
        open("/boards/arcade")
        expect(1, 1, 25, "Next Last")
        follow("Last")
        expect(4, 76, 76, "First Previous")
        follow("Previous")
        expect(3, 51, 75, "First Previous Next Last")
        follow("First")
        follow("Next")
        expect(2, 26, 50, "First Previous Next Last")
        open("/boards/arcade?page=99")
        expect(4, 76, 76, "First Previous")
      end)

      it("opens a linked player's page, and highlights their row", function()
        add_bots(servers, 60)
        open("/boards/arcade?player=" .. id_of(50))
        assert.same({ "50 bot50 10" }, texts("tr[aria-current]"))
        local colours = each("tbody tr", "getComputedStyle(e).backgroundColor")
        assert.equal(colours[1], colours[24])
        assert.not_equal(colours[24], colours[25])
        follow("Next")
        assert.same({}, texts("tr[aria-current]"))
        assert.same({ "bot50 has rank 50." }, texts(".note span"))
        follow("Show the row")
        local row = boxes("tr[aria-current]")[1]
        assert.is_true(row.top >= 0 and row.bottom <= screen.height)
        follow("Today")
        assert.same({ "That player has no score here." }, texts(".note span"))
      end)
    end)
  end

  it("writes each type of value, with the key first", function()
    local values =
      { time = 66.03, year = 2026, coins = "-9007199254740993", speed = 1200, set = 1e9 }
    server.submit(server.register("nova"), "laps", values)
    server.submit(server.register("moth"), "laps", { time = 3600 })
    browser.open(server.url .. "/boards/laps")
    assert.same({
      {
        "1",
        "nova",
        "1:06.03",
        "",
        "2026",
        "-9,007,199,254,740,993",
        "1,200.0",
        "9 Sep 2001, 01:46",
      },
      { "2", "moth", "1:00:00.00", "", "", "", "", "" },
    }, rows())
    browser.follow("2026")
    assert.same({ "nova" }, texts("tbody th"))
  end)

  it("shares ranks between ties, and highlights every row of a player", function()
    local nova, moth = server.register("nova"), server.register("moth")
    server.submit(moth, "runs", { score = 5 })
    server.submit(nova, "runs", { score = 5 })
    server.submit(nova, "runs", { score = 0.25 })
    browser.open(server.url .. "/boards/runs?player=" .. nova.id)
    assert.same({ "1 nova 5", "3 nova 0.25" }, texts("tr[aria-current]"))
    assert.same({ "1 nova 5" }, texts("[id=player]"))
  end)

  it("is light or dark as the reader prefers, with all text at a contrast of 4.5", function()
    add_bots(servers, 30)
    local measure = [[{
      const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3)
        .map(c => c <= 10 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
      const behind = (e, colour = getComputedStyle(e).backgroundColor) =>
        colour == "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
      return luminance(behind(e)) / luminance(getComputedStyle(e).color);
    }]]
    for _, scheme in ipairs { "light", "dark" } do
      browser.emulate(SCREENS[1], scheme)
      browser.open(server.url .. "/boards/arcade?player=" .. id_of(5))
      assert.equal(scheme == "light", each("body", measure)[1] > 1)
      for _, ratio in ipairs(each("main *", measure)) do
        assert.is_true(math.max(ratio, 1 / ratio) >= 4.5)
      end
    end
  end)

  it("would not run a script or apply a style that got into a page", function()
    browser.open(server.url .. "/")
    browser.evaluate([[
      const add = tag => document.body.appendChild(document.createElement(tag));
      add("script").textContent = "document.title = 1";
      add("style").textContent = "h1 { display: none }";
    ]])
    assert.equal("Leaderboards", browser.evaluate("document.title"))
    assert.is_true(boxes("h1")[1].height > 0)
  end)
end)

describe("over HTTP, a page", function()
  local servers = require "spec.support.server"()

  local function expect_page(server, expected, path, method)
    local status, body, headers = server.request(method or "GET", path)
    assert.equal(expected, status, path)
    assert.equal("text/html; charset=utf-8", headers["content-type"])
    assert.equal("nosniff", headers["x-content-type-options"])
    assert.equal("no-cache", headers["cache-control"])
    local policy = "default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'"
    local hash = require("openssl.digest").new("sha256"):final(body:match "<style>(.*)</style>")
    assert.equal(policy:format((require("mime").b64(hash))), headers["content-security-policy"])
    return body, headers
  end

  it("has its status and headers, also when it is an error", function()
    local server = servers.start { config = config() }
    for path, status in pairs {
      ["/"] = 200,
      ["/boards/arcade?period=week&page=85899345&player=" .. id_of(1)] = 200,
      ["/boards/laps?group=team:%00%0A"] = 200,
      ["/?utm_source=chat"] = 200,
      ["/boards/arcade?page=0"] = 400,
      ["/boards/arcade?page=1.5"] = 400,
      ["/boards/arcade?page=85899346"] = 400,
      ["/boards/arcade?page=1&page=2"] = 400,
      ["/boards/arcade?player=nova"] = 200,
      ["/boards/arcade?group=team:B"] = 400,
      ["/boards/laps?group=team:%FF"] = 400,
      ["/boards/laps?group=year:soon"] = 400,
      ["/boards/_players"] = 404,
      ["/boards/arcade?period=2001-01-01"] = 200,
      ["/boards/laps?period=day"] = 200,
      ["/boards/laps?group=time"] = 400,
      ["/boards/laps?group=year&page=9"] = 200,
      ["/boards/arcade?period=99999999-12-31"] = 200,
      ["/boards/arcade?period=-9999999-W01"] = 200,
      ["/boards/arcade?period=-4000000"] = 200,
      ["/favicon.ico"] = 404,
    } do
      expect_page(server, status, path)
    end
    assert.equal("GET, HEAD, OPTIONS", select(2, expect_page(server, 405, "/", "POST")).allow)
    local status, body = server.request("HEAD", "/boards/arcade")
    assert.same({ 200, "" }, { status, body })
  end)

  it("tells of a lost store and of a rate", function()
    local server, store = servers.start { config = config("requests = 1") }, open_store(servers)
    assert(store.catalogue:write { ["~game"] = false })
    store:close()
    assert.matches("try again later", (expect_page(server, 503, "/")))
    assert.matches("^%d+$", select(2, expect_page(server, 429, "/"))["retry-after"])
  end)

  it("has no seed and no outside id", function()
    local server = servers.start { config = config() }
    local body = { name = "nova", outside_id = "steam:76561" }
    local _, nova = server.request("POST", "/v1/players", { token = servers.ADMIN, body = body })
    local score = { player = nova.id, values = { score = 1 } }
    local day = server.ok("POST", "/v1/boards/arcade/scores", servers.ADMIN, score).periods.day
    for _, path in ipairs { "/", "/boards/arcade?period=day&player=" .. nova.id } do
      local page = expect_page(server, 200, path)
      assert.matches("nova", page)
      assert.not_matches("76561", page)
      assert.not_matches(("%d"):format(day.seed), page)
    end
  end)

  it("creates no board", function()
    local server, store = servers.start { config = config() }, open_store(servers)
    assert(store:drop("laps"))
    local before = store:names()
    expect_page(server, 503, "/boards/laps")
    expect_page(server, 200, "/boards/arcade?period=day")
    expect_page(server, 404, "/boards/other")
    assert.same(before, store:names())
    store:close()
  end)

  it("holds no more rows than limits.rows", function()
    local server = servers.start { config = config("rows = 2") }
    add_bots(servers, 5)
    for _, path in ipairs { "/", "/boards/arcade?player=" .. id_of(3) } do
      assert.equal(2, select(2, expect_page(server, 200, path):gsub('scope="row"', "")))
    end
  end)
end)
