-- What a visitor meets on the pages, in Chromium at the widths of a desktop and of a phone.
local dkjson = require "dkjson"
local start_browser = require "spec.support.browser"
local start_proxy = require "spec.support.proxy"

local DAY = 86400
local CONFIG = [[return {
  store = %q,
  title = "<i>Starfall</i>",
  limits = { requests = math.huge },
  boards = {
    ["level-*"] = { title = "The <u>levels</u>" },
    arcade = { every = { "day" }, history = 2 },
    time_trial = { every = { "week", "month", 3600 }, keep = "sum", utc_offset = 13 * 3600 },
    laps = { order = { "time" }, groups = { "country" }, columns = {
      { "time", type = "duration", decimals = 2 },
      { "car", type = "string" }, { "country", type = "string" },
    } },
  },
}]]
-- The texts that reach beyond the screen, or beyond a box that they are in.
local CLIPPED = [[{
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), clipped = [];
  for (const range = new Range(); walker.nextNode();) {
    range.selectNode(walker.currentNode);
    const text = range.getBoundingClientRect();
    for (let e = walker.currentNode.parentElement; e && text.width; e = e.parentElement) {
      const box = e.getBoundingClientRect();
      if (text.left < box.left - 1 || text.right > Math.min(box.right, %d) + 1) {
        clipped.push(walker.currentNode.data);
      }
    }
  }
  clipped
}]]

describe("a visitor", function()
  local servers = require "spec.support.server"()
  local redis = require "spec.support.redis_fixture"()
  local browser, server, root, width
  local sent = 0

  setup(function()
    browser = start_browser()
  end)
  teardown(function()
    browser.close()
  end)

  local function texts(selector)
    local script = "[...document.querySelectorAll(%s)].map(e => e.innerText.replace(/\\s+/g, ' '))"
    return browser.evaluate(script:format(dkjson.encode(selector)))
  end
  local function expect_whole()
    assert.same({}, browser.evaluate(CLIPPED:format(width)), "at " .. width)
  end
  local function open(path)
    browser.open(root .. path)
    expect_whole()
  end
  local function follow(text)
    browser.follow(text)
    expect_whole()
  end
  local function resize(pixels)
    width = pixels
    browser.emulate({ width = width, height = 800, mobile = width < 500 }, "light")
  end
  local function on_each_screen(visit)
    for _, pixels in ipairs { 1280, 390 } do
      resize(pixels)
      visit()
    end
  end
  local function give(player, board, values, period)
    local body = { player = player.id, values = values, period = period }
    sent = sent + 1
    local headers = { ["idempotency-key"] = "key" .. sent }
    body.played_at = os.time()
    server.ok("POST", "/v1/boards/" .. board .. "/scores", servers.ADMIN, body, headers)
  end

  for _, place in ipairs { "on SQLite", "on Redis, behind nginx with a prefix" } do
    describe(place, function()
      local ann

      before_each(function()
        local is_far = place ~= "on SQLite"
        local store = is_far and "redis://127.0.0.1:" .. redis.start().port or "game.db"
        server = servers.start { config = CONFIG:format(store) }
        root, ann = server.url, server.register("Ann")
        if is_far then
          local proxy = start_proxy(server.url)
          redis.defer(proxy.stop)
          root = proxy.url
        end
      end)

      it("sees every value whole, at any width", function()
        local wide = server.register(("W"):rep(24))
        give(ann, "arcade", { score = 1234567890 })
        give(ann, "time_trial", { score = 500 })
        give(wide, "time_trial", { score = -99999999999999 })
        give(ann, "laps", { time = 66.03, car = "Lancia Stratos HF", country = "New Zealand" })
        give(wide, "laps", { time = 360000, car = ("M"):rep(64), country = "FR" })
        for _, path in ipairs { "/", "/boards/time_trial", "/boards/laps" } do
          browser.open(root .. path)
          for _, pixels in ipairs { 240, 320, 390, 520, 600, 680, 740, 850, 1280 } do
            resize(pixels)
            expect_whole()
          end
        end
        on_each_screen(function()
          open("/")
          local keys = { "1,234,567,890", "1:06.03", "100:00:00.00", "500", "-99,999,999,999,999" }
          assert.same(keys, texts("td:nth-child(3)"))
        end)
      end)

      it("is led back from a wrong address", function()
        on_each_screen(function()
          for path, target in pairs {
            ["/boards/arcade/"] = "/boards/arcade",
            ["/boards/Arcade"] = "/boards/arcade",
            ["/arcade"] = "/boards/arcade",
            ["/Laps/?group=country:a%26b&page=2"] = "/boards/laps?group=country:a%26b&page=2",
            ["/boards"] = "/",
            ["/boards/"] = "/",
          } do
            open(path)
            assert.equal(root .. target, browser.evaluate("location.href"))
          end
          for _, path in ipairs { "/nothing", "/boards/nothing", "/boards/arcade/a/b/" } do
            open(path)
            assert.same({ "Not found" }, texts("h1"))
            follow("All boards")
            assert.equal(root .. "/", browser.evaluate("location.href"))
          end
          open("/boards/arcade?page=x")
          follow("Show the board")
          assert.same({ "Arcade" }, texts("h1"))
        end)
        server.refuses("404 not_found", "GET", "/v1/nothing")
        server.refuses("404 not_found", "GET", "/api/v1/boards")
      end)

      it("gets the board, and is told why, when a link's period or player is not there", function()
        local now = os.time()
        local function day(ago, format)
          return (os.date(format or "!%Y-%m-%d", now - ago * DAY):gsub("^0", ""))
        end
        give(ann, "arcade", { score = 7 })
        give(ann, "arcade", { score = 1 }, day(1))
        give(ann, "arcade", { score = 1 }, day(3))
        local function expect(query, sentence)
          open("/boards/arcade?" .. query)
          assert.same({ "Arcade", "1 Ann 7" }, texts("h1, tbody tr"))
          assert.equal(sentence, texts(".note span")[1]:match("^[^.]*"))
        end
        on_each_screen(function()
          for ago, sentence in pairs {
            [4] = "Scores for %s are no longer kept",
            [2] = "There were no scores for %s",
            [-2] = "The period of %s has not begun yet",
          } do
            expect("period=" .. day(ago), sentence:format(day(ago, "!%d %B %Y")))
          end
          expect("period=week", "The board has no such period")
          expect("player=" .. ann.id:sub(2), "The link is damaged, so it names no player")
          open("/boards/arcade")
          assert.same({}, texts(".note"))
        end)
      end)

      it("chooses a group whose only player is far down", function()
        local rows = {}
        for i = 1, 260 do
          local values = { time = i, car = "Lancia Stratos HF", country = ("C%03d"):format(i) }
          rows[#rows + 1] = { name = "bot" .. i, values = values }
          if #rows == 20 then
            server.ok("POST", "/v1/boards/laps/import", servers.ADMIN, { rows = rows, add = true })
            rows = {}
          end
        end
        on_each_screen(function()
          open("/boards/laps")
          follow("By country")
          assert.equal(250, #texts(".choices a"))
          follow("Next")
          follow("C260")
          assert.same({ "1 bot260 4:20.00 Lancia Stratos HF C260" }, texts("tbody tr"))
        end)
        assert.not_matches(
          "NZ",
          (select(2, server.request("GET", "/boards/laps?group=country&page=2")))
        )
        give(ann, "laps", { time = 1, country = "NZ" })
        open("/boards/laps?group=country&page=2")
        follow("NZ")
      end)

      it("finds a family once on the front page, and its boards in natural order", function()
        local titles = {}
        browser.open(root .. "/")
        for i = 252, 1, -1 do
          give(ann, "level-" .. i, { score = i })
          titles[i] = "Level " .. i
        end
        on_each_screen(function()
          open("/")
          assert.same({ "<i>Starfall</i>" }, texts("h1"))
          assert.same({ "Arcade", "Laps", "Time trial", "The <u>levels</u>" }, texts("h2"))
          assert.equal("252 boards", texts("section header p")[4])
          follow("All 252 →")
          local listed = texts(".choices a")
          follow("Next")
          assert.same({ "First" }, texts(".steps a"))
          for _, title in ipairs(texts(".choices a")) do
            listed[#listed + 1] = title
          end
          assert.same(titles, listed)
          follow("Level 251")
          assert.same({ "Level 251", "1 Ann 251" }, texts("h1, tbody tr"))
          follow("The <u>levels</u>")
          assert.same({ "Next" }, texts(".steps a"))
          open("/Level-999")
          assert.same({ "The <u>levels</u>", "That board has no scores yet." }, texts("h1, span"))
          follow("Show the others")
          follow("Level 1")
        end)
      end)

      it("reads numbers, titles and periods as a person writes them", function()
        for _, period in ipairs { "2020-W53", "2021-01", "447072" } do
          give(ann, "time_trial", { score = 0.1 }, period)
          give(ann, "time_trial", { score = 0.2 }, period)
        end
        on_each_screen(function()
          for period, text in pairs {
            ["2020-W53"] = "28 Dec 2020 – 3 Jan 2021 Ended 3 Jan 2021, 11:00 UTC",
            ["2021-01"] = "January 2021 Ended 31 Jan 2021, 11:00 UTC",
            ["447072"] = "1 Jan 2021, 00:00 UTC Ended 1 Jan 2021, 01:00 UTC",
          } do
            open("/boards/time_trial?period=" .. period)
            assert.same({ "Time trial", text, "1 Ann 0.3" }, texts("h1, .steps p, tbody tr"))
          end
        end)
      end)
    end)
  end
end)
